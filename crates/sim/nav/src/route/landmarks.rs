//! Landmarks for the coarse search (Goldberg and Harrelson's ALT).
//!
//! The costs from every entrance to a few landmarks bound the cost between any two entrances from
//! below. The bounds hold when costs rise, so closing a street needs no new preprocessing.
//!
//! Most entrances beside a sidewalk lead into a yard or onto the roadway. They are as near to the goal
//! as the sidewalk is, but whoever takes one has to cross what lies beyond. So the search uses a
//! bound for each edge, which includes that crossing.

use std::ops::Range;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::clusters::{ClusterEdge, ClusterGraph};
use super::search::OpenList;
use crate::surface::{grow, reserve};
use crate::temperament::Costs;
use crate::{Fixed, Spot, Surface};

/// The number of landmarks: one in each direction from the middle of the surface.
const LANDMARKS: usize = 16;

/// The unit of a landmark's costs, in metres. Costs past 65 km saturate, and so remain lower
/// bounds.
const COST_STEP: f32 = 1.0;

/// An entrance's cost from each landmark.
type LandmarkCosts = [u16; LANDMARKS];

/// The numbers whose differences bound the cost between two places: the costs from the landmarks,
/// and then their complements. For an edge, they include crossing the cluster beyond it.
pub(super) type Potentials = [u16; 2 * LANDMARKS];

fn potentials(costs: LandmarkCosts) -> Potentials {
    std::array::from_fn(|n| if n < LANDMARKS { costs[n] } else { !costs[n - LANDMARKS] })
}

/// A lower bound of the cost from one place to another, in metres.
#[inline]
pub(super) fn bound(from: &Potentials, goal: &Potentials) -> f32 {
    let gaps = from.iter().zip(goal).map(|(from, goal)| from.saturating_sub(*goal));
    f32::from(gaps.fold(0, u16::max)) * COST_STEP
}

/// The cost of an entrance that a landmark cannot reach.
const UNREACHED: u16 = u16::MAX;

/// The landmarks under one set of costs.
#[derive(Clone)]
pub(super) struct Landmarks {
    pub costs: Costs,
    /// The costs of each entrance. The columns after the first `count` hold zero.
    rows: Vec<LandmarkCosts>,
    count: usize,
    /// By the index of an edge.
    edges: Vec<Potentials>,
    /// Whether the surface had obstacles when the landmarks were computed.
    saw_obstacles: bool,
}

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
        let mut rows = Vec::new();
        reserve(&mut rows, graph.entrances.len());
        rows.extend((0..graph.entrances.len()).map(row));
        let saw_obstacles = surface.obstacles().next().is_some();
        let mut landmarks =
            Self { costs, rows, count: columns.len(), edges: Vec::new(), saw_obstacles };
        landmarks.add_edges(graph);
        landmarks
    }

    /// Computes the potentials of the edges that have none yet.
    fn add_edges(&mut self, graph: &ClusterGraph) {
        let mut edges = std::mem::take(&mut self.edges);
        let new = &graph.edges()[edges.len()..];
        reserve(&mut edges, new.len());
        edges
            .par_extend(new.par_iter().with_min_len(1024).map(|&it| self.potentials_of(graph, it)));
        self.edges = edges;
    }

    /// The least potentials of the ways on across the cluster beyond an edge.
    fn potentials_of(&self, graph: &ClusterGraph, edge: ClusterEdge) -> Potentials {
        let (onward, lengths) = graph.beyond(edge.beyond);
        let steps_per_metre = self.costs.of(edge.beyond.ground_type) / COST_STEP;
        let mut least = [UNREACHED; 2 * LANDMARKS];
        for (other, length) in
            onward.iter().zip(lengths).filter(|it| it.0.entrance != edge.entrance)
        {
            let cost = (length * steps_per_metre) as u16;
            for (least, own) in least.iter_mut().zip(potentials(self.rows[other.entrance as usize]))
            {
                *least = own.saturating_add(cost).min(*least);
            }
        }
        least
    }

    /// Computes the costs of the graph's new entrances from those of their neighbours.
    ///
    /// An obstacle only makes ways longer, so the other costs still give lower bounds. An edit may
    /// open a shortcut, and so may removing an obstacle that was there when the landmarks were
    /// computed. The savings are then propagated as far as they reach.
    pub(super) fn update(&mut self, graph: &ClusterGraph, is_edit: bool) {
        /// The smallest saving that is propagated, in cost steps. A smaller one only reflects where
        /// the entrances happen to lie.
        const NOISE: u16 = 25;
        let first_new = self.rows.len() as u32;
        let unreached = std::array::from_fn(|n| if n < self.count { UNREACHED } else { 0 });
        grow(&mut self.rows, graph.entrances.len(), unreached);
        let entries = (first_new..self.rows.len() as u32).flat_map(|new| graph.edges_at(new));
        let around = entries.flat_map(|edge| graph.beyond(edge.beyond).0).map(|it| it.entrance);
        let mut seeds: Vec<u32> = around.filter(|&it| it < first_new).collect();
        seeds.sort_unstable();
        seeds.dedup();

        let passes_savings_on = is_edit || self.saw_obstacles;
        let mut changed: Vec<u32> = (first_new..self.rows.len() as u32).collect();
        for landmark in 0..self.count {
            let mut open_list = OpenList::default();
            seeds
                .iter()
                .for_each(|&it| open_list.push(self.rows[it as usize][landmark].into(), it));
            while let Some((cost, entrance)) = open_list.pop() {
                if cost > self.rows[entrance as usize][landmark].into() {
                    continue;
                }
                for ClusterEdge { beyond, .. } in graph.edges_at(entrance) {
                    let (edges, lengths) = graph.beyond(beyond);
                    for (other, length) in edges.iter().zip(lengths) {
                        let step = length * self.costs.of(beyond.ground_type) / COST_STEP;
                        let total = (cost + step).round() as u16;
                        let known = &mut self.rows[other.entrance as usize][landmark];
                        let is_open = other.entrance >= first_new || *known == UNREACHED;
                        let saving = known.saturating_sub(total);
                        if (is_open && saving > 0) || (passes_savings_on && saving > NOISE) {
                            *known = total;
                            changed.push(other.entrance);
                            open_list.push(total.into(), other.entrance);
                        }
                    }
                }
            }
        }

        self.add_edges(graph);
        let sides = changed.into_iter().flat_map(|it| graph.entrances[it as usize].sides);
        for cluster in sides.map(|side| side.0).collect::<FxHashSet<_>>() {
            for index in graph.edges_into(cluster) {
                self.edges[index] = self.potentials_of(graph, graph.edges()[index]);
            }
        }
    }

    /// The potentials of an edge, by its index.
    #[inline]
    pub(super) fn of_edge(&self, index: usize) -> &Potentials {
        &self.edges[index]
    }

    /// Prefetches the potentials of some edges.
    #[inline]
    pub(super) fn preload(&self, indices: Range<usize>) {
        crate::preload::preload_all(&self.edges[indices]);
    }

    /// The potentials of an entrance, whichever way it is left.
    pub(super) fn of_entrance(&self, entrance: u32) -> Potentials {
        potentials(self.rows[entrance as usize])
    }

    /// The potentials of a spot, given the costs from it to the entrances of its cluster.
    pub(super) fn at(&self, edges: &[ClusterEdge], onward: &[f32]) -> Potentials {
        let mut nearest = [UNREACHED; LANDMARKS];
        for (&ClusterEdge { entrance, .. }, cost) in edges.iter().zip(onward) {
            for (best, known) in nearest.iter_mut().zip(self.rows[entrance as usize]) {
                *best = known.saturating_add((cost / COST_STEP) as u16).min(*best);
            }
        }
        potentials(nearest)
    }
}

