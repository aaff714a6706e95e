//! A perspective camera and its view frustum.

use flaneur_asset::Bounds;
use glam::camera::rh::{proj::directx, view};
use glam::{DVec2, DVec3, Mat4, Vec3, Vec4};

/// The distance of the near plane, in metres. Depth is reversed and stored as floats, so the near
/// plane can be close and no far plane is needed.
pub(crate) const NEAR_M: f64 = 0.1;

/// A perspective camera without roll.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Camera {
    /// The camera's position.
    pub eye: DVec3,
    /// The point at the centre of the image. Shadows are sharpest around it.
    pub target: DVec3,
    /// The vertical field of view, in radians.
    pub field_of_view: f64,
}

impl Camera {
    /// Creates a camera with a field of view of 45°.
    pub fn looking_at(eye: DVec3, target: DVec3) -> Self {
        Self { eye, target, field_of_view: 45f64.to_radians() }
    }

    /// The unit vectors right, up and forward.
    pub(crate) fn axes(&self) -> [DVec3; 3] {
        let forward = (self.target - self.eye).normalize_or(DVec3::Y);
        let right = forward.cross(DVec3::Z).normalize_or(DVec3::X);
        [right, right.cross(forward), forward]
    }

    /// The focal length in pixels: the size on screen of one metre at a distance of one metre.
    pub(crate) fn focal_length(&self, size: DVec2) -> f64 {
        size.y / 2.0 / (self.field_of_view / 2.0).tan()
    }

    /// The pixel row of the horizon, which may be outside the image.
    pub(crate) fn horizon(&self, size: DVec2) -> f64 {
        let [_, up, forward] = self.axes();
        size.y / 2.0 + self.focal_length(size) * forward.z / up.z.max(1e-9)
    }

    /// Returns the pixel at which a point appears, measured from the top left of an image of
    /// `size`. Returns `None` if the point is behind the camera.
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

    /// Returns the unit direction from the eye through a pixel.
    pub fn ray(&self, pixel: DVec2, size: DVec2) -> DVec3 {
        let [right, up, forward] = self.axes();
        let offset = (pixel - size / 2.0) / self.focal_length(size);
        (forward + right * offset.x - up * offset.y).normalize()
    }

    pub(crate) fn view(&self, size: DVec2) -> View {
        let origin = self.eye.round();
        let [_, up, forward] = self.axes().map(|axis| axis.as_vec3());
        let aspect = (size.x / size.y) as f32;
        let projection =
            directx::perspective_infinite_reverse(self.field_of_view as f32, aspect, NEAR_M as f32);
        View {
            origin,
            clip_from_relative: projection
                * view::look_to_mat4((self.eye - origin).as_vec3(), forward, up),
        }
    }
}

/// A view-projection matrix for the camera-relative frame: world coordinates minus `origin`, a
/// nearby point in whole metres. That keeps `f32` precise far from the world's origin.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct View {
    pub origin: DVec3,
    pub clip_from_relative: Mat4,
}

impl View {
    /// Returns the view-projection matrix for points that are relative to another origin.
    pub fn clip_from(&self, origin: DVec3) -> Mat4 {
        self.clip_from_relative * Mat4::from_translation((origin - self.origin).as_vec3())
    }

    pub fn frustum(&self) -> Frustum {
        let [x, y, w] = [0, 1, 3].map(|row| self.clip_from_relative.row(row));
        let sides = [w + x, w - x, w + y, w - y].map(|plane| plane / plane.truncate().length());
        Frustum { origin: self.origin, sides }
    }
}

/// The four side planes of a view frustum, with their normals pointing inward.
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
