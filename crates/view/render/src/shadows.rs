//! Maps of the city seen from the sun and from above.
//!
//! Two shadow maps, one inside the other, follow the camera in steps. A third looks straight down;
//! blurred, it tells how high the surroundings of a point rise, which darkens street corners,
//! courtyards and the ground under trees. Each is drawn again only when its view or the city changes.

use flaneur_gpu::Gpu;
use glam::camera::rh::{proj::directx, view};
use glam::{DVec3, Vec3};

use crate::camera::{Camera, View};
use crate::target::{DEPTH_FORMAT, attachment};

/// The least half-width of the inner map.
const MIN_REACH_M: f64 = 45.0;
/// How much wider the outer map is.
const OUTER_FACTOR: f64 = 5.0;
/// Room along the light for towers and hills that shade the view from outside it.
const EXTRA_DEPTH_M: f64 = 600.0;
/// Coarse, since it is blurred over metres.
pub(crate) const SURROUNDINGS_SIDE: u32 = 512;
pub(crate) const SURROUNDINGS_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rg16Float;

/// A square parallel view.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Coverage {
    pub view: View,
    pub reach: f32,
    /// The distance that depth 0 to 1 spans.
    pub depth: f32,
}

impl Coverage {
    /// The inner and outer shadow maps' and the overhead map's.
    pub fn following(camera: &Camera, toward_light: Vec3) -> [Self; 3] {
        let distance = camera.eye.distance(camera.target);
        let half_octaves = (distance * 0.8 / MIN_REACH_M).log2().max(0.0) * 2.0;
        let reach = MIN_REACH_M * (half_octaves.ceil() / 2.0).exp2();
        let ahead = (camera.target - camera.eye).with_z(0.0);
        // A level camera sees far past its target, and one that looks down does not.
        let levelness = camera.axes()[1].z.powi(4);
        let around = |reach: f64, lead: f64, toward_viewer: Vec3| {
            let to_target = ahead.length().min(lead);
            let shift = ahead.normalize_or_zero() * (to_target + (lead - to_target) * levelness);
            Self::new(camera.eye.with_z(camera.target.z) + shift, reach, toward_viewer)
        };
        let outer = reach * OUTER_FACTOR;
        [
            around(reach, reach * 0.7, toward_light),
            around(outer, outer * 0.6, toward_light),
            around(reach * 2.0, reach * 1.2, Vec3::Z),
        ]
    }

    /// The centre moves in steps of whole texels, an eighth of the map at a time, so that edges of
    /// shadows stand still and most frames reuse the map.
    fn new(centre: DVec3, reach: f64, toward_viewer: Vec3) -> Self {
        let back = toward_viewer.as_dvec3();
        let right = DVec3::Z.cross(back).normalize_or(DVec3::X);
        let up = back.cross(right);
        let step = reach / 4.0;
        let centre: DVec3 = [right, up, back]
            .map(|axis| axis * (centre.dot(axis) / step).round() * step)
            .iter()
            .sum();
        let origin = centre.round();
        let (side, depth) = (reach as f32, (reach * 2.0 + EXTRA_DEPTH_M) as f32);
        let lens = directx::orthographic(-side, side, -side, side, depth, -depth);
        let look = view::look_to_mat4((centre - origin).as_vec3(), -toward_viewer, up.as_vec3());
        Self { view: View { origin, clip_from_near: lens * look }, reach: side, depth: depth * 2.0 }
    }
}

pub(crate) struct DepthMap {
    pub texture: wgpu::TextureView,
    /// What the texture shows, or `None` if it must be drawn again.
    pub shows: Option<Coverage>,
}

impl DepthMap {
    pub fn new(gpu: &Gpu, side: u32) -> Self {
        Self { texture: attachment(gpu, [side; 2], DEPTH_FORMAT, 1), shows: None }
    }
}
