//! Search over gates: A* with landmarks (Goldberg and Harrelson's ALT).
//!
//! The cost from every gate to a few landmarks bounds the cost between any two gates from below.
//! The bounds hold when costs rise, so closing a street needs no new preprocessing.

use std::cell::RefCell;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::conditions::Outlook;
use super::gates::{Entrance, Gates, Member};
use super::search::{Frontier, Scratch};
use crate::temperament::Costs;
use crate::{Fixed, Footing, Spot, Surface};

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
    fn at(&self, gates: &[Member], onward: &[f32]) -> [u16; LANDMARKS] {
        let mut nearest = [u16::MAX; LANDMARKS];
        for (&Member { gate, .. }, cost) in gates.iter().zip(onward) {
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
    let centre = Fixed::default().toward(surface.extent(), 0.5);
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
    let mut best = vec![f32::INFINITY; gates.gates.len()];
    let sides = gates.gates[seed as usize].sides;
    let mut offers = Vec::with_capacity(2 * best.len());
    offers.extend(sides.map(|(patch, place)| gates.of(patch)[place as usize]));
    let mut frontier = Frontier::default();
    best[seed as usize] = 0.0;
    (0..2).for_each(|offer| frontier.push(0.0, offer));
    while let Some((cost, offer)) = frontier.pop() {
        let Member { gate, beyond } = offers[offer as usize];
        if cost > best[gate as usize] {
            continue;
        }
        let (members, lengths) = gates.beyond(beyond);
        for (other, length) in members.iter().zip(lengths) {
            let total = cost + length * costs.of(beyond.footing);
            if total < best[other.gate as usize] {
                best[other.gate as usize] = total;
                if other.beyond.gates > 1 {
                    frontier.push(total, offers.len() as u32);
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
    gate: u32,
    /// Negative once the gate is settled.
    cost: f32,
    estimate: f32,
    /// The patch crossed to get here, and the one that lies beyond.
    through: u32,
    beyond: Entrance,
    before: Option<u32>,
}

struct Search<'a> {
    scratch: &'a mut Scratch<Visit>,
    gates: &'a Gates,
    outlook: Outlook<'a>,
    /// With the costs from them to the goal.
    landmarks: Option<(&'a Landmarks, [u16; LANDMARKS])>,
    goal: Fixed,
    last: u32,
}

/// The gates on the way between two spots, each with the patch that leads to it.
pub(super) fn search(
    surface: &Surface,
    gates: &Gates,
    landmarks: Option<&Landmarks>,
    outlook: Outlook,
    [from, to]: [Spot; 2],
) -> Option<Vec<(u32, u32)>> {
    thread_local!(static SCRATCH: RefCell<Scratch<Visit>> = RefCell::default());
    let (first, last) = (gates.patch_at(from), gates.patch_at(to));
    if first == last {
        return Some(Vec::new());
    }
    let rate = |patch: u32| rate(gates, outlook, patch, gates.patches[patch as usize].footing);
    let mut last_stretch = gates.reach(surface, to);
    last_stretch.iter_mut().for_each(|length| *length *= rate(last));
    let landmarks = landmarks.map(|it| (it, it.at(gates.of(last), &last_stretch)));
    SCRATCH.with_borrow_mut(|scratch| {
        scratch.clear();
        let mut search = Search { scratch, gates, outlook, landmarks, goal: to.at, last };
        search.cross(
            (first, rate(first)),
            (gates.of(first), &gates.reach(surface, from)),
            0.0,
            None,
        );
        search.run(first, &last_stretch)
    })
}

#[inline]
fn rate(gates: &Gates, outlook: Outlook, patch: u32, footing: Footing) -> f32 {
    match outlook.navigation.conditions.has_closures() {
        true => outlook.rate(gates.patches[patch as usize].triangle, footing),
        false => outlook.costs.of(footing),
    }
}

impl Search<'_> {
    /// Offers each gate of a patch, given what a metre there is worth and the metres to it.
    #[inline]
    fn cross(
        &mut self,
        (patch, rate): (u32, f32),
        (members, lengths): (&[Member], &[f32]),
        so_far: f32,
        before: Option<u32>,
    ) {
        let Self { gates, outlook, landmarks, goal, last, .. } = *self;
        let Scratch { visits, numbers, frontier } = self.scratch;
        if let Some((landmarks, _)) = landmarks {
            members.iter().for_each(|it| crate::preload(&landmarks.0[it.gate as usize]));
        }
        for (&Member { gate, beyond }, length) in members.iter().zip(lengths) {
            if beyond.gates == 1 && beyond.patch != last {
                continue;
            }
            let Some(toll) = outlook.toll_at(gates, gate, patch) else { continue };
            let (number, cost) = (numbers.of(gate), so_far + length * rate + toll);
            if number as usize == visits.len() {
                let estimate = match &landmarks {
                    Some((landmarks, costs)) => HASTE * landmarks.bound(gate, costs),
                    None => gates.gates[gate as usize].at.distance(goal),
                };
                visits.push(Visit {
                    gate,
                    cost: f32::INFINITY,
                    estimate,
                    through: patch,
                    beyond,
                    before,
                });
                gates.preload(beyond);
            }
            let visit = &mut visits[number as usize];
            if cost < visit.cost {
                *visit = Visit { cost, through: patch, beyond, before, ..*visit };
                frontier.push(cost + visit.estimate, number);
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
        while let Some(patch) = open.pop() {
            if patch == first || known.len() > SMALL {
                return false;
            }
            let leads_in =
                |it: &&Member| self.outlook.toll_at(self.gates, it.gate, it.beyond.patch).is_some();
            let before = self.gates.of(patch).iter().filter(leads_in).map(|it| it.beyond.patch);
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
            let (_, number) = self.scratch.frontier.pop()?;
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
            let (patch, onward) = (visit.beyond.patch, self.gates.beyond(visit.beyond));
            if patch == self.last
                && let Some(place) = onward.0.iter().position(|it| it.gate == visit.gate)
                && visit.cost + last_stretch[place] < best.0
            {
                best = (visit.cost + last_stretch[place], Some(number));
                self.scratch.frontier.push(best.0, ARRIVED);
            }
            let so_far = visit.cost + self.outlook.wait_in(patch);
            let rate = rate(self.gates, self.outlook, patch, visit.beyond.footing);
            self.cross((patch, rate), onward, so_far, Some(number));
        }
        let visits = &self.scratch.visits;
        let backward = std::iter::successors(best.1, |&number| visits[number as usize].before);
        let mut way: Vec<_> = backward
            .map(|number| (visits[number as usize].gate, visits[number as usize].through))
            .collect();
        way.reverse();
        Some(way)
    }
}
