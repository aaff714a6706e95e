//! The viewer's state, its clock and its layout.

use std::sync::Arc;

use egui::Rect;
use flaneur_character::CharacterSet;
use flaneur_city::{City, RegionKind};
use flaneur_render::{Camera, Frame, LodMode, Person};
use flaneur_scene::{Grandstand, LocalHeightMap, Viewpoints, overview, street_view};
use flaneur_sim::Options;
use glam::DVec3;

use crate::Screen;
use crate::camera::{CameraRig, Mode, Orbit};
use crate::gamepad::Gamepad;
use crate::objects::{Objects, PhysicsThread};
use crate::playback::{Playback, State};
use crate::pointing::Pointing;
use crate::regions::Regions;
use crate::remote::RemoteSession;
use crate::renderer::SceneRenderer;
use crate::viewport::Viewport;

/// The most wall-clock seconds that one frame advances. The crowd does not leap after a stall.
const MAX_FRAME_S: f32 = 0.5;
/// The farthest initial camera distance, in metres, so that people are visible at once.
const OPENING_DISTANCE_M: f64 = 115.0;
/// The initial pitch in radians: low enough to show facades, high enough to see over roofs.
const OPENING_PITCH: f64 = 0.55;

/// The pitch at which a view of the map is taken over, in radians.
const MAP_PITCH: f64 = 0.9;

/// A viewer's options, apart from the city and its demand.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ViewerOptions {
    /// Characters that replace the built-in ones.
    pub character_set: Option<CharacterSet>,
    /// The saved viewpoints. With `None`, viewpoints last only as long as the window.
    pub viewpoints: Option<Viewpoints>,
    /// A grandstand full of spectators.
    pub grandstand: Option<Grandstand>,
    /// The collision shapes of physics objects.
    pub fit: flaneur_physics::Fit,
}

/// Which overlays are on.
#[derive(Default)]
pub(crate) struct Overlays {
    pub routes: bool,
    pub regions: bool,
    pub density: bool,
    pub heights: bool,
    pub show_lod: bool,
}

/// A city with a running crowd, and the controls to watch it.
pub struct Viewer {
    pub(crate) city: Arc<City>,
    pub(crate) renderer: SceneRenderer,
    pub(crate) heights: LocalHeightMap,
    pub(crate) regions: Regions,
    pub(crate) playback: Playback,
    /// The people of the last frame, sorted by id.
    pub(crate) people: Vec<Person>,
    spectators: Vec<Person>,
    pub(crate) vehicles: Vec<flaneur_sim::Vehicle>,
    pub(crate) objects: Objects,
    pub(crate) physics: PhysicsThread,
    pub(crate) session: Option<RemoteSession>,
    pub(crate) pointing: Pointing,

    pub(crate) rig: CameraRig,
    pub(crate) viewport: Viewport,
    pub(crate) gamepad: Gamepad,
    pub(crate) viewpoints: Viewpoints,
    pub(crate) viewpoint_name: String,
    pub(crate) selected_id: Option<u64>,
    /// The selected vehicle. A person and a vehicle are never both selected.
    pub(crate) selected_vehicle_id: Option<u32>,
    /// The selected person's velocity in m/s, while the user steers that person.
    pub(crate) steering: Option<glam::Vec2>,

    pub(crate) overlays: Overlays,
    /// The level that is shown by itself, if one is.
    pub(crate) level: Option<i8>,
    pub(crate) lod_mode: LodMode,
    pub(crate) paused: bool,
    pub(crate) speed: f64,
    /// Whether people far from the camera use simplified avoidance.
    pub(crate) simplifies_distant: bool,
    pub(crate) hour: f32,
    /// Shown in place of the hint, until the next click on the picture.
    pub(crate) notice: Option<String>,
}

impl Viewer {
    /// Starts the crowd. Without a screen everything works but the picture itself.
    pub fn new(city: Arc<City>, options: Options, screen: Option<Screen>) -> Self {
        let mut viewer = Self::without_crowd(Arc::clone(&city), screen);
        viewer.restart(city, options);
        viewer
    }

