//! Congestion: where people are held up, and what that adds to the cost of a route.
//!
//! A queue before a door, stairs or a gate costs the time that it takes to clear. People who are
//! held up with no such bottleneck ahead raise the cost of the ground that they stand on.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::conditions::QueryFilter;
use super::{Corridor, Navigation};
use crate::bits::Bits;
use crate::surface::{Portal, next};
use crate::{Fixed, GroundType, Spot, Surface, TriangleId};

/// An opening wider than this is never a bottleneck, in metres.
const WIDEST_BOTTLENECK: f32 = 4.0;

/// A cluster is congested when at least this many people are held up in it.
const SMALLEST_JAM: u32 = 12;

/// The narrowest portal in the next part of a corridor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Bottleneck(Portal);

impl Bottleneck {
    /// A later opening replaces an earlier one as the bottleneck if its flow is less than this
    /// share of the earlier one's.
    pub const CLEARLY_LESS: f32 = 0.8;

    /// Its approximate capacity, in persons/s.
    pub fn flow(self, surface: &Surface) -> f32 {
        flow_through(surface, self.0)
    }
}

/// The cost of a queue, in metres of detour, to a walker `distance` metres from its head. The queue
/// holds `people` and clears at `flow` persons/s.
#[inline]
pub fn queue_cost(people: u32, distance: f32, flow: f32) -> f32 {
    /// The cost of a second in a queue, in metres. It is less than a second's walk, because people
    /// prefer the way that they know.
    const COST_PER_SECOND: f32 = 0.6;
    /// At 4 persons/m², a half disc of radius r holds about this many times r² people. That bounds
    /// how many can be ahead of a walker at distance r.
    const AHEAD: f32 = 6.0;
    COST_PER_SECOND * (people as f32).min(AHEAD * distance * distance) / flow
}

/// How many people are held up where.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Congestion {
    queues: BTreeMap<Portal, u32>,
    triangles: BTreeMap<TriangleId, u32>,
    clusters: BTreeMap<u32, u32>,
    /// The triangles that have a count or a queue, and the clusters that have a count. These are
    /// quicker to test than the maps.
    marks: [Bits; 2],
}

/// Keeps the counts that are `least` or more.
fn at_least<K: Ord>(least: u32, counts: FxHashMap<K, u32>) -> BTreeMap<K, u32> {
    counts.into_iter().filter(|&(_, people)| people >= least).collect()
}

impl Congestion {
    /// The fewest held-up people at one place that count as a queue.
    pub const SHORTEST_QUEUE: u32 = 3;

    /// A queue reaches back at most this many metres.
    pub const LONGEST_QUEUE: f32 = 30.0;

    /// Drops the counts by cluster, when the clusters are renumbered.
    pub(super) fn forget_clusters(&mut self) {
        (self.clusters, self.marks[1]) = Default::default();
    }

    /// Whether a walker who is held up at a spot, perhaps by a bottleneck, is part of a counted
    /// queue or jam.
    pub fn includes(&self, spot: Spot, bottleneck: Option<Bottleneck>) -> bool {
        self.triangles.contains_key(&spot.triangle)
            || bottleneck.is_some_and(|it| self.queues.contains_key(&it.0))
    }
}

impl Navigation {
    /// Counts the congestion, given the spot of each held-up walker and its bottleneck, if any.
    pub fn count_congestion(
        &self,
        held_up: impl Iterator<Item = (Spot, Option<Bottleneck>)>,
    ) -> Congestion {
        let (mut queues, mut triangles, mut clusters) =
            (FxHashMap::default(), FxHashMap::default(), FxHashMap::default());
        for (spot, bottleneck) in held_up {
            match bottleneck {
                Some(Bottleneck(portal)) => *queues.entry(portal).or_default() += 1,
                None => *triangles.entry(spot.triangle).or_default() += 1,
            }
            *clusters.entry(self.cluster_graph().cluster_at(spot)).or_default() += 1;
        }
        let mut congestion = Congestion {
            queues: at_least(Congestion::SHORTEST_QUEUE, queues),
            triangles: at_least(Congestion::SHORTEST_QUEUE, triangles),
            clusters: at_least(SMALLEST_JAM, clusters),
            marks: Default::default(),
        };
        let [triangles, clusters] = &mut congestion.marks;
        let queued = congestion.queues.keys().map(|portal| portal.triangle());
        queued.chain(congestion.triangles.keys().copied()).for_each(|id| triangles.insert(id.0));
        congestion.clusters.keys().for_each(|&cluster| clusters.insert(cluster));
        congestion
    }

