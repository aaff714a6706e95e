//! Loads and stores the scenario, asking first if work would be lost.

use std::path::{Path, PathBuf};

use egui::Ui;
use flaneur_plan::FileError;
use flaneur_sim::Scenario;

use crate::Editor;

/// An action on the scenario's file.
#[derive(Clone)]
pub(crate) enum Filing {
    Load(PathBuf),
    Store(PathBuf),
}

impl Filing {
    /// The confirmation question, and the label of the button that proceeds.
    pub fn question(&self) -> (String, &'static str) {
        match self {
            Self::Load(_) => ("The scenario has changes that are not stored.".into(), "Discard"),
            Self::Store(path) => (format!("Replace “{}”?", path.display()), "Replace"),
        }
    }
}

impl Editor {
    pub(super) fn scenario_file_row(&mut self, ui: &mut Ui) {
        let label = ui.label("Scenario file");
        let field = egui::TextEdit::singleline(&mut self.scenario.file)
            .hint_text("scenario.ron")
            .desired_width(170.0);
        ui.add(field).labelled_by(label.id);
        let path = self.typed_scenario_path();
        let [load, store] = ["Load", "Store"]
            .map(|verb| ui.add_enabled(path.is_some(), egui::Button::new(verb)).clicked());
        if self.document.is_scenario_modified() {
            ui.weak("not stored");
        }
        let (filing, loses_work) = match path {
            Some(path) if load => (Filing::Load(path), self.document.is_scenario_modified()),
            Some(path) if store => {
                let is_another = Scenario::is_file(&path) && path != self.scenario().path;
                (Filing::Store(path), is_another)
            }
            _ => return,
        };
        if loses_work { self.ask_before(filing) } else { self.file_scenario(filing) }
    }

    /// The path in the file field. A bare name is taken as a file beside the plan.
    fn typed_scenario_path(&self) -> Option<PathBuf> {
        let typed = Path::new(self.scenario.file.trim());
        if typed == self.scenario().path {
            return self.scenario().has_file().then(|| typed.to_owned());
        }
        let folder = self.document.path().and_then(Path::parent);
        let folder = folder.filter(|_| typed.components().count() == 1).unwrap_or(Path::new(""));
        typed.components().next().map(|_| folder.join(typed))
    }

    pub(crate) fn file_scenario(&mut self, filing: Filing) {
        let outcome = match filing {
            Filing::Load(path) => Scenario::load(&path, &[]).map(|loaded| {
                self.document.change_scenario(loaded.clone());
                self.document.mark_scenario_stored(loaded);
            }),
            Filing::Store(path) => self.store_scenario(&path),
        };
        self.scenario.failure = outcome.err().map(|fault| fault.to_string());
    }

    /// Stores a changed scenario in its own file or, if it has none, in a new one beside the plan.
    pub(crate) fn save_scenario(&mut self) -> Result<Option<PathBuf>, FileError> {
        if !self.document.is_scenario_modified() {
            return Ok(None);
        }
        let plan = self.document.path().unwrap_or(Path::new("untitled"));
        let numbered = (2..).map(|number| format!("scenario-{number}.ron"));
        let beside = ["scenario.ron".to_owned()].into_iter().chain(numbered);
        let path = match self.scenario() {
            scenario if scenario.has_file() => scenario.path.clone(),
            _ => (self.typed_scenario_path().into_iter())
                .chain(beside.map(|ending| plan.with_extension(ending)))
                .find(|path| !path.exists())
                .unwrap_or_default(),
        };
        self.store_scenario(&path)?;
        self.scenario.file = path.to_string_lossy().into_owned();
        Ok(Some(path))
    }

    /// Writes the scenario. Its `city` is set to the open plan, if that has a file.
    fn store_scenario(&mut self, path: &Path) -> Result<(), FileError> {
        let is_known = flaneur_file::has_extension(path, &["ron", "json"]);
        if !is_known || (path.exists() && !Scenario::is_file(path)) {
            let cause = "choose a .ron or .json name that is new, or a scenario's";
            return Err(FileError::new(path, cause));
        }
        let mut scenario = self.scenario().clone();
        let city = (self.document.path().map(Path::to_owned))
            .or_else(|| (!scenario.city.is_empty()).then(|| scenario.city_path()));
        let city = city.ok_or_else(|| {
            FileError::new(path, "save the plan first, so that the scenario can name it")
        })?;
        let table = scenario.table.is_some().then(|| scenario.files().pop()).flatten();
        if city != Path::new(flaneur_pipeline::DEMO) {
            scenario.city = seen_from(path, &city);
        }
        (scenario.table, scenario.path) =
            (table.map(|table| seen_from(path, &table)), path.to_owned());
        scenario.save(path)?;
        self.document.mark_scenario_stored(scenario);
        Ok(())
    }
}

/// The path by which the file `scenario` refers to `other`: relative if `other` is below its
/// folder, and otherwise absolute.
fn seen_from(scenario: &Path, other: &Path) -> String {
    let [scenario, other] =
        [scenario, other].map(|path| std::path::absolute(path).unwrap_or(path.to_owned()));
    let within = scenario.parent().and_then(|folder| other.strip_prefix(folder).ok());
    within.unwrap_or(&other).to_string_lossy().into_owned()
}
