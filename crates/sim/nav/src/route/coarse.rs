//! The coarse search: A* over the entrances of the cluster graph, guided by landmarks if there are any.

use std::cell::RefCell;

use glam::Vec2;
use rustc_hash::FxHashSet;

use super::clusters::{ClusterEdge, ClusterEntry, ClusterGraph};
use super::conditions::QueryFilter;
use super::landmarks::{LandmarkCosts, Landmarks};
use super::preferences::Preferences;
use super::search::Scratch;
use crate::{Fixed, GroundType, Spot, Surface};

/// The factor that inflates the estimate when landmarks guide the search (weighted A*). A route
/// then costs at most this many times the best, and far fewer entrances are visited.
const HEURISTIC_WEIGHT: f32 = 1.2;

/// An entrance that the search has reached.
#[derive(Clone, Copy)]
struct Visit {
    entrance: u32,
    /// The cost from the start; negative once the entrance is settled.
    cost: f32,
    estimate: f32,
    /// The cluster that was crossed to get here.
    through: u32,
    /// The cluster on the far side.
    beyond: ClusterEntry,
    before: Option<u32>,
    /// The recent direction of travel, for a walker who minds turns.
    heading: Vec2,
}

struct Search<'a> {
    scratch: &'a mut Scratch<Visit>,
    graph: &'a ClusterGraph,
    query_filter: QueryFilter<'a>,
    /// The landmarks, and their costs to the goal.
    landmarks: Option<(&'a Landmarks, LandmarkCosts)>,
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
        let weight = HEURISTIC_WEIGHT * preferences.map_or(1.0, |it| it.likely_factor(start, goal));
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
            (graph.of(first), &graph.reach(surface, from)),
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
        (edges, lengths): (&[ClusterEdge], &[f32]),
        so_far: f32,
        before: Option<u32>,
    ) {
        let Self { graph, query_filter, landmarks, preferences, start, goal, last, weight, .. } =
            *self;
        let Scratch { visits, numbers, open_list } = self.scratch;
        let position = |entrance: u32| graph.entrances[entrance as usize].at;
        let walker = preferences.map(|preferences| match before.map(|it| visits[it as usize]) {
            Some(visit) => (preferences, position(visit.entrance), visit.heading),
            None => (preferences, start, Vec2::ZERO),
        });
        let cost_per_metre =
            cost_per_metre * walker.map_or(1.0, |(preferences, at, _)| preferences.cost_factor(at));
        if let Some((landmarks, _)) = landmarks {
            edges.iter().for_each(|it| landmarks.preload(it.entrance));
        }
        for (&edge @ ClusterEdge { entrance, beyond }, length) in edges.iter().zip(lengths) {
            if beyond.entrance_count == 1 && beyond.cluster != last {
                continue;
            }
            let Some(extra_cost) = query_filter.entrance_cost(graph, edge, cluster) else {
                continue;
            };
            let (turn_cost, heading) = walker.map_or((0.0, Vec2::ZERO), |(it, at, heading)| {
                it.turn(heading, at.to(position(entrance)))
            });
            let number = numbers.of(entrance);
            let cost = so_far + length * cost_per_metre + extra_cost + turn_cost;
            if number as usize == visits.len() {
                let estimate = match &landmarks {
                    Some((landmarks, costs)) => weight * landmarks.bound(entrance, costs),
                    None => position(entrance).distance(goal),
                };
                visits.push(Visit {
                    entrance,
                    cost: f32::INFINITY,
                    estimate,
                    through: cluster,
                    beyond,
                    before,
                    heading,
                });
                graph.preload(beyond);
            }
            let visit = &mut visits[number as usize];
            if cost < visit.cost {
                *visit = Visit { cost, through: cluster, beyond, before, heading, ..*visit };
                open_list.push(cost + visit.estimate, number);
            }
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
            self.cross((cluster, cost_per_metre), onward, so_far, Some(number));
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
