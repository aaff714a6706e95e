//! The four camera modes, and the input that moves them.

mod orbit;

use egui::{Key, PointerButton};
use flaneur_city::City;
use flaneur_render::{Camera, Person};
use glam::{DVec2, DVec3};
pub(crate) use orbit::Orbit;

use crate::gamepad::Sticks;

/// Rotation per point of dragging, in radians.
const TURN_PER_POINT: f64 = 0.005;
/// Rotation at a stick's full tilt, in rad/s.
const STICK_TURN: f64 = 2.2;
/// The camera's least height above the ground, in metres.
const CLEARANCE_M: f64 = 0.6;
/// The least flying speed, in m/s. Higher up, the speed per second equals the height above the
/// ground.
const MIN_FLYING_SPEED: f64 = 5.0;
/// The speed factor while Shift or the gamepad's button is held.
const FAST_FACTOR: f64 = 4.0;
/// The steepest pitch of a free camera, in radians: just short of vertical.
const MAX_PITCH: f64 = 1.5;
/// The least distance to a free camera's target, in metres. Shadows are sharpest around the target.
const MIN_TARGET_DISTANCE_M: f64 = 20.0;
/// How far behind its subject the following camera starts, in metres.
const FOLLOWING_DISTANCE_M: f64 = 5.0;
/// The following camera's initial pitch, in radians: a little from above.
const FOLLOWING_PITCH: f64 = 0.28;
/// The height above the feet at which the following camera aims, in metres.
const CHEST_M: f64 = 1.2;
/// The vertical field of view in first person, in radians.
const EYES_FIELD_OF_VIEW: f64 = 1.1;

/// How the camera moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mode {
    Orbit,
    Fly,
    Follow,
    Eyes,
}

impl Mode {
    pub fn needs_person(self) -> bool {
        matches!(self, Self::Follow | Self::Eyes)
    }
}

/// One frame's movement input, from keys, pointer and gamepad.
#[derive(Clone, Copy, Default)]
pub(crate) struct CameraInput {
    /// Right, ahead and up, each from -1 to 1.
    pub translation: DVec3,
    /// The rotation to the right and downward, in radians.
    pub turn: DVec2,
    pub is_fast: bool,
    pub seconds: f64,
}

impl CameraInput {
    /// Reads the input. Keys count only if `keys` is set and no text field has the focus.
    pub fn read(response: &egui::Response, keys: bool, sticks: Sticks) -> Self {
        let is_typing = response.ctx.egui_wants_keyboard_input();
        let is_turning = response.dragged_by(PointerButton::Primary);
        let drag = crate::viewport::pixel(response.drag_delta());
        response.ctx.input(|input| {
            let has_keys = keys && !is_typing && !input.modifiers.command;
            let held = |keys: &[Key]| {
                f64::from(u8::from(has_keys && keys.iter().any(|&key| input.key_down(key))))
            };
            let translation = DVec3::new(
                held(&[Key::D, Key::ArrowRight]) - held(&[Key::A, Key::ArrowLeft]),
                held(&[Key::W, Key::ArrowUp]) - held(&[Key::S, Key::ArrowDown]),
                held(&[Key::E]) - held(&[Key::Q]),
            );
            let seconds = f64::from(input.stable_dt.min(0.2));
            let dragged = if is_turning && !input.modifiers.shift { drag } else { DVec2::ZERO };
            Self {
                translation: (translation + sticks.left.extend(0.0)).clamp_length_max(1.0),
                turn: dragged * TURN_PER_POINT
                    + sticks.right * DVec2::new(1.0, -1.0) * STICK_TURN * seconds,
                is_fast: input.modifiers.shift || sticks.is_pressed,
                seconds,
            }
        })
    }
}

pub(crate) struct CameraRig {
    pub mode: Mode,
    pub orbit: Orbit,
    /// The flying camera's position.
    eye: DVec3,
    /// The yaw and pitch, in radians. In first person the yaw is relative to the person's heading,
    /// unless the person is steered.
    gaze: DVec2,
    field_of_view: f64,
}

impl CameraRig {
    pub fn orbiting(orbit: Orbit) -> Self {
        Self { mode: Mode::Orbit, orbit, eye: DVec3::ZERO, gaze: DVec2::ZERO, field_of_view: 1.0 }
    }

