//! Identifies the parts of a humanoid skeleton by its shape, because joint names differ between
//! programs.

use crate::Joint;
use crate::rig::ancestry;

/// The joint indices of a humanoid's parts. In each pair, the left comes first.
pub(crate) struct Humanoid {
    pub pelvis: usize,
    /// The joint at which the arms branch off.
    pub chest: usize,
    pub head: usize,
    /// Hip, knee and ankle.
    pub legs: [[usize; 3]; 2],
    /// Shoulder, elbow and wrist.
    pub arms: [[usize; 3]; 2],
}

impl Humanoid {
    /// Returns `None` unless the skeleton stands upright on two legs and has two arms.
    pub fn find(joints: &[Joint]) -> Option<Self> {
        let pivot = |joint: usize| joints[joint].pivot;
        let best = |score: &dyn Fn(usize) -> f32| {
            (0..joints.len()).max_by(|&a, &b| score(a).total_cmp(&score(b)))
        };
        let fork = |a: usize, b: usize| {
            ancestry(joints, a).find(|&above| ancestry(joints, b).any(|it| it == above))
        };
        let size = joints.iter().map(|it| it.pivot.distance(pivot(0))).fold(0.0, f32::max);
        let on_side = |side: f32, joint: usize, score: f32| {
            if pivot(joint).y * side > size * 0.01 { score } else { f32::NEG_INFINITY }
        };
        let path = |tip: usize, base: usize| -> Vec<usize> {
            ancestry(joints, tip).take_while(|&it| it != base).collect()
        };
        let length = |ends: &[usize]| pivot(ends[0]).distance(pivot(ends[1]));
        // A limb is the longest pair of adjacent bones whose lower bone is not much shorter than
        // the upper. That rules out a long collarbone with the upper arm.
        let limb = |tip: usize, base: usize| {
            let (path, fit) = (path(tip, base), |it: &[usize]| {
                length(it).min(2.0 * length(&it[1..]) - length(it))
            });
            let bones = path.windows(3).max_by(|a, b| fit(a).total_cmp(&fit(b)))?;
            Some([bones[2], bones[1], bones[0]])
        };

        let [left, right] = [1.0, -1.0].map(|side| best(&|it| on_side(side, it, -pivot(it).z)));
        let pelvis = fork(left?, right?)?;
        let legs = [limb(left?, pelvis)?, limb(right?, pelvis)?];
        let head = best(&|it| pivot(it).z - 2.0 * pivot(it).y.abs())?;
        let from_spine = |joint: usize| {
            let is_leg = ancestry(joints, joint).any(|it| it == legs[0][0] || it == legs[1][0]);
            let base = fork(joint, head).filter(|_| !is_leg);
            base.map_or(0.0, |base| path(joint, base).windows(2).map(length).sum())
        };
        let [left, right] = [1.0, -1.0].map(|side| best(&|it| on_side(side, it, from_spine(it))));
        let chest = fork(left?, right?)?;
        let arms = [limb(left?, chest)?, limb(right?, chest)?];

        let rises = |from: usize, to: usize| (pivot(to) - pivot(from)).normalize_or_zero().z > 0.8;
        let is_upright = legs.iter().all(|leg| rises(leg[2], leg[0]) && rises(leg[0], head))
            && pivot(arms[0][0]).z > pivot(legs[0][0]).z;
        is_upright.then_some(Self { pelvis, chest, head, legs, arms })
    }

    pub fn leg_length(&self, joints: &[Joint]) -> f32 {
        let [hip, knee, ankle] = self.legs[0].map(|it| joints[it].pivot);
        hip.distance(knee) + knee.distance(ankle)
    }

    /// Whether a joint is part of an arm.
    pub fn is_arm(&self, joints: &[Joint], joint: usize) -> bool {
        ancestry(joints, joint).any(|it| self.arms.iter().any(|arm| arm[0] == it))
    }
}
