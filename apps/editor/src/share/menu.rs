//! The Share menu, the dialog for joining, and the row of connected users.

use egui::{Context, Ui};

use super::Session;
use crate::Editor;
use crate::files::Departure;

impl Editor {
    pub(crate) fn share_menu(&mut self, ui: &mut Ui) {
        let Some(Session { client, server, .. }) = &self.sharing.session else {
            return self.invitation(ui);
        };
        let is_open_to_all = server.as_ref().is_some_and(|it| !it.address().ip().is_loopback());
        let (leave, is_saved) =
            (if server.is_some() { "Stop hosting" } else { "Leave" }, client.is_saved());
        for (url, label) in self
            .urls()
            .into_iter()
            .flatten()
            .zip(["Copy the URL for editing", "Copy the URL for watching"])
        {
            if ui.button(label).on_hover_text(&url).clicked() {
                ui.ctx().copy_text(url);
                self.notice.say(match is_open_to_all {
                    true => {
                        "Copied. For another machine, put this one's address in place of 127.0.0.1."
                    }
                    false => "Copied. It works on this machine only.",
                });
                ui.close();
            }
        }
        if !is_saved {
            ui.weak("Some edits have not reached the server");
        }
        if ui.button(leave).on_hover_text("The plan stays open, as your own").clicked() {
            self.end_session();
            ui.close();
        }
    }

    fn invitation(&mut self, ui: &mut Ui) {
        ui.horizontal(|ui| {
            let (label, mut name) = (ui.label("Your name"), self.user_name());
            let field =
                egui::TextEdit::singleline(&mut name).char_limit(flaneur_share::limits::NAME_CHARS);
            if ui.add(field.desired_width(120.0)).labelled_by(label.id).changed() {
                self.files.change_preferences(|preferences| preferences.name = Some(name));
            }
        });
        ui.separator();
        ui.checkbox(&mut self.sharing.is_open_to_all, "Let other machines in")
            .on_hover_text("Nothing is encrypted, so only on a network that you trust");
        if ui.button("Host this plan").clicked() {
            self.host(ui.ctx());
            ui.close();
        }
        ui.separator();
        if ui.button("Join…").clicked() {
            self.sharing.url = Some(String::new());
            ui.close();
        }
    }

    pub(crate) fn ask_for_url(&mut self, context: &Context) {
        let Some(mut url) = self.sharing.url.take() else { return };
        let modal = egui::Modal::new(egui::Id::unique("join")).show(context, |ui| {
            ui.set_width(440.0);
            let label = ui.label("The URL that the host gave you");
            let field = egui::TextEdit::singleline(&mut url)
                .hint_text("ws://…")
                .desired_width(f32::INFINITY);
            let field = ui.add(field).labelled_by(label.id);
            let is_entered =
                field.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter));
            if !field.lost_focus() && url.is_empty() {
                field.request_focus();
            }
            let [joins, cancels] =
                ui.horizontal(|ui| ["Join", "Cancel"].map(|it| ui.button(it).clicked())).inner;
            [joins || is_entered, cancels]
        });
        match modal.inner {
            [true, _] => self.depart(context, Departure::Join(url)),
            [_, false] if !modal.should_close() => self.sharing.url = Some(url),
            _ => {}
        }
    }

    pub(crate) fn company_panel(&mut self, ui: &mut Ui) {
        if let Some(Session { client, followed, .. }) = &mut self.sharing.session {
            let row = |ui: &mut Ui| flaneur_viewer::session_status(ui, client, followed);
            egui::Panel::top("company").show(ui, |ui| ui.horizontal_wrapped(row));
        }
    }
}
