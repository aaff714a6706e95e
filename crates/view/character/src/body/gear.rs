//! Equipment: rucksacks and wheelchairs.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3, vec3};

use super::builder::{MeshBuilder, Paint, piecewise_linear, point};
use super::presets::Preset;
use super::skeleton::{CHEST, ROOT};
use super::trunk;
use crate::Dye;

/// The colour of a tyre.
const TYRE: Paint = Paint::own(0x2a2a2c);
/// The colour of a wheelchair's frame.
const STEEL: Paint = Paint::own(0xb4b7bc);
/// The colour of a wheelchair's seat.
const CANVAS: Paint = Paint::own(0x30333b);
/// Skin weights that attach a vertex rigidly to the root.
const FIXED: &[(u8, f32)] = &[(ROOT, 1.0)];

pub(super) fn rucksack(builder: &mut MeshBuilder, preset: &Preset) {
    let carried = |centre: Vec3| move |at: Vec3| point(centre + at, &[(CHEST, 1.0)]);
    let (bag, pocket) = ((vec3(0.075, 0.135, 0.2), 3.0), (vec3(0.035, 0.1, 0.085), 3.5));
    builder.superellipsoid([12, 8], Dye::Accent, bag, carried(vec3(-0.175, 0.0, 1.23)));
    builder.superellipsoid(
        [8, 4],
        Paint::shaded(Dye::Accent, 0.8),
        pocket,
        carried(vec3(-0.245, 0.0, 1.16)),
    );
    builder.both_sides(|builder| {
        // A strap runs from under the arm, up the chest and over the shoulder.
        builder.grid([1, 12], Paint::shaded(Dye::Accent, 0.7).two_sided(), |across, along| {
            let z = piecewise_linear(&[1.17, 1.28, 1.38, 1.445, 1.462, 1.445, 1.38], along);
            let angle = piecewise_linear(&[1.05, 0.62, 0.56, 0.68, PI / 2.0, 2.45, 2.6], along);
            let mut vertex = trunk::surface(preset, z, angle, 0.018);
            vertex.position.y =
                vertex.position.y.min(0.11 + 0.04 * (1.0 - along).powi(6)) + (across - 0.5) * 0.04;
            vertex.position.z += 0.008;
            vertex
        });
    });
}

pub(super) fn wheelchair(builder: &mut MeshBuilder) {
    let fixed = |centre: Vec3| move |at: Vec3| point(centre + at, FIXED);
    builder.superellipsoid(
        [8, 4],
        CANVAS,
        (vec3(0.22, 0.22, 0.028), 6.0),
        fixed(vec3(0.04, 0.0, 0.46)),
    );
    builder.superellipsoid(
        [8, 4],
        CANVAS,
        (vec3(0.018, 0.21, 0.2), 6.0),
        fixed(vec3(-0.24, 0.0, 0.71)),
    );
    builder.superellipsoid(
        [8, 4],
        CANVAS,
        (vec3(0.1, 0.19, 0.008), 6.0),
        fixed(vec3(0.42, 0.0, 0.07)),
    );
    builder.both_sides(|builder| {
        let hub = vec3(-0.1, 0.28, 0.3);
        ring(builder, TYRE, hub, [0.284, 0.016], 24);
        ring(builder, STEEL, hub + Vec3::Y * 0.03, [0.25, 0.008], 16);
        ring(builder, TYRE, vec3(0.28, 0.22, 0.06), [0.04, 0.02], 8);
        let frame = [
            vec3(-0.36, 0.21, 0.93),
            vec3(-0.25, 0.21, 0.92),
            vec3(-0.21, 0.22, 0.44),
            vec3(0.25, 0.22, 0.45),
            vec3(0.3, 0.21, 0.1),
            vec3(0.45, 0.18, 0.075),
        ];
        frame.windows(2).for_each(|ends| rod(builder, [ends[0], ends[1]], 0.013));
        rod(builder, [hub, hub.with_y(0.0)], 0.013);
        for spoke in (0..5_u8).filter(|_| builder.is_fine).collect::<Vec<_>>() {
            let out = Vec2::from_angle(f32::from(spoke) * PI / 5.0) * 0.28;
            rod(builder, [1.0, -1.0].map(|end| hub + vec3(out.x, 0.0, out.y) * end), 0.003);
        }
    });
}

fn ring(
    builder: &mut MeshBuilder,
    paint: Paint,
    hub: Vec3,
    [radius, thickness]: [f32; 2],
    sides: u32,
) {
    builder.tube([6, sides], paint, (FIXED, Vec3::Y), |along| {
        let out = Vec2::from_angle(along * TAU) * radius;
        (hub + vec3(out.x, 0.0, out.y), thickness)
    });
}

fn rod(builder: &mut MeshBuilder, [from, to]: [Vec3; 2], radius: f32) {
    let across = (to - from).normalize().any_orthonormal_vector();
    builder.tube([6, 1], STEEL, (FIXED, across), |along| (from.lerp(to, along), radius));
}
