//! The menu bar, in the editor and in Play.

use egui::containers::menu::{MenuButton, SubMenuButton};
use egui::{Button, ThemePreference, Ui};

use super::Editor;
use crate::command::Command;
use crate::files::{CloseAction, EXAMPLES};
use crate::panels::Tab;
use crate::widgets::{self, staying_open};

/// The button that switches between the editor and Play.
fn mode_button(text: &str) -> Button<'static> {
    Button::new(egui::RichText::new(text).color(egui::Color32::WHITE))
        .fill(crate::map::ACCENT)
        .min_size(egui::vec2(64.0, 0.0))
}

impl Editor {
    pub(super) fn menu_bar_in_play(&mut self, ui: &mut Ui) {
        egui::MenuBar::new().ui(ui, |ui| {
            ui.menu_button("File", |ui| {
                self.opening_entries(ui);
                self.entries(ui, &[&[], &[Command::Quit]]);
            });
            self.help_menu(ui);
            ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
                let text = if self.view_3d.is_opening_view {
                    "Edit this town"
                } else {
                    "Back to the editor"
                };
                ui.spacing_mut().button_padding.x = 8.0;
                if ui.add(mode_button(text)).on_hover_text("F5").clicked() {
                    self.view_3d.stop_playing();
                }
            });
        });
    }

    fn opening_entries(&mut self, ui: &mut Ui) {
        self.entries(ui, &[&[Command::New, Command::Open]]);
        ui.menu_button("Open recent", |ui| self.recent_files(ui));
        ui.menu_button("Examples", |ui| {
            for (index, example) in EXAMPLES.iter().enumerate() {
                if ui.button(example.name).clicked() {
                    self.request_close(ui.ctx(), CloseAction::Example(index));
                }
            }
        });
        self.entries(ui, &[&[Command::Generate]]);
    }

    fn help_menu(&mut self, ui: &mut Ui) {
        ui.menu_button("Help", |ui| self.entries(ui, &[&[Command::Guide, Command::Shortcuts]]));
    }

    pub(super) fn menu_bar(&mut self, ui: &mut Ui) {
        use Command::*;
        egui::MenuBar::new().ui(ui, |ui| {
            ui.menu_button("File", |ui| {
                self.opening_entries(ui);
                self.entries(
                    ui,
                    &[
                        &[],
                        &[Save, SaveAs],
                        &[Import, ChooseUnderlay, ChooseTerrain, ChooseMesh, ChooseCounts],
                        &[Export],
                    ],
                );
                SubMenuButton::new("Export options")
                    .config(staying_open())
                    .ui(ui, |ui| crate::files::export_options(ui, &mut self.files.export));
                self.entries(ui, &[&[ExportReport, ExportLayer], &[Quit]]);
            });
            let edit: &[&[Command]] = &[
                &[Undo, Redo],
                &[Cut, Copy, Paste, Delete],
                &[RotateLeft, RotateRight],
                &[SelectAll, Find],
            ];
            ui.menu_button("Edit", |ui| self.entries(ui, edit));
            let roads: &[&[Command]] = &[
                &[SelectStreet],
                &[Join, Reverse],
                &[Bridge, Tunnel, OnGround],
                &[CloseToCars, OpenToCars, Pedestrianise],
            ];
            ui.menu_button("Roads", |ui| self.entries(ui, roads));
            ui.menu_button("View", |ui| {
                self.entries(ui, &[&[Fit, FitSelection], &[Pane, Play, Run], &[]]);
                self.theme_choice(ui);
                ui.separator();
                egui::gui_zoom::zoom_menu_buttons(ui);
            });
            MenuButton::new("Snapping")
                .config(staying_open())
                .ui(ui, |ui| self.snapping_switches(ui));
            MenuButton::new("Share").config(staying_open()).ui(ui, |ui| self.share_menu(ui));
            self.help_menu(ui);
            ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
                let run = Button::new("Run")
                    .fill(ui.visuals().widgets.inactive.bg_fill)
                    .min_size(egui::vec2(64.0, 0.0));
                let buttons = [
                    (Play, mode_button("Play"), "Watch a crowd in this city (F5)"),
                    (Run, run, "Measure footfall, waits and traffic at full speed (F6)"),
                ];
                for (command, button, about) in buttons {
                    if ui.add_enabled(self.can(command), button).on_hover_text(about).clicked() {
                        self.execute(ui.ctx(), command);
                    }
                }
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
                let (button, keys) = (Button::new(command.name()), command.keys(ui.ctx()));
                let button = if keys.is_empty() { button } else { button.shortcut_text(keys) };
                if ui.add_enabled(self.can(command), button).clicked() {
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
            [(Some(false), "Light"), (Some(true), "Dark"), (None, "Follow the system")]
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
        // The colours of results are made for a light map.
        let shows_results = self.panels.tab == Tab::Results && self.results.has_layer();
        self.workspace.map.style.dark = context.theme() == egui::Theme::Dark && !shows_results;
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
}
