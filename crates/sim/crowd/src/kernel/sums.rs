//! The sums over neighbours, for a group of walkers at a time: first each walker's first neighbour, then
//! the second, and so on.
//!
//! `reference.rs` states the same formulas plainly, and is the place to read them first.

use fearless_simd::prelude::*;
use flaneur_nav::Fixed;

use super::group::Group;
use super::lanes::{MOST_LANES, Vectors, lanes, load, store};
use super::model::*;
use super::neighbours::{Columns, Neighbours};

/// What the first pass stores for the later ones, about one neighbour of each walker.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub(super) struct Encounter {
    /// Zero where there is no neighbour.
    offset: [[f32; MOST_LANES]; 2],
    /// The speed that the neighbour allows a walker straight behind it.
    in_line: [f32; MOST_LANES],
    shoulders: [f32; MOST_LANES],
}

impl<S: Simd> Group<S> {
    /// Computes how the neighbours turn and push this group.
    #[inline(always)]
    pub(super) fn feel_neighbours(
        &mut self,
        (neighbours, columns): (&Neighbours, &Columns),
        side: f32,
        encounters: &mut Vec<Encounter>,
    ) {
        let simd = self.simd;
        let counts: S::u32s = load(simd, &neighbours.counts, self.first);
        let longest = counts.reduce_max() as usize;
        if longest == 0 {
            return;
        }
        let firsts = &neighbours.firsts[self.first..][..lanes::<S>()];
        encounters.resize(longest.max(encounters.len()), Encounter::default());
        self.encounters = longest;

        let (own, course) = (self.states, self.course);
        let (zero, one) = (S::f32s::splat(simd, 0.0), S::f32s::splat(simd, 1.0));
        let (mut turn, mut overtake, mut nearby) = (zero, zero, zero);
        let (mut fan, mut opposition, mut weights, mut weights_ahead) = (zero, zero, zero, zero);
        let mut most_closeness = zero;
        for (k, encounter) in encounters[..longest].iter_mut().enumerate() {
            let other = columns.states(simd, |lane| neighbours.places[firsts[lane] as usize + k]);
            let presence = counts.simd_gt(k as u32).select(one, zero);
            let metres = presence * (1.0 / Fixed::PER_METRE as f32);
            let (east, north) = (other.x - own.x, other.y - own.y);
            let offset = Vectors::<S> { x: east.to_float(), y: north.to_float() } * metres;
            let distance = offset.length();
            let inverse = one / distance.max(1e-6);
            let extra_radius = own.extra_radius + other.extra_radius;
            let alignment = other.course.dot(course);
            let (oncoming, same_way) = (alignment.mul_add(-0.5, 0.5), alignment.mul_add(0.5, 0.5));

            // From here on, x is along the walker's course and y is to its left.
            let seen = Vectors::<S> { x: offset.dot(course), y: course.perp_dot(offset) };
            let closing = Vectors::<S> {
                x: self.free_speed - other.velocity.dot(course),
                y: other.velocity.perp_dot(course),
            };
            let (cosine, sine) = (seen.x * inverse, seen.y * inverse);

            let crowding = distance.mul_add(-1.0 / SPREAD_RANGE, 1.0).max(zero);
            let spread = crowding * crowding * sine * cosine.mul_add(SPREAD / 2.0, SPREAD / 2.0);

            let time =
                (seen.dot(closing) / (closing.dot(closing) + IN_STEP)).max(zero).min(FORESIGHT);
            let miss = seen - closing * time;
            let threat =
                (miss.length() - extra_radius).mul_add(-DODGE / DODGE_MISS, DODGE).max(zero);
            let dodge = (miss.y * (1.0 / DODGE_SIDE)).max(-1.0).min(one) * threat;
            let nearness = distance.mul_add(-1.0 / SENSING_RANGE, 1.0);
            let attention = cosine.max(zero) * nearness;
            turn += (attention * oncoming).mul_add(oncoming.mul_add(SIDE * side, dodge), spread);
            fan = (same_way * nearness)
                .mul_add(sine * cosine.mul_add(FAN_AHEAD, 1.0 - FAN_AHEAD), fan);
            opposition -= attention * alignment.min(zero);

            let in_the_way = seen.y.abs().mul_add(-1.0 / OVERTAKE_WIDTH, 1.0).max(zero);
            let slower = (closing.x * (1.0 / OVERTAKE_GAIN)).max(zero).min(one);
            let away = ((seen.y - OVERTAKE_BIAS * side) * (1.0 / DODGE_SIDE)).max(-1.0).min(one);
            let alike = oncoming.mul_add(-1.5, 1.0).max(zero);
            overtake = (attention * alike).mul_add(in_the_way * slower * away, overtake);
            nearby += presence;

            let gap = distance - extra_radius;
            let closeness =
                gap.min(distance).mul_add(-1.0 / DENSITY_RANGE, 1.0).max(zero) * presence;
            weights += closeness;
            weights_ahead =
                (closeness * same_way).mul_add(cosine.mul_add(DENSITY_AHEAD, 1.0), weights_ahead);
            most_closeness = most_closeness.max(closeness);

            let following = gap.mul_add(1.0 / TIME_GAP, -STANDING_GAP / TIME_GAP);
            offset.store(&mut encounter.offset, 0);
            store(following.max(oncoming * SHUFFLE).max(zero), &mut encounter.in_line, 0);
            store(extra_radius + SHOULDERS, &mut encounter.shoulders, 0);
        }
        let room = nearby.mul_add(-2.0 / OVERTAKE_MAX_NEIGHBOURS, 2.0).max(zero).min(one);
        let density = weights * PER_AREA;
        self.swerve = -turn - fan * (density - FAN_DENSITY).max(zero).min(one) * FAN;
        self.overtake = overtake * room * -OVERTAKE;
        let pressure = (density - PRESSURE_DENSITY).max(zero) * PRESSURE;
        let is_touched = most_closeness.simd_gt(1.0 - CONTACT_RANGE / DENSITY_RANGE);
        if (is_touched | pressure.simd_gt(0.0)).any_true() {
            self.push = self.push_from(&encounters[..longest], pressure);
        }
        let counterflow = (opposition * COUNTERFLOW_GAIN).min(one);
        self.sidestep = counterflow * (-side * SIDESTEP);
        self.density = weights_ahead * counterflow.mul_add(PER_AREA, PER_AREA);
    }

