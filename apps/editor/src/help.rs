//! The list of shortcuts, and the guide to a first street.

use egui::{Context, Ui};
use flaneur_plan::{Group, Road, RoadClass};

use crate::command::Command;
use crate::tools::ToolKind;
use crate::workspace::Workspace;

/// What each step of the guide asks for, and whether it has been done.
type Step = (&'static str, fn(&Workspace) -> bool);

const STEPS: [Step; 4] = [
    ("Choose the Road tool on the left, or press R.", |it| it.tools.kind == ToolKind::Road),
    (
        "Click four corners, about 80 m apart, and then the first one again. That closes a loop of streets.",
        |it| it.document.plan().roads().count() >= 3,
    ),
    ("Choose Fill, or press F, and click inside the loop to build houses there.", |it| {
        it.document.plan().all::<Group>().next().is_some()
    }),
    (
        "Choose Select, or press V, and click a street. In the strip below, drag a kerb to widen the sidewalk.",
        |it| {
            let usual =
                RoadClass::Residential.usual_lanes(it.document.plan().settings.driving_side);
            it.selected::<Road>().any(|(_, road)| road.lanes != usual)
        },
    ),
];
const LAST_STEP: &str = "Press Play to watch people and cars in your street, and Esc to come back. That is all there is to it.";

#[derive(Default)]
pub(crate) struct Help {
    pub shows_shortcuts: bool,
    /// The index of the guide's step, while it is open.
    pub step: Option<usize>,
}

impl Help {
    pub fn show_shortcuts(&mut self, context: &Context) {
        let window = egui::Window::new("Keyboard shortcuts")
            .open(&mut self.shows_shortcuts)
            .collapsible(false)
            .resizable(false);
        window.anchor(egui::Align2::CENTER_CENTER, [0.0; 2]).show(context, |ui| {
            ui.horizontal_top(|ui| {
                table(
                    ui,
                    "Commands",
                    Command::ALL
                        .iter()
                        .map(|it| (it.keys(context), it.name()))
                        .filter(|it| !it.0.is_empty()),
                );
                table(ui, "Tools", ToolKind::ALL.iter().map(|it| (it.2.name().to_owned(), it.1)));
                table(
                    ui,
                    "In Play",
                    flaneur_viewer::SHORTCUTS
                        .into_iter()
                        .map(|(keys, what)| (keys.to_owned(), what)),
                );
            })
        });
    }

    /// Shows the guide's step in the corner of the map, and goes on once it is done.
    pub fn show_guide(&mut self, context: &Context, workspace: &Workspace) {
        let Some(step) = &mut self.step else { return };
        *step += usize::from(STEPS.get(*step).is_some_and(|(_, is_done)| is_done(workspace)));
        let area = egui::Area::new(egui::Id::unique("guide")).pivot(egui::Align2::RIGHT_TOP);
        let card = area
            .fixed_pos(workspace.map.viewport.rect.right_top() + egui::vec2(-10.0, 10.0))
            .show(context, |ui| {
                let frame = egui::Frame::popup(ui.style()).show(ui, |ui| {
                    ui.set_width(230.0);
                    ui.strong(format!(
                        "Your first street: step {} of {}",
                        *step + 1,
                        STEPS.len() + 1
                    ));
                    ui.label(STEPS.get(*step).map_or(LAST_STEP, |it| it.0));
                    ui.button("Close the guide").clicked()
                });
                frame.inner
            });
        self.step.take_if(|_| card.inner);
    }
}

fn table(ui: &mut Ui, title: &str, rows: impl Iterator<Item = (String, &'static str)>) {
    ui.vertical(|ui| {
        ui.strong(title);
        egui::Grid::new(title).striped(true).spacing([12.0, 1.0]).show(ui, |ui| {
            for (keys, what) in rows {
                ui.monospace(keys);
                ui.label(what);
                ui.end_row();
            }
        });
    });
    ui.add_space(12.0);
}
