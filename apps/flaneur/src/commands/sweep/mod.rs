//! `flaneur sweep`

mod results;

use std::path::PathBuf;
use std::sync::OnceLock;

use anyhow::anyhow;
use flaneur_sim::{Options, Scenario};
use flaneur_study::{Axis, Grid, Sweep, SweepOptions};

use super::output_args::OutputArgs;
use super::simulation_args::SimulationArgs;
use super::values::{self, Seeds};
use crate::terminal;

const NOTES: &str = "\
Each run writes its own files: --report page.html gives DIR/page-seed1.html and so on.
Repeating the command runs only what is missing. Under mpirun or srun the ranks share
the runs, if Flaneur was built with the feature `mpi`.

Examples:
  flaneur sweep demo --seeds 1..5 --vary people=500,1000 -o runs";

#[derive(clap::Args)]
#[command(after_help = NOTES)]
pub struct Args {
    #[command(flatten)]
    city: super::CityArgument,
    /// The first and the last seed
    #[arg(long, alias = "seed", value_name = "A..B", allow_hyphen_values = true, value_parser = values::seeds)]
    seeds: Seeds,
    /// The folder for runs.csv, summary.csv and failed.csv
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// Try a field at several values, such as people=500,1000 or groups=0..0.5:0.1. Several fields
    /// make a grid
    #[arg(long, value_name = "KEY=A,B,...")]
    vary: Vec<Axis>,
    /// Runs at a time in each process; fewer need less memory [default: one per thread]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    jobs: Option<u16>,
    #[command(flatten)]
    simulation_args: SimulationArgs,
    #[command(flatten)]
    wanderer_args: super::WandererArgs,
    #[command(flatten)]
    output_args: OutputArgs,
}

pub fn run(args: &Args, json: bool) -> anyhow::Result<()> {
    let prepare =
        || args.simulation_args.on_threads(|| prepare(args)).map_err(|error| format!("{error:#}"));
    // The bar appears with the first run, after those of the cities that are built.
    let bar = OnceLock::new();
    let progress =
        |done, all| terminal::counter(bar.get_or_init(|| terminal::progress("Walking")))(done, all);
    let outcome = Sweep::launch(prepare, &progress)?;
    drop(bar);
    outcome.map_or(Ok(()), |outcome| results::print(args, &outcome, json))
}

fn prepare(args: &Args) -> anyhow::Result<Sweep> {
    let mut options = SweepOptions::new(&args.output, args.seeds.0.clone());
    options.grid = Grid::new(args.vary.clone()).map_err(|cause| anyhow!("--vary: {cause}"))?;
    (options.outputs, options.jobs) = (args.output_args.outputs(), args.jobs.map(usize::from));
    options.simulate = |city, options| {
        flaneur_pipeline::simulate(city, options).map_err(|error| format!("{:#}", anyhow!(error)))
    };
    let (base, backend) =
        (args.simulation_args.scenario(&args.city)?, args.simulation_args.backend()?);
    let build = |scenario: &Scenario| {
        Ok(super::simulation_args::prepare(scenario.clone(), &args.city.units)?.0)
    };
    let configure = |options: &mut Options| {
        options.backend = backend.clone();
        args.wanderer_args.apply(options);
    };
    // Variants are applied as overrides, so their errors name `--set`.
    Sweep::prepare(options, base, build, configure).map_err(|error: anyhow::Error| {
        anyhow!(format!("{error:#}").replacen("--set ", "--vary ", 1))
    })
}
