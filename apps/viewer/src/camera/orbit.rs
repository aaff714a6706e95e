//! A camera that orbits a point on the ground.

use flaneur_city::City;
use flaneur_render::Camera;
use glam::{DVec2, DVec3};

use super::{CLEARANCE_M, CameraInput};

/// The fraction of the distance that one point of scrolling covers.
const ZOOM_PER_POINT: f64 = 0.0022;
/// The closest zoom, in metres.
const MIN_DISTANCE_M: f64 = 2.0;
/// The pitch limits in radians, from looking a little upward to straight down.
const PITCH_RANGE: [f64; 2] = [-0.35, 1.55];

pub(crate) struct Orbit {
    pub target: DVec3,
    /// The bearing from the target to the eye, anticlockwise from east.
    pub yaw: f64,
    /// The eye's elevation above the target, in radians.
    pub pitch: f64,
    pub distance: f64,
    field_of_view: f64,
}

impl Orbit {
    pub fn of(camera: Camera) -> Self {
        let back = camera.eye - camera.target;
        Self {
            target: camera.target,
            yaw: back.truncate().to_angle(),
            pitch: back.z.atan2(back.truncate().length()),
            distance: back.length(),
            field_of_view: camera.field_of_view,
        }
    }

    pub fn camera(&self, city: &City) -> Camera {
        let back = (DVec2::from_angle(self.yaw) * self.pitch.cos()).extend(self.pitch.sin());
        let mut eye = self.target + back * self.distance;
        eye.z = eye.z.max(city.height_on(0, eye.truncate()) + CLEARANCE_M);
        let mut camera = Camera::looking_at(eye, self.target);
        camera.field_of_view = self.field_of_view;
        camera
    }

    /// Applies one frame's input, and returns whether it panned the target.
    pub fn steer(&mut self, response: &egui::Response, movement: CameraInput, city: &City) -> bool {
        let input = response.ctx.input(Clone::clone);
        self.yaw -= movement.turn.x;
        let mut slide = movement.translation.truncate() * self.distance.max(8.0) * movement.seconds;
        if movement.turn == DVec2::ZERO {
            let drag = crate::viewport::pixel(response.drag_delta());
            let metres_per_point = 2.0 * self.distance * (self.field_of_view / 2.0).tan()
                / f64::from(response.rect.height().max(1.0));
            slide += DVec2::new(-drag.x, drag.y / self.pitch.sin().max(0.4)) * metres_per_point;
        } else {
            self.pitch = (self.pitch + movement.turn.y).clamp(PITCH_RANGE[0], PITCH_RANGE[1]);
        }
        let forward = -DVec2::from_angle(self.yaw);
        let mut moved = self.target.truncate() + forward * slide.y - forward.perp() * slide.x;

        let zoom = (f64::from(-input.smooth_scroll_delta.y) * ZOOM_PER_POINT).exp()
            / f64::from(input.zoom_delta());
        if let Some(pointer) = response.hover_pos().filter(|_| zoom != 1.0) {
            let farthest = city.extent().size().length().max(50.0) * 3.0;
            let distance = (self.distance * zoom).clamp(MIN_DISTANCE_M, farthest);
            moved =
                self.pointed_at(pointer, response.rect, city).lerp(moved, distance / self.distance);
            self.distance = distance;
        }
        let limits = city.extent().grown(50.0);
        let (from, to) = (self.target.truncate(), moved.clamp(limits.min, limits.max));
        self.target = to.extend(self.target.z + city.height_on(0, to) - city.height_on(0, from));
        slide != DVec2::ZERO
    }

    /// The ground point under the pointer, which stays fixed while zooming. Near the horizon it is
    /// the target.
    fn pointed_at(&self, pointer: egui::Pos2, rect: egui::Rect, city: &City) -> DVec2 {
        let camera = self.camera(city);
        let ray = camera
            .ray(crate::viewport::pixel(pointer - rect.min), crate::viewport::pixel(rect.size()));
        let reach = (self.target.z - camera.eye.z) / ray.z;
        let usable = self.pitch > 0.15 && (0.0..3.0 * self.distance).contains(&reach);
        if usable { camera.eye + ray * reach } else { self.target }.truncate()
    }
}
