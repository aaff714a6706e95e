//! Fits a scenario's daily demand to the people and vehicles that were counted in its streets.
//!
//! Nobody is simulated. A sample of the demand's trips is routed once, which tells which trips add
//! to which count. The [fit](fit) then only changes the weights of those trips.

mod agreement;
mod fit;
mod sites;

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use flaneur_city::City;
use flaneur_file::{FileError, Place};
use flaneur_geom::polyline;
use flaneur_sim::scenario::{Calibration, Count, Daily, Factors};
use flaneur_sim::{Assignment, Options, SampledTrip, Scenario, Timing};
use glam::{DVec2, IVec2};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

pub use agreement::Agreement;
pub(crate) use agreement::geh;
use fit::{Flow, Observation, Prior, Solution};
use sites::{Site, SiteIndex};

/// The number of people's trips that are routed.
const SAMPLE: usize = 60_000;
/// The sites are left out of the fit in this many groups, one after another.
const FOLDS: usize = 5;
const HOUR: f64 = 3600.0;
const DAY: f64 = 24.0 * HOUR;

/// A count, and what the model gives for it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FittedCount {
    /// The count.
    pub count: Count,
    /// The middle of its site, in the city's metres.
    pub at: DVec2,
    /// The model's number before the fit.
    pub before: f64,
    /// Its number after the fit.
    pub fitted: f64,
    /// Its number after a fit to other sites only; `None` if there is no other site.
    pub left_out: Option<f64>,
}

impl FittedCount {
    /// The GEH statistic of the fitted flow an hour. Under 5 is a good match.
    pub fn geh(&self) -> f64 {
        geh(self.hourly(self.fitted))
    }

    /// A modelled number and the counted one, both as flows an hour.
    pub(crate) fn hourly(&self, modelled: f64) -> [f64; 2] {
        let [start, end] = self.count.period;
        [modelled, self.count.count].map(|it| it * HOUR / (end - start))
    }
}

/// A scenario whose demand was fitted to counts.
pub struct Calibrated {
    pub(crate) city: Arc<City>,
    pub(crate) options: Options,
    counts: Vec<FittedCount>,
}

impl Calibrated {
    /// Fits the scenario of `options` to the counts of a CSV file. An earlier calibration is
    /// replaced for each mode that was counted. Fails if the file or the scenario is faulty, or a
    /// count lies where nobody can pass.
    pub fn fit(city: Arc<City>, options: &Options, counts: &Path) -> Result<Self, FileError> {
        Self::fit_to(city, options, Count::read_all(counts)?, |line, cause| {
            FileError::at(counts, Place::Line(line), cause)
        })
    }

    /// Like [`fit`](Self::fit), to the scenario's own `counts`. Fails if it has none.
    pub fn fit_to_own_counts(city: Arc<City>, options: &Options) -> Result<Self, FileError> {
        let (counts, origin) = (options.scenario.listed_counts(), options.scenario.origin());
        if counts.is_empty() {
            return Err(FileError::new(
                origin,
                "there are no counts to calibrate to; name a table of them, or list `counts` in the scenario",
            ));
        }
        Self::fit_to(city, options, counts, |number, cause| {
            FileError::at(&origin, Place::Part(format!("count {number}")), cause)
        })
    }

