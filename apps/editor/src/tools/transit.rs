//! Bus and tram lines, and their stops.

use flaneur_geom::{polyline, to_millimetre};
use flaneur_plan::{Element, Mode, Plan, TransitLine};

use super::sketch::{Figure, Step};
use super::snap::SnapTarget;
use super::{Canvas, Outcome, Sketch, Tool};
use crate::command::Command;
use crate::map::ACCENT;

/// A stop lies within this many metres of its line.
const STOP_REACH_M: f64 = 20.0;

pub(crate) struct DrawLine {
    sketch: Sketch,
    /// The mode of the line to draw, or `None` while placing stops.
    mode: Option<Mode>,
}

impl Default for DrawLine {
    fn default() -> Self {
        Self { sketch: Sketch::default(), mode: Some(Mode::Bus) }
    }
}

impl Tool for DrawLine {
    fn hint(&self) -> &'static str {
        match self.mode {
            Some(_) => {
                "Click places that the line passes, in one direction; between them it takes the quickest way · Enter finishes"
            }
            None => {
                "Click beside the selected line, or else the nearest, to give it a stop · click a stop to remove it"
            }
        }
    }

    fn options(&mut self, ui: &mut egui::Ui, _: &Plan) -> Option<Command> {
        ui.selectable_value(&mut self.mode, Some(Mode::Bus), "Bus line");
        ui.selectable_value(&mut self.mode, Some(Mode::Tram), "Tram line");
        ui.selectable_value(&mut self.mode, None, "Stops");
        None
    }

    fn interact(&mut self, canvas: &mut Canvas) -> Outcome {
        for (_, line) in canvas.plan().all::<TransitLine>() {
            canvas.pen.line(&line.points, 1.5, ACCENT.gamma_multiply(0.5));
            line.stops.iter().for_each(|&stop| canvas.pen.dot(stop, 4.0, ACCENT));
        }
        let Some(mode) = self.mode else { return toggle_stop(canvas) };
        match self.sketch.update(canvas, Figure::Line, SnapTarget::Roads)? {
            Step::Drawing(points) => canvas.pen.line(&points, 2.5, ACCENT),
            Step::Finished(points) => canvas.add_selected(TransitLine::new(mode, points)),
        }
        Ok(())
    }

    fn sketch(&mut self) -> Option<&mut Sketch> {
        Some(&mut self.sketch)
    }
}

fn toggle_stop(canvas: &mut Canvas) -> Outcome {
    let Some(at) = canvas.click() else { return Ok(()) };
    let lines = canvas.plan().all::<TransitLine>();
    let near = lines.map(|(id, line)| (id, polyline::distance(&line.points, at)));
    let (id, _) = (near
        .filter(|&(id, distance)| distance < STOP_REACH_M || canvas.selection.contains(&id)))
    .min_by_key(|&(id, distance)| (!canvas.selection.contains(&id), distance.to_bits()))
    .ok_or("Click beside a line.")?;
    let pick_radius = canvas.pick_radius();
    *canvas.selection = [id].into();
    canvas.document.change(id, |element| {
        if let Element::TransitLine(line) = element {
            match line.stops.iter().position(|stop| stop.distance(at) < pick_radius) {
                Some(place) => _ = line.stops.remove(place),
                None => line.stops.push(to_millimetre(at)),
            }
        }
    });
    Ok(())
}
