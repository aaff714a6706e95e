//! Trips: the edges that a vehicle will take, and the best lanes on each.

mod conditions;
mod graph;
mod manoeuvres;
mod preference;
mod search;
mod service;

use flaneur_plan::{LaneKind, Side, Turn};
use serde::{Deserialize, Serialize};

use crate::network::{EdgeId, MAX_LANES, Network, TrackId};
use crate::{Kind, Place};
pub(crate) use conditions::{Conditions, Planner};
pub(crate) use graph::Graph;
pub(crate) use search::Start;
pub use service::{Halt, Service};

/// The cost of a lane from which the route cannot be followed.
pub(crate) const DEAD_END: u8 = u8::MAX;

/// The route index of a stop that a trip does not serve.
pub(crate) const SKIPPED: usize = usize::MAX;

/// One edge of a route.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct RouteEdge {
    pub edge: EdgeId,
    /// For each lane, the cost of leaving the edge by it, in lane changes.
    pub lane_costs: [u8; MAX_LANES],
}

impl RouteEdge {
    /// The points of the lane that needs the fewest lane changes.
    pub(crate) fn best_line<'a>(
        &self,
        network: &'a Network,
    ) -> impl Iterator<Item = glam::DVec3> + 'a {
        let lanes = &network[self.edge].lanes;
        let best = (0..lanes.len()).min_by_key(|&index| self.lane_costs[index]);
        network[lanes[best.unwrap_or(0)]].line.points().iter().map(|&(_, point)| point)
    }
}

/// The kind, the route and the driver's settings of a vehicle that is to enter the road.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Trip {
    pub(crate) kind: Kind,
    pub(crate) route: Vec<RouteEdge>,
    /// The fraction of the first edge before the trip's start, and of the last edge before its end.
    pub(crate) fractions: [f64; 2],
    /// For each stop in order, the index of its edge in the route and the fraction of that edge
    /// before it.
    pub(crate) stops: Vec<(usize, f64)>,
    /// Whether the vehicle keeps to this route however slow it is.
    pub(crate) is_fixed: bool,
    /// Whether it is the trip of a bus or tram line.
    pub(crate) is_line: bool,
    pub(crate) speed_factor: f32,
    pub(crate) tag: u32,
}

impl Trip {
    /// Sets the driver's desired speed as a multiple of the speed limit, clamped to between 0.5 and
    /// 1.5.
    pub fn with_speed_factor(mut self, fraction: f32) -> Self {
        self.speed_factor = if fraction > 0.5 { fraction.min(1.5) } else { 0.5 };
        self
    }

    /// Attaches a number of the caller's choice, which is reported when the vehicle arrives.
    pub fn tagged(mut self, tag: u32) -> Self {
        self.tag = tag;
        self
    }

    /// The rest of the trip, after a fraction (0 to 1) of its length.
    pub fn begun(mut self, network: &Network, fraction: f64) -> Self {
        let lengths = self.route.iter().map(|route_edge| network[route_edge.edge].length);
        let mut left = fraction * lengths.sum::<f64>();
        let mut behind = 0;
        while behind + 1 < self.route.len() && left > network[self.route[behind].edge].length {
            left -= network[self.route[behind].edge].length;
            behind += 1;
        }
        let start = (left / network[self.route[behind].edge].length.max(1e-6)).clamp(0.01, 0.99);
        self.fractions[0] = if behind == 0 { start.max(self.fractions[0]) } else { start };
        self.route.drain(..behind);
        self.stops.iter_mut().for_each(|stop| stop.0 = stop.0.wrapping_sub(behind));
        self
    }

    /// Its way as a polyline, along the lanes that need the fewest changes.
    pub fn path(&self, network: &Network) -> Vec<glam::DVec2> {
        let mut path = Vec::new();
        for (index, route_edge) in self.route.iter().enumerate() {
            let points: Vec<_> = route_edge.best_line(network).map(|it| it.truncate()).collect();
            let from = if index == 0 { self.fractions[0] } else { 0.0 };
            let to = if index + 1 == self.route.len() { self.fractions[1] } else { 1.0 };
            let length = flaneur_geom::polyline::length(&points);
            path.extend(flaneur_geom::polyline::slice(&points, from * length, to * length));
        }
        path
    }

    /// The kind of vehicle that makes the trip.
    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// The place at which the trip ends.
    pub(crate) fn destination(&self) -> Place {
        Place { edge: self.route[self.route.len() - 1].edge, fraction: self.fractions[1] }
    }
}

