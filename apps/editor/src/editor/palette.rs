//! The tool palette, the active tool's bar and the status line.

use egui::{Button, Ui};

use super::Editor;
use crate::icons;
use crate::panels::Tab;
use crate::tools::ToolKind;

/// The palette's headings, each with the first tool below it.
const GROUPS: [(ToolKind, &str); 4] = [
    (ToolKind::Road, "Streets"),
    (ToolKind::Block, "Blocks"),
    (ToolKind::Door, "Details"),
    (ToolKind::Underlay, "Trace and measure"),
];

impl Editor {
    pub(super) fn palette(&mut self, ui: &mut Ui) {
        ui.add_space(4.0);
        egui::ScrollArea::vertical().show(ui, |ui| {
            for &(tool, name, key, about) in ToolKind::ALL {
                if let Some((_, heading)) = GROUPS.iter().find(|it| it.0 == tool) {
                    ui.add_space(6.0);
                    ui.label(egui::RichText::new(*heading).size(11.0).weak());
                }
                let (is_active, room) = (
                    self.workspace.tools.kind == tool,
                    egui::Atom::custom(egui::IdSalt::new("icon"), egui::Vec2::splat(icons::SIZE)),
                );
                let button = Button::selectable(is_active, (room, name)).shortcut_text(key.name());
                let response = ui
                    .add(button.min_size(egui::vec2(ui.available_width(), 22.0)))
                    .on_hover_text(about);
                let ink = ui.style().interact_selectable(&response, is_active).text_color();
                icons::paint(
                    ui,
                    response.rect.left_center() + egui::Vec2::X * (icons::SIZE / 2.0 + 4.0),
                    tool.icon(),
                    ink,
                );
                if response.clicked() {
                    self.workspace.select_tool(tool);
                }
            }
        });
    }

    pub(super) fn tool_bar(&mut self, ui: &mut Ui) {
        let bar = |ui: &mut Ui| {
            let about = ToolKind::ALL
                .iter()
                .find(|tool| tool.0 == self.workspace.tools.kind)
                .map_or("", |it| it.3);
            ui.set_min_height(24.0);
            let start = ui.cursor().left();
            let (command, is_empty) = ui
                .push_id(about, |ui| {
                    let (tool, plan) =
                        (self.workspace.tools.active(), self.workspace.document.plan());
                    ui.horizontal_wrapped(|ui| {
                        (tool.options(ui, plan), ui.cursor().left() - start < 20.0)
                    })
                    .inner
                })
                .inner;
            if is_empty {
                ui.weak(about);
            }
            command
        };
        if let Some(command) = ui.horizontal(bar).inner {
            self.execute(ui.ctx(), command);
        }
    }

    pub(super) fn status_line(&mut self, ui: &mut Ui) {
        let own = self.scenario.hint().filter(|_| self.panels.tab == Tab::Scenario);
        let hint = own.unwrap_or(self.workspace.tools.active().hint());
        let state = |ui: &mut Ui| {
            let viewport = &self.workspace.map.viewport;
            if let Some(at) = ui.ctx().pointer_hover_pos().filter(|&at| viewport.rect.contains(at))
            {
                let at = viewport.plan(at);
                ui.weak(format!("{:.1}, {:.1}", at.x, at.y));
            }
            if self.workspace.map.rebuilder.is_behind(&self.workspace.document)
                || self.workspace.map.is_busy()
            {
                ui.weak("Rebuilding…");
            }
        };
        egui::Sides::new().shrink_left().truncate().show(ui, |ui| ui.label(hint), state);
    }
}
