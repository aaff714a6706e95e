//! The reference skeleton of the procedural bodies, which are all modelled 1.75 m tall and then
//! scaled.
//!
//! The `u8` constants are joint indices. Positions are in metres, for the left side in the rest
//! pose.

use glam::{Quat, Vec3, vec3};

use super::builder::mix;
use crate::Joint;

pub(crate) const ROOT: u8 = 0;
pub(crate) const PELVIS: u8 = 1;
pub(crate) const SPINE: u8 = 2;
pub(crate) const CHEST: u8 = 3;
pub(crate) const NECK: u8 = 4;
pub(crate) const HEAD: u8 = 5;
// The joints of the left side. Those of the right side follow in the same order.
pub(crate) const UPPER_ARM: u8 = 6;
pub(crate) const FOREARM: u8 = 7;
pub(crate) const HAND: u8 = 8;
pub(crate) const THIGH: u8 = 9;
pub(crate) const SHIN: u8 = 10;
pub(crate) const FOOT: u8 = 11;
pub(crate) const TOES: u8 = 12;
/// The number of joints on each side: add it to a left joint's index to get the right one's.
pub(crate) const PER_SIDE: u8 = 7;

/// The position of the hip joint.
pub(crate) const HIP: Vec3 = vec3(0.0, 0.088, 0.92);
/// The position of the knee.
pub(crate) const KNEE: Vec3 = vec3(0.0, 0.088, 0.49);
/// The position of the ankle.
pub(crate) const ANKLE: Vec3 = vec3(0.0, 0.088, 0.08);
/// The position of the ball of the foot, where it bends.
pub(crate) const BALL: Vec3 = vec3(0.125, 0.088, 0.012);
/// The position of the heel, which touches the ground first.
pub(crate) const HEEL: Vec3 = vec3(-0.055, 0.088, 0.0);
/// The distance from the shoulder to the elbow.
pub(super) const ELBOW_M: f32 = 0.285;
/// The distance from the shoulder to the wrist.
pub(super) const WRIST_M: f32 = 0.535;
/// The angle of the arms from the body in the rest pose, in radians. It is near the middle of their
/// range in all clips.
pub(crate) const ARM_SPREAD: f32 = 0.2;

pub(super) fn mirror_joint(joint: u8) -> u8 {
    match joint {
        ..UPPER_ARM => joint,
        UPPER_ARM..=TOES => joint + PER_SIDE,
        _ => joint - PER_SIDE,
    }
}

/// Returns the rest position of a point that is given relative to the left shoulder, as if the arm
/// hung straight down.
pub(super) fn on_arm(feminine: f32, from_shoulder: Vec3) -> Vec3 {
    vec3(-0.016, mix(0.176, 0.153, feminine), 1.402)
        + Quat::from_rotation_x(ARM_SPREAD) * from_shoulder
}

pub(crate) fn joints(feminine: f32) -> Vec<Joint> {
    let arm = |down: f32| on_arm(feminine, Vec3::NEG_Z * down);
    let middle = [
        ("root", None, Vec3::ZERO),
        ("pelvis", Some(ROOT), vec3(0.0, 0.0, 0.96)),
        ("spine", Some(PELVIS), vec3(-0.015, 0.0, 1.08)),
        ("chest", Some(SPINE), vec3(-0.02, 0.0, 1.25)),
        ("neck", Some(CHEST), vec3(-0.018, 0.0, 1.48)),
        ("head", Some(NECK), vec3(-0.005, 0.0, 1.57)),
    ];
    let left = [
        ("upper_arm", CHEST, arm(0.0)),
        ("forearm", UPPER_ARM, arm(ELBOW_M)),
        ("hand", FOREARM, arm(WRIST_M)),
        ("thigh", PELVIS, HIP),
        ("shin", THIGH, KNEE),
        ("foot", SHIN, ANKLE),
        ("toes", FOOT, BALL),
    ];
    let middle = middle.map(|(name, parent, pivot)| Joint { name: name.into(), parent, pivot });
    let right = left.map(|(name, parent, pivot)| Joint {
        name: format!("{name}.R"),
        parent: Some(mirror_joint(parent)),
        pivot: pivot.with_y(-pivot.y),
    });
    let left = left.map(|(name, parent, pivot)| Joint {
        name: format!("{name}.L"),
        parent: Some(parent),
        pivot,
    });
    middle.into_iter().chain(left).chain(right).collect()
}
