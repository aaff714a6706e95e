//! The 3D view: a pane beside the map while editing, or the whole window with a crowd in Play.

use std::sync::Arc;

use flaneur_city::City;
use flaneur_share::Client;
use flaneur_sim::Options;
use flaneur_viewer::{App, Screen, Viewer, ViewerOptions};

use crate::map::Viewport;
use crate::workspace::Workspace;

/// The camera's distance, as a multiple of the height of the map's view.
pub(crate) const DISTANCE_FACTOR: f64 = 1.15;

#[derive(Default)]
pub(crate) struct View3d {
    pub has_pane: bool,
    /// Play was pressed, and the city is not built yet.
    pub wants_to_play: bool,
    pub is_playing: bool,
    /// Whether the window has been in Play since it opened.
    pub is_opening_view: bool,
    /// Moved into the viewer when that is created.
    screen: Option<Screen>,
    /// Kept between plays, with the tiles that it has built.
    pub viewer: Option<Viewer>,
    /// The view of the map that the camera was last set from.
    followed: Option<Viewport>,
    /// The shared city whose crowd the viewer shows.
    client: Option<Client>,
}

impl View3d {
    pub fn new(screen: Option<Screen>) -> Self {
        Self { screen, ..Self::default() }
    }

    /// Goes on in a new window.
    pub fn move_to(&mut self, screen: Screen) {
        match &mut self.viewer {
            Some(viewer) => viewer.move_to(screen),
            None => self.screen = Some(screen),
        }
    }

    /// Starts in Play, with the viewer's own first view.
    pub fn watch(&mut self, city: Arc<City>, options: Options, viewer_options: ViewerOptions) {
        self.viewer
            .insert(Viewer::new(city, options, self.screen.take()))
            .configure(viewer_options);
        (self.is_playing, self.is_opening_view) = (true, true);
    }

    pub fn stop_playing(&mut self) {
        (self.is_playing, self.is_opening_view) = (false, false);
    }

    /// Stops playing, and drops what belongs to the last city.
    pub fn forget_city(&mut self) {
        self.stop_playing();
        self.viewer.iter_mut().for_each(Viewer::forget_city);
    }

    pub fn set_session(&mut self, client: Option<Client>) {
        self.viewer.iter_mut().for_each(|viewer| viewer.set_session(client.clone()));
        (self.client, self.is_playing) = (client, false);
    }

    /// The point of the city that the pointer is on in the pane.
    pub fn cursor(&self) -> Option<glam::DVec3> {
        self.viewer.as_ref().filter(|_| self.has_pane)?.cursor()
    }

    /// Returns the viewer, and points its camera at the map's view if that has changed.
    fn viewer(&mut self, city: &Arc<City>, viewport: Viewport) -> &mut Viewer {
        let viewer = self.viewer.get_or_insert_with(|| {
            let mut viewer = Viewer::without_crowd(Arc::clone(city), self.screen.take());
            viewer.set_session(self.client.clone());
            viewer.face_north();
            viewer
        });
        if self.followed.replace(viewport) != Some(viewport) {
            viewer.look_at(viewport.centre, viewport.visible().size().y * DISTANCE_FACTOR);
        }
        viewer
    }

    /// Shows the pane beside the map, if it is on. A click in it selects an element.
    pub fn show_pane(&mut self, workspace: &mut Workspace, ui: &mut egui::Ui) {
        if let Some(city) = workspace.map.rebuilder.latest().filter(|_| self.has_pane) {
            let panel = egui::Panel::right("3D pane").frame(egui::Frame::NONE).min_size(160.0);
            let viewer = self.viewer(city, workspace.map.viewport);
            viewer.set_level(workspace.map.style.only_level(city));
            panel.default_size(ui.available_width() * 0.45).show(ui, |ui| viewer.preview(ui, city));
            if let Some(picked) = viewer.take_picked() {
                workspace.select(picked);
            }
        }
    }

    /// Switches to Play. Unless the city is shared, it starts a new simulation.
    pub fn start_playing(&mut self, city: &Arc<City>, viewport: Viewport, options: Options) {
        let (is_local, keeps_camera) = (self.client.is_none(), self.has_pane);
        self.followed.take_if(|_| !keeps_camera);
        let viewer = self.viewer(city, viewport);
        if !keeps_camera {
            viewer.face_north();
        }
        if is_local {
            viewer.restart(Arc::clone(city), options);
        }
        self.is_playing = true;
    }

    /// Fills `ui` with the viewer.
    pub fn play(&mut self, workspace: &Workspace, ui: &mut egui::Ui) {
        if let Some(viewer) = &mut self.viewer {
            if let Some(city) = workspace.map.rebuilder.latest().filter(|_| self.client.is_some()) {
                viewer.set_city(city);
            }
            viewer.ui(ui);
            // What is clicked while playing is not selected afterwards.
            viewer.take_picked();
        }
    }
}
