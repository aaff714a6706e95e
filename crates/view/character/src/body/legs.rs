//! The left leg, its clothing and its shoe.

use std::f32::consts::{PI, TAU};

use glam::{vec2, vec3};

use super::builder::{
    MeshBuilder, Paint, gaussian, mix, piecewise_linear, point, section, spline, superellipse,
};
use super::presets::{Legwear, Preset, Top};
use super::skeleton::{ANKLE, BALL, FOOT, KNEE, SHIN, THIGH, TOES};
use super::trunk::{self, SEAT_EASE, SEAT_Z};
use crate::rig::smoothstep;
use crate::{Dye, Kind, Vertex};

/// Cross-sections of the leg by height, in metres: the extent to the front, to the back and to each
/// side.
const SECTIONS: &[(f32, [f32; 3])] = &[
    (0.05, [0.036, 0.038, 0.03]),
    (0.13, [0.028, 0.035, 0.028]),
    (0.24, [0.035, 0.05, 0.04]),
    (0.35, [0.044, 0.068, 0.053]),
    (0.43, [0.05, 0.056, 0.05]),
    (0.5, [0.061, 0.048, 0.052]),
    (0.58, [0.069, 0.06, 0.061]),
    (0.7, [0.083, 0.08, 0.076]),
    (0.8, [0.087, 0.094, 0.084]),
];
/// Above this height, in metres, the leg's cross-section blends into half of the hips.
const FORK_Z: f32 = 0.76;
/// The height of the crotch, in metres.
const CROTCH_Z: f32 = 0.815;
/// The angle of the grid's first column, in radians inward from the front. That column meets the
/// middle of the belly.
const INNER: f32 = PI / 4.0;

/// Cross-sections of a shoe by distance ahead of the ankle, in metres: half width and height.
const SHOE: &[(f32, [f32; 2])] = &[
    (-0.068, [0.0, 0.06]),
    (-0.058, [0.026, 0.085]),
    (-0.025, [0.038, 0.098]),
    (0.025, [0.04, 0.1]),
    (0.07, [0.044, 0.072]),
    (0.125, [0.048, 0.05]),
    (0.17, [0.038, 0.042]),
    (0.194, [0.02, 0.033]),
    (0.2, [0.0, 0.022]),
];
/// The distances at which the rows of a shoe's grid are placed, in metres.
const SHOE_ROWS: [f32; 11] =
    [-0.068, -0.058, -0.03, 0.02, 0.05, 0.08, 0.11, 0.14, 0.175, 0.194, 0.2];
/// The thickness of a sole, in metres.
const SOLE_M: f32 = 0.016;

/// Returns the vertex at a height and a fraction of the way round the leg. The surface is `off`
/// metres from the skin, and its radius is at least `min_radius`.
fn surface(preset: &Preset, z: f32, round: f32, [off, min_radius]: [f32; 2]) -> Vertex {
    let slim = mix(1.0, mix(0.93, 1.02, smoothstep(0.5, 0.8, z)), preset.feminine);
    let size = slim * mix(1.0, preset.girth, smoothstep(0.1, 0.8, z));
    let extents = spline(SECTIONS, z.min(FORK_Z)).map(|it| (it * size + off).max(min_radius));
    let middle = KNEE.y + (extents[2] - 0.08).max(0.0) + 0.004 * smoothstep(0.55, 0.75, z);
    let mut position = (section(extents, round * TAU - INNER, 2.1) + vec2(0.0, middle)).extend(z);
    if z > FORK_Z {
        let seat = |angle: f32| trunk::surface(preset, SEAT_Z, angle, SEAT_EASE).position;
        let inside = (round - 0.75) * 4.0;
        let rim = if inside <= 0.0 {
            seat(round / 0.75 * PI)
        } else {
            let sag = (SEAT_Z - CROTCH_Z) * (inside * PI).sin();
            seat(PI).lerp(seat(0.0), smoothstep(0.0, 1.0, inside)) - vec3(0.0, 0.0, sag)
        };
        let fraction = (z - FORK_Z) / (SEAT_Z - FORK_Z);
        let level = position.lerp(rim, mix(fraction, fraction * fraction, 0.5));
        position = level.with_z(mix(FORK_Z, rim.z, fraction));
    }
    let (shin, foot) = (smoothstep(KNEE.z + 0.06, KNEE.z - 0.06, z), smoothstep(0.12, 0.05, z));
    let lower = [(THIGH, 1.0 - shin), (SHIN, shin - foot), (FOOT, foot)];
    let vertex = if z > FORK_Z {
        point(position, &trunk::skin_weights(position))
    } else {
        point(position, &lower)
    };
    Vertex { fabric_uv: vec2(round * 0.64, z), ..vertex }
}

