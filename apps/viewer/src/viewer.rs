//! The viewer's state, its clock and its layout.

use std::sync::Arc;

use egui::Rect;
use flaneur_character::Cast;
use flaneur_city::{City, RegionKind};
use flaneur_pipeline::{Relief, Stand, Viewpoints, overview, street_view};
use flaneur_render::{Camera, Forms, Frame, Person};
use flaneur_sim::Options;
use glam::DVec3;

use crate::Screen;
use crate::camera::{Mode, Orbit, Rig};
use crate::company::Company;
use crate::gamepad::Gamepad;
use crate::objects::{Objects, Yard};
use crate::overlay::Picture;
use crate::playback::{Playback, State};
use crate::pointing::Pointing;
use crate::regions::Regions;
use crate::scenery::Scenery;

/// The most wall-clock seconds that one frame advances. The crowd does not leap after a stall.
const MAX_FRAME_S: f32 = 0.5;
/// The farthest initial camera distance, in metres, so that people are visible at once.
const OPENING_DISTANCE_M: f64 = 115.0;
/// The initial pitch in radians: low enough to show facades, high enough to see over roofs.
const OPENING_PITCH: f64 = 0.55;

/// A viewer's options, apart from the city and its demand.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Setup {
    /// Characters that replace the built-in ones.
    pub cast: Option<Cast>,
    /// The saved viewpoints. With `None`, viewpoints last only as long as the window.
    pub viewpoints: Option<Viewpoints>,
    /// A grandstand full of spectators.
    pub stand: Option<Stand>,
    /// The collision shapes of physics objects.
    pub fit: flaneur_physics::Fit,
    /// Whether [`run`](crate::run) steps the crowd on the window's device, and draws it from there.
    pub steps_on_device: bool,
}

/// Which overlays are on.
#[derive(Default)]
pub(crate) struct Overlays {
    pub routes: bool,
    pub regions: bool,
    pub density: bool,
    pub heights: bool,
    pub forms: bool,
}

/// A city with a running crowd, and the controls to watch it.
pub struct Viewer {
    pub(crate) city: Arc<City>,
    pub(crate) scenery: Scenery,
    pub(crate) relief: Relief,
    pub(crate) regions: Regions,
    pub(crate) playback: Playback,
    /// The people of the last frame, sorted by id.
    pub(crate) people: Vec<Person>,
    spectators: Vec<Person>,
    pub(crate) vehicles: Vec<flaneur_sim::Vehicle>,
    pub(crate) objects: Objects,
    pub(crate) yard: Yard,
    pub(crate) company: Option<Company>,
    pub(crate) pointing: Pointing,

    pub(crate) rig: Rig,
    pub(crate) picture: Picture,
    pub(crate) gamepad: Gamepad,
    pub(crate) viewpoints: Viewpoints,
    pub(crate) viewpoint_name: String,
    pub(crate) chosen: Option<u64>,
    /// The selected vehicle. A person and a vehicle are never both selected.
    pub(crate) vehicle: Option<u32>,
    /// The selected person's velocity in m/s, while the user steers that person.
    pub(crate) steering: Option<glam::Vec2>,

    pub(crate) overlays: Overlays,
    pub(crate) forms: Forms,
    pub(crate) paused: bool,
    pub(crate) speed: f64,
    /// Whether people far from the camera use simplified avoidance.
    pub(crate) simplifies_far: bool,
    pub(crate) hour: f32,
    /// Shown in place of the hint, until the next click on the picture.
    pub(crate) notice: Option<String>,
}

impl Viewer {
    /// Starts the crowd. Without a screen everything works but the picture itself.
    pub fn new(city: Arc<City>, options: Options, screen: Option<Screen>) -> Self {
        let mut viewer = Self::deserted(Arc::clone(&city), screen);
        viewer.restart(city, options);
        viewer
    }

    /// Creates a viewer of a city with no simulation.
    pub fn deserted(city: Arc<City>, screen: Option<Screen>) -> Self {
        let orbit = opening_view(&city);
        Self {
            playback: Playback::idle(),
            picture: Picture { camera: orbit.camera(&city), rect: Rect::NOTHING },
            rig: Rig::orbiting(orbit),
            objects: Objects::default(),
            yard: Yard::new(Arc::clone(&city)),
            company: None,
            pointing: Pointing::default(),
            city,
            scenery: Scenery::new(screen),
            chosen: None,
            people: Vec::new(),
            relief: Relief::default(),
            regions: Regions::default(),
            spectators: Vec::new(),
            vehicles: Vec::new(),
            vehicle: None,
            gamepad: Gamepad::default(),
            viewpoints: Viewpoints::default(),
            viewpoint_name: String::new(),
            steering: None,
            overlays: Overlays::default(),
            forms: Forms::default(),
            notice: None,
            paused: false,
            speed: 1.0,
            simplifies_far: false,
            hour: Frame::DEFAULT_HOUR,
        }
    }

