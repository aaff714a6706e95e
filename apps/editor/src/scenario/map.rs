//! Draws, selects and reshapes a scenario's items on the map, and lists them in the panel.

use std::collections::BTreeMap;

use egui::{Color32, DragValue, Ui};
use flaneur_edit::shape;
use flaneur_geom::{Bounds, DVec2, polyline};
use flaneur_sim::Scenario;

use super::items::{Item, Kind};
use super::names::name_of;
use super::{ScenarioPanel, counts};
use crate::document::Document;
use crate::map::{ACCENT, Pen};
use crate::tools::Canvas;
use crate::widgets::named;

/// The colour of the items, which nothing else on the map has.
const INK: Color32 = Color32::from_rgb(170, 70, 210);
/// With more items in view, only the selected one has its name beside it.
const MAX_TAGS: usize = 40;
/// The least width of a drawn place and length of a line, in metres: that of one person.
const LEAST_SIZE_M: f64 = 0.4;

#[derive(Default)]
pub(super) struct MapItems {
    /// What clicks on the map will add, and the first of two.
    drawing: Option<(Kind, Option<DVec2>)>,
    selected: Option<Item>,
    /// The selected item's name as it is being typed.
    typed: Option<String>,
    /// Where a drag began, the selected item's points then, and the one that is held, unless all are.
    drag: Option<(DVec2, Vec<DVec2>, Option<usize>)>,
}

/// The line that shows an item with the given points.
fn outline(points: &[DVec2]) -> Vec<DVec2> {
    if points.len() > 2 { shape::closed(points) } else { points.to_vec() }
}

/// Where a new corner can be pulled from each side of an area.
fn midpoints(points: &[DVec2]) -> impl Iterator<Item = DVec2> + '_ {
    polyline::ring_segments(points).filter(|_| points.len() > 2).map(|[a, b]| a.midpoint(b))
}

fn is_hit(points: &[DVec2], at: DVec2, radius: f64) -> bool {
    points[0].distance(at) < radius
        || polyline::distance(&outline(points), at) < radius
        || points.len() > 2 && polyline::encloses(points, at)
}

/// Marks where each source's people start, with a line to each of their destinations.
fn paint_sources(canvas: &Canvas, scenario: &Scenario, shapes: &[(Item, Vec<DVec2>)]) {
    let sources = &scenario.sources[..scenario.sources.len().min(MAX_TAGS)];
    let names = sources.iter().flat_map(|it| it.to.0.iter().chain([&it.from]));
    let mut found: BTreeMap<&str, Option<Bounds>> = names.map(|it| (it.as_str(), None)).collect();
    for (_, element) in canvas.plan().elements().filter(|_| !sources.is_empty()) {
        if let Some(known) = name_of(element).and_then(|name| found.get_mut(name)) {
            *known = known.or_else(|| shape::bounds_of(element));
        }
    }
    for (item, points) in shapes.iter().filter(|it| it.0.kind == Kind::Place) {
        found.insert(&item.name, Bounds::of(points.iter().copied()));
    }
    let place = |name: &String| found[name.as_str()].map(Bounds::centre);
    for (source, from) in sources.iter().filter_map(|it| Some((it, place(&it.from)?))) {
        for to in source.to.0.iter().filter_map(place) {
            canvas.pen.line(&[from, to], 2.0, INK);
            canvas.pen.dot(to, 3.5, INK);
        }
        canvas.pen.dot(from, 7.0, INK);
    }
}

impl ScenarioPanel {
    /// Draws the items and handles the pointer. Returns whether the active tool must leave the pointer
    /// alone. Items are selected only if `may_select`.
    pub fn interact_on_map(&mut self, canvas: &mut Canvas, may_select: bool) -> bool {
        self.refresh(canvas.document);
        let shapes = Item::shapes(&self.scenario, canvas.plan());
        self.items.selected.take_if(|own| shapes.iter().all(|it| it.0 != *own));
        paint_sources(canvas, &self.scenario, &shapes);
        self.items.paint(canvas.pen, &shapes);
        let is_taken = self.pick_name(canvas, &shapes)
            || self.items.draw(canvas, &mut self.scenario)
            || may_select && self.items.select(canvas, &mut self.scenario, &shapes);
        canvas.document.change_scenario(self.scenario.clone());
        is_taken
    }

    /// Whether an item is being dragged, so that the map must not pan.
    pub fn is_dragging(&self) -> bool {
        self.items.drag.is_some()
    }

