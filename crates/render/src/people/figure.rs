//! The walking figure, lofted through level rings. It faces +x and stands on z = 0.
//!
//! Each ring belongs to one joint, so a limb bends where two rings meet. The numbers of the
//! enums and the heights of the joints are shared with `people.wgsl`.

use std::f32::consts::TAU;

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Fineness {
    Close,
    Distant,
    Speck,
}

impl Fineness {
    pub const ALL: [Self; 3] = [Self::Close, Self::Distant, Self::Speck];

    pub fn for_height(pixels: f32) -> Self {
        match pixels {
            45.0.. => Self::Close,
            11.0.. => Self::Distant,
            _ => Self::Speck,
        }
    }
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct FigureVertex {
    position: [f32; 3],
    normal: [f32; 3],
    /// Joint, side (1 is left), paint.
    role: [i8; 4],
}

impl FigureVertex {
    pub const LAYOUT: wgpu::VertexBufferLayout<'static> = wgpu::VertexBufferLayout {
        array_stride: size_of::<Self>() as u64,
        step_mode: wgpu::VertexStepMode::Vertex,
        attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Sint8x4],
    };
}

#[derive(Clone, Copy)]
enum Joint {
    Trunk,
    Hip,
    Knee,
    Shoulder,
    Elbow,
}

#[derive(Clone, Copy, PartialEq)]
enum Paint {
    Skin,
    Hair,
    Top,
    Bottom,
    Dark,
    Leg,
    Forearm,
    LongHair,
    Rucksack,
    Skirt,
}

