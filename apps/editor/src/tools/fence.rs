//! Fences, rails, hedges and walls, drawn freely or along a border.

use flaneur_geom::{DVec2, polyline};
use flaneur_plan::{Barrier, BarrierKind, Plan};

use super::sketch::{Figure, Step};
use super::snap::SnapTarget;
use super::{Canvas, Outcome, Sketch, Tool};
use crate::command::Command;
use crate::map::ACCENT;
use crate::widgets;

/// A sketched line whose segments can follow the borders that its points lie on.
pub(super) struct Tracing {
    pub sketch: Sketch,
    follows_borders: bool,
}

impl Default for Tracing {
    fn default() -> Self {
        Self { sketch: Sketch::default(), follows_borders: true }
    }
}

impl Tracing {
    pub const HINT: &str = "Click two places on a kerb, wall or other border to follow it between them, or anywhere to go straight · Enter finishes · Esc cancels";

    pub fn option(&mut self, ui: &mut egui::Ui) {
        ui.checkbox(&mut self.follows_borders, "Follow borders");
    }

    /// Draws the line so far. Returns it, and whether it is finished.
    pub fn update(&mut self, canvas: &Canvas) -> Result<(Vec<DVec2>, bool), &'static str> {
        let (points, is_finished) =
            match self.sketch.update(canvas, Figure::Line, SnapTarget::Borders)? {
                Step::Drawing(points) => (points, false),
                Step::Finished(points) => (points, true),
            };
        let leg = |[a, b]: [DVec2; 2]| {
            if self.follows_borders { canvas.along_border(a, b) } else { vec![a, b] }
        };
        let mut line: Vec<DVec2> = polyline::segments(&points).flat_map(leg).collect();
        line.dedup();
        canvas.pen.line(&line, 2.5, ACCENT);
        Ok((line, is_finished))
    }
}

pub(crate) struct Fence {
    tracing: Tracing,
    kind: BarrierKind,
}

impl Default for Fence {
    fn default() -> Self {
        Self { tracing: Tracing::default(), kind: BarrierKind::Fence }
    }
}

impl Tool for Fence {
    fn hint(&self) -> &'static str {
        Tracing::HINT
    }

    fn options(&mut self, ui: &mut egui::Ui, _: &Plan) -> Option<Command> {
        widgets::named(ui, "Made of", |ui| widgets::choose(ui, &mut self.kind));
        self.tracing.option(ui);
        None
    }

    fn interact(&mut self, canvas: &mut Canvas) -> Outcome {
        if let (line, true) = self.tracing.update(canvas)? {
            let mut barrier = Barrier::new(self.kind, line);
            let first = barrier.points[0];
            let beside = canvas
                .regions_near(first, SnapTarget::Borders)
                .filter(|it| it.polygon.distance(first) < 0.01);
            barrier.level = beside.map(|region| region.level).max().unwrap_or(0);
            canvas.add_selected(barrier);
        }
        Ok(())
    }

    fn sketch(&mut self) -> Option<&mut Sketch> {
        Some(&mut self.tracing.sketch)
    }
}
