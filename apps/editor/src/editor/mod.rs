//! The top layer: [`Editor`] owns every other part, lays the window out, and passes commands and
//! results between the parts.

mod commands;
mod files;
mod map_panel;
mod menus;
mod sharing;

use std::path::PathBuf;
use std::sync::Arc;

use egui::ViewportCommand;
use flaneur_city::City;
use flaneur_geom::{Bounds, DVec2};
use flaneur_plan::{Plan, Problem};
use flaneur_sim::Scenario;
use flaneur_viewer::Screen;

use crate::document::Document;
use crate::files::Files;
use crate::map::Map;
use crate::panels::Panels;
use crate::scenario::ScenarioWindow;
use crate::view_3d::View3d;
use crate::workspace::Workspace;
use sharing::Sharing;

/// An open plan, the map of its city, and the tools to change it.
pub struct Editor {
    workspace: Workspace,
    panels: Panels,
    files: Files,
    view_3d: View3d,
    scenario: ScenarioWindow,
    sharing: Sharing,
    title: String,
}

impl Editor {
    /// Creates an editor. Without a screen there is no 3D view, and files are chosen by typing
    /// their paths.
    pub fn new(plan: Plan, path: Option<PathBuf>, screen: Option<Screen>) -> Self {
        Self {
            workspace: Workspace::new(Document::new(plan, path)),
            panels: Panels::default(),
            files: Files::new(screen.is_some()),
            view_3d: View3d::new(screen),
            scenario: ScenarioWindow::default(),
            sharing: Sharing::default(),
            title: String::new(),
        }
    }

    /// The plan as it is now.
    pub fn plan(&self) -> &Plan {
        self.workspace.document.plan()
    }

    /// The scenario that Play runs.
    pub fn scenario(&self) -> &Scenario {
        self.workspace.document.scenario()
    }

    /// The plan's city, or `None` while it is being rebuilt.
    pub fn city(&self) -> Option<&City> {
        self.workspace.map.rebuilder.current(&self.workspace.document).map(Arc::as_ref)
    }

    /// The up-to-date city that the map shows: the whole city or, until that is rebuilt, the patch
    /// around the last edits. `None` while the map is out of date.
    pub fn shown(&self) -> Option<&City> {
        self.workspace.map.rebuilder.shown(&self.workspace.document)
    }

    /// Where on the screen a point of the plan was in the last frame.
    pub fn screen_position(&self, point: DVec2) -> egui::Pos2 {
        self.workspace.map.viewport.screen(point)
    }

    /// Fills the map with a part of the plan. The map has its size after the first frame.
    pub fn look_at(&mut self, bounds: Bounds) {
        self.workspace.map.viewport.fit(Some(bounds));
    }

    /// Fills `ui` with the editor, or while playing with the viewer.
    pub fn ui(&mut self, ui: &mut egui::Ui) {
        let (context, revision) = (ui.ctx().clone(), self.workspace.document.revision());
        self.apply_theme(&context);
        let held = context.dragged_id().or(context.drag_stopped_id());
        self.workspace.document.set_gesture(held.or(context.memory(egui::Memory::focused)));
        let mut rebuilt = self.workspace.map.rebuilder.receive(&self.workspace.document);
        if self.view_3d.is_playing {
            self.view_3d.play(&self.workspace, ui, !self.files.is_busy());
        } else {
            self.edit(ui);
        }
        self.update_files(&context);
        if context.dragged_id().is_none() {
            self.workspace.document.refit_blocks();
        }
        self.sync_session(&context);
        let Map { rebuilder, style, viewport, .. } = &mut self.workspace.map;
        rebuilt = rebuilt.and(rebuilder.update(
            &context,
            &mut self.workspace.document,
            style,
            viewport.visible(),
        ));
        if let Err(message) = rebuilt {
            self.workspace.notice.warn(format!("The city could not be rebuilt: {message}"));
        }
        self.workspace.find_clashes(&context);
        self.start_playing_when_built(&context);
        if self.workspace.document.revision() != revision {
            context.request_repaint();
        }
        self.update_title(&context);
    }

    fn replace_document(&mut self, document: Document) {
        self.end_session();
        self.workspace.replace_document(document);
        (self.panels, self.view_3d.is_playing) = (Panels::default(), false);
        self.scenario = ScenarioWindow::new(self.workspace.document.scenario());
    }

    /// Sets the scenario as loaded from its file, and shows its window.
    pub(crate) fn set_scenario(&mut self, scenario: Scenario) {
        self.scenario = ScenarioWindow::new(&scenario);
        self.workspace.document.mark_scenario_stored(scenario);
    }

    pub(crate) fn set_import_problems(&mut self, problems: Vec<Problem>) {
        self.workspace.import_problems = problems;
    }

    fn start_playing_when_built(&mut self, context: &egui::Context) {
        let Workspace { map, document, .. } = &self.workspace;
        if map.rebuilder.is_behind(document) || !std::mem::take(&mut self.view_3d.wants_to_play) {
            return;
        }
        match (map.rebuilder.current(document), self.scenario.options()) {
            (None, _) => {
                self.files.alert("The plan gives no city to play. Undo the last change.".into())
            }
            (_, Err(message)) => self.files.alert(message),
            (Some(city), Ok(options)) => self.view_3d.start_playing(city, map.viewport, options),
        }
        context.request_repaint();
    }

    fn update_title(&mut self, context: &egui::Context) {
        let mark = if self.workspace.document.has_unsaved_work() { "*" } else { "" };
        let title = format!("{}{mark} - Flaneur", self.workspace.document.name());
        if title != self.title {
            context.send_viewport_cmd(ViewportCommand::Title(title.clone()));
            self.title = title;
        }
    }

    fn edit(&mut self, ui: &mut egui::Ui) {
        if !self.files.is_busy() && ui.ctx().dragged_id().is_none() {
            self.handle_shortcuts(ui.ctx());
        }
        self.workspace.selection.retain(|&id| self.workspace.document.plan().get(id).is_some());
        // When Enter ends a text field's focus, the tool must not get that key too.
        let has_keys = !self.files.is_busy() && !ui.ctx().text_edit_focused();
        egui::Panel::top("menus").show(ui, |ui| self.menu_bar(ui));
        self.sharing.session.iter_mut().for_each(|session| session.show_peers(ui));
        egui::Panel::bottom("status").show(ui, |ui| self.status_line(ui));
        egui::Panel::left("palette")
            .resizable(false)
            .exact_size(124.0)
            .show(ui, |ui| self.palette(ui));
        let side = egui::Panel::right("side")
            .resizable(false)
            .exact_size(296.0)
            .show(ui, |ui| self.panels.show_side(&mut self.workspace, ui));
        side.inner.into_iter().for_each(|command| self.execute(ui.ctx(), command));
        egui::Panel::top("tool").show(ui, |ui| self.tool_bar(ui));
        self.panels.show_bottom(&mut self.workspace, ui);
        self.view_3d.show_pane(&mut self.workspace, ui);
        self.scenario.refresh(&self.workspace.document);
        egui::CentralPanel::no_frame().show(ui, |ui| self.map_panel(ui, has_keys));
        let Workspace { document, map, .. } = &mut self.workspace;
        if let Some(action) = self.scenario.show(ui.ctx(), document, map.viewport.rect) {
            self.files.confirm_scenario_action(action);
        }
        self.ask_for_url(ui.ctx());
    }
}
