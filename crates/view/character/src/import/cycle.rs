//! Finds one cycle in a capture: two moments at which the limbs stand and move alike, with as much
//! as possible happening between them.

use glam::{Quat, Vec3};

use super::bvh::Capture;
use crate::Motion;

/// The shortest and the longest cycle of steps, and of resting, in seconds.
const STEPPING_S: [f32; 2] = [0.45, 1.9];
const RESTING_S: [f32; 2] = [1.5, 4.0];
/// Ends are tried this far apart, and compared again this much later, which compares their speeds.
const GRAIN_S: f32 = 1.0 / 60.0;
const LATER_S: f32 = 0.06;
/// In leg lengths: halfway through a cycle of steps the limbs are at least this far from its start,
/// and a run covers this much a second.
const LEAST_SWING: f32 = 0.12;
const RUNNING: f32 = 2.5;

pub(super) struct Cycle {
    pub first: usize,
    pub last: usize,
    pub motion: Motion,
    /// The way that the figure goes, or faces if it stays.
    pub heading: f32,
}

impl Capture {
    fn heading(&self, frame: usize) -> f32 {
        let [left, right] = self.human.legs.map(|leg| self.position(frame, leg[0]));
        (right - left).truncate().perp().to_angle()
    }

    /// Without a motion it is a walk or a run, by its speed. `None` if there is no cycle.
    pub fn cycle(&self, motion: Option<Motion>) -> Option<Cycle> {
        let (human, leg) = (&self.human, self.human.leg_length(&self.joints));
        let limbs = |frame: usize| -> Vec<Vec3> {
            let (middle, turn) =
                (self.position(frame, human.pelvis), Quat::from_rotation_z(-self.heading(frame)));
            let joints = human.legs.iter().chain(&human.arms).flat_map(|limb| &limb[1..]);
            joints.map(|&it| turn * (self.position(frame, it) - middle) / leg).collect()
        };
        let limbs: Vec<_> = (0..self.frames.len()).map(limbs).collect();
        let apart = |a: usize, b: usize| {
            limbs[a].iter().zip(&limbs[b]).map(|(a, b)| a.distance(*b)).sum::<f32>()
                / limbs[a].len() as f32
        };

        let steps = motion.is_none_or(Motion::travels);
        let frames = |seconds: f32| ((seconds / self.frame_s).round() as usize).max(1);
        let ([shortest, longest], grain, later) = (
            if steps { STEPPING_S } else { RESTING_S }.map(frames),
            frames(GRAIN_S),
            frames(LATER_S),
        );
        let end = self.frames.len().checked_sub(later)?;
        let pairs = (0..end).step_by(grain).flat_map(|first| {
            (first + shortest..end.min(first + longest))
                .step_by(grain)
                .map(move |last| (first, last))
        });
        let scored = pairs.filter_map(|(first, last)| {
            let (gap, swing) = (
                apart(first, last) + apart(first + later, last + later),
                apart(first, first.midpoint(last)),
            );
            let score = if steps { gap / (swing * swing) } else { gap };
            (!steps || swing > LEAST_SWING.max(gap)).then_some((score, first, last))
        });
        let (_, first, last) = scored.min_by(|a, b| a.0.total_cmp(&b.0))?;

        let travel = (self.position(last, human.pelvis) - self.position(first, human.pelvis))
            .truncate()
            / leg;
        let facing: glam::Vec2 =
            (first..last).map(|it| glam::Vec2::from_angle(self.heading(it))).sum();
        let is_fast = travel.length() > RUNNING * (last - first) as f32 * self.frame_s;
        Some(Cycle {
            first,
            last,
            motion: motion.unwrap_or(if is_fast { Motion::Run } else { Motion::Walk }),
            heading: if travel.length() > 0.5 { travel } else { facing }.to_angle(),
        })
    }
}
