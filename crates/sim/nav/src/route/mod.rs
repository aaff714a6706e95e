//! Route planning, from coarse to fine.
//!
//! 1. A search over the gates between patches of ground chooses the streets. What is kept of it is
//!    a [`Route`]: a stage every few dozen metres.
//! 2. A search over triangles finds the [`Corridor`] to the next stage, when it is needed.
//! 3. Inside a square, park or floor the visibility graph straightens that corridor, and the Voronoi
//!    skeleton gives the stages of a stroll.
//! 4. The skeleton of a lane, or else a funnel through the corridor, gives the direction of the moment.

mod along;
mod clusters;
mod coarse;
mod conditions;
mod congestion;
mod fine;
mod free;
mod funnel;
mod ground_changes;
mod landmarks;
mod packed;
mod path;
mod relocation;
mod search;
mod taut;
mod thresholds;

use std::sync::{Arc, OnceLock};

use flaneur_city::City;
use serde::{Deserialize, Serialize};

use crate::surface::Portal;
use crate::{Clearance, Error, Spot, Surface, Temperament};
use clusters::ClusterGraph;
pub use conditions::ClosureArea;
use conditions::{Conditions, QueryFilter};
pub use congestion::{Bottleneck, Congestion, queue_cost};
pub use funnel::{Bearing, Corridor, SteeringParams};
pub use ground_changes::{GroundChange, ObstacleChanges};
use landmarks::Landmarks;
pub(crate) use packed::declare_constants;
pub use path::Path;
pub use relocation::Relocation;
pub use thresholds::Threshold;

/// The metres between two stages: long enough for the fine search to smooth out where the gates
/// happen to lie, short enough for it to stay cheap.
const LEG: f32 = 50.0;

/// A place on the way.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Waypoint {
    /// Where it is.
    pub spot: Spot,
    /// It is worth passing for its own sake, and not only a sign of the right direction.
    pub scenic: bool,
}

impl Waypoint {
    /// From within this many metres, one heads for the next stage.
    #[inline]
    pub fn passing_radius(&self) -> f32 {
        if self.scenic { 2.5 } else { 14.0 }
    }
}

/// A way to a destination, in outline.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Route {
    /// The next stage. It is read far more often than the others, so it is kept at hand.
    next: Waypoint,
    /// The stages after it, the destination first.
    later: Vec<Waypoint>,
    destination: Spot,
    temperament: Temperament,
}

impl Route {
    /// The route of someone who is going nowhere: it ends at `spot`.
    pub fn ending_at(spot: Spot, temperament: Temperament) -> Self {
        let next = Waypoint { spot, scenic: false };
        Self { next, later: Vec::new(), destination: spot, temperament }
    }

    /// The stages still to come, in order; the last is the destination.
    #[inline]
    pub fn waypoints(&self) -> impl Iterator<Item = Waypoint> + '_ {
        std::iter::once(self.next).chain(self.later.iter().rev().copied())
    }

    /// How many of those stages come before the destination.
    #[inline]
    pub fn waypoints_before_destination(&self) -> usize {
        self.later.len()
    }

    /// Where it ends.
    #[inline]
    pub fn destination(&self) -> Spot {
        self.destination
    }

    /// Whose it is.
    pub fn temperament(&self) -> Temperament {
        self.temperament
    }

    /// Notes the radius in metres of the body that follows it. Returns false if the route was planned
    /// for a narrower one, and has to be planned again.
    pub fn fit_to(&mut self, radius: f32) -> bool {
        let fits = Clearance::for_body(radius) <= self.temperament.clearance();
        self.temperament.radius = radius.max(self.temperament.radius);
        fits
    }

    /// Forgets the next `count` stages, but never the destination.
    pub fn skip(&mut self, count: usize) {
        for _ in 0..count.min(self.later.len()) {
            self.next = self.later.pop().unwrap_or(self.next);
        }
    }
}

/// A city's walkable surface and the planner on it. Copies share all but what is closed or jammed.
#[derive(Clone)]
pub struct Navigation {
    city: Arc<City>,
    surface: Arc<Surface>,
    radius: f32,
    graph: Arc<OnceLock<ClusterGraph>>,
    landmarks: Vec<Arc<Landmarks>>,
    conditions: Conditions,
    congestion: Congestion,
}

impl Navigation {
    /// Half the width of the narrowest gap that people plan to pass, in metres.
    pub const BODY_RADIUS: f32 = 0.18;

    /// The widest body that can be planned for, as a radius in metres.
    pub const MAX_RADIUS: f32 = 5.0;

    /// For people.
    pub fn new(city: Arc<City>) -> Result<Self, Error> {
        Self::with_closure_areas(city, Vec::new())
    }

    /// For people, with ground that [`set_closed`](Self::set_closed) can close. All is open.
    pub fn with_closure_areas(
        city: Arc<City>,
        closure_areas: Vec<ClosureArea>,
    ) -> Result<Self, Error> {
        Self::build(city, Self::BODY_RADIUS, closure_areas)
    }

    /// For a body of `radius` metres, from 0 to [`MAX_RADIUS`](Self::MAX_RADIUS).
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
            conditions,
            congestion: Congestion::default(),
        })
    }

    /// Gets ready to plan many routes for `temperament`, and for any that finds no ground cheaper.
    ///
    /// They are then found many times faster, and may cost a little more than the best.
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
                self.query_filter(temperament, from),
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
                // Gates in open space lie anywhere, so one leg spans it all.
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

    /// Whether walls or a closure plainly part two spots.
    fn is_cut_off(&self, from: Spot, to: Spot) -> bool {
        self.surface.island(from) != self.surface.island(to)
            || (self.is_closed(to) && !self.is_closed(from))
    }

    /// A stage would tie someone to one of several gates or stairs, whatever its queue.
    fn suits_waypoint(&self, spot: Spot) -> bool {
        self.surface.connector_at(spot).is_none() && !self.is_closed(spot)
    }

    /// Finds the corridor of one leg; `None` if there is no way, or none nearby past a closure.
    pub fn corridor(&self, from: Spot, to: Spot, temperament: Temperament) -> Option<Corridor> {
        let portals = self.leg(self.query_filter(temperament, from), from, to)?;
        let thresholds = thresholds::find(&self.surface, &portals, to.triangle);
        Some(Corridor { portals: portals.into(), thresholds, end: to })
    }

    fn leg(&self, query_filter: QueryFilter, from: Spot, to: Spot) -> Option<Vec<Portal>> {
        /// Past a closure, this many triangles are searched before a new route is the better answer.
        const PATIENCE: usize = 30_000;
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
        let patience = if self.conditions.has_closures() { PATIENCE } else { usize::MAX };
        let portals = fine::search(&self.surface, query_filter, [from, to], patience)?;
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

/// Adds a portal to a corridor, or takes the last one off if this only goes back through it.
fn extend(surface: &Surface, portals: &mut Vec<Portal>, portal: Portal) {
    if portals.pop_if(|last| surface.twin(*last) == Some(portal)).is_none() {
        portals.push(portal);
    }
}