/// The paved entrance farthest out in each direction, on the island that has the most entrances.
fn outermost(surface: &Surface, graph: &ClusterGraph) -> Vec<u32> {
    let island = |entrance: &super::clusters::Entrance| {
        surface.island(Spot { at: entrance.at, triangle: entrance.portal.triangle() })
    };
    let entrances =
        || (0..).zip(&graph.entrances).filter(|&(number, _)| graph.has_entrance(number));
    let mut sizes = FxHashMap::default();
    for (_, entrance) in entrances() {
        *sizes.entry(island(entrance)).or_insert(0_u32) += 1;
    }
    let main =
        sizes.into_iter().max_by_key(|&(island, size)| (size, island)).map(|(island, _)| island);
    let centre = Fixed::default().toward(surface.extent(), 0.5);
    let mut best = [None; LANDMARKS];
    for (number, entrance) in entrances().filter(|(_, entrance)| Some(island(entrance)) == main) {
        let offset = centre.to(entrance.at);
        let turn = offset.to_angle() / std::f32::consts::TAU + 0.5;
        let paved = entrance
            .sides
            .iter()
            .all(|&(cluster, _)| graph.clusters[cluster as usize].ground_type.is_paved());
        let sector = &mut best[(turn * LANDMARKS as f32) as usize % LANDMARKS];
        *sector = (*sector).max(Some((paved, offset.length().to_bits(), number)));
    }
    best.into_iter().flatten().map(|(.., entrance)| entrance).collect()
}

/// Dijkstra's search from one entrance to all others.
fn costs_from(graph: &ClusterGraph, seed: u32, costs: Costs) -> Vec<u16> {
    let mut best = vec![f32::INFINITY; graph.entrances.len()];
    let mut offers = Vec::with_capacity(2 * best.len());
    offers.extend(graph.edges_at(seed));
    let mut open_list = OpenList::default();
    best[seed as usize] = 0.0;
    (0..2).for_each(|offer| open_list.push(0.0, offer));
    while let Some((cost, offer)) = open_list.pop() {
        let ClusterEdge { entrance, beyond, .. } = offers[offer as usize];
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
                    graph.preload(other.beyond);
                }
            }
        }
    }
    best.into_iter().map(|cost| (cost / COST_STEP) as u16).collect()
}
