//! Stairs, escalators, lifts and ticket gates, drawn from one end to the other.

use flaneur_plan::{Connector, ConnectorKind, Element, Plan};

use super::sketch::{Figure, Step};
use super::snap::Magnet;
use super::{Canvas, Outcome, Sketch, Tool};
use crate::commands::Command;
use crate::map::ACCENT;
use crate::panels::{connector_kind, connector_levels};
use crate::{shape, widgets};

pub(crate) struct DrawConnector {
    sketch: Sketch,
    /// The template for the next connector, without its ends.
    pattern: Connector,
}

impl Default for DrawConnector {
    fn default() -> Self {
        let pattern = Connector::new(ConnectorKind::Stairs, Default::default(), 2.0, [0, 1]);
        Self { sketch: Sketch::default(), pattern }
    }
}

impl Tool for DrawConnector {
    fn hint(&self) -> &'static str {
        "Click the middle of the end that is entered, then of the other · each end must meet walkable ground of its level"
    }

    fn options(&mut self, ui: &mut egui::Ui, _: &Plan) -> Option<Command> {
        let pattern = &mut self.pattern;
        if connector_kind(ui, &mut pattern.kind).changed() {
            pattern.levels = suited_levels(pattern);
        }
        widgets::named(ui, "Wide", |ui| widgets::metres(ui, &mut pattern.width, 0.4..=40.0));
        widgets::named(ui, "From level", |ui| connector_levels(ui, &mut pattern.levels));
        None
    }

    fn interact(&mut self, canvas: &mut Canvas) -> Outcome {
        let (Step::Drawing(points) | Step::Finished(points)) =
            self.sketch.follow(canvas, Figure::Line, Magnet::Borders)?;
        let mut connector = self.pattern.clone();
        let [first, second, ..] = points[..] else { return Ok(()) };
        connector.ends = [first, second];
        canvas.pen.line(&shape::closed(&connector.corners()), 2.0, ACCENT);
        if self.sketch.len() == 2 {
            self.sketch.clear();
            let element = Element::from(connector);
            element.validate().map_err(|_| "Stairs and lifts join two levels, a gate lies on one, and each is at least 0.3 m long.")?;
            canvas.add_selected(element);
        }
        Ok(())
    }

    fn sketch(&mut self) -> Option<&mut Sketch> {
        Some(&mut self.sketch)
    }
}

/// A connector's levels, corrected if its kind cannot join them: a gate lies on one level, and the
/// others join two.
pub(crate) fn suited_levels(connector: &Connector) -> [i8; 2] {
    match (connector.kind, connector.levels) {
        (ConnectorKind::Gate { .. }, [first, _]) => [first; 2],
        (_, [first, second]) if first == second => [first, first.saturating_add(1)],
        (_, levels) => levels,
    }
}
