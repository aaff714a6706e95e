//! Steering along a corridor: the funnel algorithm over the portals ahead, narrowed by each
//! walker's own distance from the corners.
//!
//! If all walkers aimed at the same corner, a crowd would go round it in single file. So each
//! walker has a lane, from 0 (keeps left) to 1 (keeps right), which shares out the room beside each
//! corner.

use glam::{Vec2, Vec4};
use serde::{Deserialize, Serialize};

use crate::surface::{Portal, next};
use crate::{Fixed, Surface, wall_clearance};

/// People who walk freely spread over at most this many metres beside a corner.
pub(super) const FREE_SPREAD: f32 = 3.0;

/// The sine of the sharpest turn away from a corner. Being under 1, it ensures progress past the
/// corner.
pub(super) const SHARPEST_TURN: f32 = 0.9;

/// The properties of a walker that decide how it follows a corridor.
#[derive(Clone, Copy, Debug)]
pub struct SteeringParams {
    /// The walker's lateral position, from 0 (left) to 1 (right).
    pub lane: f32,
    /// The share of its speed that the walker loses to others, from 0 to 1. The higher it is, the
    /// more of the room beside a corner is used.
    pub hindrance: f32,
    /// The radius of the body, in metres.
    pub radius: f32,
    /// Whether the walker must not be led over steps.
    pub step_free: bool,
}

impl SteeringParams {
    /// The width over which people spread beside a corner that has `room` metres.
    #[inline]
    fn spread(self, room: f32) -> f32 {
        room.min(FREE_SPREAD) + (room - FREE_SPREAD).max(0.0) * self.hindrance
    }
}

/// The direction in which a walker should head now.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Bearing {
    /// A unit vector, or zero at the target itself.
    pub direction: Vec2,
    /// The distance to the corner or target that sets the direction, in metres.
    pub holds_for: f32,
    /// Whether every corner ahead has ample room, so that being pushed aside changes little.
    pub in_the_open: bool,
}

/// Which way is inward from the right side and from the left, as the sign of a turn.
const INWARD: [f32; 2] = [1.0, -1.0];

/// An end of one or more successive portals.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Corner {
    at: Fixed,
    /// The width of the way past it, in metres. It does not exceed the width of any of its portals,
    /// or a margin would lead past that portal's other end.
    room: f32,
    /// Twice the index of its first portal, plus its side.
    place: u32,
}

impl Corner {
    /// The index of its first portal.
    #[inline]
    pub(super) fn portal(self) -> usize {
        self.place as usize / 2
    }

    /// 0 on the right, 1 on the left.
    #[inline]
    fn side(self) -> usize {
        self.place as usize % 2
    }
}

/// Visits the corners of the first `count` of some successive portals, each once.
#[inline]
pub(super) fn first_corners(
    surface: &Surface,
    mut portals: impl Iterator<Item = Portal> + Clone,
    count: usize,
    mut visit: impl FnMut(Corner),
) {
    let mut known = [None; 2];
    for index in 0..count as u32 {
        let Some(portal) = portals.next() else { return };
        let triangle = surface.triangle(portal.triangle());
        let ends = triangle.ends(portal.edge());
        for (side, corner) in [portal.edge(), next(portal.edge())].into_iter().enumerate() {
            let at = ends[side];
            if known[side].replace(at) != Some(at) {
                let fan =
                    portals.clone().map(|it| surface.ends(it)).take_while(|it| it[side] == at);
                let squared = fan.chain([ends]).map(|[a, b]| a.to(b).length_squared());
                let room = triangle.room(corner).min(squared.fold(f32::MAX, f32::min).sqrt());
                visit(Corner { at, room, place: 2 * index + side as u32 });
            }
        }
    }
}

/// One side of the funnel: the ray that clears a corner.
#[derive(Clone, Copy)]
struct Bound {
    ray: Vec2,
    distance: f32,
}

impl Bound {
    fn followed(self, in_the_open: bool) -> Bearing {
        Bearing { direction: self.ray, holds_for: self.distance, in_the_open }
    }
}

/// One value of each of four corners.
#[inline(always)]
fn each([a, b, c, d]: &[Corner; 4], value: impl Fn(&Corner) -> f32) -> Vec4 {
    Vec4::new(value(a), value(b), value(c), value(d))
}

