//! `flaneur edit`

use std::path::{Path, PathBuf};

use flaneur_editor::Editor;
use flaneur_plan::Plan;
use flaneur_sim::Scenario;

use crate::terminal;

const EXAMPLES: &str = "\
Examples:
  flaneur edit town.ron
  flaneur edit demo";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A plan, a map, a floor scene, a mesh, a scenario, a server's URL or `demo`. A .ron file that does not exist starts an empty plan
    city: Option<PathBuf>,
    /// Your name in a shared city [default: the name of your account]
    #[arg(long)]
    name: Option<String>,
    #[command(flatten)]
    units: super::Units,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    if let Some(url) = args.city.as_deref().and_then(flaneur_file::as_url) {
        let client = super::serve::join(url, args.name.as_deref())?;
        return Ok(flaneur_viewer::show("Flaneur", |screen| {
            let mut editor = Editor::new(Plan::default(), None, Some(screen)).with_stored_state();
            editor.join(client);
            editor
        })?);
    }
    let (plan, path, problems) = match &args.city {
        None => (Plan::default(), None, Vec::new()),
        Some(path) if is_new_plan(path) => (Plan::default(), Some(path.clone()), Vec::new()),
        Some(city) => {
            let _bar = terminal::progress("Reading");
            let opened = flaneur_pipeline::open_in(city, args.units.of_mesh())?;
            (opened.plan, opened.is_plan_file.then_some(opened.path), opened.problems)
        }
    };
    let scenario = args.city.as_deref().filter(|path| Scenario::is_file(path));
    let scenario = scenario.map(|path| Scenario::load(path, &[])).transpose()?;
    Ok(flaneur_viewer::show("Flaneur", |screen| {
        let mut editor = Editor::new(plan, path, Some(screen));
        editor.open_scenario(scenario);
        editor.set_import_problems(problems);
        editor.with_stored_state()
    })?)
}

fn is_new_plan(path: &Path) -> bool {
    flaneur_file::has_extension(path, &["ron"]) && matches!(path.try_exists(), Ok(false))
}
