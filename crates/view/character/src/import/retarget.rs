//! Retargets motion from one humanoid skeleton to another. Each bone is aligned with its
//! counterpart, and the motion of the hips is scaled by the ratio of the leg lengths.

use std::path::Path;

use flaneur_plan::FileError;
use glam::{Quat, Vec3};

use super::bvh::Capture;
use crate::body::skeleton;
use crate::clip::{POSE_RATE, close, frame_count};
use crate::gait::{self, Walk};
use crate::humanoid::Humanoid;
use crate::rig::{ancestry, blend, pose_of, skinning_transforms};
use crate::{Character, Clip, Error, Joint, Kind, Motion, Pose, RigidTransform};

/// A skeleton and its identified parts.
type Human<'a> = (&'a [Joint], &'a Humanoid);

impl Character {
    /// Extracts one cycle from a BVH file and makes it the character's looping clip for a motion.
    /// If `motion` is `None`, the cycle becomes the walk or the run, by its speed. Returns warnings
    /// for the user.
    ///
    /// Fails if the file is invalid or has no whole cycle, if either skeleton is not humanoid, or
    /// if the character is already dressed.
    pub fn import_mocap(
        &mut self,
        path: &Path,
        motion: Option<Motion>,
    ) -> Result<Vec<String>, FileError> {
        let capture = Capture::read(path)?;
        let refuse = |cause: Error| {
            FileError::new(path, format!("it cannot be given to {}: {cause}", self.name))
        };
        let human = Humanoid::find(&self.joints).ok_or_else(|| refuse(Error::NotHuman))?;
        if self.clips.iter().any(|clip| !clip.cloth.is_empty()) {
            return Err(refuse(Error::AlreadyDressed));
        }
        let cycle = capture
            .cycle(motion)
            .ok_or_else(|| FileError::new(path, "the capture holds no whole cycle"))?;
        let seconds = (cycle.last - cycle.first) as f32 * capture.frame_s;
        let count = frame_count(seconds, POSE_RATE);
        let [from, to] = [cycle.first, cycle.last]
            .map(|it| capture.position(it, capture.human.pelvis).with_z(0.0));
        let pose = |step: usize| {
            let fraction = step as f32 / count as f32;
            let at = cycle.first as f32 + (cycle.last - cycle.first) as f32 * fraction;
            let rotation = Quat::from_rotation_z(-cycle.heading);
            let on_the_spot =
                RigidTransform { rotation, translation: -(rotation * from.lerp(to, fraction)) };
            let [a, b] = [at as usize, at as usize + 1].map(|frame| {
                let placed: Vec<_> =
                    capture.frames[frame].iter().map(|it| on_the_spot.after(it)).collect();
                retarget((&capture.joints, &capture.human), &placed, (&self.joints, &human))
            });
            blend(&a, &b, at.fract())
        };
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let source = format!("{name}, frames {} to {}", cycle.first + 1, cycle.last + 1);
        let mut warnings = Vec::new();
        let clip =
            Clip::new(cycle.motion, &source, seconds, close((0..=count).map(pose).collect()));
        let clip = self.with_stride(self.grounded(clip), &mut warnings);
        self.clips.retain(|it| it.motion != clip.motion);
        self.clips.push(clip);
        self.impostors = None;
        Ok(warnings)
    }

    /// Gives a humanoid the neutral built-in clip for each motion that it lacks.
    pub(super) fn add_missing_clips(&mut self) {
        let joints = skeleton::joints(0.5);
        let (Some(model), Some(human)) = (Humanoid::find(&joints), Humanoid::find(&self.joints))
        else {
            return;
        };
        let scale = human.leg_length(&self.joints) / model.leg_length(&joints);
        for mut clip in gait::clips(&joints, Walk::Neutral, Kind::Adult, 1.0) {
            if self.clips.iter().all(|it| it.motion != clip.motion) {
                for pose in &mut clip.poses {
                    *pose = retarget(
                        (&joints, &model),
                        &skinning_transforms(&joints, pose),
                        (&self.joints, &human),
                    );
                }
                clip.stride *= scale;
                self.clips.push(self.grounded(clip));
            }
        }
    }
}

fn retarget((source, from): Human, placed: &[RigidTransform], (target, to): Human) -> Pose {
    let turned = |joint: usize| placed[joint].rotation;
    let mut rotations: Vec<Option<Quat>> = vec![None; target.len()];
    let up_to = |top: usize, base: usize| {
        ancestry(target, top).take_while(move |&it| it != base).collect::<Vec<_>>()
    };
    for (ends, chain) in [
        ([from.pelvis, from.chest], up_to(to.chest, to.pelvis)),
        ([from.chest, from.head], up_to(to.head, to.chest)),
    ] {
        for (step, &joint) in chain.iter().rev().enumerate() {
            rotations[joint] = Some(
                turned(ends[0]).slerp(turned(ends[1]), (step + 1) as f32 / chain.len() as f32),
            );
        }
    }
    rotations[to.pelvis] = Some(turned(from.pelvis));
    for (own, other) in to.legs.iter().chain(&to.arms).zip(from.legs.iter().chain(&from.arms)) {
        let along = |joints: &[Joint], ends: &[usize]| {
            (joints[ends[1]].pivot - joints[ends[0]].pivot).normalize_or(Vec3::Z)
        };
        let aligned = |bone: usize| {
            Quat::from_rotation_arc(along(target, &own[bone..]), along(source, &other[bone..]))
        };
        rotations[own[0]] = Some(turned(other[0]) * aligned(0));
        rotations[own[1]] = Some(turned(other[1]) * aligned(1));
        // Feet are flat in every rest pose, but may be splayed with the leg. Hands follow the
        // forearm.
        let shin = along(source, &other[1..]);
        let splay = Quat::from_rotation_x(shin.y.atan2(-shin.z));
        rotations[own[2]] = to.legs.contains(own).then(|| turned(other[2]) * splay);
    }

    let hips = |joints: &[Joint], human: &Humanoid| {
        joints[human.legs[0][0]].pivot.midpoint(joints[human.legs[1][0]].pivot)
    };
    let scale = to.leg_length(target) / from.leg_length(source);
    let wanted = placed[from.pelvis].apply(hips(source, from)) * scale;
    let mut own: Vec<RigidTransform> = Vec::with_capacity(target.len());
    for (index, joint) in target.iter().enumerate() {
        let above = joint.parent.map_or(RigidTransform::default(), |it| own[usize::from(it)]);
        let rotation = rotations[index].unwrap_or(above.rotation);
        let (point, place) = if index == to.pelvis {
            (hips(target, to), wanted)
        } else {
            (joint.pivot, above.apply(joint.pivot))
        };
        own.push(RigidTransform { rotation, translation: place - rotation * point });
    }
    pose_of(target, &own)
}
