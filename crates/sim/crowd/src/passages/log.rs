//! Who went through one passage, and when.

use serde::{Deserialize, Serialize};

use super::PassageKind;
use crate::WalkerId;

/// A walker who comes back to a passage within this many seconds was pushed about by a queue.
const PUSHED_ABOUT: f32 = 120.0;

/// The people who went through, in order.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct PassageLog {
    people: Vec<WalkerId>,
    /// In seconds since the start of the run.
    times: Vec<f32>,
}

impl PassageLog {
    pub(crate) fn times(&self) -> &[f32] {
        &self.times
    }

    /// Records that a walker crossed an opening in either direction, stepped onto stairs, or used a
    /// door.
    pub(crate) fn note(&mut self, kind: PassageKind, walker: WalkerId, time: f32) {
        let first = self.times.partition_point(|&when| time - when > PUSHED_ABOUT);
        let earlier = self.people[first..].iter().rposition(|&other| other == walker);
        match (kind, earlier) {
            // The walker is back on the side that it came from.
            (PassageKind::Doorway | PassageKind::Opening, Some(place)) => {
                self.people.remove(first + place);
                self.times.remove(first + place);
            }
            (PassageKind::Stairs, Some(_)) => {}
            _ => {
                self.people.push(walker);
                self.times.push(time);
            }
        }
    }
}
