//! Draws a shared city's crowd, traffic, objects and peers on the map.

use egui::{Color32, Rect, Shape, Stroke};
use flaneur_city::Aspect;
use flaneur_edit::shape;
use flaneur_geom::{DVec2, Polygon, Rectangle};
use flaneur_physics::LooseObject;
use flaneur_share::TickState;
use flaneur_viewer::{draw_peer_cursor, peer_color};
use glam::Vec3;

use super::Session;
use crate::map::Pen;

const PERSON: Color32 = Color32::from_rgb(225, 80, 20);
const VEHICLE: Color32 = Color32::from_rgb(50, 70, 130);
const PERSON_WIDTH_M: f64 = 0.5;
/// The least size at which a person is drawn, in points.
const MIN_SIZE: f32 = 2.5;

impl Session {
    pub fn paint(&self, plan: &flaneur_plan::Plan, pen: Pen) {
        if let Some(tick) = self.client.ticks().pop() {
            paint_tick(pen, &tick);
        }
        for peer in self.client.peers() {
            let selected = peer.presence.selection.iter().filter_map(|&id| plan.get(id));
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

fn paint_tick(pen: Pen, tick: &TickState) {
    let filled = |corners: &[DVec2], color| {
        Shape::convex_polygon(
            corners.iter().map(|&at| pen.viewport.screen(at)).collect(),
            color,
            Stroke::new(1.0, color),
        )
    };
    for vehicle in &tick.snapshot.vehicles {
        let half = vehicle.kind.section_size().truncate() / 2.0;
        let bodies = vehicle.sections.iter().map(|it| Rectangle {
            centre: it.position.truncate(),
            axis: it.heading.into(),
            half,
        });
        pen.painter.extend(bodies.map(|body| filled(&body.corners(), VEHICLE)));
    }
    let (mut dots, size) =
        (egui::Mesh::default(), ((PERSON_WIDTH_M * pen.viewport.scale) as f32).max(MIN_SIZE));
    let places = tick.snapshot.people.iter().map(|it| pen.viewport.screen(it.position.truncate()));
    for at in places.filter(|&at| pen.viewport.rect.contains(at)) {
        if size > 2.0 * MIN_SIZE {
            pen.painter.circle_filled(at, size / 2.0, PERSON);
        } else {
            dots.add_colored_rect(Rect::from_center_size(at, egui::Vec2::splat(size)), PERSON);
        }
    }
    pen.painter.add(dots);
    for light in tick.snapshot.lights.iter().filter(|_| size > MIN_SIZE) {
        let color = match light.aspect {
            Aspect::Red => Color32::from_rgb(215, 30, 30),
            Aspect::Amber => Color32::from_rgb(240, 170, 0),
            Aspect::Green => Color32::from_rgb(20, 170, 70),
        };
        pen.dot(light.position.truncate(), if light.is_for_people { 2.5 } else { 4.0 }, color);
    }
    let visible = pen.viewport.visible().grown(f64::from(*LooseObject::SIZES.end()));
    for object in tick.objects.iter().filter(|it| visible.contains(it.position.truncate())) {
        let corners =
            flaneur_asset::Bounds { min: -object.half_size(), max: object.half_size() }.corners();
        let placed = corners.map(|corner: Vec3| {
            (object.position + (object.rotation * corner).as_dvec3()).truncate()
        });
        let [red, green, blue] = object.color;
        pen.painter.add(filled(&Polygon::hull(placed).outer, Color32::from_rgb(red, green, blue)));
    }
}
