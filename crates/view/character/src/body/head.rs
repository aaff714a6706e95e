//! The head and the face. Coordinates are in metres from the point between the ears, at eye level.

use std::f32::consts::{PI, TAU};

use glam::{Quat, Vec2, Vec3, vec2, vec3};

use super::builder::{
    MeshBuilder, Paint, from_front, gaussian, mix, piecewise_linear, point, section, spline,
};
use super::presets::Preset;
use super::skeleton::HEAD;
use crate::rig::smoothstep;
use crate::{Dye, Kind, Vertex};

/// The height of the top of the head.
pub(super) const CROWN: f32 = 0.112;
/// The height of the bottom of the chin.
const CHIN: f32 = -0.118;
/// The exponent of the superellipse that forms each cross-section.
const SQUARENESS: f32 = 2.25;
/// Cross-sections of the head by height: the extent to the front, to the back and to each side.
const SECTIONS: &[(f32, [f32; 3])] = &[
    (CHIN, [0.066, -0.05, 0.004]),
    (-0.112, [0.086, -0.015, 0.03]),
    (-0.096, [0.092, 0.025, 0.05]),
    (-0.07, [0.094, 0.055, 0.063]),
    (-0.04, [0.095, 0.076, 0.071]),
    (-0.01, [0.091, 0.093, 0.075]),
    (0.02, [0.094, 0.101, 0.077]),
    (0.05, [0.09, 0.1, 0.076]),
    (0.08, [0.074, 0.085, 0.064]),
    (0.1, [0.048, 0.059, 0.043]),
    (0.109, [0.02, 0.032, 0.021]),
    (CROWN, [-0.006, 0.006, 0.0]),
];
/// The heights at which the rows of the head's grid are placed.
const ROWS: [f32; 10] = [CHIN, -0.106, -0.08, -0.052, -0.024, 0.0, 0.024, 0.06, 0.097, CROWN];
/// The lateral offset and the height of the left eye.
const EYE: Vec2 = vec2(0.032, 0.0);
/// The height of the mouth.
const MOUTH_Z: f32 = -0.067;

pub(super) struct Head {
    scale: f32,
    /// How much narrower the jaw is than a man's, from 0 to 1.
    soft: f32,
    pub hair: Dye,
}

impl Head {
    pub fn of(preset: &Preset) -> Self {
        let is_child = preset.kind == Kind::Child;
        Self {
            scale: if is_child { 1.3 } else { 1.03 },
            soft: if is_child { 0.8 } else { preset.feminine },
            hair: if preset.kind == Kind::Elderly { Dye::GreyHair } else { Dye::Hair },
        }
    }

    /// The height of the whole figure.
    pub fn crown(&self) -> f32 {
        self.place(Vec3::Z * CROWN).position.z
    }

    pub fn place(&self, at: Vec3) -> Vertex {
        point(vec3(0.008, 0.0, 1.512) + (at - Vec3::Z * CHIN) * self.scale, &[(HEAD, 1.0)])
    }

    fn extents(&self, z: f32) -> [f32; 3] {
        let [front, back, half] = spline(SECTIONS, z);
        [front, back, half * (1.0 - self.soft * (0.03 + 0.11 * smoothstep(-0.03, -0.11, z)))]
    }

    /// Returns the point of the skull at a height and an angle from the front.
    pub fn skull(&self, z: f32, angle: f32) -> Vec3 {
        let level = section(self.extents(z), angle, SQUARENESS);
        (level + Vec2::X * relief(level.y, z) * smoothstep(0.0, 0.05, level.x)).extend(z)
    }

    /// Projects a point of the front view onto the face, and moves it `raised` metres forward.
    fn face(&self, at: Vec2, raised: f32) -> Vertex {
        let [front, back, half] = self.extents(at.y);
        let ahead = (1.0 - (at.x / half).abs().powf(SQUARENESS)).max(0.0).powf(SQUARENESS.recip());
        let x = (front - back + (front + back) * ahead) / 2.0 + relief(at.x, at.y);
        self.place(vec3(x + raised, at.x, at.y))
    }

    /// Adds a lens shape to the face. `arch` gives how far its lower and upper edges bow upward.
    fn lens(
        &self,
        builder: &mut MeshBuilder,
        paint: Paint,
        [from, to]: [Vec2; 2],
        arch: [f32; 2],
        raised: f32,
    ) {
        builder.grid([6, 1], paint, |across, up| {
            let along = (1.0 - (across * PI).cos()) / 2.0;
            let bow = (across * PI).sin().max(0.0).powf(1.3) * mix(arch[0], arch[1], up);
            self.face(from.lerp(to, along) + Vec2::Y * bow, raised)
        });
    }
}

/// The forward displacement that forms the eye sockets, the cheeks and the mouth.
fn relief(y: f32, z: f32) -> f32 {
    let at = vec2(y.abs(), z);
    let mound = |centre: Vec2, size: Vec2| gaussian(((at - centre) / size).length(), 1.0);
    0.004 * mound(vec2(0.045, -0.032), vec2(0.025, 0.02))
        + 0.004 * mound(vec2(0.0, MOUTH_Z), vec2(0.026, 0.018))
        - 0.005 * mound(EYE, vec2(0.024, 0.016))
}

