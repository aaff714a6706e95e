//! The tools that draw an outline: buildings, areas and holes; named groups; zones.

use flaneur_edit::shape;
use flaneur_plan::{
    Area, AreaKind, Building, Element, Group, GroupKind, Plan, RoofShape, Source, Zone, ZoneRole,
};

use super::{Canvas, Outcome, Sketch, Tool};
use crate::command::Command;
use crate::widgets::{self, Choices};

#[derive(Clone, Copy, PartialEq)]
enum BlockKind {
    Building,
    Area(AreaKind),
    Hole,
}

pub(crate) struct DrawBlock {
    sketch: Sketch,
    kind: BlockKind,
    height: f64,
}

impl Default for DrawBlock {
    fn default() -> Self {
        Self { sketch: Sketch::default(), kind: BlockKind::Building, height: 13.0 }
    }
}

impl Tool for DrawBlock {
    fn hint(&self) -> &'static str {
        Sketch::HINT
    }

    fn options(&mut self, ui: &mut egui::Ui, _: &Plan) -> Option<Command> {
        ui.selectable_value(&mut self.kind, BlockKind::Building, "Building");
        for &kind in AreaKind::ALL {
            ui.selectable_value(&mut self.kind, BlockKind::Area(kind), widgets::variant_name(kind));
        }
        ui.selectable_value(&mut self.kind, BlockKind::Hole, "Hole")
            .on_hover_text("A courtyard in a building, or an island in an area");
        if self.kind == BlockKind::Building {
            ui.separator();
            widgets::named(ui, "Height", |ui| widgets::metres(ui, &mut self.height, 2.5..=600.0));
        }
        None
    }

    fn interact(&mut self, canvas: &mut Canvas) -> Outcome {
        let Some(outline) = self.sketch.outline(canvas)? else { return Ok(()) };
        match self.kind {
            BlockKind::Area(kind) => canvas.add_selected(Area::new(kind, outline)),
            BlockKind::Building => {
                let mut building = Building::new(outline, self.height);
                building.roof = RoofShape::Hipped;
                canvas.add_selected(building);
            }
            BlockKind::Hole => {
                let holds = |element: &Element| {
                    let around =
                        shape::outline(element).filter(|_| !matches!(element, Element::Group(_)));
                    around.is_some_and(|around| outline.outer.iter().all(|&it| around.contains(it)))
                };
                let host = canvas.element_at(outline.outer[0], holds);
                let (id, _) = host.ok_or("Draw a hole wholly inside a building, area or zone.")?;
                canvas.document.change(id, |element| {
                    shape::outline_mut(element)
                        .into_iter()
                        .for_each(|it| it.holes.push(outline.outer.clone()));
                });
            }
        }
        Ok(())
    }

    fn sketch(&mut self) -> Option<&mut Sketch> {
        Some(&mut self.sketch)
    }
}

pub(crate) struct DrawGroup {
    sketch: Sketch,
    kind: GroupKind,
    name: Option<String>,
}

impl Default for DrawGroup {
    fn default() -> Self {
        Self { sketch: Sketch::default(), kind: GroupKind::Quarter, name: None }
    }
}

impl Tool for DrawGroup {
    fn hint(&self) -> &'static str {
        "Click around what belongs together, and press Enter · whatever has its middle inside is a part of it"
    }

    fn options(&mut self, ui: &mut egui::Ui, _: &Plan) -> Option<Command> {
        ui.selectable_value(&mut self.kind, GroupKind::Quarter, "A quarter");
        ui.selectable_value(&mut self.kind, GroupKind::Block, "A block");
        widgets::named(ui, "called", |ui| widgets::text(ui, &mut self.name));
        None
    }

    fn interact(&mut self, canvas: &mut Canvas) -> Outcome {
        if let Some(outline) = self.sketch.outline(canvas)? {
            let name = self
                .name
                .take()
                .unwrap_or_else(|| flaneur_edit::next_group_name(canvas.plan(), self.kind));
            canvas.add_selected(Group::new(self.kind, name, outline));
        }
        Ok(())
    }

    fn sketch(&mut self) -> Option<&mut Sketch> {
        Some(&mut self.sketch)
    }
}

#[derive(Default)]
pub(crate) struct DrawZone {
    sketch: Sketch,
    is_exit: bool,
}

impl Tool for DrawZone {
    fn hint(&self) -> &'static str {
        Sketch::HINT
    }

    fn options(&mut self, ui: &mut egui::Ui, _: &Plan) -> Option<Command> {
        ui.selectable_value(&mut self.is_exit, false, "Source")
            .on_hover_text("People appear in it");
        ui.selectable_value(&mut self.is_exit, true, "Exit")
            .on_hover_text("People leave as they enter it");
        None
    }

    fn interact(&mut self, canvas: &mut Canvas) -> Outcome {
        /// A new source's people: enough to see at once.
        const PEOPLE: u32 = 50;
        if let Some(outline) = self.sketch.outline(canvas)? {
            let (id, mut source) = (canvas.plan().next_id(), Source::default());
            source.count = PEOPLE;
            let mut zone = Zone::new(
                if self.is_exit { ZoneRole::Exit } else { ZoneRole::Source(source) },
                outline,
            );
            zone.name = self.is_exit.then(|| format!("Exit {id}"));
            canvas.add_selected(zone);
        }
        Ok(())
    }

    fn sketch(&mut self) -> Option<&mut Sketch> {
        Some(&mut self.sketch)
    }
}
