//! Street furniture. Each piece stands on the origin and faces +x.

use glam::{DVec2, DVec3};

use crate::palette::Finish;
use crate::shaper::Shaper;

/// Posts start this far down, so that they also stand in a roadway or on a slope.
const FOOT: f64 = -0.2;

/// The length of one panel of a guard rail.
pub(crate) const RAIL_PANEL_M: f64 = 2.0;

/// A closed box along x: its middle in plan, its bottom, and its size.
fn slab(
    shaper: &mut Shaper,
    finish: Finish,
    [x, y, z]: [f64; 3],
    [length, width, height]: [f64; 3],
) {
    let end = |side: f64| DVec3::new(x + side * length / 2.0, y, z + height);
    shaper.beam(finish, [end(-1.0), end(1.0)], width, height);
}

fn pole(shaper: &mut Shaper, finish: Finish, height: f64) {
    shaper.lathe(finish, DVec3::ZERO, 5, &[[0.04, FOOT], [0.04, height], [0.0, height]]);
}

/// A regular polygon facing +x at a distance `x` from the pole, with its first corner at `turn` radians.
fn disc(x: f64, height: f64, radius: f64, sides: u32, turn: f64) -> Vec<DVec3> {
    let corner = |side| {
        DVec2::from_angle(turn + f64::from(side) / f64::from(sides) * std::f64::consts::TAU)
            * radius
    };
    (0..sides).map(corner).map(|corner| DVec3::new(x, corner.x, height + corner.y)).collect()
}

pub(super) fn guard_rail(shaper: &mut Shaper) {
    const HEIGHT: f64 = 1.05;
    let ends = [-0.5, 0.5].map(|side| DVec3::Y * side * RAIL_PANEL_M);
    crate::fence::railing(shaper, ends, HEIGHT, 0.2);
    for end in ends {
        slab(shaper, Finish::Iron, [0.0, end.y * 0.97, FOOT], [0.05, 0.05, HEIGHT + 0.02 - FOOT]);
    }
}

pub(super) fn lamp(shaper: &mut Shaper) {
    shaper.lathe(
        Finish::Iron,
        DVec3::ZERO,
        6,
        &[[0.11, FOOT], [0.1, 0.8], [0.055, 1.0], [0.04, 3.7], [0.12, 3.85]],
    );
    shaper.lathe(Finish::Lantern, DVec3::ZERO, 4, &[[0.13, 3.85], [0.25, 4.3]]);
    shaper.lathe(
        Finish::Iron,
        DVec3::ZERO,
        4,
        &[[0.0, 4.3], [0.33, 4.3], [0.06, 4.52], [0.0, 4.7]],
    );
}

pub(super) fn bench(shaper: &mut Shaper) {
    slab(shaper, Finish::Planks, [0.04, 0.0, 0.41], [0.46, 1.8, 0.05]);
    for z in [0.55, 0.73] {
        slab(shaper, Finish::Planks, [-0.22, 0.0, z], [0.04, 1.8, 0.14]);
    }
    for y in [-0.72, 0.72] {
        slab(shaper, Finish::Iron, [0.2, y, FOOT], [0.06, 0.06, 0.41 - FOOT]);
        slab(shaper, Finish::Iron, [-0.27, y, FOOT], [0.06, 0.06, 0.85 - FOOT]);
    }
}

pub(super) fn bin(shaper: &mut Shaper) {
    shaper.lathe(
        Finish::Bronze,
        DVec3::ZERO,
        8,
        &[[0.17, FOOT], [0.21, 0.85], [0.15, 0.9], [0.0, 0.7]],
    );
}

pub(super) fn post_box(shaper: &mut Shaper) {
    shaper.lathe(
        Finish::Red,
        DVec3::ZERO,
        8,
        &[[0.24, FOOT], [0.24, 1.25], [0.28, 1.28], [0.0, 1.45]],
    );
    slab(shaper, Finish::Iron, [0.22, 0.0, 1.05], [0.04, 0.17, 0.05]);
}

pub(super) fn bollard(shaper: &mut Shaper) {
    shaper.lathe(
        Finish::Iron,
        DVec3::ZERO,
        6,
        &[[0.09, FOOT], [0.07, 0.8], [0.09, 0.86], [0.0, 0.95]],
    );
}

