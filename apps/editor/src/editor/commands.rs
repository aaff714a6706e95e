//! Sends each command to the part of the editor that executes it.

use super::Editor;
use crate::command::Command;
use crate::files::{CloseAction, FileAction};
use crate::panels::Tab;

impl Editor {
    pub(super) fn execute(&mut self, context: &egui::Context, command: Command) {
        use Command::*;
        self.workspace.notice.clear();
        let mut choose = |action| self.files.choose(context, &self.workspace.document, action);
        match command {
            SaveAs => choose(FileAction::Save(None)),
            Import => choose(FileAction::Import),
            ChooseUnderlay => choose(FileAction::Underlay),
            ChooseTerrain => choose(FileAction::Terrain),
            ChooseMesh => choose(FileAction::Mesh),
            Export => choose(FileAction::Export),
            New => self.request_close(context, CloseAction::New),
            Open => self.request_close(context, CloseAction::Open(None)),
            Quit => self.request_close(context, CloseAction::Quit),
            Save => self.save(context, None),
            Find => (self.panels.tab, self.panels.tree.wants_focus) = (Tab::Tree, true),
            Pedestrianise => self.panels.pedestrianise = Some(Default::default()),
            Pane => self.view_3d.has_pane = !self.view_3d.has_pane,
            Play => self.view_3d.wants_to_play = true,
            _ => {
                if let Err(reason) = self.workspace.execute(context, command) {
                    self.workspace.notice.warn(reason);
                }
            }
        }
    }
}
