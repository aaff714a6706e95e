//! The menus, the tool bar and their keys.

use egui::{Key, KeyboardShortcut, Modifiers};
use flaneur_plan::Edit;

use crate::Editor;
use crate::files::Departure;
use crate::inspector::{AREA_KINDS, ROAD_CLASSES, choose, metres};
use crate::tools::{BlockKind, Tool};

#[derive(Clone, Copy, PartialEq)]
enum Command {
    New,
    Open,
    Save,
    SaveAs,
    Export,
    Quit,
    Undo,
    Redo,
    Delete,
    Fit,
    Play,
}

const COMMAND_SHIFT: Modifiers = Modifiers::COMMAND.plus(Modifiers::SHIFT);

type Entry = (Command, &'static str, Modifiers, Key);

const MENUS: [(&str, &[Entry]); 3] = [
    (
        "File",
        &[
            (Command::New, "New", Modifiers::COMMAND, Key::N),
            (Command::Open, "Open…", Modifiers::COMMAND, Key::O),
            (Command::Save, "Save", Modifiers::COMMAND, Key::S),
            (Command::SaveAs, "Save as…", COMMAND_SHIFT, Key::S),
            (Command::Export, "Export…", Modifiers::COMMAND, Key::E),
            (Command::Quit, "Quit", Modifiers::COMMAND, Key::Q),
        ],
    ),
    (
        "Edit",
        &[
            (Command::Undo, "Undo", Modifiers::COMMAND, Key::Z),
            (Command::Redo, "Redo", COMMAND_SHIFT, Key::Z),
            (Command::Delete, "Delete", Modifiers::NONE, Key::Delete),
        ],
    ),
    (
        "View",
        &[
            (Command::Fit, "Whole plan", Modifiers::NONE, Key::Home),
            (Command::Play, "Play", Modifiers::NONE, Key::F5),
        ],
    ),
];

impl Editor {
    pub(crate) fn top_bar(&mut self, ui: &mut egui::Ui) {
        egui::MenuBar::new().ui(ui, |ui| {
            for (title, entries) in MENUS {
                ui.menu_button(title, |ui| {
                    for &(command, text, modifiers, key) in entries {
                        let button = egui::Button::new(text).shortcut_text(
                            ui.ctx().format_shortcut(&KeyboardShortcut::new(modifiers, key)),
                        );
                        if ui.add_enabled(self.can(command), button).clicked() {
                            self.obey(ui.ctx(), command);
                        }
                    }
                });
            }
        });
        ui.horizontal(|ui| {
            for (tool, name, key) in Tool::ALL {
                if ui.selectable_label(self.tool == tool, name).on_hover_text(key.name()).clicked()
                {
                    self.take_up(tool);
                }
            }
            ui.separator();
            self.tool_settings(ui);
            ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
                let play = ui.add_enabled(self.can(Command::Play), egui::Button::new("Play"));
                if play.on_hover_text("Watch a crowd in this city (F5)").clicked() {
                    self.obey(ui.ctx(), Command::Play);
                }
            });
        });
        ui.add_space(2.0);
    }

    fn tool_settings(&mut self, ui: &mut egui::Ui) {
        let sketch = &mut self.sketch;
        match self.tool {
            Tool::Select => {}
            Tool::Road => {
                choose(ui, "new road", &mut sketch.class, &ROAD_CLASSES);
                ui.checkbox(&mut sketch.curved, "Curved");
            }
            Tool::Block => {
                ui.selectable_value(&mut sketch.block, BlockKind::Building, "Building");
                for &kind in &AREA_KINDS[..4] {
                    ui.selectable_value(
                        &mut sketch.block,
                        BlockKind::Area(kind),
                        format!("{kind:?}"),
                    );
                }
                if sketch.block == BlockKind::Building {
                    ui.separator();
                    ui.label("Height");
                    ui.add(metres(&mut sketch.height, 2.5..=600.0));
                }
            }
        }
    }

    pub(crate) fn read_keys(&mut self, context: &egui::Context) {
        let typing = context.text_edit_focused();
        let pressed = |modifiers: Modifiers, key| {
            (!typing || modifiers.command && key != Key::Z)
                && context.input_mut(|input| input.consume_key(modifiers, key))
        };
        // Egui lets a shortcut without Shift match one with it, so those with it are tried first.
        let mut entries: Vec<_> =
            MENUS.iter().flat_map(|(_, entries)| entries.iter().copied()).collect();
        entries.push((Command::Redo, "", Modifiers::COMMAND, Key::Y));
        entries.sort_by_key(|(_, _, modifiers, _)| !modifiers.shift);
        for (command, _, modifiers, key) in entries {
            if pressed(modifiers, key) && self.can(command) {
                self.obey(context, command);
            }
        }
        if !self.sketch.points.is_empty() && pressed(Modifiers::NONE, Key::Enter) {
            self.finish_sketch();
        }
        if pressed(Modifiers::NONE, Key::Backspace)
            && self.sketch.points.pop().is_none()
            && self.can(Command::Delete)
        {
            self.obey(context, Command::Delete);
        }
        if !egui::Popup::is_any_open(context) && pressed(Modifiers::NONE, Key::Escape) {
            if self.sketch.points.is_empty() {
                self.selection.ids.clear();
                self.take_up(Tool::Select);
            }
            self.sketch.points.clear();
        }
        for (tool, _, key) in Tool::ALL {
            if pressed(Modifiers::NONE, key) {
                self.take_up(tool);
            }
        }
    }

    fn take_up(&mut self, tool: Tool) {
        if std::mem::replace(&mut self.tool, tool) != tool {
            self.sketch.points.clear();
            self.selection.ids.clear();
        }
    }

    fn can(&self, command: Command) -> bool {
        match command {
            Command::Undo => self.document.history().can_undo() || !self.sketch.points.is_empty(),
            Command::Redo => self.document.history().can_redo(),
            Command::Delete => !self.selection.ids.is_empty(),
            Command::Export | Command::Play => !self.document.plan().is_empty(),
            _ => true,
        }
    }

    fn obey(&mut self, context: &egui::Context, command: Command) {
        self.notice.clear();
        match command {
            Command::New => self.depart(context, Departure::New),
            Command::Open => self.depart(context, Departure::Open),
            Command::Quit => self.depart(context, Departure::Quit),
            Command::Save => self.save(context, None),
            Command::SaveAs => self.save_as(context, None),
            Command::Export => self.export(context),
            // In the middle of a sketch the last step was its last point.
            Command::Undo if self.sketch.points.pop().is_some() => {}
            Command::Undo => self.document.undo(),
            Command::Redo => self.document.redo(),
            Command::Delete => {
                self.document.apply(Edit::remove(std::mem::take(&mut self.selection.ids)), false)
            }
            Command::Fit => self.needs_fitting = true,
            Command::Play => self.wants_to_play = true,
        }
    }
}
