//! Prints a sweep's results.

use anyhow::ensure;
use flaneur_study::{SweepOutcome, SweepResults, VariantResults};
use serde_json::{Map, Value, json};

use super::Args;
use crate::terminal;

/// The figure of the time at which everyone had left.
const CLEARANCE: &str = "clearance_s.all";

/// The figures that are printed. The tables have them all.
const HEADLINES: [&str; 5] =
    ["people.arrived", CLEARANCE, "travel_s.mean", "waiting_s.mean", "vehicles.speed_kmh"];

/// No more variants or failures than this are printed.
const MAX_PRINTED: usize = 20;

/// Prints the results, and fails if any run failed.
pub fn print(args: &Args, outcome: &SweepOutcome, json: bool) -> anyhow::Result<()> {
    let sweep = &outcome.results;
    if json {
        terminal::print(as_json(outcome))?;
    } else {
        terminal::print(as_text(args, outcome))?;
    }
    for (series, (seed, cause)) in failures(sweep).take(MAX_PRINTED) {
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

fn finished(sweep: &SweepResults) -> usize {
    sweep.variants.iter().map(|series| series.finished.len()).sum()
}

fn failures(sweep: &SweepResults) -> impl Iterator<Item = (&VariantResults, &(u64, String))> {
    sweep.variants.iter().flat_map(|series| series.failed.iter().map(move |run| (series, run)))
}

fn settings(sweep: &SweepResults, series: &VariantResults) -> Vec<String> {
    sweep.keys.iter().zip(&series.values).map(|(key, value)| format!("{key}={value}")).collect()
}

fn as_json(SweepOutcome { results: sweep, kept, made, .. }: &SweepOutcome) -> Value {
    let figures = |series: &VariantResults| -> Map<_, _> {
        series.estimates().into_iter().map(|(name, it)| (name.to_owned(), json!(it))).collect()
    };
    let variant = |series: &VariantResults| {
        let values = series.values.iter().map(|it| serde_json::from_str(it).unwrap_or(json!(it)));
        let values: Map<_, _> = sweep.keys.iter().cloned().zip(values).collect();
        json!({"variant": series.variant, "values": values, "figures": figures(series)})
    };
    let failed = failures(sweep).map(
        |(series, (seed, cause))| json!({"seed": seed, "variant": series.variant, "error": cause}),
    );
    let failed: Vec<_> = failed.collect();
    let mut whole = json!({"runs": finished(sweep), "kept": kept, "made": made, "failed": failed});
    match &sweep.variants[..] {
        [only] if sweep.keys.is_empty() => whole["figures"] = figures(only).into(),
        all => whole["variants"] = all.iter().map(variant).collect(),
    }
    whole
}

fn as_text(args: &Args, SweepOutcome { results: sweep, kept, .. }: &SweepOutcome) -> String {
    let mut lines = Vec::new();
    for series in sweep.variants.iter().filter(|it| !it.finished.is_empty()).take(MAX_PRINTED) {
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
