//! Simulated time, counted in steps.

use serde::{Deserialize, Serialize};

const STEPS_PER_SECOND: f64 = 10.0;

/// The simulated seconds of one step.
pub const STEP: f64 = 1.0 / STEPS_PER_SECOND;
const _: () = assert!(STEP as f32 == flaneur_crowd::STEP && STEP == flaneur_traffic::STEP);

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Clock {
    /// The seconds from midnight to the first step.
    pub start: f64,
    pub steps: u64,
}

impl Clock {
    /// The seconds since the first step.
    pub(crate) fn elapsed(self) -> f64 {
        self.steps as f64 / STEPS_PER_SECOND
    }

    /// The seconds since the midnight before the first step.
    pub(crate) fn since_midnight(self) -> f64 {
        self.start + self.elapsed()
    }

    /// Whether something that happens every `interval` seconds does so in this step.
    pub(crate) fn is_due(self, interval: f64) -> bool {
        self.steps.is_multiple_of(((interval * STEPS_PER_SECOND).round() as u64).max(1))
    }

    pub(crate) fn advance(&mut self) {
        self.steps += 1;
    }
}
