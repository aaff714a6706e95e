//! The panels round the map.

mod access;
mod attributes;
mod closed_streets;
mod cross_section;
mod form;
mod inspector;
mod layers;
mod pedestrianise;
mod problems;
mod profile;
mod road;
mod signal_groups;
mod signal_stages;
mod tree;

use crate::command::Command;
use crate::map::Pen;
use crate::workspace::Workspace;
use cross_section::SectionStrip;
use pedestrianise::PedestrianisePanel;
use profile::ProfileView;
use tree::Tree;

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Tab {
    #[default]
    Inspector,
    Layers,
    Tree,
    Problems,
    Scenario,
    Results,
}

#[derive(Default)]
pub(crate) struct Panels {
    pub tab: Tab,
    pub tree: Tree,
    /// The pedestrianise panel, while it is open.
    pub pedestrianise: Option<PedestrianisePanel>,
    problems: problems::ProblemList,
    strip: SectionStrip,
    profile: ProfileView,
    /// The index of the signal plan that the stage diagram shows.
    signal_plan: usize,
}

impl Panels {
    /// Shows the buttons of the tabs beside the map, in two rows.
    pub fn show_tabs(&mut self, workspace: &Workspace, ui: &mut egui::Ui) {
        ui.add_space(4.0);
        let problems = format!("Problems: {}", workspace.problems().count());
        let rows = [
            [(Tab::Inspector, "Inspector"), (Tab::Layers, "Layers"), (Tab::Tree, "Find")],
            [(Tab::Problems, &problems), (Tab::Scenario, "Scenario"), (Tab::Results, "Results")],
        ];
        let size =
            egui::vec2((ui.available_width() - 2.0 * ui.spacing().item_spacing.x) / 3.0, 22.0);
        for row in rows {
            ui.horizontal(|ui| {
                for (tab, name) in row {
                    if ui
                        .add_sized(
                            size,
                            egui::Button::new(name).selected(self.tab == tab).truncate(),
                        )
                        .clicked()
                    {
                        (self.tab, self.pedestrianise) = (tab, None);
                        self.tree.wants_focus = tab == Tab::Tree;
                    }
                }
            });
        }
        ui.separator();
    }

    /// Shows the open tab, unless it is the scenario or the results. Returns the command whose button was
    /// clicked.
    pub fn show_side(&mut self, workspace: &mut Workspace, ui: &mut egui::Ui) -> Option<Command> {
        let scrolling = egui::ScrollArea::vertical().auto_shrink(false);
        match self.tab {
            _ if self.pedestrianise.is_some() => {
                scrolling
                    .show(ui, |ui| pedestrianise::show(workspace, ui, &mut self.pedestrianise));
            }
            Tab::Inspector => return scrolling.show(ui, |ui| inspector::show(workspace, ui)).inner,
            Tab::Layers => scrolling.show(ui, |ui| layers::show(workspace, ui)).inner,
            Tab::Tree => tree::show(workspace, ui, &mut self.tree),
            Tab::Problems => problems::show(workspace, ui, &mut self.problems),
            Tab::Scenario | Tab::Results => {}
        }
        None
    }

    /// Shows the cross-section, the profile or the stage diagram, if the selection or the tool has one.
    pub fn show_bottom(&mut self, workspace: &mut Workspace, ui: &mut egui::Ui) {
        cross_section::show(workspace, ui, &mut self.strip);
        profile::show(workspace, ui, &mut self.profile);
        signal_stages::show(workspace, ui, &mut self.signal_plan);
    }

    /// Draws what the panels add to the map.
    pub fn paint(&self, workspace: &Workspace, pen: Pen) {
        closed_streets::mark(workspace, pen);
        signal_stages::label_signal_groups(workspace, pen);
        problems::mark(workspace, pen, (self.tab == Tab::Problems).then_some(&self.problems));
        self.pedestrianise.iter().for_each(|panel| panel.paint(pen));
        self.profile.paint(pen);
    }
}
