//! Looping animation clips.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::rig::blend;
use crate::{Pose, RigidTransform};

/// Poses per second. In McDonnell's experiments, viewers saw no improvement in near figures above
/// this rate.
pub(crate) const POSE_RATE: f32 = 30.0;

/// A kind of animation.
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
    /// Every motion, in the order of the discriminants.
    pub const ALL: &[Self] = &[Self::Idle, Self::Walk, Self::Run, Self::Sit];

    /// The motion's name, in lower case.
    pub fn name(self) -> &'static str {
        ["idle", "walk", "run", "sit"][self as usize]
    }

    pub(crate) fn travels(self) -> bool {
        matches!(self, Self::Walk | Self::Run)
    }
}

/// One cycle of a motion, in place (without root motion). A walk or a run starts with the left foot
/// forward.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Clip {
    /// The motion that the clip shows.
    pub motion: Motion,
    /// The clip's origin, such as `female walk` or the name of an animation in a file.
    pub source: String,
    /// The duration of one cycle at the clip's own speed.
    pub seconds: f32,
    /// The distance that one cycle must cover for the feet not to slide, in metres. It is 0 except
    /// for a walk or a run.
    pub stride: f32,
    /// The poses, evenly spaced in time. The first follows the last.
    pub poses: Vec<Pose>,
    /// The positions of the cloth's particles before skinning: one list for each pose, a single
    /// list for all poses, or none.
    pub cloth: Vec<Vec<Vec3>>,
}

impl Clip {
    pub(crate) fn new(motion: Motion, source: &str, seconds: f32, poses: Vec<Pose>) -> Self {
        Self { motion, source: source.into(), seconds, stride: 0.0, poses, cloth: Vec::new() }
    }

    /// Returns the pose at a phase, measured in cycles.
    pub fn pose(&self, phase: f32) -> Pose {
        let ([from, to], fraction) = between(self.poses.len(), phase);
        blend(&self.poses[from], &self.poses[to], fraction)
    }

    pub(crate) fn cloth_at(&self, phase: f32) -> Vec<Vec3> {
        if self.cloth.is_empty() {
            return Vec::new();
        }
        let ([from, to], fraction) = between(self.cloth.len(), phase);
        self.cloth[from].iter().zip(&self.cloth[to]).map(|(a, b)| a.lerp(*b, fraction)).collect()
    }
}

/// Returns the two frames of a loop of `count` frames that a phase lies between, and the weight of
/// the second.
pub(crate) fn between(count: usize, phase: f32) -> ([usize; 2], f32) {
    let at = phase.rem_euclid(1.0) * count as f32;
    ([at as usize % count, (at as usize + 1) % count], at.fract())
}

/// Returns the number of frames for a duration and a rate. It is even, so that the second step of a
/// walk can mirror the first.
pub(crate) fn frame_count(seconds: f32, rate: f32) -> usize {
    ((seconds * rate / 2.0).round() as usize).max(1) * 2
}

/// Closes a sequence of poses into a loop. The difference between the last pose and the first is
/// spread over the cycle, which also removes any root motion. The last pose is then dropped.
pub(crate) fn close(mut poses: Vec<Pose>) -> Vec<Pose> {
    let Some(last) = poses.pop() else { return poses };
    let Some(first) = poses.first() else { return vec![last] };
    let gap = |(first, last): (&RigidTransform, &RigidTransform)| RigidTransform {
        rotation: first.rotation * last.rotation.inverse(),
        translation: first.translation - last.translation,
    };
    let (gaps, count): (Vec<RigidTransform>, _) =
        (first.iter().zip(&last).map(gap).collect(), poses.len());
    for (frame, pose) in poses.iter_mut().enumerate() {
        for (transform, gap) in pose.iter_mut().zip(&gaps) {
            let part = RigidTransform::default().lerp(gap, frame as f32 / count as f32);
            transform.rotation = (part.rotation * transform.rotation).normalize();
            transform.translation += part.translation;
        }
    }
    poses
}
