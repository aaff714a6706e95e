//! Runs the open plan without drawing it, and shows what was measured: on the map, in tables and in
//! charts, alone or against a baseline.

mod job;
mod layer;
mod tables;

use std::sync::Arc;

use egui::{Button, Ui};
use flaneur_city::City;
use flaneur_geom::DVec2;
use flaneur_sim::{Options, Scenario};

use crate::command::Command;
use crate::document::Document;
use crate::map::{Pen, Style};
use crate::task::Task;
use crate::widgets::{named, number};
use job::{Inputs, Outcome};
use layer::{Layer, Quantity};

pub(crate) struct Results {
    /// Run was pressed, and the city is not built yet.
    pub wants_to_run: bool,
    task: Option<Task<Result<Outcome, String>>>,
    outcome: Option<Outcome>,
    failure: Option<String>,
    baseline: Option<Inputs>,
    /// The number of seeds with which a comparison runs.
    seeds: u64,
    layer: Option<Layer>,
    /// The document's count of changes when it was last compared with the outcome's inputs, and whether
    /// they differed.
    staleness: Option<(u64, bool)>,
}

impl Default for Results {
    fn default() -> Self {
        Self {
            wants_to_run: false,
            task: None,
            outcome: None,
            failure: None,
            baseline: None,
            seeds: 3,
            layer: None,
            staleness: None,
        }
    }
}

/// Whether a document now has another plan or scenario than a run had.
fn differs(document: &Document, (city, options): &Inputs) -> bool {
    // Saving a scenario changes its file and the city that it names, but not what it does.
    let meaning = |scenario: &Scenario| {
        let mut scenario = scenario.on_city("".as_ref());
        scenario.table = scenario
            .table
            .as_deref()
            .and_then(|it| Some(std::path::Path::new(it).file_name()?.to_string_lossy().into()));
        scenario.counts.clear();
        scenario.to_ron()
    };
    document.plan() != city.plan() || meaning(document.scenario()) != meaning(&options.scenario)
}

impl Results {
    pub fn start(&mut self, context: &egui::Context, city: Arc<City>, options: Options) {
        let (baseline, seeds) = (self.baseline.clone(), self.seeds);
        self.task = Some(Task::spawn(context, move |progress| {
            job::run((city, options), baseline, seeds, progress)
        }));
        self.failure = None;
    }

    /// Takes the outcome of a run that has ended, and notes whether edits have outdated it.
    pub fn update(&mut self, document: &Document) {
        match Task::finished(&mut self.task).map(Result::flatten) {
            Some(Ok(outcome)) => {
                let quantity = if outcome.findings.links.is_empty() {
                    Quantity::Density
                } else if outcome.changes.is_some() {
                    Quantity::FootfallChange
                } else {
                    Quantity::Footfall
                };
                (self.layer, self.staleness) = (Some(Layer::new(&outcome, quantity)), None);
                self.outcome = Some(outcome);
            }
            Some(Err(cause)) => self.failure = Some(cause),
            None => {}
        }
        if self.staleness.is_none_or(|it| it.0 != document.changes()) {
            self.staleness =
                self.outcome.as_ref().map(|it| (document.changes(), differs(document, &it.inputs)));
        }
    }

    fn is_stale(&self) -> bool {
        self.staleness.is_some_and(|it| it.1)
    }

    /// The text of the report.
    pub fn report(&self) -> Option<Arc<str>> {
        self.outcome.as_ref().map(|it| Arc::clone(&it.report))
    }

    /// The GeoJSON of the streets or, while density or waits are shown, of the squares.
    pub fn gis_layer(&self) -> Option<Arc<str>> {
        let Outcome { inputs, findings, layer, .. } = self.outcome.as_ref()?;
        let shows_cells = self.layer.as_ref().is_some_and(|it| it.quantity.is_of_cells());
        Some(if shows_cells || findings.links.is_empty() {
            findings.layer_of_cells(&inputs.0).to_string().into()
        } else {
            Arc::clone(layer)
        })
    }

    pub fn has_layer(&self) -> bool {
        self.layer.is_some()
    }