pub(super) fn add(builder: &mut MeshBuilder, preset: &Preset) {
    let head = Head::of(preset);
    builder.grid([24, 18], Dye::Skin, |round, up| {
        // Space the columns more closely at the front.
        let angle = round * TAU - 0.42 * (round * TAU).sin();
        let at = head.skull(piecewise_linear(&ROWS, up), angle);
        let socket = gaussian(((vec2(at.y.abs(), at.z) - EYE) / vec2(0.024, 0.014)).length(), 1.0);
        let mut vertex = head.place(at);
        vertex.darken(1.0 - 0.13 * socket * smoothstep(1.3, 1.0, from_front(angle)));
        vertex
    });
    if preset.has_beard {
        builder.grid([16, 4], Paint::shaded(head.hair, 1.0), |round, up| {
            let angle = (round * 2.0 - 1.0) * 1.5;
            let edge = spline(
                &[(0.0, [-0.08]), (0.3, [-0.076]), (0.6, [-0.052]), (1.5, [-0.012])],
                angle.abs(),
            );
            let at = head.skull(mix(CHIN, edge[0], up * up), angle);
            head.place(at + (at - vec3(0.03, 0.0, -0.05)).normalize() * mix(0.007, 0.002, up))
        });
    }
    if builder.is_fine {
        nose(builder, &head);
        mouth(builder, &head, preset);
        builder.both_sides(|builder| {
            eye(builder, &head);
            let tilt = Quat::from_rotation_z(-0.35) * Quat::from_rotation_y(-0.2);
            let shape = (vec3(0.015, 0.006, 0.027), 2.2);
            builder.superellipsoid([8, 4], Paint::shaded(Dye::Skin, 0.95), shape, |at| {
                head.place(vec3(-0.008, head.extents(-0.015)[2] + 0.003, -0.015) + tilt * at)
            });
        });
    }
}

fn nose(builder: &mut MeshBuilder, head: &Head) {
    /// The rows of the nose: height, half width, projection and shade.
    const ROWS: [[f32; 4]; 6] = [
        [-0.047, 0.011, 0.0, 0.6],
        [-0.043, 0.018, 0.015, 0.85],
        [-0.035, 0.018, 0.022, 1.0],
        [-0.02, 0.013, 0.016, 1.0],
        [-0.002, 0.01, 0.007, 1.0],
        [0.016, 0.012, 0.0, 1.0],
    ];
    let size = mix(1.0, 0.84, head.soft);
    builder.grid([6, 5], Dye::Skin, |across, up| {
        let [z, half, out, shade] = ROWS[(up * 5.0).round() as usize];
        let side = across * 2.0 - 1.0;
        let rise = (side * PI / 2.0).cos().max(0.0).powf(0.9);
        let mut vertex = head.face(vec2(side * half * size, z), out * size * rise - 0.001);
        vertex.darken(shade);
        vertex
    });
}

fn mouth(builder: &mut MeshBuilder, head: &Head, preset: &Preset) {
    let corners = [-1.0, 1.0].map(|side| vec2(side * 0.023, MOUTH_Z + 0.0015));
    let full = mix(0.8, 1.1, preset.feminine);
    head.lens(builder, Dye::Lips.into(), corners, [-0.0095 * full, -0.002], 0.002);
    head.lens(builder, Paint::shaded(Dye::Lips, 0.9), corners, [-0.002, 0.0042 * full], 0.002);
    head.lens(builder, Paint::shaded(Dye::Lips, 0.45), corners, [-0.003, -0.0012], 0.0027);
    if preset.has_beard {
        let ends = [-1.0, 1.0].map(|side| vec2(side * 0.032, MOUTH_Z - 0.004));
        head.lens(builder, head.hair.into(), ends, [0.0105, 0.021], 0.003);
    }
}

fn eye(builder: &mut MeshBuilder, head: &Head) {
    let corners = [EYE + vec2(-0.0145, -0.001), EYE + vec2(0.0145, 0.0005)];
    head.lens(builder, Paint::own(0xdcd6cf), corners, [-0.0045, 0.0058], 0.0022);
    builder.grid([8, 1], Paint::own(0x33271f), |round, up| {
        let out = Vec2::from_angle(round * TAU) * vec2(0.0062, 0.0054) * (1.0 - up);
        head.face(EYE + vec2(-0.0005, 0.0006) + out, 0.003)
    });
    let lashes = [corners[0], corners[1] + vec2(0.002, 0.0)];
    head.lens(builder, Paint::own(0x2b211d), lashes, [0.0048, 0.007 + 0.001 * head.soft], 0.0036);
    let brow = [EYE + vec2(-0.019, 0.016), EYE + vec2(0.023, 0.015)];
    let thick = mix(0.0085, 0.0078, head.soft);
    head.lens(
        builder,
        Paint::shaded(head.hair, 0.85),
        brow,
        [0.001 + 0.002 * head.soft, thick],
        0.002,
    );
}
