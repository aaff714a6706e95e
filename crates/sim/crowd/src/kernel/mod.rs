//! The locomotion kernel: one step for every walker, from the state before it.
//!
//! It knows nothing of routes. Decisions give it an aim and a free speed for each walker. It works
//! out the rest for groups of eight, one in each lane of a vector, and in several passes over a batch
//! of groups, so that the processor overlaps the long chain of one group with that of the next.

pub(crate) mod ground;
mod group;
mod lanes;
pub(crate) mod model;
mod neighbours;
#[cfg(test)]
pub(crate) mod reference;
mod sums;
mod walls;

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x8};
use flaneur_nav::{Fixed, Surface};

use crate::Walker;
use crate::rows::Rows;
use group::Group;
use lanes::LANES;
use neighbours::{Columns, Neighbours, Windows};
use sums::Encounter;
use walls::Walls;

/// The length of a step, in seconds.
pub const STEP: f32 = 0.1;

/// Walkers in a batch. Their neighbours then fit the first-level cache even in a jam.
const BATCH: usize = GROUPS * LANES;
/// The number of groups in a batch.
const GROUPS: usize = 4;

/// The state that a step starts from.
#[derive(Clone, Copy)]
pub(crate) struct KernelInput<'a> {
    pub surface: &'a Surface,
    /// Sorted by `rows`.
    pub walkers: &'a [Walker],
    pub rows: &'a Rows,
    /// 1 where people keep right, -1 where they keep left.
    pub side: f32,
    pub focus: Option<Focus>,
}

/// The circle outside which walkers react only to neighbours who are about to touch them.
#[derive(Clone, Copy)]
pub(crate) struct Focus {
    pub centre: Fixed,
    /// In metres.
    pub radius: f32,
}

/// Working memory, kept between steps.
#[derive(Default)]
pub(crate) struct Scratch {
    columns: Columns,
    neighbours: Neighbours,
    walls: Walls,
    encounters: [Vec<Encounter>; GROUPS],
}

/// Writes the next state of the walkers in `band`, a range of rows, to `next`.
pub(crate) fn step(
    level: Level,
    input: KernelInput,
    band: Range<usize>,
    next: &mut [Walker],
    scratch: &mut Scratch,
) {
    dispatch!(level, simd => step_with(simd, input, band, next, scratch));
}

#[inline(always)]
fn step_with<S: Simd>(
    simd: S,
    input: KernelInput,
    band: Range<usize>,
    next: &mut [Walker],
    scratch: &mut Scratch,
) {
    let own = &input.walkers[input.rows.span(band.clone())];
    scratch.columns.fill(input.walkers, input.rows, band);
    let mut windows = Windows::default();
    for (number, (old, new)) in own.chunks(BATCH).zip(next.chunks_mut(BATCH)).enumerate() {
        // Prefetch the walls of the next batch, and the triangles of the one after it.
        let mut later = own.chunks(BATCH).skip(number + 1);
        later.next().into_iter().flatten().for_each(|it| input.surface.preload_walls(it.spot));
        later.next().into_iter().flatten().for_each(|it| input.surface.preload(it.spot));

        scratch.neighbours.find(simd, old, input.focus, &mut windows, &scratch.columns);
        scratch.walls.find(old, input.surface);
        let padded;
        let whole = match old.try_into() {
            Ok(whole) => whole,
            Err(_) => {
                padded = std::array::from_fn(|n| old[n.min(old.len() - 1)]);
                &padded
            }
        };
        new.copy_from_slice(old);
        step_batch(simd, input, whole, new, scratch);
    }
}

/// Moves the walkers in `new`, which are copies of the first ones in `old`.
#[inline(always)]
fn step_batch<S: Simd>(
    simd: S,
    KernelInput { surface, side, .. }: KernelInput,
    old: &[Walker; BATCH],
    new: &mut [Walker],
    Scratch { columns, neighbours, walls, encounters }: &mut Scratch,
) {
    let (old, places) = (old.as_chunks().0, neighbours.own.as_chunks().0);
    let mut groups =
        [Group::new(simd, &old[0], columns.states(simd, places[0]), (walls, 0)); GROUPS];
    for (n, group) in groups.iter_mut().enumerate().skip(1) {
        *group = Group::new(simd, &old[n], columns.states(simd, places[n]), (walls, n));
    }
    for (n, group) in groups.iter_mut().enumerate() {
        group.feel_neighbours(n, (neighbours, columns), side, &mut encounters[n]);
    }
    for (n, group) in groups.iter_mut().enumerate() {
        group.turn((walls, n));
    }
    let (mut top_speeds, mut spacing_factors) = ([0.0; BATCH], [1.0; BATCH]);
    for (n, walker) in new.iter_mut().enumerate().take(BATCH) {
        walker.heading = groups[n / LANES].heading.lane(n % LANES);
        top_speeds[n] = ground::top_speed(walker, surface);
        spacing_factors[n] = ground::spacing_factor(walker, surface);
    }
    let mut strides = [None; GROUPS];
    for (n, group) in groups.iter().enumerate() {
        let top_speed = f32x8::load_array_ref(simd, &top_speeds.as_chunks().0[n]);
        let on_ground = f32x8::load_array_ref(simd, &spacing_factors.as_chunks().0[n]);
        let limits = [group.allowed_speed(&encounters[n]), top_speed, on_ground];
        strides[n] = Some(group.stride(&old[n], limits, (walls, n)));
    }
    for (number, (stride, walkers)) in
        strides.iter().flatten().zip(new.chunks_mut(LANES)).enumerate()
    {
        for (lane, walker) in walkers.iter_mut().enumerate() {
            stride.take(number * LANES + lane, walker, walls, surface);
        }
    }
}
