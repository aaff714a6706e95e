//! Riding a bicycle whose saddle is 0.9 m high and whose handlebar is 0.32 m ahead, at 1.05 m.

use std::f32::consts::TAU;

use glam::{Quat, Vec3, vec3};

use super::puppet::{Arm, Foot, Puppet};
use crate::body::skeleton::{ANKLE, BALL, HIP};
use crate::{Character, Clip, Motion};

const CRANK: Vec3 = vec3(-0.1, 0.0, 0.29);
const CRANK_ARM_M: f32 = 0.16;
/// How far each pedal is from the middle plane.
const TREAD_M: f32 = 0.12;
const POSES: u8 = 24;

impl Character {
    /// One of the generated people on a bicycle, which is not included. Their walk is one turn of
    /// the pedals, and when idle they have a foot on the ground.
    pub fn cyclist(name: &str) -> Option<Self> {
        let look = crate::body::LOOKS.iter().find(|look| look.name == name)?;
        let mut rider = look.unscaled();
        let turn = (0..POSES).map(|it| pedalling(f32::from(it) / f32::from(POSES)));
        rider.clips = vec![
            Clip::new(Motion::Idle, "waiting", 1.0, vec![waiting().pose(&rider.joints)]),
            Clip::new(
                Motion::Walk,
                "pedalling",
                1.0,
                turn.map(|it| it.pose(&rider.joints)).collect(),
            ),
        ];
        Some(rider)
    }

    /// Where a [cyclist](Self::cyclist)'s left and right pedals are at a phase.
    pub fn pedals(phase: f32) -> [Vec3; 2] {
        let (sin, cos) = (phase * TAU).sin_cos();
        let arm = vec3(-cos * CRANK_ARM_M, TREAD_M, sin * CRANK_ARM_M);
        [CRANK + arm, CRANK - arm]
    }
}

fn on_pedal(pedal: Vec3) -> Foot {
    const PITCH: f32 = 0.25;
    let sole = Quat::from_rotation_y(PITCH) * (BALL.with_z(0.0) - ANKLE);
    Foot { ankle: pedal.with_y(TREAD_M) - sole, pitch: PITCH, splay: 0.05, toes: PITCH }
}

fn pedalling(phase: f32) -> Puppet {
    Puppet {
        shift: vec3(-0.27, 0.0, 1.0 - HIP.z),
        pelvis: Quat::from_rotation_y(0.25),
        chest: Quat::from_rotation_y(0.45),
        head: Quat::from_rotation_y(0.05),
        arms: [Arm { swing: 1.1, spread: 0.16, bend: 0.42, palm: 1.4 }; 2],
        feet: Character::pedals(phase).map(on_pedal),
    }
}

fn waiting() -> Puppet {
    Puppet {
        shift: vec3(-0.1, 0.03, -0.02),
        pelvis: Quat::from_rotation_y(0.05),
        chest: Quat::from_rotation_y(0.15),
        head: Quat::IDENTITY,
        arms: [Arm { swing: 0.55, spread: 0.14, bend: 0.85, palm: 1.4 }; 2],
        feet: [Foot::flat(vec3(-0.1, 0.24, ANKLE.z), 0.2), on_pedal(Character::pedals(0.0)[1])],
    }
}
