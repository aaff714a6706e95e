//! Traffic lights: selects a junction's signals for editing, or coordinates several as a green
//! wave.

use flaneur_city::{City, Controller};
use flaneur_edit::{add_green_wave, shape};
use flaneur_geom::{DVec2, to_millimetre};
use flaneur_plan::{Plan, Signals};

use super::{Canvas, Outcome, Tool};
use crate::command::Command;
use crate::map::ACCENT;
use crate::widgets;

/// A click picks the signals or the junction within this many metres.
const REACH_M: f64 = 15.0;

pub(crate) struct Lights {
    is_timing_wave: bool,
    speed_kmh: f64,
    /// The positions of the signals in the green wave so far.
    row: Vec<DVec2>,
}

impl Default for Lights {
    fn default() -> Self {
        Self { is_timing_wave: false, speed_kmh: 45.0, row: Vec::new() }
    }
}

fn lights_near(city: &City, at: DVec2, reach: f64) -> Option<&Controller> {
    let near = city.controllers().iter().filter(|it| it.at.distance(at) < reach);
    near.min_by(|a, b| a.at.distance(at).total_cmp(&b.at.distance(at)))
}

impl Tool for Lights {
    fn hint(&self) -> &'static str {
        if self.is_timing_wave {
            "Click lights in the order that the traffic meets them · Enter sets their offsets · Esc cancels"
        } else {
            "Click lights to edit their stages below the map, or a junction to give it some"
        }
    }

    fn options(&mut self, ui: &mut egui::Ui, _: &Plan) -> Option<Command> {
        ui.selectable_value(&mut self.is_timing_wave, false, "Stages");
        ui.selectable_value(&mut self.is_timing_wave, true, "Green wave");
        if self.is_timing_wave {
            widgets::named(ui, "At", |ui| {
                widgets::number(ui, &mut self.speed_kmh, 5.0..=130.0, " km/h")
            });
        }
        None
    }

    fn interact(&mut self, canvas: &mut Canvas) -> Outcome {
        let Some(city) = canvas.city.cloned() else { return Ok(()) };
        let reach = REACH_M.max(canvas.pick_radius());
        let pointed = canvas.pointer().and_then(|at| lights_near(&city, at, reach));
        city.controllers().iter().for_each(|it| canvas.pen.handle(it.at));
        pointed.iter().for_each(|it| canvas.pen.dot(it.at, 7.0, ACCENT));
        if self.is_timing_wave {
            return self.time_wave(canvas, &city, pointed);
        }
        let Some(at) = canvas.click() else { return Ok(()) };
        match pointed {
            Some(Controller { element: Some(id), .. }) => *canvas.selection = [*id].into(),
            Some(controller) => canvas.add_selected(Signals::new(to_millimetre(controller.at))),
            None => {
                let junctions = city.junctions().iter().filter(|it| it.arms.len() > 2);
                let near = junctions.map(|it| it.at).filter(|it| it.distance(at) < reach);
                let middle = shape::nearest(near, at).ok_or("Click lights or a junction.")?;
                canvas.add_selected(Signals::new(to_millimetre(middle)));
            }
        }
        Ok(())
    }

    fn cancel(&mut self) -> bool {
        !std::mem::take(&mut self.row).is_empty()
    }
}

impl Lights {
    fn time_wave(
        &mut self,
        canvas: &mut Canvas,
        city: &City,
        pointed: Option<&Controller>,
    ) -> Outcome {
        canvas.pen.line(&self.row, 3.0, ACCENT);
        (1..).zip(&self.row).for_each(|(number, &at)| canvas.pen.tag(at, format!("{number}")));
        if canvas.response.clicked() {
            let at = pointed.ok_or("Click lights.")?.at;
            self.row.retain(|&other| other != at);
            self.row.push(at);
        }
        if self.row.is_empty() || !canvas.pressed(egui::Key::Enter) {
            return Ok(());
        }
        let row: Vec<&Controller> =
            self.row.iter().filter_map(|&at| lights_near(city, at, 1.0)).collect();
        if row.len() < 2 {
            return Err("A wave needs at least two lights.");
        }
        canvas.document.apply(add_green_wave(canvas.plan(), city, &row, self.speed_kmh / 3.6));
        self.row.clear();
        Ok(())
    }
}