    fn fit_to(
        city: Arc<City>,
        options: &Options,
        counts: Vec<Count>,
        error_at: impl Fn(usize, String) -> FileError,
    ) -> Result<Self, FileError> {
        let site = |count: Count| match Site::of(&count, &city) {
            Ok(site) => Ok((count, site)),
            Err(cause) => Err(error_at(count.line, format!("{:?}: {cause}", count.name))),
        };
        let all: Vec<_> = counts.into_iter().map(site).collect::<Result<_, _>>()?;
        let (of_vehicles, of_people): (Vec<_>, Vec<_>) =
            all.into_iter().partition(|it| it.0.is_of_vehicles);

        let refuse = |cause: String| FileError::new(options.scenario.origin(), cause);
        let mut options = options.clone();
        let scenario = Arc::make_mut(&mut options.scenario);
        let earlier = std::mem::take(&mut scenario.calibration);
        // Naming the vehicles' demand must not take the people from a map that has them by default.
        let names_people =
            scenario.people.is_some() || !scenario.sources.is_empty() || scenario.table.is_some();
        let has_default_people =
            city.projection().is_some() && !names_people && scenario.vehicles.is_none();
        if !of_people.is_empty() || has_default_people {
            (options.people, scenario.people) = (None, None);
            scenario.daily.get_or_insert_with(Daily::default);
        }
        if !of_vehicles.is_empty() && !scenario.traffic.is_empty() {
            let cause =
                "counts of vehicles cannot be fitted beside the flows of `traffic`; remove those";
            return Err(refuse(cause.into()));
        }
        let assignment =
            Assignment::new(Arc::clone(&city), &options).map_err(|it| refuse(it.to_string()))?;
        let (mut calibration, mut counts): (Calibration, _) = (earlier, Vec::new());
        for (own, is_of_vehicles) in [(of_people, false), (of_vehicles, true)] {
            if own.is_empty() {
                continue;
            }
            let (factors, fitted) = fit_mode(&assignment, own, is_of_vehicles);
            counts.extend(fitted);
            if is_of_vehicles {
                (options.vehicles, Arc::make_mut(&mut options.scenario).vehicles) = (None, None);
                calibration.vehicles = Some(factors);
            } else {
                calibration.people = Some(factors);
            }
        }
        Arc::make_mut(&mut options.scenario).calibration = calibration;
        Ok(Self { city, options, counts })
    }

    /// The scenario, with its calibration.
    pub fn scenario(&self) -> &Scenario {
        &self.options.scenario
    }

    /// The report as a self-contained HTML page.
    pub fn report(&self) -> String {
        crate::page::calibration(self)
    }

    /// The counts of people, and then those of vehicles.
    pub fn counts(&self) -> &[FittedCount] {
        &self.counts
    }

    /// The agreement with the counts of people or of vehicles: before the fit, after it, and at
    /// sites that were left out. Each is `None` if there are no such counts.
    pub fn agreement(&self, of_vehicles: bool) -> [Option<Agreement>; 3] {
        let own = || self.counts.iter().filter(|it| it.count.is_of_vehicles == of_vehicles);
        let stages: [fn(&FittedCount) -> Option<f64>; 3] =
            [|it| Some(it.before), |it| Some(it.fitted), |it| it.left_out];
        stages.map(|modelled| {
            Agreement::of(
                &own().filter_map(|it| Some(it.hourly(modelled(it)?))).collect::<Vec<_>>(),
            )
        })
    }
}

/// The hours of the day that a period touches, each with the share of it that lies in the period.
fn hours_of([start, end]: [f64; 2]) -> impl Iterator<Item = (usize, f64)> {
    let [start, end] = [start / HOUR, end / HOUR];
    let share = move |hour: usize| end.min(hour as f64 + 1.0) - start.max(hour as f64);
    (start as usize..end.ceil() as usize).map(move |hour| (hour % 24, share(hour)))
}

/// Numbers the different values from zero, in the order in which they first come.
fn numbered<T: PartialEq>(values: impl Iterator<Item = T>) -> (Vec<T>, Vec<usize>) {
    let mut different = Vec::new();
    let number = |value| {
        different.iter().rposition(|it| *it == value).unwrap_or_else(|| {
            different.push(value);
            different.len() - 1
        })
    };
    let numbers = values.map(number).collect();
    (different, numbers)
}

/// The cells that a path leads through.
fn cells_along(path: &[DVec2]) -> Vec<IVec2> {
    let points = polyline::segments(path).flat_map(|[a, b]| {
        let steps = (2.0 * a.distance(b) / Factors::CELL).ceil();
        (0..steps as u32).map(move |step| a.lerp(b, f64::from(step) / steps))
    });
    let mut cells: Vec<IVec2> = points.map(Factors::cell_of).collect();
    cells.sort_unstable_by_key(|cell| cell.to_array());
    cells.dedup();
    cells
}

