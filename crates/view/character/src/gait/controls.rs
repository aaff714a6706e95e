//! A control rig: describes a pose by the positions of the hips and the feet and a few rotations,
//! and converts that to joint transforms.

use glam::{Mat3, Quat, Vec3};

use crate::body::skeleton::{
    ANKLE, ARM_SPREAD, CHEST, FOOT, FOREARM, HAND, HEAD, HIP, KNEE, NECK, PELVIS, PER_SIDE, SHIN,
    SPINE, THIGH, TOES, UPPER_ARM,
};
use crate::{Joint, Pose, RigidTransform};

/// The angles of an arm, in radians from hanging straight down.
#[derive(Clone, Copy, Default)]
pub(super) struct Arm {
    pub swing: f32,
    pub spread: f32,
    pub bend: f32,
    /// The rotation of the palm from the thigh toward the back.
    pub palm: f32,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Foot {
    pub ankle: Vec3,
    /// The angle by which the heel is raised, in radians. A negative angle raises the toes.
    pub pitch: f32,
    /// The angle by which the toes point outward.
    pub splay: f32,
    /// The angle by which the toes are bent up.
    pub toes: f32,
}

impl Foot {
    pub fn flat(ankle: Vec3, splay: f32) -> Self {
        Self { ankle, splay, ..Self::default() }
    }
}

/// The controls of a pose. Rotations are in the character's frame. The right limbs are given
/// mirrored, as if they were left ones.
#[derive(Clone, Copy, Default)]
pub(super) struct Controls {
    pub translation: Vec3,
    pub pelvis: Quat,
    pub chest: Quat,
    pub head: Quat,
    pub arms: [Arm; 2],
    pub feet: [Foot; 2],
}

impl Controls {
    pub fn pose(&self, joints: &[Joint]) -> Pose {
        let mut turned = vec![Quat::IDENTITY; joints.len()];
        let mut set = |joint: u8, rotation: Quat| turned[usize::from(joint)] = rotation;
        set(PELVIS, self.pelvis);
        set(SPINE, self.pelvis.slerp(self.chest, 0.55));
        set(CHEST, self.chest);
        set(NECK, self.chest.slerp(self.head, 0.4));
        set(HEAD, self.head);
        let pivot = joints[usize::from(PELVIS)].pivot;
        for (side, first) in [0, PER_SIDE].into_iter().enumerate() {
            let flip = Vec3::new(1.0, if side == 0 { 1.0 } else { -1.0 }, 1.0);
            let own = |it: Quat| Quat::from_xyzw(it.x * flip.y, it.y, it.z * flip.y, it.w);
            let [upper, lower, hand] = self.arms[side].rotations();
            for (joint, rotation) in [(UPPER_ARM, upper), (FOREARM, lower), (HAND, hand)] {
                set(joint + first, self.chest * own(rotation));
            }
            let hip = (pivot + self.translation + self.pelvis * (HIP * flip - pivot)) * flip;
            for (joint, rotation) in
                [THIGH, SHIN, FOOT, TOES].into_iter().zip(self.feet[side].leg(hip))
            {
                set(joint + first, own(rotation));
            }
        }
        let local = |(joint, own): (&Joint, &Quat)| {
            RigidTransform::by(
                joint.parent.map_or(*own, |it| turned[usize::from(it)].inverse() * *own),
            )
        };
        let mut pose: Pose = joints.iter().zip(&turned).map(local).collect();
        pose[usize::from(PELVIS)].translation = self.translation;
        pose
    }
}

impl Arm {
    fn rotations(&self) -> [Quat; 3] {
        // The elbow's hinge is turned in a little, which brings a raised hand toward the middle.
        let upper = Quat::from_rotation_y(-self.swing) * Quat::from_rotation_x(self.spread);
        let lower = upper * Quat::from_rotation_z(-0.12) * Quat::from_rotation_y(-self.bend);
        let hand = lower * Quat::from_rotation_z(-self.palm);
        [upper, lower, hand].map(|it| it * Quat::from_rotation_x(-ARM_SPREAD))
    }
}

impl Foot {
    /// Two-bone inverse kinematics. Returns the rotations of the thigh, shin, foot and toes for a
    /// hip at `hip`, with the knee over the toes.
    fn leg(&self, hip: Vec3) -> [Quat; 4] {
        let (thigh, shin) = (HIP.distance(KNEE), KNEE.distance(ANKLE));
        let distance = hip.distance(self.ankle).min(thigh + shin - 1e-4);
        let down = (self.ankle - hip).normalize();
        let splay = Quat::from_rotation_z(self.splay);
        let hinge =
            (Quat::from_rotation_z(self.splay / 2.0) * Vec3::Y).reject_from(down).normalize();
        let along = (thigh * thigh - shin * shin + distance * distance) / (2.0 * distance);
        let out = (thigh * thigh - along * along).max(0.0).sqrt();
        let knee = down * along + down.cross(hinge) * out;
        let bone = |toward: Vec3| {
            let up = -toward.normalize();
            Quat::from_mat3(&Mat3::from_cols(hinge.cross(up), hinge, up))
        };
        let pitched = |pitch: f32| splay * Quat::from_rotation_y(pitch);
        [
            bone(knee),
            bone(down * distance - knee),
            pitched(self.pitch),
            pitched(self.pitch - self.toes),
        ]
    }
}
