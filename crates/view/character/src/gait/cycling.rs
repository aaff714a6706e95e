//! Cycling clips, for a bicycle whose saddle is 0.9 m high and whose handlebar is 1.05 m high and
//! 0.32 m ahead of the origin.

use std::f32::consts::TAU;

use glam::{Quat, Vec3, vec3};

use super::controls::{Arm, Controls, Foot};
use crate::body::skeleton::{ANKLE, BALL, HIP};
use crate::{Character, Clip, Motion};

/// The position of the crank's axle, in metres.
const CRANK: Vec3 = vec3(-0.1, 0.0, 0.29);
/// The length of a crank arm, in metres.
const CRANK_ARM_M: f32 = 0.16;
/// The distance of each pedal from the bicycle's centre plane, in metres.
const PEDAL_OFFSET_M: f32 = 0.12;
/// The number of poses in one turn of the pedals.
const POSES: u8 = 24;

impl Character {
    /// Returns a built-in character posed on a bicycle, which is not included. Its walk clip is one
    /// turn of the pedals, and its idle clip has a foot on the ground.
    pub fn cyclist(name: &str) -> Option<Self> {
        let preset = crate::body::PRESETS.iter().find(|preset| preset.name == name)?;
        let mut rider = preset.unscaled();
        let revolution = (0..POSES).map(|it| pedalling(f32::from(it) / f32::from(POSES)));
        rider.clips = vec![
            Clip::new(Motion::Idle, "waiting", 1.0, vec![waiting().pose(&rider.joints)]),
            Clip::new(
                Motion::Walk,
                "pedalling",
                1.0,
                revolution.map(|it| it.pose(&rider.joints)).collect(),
            ),
        ];
        Some(rider)
    }

    /// The positions of a [cyclist](Self::cyclist)'s left and right pedals at a phase.
    pub fn pedals(phase: f32) -> [Vec3; 2] {
        let (sin, cos) = (phase * TAU).sin_cos();
        let arm = vec3(-cos * CRANK_ARM_M, PEDAL_OFFSET_M, sin * CRANK_ARM_M);
        [CRANK + arm, CRANK - arm]
    }
}

fn on_pedal(pedal: Vec3) -> Foot {
    const PITCH: f32 = 0.25;
    let sole = Quat::from_rotation_y(PITCH) * (BALL.with_z(0.0) - ANKLE);
    Foot { ankle: pedal.with_y(PEDAL_OFFSET_M) - sole, pitch: PITCH, splay: 0.05, toes: PITCH }
}

fn pedalling(phase: f32) -> Controls {
    Controls {
        translation: vec3(-0.27, 0.0, 1.0 - HIP.z),
        pelvis: Quat::from_rotation_y(0.25),
        chest: Quat::from_rotation_y(0.45),
        head: Quat::from_rotation_y(0.05),
        arms: [Arm { swing: 1.1, spread: 0.16, bend: 0.42, palm: 1.4 }; 2],
        feet: Character::pedals(phase).map(on_pedal),
    }
}

fn waiting() -> Controls {
    Controls {
        translation: vec3(-0.1, 0.03, -0.02),
        pelvis: Quat::from_rotation_y(0.05),
        chest: Quat::from_rotation_y(0.15),
        head: Quat::IDENTITY,
        arms: [Arm { swing: 0.55, spread: 0.14, bend: 0.85, palm: 1.4 }; 2],
        feet: [Foot::flat(vec3(-0.1, 0.24, ANKLE.z), 0.2), on_pedal(Character::pedals(0.0)[1])],
    }
}