    pub fn paint(&self, pen: Pen, style: &Style, pointer: Option<DVec2>) {
        self.layer.iter().for_each(|layer| layer.paint(pen, style, pointer, self.is_stale()));
    }

    /// Shows the panel, and returns the command whose button was clicked.
    pub fn show(&mut self, ui: &mut Ui) -> Option<Command> {
        let runs = self.run_row(ui);
        if let Some(cause) = &self.failure {
            ui.colored_label(ui.visuals().error_fg_color, format!("The run failed: {cause}"));
        }
        if self.is_stale() {
            ui.colored_label(
                ui.visuals().warn_fg_color,
                "These results are out of date: the plan or the scenario has changed since.",
            );
        }
        self.baseline_row(ui);
        let exports = self.outcome.is_some().then(|| {
            ui.horizontal(|ui| {
                [Command::ExportReport, Command::ExportLayer]
                    .map(|it| ui.button(it.name()).clicked().then_some(it))
            })
            .inner
        });
        ui.separator();
        egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| self.findings(ui));
        runs.then_some(Command::Run).or(exports.into_iter().flatten().flatten().next())
    }

    /// Returns whether a run was asked for.
    fn run_row(&mut self, ui: &mut Ui) -> bool {
        let row = ui.horizontal(|ui| {
            if self.task.is_none() && !self.wants_to_run {
                let runs = ui.button(if self.baseline.is_some() { "Run and compare" } else { "Run the scenario" }).clicked();
                if self.baseline.is_some() {
                    named(ui, "Seeds", |ui| number(ui, &mut self.seeds, 1..=50, "")).on_hover_text("Both sides run once with each. More seeds tell smaller changes from chance");
                }
                return runs;
            }
            let fraction = self.task.as_ref().and_then(Task::fraction_done);
            if ui.button("Cancel").clicked() {
                (self.task, self.wants_to_run) = (None, false);
            }
            ui.add(egui::ProgressBar::new(fraction.unwrap_or(0.0)).text(fraction.map_or("Placing people…".into(), |it| format!("Running: {:.0}%", it * 100.0))));
            ui.ctx().request_repaint_after_secs(0.25);
            false
        });
        row.inner
    }

    fn baseline_row(&mut self, ui: &mut Ui) {
        let Some(outcome) = &self.outcome else {
            ui.label("A run measures footfall, density, waits and traffic at full speed, without drawing. A town runs for 15 minutes, unless the scenario says otherwise.");
            return;
        };
        let is_baseline = self
            .baseline
            .as_ref()
            .is_some_and(|it| Arc::ptr_eq(&it.1.scenario, &outcome.inputs.1.scenario));
        if is_baseline {
            ui.label("This run is the baseline. Change the plan or the scenario, and run again to see the difference. The baseline lasts until you close this plan, so save your edits under a new name to keep both versions.");
        }
        ui.horizontal(|ui| {
            if ui
                .add_enabled(!is_baseline, Button::new("Keep as the baseline"))
                .on_hover_text("Later runs are compared with it, trip by trip")
                .clicked()
            {
                self.baseline = Some(outcome.inputs.clone());
            }
            self.baseline.take_if(|_| ui.button("Forget the baseline").clicked());
        });
    }

    fn findings(&mut self, ui: &mut Ui) {
        let Some(outcome) = &self.outcome else { return };
        ui.horizontal_wrapped(|ui| {
            for (quantity, name, _) in Quantity::ALL
                .into_iter()
                .take(if outcome.changes.is_some() { 6 } else { 4 })
                .filter(|it| it.0.is_of_cells() || !outcome.findings.links.is_empty())
            {
                let is_shown = self.layer.as_ref().is_some_and(|it| it.quantity == quantity);
                if ui.add(Button::new(name).selected(is_shown)).clicked() {
                    self.layer = (!is_shown).then(|| Layer::new(outcome, quantity));
                }
            }
        });
        ui.separator();
        match &outcome.changes {
            Some(changes) => tables::differences(ui, changes),
            None => tables::figures(ui, &outcome.figures),
        }
        tables::charts(ui, &outcome.findings);
    }
}
