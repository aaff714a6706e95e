//! `flaneur run`

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, ensure};
use flaneur_plan::{AtomicFile, FileError};
use flaneur_sim::{Options, Simulation, Summary, TICK};
use flaneur_study::Trajectories;

use crate::terminal;

/// How long a town runs unless told, and how long a floor scene may take to empty, in seconds.
const TOWN_SECONDS: f64 = 60.0;
const EMPTYING_SECONDS: f64 = 3600.0;

/// A month, in seconds.
const LONGEST_RUN: f64 = 31.0 * 24.0 * 3600.0;

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
enum Backend {
    #[default]
    Cpu,
    #[value(hide = true)]
    Gpu,
}

#[derive(clap::Args, Default)]
pub struct Args {
    #[command(flatten)]
    city: super::CityArgument,
    /// People kept walking from door to door [default: to suit the city]
    #[arg(long, value_name = "N")]
    people: Option<usize>,
    #[arg(long, value_name = "N", hide = true)]
    vehicles: Option<usize>,
    /// Simulated time [default: 60, or until a floor scene is empty]
    #[arg(long, value_name = "S", allow_negative_numbers = true, value_parser = super::within(0.0..=LONGEST_RUN))]
    seconds: Option<f64>,
    /// Decides every random draw
    #[arg(long, value_name = "K", default_value_t, allow_negative_numbers = true, value_parser = seed)]
    seed: u64,
    /// Changes the speed, never the result [default: all cores]
    #[arg(long, value_name = "T", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// What steps the crowd
    #[arg(long, value_enum, default_value_t)]
    backend: Backend,
    /// Write everyone's positions, as text that PedPy opens
    #[arg(long, value_name = "FILE.txt")]
    trajectories: Option<PathBuf>,
    /// Frames a second in that file [default: 10]
    #[arg(long, value_name = "HZ", requires = "trajectories", allow_negative_numbers = true)]
    #[arg(value_parser = super::within(Trajectories::<AtomicFile>::RATES))]
    trajectory_rate: Option<f64>,
}

impl Args {
    /// A run of `city` with every default.
    pub fn of(city: &str) -> Self {
        Self { city: city.into(), ..Self::default() }
    }
}

/// Any whole number that fits 64 bits, signed or not.
fn seed(text: &str) -> Result<u64, std::num::ParseIntError> {
    text.parse().or_else(|_| text.parse().map(i64::cast_unsigned))
}

pub fn run(args: &Args, json: bool) -> anyhow::Result<()> {
    ensure!(
        args.backend == Backend::Cpu,
        "this version steps the crowd on the CPU only; leave out --backend"
    );
    ensure!(
        args.vehicles.unwrap_or(0) == 0,
        "this version simulates no vehicles; leave out --vehicles"
    );
    let threads = rayon::ThreadPoolBuilder::new().num_threads(args.threads.map_or(0, usize::from));
    let started = Instant::now();
    let summary =
        threads.build().context("cannot start the threads")?.install(|| simulate(args))?;
    if json {
        return terminal::print(serde_json::to_string(&summary)?);
    }
    let Summary { people, simulated_s, state_hash, .. } = summary;
    terminal::print(format_args!(
        "{}: {simulated_s} s simulated\n{} people set out: {} arrived, {} are walking, {} of them stuck\nstate {state_hash}",
        args.city.display(),
        people.spawned,
        people.arrived,
        people.active,
        people.stuck,
    ))?;
    terminal::note(format_args!("took {:.1} s", started.elapsed().as_secs_f64()));
    Ok(())
}

fn simulate(args: &Args) -> anyhow::Result<Summary> {
    let mut recording =
        args.trajectories.as_deref().map(|path| Recording::begin(path, args)).transpose()?;
    let city = Arc::new(super::build(&args.city)?);
    let bar = terminal::progress("Placing people");
    let mut options = Options::default();
    (options.people, options.seed) = (args.people.or(args.vehicles.map(|_| 0)), args.seed);
    let mut simulation =
        Simulation::new(city, &options).map_err(|cause| FileError::new(&*args.city, cause))?;

    let unasked = if simulation.is_endless() { TOWN_SECONDS } else { EMPTYING_SECONDS };
    let ticks = (args.seconds.unwrap_or(unasked) / TICK).round() as u64;
    bar.set_message("Walking");
    bar.set_length(ticks);
    for tick in 0.. {
        recording.iter_mut().try_for_each(|recording| recording.record(&simulation))?;
        if tick == ticks || (args.seconds.is_none() && simulation.is_finished()) {
            break;
        }
        simulation.tick();
        bar.inc(1);
    }
    recording.map(Recording::finish).transpose()?;
    Ok(simulation.summary())
}

/// A trajectory file, which takes its name only when the run is over.
struct Recording<'a> {
    path: &'a Path,
    trajectories: Trajectories<AtomicFile>,
}

impl<'a> Recording<'a> {
    fn begin(path: &'a Path, args: &Args) -> anyhow::Result<Self> {
        super::keep_apart(path, &args.city)?;
        let is_text =
            path.extension().is_none_or(|extension| extension.eq_ignore_ascii_case("txt"));
        ensure!(
            is_text,
            "{}: trajectories are written as text, so the name must end in .txt",
            path.display()
        );
        let trajectories = Trajectories::new(
            AtomicFile::create(path)?,
            args.trajectory_rate.unwrap_or(1.0 / TICK),
        );
        Ok(Self { path, trajectories: trajectories.map_err(|cause| FileError::io(path, &cause))? })
    }

    fn record(&mut self, simulation: &Simulation) -> Result<(), FileError> {
        self.trajectories.record(simulation).map_err(|cause| FileError::io(self.path, &cause))
    }

    fn finish(self) -> Result<(), FileError> {
        self.trajectories.into_inner().commit()
    }
}
