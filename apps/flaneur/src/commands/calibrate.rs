//! `flaneur calibrate`

use std::path::PathBuf;

use flaneur_sim::Scenario;
use flaneur_study::{Agreement, Calibrated, CalibrationFiles, FittedCount};
use serde_json::json;

use super::simulation_args::prepare;
use crate::terminal;

const NOTES: &str = "\
The counts have the columns name, lon, lat (or x, y), start, end and count. A row is the people who
came within 15 m, or within its radius. Further columns state a screenline (lon2, lat2), a direction,
and the mode (people or vehicles).

Examples:
  flaneur calibrate demo --counts counts.csv -o fitted.ron --report fit.html";

#[derive(clap::Args)]
#[command(after_help = NOTES)]
pub struct Args {
    #[command(flatten)]
    city: super::CityArgument,
    /// The table of counts [default: the scenario's own `counts`]
    #[arg(long, value_name = "FILE.csv")]
    counts: Option<PathBuf>,
    /// The scenario to write
    #[arg(short, long, value_name = "SCENARIO.ron")]
    output: PathBuf,
    /// Write a report that compares the model with the counts
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// Override a field of the scenario, such as day=Saturday
    #[arg(long = "set", value_name = "KEY=VALUE")]
    overrides: Vec<String>,
}

pub fn run(args: &Args, json: bool) -> anyhow::Result<()> {
    let scenario = Scenario::open(&args.city, &args.overrides)?;
    let files = CalibrationFiles::create(&scenario, &args.output, args.report.as_deref())?;
    let (city, options) = prepare(scenario, &args.city.units)?;
    let bar = terminal::progress("Fitting");
    let calibrated = match &args.counts {
        Some(table) => Calibrated::fit(city, &options, table)?,
        None => Calibrated::fit_to_own_counts(city, &options)?,
    };
    files.finish(&calibrated)?;
    drop(bar);
    note_misses(&calibrated);

    let modes =
        [("people", false), ("vehicles", true)].map(|(name, it)| (name, calibrated.agreement(it)));
    let modes = modes.into_iter().filter(|(_, stages)| stages[0].is_some());
    if json {
        let by_stage = |(name, [before, fitted, left_out]): (&str, [Option<Agreement>; 3])| {
            (name.to_owned(), json!({"before": before, "fitted": fitted, "left_out": left_out}))
        };
        return terminal::print(serde_json::Value::Object(modes.map(by_stage).collect()));
    }
    for (name, stages) in modes {
        for (stage, agreement) in
            ["before the fit", "fitted", "sites left out"].into_iter().zip(stages)
        {
            let Some(Agreement { r2, within_a_quarter, within_factor_two, .. }) = agreement else {
                continue;
            };
            terminal::print(format_args!(
                "{name}, {stage}: {:.0}% of the counts within 25%, {:.0}% within a factor of two{}",
                100.0 * within_a_quarter,
                100.0 * within_factor_two,
                r2.map(|it| format!(", r² {it:.2}")).unwrap_or_default()
            ))?;
        }
    }
    terminal::print(format_args!("wrote {}", args.output.display()))
}

/// Names the counts that the fit is farthest from.
fn note_misses(calibrated: &Calibrated) {
    /// A count is missed if its GEH is at least this.
    const MISSED: f64 = 10.0;
    /// The most counts that are named.
    const NAMED: usize = 5;
    let mut missed: Vec<_> = calibrated.counts().iter().filter(|it| it.geh() >= MISSED).collect();
    missed.sort_by(|a, b| b.geh().total_cmp(&a.geh()));
    for FittedCount { count, fitted, .. } in missed.iter().take(NAMED) {
        terminal::note(format_args!(
            "note: line {}, {:?}: the fit gives {fitted:.0}, not {}",
            count.line, count.name, count.count
        ));
    }
    if missed.len() > NAMED {
        terminal::note(format_args!(
            "note: {} more counts are missed; --report lists all",
            missed.len() - NAMED
        ));
    }
}
