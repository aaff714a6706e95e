//! What the pointer does on the map.

mod select;
mod sketch;

use egui::{Color32, Shape, Stroke};
use flaneur_geom::DVec2;

use crate::map::Viewport;
pub(crate) use select::Selection;
pub(crate) use sketch::{BlockKind, Sketch};

/// How close the pointer must be to take hold of something, in points.
const GRAB_POINTS: f64 = 8.0;
const ACCENT: Color32 = Color32::from_rgb(20, 110, 230);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tool {
    Select,
    Road,
    Block,
}

impl Tool {
    pub const ALL: [(Self, &str, egui::Key); 3] = [
        (Self::Select, "Select", egui::Key::V),
        (Self::Road, "Road", egui::Key::R),
        (Self::Block, "Block", egui::Key::B),
    ];

    pub fn hint(self) -> &'static str {
        match self {
            Self::Select => {
                "Click to select, Shift adds · drag the selection or a handle to move it · Delete removes · drag elsewhere to pan, scroll to zoom"
            }
            Self::Road => {
                "Click to add a point · Enter finishes · Backspace takes one back · Esc cancels · Alt turns snapping off"
            }
            Self::Block => {
                "Click the corners · Enter finishes · Backspace takes one back · Esc cancels · Alt turns snapping off"
            }
        }
    }
}

fn draw_line(painter: &egui::Painter, viewport: &Viewport, points: &[DVec2], stroke: Stroke) {
    painter.extend(points.windows(2).map(|ends| {
        Shape::line_segment([ends[0], ends[1]].map(|end| viewport.screen(end)), stroke)
    }));
}

fn draw_handle(painter: &egui::Painter, viewport: &Viewport, at: DVec2) {
    painter.circle(viewport.screen(at), 4.0, Color32::WHITE, Stroke::new(1.5, ACCENT));
}
