//! The selected person: the info card, the routes that are shown, and steering.

use egui::{Align2, Key};
use flaneur_render::Person;
use glam::{DVec2, DVec3};

use crate::Viewer;
use crate::camera::{CameraInput, Mode};
use crate::playback::ViewSettings;

/// A steered person's walking speed, in m/s.
const WALKING_SPEED: f64 = 1.4;
/// A steered person's running speed, in m/s.
const RUNNING_SPEED: f64 = 3.2;
/// The most routes in the overlay.
const MAX_ROUTES: usize = 120;

/// A card in the top right corner of the picture.
pub(crate) fn card(ui: &egui::Ui, corner: egui::Pos2, content: impl FnOnce(&mut egui::Ui)) {
    let area = egui::Area::new(egui::Id::unique("chosen one")).pivot(Align2::RIGHT_TOP);
    area.fixed_pos(corner + egui::vec2(-10.0, 10.0)).show(ui.ctx(), |ui| {
        egui::Frame::popup(ui.style()).show(ui, |ui| {
            ui.set_width(170.0);
            content(ui);
        });
    });
}

impl Viewer {
    /// The selected person's remaining route. It is empty if nobody is selected.
    pub fn route(&self) -> &[DVec3] {
        let route =
            self.playback.routes.iter().find(|(id, _)| self.selected_id == Some(u64::from(*id)));
        route.map_or(&[], |(_, points)| points)
    }

    pub(crate) fn selected_person(&self) -> Option<Person> {
        let index =
            self.people.binary_search_by_key(&self.selected_id?, |person| person.id).ok()?;
        Some(self.people[index])
    }

    pub(crate) fn view_settings(&self) -> ViewSettings {
        let selected_id = self.selected_id.and_then(|id| u32::try_from(id).ok());
        let mut routes_of = Vec::new();
        if self.overlays.routes {
            let distance = |person: &Person| {
                person.position.distance_squared(self.viewport.camera.target) as u64
            };
            let mut near: Vec<_> = self
                .people
                .iter()
                .filter_map(|it| Some((distance(it), u32::try_from(it.id).ok()?)))
                .collect();
            if near.len() > MAX_ROUTES {
                near.select_nth_unstable(MAX_ROUTES);
            }
            routes_of.extend(near.iter().take(MAX_ROUTES).map(|it| it.1));
        }
        routes_of.extend(selected_id);
        ViewSettings {
            routes_of,
            vehicle_route_of: self.selected_vehicle_id,
            shows_density: self.overlays.density,
            steered: selected_id.zip(self.steering),
            focus: self
                .simplifies_distant
                .then(|| near_ground(self.viewport.camera.eye, self.viewport.camera.target)),
        }
    }

    /// Turns movement input into the steered person's velocity. Forward is where the camera looks.
    pub(crate) fn steer(&mut self, ui: &egui::Ui, movement: CameraInput) {
        let ahead = (self.viewport.camera.target - self.viewport.camera.eye)
            .truncate()
            .normalize_or(DVec2::Y);
        let way = ahead * movement.translation.y - ahead.perp() * movement.translation.x;
        let velocity = way * if movement.is_fast { RUNNING_SPEED } else { WALKING_SPEED };
        let may_steer = self.rig.mode.needs_person() && self.selected_id.is_some();
        self.steering = self.steering.filter(|_| may_steer).map(|_| velocity.as_vec2());
        if self.rig.mode.needs_person()
            && ui.input_mut(|it| it.consume_key(egui::Modifiers::NONE, Key::Escape))
        {
            self.set_camera_mode(Mode::Orbit);
        }
    }

    pub(crate) fn person_card(&mut self, ui: &egui::Ui, corner: egui::Pos2, person: &Person) {
        let left: f64 = self.route().windows(2).map(|leg| leg[0].distance(leg[1])).sum();
        let everybody = self.playback.snapshot().map_or(&[][..], |it| &it.people);
        let seen = everybody.iter().find(|it| u64::from(it.id) == person.id).copied();
        card(ui, corner, |ui| {
            ui.strong(format!("Person {}", person.id));
            let Some(seen) = seen else { return drop(ui.label("A spectator")) };
            let profile = self.playback.profiles.get(usize::from(seen.profile));
            let doing = match (seen.is_seated, seen.is_resting) {
                (true, _) => "sitting".into(),
                (_, true) => "resting".into(),
                _ => seen.activity.name().replace('_', " "),
            };
            ui.label(format!("{}, {doing}", profile.map_or("person", String::as_str)));
            ui.label(format!("{:.1} m/s", seen.speed));
            if let Some(region) = self.city.region_at(seen.position.truncate(), seen.level) {
                ui.label(format!("On: {}, level {}", self.city[region].kind.name(), seen.level));
            }
            if left > 0.0 && self.steering.is_none() && !self.playback.is_rewound(self.speed) {
                ui.label(format!("{left:.0} m to go"));
            }
            if self.session.is_some() {
                return;
            }
            let mut is_steered = self.steering.is_some();
            if ui
                .checkbox(&mut is_steered, "Steer")
                .on_hover_text("Walk them yourself; the others make way")
                .changed()
            {
                if is_steered {
                    self.seek(self.playback.snapshots.time());
                    (self.paused, self.speed) = (false, 1.0);
                    self.set_camera_mode(if self.rig.mode == Mode::Eyes {
                        Mode::Eyes
                    } else {
                        Mode::Follow
                    });
                }
                self.steering = is_steered.then_some(glam::Vec2::ZERO);
            }
        });
    }
}

/// The circle on the ground (centre, radius) within which a sidestep is visible from `eye`.
fn near_ground(eye: glam::DVec3, target: glam::DVec3) -> (glam::DVec2, f32) {
    /// The distance in metres at which a person is a few pixels wide.
    const RANGE: f64 = 150.0;
    let height = (eye.z - target.z).min(RANGE);
    (eye.truncate(), (RANGE * RANGE - height * height).max(0.0).sqrt() as f32)
}
