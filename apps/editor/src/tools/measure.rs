//! The ruler.

use flaneur_geom::{DVec2, polyline};

use super::sketch::{Figure, Step};
use super::snap::SnapTarget;
use super::{Canvas, Outcome, Sketch, Tool};
use crate::command::Command;
use crate::map::ALARM;

#[derive(Default)]
pub(crate) struct Ruler {
    sketch: Sketch,
    /// The line that is being measured, or was measured last.
    line: Vec<DVec2>,
}

impl Tool for Ruler {
    fn hint(&self) -> &'static str {
        "Click along what you want to measure · Enter keeps the line on the map · Esc clears it"
    }

    fn options(&mut self, ui: &mut egui::Ui, _: &flaneur_plan::Plan) -> Option<Command> {
        if self.line.len() > 1 {
            ui.strong(format!("Length {:.1} m", polyline::length(&self.line)));
        }
        if self.line.len() > 2 {
            ui.label(format!("Area enclosed {:.0} m²", polyline::signed_area(&self.line).abs()));
        }
        None
    }

    fn interact(&mut self, canvas: &mut Canvas) -> Outcome {
        match self.sketch.update(canvas, Figure::Line, SnapTarget::Borders)? {
            Step::Drawing(_) if self.sketch.is_empty() => {}
            Step::Drawing(line) | Step::Finished(line) => self.line = line,
        }
        canvas.pen.line(&self.line, 2.0, ALARM);
        if let Some(&end) = self.line.last().filter(|_| self.sketch.is_empty()) {
            canvas.pen.tag(end, format!("{:.1} m", polyline::length(&self.line)));
        }
        Ok(())
    }

    fn sketch(&mut self) -> Option<&mut Sketch> {
        Some(&mut self.sketch)
    }

    fn cancel(&mut self) -> bool {
        !std::mem::take(self).line.is_empty()
    }
}
