//! `flaneur compare`

use std::path::PathBuf;

use flaneur_study::{Comparison, Difference};
use serde_json::json;

use super::demand::{self, Demand, Outputs, Seeds, for_spreadsheets};
use crate::terminal;

/// A town is compared over this many seconds unless told: long enough for most trips to be made.
const TOWN_SECONDS: f64 = 900.0;

#[derive(clap::Args)]
pub struct Args {
    /// A scenario or a city
    before: PathBuf,
    /// Another scenario, or another city for the first one
    after: PathBuf,
    /// The page to write
    #[arg(short, long, value_name = "FILE.html")]
    output: PathBuf,
    /// The first and the last seed; each is run on both sides
    #[arg(long, alias = "seed", value_name = "A..B", default_value = "1..5", allow_hyphen_values = true, value_parser = demand::seeds)]
    seeds: Seeds,
    /// Write the differences too
    #[arg(long, value_name = "FILE.json|FILE.csv")]
    figures: Option<PathBuf>,
    #[command(flatten)]
    demand: Demand,
    #[command(flatten)]
    units: super::Units,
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
    let figures =
        args.figures.as_ref().map(|path| outputs.begin(path, &["json", "csv"])).transpose()?;

    let comparison = args.demand.on_threads(|| {
        let sides =
            [args.demand.stage(before, &args.units)?, args.demand.stage(after, &args.units)?];
        let bar = terminal::progress("Walking");
        bar.set_length(2 * args.seeds.0.len() as u64);
        Ok(Comparison::run(sides, &args.seeds.0, TOWN_SECONDS, &|| bar.inc(1))?)
    })?;
    let differences = comparison.differences();
    let whole = json!({"seeds": args.seeds.0, "differences": differences});
    demand::write(page, comparison.report().as_bytes())?;
    match figures {
        Some((file, "csv")) => demand::write(file, &for_spreadsheets(comparison.to_csv()))?,
        Some((file, _)) => demand::write(file, format!("{whole:#}\n").as_bytes())?,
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