    /// Changes the mode, starting from the camera that is `shown`.
    pub fn switch(&mut self, mode: Mode, shown: Camera, person: Option<&Person>) {
        let ahead = shown.target - shown.eye;
        match mode {
            Mode::Orbit => self.orbit = Orbit::of(shown),
            Mode::Fly => {
                self.gaze = DVec2::new(
                    ahead.truncate().to_angle(),
                    ahead.z.atan2(ahead.truncate().length()),
                );
                (self.eye, self.field_of_view) = (shown.eye, shown.field_of_view);
            }
            Mode::Follow => {
                self.orbit.yaw = person
                    .map_or(self.orbit.yaw, |it| f64::from(it.heading) + std::f64::consts::PI);
                (self.orbit.distance, self.orbit.pitch) = (FOLLOWING_DISTANCE_M, FOLLOWING_PITCH);
            }
            Mode::Eyes => {
                self.gaze = DVec2::new(0.0, -0.05);
                self.orbit.yaw = person.map_or(0.0, |it| it.heading.into());
            }
        }
        self.mode = mode;
    }

    /// Applies one frame's input and returns the camera. `subject` is the selected person's
    /// position, heading and eye height. While that person is steered, movement input does not move
    /// the camera.
    pub fn advance(
        &mut self,
        (response, mut movement): (&egui::Response, CameraInput),
        city: &City,
        subject: Option<(DVec3, f64, f64)>,
        is_steered: bool,
    ) -> Camera {
        if is_steered {
            movement.translation = DVec3::ZERO;
        }
        let looked = self.gaze - movement.turn;
        let looked = looked.with_y(looked.y.clamp(-MAX_PITCH, MAX_PITCH));
        match (self.mode, subject) {
            (Mode::Fly, _) => {
                self.gaze = looked;
                self.fly(response, movement, city);
                free_camera(
                    self.eye,
                    self.eye.z - city.height_on(0, self.eye.truncate()),
                    self.gaze,
                    self.field_of_view,
                )
            }
            (Mode::Eyes, Some((feet, heading, eyes))) => {
                // A steered person turns with the gaze, so the gaze must not also turn with the
                // person.
                let bearing =
                    if is_steered { self.orbit.yaw - movement.turn.x } else { heading + looked.x };
                (self.gaze, self.orbit.yaw) =
                    (looked.with_x(if is_steered { 0.0 } else { looked.x }), bearing);
                free_camera(
                    feet + DVec3::Z * eyes,
                    eyes,
                    looked.with_x(bearing),
                    EYES_FIELD_OF_VIEW,
                )
            }
            _ => {
                let has_left = self.orbit.steer(response, movement, city) && !is_steered;
                match subject.filter(|_| self.mode == Mode::Follow && !has_left) {
                    Some((feet, ..)) => self.orbit.target = feet + DVec3::Z * CHEST_M,
                    None => self.mode = Mode::Orbit,
                }
                self.orbit.camera(city)
            }
        }
    }

    fn fly(&mut self, response: &egui::Response, movement: CameraInput, city: &City) {
        /// The seconds of flight that one point of scrolling is worth.
        const SCROLL_S: f64 = 0.004;
        let scrolled = response.ctx.input(|input| f64::from(input.smooth_scroll_delta.y));
        let scrolled = if response.hovered() { scrolled * SCROLL_S } else { 0.0 };
        let ground = |at: DVec3| city.height_on(0, at.truncate());
        let speed = (self.eye.z - ground(self.eye)).max(MIN_FLYING_SPEED)
            * if movement.is_fast { FAST_FACTOR } else { 1.0 };
        let step = (movement.translation * movement.seconds + DVec3::Y * scrolled) * speed;
        let right = -DVec2::from_angle(self.gaze.x).perp();
        self.eye += right.extend(0.0) * step.x + direction(self.gaze) * step.y + DVec3::Z * step.z;
        let reach = city.extent().size().length().max(50.0) * 3.0;
        let limits = city.extent().grown(reach);
        let floor = ground(self.eye) + CLEARANCE_M;
        self.eye = self.eye.clamp(limits.min.extend(floor), limits.max.extend(floor + reach));
    }
}

fn direction(gaze: DVec2) -> DVec3 {
    (DVec2::from_angle(gaze.x) * gaze.y.cos()).extend(gaze.y.sin())
}

fn free_camera(eye: DVec3, height: f64, gaze: DVec2, field_of_view: f64) -> Camera {
    let mut camera =
        Camera::looking_at(eye, eye + direction(gaze) * MIN_TARGET_DISTANCE_M.max(height * 1.5));
    camera.field_of_view = field_of_view;
    camera
}