pub(super) fn statue(shaper: &mut Shaper) {
    shaper.lathe(
        Finish::Kerb,
        DVec3::ZERO,
        4,
        &[
            [1.13, FOOT],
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
    shaper.lathe(Finish::Bronze, DVec3::ZERO, 8, &robe);
    shaper.beam(
        Finish::Bronze,
        [DVec3::new(0.0, -0.32, 3.95), DVec3::new(0.75, -0.45, 4.45)],
        0.14,
        0.2,
    );
}

pub(super) fn fountain(shaper: &mut Shaper) {
    shaper.lathe(
        Finish::Kerb,
        DVec3::ZERO,
        8,
        &[[2.0, FOOT], [2.0, 0.55], [1.7, 0.55], [1.7, 0.4]],
    );
    shaper.lathe(Finish::Water, DVec3::ZERO, 8, &[[1.7, 0.4], [0.0, 0.4]]);
    shaper.lathe(
        Finish::Kerb,
        DVec3::ZERO,
        10,
        &[[0.4, 0.4], [0.2, 1.25], [1.0, 1.6], [1.0, 1.7], [0.88, 1.7], [0.88, 1.64]],
    );
    shaper.lathe(Finish::Water, DVec3::ZERO, 10, &[[0.88, 1.64], [0.0, 1.64]]);
    shaper.lathe(
        Finish::Kerb,
        DVec3::ZERO,
        10,
        &[[0.18, 1.64], [0.1, 2.3], [0.48, 2.5], [0.1, 2.55], [0.0, 3.1]],
    );
}

pub(super) fn subway_entrance(shaper: &mut Shaper) {
    for y in [-0.9, 0.9] {
        slab(shaper, Finish::Masonry, [0.1, y, FOOT], [2.8, 0.2, 1.0 - FOOT]);
    }
    slab(shaper, Finish::Masonry, [-1.4, 0.0, FOOT], [0.2, 2.0, 1.0 - FOOT]);
    // The ground is closed, so the stairs are treads that fade into the dark.
    for step in 0..7u8 {
        shaper.tint = [(255.0 * 0.55f64.powi(step.into())) as u8; 3];
        slab(
            shaper,
            Finish::Concrete,
            [1.3 - f64::from(step) * 0.4, 0.0, FOOT],
            [0.4, 1.6, 0.1 - f64::from(step) * 0.012 - FOOT],
        );
    }
    shaper.tint = flaneur_asset::Vertex::UNTINTED;
    for y in [-0.9, 0.9] {
        slab(shaper, Finish::Iron, [1.35, y, 1.0], [0.08, 0.08, 1.5]);
    }
    slab(shaper, Finish::Blue, [1.35, 0.0, 2.5], [0.12, 2.0, 0.45]);
    slab(shaper, Finish::RoadPaint, [1.35, 0.0, 2.66], [0.16, 1.2, 0.13]);
}

pub(super) fn signal(shaper: &mut Shaper) {
    pole(shaper, Finish::Iron, 3.2);
    slab(shaper, Finish::Iron, [0.14, 0.0, 2.3], [0.2, 0.3, 0.9]);
    for (lens, z) in [(Finish::Red, 3.03), (Finish::Amber, 2.75), (Finish::Green, 2.47)] {
        shaper.face(lens, &disc(0.255, z, 0.1, 8, 0.0));
    }
}

/// A plate of some shape on a pole, with a smaller field of another colour or, if `bar`, a stripe.
pub(super) fn sign(shaper: &mut Shaper, [plate, field]: [Finish; 2], sides: u32, bar: bool) {
    const MIDDLE_M: f64 = 2.45;
    let radius = if sides == 3 { 0.46 } else { 0.33 };
    let turn = if sides == 3 {
        -std::f64::consts::FRAC_PI_2
    } else {
        std::f64::consts::PI / f64::from(sides)
    };
    pole(shaper, Finish::Steel, MIDDLE_M + 0.2);
    let mut outline = disc(0.05, MIDDLE_M, radius, sides, turn);
    shaper.face(plate, &outline);
    outline.reverse();
    shaper.face(Finish::Steel, &outline);
    if bar {
        slab(shaper, field, [0.06, 0.0, MIDDLE_M - 0.055], [0.015, 0.42, 0.11]);
    } else {
        shaper.face(field, &disc(0.065, MIDDLE_M, radius * 0.7, sides, turn));
    }
}
