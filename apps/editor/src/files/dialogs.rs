//! The modal dialogs: questions about files, and the progress of file jobs.

use std::time::Duration;

use egui::{Context, Id, Modal, Ui};

use super::chooser::Choice;
use super::{Done, Question, Work};
use crate::Editor;
use crate::task::Task;

/// How long a job may block the UI before it gets a dialog, which would swallow the next key.
const UNNOTICED: Duration = Duration::from_millis(200);

impl Editor {
    pub(super) fn show_work(&mut self, context: &Context) {
        let Some(Work { task, label, can_cancel, is_shown }) = self.files.work.take() else {
            return;
        };
        let mut slot = Some(task);
        let outcome =
            Task::finished_within(&mut slot, if is_shown { Duration::ZERO } else { UNNOTICED });
        context.request_repaint();
        match outcome.map(|outcome| outcome?.map_err(|fault| fault.to_string())) {
            Some(Ok(done)) => return self.finish(context, done),
            Some(Err(message)) if can_cancel => return self.alert(message),
            Some(Err(message)) => return self.alert(format!("The plan was not saved. {message}")),
            None => {}
        }
        let Some(task) = slot else { return };
        let shown = Modal::new(Id::unique("file work")).show(context, |ui| {
            ui.set_width(380.0);
            ui.horizontal(|ui| (ui.spinner(), ui.add(egui::Label::new(&label).truncate())));
            if let Some(share) = task.share_done().filter(|&share| share < 1.0) {
                ui.add(egui::ProgressBar::new(share).show_percentage());
            }
            can_cancel && ui.button("Cancel").clicked()
        });
        if shown.inner || can_cancel && context.input(|input| input.key_pressed(egui::Key::Escape))
        {
            self.notice.say("Cancelled");
        } else {
            self.files.work = Some(Work { task, label, can_cancel, is_shown: true });
        }
    }

    pub(super) fn show_question(&mut self, context: &Context) {
        match self.files.question.take() {
            None => {}
            Some(Question::Alert(message)) => {
                let is_read = ask(context, &message, ["OK"]).is_some();
                self.files.question = (!is_read).then_some(Question::Alert(message));
            }
            Some(Question::File(mut chooser, errand)) => match chooser.show(context) {
                Choice::Pending => self.files.question = Some(Question::File(chooser, errand)),
                Choice::Made(path) => self.run_errand(context, errand, path),
                Choice::Cancelled => {}
            },
            Some(Question::Unsaved(departure)) => {
                let name = self.document.name();
                let question =
                    match (self.document.is_modified(), self.document.is_scenario_modified()) {
                        (true, true) => format!("Save the changes to “{name}” and its scenario?"),
                        (false, true) => format!("Save the changes to the scenario of “{name}”?"),
                        (_, false) => format!("Save the changes to “{name}”?"),
                    };
                match ask(context, &question, ["Save", "Discard", "Cancel"]) {
                    None => self.files.question = Some(Question::Unsaved(departure)),
                    Some("Save") => self.save(context, Some(departure)),
                    Some("Discard") => self.leave(context, departure),
                    Some(_) => {}
                }
            }
            Some(Question::Scenario(filing)) => {
                let (question, go_on) = filing.question();
                match ask(context, &question, [go_on, "Cancel"]) {
                    None => self.ask_before(filing),
                    Some("Cancel") => {}
                    Some(_) => self.file_scenario(filing),
                }
            }
            Some(Question::Recover(orphan)) => {
                let question =
                    format!("Flaneur was stopped with unsaved work on “{}”.", orphan.name());
                match ask(context, &question, ["Recover", "Discard", "Later"]) {
                    None => self.files.question = Some(Question::Recover(orphan)),
                    Some("Recover") => {
                        let read =
                            move |_: &_| Ok(Done::Recovered(orphan.document()?.into(), orphan));
                        self.files.start(context, "Recovering…".into(), read);
                    }
                    Some("Discard") => orphan.adopt().clear(),
                    Some(_) => {}
                }
            }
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
