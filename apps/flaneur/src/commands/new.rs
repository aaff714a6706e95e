//! `flaneur new`

use std::path::{Path, PathBuf};

use flaneur_generate::{BUILT_IN_SEED, BUILT_IN_SIZE};
use flaneur_plan::Plan;
use serde_json::{Value, json};

use crate::terminal;

const EXAMPLES: &str = "\
Examples:
  flaneur new -o village.ron --seed 7 --size 400";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The plan to write
    #[arg(short, long, value_name = "PLAN.ron", value_parser = plan_path)]
    output: PathBuf,
    /// The random seed; each gives a different town
    #[arg(long, value_name = "K", default_value_t = BUILT_IN_SEED)]
    #[arg(allow_negative_numbers = true, value_parser = super::values::seed)]
    seed: u64,
    /// The side of the town's square of land
    #[arg(long, value_name = "METRES", default_value_t = BUILT_IN_SIZE)]
    size: f64,
    /// Replace the output even if it was written or edited by hand
    #[arg(long)]
    force: bool,
}

pub fn run(args: &Args, json: bool) -> anyhow::Result<()> {
    let bar = terminal::progress("Generating");
    let plan = flaneur_generate::town(args.seed, args.size)?;
    plan.save_generated(&args.output, args.force)?;
    drop(bar);
    let (counts, sentence) = summary(&plan, &args.output);
    if json { terminal::print(counts) } else { terminal::print(sentence) }
}

/// Accepts a name under which a plan can be opened again.
pub fn plan_path(text: &str) -> Result<PathBuf, &'static str> {
    let path = PathBuf::from(text);
    flaneur_file::has_extension(&path, &["ron"]).then_some(path).ok_or("a plan's name ends in .ron")
}

/// What a plan that was just written holds, as JSON and as a sentence.
pub fn summary(plan: &Plan, path: &Path) -> (Value, String) {
    let (roads, buildings, areas) =
        (plan.roads().count(), plan.buildings().count(), plan.areas().count());
    let sentence =
        format!("{}: {roads} roads, {buildings} buildings, {areas} areas", path.display());
    (
        json!({ "output": path.to_string_lossy(), "roads": roads, "buildings": buildings, "areas": areas }),
        sentence,
    )
}
