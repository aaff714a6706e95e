//! Route planning, from coarse to fine.
//!
//! 1. A search over the entrances between clusters chooses the streets. Its result is kept as a
//!    [`Route`]: a waypoint every few dozen metres.
//! 2. A search over triangles finds the [`Corridor`] of one leg, which is the way to the next
//!    waypoint, when it is needed.
//! 3. Inside a square, park or floor the visibility graph straightens that corridor, and the
//!    Voronoi skeleton gives the waypoints of a stroll.
//! 4. The skeleton of a lane, or else a funnel through the corridor, gives the current direction.

mod access;
mod along;
mod catchments;
mod clusters;
mod coarse;
mod conditions;
mod congestion;
mod estates;
mod fine;
mod free;
mod funnel;
mod ground_changes;
mod landmarks;
mod packed;
mod path;
mod preferences;
mod relocation;
mod search;
mod taut;
mod thresholds;

use std::sync::{Arc, OnceLock};

use flaneur_city::City;
use serde::{Deserialize, Serialize};

use crate::surface::Portal;
use crate::{Clearance, Error, Spot, Surface, Temperament};
pub use catchments::Catchments;
use clusters::ClusterGraph;
pub use conditions::ClosureArea;
use conditions::{Conditions, QueryFilter};
pub use congestion::{Bottleneck, Congestion, queue_cost};
pub use funnel::{Bearing, Corridor, SteeringParams};
pub use ground_changes::{GroundChange, ObstacleChanges};
use landmarks::Landmarks;
pub(crate) use packed::declare_constants;
pub use path::Path;
use preferences::{Liveliness, Preferences};
pub use relocation::Relocation;
pub use thresholds::Threshold;

/// The distance between two waypoints, in metres. It is long enough for the fine search to smooth
/// out where the entrances happen to lie, and short enough for that search to stay cheap.
const LEG: f32 = 50.0;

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

/// A coarse way to a destination, as a list of waypoints.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Route {
    /// The next waypoint. It is stored inline, since it is read far more often than the others.
    next: Waypoint,
    /// The later waypoints in reverse order, so the destination comes first.
    later: Vec<Waypoint>,
    destination: Spot,
    temperament: Temperament,
}

impl Route {
    /// A route that has only its destination, `spot`.
    pub fn ending_at(spot: Spot, temperament: Temperament) -> Self {
        let next = Waypoint { spot, scenic: false };
        Self { next, later: Vec::new(), destination: spot, temperament }
    }

    /// The remaining waypoints, in order; the last is the destination.
    #[inline]
    pub fn waypoints(&self) -> impl Iterator<Item = Waypoint> + '_ {
        std::iter::once(self.next).chain(self.later.iter().rev().copied())
    }

    /// How many of the remaining waypoints come before the destination.
    #[inline]
    pub fn waypoints_before_destination(&self) -> usize {
        self.later.len()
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
        for _ in 0..count.min(self.later.len()) {
            self.next = self.later.pop().unwrap_or(self.next);
        }
    }
}

/// A city's walkable surface and its route planner. Clones share everything except the closures and
/// the congestion.
#[derive(Clone)]
pub struct Navigation {
    city: Arc<City>,
    surface: Arc<Surface>,
    radius: f32,
    graph: Arc<OnceLock<ClusterGraph>>,
    landmarks: Vec<Arc<Landmarks>>,
    liveliness: Arc<OnceLock<Liveliness>>,
    conditions: Conditions,
    congestion: Congestion,
}

impl Navigation {
    /// Half the width of the narrowest gap that people plan to pass, in metres.
    pub const BODY_RADIUS: f32 = 0.18;

    /// The widest body that can be planned for, as a radius in metres.
    pub const MAX_RADIUS: f32 = 5.0;

    /// Builds the navigation for people on foot. Fails if the city is too wide, or a connector
    /// meets no walkable ground.
    pub fn new(city: Arc<City>) -> Result<Self, Error> {
        Self::with_closure_areas(city, Vec::new())
    }

    /// Like [`new`](Self::new), with areas that [`set_closed`](Self::set_closed) can close. They
    /// start open.
    pub fn with_closure_areas(
        city: Arc<City>,
        closure_areas: Vec<ClosureArea>,
    ) -> Result<Self, Error> {
        Self::build(city, Self::BODY_RADIUS, closure_areas)
    }

    /// Like [`new`](Self::new), for a body of `radius` metres. Fails unless that is from 0 to
    /// [`MAX_RADIUS`](Self::MAX_RADIUS).
    pub fn with_radius(city: Arc<City>, radius: f32) -> Result<Self, Error> {
        if !(0.0..=Self::MAX_RADIUS).contains(&radius) {
            return Err(Error::Radius(radius));
        }
        Self::build(city, radius, Vec::new())
    }

    fn build(
        city: Arc<City>,
        radius: f32,
        mut closure_areas: Vec<ClosureArea>,
    ) -> Result<Self, Error> {
        let conditions = Conditions::new(&city, &mut closure_areas);
        let surface = Arc::new(Surface::new(&city, radius, &closure_areas)?);
        Ok(Self {
            city,
            surface,
            radius,
            graph: Arc::default(),
            landmarks: Vec::new(),
            liveliness: Arc::default(),
            conditions,
            congestion: Congestion::default(),
        })
    }

    /// Computes landmarks for `temperament`. They also serve any temperament for which no ground
    /// type is cheaper.
    ///
    /// Routes are then found many times faster, and may cost a little more than the best.
    pub fn prepare(&mut self, temperament: Temperament) {
        let costs = temperament.costs();
        if self.landmarks.iter().all(|known| known.costs != costs) {
            let landmarks = Landmarks::new(&self.surface, self.cluster_graph(), costs);
            self.landmarks.push(Arc::new(landmarks));
        }
    }

