//! A route as a list of waypoints, and the choice of those among the entrances that it passes.
//!
//! Routes along one street should have the same waypoints, wherever they began, so that they can
//! [share their legs](super::legs). So every entrance has a fixed pseudo-random rank, and the next
//! waypoint is the entrance of the highest rank within a range of distances. Two routes that have
//! merged pick the same one within a leg or two, and agree from there on.

use std::hash::BuildHasher;
use std::ops::Range;
use std::sync::Arc;

use flaneur_city::RegionId;
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};

use super::Navigation;
use crate::{Clearance, GroundType, Spot, Temperament};

/// The distance between two waypoints, in metres. It is long enough for the fine search to smooth
/// out where the entrances happen to lie, and short enough for that search to stay cheap.
const LEG: Range<f32> = 35.0..85.0;

/// No waypoint lies closer than this to the destination, in metres.
const SHORTEST_LAST_LEG: f32 = 25.0;

/// A point that a route passes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Waypoint {
    /// Where it is.
    pub spot: Spot,
    /// Whether it is a point of a stroll, which is passed closely. Other waypoints only give the
    /// direction.
    pub scenic: bool,
}

impl Waypoint {
    /// The distance in metres within which a walker turns to the next waypoint.
    #[inline]
    pub fn passing_radius(&self) -> f32 {
        if self.scenic { 2.5 } else { 14.0 }
    }
}

/// A coarse way to a destination, as a list of waypoints. Clones share that list.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Route {
    /// The next waypoint. It is stored inline, since it is read far more often than the others.
    next: Waypoint,
    /// The waypoints after the first, in reverse order, so the destination comes first.
    later: Arc<[Waypoint]>,
    /// How many of `later` come after `next`.
    left: u32,
    destination: Spot,
    temperament: Temperament,
}

impl Route {
    /// A route that has only its destination, `spot`.
    pub fn ending_at(spot: Spot, temperament: Temperament) -> Self {
        let next = Waypoint { spot, scenic: false };
        Self { next, later: Arc::default(), left: 0, destination: spot, temperament }
    }

    /// A route by way of some waypoints to `destination`.
    pub(super) fn through(
        waypoints: &[Waypoint],
        destination: Spot,
        temperament: Temperament,
    ) -> Self {
        let direct = Self::ending_at(destination, temperament);
        let Some((&next, rest)) = waypoints.split_first() else { return direct };
        let later = std::iter::once(direct.next).chain(rest.iter().rev().copied()).collect();
        Self { next, later, left: waypoints.len() as u32, ..direct }
    }

    /// The first of the remaining waypoints.
    #[inline]
    pub fn next_waypoint(&self) -> Waypoint {
        self.next
    }

    /// The remaining waypoints, in order; the last is the destination.
    #[inline]
    pub fn waypoints(&self) -> impl Iterator<Item = Waypoint> + '_ {
        std::iter::once(self.next).chain(self.later[..self.left as usize].iter().rev().copied())
    }

    /// How many of the remaining waypoints come before the destination.
    #[inline]
    pub fn waypoints_before_destination(&self) -> usize {
        self.left as usize
    }

    /// Where it ends.
    #[inline]
    pub fn destination(&self) -> Spot {
        self.destination
    }

    /// The temperament that it was planned for.
    pub fn temperament(&self) -> Temperament {
        self.temperament
    }

    /// Sets the radius in metres of the body that follows the route. Returns false if the route was
    /// planned for a narrower body, and has to be planned again.
    pub fn fit_to(&mut self, radius: f32) -> bool {
        let fits = Clearance::for_body(radius) <= self.temperament.clearance();
        self.temperament.radius = radius.max(self.temperament.radius);
        fits
    }

    /// Drops the next `count` waypoints, but never the destination.
    pub fn skip(&mut self, count: usize) {
        if count > 0 && self.left > 0 {
            self.left = (self.left as usize).saturating_sub(count) as u32;
            self.next = self.later[self.left as usize];
        }
    }
}

impl Navigation {
    /// The route along a `way`: its start, both sides of each entrance, and its end, each with the
    /// free region there.
    pub(super) fn route_along(
        &self,
        way: &[(Spot, Option<RegionId>)],
        temperament: Temperament,
    ) -> Route {
        let ((from, _), (to, _)) = (way[0], way[way.len() - 1]);
        let (mut waypoints, mut candidates) = (Vec::new(), Vec::new());
        let (mut previous, mut walked, mut leg_start) = (from, 0.0, 0.0);
        for stretch in way.chunk_by(|a, b| a.1.is_some() && a.1 == b.1) {
            let ((first, free), (last, _)) = (stretch[0], stretch[stretch.len() - 1]);
            walked += previous.at.distance(first.at) + first.at.distance(last.at);
            previous = last;
            // Entrances in open space lie at arbitrary points, so one leg spans it all.
            let Some(free) = free else {
                let is_allowed = last.at.distance(to.at) > SHORTEST_LAST_LEG;
                candidates.extend(is_allowed.then_some((walked, last)));
                continue;
            };
            let stroll = if temperament.strolls { self.stroll(free, first, last) } else { vec![] };
            if !stroll.is_empty() {
                let entered = walked - first.at.distance(last.at);
                waypoints.extend(self.pick_waypoints(&candidates, leg_start..entered));
                waypoints.extend(stroll.into_iter().map(|spot| Waypoint { spot, scenic: true }));
                candidates.clear();
                leg_start = walked;
            }
        }
        waypoints.extend(self.pick_waypoints(&candidates, leg_start..walked));
        Route::through(&waypoints, to, temperament)
    }

    /// Picks the waypoints for a `span` of a route among some spots. Each comes with its distance
    /// from the route's start, in metres.
    fn pick_waypoints(&self, candidates: &[(f32, Spot)], span: Range<f32>) -> Vec<Waypoint> {
        let rank = |spot: Spot| {
            let is_pavement = self.surface.ground_type(spot) == GroundType::Pavement;
            (is_pavement, FxBuildHasher.hash_one(spot.at))
        };
        let (mut picked, mut leg_start) = (Vec::new(), span.start);
        while span.end - leg_start > LEG.end {
            let first = candidates.partition_point(|it| it.0 < leg_start + LEG.start);
            let mut suitable = candidates[first..].iter().filter(|it| self.suits_waypoint(it.1));
            let Some(nearest) = suitable.next() else { break };
            let others = suitable.take_while(|it| it.0 < leg_start + LEG.end);
            let (walked, spot) =
                *others.fold(nearest, |best, it| std::cmp::max_by_key(best, it, |it| rank(it.1)));
            picked.push(Waypoint { spot, scenic: false });
            leg_start = walked;
        }
        picked
    }

    /// Whether a spot may be a waypoint. One on a connector would tie the walker to that gate or
    /// stair, however long its queue. One beside an estate would let the walker through that.
    fn suits_waypoint(&self, spot: Spot) -> bool {
        self.surface.connector_at(spot).is_none()
            && !self.is_closed(spot)
            && self.estates_beside(spot).is_none()
    }
}
