//! The modal dialogs: questions about files, and the progress of file jobs.

use std::path::PathBuf;
use std::time::Duration;

use egui::{Context, Id, Modal, Ui};
use flaneur_plan::FileError;

use super::chooser::Choice;
use super::{CloseAction, Dialog, FileAction, Files, Job, JobResult};
use crate::document::Document;
use crate::notice::Notice;
use crate::scenario::ScenarioFileAction;
use crate::task::Task;
use crate::widgets::{metres, named, number};

/// How long a job may block the UI before it gets a dialog, which would swallow the next key.
const DIALOG_DELAY: Duration = Duration::from_millis(200);

/// What the user has decided in a dialog.
pub(crate) enum Answer {
    /// Do this action on this file.
    File(FileAction, PathBuf),
    /// Save the document, and then close it.
    Save(CloseAction),
    /// Close the document without saving.
    Discard(CloseAction),
    /// Go ahead with loading or storing the scenario.
    Scenario(ScenarioFileAction),
}

impl Files {
    /// Shows the running job's progress, and returns its result when it succeeds.
    pub fn show_job(&mut self, context: &Context, notice: &mut Notice) -> Option<JobResult> {
        let Job { task, label, can_cancel, is_shown } = self.job.take()?;
        let mut slot = Some(task);
        let outcome =
            Task::finished_within(&mut slot, if is_shown { Duration::ZERO } else { DIALOG_DELAY });
        context.request_repaint();
        match outcome.map(|outcome| outcome?.map_err(|error| error.to_string())) {
            Some(Ok(result)) => return Some(result),
            Some(Err(message)) if can_cancel => self.alert(message),
            Some(Err(message)) => self.alert(format!("The plan was not saved. {message}")),
            None => {}
        }
        let task = slot?;
        let shown = Modal::new(Id::unique("file work")).show(context, |ui| {
            ui.set_width(380.0);
            ui.horizontal(|ui| (ui.spinner(), ui.add(egui::Label::new(&label).truncate())));
            if let Some(fraction) = task.fraction_done().filter(|&fraction| fraction < 1.0) {
                ui.add(egui::ProgressBar::new(fraction).show_percentage());
            }
            can_cancel && ui.button("Cancel").clicked()
        });
        if shown.inner || can_cancel && context.input(|input| input.key_pressed(egui::Key::Escape))
        {
            notice.say("Cancelled");
        } else {
            self.job = Some(Job { task, label, can_cancel, is_shown: true });
        }
        None
    }

    /// Shows the open dialog, and returns an answer that the caller must act on.
    pub fn show_dialog(&mut self, context: &Context, document: &Document) -> Option<Answer> {
        match self.dialog.take() {
            None => {}
            Some(Dialog::Alert(message)) => {
                let is_read = ask(context, &message, ["OK"]).is_some();
                self.dialog = (!is_read).then_some(Dialog::Alert(message));
            }
            Some(Dialog::File(mut chooser, action)) => match chooser.show(context) {
                Choice::Pending => self.dialog = Some(Dialog::File(chooser, action)),
                Choice::Made(path) => return Some(Answer::File(action, path)),
                Choice::Cancelled => {}
            },
            Some(Dialog::Unsaved(action)) => {
                let name = document.name();
                let question = match (document.is_modified(), document.is_scenario_modified()) {
                    (true, true) => format!("Save the changes to “{name}” and its scenario?"),
                    (false, true) => format!("Save the changes to the scenario of “{name}”?"),
                    (_, false) => format!("Save the changes to “{name}”?"),
                };
                match ask(context, &question, ["Save", "Discard", "Cancel"]) {
                    None => self.dialog = Some(Dialog::Unsaved(action)),
                    Some("Save") => return Some(Answer::Save(action)),
                    Some("Discard") => return Some(Answer::Discard(action)),
                    Some(_) => {}
                }
            }
            Some(Dialog::Scenario(action)) => {
                let (question, go_on) = action.question();
                match ask(context, &question, [go_on, "Cancel"]) {
                    None => self.confirm_scenario_action(action),
                    Some("Cancel") => {}
                    Some(_) => return Some(Answer::Scenario(action)),
                }
            }
            Some(Dialog::Generate(size, seed)) => self.show_generate(context, size, seed),
            Some(Dialog::Recover(orphan)) => {
                let question =
                    format!("Flaneur was stopped with unsaved work on “{}”.", orphan.name());
                match ask(context, &question, ["Recover", "Discard", "Later"]) {
                    None => self.dialog = Some(Dialog::Recover(orphan)),
                    Some("Recover") => {
                        let read = move |_: &_| {
                            Ok(JobResult::Recovered(orphan.document()?.into(), orphan))
                        };
                        self.start(context, "Recovering…".into(), read);
                    }
                    Some("Discard") => orphan.adopt().clear(),
                    Some(_) => {}
                }
            }
        }
        None
    }

    fn show_generate(&mut self, context: &Context, mut size: f64, mut seed: u64) {
        let modal = Modal::new(Id::unique("generate")).show(context, |ui| {
            ui.strong("Generate a town");
            ui.horizontal(|ui| {
                named(ui, "Across", |ui| metres(ui, &mut size, 400.0..=10_000.0));
                named(ui, "Seed", |ui| number(ui, &mut seed, 0..=u32::MAX.into(), ""))
                    .on_hover_text("Each seed gives a different town");
            });
            ui.horizontal(|ui| ["Generate", "Cancel"].map(|text| ui.button(text).clicked())).inner
        });
        if modal.inner[0] {
            self.start(context, "Generating a town…".into(), move |_| {
                let plan = flaneur_generate::town(seed, size)
                    .map_err(|cause| FileError::new("The town", cause))?;
                Ok(JobResult::Opened(flaneur_pipeline::Opened::of_plan(plan, "").into(), None))
            });
        } else if !modal.inner[1] && !modal.should_close() {
            self.dialog = Some(Dialog::Generate(size, seed));
        }
    }
}

/// Shows a question, and returns the answer given in this frame. Esc gives the last answer.
fn ask<const N: usize>(
    context: &Context,
    text: &str,
    answers: [&'static str; N],
) -> Option<&'static str> {
    let modal = Modal::new(Id::unique(answers)).show(context, |ui| {
        ui.set_max_width(480.0);
        ui.label(text);
        ui.add_space(4.0);
        let buttons =
            |ui: &mut Ui| answers.map(|answer| ui.button(answer).clicked().then_some(answer));
        ui.horizontal(buttons).inner.into_iter().flatten().next()
    });
    modal.inner.or(answers.last().copied().filter(|_| modal.should_close()))
}
