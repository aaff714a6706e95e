//! The trunk from the hips to the neck, and its clothing.

use std::f32::consts::{PI, TAU};

use glam::{Vec3, vec2, vec3};

use super::builder::{
    MeshBuilder, Paint, from_front, gaussian, mix, piecewise_linear, point, section, spline,
};
use super::presets::{Preset, Top};
use super::skeleton::{CHEST, HEAD, NECK, PELVIS, PER_SIDE, SPINE, THIGH};
use crate::rig::smoothstep;
use crate::{Dye, Kind, Pattern, Vertex};

/// The height at which the legs join the trunk, in metres.
pub(super) const SEAT_Z: f32 = 0.88;
/// The gap between the trousers and the skin at that height, in metres.
pub(super) const SEAT_EASE: f32 = 0.003;

/// Cross-sections of the trunk by height, in metres: the extent to the front, to the back and to
/// each side, first of a man and then of a woman.
const SECTIONS: &[(f32, [f32; 6])] = &[
    (0.86, [0.088, 0.106, 0.174, 0.082, 0.11, 0.183]),
    (0.92, [0.096, 0.12, 0.174, 0.088, 0.127, 0.184]),
    (0.98, [0.101, 0.111, 0.165, 0.092, 0.115, 0.171]),
    (1.07, [0.103, 0.09, 0.151, 0.087, 0.082, 0.138]),
    (1.15, [0.108, 0.09, 0.151, 0.085, 0.076, 0.125]),
    (1.22, [0.115, 0.1, 0.158, 0.093, 0.083, 0.132]),
    (1.29, [0.119, 0.11, 0.166, 0.098, 0.092, 0.142]),
    (1.35, [0.11, 0.115, 0.172, 0.09, 0.098, 0.149]),
    (1.4, [0.089, 0.112, 0.182, 0.071, 0.097, 0.158]),
    (1.435, [0.068, 0.1, 0.178, 0.052, 0.087, 0.154]),
    (1.462, [0.05, 0.086, 0.128, 0.038, 0.074, 0.104]),
    (1.487, [0.041, 0.072, 0.072, 0.033, 0.062, 0.056]),
    (1.51, [0.043, 0.064, 0.054, 0.036, 0.056, 0.045]),
    (1.58, [0.055, 0.06, 0.052, 0.05, 0.054, 0.045]),
];
/// The rows of a top's grid, as fractions of the way from hem to neck. They are densest at the
/// shoulders.
const ROWS: [f32; 10] = [0.0, 0.15, 0.3, 0.45, 0.58, 0.69, 0.79, 0.88, 0.945, 1.0];

/// Returns the skin weights of a point on the trunk or the upper thighs.
pub(super) fn skin_weights(at: Vec3) -> [(u8, f32); 7] {
    let legs = smoothstep(1.0, 0.79, at.z);
    let left = mix(smoothstep(-0.06, 0.06, at.y), 1.0, smoothstep(0.815, 0.77, at.z));
    let (spine, chest) = (smoothstep(1.0, 1.14, at.z), smoothstep(1.16, 1.32, at.z));
    let neck = smoothstep(1.47, 1.52, at.z) * smoothstep(0.11, 0.07, at.y.abs());
    let head = smoothstep(1.52, 1.57, at.z);
    [
        (THIGH, legs * left),
        (THIGH + PER_SIDE, legs * (1.0 - left)),
        (PELVIS, 1.0 - legs - spine),
        (SPINE, spine - chest),
        (CHEST, chest - neck),
        (NECK, neck - head),
        (HEAD, head),
    ]
}

