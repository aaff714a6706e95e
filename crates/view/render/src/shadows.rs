//! Shadow maps, and the overhead map for ambient occlusion.
//!
//! Two cascaded shadow maps, one inside the other, follow the camera in steps. A third depth map
//! looks straight down. Blurred, it gives the height of a point's surroundings, which darkens
//! street corners, courtyards and the ground under trees. Each map is redrawn only when its view or
//! the city changes.

use flaneur_gpu::Gpu;
use glam::camera::rh::{proj::directx, view};
use glam::{DVec3, Vec3};

use crate::camera::{Camera, View};
use crate::target::{DEPTH_FORMAT, attachment};

/// The least half-width of the inner shadow map, in metres.
const MIN_HALF_WIDTH_M: f64 = 45.0;
/// The width of the outer shadow map divided by that of the inner.
const OUTER_FACTOR: f64 = 5.0;
/// Extra depth along the light, in metres, for towers and hills that cast shadows from outside the
/// view.
const EXTRA_DEPTH_M: f64 = 600.0;
/// The side of the overhead map, in texels. It can be coarse, because it is blurred over metres.
pub(crate) const OCCLUSION_SIDE: u32 = 512;
/// The format of the blurred overhead map, which holds two mean heights.
pub(crate) const OCCLUSION_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rg16Float;

/// A square orthographic view.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct OrthoView {
    pub view: View,
    pub half_width: f32,
    /// The distance that the depth range 0 to 1 spans, in metres.
    pub depth: f32,
}

impl OrthoView {
    /// Returns the views of the inner shadow map, the outer shadow map and the overhead map.
    pub fn following(camera: &Camera, toward_light: Vec3) -> [Self; 3] {
        let distance = camera.eye.distance(camera.target);
        let half_octaves = (distance * 0.8 / MIN_HALF_WIDTH_M).log2().max(0.0) * 2.0;
        let half_width = MIN_HALF_WIDTH_M * (half_octaves.ceil() / 2.0).exp2();
        let ahead = (camera.target - camera.eye).with_z(0.0);
        // A horizontal camera sees far past its target, and one that looks down does not.
        let levelness = camera.axes()[1].z.powi(4);
        let around = |half_width: f64, lead: f64, toward_viewer: Vec3| {
            let to_target = ahead.length().min(lead);
            let shift = ahead.normalize_or_zero() * (to_target + (lead - to_target) * levelness);
            Self::new(camera.eye.with_z(camera.target.z) + shift, half_width, toward_viewer)
        };
        let outer = half_width * OUTER_FACTOR;
        [
            around(half_width, half_width * 0.7, toward_light),
            around(outer, outer * 0.6, toward_light),
            around(half_width * 2.0, half_width * 1.2, Vec3::Z),
        ]
    }

    /// Snaps the centre to steps of an eighth of the map, which is a whole number of texels. Shadow
    /// edges then do not shimmer, and most frames reuse the map.
    fn new(centre: DVec3, half_width: f64, toward_viewer: Vec3) -> Self {
        let back = toward_viewer.as_dvec3();
        let right = DVec3::Z.cross(back).normalize_or(DVec3::X);
        let up = back.cross(right);
        let step = half_width / 4.0;
        let centre: DVec3 = [right, up, back]
            .map(|axis| axis * (centre.dot(axis) / step).round() * step)
            .iter()
            .sum();
        let origin = centre.round();
        let (side, depth) = (half_width as f32, (half_width * 2.0 + EXTRA_DEPTH_M) as f32);
        let projection = directx::orthographic(-side, side, -side, side, depth, -depth);
        let look = view::look_to_mat4((centre - origin).as_vec3(), -toward_viewer, up.as_vec3());
        Self {
            view: View { origin, clip_from_relative: projection * look },
            half_width: side,
            depth: depth * 2.0,
        }
    }
}

pub(crate) struct DepthMap {
    pub texture: wgpu::TextureView,
    /// The view that the texture was drawn with, or `None` if it must be redrawn.
    pub drawn_with: Option<OrthoView>,
}

impl DepthMap {
    pub fn new(gpu: &Gpu, side: u32) -> Self {
        Self { texture: attachment(gpu, [side; 2], DEPTH_FORMAT, 1), drawn_with: None }
    }
}