/// The bounds at four corners, side by side in the lanes of vectors.
struct FourBounds {
    rays: [Vec4; 2],
    distances: Vec4,
    rooms: Vec4,
}

impl FourBounds {
    #[inline]
    fn new(corners: &[Corner; 4], at: Fixed, params: SteeringParams, target: Fixed) -> Self {
        let offsets = |from: Fixed| {
            [each(corners, |it| from.to(it.at).x), each(corners, |it| from.to(it.at).y)]
        };
        let length = |[x, y]: [Vec4; 2]| (x * x + y * y).sqrt();
        let [x, y] = offsets(at);
        let distances = length([x, y]).max(Vec4::splat(1e-4));
        // Nor may the margin exceed the target's distance from the corner.
        let rooms = each(corners, |it| it.room).min(length(offsets(target)));

        let (clearance, inward) =
            (wall_clearance(params.radius), each(corners, |it| INWARD[it.side()]));
        let shared = (rooms.map(|room| params.spread(room)) - 2.0 * clearance).max(Vec4::ZERO);
        let margins = clearance + (0.5 + inward * (0.5 - params.lane)) * shared;
        let sines = (margins / distances).min(Vec4::splat(SHARPEST_TURN)) * inward;
        let cosines = (1.0 - sines * sines).sqrt();
        let rays = [(x * cosines - y * sines) / distances, (y * cosines + x * sines) / distances];
        Self { rays, distances, rooms }
    }

    #[inline]
    fn get(&self, lane: usize) -> Bound {
        Bound {
            ray: Vec2::new(self.rays[0][lane], self.rays[1][lane]),
            distance: self.distances[lane],
        }
    }
}

/// The bearing straight at the target, if that line passes every corner ahead more widely than any
/// lane asks. It is what the funnel would find, at a fraction of the cost.
#[inline]
fn straight_on<'a>(
    at: Fixed,
    corners: impl Iterator<Item = &'a Corner>,
    params: SteeringParams,
    target: Fixed,
) -> Option<Bearing> {
    let (direction, holds_for) = at.to(target).normalize_and_length();
    let mut in_the_open = true;
    for corner in corners {
        let aside = -direction.perp_dot(at.to(corner.at)) * INWARD[corner.side()];
        if aside < params.spread(corner.room).max(FREE_SPREAD) {
            return None;
        }
        in_the_open &= corner.room >= FREE_SPREAD;
    }
    (holds_for > 0.0).then_some(Bearing { direction, holds_for, in_the_open })
}

/// The direction from `at` past the corners ahead to `target`.
#[inline]
pub(super) fn bearing<'a>(
    at: Fixed,
    mut corners: impl Iterator<Item = &'a Corner> + Clone,
    params: SteeringParams,
    target: Fixed,
) -> Bearing {
    if let Some(bearing) = straight_on(at, corners.clone(), params, target) {
        return bearing;
    }
    let (mut bounds, mut in_the_open) = ([None::<Bound>; 2], true);
    loop {
        let mut four = [Corner::default(); 4];
        let count = four.iter_mut().zip(&mut corners).map(|(lane, it)| *lane = *it).count();
        if count == 0 {
            break;
        }
        let found = FourBounds::new(&four, at, params, target);
        for (lane, side) in four.iter().map(|it| it.side()).enumerate().take(count) {
            let bound = found.get(lane);
            in_the_open &= found.rooms[lane] >= FREE_SPREAD;
            if bounds[side].is_some_and(|old| old.ray.perp_dot(bound.ray) * INWARD[side] < 0.0) {
                continue;
            }
            if let Some(other) = bounds[1 - side]
                && bound.ray.perp_dot(other.ray) * INWARD[side] < 0.0
            {
                let nearer = if other.distance < bound.distance { other } else { bound };
                return nearer.followed(in_the_open);
            }
            bounds[side] = Some(bound);
        }
    }
    let (direction, holds_for) = at.to(target).normalize_and_length();
    if let [Some(right), Some(left)] = bounds
        && (right.ray.perp_dot(direction) < 0.0 || direction.perp_dot(left.ray) < 0.0)
    {
        return if right.ray.dot(direction) > left.ray.dot(direction) { right } else { left }
            .followed(in_the_open);
    }
    Bearing {
        direction: if holds_for > 0.0 { direction } else { Vec2::ZERO },
        holds_for,
        in_the_open,
    }
}
