//! Closure areas, and the query filter that applies them and a temperament to a search.
//!
//! Closing only ever raises costs, so the landmarks stay valid.

use flaneur_city::{City, RegionId};
use flaneur_plan::{ConnectorKind, WeekTime};

use super::access::Zones;
use super::clusters::{ClusterEdge, ClusterGraph};
use super::estates::Estates;
use super::{Congestion, Corridor, Navigation};
use crate::surface::Portal;
use crate::temperament::Costs;
use crate::{Clearance, Fixed, GroundType, Spot, Temperament, TriangleId};

/// The cost factor of closed ground. It makes a walker who is on such ground leave it quickly.
const CLOSED_COST_FACTOR: f32 = 10.0;

/// Ground that can be closed and opened as one.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ClosureArea {
    /// Its regions. A connector's region stands for the whole connector.
    pub regions: Vec<RegionId>,
}

impl ClosureArea {
    /// A closure area that consists of `regions`.
    pub fn new(regions: Vec<RegionId>) -> Self {
        Self { regions }
    }
}

#[derive(Clone, Default)]
pub(super) struct Conditions {
    /// For each closure area, whether it is closed. Those of the `zones` come last.
    shut: Vec<bool>,
    pub zones: Zones,
    /// For each tile, whether it is closed; empty while none is.
    tiles: Vec<bool>,
}

impl Conditions {
    /// Adds to `closure_areas` the ground that has access rules.
    pub(super) fn new(city: &City, closure_areas: &mut Vec<ClosureArea>) -> Self {
        let zones = Zones::new(city, closure_areas);
        Self { shut: vec![false; closure_areas.len()], zones, tiles: Vec::new() }
    }

    pub(super) fn has_closures(&self) -> bool {
        !self.tiles.is_empty()
    }
}

impl Navigation {
    /// Closes or opens a closure area, given by its index in the list that the navigation was made
    /// with. No route enters closed ground, and a route that starts on it takes a short way off.
    /// Panics if there is no such area.
    pub fn set_closed(&mut self, area: usize, closed: bool) {
        self.conditions.shut[area] = closed;
        self.note_closures();
    }

    /// Applies the access rules of a time. Until it is called, each way is as open as it ever is.
    /// Returns whether any ground has closed or opened.
    pub fn set_time(&mut self, time: WeekTime) -> bool {
        let Conditions { shut, zones, .. } = &mut self.conditions;
        if !zones.set_time(time) {
            return false;
        }
        let has_changed = zones.mark_shut(shut);
        self.note_closures();
        has_changed
    }

    fn note_closures(&mut self) {
        let Conditions { shut, tiles, .. } = &mut self.conditions;
        *tiles = self.surface.tiles_closed_by(shut);
        if !tiles.contains(&true) {
            tiles.clear();
        }
        self.forget_legs();
    }

    /// Whether any ground is closed.
    pub fn has_closures(&self) -> bool {
        self.conditions.has_closures()
    }

    /// Whether a spot is on closed ground.
    #[inline]
    pub fn is_closed(&self, spot: Spot) -> bool {
        self.is_triangle_closed(spot.triangle)
    }

    #[inline]
    fn is_triangle_closed(&self, id: TriangleId) -> bool {
        let tiles = &self.conditions.tiles;
        !tiles.is_empty() && tiles[self.surface.triangle(id).tile as usize]
    }

    /// Whether a corridor leads over closed ground after its `passed` portals.
    pub fn leads_over_closed_ground(&self, corridor: &Corridor, passed: u16) -> bool {
        let triangles = corridor.ahead(passed).iter().map(|portal| portal.triangle());
        self.conditions.has_closures()
            && triangles.chain([corridor.end.triangle]).any(|id| self.is_triangle_closed(id))
    }

    pub(super) fn query_filter(
        &self,
        temperament: Temperament,
        ends: [Spot; 2],
    ) -> QueryFilter<'_> {
        let is_plain = self.surface.connectors().is_empty()
            && !self.conditions.has_closures()
            && self.conditions.zones.is_empty();
        QueryFilter {
            navigation: self,
            congestion: &self.congestion,
            costs: temperament.costs(),
            step_free: temperament.step_free,
            needs: temperament.clearance(),
            is_plain,
            from: ends[0].at,
            estates: ends.map(|end| self.estates_at(end)),
        }
    }
}

