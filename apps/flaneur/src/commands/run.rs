//! `flaneur run`

use std::path::PathBuf;
use std::time::Instant;

use anyhow::ensure;
use flaneur_plan::{AtomicFile, FileError, read_bytes};
use flaneur_sim::{Scenario, Summary, TICK};
use flaneur_study::{Figures, Format, Run, Trajectories};
use serde_json::json;

use super::demand::{self, Demand, Outputs, for_spreadsheets};
use crate::terminal;

#[derive(clap::Args, Default)]
pub struct Args {
    #[command(flatten)]
    city: super::CityArgument,
    #[command(flatten)]
    demand: Demand,
    #[command(flatten)]
    wandering: super::Wandering,

    /// Decides every random draw [default: the scenario's, or 0]
    #[arg(long, value_name = "K", allow_negative_numbers = true, value_parser = demand::seed)]
    seed: Option<u64>,
    /// Write everyone's positions, as text that PedPy opens or as Parquet
    #[arg(long, value_name = "FILE.txt|FILE.parquet")]
    trajectories: Option<PathBuf>,
    /// Frames a second in that file [default: 10]
    #[arg(long, value_name = "HZ", requires = "trajectories", allow_negative_numbers = true)]
    #[arg(value_parser = super::within(Trajectories::<AtomicFile>::RATES))]
    trajectory_rate: Option<f64>,
    /// Write a page with maps, flows, times and the worst spots
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// Write the report's numbers
    #[arg(long, value_name = "FILE.json|FILE.csv")]
    figures: Option<PathBuf>,
    /// Write a row for each completed trip
    #[arg(long, value_name = "FILE.csv")]
    trips: Option<PathBuf>,
    /// Save the run as it is at the end, to resume it
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Go on from a saved run of the same inputs; --seconds still counts from its start
    #[arg(long, value_name = "FILE")]
    resume: Option<PathBuf>,
}

impl Args {
    /// A run of `city` with every default.
    pub fn of(city: &str) -> Self {
        Self { city: city.into(), ..Self::default() }
    }

    fn asks_for_measures(&self) -> bool {
        [&self.report, &self.figures, &self.trips].iter().any(|path| path.is_some())
    }
}

pub fn run(args: &Args, json: bool) -> anyhow::Result<()> {
    let started = Instant::now();
    let (summary, figures) = args.demand.on_threads(|| simulate(args))?;
    if json {
        let mut whole = json!(summary);
        if let Some(figures) = figures {
            whole["figures"] = json!(figures);
        }
        return terminal::print(whole);
    }
    terminal::print(format_args!("{}: {}", args.city.display(), in_words(&summary, figures)))?;
    terminal::note(format_args!("took {:.1} s", started.elapsed().as_secs_f64()));
    Ok(())
}

fn in_words(summary: &Summary, figures: Option<Figures>) -> String {
    let Summary { people, vehicles, collisions, simulated_s, state_hash, .. } = summary;
    let mut lines = vec![
        format!("{simulated_s} s simulated"),
        format!(
            "{} people set out: {} arrived, {} are walking, {} of them stuck",
            people.spawned, people.arrived, people.active, people.stuck
        ),
    ];
    if vehicles.spawned > 0 {
        lines.push(format!(
            "{} vehicles set out: {} arrived, {} are driving, {} of them stuck; {collisions} collisions",
            vehicles.spawned, vehicles.arrived, vehicles.active, vehicles.stuck
        ));
    }
    let troubles = [
        (summary.boarded, "people boarded a bus or tram"),
        (summary.alighted, "people stepped off one"),
        (summary.impossible, "trips had no way"),
        (summary.stranded, "people wait for a way to open"),
        (summary.still_to_come, "people have not entered yet"),
        (summary.vehicles_impossible, "vehicles had no way"),
        (summary.vehicles_held_back, "vehicles wait for room to enter"),
    ];
    lines.extend(
        troubles
            .iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, words)| format!("{count} {words}")),
    );
    let get = |name| figures.as_ref()?.get(name);
    if let Some((travel, waiting)) = get("travel_s.mean").zip(get("waiting_s.mean")) {
        lines.push(format!("a trip took {travel:.1} s on average, {waiting:.1} s of it waiting"));
    }
    lines.extend(get("clearance_s.all").map(|all| format!("all had left after {all} s")));
    lines.push(format!("state {state_hash}"));
    lines.join("\n")
}

