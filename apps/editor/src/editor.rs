//! The editor's state and its frame.

use std::path::PathBuf;
use std::sync::Arc;

use egui::{Key, PointerButton, Sense, ViewportCommand};
use flaneur_city::City;
use flaneur_geom::DVec2;
use flaneur_plan::Plan;
use flaneur_viewer::{Screen, Viewer, WindowError};

use crate::document::Document;
use crate::files::{Departure, Done, Question};
use crate::map::{PAPER, Rebuilder, Viewport};
use crate::task::Task;
use crate::tools::{Selection, Sketch, Tool};

/// Edits a plan in a window until that is closed. Save writes to `path`, or asks if there is none.
pub fn run(plan: Plan, path: Option<PathBuf>) -> Result<(), WindowError> {
    flaneur_viewer::open_window("Flaneur", |screen| {
        let mut editor = Editor::new(plan, path, Some(screen));
        move |ui: &mut egui::Ui| editor.ui(ui)
    })
}

/// An open plan, the map of its city, and the tools to change it.
pub struct Editor {
    pub(crate) document: Document,
    pub(crate) rebuilder: Rebuilder,
    pub(crate) viewport: Viewport,
    pub(crate) needs_fitting: bool,
    pub(crate) tool: Tool,
    pub(crate) sketch: Sketch,
    pub(crate) selection: Selection,
    /// The inspector's field that made the last edit, and the revision after it.
    pub(crate) field_edit: Option<(egui::Id, u64)>,
    pub(crate) question: Option<Question>,
    pub(crate) file_work: Option<Task<Result<Done, String>>>,
    /// What the last command did, for the status line.
    pub(crate) notice: String,
    pub(crate) in_window: bool,
    pub(crate) quitting: bool,
    /// Play was pressed, and the city is not built yet.
    pub(crate) wants_to_play: bool,
    playing: bool,
    /// Handed to the viewer when there first is one.
    screen: Option<Screen>,
    /// Kept between plays, with the tiles that it has built.
    viewer: Option<Viewer>,
    title: String,
}

impl Editor {
    /// Without a screen there is no 3D picture, and files are chosen by typing their paths.
    pub fn new(plan: Plan, path: Option<PathBuf>, screen: Option<Screen>) -> Self {
        Self {
            document: Document::new(plan, path),
            rebuilder: Rebuilder::default(),
            viewport: Viewport::default(),
            needs_fitting: true,
            tool: Tool::Select,
            sketch: Sketch::default(),
            selection: Selection::default(),
            field_edit: None,
            question: None,
            file_work: None,
            notice: String::new(),
            in_window: screen.is_some(),
            quitting: false,
            wants_to_play: false,
            playing: false,
            screen,
            viewer: None,
            title: String::new(),
        }
    }

    /// The plan as it is now.
    pub fn plan(&self) -> &Plan {
        self.document.plan()
    }

    /// Its city, or `None` while that is being rebuilt.
    pub fn city(&self) -> Option<&City> {
        self.rebuilder.current(&self.document).map(Arc::as_ref)
    }

    /// Where on the screen a point of the plan was in the last frame.
    pub fn screen_position(&self, point: DVec2) -> egui::Pos2 {
        self.viewport.screen(point)
    }

    /// Fills `ui` with the editor, or while playing with the viewer.
    pub fn ui(&mut self, ui: &mut egui::Ui) {
        let context = ui.ctx().clone();
        if context.input(|input| input.viewport().close_requested())
            && !self.quitting
            && self.document.is_modified()
        {
            context.send_viewport_cmd(ViewportCommand::CancelClose);
            self.depart(&context, Departure::Quit);
        }
        if self.playing {
            self.play(ui);
        } else {
            self.edit(ui);
        }
        self.attend_to_files(&context);
        if let Err(message) = self.rebuilder.follow(&context, &self.document) {
            self.notice = format!("The city could not be rebuilt: {message}");
        }
        self.start_playing_when_built(&context);

        let title = format!(
            "{}{} - Flaneur",
            self.document.name(),
            if self.document.is_modified() { "*" } else { "" }
        );
        if title != self.title {
            context.send_viewport_cmd(ViewportCommand::Title(title.clone()));
            self.title = title;
        }
    }

