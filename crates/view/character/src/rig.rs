//! Skeletons and poses.
//!
//! In the rest pose, every joint has the character's own axes: x forward, y to the left, z up. So a
//! pose needs no bind matrices, and a rotation means the same on any skeleton.

use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};

/// One joint of a skeleton. Parents come before their children.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Joint {
    /// The joint's name.
    pub name: String,
    /// The index of the parent joint.
    pub parent: Option<u8>,
    /// The position in the rest pose, in metres.
    pub pivot: Vec3,
}

/// A rotation followed by a translation. In a [`Pose`], it is about a joint's pivot, in the
/// parent's frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RigidTransform {
    /// A unit quaternion.
    pub rotation: Quat,
    /// The translation, in metres.
    pub translation: Vec3,
}

/// A local transform for each joint.
pub type Pose = Vec<RigidTransform>;

impl RigidTransform {
    pub(crate) fn by(rotation: Quat) -> Self {
        Self { rotation, translation: Vec3::ZERO }
    }

    pub(crate) fn apply(&self, point: Vec3) -> Vec3 {
        self.rotation * point + self.translation
    }

    pub(crate) fn inverse(&self) -> Self {
        let rotation = self.rotation.inverse();
        Self { rotation, translation: -(rotation * self.translation) }
    }

    /// Returns the composition that applies `first` and then `self`.
    pub(crate) fn after(&self, first: &Self) -> Self {
        Self {
            rotation: self.rotation * first.rotation,
            translation: self.apply(first.translation),
        }
    }

    pub(crate) fn lerp(&self, other: &Self, fraction: f32) -> Self {
        Self {
            rotation: self.rotation.lerp(other.rotation, fraction),
            translation: self.translation.lerp(other.translation, fraction),
        }
    }
}

pub(crate) fn blend(from: &[RigidTransform], to: &[RigidTransform], fraction: f32) -> Pose {
    from.iter().zip(to).map(|(from, to)| from.lerp(to, fraction)).collect()
}

/// Forward kinematics: returns each joint's skinning transform, which takes a point from the rest
/// pose to `pose`.
pub(crate) fn skinning_transforms(
    joints: &[Joint],
    pose: &[RigidTransform],
) -> Vec<RigidTransform> {
    let mut placed: Vec<RigidTransform> = Vec::with_capacity(joints.len());
    for (joint, transform) in joints.iter().zip(pose) {
        let translation = joint.pivot + transform.translation - transform.rotation * joint.pivot;
        let own = RigidTransform { translation, ..*transform };
        placed.push(joint.parent.map_or(own, |parent| placed[usize::from(parent)].after(&own)));
    }
    placed
}

/// The inverse of [`skinning_transforms`].
pub(crate) fn pose_of(joints: &[Joint], placed: &[RigidTransform]) -> Pose {
    let transform = |(joint, own): (&Joint, &RigidTransform)| {
        let own = joint.parent.map_or(*own, |it| placed[usize::from(it)].inverse().after(own));
        RigidTransform {
            rotation: own.rotation.normalize(),
            translation: own.apply(joint.pivot) - joint.pivot,
        }
    };
    joints.iter().zip(placed).map(transform).collect()
}

/// Iterates over a joint and its ancestors, up to a root.
pub(crate) fn ancestry(joints: &[Joint], joint: usize) -> impl Iterator<Item = usize> + '_ {
    std::iter::successors(Some(joint), |&it| joints[it].parent.map(usize::from))
}

/// The smoothstep function: 0 at `from` and 1 at `to`. `to` may be less than `from`.
pub(crate) fn smoothstep(from: f32, to: f32, at: f32) -> f32 {
    let fraction = ((at - from) / (to - from)).clamp(0.0, 1.0);
    fraction * fraction * (3.0 - 2.0 * fraction)
}