/// Joint; centre x, y, z; radius forward and sideways.
type Ring = (Joint, [f32; 5]);
/// Paint, whether there is one on each side, and rings from the bottom up.
type Part = (Paint, bool, &'static [Ring]);

use Joint::{Elbow, Hip, Knee, Shoulder, Trunk};

#[rustfmt::skip]
const CLOSE: &[Part] = &[
    (Paint::Dark, true, &[(Knee, [0.045, 0.09, 0.0, 0.13, 0.052]), (Knee, [0.045, 0.09, 0.045, 0.125, 0.052]), (Knee, [0.0, 0.09, 0.1, 0.055, 0.045])]),
    (Paint::Leg, true, &[(Knee, [-0.005, 0.09, 0.085, 0.047, 0.044]), (Knee, [-0.012, 0.09, 0.35, 0.066, 0.06]), (Hip, [0.005, 0.09, 0.49, 0.063, 0.06]), (Hip, [0.005, 0.09, 0.75, 0.085, 0.08]), (Trunk, [0.0, 0.085, 0.92, 0.095, 0.088])]),
    (Paint::Bottom, false, &[(Trunk, [0.0, 0.0, 0.82, 0.075, 0.12]), (Trunk, [-0.008, 0.0, 0.91, 0.118, 0.18]), (Trunk, [0.0, 0.0, 1.0, 0.105, 0.16])]),
    (Paint::Skirt, false, &[(Trunk, [0.0, 0.0, 0.54, 0.25, 0.235]), (Trunk, [0.0, 0.0, 0.88, 0.14, 0.195]), (Trunk, [0.0, 0.0, 1.0, 0.107, 0.162])]),
    (Paint::Top, false, &[(Trunk, [0.0, 0.0, 0.96, 0.122, 0.18]), (Trunk, [0.003, 0.0, 1.11, 0.108, 0.158]), (Trunk, [0.01, 0.0, 1.3, 0.125, 0.18]), (Trunk, [-0.005, 0.0, 1.43, 0.09, 0.2]), (Trunk, [-0.005, 0.0, 1.485, 0.055, 0.07])]),
    (Paint::Top, true, &[(Shoulder, [0.0, 0.232, 1.17, 0.048, 0.044]), (Shoulder, [0.0, 0.215, 1.38, 0.058, 0.052]), (Trunk, [-0.003, 0.185, 1.445, 0.04, 0.04])]),
    (Paint::Forearm, true, &[(Elbow, [0.0, 0.238, 0.88, 0.03, 0.027]), (Elbow, [0.0, 0.236, 1.06, 0.043, 0.039]), (Shoulder, [0.0, 0.233, 1.13, 0.041, 0.038]), (Shoulder, [0.0, 0.231, 1.19, 0.044, 0.04])]),
    (Paint::Skin, true, &[(Elbow, [0.005, 0.235, 0.75, 0.022, 0.012]), (Elbow, [0.005, 0.238, 0.82, 0.042, 0.021]), (Elbow, [0.0, 0.238, 0.89, 0.025, 0.021])]),
    (Paint::Skin, false, &[(Trunk, [0.0, 0.0, 1.47, 0.047, 0.047]), (Trunk, [0.005, 0.0, 1.52, 0.047, 0.045]), (Trunk, [0.025, 0.0, 1.545, 0.075, 0.06]), (Trunk, [0.015, 0.0, 1.62, 0.097, 0.081]), (Trunk, [0.012, 0.0, 1.69, 0.093, 0.078])]),
    (Paint::Skin, false, &[(Trunk, [0.112, 0.0, 1.595, 0.017, 0.016]), (Trunk, [0.104, 0.0, 1.645, 0.006, 0.007])]),
    (Paint::Dark, true, &[(Trunk, [0.097, 0.034, 1.636, 0.008, 0.01]), (Trunk, [0.097, 0.034, 1.652, 0.008, 0.01])]),
    (Paint::Hair, false, &[(Trunk, [-0.035, 0.0, 1.57, 0.05, 0.06]), (Trunk, [-0.022, 0.0, 1.65, 0.086, 0.089]), (Trunk, [0.006, 0.0, 1.7, 0.108, 0.089]), (Trunk, [0.005, 0.0, 1.742, 0.08, 0.066]), (Trunk, [0.003, 0.0, 1.76, 0.035, 0.03])]),
    (Paint::LongHair, false, &[(Trunk, [-0.085, 0.0, 1.38, 0.04, 0.085]), (Trunk, [-0.05, 0.0, 1.53, 0.07, 0.105]), (Trunk, [-0.022, 0.0, 1.68, 0.09, 0.094])]),
    (Paint::Rucksack, false, &[(Trunk, [-0.16, 0.0, 1.04, 0.06, 0.11]), (Trunk, [-0.17, 0.0, 1.12, 0.09, 0.145]), (Trunk, [-0.155, 0.0, 1.34, 0.08, 0.135]), (Trunk, [-0.125, 0.0, 1.42, 0.04, 0.08])]),
];

#[rustfmt::skip]
const DISTANT: &[Part] = &[
    (Paint::Leg, true, &[(Knee, [0.02, 0.09, 0.0, 0.08, 0.06]), (Hip, [0.0, 0.09, 0.49, 0.08, 0.075]), (Trunk, [0.0, 0.085, 0.98, 0.13, 0.115])]),
    (Paint::Skirt, false, &[(Trunk, [0.0, 0.0, 0.54, 0.28, 0.27]), (Trunk, [0.0, 0.0, 1.0, 0.14, 0.2])]),
    (Paint::Top, false, &[(Trunk, [0.0, 0.0, 0.94, 0.15, 0.21]), (Trunk, [0.0, 0.0, 1.42, 0.15, 0.25]), (Trunk, [0.0, 0.0, 1.5, 0.05, 0.06])]),
    (Paint::Top, true, &[(Elbow, [0.0, 0.24, 0.82, 0.045, 0.04]), (Shoulder, [0.0, 0.21, 1.43, 0.07, 0.065])]),
    (Paint::Skin, false, &[(Trunk, [0.02, 0.0, 1.5, 0.07, 0.06]), (Trunk, [0.015, 0.0, 1.67, 0.12, 0.1])]),
    (Paint::Hair, false, &[(Trunk, [-0.03, 0.0, 1.62, 0.11, 0.11]), (Trunk, [0.0, 0.0, 1.76, 0.1, 0.08])]),
];

#[rustfmt::skip]
const SPECK: &[Part] = &[
    (Paint::Bottom, false, &[(Trunk, [0.0, 0.0, 0.0, 0.14, 0.18]), (Trunk, [0.0, 0.0, 0.85, 0.22, 0.28])]),
    (Paint::Top, false, &[(Trunk, [0.0, 0.0, 0.85, 0.25, 0.32]), (Trunk, [0.0, 0.0, 1.65, 0.22, 0.3])]),
];

pub(super) fn model(fineness: Fineness) -> (Vec<FigureVertex>, Vec<[u32; 3]>) {
    let (parts, corners) = match fineness {
        Fineness::Close => (CLOSE, 8),
        Fineness::Distant => (DISTANT, 4),
        Fineness::Speck => (SPECK, 3),
    };
    let (mut vertices, mut triangles) = (Vec::new(), Vec::new());
    for &(paint, paired, rings) in parts {
        for &side in if paired { &[1, -1][..] } else { &[0] } {
            let first = vertices.len() as u32;
            vertices.extend(loft(paint, side, rings, corners));
            let at = |ring: u32, corner: u32| first + ring * corners + corner % corners;
            let top = rings.len() as u32 - 1;
            for (ring, corner) in
                (0..top).flat_map(|ring| (0..corners).map(move |corner| (ring, corner)))
            {
                triangles.push([at(ring, corner), at(ring, corner + 1), at(ring + 1, corner + 1)]);
                triangles.push([at(ring, corner), at(ring + 1, corner + 1), at(ring + 1, corner)]);
            }
            for corner in 1..corners - 1 {
                triangles.push([at(top, 0), at(top, corner), at(top, corner + 1)]);
                if fineness == Fineness::Close {
                    triangles.push([at(0, 0), at(0, corner + 1), at(0, corner)]);
                }
            }
        }
    }
    (vertices, triangles)
}

fn loft(paint: Paint, side: i8, rings: &[Ring], corners: u32) -> Vec<FigureVertex> {
    let point = |ring: usize, angle: f32| {
        let [x, y, z, forward, sideways] = rings[ring.min(rings.len() - 1)].1;
        Vec3::new(x + forward * angle.cos(), y * f32::from(side) + sideways * angle.sin(), z)
    };
    let mut vertices = Vec::new();
    for (ring, &(joint, _)) in rings.iter().enumerate() {
        for angle in (0..corners).map(|corner| corner as f32 / corners as f32 * TAU) {
            let around = point(ring, angle + 0.1) - point(ring, angle - 0.1);
            let along = point(ring + 1, angle) - point(ring.saturating_sub(1), angle);
            // The top ring also carries the cap, so it leans upward.
            let lift = if ring + 1 == rings.len() { Vec3::Z * 0.5 } else { Vec3::ZERO };
            vertices.push(FigureVertex {
                position: point(ring, angle).to_array(),
                normal: (around.cross(along).normalize() + lift).normalize().to_array(),
                role: [joint as i8, side, paint as i8, 0],
            });
        }
    }
    vertices
}
