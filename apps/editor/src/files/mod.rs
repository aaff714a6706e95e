//! New, open, save, import, export and quit, none of which loses unsaved work without asking.

mod autosave;
mod chooser;
mod dialogs;
mod errand;
mod export;
mod intake;
mod preferences;

use std::path::{Path, PathBuf};

use egui::{Context, ViewportCommand};
use flaneur_file::has_extension;
use flaneur_plan::{Edit, FileError, Model, Plan, Problem};
use flaneur_sim::Scenario;

use crate::Editor;
use crate::document::Document;
use crate::scenario::Filing;
use crate::share::Session;
use crate::task::{Progress, Task};
use crate::tools::ToolKind;
use autosave::{Autosave, Orphan};
use chooser::Chooser;
pub(crate) use errand::{Departure, Errand};
pub(crate) use export::export_options;
use preferences::Preferences;

/// A dialog that awaits the user's answer.
enum Question {
    Unsaved(Departure),
    File(Chooser, Errand),
    Recover(Orphan),
    Scenario(Filing),
    /// A failure that must not be missed.
    Alert(String),
}

enum Done {
    Opened(Box<flaneur_pipeline::Opened>, Box<Scenario>),
    Recovered(Box<Document>, Orphan),
    Saved(PathBuf, Option<Departure>),
    Exported(PathBuf),
    Imported(Edit, Vec<Problem>),
    /// The edit, and a message on how the picture was placed.
    Underlay(Edit, &'static str),
    Mesh(Box<Model>),
    Shared(Box<Session>),
}

/// A background job on a file. The plan must not change while it runs.
struct Work {
    task: Task<Result<Done, FileError>>,
    label: String,
    can_cancel: bool,
    /// Whether its progress dialog is shown.
    is_shown: bool,
}

#[derive(Default)]
pub(crate) struct Files {
    pub preferences: Preferences,
    pub export: flaneur_export::Options,
    question: Option<Question>,
    work: Option<Work>,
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
        self.question.is_some() || self.work.is_some()
    }

    /// Whether a job is running, which needs the plan to stay unchanged.
    pub fn is_working(&self) -> bool {
        self.work.is_some()
    }

    fn start(
        &mut self,
        context: &Context,
        label: String,
        work: impl FnOnce(&Progress) -> Result<Done, FileError> + Send + 'static,
    ) -> &mut Work {
        context.request_repaint();
        self.work.insert(Work {
            task: Task::spawn(context, work),
            label,
            can_cancel: true,
            is_shown: false,
        })
    }
}

impl Editor {
    /// Keeps recent files, the theme and autosaves in `folder`, and offers to recover the unsaved
    /// work of a killed editor. Until this is called, none of them is kept.
    pub fn keep_state_in(&mut self, folder: PathBuf) {
        self.files.question = Orphan::newest(&folder).map(Question::Recover);
        match Preferences::load(&folder) {
            Ok(preferences) => self.files.preferences = preferences,
            Err(newer) => self.notice.warn(newer.to_string()),
        }
        (self.files.autosave, self.files.state_folder) =
            (Some(Autosave::new(&folder)), Some(folder));
        if let Some(path) = self.document.path().filter(|path| path.exists()) {
            self.files.remember(path);
        }
    }

    pub(crate) fn alert(&mut self, message: String) {
        self.files.question = Some(Question::Alert(message));
    }

    pub(crate) fn start_session(
        &mut self,
        context: &Context,
        label: &str,
        connect: impl FnOnce() -> Result<Session, FileError> + Send + 'static,
    ) {
        self.files.start(context, label.into(), |_| connect().map(|it| Done::Shared(it.into())));
    }

    pub(crate) fn ask_before(&mut self, filing: Filing) {
        self.files.question = Some(Question::Scenario(filing));
    }

    pub(crate) fn depart(&mut self, context: &Context, departure: Departure) {
        if self.document.has_unsaved_work() {
            self.files.question = Some(Question::Unsaved(departure));
        } else {
            self.leave(context, departure);
        }
    }

    fn leave(&mut self, context: &Context, departure: Departure) {
        match departure {
            Departure::New => self.replace_document(Document::new(Plan::default(), None)),
            Departure::Open(None) => self.choose(context, Errand::Open),
            Departure::Open(Some(path)) => self.run_errand(context, Errand::Open, path),
            Departure::Join(url) => {
                let name = self.user_name();
                self.start_session(context, "Joining…", move || Session::join(&url, &name));
            }
            Departure::Quit => {
                self.files.autosave.take().into_iter().for_each(|mut autosave| autosave.clear());
                self.files.quitting = true;
                context.send_viewport_cmd(ViewportCommand::Close);
            }
        }
    }

    pub(crate) fn save(&mut self, context: &Context, then: Option<Departure>) {
        let is_scenario_alone = !self.document.is_modified()
            && self.document.is_scenario_modified()
            && self.scenario().has_file();
        match self.document.path().map(Path::to_owned) {
            _ if is_scenario_alone => self.finish_saving(context, None, then),
            Some(path) => self.run_errand(context, Errand::Save(then), path),
            None => self.choose(context, Errand::Save(then)),
        }
    }

    /// Saves the scenario too, now that the plan that it refers to has a file.
    fn finish_saving(&mut self, context: &Context, plan: Option<PathBuf>, then: Option<Departure>) {
        match self.save_scenario() {
            Ok(scenario) => {
                let names: Vec<_> =
                    plan.iter().chain(&scenario).map(|it| it.to_string_lossy()).collect();
                self.notice.say(format!("Saved {}", names.join(" and ")));
                then.into_iter().for_each(|departure| self.leave(context, departure));
            }
            Err(fault) => self.alert(format!("The scenario was not saved. {fault}")),
        }
    }

