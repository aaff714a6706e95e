//! `flaneur compare`

use std::path::{Path, PathBuf};

use flaneur_study::{Comparison, ComparisonFiles, Difference};

use super::output_args::OutputArgs;
use super::simulation_args::SimulationArgs;
use super::values::{self, Seeds};
use crate::terminal;

const NOTES: &str = "\
Each run writes its own files: --report page.html gives page-before-seed1.html and so on.

Examples:
  flaneur compare before.ron after.ron --seeds 1..10 -o redesign.html";

#[derive(clap::Args)]
#[command(after_help = NOTES, mut_arg("figures", |flag| flag.help("Write the differences as a table")))]
#[command(mut_arg("footfall", |flag| flag.help("Write a GIS layer of the changes on each street and path")))]
pub struct Args {
    /// A scenario or a city
    before: PathBuf,
    /// Another scenario, or another city for the first one
    after: PathBuf,
    /// The page to write
    #[arg(short, long, value_name = "FILE.html")]
    output: PathBuf,
    /// The first and the last seed; each is run on both sides
    #[arg(long, alias = "seed", value_name = "A..B", default_value = "1..5", allow_hyphen_values = true, value_parser = values::seeds)]
    seeds: Seeds,
    #[command(flatten)]
    simulation_args: SimulationArgs,
    #[command(flatten)]
    units: super::Units,
    #[command(flatten)]
    output_args: OutputArgs,
}

pub fn run(args: &Args, json: bool) -> anyhow::Result<()> {
    let [mut before, mut after] =
        [args.simulation_args.scenario(&args.before)?, args.simulation_args.scenario(&args.after)?];
    if !after.has_file() {
        after = before.on_city(&args.after);
    } else if !before.has_file() {
        before = after.on_city(&args.before);
    }
    let mut outputs = args.output_args.outputs();
    let figures = outputs.figures.take();
    let mut files = ComparisonFiles::create([&before, &after], &args.output, figures.as_deref())?;
    if let Some(path) = outputs.footfall.take() {
        files = files.with_footfall(&path)?;
    }

    let comparison = args.simulation_args.on_threads(|| {
        let sides = [
            args.simulation_args.prepare(before, &args.units)?,
            args.simulation_args.prepare(after, &args.units)?,
        ];
        let bar = terminal::progress("Walking");
        bar.set_length(2 * args.seeds.0.len() as u64);
        let folder = args.output.parent().unwrap_or(Path::new(""));
        Comparison::run_with(sides, &args.seeds.0, Comparison::TOWN_SECONDS, |side, run| {
            let options = run.simulation().options();
            let tag = format!("{}-seed{}", ["before", "after"][side], options.seed);
            let mut files = outputs.tagged(&tag, folder).create(&options.scenario)?;
            files.play(run, |_| {})?;
            bar.inc(1);
            Ok(files.finish(run, None)?)
        })
    })?;
    files.finish(&comparison)?;
    if json {
        return terminal::print(comparison.to_json());
    }
    let differences = comparison.differences();
    let is_zero = |it: &Difference| [it.before, it.after] == [0.0; 2];
    let has_walks = !differences.iter().any(|it| it.figure == "paired.trips" && is_zero(it));
    let is_shown = |it: &&Difference| {
        it.figure.starts_with("paired.vehicles.")
            || (it.figure.starts_with("paired.") && (has_walks || !is_zero(it)))
    };
    for Difference { figure, before, after, change, .. } in differences.iter().filter(is_shown) {
        let interval = change.interval.map(|[low, high]| format!(" ({low:+.1} to {high:+.1})"));
        terminal::print(format_args!(
            "{figure}: {before:.1} -> {after:.1}, {:+.1}{}",
            change.mean,
            interval.unwrap_or_default()
        ))?;
    }
    terminal::print(format_args!("wrote {}", args.output.display()))
}
