//! Rounds the rows of an origin-destination table, whose counts may be fractional, to whole trips.
//!
//! A *pair* is an origin, a destination and a profile. It becomes one source, with a batch for each
//! of its time windows. The integer part of each window's count is kept, and the fractional parts
//! are rounded by systematic sampling in two stages:
//!
//! 1. The pairs are sorted by time and origin, and the rounding error of each is carried into the
//!    next. So each pair's total is rounded up or down, and the grand total to the nearest trip.
//! 2. The trips that a pair gains go to its windows in proportion to their fractional parts. Each
//!    pair starts from a different offset, so that no window is favoured over many pairs.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

use super::{Batch, Mix, Names, Source, Time};

/// The fixed-point scale of counts. Sums are then exact: a hundred times 0.4 is 40.
const SCALE: u64 = 1_000_000_000;

/// The fractional parts of this number's multiples form a low-discrepancy sequence from 0 to 1.
const GOLDEN_RATIO: f64 = 1.618_033_988_749_895;

/// One row of a table, or one cell of a matrix.
pub(super) struct Trips<'a> {
    pub from: &'a str,
    pub to: &'a str,
    pub mix: Mix,
    pub count: f64,
    /// The start of the time window, in seconds since the start of the run.
    pub at: f64,
    /// The length of the time window, in seconds.
    pub over: f64,
}

impl Trips<'_> {
    fn source(&self, timetable: Vec<Batch>) -> Source {
        let (from, to) = (self.from.to_owned(), Names(vec![self.to.to_owned()]));
        Source { from, to, timetable, mix: self.mix.clone(), ..Source::default() }
    }
}

/// A time window's start and length, as the bits of two floats. Neither is negative, so the bits
/// sort in the same order as the numbers.
type Window = [u64; 2];

fn window(at: f64, over: f64) -> Window {
    [at, over].map(|seconds| seconds.abs().to_bits())
}

fn batch(window: Window, count: u32) -> Batch {
    let [at, over] = window.map(f64::from_bits);
    Batch { at: Time::After(at), count, over, ..Batch::default() }
}

struct Pair<'a> {
    /// The pair's first row, which gives the spelling of its names.
    first: &'a Trips<'a>,
    /// The count of each window, multiplied by [`SCALE`].
    windows: BTreeMap<Window, u64>,
}

impl Pair<'_> {
    /// The sum of the fractional parts of the windows' counts, multiplied by [`SCALE`].
    fn fractions(&self) -> u64 {
        self.windows.values().map(|count| count % SCALE).sum()
    }

    /// The mean time of the windows, weighted by those fractional parts, in whole minutes since the
    /// start.
    fn mean_minute(&self) -> u64 {
        let weighted = self.windows.iter().map(|(window, count)| {
            let [at, over] = window.map(f64::from_bits);
            (at + over / 2.0) * (count % SCALE) as f64
        });
        (weighted.sum::<f64>() / self.fractions().max(1) as f64 / 60.0).round() as u64
    }

    /// Returns the pair's batches, with `extra` whole trips in place of the fractional parts.
    /// `offset` is the sampling offset, from 0 up to but not including 1.
    fn timetable(&self, extra: u64, offset: f64) -> Vec<Batch> {
        let all = u128::from(self.fractions().max(1));
        let start = ((offset * all as f64) as u128).min(all - 1);
        let mut position = start;
        let batches = self.windows.iter().map(|(&window, count)| {
            let before = position / all;
            position += u128::from(count % SCALE) * u128::from(extra);
            batch(window, (count / SCALE) as u32 + (position / all - before) as u32)
        });
        batches.filter(|batch| batch.count > 0).collect()
    }
}

/// Groups rows into pairs, in the order of their first rows. Names are compared ignoring case.
fn pairs<'a>(rows: &'a [Trips<'a>]) -> Vec<Pair<'a>> {
    let (mut pairs, mut numbers) = (Vec::new(), FxHashMap::default());
    for row in rows {
        let key = (row.from.to_lowercase(), row.to.to_lowercase(), row.mix.keys().next());
        let number = *numbers.entry(key).or_insert_with(|| {
            pairs.push(Pair { first: row, windows: BTreeMap::new() });
            pairs.len() - 1
        });
        *pairs[number].windows.entry(window(row.at, row.over)).or_default() +=
            (row.count * SCALE as f64).round() as u64;
    }
    pairs
}

/// Returns one source for each pair that has a trip after rounding.
pub(super) fn sources(rows: &[Trips]) -> Vec<Source> {
    let pairs = pairs(rows);
    let mut order: Vec<usize> = (0..pairs.len()).collect();
    order.sort_by_cached_key(|&number| {
        let Trips { from, to, .. } = *pairs[number].first;
        // Order the destinations by a hash. In a matrix's own order, the same columns could be
        // rounded up in every row.
        (pairs[number].mean_minute(), from, xxh3_64(format!("{from}\n{to}").as_bytes()))
    });
    let (mut timetables, mut carried, mut offset) = (vec![Vec::new(); pairs.len()], SCALE / 2, 0.5);
    for number in order {
        carried += pairs[number].fractions();
        let extra = carried / SCALE;
        carried %= SCALE;
        timetables[number] = pairs[number].timetable(extra, offset);
        if extra > 0 {
            offset = (offset + GOLDEN_RATIO).fract();
        }
    }
    let with_trips = pairs.iter().zip(timetables).filter(|(_, batches)| !batches.is_empty());
    with_trips.map(|(pair, batches)| pair.first.source(batches)).collect()
}

/// Delays each batch by a fraction of the interval between its trips. Small batches then spread
/// over their window instead of all starting at its first instant.
pub(crate) fn staggered(sources: &[Source]) -> Vec<Source> {
    let (mut sources, mut offsets) = (sources.to_vec(), FxHashMap::default());
    for batch in sources.iter_mut().flat_map(|source| &mut source.timetable) {
        let Time::After(at) = &mut batch.at else { continue };
        let first = offsets.len() as f64 * GOLDEN_RATIO;
        let offset = offsets.entry(window(*at, batch.over)).or_insert(first);
        *at += offset.fract() * batch.over / f64::from(batch.count.max(1));
        *offset += GOLDEN_RATIO;
    }
    sources
}

/// Returns the table in the form that the digest of a saved run covers: one source for each row,
/// rounded by a running total. If this changed, existing saved runs would not resume.
pub(super) fn for_digest(rows: &[Trips]) -> Vec<Source> {
    let mut total = 0.0_f64;
    let source = |row: &Trips| {
        let before = total.round();
        total += row.count;
        let count = (total.round() - before) as u32;
        (count > 0).then(|| row.source(vec![batch(window(row.at, row.over), count)]))
    };
    rows.iter().filter_map(source).collect()
}
