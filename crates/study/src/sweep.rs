//! One scenario under many seeds.

use std::sync::Arc;

use flaneur_city::City;
use flaneur_sim::{Error, Options};
use rayon::prelude::*;

use crate::tables::{Cell, csv};
use crate::{Estimate, Figures, Run};

/// The figures of several runs.
#[derive(Clone, Debug)]
pub struct Sweep {
    /// The seed, the state hash and the figures of each.
    runs: Vec<(u64, String, Figures)>,
}

impl Sweep {
    /// Makes a run for each seed, side by side, and calls `done` after each.
    pub fn run(
        city: &Arc<City>,
        options: &Options,
        seeds: &[u64],
        done: &(dyn Fn() + Sync),
    ) -> Result<Self, Error> {
        let run = |&seed: &u64| {
            let mut options = options.clone();
            options.seed = seed;
            let mut run = Run::measured(city.clone(), &options)?;
            run.finish();
            done();
            Ok((seed, run.simulation().summary().state_hash, run.figures()))
        };
        Ok(Self { runs: seeds.par_iter().map(run).collect::<Result<_, Error>>()? })
    }

    fn names(&self) -> Vec<&str> {
        Figures::names(self.runs.iter().map(|(.., figures)| figures))
    }

    /// The mean of each figure over the runs that have it.
    pub fn estimates(&self) -> Vec<(&str, Estimate)> {
        let estimate = |name| {
            let values: Vec<_> =
                self.runs.iter().filter_map(|(.., figures)| figures.get(name)).collect();
            Some((name, Estimate::of(&values)?))
        };
        self.names().into_iter().filter_map(estimate).collect()
    }

    /// CSV with a row for each run.
    pub fn runs_csv(&self) -> Vec<u8> {
        let names = self.names();
        let row = |(seed, hash, figures): &(u64, String, Figures)| {
            let values = names.iter().map(|name| Cell::Number(figures.get(name)));
            [seed.to_string(), hash.clone()].map(Cell::Code).into_iter().chain(values).collect()
        };
        csv(
            ["seed", "state_hash"].into_iter().chain(names.iter().copied()),
            self.runs.iter().map(row),
        )
    }

    /// CSV with a row for each figure.
    pub fn summary_csv(&self) -> Vec<u8> {
        let rows = self.estimates().into_iter().map(|(name, it)| {
            let [low, high] = [0, 1].map(|end| Cell::Number(it.interval.map(|ends| ends[end])));
            vec![name.into(), it.mean.into(), low, high, (it.runs as f64).into()]
        });
        csv(["figure", "mean", "low_95", "high_95", "runs"], rows)
    }
}
