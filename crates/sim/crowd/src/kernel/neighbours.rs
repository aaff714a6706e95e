//! Finds each walker's neighbours, a vector of candidates at a time.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, i32x8, u32x8};
use flaneur_nav::Fixed;

use super::lanes::{LANES, Vectors, transposed};
use super::{BATCH, Focus};
use crate::Walker;
use crate::rows::{DEPTH, Rows, row_of};

/// What neighbours read of a walker: the bits of x and y, height and extra radius; then velocity
/// and course.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct NeighbourState([[f32; 4]; 2]);

/// The same for eight walkers, one in each lane.
#[derive(Clone, Copy)]
pub(super) struct NeighbourStates<S: Simd> {
    pub x: i32x8<S>,
    pub y: i32x8<S>,
    pub height: f32x8<S>,
    pub extra_radius: f32x8<S>,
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
    states: Vec<NeighbourState>,
}

impl Columns {
    #[inline(always)]
    pub(super) fn fill(&mut self, walkers: &[Walker], rows: &Rows, band: Range<usize>) {
        let all = rows.span(band.start.saturating_sub(1)..band.end + 1).len();
        let length = self.x.len().max(all + LANES * (band.len() + 2));
        self.x.resize(length, 0);
        self.y.resize(length, 0);
        self.states.resize(length, NeighbourState::default());
        self.first_row = band.start;
        self.starts.clear();
        let mut start = 0;
        for end in band.start..band.end + 2 {
            let row = &walkers[rows.span(end.saturating_sub(1)..end)];
            self.starts.push(start);
            let places = self.x[start..].iter_mut().zip(&mut self.y[start..]);
            for (walker, ((x, y), state)) in row.iter().zip(places.zip(&mut self.states[start..])) {
                Fixed { x: *x, y: *y } = walker.spot.at;
                let (velocity, course) = (walker.velocity, walker.course());
                let [x, y] = [*x, *y].map(|units| f32::from_bits(units as u32));
                *state = NeighbourState([
                    [x, y, walker.height, walker.extra_radius()],
                    [velocity.x, velocity.y, course.x, course.y],
                ]);
            }
            start += row.len();
            self.x[start..start + LANES].fill(i32::MAX);
            start += LANES;
        }
    }

    #[inline(always)]
    pub(super) fn states<S: Simd>(&self, simd: S, places: [u32; LANES]) -> NeighbourStates<S> {
        let states = places.map(|place| &self.states[place as usize].0);
        let [x, y, height, extra_radius] = transposed(simd, states.map(|state| &state[0]));
        let [east, north, to_east, to_north] = transposed(simd, states.map(|state| &state[1]));
        NeighbourStates {
            x: x.bitcast(),
            y: y.bitcast(),
            height,
            extra_radius,
            velocity: Vectors { x: east, y: north },
            course: Vectors { x: to_east, y: to_north },
        }
    }
}

/// For each of three rows, the first candidate that is not too far west. These windows slide east
/// with the current walker.
#[derive(Default)]
pub(super) struct Windows {
    row: Option<usize>,
    starts: [usize; 3],
    /// The current walker's own index in the columns.
    own: usize,
}

/// The neighbours of each walker of a batch, as indices into the columns. Height is not considered.
#[derive(Default)]
pub(super) struct Neighbours {
    /// The lists of all walkers, concatenated.
    places: Vec<u32>,
    firsts: [u32; BATCH],
    pub counts: [u32; BATCH],
    /// The walkers' own indices.
    pub own: [u32; BATCH],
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
        let lanes = u32x8::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7]);
        let (mut end, mut starts) = (0_u32, windows.starts);
        self.counts = [0; BATCH];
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
            windows.own += 1;
            if windows.row.replace(row_of(at)) != Some(row_of(at)) {
                starts.copy_from_slice(&columns.starts[row_of(at) - columns.first_row..][..3]);
                windows.own = starts[1];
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
                    let x = &all_x[index..index + LANES];
                    let east = i32x8::from_slice(simd, x) - at.x;
                    let north = i32x8::from_slice(simd, &all_y[index..index + LANES]) - at.y;
                    *start += east.simd_lt(-DEPTH).to_bitmask().count_ones() as usize;

                    let offset: Vectors<S> = Vectors { x: east.to_float(), y: north.to_float() };
                    let squared = offset.dot(offset);
                    let near = squared.simd_lt((reach * reach) as f32) & squared.simd_gt(0.0);
                    let found = (lanes + place).compress(near);
                    found.store_slice(&mut places[end as usize..end as usize + LANES]);
                    end += near.to_bitmask().count_ones();
                    if x[LANES - 1] - at.x > reach {
                        break;
                    }
                    place += LANES as u32;
                }
            }
            (self.firsts[n], self.counts[n]) = (first, end - first);
            self.own[n] = windows.own as u32;
        }
        self.firsts[batch.len()..].fill(0);
        self.own[batch.len()..].fill(0);
        windows.starts = starts;
    }

    /// The lists of a group, all as long as the longest. Entries past a walker's count belong to
    /// another walker.
    #[inline(always)]
    pub(super) fn lists(&self, group: usize, longest: usize) -> [&[u32]; LANES] {
        self.firsts.as_chunks().0[group].map(|first| &self.places[first as usize..][..longest])
    }
}
