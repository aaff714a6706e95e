//! Search over gates: A* with landmarks (Goldberg and Harrelson's ALT).
//!
//! The cost from every gate to a few landmarks bounds the cost between any two gates from below.
//! The bounds hold when costs rise, so closing a street needs no new preprocessing.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::conditions::Outlook;
use super::gates::Gates;
use super::search::Frontier;
use crate::temperament::Costs;
use crate::{Spot, Surface};

const LANDMARKS: usize = 16;

/// The unit of a landmark's costs, in metres. Costs past 65 km are cut off, which keeps them bounds.
const COST_STEP: f32 = 1.0;

/// The estimate is inflated by this much when landmarks guide the search. A route then costs at
/// most so many times the best, and far fewer gates are looked at.
const HASTE: f32 = 1.2;

/// For each gate, its cost from each landmark under one set of costs.
pub(super) struct Landmarks(Vec<[u16; LANDMARKS]>);

impl Landmarks {
    pub(super) fn new(surface: &Surface, gates: &Gates, costs: Costs) -> Self {
        let seeds = outermost(surface, gates);
        let columns: Vec<_> =
            seeds.into_par_iter().map(|seed| costs_from(gates, seed, costs)).collect();
        let row = |gate| {
            std::array::from_fn(|landmark| {
                columns.get(landmark).map_or(0, |column: &Vec<u16>| column[gate])
            })
        };
        Self((0..gates.gates.len()).map(row).collect())
    }

    #[inline]
    fn bound(&self, gate: u32, goal: &[u16; LANDMARKS]) -> f32 {
        let gaps = self.0[gate as usize].iter().zip(goal).map(|(a, b)| a.abs_diff(*b));
        f32::from(gaps.fold(0, u16::max)) * COST_STEP
    }

    /// The costs from the landmarks to a spot, given those from it to the gates of its patch.
    fn at(&self, gates: &[u32], onward: &[f32]) -> [u16; LANDMARKS] {
        let mut nearest = [u16::MAX; LANDMARKS];
        for (&gate, cost) in gates.iter().zip(onward) {
            for (best, known) in nearest.iter_mut().zip(self.0[gate as usize]) {
                *best = known.saturating_add((cost / COST_STEP) as u16).min(*best);
            }
        }
        nearest
    }
}

/// The paved gate farthest out in each direction, on the island that has the most gates.
fn outermost(surface: &Surface, gates: &Gates) -> Vec<u32> {
    let island = |gate: &super::gates::Gate| {
        surface.island(Spot { at: gate.at, triangle: gate.portal.triangle() })
    };
    let mut sizes = FxHashMap::default();
    for gate in &gates.gates {
        *sizes.entry(island(gate)).or_insert(0_u32) += 1;
    }
    let main =
        sizes.into_iter().max_by_key(|&(island, size)| (size, island)).map(|(island, _)| island);
    let centre = crate::Fixed::default().toward(surface.extent(), 0.5);
    let mut best = [None; LANDMARKS];
    for (number, gate) in
        gates.gates.iter().enumerate().filter(|(_, gate)| Some(island(gate)) == main)
    {
        let offset = centre.to(gate.at);
        let turn = offset.to_angle() / std::f32::consts::TAU + 0.5;
        let paved =
            gate.sides.iter().all(|&(patch, _)| gates.patches[patch as usize].footing.is_paved());
        let sector = &mut best[(turn * LANDMARKS as f32) as usize % LANDMARKS];
        *sector = (*sector).max(Some((paved, offset.length().to_bits(), number as u32)));
    }
    best.into_iter().flatten().map(|(.., gate)| gate).collect()
}

/// Dijkstra's search from one gate to all.
fn costs_from(gates: &Gates, seed: u32, costs: Costs) -> Vec<u16> {
    let mut best = vec![(f32::INFINITY, u32::MAX); gates.gates.len()];
    let mut frontier = Frontier::default();
    best[seed as usize].0 = 0.0;
    frontier.push(0.0, seed);
    while let Some((cost, gate)) = frontier.pop() {
        let (known, came_through) = best[gate as usize];
        if cost > known {
            continue;
        }
        for side in
            gates.gates[gate as usize].sides.into_iter().filter(|side| side.0 != came_through)
        {
            let rate = costs.of(gates.patches[side.0 as usize].footing);
            for (&other, length) in gates.of(side.0).iter().zip(gates.lengths_from(side)) {
                let total = cost + length * rate;
                if total < best[other as usize].0 {
                    best[other as usize] = (total, side.0);
                    frontier.push(total, other);
                }
            }
        }
    }
    best.into_iter().map(|(cost, _)| (cost / COST_STEP) as u16).collect()
}

