//! Route planning, from coarse to fine.
//!
//! 1. A search over the entrances between clusters chooses the streets. Its result is kept as a
//!    [`Route`]: a waypoint every few dozen metres.
//! 2. A search over triangles finds the [`Corridor`] of one leg, which is the way to the next
//!    waypoint, when it is needed. Walkers on the same leg share it.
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
mod corridor;
mod estates;
mod fine;
mod free;
mod funnel;
mod ground_changes;
mod landmarks;
mod legs;
mod packed;
mod path;
mod preferences;
mod relocation;
mod search;
mod taut;
mod thresholds;
mod waypoints;

use std::sync::{Arc, OnceLock};

use flaneur_city::City;

use crate::surface::Portal;
use crate::{Error, Spot, Surface, Temperament};
pub use catchments::Catchments;
use clusters::ClusterGraph;
pub use conditions::ClosureArea;
use conditions::Conditions;
pub use congestion::{Bottleneck, Congestion, queue_cost};
pub use corridor::Corridor;
pub use funnel::{Bearing, SteeringParams};
pub use ground_changes::{GroundChange, ObstacleChanges};
use landmarks::Landmarks;
use legs::LegCache;
pub(crate) use packed::declare_constants;
pub use path::Path;
use preferences::{Liveliness, Preferences};
pub use relocation::Relocation;
pub use thresholds::Threshold;
pub use waypoints::{Route, Waypoint};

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
    /// The shared corridors, as they are with no congestion.
    usual_legs: LegCache,
    /// Those of them that meet the present congestion, found again with it.
    congested_legs: LegCache,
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
            usual_legs: LegCache::default(),
            congested_legs: LegCache::default(),
        })
    }

    /// Computes landmarks for `temperament`. They also serve any temperament for which no ground
    /// type is cheaper.
    ///
    /// Routes are then found many times faster.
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
        Some(self.route_along(&way, temperament))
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
