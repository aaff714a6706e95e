//! The side panel: the attributes of what is selected, and the city's problems.

use std::fmt::Debug;
use std::ops::RangeInclusive;

use flaneur_plan::{
    AreaKind, BuildingFunction, Edit, Element, ElementId, RoadClass, RoofShape, Side,
};

use crate::Editor;

pub(crate) const ROAD_CLASSES: [RoadClass; 13] = {
    use RoadClass::*;
    [
        Motorway,
        Primary,
        Secondary,
        Tertiary,
        Residential,
        Living,
        Service,
        Pedestrian,
        Footway,
        Steps,
        Cycleway,
        Tramway,
        Railway,
    ]
};
/// The first four are on the tool bar.
pub(crate) const AREA_KINDS: [AreaKind; 8] = {
    use AreaKind::*;
    [Park, Square, Water, Wood, Grass, Sand, Parking, Obstacle]
};
const FUNCTIONS: [BuildingFunction; 10] = {
    use BuildingFunction::*;
    [Apartments, House, Shop, Office, Civic, School, Worship, Station, Industry, Outbuilding]
};
const ROOFS: [RoofShape; 4] =
    [RoofShape::Flat, RoofShape::Gabled, RoofShape::Hipped, RoofShape::Pyramidal];
/// Going to a problem zooms in at least to this many points a metre.
const PROBLEM_SCALE: f64 = 6.0;

pub(crate) fn choose<T: Copy + Debug + PartialEq>(
    ui: &mut egui::Ui,
    id: &str,
    value: &mut T,
    choices: &[T],
) {
    egui::ComboBox::from_id_salt(id).selected_text(format!("{value:?}")).height(400.0).show_ui(
        ui,
        |ui| {
            for &choice in choices {
                ui.selectable_value(value, choice, format!("{choice:?}"));
            }
        },
    );
}

/// A mapped value outside the range is shown as it is, not changed by being looked at.
pub(crate) fn metres(value: &mut f64, range: RangeInclusive<f64>) -> egui::DragValue<'_> {
    egui::DragValue::new(value)
        .range(range)
        .clamp_existing_to_range(false)
        .speed(0.2)
        .max_decimals(1)
        .suffix(" m")
}

impl Editor {
    pub(crate) fn side_panel(&mut self, ui: &mut egui::Ui) {
        ui.add_space(6.0);
        match self.selection.ids.iter().copied().collect::<Vec<_>>()[..] {
            [] => self.summary(ui),
            [id] => self.attributes(ui, id),
            ref ids => drop(ui.strong(format!("{} elements", ids.len()))),
        }
        ui.separator();
        self.problems(ui);
    }

    fn summary(&self, ui: &mut egui::Ui) {
        let plan = self.document.plan();
        ui.strong(self.document.name());
        if plan.is_empty() {
            ui.label(
                "Press R and click on the map to draw a road, or B for a building, park or square.",
            );
            return;
        }
        egui::Grid::new("summary").show(ui, |ui| {
            for (what, count) in [
                ("Roads", plan.roads().count()),
                ("Buildings", plan.buildings().count()),
                ("Areas", plan.areas().count()),
            ] {
                row(ui, what, |ui| drop(ui.label(count.to_string())));
            }
        });
    }

    fn attributes(&mut self, ui: &mut egui::Ui, id: ElementId) {
        let plan = self.document.plan();
        let Some(before) = plan.get(id) else { return };
        let mut element = before.clone();
        ui.push_id(id, |ui| {
            egui::Grid::new("attributes")
                .num_columns(2)
                .show(ui, |ui| fields(ui, &mut element, plan.settings.driving_side))
        });
        // One drag of a number, or one spell of typing, is one step to undo.
        let widget = ui.ctx().dragged_id().or(ui.memory(egui::Memory::focused));
        if element != *before {
            let continuing = widget.is_some()
                && self.field_edit == widget.map(|widget| (widget, self.document.revision()));
            self.document.apply(Edit::replace(plan, id, element), continuing);
            self.field_edit = widget.map(|widget| (widget, self.document.revision()));
        }
        self.field_edit.take_if(|(edited, _)| Some(*edited) != widget);
    }

    fn problems(&mut self, ui: &mut egui::Ui) {
        let problems = self.rebuilder.built.as_ref().map_or(&[][..], |built| built.city.problems());
        ui.strong(format!("Problems: {}", problems.len()));
        let row_height = ui.spacing().interact_size.y;
        egui::ScrollArea::vertical().auto_shrink(false).show_rows(
            ui,
            row_height,
            problems.len(),
            |ui, rows| {
                for problem in &problems[rows] {
                    let line = ui.add(egui::Button::new(&problem.message).frame(false).truncate());
                    if let Some(at) =
                        problem.at.filter(|_| line.on_hover_text(&problem.message).clicked())
                    {
                        (self.viewport.centre, self.viewport.scale) =
                            (at, self.viewport.scale.max(PROBLEM_SCALE));
                        self.selection.ids = problem.element.into_iter().collect();
                    }
                }
            },
        );
    }
}

fn row(ui: &mut egui::Ui, label: &str, field: impl FnOnce(&mut egui::Ui)) {
    ui.label(label);
    field(ui);
    ui.end_row();
}

fn heading(ui: &mut egui::Ui, kind: &str, name: Option<&mut Option<String>>) {
    ui.strong(kind);
    ui.end_row();
    if let Some(name) = name {
        let mut text = name.clone().unwrap_or_default();
        row(ui, "Name", |ui| {
            if ui.text_edit_singleline(&mut text).changed() {
                *name = Some(text).filter(|text| !text.is_empty());
            }
        });
    }
}

fn fields(ui: &mut egui::Ui, element: &mut Element, driving_side: Side) {
    match element {
        Element::Road(road) => {
            heading(ui, "Road", Some(&mut road.name));
            let class = road.class;
            row(ui, "Class", |ui| choose(ui, "class", &mut road.class, &ROAD_CLASSES));
            if road.class != class {
                road.lanes = road.class.usual_lanes(driving_side);
            }
            row(ui, "Curved", |ui| drop(ui.checkbox(&mut road.smooth, "")));
            row(ui, "Width", |ui| drop(ui.label(format!("{:.1} m", road.width()))));
        }
        Element::Building(building) => {
            heading(ui, "Building", Some(&mut building.name));
            row(ui, "Function", |ui| choose(ui, "function", &mut building.function, &FUNCTIONS));
            let lowest = building.min_height + building.roof_height.unwrap_or(0.0).max(2.5);
            row(ui, "Height", |ui| {
                drop(ui.add(metres(&mut building.height, lowest..=lowest.max(600.0))))
            });
            row(ui, "Roof", |ui| choose(ui, "roof", &mut building.roof, &ROOFS));
        }
        Element::Area(area) => {
            heading(ui, "Area", Some(&mut area.name));
            row(ui, "Kind", |ui| choose(ui, "kind", &mut area.kind, &AREA_KINDS));
        }
        Element::Object(object) => {
            heading(ui, &format!("{:?}", object.kind), Some(&mut object.name))
        }
        Element::Barrier(barrier) => heading(ui, &format!("{:?}", barrier.kind), None),
        Element::Zone(zone) => heading(ui, "Zone", Some(&mut zone.name)),
        Element::Group(group) => heading(ui, &group.name, None),
        _ => heading(ui, "Placed mesh", None),
    }
    if let Some(source) = &element.provenance().source {
        row(ui, "Source", |ui| drop(ui.label(source)));
    }
}
