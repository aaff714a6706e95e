//! Reads a clip's floor, stride and phase from the points of the mesh that touch the ground.

use glam::{Vec2, Vec3};

use crate::{Character, Clip, Motion};

/// Points within this share of the figure's height of the floor are on it.
const CONTACT: f32 = 0.012;
/// A stride for a clip whose feet do not show one, against the figure's height.
const GUESSED_STRIDE: f32 = 0.8;

pub(super) struct Footing {
    /// The height of the lowest point, in a typical frame in which a foot is down.
    pub floor: f32,
    /// How far the figure must go in a cycle for its planted feet to stand still.
    pub travel: Vec2,
    /// The frame in which its left foot is farthest ahead of its right.
    start: usize,
}

fn quantile(values: impl Iterator<Item = f32>, share: f32) -> f32 {
    let mut values: Vec<f32> = values.collect();
    values.sort_by(f32::total_cmp);
    values.get((values.len() as f32 * share) as usize).copied().unwrap_or(0.0)
}

impl Character {
    pub(super) fn footing(&self, clip: &Clip) -> Footing {
        let (count, mesh) = (clip.poses.len(), self.lightest());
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
            let reach = (lowest(&frames[frame]) + self.height * CONTACT)
                .min(floor + self.height * CONTACT * 2.0);
            let moves = frames[frame].iter().zip(&frames[(frame + 1) % count]);
            let down: Vec<Vec3> =
                moves.filter(|(a, b)| a.z.max(b.z) < reach).map(|(a, b)| a - b).collect();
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
        Footing {
            floor,
            travel,
            start: (0..count).max_by(|a, b| lead(a).total_cmp(&lead(b))).unwrap_or(0),
        }
    }

    /// Gives a walk or a run its stride, and makes it begin with the left foot ahead.
    pub(super) fn paced(&self, mut clip: Clip, warnings: &mut Vec<String>) -> Clip {
        if clip.motion.travels() {
            let footing = self.footing(&clip);
            clip.poses.rotate_left(footing.start);
            clip.stride = footing.travel.x;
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

    /// Raises or lowers a clip until it stands on the floor.
    pub(super) fn grounded(&self, mut clip: Clip) -> Clip {
        let floor = self.footing(&clip).floor;
        for pose in &mut clip.poses {
            let roots = pose.iter_mut().zip(&self.joints).filter(|it| it.1.parent.is_none());
            roots.for_each(|(turn, _)| turn.shift.z -= floor);
        }
        clip
    }
}
