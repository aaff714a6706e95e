//! Holds the flow through one passage to its capacity, first come, first served.

use serde::{Deserialize, Serialize};

use crate::WalkerId;

/// Unused time is saved up for at most this many seconds, so that people can pass side by side and a
/// short gap in the queue costs no flow.
const BURST: f64 = 0.5;

/// A walker who crosses again within this many seconds was only jostled back, and needs no second turn.
const JOSTLING: f64 = 10.0;

/// A token bucket. Times are seconds since the start of the run.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct FlowLimiter {
    /// When the next walker may pass.
    free_at: f64,
    /// The walkers who were refused in the last round, the longest waiting first.
    pub waiting: Vec<WalkerId>,
    /// The walkers who passed recently, and when.
    recent: Vec<(WalkerId, f64)>,
}

impl FlowLimiter {
    pub(crate) fn is_free(&self, time: f64) -> bool {
        time >= self.free_at
    }

    /// Lets a walker pass, who takes the passage up for `headway` seconds.
    pub(crate) fn pass(&mut self, id: WalkerId, time: f64, headway: f32) {
        self.free_at = self.free_at.max(time - BURST) + f64::from(headway);
        self.recent.retain(|&(_, when)| time - when < JOSTLING);
        self.recent.push((id, time));
    }

    pub(crate) fn has_just_passed(&self, id: WalkerId, time: f64) -> bool {
        self.recent.iter().any(|&(other, when)| other == id && time - when < JOSTLING)
    }

    /// Whether a new limiter would act the same from now on.
    pub(crate) fn is_idle(&self, time: f64) -> bool {
        time - self.free_at > BURST + JOSTLING
    }
}
