//! Walk and run cycles. The left heel strikes the ground at phase 0.

use std::f32::consts::{PI, TAU};

use glam::{Quat, Vec3, vec3};

use super::Walk;
use super::controls::{Arm, Controls, Foot};
use crate::body::skeleton::{ANKLE, BALL, HEEL};
use crate::rig::smoothstep;

/// The length of the toes, in metres.
const TOES_M: f32 = 0.075;
/// The least height of the toes above the ground in mid-swing, in metres.
const CLEARANCE_M: f32 = 0.012;

/// The parameters of a gait. Lengths are in metres for a figure of 1.75 m, and angles are in
/// radians.
pub(super) struct Style {
    pub name: &'static str,
    /// The duration of one cycle, which is two steps.
    pub seconds: f32,
    pub stride: f32,
    /// The fraction of a cycle for which a foot is on the ground.
    stance: f32,
    /// How far ahead of the hips a foot lands, as a fraction of the distance that it then moves
    /// back.
    lead: f32,
    /// The distance of each foot from the centre line.
    pub track: f32,
    /// How high the swinging foot is lifted.
    lift: f32,
    /// The angle of the toes at heel strike, and of the heel at toe-off.
    roll: [f32; 2],
    /// The mean drop of the hips, and the amplitude of their bobbing. The amplitude is negative for
    /// a run, which is lowest where a walk is highest.
    sink: [f32; 2],
    /// The lateral sway, the tilt and the twist of the hips.
    hips: [f32; 3],
    shoulders: f32,
    /// The amplitude of the arm swing, and the mean bend of the elbows.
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

    /// Returns the parameters of a walking style. The male walk rolls the shoulders and steps wide.
    /// The female walk sways the hips and steps near one line.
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

    pub fn at(&self, phase: f32) -> Controls {
        let ahead = (phase * TAU).cos();
        // This is 1 when the body passes over the left foot.
        let over = ((phase - self.stance / 2.0 + 0.03) * TAU).cos();
        let [max_displacement, tilt, twist] = self.hips;
        let arm = |forward: f32| Arm {
            swing: self.arms[0] * (forward - 0.3) + self.stoop * 0.5,
            spread: self.spread,
            bend: self.arms[1] + self.arms[0] * 0.5 * forward,
            palm: 0.25,
        };
        Controls {
            translation: vec3(
                0.0,
                max_displacement * over,
                self.sink[1] * (2.0 * over * over - 1.0) - self.sink[0],
            ),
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
        // The swing is a Hermite curve whose end tangents follow the velocity of the planted ankle.
        const STEP: f32 = 0.005;
        let (from, to, span) = (self.planted(self.stance), self.planted(0.0), 1.0 - self.stance);
        let leaving = (from.ankle - self.planted(self.stance - STEP).ankle) / STEP * span;
        let landing = (self.planted(STEP).ankle - to.ankle) / STEP * span;
        let t = (phase - self.stance) / span;
        let tangents = (leaving * 0.7 * (1.0 - t) - landing * 0.3 * t) * t * (1.0 - t);
        let lift = Vec3::Z * self.lift * (PI * t.powf(0.65)).sin().powi(2);
        let flick = 0.25 * (PI * (t * 2.5).min(1.0)).sin();
        let pitch = from.pitch + (to.pitch - from.pitch) * smoothstep(0.05, 0.95, t) + flick;
        let toes = from.toes * smoothstep(0.45, 0.0, t);
        // The tips of the toes must clear the ground as they straighten.
        let ball = Quat::from_rotation_y(pitch) * (BALL - ANKLE);
        let tip = ball + Quat::from_rotation_y(pitch - toes) * Vec3::X * TOES_M;
        let min_height = BALL.z - ball.z.min(tip.z) + CLEARANCE_M * (PI * t).sin();
        let ankle = from.ankle.lerp(to.ankle, smoothstep(0.0, 1.0, t)) + tangents + lift;
        Foot { ankle: ankle.with_z(ankle.z.max(min_height)), pitch, toes, ..from }
    }

    /// The stance phase: the foot rolls over its heel, lies flat and rolls over its ball, while it
    /// moves back with the ground.
    fn planted(&self, phase: f32) -> Foot {
        let fraction = phase / self.stance;
        let rising = ((fraction - 0.5) * 2.0).max(0.0).powf(2.2);
        let pitch = self.roll[1] * rising - self.roll[0] * smoothstep(0.22, -0.05, fraction);
        let fulcrum = if pitch < 0.0 { HEEL } else { BALL };
        let rolled = fulcrum + Quat::from_rotation_y(pitch) * (ANKLE - fulcrum);
        let ground = self.stride * self.stance * (self.lead - fraction);
        let ankle = vec3(rolled.x + ground, self.track, rolled.z);
        Foot { ankle, pitch, splay: 0.08, toes: pitch.max(0.0) }
    }
}
