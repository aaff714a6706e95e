//! The menus, the tool palette, the bars and the keys.

use egui::containers::menu::{MenuButton, MenuConfig};
use egui::{Button, Event, Key, KeyboardShortcut, Modifiers, ThemePreference, Ui};

use super::Editor;
use crate::command::Command;
use crate::files::CloseAction;
use crate::tools::ToolKind;
use crate::widgets;

/// The palette has a separator above each of these tools.
const FIRST_IN_GROUP: [ToolKind; 4] =
    [ToolKind::Road, ToolKind::Block, ToolKind::Door, ToolKind::Underlay];

impl Editor {
    pub(super) fn menu_bar(&mut self, ui: &mut Ui) {
        use Command::*;
        egui::MenuBar::new().ui(ui, |ui| {
            ui.menu_button("File", |ui| {
                self.entries(ui, &[&[New, Open]]);
                ui.menu_button("Open recent", |ui| self.recent_files(ui));
                self.entries(
                    ui,
                    &[
                        &[Save, SaveAs],
                        &[Import, ChooseUnderlay, ChooseTerrain, ChooseMesh],
                        &[Export],
                    ],
                );
                egui::containers::menu::SubMenuButton::new("Export options")
                    .config(staying_open())
                    .ui(ui, |ui| crate::files::export_options(ui, &mut self.files.export));
                self.entries(ui, &[&[], &[Quit]]);
            });
            let edit: &[&[Command]] = &[
                &[Undo, Redo],
                &[Cut, Copy, Paste, Delete],
                &[RotateLeft, RotateRight],
                &[SelectAll, Find],
            ];
            ui.menu_button("Edit", |ui| self.entries(ui, edit));
            let roads: &[&[Command]] =
                &[&[Join, Reverse], &[Bridge, Tunnel, OnGround], &[Pedestrianise]];
            ui.menu_button("Roads", |ui| self.entries(ui, roads));
            ui.menu_button("View", |ui| {
                self.entries(ui, &[&[Fit, FitSelection], &[Pane, Play], &[]]);
                self.theme_choice(ui);
                ui.separator();
                egui::gui_zoom::zoom_menu_buttons(ui);
            });
            MenuButton::new("Snapping")
                .config(staying_open())
                .ui(ui, |ui| self.snapping_switches(ui));
            MenuButton::new("Share").config(staying_open()).ui(ui, |ui| self.share_menu(ui));
            ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
                let play = Button::new(egui::RichText::new("Play").color(egui::Color32::WHITE));
                let play = play.fill(crate::map::ACCENT).min_size(egui::vec2(64.0, 0.0));
                let play = ui.add_enabled(self.workspace.can(Play), play);
                if play.on_hover_text("Watch a crowd in this city (F5)").clicked() {
                    self.execute(ui.ctx(), Play);
                }
                ui.toggle_value(&mut self.scenario.is_open, "Scenario")
                    .on_hover_text("Who walks, and what happens, in Play");
                ui.toggle_value(&mut self.view_3d.has_pane, "3D pane")
                    .on_hover_text("Show the city in 3D beside the map (F3)");
            });
        });
    }

    fn entries(&mut self, ui: &mut Ui, groups: &[&[Command]]) {
        for (index, &group) in groups.iter().enumerate() {
            if index > 0 {
                ui.separator();
            }
            for &command in group {
                let keys =
                    command.shortcut().map(|it| ui.ctx().format_shortcut(&it)).unwrap_or_default();
                if ui
                    .add_enabled(
                        self.workspace.can(command),
                        Button::new(command.name()).shortcut_text(keys),
                    )
                    .clicked()
                {
                    self.execute(ui.ctx(), command);
                }
            }
        }
    }

    fn recent_files(&mut self, ui: &mut Ui) {
        let recent = self.files.preferences.recent.clone();
        if recent.is_empty() {
            ui.weak("None yet");
        }
        for path in recent {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            if ui.button(name).on_hover_text(path.display().to_string()).clicked() {
                self.request_close(ui.ctx(), CloseAction::Open(Some(path)));
            }
        }
    }

    fn theme_choice(&mut self, ui: &mut Ui) {
        let mut dark = self.files.preferences.dark;
        for (choice, name) in
            [(Some(false), "Light"), (Some(true), "Dark"), (None, "As the desktop")]
        {
            ui.radio_value(&mut dark, choice, name);
        }
        if dark != self.files.preferences.dark {
            self.files.change_preferences(|preferences| preferences.dark = dark);
        }
    }

    pub(super) fn apply_theme(&mut self, context: &egui::Context) {
        context.options_mut(|options| options.fallback_theme = egui::Theme::Light);
        context.set_theme(match self.files.preferences.dark {
            Some(true) => ThemePreference::Dark,
            Some(false) => ThemePreference::Light,
            None => ThemePreference::System,
        });
        self.workspace.map.style.dark = context.theme() == egui::Theme::Dark;
    }

    fn snapping_switches(&mut self, ui: &mut Ui) {
        let snapping = &mut self.workspace.snapping;
        ui.checkbox(&mut snapping.points, "To nodes and corners");
        ui.checkbox(&mut snapping.lines, "To roads and edges");
        ui.checkbox(&mut snapping.angles, "To angles of 15°");
        ui.horizontal(|ui| {
            ui.checkbox(&mut snapping.grid, "To a grid of");
            widgets::metres(ui, &mut snapping.step, 0.1..=1000.0);
        });
        ui.weak("Hold Alt to turn all of it off");
    }

    pub(super) fn palette(&mut self, ui: &mut Ui) {
        ui.add_space(4.0);
        egui::ScrollArea::vertical().show(ui, |ui| {
            for &(tool, name, key, about) in ToolKind::ALL {
                if FIRST_IN_GROUP.contains(&tool) {
                    ui.separator();
                }
                let button = Button::selectable(self.workspace.tools.kind == tool, name)
                    .shortcut_text(key.name());
                if ui
                    .add(button.min_size(egui::vec2(ui.available_width(), 22.0)))
                    .on_hover_text(about)
                    .clicked()
                {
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
            let command = ui
                .push_id(about, |ui| {
                    self.workspace.tools.active().options(ui, self.workspace.document.plan())
                })
                .inner;
            if ui.cursor().left() - start < 20.0 {
                ui.weak(about);
            }
            command
        };
        let scrolling = egui::ScrollArea::horizontal().auto_shrink([false, true]);
        if let Some(command) = scrolling.show(ui, |ui| ui.horizontal(bar).inner).inner {
            self.execute(ui.ctx(), command);
        }
    }

    pub(super) fn status_line(&mut self, ui: &mut Ui) {
        let hint = self.workspace.tools.active().hint();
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

    pub(super) fn handle_shortcuts(&mut self, context: &egui::Context) {
        let typing = context.text_edit_focused();
        let pressed = |KeyboardShortcut { modifiers, logical_key }| {
            let is_the_fields = !modifiers.command
                || [Key::Z, Key::Y, Key::A, Key::X, Key::C, Key::V].contains(&logical_key);
            !(typing && is_the_fields)
                && context.input_mut(|input| input.consume_key(modifiers, logical_key))
        };
        let plain = |key| pressed(KeyboardShortcut::new(Modifiers::NONE, key));
        // Egui lets a shortcut without Shift match one with it, so those with it are tried first.
        let mut shortcuts: Vec<_> =
            Command::ALL.iter().filter_map(|&it| Some((it, it.shortcut()?))).collect();
        shortcuts.push((Command::Redo, KeyboardShortcut::new(Modifiers::COMMAND, Key::Y)));
        shortcuts.sort_by_key(|(_, shortcut)| !shortcut.modifiers.shift);
        let mut asked: Vec<Command> =
            shortcuts.into_iter().filter(|it| pressed(it.1)).map(|it| it.0).collect();
        for event in context.input(|input| input.events.clone()).into_iter().filter(|_| !typing) {
            match event {
                Event::Copy => asked.push(Command::Copy),
                Event::Cut => asked.push(Command::Cut),
                Event::Paste(text) => self.workspace.paste_text(context, text),
                _ => {}
            }
        }
        if plain(Key::Backspace) {
            let deletes = !self.step_back() && self.workspace.tools.kind == ToolKind::Select;
            asked.extend(deletes.then_some(Command::Delete));
        }
        for command in asked {
            // During a sketch, Undo removes its last point.
            if !(command == Command::Undo && self.step_back()) && self.workspace.can(command) {
                self.execute(context, command);
            }
        }
        if !egui::Popup::is_any_open(context) && plain(Key::Escape) {
            self.handle_escape();
        }
        for &(tool, _, key, _) in ToolKind::ALL {
            if plain(key) {
                self.workspace.select_tool(tool);
            }
        }
    }

    fn step_back(&mut self) -> bool {
        self.workspace.tools.active().sketch().is_some_and(|sketch| sketch.step_back())
    }

    /// Handles Esc. Each press cancels one thing: the pedestrianise panel, the tool's unfinished
    /// work, the tool, the selection.
    fn handle_escape(&mut self) {
        self.workspace.notice.clear();
        if self.panels.pedestrianise.take().is_none() && !self.workspace.tools.active().cancel() {
            self.workspace.select([]);
        }
    }
}

fn staying_open() -> MenuConfig {
    MenuConfig::new().close_behavior(egui::PopupCloseBehavior::CloseOnClickOutside)
}
