//! A session in a shared city, which keeps the document synchronised with a server.

mod menu;
mod overlay;

use std::net::{Ipv4Addr, SocketAddr};
use std::path::{Path, PathBuf};

use egui::Context;
use flaneur_geom::{Bounds, DVec2};
use flaneur_plan::{FileError, Plan};
use flaneur_share::{Client, PeerId, Presence, Server, View};

use crate::Editor;
use crate::document::Document;
use crate::stage::DISTANCE_SHARE;

/// The direction from which peers in 3D see this map's view: from the south, and high up.
const TOWARD_EYE: glam::DVec3 = glam::DVec3::new(0.0, -0.6, 0.8);

/// A connection, and the server if this editor is the host.
pub(crate) struct Session {
    pub client: Client,
    server: Option<Server>,
    followed: Option<PeerId>,
    /// The document's revision that was last submitted.
    submitted: Option<u64>,
}

/// The Share menu's fields, and the session.
#[derive(Default)]
pub(crate) struct Sharing {
    pub session: Option<Session>,
    /// The URL to join, while it is being asked for.
    url: Option<String>,
    /// Whether other machines may connect.
    is_open_to_all: bool,
    /// Holds the store of a plan that has no file, or of an editor that has no state folder.
    scratch: Option<tempfile::TempDir>,
}

impl Session {
    /// Waits for the server's plan.
    pub fn join(url: &str, name: &str) -> Result<Self, FileError> {
        let client = Client::join(url, name).map_err(|cause| FileError::new(url.trim(), cause))?;
        Ok(Self::of(client, None))
    }

    pub fn of(client: Client, server: Option<Server>) -> Self {
        Self { client, server, followed: None, submitted: None }
    }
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

    pub(crate) fn user_name(&self) -> String {
        self.files.preferences.name.clone().unwrap_or_else(flaneur_share::default_user_name)
    }

    fn host(&mut self, context: &Context) {
        let (store, options) = match (self.store(), self.scenario.options()) {
            (Ok(store), Ok(options)) => (store, options),
            (Err(message), _) | (_, Err(message)) => return self.alert(message),
        };
        let (mut hosting, plan, name) =
            (flaneur_share::ServerOptions::new(store), self.plan().clone(), self.user_name());
        hosting.listen =
            self.sharing.is_open_to_all.then(|| SocketAddr::from((Ipv4Addr::UNSPECIFIED, 0)));
        hosting.simulation = options;
        self.start_session(context, "Starting the server…", move || {
            let hosted = Server::start(plan, hosting).and_then(|server| {
                Ok(Session::of(Client::join(&server.url(), &name)?, Some(server)))
            });
            hosted.map_err(|cause| FileError::new("The plan cannot be hosted", cause))
        });
    }

    /// The store's folder. It is the one that `flaneur serve` uses for the same file, so that each
    /// continues from the other's edits.
    fn store(&mut self) -> Result<PathBuf, String> {
        if let Some((path, state)) = self.document.path().zip(self.files.state_folder.as_deref()) {
            return Ok(flaneur_share::default_store(path, state));
        }
        let scratch = tempfile::tempdir()
            .map_err(|cause| FileError::io(Path::new("a temporary folder"), &cause).to_string())?;
        Ok(self.sharing.scratch.insert(scratch).path().to_owned())
    }

    pub(crate) fn begin_session(&mut self, session: Session) {
        match &session.server {
            Some(server) => {
                let resumed = server.take_log().into_iter().find(|note| !note.ends_with("joined"));
                self.notice.say(
                    resumed
                        .map_or("Hosting. The Share menu has the URLs to hand out.".into(), |it| {
                            format!("Hosting: {it}")
                        }),
                );
            }
            None => self.replace_document(Document::new(session.client.plan(), None)),
        }
        self.document.take_over(session.client.plan());
        self.stage.keep_company(Some(session.client.clone()));
        self.sharing.session = Some(session);
    }

    /// Leaves the shared city. The plan stays open as a local document.
    pub(crate) fn end_session(&mut self) {
        if self.sharing.session.take().is_some() {
            self.stage.keep_company(None);
        }
    }

    /// Sends this frame's edits, and applies other users' edits.
    pub(crate) fn keep_in_step(&mut self, context: &Context) {
        let Some(Session { client, server, submitted, .. }) = &mut self.sharing.session else {
            return;
        };
        if submitted.is_none() {
            let context = context.clone();
            client.on_message(move || context.request_repaint());
        }
        if *submitted != Some(self.document.revision()) {
            client.submit(self.document.plan());
        }
        // Remote edits wait during a save, which marks the plan as saved when it finishes.
        if client.has_edits() && !self.files.is_working() {
            let mut plan: Plan = self.document.plan().clone();
            client.receive(&mut plan);
            self.document.take_over(plan);
        }
        *submitted = Some(self.document.revision());
        if server.is_none() && self.document.path().is_none() && client.is_saved() {
            self.document.mark_kept();
        }
        if let Some(refusal) = client.take_refusals().pop() {
            self.notice.warn(format!("The change was taken back: {refusal}."));
        }
        if let Some(fault) = server.as_ref().and_then(Server::error) {
            self.end_session();
            self.alert(format!("Hosting has stopped. {fault}"));
        }
    }

    /// Sends the map's view, cursor and selection, and moves the map after a followed peer.
    pub(crate) fn be_present(&mut self, map: &egui::Response) {
        let Some(Session { client, followed, .. }) = &mut self.sharing.session else { return };
        let (viewport, city) = (&mut self.map.viewport, self.map.rebuilder.latest());
        followed.take_if(|_| {
            map.dragged() || (map.hovered() && map.ctx.input(|it| it.smooth_scroll_delta.y != 0.0))
        });
        let leader = followed.and_then(|id| client.peers().into_iter().find(|peer| peer.id == id));
        if let Some(View { eye, target, .. }) = leader.and_then(|peer| peer.presence.view) {
            viewport.glide_to(target.truncate(), eye.distance(target) / DISTANCE_SHARE);
        }
        let on_ground = |at: DVec2| at.extend(city.map_or(0.0, |city| city.height_on(0, at)));
        let (target, visible): (_, Bounds) = (on_ground(viewport.centre), viewport.visible());
        let mut presence = Presence::default();
        presence.view =
            Some(View::new(target + TOWARD_EYE * visible.size().y * DISTANCE_SHARE, target));
        presence.cursor =
            map.hover_pos().map(|at| on_ground(viewport.plan(at))).or(self.stage.cursor());
        presence.selection =
            self.selection.iter().copied().take(flaneur_share::limits::SELECTED).collect();
        client.set_presence(presence);
    }
}
