//! Draws a shared city's crowd, traffic, objects and peers on the map.

use egui::{Color32, Rect, Shape, Stroke};
use flaneur_city::Aspect;
use flaneur_geom::{DVec2, Polygon, Rectangle};
use flaneur_physics::Thing;
use flaneur_share::TickState;
use flaneur_viewer::{draw_peer_cursor, peer_color};
use glam::Vec3;

use crate::Editor;
use crate::map::Pen;
use crate::shape;

const PERSON: Color32 = Color32::from_rgb(225, 80, 20);
const VEHICLE: Color32 = Color32::from_rgb(50, 70, 130);
const PERSON_WIDTH_M: f64 = 0.5;
/// The least size at which a person is drawn, in points.
const LEAST_SIZE: f32 = 2.5;

impl Editor {
    pub(crate) fn paint_company(&self, pen: Pen) {
        let Some(session) = &self.sharing.session else { return };
        if let Some(moment) = session.client.ticks().pop() {
            paint_moment(pen, &moment);
        }
        for peer in session.client.peers() {
            let selected = peer.presence.selection.iter().filter_map(|&id| self.plan().get(id));
            for line in selected.flat_map(shape::lines) {
                match line[..] {
                    [at] => pen.dot(at, 6.0, peer_color(&peer)),
                    _ => pen.line(&line, 3.5, peer_color(&peer)),
                }
            }
            if let Some(at) = peer.presence.cursor {
                draw_peer_cursor(pen.painter, &peer, pen.viewport.screen(at.truncate()));
            }
        }
    }
}

fn paint_moment(pen: Pen, moment: &TickState) {
    let filled = |corners: &[DVec2], color| {
        Shape::convex_polygon(
            corners.iter().map(|&at| pen.viewport.screen(at)).collect(),
            color,
            Stroke::new(1.0, color),
        )
    };
    for vehicle in &moment.snapshot.vehicles {
        let half = vehicle.kind.section_size().truncate() / 2.0;
        let bodies = vehicle.sections.iter().map(|it| Rectangle {
            centre: it.position.truncate(),
            axis: it.heading.into(),
            half,
        });
        pen.painter.extend(bodies.map(|body| filled(&body.corners(), VEHICLE)));
    }
    let (mut dots, size) =
        (egui::Mesh::default(), ((PERSON_WIDTH_M * pen.viewport.scale) as f32).max(LEAST_SIZE));
    let places =
        moment.snapshot.people.iter().map(|it| pen.viewport.screen(it.position.truncate()));
    for at in places.filter(|&at| pen.viewport.rect.contains(at)) {
        if size > 2.0 * LEAST_SIZE {
            pen.painter.circle_filled(at, size / 2.0, PERSON);
        } else {
            dots.add_colored_rect(Rect::from_center_size(at, egui::Vec2::splat(size)), PERSON);
        }
    }
    pen.painter.add(dots);
    for light in moment.snapshot.lights.iter().filter(|_| size > LEAST_SIZE) {
        let color = match light.aspect {
            Aspect::Red => Color32::from_rgb(215, 30, 30),
            Aspect::Amber => Color32::from_rgb(240, 170, 0),
            Aspect::Green => Color32::from_rgb(20, 170, 70),
        };
        pen.dot(light.position.truncate(), if light.is_for_people { 2.5 } else { 4.0 }, color);
    }
    let visible = pen.viewport.visible().grown(f64::from(*Thing::SIZES.end()));
    for thing in moment.objects.iter().filter(|it| visible.contains(it.position.truncate())) {
        let corners =
            flaneur_asset::Bounds { min: -thing.half_size(), max: thing.half_size() }.corners();
        let placed = corners
            .map(|corner: Vec3| (thing.position + (thing.rotation * corner).as_dvec3()).truncate());
        let [red, green, blue] = thing.color;
        pen.painter.add(filled(&Polygon::hull(placed).outer, Color32::from_rgb(red, green, blue)));
    }
}
