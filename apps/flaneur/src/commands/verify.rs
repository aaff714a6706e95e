//! `flaneur verify`

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::ensure;
use flaneur_sim::Scenario;
use serde_json::json;

use crate::terminal;

const EXAMPLES: &str = "\
Examples:
  flaneur verify data/rimea/01-corridor.ron";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Scenarios that have an `expect` list
    #[arg(required = true, value_name = "SCENARIO")]
    scenarios: Vec<PathBuf>,
    /// Override a field of each, such as seed=3
    #[arg(long = "set", value_name = "KEY=VALUE")]
    overrides: Vec<String>,
}

pub fn run(args: &Args, json: bool) -> anyhow::Result<()> {
    let build = |scenario: &Scenario| {
        flaneur_pipeline::open(scenario.city_path())?
            .with_changes(scenario)?
            .build(&|_, _| {})
            .map(Arc::new)
    };
    let (mut results, mut failed) = (Vec::new(), 0);
    for path in &args.scenarios {
        let scenario = Scenario::load(path, &args.overrides)?;
        ensure!(
            !scenario.expect.is_empty(),
            "{}: it has no `expect` list to check its figures against",
            path.display()
        );
        let bar = terminal::progress("Verifying");
        bar.set_length(args.scenarios.len() as u64);
        bar.set_position(results.len() as u64);
        let verdicts = flaneur_study::verify(&scenario, &build)?;
        drop(bar);
        failed += verdicts.iter().filter(|verdict| !verdict.holds).count();
        if !json {
            terminal::print(scenario.name.unwrap_or_else(|| path.display().to_string()))?;
            verdicts.iter().try_for_each(|verdict| terminal::print(format_args!("  {verdict}")))?;
        }
        results.push(json!({"scenario": path.to_string_lossy(), "verdicts": verdicts}));
    }
    if json {
        terminal::print(json!(results))?;
    }
    ensure!(failed == 0, "{failed} of the expectations are not met");
    Ok(())
}