/// Returns the vertex at a height and an angle from the front, `off` metres from the skin.
pub(super) fn surface(preset: &Preset, z: f32, angle: f32, off: f32) -> Vertex {
    let sizes = spline(SECTIONS, z);
    let girth = mix(preset.girth, 1.0, smoothstep(1.25, 1.46, z));
    let [front, back, half] = [0, 1, 2].map(|it| mix(sizes[it], sizes[it + 3], preset.feminine));
    let belly = (preset.girth - 1.0).max(0.0) * 0.2 * gaussian(z - 1.08, 0.13);
    let extents = [front * girth + belly + off, back * girth + off, half * girth + off];
    let mut level = section(extents, angle, mix(2.45, 2.0, smoothstep(1.4, 1.49, z)));
    if preset.kind != Kind::Child && level.x > 0.0 {
        let across = gaussian((level.y.abs() - 0.06).max((level.y.abs() - 0.06) * -0.45), 0.058);
        let fall = if z > 1.285 { 0.07 } else { 0.048 };
        level.x += preset.feminine * 0.036 * across * gaussian(z - 1.285, fall);
    }
    let position = level.extend(z + off * smoothstep(1.4, 1.46, z) * 0.7);
    Vertex {
        fabric_uv: vec2(angle / TAU * 3.0 * Pattern::REPEAT, z),
        ..point(position, &skin_weights(position))
    }
}

/// The cut of a top. Lengths are in metres.
struct Cut {
    hem: f32,
    /// The gap between the fabric and the skin.
    gap: f32,
    /// The depth of the neckline at the front.
    scoop: f32,
    /// The extra gap at the waist, where the fabric hangs straight.
    drape: f32,
}

impl Cut {
    fn of(top: Top) -> Self {
        let (hem, gap, scoop, drape) = match top {
            Top::TShirt => (0.93, 0.008, 0.028, 0.011),
            Top::Jumper => (0.935, 0.01, 0.024, 0.012),
            Top::Fitted => (1.0, 0.004, 0.085, 0.0),
            Top::Jacket => (0.9, 0.016, 0.012, 0.013),
            Top::Suit => (0.865, 0.014, 0.012, 0.009),
            Top::Coat => (1.0, 0.009, 0.012, 0.0),
        };
        Self { hem, gap, scoop, drape }
    }

    fn neckline(&self, angle: f32) -> f32 {
        1.488 - self.scoop * gaussian(from_front(angle), 0.85)
    }

    fn off(&self, z: f32) -> f32 {
        self.gap * mix(1.0, 0.5, smoothstep(1.38, 1.48, z)) + self.drape * gaussian(z - 1.09, 0.13)
    }

    /// Returns a vertex of the fabric, with soft folds above the hem.
    fn at(&self, preset: &Preset, z: f32, angle: f32) -> Vertex {
        let side = from_front(angle);
        let fold = (side * 7.0 + z * 16.0).sin() * (side * 3.0 - z * 23.0).sin();
        let depth =
            fold * smoothstep(1.33, 1.1, z) * smoothstep(0.0, 0.06, z - self.hem) * self.drape
                / 0.012;
        let mut vertex = surface(preset, z, angle, self.off(z) + depth * 0.004);
        vertex.darken(0.96 + 0.04 * depth.min(1.0));
        vertex
    }
}

pub(super) fn add(builder: &mut MeshBuilder, preset: &Preset) {
    let (top, dye) = preset.top;
    let cut = Cut::of(top);
    builder.grid([24, 4], preset.legs.1, |round, up| {
        let z = mix(SEAT_Z, cut.hem.max(0.97) + 0.03, up);
        surface(preset, z, round * TAU, SEAT_EASE * (1.0 - up))
    });
    builder.grid([24, 6], Dye::Skin, |round, up| {
        let low = cut.neckline(round * TAU) - 0.012;
        surface(
            preset,
            piecewise_linear(&[low, mix(low, 1.5, 0.55), 1.505, 1.58], up),
            round * TAU,
            0.0,
        )
    });

    let gap = |z: f32| opening(top, z);
    builder.grid([24, 18], dye, |round, up| {
        let z = mix(cut.hem, cut.neckline(round * TAU), piecewise_linear(&ROWS, up));
        cut.at(preset, z, mix(gap(z), TAU - gap(z), round))
    });
    if builder.is_fine {
        // Turn the hem inward, so that the fabric appears to have a thickness.
        builder.grid([24, 1], Paint::shaded(dye, 0.6), |round, up| {
            let angle = mix(gap(cut.hem), TAU - gap(cut.hem), round);
            surface(preset, cut.hem + 0.001, angle, cut.off(cut.hem) * up)
        });
    }
    match top {
        Top::Jacket | Top::Suit | Top::Coat => front(builder, preset, &cut),
        _ if builder.is_fine => builder.grid([24, 2], Paint::shaded(dye, 0.82), |round, up| {
            let z = cut.neckline(round * TAU) + piecewise_linear(&[-0.009, 0.002, 0.003], up);
            surface(preset, z, round * TAU, piecewise_linear(&[cut.off(z) + 0.002, 0.007, 0.0], up))
        }),
        _ => {}
    }
}

