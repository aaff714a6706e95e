//! The corridor of a leg, like Detour's `dtPathCorridor`: where a walker is in it, and the way back
//! into it for one who was pushed aside.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::funnel::{self, Bearing, Corner, SteeringParams};
use super::thresholds::{self, Threshold};
use crate::preload::preload_lines;
use crate::surface::{Portal, Triangle, next};
use crate::{Clearance, Fixed, Spot, Surface, TriangleId};

/// People walk in single file where a passage is narrower than this, in metres.
pub(super) const SINGLE_FILE_WIDTH: f32 = 0.75;
/// The narrow part must be longer than this, in metres.
pub(super) const SINGLE_FILE_LENGTH: f32 = 5.0;

/// The triangles that lead to a spot, as the portals between them. Clones share those.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Corridor {
    pub(super) portals: Arc<[Portal]>,
    /// The ends of the portals, in the order in which they are met.
    corners: Arc<[Corner]>,
    /// The portals that are thresholds, each with its index.
    pub(super) thresholds: Arc<[(u16, Threshold)]>,
    pub(super) end: Spot,
}

impl Corridor {
    /// The corridor through some portals to `end`.
    pub(super) fn new(surface: &Surface, portals: &[Portal], end: Spot) -> Self {
        let mut corners = SmallVec::<[_; 64]>::new();
        funnel::first_corners(surface, portals.iter().copied(), portals.len(), |it| {
            corners.push(it)
        });
        let thresholds = thresholds::find(surface, portals, end.triangle);
        Self { portals: portals.into(), corners: corners[..].into(), thresholds, end }
    }

    /// The memory that it takes, in bytes.
    pub(super) fn bytes(&self) -> usize {
        let Self { portals, corners, thresholds, .. } = self;
        size_of::<Self>()
            + size_of_val(&**portals)
            + size_of_val(&**corners)
            + size_of_val(&**thresholds)
    }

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

    /// Prefetches the part of it that steering will read for a walker at `spot`.
    #[inline(always)]
    #[doc(hidden)]
    pub fn preload(&self, surface: &Surface, spot: Spot, passed: u16) {
        surface.lanes.preload_place(spot);
        preload_lines::<2, _>(self.ahead(passed));
        preload_lines::<3, _>(self.corners.get(usize::from(passed)..).unwrap_or_default());
        preload_lines::<1, _>(&self.thresholds);
    }

    /// Prefetches the ground that steering will read. Call it some time after
    /// [`preload`](Self::preload).
    #[inline(always)]
    #[doc(hidden)]
    pub fn preload_ground(&self, surface: &Surface, spot: Spot, passed: u16) {
        /// Most steering updates read the triangles of no more portals than this.
        const AHEAD: usize = 4;
        surface.lanes.preload_segment(spot);
        surface.preload_neighbours(spot.triangle);
        let ahead = self.ahead(passed).iter().take(AHEAD);
        ahead.for_each(|it| crate::preload(surface.triangle(it.triangle())));
    }

