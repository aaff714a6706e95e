//! `flaneur run`

use std::path::PathBuf;
use std::time::Instant;

use anyhow::ensure;
use flaneur_file::{FileError, read_bytes};
use flaneur_sim::{Scenario, Summary, TICK};
use flaneur_study::{Figures, OutputFiles, Outputs, Run};
use serde_json::json;

use super::output_args::OutputArgs;
use super::simulation_args::SimulationArgs;
use super::values;
use crate::terminal;

const EXAMPLES: &str = "\
Examples:
  flaneur run demo --people 2000 --seconds 300 --trajectories tracks.txt
  flaneur run match.ron --set start=16:30 --report match.html";

#[derive(clap::Args, Default)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    city: super::CityArgument,
    #[command(flatten)]
    simulation_args: SimulationArgs,
    #[command(flatten)]
    wanderer_args: super::WandererArgs,

    /// The random seed [default: the scenario's, or 0]
    #[arg(long, value_name = "K", allow_negative_numbers = true, value_parser = values::seed)]
    seed: Option<u64>,
    #[command(flatten)]
    output_args: OutputArgs,
    /// Continue a saved run of the same inputs; --seconds still counts from its start
    #[arg(long, value_name = "FILE")]
    resume: Option<PathBuf>,
}

impl Args {
    /// A run of `city` with every default.
    pub fn of(city: &str) -> Self {
        Self { city: city.into(), ..Self::default() }
    }
}

pub fn run(args: &Args, json: bool) -> anyhow::Result<()> {
    let started = Instant::now();
    let (summary, figures) = args.simulation_args.on_threads(|| simulate(args))?;
    if json {
        let mut whole = json!(summary);
        if let Some(figures) = figures {
            whole["figures"] = json!(figures);
        }
        return terminal::print(whole);
    }
    terminal::print(format_args!("{}: {}", args.city.display(), as_text(&summary, figures)))?;
    terminal::note(format_args!("took {:.1} s", started.elapsed().as_secs_f64()));
    Ok(())
}

fn as_text(summary: &Summary, figures: Option<Figures>) -> String {
    let Summary { people, vehicles, collisions, simulated_s, state_hash, .. } = summary;
    let mut lines = vec![
        format!("{simulated_s} s simulated"),
        format!(
            "{} set out: {} arrived, {} walking, {} of them stuck",
            counted(people.spawned, "person", "people"),
            people.arrived,
            counted(people.active, "is", "are"),
            people.stuck
        ),
    ];
    if vehicles.spawned > 0 {
        lines.push(format!(
            "{} set out: {} arrived, {} driving, {} of them stuck; {}",
            counted(vehicles.spawned, "vehicle", "vehicles"),
            vehicles.arrived,
            counted(vehicles.active, "is", "are"),
            vehicles.stuck,
            counted(*collisions, "collision", "collisions")
        ));
    }
    let remarks = [
        (summary.boarded, "person", "people", "boarded a bus or tram"),
        (summary.alighted, "person", "people", "stepped off a bus, a tram or a train"),
        (summary.impossible, "trip", "trips", "had no route"),
        (summary.stranded, "person waits", "people wait", "for a route to open"),
        (summary.still_to_come, "person has", "people have", "not entered yet"),
        (summary.vehicles_impossible, "vehicle", "vehicles", "had no route"),
        (vehicles.diverted, "of those", "of those", "had set out, and ended as near as possible"),
        (summary.vehicles_held_back, "vehicle waits", "vehicles wait", "for room to enter"),
    ];
    for (count, singular, plural, rest) in remarks.into_iter().filter(|it| it.0 > 0) {
        lines.push(format!("{} {rest}", counted(count, singular, plural)));
    }
    let get = |name| figures.as_ref()?.get(name);
    if let Some((travel, waiting)) = get("travel_s.mean").zip(get("waiting_s.mean")) {
        lines.push(format!("a trip took {travel:.1} s on average, {waiting:.1} s of it waiting"));
    }
    lines.extend(get("clearance_s.all").map(|all| format!("all had left after {all} s")));
    lines.push(format!("state {state_hash}"));
    lines.join("\n")
}

fn counted(count: u64, singular: &str, plural: &str) -> String {
    format!("{count} {}", if count == 1 { singular } else { plural })
}

fn simulate(args: &Args) -> anyhow::Result<(Summary, Option<Figures>)> {
    let mut scenario = args.simulation_args.scenario(&args.city)?;
    scenario.seed = args.seed.unwrap_or(scenario.seed);
    let outputs = args.output_args.outputs();
    let mut files = outputs.create(&scenario)?;
    let mut run = start(args, scenario, &outputs, &mut files)?;

    let bar = terminal::progress("Walking");
    bar.set_length((run.longest() / TICK) as u64);
    files.play(&mut run, |run| bar.set_position((run.simulation().time() / TICK) as u64))?;
    bar.set_message("Writing");
    let figures = run.is_measured().then(|| run.figures());
    files.finish(&run, figures.as_ref())?;
    Ok((run.simulation().summary(), figures))
}

fn start(
    args: &Args,
    scenario: Scenario,
    outputs: &Outputs,
    files: &mut OutputFiles,
) -> anyhow::Result<Run> {
    let saved = args
        .resume
        .as_deref()
        .map(|path| read_bytes(path).map(|bytes| (path, bytes)))
        .transpose()?;
    let is_measured = outputs.needs_measurements() || scenario.has_file() || outputs.save.is_some();
    let (city, mut options) = args.simulation_args.prepare(scenario, &args.city.units)?;
    args.wanderer_args.apply(&mut options);
    let _bar = terminal::progress("Placing people");
    let simulation = flaneur_pipeline::simulate(city, &options);
    let run = Run::new(simulation.map_err(|cause| FileError::new(&*args.city, cause))?);
    let Some((path, bytes)) = saved else {
        let run = if is_measured { run.measuring() } else { Ok(run) };
        return Ok(run.map_err(|cause| FileError::new(&*args.city, cause))?);
    };
    let (run, copy) = files.resume(run, path, &bytes)?;
    if let Some((trajectories, copy)) = outputs.trajectories.as_ref().zip(copy) {
        terminal::note(format_args!(
            "{} is written again from the start; the other version's frames are in {}",
            trajectories.display(),
            copy.display()
        ));
    }
    if run.is_walked_again() {
        terminal::note(format_args!(
            "{}: another version of Flaneur saved this, so its first {:.1} s were simulated again",
            path.display(),
            run.simulation().time()
        ));
    }
    if run.is_unverified() {
        terminal::note(format_args!(
            "{}: that version made another plan of this city, so it could not be checked that the city, the scenario, the seed and the numbers are the same",
            path.display()
        ));
    }
    ensure!(
        run.is_measured() || !outputs.needs_measurements(),
        "{}: this run was saved without measurements",
        path.display()
    );
    Ok(run)
}
