//! Procedural animation clips. The paths of the feet are defined first, so that a planted foot does
//! not slide. Inverse kinematics then poses the legs.

mod controls;
mod cycling;
mod stride;

use std::f32::consts::TAU;

use controls::{Arm, Controls, Foot};
use glam::{Quat, Vec3, vec3};
use stride::Style;

use crate::body::skeleton::{ANKLE, HIP};
use crate::clip::{POSE_RATE, frame_count};
use crate::{Clip, Joint, Kind, Motion};

/// The duration of an idle or sitting clip, in seconds: slow breaths and a glance to each side.
const REST_S: f32 = 6.0;
/// The poses per second of those clips. They are slow, so few are needed.
const REST_RATE: f32 = 5.0;
/// The height of a seat, in metres.
const SEAT_M: f32 = 0.45;
/// The height of the hip joints above a seat, in metres.
const SEATED_HIP_M: f32 = 0.1;
/// The distance that one push moves a wheelchair, in metres.
const PUSH_M: f32 = 1.2;

/// A walking style. McDonnell found that a walk of the other sex makes a figure ambiguous, and that
/// a neutral one suits any figure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Walk {
    Male,
    Female,
    Neutral,
    Elderly,
}

/// Returns the idle, walk, run and sit clips for the reference skeleton. `scale` is the factor by
/// which the body will be scaled. It is needed because a seat's height does not scale.
pub(crate) fn clips(joints: &[Joint], walk: Walk, kind: Kind, scale: f32) -> Vec<Clip> {
    let clip =
        |motion: Motion, source: &str, seconds: f32, stride, at: &dyn Fn(f32) -> Controls| {
            let count = frame_count(seconds, if motion.travels() { POSE_RATE } else { REST_RATE });
            let poses = (0..count).map(|frame| at(frame as f32 / count as f32).pose(joints));
            Clip { stride, ..Clip::new(motion, source, seconds, poses.collect()) }
        };
    if kind == Kind::Wheelchair {
        return vec![
            clip(Motion::Idle, "at rest", REST_S, 0.0, &|phase| wheeling(0.0, phase)),
            clip(Motion::Walk, "pushing", 1.0, PUSH_M, &|phase| wheeling(phase, 0.0)),
        ];
    }
    let style = Style::of(walk);
    let travel = |motion, style: &Style| {
        clip(motion, style.name, style.seconds, style.stride, &|phase| style.at(phase))
    };
    let mut clips = vec![
        clip(Motion::Idle, "standing", REST_S, 0.0, &|phase| standing(&style, phase)),
        travel(Motion::Walk, &style),
        clip(Motion::Sit, "sitting", REST_S, 0.0, &|phase| sitting(phase, scale)),
    ];
    if kind != Kind::Elderly {
        clips.push(travel(Motion::Run, &Style::RUN));
    }
    clips
}

/// Breathing and looking around. The pose is symmetric at phase 0.
fn resting(phase: f32) -> Controls {
    let (slow, breath) = ((phase * TAU).sin(), (phase * TAU * 2.0).sin());
    Controls {
        chest: Quat::from_rotation_y(-0.008 * breath),
        head: Quat::from_rotation_z(0.22 * slow.powi(3)),
        ..Controls::default()
    }
}

fn standing(style: &Style, phase: f32) -> Controls {
    let rest = resting(phase);
    let foot = Foot::flat(ANKLE.with_y(style.track + 0.03), 0.12);
    Controls {
        translation: vec3(0.0, 0.008 * (phase * TAU).sin(), -0.003 - style.stoop * 0.04),
        chest: Quat::from_rotation_y(style.stoop) * rest.chest,
        arms: [Arm { swing: -0.04, spread: style.spread, bend: 0.22 + style.stoop, palm: 0.3 }; 2],
        feet: [foot; 2],
        ..rest
    }
}

fn sitting(phase: f32, scale: f32) -> Controls {
    Controls {
        translation: vec3(-0.36, 0.0, SEAT_M / scale + SEATED_HIP_M - HIP.z),
        pelvis: Quat::from_rotation_y(-0.25),
        arms: [Arm { swing: 0.2, spread: 0.06, bend: 0.8, palm: 1.2 }; 2],
        feet: [Foot::flat(vec3(0.1, 0.095, ANKLE.z.max(SEAT_M / scale - 0.4)), 0.08); 2],
        ..resting(phase)
    }
}

fn wheeling(push: f32, rest: f32) -> Controls {
    let (seated, ahead) = (sitting(rest, 1.0), (1.0 - (push * TAU).cos()) / 2.0);
    let arm = Arm { swing: -0.6 + 0.65 * ahead, spread: 0.4, bend: 1.15 - 0.7 * ahead, palm: 0.2 };
    Controls {
        translation: seated.translation + Vec3::new(0.27, 0.0, 0.02),
        chest: Quat::from_rotation_y(0.04 + 0.14 * ahead),
        arms: [arm; 2],
        feet: [Foot::flat(vec3(0.36, 0.09, ANKLE.z + 0.08), 0.0); 2],
        ..seated
    }
}