    /// The direction in which a walker at `spot` reaches `target`, at or near the corridor's end.
    ///
    /// `passed` counts the portals behind the walker, from zero, and is updated. A walker who has no
    /// [`place`](Self::place_of) in it is led back. `None` means that it is too far off and needs a new corridor.
    #[doc(hidden)]
    pub fn bearing(
        &self,
        surface: &Surface,
        spot: Spot,
        (place, passed): (Option<usize>, &mut u16),
        params: SteeringParams,
        target: Fixed,
    ) -> Option<Bearing> {
        let (way_back, place) = match place {
            Some(place) => (SmallVec::new(), place),
            None => self.rejoin(surface, spot, usize::from(*passed), params)?,
        };
        // The next search starts at this index and runs to the end, so too low a count is safe.
        *passed = place.try_into().unwrap_or(u16::MAX);
        let ahead = &self.portals[place..];
        // With no portal left, only the corridor's own end is sure to be in sight.
        let last = way_back.is_empty() && ahead.is_empty();
        let target =
            if last && surface.advance(spot, target).is_none() { self.end.at } else { target };
        // The stored corners serve from the second portal of the corridor on.
        let all = way_back.iter().rev().chain(ahead).copied();
        let mut near = SmallVec::<[_; 8]>::new();
        funnel::first_corners(surface, all, way_back.len() + 1, |it| near.push(it));
        let known = self.corners.get(place..).unwrap_or_default();
        let far = &known[known.iter().take_while(|it| it.portal() <= place).count()..];
        Some(funnel::bearing(spot.at, near.iter().chain(far), params, target))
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
    #[doc(hidden)]
    pub fn place_of(&self, triangle: TriangleId, passed: usize) -> Option<usize> {
        /// A crowd pushes no walker back through more portals than this between two steering
        /// updates.
        const BEHIND: usize = 8;
        /// The portals that are compared at once.
        const RUN: usize = 8;
        if triangle == self.end.triangle {
            return Some(self.portals.len());
        }
        let (behind, ahead) = self.portals.split_at(passed.min(self.portals.len()));
        let is_it = |portal: &Portal| portal.triangle() == triangle;
        let lately = behind.iter().enumerate().rev().take(BEHIND);
        // A whole run is compared at once, which is quicker than stopping at the first match.
        let has_it = |run: &[Portal; RUN]| run.iter().fold(false, |found, it| found | is_it(it));
        let clear = RUN * ahead.as_chunks().0.iter().take_while(|run| !has_it(run)).count();
        let in_front = ahead[clear..].iter().position(is_it).map(|n| behind.len() + clear + n);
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
        let needs = Clearance::for_body(params.radius);
        type Reached = (TriangleId, Option<(usize, Portal)>);
        let mut reached: SmallVec<[Reached; MAX_TRIANGLES + 3]> = SmallVec::new();
        reached.push((start.triangle, None));
        let (mut current, mut farthest) = (0, None);
        while current < reached.len() && reached.len() <= MAX_TRIANGLES {
            let id = reached[current].0;
            let triangle = surface.triangle(id);
            let mut edges = triangle.open_edges_within(start.at, NEAR);
            if let Some((_, entry)) = reached[current].1
                && let Some(back) = surface.twin(entry)
            {
                edges &= !(1 << back.edge());
            }
            while edges != 0 {
                let edge = edges.trailing_zeros() as usize;
                edges &= edges - 1;
                let beyond = surface.pass(Portal::new(id, edge), needs);
                let Some(other) = beyond.map(Portal::triangle) else { continue };
                // Only the planner knows whether the walker may enter or leave other kinds of ground.
                if reached.iter().any(|known| known.0 == other)
                    || !is_same_kind(surface, [triangle, surface.triangle(other)], params)
                {
                    continue;
                }
                let step = (current, Portal::new(id, edge));
                match self.place_of(other, passed) {
                    Some(place) if farthest.is_none_or(|(best, _)| best < place) => {
                        farthest = Some((place, step));
                    }
                    Some(_) => {}
                    None => {
                        surface.preload_neighbours(other);
                        reached.push((other, Some(step)));
                    }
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
        let points: SmallVec<[_; 64]> =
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

/// Whether two triangles lie in the same connector or in none, and are barred steps both or neither.
#[inline]
fn is_same_kind(surface: &Surface, [a, b]: [&Triangle; 2], params: SteeringParams) -> bool {
    let is_barred = |it: &Triangle| params.step_free && !it.ground_type.is_step_free();
    let connector = |it: &Triangle| surface.tile_of(it).connector();
    let is_floor = |it: &Triangle| !it.ground_type.may_be_connector();
    is_barred(a) == is_barred(b)
        && ((is_floor(a) & is_floor(b)) || a.tile == b.tile || connector(a) == connector(b))
}