impl Planner<'_> {
    /// A trip along consecutive edges.
    fn trip(&self, edges: &[EdgeId], fractions: [f64; 2], stops: Vec<(usize, f64)>) -> Trip {
        let route = self.route_along(edges, &stops);
        Trip {
            kind: self.kind,
            route,
            fractions,
            stops,
            is_fixed: false,
            is_line: false,
            speed_factor: 1.0,
            tag: 0,
        }
    }

    /// The route along consecutive edges, with the lane costs computed from the last edge
    /// backwards.
    pub(crate) fn route_along(&self, edges: &[EdgeId], stops: &[(usize, f64)]) -> Vec<RouteEdge> {
        let network = self.network;
        let keeps_right = network.city().plan().settings.driving_side == Side::Right;
        let mut route: Vec<RouteEdge> = Vec::with_capacity(edges.len());
        for (number, &edge) in edges.iter().enumerate().rev() {
            let lanes = &network[edge].lanes;
            let prefers_kerb = self.kind == Kind::Bike || stops.iter().any(|stop| stop.0 == number);
            let mut cost = [DEAD_END; MAX_LANES];
            for (index, &lane) in lanes.iter().enumerate() {
                let successors = match route.last() {
                    Some(next) => self.best_turn(lane, next, |_| 0).map(|(_, cost)| cost),
                    None => Some(0),
                };
                let is_allowed = self.may_use(lane) || (number == 0 && self.fits(lane));
                let from_kerb = if keeps_right { lanes.len() - 1 - index } else { index };
                let is_own = self.kind == Kind::Bus && network[lane].lane_kind == LaneKind::Bus;
                let kerb_cost = if prefers_kerb && !is_own { 2 * from_kerb as u8 } else { 0 };
                if let Some(successors) = successors.filter(|_| is_allowed) {
                    cost[index] = successors.saturating_add(kerb_cost).min(DEAD_END - 1);
                }
            }
            let least = cost.into_iter().min().unwrap_or(0);
            cost.iter_mut().filter(|it| **it != DEAD_END).for_each(|it| *it -= least);
            route.push(RouteEdge { edge, lane_costs: cost });
        }
        route.reverse();
        route
    }

    /// The cheapest turn from a lane into the next edge, and its cost. A tie goes to the turn whose
    /// target lane is less `crowded`.
    pub(crate) fn best_turn(
        &self,
        lane: TrackId,
        next: &RouteEdge,
        crowded: impl Fn(TrackId) -> usize,
    ) -> Option<(TrackId, u8)> {
        let turns = self.turns(lane).filter(|&(_, to)| self.network[to].edge == next.edge);
        let weighed = turns
            .filter_map(|(turn, to)| Some((self.best_exit(to, next, 0.0)?.1, crowded(to), turn)));
        weighed.min().map(|(cost, _, turn)| (turn, cost))
    }

    /// The index and the cost of the best lane by which to leave an edge, for a vehicle that is
    /// `behind` metres along `lane`. Returns `None` if it can reach no lane that leads on.
    pub(crate) fn best_exit(
        &self,
        lane: TrackId,
        route_edge: &RouteEdge,
        behind: f64,
    ) -> Option<(usize, u8)> {
        let own = self.network[lane].lane_index()?;
        let indices =
            self.reachable(lane, behind).filter(|&index| route_edge.lane_costs[index] != DEAD_END);
        let weighed = indices.map(|index| {
            let changes = own.abs_diff(index) as u8;
            (route_edge.lane_costs[index].saturating_add(changes).min(DEAD_END - 1), changes, index)
        });
        weighed.min().map(|(cost, _, index)| (index, cost))
    }

    /// Whether a vehicle `behind` metres along `lane` can follow `route`, which begins with that
    /// lane's edge.
    pub(crate) fn leads_on(&self, lane: TrackId, route: &[RouteEdge], behind: f64) -> bool {
        route.first().is_some_and(|first| self.best_exit(lane, first, behind).is_some())
    }

    /// A trip that turns as `choose` says at each junction, until it leaves the map. `choose` is
    /// given the open turns and returns the index of one.
    pub(crate) fn wander(
        &self,
        from: Place,
        mut choose: impl FnMut(&[Turn]) -> usize,
    ) -> Option<Trip> {
        /// A trip that has not left the map after this many edges ends there.
        const MAX_EDGES: usize = 200;
        let network = self.network;
        let mut edges = vec![from.edge];
        let mut lanes: Vec<TrackId> = self.open_lanes(from.edge).collect();
        while edges.len() < MAX_EDGES {
            let mut successors: Vec<(EdgeId, Turn, TrackId)> = (lanes.iter())
                .flat_map(|&lane| self.turns(lane))
                .filter(|&(turn, to)| self.may_pass(turn, network[to].edge, [from.edge; 2]))
                .filter(|&(_, to)| {
                    self.progress(edges.iter().rev().copied(), network[to].edge).is_some()
                })
                .filter_map(|(turn, to)| Some((network[to].edge, network[turn].turn()?, to)))
                .collect();
            successors.sort_unstable();
            let options: Vec<_> = successors.chunk_by(|a, b| a.0 == b.0).collect();
            let turns: Vec<Turn> = options.iter().map(|option| option[0].1).collect();
            let chosen = if options.len() > 1 { choose(&turns) } else { 0 };
            let Some(option) = options.get(chosen) else { break };
            let edge = option[0].0;
            edges.push(edge);
            let indices = option.iter().flat_map(|&(.., to)| self.reachable(to, 0.0));
            lanes = indices.map(|index| network[edge].lanes[index]).collect();
            lanes.sort_unstable();
            lanes.dedup();
        }
        let trip = self.trip(&edges, [from.fraction, 1.0], Vec::new());
        (!lanes.is_empty()).then_some(Trip { is_fixed: true, ..trip })
    }
}
