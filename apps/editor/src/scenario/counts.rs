//! The scenario's counts, and calibrating its demand to them.

use std::sync::Arc;

use egui::{DragValue, Ui};
use flaneur_city::City;
use flaneur_sim::scenario::{Count, StatedCount, Time};
use flaneur_study::Calibrated;

use super::form::time;
use crate::command::Command;
use crate::document::Document;
use crate::task::Task;

/// Adds the rows of a table to a document's scenario. A row replaces an earlier one of the same site,
/// mode and period.
pub(crate) fn add_counts(document: &mut Document, counts: Vec<Count>) {
    let (mut scenario, new) =
        (document.scenario().clone(), Vec::from_iter(counts.into_iter().map(StatedCount::from)));
    let is_same = |a: &StatedCount, b: &StatedCount| {
        (a.start, a.end, a.vehicles, a.direction, a.at)
            == (b.start, b.end, b.vehicles, b.direction, b.at)
    };
    scenario.counts.retain(|old| !new.iter().any(|it| is_same(it, old)));
    scenario.counts.extend(new);
    document.change_scenario(scenario);
}

/// Edits the counts of one site.
pub(super) fn rows(ui: &mut Ui, counts: &mut Vec<StatedCount>, site: &str) {
    let mut index = 0;
    counts.retain_mut(|count| {
        index += 1;
        let is_own = count.name == site;
        let row = |ui: &mut Ui| {
            ui.spacing_mut().item_spacing.x = 4.0;
            ui.add(DragValue::new(&mut count.count).range(0.0..=1e9).max_decimals(1));
            count.vehicles ^= ui
                .button(if count.vehicles { "vehicles" } else { "people" })
                .on_hover_text("Click to change")
                .clicked();
            time(ui, "from", &mut count.start);
            time(ui, "to", &mut count.end);
            !ui.small_button("×").on_hover_text("Remove").clicked()
        };
        !is_own || ui.push_id(index, |ui| ui.horizontal(row).inner).inner
    });
    if let Some(mut next) = counts
        .iter()
        .rfind(|it| it.name == site)
        .cloned()
        .filter(|_| ui.button("Add a period").clicked())
    {
        let seconds = |it| match it {
            Time::Clock(seconds) | Time::After(seconds) => seconds,
        };
        let end = (2.0 * seconds(next.end) - seconds(next.start)).rem_euclid(24.0 * 3600.0);
        (next.start, next.end) = (next.end, Time::Clock(end));
        counts.push(next);
    }
}

#[derive(Default)]
pub(super) struct Calibrator {
    task: Option<Task<Result<Calibrated, String>>>,
    /// How well the last fit agrees, or why it failed.
    outcome: Option<Result<String, String>>,
}

impl Calibrator {
    pub fn show(
        &mut self,
        ui: &mut Ui,
        document: &Document,
        city: Option<&Arc<City>>,
    ) -> Option<Command> {
        let row = ui.horizontal(|ui| {
            let opens = ui.button("Open counts…").on_hover_text("A .csv table with name, lon, lat, start, end and count. You can also drop it on the window");
            let is_ready = city.is_some() && !document.scenario().counts.is_empty();
            if self.task.is_some() {
                ui.spinner();
                self.task.take_if(|_| ui.button("Stop calibrating").clicked());
            } else if ui.add_enabled(is_ready, egui::Button::new("Calibrate")).on_hover_text("Fit the town's daily trips to the counts").clicked() {
                let (city, options) = (city.cloned(), super::options(document));
                self.task = city.map(|city| Task::spawn(ui.ctx(), move |_| {
                    let city = flaneur_floors::with_floors(city).map_err(|it| it.to_string())?;
                    // Counts of people alone must not take the town's vehicles away.
                    let mut options = options?;
                    Arc::make_mut(&mut options.scenario).state_usual_demand(&city);
                    Calibrated::fit_to_own_counts(city, &options).map_err(|it| it.to_string())
                }));
            }
            opens.clicked()
        });
        match &self.outcome {
            Some(Ok(agreement)) => _ = ui.label(agreement),
            Some(Err(cause)) => _ = ui.colored_label(ui.visuals().error_fg_color, cause),
            None => {}
        }
        row.inner.then_some(Command::ChooseCounts)
    }

    /// Gives the document's scenario the fitted demand, as one step to undo.
    pub fn receive(&mut self, document: &mut Document) {
        let Some(outcome) = Task::finished(&mut self.task) else { return };
        self.outcome = Some(outcome.flatten().map(|calibrated| {
            let (mut scenario, fitted) =
                (document.scenario().clone(), calibrated.scenario().clone());
            (scenario.calibration, scenario.daily) = (fitted.calibration, fitted.daily);
            (scenario.people, scenario.vehicles) = (fitted.people, fitted.vehicles);
            document.change_scenario(scenario);
            agreement(&calibrated)
        }));
    }
}

fn agreement(calibrated: &Calibrated) -> String {
    let sentence = |(mode, of_vehicles): (&str, bool)| {
        let [before, fitted, left_out] = calibrated
            .agreement(of_vehicles)
            .map(|it| Some(format!("{:.0}%", 100.0 * it?.within_a_quarter)));
        let unseen = left_out
            .map(|it| format!(", and {it} at sites that are left out of the fit"))
            .unwrap_or_default();
        Some(format!(
            "Counts of {mode} that the model meets within 25%: {} before, {} now{unseen}.",
            before?, fitted?
        ))
    };
    Vec::from_iter([("people", false), ("vehicles", true)].into_iter().filter_map(sentence))
        .join("\n")
}
