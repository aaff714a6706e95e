//! Widgets for a scenario's most common fields. Other fields are left unchanged.

use egui::{DragValue, TextEdit, Ui};
use flaneur_sim::scenario::{Daily, Event, Names, Source, Time};
use flaneur_sim::{LONGEST_RUN, MAX_PEOPLE, Scenario};

pub(super) fn show(ui: &mut Ui, scenario: &mut Scenario) {
    ui.horizontal_wrapped(|ui| {
        let mut start = Time::Clock(scenario.start_of_day());
        if time(ui, "Starts at", &mut start) {
            scenario.start = Some(start);
        }
        ui.label("Seed");
        ui.add(DragValue::new(&mut scenario.seed));
        optional(ui, "Ends after", &mut scenario.seconds, 600.0, |it| {
            DragValue::new(it).range(0.0..=LONGEST_RUN).suffix(" s")
        });
    });
    ui.horizontal_wrapped(|ui| {
        optional(ui, "People kept walking", &mut scenario.people, 1000, |it| {
            DragValue::new(it).range(0..=MAX_PEOPLE)
        });
        let mut is_daily = scenario.daily.is_some();
        if ui
            .checkbox(&mut is_daily, "Trips by the hour")
            .on_hover_text("From what each building is used for")
            .changed()
        {
            scenario.daily = is_daily.then(Daily::default);
        }
    });
    if !scenario.changes.is_empty() {
        ui.weak("Play runs the plan as you see it. The scenario's changes to streets are made when its file is opened.");
    }
    places(ui, scenario);
    list(ui, "Sources", &mut scenario.sources, source);
    if ui.button("Add a source").clicked() {
        let mut new = Source::default();
        (new.count, new.rate) = (100, Some(1.0));
        scenario.sources.push(new);
    }
    list(ui, "Events", &mut scenario.events, event);
    if ui.button("Add an event").clicked() {
        let mut new = Event::default();
        (new.at, new.close) = (Time::After(60.0), Some(String::new()));
        scenario.events.push(new);
    }
    if !scenario.lines.is_empty() {
        list(ui, "Counting lines", &mut scenario.lines, |ui, line| {
            name(ui, "Line", &mut line.name)
        });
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
            row(ui, item);
            !is_removed
        };
        ui.push_id((heading, index), |ui| ui.horizontal_wrapped(shown).inner).inner
    });
}

fn places(ui: &mut Ui, scenario: &mut Scenario) {
    if scenario.places.is_empty() {
        return;
    }
    let (mut places, areas) =
        (std::mem::take(&mut scenario.places).into_iter().collect(), &mut scenario.areas);
    list(
        ui,
        "Places",
        &mut places,
        |ui, (name, place): &mut (String, flaneur_sim::scenario::Place)| {
            ui.label(name.as_str());
            ui.add(DragValue::new(&mut place.level).prefix("level "));
            if place.at.is_none() {
                ui.checkbox(&mut place.doors, "its doors");
                let mut is_measured = areas.contains(name);
                if ui.checkbox(&mut is_measured, "measured").changed() {
                    areas.retain(|other| other != name);
                    areas.extend(is_measured.then(|| name.clone()));
                }
            }
        },
    );
    scenario.places = places.into_iter().collect();
}

fn source(ui: &mut Ui, source: &mut Source) {
    name(ui, "From", &mut source.from);
    destination(ui, &mut source.to);
    ui.end_row();
    ui.add(DragValue::new(&mut source.count).range(0..=MAX_PEOPLE).suffix(" people"));
    optional(ui, "Rate", &mut source.rate, 1.0, |it| {
        DragValue::new(it).range(0.001..=1000.0).speed(0.05).suffix(" per second")
    });
    let mut at = source.at.unwrap_or_default();
    if time(ui, "From time", &mut at) {
        source.at = Some(at);
    }
    if !source.timetable.is_empty() {
        ui.weak("and a timetable: see Text");
    }
}

fn event(ui: &mut Ui, event: &mut Event) {
    const VERBS: [&str; 4] = ["close", "open", "empty", "evacuate"];
    time(ui, "At", &mut event.at);
    let verbs = [&mut event.close, &mut event.open, &mut event.empty, &mut event.evacuate];
    let old = verbs.iter().position(|verb| verb.is_some()).unwrap_or(0);
    let (mut chosen, mut object) = (old, verbs[old].take().unwrap_or_default());
    egui::ComboBox::from_id_salt("verb").width(80.0).show_index(
        ui,
        &mut chosen,
        VERBS.len(),
        |n| VERBS[n],
    );
    name(ui, "What", &mut object);
    *verbs[chosen] = Some(object);
    if chosen != old {
        (event.count, event.over) = if event.empty.is_some() { (500, 300.0) } else { (0, 0.0) };
        (event.to, event.delay) = Default::default();
    }
    if event.empty.is_some() || event.evacuate.is_some() {
        ui.end_row();
        destination(ui, &mut event.to);
    }
    if event.empty.is_some() {
        ui.add(DragValue::new(&mut event.count).range(1..=MAX_PEOPLE).suffix(" people"));
        ui.add(
            DragValue::new(&mut event.over).range(0.0..=LONGEST_RUN).prefix("over ").suffix(" s"),
        );
    }
}

fn name(ui: &mut Ui, label: &str, name: &mut String) {
    let label = ui.label(label);
    ui.add(TextEdit::singleline(name).hint_text("a name").desired_width(120.0))
        .labelled_by(label.id);
}

/// Edits a list of destinations, separated by semicolons.
fn destination(ui: &mut Ui, names: &mut Names) {
    let mut text = names.0.join(";");
    name(ui, "To", &mut text);
    if text != names.0.join(";") {
        names.0 = text.split(';').filter(|_| !text.is_empty()).map(str::to_owned).collect();
    }
}

/// Edits a time, and returns whether it changed. Typed text is kept until it parses.
fn time(ui: &mut Ui, label: &str, time: &mut Time) -> bool {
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
