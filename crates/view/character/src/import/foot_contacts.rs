//! Measures a clip's floor height, stride and phase from the vertices that touch the ground.

use glam::{Vec2, Vec3};

use crate::{Character, Clip, Motion};

/// A vertex touches the floor if it is within this fraction of the figure's height of it.
const CONTACT: f32 = 0.012;
/// The stride assumed when the feet show none, as a fraction of the figure's height.
const GUESSED_STRIDE: f32 = 0.8;

pub(super) struct FootContacts {
    /// The height of the lowest vertex in a typical frame with a foot down.
    pub floor: f32,
    /// The distance that the figure must move in one cycle for its planted feet not to slide.
    pub travel: Vec2,
    /// The frame in which the left foot is farthest ahead of the right.
    start: usize,
}

fn quantile(values: impl Iterator<Item = f32>, fraction: f32) -> f32 {
    let mut values: Vec<f32> = values.collect();
    values.sort_by(f32::total_cmp);
    values.get((values.len() as f32 * fraction) as usize).copied().unwrap_or(0.0)
}

impl Character {
    pub(super) fn foot_contacts(&self, clip: &Clip) -> FootContacts {
        let (count, mesh) = (clip.poses.len(), self.coarsest_mesh());
        let at = |frame: usize| {
            self.posed(mesh, clip, frame as f32 / count as f32)
                .iter()
                .map(|it| it.position)
                .collect()
        };
        let frames: Vec<Vec<Vec3>> = (0..count).map(at).collect();
        let lowest = |frame: &Vec<Vec3>| frame.iter().map(|it| it.z).fold(f32::MAX, f32::min);
        let floor = quantile(frames.iter().map(lowest), 0.3);
        let slip = |frame: usize| {
            let contact_height = (lowest(&frames[frame]) + self.height * CONTACT)
                .min(floor + self.height * CONTACT * 2.0);
            let moves = frames[frame].iter().zip(&frames[(frame + 1) % count]);
            let down: Vec<Vec3> =
                moves.filter(|(a, b)| a.z.max(b.z) < contact_height).map(|(a, b)| a - b).collect();
            (!down.is_empty()).then(|| {
                Vec2::from([0, 1].map(|axis| quantile(down.iter().map(|it| it[axis]), 0.5)))
            })
        };
        let slips: Vec<Vec2> = (0..count).filter_map(slip).collect();
        let travel = Vec2::from([0, 1].map(|axis| quantile(slips.iter().map(|it| it[axis]), 0.5)))
            * count as f32;

        let sole = mesh.vertices.iter().map(|it| it.position.z).fold(f32::MAX, f32::min)
            + self.height * 0.05;
        let lead = |frame: &usize| -> f32 {
            let feet =
                mesh.vertices.iter().zip(&frames[*frame]).filter(|it| it.0.position.z < sole);
            feet.map(|(rest, now)| now.x * rest.position.y.signum()).sum()
        };
        FootContacts {
            floor,
            travel,
            start: (0..count).max_by(|a, b| lead(a).total_cmp(&lead(b))).unwrap_or(0),
        }
    }

    /// Sets the stride of a walk or a run, and shifts its phase to start with the left foot
    /// forward.
    pub(super) fn with_stride(&self, mut clip: Clip, warnings: &mut Vec<String>) -> Clip {
        if clip.motion.travels() {
            let foot_contacts = self.foot_contacts(&clip);
            clip.poses.rotate_left(foot_contacts.start);
            clip.stride = foot_contacts.travel.x;
            if clip.stride < self.height * 0.1 {
                clip.stride = self.height
                    * GUESSED_STRIDE
                    * if clip.motion == Motion::Run { 1.6 } else { 1.0 };
                warnings.push(format!(
                    "the feet show no stride in \"{}\", so {:.2} m is guessed",
                    clip.source, clip.stride
                ));
            }
        }
        clip
    }

    /// Raises or lowers a clip until the figure stands on the floor.
    pub(super) fn grounded(&self, mut clip: Clip) -> Clip {
        let floor = self.foot_contacts(&clip).floor;
        for pose in &mut clip.poses {
            let roots = pose.iter_mut().zip(&self.joints).filter(|it| it.1.parent.is_none());
            roots.for_each(|(transform, _)| transform.translation.z -= floor);
        }
        clip
    }
}
