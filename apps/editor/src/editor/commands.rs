//! Sends each command to the part of the editor that executes it.

use super::Editor;
use crate::command::Command;
use crate::files::{CloseAction, FileAction};
use crate::panels::Tab;
use crate::task::Task;
use crate::workspace::Workspace;

impl Editor {
    /// Whether a command is enabled.
    pub(super) fn can(&self, command: Command) -> bool {
        match command {
            Command::ExportReport | Command::ExportLayer => self.results.report().is_some(),
            _ => self.workspace.can(command),
        }
    }

    fn start_filling(&mut self, context: &egui::Context) {
        let (plan, revision) = (self.plan().clone(), self.workspace.document.revision());
        let filling = self.workspace.tools.fill.filling();
        self.filling = Some(Task::spawn(context, move |_| {
            (revision, flaneur_edit::fill_empty_blocks(&plan, filling))
        }));
        self.workspace.notice.say("Looking for empty blocks…");
    }

    pub(super) fn receive_filling(&mut self) {
        let Workspace { document, notice, .. } = &mut self.workspace;
        match Task::finished(&mut self.filling) {
            Some(Ok((revision, _))) if revision != document.revision() => {
                notice.warn("The plan changed meanwhile, so nothing was filled.")
            }
            Some(Ok((_, edit))) if edit.is_empty() => {
                notice.warn("No closed loop of streets is empty.")
            }
            Some(Ok((_, edit))) => {
                document.apply(edit);
                notice.clear();
            }
            Some(Err(cause)) => notice.warn(cause),
            None => {}
        }
    }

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
            ChooseCounts => choose(FileAction::Counts),
            ExportReport => {
                self.results.report().map(FileAction::Report).into_iter().for_each(choose)
            }
            ExportLayer => {
                self.results.gis_layer().map(FileAction::Layer).into_iter().for_each(choose)
            }
            Generate => self.request_close(context, CloseAction::Generate),
            Guide => self.request_close(context, CloseAction::Guide),
            Shortcuts => self.help.shows_shortcuts ^= true,
            Run => (self.results.wants_to_run, self.panels.tab) = (true, Tab::Results),
            FillEmptyBlocks => self.start_filling(context),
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
