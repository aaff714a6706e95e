//! `flaneur sweep`

#[cfg(feature = "mpi")]
mod cluster;
mod launcher;
mod queue;
mod results;
mod worker;

use std::path::PathBuf;

use flaneur_study::{Axis, Grid};

use super::demand::Demand;
use super::recording::Recording;
use super::values::{self, Seeds};
use queue::{Queue, Tally};
use worker::Worker;

const NOTES: &str = "\
Each run writes its own files: --report page.html gives DIR/page-seed1.html and so on.
The same command again makes only the runs that are missing. Under mpirun or srun the ranks share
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
    /// Runs at a time in each process; fewer need less memory [default: one a thread]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    jobs: Option<u16>,
    #[command(flatten)]
    demand: Demand,
    #[command(flatten)]
    wandering: super::Wandering,
    #[command(flatten)]
    recording: Recording,
}

impl Args {
    fn grid(&self) -> anyhow::Result<Grid> {
        Grid::new(self.vary.clone()).map_err(|cause| anyhow::anyhow!("--vary: {cause}"))
    }

    /// The files of one run.
    fn recording(&self, id: flaneur_study::RunId) -> Recording {
        let variant =
            if self.vary.is_empty() { String::new() } else { format!("v{}-", id.variant) };
        self.recording.tagged(&format!("{variant}seed{}", id.seed), &self.output)
    }
}

pub fn run(args: &Args, json: bool) -> anyhow::Result<()> {
    let tally = match launcher::processes() {
        None => Some(alone(args)?),
        #[cfg(feature = "mpi")]
        Some(processes) => cluster::take_part(args, processes)?,
        #[cfg(not(feature = "mpi"))]
        Some(processes) => anyhow::bail!(
            "this is one of {processes} processes, but Flaneur was built without MPI; build it with `--features mpi`"
        ),
    };
    tally.map_or(Ok(()), |tally| results::tell(args, &tally, json))
}

fn alone(args: &Args) -> anyhow::Result<Tally> {
    let worker = Worker::prepare(args)?;
    let queue = Queue::open(args, &worker)?;
    let first = queue.deal(&[worker.slots()]).concat();
    worker.work(first, &|job, outcome| queue.exchange(0, job, outcome));
    queue.close()
}
