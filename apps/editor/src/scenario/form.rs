//! Widgets for a scenario's most common fields. Other fields are left unchanged.

use egui::{DragValue, TextEdit, Ui};
use flaneur_city::City;
use flaneur_plan::Plan;
use flaneur_sim::scenario::{Daily, Event, Source, Time};
use flaneur_sim::{LONGEST_RUN, MAX_PEOPLE, MAX_VEHICLES, Scenario};

use super::names::{NameField, NamePicker};
use crate::widgets::named;

/// Lets `edit` see the people and vehicles that a city has by default as if the scenario stated them.
/// They stay stated only if the edit would otherwise have taken them away.
pub(super) fn with_usual_demand(
    scenario: &mut Scenario,
    city: Option<&City>,
    edit: impl FnOnce(&mut Scenario),
) {
    let numbers = |it: &Scenario| (it.people, it.daily.clone(), it.vehicles);
    let (Some(city), own) = (city, numbers(scenario)) else { return edit(scenario) };
    scenario.state_usual_demand(city);
    edit(scenario);
    let edited = numbers(scenario);
    (scenario.people, scenario.daily, scenario.vehicles) = own.clone();
    scenario.state_usual_demand(city);
    (scenario.people, scenario.daily, scenario.vehicles) =
        if numbers(scenario) == edited { own } else { edited };
}

pub(super) fn show(ui: &mut Ui, scenario: &mut Scenario, picker: &mut NamePicker, plan: &Plan) {
    egui::Grid::new("scenario").num_columns(2).show(ui, |ui| settings(ui, scenario));
    if !scenario.changes.is_empty() {
        ui.weak("The plan runs as you see it. The scenario's changes to streets were made when its file was opened.");
    }
    let names = &mut NameField { picker, plan, places: scenario.places.keys().cloned().collect() };
    list(ui, "Sources", &mut scenario.sources, |ui, it| source(ui, it, names));
    if ui
        .button("Add a source")
        .on_hover_text("People who walk from one place to another")
        .clicked()
    {
        let mut new = Source::default();
        (new.count, new.rate) = (100, Some(1.0));
        scenario.sources.push(new);
    }
    list(ui, "Events", &mut scenario.events, |ui, it| event(ui, it, names));
    if ui
        .button("Add an event")
        .on_hover_text("Something closes, opens, empties or is evacuated")
        .clicked()
    {
        let mut new = Event::default();
        (new.at, new.close) = (Time::After(60.0), Some(String::new()));
        scenario.events.push(new);
    }
}

fn settings(ui: &mut Ui, scenario: &mut Scenario) {
    let mut start = Time::Clock(scenario.start_of_day());
    if time(ui, "Starts at", &mut start) {
        scenario.start = Some(start);
    }
    ui.end_row();
    optional(ui, "Ends after", &mut scenario.seconds, 600.0, |it| {
        DragValue::new(it).range(0.0..=LONGEST_RUN).suffix(" s")
    });
    ui.end_row();
    named(ui, "Seed", |ui| ui.add(DragValue::new(&mut scenario.seed)))
        .on_hover_text("The random seed: the same seed repeats a run exactly");
    ui.end_row();
    let mut is_daily = scenario.daily.is_some();
    if ui
        .checkbox(&mut is_daily, "The town's daily trips")
        .on_hover_text("By the hour, from what each building is used for")
        .changed()
    {
        (scenario.daily, scenario.people) =
            (is_daily.then(Daily::default), scenario.people.or(Some(0)));
    }
    if let Some(daily) = &mut scenario.daily {
        let mut scale = daily.scale.unwrap_or(1.0);
        if ui
            .add(
                DragValue::new(&mut scale)
                    .range(0.0..=100.0)
                    .clamp_existing_to_range(false)
                    .speed(0.05)
                    .prefix("× "),
            )
            .changed()
        {
            daily.scale = Some(scale);
        }
    }
    ui.end_row();
    if scenario.calibration != Default::default() {
        let hours = scenario.calibration.people.as_ref().map_or(&[][..], |it| &it.hours);
        let mean = hours.iter().sum::<f64>() / hours.len() as f64;
        ui.label(if hours.is_empty() {
            "Calibrated".into()
        } else {
            format!("Calibrated: × {mean:.2}")
        })
        .on_hover_text("The mean of the hourly factors on the trips of people");
        if ui.button("Remove").clicked() {
            scenario.calibration = Default::default();
        }
        ui.end_row();
    }
    let is_fitted = scenario.calibration.vehicles.is_some() && scenario.vehicles.is_none();
    for (label, number, most) in [
        ("People kept walking", &mut scenario.people, MAX_PEOPLE),
        ("Vehicles kept driving", &mut scenario.vehicles, MAX_VEHICLES),
    ] {
        let mut shown = number.unwrap_or(0);
        let words = |it: f64, _| {
            if is_fitted && most == MAX_VEHICLES { "as counted".into() } else { it.to_string() }
        };
        if named(ui, label, |ui| {
            ui.add(DragValue::new(&mut shown).range(0..=most).custom_formatter(words))
        })
        .changed()
        {
            *number = Some(shown);
        }
        ui.end_row();
    }
}

