//! The locomotion kernel: one step for every walker, from the state before it.
//!
//! It knows nothing of routes. Decisions give it an aim and a free speed for each walker. It works
//! out the rest for groups of walkers, one in each lane of a vector, and in several passes over a batch
//! of groups, so that the processor overlaps the long chain of one group with that of the next.
//!
//! A group costs as much as its walker with the most neighbours, so a batch is sorted by that number.
//! Walkers who are alone then share a group, which skips the sums over neighbours, and over walls if
//! none is in reach.

mod batch;
pub(crate) mod ground;
mod group;
mod lanes;
pub(crate) mod model;
mod neighbours;
#[cfg(test)]
pub(crate) mod reference;
mod sums;
mod transpose;
mod walls;

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use flaneur_nav::{Fixed, Surface};

use crate::Walker;
use crate::rows::Rows;
use batch::Batch;
use group::Group;
use lanes::lanes;
use neighbours::{Columns, Neighbours, Windows};
use sums::Encounter;
use walls::Walls;

/// The length of a step, in seconds.
pub const STEP: f32 = 0.1;

/// Walkers in a batch. Their neighbours then fit the first-level cache even in a jam.
const BATCH: usize = 64;
/// The number of groups in a batch with the narrowest vectors.
const MOST_GROUPS: usize = BATCH / 4;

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
    batch: Batch,
    encounters: [Vec<Encounter>; MOST_GROUPS],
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
    let KernelInput { surface, side, focus, .. } = input;
    let Scratch { columns, neighbours, walls, batch, encounters } = scratch;
    let own = &input.walkers[input.rows.span(band.clone())];
    columns.fill(input.walkers, input.rows, band);
    let (mut windows, mut groups) = (Windows::default(), Vec::with_capacity(MOST_GROUPS));
    for (number, (old, new)) in own.chunks(BATCH).zip(next.chunks_mut(BATCH)).enumerate() {
        // Prefetch the triangles of the next batch now, and their walls once they have come.
        let later = own.chunks(BATCH).nth(number + 1).unwrap_or_default();
        later.iter().for_each(|it| surface.preload(it.spot));
        neighbours.find(simd, old, focus, &mut windows, columns);
        let order = &neighbours.order[..old.len()];
        batch.read(old, order, surface);
        walls.find(&batch.spots[..old.len()], &batch.facets, surface);

        groups.clear();
        for first in (0..old.len()).step_by(lanes::<S>()) {
            groups.push(Group::new(simd, first, (batch, walls), (neighbours, columns)));
        }
        for (group, encounters) in groups.iter_mut().zip(&mut *encounters) {
            let later = later.iter().skip(group.first).take(lanes::<S>());
            later.for_each(|it| surface.preload_walls(it.spot));
            group.feel_neighbours((neighbours, columns), side, encounters);
        }
        for group in &mut groups {
            new.iter().skip(group.first).take(lanes::<S>()).for_each(flaneur_nav::preload);
            group.turn(batch, walls);
        }
        batch.feel_ground(old.len(), surface);
        for (group, encounters) in groups.iter().zip(&*encounters) {
            group.stride(group.allowed_speed(encounters), batch, walls);
        }
        batch.write((old, new), order, walls, surface);
    }
}
