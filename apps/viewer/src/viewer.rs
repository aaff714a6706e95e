//! The viewer's state and its frame.

use std::sync::Arc;

use egui::{Color32, Rect, Sense};
use flaneur_city::{City, RegionKind};
use flaneur_pipeline::{Relief, overview, street_view};
use flaneur_render::{Frame, Person};
use flaneur_sim::Options;
use glam::DVec3;

use crate::Screen;
use crate::orbit::Orbit;
use crate::overlay::Picture;
use crate::playback::{Playback, State};
use crate::scenery::{Scenery, Shot};

/// A longer frame is a stall, and the crowd does not leap to make up for it.
const MAX_FRAME_S: f32 = 0.5;
/// The first view is no farther than this, so that the people can be seen at once.
const OPENING_DISTANCE_M: f64 = 115.0;
/// Low enough for facades to show, high enough to see over the roofs.
const OPENING_PITCH: f64 = 0.55;

/// A city with a running crowd, and the controls to watch it.
pub struct Viewer {
    pub(crate) city: Arc<City>,
    pub(crate) scenery: Scenery,
    orbit: Orbit,
    chosen: Option<u64>,
    picture: Picture,
    pub(crate) playback: Playback,
    pub(crate) people: Vec<Person>,

    pub(crate) relief: Relief,

    pub(crate) shows_heights: bool,
    pub(crate) paused: bool,
    pub(crate) following: bool,
    pub(crate) speed: f64,
    pub(crate) hour: f32,
}

impl Viewer {
    /// Starts the crowd. Without a screen everything works but the picture itself.
    pub fn new(city: Arc<City>, options: Options, screen: Option<Screen>) -> Self {
        let mut viewer = Self::deserted(Arc::clone(&city), screen);
        viewer.restart(city, options);
        viewer
    }

    /// A city with nobody in it.
    pub fn deserted(city: Arc<City>, screen: Option<Screen>) -> Self {
        let orbit = opening_view(&city);
        Self {
            playback: Playback::idle(),
            picture: Picture { camera: orbit.camera(&city), rect: Rect::NOTHING },
            orbit,
            city,
            scenery: Scenery::new(screen),
            chosen: None,
            people: Vec::new(),
            relief: Relief::default(),
            shows_heights: false,
            paused: false,
            following: false,
            speed: 1.0,
            hour: Frame::DEFAULT_HOUR,
        }
    }

    /// Starts a new crowd in an edited city. Tiles that the edit did not touch are kept.
    pub fn restart(&mut self, city: Arc<City>, options: Options) {
        self.playback = Playback::start(Arc::clone(&city), options);
        (self.city, self.chosen, self.paused) = (city, None, false);
    }

    /// Ends the crowd, and fills `ui` with the picture of a city and no controls.
    pub fn preview(&mut self, ui: &mut egui::Ui, city: &Arc<City>) {
        (self.city, self.playback, self.chosen) = (Arc::clone(city), Playback::idle(), None);
        self.people.clear();
        self.scene(ui, false);
    }

    /// Looks at a place on the ground from a distance, in metres.
    pub fn look_at(&mut self, place: glam::DVec2, distance: f64) {
        self.following = false;
        self.orbit.pitch = self.orbit.pitch.max(OPENING_PITCH);
        self.orbit.target = place.extend(self.city.height_on(0, place));
        self.orbit.distance = distance;
    }

    /// The simulated seconds that are shown.
    pub fn time(&self) -> f64 {
        self.playback.clock
    }