/// A heading, and a row for each item with a button to remove it.
fn list<T>(ui: &mut Ui, heading: &str, items: &mut Vec<T>, mut row: impl FnMut(&mut Ui, &mut T)) {
    ui.separator();
    ui.strong(heading);
    let mut index = 0;
    items.retain_mut(|item| {
        index += 1;
        let shown = |ui: &mut Ui| {
            let is_removed = ui.small_button("×").on_hover_text("Remove").clicked();
            ui.vertical(|ui| row(ui, item));
            !is_removed
        };
        ui.push_id((heading, index), |ui| ui.horizontal_top(shown).inner).inner
    });
}

fn source(ui: &mut Ui, source: &mut Source, names: &mut NameField) {
    names.one(ui, "From", &mut source.from);
    names.several(ui, "To", &mut source.to);
    ui.horizontal(|ui| {
        ui.add(DragValue::new(&mut source.count).range(0..=MAX_PEOPLE).suffix(" people"));
        let mut at = source.at.unwrap_or_default();
        if time(ui, "from time", &mut at) {
            source.at = Some(at);
        }
    });
    ui.horizontal(|ui| {
        optional(ui, "Rate", &mut source.rate, 1.0, |it| {
            DragValue::new(it).range(0.001..=1000.0).speed(0.05).suffix(" per second")
        })
    });
    if !source.timetable.is_empty() {
        ui.weak("and a timetable: see Text");
    }
    ui.add_space(4.0);
}

fn event(ui: &mut Ui, event: &mut Event, names: &mut NameField) {
    const VERBS: [&str; 4] = ["close", "open", "empty", "evacuate"];
    let verbs = [&mut event.close, &mut event.open, &mut event.empty, &mut event.evacuate];
    let old = verbs.iter().position(|verb| verb.is_some()).unwrap_or(0);
    let (mut chosen, mut object) = (old, verbs[old].take().unwrap_or_default());
    ui.horizontal(|ui| {
        time(ui, "At", &mut event.at);
        egui::ComboBox::from_id_salt("verb").width(80.0).show_index(
            ui,
            &mut chosen,
            VERBS.len(),
            |n| VERBS[n],
        );
    });
    names.one(ui, "What", &mut object);
    *verbs[chosen] = Some(object);
    if chosen != old {
        (event.count, event.over) = if event.empty.is_some() { (500, 300.0) } else { (0, 0.0) };
        (event.to, event.delay) = Default::default();
    }
    if event.empty.is_some() || event.evacuate.is_some() {
        names.several(ui, "To", &mut event.to);
    }
    if event.empty.is_some() {
        ui.horizontal(|ui| {
            ui.add(DragValue::new(&mut event.count).range(1..=MAX_PEOPLE).suffix(" people"));
            ui.add(
                DragValue::new(&mut event.over)
                    .range(0.0..=LONGEST_RUN)
                    .prefix("over ")
                    .suffix(" s"),
            );
        });
    }
    ui.add_space(4.0);
}

/// Edits a time, and returns whether it changed. Typed text is kept until it parses.
pub(super) fn time(ui: &mut Ui, label: &str, time: &mut Time) -> bool {
    let (id, label) = (ui.scope_id().with(label), ui.label(label));
    let mut text = ui.data(|data| data.get_temp(id)).unwrap_or_else(|| time.to_string());
    let field = ui.add(TextEdit::singleline(&mut text).desired_width(56.0)).labelled_by(label.id);
    let typed = text.parse().ok().filter(|_| field.changed());
    let is_typing = field.has_focus();
    ui.data_mut(
        |data| {
            if is_typing { _ = data.insert_temp(id, text) } else { data.remove::<String>(id) }
        },
    );
    field.on_hover_text("Seconds since the start, or a time of day such as 07:30");
    typed.map(|typed| *time = typed).is_some()
}

fn optional<T>(
    ui: &mut Ui,
    label: &str,
    value: &mut Option<T>,
    usual: T,
    widget: impl FnOnce(&mut T) -> DragValue<'_>,
) {
    let mut is_set = value.is_some();
    if ui.checkbox(&mut is_set, label).changed() {
        *value = is_set.then_some(usual);
    }
    if let Some(value) = value {
        ui.add(widget(value));
    }
}
