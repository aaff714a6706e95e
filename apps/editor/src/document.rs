//! The open plan, its history and its file.

use std::path::{Path, PathBuf};

use flaneur_plan::{Edit, FileError, History, Plan};

pub(crate) struct Document {
    plan: Plan,
    history: History,
    /// Where Save writes; `None` for a new plan or an imported map.
    path: Option<PathBuf>,
    /// The plan as it was opened or last saved.
    saved: Plan,
    modified: bool,
    /// Counts changes, so that what was built from the plan knows when it is stale.
    revision: u64,
}

impl Document {
    pub fn new(plan: Plan, path: Option<PathBuf>) -> Self {
        Self {
            saved: plan.clone(),
            plan,
            history: History::default(),
            path,
            modified: false,
            revision: 0,
        }
    }

    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    pub fn history(&self) -> &History {
        &self.history
    }

    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    pub fn is_modified(&self) -> bool {
        self.modified
    }

    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// The file's stem, else the town's name.
    pub fn name(&self) -> String {
        let stem =
            self.path().and_then(Path::file_stem).map(|stem| stem.to_string_lossy().into_owned());
        stem.or_else(|| self.plan.settings.name.clone()).unwrap_or_else(|| "untitled".into())
    }

    /// Makes an edit as a step of its own, or with `continuing` as a part of the last one.
    pub fn apply(&mut self, edit: Edit, continuing: bool) {
        if continuing {
            self.history.amend(&mut self.plan, edit);
        } else {
            self.history.apply(&mut self.plan, edit);
        }
        self.changed();
    }

    pub fn undo(&mut self) {
        if self.history.undo(&mut self.plan) {
            self.changed();
        }
    }

    pub fn redo(&mut self) {
        if self.history.redo(&mut self.plan) {
            self.changed();
        }
    }

    /// A failure changes nothing.
    pub fn save(&mut self, path: &Path) -> Result<(), FileError> {
        self.plan.save(path)?;
        (self.path, self.saved, self.modified) = (Some(path.to_owned()), self.plan.clone(), false);
        Ok(())
    }

    fn changed(&mut self) {
        self.revision += 1;
        self.modified = self.plan != self.saved;
    }
}
