//! Runs a simulation without drawing it, alone or beside a baseline.

use std::sync::Arc;

use flaneur_city::City;
use flaneur_plan::FileError;
use flaneur_sim::Options;
use flaneur_study::{Comparison, Difference, Figures, Findings, LinkFlow, Run};

use crate::task::Progress;

/// A city and what is simulated in it.
pub(super) type Inputs = (Arc<City>, Options);

pub(super) struct Outcome {
    pub inputs: Inputs,
    /// Of the first seed.
    pub figures: Figures,
    pub findings: Findings,
    pub changes: Option<Changes>,
    /// The text of the report, and of the GeoJSON layer.
    pub report: Arc<str>,
    pub layer: Arc<str>,
}

/// How a run differs from the baseline's.
pub(super) struct Changes {
    pub differences: Vec<(String, Difference)>,
    /// Before and after.
    pub links: [Vec<LinkFlow>; 2],
    pub seeds: usize,
}

/// Runs to the end. It is the run number `done` of `total`. Fails once it is cancelled.
fn play(run: &mut Run, progress: &Progress, [done, total]: [usize; 2]) -> Result<(), FileError> {
    /// The steps of the progress bar in one run.
    const STEPS: usize = 1000;
    while !run.is_over() {
        if progress.is_cancelled() {
            return Err(FileError::new("The run", "it was cancelled"));
        }
        run.tick();
        progress.report(
            done * STEPS + (run.simulation().time() / run.longest() * STEPS as f64) as usize,
            total * STEPS,
        );
    }
    Ok(())
}

/// With a baseline, both sides make the same trips with each of so many `seeds`.
pub(super) fn run(
    inputs: Inputs,
    baseline: Option<Inputs>,
    seeds: u64,
    progress: &Progress,
) -> Result<Outcome, String> {
    let city = flaneur_floors::with_floors(inputs.0).map_err(|it| it.to_string())?;
    let (inputs, unmeasured) = ((city, inputs.1), || "nothing was measured".to_owned());
    let Some(baseline) = baseline else {
        let run = Run::measured(Arc::clone(&inputs.0), &inputs.1).map_err(|it| it.to_string())?;
        let mut run = run.lasting_in_a_town(Comparison::TOWN_SECONDS);
        play(&mut run, progress, [0, 1]).map_err(|it| it.cause)?;
        let (report, layer) = run.report().zip(run.footfall()).ok_or_else(unmeasured)?;
        let findings = run.findings().ok_or_else(unmeasured)?;
        return Ok(Outcome {
            inputs,
            figures: run.figures(),
            findings,
            changes: None,
            report: report.into(),
            layer: layer.to_string().into(),
        });
    };
    let seeds = Vec::from_iter((0..seeds).map(|it| inputs.1.seed.wrapping_add(it)));
    let (mut done, mut first) = (0, None);
    let comparison = Comparison::run_with(
        [baseline, inputs.clone()],
        &seeds,
        Comparison::TOWN_SECONDS,
        |side, run| {
            play(run, progress, [done, 2 * seeds.len()])?;
            done += 1;
            if side == 1 && first.is_none() {
                first = run.findings().map(|it| (run.figures(), it));
            }
            Ok(())
        },
    );
    let comparison = comparison.map_err(|it: FileError| it.cause)?;
    let (figures, findings) = first.ok_or_else(unmeasured)?;
    let changes = Changes {
        differences: comparison.main_differences(),
        links: comparison.link_flows(),
        seeds: seeds.len(),
    };
    Ok(Outcome {
        inputs,
        figures,
        findings,
        changes: Some(changes),
        report: comparison.report().into(),
        layer: comparison.footfall().to_string().into(),
    })
}