/// The costs and restrictions of one search, like Detour's `dtQueryFilter`.
#[derive(Clone, Copy)]
pub(super) struct QueryFilter<'a> {
    pub navigation: &'a Navigation,
    pub congestion: &'a Congestion,
    pub costs: Costs,
    pub step_free: bool,
    /// The narrowest gap that the walker fits through.
    pub needs: Clearance,
    /// Whether the surface has no closures, connectors or access rules, which allows a fast path.
    pub is_plain: bool,
    pub from: Fixed,
    /// The estates that the search starts and ends in.
    pub estates: [Estates; 2],
}

impl QueryFilter<'_> {
    /// The cost of a metre in a triangle, in metres of pavement.
    #[inline]
    pub(super) fn cost_per_metre(&self, id: TriangleId, ground_type: GroundType) -> f32 {
        let cost_per_metre = self.costs.of(ground_type);
        if self.navigation.is_triangle_closed(id) {
            cost_per_metre * CLOSED_COST_FACTOR
        } else {
            cost_per_metre
        }
    }

    /// The cost of crossing a portal, in metres on top of the distance; `None` if it is barred.
    #[inline]
    pub(super) fn extra_cost(&self, portal: Portal, beyond: TriangleId) -> Option<f32> {
        if self.is_plain && !self.step_free {
            Some(0.0)
        } else {
            self.extra_cost_by_rules(portal, beyond)
        }
    }

    /// Like [`extra_cost`](Self::extra_cost), for leaving `cluster` by an entrance.
    #[inline]
    pub(super) fn entrance_cost(
        &self,
        graph: &ClusterGraph,
        ClusterEdge { entrance, beyond, .. }: ClusterEdge,
        cluster: u32,
    ) -> Option<f32> {
        if self.needs != Clearance::ANY && graph.entrances[entrance as usize].clearance < self.needs
        {
            return None;
        }
        if self.is_plain || !beyond.has_rules {
            let sides = &graph.entrances[entrance as usize].sides;
            let is_steps =
                |cluster: u32| !graph.clusters[cluster as usize].ground_type.is_step_free();
            let enters_steps =
                self.step_free && sides.iter().any(|side| is_steps(side.0)) && !is_steps(cluster);
            return (!enters_steps).then_some(0.0);
        }
        let portal = graph.portal_from(&self.navigation.surface, entrance, cluster);
        self.extra_cost_by_rules(portal, self.navigation.surface.twin(portal)?.triangle())
    }

    fn extra_cost_by_rules(&self, portal: Portal, beyond: TriangleId) -> Option<f32> {
        /// The narrowest gate or lift that a wheelchair enters, in metres.
        const WHEELCHAIR_WIDTH: f32 = 0.8;
        /// The cost of calling a lift and waiting for it, in metres.
        const LIFT_CALL_COST: f32 = 30.0;
        /// The cost of a second in a lift, in metres.
        const LIFT_COST_PER_SECOND: f32 = 1.3;
        let (navigation, here) = (self.navigation, portal.triangle());
        let surface = &*navigation.surface;
        let (near, far) = (surface.triangle(here), surface.triangle(beyond));
        if self.step_free && !far.ground_type.is_step_free() && near.ground_type.is_step_free() {
            return None;
        } else if near.tile == far.tile
            || (surface.tile_of(near).is_plain() && surface.tile_of(far).is_plain())
        {
            return Some(0.0);
        }
        if (navigation.is_triangle_closed(beyond) && !navigation.is_triangle_closed(here))
            || !self.may_pass(portal, beyond)
        {
            return None;
        }
        if surface.is_against_one_way(portal, beyond) {
            return None;
        }
        let entering = surface.tile(beyond).connector().map(|id| &surface[id]);
        match entering {
            Some(it) if self.step_free && it.width < WHEELCHAIR_WIDTH => None,
            Some(crate::NavConnector { kind: ConnectorKind::Lift { ride, .. }, .. }) => {
                Some(LIFT_CALL_COST + LIFT_COST_PER_SECOND * *ride as f32)
            }
            _ => Some(0.0),
        }
    }
}
