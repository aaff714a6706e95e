//! Finds each walker's neighbours, a vector of candidates at a time.

use std::ops::Range;

use fearless_simd::prelude::*;
use flaneur_nav::Fixed;

use super::lanes::{MOST_LANES, Vectors, indices_where, lanes, load, store};
use super::model::STOREY;
use super::transpose::{Row, transposed};
use super::{BATCH, Focus};
use crate::Walker;
use crate::rows::{DEPTH, Rows, row_of};

/// What neighbours read of a walker: the bits of x and y, extra radius, velocity and course.
/// The last number is unused.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct NeighbourState(Row);

/// The same for a group of walkers, one in each lane.
#[derive(Clone, Copy)]
pub(super) struct NeighbourStates<S: Simd> {
    pub x: S::i32s,
    pub y: S::i32s,
    pub extra_radius: S::f32s,
    pub velocity: Vectors<S>,
    pub course: Vectors<S>,
}

/// The walkers of a band and of the row on each side of it. Each row is followed by one vector of
/// sentinels far to the east, so that a search never needs to know where a row ends.
#[derive(Default)]
pub(super) struct Columns {
    /// The band's first row.
    first_row: usize,
    /// The index at which each row begins, from the row before `first_row` on.
    starts: Vec<usize>,
    x: Vec<i32>,
    y: Vec<i32>,
    heights: Vec<f32>,
    states: Vec<NeighbourState>,
}

impl Columns {
    #[inline(always)]
    pub(super) fn fill(&mut self, walkers: &[Walker], rows: &Rows, band: Range<usize>) {
        let all = rows.span(band.start.saturating_sub(1)..band.end + 1).len();
        let length = self.x.len().max(all + MOST_LANES * (band.len() + 2));
        self.x.resize(length, 0);
        self.y.resize(length, 0);
        self.heights.resize(length, 0.0);
        self.states.resize(length, NeighbourState::default());
        self.first_row = band.start;
        self.starts.clear();
        let first = rows.span(band.start.saturating_sub(1)..band.end).start;
        let (mut start, mut ahead) = (0, walkers[first..].iter().skip(Walker::PRELOAD_DISTANCE));
        for end in band.start..band.end + 2 {
            let row = &walkers[rows.span(end.saturating_sub(1)..end)];
            self.starts.push(start);
            let places = self.x[start..].iter_mut().zip(&mut self.y[start..]);
            let others = self.heights[start..].iter_mut().zip(&mut self.states[start..]);
            for (walker, ((x, y), (height, state))) in row.iter().zip(places.zip(others)) {
                ahead.next().into_iter().for_each(flaneur_nav::preload);
                (Fixed { x: *x, y: *y }, *height) = (walker.spot.at, walker.height);
                let (velocity, course) = (walker.velocity, walker.course());
                let [x, y] = [*x, *y].map(|units| f32::from_bits(units as u32));
                *state = NeighbourState([
                    x,
                    y,
                    walker.extra_radius(),
                    velocity.x,
                    velocity.y,
                    course.x,
                    course.y,
                    0.0,
                ]);
            }
            start += row.len();
            self.x[start..start + MOST_LANES].fill(i32::MAX);
            start += MOST_LANES;
        }
    }

    /// The states at the index that `place` gives for each lane.
    #[inline(always)]
    pub(super) fn states<S: Simd>(
        &self,
        simd: S,
        place: impl Fn(usize) -> u32,
    ) -> NeighbourStates<S> {
        let [x, y, extra_radius, east, north, to_east, to_north, _] =
            transposed(simd, |lane| &self.states[place(lane) as usize].0);
        NeighbourStates {
            x: x.bitcast(),
            y: y.bitcast(),
            extra_radius,
            velocity: Vectors { x: east, y: north },
            course: Vectors { x: to_east, y: to_north },
        }
    }
}

/// For each of three rows, the first candidate that is not too far west. These windows slide east
/// with the current walker.
#[derive(Clone, Copy)]
pub(super) struct Windows {
    /// The y at which the current row ends.
    row_end: i32,
    starts: [usize; 3],
    /// The current walker's own index in the columns.
    own: usize,
}

impl Default for Windows {
    fn default() -> Self {
        Self { row_end: i32::MIN, starts: [0; 3], own: 0 }
    }
}

