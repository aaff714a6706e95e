//! Looping animations.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::rig::blend;
use crate::{Pose, Turn};

/// Poses a second, above which McDonnell's viewers saw no gain in near figures.
pub(crate) const POSE_RATE: f32 = 30.0;

/// What a crowd does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Motion {
    /// Standing.
    Idle,
    /// Walking.
    Walk,
    /// Running.
    Run,
    /// Sitting on a seat just behind the feet.
    Sit,
}

impl Motion {
    /// In the order of their numbers.
    pub const ALL: &[Self] = &[Self::Idle, Self::Walk, Self::Run, Self::Sit];

    /// In lower case.
    pub fn name(self) -> &'static str {
        ["idle", "walk", "run", "sit"][self as usize]
    }

    pub(crate) fn travels(self) -> bool {
        matches!(self, Self::Walk | Self::Run)
    }
}

/// One cycle of a motion, on the spot. A walk or a run begins with the left foot ahead.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Clip {
    /// What it shows.
    pub motion: Motion,
    /// Where it came from, such as `female walk` or the name of an animation in a file.
    pub source: String,
    /// How long a cycle takes at its own speed.
    pub seconds: f32,
    /// The metres that a cycle covers if the feet are not to slide; 0 unless it travels.
    pub stride: f32,
    /// Evenly spaced. The first follows the last.
    pub poses: Vec<Pose>,
    /// The cloth's particles before skinning: for each pose, once for all, or none.
    pub cloth: Vec<Vec<Vec3>>,
}

impl Clip {
    pub(crate) fn new(motion: Motion, source: &str, seconds: f32, poses: Vec<Pose>) -> Self {
        Self { motion, source: source.into(), seconds, stride: 0.0, poses, cloth: Vec::new() }
    }

    /// The pose at a phase, which counts cycles.
    pub fn pose(&self, phase: f32) -> Pose {
        let ([from, to], share) = between(self.poses.len(), phase);
        blend(&self.poses[from], &self.poses[to], share)
    }

    pub(crate) fn cloth_at(&self, phase: f32) -> Vec<Vec3> {
        if self.cloth.is_empty() {
            return Vec::new();
        }
        let ([from, to], share) = between(self.cloth.len(), phase);
        self.cloth[from].iter().zip(&self.cloth[to]).map(|(a, b)| a.lerp(*b, share)).collect()
    }
}

/// The two of `count` frames in a loop that a phase lies between, and how far it is along.
pub(crate) fn between(count: usize, phase: f32) -> ([usize; 2], f32) {
    let at = phase.rem_euclid(1.0) * count as f32;
    ([at as usize % count, (at as usize + 1) % count], at.fract())
}

/// An even number of frames, so that the second step can mirror the first.
pub(crate) fn frame_count(seconds: f32, rate: f32) -> usize {
    ((seconds * rate / 2.0).round() as usize).max(1) * 2
}

/// Makes a loop of poses whose last should be the first again: the difference is spread over the
/// cycle, which also takes out any travel, and the last is dropped.
pub(crate) fn close(mut poses: Vec<Pose>) -> Vec<Pose> {
    let Some(last) = poses.pop() else { return poses };
    let Some(first) = poses.first() else { return vec![last] };
    let gap = |(first, last): (&Turn, &Turn)| Turn {
        rotation: first.rotation * last.rotation.inverse(),
        shift: first.shift - last.shift,
    };
    let (gaps, count): (Vec<Turn>, _) = (first.iter().zip(&last).map(gap).collect(), poses.len());
    for (frame, pose) in poses.iter_mut().enumerate() {
        for (turn, gap) in pose.iter_mut().zip(&gaps) {
            let part = Turn::default().lerp(gap, frame as f32 / count as f32);
            turn.rotation = (part.rotation * turn.rotation).normalize();
            turn.shift += part.shift;
        }
    }
    poses
}
