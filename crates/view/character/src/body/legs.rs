//! The left leg, what is worn on it, and its shoe.

use std::f32::consts::{PI, TAU};

use glam::{vec2, vec3};

use super::looks::{Legwear, Look, Top};
use super::sculpt::{Paint, Sculpt, bump, curve, mix, oval, point, section, spaced};
use super::skeleton::{ANKLE, BALL, FOOT, KNEE, SHIN, THIGH, TOES};
use super::trunk::{self, SEAT_EASE, SEAT_Z};
use crate::rig::ease;
use crate::{Dye, Kind, Vertex};

/// By height: the reach ahead, behind and to each side.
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
/// Above this a leg's section turns into half of the seat.
const FORK_Z: f32 = 0.76;
const CROTCH_Z: f32 = 0.815;
/// The first column lies this far in from the front, and meets the middle of the belly.
const INNER: f32 = PI / 4.0;

/// By distance ahead of the ankle: half the width of a shoe, and its height.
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
const SHOE_ROWS: [f32; 11] =
    [-0.068, -0.058, -0.03, 0.02, 0.05, 0.08, 0.11, 0.14, 0.175, 0.194, 0.2];
const SOLE_M: f32 = 0.016;

/// The point at a height and a share of the way round. Fabric stands `off` the skin, and is never
/// narrower than `least`.
fn surface(look: &Look, z: f32, round: f32, [off, least]: [f32; 2]) -> Vertex {
    let slim = mix(1.0, mix(0.93, 1.02, ease(0.5, 0.8, z)), look.feminine);
    let size = slim * mix(1.0, look.girth, ease(0.1, 0.8, z));
    let reach = curve(SECTIONS, z.min(FORK_Z)).map(|it| (it * size + off).max(least));
    let middle = KNEE.y + (reach[2] - 0.08).max(0.0) + 0.004 * ease(0.55, 0.75, z);
    let mut position = (section(reach, round * TAU - INNER, 2.1) + vec2(0.0, middle)).extend(z);
    if z > FORK_Z {
        let seat = |angle: f32| trunk::surface(look, SEAT_Z, angle, SEAT_EASE).position;
        let inside = (round - 0.75) * 4.0;
        let rim = if inside <= 0.0 {
            seat(round / 0.75 * PI)
        } else {
            let sag = (SEAT_Z - CROTCH_Z) * (inside * PI).sin();
            seat(PI).lerp(seat(0.0), ease(0.0, 1.0, inside)) - vec3(0.0, 0.0, sag)
        };
        let share = (z - FORK_Z) / (SEAT_Z - FORK_Z);
        let level = position.lerp(rim, mix(share, share * share, 0.5));
        position = level.with_z(mix(FORK_Z, rim.z, share));
    }
    let (shin, foot) = (ease(KNEE.z + 0.06, KNEE.z - 0.06, z), ease(0.12, 0.05, z));
    let lower = [(THIGH, 1.0 - shin), (SHIN, shin - foot), (FOOT, foot)];
    let vertex =
        if z > FORK_Z { point(position, &trunk::pulls(position)) } else { point(position, &lower) };
    Vertex { weave: vec2(round * 0.64, z), ..vertex }
}

pub(super) fn add(sculpt: &mut Sculpt, look: &Look) {
    let (wear, dye) = look.legs;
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
    sculpt.sheet([16, count], dye, |round, up| {
        let z = spaced(rows, up);
        let gathers = (bump(z - 0.14, 0.09) + 0.7 * bump(z - 0.48, 0.1)) * fit[0] / 0.008;
        let crease = (z * 70.0 + (round * TAU + 1.0).sin() * 2.5).sin() * gathers.min(1.0);
        let mut vertex = surface(look, z, round, fit.map(|it| it + 0.003 * crease));
        vertex.darken(mix(0.96 + 0.04 * crease, 1.0, ease(0.7, SEAT_Z, z)));
        vertex
    });
    if sculpt.is_fine && wear != Legwear::Bare {
        sculpt.sheet([16, 1], Paint::shaded(dye, 0.55), |round, up| {
            surface(look, hem + 0.001, round, fit.map(|it| it * up))
        });
    }
    let skin = if wear == Legwear::Bare { Dye::Legs } else { Dye::Skin };
    let top = if wear == Legwear::Bare { hem } else { hem + 0.02 };
    sculpt.sheet([16, ((top - 0.05) / 0.05).ceil() as u32], skin, |round, up| {
        surface(look, mix(0.05, top, up), round, [0.0; 2])
    });
    shoe(sculpt, look);
}

fn shoe(sculpt: &mut Sculpt, look: &Look) {
    let is_smart = look.garment.is_some() || look.top.0 == Top::Suit || look.kind == Kind::Elderly;
    let size = vec3(mix(1.0, 0.92, look.feminine), mix(1.0, 0.86, look.feminine), 1.0);
    let low = if look.legs.0 == Legwear::Bare { 0.8 } else { 1.0 };
    let place = |x: f32, y: f32, z: f32| {
        let toes = ease(BALL.x - 0.025, BALL.x + 0.02, x);
        let spring = 0.008 * ease(0.14, 0.2, x);
        let position = vec3(x, y, z + spring) * size + vec3(0.0, ANKLE.y, 0.0);
        point(position, &[(FOOT, 1.0 - toes), (TOES, toes)])
    };
    sculpt.sheet([8, 10], Dye::Shoes, |over, along| {
        let x = spaced(&SHOE_ROWS, along);
        let ([half, height], arch) = (curve(SHOE, x), oval(over * PI, 2.5));
        place(x, arch.x * half, SOLE_M + arch.y * (height * low - SOLE_M))
    });
    let sole = Paint::own(if is_smart { 0x2a2522 } else { 0xd9d6cf });
    sculpt.sheet([if sculpt.is_fine { 3 } else { 6 }, 10], sole, |under, along| {
        let x = spaced(&SHOE_ROWS, along);
        let side = spaced(&[-1.0, -1.0, 1.0, 1.0], under) * curve(SHOE, x)[0] * 1.05;
        place(x, side, spaced(&[SOLE_M + 0.001, 0.0, 0.0, SOLE_M + 0.001], under))
    });
}
