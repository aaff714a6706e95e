//! Finds one cycle in a motion capture: two frames with similar limb positions and velocities, and
//! as much movement as possible between them.

use glam::{Quat, Vec3};

use super::bvh::Capture;
use crate::Motion;

/// The shortest and the longest cycle of a walk or a run, in seconds.
const STEPPING_S: [f32; 2] = [0.45, 1.9];
/// The shortest and the longest cycle of an idle or sitting clip, in seconds.
const RESTING_S: [f32; 2] = [1.5, 4.0];
/// The interval between the frames that are tried as the ends of a cycle, in seconds.
const SEARCH_STEP_S: f32 = 1.0 / 60.0;
/// The ends are compared again this many seconds later, which compares their velocities.
const VELOCITY_LAG_S: f32 = 0.06;
/// Halfway through a walk or run cycle, the limbs must be at least this far from their start, in
/// leg lengths.
const MIN_SWING: f32 = 0.12;
/// A cycle faster than this, in leg lengths per second, is a run.
const MIN_RUN_SPEED: f32 = 2.5;

pub(super) struct Cycle {
    pub first: usize,
    pub last: usize,
    pub motion: Motion,
    /// The direction of travel in radians, or the facing direction if the figure does not travel.
    pub heading: f32,
}

impl Capture {
    fn heading(&self, frame: usize) -> f32 {
        let [left, right] = self.human.legs.map(|leg| self.position(frame, leg[0]));
        (right - left).truncate().perp().to_angle()
    }

    /// Finds the best cycle, or returns `None` if there is none. If `motion` is `None`, the cycle
    /// is classified as a walk or a run by its speed.
    pub fn cycle(&self, motion: Option<Motion>) -> Option<Cycle> {
        let (human, leg) = (&self.human, self.human.leg_length(&self.joints));
        let limbs = |frame: usize| -> Vec<Vec3> {
            let (middle, transform) =
                (self.position(frame, human.pelvis), Quat::from_rotation_z(-self.heading(frame)));
            let joints = human.legs.iter().chain(&human.arms).flat_map(|limb| &limb[1..]);
            joints.map(|&it| transform * (self.position(frame, it) - middle) / leg).collect()
        };
        let limbs: Vec<_> = (0..self.frames.len()).map(limbs).collect();
        let apart = |a: usize, b: usize| {
            limbs[a].iter().zip(&limbs[b]).map(|(a, b)| a.distance(*b)).sum::<f32>()
                / limbs[a].len() as f32
        };

        let steps = motion.is_none_or(Motion::travels);
        let frames = |seconds: f32| ((seconds / self.frame_s).round() as usize).max(1);
        let ([shortest, longest], search_step, later) = (
            if steps { STEPPING_S } else { RESTING_S }.map(frames),
            frames(SEARCH_STEP_S),
            frames(VELOCITY_LAG_S),
        );
        let end = self.frames.len().checked_sub(later)?;
        let pairs = (0..end).step_by(search_step).flat_map(|first| {
            (first + shortest..end.min(first + longest))
                .step_by(search_step)
                .map(move |last| (first, last))
        });
        let scored = pairs.filter_map(|(first, last)| {
            let (gap, swing) = (
                apart(first, last) + apart(first + later, last + later),
                apart(first, first.midpoint(last)),
            );
            let score = if steps { gap / (swing * swing) } else { gap };
            (!steps || swing > MIN_SWING.max(gap)).then_some((score, first, last))
        });
        let (_, first, last) = scored.min_by(|a, b| a.0.total_cmp(&b.0))?;

        let travel = (self.position(last, human.pelvis) - self.position(first, human.pelvis))
            .truncate()
            / leg;
        let facing: glam::Vec2 =
            (first..last).map(|it| glam::Vec2::from_angle(self.heading(it))).sum();
        let is_fast = travel.length() > MIN_RUN_SPEED * (last - first) as f32 * self.frame_s;
        Some(Cycle {
            first,
            last,
            motion: motion.unwrap_or(if is_fast { Motion::Run } else { Motion::Walk }),
            heading: if travel.length() > 0.5 { travel } else { facing }.to_angle(),
        })
    }
}
