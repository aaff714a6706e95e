//! Shops, restaurants and the other places that people walk to.

use flaneur_geom::to_millimetre;
use flaneur_plan::{Plan, Venue, VenueKind};

use super::{Canvas, Outcome, Tool};
use crate::command::Command;
use crate::widgets;

#[derive(Default)]
pub(crate) struct PlaceVenue {
    kind: VenueKind,
}

impl Tool for PlaceVenue {
    fn hint(&self) -> &'static str {
        "Click inside a building, near its street front · people use the nearest pavement"
    }

    fn options(&mut self, ui: &mut egui::Ui, _: &Plan) -> Option<Command> {
        widgets::named(ui, "Place", |ui| widgets::choose(ui, &mut self.kind));
        None
    }

    fn interact(&mut self, canvas: &mut Canvas) -> Outcome {
        if let Some(at) = canvas.click() {
            canvas.add([Venue::new(self.kind, to_millimetre(at)).into()]);
        }
        Ok(())
    }
}
