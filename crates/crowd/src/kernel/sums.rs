//! The two sums over a walker's neighbours, a vector of neighbours at a time.
//!
//! `reference.rs` states the same formulas plainly, and is the place to read them first.

use fearless_simd::prelude::*;
use glam::Vec2;

use super::model::*;
use super::neighbours::{Neighbours, first_lanes, load};

/// How the neighbours of the batch's `n`th walker turn and push them.
#[inline(always)]
pub(super) fn pressure<S: Simd>(
    simd: S,
    all: &Neighbours,
    n: usize,
    course: Vec2,
    free_speed: f32,
    side: f32,
) -> Pressure {
    let own = all.of(n);
    if own.is_empty() {
        return Pressure::default();
    }
    let (zero, one) = (S::f32s::splat(simd, 0.0), S::f32s::splat(simd, 1.0));
    let (mut turn, mut push_x, mut push_y) = (zero, zero, zero);
    let (mut overtake, room) = (zero, room_to_overtake(own.len()));
    for index in own.clone().step_by(S::f32s::LEN) {
        let (x, y): (S::f32s, S::f32s) = (load(simd, &all.x, index), load(simd, &all.y, index));
        let velocity_x: S::f32s = load(simd, &all.motion[0], index);
        let velocity_y: S::f32s = load(simd, &all.motion[1], index);
        let distance = x.mul_add(x, y * y).sqrt();
        let inverse = one / distance;
        let girth: S::f32s = load(simd, &all.girth, index);
        let oncoming = oncoming(simd, all, index, course);

        // From here on, x is along the walker's course and y is to its left.
        let (ahead, left) = (x.mul_add(course.x, y * course.y), y.mul_sub(course.x, x * course.y));
        let closing_x = velocity_x.mul_add(-course.x, velocity_y.mul_add(-course.y, free_speed));
        let closing_y = velocity_x.mul_sub(course.y, velocity_y * course.x);
        let cosine = ahead * inverse;

        let crowding = distance.mul_add(-1.0 / SPREAD_RANGE, 1.0).max(zero);
        let spread =
            crowding * crowding * (left * inverse) * cosine.mul_add(SPREAD / 2.0, SPREAD / 2.0);

        let closing_squared = closing_x.mul_add(closing_x, closing_y.mul_add(closing_y, IN_STEP));
        let time =
            (ahead.mul_add(closing_x, left * closing_y) / closing_squared).max(zero).min(FORESIGHT);
        let (miss_x, miss_y) = (ahead - closing_x * time, left - closing_y * time);
        let miss = miss_x.mul_add(miss_x, miss_y * miss_y).sqrt() - girth;
        let threat = miss.mul_add(-DODGE / DODGE_MISS, DODGE).max(zero);
        let dodge = (miss_y * (1.0 / DODGE_SIDE)).max(-1.0).min(one) * threat;
        let attention = cosine.max(zero) * distance.mul_add(-1.0 / SENSING_RANGE, 1.0);
        let total = (attention * oncoming).mul_add(oncoming.mul_add(SIDE * side, dodge), spread);

        let overlap = (distance - girth).mul_add(-CONTACT, CONTACT * CONTACT_RANGE).max(zero);
        let contact = overlap * cosine.mul_add(1.0 - CONTACT_EVEN, CONTACT_EVEN) * inverse;

        let present = first_lanes(simd, own.end - index);
        if room > 0.0 {
            let in_the_way = left.abs().mul_add(-1.0 / OVERTAKE_WIDTH, 1.0).max(zero);
            let slower = (closing_x * (1.0 / OVERTAKE_GAIN)).max(zero).min(one);
            let away = ((left - OVERTAKE_BIAS * side) * (1.0 / DODGE_SIDE)).max(-1.0).min(one);
            let alike = oncoming.mul_add(-1.5, 1.0).max(zero);
            overtake += present.select(attention * alike * in_the_way * slower * away, zero);
        }
        turn += present.select(total, zero);
        push_x += present.select(contact * x, zero);
        push_y += present.select(contact * y, zero);
    }
    Pressure {
        swerve: -turn.reduce_sum(),
        overtake: if room > 0.0 { -OVERTAKE * room * overtake.reduce_sum() } else { 0.0 },
        push: -Vec2::new(push_x.reduce_sum(), push_y.reduce_sum()),
    }
}

/// The fastest that those ahead let the batch's `n`th walker go along `heading`.
#[inline(always)]
pub(super) fn allowed_speed<S: Simd>(
    simd: S,
    all: &Neighbours,
    n: usize,
    course: Vec2,
    heading: Vec2,
) -> f32 {
    let own = all.of(n);
    if own.is_empty() {
        return f32::MAX;
    }
    let zero = S::f32s::splat(simd, 0.0);
    let mut least = S::f32s::splat(simd, f32::MAX);
    for index in own.clone().step_by(S::f32s::LEN) {
        let (x, y): (S::f32s, S::f32s) = (load(simd, &all.x, index), load(simd, &all.y, index));
        let (ahead, aside) =
            (x.mul_add(heading.x, y * heading.y), y.mul_sub(heading.x, x * heading.y).abs());
        let girth: S::f32s = load(simd, &all.girth, index);
        let gap = x.mul_add(x, y * y).sqrt() - girth;
        let following = gap.mul_add(1.0 / TIME_GAP, -STANDING_GAP / TIME_GAP);
        let in_line = following.max(oncoming(simd, all, index, course) * SHUFFLE).max(zero);
        let relief = (aside - girth - SHOULDERS)
            .max(zero)
            .mul_add(ASIDE_RELIEF, (aside - ahead).max(zero) * ABREAST_RELIEF);
        let hinders = first_lanes(simd, own.end - index) & ahead.simd_gt(zero);
        least = hinders.select(least.min(in_line + relief), least);
    }
    least.reduce_min()
}

/// From 0 for a neighbour on the same course to 1 for one on the opposite course.
#[inline(always)]
fn oncoming<S: Simd>(simd: S, all: &Neighbours, index: usize, course: Vec2) -> S::f32s {
    let (x, y): (S::f32s, S::f32s) =
        (load(simd, &all.motion[2], index), load(simd, &all.motion[3], index));
    x.mul_add(-0.5 * course.x, y.mul_add(-0.5 * course.y, 0.5))
}
