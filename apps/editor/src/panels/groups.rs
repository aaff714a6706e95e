//! The signal groups of the selected traffic lights, in the inspector.

use egui::Ui;
use flaneur_plan::{Controls, SignalGroup, Signals};

use crate::Editor;
use crate::widgets::words;

impl Editor {
    pub(super) fn light_groups(&mut self, ui: &mut Ui) {
        let Some((id, before, controller)) = self.selected_lights() else { return };
        let mut signals = before.clone();
        ui.strong("Lights");
        ui.label("Each group switches by itself. Click a turn to give it a group of its own.");
        for (place, built) in controller.groups.iter().enumerate().take(before.groups.len()) {
            ui.horizontal_wrapped(|ui| {
                let mut name = before.groups[place].name.clone();
                let field = egui::TextEdit::singleline(&mut name).desired_width(110.0);
                if ui.add(field).changed() {
                    rename(&mut signals, place, name);
                }
                for &turn in &built.turns {
                    let button = egui::Button::new(words(turn)).small();
                    if ui.add_enabled(built.turns.len() > 1, button).clicked() {
                        separate(&mut signals, place, turn);
                    }
                }
            });
        }
        if ui
            .button("Generate again")
            .on_hover_text("Safe groups and timings, in place of these")
            .clicked()
        {
            (signals.groups, signals.plans) = (Vec::new(), Vec::new());
        }
        ui.separator();
        if signals != before {
            self.replace_all(vec![(id, signals.into())]);
        }
    }
}

fn rename(signals: &mut Signals, group: usize, name: String) {
    let old = std::mem::replace(&mut signals.groups[group].name, name.clone());
    let stages = signals.plans.iter_mut().flat_map(|plan| &mut plan.stages);
    stages
        .flat_map(|stage| &mut stage.green)
        .filter(|it| **it == old)
        .for_each(|it| it.clone_from(&name));
}

/// Moves a turn from a signal group into a new group, which has green in the same stages.
fn separate(signals: &mut Signals, group: usize, turn: flaneur_plan::Turn) {
    let SignalGroup { name: old, controls: Controls::Vehicles { from, turns }, .. } =
        &mut signals.groups[group]
    else {
        return;
    };
    turns.retain(|&other| other != turn);
    let name = format!("{old} {}", words(turn).to_lowercase());
    for stage in signals.plans.iter_mut().flat_map(|plan| &mut plan.stages) {
        stage.green.extend(stage.green.contains(old).then(|| name.clone()));
    }
    let controls = Controls::Vehicles { from: *from, turns: vec![turn] };
    signals.groups.push(SignalGroup::new(name, controls));
}
