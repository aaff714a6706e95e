//! Skeletons and poses.
//!
//! Every joint rests with the figure's own axes: x ahead, y to its left, z up. So a pose needs no
//! bind matrices, and a rotation means the same on any skeleton.

use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};

/// One joint of a skeleton. Parents come before their children.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Joint {
    /// What an animator sees.
    pub name: String,
    /// The joint that carries it.
    pub parent: Option<u8>,
    /// Where it is at rest.
    pub pivot: Vec3,
}

/// A rotation and then a shift. In a pose it is about a joint's pivot, in its parent's frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Turn {
    /// Of unit length.
    pub rotation: Quat,
    /// Metres.
    pub shift: Vec3,
}

/// A turn for each joint.
pub type Pose = Vec<Turn>;

impl Turn {
    pub(crate) fn by(rotation: Quat) -> Self {
        Self { rotation, shift: Vec3::ZERO }
    }

    pub(crate) fn apply(&self, point: Vec3) -> Vec3 {
        self.rotation * point + self.shift
    }

    pub(crate) fn inverse(&self) -> Self {
        let rotation = self.rotation.inverse();
        Self { rotation, shift: -(rotation * self.shift) }
    }

    /// `first`, and then this.
    pub(crate) fn after(&self, first: &Self) -> Self {
        Self { rotation: self.rotation * first.rotation, shift: self.apply(first.shift) }
    }

    pub(crate) fn lerp(&self, other: &Self, share: f32) -> Self {
        Self {
            rotation: self.rotation.lerp(other.rotation, share),
            shift: self.shift.lerp(other.shift, share),
        }
    }
}

pub(crate) fn blend(from: &[Turn], to: &[Turn], share: f32) -> Pose {
    from.iter().zip(to).map(|(from, to)| from.lerp(to, share)).collect()
}

/// For each joint, what takes a point at rest to where the pose has it.
pub(crate) fn placements(joints: &[Joint], pose: &[Turn]) -> Vec<Turn> {
    let mut placed: Vec<Turn> = Vec::with_capacity(joints.len());
    for (joint, turn) in joints.iter().zip(pose) {
        let shift = joint.pivot + turn.shift - turn.rotation * joint.pivot;
        let own = Turn { shift, ..*turn };
        placed.push(joint.parent.map_or(own, |parent| placed[usize::from(parent)].after(&own)));
    }
    placed
}

/// The inverse of [`placements`].
pub(crate) fn pose_of(joints: &[Joint], placed: &[Turn]) -> Pose {
    let turn = |(joint, own): (&Joint, &Turn)| {
        let own = joint.parent.map_or(*own, |it| placed[usize::from(it)].inverse().after(own));
        Turn { rotation: own.rotation.normalize(), shift: own.apply(joint.pivot) - joint.pivot }
    };
    joints.iter().zip(placed).map(turn).collect()
}

/// A joint, its parent, and so on to a root.
pub(crate) fn ancestry(joints: &[Joint], joint: usize) -> impl Iterator<Item = usize> + '_ {
    std::iter::successors(Some(joint), |&it| joints[it].parent.map(usize::from))
}

/// Rises smoothly from 0 at `from` to 1 at `to`, which may be the lesser.
pub(crate) fn ease(from: f32, to: f32, at: f32) -> f32 {
    let share = ((at - from) / (to - from)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}
