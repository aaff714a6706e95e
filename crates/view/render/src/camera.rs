//! A perspective camera, and what it can see.

use flaneur_asset::Bounds;
use glam::camera::rh::{proj::directx, view};
use glam::{DVec2, DVec3, Mat4, Vec3, Vec4};

/// Depth is reversed and in floats, so the near plane can be close with no far plane at all.
pub(crate) const NEAR_M: f64 = 0.1;

/// An upright perspective camera.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Camera {
    /// Where it stands.
    pub eye: DVec3,
    /// The point in the middle of the picture. Shadows are sharpest around it.
    pub target: DVec3,
    /// From the bottom of the picture to the top, in radians.
    pub field_of_view: f64,
}

impl Camera {
    /// A camera with a moderate lens.
    pub fn looking_at(eye: DVec3, target: DVec3) -> Self {
        Self { eye, target, field_of_view: 45f64.to_radians() }
    }

    /// Right, up and forward.
    pub(crate) fn axes(&self) -> [DVec3; 3] {
        let forward = (self.target - self.eye).normalize_or(DVec3::Y);
        let right = forward.cross(DVec3::Z).normalize_or(DVec3::X);
        [right, right.cross(forward), forward]
    }

    /// The size in pixels of one metre seen from one metre away.
    pub(crate) fn focal_length(&self, size: DVec2) -> f64 {
        size.y / 2.0 / (self.field_of_view / 2.0).tan()
    }

    /// The row of pixels, perhaps outside the picture, from which rays point downward.
    pub(crate) fn horizon(&self, size: DVec2) -> f64 {
        let [_, up, forward] = self.axes();
        size.y / 2.0 + self.focal_length(size) * forward.z / up.z.max(1e-9)
    }

    /// The pixel, from the top left of a picture of `size`, at which a point shows. `None` if it
    /// is behind the camera.
    pub fn project(&self, point: DVec3, size: DVec2) -> Option<DVec2> {
        let [right, up, depth] = self.axes().map(|axis| axis.dot(point - self.eye));
        (depth > NEAR_M / 2.0)
            .then(|| size / 2.0 + DVec2::new(right, -up) * self.focal_length(size) / depth)
    }

    /// Like [`Camera::project`], for the part of a segment that is in front of the camera.
    pub fn project_segment(&self, [a, b]: [DVec3; 2], size: DVec2) -> Option<[DVec2; 2]> {
        let [depth_a, depth_b] = [a, b].map(|end| self.axes()[2].dot(end - self.eye));
        let cut = a.lerp(b, ((NEAR_M - depth_a) / (depth_b - depth_a)).clamp(0.0, 1.0));
        let visible = |end, depth| self.project(if depth < NEAR_M { cut } else { end }, size);
        Some([visible(a, depth_a)?, visible(b, depth_b)?])
    }

    /// The direction from the eye through a pixel.
    pub fn ray(&self, pixel: DVec2, size: DVec2) -> DVec3 {
        let [right, up, forward] = self.axes();
        let offset = (pixel - size / 2.0) / self.focal_length(size);
        (forward + right * offset.x - up * offset.y).normalize()
    }

    pub(crate) fn view(&self, size: DVec2) -> View {
        let origin = self.eye.round();
        let [_, up, forward] = self.axes().map(|axis| axis.as_vec3());
        let aspect = (size.x / size.y) as f32;
        let lens =
            directx::perspective_infinite_reverse(self.field_of_view as f32, aspect, NEAR_M as f32);
        View {
            origin,
            clip_from_near: lens * view::look_to_mat4((self.eye - origin).as_vec3(), forward, up),
        }
    }
}

/// A projection from the "near" frame: the world less an origin in whole metres close by.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct View {
    pub origin: DVec3,
    pub clip_from_near: Mat4,
}

impl View {
    /// The same projection for points given relative to another origin.
    pub fn clip_from(&self, origin: DVec3) -> Mat4 {
        self.clip_from_near * Mat4::from_translation((origin - self.origin).as_vec3())
    }

    pub fn frustum(&self) -> Frustum {
        let [x, y, w] = [0, 1, 3].map(|row| self.clip_from_near.row(row));
        let sides = [w + x, w - x, w + y, w - y].map(|plane| plane / plane.truncate().length());
        Frustum { origin: self.origin, sides }
    }
}

/// The four sides of a view, facing inward.
pub(crate) struct Frustum {
    origin: DVec3,
    pub sides: [Vec4; 4],
}

impl Frustum {
    pub fn touches_sphere(&self, centre: DVec3, radius: f32) -> bool {
        let centre = (centre - self.origin).as_vec3().extend(1.0);
        self.sides.iter().all(|side| side.dot(centre) >= -radius)
    }

    pub fn touches_box(&self, box_origin: DVec3, bounds: &Bounds) -> bool {
        let shift = (box_origin - self.origin).as_vec3();
        self.sides.iter().all(|side| {
            let innermost = Vec3::select(side.truncate().cmpgt(Vec3::ZERO), bounds.max, bounds.min);
            side.dot((innermost + shift).extend(1.0)) >= 0.0
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SIZE: DVec2 = DVec2::new(800.0, 600.0);

    #[test]
    fn a_point_on_a_pixels_ray_projects_to_that_pixel() {
        let camera =
            Camera::looking_at(DVec3::new(20_000.0, 5.0, 40.0), DVec3::new(20_030.0, 50.0, 0.0));
        let pixel = DVec2::new(123.0, 456.0);
        let point = camera.eye + camera.ray(pixel, SIZE) * 70.0;
        assert!(camera.project(point, SIZE).unwrap().distance(pixel) < 1e-6);
    }

    #[test]
    fn what_is_behind_the_camera_is_culled_and_cut_off() {
        let camera = Camera::looking_at(DVec3::ZERO, DVec3::Y);
        let frustum = camera.view(SIZE).frustum();
        assert!(frustum.touches_sphere(DVec3::Y * 10.0, 1.0));
        assert!(!frustum.touches_sphere(DVec3::Y * -10.0, 1.0));
        assert_eq!(camera.project_segment([-DVec3::Y, DVec3::Y], SIZE), Some([SIZE / 2.0; 2]));
        assert_eq!(camera.project_segment([-DVec3::Y, DVec3::Y * -2.0], SIZE), None);
    }
}
