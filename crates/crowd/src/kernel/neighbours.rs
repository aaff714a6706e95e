//! Finds each walker's neighbours, a vector of candidates at a time, and packs them side by side.

use std::ops::Range;

use fearless_simd::prelude::*;
use flaneur_nav::Fixed;
use glam::Vec2;

use super::model::{SENSING_RANGE, STOREY};
use crate::Walker;
use crate::rows::{DEPTH, Rows, row_of};

/// The lanes of the widest vector. Every column has this much room past its end, so that a whole
/// vector can be read or written anywhere in it.
const PADDING: usize = 16;

/// The vector that starts at `index`.
#[inline(always)]
pub(super) fn load<S: Simd, V: SimdBase<S>>(simd: S, column: &[V::Element], index: usize) -> V {
    V::from_slice(simd, &column[index..index + V::LEN])
}

/// The mask of the first `count` lanes.
#[inline(always)]
pub(super) fn first_lanes<S: Simd>(simd: S, count: usize) -> S::mask32s {
    const LANES: [i32; PADDING] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15];
    load::<S, S::i32s>(simd, &LANES, 0).simd_lt(count as i32)
}

/// What others can see of the walkers of some rows, a column for each quantity.
#[derive(Default)]
pub(super) struct Columns {
    /// The index, among all walkers, of the first one here.
    first: usize,
    x: Vec<i32>,
    y: Vec<i32>,
    height: Vec<f32>,
    girth: Vec<f32>,
    /// Velocity and course: x and y of each.
    motion: [Vec<f32>; 4],
}

impl Columns {
    #[inline(always)]
    pub(super) fn fill(&mut self, walkers: &[Walker], span: Range<usize>) {
        self.first = span.start;
        let (walkers, padded) = (&walkers[span.clone()], span.len() + PADDING);
        self.x.resize(padded, 0);
        self.y.resize(padded, 0);
        self.height.resize(padded, 0.0);
        self.girth.resize(padded, 0.0);
        self.motion.iter_mut().for_each(|column| column.resize(padded, 0.0));
        let [velocity_x, velocity_y, course_x, course_y] = &mut self.motion;
        for (n, walker) in walkers.iter().enumerate() {
            (self.x[n], self.y[n], self.height[n]) =
                (walker.spot.at.x, walker.spot.at.y, walker.height);
            self.girth[n] = walker.girth();
            (velocity_x[n], velocity_y[n]) = walker.velocity.into();
            (course_x[n], course_y[n]) = walker.course().into();
        }
    }

    /// The course of the walker at `index` among all walkers.
    #[inline(always)]
    pub(super) fn course(&self, index: usize) -> Vec2 {
        Vec2::new(self.motion[2][index - self.first], self.motion[3][index - self.first])
    }
}

/// In each of three rows, the candidates who are not yet too far west. They slide east with the
/// walker whose turn it is.
#[derive(Default)]
pub(super) struct Windows {
    row: Option<usize>,
    spans: [Range<usize>; 3],
}

impl Windows {
    #[inline(always)]
    pub(super) fn move_to(&mut self, walker: &Walker, rows: &Rows, columns: &Columns) {
        let row = row_of(walker.spot.at);
        if self.row.replace(row) != Some(row) {
            self.spans =
                rows.around(row).map(|span| span.start - columns.first..span.end - columns.first);
        }
    }
}

/// The neighbours of a batch of walkers, one walker's after another's.
#[derive(Default)]
pub(super) struct Neighbours {
    /// Where each walker's neighbours end.
    ends: Vec<usize>,
    /// The offset to each, in metres.
    pub x: Vec<f32>,
    pub y: Vec<f32>,
    /// The metres by which the two bodies together exceed two usual ones.
    pub girth: Vec<f32>,
    /// As in [`Columns`].
    pub motion: [Vec<f32>; 4],
}

impl Neighbours {
    #[inline(always)]
    pub(super) fn clear(&mut self) {
        self.ends.clear();
        self.ends.push(0);
    }

    /// The neighbours of the batch's `n`th walker.
    #[inline(always)]
    pub(super) fn of(&self, n: usize) -> Range<usize> {
        self.ends[n]..self.ends[n + 1]
    }

    /// Appends the neighbours of one more walker, from south to north and west to east.
    #[inline(always)]
    pub(super) fn gather<S: Simd>(
        &mut self,
        simd: S,
        walker: &Walker,
        windows: &mut Windows,
        columns: &Columns,
    ) {
        let (at, lanes) = (walker.spot.at, S::f32s::LEN);
        let mut end = self.ends.last().copied().unwrap_or(0);
        for window in &mut windows.spans {
            let mut index = window.start;
            loop {
                if end + 2 * PADDING > self.x.len() {
                    self.grow();
                }
                let in_row = first_lanes(simd, window.end - index);
                let east = load::<S, S::i32s>(simd, &columns.x, index) - at.x;
                let north = load::<S, S::i32s>(simd, &columns.y, index) - at.y;
                window.start += (east.simd_lt(-DEPTH) & in_row).to_bitmask().count_ones() as usize;

                let metres = 1.0 / Fixed::PER_METRE as f32;
                let (x, y) =
                    (east.to_float::<S::f32s>() * metres, north.to_float::<S::f32s>() * metres);
                let squared = x.mul_add(x, y * y);
                let rise = load::<S, S::f32s>(simd, &columns.height, index) - walker.height;
                let near = in_row
                    & squared.simd_lt(SENSING_RANGE * SENSING_RANGE)
                    & squared.simd_gt(0.0)
                    & rise.abs().simd_lt(STOREY);
                x.compress(near).store_slice(&mut self.x[end..end + lanes]);
                y.compress(near).store_slice(&mut self.y[end..end + lanes]);
                let girth = load::<S, S::f32s>(simd, &columns.girth, index) + walker.girth();
                girth.compress(near).store_slice(&mut self.girth[end..end + lanes]);
                for (packed, column) in self.motion.iter_mut().zip(&columns.motion) {
                    load::<S, S::f32s>(simd, column, index)
                        .compress(near)
                        .store_slice(&mut packed[end..end + lanes]);
                }
                end += near.to_bitmask().count_ones() as usize;

                index += lanes;
                if index >= window.end || columns.x[index] - at.x > DEPTH {
                    break;
                }
            }
        }
        self.ends.push(end);
    }

    #[cold]
    fn grow(&mut self) {
        let length = 2 * self.x.len() + 64 * PADDING;
        for column in self.motion.iter_mut().chain([&mut self.x, &mut self.y, &mut self.girth]) {
            column.resize(length, 0.0);
        }
    }
}
