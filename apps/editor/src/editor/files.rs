//! New, open, save, import and quit, none of which loses unsaved work without asking.

use std::path::{Path, PathBuf};

use egui::Context;
use flaneur_plan::Plan;

use super::Editor;
use crate::document::Document;
use crate::files::{Answer, CloseAction, FileAction, JobResult};
use crate::panels::Tab;
use crate::session::Session;
use crate::tools::ToolKind;
use crate::widgets::counted;

impl Editor {
    /// Keeps recent files, the theme and autosaves in `folder`, and offers to recover the unsaved
    /// work of a killed editor. Until this is called, none of them is kept.
    pub fn keep_state_in(&mut self, folder: PathBuf) {
        self.files.keep_state_in(folder, &mut self.workspace);
    }

    /// The editor, with its state [kept](Self::keep_state_in) in the user's own folder for that.
    #[must_use]
    pub fn with_stored_state(mut self) -> Self {
        flaneur_file::state_folder().into_iter().for_each(|it| self.keep_state_in(it));
        self
    }

    pub(super) fn request_close(&mut self, context: &Context, action: CloseAction) {
        if self.workspace.document.has_unsaved_work() {
            self.files.ask_about_unsaved(action);
        } else {
            self.close(context, action);
        }
    }

    fn close(&mut self, context: &Context, action: CloseAction) {
        match action {
            CloseAction::New => self.replace_document(Document::new(Plan::default(), None)),
            CloseAction::Guide => {
                self.close(context, CloseAction::New);
                self.help.step = Some(0);
            }
            CloseAction::Example(index) => self.files.open_example(context, index),
            CloseAction::Generate => self.files.ask_for_town(),
            CloseAction::Open(None) => {
                self.files.choose(context, &self.workspace.document, FileAction::Open)
            }
            CloseAction::Open(Some(path)) => {
                self.files.start_file_job(context, &self.workspace, FileAction::Open, path)
            }
            CloseAction::Join(url) => {
                let name = self.user_name();
                self.files.start_session(context, "Joining…", move || Session::join(&url, &name));
            }
            CloseAction::Quit => self.files.quit(context),
        }
    }

    pub(super) fn save(&mut self, context: &Context, then: Option<CloseAction>) {
        let is_scenario_alone = !self.workspace.document.is_modified()
            && self.workspace.document.is_scenario_modified()
            && self.scenario().has_file();
        match self.workspace.document.path().map(Path::to_owned) {
            _ if is_scenario_alone => self.finish_saving(context, None, then),
            Some(path) => {
                self.files.start_file_job(context, &self.workspace, FileAction::Save(then), path)
            }
            None => self.files.choose(context, &self.workspace.document, FileAction::Save(then)),
        }
    }

    /// Saves the scenario too, now that the plan that it refers to has a file.
    fn finish_saving(
        &mut self,
        context: &Context,
        plan: Option<PathBuf>,
        then: Option<CloseAction>,
    ) {
        match self.scenario.save(&mut self.workspace.document) {
            Ok(scenario) => {
                let names: Vec<_> =
                    plan.iter().chain(&scenario).map(|it| it.to_string_lossy()).collect();
                self.workspace.notice.say(format!("Saved {}", names.join(" and ")));
                then.into_iter().for_each(|action| self.close(context, action));
            }
            Err(error) => self.files.alert(format!("The scenario was not saved. {error}")),
        }
    }

    fn finish(&mut self, context: &Context, result: JobResult) {
        match result {
            JobResult::Opened(opened, scenario) => {
                self.files.remember(&opened.path);
                self.replace_document(Document::new(
                    opened.plan,
                    opened.is_plan_file.then_some(opened.path),
                ));
                self.workspace.import_problems = opened.problems;
                self.open_scenario(scenario.map(|it| *it));
            }
            JobResult::Counts(counts) => {
                self.workspace.notice.say(format!(
                    "Read {}. Press Calibrate to fit the town's trips to them.",
                    counted(counts.len(), "count")
                ));
                crate::scenario::add_counts(&mut self.workspace.document, counts);
                self.panels.tab = Tab::Scenario;
            }
            JobResult::Recovered(document, orphan) => {
                self.replace_document(*document);
                if self.workspace.document.is_scenario_modified() {
                    self.panels.tab = Tab::Scenario;
                }
                self.files.adopt(orphan);
            }
            JobResult::Saved(path, then) => {
                self.files.remember(&path);
                self.workspace.document.mark_saved(path.clone());
                self.finish_saving(context, Some(path), then);
            }
            JobResult::Exported(path) => {
                self.workspace.notice.say(format!("Exported {}", path.display()))
            }
            JobResult::Imported(edit, problems) => {
                self.workspace
                    .notice
                    .say(format!("Imported, with {}", counted(problems.len(), "problem")));
                self.workspace.document.apply(edit);
                self.workspace.import_problems.extend(problems);
                self.workspace.needs_fitting = true;
            }
            JobResult::Underlay(edit, placing) => {
                self.workspace.select_tool(ToolKind::Underlay);
                self.workspace.notice.say(placing);
                self.workspace.document.apply(edit);
                let picture = self
                    .workspace
                    .document
                    .plan()
                    .settings
                    .underlay
                    .as_ref()
                    .map(|it| it.corners());
                picture
                    .and_then(flaneur_geom::Bounds::of)
                    .into_iter()
                    .for_each(|it| self.workspace.map.viewport.fit(Some(it)));
                self.workspace.map.layers.underlay = true;
            }
            JobResult::Shared(session) => self.begin_session(*session),
            JobResult::Mesh(model) => {
                self.workspace.select_tool(ToolKind::Mesh);
                self.workspace.tools.mesh.model = Some(*model);
            }
        }
    }

    /// Handles the window's close button, dropped files, finished jobs and the open dialog.
    pub(super) fn update_files(&mut self, context: &Context) {
        if self.files.is_close_requested(context, &self.workspace.document) {
            self.request_close(context, CloseAction::Quit);
        }
        if let Some(path) = self.files.next_dropped(context) {
            self.handle_dropped(context, path);
        }
        match self.files.show_dialog(context, &self.workspace.document) {
            Some(Answer::File(action, path)) => {
                self.files.start_file_job(context, &self.workspace, action, path)
            }
            Some(Answer::Save(then)) => self.save(context, Some(then)),
            Some(Answer::Discard(then)) => self.close(context, then),
            Some(Answer::Scenario(action)) => {
                self.scenario.run(action, &mut self.workspace.document)
            }
            None => {}
        }
        if let Some(result) = self.files.show_job(context, &mut self.workspace.notice) {
            self.finish(context, result);
        }
        if let Err(error) = self.files.update_autosave(context, &self.workspace.document) {
            self.workspace.notice.warn(format!("The autosave failed. {error}"));
        }
    }

    fn handle_dropped(&mut self, context: &Context, path: PathBuf) {
        match FileAction::suggested_by(&path) {
            Some(FileAction::Open) => self.request_close(context, CloseAction::Open(Some(path))),
            // A map that is dropped on Play is opened, and not added to the town that is shown.
            Some(FileAction::Import) if self.view_3d.is_playing => {
                self.request_close(context, CloseAction::Open(Some(path)))
            }
            Some(action) => {
                self.view_3d.stop_playing();
                self.files.start_file_job(context, &self.workspace, action, path)
            }
            None => self.files.alert(format!(
                "{}: this is not a plan, map, picture, terrain, mesh or table of counts",
                path.display()
            )),
        }
    }
}