    pub(crate) fn choose(&mut self, context: &Context, errand: Errand) {
        let purpose = errand.purpose();
        let name =
            format!("{}.{}", self.document.name().replace(['/', '\\'], "_"), purpose.extensions[0]);
        let suggestion = self.document.path().unwrap_or(Path::new("")).with_file_name(name);
        let suggestion = std::path::absolute(&suggestion).unwrap_or(suggestion);
        let chooser = Chooser::new(context, purpose, &suggestion, self.files.in_window);
        self.files.question = Some(Question::File(chooser, errand));
    }

    fn run_errand(&mut self, context: &Context, errand: Errand, path: PathBuf) {
        let (plan, view) = (self.document.plan().clone(), self.map.viewport.visible());
        let (built, options) =
            (self.map.rebuilder.current(&self.document).cloned(), self.files.export.clone());
        let (verb, can_cancel) = match errand {
            Errand::Save(_) => ("Saving", false),
            Errand::Export => ("Exporting", true),
            _ => ("Reading", true),
        };
        let label = format!("{verb} {}…", path.display());
        let work = move |progress: &Progress| match errand {
            Errand::Open => {
                let scenario = Scenario::is_file(&path).then(|| Scenario::load(&path, &[]));
                let scenario = scenario.transpose()?.unwrap_or_default();
                flaneur_pipeline::open(path).map(|it| Done::Opened(it.into(), scenario.into()))
            }
            Errand::Save(_) if !has_extension(&path, &["ron"]) => Err(FileError::new(
                path,
                "a plan is saved as a .ron file; use Export for other formats",
            )),
            Errand::Save(then) => plan.save(&path).map(|()| Done::Saved(path, then)),
            Errand::Export => export::export(&plan, built, &path, &options, progress)
                .map(|()| Done::Exported(path)),
            Errand::Import => intake::map(&plan, &path),
            Errand::Underlay => intake::underlay(&plan, &path, view),
            Errand::Terrain => intake::terrain(plan, &path),
            Errand::Mesh => intake::mesh(&path),
        };
        self.files.start(context, label, work).can_cancel = can_cancel;
    }

    fn finish(&mut self, context: &Context, done: Done) {
        match done {
            Done::Opened(opened, scenario) => {
                self.files.remember(&opened.path);
                self.replace_document(Document::new(
                    opened.plan,
                    opened.is_plan_file.then_some(opened.path),
                ));
                self.import_problems = opened.problems;
                self.set_scenario(*scenario);
            }
            Done::Recovered(document, orphan) => {
                self.replace_document(*document);
                self.files.autosave.iter_mut().for_each(Autosave::clear);
                self.files.autosave = Some(orphan.adopt());
            }
            Done::Saved(path, then) => {
                self.files.remember(&path);
                self.document.mark_saved(path.clone());
                self.finish_saving(context, Some(path), then);
            }
            Done::Exported(path) => self.notice.say(format!("Exported {}", path.display())),
            Done::Imported(edit, problems) => {
                self.notice.say(format!("Imported, with {} problems", problems.len()));
                self.document.apply(edit);
                self.import_problems.extend(problems);
                self.needs_fitting = true;
            }
            Done::Underlay(edit, placing) => {
                self.take_up(ToolKind::Underlay);
                self.notice.say(placing);
                self.document.apply(edit);
                let picture =
                    self.document.plan().settings.underlay.as_ref().map(|it| it.corners());
                picture
                    .and_then(flaneur_geom::Bounds::of)
                    .into_iter()
                    .for_each(|it| self.map.viewport.fit(Some(it)));
                self.map.layers.underlay = true;
            }
            Done::Shared(session) => self.begin_session(*session),
            Done::Mesh(model) => {
                self.take_up(ToolKind::Mesh);
                self.tools.mesh.model = Some(*model);
            }
        }
    }

    /// Handles the window's close button, dropped files, finished jobs and the open dialog.
    pub(crate) fn attend_to_files(&mut self, context: &Context) {
        if context.input(|input| input.viewport().close_requested()) && !self.files.quitting {
            if self.document.has_unsaved_work() {
                context.send_viewport_cmd(ViewportCommand::CancelClose);
            }
            self.files.work.take_if(|work| work.can_cancel);
            self.depart(context, Departure::Quit);
        }
        for file in context.input(|input| input.raw.dropped_files.clone()) {
            self.files.dropped.insert(0, file.path().to_owned());
        }
        if let Some(path) = self
            .files
            .dropped
            .pop_if(|_| self.files.question.is_none() && self.files.work.is_none())
        {
            self.receive(context, path);
        }
        self.show_question(context);
        self.show_work(context);
        if let Some(Err(fault)) =
            self.files.autosave.as_mut().map(|it| it.follow(context, &self.document))
        {
            self.notice.warn(format!("The autosave failed. {fault}"));
        }
    }

    fn receive(&mut self, context: &Context, path: PathBuf) {
        match Errand::suggested_by(&path) {
            Some(Errand::Open) => self.depart(context, Departure::Open(Some(path))),
            Some(errand) => self.run_errand(context, errand, path),
            None => self.alert(format!(
                "{}: this is no plan, map, picture, terrain or mesh",
                path.display()
            )),
        }
    }
}
