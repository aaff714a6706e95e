//! Hair: a shell over the skull that ends at a hairline or hangs below it.

use std::f32::consts::{PI, TAU};

use glam::{Vec3, vec3};

use super::builder::{MeshBuilder, Paint, from_front, gaussian, mix, piecewise_linear, spline};
use super::head::{CROWN, Head};
use super::presets::{Hair, Preset};
use super::skeleton::{CHEST, HEAD};
use crate::Dye;
use crate::rig::smoothstep;

/// The height of the hairline above the eyes, in metres, by the angle from the front in radians.
const HAIRLINE: &[(f32, [f32; 1])] = &[
    (0.0, [0.062]),
    (0.6, [0.06]),
    (1.0, [0.036]),
    (1.33, [-0.012]),
    (1.62, [0.014]),
    (2.0, [-0.025]),
    (2.5, [-0.062]),
    (PI, [-0.07]),
];
/// The height at which the skull is widest, in metres. Long hair hangs straight down from there.
const WIDEST_Z: f32 = 0.015;

pub(super) fn add(builder: &mut MeshBuilder, preset: &Preset) {
    let (head, style) = (Head::of(preset), preset.hair);
    let (thickness, fall) = match style {
        Hair::Curly => (0.024, None),
        Hair::Bob => (0.015, Some([-0.1, -0.105])),
        Hair::Long => (0.013, Some([-0.135, -0.25])),
        Hair::Short => (0.012, None),
        _ => (0.007, None),
    };
    let edge = |side: f32| match fall {
        Some([beside, behind]) => {
            let brow = if style == Hair::Bob { 0.036 } else { 0.068 - 0.045 * side * side };
            mix(brow, mix(beside, behind, smoothstep(1.6, 2.5, side)), smoothstep(0.78, 1.2, side))
        }
        None => spline(HAIRLINE, side)[0],
    };
    let (start, top) = if style == Hair::Fringe { (1.15, 0.055) } else { (0.0, CROWN) };
    let paint = if fall.is_some() { Paint::from(head.hair).two_sided() } else { head.hair.into() };
    builder.grid([32, if fall.is_some() { 12 } else { 10 }], paint, |round, up| {
        let angle = mix(start, TAU - start, round);
        let side = from_front(angle);
        let z = mix(edge(side), top, piecewise_linear(&[0.0, 0.16, 0.45, 0.73, 0.93, 1.0], up));
        let falls = smoothstep(0.8, 1.2, side) * f32::from(u8::from(fall.is_some()));
        let root = head.skull(z.max(-0.11), angle).lerp(head.skull(z.max(WIDEST_Z), angle), falls);
        let outward = (root - vec3(0.0, 0.0, root.z.min(WIDEST_Z))).normalize_or(Vec3::Z);

        let lock = (side * 23.0).sin() * (side * 9.0 + 1.0).cos();
        let curl = if style == Hair::Curly { (side * 11.0).sin() * (up * 19.0).sin() } else { 0.0 };
        let bald = if style == Hair::Fringe { smoothstep(1.0, 0.7, up) } else { 1.0 };
        let body = smoothstep(-0.02, 0.2, up).max(falls * 0.7)
            * mix(0.65, 1.1, smoothstep(-0.02, 0.08, z).max(falls));
        let quiff = if style == Hair::Short {
            0.008 * gaussian(side, 0.8) * gaussian(up - 0.3, 0.25)
        } else {
            0.0
        };
        let ruffle = 1.0 + (0.14 * lock + 0.2 * curl) * smoothstep(1.0, 0.7, up);
        let mut at = root.with_z(z) + outward * (0.002 + thickness * body * bald * ruffle + quiff);
        // The ends curl in toward the neck, and lie on the back.
        at.y *= 1.0 - 0.14 * falls * smoothstep(-0.04, -0.16, z);
        at.x -= 0.014 * falls * smoothstep(-0.12, -0.22, z);

        let mut vertex = head.place(at);
        let lying = smoothstep(-0.08, -0.2, z);
        vertex.bind(&[(HEAD, 1.0 - lying), (CHEST, lying)]);
        vertex.darken(0.88 + 0.12 * mix(lock, curl, curl.abs()) * smoothstep(1.0, 0.8, up));
        vertex
    });
    match style {
        Hair::Ponytail => builder.tube([8, 8], head.hair, (&[(HEAD, 1.0)], Vec3::Y), |along| {
            let back =
                0.09 + 0.06 * smoothstep(-0.1, 0.4, along) - 0.015 * smoothstep(0.5, 1.0, along);
            let at = vec3(-back, 0.0, 0.05 - 0.21 * along * along.abs().sqrt());
            let radius =
                piecewise_linear(&[0.016, 0.022, 0.028, 0.021, 0.002], along.clamp(0.0, 1.0));
            (head.place(at).position, radius)
        }),
        Hair::Bun => {
            builder.superellipsoid([10, 6], head.hair, (vec3(0.036, 0.042, 0.038), 2.0), |at| {
                head.place(at + vec3(-0.112, 0.0, 0.035))
            })
        }
        Hair::Cap => cap(builder, &head),
        _ => {}
    }
}

fn cap(builder: &mut MeshBuilder, head: &Head) {
    let at = |angle: f32, up: f32| {
        let rim = 0.028 + 0.016 * angle.cos();
        let root = head.skull(mix(rim, CROWN, piecewise_linear(&[0.0, 0.5, 0.87, 1.0], up)), angle);
        root + root.normalize() * 0.014
    };
    builder.grid([16, 6], Dye::Accent, |round, up| head.place(at(round * TAU, up)));
    builder.grid([8, 2], Paint::shaded(Dye::Accent, 0.85).two_sided(), |across, up| {
        let angle = (across * 2.0 - 1.0) * 1.15;
        let out = (1.0 - up) * (across * PI).sin().max(0.0).sqrt();
        head.place(at(angle, 0.0) + vec3(0.062, 0.0, -0.008) * out)
    });
}
