//! Hosting and joining a shared city: the Share menu, and the start and end of a session.

use std::net::{Ipv4Addr, SocketAddr};
use std::path::{Path, PathBuf};

use egui::{Context, Ui};
use flaneur_plan::FileError;
use flaneur_share::{Client, Server};

use super::Editor;
use crate::document::Document;
use crate::files::CloseAction;
use crate::session::Session;

/// The Share menu's fields, and the session.
#[derive(Default)]
pub(super) struct Sharing {
    pub session: Option<Session>,
    /// The URL to join, while it is being asked for.
    url: Option<String>,
    /// Whether other machines may connect.
    is_open_to_all: bool,
    /// Holds the store of a plan that has no file, or of an editor that has no state folder.
    scratch: Option<tempfile::TempDir>,
}

impl Editor {
    /// Joins a shared city, whose plan replaces the open one.
    pub fn join(&mut self, client: Client) {
        self.begin_session(Session::of(client, None));
    }

    /// The URLs for editing and for watching, while this editor hosts.
    pub fn urls(&self) -> Option<[String; 2]> {
        let server = self.sharing.session.as_ref()?.server.as_ref()?;
        Some([server.url(), server.watching_url()])
    }

    pub(super) fn user_name(&self) -> String {
        self.files.preferences.name.clone().unwrap_or_else(flaneur_share::default_user_name)
    }

    fn host(&mut self, context: &Context) {
        let (store, options) =
            match (self.store(), crate::scenario::options(&self.workspace.document)) {
                (Ok(store), Ok(options)) => (store, options),
                (Err(message), _) | (_, Err(message)) => return self.files.alert(message),
            };
        let (mut server_options, plan, name) =
            (flaneur_share::ServerOptions::new(store), self.plan().clone(), self.user_name());
        server_options.listen =
            self.sharing.is_open_to_all.then(|| SocketAddr::from((Ipv4Addr::UNSPECIFIED, 0)));
        server_options.simulation = options;
        self.files.start_session(context, "Starting the server…", move || {
            let hosted = Server::start(plan, server_options).and_then(|server| {
                Ok(Session::of(Client::join(&server.url(), &name)?, Some(server)))
            });
            hosted.map_err(|cause| FileError::new("The plan cannot be hosted", cause))
        });
    }

    /// The store's folder. It is the one that `flaneur serve` uses for the same file, so that each
    /// continues from the other's edits.
    fn store(&mut self) -> Result<PathBuf, String> {
        if let Some((path, state)) =
            self.workspace.document.path().zip(self.files.state_folder.as_deref())
        {
            return Ok(flaneur_share::default_store(path, state));
        }
        let scratch = tempfile::tempdir()
            .map_err(|cause| FileError::io(Path::new("a temporary folder"), &cause).to_string())?;
        Ok(self.sharing.scratch.insert(scratch).path().to_owned())
    }

    pub(super) fn begin_session(&mut self, session: Session) {
        match &session.server {
            Some(server) => {
                let resumed = server.take_log().into_iter().find(|note| !note.ends_with("joined"));
                self.workspace.notice.say(
                    resumed
                        .map_or("Hosting. The Share menu has the URLs to hand out.".into(), |it| {
                            format!("Hosting: {it}")
                        }),
                );
            }
            None => self.replace_document(Document::new(session.client.plan(), None)),
        }
        self.workspace.document.apply_remote(session.client.plan());
        self.view_3d.set_session(Some(session.client.clone()));
        self.sharing.session = Some(session);
    }

    /// Leaves the shared city. The plan stays open as a local document.
    pub(super) fn end_session(&mut self) {
        if self.sharing.session.take().is_some() {
            self.view_3d.set_session(None);
        }
    }

    pub(super) fn sync_session(&mut self, context: &Context) {
        let Some(session) = &mut self.sharing.session else { return };
        // Remote edits wait during a save, which marks the plan as saved when it finishes.
        session.sync(context, &mut self.workspace, !self.files.has_job());
        if let Some(error) = session.server.as_ref().and_then(Server::error) {
            self.end_session();
            self.files.alert(format!("Hosting has stopped. {error}"));
        }
    }

    pub(super) fn share_menu(&mut self, ui: &mut Ui) {
        let Some(Session { client, server, .. }) = &self.sharing.session else {
            return self.offline_menu(ui);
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
                self.workspace.notice.say(match is_open_to_all {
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

    fn offline_menu(&mut self, ui: &mut Ui) {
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

    pub(super) fn ask_for_url(&mut self, context: &Context) {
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
            [true, _] => self.request_close(context, CloseAction::Join(url)),
            [_, false] if !modal.should_close() => self.sharing.url = Some(url),
            _ => {}
        }
    }
}
