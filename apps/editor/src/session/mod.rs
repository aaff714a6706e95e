//! A session in a shared city, which keeps the document synchronised with a server.

mod overlay;

use egui::Context;
use flaneur_geom::{Bounds, DVec2};
use flaneur_plan::{FileError, Plan};
use flaneur_share::{Client, PeerId, Presence, Server, View};

use crate::view_3d::DISTANCE_FACTOR;
use crate::workspace::Workspace;

/// The direction from which peers in 3D see this map's view: from the south, and high up.
const TOWARD_EYE: glam::DVec3 = glam::DVec3::new(0.0, -0.6, 0.8);

/// A connection, and the server if this editor is the host.
pub(crate) struct Session {
    pub client: Client,
    pub server: Option<Server>,
    followed: Option<PeerId>,
    /// The document's revision that was last submitted.
    submitted: Option<u64>,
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

    /// Sends this frame's edits, and applies other users' edits if it `may_receive`.
    pub fn sync(&mut self, context: &Context, workspace: &mut Workspace, may_receive: bool) {
        let Self { client, server, submitted, .. } = self;
        if submitted.is_none() {
            let context = context.clone();
            client.on_message(move || context.request_repaint());
        }
        if *submitted != Some(workspace.document.revision()) {
            client.submit(workspace.document.plan());
        }

        if client.has_edits() && may_receive {
            let mut plan: Plan = workspace.document.plan().clone();
            client.receive(&mut plan);
            workspace.document.apply_remote(plan);
        }
        *submitted = Some(workspace.document.revision());
        if server.is_none() && workspace.document.path().is_none() && client.is_saved() {
            workspace.document.mark_stored_remotely();
        }
        if let Some(refusal) = client.take_refusals().pop() {
            workspace.notice.warn(format!("The change was taken back: {refusal}."));
        }
    }

    /// Sends the map's view, cursor and selection, and moves the map after a followed peer.
    /// `cursor_3d` is the point under the pointer in the 3D pane.
    pub fn send_presence(
        &mut self,
        workspace: &mut Workspace,
        map: &egui::Response,
        cursor_3d: Option<glam::DVec3>,
    ) {
        let Self { client, followed, .. } = self;
        let (viewport, city) = (&mut workspace.map.viewport, workspace.map.rebuilder.latest());
        followed.take_if(|_| {
            map.dragged() || (map.hovered() && map.ctx.input(|it| it.smooth_scroll_delta.y != 0.0))
        });
        let leader = followed.and_then(|id| client.peers().into_iter().find(|peer| peer.id == id));
        if let Some(View { eye, target, .. }) = leader.and_then(|peer| peer.presence.view) {
            viewport.glide_to(target.truncate(), eye.distance(target) / DISTANCE_FACTOR);
        }
        let on_ground = |at: DVec2| at.extend(city.map_or(0.0, |city| city.height_on(0, at)));
        let (target, visible): (_, Bounds) = (on_ground(viewport.centre), viewport.visible());
        let mut presence = Presence::default();
        presence.view =
            Some(View::new(target + TOWARD_EYE * visible.size().y * DISTANCE_FACTOR, target));
        presence.cursor = map.hover_pos().map(|at| on_ground(viewport.plan(at))).or(cursor_3d);
        presence.selection =
            workspace.selection.iter().copied().take(flaneur_share::limits::SELECTED).collect();
        client.set_presence(presence);
    }

    /// Shows the row of connected users.
    pub fn show_peers(&mut self, ui: &mut egui::Ui) {
        let row = |ui: &mut egui::Ui| {
            flaneur_viewer::session_status(ui, &self.client, &mut self.followed)
        };
        egui::Panel::top("session").show(ui, |ui| ui.horizontal_wrapped(row));
    }
}