    /// The congestion that route planning takes into account.
    pub fn congestion(&self) -> &Congestion {
        &self.congestion
    }

    /// Sets the congestion that all later route planning takes into account.
    pub fn set_congestion(&mut self, congestion: Congestion) {
        (self.congestion, self.congested_legs) = (congestion, Default::default());
    }

    /// Whether the cluster that holds a spot is congested.
    pub fn is_congested(&self, spot: Spot) -> bool {
        !self.congestion.clusters.is_empty()
            && self.congestion.marks[1].contains(self.cluster_graph().cluster_at(spot))
    }

    /// The bottleneck that most likely holds up a walker at `at`, after the `passed` portals of its
    /// corridor.
    pub fn bottleneck(&self, corridor: &Corridor, passed: u16, at: Fixed) -> Option<Bottleneck> {
        let surface = &*self.surface;
        let mut narrowest: Option<(f32, Portal)> = None;
        for &portal in corridor.ahead(passed) {
            let [a, b] = surface.ends(portal);
            if at.to_segment(a, b).length() > Congestion::LONGEST_QUEUE {
                break;
            }
            let is_between_walls = || {
                let corners = [portal.edge(), next(portal.edge())];
                corners.into_iter().all(|corner| surface.is_on_wall(portal.triangle(), corner))
            };
            if a.distance(b) < WIDEST_BOTTLENECK
                && let flow = flow_through(surface, portal)
                && narrowest.is_none_or(|(least, _)| flow < Bottleneck::CLEARLY_LESS * least)
                && is_between_walls()
            {
                narrowest = Some((flow, portal));
            }
        }
        narrowest.map(|(_, portal)| Bottleneck(portal))
    }
}

/// The capacity of a portal, in persons/s.
fn flow_through(surface: &Surface, portal: Portal) -> f32 {
    /// The specific flow on level ground, in persons/(m·s).
    const LEVEL: f32 = 2.0;
    /// The specific flow on steps, in persons/(m·s).
    const STEPS: f32 = 1.1;
    let [a, b] = surface.ends(portal);
    let beyond = surface.twin(portal).unwrap_or(portal).triangle();
    let set = surface.tile(beyond).connector().and_then(|id| surface[id].flow());
    let is_steps =
        matches!(surface.triangle(beyond).ground_type, GroundType::Steps | GroundType::Escalator);
    set.unwrap_or(a.distance(b) * if is_steps { STEPS } else { LEVEL })
}

impl QueryFilter<'_> {
    /// Whether [`wait`](Self::wait) can be more than zero for a portal of this triangle.
    #[inline]
    pub(super) fn may_wait_in(&self, triangle: TriangleId) -> bool {
        self.congestion.marks[0].contains(triangle.0)
    }

    /// The cost of the wait before a portal, in metres.
    #[inline]
    pub(super) fn wait(&self, portal: Portal) -> f32 {
        /// The cost of each person who is held up in the triangle before a portal, in metres.
        const COST_PER_PERSON: f32 = 1.5;
        /// The limit on the sum of those costs, in metres. It keeps the search local.
        const MAX_COST: f32 = 120.0;
        let (congestion, surface) = (self.congestion, &self.navigation.surface);
        let in_queue = congestion.queues.get(&portal).map_or(0.0, |&people| {
            let [a, b] = surface.ends(portal);
            queue_cost(people, self.from.to_segment(a, b).length(), flow_through(surface, portal))
        });
        let in_the_way =
            congestion.triangles.get(&portal.triangle()).map_or(0.0, |&people| people as f32);
        in_queue + (COST_PER_PERSON * in_the_way).min(MAX_COST)
    }

    /// The cost of all waits along a corridor, in metres.
    pub(super) fn wait_along(&self, corridor: &Corridor) -> f32 {
        let congested = corridor.portals.iter().filter(|it| self.may_wait_in(it.triangle()));
        congested.map(|&portal| self.wait(portal)).sum()
    }

    /// The cost of a cluster's congestion for the coarse search, in metres.
    #[inline]
    pub(super) fn wait_in(&self, cluster: u32) -> f32 {
        /// The cost of each person who is held up in the cluster, in metres.
        const COST_PER_PERSON: f32 = 3.0;
        /// The limit on the sum of those costs, in metres.
        const MAX_COST: f32 = 900.0;
        let Congestion { clusters, marks, .. } = self.congestion;
        let people = marks[1].contains(cluster).then(|| clusters.get(&cluster)).flatten();
        people.map_or(0.0, |&people| (COST_PER_PERSON * people as f32).min(MAX_COST))
    }
}