    /// Applies the options. Call it before the first frame.
    pub fn set_up(&mut self, Setup { cast, viewpoints, stand, fit, .. }: Setup) {
        self.yard.set_fit(fit);
        (self.scenery.cast, self.scenery.stand) = (cast.map(|cast| (cast, false)), stand);
        self.viewpoints = viewpoints.unwrap_or_default();
        self.spectators = stand.as_ref().map(Stand::spectators).unwrap_or_default();
    }

    /// Starts a new crowd in an edited city. Tiles that the edit did not touch are kept.
    pub fn restart(&mut self, city: Arc<City>, options: Options) {
        self.playback = Playback::start(Arc::clone(&city), options, self.yard.move_to(&city));
        (self.city, self.chosen, self.paused) = (city, None, false);
    }

    /// Fills `ui` with the picture of a city, without controls. A local simulation is stopped.
    pub fn preview(&mut self, ui: &mut egui::Ui, city: &Arc<City>) {
        (self.city, self.chosen) = (Arc::clone(city), None);
        if self.company.is_none() {
            self.playback = Playback::idle();
        }
        self.objects.put_tool_down();
        self.hear_company(ui.ctx());
        self.people = self.playback.feed.people_at(self.playback.clock);
        self.vehicles = self.playback.feed.vehicles_at(self.playback.clock);
        self.scene(ui, false);
    }

    /// Looks at a place on the ground from a distance, in metres.
    pub fn look_at(&mut self, place: glam::DVec2, distance: f64) {
        self.rig.mode = Mode::Orbit;
        let orbit = &mut self.rig.orbit;
        (orbit.pitch, orbit.distance) = (orbit.pitch.max(OPENING_PITCH), distance);
        orbit.target = place.extend(self.city.height_on(0, place));
    }

    /// The camera of the last frame.
    pub fn camera(&self) -> Camera {
        self.picture.camera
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
    #[doc(hidden)]
    pub fn people_on_screen(&self) -> impl Iterator<Item = (u64, egui::Pos2)> + '_ {
        let middle =
            |person: &Person| Some((person.id, self.picture.project(person.position + DVec3::Z)?));
        self.people.iter().filter_map(middle).filter(|(_, at)| self.picture.rect.contains(*at))
    }

    /// The cells of the density map. It is empty while the map is off.
    #[doc(hidden)]
    pub fn density_map(&self) -> &[flaneur_study::Patch] {
        &self.playback.measures.patches
    }

    /// Fills `ui` with the picture and its controls, and advances the clock.
    pub fn ui(&mut self, ui: &mut egui::Ui) {
        let frame_time = f64::from(ui.input(|input| input.stable_dt.min(MAX_FRAME_S)));
        let step = if self.paused { 0.0 } else { frame_time * self.speed };
        if self.company.is_some() {
            self.hear_company(ui.ctx());
        } else {
            self.playback.advance(step, self.wishes());
            self.advance_objects(ui.ctx(), step);
        }
        self.people = self.playback.feed.people_at(self.playback.clock);
        self.relief.follow(&self.city, &self.picture.camera, self.overlays.heights);
        self.relief.stand(&mut self.people);
        self.vehicles = self.playback.feed.vehicles_at(self.playback.clock);
        self.people.extend(&self.spectators);

        let bar = egui::Frame::side_top_panel(ui.style()).inner_margin(6.0);
        egui::Panel::bottom("viewer controls").frame(bar).show(ui, |ui| self.control_bars(ui));
        egui::CentralPanel::no_frame().show(ui, |ui| self.scene(ui, true));
        self.tell_company();

        let has_more = matches!(self.playback.state, State::Running)
            || self.time() < self.playback.feed.time();
        if !self.paused && has_more || self.playback.is_busy() || self.relief.is_busy() {
            ui.ctx().request_repaint();
        }
    }

    /// Moves the clock and stops steering, which cannot apply to the past.
    pub(crate) fn seek(&mut self, time: f64) {
        self.playback.seek(time);
        self.steering = None;
    }

    pub(crate) fn look(&mut self, mode: Mode) {
        self.rig.switch(mode, self.picture.camera, self.chosen_person().as_ref());
        if let Some(vehicle) = self.chosen_vehicle().filter(|_| mode == Mode::Follow) {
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
