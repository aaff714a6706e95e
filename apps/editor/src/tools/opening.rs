//! Doors in buildings and gates in fences.

use flaneur_edit::{shape, vertices};
use flaneur_geom::{DVec2, to_millimetre};
use flaneur_plan::{Element, Gate, Plan};

use super::{Canvas, Outcome, Tool};
use crate::command::Command;
use crate::map::{ACCENT, ALARM};
use crate::widgets;

/// A click within this many metres of a door or gate picks it.
const SAME_OPENING_M: f64 = 1.0;

pub(crate) struct Opening {
    gate_width: f64,
}

impl Default for Opening {
    fn default() -> Self {
        Self { gate_width: 3.0 }
    }
}

impl Tool for Opening {
    fn hint(&self) -> &'static str {
        "Click a building's wall for a door, or a fence for a gate · click one that you placed to remove it"
    }

    fn options(&mut self, ui: &mut egui::Ui, _: &Plan) -> Option<Command> {
        widgets::named(ui, "Width of a gate", |ui| {
            widgets::metres(ui, &mut self.gate_width, 0.6..=30.0)
        });
        None
    }

    fn interact(&mut self, canvas: &mut Canvas) -> Outcome {
        let Some(at) = canvas.pointer() else { return Ok(()) };
        let feet =
            canvas.near(at).filter(|(_, element)| can_open(element)).filter_map(|(id, element)| {
                let feet = shape::lines(element)
                    .into_iter()
                    .filter_map(|line| shape::nearest_on(&line, at));
                Some((id, element, shape::nearest(feet, at)?))
            });
        let nearest = feet.min_by(|a, b| a.2.distance(at).total_cmp(&b.2.distance(at)));
        let Some((id, element, foot)) =
            nearest.filter(|it| it.2.distance(at) < canvas.pick_radius() * 1.5)
        else {
            return if canvas.response.clicked() {
                Err("Click a wall, or a fence. An area gets its fence in the inspector.")
            } else {
                Ok(())
            };
        };
        let is_meant =
            |place: &DVec2| place.distance(foot) < SAME_OPENING_M.max(canvas.pick_radius());
        let there = shape::nearest(vertices::attachments(element), foot).filter(is_meant);
        canvas.pen.dot(there.unwrap_or(foot), 5.0, if there.is_some() { ALARM } else { ACCENT });
        if canvas.response.clicked() {
            let gate = Gate::new(to_millimetre(foot), self.gate_width);
            canvas.document.change(id, |element| match (element, there) {
                (element, Some(place)) => drop(vertices::remove(element, place)),
                (Element::Building(building), _) => building.doors.push(gate.at),
                (Element::Area(area), _) => area.gates.push(gate),
                (Element::Barrier(barrier), _) => barrier.gates.push(gate),
                _ => {}
            });
        }
        Ok(())
    }
}

fn can_open(element: &Element) -> bool {
    match element {
        Element::Building(building) => building.takes_ground(),
        Element::Area(area) => area.fence.is_some(),
        Element::Barrier(_) => true,
        _ => false,
    }
}
