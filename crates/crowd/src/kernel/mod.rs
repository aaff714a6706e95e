//! The locomotion kernel: one step for every walker, from the state before it.
//!
//! It knows nothing of routes. Decisions give it an aim and a free speed for each walker, and it
//! works out the rest in several passes over a small batch at a time, so that the processor overlaps
//! the long chain of one walker with that of the next.

mod ground;
pub(crate) mod model;
mod neighbours;
#[cfg(test)]
pub(crate) mod reference;
mod sums;

use std::ops::Range;

use fearless_simd::{Level, Simd, dispatch};
use flaneur_nav::{NearWalls, Surface};

use crate::Walker;
use crate::rows::Rows;
use model::Pressure;
use neighbours::{Columns, Neighbours};

/// The length of a step, in seconds.
pub const STEP: f32 = 0.1;

/// Walkers in a batch. Their neighbours then fit the first-level cache even in a jam.
const BATCH: usize = 32;

/// The state that a step starts from.
#[derive(Clone, Copy)]
pub(crate) struct Scene<'a> {
    pub surface: &'a Surface,
    /// Sorted by `rows`.
    pub walkers: &'a [Walker],
    pub rows: &'a Rows,
    /// 1 where people keep right, -1 where they keep left.
    pub side: f32,
}

/// Working memory, kept between steps.
#[derive(Default)]
pub(crate) struct Scratch {
    columns: Columns,
    neighbours: Neighbours,
}

/// Writes the next state of the walkers in `band`, a range of rows, to `next`.
pub(crate) fn step(
    level: Level,
    scene: Scene,
    band: Range<usize>,
    next: &mut [Walker],
    scratch: &mut Scratch,
) {
    dispatch!(level, simd => step_with(simd, scene, band, next, scratch));
}

#[inline(always)]
fn step_with<S: Simd>(
    simd: S,
    scene: Scene,
    band: Range<usize>,
    next: &mut [Walker],
    scratch: &mut Scratch,
) {
    let Scratch { columns, neighbours } = scratch;
    let own = scene.rows.span(band.clone());
    columns.fill(scene.walkers, scene.rows.span(band.start.saturating_sub(1)..band.end + 1));
    let mut windows = neighbours::Windows::default();
    let mut pressures = [Pressure::default(); BATCH];
    let mut walls = [NearWalls::default(); BATCH];
    let mut courses = [glam::Vec2::ZERO; BATCH];
    let mut allowed = [0.0; BATCH];

    for (first, batch) in own.step_by(BATCH).zip(next.chunks_mut(BATCH)) {
        batch.copy_from_slice(&scene.walkers[first..first + batch.len()]);
        neighbours.clear();
        for walker in batch.iter() {
            windows.move_to(walker, scene.rows, columns);
            neighbours.gather(simd, walker, &mut windows, columns);
        }
        for (n, walker) in batch.iter().enumerate() {
            walls[n] = scene.surface.walls_near(walker.spot);
            courses[n] = model::along_walls(walker, columns.course(first + n), &walls[n]);
        }
        for (n, walker) in batch.iter().enumerate() {
            pressures[n] =
                sums::pressure(simd, neighbours, n, courses[n], walker.free_speed, scene.side);
        }
        for (n, walker) in batch.iter_mut().enumerate() {
            walker.heading = model::turn(walker, courses[n], pressures[n], &walls[n]);
        }
        for (n, walker) in batch.iter().enumerate() {
            allowed[n] = sums::allowed_speed(simd, neighbours, n, courses[n], walker.heading);
        }
        for (n, walker) in batch.iter_mut().enumerate() {
            model::stride(walker, courses[n], allowed[n], pressures[n], &walls[n], scene.surface);
        }
    }
}
