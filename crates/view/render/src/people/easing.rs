//! How a figure follows what a simulation says of it.

use std::f32::consts::{PI, TAU};

use crate::Person;

/// A figure takes up a new heading or pace with this time constant, which hides the jostling of a crowd.
const SMOOTHING_S: f64 = 0.2;
/// The time it takes to sit down or get up.
const SITTING_DOWN_S: f32 = 0.8;
/// Steps cover at most this many times a person's own speed. What an escalator or a lift adds takes none.
pub(super) const LONGEST_STEP: f32 = 1.2;

/// How far figures catch up with a simulation between two looks at it.
#[derive(Clone, Copy, Debug)]
pub struct Easing {
    pub(super) seconds: f32,
    pub(super) taken_up: f32,
    pub(super) sitting: f32,
}

impl Easing {
    /// For looks that are some seconds apart.
    pub fn over(seconds: f64) -> Self {
        Self {
            seconds: seconds as f32,
            taken_up: 1.0 - (-seconds / SMOOTHING_S).exp() as f32,
            sitting: seconds as f32 / SITTING_DOWN_S,
        }
    }

    /// Somebody at the place where they are `seen`, with heading and gait eased from the `last` look.
    /// `follow` in `tracks.wgsl` does the same.
    pub fn follow(&self, last: &Person, seen: &Person) -> Person {
        let mut now = Person { gait: last.gait, ..*seen };
        let turn = (seen.heading - last.heading + PI).rem_euclid(TAU) - PI;
        now.heading = last.heading + turn * self.taken_up;
        now.gait.speed += (seen.gait.speed - last.gait.speed) * self.taken_up;
        now.gait.seated += (seen.gait.seated - last.gait.seated).clamp(-self.sitting, self.sitting);
        let own = seen.gait.speed.max(now.gait.speed) * self.seconds * LONGEST_STEP;
        now.gait.advance((last.position.distance(now.position) as f32).min(own));
        now
    }
}