    /// Creates a viewer of a city with no simulation.
    pub fn without_crowd(city: Arc<City>, screen: Option<Screen>) -> Self {
        let orbit = opening_view(&city);
        Self {
            playback: Playback::idle(),
            viewport: Viewport { camera: orbit.camera(&city), rect: Rect::NOTHING },
            rig: CameraRig::orbiting(orbit),
            objects: Objects::default(),
            physics: PhysicsThread::new(Arc::clone(&city)),
            session: None,
            pointing: Pointing::default(),
            city,
            renderer: SceneRenderer::new(screen),
            selected_id: None,
            people: Vec::new(),
            heights: LocalHeightMap::default(),
            regions: Regions::default(),
            spectators: Vec::new(),
            vehicles: Vec::new(),
            selected_vehicle_id: None,
            gamepad: Gamepad::default(),
            viewpoints: Viewpoints::default(),
            viewpoint_name: String::new(),
            steering: None,
            overlays: Overlays::default(),
            level: None,
            lod_mode: LodMode::default(),
            notice: None,
            paused: false,
            speed: 1.0,
            simplifies_distant: false,
            hour: Frame::DEFAULT_HOUR,
        }
    }

    /// Applies the options. Call it before the first frame.
    pub fn configure(
        &mut self,
        ViewerOptions { character_set, viewpoints, grandstand, fit }: ViewerOptions,
    ) {
        self.physics.set_fit(fit);
        (self.renderer.character_set, self.renderer.grandstand) =
            (character_set.map(|character_set| (character_set, false)), grandstand);
        self.viewpoints = viewpoints.unwrap_or_default();
        self.spectators = grandstand.as_ref().map(Grandstand::spectators).unwrap_or_default();
    }

    /// Drops the viewpoints and the grandstand, before another city is shown.
    pub fn forget_city(&mut self) {
        (self.viewpoints, self.spectators, self.renderer.grandstand) = Default::default();
    }

    /// Starts a new crowd in an edited city. Tiles that the edit did not touch are kept.
    pub fn restart(&mut self, city: Arc<City>, options: Options) {
        self.playback = Playback::start(Arc::clone(&city), options, self.physics.move_to(&city));
        (self.city, self.selected_id, self.paused) = (city, None, false);
    }

    /// Fills `ui` with the picture of a city, without controls. A local simulation is stopped.
    pub fn preview(&mut self, ui: &mut egui::Ui, city: &Arc<City>) {
        (self.city, self.selected_id) = (Arc::clone(city), None);
        if self.session.is_none() {
            self.playback = Playback::idle();
        }
        self.objects.deselect_tool();
        self.receive_remote(ui.ctx());
        self.read_people();
        self.vehicles = self.playback.snapshots.vehicles_at(self.playback.clock);
        self.view_3d(ui, false);
    }

    /// Looks at a place on the ground from a distance, in metres.
    pub fn look_at(&mut self, place: glam::DVec2, distance: f64) {
        self.rig.mode = Mode::Orbit;
        let orbit = &mut self.rig.orbit;
        (orbit.pitch, orbit.distance) = (orbit.pitch.max(OPENING_PITCH), distance);
        orbit.target = place.extend(self.city.height_on(0, place));
    }

    /// Turns the camera to look north, as a map does.
    pub fn face_north(&mut self) {
        (self.rig.orbit.yaw, self.rig.orbit.pitch) = (-std::f64::consts::FRAC_PI_2, MAP_PITCH);
    }

    /// Shows one level by itself, with its people and without buildings, or all levels for `None`.
    pub fn set_level(&mut self, level: Option<i8>) {
        self.level = level;
    }

    /// The camera of the last frame.
    pub fn camera(&self) -> Camera {
        self.viewport.camera
    }

    /// Everybody in the last frame, in view or not.
    pub fn people(&self) -> &[Person] {
        &self.people
    }

    /// The simulated time that is shown, in seconds.
    pub fn time(&self) -> f64 {
        self.playback.clock
    }

