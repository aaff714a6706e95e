//! The scenario that Play runs: its window, its file, and its places and lines on the map.

mod file;
mod form;

use std::path::Path;

use egui::{Color32, Response, Ui};
use flaneur_geom::{Bounds, DVec2, to_millimetre};
use flaneur_plan::Plan;
use flaneur_sim::scenario::{Line, Place, Point};
use flaneur_sim::{Options, Scenario};

use crate::document::Document;
use crate::map::Pen;
pub(crate) use file::ScenarioFileAction;

/// The colour of places and lines, which nothing else on the map has.
const INK: Color32 = Color32::from_rgb(150, 60, 190);

/// What two clicks on the map will add.
#[derive(Clone, Copy, PartialEq)]
enum Wanted {
    Place,
    Line,
}

#[derive(Default)]
pub(crate) struct ScenarioWindow {
    pub is_open: bool,
    /// The copy that the widgets edit. It is written to the document in each frame.
    scenario: Scenario,
    file: String,
    /// The scenario's text while it is being edited, and its parse error.
    text: Option<(String, Option<String>)>,
    drawing: Option<(Wanted, Option<DVec2>)>,
    /// Why the last opening or saving failed.
    failure: Option<String>,
}

impl ScenarioWindow {
    /// The window for a scenario. It is open unless the scenario is the default one.
    pub fn new(scenario: &Scenario) -> Self {
        Self {
            is_open: *scenario != Scenario::default(),
            file: scenario.path.to_string_lossy().into_owned(),
            scenario: scenario.clone(),
            ..Self::default()
        }
    }

    /// Updates the window's copy after undo, redo or loading has changed the document's scenario.
    pub fn refresh(&mut self, document: &Document) {
        if self.scenario != *document.scenario() {
            self.scenario = document.scenario().clone();
            self.text.iter_mut().for_each(|text| *text = (self.scenario.to_ron(), None));
        }
    }

    /// Shows the window, at first in the corner of `map`. Returns a file action that would lose
    /// work, for the user to confirm.
    pub fn show(
        &mut self,
        context: &egui::Context,
        document: &mut Document,
        map: egui::Rect,
    ) -> Option<ScenarioFileAction> {
        // A place may have been drawn on the map.
        document.change_scenario(self.scenario.clone());
        let (mut is_open, mut unconfirmed) = (self.is_open, None);
        let window = egui::Window::new("Scenario for Play")
            .open(&mut is_open)
            .default_pos(map.left_top() + egui::vec2(10.0, 10.0))
            .default_width(400.0);
        window.show(context, |ui| {
            unconfirmed = ui.horizontal(|ui| self.file_row(ui, document)).inner;
            self.refresh(document);
            self.contents(ui);
            document.change_scenario(self.scenario.clone());
        });
        self.is_open = is_open;
        unconfirmed
    }

    /// The simulation options for Play, or the scenario's error.
    pub fn options(&self) -> Result<Options, String> {
        let mut scenario = self.scenario.clone();
        // Play runs the open plan, whatever file the scenario names.
        scenario.city = flaneur_pipeline::DEMO.to_owned();
        scenario.check().map_err(|(part, cause)| format!("In the scenario, {part}: {cause}"))?;
        scenario.with(&[]).map(Options::of).map_err(|error| error.to_string())
    }

