//! The left arm, its sleeve and its hand.

use std::f32::consts::TAU;

use glam::{Vec3, vec2, vec3};

use super::builder::{
    MeshBuilder, Paint, gaussian, mix, piecewise_linear, point, spline, superellipse,
};
use super::presets::{Preset, Top};
use super::skeleton::{CHEST, ELBOW_M, FOREARM, HAND, UPPER_ARM, WRIST_M, on_arm};
use crate::rig::smoothstep;
use crate::{Dye, Pattern, Vertex};

/// Cross-sections of the arm by distance from the shoulder, in metres: half depth, half width, and
/// the offset of the centre toward the body.
const SECTIONS: &[(f32, [f32; 3])] = &[
    (-0.042, [0.012, 0.008, 0.03]),
    (-0.032, [0.036, 0.032, 0.017]),
    (-0.008, [0.051, 0.046, 0.006]),
    (0.04, [0.055, 0.048, 0.001]),
    (0.12, [0.05, 0.042, 0.0]),
    (0.2, [0.046, 0.039, 0.0]),
    (0.28, [0.038, 0.037, 0.0]),
    (0.34, [0.042, 0.037, 0.0]),
    (0.44, [0.032, 0.027, 0.0]),
    (0.525, [0.026, 0.019, 0.0]),
    (0.56, [0.03, 0.017, 0.0]),
];
/// Each finger's offset across the hand and its length, in metres.
const FINGERS: [(f32, f32); 4] = [(0.029, 0.078), (0.01, 0.086), (-0.009, 0.08), (-0.027, 0.064)];

fn surface(preset: &Preset, down: f32, angle: f32, off: f32) -> Vertex {
    let [depth, width, inward] = spline(SECTIONS, down);
    let size = mix(1.0, 0.85, preset.feminine) * mix(preset.girth, 1.0, smoothstep(0.3, 0.5, down));
    let level = superellipse(angle, 2.0) * (vec2(depth, width) * size + off);
    let body = smoothstep(0.05, -0.06, down + level.y * 0.5) * 0.7;
    let forearm = smoothstep(ELBOW_M - 0.05, ELBOW_M + 0.05, down);
    let hand = smoothstep(WRIST_M - 0.02, WRIST_M + 0.02, down);
    let influences =
        [(CHEST, body), (UPPER_ARM, 1.0 - body - forearm), (FOREARM, forearm - hand), (HAND, hand)];
    let rise = off * smoothstep(0.02, -0.04, down);
    let position = on_arm(preset.feminine, vec3(level.x, level.y - inward, rise - down));
    Vertex {
        fabric_uv: vec2(angle / TAU * Pattern::REPEAT, 1.4 - down),
        ..point(position, &influences)
    }
}

pub(super) fn add(builder: &mut MeshBuilder, preset: &Preset) {
    let (end, (top, dye)) = (preset.sleeves, preset.top);
    let loose = match top {
        Top::Fitted => 0.003,
        Top::TShirt | Top::Jumper => 0.007,
        _ => 0.011,
    };
    let off = |down: f32| {
        let cuff = if top == Top::Jumper { smoothstep(0.47, 0.52, down) } else { 0.0 };
        loose * mix(0.5, 1.2, smoothstep(0.0, 0.3, down)) * (1.0 - 0.6 * cuff)
    };
    let rows = [end, end * 0.8, end * 0.62, end * 0.47, end * 0.27, end * 0.05, -0.02, -0.042];
    builder.grid([12, if end > ELBOW_M { 14 } else { 8 }], dye, |round, up| {
        let down = piecewise_linear(&rows, up);
        let crease = (down * 95.0 + (round * TAU).sin() * 2.0).sin() * gaussian(down - 0.33, 0.14);
        let mut vertex = surface(preset, down, round * TAU, off(down) * (1.0 + 0.3 * crease));
        vertex.darken(0.96 + 0.04 * crease);
        vertex
    });
    if builder.is_fine {
        builder.grid([12, 1], Paint::shaded(dye, 0.6), |round, up| {
            surface(preset, end - 0.001, round * TAU, off(end) * up)
        });
    }
    let bare = ((0.56 - end) / 0.04).ceil() as u32 + 1;
    builder.grid([12, bare], Dye::Skin, |round, up| {
        surface(preset, mix(0.555, end - 0.015, up), round * TAU, 0.0)
    });
    hand(builder, preset);
}

/// Adds a relaxed hand, with the palm toward the thigh.
fn hand(builder: &mut MeshBuilder, preset: &Preset) {
    /// Cross-sections of the palm by distance from the wrist, in metres: half breadth and half
    /// thickness.
    const PALM: &[(f32, [f32; 2])] = &[
        (0.0, [0.024, 0.016]),
        (0.035, [0.037, 0.018]),
        (0.075, [0.041, 0.015]),
        (0.097, [0.039, 0.011]),
        (0.16, [0.028, 0.008]),
    ];
    let size = mix(1.0, 0.89, preset.feminine);
    let place = |at: Vec3| on_arm(preset.feminine, at * size - Vec3::Z * WRIST_M);
    let weights: &[(u8, f32)] = &[(HAND, 1.0)];
    // The coarse mesh has no fingers, so its palm is extended like a mitten.
    let length = if builder.is_fine { 0.1 } else { 0.165 };
    builder.grid([10, 5], Dye::Skin, |round, up| {
        let down = length * piecewise_linear(&[1.0, 0.92, 0.72, 0.45, 0.2, 0.0], up);
        let level = superellipse(round * TAU, 2.6) * glam::Vec2::from(spline(PALM, down));
        let level = level * if up == 0.0 { vec2(0.9, 0.0) } else { glam::Vec2::ONE };
        point(place(vec3(level.x, level.y - (down - 0.09).max(0.0) * 0.4, -down)), weights)
    });
    if !builder.is_fine {
        return;
    }
    let taper =
        |along: f32| piecewise_linear(&[1.05, 1.0, 0.92, 0.8, 0.0], along.clamp(0.0, 1.0)) * size;
    let extension = |along: f32| piecewise_linear(&[0.0, 0.4, 0.7, 0.94, 1.0], along.max(0.0));
    for (across, length) in FINGERS {
        builder.tube([5, 4], Dye::Skin, (weights, Vec3::X), |along| {
            let (out, curl) = (extension(along) * length, extension(along).powi(2) * length * 0.45);
            (place(vec3(across, 0.001 - curl, -0.088 - out * 0.9)), 0.0102 * taper(along))
        });
    }
    builder.tube([6, 4], Dye::Skin, (weights, Vec3::Y), |along| {
        let out = extension(along);
        let at =
            vec3(0.018 + 0.06 * out - 0.028 * out * out, -0.005 - 0.02 * out, -0.022 - 0.088 * out);
        (place(at), mix(0.016, 0.011, out) * taper(along))
    });
}