    pub(crate) fn replace_document(&mut self, document: Document) {
        (self.document, self.rebuilder, self.selection) =
            (document, Rebuilder::default(), Selection::default());
        self.sketch.points.clear();
        self.notice.clear();
        self.needs_fitting = true;
    }

    pub(crate) fn finish_sketch(&mut self) {
        self.notice.clear();
        match self.sketch.finish(self.tool, self.document.plan()) {
            Ok(edit) => self.document.apply(edit, false),
            Err(reason) => self.notice.push_str(reason),
        }
    }

    fn edit(&mut self, ui: &mut egui::Ui) {
        if self.question.is_none() && self.file_work.is_none() {
            self.read_keys(ui.ctx());
        }
        self.selection.ids.retain(|&id| self.document.plan().get(id).is_some());
        egui::Panel::top("menus").show(ui, |ui| self.top_bar(ui));
        egui::Panel::bottom("status").show(ui, |ui| self.status_line(ui));
        egui::Panel::right("inspector")
            .resizable(false)
            .exact_size(230.0)
            .show(ui, |ui| self.side_panel(ui));
        egui::CentralPanel::no_frame().show(ui, |ui| self.map(ui));
    }

    fn status_line(&self, ui: &mut egui::Ui) {
        egui::Sides::new().shrink_left().truncate().show(
            ui,
            |ui| ui.label(self.tool.hint()),
            |ui| {
                if self.rebuilder.is_behind(&self.document) {
                    ui.weak("Rebuilding…");
                }
                if self.file_work.is_none()
                    && self.question.is_none()
                    && !self.notice.ends_with('…')
                {
                    ui.strong(&self.notice);
                }
            },
        );
    }

    fn map(&mut self, ui: &mut egui::Ui) {
        let (response, painter) =
            ui.allocate_painter(ui.available_size(), Sense::CLICK | Sense::DRAG);
        self.viewport.rect = response.rect;
        if std::mem::take(&mut self.needs_fitting) {
            let plan = self.document.plan();
            self.viewport.fit(plan.settings.extent.or_else(|| plan.bounds()));
        }
        if self.tool == Tool::Select {
            self.selection.interact(&mut self.document, &response, &self.viewport);
        }
        if !(self.selection.is_dragging() && response.dragged_by(PointerButton::Primary)) {
            self.viewport.pan(response.drag_delta());
        }
        self.viewport.zoom(&response);

        painter.rect_filled(response.rect, 0.0, PAPER);
        self.viewport.draw_grid(&painter);
        if let Some(built) = &self.rebuilder.built {
            built.drawing.paint(&painter, &self.viewport);
        }
        self.selection.draw(self.document.plan(), &painter, &self.viewport);
        if self.tool != Tool::Select {
            if self.sketch.interact(
                self.tool,
                self.document.plan(),
                &response,
                &painter,
                &self.viewport,
            ) {
                self.finish_sketch();
            }
            response.on_hover_cursor(egui::CursorIcon::Crosshair);
        }
        self.viewport.draw_scale_bar(&painter);
    }

    fn start_playing_when_built(&mut self, context: &egui::Context) {
        if self.rebuilder.is_behind(&self.document) || !std::mem::take(&mut self.wants_to_play) {
            return;
        }
        let Some(city) = self.rebuilder.current(&self.document).cloned() else {
            return self.alert("The plan gives no city to play. Undo the last change.".into());
        };
        let options = flaneur_sim::Options::default();
        let viewer = match &mut self.viewer {
            Some(viewer) => {
                viewer.restart(city, options);
                viewer
            }
            none => none.insert(Viewer::new(city, options, self.screen.take())),
        };
        viewer.look_at(self.viewport.centre, self.viewport.visible().size().y);
        self.playing = true;
        context.request_repaint();
    }

    fn play(&mut self, ui: &mut egui::Ui) {
        let back = egui::Panel::top("playing")
            .show(ui, |ui| ui.button("Back to the editor").on_hover_text("Esc").clicked());
        let pressed = self.question.is_none()
            && ui.input(|input| input.key_pressed(Key::Escape) || input.key_pressed(Key::F5));
        self.playing = !(back.inner || pressed);
        if let Some(viewer) = &mut self.viewer {
            viewer.ui(ui);
        }
        if !self.playing {
            ui.ctx().request_repaint();
        }
    }
}