/// Fits the trips of people, or those of vehicles.
fn fit_mode(
    assignment: &Assignment,
    counts: Vec<(Count, Site)>,
    of_vehicles: bool,
) -> (Factors, Vec<FittedCount>) {
    let (sites, site_of) = numbered(counts.iter().map(|it| it.1));
    let index = SiteIndex::new(&sites);
    let observe = |path: &[DVec2]| (index.passed_by(path), cells_along(path));
    let hours: BTreeSet<usize> =
        counts.iter().flat_map(|it| hours_of(it.0.period)).map(|it| it.0).collect();
    let (trips, usual) = match of_vehicles {
        true => assignment.drives(observe),
        false => (assignment.walks(&Vec::from_iter(hours), SAMPLE, observe), [1.0; 24]),
    };

    let ends = assignment.trip_ends(of_vehicles).into_iter();
    let cells: BTreeSet<[i32; 2]> = ends.map(|at| Factors::cell_of(at).to_array()).collect();
    let cells: Vec<IVec2> = cells.into_iter().map(IVec2::from).collect();
    let cell_numbers: FxHashMap<IVec2, u32> = cells.iter().copied().zip(0..).collect();
    let mut passing = vec![Vec::new(); sites.len()];
    let mut through = vec![0; cells.len()];
    for SampledTrip { timing, observed: (sites, crossed) } in &trips {
        sites.iter().for_each(|&(site, passes)| passing[site].push((timing, passes)));
        let known = crossed.iter().filter_map(|cell| cell_numbers.get(cell));
        known.for_each(|&cell| through[cell as usize] += 1);
    }
    let observations: Vec<Observation> = (counts.par_iter().zip(&site_of))
        .map(|((count, _), &site)| observation(count, &passing[site], &cell_numbers))
        .collect();

    // Sites at one place, such as the two directions of a street, are left out together.
    let (places, place_of) = numbered(counts.iter().map(|it| it.1.middle()));
    let (prior, folds) = (Prior::new(&cells, &through), FOLDS.min(places.len()));
    let fit_without = |fold: usize| {
        let kept = observations.iter().zip(&place_of).filter(|it| it.1 % folds != fold);
        prior.fit(&kept.map(|it| it.0).collect::<Vec<_>>())
    };
    let mut solutions: Vec<Solution> = (0..=folds).into_par_iter().map(fit_without).collect();
    let (solution, before) = (solutions.remove(folds), prior.mean());
    let fitted = counts.into_iter().zip(&observations).zip(&place_of);
    let fitted = fitted.map(|(((count, site), observation), place)| FittedCount {
        count,
        at: site.middle(),
        before: before.predict(observation),
        fitted: solution.predict(observation),
        left_out: (folds > 1).then(|| solutions[place % folds].predict(observation)),
    });
    (factors(&solution, usual, &cells), fitted.collect())
}

/// The demand that adds to a count. `passing` holds the trips past its site, and how often each is
/// counted.
fn observation(
    count: &Count,
    passing: &[(&Timing, f64)],
    cells: &FxHashMap<IVec2, u32>,
) -> Observation {
    let (mut fixed, mut flows, [start, end]) = (0.0, Vec::new(), count.period);
    for &(timing, passes) in passing {
        match timing {
            Timing::Fixed { times, each } => {
                let within =
                    times.iter().filter(|&time| (time - start).rem_euclid(DAY) < end - start);
                fixed += passes * each * within.count() as f64;
            }
            Timing::Hourly { ends, rates } => {
                let cells = ends.map(|at| cells[&Factors::cell_of(at)]);
                flows.extend(hours_of(count.period).map(|(hour, share)| Flow {
                    cells,
                    hour: hour as u8,
                    trips: rates[hour] * (share * passes) as f32,
                }));
            }
        }
    }
    Observation { count: count.count, fixed, flows }
}

/// A solution as a scenario states it. `usual` holds the values that its hours' factors multiply.
fn factors(solution: &Solution, usual: [f64; 24], cells: &[IVec2]) -> Factors {
    /// A cell whose factors are all this close to 1 is left out.
    const NEGLIGIBLE: f64 = 0.01;
    let rounded = |value: f64| format!("{value:.2e}").parse().unwrap_or(value);
    let hours = solution.hours.iter().zip(usual).map(|(factor, usual)| rounded(factor * usual));
    let changed = cells.iter().zip(&solution.cells);
    let changed =
        changed.filter(|(_, factors)| factors.iter().any(|it| (it - 1.0).abs() > NEGLIGIBLE));
    let middle = |cell: &IVec2| (cell.as_dvec2() + 0.5) * Factors::CELL;
    Factors::new(
        hours.collect(),
        changed.map(|(cell, factors)| (middle(cell), factors.map(rounded))),
    )
}
