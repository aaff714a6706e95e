//! Stairs, escalators, lifts and ticket gates, drawn from one end to the other.

use flaneur_edit::shape;
use flaneur_plan::{Connector, ConnectorKind, Element, Plan};

use super::sketch::{Figure, Step};
use super::snap::SnapTarget;
use super::{Canvas, Outcome, Sketch, Tool};
use crate::command::Command;
use crate::fields::{connector_kind, connector_levels};
use crate::map::ACCENT;
use crate::widgets;

pub(crate) struct DrawConnector {
    sketch: Sketch,
    /// The template for the next connector, without its ends.
    template: Connector,
}

impl Default for DrawConnector {
    fn default() -> Self {
        let template = Connector::new(ConnectorKind::Stairs, Default::default(), 2.0, [0, 1]);
        Self { sketch: Sketch::default(), template }
    }
}

impl Tool for DrawConnector {
    fn hint(&self) -> &'static str {
        "Click the middle of the end that is entered, then of the other · each end must meet walkable ground of its level"
    }

    fn options(&mut self, ui: &mut egui::Ui, _: &Plan) -> Option<Command> {
        let template = &mut self.template;
        if connector_kind(ui, &mut template.kind).changed() {
            template.levels = flaneur_edit::valid_levels(template);
        }
        widgets::named(ui, "Wide", |ui| widgets::metres(ui, &mut template.width, 0.4..=40.0));
        widgets::named(ui, "From level", |ui| connector_levels(ui, &mut template.levels));
        None
    }

    fn interact(&mut self, canvas: &mut Canvas) -> Outcome {
        let (Step::Drawing(points) | Step::Finished(points)) =
            self.sketch.update(canvas, Figure::Line, SnapTarget::Borders)?;
        let mut connector = self.template.clone();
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
