//! Street furniture. Each piece stands on the origin and faces +x.

use glam::{DVec2, DVec3};

use crate::builder::MeshBuilder;
use crate::palette::Finish;

/// The height at which posts start, in metres. It is below the ground, so that no gap shows on a
/// roadway or a slope.
const BASE_M: f64 = -0.2;

/// The length of one panel of a guard rail, in metres.
pub(crate) const RAIL_PANEL_M: f64 = 2.0;

/// Builds a closed, axis-aligned box, given the centre of its base and its size.
fn cuboid(
    builder: &mut MeshBuilder,
    finish: Finish,
    [x, y, z]: [f64; 3],
    [length, width, height]: [f64; 3],
) {
    let end = |side: f64| DVec3::new(x + side * length / 2.0, y, z + height);
    builder.beam(finish, [end(-1.0), end(1.0)], width, height);
}

fn pole(builder: &mut MeshBuilder, finish: Finish, height: f64) {
    builder.lathe(finish, DVec3::ZERO, 5, &[[0.04, BASE_M], [0.04, height], [0.0, height]]);
}

/// Returns a regular polygon that faces +x, `x` metres from the pole. Its first corner is at the
/// angle `turn`, in radians.
fn disc(x: f64, height: f64, radius: f64, sides: u32, turn: f64) -> Vec<DVec3> {
    let corner = |side| {
        DVec2::from_angle(turn + f64::from(side) / f64::from(sides) * std::f64::consts::TAU)
            * radius
    };
    (0..sides).map(corner).map(|corner| DVec3::new(x, corner.x, height + corner.y)).collect()
}

pub(super) fn guard_rail(builder: &mut MeshBuilder) {
    const HEIGHT: f64 = 1.05;
    let ends = [-0.5, 0.5].map(|side| DVec3::Y * side * RAIL_PANEL_M);
    crate::fence::railing(builder, ends, HEIGHT, 0.2);
    for end in ends {
        cuboid(
            builder,
            Finish::Iron,
            [0.0, end.y * 0.97, BASE_M],
            [0.05, 0.05, HEIGHT + 0.02 - BASE_M],
        );
    }
}

pub(super) fn lamp(builder: &mut MeshBuilder) {
    builder.lathe(
        Finish::Iron,
        DVec3::ZERO,
        6,
        &[[0.11, BASE_M], [0.1, 0.8], [0.055, 1.0], [0.04, 3.7], [0.12, 3.85]],
    );
    builder.lathe(Finish::Lantern, DVec3::ZERO, 4, &[[0.13, 3.85], [0.25, 4.3]]);
    builder.lathe(
        Finish::Iron,
        DVec3::ZERO,
        4,
        &[[0.0, 4.3], [0.33, 4.3], [0.06, 4.52], [0.0, 4.7]],
    );
}

pub(super) fn bench(builder: &mut MeshBuilder) {
    cuboid(builder, Finish::Planks, [0.04, 0.0, 0.41], [0.46, 1.8, 0.05]);
    for z in [0.55, 0.73] {
        cuboid(builder, Finish::Planks, [-0.22, 0.0, z], [0.04, 1.8, 0.14]);
    }
    for y in [-0.72, 0.72] {
        cuboid(builder, Finish::Iron, [0.2, y, BASE_M], [0.06, 0.06, 0.41 - BASE_M]);
        cuboid(builder, Finish::Iron, [-0.27, y, BASE_M], [0.06, 0.06, 0.85 - BASE_M]);
    }
}

pub(super) fn bin(builder: &mut MeshBuilder) {
    builder.lathe(
        Finish::Bronze,
        DVec3::ZERO,
        8,
        &[[0.17, BASE_M], [0.21, 0.85], [0.15, 0.9], [0.0, 0.7]],
    );
}

pub(super) fn post_box(builder: &mut MeshBuilder) {
    builder.lathe(
        Finish::Red,
        DVec3::ZERO,
        8,
        &[[0.24, BASE_M], [0.24, 1.25], [0.28, 1.28], [0.0, 1.45]],
    );
    cuboid(builder, Finish::Iron, [0.22, 0.0, 1.05], [0.04, 0.17, 0.05]);
}

pub(super) fn bollard(builder: &mut MeshBuilder) {
    builder.lathe(
        Finish::Iron,
        DVec3::ZERO,
        6,
        &[[0.09, BASE_M], [0.07, 0.8], [0.09, 0.86], [0.0, 0.95]],
    );
}

