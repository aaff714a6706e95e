//! Trees and furniture, singly or along a line, and meshes from files.

use flaneur_edit::shape;
use flaneur_geom::{DVec2, to_millimetre};
use flaneur_plan::{Model, Object, ObjectKind, Plan};

use super::fence::Tracing;
use super::{Canvas, Outcome, Sketch, Tool};
use crate::command::Command;
use crate::map::ACCENT;
use crate::widgets;

pub(crate) struct Furniture {
    kind: ObjectKind,
    in_a_row: bool,
    tracing: Tracing,
    spacing: f64,
    /// The row's offset to the left of the line, in metres.
    offset: f64,
}

impl Default for Furniture {
    fn default() -> Self {
        Self {
            kind: ObjectKind::Tree,
            in_a_row: false,
            tracing: Tracing::default(),
            spacing: 10.0,
            offset: 0.0,
        }
    }
}

impl Tool for Furniture {
    fn hint(&self) -> &'static str {
        if self.in_a_row {
            Tracing::HINT
        } else {
            "Click to place one; it faces the nearest road or path"
        }
    }

    fn options(&mut self, ui: &mut egui::Ui, _: &Plan) -> Option<Command> {
        widgets::named(ui, "Place", |ui| widgets::choose(ui, &mut self.kind));
        ui.selectable_value(&mut self.in_a_row, false, "Singly");
        ui.selectable_value(&mut self.in_a_row, true, "Along a line");
        if self.in_a_row {
            ui.separator();
            widgets::named(ui, "Spacing", |ui| widgets::metres(ui, &mut self.spacing, 0.5..=100.0));
            widgets::named(ui, "To the left", |ui| {
                widgets::metres(ui, &mut self.offset, -20.0..=20.0)
            });
            self.tracing.option(ui);
        }
        None
    }

    fn interact(&mut self, canvas: &mut Canvas) -> Outcome {
        let (line, is_done) = if self.in_a_row {
            self.tracing.update(canvas)?
        } else {
            (canvas.pointer().into_iter().collect(), canvas.response.clicked())
        };
        let places = if self.in_a_row {
            flaneur_edit::points_along(&line, self.spacing, self.offset)
        } else {
            line.clone()
        };
        for &at in &places {
            canvas.pen.line(
                &shape::closed(&self.kind.footprint(at, DVec2::NEG_Y).outer),
                1.5,
                ACCENT,
            );
            canvas.pen.dot(at, 3.0, ACCENT);
        }
        if is_done && self.in_a_row {
            canvas.add(
                flaneur_edit::row_of(canvas.plan(), self.kind, &line, self.spacing, self.offset)
                    .into_iter()
                    .map(Into::into),
            );
        } else if is_done {
            canvas
                .add(places.into_iter().map(|at| Object::new(self.kind, to_millimetre(at)).into()));
        }
        Ok(())
    }

    fn sketch(&mut self) -> Option<&mut Sketch> {
        Some(&mut self.tracing.sketch)
    }
}

#[derive(Default)]
pub(crate) struct PlaceMesh {
    /// The mesh that was last chosen.
    pub model: Option<Model>,
}

impl Tool for PlaceMesh {
    fn hint(&self) -> &'static str {
        match self.model {
            None => "Choose a .glb, .gltf or .obj file, or drop one on the window",
            Some(_) => "Click to place the mesh · turn, scale and lift it in the inspector",
        }
    }

    fn options(&mut self, ui: &mut egui::Ui, _: &Plan) -> Option<Command> {
        let clicked = ui.button("Choose a mesh…").clicked();
        if let Some(name) =
            self.model.as_ref().and_then(|model| model.mesh.path().rsplit('/').next())
        {
            ui.label(name);
        }
        clicked.then_some(Command::ChooseMesh)
    }

    fn interact(&mut self, canvas: &mut Canvas) -> Outcome {
        if let Some(at) = canvas.click() {
            let mut model = self.model.clone().ok_or("Choose a mesh first.")?;
            model.at = to_millimetre(at);
            canvas.add_selected(model);
        }
        Ok(())
    }
}
