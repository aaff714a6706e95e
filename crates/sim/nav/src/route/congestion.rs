//! Where people are held up, and what that costs those who plan.
//!
//! A queue before a door, stairs or a gate costs the time that it takes to clear. People who are
//! held up with no such bottleneck ahead make the ground that they stand on cost more.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::conditions::QueryFilter;
use super::{Corridor, Navigation};
use crate::bits::Bits;
use crate::surface::{Portal, next};
use crate::{Fixed, GroundType, Spot, Surface, TriangleId};

/// A wider opening than this many metres is nobody's bottleneck.
const WIDEST_BOTTLENECK: f32 = 4.0;

/// Fewer people than this who are held up in a patch are no jam.
const SMALLEST_JAM: u32 = 12;

/// The narrowest place on someone's way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Bottleneck(Portal);

impl Bottleneck {
    /// A later opening takes the blame if it passes less than this share of an earlier one.
    pub const CLEARLY_LESS: f32 = 0.8;

    /// About how many people it passes in a second.
    pub fn flow(self, surface: &Surface) -> f32 {
        flow_through(surface, self.0)
    }
}

/// The metres of detour that a queue is worth to someone `distance` metres from its head, if it
/// holds so many `people` and passes `flow` of them a second.
#[inline]
pub fn queue_cost(people: u32, distance: f32, flow: f32) -> f32 {
    /// A second in a queue is worth this many metres. It is less than a second's walk, because
    /// people stay with the way that they know.
    const WORTH_OF_A_SECOND: f32 = 0.6;
    /// At 4 persons/m², a half disc holds this many people for each square metre of its squared
    /// radius. No more than those can be ahead of someone at that distance.
    const AHEAD: f32 = 6.0;
    WORTH_OF_A_SECOND * (people as f32).min(AHEAD * distance * distance) / flow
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

/// The counts that are at `least` some number.
fn at_least<K: Ord>(least: u32, counts: FxHashMap<K, u32>) -> BTreeMap<K, u32> {
    counts.into_iter().filter(|&(_, people)| people >= least).collect()
}

impl Congestion {
    /// Fewer people than this who are held up at one place are no queue.
    pub const SHORTEST_QUEUE: u32 = 3;

    /// A queue reaches back at most this many metres.
    pub const LONGEST_QUEUE: f32 = 30.0;

    /// Drops the counts by cluster, when the clusters are renumbered.
    pub(super) fn forget_clusters(&mut self) {
        (self.clusters, self.marks[1]) = Default::default();
    }

    /// Whether someone who is held up at a spot, perhaps by a bottleneck, is one of many.
    pub fn include(&self, spot: Spot, bottleneck: Option<Bottleneck>) -> bool {
        self.triangles.contains_key(&spot.triangle)
            || bottleneck.is_some_and(|it| self.queues.contains_key(&it.0))
    }
}

impl Navigation {
    /// The jams that some people make who are held up, each perhaps by a bottleneck.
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

    /// The jams that planning weighs.
    pub fn congestion(&self) -> &Congestion {
        &self.congestion
    }

    /// Has all later planning weigh these jams.
    pub fn set_congestion(&mut self, congestion: Congestion) {
        self.congestion = congestion;
    }

    /// Whether there is a jam on the stretch of street that a spot lies in.
    pub fn is_congested(&self, spot: Spot) -> bool {
        !self.congestion.clusters.is_empty()
            && self.congestion.marks[1].contains(self.cluster_graph().cluster_at(spot))
    }

    /// What someone who is held up at `at` is most likely waiting for, in the rest of a corridor.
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

/// The people that a portal passes in a second.
fn flow_through(surface: &Surface, portal: Portal) -> f32 {
    /// In people a metre a second, on the level and on steps.
    const LEVEL: f32 = 2.0;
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
        self.navigation.congestion.marks[0].contains(triangle.0)
    }

    /// The metres that the wait before a portal is worth.
    #[inline]
    pub(super) fn wait(&self, portal: Portal) -> f32 {
        /// Each person who is held up on the ground before a portal is worth this many metres.
        const EACH_IN_THE_WAY: f32 = 1.5;
        /// All of them together are worth at most this many, which keeps the search near.
        const MOST_IN_THE_WAY: f32 = 120.0;
        let Navigation { congestion, surface, .. } = self.navigation;
        let in_queue = congestion.queues.get(&portal).map_or(0.0, |&people| {
            let [a, b] = surface.ends(portal);
            queue_cost(people, self.from.to_segment(a, b).length(), flow_through(surface, portal))
        });
        let in_the_way =
            congestion.triangles.get(&portal.triangle()).map_or(0.0, |&people| people as f32);
        in_queue + (EACH_IN_THE_WAY * in_the_way).min(MOST_IN_THE_WAY)
    }

    /// The metres that the jam in a patch is worth, to someone who chooses streets.
    #[inline]
    pub(super) fn wait_in(&self, cluster: u32) -> f32 {
        const EACH: f32 = 3.0;
        const MOST: f32 = 900.0;
        let Congestion { clusters, marks, .. } = &self.navigation.congestion;
        let people = marks[1].contains(cluster).then(|| clusters.get(&cluster)).flatten();
        people.map_or(0.0, |&people| (EACH * people as f32).min(MOST))
    }
}