/// Returns half the angle, in radians, that a jacket or coat leaves open at the front.
fn opening(top: Top, z: f32) -> f32 {
    let neck = 0.5 * smoothstep(1.42, 1.49, z);
    match top {
        Top::Jacket => 0.27 + 0.14 * smoothstep(1.2, 1.42, z) + neck,
        Top::Suit => (z - 1.13).max(0.0) * 1.25 + (1.02 - z).max(0.0) * 1.6 + neck,
        Top::Coat => (z - 1.25).max(0.0) * 2.0 + neck,
        _ => 0.0,
    }
}

/// Adds the shirt that shows in the opening, and the lapels, collar, buttons and tie.
fn front(builder: &mut MeshBuilder, preset: &Preset, cut: &Cut) {
    let (top, dye) = preset.top;
    let (gap, under) = (|z| opening(top, z), if top == Top::Suit { Dye::Shirt } else { Dye::Top });
    builder.grid([6, 12], under, |across, up| {
        let z = mix(cut.hem.max(0.96), 1.485, up);
        surface(preset, z, (across * 2.0 - 1.0) * (gap(z) + 0.25), 0.004)
    });
    builder.grid([16, 2], Paint::shaded(dye, 0.9).two_sided(), |round, up| {
        let angle = mix(0.8, TAU - 0.8, round);
        let z =
            piecewise_linear(&[1.472, 1.502, 1.505], up) - 0.014 * gaussian(from_front(angle), 1.1);
        surface(preset, z, angle, piecewise_linear(&[0.012, 0.016, 0.004], up))
    });
    if !builder.is_fine {
        return;
    }
    let foot = if top == Top::Coat { 1.24 } else { 1.12 };
    builder.both_sides(|builder| {
        builder.grid([2, 10], Paint::shaded(dye, 0.86), |across, up| {
            let z = mix(foot, 1.472, up);
            let width = piecewise_linear(&[0.03, 0.14, 0.25, 0.34, 0.36, 0.2], up);
            let off = cut.off(z) + piecewise_linear(&[-0.008, 0.007, 0.005], across);
            surface(preset, z, gap(z) + piecewise_linear(&[-0.01, 0.02, width], across), off)
        });
    });
    if top == Top::Suit {
        builder.grid([2, 8], Dye::Accent, |across, up| {
            let width = piecewise_linear(&[0.14, 0.14, 0.12, 0.09, 0.17], up);
            let off = 0.007 + 0.003 * (across * PI).sin();
            surface(preset, mix(1.15, 1.478, up), (across * 2.0 - 1.0) * width, off)
        });
        builder.grid([16, 1], Paint::from(Dye::Shirt).two_sided(), |round, up| {
            let angle = mix(0.12 + 0.3 * (1.0 - up), TAU - 0.12 - 0.3 * (1.0 - up), round);
            let z = mix(1.485, 1.516, up) - 0.026 * gaussian(from_front(angle), 1.0);
            surface(preset, z, angle, mix(0.009, 0.005, up))
        });
    }
    let buttons: &[f32] = match top {
        Top::Suit => &[1.04, 1.115],
        Top::Coat => &[1.22],
        _ => &[],
    };
    for &z in buttons {
        let centre = cut.at(preset, z, 0.0).position;
        let shape = (vec3(0.005, 0.009, 0.009), 2.0);
        builder.superellipsoid([6, 2], Paint::own(0x201c1a), shape, |at| {
            point(centre + at, &skin_weights(centre))
        });
    }
}
