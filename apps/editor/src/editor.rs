//! The editor's state and its frame.

use std::path::PathBuf;
use std::sync::Arc;

use egui::{PointerButton, Sense, ViewportCommand};
use flaneur_city::City;
use flaneur_geom::{Bounds, DVec2};
use flaneur_plan::{Element, Plan, Problem};
use flaneur_viewer::Screen;

use crate::document::Document;
use crate::files::Files;
use crate::map::{ACCENT, Map, Pen};
use crate::notice::Notice;
use crate::panels::Panels;
use crate::scenario::ScenarioWindow;
use crate::shape;
use crate::share::Sharing;
use crate::stage::Stage;
use crate::task::Derived;
use crate::tools::{Canvas, Selection, Snapping, ToolKind, Tools};

/// The most selected elements that are outlined, which bounds a frame's cost.
const MOST_OUTLINED: usize = 4000;

/// An open plan, the map of its city, and the tools to change it.
pub struct Editor {
    pub(crate) document: Document,
    pub(crate) selection: Selection,
    pub(crate) map: Map,
    pub(crate) needs_fitting: bool,
    pub(crate) tools: Tools,
    pub(crate) snapping: Snapping,
    pub(crate) panels: Panels,
    pub(crate) files: Files,
    pub(crate) stage: Stage,
    pub(crate) scenario: ScenarioWindow,
    pub(crate) sharing: Sharing,
    /// The last copy, as text and as a plan.
    pub(crate) clipboard: Option<(String, Plan)>,
    /// What importers could not carry over into the plan.
    pub(crate) import_problems: Vec<Problem>,
    pub(crate) clashes: Derived<Arc<City>, Vec<Problem>>,
    pub(crate) notice: Notice,
    title: String,
}

impl Editor {
    /// Creates an editor. Without a screen there is no 3D view, and files are chosen by typing
    /// their paths.
    pub fn new(plan: Plan, path: Option<PathBuf>, screen: Option<Screen>) -> Self {
        Self {
            document: Document::new(plan, path),
            selection: Selection::default(),
            map: Map::default(),
            needs_fitting: true,
            tools: Tools::default(),
            snapping: Snapping::default(),
            panels: Panels::default(),
            files: Files::new(screen.is_some()),
            stage: Stage::new(screen),
            scenario: ScenarioWindow::default(),
            sharing: Sharing::default(),
            clipboard: None,
            import_problems: Vec::new(),
            clashes: Derived::default(),
            notice: Notice::default(),
            title: String::new(),
        }
    }

    /// The plan as it is now.
    pub fn plan(&self) -> &Plan {
        self.document.plan()
    }

    /// The plan's city, or `None` while it is being rebuilt.
    pub fn city(&self) -> Option<&City> {
        self.map.rebuilder.current(&self.document).map(Arc::as_ref)
    }

    /// The up-to-date city that the map shows: the whole city or, until that is rebuilt, the patch
    /// around the last edits. `None` while the map is out of date.
    pub fn shown(&self) -> Option<&City> {
        self.map.rebuilder.shown(&self.document)
    }

    /// Where on the screen a point of the plan was in the last frame.
    #[doc(hidden)]
    pub fn screen_position(&self, point: DVec2) -> egui::Pos2 {
        self.map.viewport.screen(point)
    }

    /// Fills the map with a part of the plan. The map has its size after the first frame.
    pub fn look_at(&mut self, bounds: Bounds) {
        self.map.viewport.fit(Some(bounds));
    }

    /// Fills `ui` with the editor, or while playing with the viewer.
    pub fn ui(&mut self, ui: &mut egui::Ui) {
        let (context, revision) = (ui.ctx().clone(), self.document.revision());
        self.apply_theme(&context);
        let held = context.dragged_id().or(context.drag_stopped_id());
        self.document.set_gesture(held.or(context.memory(egui::Memory::focused)));
        let mut rebuilt = self.map.rebuilder.receive(&self.document);
        if self.stage.is_playing {
            self.play(ui);
        } else {
            self.edit(ui);
        }
        self.attend_to_files(&context);
        if context.dragged_id().is_none() {
            self.document.settle();
        }
        self.keep_in_step(&context);
        let Map { rebuilder, style, viewport, .. } = &mut self.map;
        rebuilt =
            rebuilt.and(rebuilder.follow(&context, &mut self.document, style, viewport.visible()));
        if let Err(message) = rebuilt {
            self.notice.warn(format!("The city could not be rebuilt: {message}"));
        }
        self.find_clashes(&context);
        self.start_playing_when_built(&context);
        if self.document.revision() != revision {
            context.request_repaint();
        }
        self.update_title(&context);
    }

    pub(crate) fn replace_document(&mut self, document: Document) {
        self.end_session();
        self.select([]);
        self.map.clear();
        self.clashes = Derived::default();
        (self.document, self.import_problems, self.needs_fitting) = (document, Vec::new(), true);
        (self.panels, self.stage.is_playing) = (Panels::default(), false);
        self.reset_scenario_window();
    }

    fn update_title(&mut self, context: &egui::Context) {
        let mark = if self.document.has_unsaved_work() { "*" } else { "" };
        let title = format!("{}{mark} - Flaneur", self.document.name());
        if title != self.title {
            context.send_viewport_cmd(ViewportCommand::Title(title.clone()));
            self.title = title;
        }
    }

