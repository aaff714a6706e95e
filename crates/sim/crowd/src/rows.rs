//! Keeps the walkers sorted: by rows as deep as the sensing range, and from west to east within a
//! row.
//!
//! A walker's neighbours are then in three short runs of the array. A step changes the order very
//! little, so it is repaired and not sorted anew.

use std::ops::Range;

use flaneur_nav::Fixed;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::Walker;
use crate::kernel::model::SENSING_RANGE;
use crate::walker::Flag;

/// The depth of a row, in the units of [`Fixed`].
pub(crate) const DEPTH: i32 = (SENSING_RANGE * Fixed::PER_METRE as f32) as i32;

#[inline]
pub(crate) fn row_of(at: Fixed) -> usize {
    (at.y.max(0) / DEPTH) as usize
}

/// A walker's sort key within a row: its x, then its index in the unsorted array.
#[inline]
fn key(walker: &Walker, index: usize) -> u64 {
    (walker.spot.at.x as u64) << 32 | index as u64
}

/// The changes of row that one step brought.
#[derive(Default)]
pub(crate) struct Moves {
    /// The row that each walker left.
    out: Vec<u32>,
    /// The row that each walker entered, and its key there.
    into: Vec<(u32, u64)>,
}

impl Moves {
    /// Records the move of the walker at `index`. `from` is its old row, or `None` for a newcomer.
    #[inline]
    pub(crate) fn note(&mut self, from: Option<usize>, walker: &Walker, index: usize) {
        let to = (!walker.is(Flag::Arrived)).then(|| row_of(walker.spot.at));
        if from != to {
            self.out.extend(from.map(|row| row as u32));
            self.into.extend(to.map(|row| (row as u32, key(walker, index))));
        }
    }

    pub(crate) fn append(&mut self, other: &mut Moves) {
        self.out.append(&mut other.out);
        self.into.append(&mut other.into);
    }
}

/// Where each row starts in the sorted array.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Rows {
    starts: Vec<u32>,
}

impl Rows {
    /// Empty rows that reach north to `extent`.
    pub(crate) fn new(extent: Fixed) -> Self {
        Self { starts: vec![0; row_of(extent) + 2] }
    }

    fn count(&self) -> usize {
        self.starts.len() - 1
    }

    /// The walkers of some rows; rows past the last are empty.
    #[inline]
    pub(crate) fn span(&self, rows: Range<usize>) -> Range<usize> {
        let start = |row: usize| self.starts[row.min(self.count())] as usize;
        start(rows.start)..start(rows.end)
    }

    /// Splits `walkers` into bands of whole rows, one for each task. No result depends on where the
    /// cuts fall.
    pub(crate) fn bands<'a>(
        &self,
        mut walkers: &'a mut [Walker],
    ) -> Vec<(Range<usize>, &'a mut [Walker])> {
        /// Fewer walkers are not worth waking a thread for; more would not stay in its cache.
        const SIZES: Range<usize> = 512..3072;
        let size =
            (walkers.len() / (4 * rayon::current_num_threads())).clamp(SIZES.start, SIZES.end);
        let (mut bands, mut first) = (Vec::new(), 0);
        while first < self.count() {
            let full = self.starts[first] as usize + size;
            let end =
                self.starts.partition_point(|&start| (start as usize) < full).min(self.count());
            let (band, rest) = walkers.split_at_mut(self.span(first..end).len());
            bands.push((first..end, band));
            (walkers, first) = (rest, end);
        }
        bands
    }

    /// Fills `sorted` from `moved`, which holds the walkers in their old order and then newcomers.
    pub(crate) fn sort(&mut self, moved: &[Walker], mut moves: Moves, sorted: &mut Vec<Walker>) {
        let old = self.clone();
        let mut changes = vec![0_i32; self.count()];
        moves.out.iter().for_each(|&row| changes[row as usize] -= 1);
        moves.into.iter().for_each(|&(row, _)| changes[row as usize] += 1);
        let mut shift = 0;
        for (end, change) in self.starts[1..].iter_mut().zip(changes) {
            shift += change;
            *end = end.wrapping_add_signed(shift);
        }
        moves.into.par_sort_unstable();

        sorted.resize(self.span(0..self.count()).len(), Walker::default());
        self.bands(sorted).into_par_iter().with_max_len(1).for_each(|(rows, band)| {
            let mut entering =
                &moves.into[moves.into.partition_point(|&(row, _)| (row as usize) < rows.start)..];
            let (mut places, mut staying) = (band.iter_mut(), Vec::new());
            for row in rows {
                sort_those_staying(moved, old.span(row..row + 1), row, &mut staying);
                let mut place = |key: u64| {
                    let later = places.as_slice().get(Walker::PRELOAD_DISTANCE);
                    later.into_iter().for_each(flaneur_nav::preload);
                    if let Some(place) = places.next() {
                        *place = moved[key as u32 as usize];
                    }
                };
                for &key in staying.iter().chain(&[u64::MAX]) {
                    while let [(to, other), rest @ ..] = entering
                        && (*to as usize, *other) < (row, key)
                    {
                        place(*other);
                        entering = rest;
                    }
                    if key != u64::MAX {
                        place(key);
                    }
                }
            }
        });
    }
}

/// An insertion sort, since few have overtaken anyone since the last step.
fn sort_those_staying(moved: &[Walker], span: Range<usize>, row: usize, keys: &mut Vec<u64>) {
    keys.clear();
    for (walker, index) in moved[span.clone()].iter().zip(span) {
        moved.get(index + Walker::PRELOAD_DISTANCE).into_iter().for_each(flaneur_nav::preload);
        if walker.is(Flag::Arrived) || row_of(walker.spot.at) != row {
            continue;
        }
        let (key, mut place) = (key(walker, index), keys.len());
        keys.push(key);
        while place > 0 && keys[place - 1] > key {
            keys[place] = keys[place - 1];
            place -= 1;
        }
        keys[place] = key;
    }
}
