//! File dialogs, background file jobs, autosave and preferences.

mod action;
mod autosave;
mod chooser;
mod dialogs;
mod examples;
mod export;
mod import;
mod preferences;

use std::path::{Path, PathBuf};

use egui::{Context, ViewportCommand};
use flaneur_file::{AtomicFile, has_extension};
use flaneur_plan::{Edit, FileError, Model, Problem};
use flaneur_sim::Scenario;
use flaneur_sim::scenario::Count;

use crate::document::Document;
use crate::scenario::ScenarioFileAction;
use crate::session::Session;
use crate::task::{Progress, Task};
use crate::workspace::Workspace;
pub(crate) use action::{CloseAction, FileAction};
use autosave::{Autosave, Orphan};
use chooser::Chooser;
pub(crate) use dialogs::Answer;
pub(crate) use examples::EXAMPLES;
pub(crate) use export::export_options;
use preferences::Preferences;

/// A dialog that awaits the user's answer.
enum Dialog {
    Unsaved(CloseAction),
    File(Chooser, FileAction),
    Recover(Orphan),
    /// The size in metres and the seed of a town to generate.
    Generate(f64, u64),
    Scenario(ScenarioFileAction),
    /// A failure that must not be missed.
    Alert(String),
}

pub(crate) enum JobResult {
    /// A city, and the scenario that it was opened by.
    Opened(Box<flaneur_pipeline::Opened>, Option<Box<Scenario>>),
    Counts(Vec<Count>),
    Recovered(Box<Document>, Orphan),
    Saved(PathBuf, Option<CloseAction>),
    Exported(PathBuf),
    Imported(Edit, Vec<Problem>),
    /// The edit, and a message on how the picture was placed.
    Underlay(Edit, &'static str),
    Mesh(Box<Model>),
    Shared(Box<Session>),
}

/// A background job on a file. The plan must not change while it runs.
struct Job {
    task: Task<Result<JobResult, FileError>>,
    label: String,
    can_cancel: bool,
    /// Whether its progress dialog is shown.
    is_shown: bool,
}

#[derive(Default)]
pub(crate) struct Files {
    pub preferences: Preferences,
    pub export: flaneur_export::Options,
    dialog: Option<Dialog>,
    job: Option<Job>,
    /// Dropped files that have yet to be handled, the next one last.
    dropped: Vec<PathBuf>,
    pub state_folder: Option<PathBuf>,
    autosave: Option<Autosave>,
    in_window: bool,
    quitting: bool,
}

impl Files {
    pub fn new(in_window: bool) -> Self {
        Self { in_window, ..Self::default() }
    }

    pub fn is_busy(&self) -> bool {
        self.dialog.is_some() || self.job.is_some()
    }

    /// Whether a job is running, which needs the plan to stay unchanged.
    pub fn has_job(&self) -> bool {
        self.job.is_some()
    }

    fn start(
        &mut self,
        context: &Context,
        label: String,
        job: impl FnOnce(&Progress) -> Result<JobResult, FileError> + Send + 'static,
    ) -> &mut Job {
        context.request_repaint();
        self.job.insert(Job {
            task: Task::spawn(context, job),
            label,
            can_cancel: true,
            is_shown: false,
        })
    }

    /// Loads the preferences from `folder`, starts autosaving there, and offers to recover an orphan.
    pub fn keep_state_in(&mut self, folder: PathBuf, workspace: &mut Workspace) {
        self.dialog = Orphan::newest(&folder).map(Dialog::Recover);
        match Preferences::load(&folder) {
            Ok(preferences) => self.preferences = preferences,
            Err(newer) => workspace.notice.warn(newer.to_string()),
        }
        (self.autosave, self.state_folder) = (Some(Autosave::new(&folder)), Some(folder));
        if let Some(path) = workspace.document.path().filter(|path| path.exists()) {
            self.remember(path);
        }
    }

    /// Removes the autosave, and closes the window.
    pub fn quit(&mut self, context: &Context) {
        self.autosave.take().into_iter().for_each(|mut autosave| autosave.clear());
        self.quitting = true;
        context.send_viewport_cmd(ViewportCommand::Close);
    }

    /// Continues autosaving in the folder of a recovered document.
    pub fn adopt(&mut self, orphan: Orphan) {
        self.autosave.iter_mut().for_each(Autosave::clear);
        self.autosave = Some(orphan.adopt());
    }

    /// Whether the user has clicked the window's close button. That cancels any job except a save, and
    /// the window stays open if there is unsaved work to ask about.
    pub fn is_close_requested(&mut self, context: &Context, document: &Document) -> bool {
        let is_requested =
            context.input(|input| input.viewport().close_requested()) && !self.quitting;
        if is_requested && document.has_unsaved_work() {
            context.send_viewport_cmd(ViewportCommand::CancelClose);
        }
        self.job.take_if(|job| is_requested && job.can_cancel);
        is_requested
    }