    fn edit(&mut self, ui: &mut egui::Ui) {
        if !self.files.is_busy() && ui.ctx().dragged_id().is_none() {
            self.read_keys(ui.ctx());
        }
        self.selection.retain(|&id| self.document.plan().get(id).is_some());
        // When Enter ends a text field's focus, the tool must not get that key too.
        let has_keys = !self.files.is_busy() && !ui.ctx().text_edit_focused();
        egui::Panel::top("menus").show(ui, |ui| self.menu_bar(ui));
        self.company_panel(ui);
        egui::Panel::bottom("status").show(ui, |ui| self.status_line(ui));
        egui::Panel::left("palette")
            .resizable(false)
            .exact_size(124.0)
            .show(ui, |ui| self.palette(ui));
        egui::Panel::right("side")
            .resizable(false)
            .exact_size(296.0)
            .show(ui, |ui| self.side_panel(ui));
        egui::Panel::top("tool").show(ui, |ui| self.tool_bar(ui));
        self.section_panel(ui);
        self.stage_panel(ui);
        self.pane(ui);
        self.refresh_scenario_window();
        egui::CentralPanel::no_frame().show(ui, |ui| self.map_panel(ui, has_keys));
        self.scenario_window(ui.ctx());
        self.ask_for_url(ui.ctx());
    }

    fn map_panel(&mut self, ui: &mut egui::Ui, has_keys: bool) {
        let (rect, _) = ui.allocate_exact_size(ui.available_size(), Sense::hover());
        let response = ui.interact(rect, egui::Id::unique("map"), Sense::CLICK | Sense::DRAG);
        let painter = ui.painter_at(rect);
        self.steer(&response);
        self.be_present(&response);
        self.map.paint(&painter, &self.document);
        let pen = Pen { painter: &painter, viewport: &self.map.viewport };
        self.paint_company(pen);
        self.outline_selection(pen);
        self.name_light_groups(pen);
        self.mark_problems(pen);
        self.panels.closing.iter().for_each(|closing| closing.paint(pen));

        let is_scenarios = self.scenario.attend_to_map(&response, pen);
        let mut canvas = Canvas {
            document: &mut self.document,
            selection: &mut self.selection,
            city: self.map.rebuilder.latest(),
            response: &response,
            pen,
            style: &self.map.style,
            snapping: self.snapping,
            has_keys,
        };
        if response.clicked() {
            self.notice.clear();
        }
        if response.clicked() || response.drag_stopped() {
            // The panels were laid out before the tool changed what they show.
            ui.ctx().request_repaint();
        }
        if !is_scenarios && let Err(reason) = self.tools.active().interact(&mut canvas) {
            self.notice.warn(reason);
        }
        if self.tools.kind != ToolKind::Select && response.hovered() {
            ui.ctx().set_cursor_icon(egui::CursorIcon::Crosshair);
        }
        self.map.viewport.draw_scale_bar(&painter, &self.map.style);
        let is_first_build =
            self.map.rebuilder.latest().is_none() && self.map.rebuilder.is_behind(&self.document);
        let share = self.map.rebuilder.share_done().filter(|_| is_first_build);
        let building = share.map(|share| format!("Building the city: {:.0}%", share * 100.0));
        if is_first_build {
            ui.ctx().request_repaint_after_secs(0.1);
        }
        let pointer = response.hover_pos().map(|at| self.map.viewport.plan(at));
        let is_outside =
            self.plan().settings.extent.zip(pointer).is_some_and(|(it, at)| !it.contains(at));
        let outside = (is_outside && self.tools.kind.builds()).then_some(
            "Nothing is built outside the plan's extent, which is set in the inspector.",
        );
        self.notice.show(ui.ctx(), rect, building.as_deref().or(outside).or(self.map.remark()));
    }

    fn steer(&mut self, response: &egui::Response) {
        let viewport = &mut self.map.viewport;
        viewport.resize(response.rect);
        if std::mem::take(&mut self.needs_fitting) {
            let plan = self.document.plan();
            let picture = plan.settings.underlay.as_ref().and_then(|it| Bounds::of(it.corners()));
            viewport.fit(plan.settings.extent.or_else(|| plan.bounds()).or(picture));
        }
        // In a drag's first frame the tool has not yet said whether it takes the drag.
        let is_tools = self.tools.active().is_dragging() || response.drag_started();
        if !(is_tools && response.dragged_by(PointerButton::Primary)) {
            viewport.pan(response.drag_delta());
        }
        viewport.zoom(response);
        viewport.fly(&response.ctx);
    }

    fn outline_selection(&self, pen: Pen) {
        let visible = pen.viewport.visible();
        let selected = self.selection.iter().filter_map(|&id| self.document.plan().get(id));
        let seen =
            selected.filter(|it| shape::reach(it).is_some_and(|reach| reach.intersects(visible)));
        for element in seen.take(MOST_OUTLINED) {
            for line in shape::lines(element) {
                match (element, &line[..]) {
                    (_, &[at]) => pen.dot(at, 4.0, ACCENT),
                    (Element::Road(_), &[.., before, last]) => {
                        pen.line(&line, 2.0, ACCENT);
                        let back = (before - last).normalize_or_zero() * 9.0 / pen.viewport.scale;
                        let tip = last + back;
                        pen.line(
                            &[tip + back + back.perp() * 0.7, tip, tip + back - back.perp() * 0.7],
                            2.0,
                            ACCENT,
                        );
                    }
                    _ => pen.line(&line, 2.0, ACCENT),
                }
            }
        }
    }
}