/// A gate that the search has reached.
#[derive(Clone, Copy)]
struct Visit {
    gate: u32,
    cost: f32,
    estimate: f32,
    /// The patch crossed to get here.
    through: u32,
    before: Option<u32>,
    settled: bool,
}

/// The gates on the way between two spots, each with the patch that leads to it.
pub(super) fn search(
    surface: &Surface,
    gates: &Gates,
    landmarks: Option<&Landmarks>,
    outlook: Outlook,
    [from, to]: [Spot; 2],
) -> Option<Vec<(u32, u32)>> {
    const ARRIVED: u32 = u32::MAX;
    let (first, last) = (gates.patch_at(from), gates.patch_at(to));
    if first == last {
        return Some(Vec::new());
    }
    let rate = |patch: u32| {
        let patch = &gates.patches[patch as usize];
        outlook.rate(patch.triangle, patch.footing)
    };
    let mut last_stretch = gates.reach(surface, to);
    last_stretch.iter_mut().for_each(|length| *length *= rate(last));
    let guide = landmarks.map(|landmarks| (landmarks, landmarks.at(gates.of(last), &last_stretch)));
    let estimate = |gate: u32| match &guide {
        Some((landmarks, goal)) => HASTE * landmarks.bound(gate, goal),
        None => gates.gates[gate as usize].at.distance(to.at),
    };

    let mut visits: Vec<Visit> = Vec::with_capacity(1024);
    let mut numbers = FxHashMap::with_capacity_and_hasher(1024, Default::default());
    let mut frontier = Frontier::with_capacity(1024);
    let mut cross = |visits: &mut Vec<Visit>,
                     frontier: &mut Frontier,
                     patch,
                     lengths: &[f32],
                     before: Option<u32>| {
        let reached = |visit: u32| visits[visit as usize].cost + outlook.wait_in(patch);
        let (so_far, rate) = (before.map_or(0.0, reached), rate(patch));
        for (&gate, length) in gates.of(patch).iter().zip(lengths) {
            let Some(toll) = outlook.toll_at(gates, gate, patch) else { continue };
            let number = *numbers.entry(gate).or_insert_with(|| {
                visits.push(Visit {
                    gate,
                    cost: f32::INFINITY,
                    estimate: estimate(gate),
                    through: patch,
                    before,
                    settled: false,
                });
                visits.len() as u32 - 1
            });
            let (visit, cost) = (&mut visits[number as usize], so_far + length * rate + toll);
            if cost < visit.cost && !visit.settled {
                (visit.cost, visit.through, visit.before) = (cost, patch, before);
                frontier.push(cost + visit.estimate, number);
            }
        }
    };
    cross(&mut visits, &mut frontier, first, &gates.reach(surface, from), None);

    let mut best: (f32, Option<u32>) = (f32::INFINITY, None);
    loop {
        let (_, number) = frontier.pop()?;
        if number == ARRIVED {
            break;
        }
        let visit = visits[number as usize];
        if std::mem::replace(&mut visits[number as usize].settled, true) {
            continue;
        }
        for side in gates.gates[visit.gate as usize]
            .sides
            .into_iter()
            .filter(|side| side.0 != visit.through)
        {
            if side.0 == last && visit.cost + last_stretch[side.1 as usize] < best.0 {
                best = (visit.cost + last_stretch[side.1 as usize], Some(number));
                frontier.push(best.0, ARRIVED);
            }
            cross(&mut visits, &mut frontier, side.0, gates.lengths_from(side), Some(number));
        }
    }
    let backward = std::iter::successors(best.1, |&number| visits[number as usize].before);
    let mut way: Vec<_> = backward
        .map(|number| (visits[number as usize].gate, visits[number as usize].through))
        .collect();
    way.reverse();
    Some(way)
}
