//! `flaneur compare`

use std::path::{Path, PathBuf};

use flaneur_study::{Comparison, Difference};
use serde_json::json;

use super::demand::Demand;
use super::outputs::{self, Outputs, for_spreadsheets};
use super::recording::Recording;
use super::values::{self, Seeds};
use crate::terminal;

/// The default length of a town's runs, in seconds: long enough for most trips to finish.
const TOWN_SECONDS: f64 = 900.0;

const NOTES: &str = "\
Each run writes its own files: --report page.html gives page-before-seed1.html and so on.

Examples:
  flaneur compare before.ron after.ron --seeds 1..10 -o redesign.html";

#[derive(clap::Args)]
#[command(after_help = NOTES, mut_arg("figures", |flag| flag.help("Write the differences too")))]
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
    demand: Demand,
    #[command(flatten)]
    units: super::Units,
    #[command(flatten)]
    recording: Recording,
}

pub fn run(args: &Args, json: bool) -> anyhow::Result<()> {
    let [mut before, mut after] =
        [args.demand.scenario(&args.before)?, args.demand.scenario(&args.after)?];
    if !after.has_file() {
        after = before.on_city(&args.after);
    } else if !before.has_file() {
        before = after.on_city(&args.before);
    }
    let mut outputs = Outputs::apart_from([&before, &after]);
    let (page, _) = outputs.begin(&args.output, &["html", "htm"])?;
    let mut recording = args.recording.clone();
    let figures =
        recording.figures.take().map(|path| outputs.begin(&path, &["json", "csv"])).transpose()?;

    let comparison = args.demand.on_threads(|| {
        let sides =
            [args.demand.stage(before, &args.units)?, args.demand.stage(after, &args.units)?];
        let bar = terminal::progress("Walking");
        bar.set_length(2 * args.seeds.0.len() as u64);
        let folder = args.output.parent().unwrap_or(Path::new(""));
        Comparison::run_with(sides, &args.seeds.0, TOWN_SECONDS, |side, run| {
            let options = run.simulation().options();
            let tag = format!("{}-seed{}", ["before", "after"][side], options.seed);
            let mut files = recording.tagged(&tag, folder).begin(&options.scenario)?;
            files.play(run, |_| {})?;
            bar.inc(1);
            Ok(files.finish(run, None)?)
        })
    })?;
    let differences = comparison.differences();
    let whole = json!({"seeds": args.seeds.0, "differences": differences});
    outputs::write(page, comparison.report().as_bytes())?;
    match figures {
        Some((file, "csv")) => outputs::write(file, &for_spreadsheets(comparison.to_csv()))?,
        Some((file, _)) => outputs::write(file, format!("{whole:#}\n").as_bytes())?,
        None => {}
    }
    if json {
        return terminal::print(whole);
    }
    for Difference { figure, before, after, change, .. } in
        differences.iter().filter(|it| it.figure.starts_with("paired."))
    {
        let interval = change.interval.map(|[low, high]| format!(" ({low:+.1} to {high:+.1})"));
        terminal::print(format_args!(
            "{figure}: {before:.1} -> {after:.1}, {:+.1}{}",
            change.mean,
            interval.unwrap_or_default()
        ))?;
    }
    terminal::print(format_args!("wrote {}", args.output.display()))
}
