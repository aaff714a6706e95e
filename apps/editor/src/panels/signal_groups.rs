//! The signal groups of the selected traffic lights, in the inspector.

use egui::Ui;
use flaneur_edit::{rename_signal_group, split_signal_group};

use super::signal_stages::selected_signals;
use crate::widgets::variant_name;
use crate::workspace::Workspace;

pub(super) fn show(workspace: &mut Workspace, ui: &mut Ui) {
    let Some((id, before, controller)) = selected_signals(workspace) else { return };
    let mut signals = before.clone();
    ui.strong("Lights");
    ui.label("Each group switches by itself. Click a turn to give it a group of its own.");
    for (place, built) in controller.groups.iter().enumerate().take(before.groups.len()) {
        ui.horizontal_wrapped(|ui| {
            let mut name = before.groups[place].name.clone();
            let field = egui::TextEdit::singleline(&mut name).desired_width(110.0);
            if ui.add(field).changed() {
                rename_signal_group(&mut signals, place, name);
            }
            for &turn in &built.turns {
                let button = egui::Button::new(variant_name(turn)).small();
                if ui.add_enabled(built.turns.len() > 1, button).clicked() {
                    split_signal_group(&mut signals, place, turn);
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
        workspace.replace_all(vec![(id, signals.into())]);
    }
}
