//! Steering along a corridor: the funnel algorithm over the portals ahead, narrowed by each
//! walker's own distance from the corners.
//!
//! If all walkers aimed at the same corner, a crowd would go round it in single file. So each
//! walker has a lane, from 0 (keeps left) to 1 (keeps right), which shares out the room beside each
//! corner.

use glam::Vec2;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::surface::{Portal, next};
use crate::{Clearance, Fixed, Spot, Surface, TriangleId, wall_clearance};

/// People who walk freely spread over at most this many metres beside a corner.
pub(super) const FREE_SPREAD: f32 = 3.0;

/// The sine of the sharpest turn away from a corner. Being under 1, it ensures progress past the
/// corner.
pub(super) const SHARPEST_TURN: f32 = 0.9;

/// People walk in single file where a passage is narrower than this, in metres.
pub(super) const SINGLE_FILE_WIDTH: f32 = 0.75;
/// The narrow part must be longer than this, in metres.
pub(super) const SINGLE_FILE_LENGTH: f32 = 5.0;

/// The triangles that lead to a spot, as the portals between them.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Corridor {
    pub(super) portals: Box<[Portal]>,
    /// The indices of the portals that are [thresholds](super::Threshold).
    pub(super) thresholds: Box<[u16]>,
    pub(super) end: Spot,
}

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

impl Corridor {
    /// The corridor with no portals, which is only the triangle of its `end`.
    pub fn ending_at(end: Spot) -> Self {
        Self { end, ..Self::default() }
    }

    /// The spot that it leads to.
    #[inline]
    pub fn end(&self) -> Spot {
        self.end
    }

    /// The portals after the `passed` ones.
    #[inline]
    pub(super) fn ahead(&self, passed: u16) -> &[Portal] {
        self.portals.get(usize::from(passed)..).unwrap_or_default()
    }

    /// Prefetches what steering will read for a walker at `spot`. Call it with `round` 0 and then
    /// 1: the second round follows the indices that the first has loaded. Doing one round for many
    /// corridors in a row lets the memory latencies overlap.
    #[inline(always)]
    #[doc(hidden)]
    pub fn preload(&self, round: u8, surface: &Surface, spot: Spot, passed: u16) {
        /// Most steering updates read no more portals than this.
        const AHEAD: usize = 6;
        let ahead = self.ahead(passed);
        if round == 0 {
            surface.lanes.preload_place(spot);
            ahead.first().into_iter().chain(ahead.get(AHEAD)).for_each(crate::preload);
        } else {
            surface.lanes.preload_segment(spot);
            ahead.iter().take(AHEAD).for_each(|it| crate::preload(surface.triangle(it.triangle())));
        }
    }

    /// The direction in which a walker at `spot` reaches `target`, at or near the corridor's end.
    ///
    /// `passed` counts the portals behind the walker, from zero, and is updated. A walker who was
    /// pushed aside is led back. `None` means that it is too far off and needs a new corridor.
    #[doc(hidden)]
    pub fn bearing(
        &self,
        surface: &Surface,
        spot: Spot,
        passed: &mut u16,
        params: SteeringParams,
        target: Fixed,
    ) -> Option<Bearing> {
        let (way_back, place) = self.rejoin(surface, spot, *passed as usize, params)?;
        // The next search starts at this index and runs to the end, so too low a count is safe.
        *passed = place.try_into().unwrap_or(u16::MAX);
        let ahead = &self.portals[place..];
        // With no portal left, only the corridor's own end is sure to be in sight.
        let last = way_back.is_empty() && ahead.is_empty();
        let target =
            if last && surface.advance(spot, target).is_none() { self.end.at } else { target };
        Some(funnel(surface, spot.at, way_back.iter().rev().chain(ahead).copied(), params, target))
    }