    /// The id of each person in view, and where on the screen their middle is.
    pub fn people_on_screen(&self) -> impl Iterator<Item = (u64, egui::Pos2)> + '_ {
        let middle =
            |person: &Person| Some((person.id, self.picture.project(person.position + DVec3::Z)?));
        self.people.iter().filter_map(middle).filter(|(_, at)| self.picture.rect.contains(*at))
    }

    /// The squares of the density map; none while it is off.
    pub fn density_map(&self) -> &[flaneur_study::Patch] {
        &self.playback.measures.patches
    }

    /// The way that the chosen person still has to go; empty if nobody is chosen.
    pub fn route(&self) -> &[DVec3] {
        let route =
            self.playback.route.as_ref().filter(|(id, _)| self.chosen == Some(u64::from(*id)));
        route.map_or(&[], |(_, points)| points)
    }

    /// Fills `ui` with the picture and its controls, and moves the clock on.
    pub fn ui(&mut self, ui: &mut egui::Ui) {
        let frame_time = f64::from(ui.input(|input| input.stable_dt.min(MAX_FRAME_S)));
        let step = if self.paused { 0.0 } else { frame_time * self.speed };
        self.playback.advance(step, self.chosen.and_then(|id| id.try_into().ok()));
        self.people = self.playback.feed.people_at(self.playback.clock);
        self.relief.follow(&self.city, &self.picture.camera, self.shows_heights);
        self.relief.stand(&mut self.people);

        let bar = egui::Frame::side_top_panel(ui.style()).inner_margin(6.0);
        egui::Panel::bottom("viewer controls").frame(bar).show(ui, |ui| self.control_bar(ui));
        egui::CentralPanel::no_frame().show(ui, |ui| self.scene(ui, true));

        let running = !self.paused && matches!(self.playback.state, State::Running);
        if running || self.playback.is_busy() || self.relief.is_busy() {
            ui.ctx().request_repaint();
        }
    }

    pub(crate) fn look_from_above(&mut self) {
        (self.orbit, self.following) = (Orbit::of(overview(&self.city)), false);
    }

    pub(crate) fn look_from_street(&mut self) {
        let people = self.playback.snapshot.as_ref().map_or(&[][..], |snapshot| &snapshot.people);
        (self.orbit, self.following) = (Orbit::of(street_view(&self.city, people)), false);
    }

    fn scene(&mut self, ui: &mut egui::Ui, keys: bool) {
        let (response, painter) =
            ui.allocate_painter(ui.available_size(), Sense::CLICK | Sense::DRAG);
        if let Some(pointer) = response.interact_pointer_pos().filter(|_| response.clicked()) {
            self.chosen = self.picture.pick(&self.people, pointer);
            ui.ctx().request_repaint();
        }
        let chosen =
            self.chosen.and_then(|id| self.people.iter().find(|person| person.id == id)).copied();
        if self.orbit.steer(&response, keys, &self.city) || chosen.is_none() {
            self.following = false;
        }
        if let Some(person) = chosen.filter(|_| self.following) {
            self.orbit.target = person.position + DVec3::Z * 1.2;
        }
        self.picture = Picture { camera: self.orbit.camera(&self.city), rect: response.rect };

        let size = response.rect.size() * ui.pixels_per_point();
        let shot = Shot { camera: self.picture.camera, size, hour: self.hour };
        self.scenery.show_heights((keys && self.shows_heights).then_some(&self.relief));
        let drawn = self.scenery.draw(&self.city, shot, &self.people);
        if self.scenery.is_busy() || keys && ui.input(|input| !input.keys_down.is_empty()) {
            ui.ctx().request_repaint();
        }
        match drawn {
            Ok(texture) => drop(painter.image(
                texture,
                response.rect,
                Rect::from_min_max(egui::Pos2::ZERO, egui::pos2(1.0, 1.0)),
                Color32::WHITE,
            )),
            Err(message) => {
                drop(ui.place(response.rect, egui::Label::new(message).selectable(false)))
            }
        }
        self.playback.measures.draw(&painter, &self.picture, self.playback.mapped);
        self.playback.measures.card(ui, response.rect.left_top(), self.playback.mapped);
        if let Some(person) = chosen {
            self.picture.draw_route(&painter, &person, self.route());
            self.person_card(ui, response.rect.right_top(), &person);
        }
    }
}

/// On the largest square, where people gather, or else on the middle of the city.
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
