//! Moves, turns and scales the underlay.

use flaneur_edit::shape;
use flaneur_geom::DVec2;
use flaneur_plan::{Edit, Plan, Underlay};

use super::snap::SnapTarget;
use super::{Canvas, Outcome, Tool};
use crate::command::Command;
use crate::map::{ACCENT, ALARM};
use crate::widgets;

#[derive(Clone, Copy, PartialEq)]
enum Way {
    Drag,
    /// Two points of the picture, each with its position on the plan.
    TwoPoints,
    /// Two points of the picture, and their real distance.
    Distance,
}

pub(crate) struct PlaceUnderlay {
    way: Way,
    distance: f64,
    clicks: Vec<DVec2>,
    /// The dragged point of the picture, relative to its corner.
    held: Option<DVec2>,
    /// An opacity set on the tool bar, to apply in `interact`, where the plan can be edited.
    opacity: Option<f64>,
}

impl Default for PlaceUnderlay {
    fn default() -> Self {
        Self { way: Way::TwoPoints, distance: 100.0, clicks: Vec::new(), held: None, opacity: None }
    }
}

impl Tool for PlaceUnderlay {
    fn hint(&self) -> &'static str {
        match (self.way, self.clicks.len()) {
            (Way::Drag, _) => "Drag the picture to move it",
            (Way::Distance, _) => {
                "Type a distance that you know, then click its two ends in the picture"
            }
            (_, 0) => {
                "Click a spot in the picture whose place you know · a world file beside the picture places it by itself"
            }
            (_, 2) => "Click a second spot in the picture, far from the first",
            _ => "Click where that spot belongs on the plan",
        }
    }

    fn options(&mut self, ui: &mut egui::Ui, plan: &Plan) -> Option<Command> {
        let mut command =
            ui.button("Choose a picture…").clicked().then_some(Command::ChooseUnderlay);
        let Some(mut opacity) = plan.settings.underlay.as_ref().map(|it| it.opacity) else {
            return command;
        };
        if ui.button("Remove").clicked() {
            command = Some(Command::RemoveUnderlay);
        }
        if widgets::named(ui, "Opacity", |ui| ui.add(egui::Slider::new(&mut opacity, 0.0..=1.0)))
            .changed()
        {
            self.opacity = Some(opacity);
        }
        ui.separator();
        for (way, name) in
            [(Way::TwoPoints, "Two points"), (Way::Distance, "Known distance"), (Way::Drag, "Drag")]
        {
            if ui.selectable_value(&mut self.way, way, name).changed() {
                self.clicks.clear();
            }
        }
        if self.way == Way::Distance {
            widgets::named(ui, "of", |ui| widgets::metres(ui, &mut self.distance, 0.1..=50_000.0));
        }
        command
    }

    fn interact(&mut self, canvas: &mut Canvas) -> Outcome {
        let Some(mut underlay) = canvas.plan().settings.underlay.clone() else {
            return if canvas.response.clicked() { Err("Choose a picture first.") } else { Ok(()) };
        };
        canvas.pen.line(&shape::closed(&underlay.corners()), 1.0, ACCENT);
        underlay.opacity = self.opacity.take().unwrap_or(underlay.opacity);
        if self.way == Way::Drag {
            self.held = canvas.drag_start().map(|at| at - underlay.corner).or(self.held);
            self.held.take_if(|_| !canvas.response.dragged());
            underlay.corner =
                canvas.pointer().zip(self.held).map_or(underlay.corner, |(at, held)| at - held);
        } else {
            self.follow_clicks(canvas, &mut underlay)?;
        }
        let mut settings = canvas.plan().settings.clone();
        if settings.underlay.replace(underlay.clone()) != Some(underlay) {
            settings.validate().map_err(|_| "That would put the picture out of reach.")?;
            canvas.document.apply(Edit::settings(settings));
        }
        Ok(())
    }

    fn cancel(&mut self) -> bool {
        !std::mem::take(&mut self.clicks).is_empty()
    }

    fn is_dragging(&self) -> bool {
        self.held.is_some()
    }
}

impl PlaceUnderlay {
    fn follow_clicks(&mut self, canvas: &Canvas, underlay: &mut Underlay) -> Outcome {
        let is_on_plan = self.way == Way::TwoPoints && self.clicks.len() % 2 == 1;
        let place = |at| {
            if is_on_plan { canvas.snap(at, SnapTarget::Borders, &[], &|_| false).at } else { at }
        };
        self.clicks.extend(canvas.click().map(place));
        let shown: Vec<DVec2> =
            self.clicks.iter().copied().chain(canvas.pointer().map(place)).collect();
        shown.chunks(2).for_each(|pair| canvas.pen.line(pair, 2.0, ALARM));
        self.clicks.iter().for_each(|&at| canvas.pen.dot(at, 4.0, ALARM));

        let (spots, places) = match (self.way, &self.clicks[..]) {
            (Way::Distance, &[a, b]) => {
                ([a, b], [a, a + (b - a).normalize_or_zero() * self.distance])
            }
            (_, &[a, to_a, b, to_b]) => ([a, b], [to_a, to_b]),
            _ => return Ok(()),
        };
        self.clicks.clear();
        let (from, to) = (spots[1] - spots[0], places[1] - places[0]);
        if from.length() < canvas.pick_radius() || to == DVec2::ZERO {
            return Err("Choose two points that lie apart.");
        }
        flaneur_edit::align_underlay(underlay, spots, places);
        Ok(())
    }
}
