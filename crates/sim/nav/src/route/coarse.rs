//! Search over gates: A* with landmarks (Goldberg and Harrelson's ALT).
//!
//! The cost from every gate to a few landmarks bounds the cost between any two gates from below.
//! The bounds hold when costs rise, so closing a street needs no new preprocessing.

use std::cell::RefCell;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::clusters::{ClusterEdge, ClusterEntry, ClusterGraph};
use super::conditions::QueryFilter;
use super::search::{OpenList, Scratch};
use crate::temperament::Costs;
use crate::{Fixed, GroundType, Spot, Surface};

const LANDMARKS: usize = 16;

/// The unit of a landmark's costs, in metres. Costs past 65 km are cut off, which keeps them bounds.
const COST_STEP: f32 = 1.0;

/// The estimate is inflated by this much when landmarks guide the search. A route then costs at
/// most so many times the best, and far fewer gates are looked at.
const HEURISTIC_WEIGHT: f32 = 1.2;

/// For each gate, its cost from each landmark under one set of costs.
pub(super) struct Landmarks(Vec<[u16; LANDMARKS]>);

impl Landmarks {
    pub(super) fn new(surface: &Surface, graph: &ClusterGraph, costs: Costs) -> Self {
        let seeds = outermost(surface, graph);
        let columns: Vec<_> =
            seeds.into_par_iter().map(|seed| costs_from(graph, seed, costs)).collect();
        let row = |entrance| {
            std::array::from_fn(|landmark| {
                columns.get(landmark).map_or(0, |column: &Vec<u16>| column[entrance])
            })
        };
        Self((0..graph.entrances.len()).map(row).collect())
    }

    #[inline]
    fn bound(&self, entrance: u32, goal: &[u16; LANDMARKS]) -> f32 {
        let gaps = self.0[entrance as usize].iter().zip(goal).map(|(a, b)| a.abs_diff(*b));
        f32::from(gaps.fold(0, u16::max)) * COST_STEP
    }

    /// The costs from the landmarks to a spot, given those from it to the gates of its patch.
    fn at(&self, graph: &[ClusterEdge], onward: &[f32]) -> [u16; LANDMARKS] {
        let mut nearest = [u16::MAX; LANDMARKS];
        for (&ClusterEdge { entrance, .. }, cost) in graph.iter().zip(onward) {
            for (best, known) in nearest.iter_mut().zip(self.0[entrance as usize]) {
                *best = known.saturating_add((cost / COST_STEP) as u16).min(*best);
            }
        }
        nearest
    }
}

/// The paved gate farthest out in each direction, on the island that has the most gates.
fn outermost(surface: &Surface, graph: &ClusterGraph) -> Vec<u32> {
    let island = |entrance: &super::clusters::Entrance| {
        surface.island(Spot { at: entrance.at, triangle: entrance.portal.triangle() })
    };
    let mut sizes = FxHashMap::default();
    for entrance in &graph.entrances {
        *sizes.entry(island(entrance)).or_insert(0_u32) += 1;
    }
    let main =
        sizes.into_iter().max_by_key(|&(island, size)| (size, island)).map(|(island, _)| island);
    let centre = Fixed::default().toward(surface.extent(), 0.5);
    let mut best = [None; LANDMARKS];
    for (number, entrance) in
        graph.entrances.iter().enumerate().filter(|(_, entrance)| Some(island(entrance)) == main)
    {
        let offset = centre.to(entrance.at);
        let turn = offset.to_angle() / std::f32::consts::TAU + 0.5;
        let paved = entrance
            .sides
            .iter()
            .all(|&(cluster, _)| graph.clusters[cluster as usize].ground_type.is_paved());
        let sector = &mut best[(turn * LANDMARKS as f32) as usize % LANDMARKS];
        *sector = (*sector).max(Some((paved, offset.length().to_bits(), number as u32)));
    }
    best.into_iter().flatten().map(|(.., entrance)| entrance).collect()
}

/// Dijkstra's search from one gate to all.
fn costs_from(graph: &ClusterGraph, seed: u32, costs: Costs) -> Vec<u16> {
    let mut best = vec![f32::INFINITY; graph.entrances.len()];
    let sides = graph.entrances[seed as usize].sides;
    let mut offers = Vec::with_capacity(2 * best.len());
    offers.extend(sides.map(|(cluster, place)| graph.of(cluster)[place as usize]));
    let mut open_list = OpenList::default();
    best[seed as usize] = 0.0;
    (0..2).for_each(|offer| open_list.push(0.0, offer));
    while let Some((cost, offer)) = open_list.pop() {
        let ClusterEdge { entrance, beyond } = offers[offer as usize];
        if cost > best[entrance as usize] {
            continue;
        }
        let (edges, lengths) = graph.beyond(beyond);
        for (other, length) in edges.iter().zip(lengths) {
            let total = cost + length * costs.of(beyond.ground_type);
            if total < best[other.entrance as usize] {
                best[other.entrance as usize] = total;
                if other.beyond.entrance_count > 1 {
                    open_list.push(total, offers.len() as u32);
                    offers.push(*other);
                }
            }
        }
    }
    best.into_iter().map(|cost| (cost / COST_STEP) as u16).collect()
}