pub(super) fn statue(builder: &mut MeshBuilder) {
    builder.lathe(
        Finish::Kerb,
        DVec3::ZERO,
        4,
        &[
            [1.13, BASE_M],
            [1.13, 0.35],
            [0.8, 0.4],
            [0.72, 1.9],
            [0.9, 2.0],
            [0.9, 2.15],
            [0.0, 2.15],
        ],
    );
    let robe = [
        [0.42, 2.15],
        [0.27, 3.3],
        [0.4, 3.95],
        [0.1, 4.15],
        [0.17, 4.3],
        [0.15, 4.48],
        [0.0, 4.56],
    ];
    builder.lathe(Finish::Bronze, DVec3::ZERO, 8, &robe);
    builder.beam(
        Finish::Bronze,
        [DVec3::new(0.0, -0.32, 3.95), DVec3::new(0.75, -0.45, 4.45)],
        0.14,
        0.2,
    );
}

pub(super) fn fountain(builder: &mut MeshBuilder) {
    builder.lathe(
        Finish::Kerb,
        DVec3::ZERO,
        8,
        &[[2.0, BASE_M], [2.0, 0.55], [1.7, 0.55], [1.7, 0.4]],
    );
    builder.lathe(Finish::Water, DVec3::ZERO, 8, &[[1.7, 0.4], [0.0, 0.4]]);
    builder.lathe(
        Finish::Kerb,
        DVec3::ZERO,
        10,
        &[[0.4, 0.4], [0.2, 1.25], [1.0, 1.6], [1.0, 1.7], [0.88, 1.7], [0.88, 1.64]],
    );
    builder.lathe(Finish::Water, DVec3::ZERO, 10, &[[0.88, 1.64], [0.0, 1.64]]);
    builder.lathe(
        Finish::Kerb,
        DVec3::ZERO,
        10,
        &[[0.18, 1.64], [0.1, 2.3], [0.48, 2.5], [0.1, 2.55], [0.0, 3.1]],
    );
}

pub(super) fn subway_entrance(builder: &mut MeshBuilder) {
    for y in [-0.9, 0.9] {
        cuboid(builder, Finish::Masonry, [0.1, y, BASE_M], [2.8, 0.2, 1.0 - BASE_M]);
    }
    cuboid(builder, Finish::Masonry, [-1.4, 0.0, BASE_M], [0.2, 2.0, 1.0 - BASE_M]);
    // The ground has no hole here, so the stairs are suggested by treads that get darker.
    for step in 0..7u8 {
        builder.tint = [(255.0 * 0.55f64.powi(step.into())) as u8; 3];
        cuboid(
            builder,
            Finish::Concrete,
            [1.3 - f64::from(step) * 0.4, 0.0, BASE_M],
            [0.4, 1.6, 0.1 - f64::from(step) * 0.012 - BASE_M],
        );
    }
    builder.tint = flaneur_asset::Vertex::UNTINTED;
    for y in [-0.9, 0.9] {
        cuboid(builder, Finish::Iron, [1.35, y, 1.0], [0.08, 0.08, 1.5]);
    }
    cuboid(builder, Finish::Blue, [1.35, 0.0, 2.5], [0.12, 2.0, 0.45]);
    cuboid(builder, Finish::RoadPaint, [1.35, 0.0, 2.66], [0.16, 1.2, 0.13]);
}

pub(super) fn signal(builder: &mut MeshBuilder) {
    pole(builder, Finish::Iron, 3.2);
    cuboid(builder, Finish::Iron, [0.14, 0.0, 2.3], [0.2, 0.3, 0.9]);
    for (lens, z) in [(Finish::Red, 3.03), (Finish::Amber, 2.75), (Finish::Green, 2.47)] {
        builder.face(lens, &disc(0.255, z, 0.1, 8, 0.0));
    }
}

/// Builds a sign: a plate with `sides` sides on a pole. It carries a smaller plate of the second
/// colour or, if `bar` is set, a stripe.
pub(super) fn sign(builder: &mut MeshBuilder, [plate, field]: [Finish; 2], sides: u32, bar: bool) {
    const MIDDLE_M: f64 = 2.45;
    let radius = if sides == 3 { 0.46 } else { 0.33 };
    let turn = if sides == 3 {
        -std::f64::consts::FRAC_PI_2
    } else {
        std::f64::consts::PI / f64::from(sides)
    };
    pole(builder, Finish::Steel, MIDDLE_M + 0.2);
    let mut outline = disc(0.05, MIDDLE_M, radius, sides, turn);
    builder.face(plate, &outline);
    outline.reverse();
    builder.face(Finish::Steel, &outline);
    if bar {
        cuboid(builder, field, [0.06, 0.0, MIDDLE_M - 0.055], [0.015, 0.42, 0.11]);
    } else {
        builder.face(field, &disc(0.065, MIDDLE_M, radius * 0.7, sides, turn));
    }
}
