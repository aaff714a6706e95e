//! The keys, in the editor and in Play.

use egui::{Event, Key, KeyboardShortcut, Modifiers};

use super::Editor;
use crate::command::Command;
use crate::panels::Tab;
use crate::tools::ToolKind;

impl Editor {
    /// Handles the keys that the viewer has left.
    pub(super) fn handle_shortcuts_in_play(&mut self, context: &egui::Context, had_menu: bool) {
        let pressed = |command: Command| {
            command
                .shortcut()
                .is_some_and(|keys| context.input_mut(|it| it.consume_shortcut(&keys)))
        };
        for command in [Command::New, Command::Open, Command::Quit, Command::Shortcuts]
            .into_iter()
            .filter(|&it| pressed(it))
        {
            self.execute(context, command);
        }
        let escapes = !had_menu && context.input(|it| it.key_pressed(Key::Escape));
        let closes_help = escapes && std::mem::take(&mut self.help.shows_shortcuts);
        if pressed(Command::Play) || escapes && !closes_help && !self.view_3d.is_opening_view {
            self.view_3d.stop_playing();
            context.request_repaint();
        }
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
            let is_done = match command {
                Command::Undo => self.step_back(),
                Command::Delete => {
                    self.panels.tab == Tab::Scenario
                        && self.scenario.delete(&mut self.workspace.document)
                }
                _ => false,
            };
            if !is_done && self.can(command) {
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

    /// Handles Esc. Each press cancels one thing: the help, the pedestrianise panel, the scenario's or
    /// the tool's unfinished work, the tool, the selection.
    fn handle_escape(&mut self) {
        self.workspace.notice.clear();
        let is_done = std::mem::take(&mut self.help.shows_shortcuts)
            || self.panels.pedestrianise.take().is_some()
            || self.panels.tab == Tab::Scenario && self.scenario.cancel();
        if !is_done && !self.workspace.tools.active().cancel() {
            self.workspace.select([]);
        }
    }
}
