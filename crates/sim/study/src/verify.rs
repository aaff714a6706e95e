//! Checks a scenario's figures against its own pass ranges.

use std::collections::BTreeMap;
use std::sync::Arc;

use flaneur_city::City;
use flaneur_plan::FileError;
use flaneur_sim::scenario::Expectation;
use flaneur_sim::{Options, Scenario};
use rayon::prelude::*;
use serde::Serialize;

use crate::{Figures, Run};

/// The result of checking one expectation.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Verdict {
    /// What was expected.
    pub expectation: Expectation,
    /// The figure or ratio; `None` if the run has no such figure.
    pub value: Option<f64>,
    /// Whether it lies in the range.
    pub holds: bool,
}

impl std::fmt::Display for Verdict {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Expectation { what, figure, min, max, .. } = &self.expectation;
        let range = match (min, max) {
            (Some(min), Some(max)) if min == max => format!("exactly {min}"),
            (Some(min), Some(max)) => format!("{min} to {max}"),
            (Some(min), None) => format!("at least {min}"),
            (None, max) => format!("at most {}", max.unwrap_or(f64::INFINITY)),
        };
        let value =
            self.value.map_or(format!("there is no figure {figure:?}"), crate::page::number);
        let (mark, what) =
            (if self.holds { "ok  " } else { "FAIL" }, if what.is_empty() { figure } else { what });
        write!(formatter, "{mark} {what}: {value} ({range})")
    }
}

/// Makes each run that a scenario's expectations need, once, and checks them. `build` builds each
/// run's city, which an override may have changed.
pub fn verify(
    scenario: &Scenario,
    build: &(dyn Fn(&Scenario) -> Result<Arc<City>, FileError> + Sync),
) -> Result<Vec<Verdict>, FileError> {
    let needed = scenario.expect.iter().flat_map(|it| it.against.iter().chain([&it.with]));
    let needed: std::collections::BTreeSet<_> = needed.collect();
    let run = |overrides: &Vec<String>| {
        let scenario = scenario.with(overrides)?;
        let (city, origin) = (build(&scenario)?, scenario.origin());
        let mut run = Run::measured(city, &Options::of(scenario))
            .map_err(|cause| FileError::new(origin, cause))?;
        run.finish();
        Ok((overrides.clone(), run.figures()))
    };
    let runs: Vec<Result<_, FileError>> = needed.into_par_iter().map(run).collect();
    let runs: BTreeMap<Vec<String>, Figures> = runs.into_iter().collect::<Result<_, _>>()?;
    let judge = |it: &Expectation| {
        let divisor = match (&it.over, &it.against) {
            (None, None) => Some(1.0),
            (over, against) => {
                runs[against.as_ref().unwrap_or(&it.with)].get(over.as_ref().unwrap_or(&it.figure))
            }
        };
        let value =
            runs[&it.with].get(&it.figure).zip(divisor).map(|(value, divisor)| value / divisor);
        let range = it.min.unwrap_or(f64::NEG_INFINITY)..=it.max.unwrap_or(f64::INFINITY);
        Verdict {
            expectation: it.clone(),
            value,
            holds: value.is_some_and(|value| range.contains(&value)),
        }
    };
    Ok(scenario.expect.iter().map(judge).collect())
}
