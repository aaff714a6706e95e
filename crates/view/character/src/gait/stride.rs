//! Walking and running. At phase 0 the left heel meets the ground.

use std::f32::consts::{PI, TAU};

use glam::{Quat, Vec3, vec3};

use super::Walk;
use super::puppet::{Arm, Foot, Puppet};
use crate::body::skeleton::{ANKLE, BALL, HEEL};
use crate::rig::ease;

const TOES_M: f32 = 0.075;
const CLEARANCE_M: f32 = 0.012;

/// Lengths are for a figure of 1.75 m, and angles are in radians.
pub(super) struct Style {
    pub name: &'static str,
    /// Of two steps.
    pub seconds: f32,
    pub stride: f32,
    /// The share of a cycle for which a foot is down.
    stance: f32,
    /// How far ahead of the hips a foot lands, as a share of the way that it then goes back.
    lead: f32,
    /// How far each foot falls from the middle line.
    pub track: f32,
    /// How high the swinging foot is lifted.
    lift: f32,
    /// How far the toes are up at landing, and the heel at leaving.
    roll: [f32; 2],
    /// The mean sinking of the hips, and how far they bob about it; less than 0 for a run, which
    /// is lowest where a walk is highest.
    sink: [f32; 2],
    /// The hips' sideways sway, their tilt and their twist.
    hips: [f32; 3],
    shoulders: f32,
    /// The arms' swing, and the elbows' mean bend.
    arms: [f32; 2],
    pub spread: f32,
    pub stoop: f32,
}

impl Style {
    const NEUTRAL: Self = Self {
        name: "neutral walk",
        seconds: 1.0,
        stride: 1.42,
        stance: 0.6,
        lead: 0.39,
        track: 0.07,
        lift: 0.035,
        roll: [0.3, 0.95],
        sink: [0.024, 0.018],
        hips: [0.018, 0.045, 0.09],
        shoulders: 0.07,
        arms: [0.28, 0.33],
        spread: 0.14,
        stoop: 0.03,
    };

    pub const RUN: Self = Self {
        name: "run",
        seconds: 0.72,
        stride: 2.2,
        stance: 0.36,
        lead: 0.33,
        track: 0.055,
        lift: 0.2,
        roll: [0.12, 0.9],
        sink: [0.045, -0.03],
        hips: [0.008, 0.05, 0.1],
        shoulders: 0.18,
        arms: [0.55, 1.65],
        spread: 0.22,
        stoop: 0.14,
    };

    /// Men roll the shoulders and step wide; women sway the hips and step near one line.
    pub fn of(walk: Walk) -> Self {
        match walk {
            Walk::Neutral => Self::NEUTRAL,
            Walk::Male => Self {
                name: "male walk",
                stride: 1.46,
                track: 0.085,
                hips: [0.022, 0.025, 0.07],
                shoulders: 0.11,
                arms: [0.3, 0.36],
                spread: 0.155,
                ..Self::NEUTRAL
            },
            Walk::Female => Self {
                name: "female walk",
                stride: 1.4,
                track: 0.05,
                hips: [0.018, 0.08, 0.13],
                shoulders: 0.045,
                arms: [0.25, 0.28],
                spread: 0.21,
                stoop: 0.0,
                ..Self::NEUTRAL
            },
            Walk::Elderly => Self {
                name: "elderly walk",
                stride: 1.16,
                stance: 0.63,
                track: 0.085,
                lift: 0.025,
                roll: [0.18, 0.7],
                sink: [0.028, 0.01],
                hips: [0.024, 0.025, 0.05],
                shoulders: 0.03,
                arms: [0.14, 0.5],
                spread: 0.2,
                stoop: 0.2,
                ..Self::NEUTRAL
            },
        }
    }

    pub fn at(&self, phase: f32) -> Puppet {
        let ahead = (phase * TAU).cos();
        // 1 while the body passes over the left foot.
        let over = ((phase - self.stance / 2.0 + 0.03) * TAU).cos();
        let [sway, tilt, twist] = self.hips;
        let arm = |forward: f32| Arm {
            swing: self.arms[0] * (forward - 0.3) + self.stoop * 0.5,
            spread: self.spread,
            bend: self.arms[1] + self.arms[0] * 0.5 * forward,
            palm: 0.25,
        };
        Puppet {
            shift: vec3(0.0, sway * over, self.sink[1] * (2.0 * over * over - 1.0) - self.sink[0]),
            pelvis: Quat::from_rotation_z(-twist * ahead)
                * Quat::from_rotation_x(tilt * ((phase - 0.17) * TAU).cos())
                * Quat::from_rotation_y(self.stoop * 0.3),
            chest: Quat::from_rotation_z(self.shoulders * ahead)
                * Quat::from_rotation_x(-0.015 * over)
                * Quat::from_rotation_y(self.stoop + 0.02),
            head: Quat::from_rotation_y(self.stoop * 0.2),
            arms: [arm(-ahead), arm(ahead)],
            feet: [self.foot(phase), self.foot((phase + 0.5).fract())],
        }
    }

    fn foot(&self, phase: f32) -> Foot {
        if phase <= self.stance {
            return self.planted(phase);
        }
        // A Hermite curve leaves and lands with the speed that the planted ankle has there.
        const STEP: f32 = 0.005;
        let (from, to, span) = (self.planted(self.stance), self.planted(0.0), 1.0 - self.stance);
        let leaving = (from.ankle - self.planted(self.stance - STEP).ankle) / STEP * span;
        let landing = (self.planted(STEP).ankle - to.ankle) / STEP * span;
        let t = (phase - self.stance) / span;
        let tangents = (leaving * 0.7 * (1.0 - t) - landing * 0.3 * t) * t * (1.0 - t);
        let lift = Vec3::Z * self.lift * (PI * t.powf(0.65)).sin().powi(2);
        let flick = 0.25 * (PI * (t * 2.5).min(1.0)).sin();
        let pitch = from.pitch + (to.pitch - from.pitch) * ease(0.05, 0.95, t) + flick;
        let toes = from.toes * ease(0.45, 0.0, t);
        // The tips of the toes must clear the ground as they straighten.
        let ball = Quat::from_rotation_y(pitch) * (BALL - ANKLE);
        let tip = ball + Quat::from_rotation_y(pitch - toes) * Vec3::X * TOES_M;
        let least = BALL.z - ball.z.min(tip.z) + CLEARANCE_M * (PI * t).sin();
        let ankle = from.ankle.lerp(to.ankle, ease(0.0, 1.0, t)) + tangents + lift;
        Foot { ankle: ankle.with_z(ankle.z.max(least)), pitch, toes, ..from }
    }

    /// The foot rolls over its heel, lies flat, and rolls over its ball, while the ground goes by.
    fn planted(&self, phase: f32) -> Foot {
        let share = phase / self.stance;
        let rising = ((share - 0.5) * 2.0).max(0.0).powf(2.2);
        let pitch = self.roll[1] * rising - self.roll[0] * ease(0.22, -0.05, share);
        let fulcrum = if pitch < 0.0 { HEEL } else { BALL };
        let rolled = fulcrum + Quat::from_rotation_y(pitch) * (ANKLE - fulcrum);
        let ground = self.stride * self.stance * (self.lead - share);
        let ankle = vec3(rolled.x + ground, self.track, rolled.z);
        Foot { ankle, pitch, splay: 0.08, toes: pitch.max(0.0) }
    }
}