    /// The velocity from contact and pressure. Outside a crowd there is none, so it has a pass of its own.
    #[inline(always)]
    fn push_from(&self, encounters: &[Encounter], pressure: S::f32s) -> Vectors<S> {
        let (simd, mut push) = (self.simd, Vectors::zero(self.simd));
        for Encounter { offset, shoulders, .. } in encounters {
            let offset = Vectors::load(simd, offset, 0);
            let distance = offset.length();
            let toward = offset * (S::f32s::splat(simd, 1.0) / distance.max(1e-6));
            let gap = distance - (load::<S, S::f32s>(simd, shoulders, 0) - SHOULDERS);
            let closeness = gap.min(distance).mul_add(-1.0 / DENSITY_RANGE, 1.0).max(0.0);
            let overlap = gap.mul_add(-CONTACT, CONTACT * CONTACT_RANGE).max(0.0);
            let share = toward.dot(self.course).mul_add(1.0 - CONTACT_EVEN, CONTACT_EVEN);
            push = push - toward * overlap.mul_add(share, closeness * closeness * pressure);
        }
        push
    }

    /// The highest speed along its heading that the neighbours ahead allow each walker.
    #[inline(always)]
    pub(super) fn allowed_speed(&self, encounters: &[Encounter]) -> S::f32s {
        let simd = self.simd;
        let mut least = S::f32s::splat(simd, f32::MAX);
        for Encounter { offset, in_line, shoulders } in &encounters[..self.encounters] {
            let offset = Vectors::load(simd, offset, 0);
            let (ahead, aside) = (offset.dot(self.heading), offset.perp_dot(self.heading).abs());
            let relief = (aside - load::<S, S::f32s>(simd, shoulders, 0))
                .max(0.0)
                .mul_add(ASIDE_RELIEF, (aside - ahead).max(0.0) * ABREAST_RELIEF);
            let limit = load::<S, S::f32s>(simd, in_line, 0) + relief;
            least = ahead.simd_gt(0.0).select(least.min(limit), least);
        }
        least
    }
}