pub(super) fn add(builder: &mut MeshBuilder, preset: &Preset) {
    let (wear, dye) = preset.legs;
    let (hem, fit) = match wear {
        Legwear::Trousers => (0.075, [0.007, 0.055]),
        Legwear::Slim => (0.115, [0.003, 0.039]),
        Legwear::Shorts => (0.55, [0.008, 0.073]),
        Legwear::Bare => (0.66, [0.0, 0.0]),
    };
    let (rows, count) = if hem < KNEE.z {
        (&[hem, 0.17, 0.3, 0.41, 0.49, 0.57, 0.67, FORK_Z, SEAT_Z][..], 16)
    } else {
        (&[hem, mix(hem, FORK_Z, 0.5), FORK_Z, SEAT_Z][..], 6)
    };
    builder.grid([16, count], dye, |round, up| {
        let z = piecewise_linear(rows, up);
        let gathers = (gaussian(z - 0.14, 0.09) + 0.7 * gaussian(z - 0.48, 0.1)) * fit[0] / 0.008;
        let crease = (z * 70.0 + (round * TAU + 1.0).sin() * 2.5).sin() * gathers.min(1.0);
        let mut vertex = surface(preset, z, round, fit.map(|it| it + 0.003 * crease));
        vertex.darken(mix(0.96 + 0.04 * crease, 1.0, smoothstep(0.7, SEAT_Z, z)));
        vertex
    });
    if builder.is_fine && wear != Legwear::Bare {
        builder.grid([16, 1], Paint::shaded(dye, 0.55), |round, up| {
            surface(preset, hem + 0.001, round, fit.map(|it| it * up))
        });
    }
    let skin = if wear == Legwear::Bare { Dye::Legs } else { Dye::Skin };
    let top = if wear == Legwear::Bare { hem } else { hem + 0.02 };
    builder.grid([16, ((top - 0.05) / 0.05).ceil() as u32], skin, |round, up| {
        surface(preset, mix(0.05, top, up), round, [0.0; 2])
    });
    shoe(builder, preset);
}

fn shoe(builder: &mut MeshBuilder, preset: &Preset) {
    let is_smart =
        preset.garment.is_some() || preset.top.0 == Top::Suit || preset.kind == Kind::Elderly;
    let size = vec3(mix(1.0, 0.92, preset.feminine), mix(1.0, 0.86, preset.feminine), 1.0);
    let low = if preset.legs.0 == Legwear::Bare { 0.8 } else { 1.0 };
    let place = |x: f32, y: f32, z: f32| {
        let toes = smoothstep(BALL.x - 0.025, BALL.x + 0.02, x);
        let spring = 0.008 * smoothstep(0.14, 0.2, x);
        let position = vec3(x, y, z + spring) * size + vec3(0.0, ANKLE.y, 0.0);
        point(position, &[(FOOT, 1.0 - toes), (TOES, toes)])
    };
    builder.grid([8, 10], Dye::Shoes, |over, along| {
        let x = piecewise_linear(&SHOE_ROWS, along);
        let ([half, height], arch) = (spline(SHOE, x), superellipse(over * PI, 2.5));
        place(x, arch.x * half, SOLE_M + arch.y * (height * low - SOLE_M))
    });
    let sole = Paint::own(if is_smart { 0x2a2522 } else { 0xd9d6cf });
    builder.grid([if builder.is_fine { 3 } else { 6 }, 10], sole, |under, along| {
        let x = piecewise_linear(&SHOE_ROWS, along);
        let side = piecewise_linear(&[-1.0, -1.0, 1.0, 1.0], under) * spline(SHOE, x)[0] * 1.05;
        place(x, side, piecewise_linear(&[SOLE_M + 0.001, 0.0, 0.0, SOLE_M + 0.001], under))
    });
}