    /// Whether the next few metres from `at` are too narrow for two abreast. A door is too short to
    /// count.
    #[inline]
    pub fn is_single_file(&self, surface: &Surface, at: Fixed, passed: u16) -> bool {
        let is_narrow = |portal: &&Portal| {
            let triangle = surface.triangle(portal.triangle());
            triangle.room(portal.edge()).max(triangle.room(next(portal.edge()))) < SINGLE_FILE_WIDTH
        };
        let mut ends =
            self.ahead(passed).iter().take_while(is_narrow).flat_map(|&it| surface.ends(it));
        ends.any(|end| at.distance(end) > SINGLE_FILE_LENGTH)
    }

    /// How many portals lie before `triangle`, if it is in the corridor near `passed`.
    #[inline]
    pub(super) fn place_of(&self, triangle: TriangleId, passed: usize) -> Option<usize> {
        /// A crowd pushes no walker back through more portals than this between two steering
        /// updates.
        const BEHIND: usize = 8;
        if triangle == self.end.triangle {
            return Some(self.portals.len());
        }
        let (behind, ahead) = self.portals.split_at(passed.min(self.portals.len()));
        let is_it = |portal: &Portal| portal.triangle() == triangle;
        let lately = behind.iter().enumerate().rev().take(BEHIND);
        let in_front = ahead.iter().position(is_it).map(|n| behind.len() + n);
        in_front.or_else(|| lately.into_iter().find(|(_, it)| is_it(it)).map(|(place, _)| place))
    }

    /// The portals from `start` back into the corridor, last first, and the index at which they
    /// join it.
    ///
    /// Of the ways back within a step or two, this takes the one that joins farthest on. The
    /// nearest could be behind, and would then send the walker in a circle round a portal that it
    /// missed.
    fn rejoin(
        &self,
        surface: &Surface,
        start: Spot,
        passed: usize,
        params: SteeringParams,
    ) -> Option<(SmallVec<[Portal; 8]>, usize)> {
        /// The most triangles to search. Beyond that, replanning is better.
        const MAX_TRIANGLES: usize = 16;
        /// A step or two, in metres.
        const NEAR: f32 = 1.5;
        if let Some(place) = self.place_of(start.triangle, passed) {
            return Some((SmallVec::new(), place));
        }
        let needs = Clearance::for_body(params.radius);
        type Reached = (TriangleId, Option<(usize, Portal)>);
        let mut reached: SmallVec<[Reached; MAX_TRIANGLES + 3]> = SmallVec::new();
        reached.push((start.triangle, None));
        let (mut current, mut farthest) = (0, None);
        while current < reached.len() && reached.len() <= MAX_TRIANGLES {
            let id = reached[current].0;
            let triangle = surface.triangle(id);
            for edge in 0..3 {
                let beyond = surface.pass(Portal::new(id, edge), needs);
                let Some(other) = beyond.map(Portal::triangle) else { continue };
                let is_barred_steps =
                    |id| params.step_free && !surface.triangle(id).ground_type.is_step_free();
                let kind = |id| (surface.tile(id).connector(), is_barred_steps(id));
                if kind(other) != kind(id) {
                    // Only the planner knows whether the walker may enter or leave here.
                    continue;
                }
                let [a, b] = triangle.ends(edge);
                if start.at.to_segment(a, b).length_squared() > NEAR * NEAR {
                    continue;
                }
                let step = (current, Portal::new(id, edge));
                if let Some(place) = self.place_of(other, passed) {
                    farthest = farthest.filter(|&(best, _)| best >= place).or(Some((place, step)));
                } else if reached.iter().all(|known| known.0 != other) {
                    reached.push((other, Some(step)));
                }
            }
            current += 1;
        }
        let (place, step) = farthest?;
        let steps = std::iter::successors(Some(step), |&(before, _)| reached[before].1);
        Some((steps.map(|(_, portal)| portal).collect(), place))
    }