    fn contents(&mut self, ui: &mut Ui) {
        if let Some(failure) = &self.failure {
            ui.colored_label(ui.visuals().error_fg_color, failure);
        }
        ui.separator();
        let is_faulty = self.text.as_ref().is_some_and(|(_, error)| error.is_some());
        ui.horizontal(|ui| {
            if ui
                .add_enabled(!is_faulty, egui::Button::selectable(self.text.is_none(), "Form"))
                .clicked()
            {
                self.text = None;
            }
            let as_text = ui.selectable_label(self.text.is_some(), "Text");
            if as_text.on_hover_text("Every field, as the file holds it").clicked() {
                self.text.get_or_insert_with(|| (self.scenario.to_ron(), None));
            }
            ui.separator();
            for (wanted, label) in
                [(Wanted::Place, "Draw a place"), (Wanted::Line, "Draw a counting line")]
            {
                let is_on = self.drawing.is_some_and(|(it, _)| it == wanted);
                let button =
                    ui.add_enabled(self.text.is_none(), egui::Button::selectable(is_on, label));
                if button.on_hover_text("Click two points on the map").clicked() {
                    self.drawing = (!is_on).then_some((wanted, None));
                }
            }
        });
        egui::ScrollArea::vertical().max_height(420.0).show(ui, |ui| match &mut self.text {
            Some((text, error)) => {
                if ui
                    .add(egui::TextEdit::multiline(text).code_editor().desired_width(f32::INFINITY))
                    .changed()
                {
                    let parsed = Scenario::from_text(text, Path::new("text"));
                    let path = self.scenario.path.clone();
                    *error = parsed.map(|it| self.scenario = it).err().map(|it| it.to_string());
                    self.scenario.path = path;
                }
            }
            None => form::show(ui, &mut self.scenario),
        });
        let in_text = self.text.as_ref().and_then(|(_, error)| error.clone());
        let mut named = self.scenario.clone();
        named.city = flaneur_pipeline::DEMO.to_owned();
        if let Some(error) =
            in_text.or_else(|| named.check().err().map(|(part, cause)| format!("{part}: {cause}")))
        {
            ui.colored_label(ui.visuals().warn_fg_color, error);
        }
    }

    /// Draws the scenario's places and lines. Returns whether one is being drawn, in which case it
    /// takes the map's clicks.
    pub fn interact_on_map(&mut self, response: &Response, pen: Pen, plan: &Plan) -> bool {
        if !self.is_open {
            self.drawing = None;
            return false;
        }
        self.paint(pen, plan);
        let Some((wanted, first)) = self.drawing else { return false };
        let Some(at) = response.hover_pos().map(|at| to_millimetre(pen.viewport.plan(at))) else {
            return true;
        };
        match first {
            Some(first) if response.clicked() && first != at => self.add(wanted, [first, at]),
            Some(first) if wanted == Wanted::Line => pen.line(&[first, at], 2.0, INK),
            Some(first) => outline(pen, &Bounds::new(first, at).corners()),
            None if response.clicked() => self.drawing = Some((wanted, Some(at))),
            None => {}
        }
        true
    }

    fn add(&mut self, wanted: Wanted, [first, second]: [DVec2; 2]) {
        let Scenario { places, lines, .. } = &mut self.scenario;
        let unused = |kind: &str, is_taken: &dyn Fn(&str) -> bool| {
            (1..).map(|n| format!("{kind} {n}")).find(|name| !is_taken(name)).unwrap_or_default()
        };
        if wanted == Wanted::Place {
            let mut place = Place::default();
            place.outline = Bounds::new(first, second).corners().map(Point::from).to_vec();
            places.insert(unused("place", &|name| places.contains_key(name)), place);
        } else {
            let mut line = Line::default();
            (line.left, line.right) = (first.into(), second.into());
            line.name = unused("line", &|name| lines.iter().any(|it| it.name == name));
            lines.push(line);
        }
        self.drawing = None;
    }

    fn paint(&self, pen: Pen, plan: &Plan) {
        let locate = |point: &Point| point.in_plan(plan).ok();
        for (name, place) in &self.scenario.places {
            let corners: Vec<DVec2> = place.outline.iter().filter_map(locate).collect();
            let at = place.at.as_ref().and_then(locate);
            outline(pen, &corners);
            at.into_iter().for_each(|at| pen.dot(at, 5.0, INK));
            at.or(corners.first().copied()).into_iter().for_each(|at| pen.tag(at, name));
        }
        for line in &self.scenario.lines {
            if let Some((left, right)) = locate(&line.left).zip(locate(&line.right)) {
                pen.line(&[left, right], 3.0, INK);
                pen.tag(left, &line.name);
            }
        }
    }
}

fn outline(pen: Pen, corners: &[DVec2]) {
    pen.line(&[corners, corners.get(..1).unwrap_or_default()].concat(), 2.0, INK);
}
