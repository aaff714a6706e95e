//! The scenario that Play runs: its window, its file, and its places and lines on the map.

mod form;

use std::path::{Path, PathBuf};

use egui::{Color32, Response, Ui};
use flaneur_geom::{Bounds, DVec2, to_millimetre};
use flaneur_plan::FileError;
use flaneur_sim::scenario::{Line, Place};
use flaneur_sim::{Options, Scenario};

use crate::Editor;
use crate::map::Pen;

/// Nothing in a plan has this colour.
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
    scenario: Scenario,
    /// As it was last read or written.
    saved: Scenario,
    file: String,
    /// The scenario as text, while that is being edited, and what is wrong with the text.
    text: Option<(String, Option<String>)>,
    drawing: Option<(Wanted, Option<DVec2>)>,
    /// Why the last opening or saving failed.
    failure: Option<String>,
}

impl Editor {
    /// The scenario that Play runs.
    pub fn scenario(&self) -> &Scenario {
        &self.scenario.scenario
    }

    /// Takes up a scenario, and shows its window.
    pub fn set_scenario(&mut self, scenario: Scenario) {
        let file = scenario.path.to_string_lossy().into_owned();
        self.scenario = ScenarioWindow {
            is_open: true,
            saved: scenario.clone(),
            scenario,
            file,
            ..Default::default()
        };
    }

    pub(crate) fn scenario_window(&mut self, context: &egui::Context) {
        let (mut is_open, plan) = (self.scenario.is_open, self.document.path().map(Path::to_owned));
        let corner = self.map.viewport.rect.left_top() + egui::vec2(10.0, 10.0);
        let window = egui::Window::new("Scenario for Play")
            .open(&mut is_open)
            .default_pos(corner)
            .default_width(400.0);
        window.show(context, |ui| self.scenario.show(ui, plan));
        self.scenario.is_open = is_open;
    }
}

impl ScenarioWindow {
    /// What Play is to simulate, or why it cannot.
    pub fn options(&self) -> Result<Options, String> {
        let mut scenario = self.scenario.clone();
        // Play runs the open plan, whatever file the scenario names.
        scenario.city = flaneur_pipeline::DEMO.to_owned();
        scenario.check().map_err(|(part, cause)| format!("In the scenario, {part}: {cause}"))?;
        scenario.with(&[]).map(Options::of).map_err(|fault| fault.to_string())
    }