    /// A spot of the corridor, in the given lane; `along` picks one evenly as
    /// it goes from 0 to 1.
    pub fn spot_along(&self, surface: &Surface, lane: f32, along: f32) -> Spot {
        let share = 0.85 - 0.7 * lane;
        let point = |&portal: &Portal| {
            let [right, left] = surface.ends(portal);
            (right.toward(left, share), portal.triangle())
        };
        let points: Vec<_> =
            self.portals.iter().map(point).chain([(self.end.at, self.end.triangle)]).collect();
        let mut left =
            along * points.windows(2).map(|pair| pair[0].0.distance(pair[1].0)).sum::<f32>();
        for pair in points.windows(2) {
            let ((from, _), (to, triangle)) = (pair[0], pair[1]);
            let length = from.distance(to);
            if left < length {
                return Spot {
                    at: surface.triangle(triangle).clamp_inside(from.toward(to, left / length)),
                    triangle,
                };
            }
            left -= length;
        }
        self.end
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

/// The bearing straight at the target, if that line passes every corner ahead more widely than any
/// lane asks. It is what the funnel would find, at a fraction of the cost.
#[inline]
fn straight_on(
    surface: &Surface,
    at: Fixed,
    portals: impl Iterator<Item = Portal>,
    params: SteeringParams,
    target: Fixed,
) -> Option<Bearing> {
    let (direction, holds_for) = at.to(target).normalize_and_length();
    let (mut known, mut in_the_open) = ([None; 2], true);
    for portal in portals {
        let triangle = surface.triangle(portal.triangle());
        for (side, corner, outward) in [(0, portal.edge(), -1.0), (1, next(portal.edge()), 1.0)] {
            if known[side].replace(triangle.corners[corner]) == Some(triangle.corners[corner]) {
                continue;
            }
            let (room, offset) = (triangle.room(corner), at.to(triangle.corners[corner]));
            if direction.perp_dot(offset) * outward < params.spread(room).max(FREE_SPREAD) {
                return None;
            }
            in_the_open &= room >= FREE_SPREAD;
        }
    }
    (holds_for > 0.0).then_some(Bearing { direction, holds_for, in_the_open })
}

fn funnel(
    surface: &Surface,
    at: Fixed,
    mut portals: impl Iterator<Item = Portal> + Clone,
    params: SteeringParams,
    target: Fixed,
) -> Bearing {
    /// Which way is inward from the right side and from the left, as the sign of a turn.
    const INWARD: [f32; 2] = [1.0, -1.0];
    if let Some(bearing) = straight_on(surface, at, portals.clone(), params, target) {
        return bearing;
    }
    let shares = [1.0 - params.lane, params.lane];
    let clearance = wall_clearance(params.radius);
    let mut bounds: [Option<Bound>; 2] = [None; 2];
    let (mut corners, mut in_the_open) = ([None; 2], true);
    while let Some(portal) = portals.next() {
        let triangle = surface.triangle(portal.triangle());
        let ends = triangle.ends(portal.edge());
        for (side, corner) in [portal.edge(), next(portal.edge())].into_iter().enumerate() {
            if corners[side].replace(ends[side]) == Some(ends[side]) {
                continue;
            }
            let offset = at.to(ends[side]);
            let distance = offset.length().max(1e-4);
            // The margin must not exceed the width of any portal at this corner, or it would lead
            // past that portal's other end. Nor may it exceed the target's distance from the
            // corner.
            let fan = portals
                .clone()
                .map(|later| surface.ends(later))
                .take_while(|later| later[side] == ends[side]);
            let gaps =
                fan.chain([ends, [ends[side], target]]).map(|[a, b]| a.to(b).length_squared());
            let gap = gaps.fold(f32::MAX, f32::min);
            let room = triangle.room(corner).min(gap.sqrt());
            in_the_open &= room >= FREE_SPREAD;
            let shared = (params.spread(room) - 2.0 * clearance).max(0.0);
            let margin = clearance + shares[side] * shared;
            let sine = (margin / distance).min(SHARPEST_TURN);
            let ray = (offset / distance)
                .rotate(Vec2::new((1.0 - sine * sine).sqrt(), sine * INWARD[side]));
            if bounds[side].is_some_and(|old| old.ray.perp_dot(ray) * INWARD[side] < 0.0) {
                continue;
            }
            let bound = Bound { ray, distance };
            if let Some(other) = bounds[1 - side]
                && ray.perp_dot(other.ray) * INWARD[side] < 0.0
            {
                return if other.distance < distance { other } else { bound }.followed(in_the_open);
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
