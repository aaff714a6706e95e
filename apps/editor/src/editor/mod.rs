//! The top layer: [`Editor`] owns every other part, lays the window out, and passes commands and
//! results between the parts.

mod commands;
mod files;
mod map_panel;
mod menus;
mod palette;
mod sharing;
mod shortcuts;

use std::path::PathBuf;
use std::sync::Arc;

use egui::ViewportCommand;
use flaneur_city::City;
use flaneur_geom::{Bounds, DVec2};
use flaneur_plan::{Edit, Plan, Problem};
use flaneur_sim::{Options, Scenario};
use flaneur_viewer::{App, Screen, ViewerOptions};

use crate::command::Command;
use crate::document::Document;
use crate::files::Files;
use crate::help::Help;
use crate::map::Map;
use crate::panels::{Panels, Tab};
use crate::results::Results;
use crate::scenario::{self, ScenarioPanel};
use crate::task::Task;
use crate::view_3d::View3d;
use crate::workspace::Workspace;
use sharing::Sharing;

/// An open plan, the map of its city, and the tools to change it.
pub struct Editor {
    workspace: Workspace,
    panels: Panels,
    files: Files,
    view_3d: View3d,
    scenario: ScenarioPanel,
    results: Results,
    help: Help,
    /// The search for empty blocks, and their filling.
    filling: Option<Task<(u64, Edit)>>,
    sharing: Sharing,
    title: String,
}

impl App for Editor {
    fn ui(&mut self, ui: &mut egui::Ui) {
        Editor::ui(self, ui);
    }

    fn move_to(&mut self, screen: Screen) {
        self.view_3d.move_to(screen);
        self.workspace.map.forget_textures();
        self.title.clear();
    }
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
            scenario: ScenarioPanel::default(),
            results: Results::default(),
            help: Help::default(),
            filling: None,
            sharing: Sharing::default(),
            title: String::new(),
        }
    }

    /// Begins in Play, in the city of the open plan. The map is built only once it is asked for.
    pub fn watch(&mut self, city: Arc<City>, options: Options, viewer_options: ViewerOptions) {
        self.view_3d.watch(city, options, viewer_options);
    }

    /// The viewer of Play or of the 3D pane, once there has been one.
    pub fn viewer(&self) -> Option<&flaneur_viewer::Viewer> {
        self.view_3d.viewer.as_ref()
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
        let received = self.workspace.map.rebuilder.receive(&self.workspace.document);
        self.scenario.receive(&mut self.workspace.document);
        self.receive_filling();
        self.results.update(&self.workspace.document);
        if self.view_3d.is_playing {
            self.play(ui);
        } else {
            self.edit(ui);
        }
        self.help.show_shortcuts(&context);
        self.update_files(&context);
        if context.dragged_id().is_none() {
            self.workspace.document.refit_blocks();
        }
        self.sync_session(&context);
        if !self.view_3d.is_opening_view {
            self.rebuild(&context, received);
        }
        if self.workspace.document.revision() != revision {
            context.request_repaint();
        }
        self.update_title(&context);
    }

    /// Brings the city up to date, and starts what has waited for it. `received` is the outcome of the
    /// last rebuild.
    fn rebuild(&mut self, context: &egui::Context, received: Result<(), String>) {
        let Map { rebuilder, style, viewport, .. } = &mut self.workspace.map;
        if let Err(message) = received.and(rebuilder.update(
            context,
            &mut self.workspace.document,
            style,
            viewport.visible(),
        )) {
            self.workspace.notice.warn(format!("The city could not be rebuilt: {message}"));
        }
        self.workspace.find_clashes(context);
        let Workspace { map, document, .. } = &self.workspace;
        if map.rebuilder.is_behind(document)
            || !(self.view_3d.wants_to_play || self.results.wants_to_run)
        {
            return;
        }
        let [plays, _] =
            [&mut self.view_3d.wants_to_play, &mut self.results.wants_to_run].map(std::mem::take);
        match (map.rebuilder.current(document), scenario::options(document)) {
            (None, _) => {
                self.files.alert("No city can be built from the plan. Undo the last change.".into())
            }
            (_, Err(message)) => self.files.alert(message),
            (Some(city), Ok(options)) if plays => {
                self.view_3d.start_playing(city, map.viewport, options)
            }
            (Some(city), Ok(options)) => self.results.start(context, Arc::clone(city), options),
        }
        context.request_repaint();
    }

    fn replace_document(&mut self, document: Document) {
        self.end_session();
        self.workspace.replace_document(document);
        self.view_3d.forget_city();
        (self.panels, self.results, self.filling, self.help.step) = Default::default();
        self.scenario = ScenarioPanel::new(self.workspace.document.scenario());
    }

    /// Sets the scenario as it was read from its file. With none, it looks for the one that was saved
    /// with the plan.
    pub fn open_scenario(&mut self, scenario: Option<Scenario>) {
        let stored = || scenario::stored_beside(self.workspace.document.path()?);
        if let Some(scenario) = scenario.or_else(stored).filter(|it| *it != Scenario::default()) {
            (self.scenario, self.panels.tab) = (ScenarioPanel::new(&scenario), Tab::Scenario);
            self.workspace.document.mark_scenario_stored(scenario);
        }
    }

    /// Lists the problems of the import that the plan came from.
    pub fn set_import_problems(&mut self, problems: Vec<Problem>) {
        self.workspace.import_problems = problems;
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
            .exact_size(146.0)
            .show(ui, |ui| self.palette(ui));
        let side = egui::Panel::right("side")
            .resizable(false)
            .exact_size(340.0)
            .show(ui, |ui| self.side_panel(ui));
        side.inner.into_iter().for_each(|command| self.execute(ui.ctx(), command));
        egui::Panel::top("tool").show(ui, |ui| self.tool_bar(ui));
        self.panels.show_bottom(&mut self.workspace, ui);
        self.view_3d.show_pane(&mut self.workspace, ui);
        egui::CentralPanel::no_frame().show(ui, |ui| self.map_panel(ui, has_keys));
        self.scenario
            .unconfirmed
            .take()
            .into_iter()
            .for_each(|it| self.files.confirm_scenario_action(it));
        self.help.show_guide(ui.ctx(), &self.workspace);
        self.ask_for_url(ui.ctx());
    }

    fn side_panel(&mut self, ui: &mut egui::Ui) -> Option<Command> {
        self.panels.show_tabs(&self.workspace, ui);
        match self.panels.tab {
            Tab::Scenario if self.panels.pedestrianise.is_none() => {
                self.scenario.show(ui, &mut self.workspace)
            }
            Tab::Results if self.panels.pedestrianise.is_none() => self.results.show(ui),
            _ => self.panels.show_side(&mut self.workspace, ui),
        }
    }

    fn play(&mut self, ui: &mut egui::Ui) {
        let had_menu = egui::Popup::is_any_open(ui.ctx());
        egui::Panel::top("menus").show(ui, |ui| self.menu_bar_in_play(ui));
        self.view_3d.play(&self.workspace, ui);
        if !self.files.is_busy() {
            self.handle_shortcuts_in_play(ui.ctx(), had_menu);
        }
    }
}
