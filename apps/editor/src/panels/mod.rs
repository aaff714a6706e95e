//! The panels round the map.

mod attributes;
mod closing;
mod form;
mod groups;
mod inspector;
mod layers;
mod presets;
mod problems;
mod road;
mod section;
mod stages;
mod tree;

use crate::Editor;
pub(crate) use attributes::{connector_kind, connector_levels};
pub(crate) use closing::Closing;
pub(crate) use road::sign_field;
use section::SectionStrip;
use tree::Tree;

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Tab {
    #[default]
    Inspector,
    Layers,
    Tree,
    Problems,
}

#[derive(Default)]
pub(crate) struct Panels {
    pub tab: Tab,
    pub tree: Tree,
    /// The pedestrianise panel, while it is open.
    pub closing: Option<Closing>,
    strip: SectionStrip,
    /// The index of the signal plan that the stage diagram shows.
    signal_plan: usize,
}

impl Editor {
    pub(crate) fn side_panel(&mut self, ui: &mut egui::Ui) {
        ui.add_space(4.0);
        let problems = format!("Problems: {}", self.problems().count());
        ui.horizontal(|ui| {
            let tabs = [
                (Tab::Inspector, "Inspector"),
                (Tab::Layers, "Layers"),
                (Tab::Tree, "Find"),
                (Tab::Problems, &problems),
            ];
            for (tab, name) in tabs {
                if ui.selectable_value(&mut self.panels.tab, tab, name).clicked() {
                    self.panels.closing = None;
                }
            }
        });
        ui.separator();
        let scrolling = egui::ScrollArea::vertical().auto_shrink(false);
        match self.panels.tab {
            _ if self.panels.closing.is_some() => {
                scrolling.show(ui, |ui| self.closing_panel(ui)).inner
            }
            Tab::Inspector => scrolling.show(ui, |ui| self.inspector(ui)).inner,
            Tab::Layers => scrolling.show(ui, |ui| self.layer_switches(ui)).inner,
            Tab::Tree => self.tree(ui),
            Tab::Problems => self.problem_list(ui),
        }
    }
}
