//! The editor in a window of its own.

use std::path::PathBuf;

use flaneur_plan::{Plan, Problem};
use flaneur_viewer::WindowError;

use crate::editor::Editor;

/// Edits a plan in a window until that is closed. Save writes to `path`, or asks if there is none.
/// `problems` are those of the import that the plan came from; `scenario` is for Play.
pub fn run(
    plan: Plan,
    path: Option<PathBuf>,
    problems: Vec<Problem>,
    scenario: Option<flaneur_sim::Scenario>,
) -> Result<(), WindowError> {
    flaneur_viewer::open_window("Flaneur", |screen| {
        let mut editor = Editor::new(plan, path, Some(screen));
        scenario.into_iter().for_each(|scenario| editor.set_scenario(scenario));
        editor.set_import_problems(problems);
        if let Some(folder) = flaneur_file::state_folder() {
            editor.keep_state_in(folder);
        }
        move |ui: &mut egui::Ui| editor.ui(ui)
    })
}

/// Edits a shared city in a window until that is closed.
pub fn run_shared(client: flaneur_share::Client) -> Result<(), WindowError> {
    flaneur_viewer::open_window("Flaneur", |screen| {
        let mut editor = Editor::new(Plan::default(), None, Some(screen));
        flaneur_file::state_folder().into_iter().for_each(|it| editor.keep_state_in(it));
        editor.join(client);
        move |ui: &mut egui::Ui| editor.ui(ui)
    })
}
