//! The jobs of `flaneur run`, `compare`, `sweep` and `calibrate`.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{anyhow, ensure};
use flaneur_file::{FileError, read_bytes};
use flaneur_sim::Scenario;
use flaneur_study::{Axis, Calibrated, ComparisonFiles, Grid, Recording, Sweep, SweepOptions};
use pyo3::prelude::*;
use serde_json::{Value, json};

use crate::job;
use crate::results::{Calibration, Comparison, Run};
use crate::setup::Setup;

#[pyfunction]
pub fn run(
    py: Python,
    setup: Setup,
    output_flags: Vec<OsString>,
    rate: Option<f64>,
    resume: Option<PathBuf>,
) -> PyResult<Run> {
    job::run(py, move |monitor| {
        let (scenario, outputs) = (&setup.scenario, flaneur::flags::outputs(&output_flags)?);
        let mut recording = rate.map(Recording::new).transpose()?;
        let mut files = outputs.create(scenario)?;
        let (city, options) = setup.prepare(monitor)?;
        monitor.begin("Placing people")?;
        let refuse = |cause: String| FileError::new(scenario.origin(), cause);
        let simulation = flaneur_pipeline::simulate(city, &options);
        let run = flaneur_study::Run::new(simulation.map_err(|it| refuse(it.to_string()))?);
        let mut run = match &resume {
            Some(path) => files.resume(run, path, &read_bytes(path)?)?.0,
            None => run.measuring().map_err(|it| refuse(it.to_string()))?,
        };
        ensure!(run.is_measured(), "this run was saved without measurements");
        if run.is_walked_again() {
            monitor.warn(
                "another version of Flaneur saved this run, so it was simulated again".into(),
            );
        }

        monitor.begin("Walking")?;
        let mut watch = |run: &flaneur_study::Run| {
            recording.iter_mut().for_each(|it| it.record(run.simulation()));
            monitor.advance(run.simulation().time(), run.longest());
            monitor.check()
        };
        watch(&run)?;
        files.try_play(&mut run, watch)?;
        monitor.begin("Writing")?;
        let figures = run.figures();
        files.finish(&run, Some(&figures))?;
        let mut summary = json!(run.simulation().summary());
        // The command prints the figures only if it had to measure them.
        if outputs.needs_measurements()
            || scenario.has_file()
            || outputs.save.is_some()
            || resume.is_some()
        {
            summary["figures"] = json!(figures);
        }
        Ok(Run {
            run,
            recording,
            summary: summary.to_string(),
            figures: json!(figures).to_string(),
        })
    })
}

#[pyfunction]
pub fn compare(
    py: Python,
    sides: [Setup; 2],
    seeds: Vec<u64>,
    page: Option<PathBuf>,
) -> PyResult<Comparison> {
    job::run(py, move |monitor| {
        let scenarios = sides.each_ref().map(|it| &it.scenario);
        let files = page.map(|page| ComparisonFiles::create(scenarios, &page, None)).transpose()?;
        let sides = [sides[0].prepare(monitor)?, sides[1].prepare(monitor)?];
        monitor.begin("Walking")?;
        let (mut done, seconds) = (0.0, flaneur_study::Comparison::TOWN_SECONDS);
        let comparison = flaneur_study::Comparison::run_with(sides, &seeds, seconds, |_, run| {
            while !run.is_over() {
                run.tick();
                monitor.advance(
                    done + run.simulation().time() / run.longest(),
                    2.0 * seeds.len() as f64,
                );
                monitor.check()?;
            }
            done += 1.0;
            anyhow::Ok(())
        })?;
        files.into_iter().try_for_each(|it| it.finish(&comparison))?;
        Ok(Comparison(comparison))
    })
}

/// Returns each variant's values, finished runs, failed runs and estimates as JSON.
#[pyfunction]
pub fn sweep(
    py: Python,
    setup: Setup,
    seeds: Vec<u64>,
    axes: Vec<String>,
    folder: PathBuf,
    output_flags: Vec<OsString>,
    jobs: Option<usize>,
) -> PyResult<String> {
    job::run(py, move |monitor| {
        let mut options = SweepOptions::new(folder, seeds);
        let axes: Result<Vec<Axis>, String> = axes.iter().map(|it| it.parse()).collect();
        options.grid = axes.and_then(Grid::new).map_err(|cause| anyhow!("vary: {cause}"))?;
        (options.outputs, options.jobs) = (flaneur::flags::outputs(&output_flags)?, jobs);
        options.stop = monitor.stop.clone();
        let build = |variant: &Scenario| setup.city_of_variant(variant, monitor)?.build(monitor);
        let sweep = Sweep::prepare(options, setup.scenario.clone(), build, |_| {})?;
        monitor.begin("Walking")?;
        let results = sweep.run(&|done, all| monitor.advance(done as f64, all as f64))?.results;
        let variants = results.variants.iter().map(|it| {
            json!({"values": it.values, "finished": it.finished, "failed": it.failed, "estimates": it.estimates()})
        });
        Ok(variants.collect::<Value>().to_string())
    })
}

#[pyfunction]
pub fn calibrate(py: Python, setup: Setup, counts: PathBuf) -> PyResult<Calibration> {
    job::run(py, move |monitor| {
        let (city, options) = setup.prepare(monitor)?;
        monitor.begin("Fitting")?;
        Ok(Calibration {
            calibrated: Calibrated::fit(city, &options, &counts)?,
            input: setup.scenario,
        })
    })
}
