//! Picks people on the screen, and draws routes on top of the picture, where no building hides
//! them.

use egui::{Color32, Pos2, Rect, Shape, Stroke};
use flaneur_render::{Camera, Person};
use glam::{DVec2, DVec3};

const ROUTE_COLOR: Color32 = Color32::from_rgb(255, 196, 40);
/// How far beside a person a click still picks them, in points.
const PICK_SLACK: f64 = 14.0;
pub(crate) const FIGURE_HEIGHT_M: f64 = 1.75;

pub(crate) fn pixel(offset: egui::Vec2) -> DVec2 {
    DVec2::new(offset.x.into(), offset.y.into())
}

/// A camera and the rectangle of the screen that it fills.
pub(crate) struct Viewport {
    pub camera: Camera,
    pub rect: Rect,
}

impl Viewport {
    pub fn project(&self, point: DVec3) -> Option<Pos2> {
        self.camera.project(point, pixel(self.rect.size())).map(|at| self.on_screen(at))
    }

    fn on_screen(&self, at: DVec2) -> Pos2 {
        self.rect.min + egui::vec2(at.x as f32, at.y as f32)
    }

    /// Projects the part of a segment that is in front of the camera.
    pub fn line(&self, ends: [DVec3; 2], stroke: Stroke) -> Option<Shape> {
        let ends = self.camera.project_segment(ends, pixel(self.rect.size()))?;
        Some(Shape::line_segment(ends.map(|end| self.on_screen(end)), stroke))
    }

    /// Draws each route as a thin line of its own colour.
    pub fn draw_routes(&self, painter: &egui::Painter, routes: &[(u32, Vec<DVec3>)]) {
        for (id, route) in routes {
            // Steps of the golden ratio keep neighbours' hues apart.
            let hue = (f64::from(*id) * 0.618_034).fract() as f32;
            let stroke = Stroke::new(1.5, egui::ecolor::Hsva::new(hue, 0.9, 1.0, 0.8));
            painter.extend(route.windows(2).filter_map(|leg| self.line([leg[0], leg[1]], stroke)));
        }
    }

    /// Returns the nearest person under the pointer or, if there is none, the one closest beside
    /// it.
    pub fn pick(&self, people: &[Person], pointer: Pos2) -> Option<u64> {
        let (pointer, size) = (pixel(pointer - self.rect.min), pixel(self.rect.size()));
        let judged = people.iter().filter_map(|person| {
            let [feet, head] = [0.0, FIGURE_HEIGHT_M]
                .map(|up| self.camera.project(person.position + DVec3::Z * up, size));
            let (feet, body) = (feet?, head? - feet?);
            let fraction =
                ((pointer - feet).dot(body) / body.length_squared().max(1e-9)).clamp(0.0, 1.0);
            let miss = (pointer.distance(feet + body * fraction) - body.length() * 0.15).max(0.0);
            (miss < PICK_SLACK)
                .then(|| (miss, person.position.distance(self.camera.eye), person.id))
        });
        judged.min_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1))).map(|(_, _, id)| id)
    }

    /// Draws a route from `feet`, a marker above `height` and a dot at the goal.
    pub fn draw_route(
        &self,
        painter: &egui::Painter,
        (feet, height): (DVec3, f64),
        route: &[DVec3],
    ) {
        let outline = Stroke::new(1.0, Color32::from_black_alpha(170));
        let points: Vec<_> = std::iter::once(feet).chain(route.iter().skip(1).copied()).collect();
        for stroke in [Stroke::new(5.0, outline.color), Stroke::new(3.0, ROUTE_COLOR)] {
            painter.extend(points.windows(2).filter_map(|leg| self.line([leg[0], leg[1]], stroke)));
        }
        if let Some(goal) = route.last().and_then(|&goal| self.project(goal)) {
            painter.circle(goal, 6.0, ROUTE_COLOR, outline);
        }
        if let Some(tip) = self.project(feet + DVec3::Z * (height + 0.2)) {
            let corners = vec![tip, tip + egui::vec2(-7.0, -13.0), tip + egui::vec2(7.0, -13.0)];
            painter.add(Shape::convex_polygon(corners, ROUTE_COLOR, outline));
        }
    }
}
