//! `flaneur sweep`

use std::path::PathBuf;

use flaneur_plan::FileError;
use flaneur_study::Sweep;
use serde_json::{Map, json};

use super::demand::{self, Demand, Outputs, Seeds, for_spreadsheets};
use crate::terminal;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    city: super::CityArgument,
    /// The first and the last seed
    #[arg(long, value_name = "A..B", allow_hyphen_values = true, value_parser = demand::seeds)]
    seeds: Seeds,
    /// The folder for runs.csv and summary.csv
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    #[command(flatten)]
    demand: Demand,
}

pub fn run(args: &Args, json: bool) -> anyhow::Result<()> {
    let scenario = args.demand.scenario(&args.city)?;
    let mut outputs = Outputs::apart_from([&scenario]);
    let (city, options) =
        args.demand.on_threads(|| args.demand.stage(scenario, &args.city.units))?;
    std::fs::create_dir_all(&args.output).map_err(|cause| FileError::io(&args.output, &cause))?;
    let (runs, _) = outputs.begin(&args.output.join("runs.csv"), &[])?;
    let (summary, _) = outputs.begin(&args.output.join("summary.csv"), &[])?;

    let sweep = args.demand.on_threads(|| {
        let bar = terminal::progress("Walking");
        bar.set_length(args.seeds.0.len() as u64);
        let sweep = Sweep::run(&city, &options, &args.seeds.0, &|| bar.inc(1));
        Ok(sweep.map_err(|cause| FileError::new(&*args.city, cause))?)
    })?;
    demand::write(runs, &sweep.runs_csv())?;
    demand::write(summary, &for_spreadsheets(sweep.summary_csv()))?;
    if json {
        let figures: Map<_, _> =
            sweep.estimates().into_iter().map(|(name, it)| (name.to_owned(), json!(it))).collect();
        return terminal::print(json!({"runs": args.seeds.0.len(), "figures": figures}));
    }
    terminal::print(format_args!(
        "{} runs; wrote runs.csv and summary.csv in {}",
        args.seeds.0.len(),
        args.output.display()
    ))
}