    /// What the next click on the map does, if the panel is waiting for one.
    pub fn hint(&self) -> Option<&'static str> {
        Some(match self.items.drawing {
            _ if self.names.waiting.is_some() => "Click a street, a building or a place, or anywhere else for a new place · Esc cancels",
            Some((Kind::Place, _)) => "Click two opposite corners · Esc cancels",
            Some((Kind::Line, _)) => "Click the line's two ends · Esc cancels",
            Some((Kind::Site, _)) => "Click where people or vehicles were counted · Esc cancels",
            None => self.items.selected.as_ref().map(|_| "Drag it or a handle · a small handle adds a corner, and a double click removes one · Delete removes it")?,
        })
    }

    /// Stops picking or drawing, or else lets go of the selected item. Returns whether it did.
    pub fn cancel(&mut self) -> bool {
        self.names.waiting.take().is_some()
            || self.items.drawing.take().is_some()
            || self.items.selected.take().is_some()
    }

    /// Removes the selected item, and returns whether there was one.
    pub fn delete(&mut self, document: &mut Document) -> bool {
        let (item, mut scenario) = (self.items.selected.take(), document.scenario().clone());
        item.iter().for_each(|it| it.remove(&mut scenario));
        document.change_scenario(scenario);
        item.is_some()
    }

    /// Gives a waiting field the name of what is clicked. Where nothing has one, it adds a place.
    fn pick_name(&mut self, canvas: &Canvas, shapes: &[(Item, Vec<DVec2>)]) -> bool {
        let Some((_, picked)) = &mut self.names.waiting else { return false };
        let Some(at) = canvas.pointer() else { return true };
        let place = shapes.iter().find(|(item, points)| {
            item.kind == Kind::Place && is_hit(points, at, canvas.pick_radius())
        });
        let element = canvas.element_at(at, |it| name_of(it).is_some()).map(|it| it.1);
        let name = place.map(|it| it.0.name.as_str()).or(element.and_then(name_of));
        element
            .filter(|_| place.is_none())
            .into_iter()
            .flat_map(shape::lines)
            .for_each(|line| canvas.pen.line(&line, 2.0, INK));
        canvas.pen.tag(at, name.unwrap_or("A new place here"));
        if canvas.response.clicked() {
            *picked = Some(name.map_or_else(
                || Item::add(&mut self.scenario, Kind::Place, &[at]).name,
                str::to_owned,
            ));
        }
        true
    }
}

impl MapItems {
    fn paint(&self, pen: Pen, shapes: &[(Item, Vec<DVec2>)]) {
        let is_seen = |points: &[DVec2]| {
            Bounds::of(points.iter().copied())
                .is_some_and(|it| it.intersects(pen.viewport.visible()))
        };
        let seen: Vec<_> = shapes.iter().filter(|it| is_seen(&it.1)).collect();
        for (item, points) in &seen {
            let is_selected = self.selected.as_ref() == Some(item);
            pen.line(&outline(points), 3.0, if is_selected { ACCENT } else { INK });
            if is_selected {
                midpoints(points).for_each(|at| pen.dot(at, 2.5, ACCENT));
                points.iter().for_each(|&at| pen.handle(at));
            } else if points.len() == 1 {
                pen.dot(points[0], 5.0, INK);
            }
            if is_selected || seen.len() <= MAX_TAGS {
                pen.tag(points[0], &item.name);
            }
        }
    }

    fn draw(&mut self, canvas: &Canvas, scenario: &mut Scenario) -> bool {
        let Some((kind, first)) = self.drawing else { return false };
        let Some(at) = canvas.pointer() else { return true };
        let points = Vec::from_iter(first.into_iter().chain([at]));
        let size = first.map_or(DVec2::ZERO, |it| (it - at).abs());
        let is_complete = match kind {
            Kind::Site => true,
            Kind::Place => size.min_element() >= LEAST_SIZE_M,
            _ => size.length() >= LEAST_SIZE_M,
        };
        match first {
            _ if canvas.response.clicked() && is_complete => {
                (self.selected, self.drawing) = (Some(Item::add(scenario, kind, &points)), None);
            }
            Some(first) if kind == Kind::Place => {
                canvas.pen.line(&outline(&Bounds::new(first, at).corners()), 2.0, INK)
            }
            Some(_) => canvas.pen.line(&points, 2.0, INK),
            None if canvas.response.clicked() => self.drawing = Some((kind, Some(at))),
            None => {}
        }
        true
    }

