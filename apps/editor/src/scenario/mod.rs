//! The scenario that Play and Run use: its panel, its file, and its places, lines and count sites on
//! the map.

mod counts;
mod file;
mod form;
mod items;
mod map;
mod names;

use std::path::Path;
use std::sync::Arc;

use egui::Ui;
use flaneur_city::City;
use flaneur_sim::{Options, Scenario};

use crate::command::Command;
use crate::document::Document;
use crate::workspace::Workspace;
use counts::Calibrator;
pub(crate) use counts::add_counts;
pub(crate) use file::{ScenarioFileAction, stored_beside};
use map::MapItems;
use names::NamePicker;

#[derive(Default)]
pub(crate) struct ScenarioPanel {
    /// The copy that the widgets edit. It is written to the document in each frame.
    scenario: Scenario,
    file: String,
    /// The scenario's text while it is being edited, and its parse error.
    text: Option<(String, Option<String>)>,
    items: MapItems,
    names: NamePicker,
    calibrator: Calibrator,
    /// Why the last opening or saving failed.
    failure: Option<String>,
    /// A file action that would lose work, for the user to confirm.
    pub unconfirmed: Option<ScenarioFileAction>,
}

/// The simulation options of a document, or its scenario's error.
pub(crate) fn options(document: &Document) -> Result<Options, String> {
    let mut scenario = document.scenario().clone();
    // It is the open plan that runs, whatever file the scenario names.
    scenario.city = document.name();
    scenario.check().map_err(|(part, cause)| format!("In the scenario, {part}: {cause}"))?;
    scenario.with(&[]).map(Options::of).map_err(|error| error.to_string())
}

impl ScenarioPanel {
    pub fn new(scenario: &Scenario) -> Self {
        Self {
            file: scenario.path.to_string_lossy().into_owned(),
            scenario: scenario.clone(),
            ..Self::default()
        }
    }

    /// Updates the panel's copy after undo, redo or loading has changed the document's scenario.
    fn refresh(&mut self, document: &Document) {
        if self.scenario != *document.scenario() {
            self.scenario = document.scenario().clone();
            self.text.iter_mut().for_each(|text| *text = (self.scenario.to_ron(), None));
        }
    }

    /// Shows the panel, and returns the command whose button was clicked.
    pub fn show(&mut self, ui: &mut Ui, workspace: &mut Workspace) -> Option<Command> {
        let Workspace { document, map, .. } = workspace;
        self.unconfirmed = self.file_row(ui, document);
        self.refresh(document);
        let (failure, error) = (self.failure.clone(), self.error());
        // At the bottom, so that the fields stay in place while errors come and go.
        egui::Panel::bottom("scenario errors").resizable(false).show_separator_line(false).show(
            ui,
            |ui| {
                failure.map(|it| ui.colored_label(ui.visuals().error_fg_color, it));
                error.map(|it| ui.colored_label(ui.visuals().warn_fg_color, it));
            },
        );
        self.mode_row(ui);
        ui.separator();
        let scrolling = egui::ScrollArea::vertical().auto_shrink(false);
        let command = scrolling.show(ui, |ui| {
            if self.text.is_some() {
                self.text_field(ui);
                return None;
            }
            self.form(ui, document, map.rebuilder.current(document))
        });
        document.change_scenario(self.scenario.clone());
        command.inner
    }

    fn form(
        &mut self,
        ui: &mut Ui,
        document: &Document,
        city: Option<&Arc<City>>,
    ) -> Option<Command> {
        form::with_usual_demand(&mut self.scenario, city.map(Arc::as_ref), |scenario| {
            form::show(ui, scenario, &mut self.names, document.plan())
        });
        self.items.places_and_lines(ui, &mut self.scenario);
        self.items.count_sites(ui, &mut self.scenario);
        self.calibrator.show(ui, document, city)
    }

    fn error(&self) -> Option<String> {
        let mut named = self.scenario.clone();
        named.city = flaneur_pipeline::DEMO.to_owned();
        let in_text = self.text.as_ref().and_then(|(_, error)| error.clone());
        in_text.or_else(|| named.check().err().map(|(part, cause)| format!("{part}: {cause}")))
    }

    fn mode_row(&mut self, ui: &mut Ui) {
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
        });
    }

    fn text_field(&mut self, ui: &mut Ui) {
        let Some((text, error)) = &mut self.text else { return };
        if ui
            .add(egui::TextEdit::multiline(text).code_editor().desired_width(f32::INFINITY))
            .changed()
        {
            let (parsed, path) =
                (Scenario::from_text(text, Path::new("text")), self.scenario.path.clone());
            *error = parsed.map(|it| self.scenario = it).err().map(|it| it.to_string());
            self.scenario.path = path;
        }
    }

    /// Takes the result of a calibration that has ended.
    pub fn receive(&mut self, document: &mut Document) {
        self.calibrator.receive(document);
    }
}