    /// The id and the screen position of each person in view.
    pub fn people_on_screen(&self) -> impl Iterator<Item = (u64, egui::Pos2)> + '_ {
        let middle =
            |person: &Person| Some((person.id, self.viewport.project(person.position + DVec3::Z)?));
        self.people.iter().filter_map(middle).filter(|(_, at)| self.viewport.rect.contains(*at))
    }

    /// The cells of the density map. It is empty while the map is off.
    pub fn density_map(&self) -> &[flaneur_study::DensityCell] {
        &self.playback.measures.patches
    }

    /// Fills `ui` with the picture and its controls, and advances the clock.
    pub fn ui(&mut self, ui: &mut egui::Ui) {
        let frame_time = f64::from(ui.input(|input| input.stable_dt.min(MAX_FRAME_S)));
        let step = if self.paused { 0.0 } else { frame_time * self.speed };
        if self.session.is_some() {
            self.receive_remote(ui.ctx());
        } else {
            self.playback.advance(step, self.view_settings());
            self.advance_objects(ui.ctx(), step);
        }
        self.heights.update(&self.city, &self.viewport.camera, self.overlays.heights);
        self.read_people();
        self.vehicles = self.playback.snapshots.vehicles_at(self.playback.clock);
        self.people.extend(&self.spectators);

        let bar = egui::Frame::side_top_panel(ui.style()).inner_margin(6.0);
        egui::Panel::bottom("viewer controls").frame(bar).show(ui, |ui| self.control_bar(ui));
        egui::CentralPanel::no_frame().show(ui, |ui| self.view_3d(ui, true));
        self.show_hint(ui.ctx());
        self.send_presence();

        let has_more = matches!(self.playback.state, State::Running)
            || self.time() < self.playback.snapshots.time();
        if !self.paused && has_more || self.playback.is_busy() || self.heights.is_busy() {
            ui.ctx().request_repaint();
        }
    }

    /// Reads the people of this frame, on the levels that are shown.
    fn read_people(&mut self) {
        self.renderer.set_level(self.level);
        self.playback.snapshots.level = self.level;
        self.people =
            self.playback.snapshots.people_on_floors_at(self.playback.clock, &self.heights);
    }

    /// Moves the clock and stops steering, which cannot apply to the past.
    pub(crate) fn seek(&mut self, time: f64) {
        self.playback.seek(time);
        self.steering = None;
    }

    pub(crate) fn set_camera_mode(&mut self, mode: Mode) {
        self.rig.switch(mode, self.viewport.camera, self.selected_person().as_ref());
        if let Some(vehicle) = self.selected_vehicle().filter(|_| mode == Mode::Follow) {
            self.rig.orbit.distance += 2.0 * vehicle.kind.section_size().x;
        }
    }

    pub(crate) fn look_through(&mut self, camera: Camera) {
        self.rig.switch(Mode::Orbit, camera, None);
    }

    pub(crate) fn look_from_above(&mut self) {
        self.look_through(overview(&self.city));
    }

    pub(crate) fn look_from_street(&mut self) {
        let people = self.playback.snapshot().map_or(&[][..], |snapshot| &snapshot.people);
        self.look_through(street_view(&self.city, people));
    }
}

/// A camera on the largest square, where people gather, or else on the centre of the city.
fn opening_view(city: &City) -> Orbit {
    let mut orbit = Orbit::of(overview(city));
    let squares = city
        .regions()
        .iter()
        .filter(|region| region.kind == RegionKind::Square && region.level == 0);
    let largest =
        squares.map(|region| &region.polygon).max_by(|a, b| a.area().total_cmp(&b.area()));
    if orbit.distance > OPENING_DISTANCE_M {
        if let Some(middle) = largest.map(|square| square.centroid()) {
            orbit.target = middle.extend(city.height_on(0, middle));
        }
        (orbit.distance, orbit.pitch) = (OPENING_DISTANCE_M, OPENING_PITCH);
    }
    orbit
}
