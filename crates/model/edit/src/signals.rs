//! Edits the groups and the timing of traffic signals.

use flaneur_city::{City, Controller};
use flaneur_plan::{Controls, Edit, Element, Plan, SignalGroup, Signals};

/// Renames the signal group with index `group`, also in every stage that gives it green.
pub fn rename_signal_group(signals: &mut Signals, group: usize, name: String) {
    let old = std::mem::replace(&mut signals.groups[group].name, name.clone());
    let stages = signals.plans.iter_mut().flat_map(|plan| &mut plan.stages);
    stages
        .flat_map(|stage| &mut stage.green)
        .filter(|it| **it == old)
        .for_each(|it| it.clone_from(&name));
}

/// Moves a turn from a signal group into a new group, which has green in the same stages.
pub fn split_signal_group(signals: &mut Signals, group: usize, turn: flaneur_plan::Turn) {
    let SignalGroup { name: old, controls: Controls::Vehicles { from, turns }, .. } =
        &mut signals.groups[group]
    else {
        return;
    };
    turns.retain(|&other| other != turn);
    let name = format!("{old} {}", format!("{turn:?}").to_lowercase());
    for stage in signals.plans.iter_mut().flat_map(|plan| &mut plan.stages) {
        stage.green.extend(stage.green.contains(old).then(|| name.clone()));
    }
    let controls = Controls::Vehicles { from: *from, turns: vec![turn] };
    signals.groups.push(SignalGroup::new(name, controls));
}

/// Returns the edit that times a row of signals as a green wave at `speed`, in m/s. Signals that
/// the city generated become elements of the plan.
pub fn add_green_wave(plan: &Plan, city: &City, row: &[&Controller], speed: f64) -> Edit {
    let (mut edits, mut new) = (Vec::new(), Vec::new());
    for (controller, timed) in row.iter().zip(city.green_wave(row, speed)) {
        match controller.element {
            Some(id) => edits.push(Edit::replace(plan, id, timed.into())),
            None => new.push(Element::from(timed)),
        }
    }
    edits.push(Edit::add(plan, new));
    edits.into_iter().collect()
}