    fn show(&mut self, ui: &mut Ui, plan: Option<PathBuf>) {
        self.file_row(ui, plan);
        if let Some(failure) = &self.failure {
            ui.colored_label(ui.visuals().error_fg_color, failure);
        }
        ui.separator();
        let is_faulty = self.text.as_ref().is_some_and(|(_, fault)| fault.is_some());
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
            Some((text, fault)) => {
                if ui
                    .add(egui::TextEdit::multiline(text).code_editor().desired_width(f32::INFINITY))
                    .changed()
                {
                    let parsed = Scenario::from_text(text, Path::new("text"));
                    let path = self.scenario.path.clone();
                    *fault = parsed.map(|it| self.scenario = it).err().map(|it| it.to_string());
                    self.scenario.path = path;
                }
            }
            None => form::show(ui, &mut self.scenario),
        });
        let in_text = self.text.as_ref().and_then(|(_, fault)| fault.clone());
        let mut named = self.scenario.clone();
        named.city = flaneur_pipeline::DEMO.to_owned();
        if let Some(fault) =
            in_text.or_else(|| named.check().err().map(|(part, cause)| format!("{part}: {cause}")))
        {
            ui.colored_label(ui.visuals().warn_fg_color, fault);
        }
    }

    fn file_row(&mut self, ui: &mut Ui, plan: Option<PathBuf>) {
        ui.horizontal(|ui| {
            let label = ui.label("Scenario file");
            let field = egui::TextEdit::singleline(&mut self.file)
                .hint_text("scenario.ron")
                .desired_width(170.0);
            ui.add(field).labelled_by(label.id);
            // A bare name is a file beside the plan.
            let folder = plan
                .as_deref()
                .and_then(Path::parent)
                .filter(|_| Path::new(&self.file).components().count() == 1);
            let (path, is_named) = (
                folder.unwrap_or(Path::new("")).join(self.file.trim()),
                !self.file.trim().is_empty(),
            );
            if ui.add_enabled(is_named, egui::Button::new("Load")).clicked() {
                self.failure = self.load(&path).err().map(|it| it.to_string());
            }
            if ui.add_enabled(is_named, egui::Button::new("Store")).clicked() {
                self.failure = self.store(&path, plan.as_deref()).err().map(|it| it.to_string());
            }
            if self.scenario != self.saved {
                ui.weak("not stored");
            }
        });
    }

    fn load(&mut self, path: &Path) -> Result<(), FileError> {
        self.scenario = Scenario::load(path, &[])?;
        (self.saved, self.text) = (self.scenario.clone(), None);
        Ok(())
    }

    /// It names the open plan as its city, if that has a file.
    fn store(&mut self, path: &Path, plan: Option<&Path>) -> Result<(), FileError> {
        let is_known = path.extension().is_some_and(|it| it == "ron" || it == "json");
        if !is_known || (path.exists() && !Scenario::is_file(path)) {
            return Err(FileError::new(
                path,
                "choose a .ron or .json name that is new, or a scenario's",
            ));
        }
        let mut scenario = self.scenario.clone();
        let city = plan
            .map(Path::to_owned)
            .or_else(|| (!scenario.city.is_empty()).then(|| scenario.city_path()));
        let city = city.ok_or_else(|| {
            FileError::new(path, "save the plan first, so that the scenario can name it")
        })?;
        let table = scenario.table.is_some().then(|| scenario.files().pop()).flatten();
        if city != Path::new(flaneur_pipeline::DEMO) {
            scenario.city = seen_from(path, &city);
        }
        (scenario.table, scenario.path) =
            (table.map(|table| seen_from(path, &table)), path.to_owned());
        scenario.save(path)?;
        (self.saved, self.scenario, self.text) = (scenario.clone(), scenario, None);
        Ok(())
    }

    /// Draws its places and lines, and takes the map's clicks while one is being drawn. Says
    /// whether it took them.
    pub fn attend_to_map(&mut self, response: &Response, pen: Pen) -> bool {
        if !self.is_open {
            self.drawing = None;
            return false;
        }
        self.paint(pen);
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
            place.outline = Bounds::new(first, second).corners().to_vec();
            places.insert(unused("place", &|name| places.contains_key(name)), place);
        } else {
            let mut line = Line::default();
            (line.left, line.right) = (first, second);
            line.name = unused("line", &|name| lines.iter().any(|it| it.name == name));
            lines.push(line);
        }
        self.drawing = None;
    }

    fn paint(&self, pen: Pen) {
        for (name, place) in &self.scenario.places {
            outline(pen, &place.outline);
            place.at.into_iter().for_each(|at| pen.dot(at, 5.0, INK));
            place
                .at
                .or(place.outline.first().copied())
                .into_iter()
                .for_each(|at| pen.tag(at, name));
        }
        for line in &self.scenario.lines {
            pen.line(&[line.left, line.right], 3.0, INK);
            pen.tag(line.left, &line.name);
        }
    }
}

fn outline(pen: Pen, corners: &[DVec2]) {
    pen.line(&[corners, corners.get(..1).unwrap_or_default()].concat(), 2.0, INK);
}

/// How the file at `scenario` names another: from its own folder if that holds it, or else in full.
fn seen_from(scenario: &Path, other: &Path) -> String {
    let [scenario, other] =
        [scenario, other].map(|path| std::path::absolute(path).unwrap_or(path.to_owned()));
    let within = scenario.parent().and_then(|folder| other.strip_prefix(folder).ok());
    within.unwrap_or(&other).to_string_lossy().into_owned()
}
