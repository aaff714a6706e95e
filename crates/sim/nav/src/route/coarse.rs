//! The coarse search: A* over the entrances of the cluster graph, guided by landmarks if there are any.

use std::cell::RefCell;
use std::ops::Range;

use glam::Vec2;
use rustc_hash::FxHashSet;

use super::clusters::{ClusterEdge, ClusterEntry, ClusterGraph};
use super::conditions::QueryFilter;
use super::landmarks::{Landmarks, Potentials, bound};
use super::preferences::Preferences;
use super::search::Scratch;
use crate::{Fixed, GroundType, Spot, Surface};

/// An entrance that the search has reached.
#[derive(Clone, Copy)]
struct Visit {
    entrance: u32,
    at: Fixed,
    /// The cost from the start; negative once the entrance is settled.
    cost: f32,
    /// The cluster that was crossed to get here.
    through: u32,
    /// The cluster on the far side.
    beyond: ClusterEntry,
    before: Option<u32>,
    /// The recent direction of travel, for a walker who minds turns.
    heading: Vec2,
    is_preloaded: bool,
}

impl Visit {
    #[inline]
    fn unreached(ClusterEdge { entrance, at, beyond }: ClusterEdge) -> Self {
        let (cost, heading) = (f32::INFINITY, Vec2::ZERO);
        Self { entrance, at, cost, through: 0, beyond, before: None, heading, is_preloaded: false }
    }
}

struct Search<'a> {
    scratch: &'a mut Scratch<Visit>,
    graph: &'a ClusterGraph,
    query_filter: QueryFilter<'a>,
    /// The landmarks, and the potentials of the goal.
    landmarks: Option<(&'a Landmarks, Potentials)>,
    preferences: Option<Preferences<'a>>,
    start: Fixed,
    goal: Fixed,
    last: u32,
    /// The factor on the landmarks' estimate.
    weight: f32,
}

/// The entrances on the way between two spots, each with the cluster that leads to it. Returns
/// `None` if there is no way.
pub(super) fn search(
    surface: &Surface,
    graph: &ClusterGraph,
    landmarks: Option<&Landmarks>,
    preferences: Option<Preferences>,
    query_filter: QueryFilter,
    [from, to]: [Spot; 2],
) -> Option<Vec<(u32, u32)>> {
    thread_local!(static SCRATCH: RefCell<Scratch<Visit>> = RefCell::default());
    let (first, last) = (graph.cluster_at(from), graph.cluster_at(to));
    if first == last {
        return Some(Vec::new());
    }
    let cost_per_metre = |cluster: u32| {
        cost_per_metre(graph, query_filter, cluster, graph.clusters[cluster as usize].ground_type)
    };
    let mut last_stretch = graph.reach(surface, to);
    last_stretch.iter_mut().for_each(|length| *length *= cost_per_metre(last));
    let landmarks = landmarks.map(|it| (it, it.at(graph.of(last), &last_stretch)));
    SCRATCH.with_borrow_mut(|scratch| {
        scratch.clear();
        let (start, goal) = (from.at, to.at);
        let weight = preferences.map_or(1.0, |it| it.likely_factor(start, goal));
        let mut search = Search {
            scratch,
            graph,
            query_filter,
            landmarks,
            preferences,
            start,
            goal,
            last,
            weight,
        };
        search.cross(
            (first, cost_per_metre(first)),
            (graph.edges_of(first), &graph.reach(surface, from)),
            0.0,
            None,
        );
        search.run(first, &last_stretch)
    })
}

#[inline]
fn cost_per_metre(
    graph: &ClusterGraph,
    query_filter: QueryFilter,
    cluster: u32,
    ground_type: GroundType,
) -> f32 {
    match query_filter.navigation.conditions.has_closures() {
        true => query_filter.cost_per_metre(graph.clusters[cluster as usize].triangle, ground_type),
        false => query_filter.costs.of(ground_type),
    }
}