/// A gate that the search has reached.
#[derive(Clone, Copy)]
struct Visit {
    entrance: u32,
    /// Negative once the gate is settled.
    cost: f32,
    estimate: f32,
    /// The patch crossed to get here, and the one that lies beyond.
    through: u32,
    beyond: ClusterEntry,
    before: Option<u32>,
}

struct Search<'a> {
    scratch: &'a mut Scratch<Visit>,
    graph: &'a ClusterGraph,
    query_filter: QueryFilter<'a>,
    /// With the costs from them to the goal.
    landmarks: Option<(&'a Landmarks, [u16; LANDMARKS])>,
    goal: Fixed,
    last: u32,
}

/// The gates on the way between two spots, each with the patch that leads to it.
pub(super) fn search(
    surface: &Surface,
    graph: &ClusterGraph,
    landmarks: Option<&Landmarks>,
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
        let mut search = Search { scratch, graph, query_filter, landmarks, goal: to.at, last };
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
    /// Offers each gate of a patch, given what a metre there is worth and the metres to it.
    #[inline]
    fn cross(
        &mut self,
        (cluster, rate): (u32, f32),
        (members, lengths): (&[ClusterEdge], &[f32]),
        so_far: f32,
        before: Option<u32>,
    ) {
        let Self { graph, query_filter, landmarks, goal, last, .. } = *self;
        let Scratch { visits, numbers, open_list } = self.scratch;
        if let Some((landmarks, _)) = landmarks {
            members.iter().for_each(|it| crate::preload(&landmarks.0[it.entrance as usize]));
        }
        for (&ClusterEdge { entrance, beyond }, length) in members.iter().zip(lengths) {
            if beyond.entrance_count == 1 && beyond.cluster != last {
                continue;
            }
            let Some(extra_cost) = query_filter.entrance_cost(graph, entrance, cluster) else {
                continue;
            };
            let (number, cost) = (numbers.of(entrance), so_far + length * rate + extra_cost);
            if number as usize == visits.len() {
                let estimate = match &landmarks {
                    Some((landmarks, costs)) => HEURISTIC_WEIGHT * landmarks.bound(entrance, costs),
                    None => graph.entrances[entrance as usize].at.distance(goal),
                };
                visits.push(Visit {
                    entrance,
                    cost: f32::INFINITY,
                    estimate,
                    through: cluster,
                    beyond,
                    before,
                });
                graph.preload(beyond);
            }
            let visit = &mut visits[number as usize];
            if cost < visit.cost {
                *visit = Visit { cost, through: cluster, beyond, before, ..*visit };
                open_list.push(cost + visit.estimate, number);
            }
        }
    }

    /// Whether the goal lies in a small pocket that has no way in from outside, as up a flight of
    /// steps has none for a wheelchair. To find that out from the start is to search the whole town.
    #[cold]
    fn is_goal_shut_off(&self, first: u32) -> bool {
        /// In patches.
        const SMALL: usize = 1000;
        let (mut known, mut open) = (FxHashSet::from_iter([self.last]), vec![self.last]);
        while let Some(cluster) = open.pop() {
            if cluster == first || known.len() > SMALL {
                return false;
            }
            let leads_in = |it: &&ClusterEdge| {
                self.query_filter
                    .entrance_cost(self.graph, it.entrance, it.beyond.cluster)
                    .is_some()
            };
            let before = self.graph.of(cluster).iter().filter(leads_in).map(|it| it.beyond.cluster);
            open.extend(before.filter(|&it| known.insert(it)));
        }
        true
    }

    fn run(&mut self, first: u32, last_stretch: &[f32]) -> Option<Vec<(u32, u32)>> {
        const ARRIVED: u32 = u32::MAX;
        /// Few searches that succeed look at more gates than this.
        const MANY: usize = 4000;
        let mut may_be_shut_off = true;
        let mut best: (f32, Option<u32>) = (f32::INFINITY, None);
        loop {
            let (_, number) = self.scratch.open_list.pop()?;
            if number == ARRIVED {
                break;
            }
            if self.scratch.visits.len() > MANY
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