    /// Queues this frame's dropped files, and returns the next one unless a dialog or a job is open.
    pub fn next_dropped(&mut self, context: &Context) -> Option<PathBuf> {
        for file in context.input(|input| input.raw.dropped_files.clone()) {
            self.dropped.insert(0, file.path().to_owned());
        }
        // The other files of a Shapefile are read with its `.shp`.
        let all = self.dropped.clone();
        self.dropped.retain(|path| {
            !flaneur_file::has_extension(path, &["shx", "dbf", "prj", "cpg"])
                || !all.contains(&path.with_extension("shp"))
        });
        if self.is_busy() { None } else { self.dropped.pop() }
    }

    pub fn update_autosave(
        &mut self,
        context: &Context,
        document: &Document,
    ) -> Result<(), FileError> {
        self.autosave.as_mut().map_or(Ok(()), |it| it.update(context, document))
    }

    pub fn ask_about_unsaved(&mut self, action: CloseAction) {
        self.dialog = Some(Dialog::Unsaved(action));
    }

    pub fn alert(&mut self, message: String) {
        self.dialog = Some(Dialog::Alert(message));
    }

    pub fn start_session(
        &mut self,
        context: &Context,
        label: &str,
        connect: impl FnOnce() -> Result<Session, FileError> + Send + 'static,
    ) {
        self.start(context, label.into(), |_| connect().map(|it| JobResult::Shared(it.into())));
    }

    pub fn open_example(&mut self, context: &Context, index: usize) {
        self.start(context, format!("Opening “{}”…", EXAMPLES[index].name), move |_| {
            EXAMPLES[index].open()
        });
    }

    pub fn ask_for_town(&mut self) {
        self.dialog = Some(Dialog::Generate(
            flaneur_generate::BUILT_IN_SIZE,
            flaneur_generate::BUILT_IN_SEED + 1,
        ));
    }

    pub fn confirm_scenario_action(&mut self, action: ScenarioFileAction) {
        self.dialog = Some(Dialog::Scenario(action));
    }

    pub fn choose(&mut self, context: &Context, document: &Document, action: FileAction) {
        let kind = action.kind();
        let suffix = if matches!(action, FileAction::Layer(_)) { "-results" } else { "" };
        let name =
            format!("{}{suffix}.{}", document.name().replace(['/', '\\'], "_"), kind.extensions[0]);
        let suggestion = document.path().unwrap_or(Path::new("")).with_file_name(name);
        let suggestion = std::path::absolute(&suggestion).unwrap_or(suggestion);
        let chooser = Chooser::new(context, kind, &suggestion, self.in_window);
        self.dialog = Some(Dialog::File(chooser, action));
    }

    pub fn start_file_job(
        &mut self,
        context: &Context,
        workspace: &Workspace,
        action: FileAction,
        path: PathBuf,
    ) {
        let (plan, view) = (workspace.document.plan().clone(), workspace.map.viewport.visible());
        let (built, options) =
            (workspace.map.rebuilder.current(&workspace.document).cloned(), self.export.clone());
        let (verb, can_cancel) = match action {
            FileAction::Save(_) => ("Saving", false),
            FileAction::Export | FileAction::Report(_) | FileAction::Layer(_) => {
                ("Exporting", true)
            }
            _ => ("Reading", true),
        };
        let label = format!("{verb} {}…", path.display());
        let extensions = action.kind().extensions;
        let job = move |progress: &Progress| match action {
            FileAction::Open => {
                let scenario = Scenario::is_file(&path).then(|| Scenario::load(&path, &[]));
                let scenario = scenario.transpose()?.map(Box::new);
                flaneur_pipeline::open(path).map(|it| JobResult::Opened(it.into(), scenario))
            }
            FileAction::Save(_) if !has_extension(&path, &["ron"]) => Err(FileError::new(
                path,
                "a plan is saved as a .ron file; use Export for other formats",
            )),
            FileAction::Save(then) => plan.save(&path).map(|()| JobResult::Saved(path, then)),
            FileAction::Export => export::export(&plan, built, &path, &options, progress)
                .map(|()| JobResult::Exported(path)),
            FileAction::Report(_) | FileAction::Layer(_) if !has_extension(&path, extensions) => {
                Err(FileError::new(path, format!("the name must end in .{}", extensions[0])))
            }
            FileAction::Report(text) | FileAction::Layer(text) => {
                flaneur_file::refuse_to_replace_document(&path)?;
                AtomicFile::write_whole(&path, text.as_bytes()).map(|()| JobResult::Exported(path))
            }
            FileAction::Counts => Count::read_all(&path).map(JobResult::Counts),
            FileAction::Import => import::map(&plan, &path),
            FileAction::Underlay => import::underlay(&plan, &path, view),
            FileAction::Terrain => import::terrain(plan, &path),
            FileAction::Mesh => import::mesh(&path),
        };
        self.start(context, label, job).can_cancel = can_cancel;
    }
}