impl Search<'_> {
    /// Relaxes each entrance of a cluster, given the cluster's cost per metre and the distances to
    /// the entrances.
    #[inline]
    fn cross(
        &mut self,
        (cluster, cost_per_metre): (u32, f32),
        (indices, lengths): (Range<usize>, &[f32]),
        so_far: f32,
        before: Option<u32>,
    ) {
        let Self { graph, query_filter, landmarks, preferences, start, goal, last, weight, .. } =
            *self;
        let Scratch { visits, numbers, open_list } = self.scratch;
        let (from, heading) = before.map_or((start, Vec2::ZERO), |number| {
            (visits[number as usize].at, visits[number as usize].heading)
        });
        let cost_per_metre = cost_per_metre * preferences.map_or(1.0, |it| it.cost_factor(from));
        for ((index, &edge), length) in indices.clone().zip(&graph.edges()[indices]).zip(lengths) {
            let ClusterEdge { entrance, at, beyond } = edge;
            if beyond.entrance_count == 1 && beyond.cluster != last {
                continue;
            }
            let number = numbers.of(entrance);
            if number as usize == visits.len() {
                visits.push(Visit::unreached(edge));
            }
            let (visit, walked) = (&mut visits[number as usize], so_far + length * cost_per_metre);
            if walked >= visit.cost {
                continue;
            }
            let (turn_cost, heading) =
                preferences.map_or((0.0, Vec2::ZERO), |it| it.turn(heading, from.to(at)));
            let extra_cost = query_filter.entrance_cost(graph, edge, cluster);
            let cost = extra_cost.map_or(f32::INFINITY, |it| walked + turn_cost + it);
            if cost < visit.cost {
                *visit =
                    Visit { cost, through: cluster, before, heading, ..Visit::unreached(edge) };
                let estimate = match &landmarks {
                    Some((landmarks, goal)) if beyond.cluster == last => {
                        weight * bound(&landmarks.of_entrance(entrance), goal)
                    }
                    Some((landmarks, goal)) => weight * bound(landmarks.of_edge(index), goal),
                    None => at.distance(goal),
                };
                open_list.push(cost + estimate, number);
            }
        }
    }

    /// Prefetches what crossing the cluster beyond a visit will read.
    #[inline]
    fn preload(&mut self, number: u32) {
        if let Some(visit) = self.scratch.visits.get_mut(number as usize)
            && !std::mem::replace(&mut visit.is_preloaded, true)
        {
            self.graph.preload(visit.beyond);
            self.landmarks.inspect(|(landmarks, _)| landmarks.preload(visit.beyond.edges()));
        }
    }

    /// Whether the goal lies in a small pocket that cannot be entered, such as the top of a flight
    /// of steps for a wheelchair. This searches backwards, since a forward search would cover the
    /// whole town before it failed.
    #[cold]
    fn is_goal_shut_off(&self, first: u32) -> bool {
        /// The largest pocket that is looked for, in clusters.
        const LARGEST_POCKET: usize = 1000;
        let (mut known, mut open) = (FxHashSet::from_iter([self.last]), vec![self.last]);
        while let Some(cluster) = open.pop() {
            if cluster == first || known.len() > LARGEST_POCKET {
                return false;
            }
            let leads_in = |it: &&ClusterEdge| {
                self.query_filter.entrance_cost(self.graph, **it, it.beyond.cluster).is_some()
            };
            let before = self.graph.of(cluster).iter().filter(leads_in).map(|it| it.beyond.cluster);
            open.extend(before.filter(|&it| known.insert(it)));
        }
        true
    }

    fn run(&mut self, first: u32, last_stretch: &[f32]) -> Option<Vec<(u32, u32)>> {
        /// The entry of the open list that stands for the goal.
        const ARRIVED: u32 = u32::MAX;
        /// Few successful searches visit more entrances than this.
        const MANY_VISITS: usize = 4000;
        let mut may_be_shut_off = true;
        let mut best: (f32, Option<u32>) = (f32::INFINITY, None);
        loop {
            let (_, number) = self.scratch.open_list.pop()?;
            if number == ARRIVED {
                break;
            }
            if self.scratch.visits.len() > MANY_VISITS
                && std::mem::take(&mut may_be_shut_off)
                && self.is_goal_shut_off(first)
            {
                return None;
            }
            let visit = self.scratch.visits[number as usize];
            if visit.cost < 0.0 {
                continue;
            }
            self.scratch.visits[number as usize].cost = -1.0;
            for number in self.scratch.open_list.first_few().into_iter().flatten().chain([number]) {
                self.preload(number);
            }
            let (cluster, onward) = (visit.beyond.cluster, self.graph.beyond(visit.beyond));
            if cluster == self.last
                && let Some(place) = onward.0.iter().position(|it| it.entrance == visit.entrance)
                && visit.cost + last_stretch[place] < best.0
            {
                best = (visit.cost + last_stretch[place], Some(number));
                self.scratch.open_list.push(best.0, ARRIVED);
            }
            let so_far = visit.cost + self.query_filter.wait_in(cluster);
            let cost_per_metre =
                cost_per_metre(self.graph, self.query_filter, cluster, visit.beyond.ground_type);
            self.cross(
                (cluster, cost_per_metre),
                (visit.beyond.edges(), onward.1),
                so_far,
                Some(number),
            );
        }
        let visits = &self.scratch.visits;
        let backward = std::iter::successors(best.1, |&number| visits[number as usize].before);
        let mut way: Vec<_> = backward
            .map(|number| (visits[number as usize].entrance, visits[number as usize].through))
            .collect();
        way.reverse();
        Some(way)
    }
}
