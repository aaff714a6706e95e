//! Keeps a copy of unsaved work, and finds the copy that a killed editor left behind.
//!
//! Each editor has its own folder, and holds a file lock in it. The system releases the lock
//! however the process ends, so a folder whose lock can be taken is an orphan.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use flaneur_file::{AtomicFile, FileError, read_text};
use flaneur_plan::Plan;
use flaneur_sim::Scenario;

use crate::document::Document;
use crate::task::Task;

const FOLDERS: &str = "recovery";
const PLAN: &str = "plan.ron";
const LOCK: &str = "lock";
/// Holds the path that the plan is saved to, as JSON.
const SOURCE: &str = "source.json";
/// Holds the scenario's path and its text, as JSON. The scenario may be half finished.
const SCENARIO: &str = "scenario.json";
/// The delay between a change and its autosave, in seconds.
const DELAY_S: f64 = 3.0;

pub(super) struct Autosave {
    folder: PathBuf,
    /// Held from the first write until the folder is removed.
    lock: Option<File>,
    /// The revision that was last written.
    written: Option<u64>,
    /// When the document was first seen to differ from that revision, in egui's seconds.
    stale_since: Option<f64>,
    task: Option<Task<Result<(), FileError>>>,
}

impl Autosave {
    pub fn new(state_folder: &Path) -> Self {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos();
        Self::at(state_folder.join(FOLDERS).join(format!("{now}-{}", std::process::id())), None)
    }

    fn at(folder: PathBuf, lock: Option<File>) -> Self {
        Self { folder, lock, written: None, stale_since: None, task: None }
    }

    pub fn update(
        &mut self,
        context: &egui::Context,
        document: &Document,
    ) -> Result<(), FileError> {
        if let Some(outcome) = Task::finished(&mut self.task) {
            outcome.map_err(|cause| FileError::new(&self.folder, cause))??;
        }
        if !document.has_unsaved_work() {
            if self.task.is_none() {
                self.clear();
            }
            return Ok(());
        }
        if self.task.is_some() || self.written == Some(document.changes()) {
            return Ok(());
        }
        let now = context.input(|input| input.time);
        let left = DELAY_S - (now - *self.stale_since.get_or_insert(now));
        if left > 0.0 || context.dragged_id().is_some() {
            context.request_repaint_after_secs(left.max(0.1) as f32);
            return Ok(());
        }
        (self.written, self.stale_since) = (Some(document.changes()), None);
        if self.lock.is_none() {
            let made = fs::create_dir_all(&self.folder).and_then(|()| lock(&self.folder));
            self.lock = Some(made.map_err(|cause| FileError::io(&self.folder, &cause))?);
        }
        let source = document.path().and_then(|path| std::path::absolute(path).ok());
        let (plan, folder) = (document.plan().clone(), self.folder.clone());
        let scenario = document.scenario();
        let scenario = (std::path::absolute(&scenario.path).unwrap_or_default(), scenario.to_ron());
        self.task = Some(Task::spawn(context, move |_| {
            let scenario = serde_json::to_vec(&scenario).unwrap_or_default();
            AtomicFile::write_whole(&folder.join(SCENARIO), &scenario)?;
            AtomicFile::write_whole(
                &folder.join(SOURCE),
                &serde_json::to_vec(&source).unwrap_or_default(),
            )?;
            plan.save(&folder.join(PLAN))
        }));
        Ok(())
    }

    /// Removes the copy.
    pub fn clear(&mut self) {
        self.task.take().and_then(Task::wait);
        (self.written, self.stale_since) = (None, None);
        if self.lock.take().is_some() {
            // If removal fails, the folder is offered for recovery again, which loses nothing.
            let _ = fs::remove_dir_all(&self.folder);
        }
    }
}

fn lock(folder: &Path) -> std::io::Result<File> {
    let file = File::create(folder.join(LOCK))?;
    file.try_lock()?;
    Ok(file)
}

/// The folder of an editor that has ended, locked so that no other editor offers it too.
pub(crate) struct Orphan {
    folder: PathBuf,
    lock: File,
    source: Option<PathBuf>,
}

impl Orphan {
    pub fn newest(state_folder: &Path) -> Option<Self> {
        let entries = fs::read_dir(state_folder.join(FOLDERS)).ok()?.flatten();
        let written =
            |folder: PathBuf| Some((folder.join(PLAN).metadata().ok()?.modified().ok()?, folder));
        let mut folders: Vec<_> = entries.filter_map(|entry| written(entry.path())).collect();
        folders.sort_unstable();
        folders.into_iter().rev().find_map(|(_, folder)| {
            let source = serde_json::from_slice(&fs::read(folder.join(SOURCE)).unwrap_or_default());
            Some(Self { lock: lock(&folder).ok()?, source: source.unwrap_or_default(), folder })
        })
    }

    pub fn name(&self) -> String {
        self.source.as_ref().map_or("an untitled plan".into(), |path| path.display().to_string())
    }

    pub fn document(&self) -> Result<Document, FileError> {
        let plan = Plan::load(&self.folder.join(PLAN))?;
        Ok(Document::recovered(plan, self.source.clone(), self.scenario()?))
    }

    fn scenario(&self) -> Result<Scenario, FileError> {
        let copy = self.folder.join(SCENARIO);
        if !copy.exists() {
            return Ok(Scenario::default());
        }
        let (path, text): (PathBuf, String) = serde_json::from_str(&read_text(&copy)?)
            .map_err(|cause| FileError::new(&copy, cause))?;
        let mut scenario = Scenario::from_text(&text, &copy.with_extension("ron"))?;
        scenario.path = path;
        Ok(scenario)
    }

    /// Continues autosaving in the orphan's folder, so that the work is never without a copy.
    pub(super) fn adopt(self) -> Autosave {
        Autosave::at(self.folder, Some(self.lock))
    }
}
