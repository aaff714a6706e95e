//! Landmarks for the coarse search (Goldberg and Harrelson's ALT).
//!
//! The costs from every entrance to a few landmarks bound the cost between any two entrances from
//! below. The bounds hold when costs rise, so closing a street needs no new preprocessing.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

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
pub(super) type LandmarkCosts = [u16; LANDMARKS];

/// The cost of an entrance that a landmark cannot reach.
const UNREACHED: u16 = u16::MAX;

/// The landmarks under one set of costs.
#[derive(Clone)]
pub(super) struct Landmarks {
    pub costs: Costs,
    /// The costs of each entrance. The columns after the first `count` hold zero.
    rows: Vec<LandmarkCosts>,
    count: usize,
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
        Self {
            costs,
            rows,
            count: columns.len(),
            saw_obstacles: surface.obstacles().next().is_some(),
        }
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
                            open_list.push(total.into(), other.entrance);
                        }
                    }
                }
            }
        }
    }

    /// Prefetches an entrance's costs.
    #[inline]
    pub(super) fn preload(&self, entrance: u32) {
        crate::preload(&self.rows[entrance as usize]);
    }

    /// A lower bound of the cost from an entrance to a place that has the costs `goal`.
    #[inline]
    pub(super) fn bound(&self, entrance: u32, goal: &LandmarkCosts) -> f32 {
        let gaps = self.rows[entrance as usize].iter().zip(goal).map(|(a, b)| a.abs_diff(*b));
        f32::from(gaps.fold(0, u16::max)) * COST_STEP
    }

    /// The costs from the landmarks to a spot, given the costs from the spot to the entrances of
    /// its cluster.
    pub(super) fn at(&self, edges: &[ClusterEdge], onward: &[f32]) -> LandmarkCosts {
        let mut nearest = [UNREACHED; LANDMARKS];
        for (&ClusterEdge { entrance, .. }, cost) in edges.iter().zip(onward) {
            for (best, known) in nearest.iter_mut().zip(self.rows[entrance as usize]) {
                *best = known.saturating_add((cost / COST_STEP) as u16).min(*best);
            }
        }
        nearest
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