    /// The city that it was made from.
    pub fn city(&self) -> &Arc<City> {
        &self.city
    }

    /// The ground that people walk on.
    #[inline]
    pub fn surface(&self) -> &Surface {
        &self.surface
    }

    /// Plans a route; `None` if there is no way.
    pub fn route(&self, from: Spot, to: Spot, temperament: Temperament) -> Option<Route> {
        if self.is_cut_off(from, to) {
            return None;
        }
        let region = |spot: Spot| self.surface.free_region(spot.triangle);
        let mut way = vec![(from, region(from))];
        if region(from).is_none() || region(from) != region(to) {
            let (graph, costs) = (self.cluster_graph(), temperament.costs());
            let usable = self.landmarks.iter().filter(|it| it.costs.bounds(&costs));
            let tightest =
                usable.max_by_key(|it| it.costs.of(crate::GroundType::Roadway).to_bits());
            let passed = coarse::search(
                &self.surface,
                graph,
                tightest.map(Arc::as_ref),
                self.preferences(temperament),
                self.query_filter(temperament, [from, to]),
                [from, to].map(|end| self.surface.beside_gap(end, temperament.clearance())),
            )?;
            way.extend(
                passed
                    .into_iter()
                    .flat_map(|(entrance, cluster)| graph.both_sides(entrance, cluster)),
            );
        }
        way.push((to, region(to)));

        let mut waypoints = Vec::new();
        let (mut previous, mut since_waypoint) = (from, 0.0);
        for stretch in way.chunk_by(|a, b| a.1.is_some() && a.1 == b.1) {
            let ((first, free), (last, _)) = (stretch[0], stretch[stretch.len() - 1]);
            since_waypoint += previous.at.distance(first.at) + first.at.distance(last.at);
            previous = last;
            if let Some(free) = free {
                // Entrances in open space lie at arbitrary points, so one leg spans it all.
                if temperament.strolls {
                    waypoints.extend(
                        self.stroll(free, first, last)
                            .into_iter()
                            .map(|spot| Waypoint { spot, scenic: true }),
                    );
                }
            } else if since_waypoint > LEG
                && self.suits_waypoint(last)
                && last.at.distance(to.at) > LEG / 2.0
            {
                waypoints.push(Waypoint { spot: last, scenic: false });
                since_waypoint = 0.0;
            }
        }
        waypoints.push(Waypoint { spot: to, scenic: false });
        waypoints.reverse();
        let next = waypoints.pop()?;
        waypoints.shrink_to_fit();
        Some(Route { next, later: waypoints, destination: to, temperament })
    }

    fn preferences(&self, temperament: Temperament) -> Option<Preferences<'_>> {
        let seed = temperament.taste?;
        let liveliness = self.liveliness.get_or_init(|| Liveliness::new(&self.city, &self.surface));
        Some(Preferences::new(liveliness, seed))
    }

    /// Whether walls or a closure separate two spots, as far as that is known without a search.
    fn is_cut_off(&self, from: Spot, to: Spot) -> bool {
        self.surface.island(from) != self.surface.island(to)
            || (self.is_closed(to) && !self.is_closed(from))
    }

    /// Whether a spot may be a waypoint. One on a connector would tie the walker to that gate or
    /// stair, however long its queue. One beside an estate would let the walker through that.
    fn suits_waypoint(&self, spot: Spot) -> bool {
        self.surface.connector_at(spot).is_none()
            && !self.is_closed(spot)
            && self.estates_beside(spot).is_none()
    }

    /// Finds the corridor of one leg. Returns `None` if there is no way, or if a closure forces a
    /// long detour.
    pub fn corridor(&self, from: Spot, to: Spot, temperament: Temperament) -> Option<Corridor> {
        let portals = self.leg(self.query_filter(temperament, [from, to]), from, to)?;
        let thresholds = thresholds::find(&self.surface, &portals, to.triangle);
        Some(Corridor { portals: portals.into(), thresholds, end: to })
    }

    fn leg(&self, query_filter: QueryFilter, from: Spot, to: Spot) -> Option<Vec<Portal>> {
        /// The most triangles to search while there are closures. Beyond that, a new route is
        /// better.
        const MAX_VISITS: usize = 30_000;
        if self.is_closed(to) && !self.is_closed(from) {
            return None;
        }
        let region = self
            .surface
            .free_region(from.triangle)
            .filter(|_| query_filter.costs.of(self.surface.ground_type(from)) <= 1.0);
        if let Some(region) = region
            && let Some(portals) = self.follow(query_filter, region, from, &[], to)
        {
            return Some(portals);
        }
        let max_visits = if self.conditions.has_closures() { MAX_VISITS } else { usize::MAX };
        let portals = fine::search(&self.surface, query_filter, [from, to], max_visits)?;
        Some(self.straighten(query_filter, portals, from, to))
    }

    fn cluster_graph(&self) -> &ClusterGraph {
        // Built outside the cell's lock: rayon may run another route on this thread meanwhile, and
        // that one would wait for the lock for ever.
        self.graph.get().unwrap_or_else(|| {
            let graph = ClusterGraph::new(&self.surface);
            self.graph.get_or_init(|| graph)
        })
    }
}

/// Appends a portal to a corridor. If it only leads back through the last one, removes that
/// instead.
fn extend(surface: &Surface, portals: &mut Vec<Portal>, portal: Portal) {
    if portals.pop_if(|last| surface.twin(*last) == Some(portal)).is_none() {
        portals.push(portal);
    }
}
