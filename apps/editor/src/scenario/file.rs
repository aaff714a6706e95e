//! Loads and stores the scenario, asking first if work would be lost.

use std::path::{Path, PathBuf};

use egui::Ui;
use flaneur_plan::FileError;
use flaneur_sim::Scenario;

use super::ScenarioPanel;
use crate::document::Document;

/// An action on the scenario's file.
#[derive(Clone)]
pub(crate) enum ScenarioFileAction {
    Load(PathBuf),
    Store(PathBuf),
}

impl ScenarioFileAction {
    /// The confirmation question, and the label of the button that proceeds.
    pub fn question(&self) -> (String, &'static str) {
        match self {
            Self::Load(_) => ("The scenario has changes that are not stored.".into(), "Discard"),
            Self::Store(path) => (format!("Replace “{}”?", path.display()), "Replace"),
        }
    }
}

impl ScenarioPanel {
    /// Shows the path and its buttons. Returns an action that needs confirming, and runs any other.
    pub(super) fn file_row(
        &mut self,
        ui: &mut Ui,
        document: &mut Document,
    ) -> Option<ScenarioFileAction> {
        let is_stored = !document.is_scenario_modified();
        let label = ui
            .horizontal(|ui| {
                (ui.label("Scenario file"), (!is_stored).then(|| ui.weak("not stored")))
            })
            .inner
            .0;
        let has_name = self.typed_path(document).is_some();
        let row = ui.horizontal(|ui| {
            let field = egui::TextEdit::singleline(&mut self.file).hint_text("scenario.ron");
            ui.add(field.desired_width(ui.available_width() - 112.0)).labelled_by(label.id);
            ["Load", "Store"]
                .map(|verb| ui.add_enabled(has_name, egui::Button::new(verb)).clicked())
        });
        let ([load, store], path) = (row.inner, self.typed_path(document));
        let (action, loses_work) = match path {
            Some(path) if load => (ScenarioFileAction::Load(path), document.is_scenario_modified()),
            Some(path) if store => {
                let is_another = Scenario::is_file(&path) && path != document.scenario().path;
                (ScenarioFileAction::Store(path), is_another)
            }
            _ => return None,
        };
        if loses_work {
            return Some(action);
        }
        self.run(action, document);
        None
    }

    /// The path in the file field. A bare name is taken as a file beside the plan.
    fn typed_path(&self, document: &Document) -> Option<PathBuf> {
        let typed = Path::new(self.file.trim());
        if typed == document.scenario().path {
            return document.scenario().has_file().then(|| typed.to_owned());
        }
        let folder = document.path().and_then(Path::parent);
        let folder = folder.filter(|_| typed.components().count() == 1).unwrap_or(Path::new(""));
        typed.components().next().map(|_| folder.join(typed))
    }

    pub fn run(&mut self, action: ScenarioFileAction, document: &mut Document) {
        let outcome = match action {
            ScenarioFileAction::Load(path) => Scenario::load(&path, &[]).map(|loaded| {
                document.change_scenario(loaded.clone());
                document.mark_scenario_stored(loaded);
            }),
            ScenarioFileAction::Store(path) => store(document, &path),
        };
        self.failure = outcome.err().map(|error| error.to_string());
    }

    /// Stores a changed scenario in its own file. If it has none, or that is for another city, it goes
    /// into a new file beside the plan.
    pub fn save(&mut self, document: &mut Document) -> Result<Option<PathBuf>, FileError> {
        let is_for_other = *document.scenario() != Scenario::default()
            && document.path().is_some_and(|plan| !is_for(document.scenario(), plan));
        if !(document.is_scenario_modified() || is_for_other) {
            return Ok(None);
        }
        let plan = document.path().unwrap_or(Path::new("untitled"));
        let numbered = (2..).map(|number| format!("scenario-{number}.ron"));
        let beside = ["scenario.ron".to_owned()].into_iter().chain(numbered);
        let path = match document.scenario() {
            scenario if scenario.has_file() && !is_for_other => scenario.path.clone(),
            _ => (self.typed_path(document).into_iter())
                .chain(beside.map(|ending| plan.with_extension(ending)))
                .find(|path| !path.exists())
                .unwrap_or_default(),
        };
        store(document, &path)?;
        self.file = path.to_string_lossy().into_owned();
        Ok(Some(path))
    }
}

/// Whether a scenario names the city at `path`.
fn is_for(scenario: &Scenario, path: &Path) -> bool {
    let whole = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
    !scenario.city.is_empty() && whole(&scenario.city_path()) == whole(path)
}

/// The scenario that goes with a plan: of those in its folder that name it and change no street, the
/// last that was written. One that is named after the plan comes first.
pub(crate) fn stored_beside(plan: &Path) -> Option<Scenario> {
    let own_name = format!("{}.scenario", plan.file_stem()?.to_string_lossy());
    let folder = plan.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let entries = folder
        .read_dir()
        .ok()?
        .flatten()
        .filter(|it| flaneur_file::has_extension(&it.path(), &["ron", "json"]));
    let rank = |entry: &std::fs::DirEntry| {
        (
            entry.file_name().to_string_lossy().starts_with(&own_name),
            entry.metadata().and_then(|it| it.modified()).ok(),
        )
    };
    let mut entries: Vec<_> = entries.map(|entry| (rank(&entry), entry.path())).collect();
    entries.sort();
    let scenarios = entries
        .into_iter()
        .rev()
        .filter(|it| Scenario::is_file(&it.1))
        .filter_map(|it| Scenario::load(&it.1, &[]).ok());
    scenarios.into_iter().find(|it| is_for(it, plan) && it.changes.is_empty())
}

/// Writes the scenario. Its `city` is set to the open plan, if that has a file.
fn store(document: &mut Document, path: &Path) -> Result<(), FileError> {
    let is_known = flaneur_file::has_extension(path, &["ron", "json"]);
    if !is_known || (path.exists() && !Scenario::is_file(path)) {
        let cause = "choose a .ron or .json name that is new, or a scenario's";
        return Err(FileError::new(path, cause));
    }
    let mut scenario = document.scenario().clone();
    let city = (document.path().map(Path::to_owned))
        .or_else(|| (!scenario.city.is_empty()).then(|| scenario.city_path()));
    let city = city.ok_or_else(|| {
        FileError::new(path, "save the plan first, so that the scenario can name it")
    })?;
    if !is_for(&scenario, &city) {
        // The plan was opened with them made.
        scenario.changes.clear();
    }
    if city != Path::new(flaneur_pipeline::DEMO) {
        scenario.city = std::path::absolute(&city).unwrap_or(city).to_string_lossy().into_owned();
    }
    let scenario = scenario.moved_to(path);
    scenario.save(path)?;
    document.mark_scenario_stored(scenario);
    Ok(())
}
