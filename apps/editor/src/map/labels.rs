//! Draws as many names on the map as there is room for.

use egui::emath::Rot2;
use egui::epaint::TextShape;
use egui::{FontId, Rect};
use flaneur_geom::DVec2;

use super::{Pen, Style};

/// The font size, in points.
const SIZE: f32 = 11.5;
/// The average width of a letter, in points, for estimating a label's width before layout.
const LETTER_WIDTH: f32 = 5.8;
/// A name is not repeated within this many points.
const REPEAT_DISTANCE: f32 = 320.0;
/// The most labels on the screen.
const MAX_LABELS: usize = 70;

pub(super) struct Label {
    text: String,
    pub at: DVec2,
    /// The rotation in radians, clockwise on the screen and never upside down.
    angle: f32,
    /// The estimated width, in points.
    width: f32,
    /// The length that is available for the label, in metres.
    room: f64,
}

impl Label {
    pub fn along(text: &str, at: DVec2, direction: DVec2, room: f64) -> Self {
        let angle = -(direction * direction.x.signum()).to_angle() as f32;
        let text = text.lines().next().unwrap_or_default();
        Self {
            text: text.into(),
            at,
            angle,
            width: text.chars().count() as f32 * LETTER_WIDTH,
            room,
        }
    }
}

pub(super) fn paint<'a>(pen: Pen, labels: impl Iterator<Item = &'a Label>, style: &Style) {
    let Pen { painter, viewport } = pen;
    let visible = viewport.visible();
    let fits = |label: &&Label| {
        visible.contains(label.at) && label.width < (label.room * viewport.scale) as f32
    };
    let mut labels: Vec<&Label> = labels.filter(fits).collect();
    labels.sort_by(|a, b| b.room.total_cmp(&a.room));
    let mut placed: Vec<(Rect, &str)> = Vec::new();
    for label in labels {
        let (centre, turn) = (viewport.screen(label.at), Rot2::from_angle(label.angle));
        let taken = Rect::from_center_size(centre, (turn * egui::vec2(label.width, 0.0)).abs())
            .expand(SIZE * 0.7);
        let clashes = |(other, text): &(Rect, &str)| {
            other.intersects(taken)
                || *text == label.text && other.center().distance(centre) < REPEAT_DISTANCE
        };
        if placed.len() == MAX_LABELS || placed.iter().any(clashes) {
            continue;
        }
        placed.push((taken, &label.text));
        let galley =
            painter.layout_no_wrap(label.text.clone(), FontId::proportional(SIZE), style.ink());
        let half = galley.size() / 2.0;
        let plate = [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)]
            .map(|(x, y)| centre + turn * egui::vec2(x * (half.x + 2.0), y * (half.y - 1.0)));
        painter.add(egui::Shape::convex_polygon(
            plate.into(),
            style.paper().gamma_multiply(0.6),
            egui::Stroke::NONE,
        ));
        painter
            .add(TextShape::new(centre - turn * half, galley, style.ink()).with_angle(label.angle));
    }
}
