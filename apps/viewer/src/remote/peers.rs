//! The other users: their names, cursors and selections, and following their cameras.

use egui::{Align2, Color32, FontId, Pos2, RichText, Shape, Stroke, vec2};
use flaneur_render::Camera;
use flaneur_share::{Client, Peer, PeerId, Status};

use crate::Viewer;

/// The time constant for following a peer's camera, in seconds. It hides the low update rate.
const CATCHING_UP_S: f64 = 0.12;

/// A peer's colour, which is the same for all users.
pub fn peer_color(peer: &Peer) -> Color32 {
    let [red, green, blue] = peer.color();
    Color32::from_rgb(red, green, blue)
}

/// Draws a peer's pointer and name.
pub fn draw_peer_cursor(painter: &egui::Painter, peer: &Peer, tip: Pos2) {
    let arrow = vec![tip, tip + vec2(13.0, 11.0), tip + vec2(1.0, 17.0)];
    painter.add(Shape::convex_polygon(arrow, peer_color(peer), Stroke::new(1.2, Color32::WHITE)));
    let galley =
        painter.layout_no_wrap(peer.name.clone(), FontId::proportional(13.0), Color32::WHITE);
    let plate = Align2::LEFT_TOP.anchor_size(tip + vec2(14.0, 18.0), galley.size());
    painter.rect_filled(plate.expand2(vec2(4.0, 2.0)), 4.0, peer_color(peer));
    painter.galley(plate.min, galley, Color32::WHITE);
}

/// Shows the connection status and a button per peer. A click starts or stops following that peer's
/// camera.
pub fn session_status(ui: &mut egui::Ui, client: &Client, followed: &mut Option<PeerId>) {
    let (peers, color) = (client.peers(), ui.visuals().warn_fg_color);
    followed.take_if(|id| peers.iter().all(|peer| peer.id != *id));
    match client.status() {
        Status::Rejoining(cause) => {
            ui.colored_label(color, "Rejoining…").on_hover_text(cause.to_string())
        }
        Status::Ended(cause) => ui.colored_label(color, format!("Disconnected: {cause}")),
        _ if client.may_edit() => {
            ui.label(if peers.is_empty() { "Shared, with nobody yet" } else { "Shared with" })
        }
        _ => ui.label(if peers.is_empty() { "Watching" } else { "Watching, with" }),
    };
    for peer in &peers {
        let is_followed = *followed == Some(peer.id);
        let name = if is_followed { format!("Following {}", peer.name) } else { peer.name.clone() };
        let button =
            egui::Button::new(RichText::new(name).color(Color32::WHITE)).fill(peer_color(peer));
        let role = if peer.may_edit { "Edits" } else { "Watches" };
        if ui.add(button).on_hover_text(format!("{role}. Click to follow their view")).clicked() {
            *followed = (!is_followed).then_some(peer.id);
        }
    }
    if let Some(warning) = client.ticks().pop().and_then(|tick| tick.warning.clone()) {
        ui.colored_label(color, warning);
    }
}

impl Viewer {
    /// Moves the camera towards the followed peer's, until the user drags or scrolls.
    pub(crate) fn follow_peer(&mut self, response: &egui::Response) {
        let Some(session) = &mut self.session else { return };
        let (elapsed, has_scrolled) =
            response.ctx.input(|it| (it.stable_dt, it.smooth_scroll_delta.y != 0.0));
        session.followed.take_if(|_| response.dragged() || (has_scrolled && response.hovered()));
        let Some(followed) = session.followed else { return };
        let view = session
            .client
            .peers()
            .into_iter()
            .find(|peer| peer.id == followed)
            .and_then(|it| it.presence.view);
        if let Some(view) = view {
            let (now, fraction) =
                (self.viewport.camera, 1.0 - (-f64::from(elapsed) / CATCHING_UP_S).exp());
            self.look_through(Camera::looking_at(
                now.eye.lerp(view.eye, fraction),
                now.target.lerp(view.target, fraction),
            ));
            response.ctx.request_repaint();
        }
    }

    pub(crate) fn draw_peers(&self, painter: &egui::Painter) {
        for peer in self.session.iter().flat_map(|session| session.client.peers()) {
            for element in peer.presence.selection.iter().filter_map(|&id| self.city.plan().get(id))
            {
                self.outline(painter, element, peer_color(&peer));
            }
            if let Some(tip) = peer.presence.cursor.and_then(|at| self.viewport.project(at)) {
                draw_peer_cursor(painter, &peer, tip);
            }
        }
    }
}