    fn select(
        &mut self,
        canvas: &mut Canvas,
        scenario: &mut Scenario,
        shapes: &[(Item, Vec<DVec2>)],
    ) -> bool {
        let (radius, own) =
            (canvas.pick_radius(), shapes.iter().find(|it| self.selected.as_ref() == Some(&it.0)));
        let corner_at =
            |points: &[DVec2], at: DVec2| points.iter().position(|it| it.distance(at) < radius);
        if let Some((from, (_, points))) =
            canvas.drag_start().zip(own).filter(|(from, own)| is_hit(&own.1, *from, radius))
        {
            let mut points = points.clone();
            let side = midpoints(&points)
                .enumerate()
                .find(|it| it.1.distance(from) < radius && corner_at(&points, from).is_none());
            side.into_iter().for_each(|(index, middle)| points.insert(index + 1, middle));
            self.drag = Some((from, points.clone(), corner_at(&points, from)));
        }
        self.drag.take_if(|_| !canvas.response.dragged());
        let Some(at) = canvas.pointer() else { return false };
        if let Some(((from, points, held), (item, _))) = self.drag.as_ref().zip(own) {
            let moved = points.iter().enumerate().map(|(index, &it)| {
                if held.is_none_or(|held| held == index) { it + at - *from } else { it }
            });
            item.set_points(scenario, &moved.collect::<Vec<_>>());
            return true;
        }
        if !canvas.response.clicked() {
            return false;
        }
        if let Some((item, points)) =
            own.filter(|it| canvas.response.double_clicked() && it.1.len() > 3)
            && let Some(corner) = corner_at(points, at)
        {
            item.set_points(scenario, &[&points[..corner], &points[corner + 1..]].concat());
            return true;
        }
        // Sites and lines come after the places that they may lie in.
        self.selected = shapes.iter().rfind(|it| is_hit(&it.1, at, radius)).map(|it| it.0.clone());
        canvas.selection.retain(|_| self.selected.is_none());
        self.selected.is_some()
    }

    pub fn places_and_lines(&mut self, ui: &mut Ui, scenario: &mut Scenario) {
        self.list(ui, scenario, Kind::Place, ["Places", "Draw a place"]);
        self.list(ui, scenario, Kind::Line, ["Counting lines", "Draw a counting line"]);
    }

    pub fn count_sites(&mut self, ui: &mut Ui, scenario: &mut Scenario) {
        self.list(ui, scenario, Kind::Site, ["Counts to calibrate to", "Place a count site"]);
    }

    /// Lists the items of a kind, with the fields of the selected one.
    fn list(
        &mut self,
        ui: &mut Ui,
        scenario: &mut Scenario,
        kind: Kind,
        [heading, verb]: [&str; 2],
    ) {
        /// The most items of a kind that are listed. The others are selected on the map.
        const MAX_LISTED: usize = 30;
        ui.separator();
        ui.strong(heading);
        let items = Item::all(scenario, kind);
        ui.horizontal_wrapped(|ui| {
            for item in items.iter().take(MAX_LISTED) {
                if ui
                    .add(
                        egui::Button::new(&item.name)
                            .selected(self.selected.as_ref() == Some(item)),
                    )
                    .clicked()
                {
                    self.selected = Some(item.clone());
                }
            }
            (items.len() > MAX_LISTED)
                .then(|| ui.weak(format!("and {} more on the map", items.len() - MAX_LISTED)));
            let is_on = self.drawing.is_some_and(|it| it.0 == kind);
            if ui.add(egui::Button::new(verb).selected(is_on)).clicked() {
                self.drawing = (!is_on).then_some((kind, None));
            }
        });
        if self.selected.as_ref().is_some_and(|it| items.contains(it)) {
            ui.group(|ui| self.fields(ui, scenario));
        }
    }

    fn fields(&mut self, ui: &mut Ui, scenario: &mut Scenario) {
        let Some(item) = &mut self.selected else { return };
        ui.horizontal(|ui| {
            let mut name = self.typed.take().unwrap_or_else(|| item.name.clone());
            let field = named(ui, "Name", |ui| {
                ui.add(egui::TextEdit::singleline(&mut name).desired_width(150.0))
            });
            if field.lost_focus() {
                item.rename(scenario, name.trim());
            }
            self.typed = field.has_focus().then_some(name);
            if ui.button("Remove").clicked() {
                item.remove(scenario);
            }
        });
        let Scenario { places, lines, areas, counts, .. } = scenario;
        match item.kind {
            Kind::Place => {
                let Some(place) = places.get_mut(&item.name) else { return };
                ui.horizontal(|ui| {
                    ui.add(DragValue::new(&mut place.level).prefix("level "));
                    let (mut is_measured, is_area) =
                        (areas.contains(&item.name), place.at.is_none());
                    ui.add_enabled(is_area, egui::Checkbox::new(&mut place.doors, "Its doors"))
                        .on_hover_text("People appear and leave at the doors in it");
                    if ui
                        .add_enabled(
                            is_area,
                            egui::Checkbox::new(&mut is_measured, "Measure density"),
                        )
                        .changed()
                    {
                        areas.retain(|other| *other != item.name);
                        areas.extend(is_measured.then(|| item.name.clone()));
                    }
                });
            }
            Kind::Line => lines
                .iter_mut()
                .filter(|it| it.name == item.name)
                .for_each(|it| _ = ui.add(DragValue::new(&mut it.level).prefix("level "))),
            Kind::Site => counts::rows(ui, counts, &item.name),
        }
    }
}
