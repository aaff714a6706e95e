//! The results of a sweep, and their tables.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::Grid;
use crate::figures::is_omitted_at_zero;
use crate::statistics::is_censored;
use crate::tables::{Cell, csv};
use crate::{Estimate, Figures};

/// Identifies one run of a sweep.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct RunId {
    /// The variant's number, from 1.
    pub variant: usize,
    /// The seed.
    pub seed: u64,
}

/// The results of a completed run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct RunResult {
    /// The hash of the final state.
    pub state_hash: String,
    /// A description of each file that the run wrote.
    pub outputs: Vec<String>,
    /// The run's figures.
    pub figures: Figures,
}

impl RunResult {
    pub(super) fn new(state_hash: String, outputs: Vec<String>, figures: Figures) -> Self {
        Self { state_hash, outputs, figures }
    }
}

/// The runs of one variant.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct VariantResults {
    /// The variant's number.
    pub variant: usize,
    /// The variant's value on each axis of the grid.
    pub values: Vec<String>,
    /// The completed runs, by seed.
    pub finished: Vec<(u64, RunResult)>,
    /// The seed and the error of each failed run.
    pub failed: Vec<(u64, String)>,
}

impl VariantResults {
    /// The mean of each figure over the runs that have it. A missing count is zero, and a clearance
    /// time that any run lacks has no mean.
    pub fn estimates(&self) -> Vec<(&str, Estimate)> {
        let all = || self.finished.iter().map(|(_, run)| &run.figures);
        let mut values: FxHashMap<&str, Vec<f64>> = FxHashMap::default();
        for (name, value) in all().flat_map(Figures::iter) {
            values.entry(name).or_default().push(value);
        }
        for (_, counts) in values.iter_mut().filter(|(name, _)| is_omitted_at_zero(name)) {
            counts.resize(self.finished.len().max(counts.len()), 0.0);
        }
        values.retain(|name, it| !is_censored(name) || it.len() == self.finished.len());
        let estimate = |name| Some((name, Estimate::of(values.get(name)?)?));
        Figures::names(all()).into_iter().filter_map(estimate).collect()
    }

    /// The CSV cells that identify the variant. There are none without a grid.
    fn cells(&self) -> impl Iterator<Item = Cell<'_>> {
        let number = (!self.values.is_empty()).then(|| Cell::Code(self.variant.to_string()));
        number.into_iter().chain(self.values.iter().map(|value| match value.parse::<f64>() {
            Ok(number) if number.is_finite() => Cell::Code(value.clone()),
            _ => value.as_str().into(),
        }))
    }
}

/// The results of a sweep, in the order of its grid and its seeds.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SweepResults {
    /// The fields that were varied.
    pub keys: Vec<String>,
    /// One for each variant.
    pub variants: Vec<VariantResults>,
}

impl SweepResults {
    /// Collects each run's outcome. `numbers` are those of the grid's variants. A run for which
    /// `outcome` returns `None` is omitted.
    pub(super) fn gather(
        grid: &Grid,
        numbers: &[usize],
        seeds: &[u64],
        mut outcome: impl FnMut(RunId) -> Option<Result<RunResult, String>>,
    ) -> Self {
        let variants = grid.variants().into_iter().zip(numbers).map(|(values, &variant)| {
            let (mut finished, mut failed) = (Vec::new(), Vec::new());
            for &seed in seeds {
                match outcome(RunId { variant, seed }) {
                    Some(Ok(run)) => finished.push((seed, run)),
                    Some(Err(cause)) => failed.push((seed, cause)),
                    None => {}
                }
            }
            VariantResults { variant, values, finished, failed }
        });
        Self { keys: grid.keys(), variants: variants.collect() }
    }

    /// The headings of [`VariantResults::cells`].
    fn headings(&self) -> impl Iterator<Item = &str> {
        let number = (!self.keys.is_empty()).then_some("variant");
        number.into_iter().chain(self.keys.iter().map(String::as_str))
    }

    /// CSV with a row for each finished run.
    pub(super) fn runs_csv(&self) -> Vec<u8> {
        let runs =
            || self.variants.iter().flat_map(|it| it.finished.iter().map(move |run| (it, run)));
        let names = Figures::names(runs().map(|(_, (_, run))| &run.figures));
        let rows = runs().map(|(series, (seed, run))| {
            let figures: FxHashMap<_, _> = run.figures.iter().collect();
            let values = names.iter().map(|name| Cell::Number(figures.get(name).copied()));
            let first = [seed.to_string(), run.state_hash.clone()].map(Cell::Code);
            first.into_iter().chain(series.cells()).chain(values).collect()
        });
        let headings = ["seed", "state_hash"].into_iter().chain(self.headings());
        csv(headings.chain(names.iter().copied()), rows)
    }

    /// CSV with a row for each figure of each variant.
    pub(super) fn summary_csv(&self) -> Vec<u8> {
        let rows = self.variants.iter().flat_map(|series| {
            series.estimates().into_iter().map(|(name, it)| {
                let [low, high] = [0, 1].map(|end| Cell::Number(it.interval.map(|ends| ends[end])));
                let cells = [name.into(), it.mean.into(), low, high, (it.runs as f64).into()];
                series.cells().chain(cells).collect()
            })
        });
        csv(self.headings().chain(["figure", "mean", "low_95", "high_95", "runs"]), rows)
    }

    /// CSV with a row for each failed run.
    pub(super) fn failed_csv(&self) -> Vec<u8> {
        let rows = self.variants.iter().flat_map(|series| {
            series.failed.iter().map(|(seed, cause)| {
                let seed = std::iter::once(Cell::Code(seed.to_string()));
                seed.chain(series.cells()).chain([cause.as_str().into()]).collect()
            })
        });
        csv(["seed"].into_iter().chain(self.headings()).chain(["error"]), rows)
    }
}
