//! The 3D view: a pane beside the map while editing, or the whole window with a crowd in Play.

use std::sync::Arc;

use egui::Key;
use flaneur_city::City;
use flaneur_share::Client;
use flaneur_viewer::{Screen, Viewer};

use crate::Editor;
use crate::map::Viewport;

/// The camera's distance, as a multiple of the height of the map's view.
pub(crate) const DISTANCE_SHARE: f64 = 1.15;

#[derive(Default)]
pub(crate) struct Stage {
    pub has_pane: bool,
    /// Play was pressed, and the city is not built yet.
    pub wants_to_play: bool,
    pub is_playing: bool,
    /// Moved into the viewer when that is created.
    screen: Option<Screen>,
    /// Kept between plays, with the tiles that it has built.
    viewer: Option<Viewer>,
    /// The view of the map that the camera was last set from.
    followed: Option<Viewport>,
    /// The shared city whose crowd the viewer shows.
    company: Option<Client>,
}

impl Stage {
    pub fn new(screen: Option<Screen>) -> Self {
        Self { screen, ..Self::default() }
    }

    pub fn keep_company(&mut self, client: Option<Client>) {
        self.viewer.iter_mut().for_each(|viewer| viewer.set_session(client.clone()));
        (self.company, self.is_playing) = (client, false);
    }

    /// The point of the city that the pointer is on in the pane.
    pub fn cursor(&self) -> Option<glam::DVec3> {
        self.viewer.as_ref().filter(|_| self.has_pane)?.cursor()
    }

    /// Returns the viewer, and points its camera at the map's view if that has changed.
    fn viewer(&mut self, city: &Arc<City>, viewport: Viewport) -> &mut Viewer {
        let viewer = self.viewer.get_or_insert_with(|| {
            let mut viewer = Viewer::without_crowd(Arc::clone(city), self.screen.take());
            viewer.set_session(self.company.clone());
            viewer
        });
        if self.followed.replace(viewport) != Some(viewport) {
            viewer.look_at(viewport.centre, viewport.visible().size().y * DISTANCE_SHARE);
        }
        viewer
    }
}

impl Editor {
    pub(crate) fn pane(&mut self, ui: &mut egui::Ui) {
        if let Some(city) = self.map.rebuilder.latest().filter(|_| self.stage.has_pane) {
            let panel = egui::Panel::right("3D pane").frame(egui::Frame::NONE).min_size(160.0);
            let viewer = self.stage.viewer(city, self.map.viewport);
            panel.default_size(ui.available_width() * 0.45).show(ui, |ui| viewer.preview(ui, city));
            if let Some(picked) = viewer.take_picked() {
                self.select(picked);
            }
        }
    }

    pub(crate) fn start_playing_when_built(&mut self, context: &egui::Context) {
        if self.map.rebuilder.is_behind(&self.document)
            || !std::mem::take(&mut self.stage.wants_to_play)
        {
            return;
        }
        let Some(city) = self.map.rebuilder.current(&self.document) else {
            return self.alert("The plan gives no city to play. Undo the last change.".into());
        };
        let options = match self.scenario.options() {
            Ok(options) => options,
            Err(message) => return self.alert(message),
        };
        self.stage.followed.take_if(|_| !self.stage.has_pane);
        let is_alone = self.stage.company.is_none();
        let viewer = self.stage.viewer(city, self.map.viewport);
        if is_alone {
            viewer.restart(Arc::clone(city), options);
        }
        self.stage.is_playing = true;
        context.request_repaint();
    }

    pub(crate) fn play(&mut self, ui: &mut egui::Ui) {
        let back = egui::Panel::top("playing")
            .show(ui, |ui| ui.button("Back to the editor").on_hover_text("Esc").clicked());
        let pressed = !self.files.is_busy()
            && ui.input(|it| it.key_pressed(Key::Escape) || it.key_pressed(Key::F5));
        if let Some(viewer) = &mut self.stage.viewer {
            if let Some(city) = self.map.rebuilder.latest().filter(|_| self.stage.company.is_some())
            {
                viewer.set_city(city);
            }
            viewer.ui(ui);
            // What is clicked while playing is not selected afterwards.
            viewer.take_picked();
        }
        if back.inner || pressed {
            self.stage.is_playing = false;
            ui.ctx().request_repaint();
        }
    }
}
