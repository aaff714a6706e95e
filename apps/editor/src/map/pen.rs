//! Draws on the map in the plan's metres.

use egui::{Align2, Color32, FontId, Shape, Stroke};
use flaneur_geom::{Bounds, DVec2, polyline};

use super::Viewport;

/// The colour of what is selected or being drawn.
pub(crate) const ACCENT: Color32 = Color32::from_rgb(24, 118, 240);
/// The colour of what is wrong, banned or about to be removed.
pub(crate) const ALARM: Color32 = Color32::from_rgb(222, 52, 44);

#[derive(Clone, Copy)]
pub(crate) struct Pen<'a> {
    pub painter: &'a egui::Painter,
    pub viewport: &'a Viewport,
}

impl Pen<'_> {
    /// Draws each segment separately, so that sharp corners get no mitre spikes.
    pub fn segments(&self, segments: impl IntoIterator<Item = ([DVec2; 2], Stroke)>) {
        let visible = self.viewport.visible();
        let seen =
            segments.into_iter().filter(|([a, b], _)| Bounds::new(*a, *b).intersects(visible));
        self.painter.extend(seen.map(|(ends, stroke)| {
            Shape::line_segment(ends.map(|end| self.viewport.screen(end)), stroke)
        }));
    }

    pub fn line(&self, points: &[DVec2], width: f32, color: Color32) {
        self.segments(polyline::segments(points).map(|ends| (ends, Stroke::new(width, color))));
    }

    /// Draws a translucent strip that is `metres` wide.
    pub fn band(&self, points: &[DVec2], metres: f64, color: Color32) {
        let stroke = Stroke::new((metres * self.viewport.scale) as f32, color.gamma_multiply(0.25));
        self.painter
            .line(points.iter().map(|&point| self.viewport.screen(point)).collect(), stroke);
    }

    pub fn handle(&self, at: DVec2) {
        self.painter.circle(
            self.viewport.screen(at),
            4.0,
            Color32::WHITE,
            Stroke::new(1.5, ACCENT),
        );
    }

    /// A dot whose radius is in points.
    pub fn dot(&self, at: DVec2, radius: f32, color: Color32) {
        self.painter.circle(
            self.viewport.screen(at),
            radius,
            color,
            Stroke::new(1.0, Color32::WHITE),
        );
    }

    /// Draws a short label beside a point, on a dark plate.
    pub fn tag(&self, at: DVec2, text: impl Into<String>) {
        let galley =
            self.painter.layout_no_wrap(text.into(), FontId::proportional(13.0), Color32::WHITE);
        let corner = self.viewport.screen(at) + egui::vec2(16.0, -12.0);
        let mut rect = Align2::LEFT_BOTTOM.anchor_size(corner, galley.size());
        rect = rect
            .translate(egui::Vec2::X * (self.viewport.rect.right() - 6.0 - rect.right()).min(0.0));
        self.painter.rect_filled(rect.expand(3.0), 3.0, Color32::from_black_alpha(190));
        self.painter.galley(rect.min, galley, Color32::WHITE);
    }
}
