//! Prints a sweep's results.

use anyhow::ensure;
use flaneur_file::AtomicFile;
use flaneur_study::{Series, Sweep};
use serde_json::{Map, Value, json};

use super::Args;
use super::queue::{TABLES, Tally};
use crate::commands::outputs::for_spreadsheets;
use crate::terminal;

/// The figure of the time at which everyone had left.
const CLEARANCE: &str = "clearance_s.all";

/// The figures that are printed. The tables have them all.
const HEADLINES: [&str; 5] =
    ["people.arrived", CLEARANCE, "travel_s.mean", "waiting_s.mean", "vehicles.speed_kmh"];

/// No more variants or failures than this are printed.
const MOST_PRINTED: usize = 20;

/// Prints the results, and fails if any run failed.
pub fn tell(args: &Args, tally: &Tally, json: bool) -> anyhow::Result<()> {
    let sweep = &tally.sweep;
    // runs.csv has no byte order mark, which a script would take for a part of `seed`.
    let [summary, failed] = [sweep.summary_csv(), sweep.failed_csv()].map(for_spreadsheets);
    for (name, table) in TABLES.iter().zip([sweep.runs_csv(), summary, failed]) {
        AtomicFile::write_whole(&args.output.join(name), &table)?;
    }
    if json {
        terminal::print(as_json(tally))?;
    } else {
        terminal::print(in_words(args, tally))?;
    }
    for (series, (seed, cause)) in failures(sweep).take(MOST_PRINTED) {
        let run = [settings(sweep, series), vec![format!("seed {seed}")]].concat().join(", ");
        terminal::note(format_args!("failed: {run}: {cause}"));
    }
    let failed = failures(sweep).count();
    ensure!(
        failed == 0,
        "{failed} of {} runs failed; {} lists them, and the same command tries them again",
        failed + finished(sweep),
        args.output.join("failed.csv").display()
    );
    Ok(())
}

fn finished(sweep: &Sweep) -> usize {
    sweep.series.iter().map(|series| series.finished.len()).sum()
}

fn failures(sweep: &Sweep) -> impl Iterator<Item = (&Series, &(u64, String))> {
    sweep.series.iter().flat_map(|series| series.failed.iter().map(move |run| (series, run)))
}

fn settings(sweep: &Sweep, series: &Series) -> Vec<String> {
    sweep.keys.iter().zip(&series.values).map(|(key, value)| format!("{key}={value}")).collect()
}

fn as_json(Tally { sweep, kept, made }: &Tally) -> Value {
    let figures = |series: &Series| -> Map<_, _> {
        series.estimates().into_iter().map(|(name, it)| (name.to_owned(), json!(it))).collect()
    };
    let variant = |series: &Series| {
        let values = series.values.iter().map(|it| serde_json::from_str(it).unwrap_or(json!(it)));
        let values: Map<_, _> = sweep.keys.iter().cloned().zip(values).collect();
        json!({"variant": series.variant, "values": values, "figures": figures(series)})
    };
    let failed = failures(sweep).map(
        |(series, (seed, cause))| json!({"seed": seed, "variant": series.variant, "error": cause}),
    );
    let failed: Vec<_> = failed.collect();
    let mut whole = json!({"runs": finished(sweep), "kept": kept, "made": made, "failed": failed});
    match &sweep.series[..] {
        [only] if sweep.keys.is_empty() => whole["figures"] = figures(only).into(),
        all => whole["variants"] = all.iter().map(variant).collect(),
    }
    whole
}

fn in_words(args: &Args, Tally { sweep, kept, .. }: &Tally) -> String {
    let mut lines = Vec::new();
    for series in sweep.series.iter().filter(|it| !it.finished.is_empty()).take(MOST_PRINTED) {
        let heading = settings(sweep, series).join(", ");
        let indent = if heading.is_empty() { "" } else { "  " };
        lines.extend(Some(heading).filter(|it| !it.is_empty()));
        for (name, it) in series.estimates().into_iter().filter(|it| HEADLINES.contains(&it.0)) {
            let interval = it.interval.map(|[low, high]| format!(" (95%: {low:.1} to {high:.1})"));
            let runs = (it.runs < series.finished.len())
                .then(|| format!(", in only {} of {} runs", it.runs, series.finished.len()));
            let [interval, runs] = [interval, runs].map(Option::unwrap_or_default);
            lines.push(format!("{indent}{name}: {:.1}{interval}{runs}", it.mean));
        }
        let all = series.finished.len();
        let cleared =
            series.finished.iter().filter_map(|(_, run)| run.figures.get(CLEARANCE)).count();
        if (1..all).contains(&cleared) {
            let late = all - cleared;
            lines.push(format!(
                "{indent}{CLEARANCE}: unknown, as not everyone left in {late} of {all} runs"
            ));
        }
    }
    lines.push(format!(
        "runs finished: {}, {kept} of them earlier; runs.csv and summary.csv are in {}",
        finished(sweep),
        args.output.display()
    ));
    lines.join("\n")
}