/// The files that are to be written, begun.
struct Files {
    trajectories: Option<(PathBuf, Trajectories<AtomicFile>)>,
    report: Option<AtomicFile>,
    /// With its ending.
    figures: Option<(AtomicFile, &'static str)>,
    trips: Option<AtomicFile>,
    save: Option<AtomicFile>,
}

impl Files {
    fn begin(args: &Args, scenario: &Scenario) -> anyhow::Result<Self> {
        let mut outputs = Outputs::apart_from([scenario]);
        let mut begin = |path: &Option<PathBuf>, endings| {
            path.as_ref().map(|path| outputs.begin(path, endings)).transpose()
        };
        let record = |(file, ending): (AtomicFile, &str)| {
            let (path, format) = (
                file.path().to_owned(),
                if ending == "txt" { Format::Text } else { Format::Parquet },
            );
            let trajectories =
                Trajectories::new(file, format, args.trajectory_rate.unwrap_or(1.0 / TICK));
            trajectories.map_err(|cause| FileError::io(&path, &cause)).map(|it| (path, it))
        };
        Ok(Self {
            trajectories: begin(&args.trajectories, &["txt", "parquet"])?
                .map(record)
                .transpose()?,
            report: begin(&args.report, &["html", "htm"])?.map(|(file, _)| file),
            figures: begin(&args.figures, &["json", "csv"])?,
            trips: begin(&args.trips, &["csv"])?.map(|(file, _)| file),
            save: begin(&args.save, &[])?.map(|(file, _)| file),
        })
    }

    fn record(&mut self, run: &Run) -> Result<(), FileError> {
        let Some((path, trajectories)) = &mut self.trajectories else { return Ok(()) };
        trajectories.record(run.simulation()).map_err(|cause| FileError::io(&*path, &cause))
    }

    fn finish(self, run: &Run, figures: Option<&Figures>) -> anyhow::Result<()> {
        if let Some((path, trajectories)) = self.trajectories {
            trajectories.finish().map_err(|cause| FileError::io(path, &cause))?.commit()?;
        }
        if let Some(file) = self.report {
            demand::write(file, run.report().unwrap_or_default().as_bytes())?;
        }
        if let Some(((file, ending), figures)) = self.figures.zip(figures) {
            let as_json = || format!("{:#}\n", json!(figures)).into_bytes();
            demand::write(
                file,
                &if ending == "csv" { for_spreadsheets(figures.to_csv()) } else { as_json() },
            )?;
        }
        if let Some(file) = self.trips {
            demand::write(file, &for_spreadsheets(run.trips_csv().unwrap_or_default()))?;
        }
        self.save.map_or(Ok(()), |file| Ok(demand::write(file, &run.save())?))
    }
}

fn simulate(args: &Args) -> anyhow::Result<(Summary, Option<Figures>)> {
    let mut scenario = args.demand.scenario(&args.city)?;
    scenario.seed = args.seed.unwrap_or(scenario.seed);
    let mut files = Files::begin(args, &scenario)?;
    let mut run = start(args, scenario)?;

    let bar = terminal::progress("Walking");
    bar.set_length((run.longest() / TICK) as u64);
    files.record(&run)?;
    while !run.is_over() {
        run.tick();
        files.record(&run)?;
        bar.set_position((run.simulation().time() / TICK) as u64);
    }
    bar.set_message("Writing");
    let figures = run.is_measured().then(|| run.figures());
    files.finish(&run, figures.as_ref())?;
    Ok((run.simulation().summary(), figures))
}

fn start(args: &Args, scenario: Scenario) -> anyhow::Result<Run> {
    let saved = args
        .resume
        .as_deref()
        .map(|path| read_bytes(path).map(|bytes| (path, bytes)))
        .transpose()?;
    let is_measured = args.asks_for_measures() || scenario.has_file() || args.save.is_some();
    let (city, mut options) = args.demand.stage(scenario, &args.city.units)?;
    args.wandering.apply(&mut options);
    let _bar = terminal::progress("Placing people");
    let simulation = flaneur_pipeline::simulate(city, &options);
    let run = Run::new(simulation.map_err(|cause| FileError::new(&*args.city, cause))?);
    let Some((path, bytes)) = saved else {
        let run = if is_measured { run.measuring() } else { Ok(run) };
        return Ok(run.map_err(|cause| FileError::new(&*args.city, cause))?);
    };
    let run = run.resume(&bytes).map_err(|cause| FileError::new(path, cause))?;
    ensure!(
        run.is_measured() || !args.asks_for_measures(),
        "{}: this run was saved without measurements",
        path.display()
    );
    Ok(run)
}
