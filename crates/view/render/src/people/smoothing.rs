//! Smooths the simulated state of a person for animation.

use std::f32::consts::{PI, TAU};

use crate::Person;

/// The time constant with which heading and speed follow the simulation, in seconds. It hides the
/// jostling in a crowd.
const SMOOTHING_S: f64 = 0.2;
/// The time to sit down or to get up, in seconds.
const SITTING_DOWN_S: f32 = 0.8;
/// The walk cycle advances by at most this multiple of the person's own speed. So the distance that
/// an escalator or a lift adds does not make the legs move.
pub(super) const MAX_STEP_FACTOR: f32 = 1.2;

/// The smoothing factors for the interval between two samples of a simulation.
#[derive(Clone, Copy, Debug)]
pub struct Smoothing {
    pub(super) seconds: f32,
    pub(super) blend_factor: f32,
    pub(super) sitting: f32,
}

impl Smoothing {
    /// Returns the factors for samples that are `seconds` apart.
    pub fn over(seconds: f64) -> Self {
        Self {
            seconds: seconds as f32,
            blend_factor: 1.0 - (-seconds / SMOOTHING_S).exp() as f32,
            sitting: seconds as f32 / SITTING_DOWN_S,
        }
    }

    /// Returns the person at the `sampled` position, with heading and gait smoothed from the `last`
    /// result. `advance` in `snapshot.wgsl` does the same on the GPU.
    pub fn apply(&self, last: &Person, sampled: &Person) -> Person {
        let mut now = Person { gait: last.gait, ..*sampled };
        let turn = (sampled.heading - last.heading + PI).rem_euclid(TAU) - PI;
        now.heading = last.heading + turn * self.blend_factor;
        now.gait.speed += (sampled.gait.speed - last.gait.speed) * self.blend_factor;
        now.gait.seated +=
            (sampled.gait.seated - last.gait.seated).clamp(-self.sitting, self.sitting);
        let own = sampled.gait.speed.max(now.gait.speed) * self.seconds * MAX_STEP_FACTOR;
        now.gait.advance((last.position.distance(now.position) as f32).min(own));
        now
    }
}