/// The neighbours of each walker of a batch, as indices into the columns.
pub(super) struct Neighbours {
    /// The lists of all walkers, concatenated.
    pub places: Vec<u32>,
    /// The walkers' indices in the batch, by their number of neighbours. The other arrays are in
    /// this order.
    pub order: [u8; BATCH],
    /// Where each list begins. One may read on past its end, as far as the longest list goes.
    pub firsts: [u32; BATCH],
    pub counts: [u32; BATCH],
    /// The walkers' own indices in the columns.
    pub own: [u32; BATCH],
}

impl Default for Neighbours {
    fn default() -> Self {
        let zeros = [0; BATCH];
        Self { places: Vec::new(), order: [0; BATCH], firsts: zeros, counts: zeros, own: zeros }
    }
}

impl Neighbours {
    /// Lists each walker's neighbours, from south to north and west to east.
    #[inline(always)]
    pub(super) fn find<S: Simd>(
        &mut self,
        simd: S,
        batch: &[Walker],
        focus: Option<Focus>,
        windows: &mut Windows,
        columns: &Columns,
    ) {
        /// The sensing range outside the focus, in metres: just enough to stop for a neighbour.
        const ARMS_LENGTH: f32 = 0.8;
        let (all_x, all_y) = (&columns.x[..], &columns.y[..columns.x.len()]);
        let heights = &columns.heights[..all_x.len()];
        let lanes = lanes::<S>();
        let (mut end, Windows { mut row_end, mut starts, mut own }) = (0_u32, *windows);
        let mut found = [[0; 3]; BATCH];
        for (n, walker) in batch.iter().enumerate().take(BATCH) {
            let (at, first) = (walker.spot.at, end);
            let reach = match focus {
                Some(Focus { centre, radius })
                    if at.to(centre).length_squared() > radius * radius =>
                {
                    (ARMS_LENGTH * Fixed::PER_METRE as f32) as i32
                }
                _ => DEPTH,
            };
            own += 1;
            if at.y >= row_end {
                starts.copy_from_slice(&columns.starts[row_of(at) - columns.first_row..][..3]);
                (own, row_end) = (starts[1], (row_of(at) as i32 + 1) * DEPTH);
            }
            // Leave room for all candidates, and as much again for reads past the end of a list.
            if self.places.len() < end as usize + 2 * all_x.len() {
                self.places.resize(2 * (end as usize + all_x.len()), 0);
            }
            let places = &mut self.places[..];
            for start in &mut starts {
                // Counting in 32 bits lets the compiler drop the tests for overflow.
                let mut place = *start as u32;
                loop {
                    let index = place as usize;
                    let east = load::<S, S::i32s>(simd, all_x, index) - at.x;
                    let north = load::<S, S::i32s>(simd, all_y, index) - at.y;
                    *start += east.simd_lt(-DEPTH).to_bitmask().count_ones() as usize;

                    let offset: Vectors<S> = Vectors { x: east.to_float(), y: north.to_float() };
                    let squared = offset.dot(offset);
                    let above = load::<S, S::f32s>(simd, heights, index) - walker.height;
                    let near = squared.simd_lt((reach * reach) as f32)
                        & squared.simd_gt(0.0)
                        & above.abs().simd_lt(STOREY);
                    store(indices_where::<S>(simd, near, place), places, end as usize);
                    end += near.to_bitmask().count_ones();
                    if all_x[index + lanes - 1] - at.x > reach {
                        break;
                    }
                    place += lanes as u32;
                }
            }
            found[n] = [first, end - first, own as u32];
        }
        *windows = Windows { row_end, starts, own };
        self.sort(&found[..batch.len()]);
    }

    /// Stores each walker's first, count and own index, by a counting sort on the counts. The lanes
    /// past the last walker have no neighbours.
    #[inline(always)]
    fn sort(&mut self, found: &[[u32; 3]]) {
        /// Counts from one less than this are not told apart.
        const BUCKETS: usize = 32;
        let (bucket, mut starts) =
            (|count: u32| (count as usize).min(BUCKETS - 1), [0_usize; BUCKETS]);
        found.iter().for_each(|&[_, count, _]| starts[bucket(count)] += 1);
        starts.iter_mut().fold(0, |before, start| before + std::mem::replace(start, before));
        for (index, &[first, count, own]) in (0..).zip(found) {
            let n = starts[bucket(count)] % BATCH;
            starts[bucket(count)] += 1;
            (self.order[n], self.firsts[n], self.counts[n], self.own[n]) =
                (index, first, count, own);
        }
        for column in [&mut self.firsts, &mut self.counts, &mut self.own] {
            column[found.len()..].fill(0);
        }
    }
}
