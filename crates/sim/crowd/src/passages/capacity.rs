//! How many people a door, an exit or a stair passes.

use serde::{Deserialize, Serialize};

use super::{Passage, PassageKind};
use crate::kernel::model::{STANDING_GAP, TIME_GAP};
use crate::{Trip, Walker};

/// What limits the flow through doors, exits and stairs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Capacity {
    /// Passages have the flow of measured crowds.
    #[default]
    Measured,
    /// Passages have at most their [design flow](Passage::design_flow).
    Design,
}

impl Passage {
    /// Its flow by the hand calculation of the SFPE Handbook, in persons/s.
    pub fn design_flow(&self) -> f32 {
        /// The metres of the clear width that people leave unused, on both sides together.
        const BOUNDARY_LAYERS: f32 = 0.3;
        /// The specific flow on level ground, in persons/(m·s) of the effective width.
        const LEVEL: f32 = 1.3;
        /// The same on stairs.
        const STAIRS: f32 = 1.0;
        /// The least effective width, in metres, so that a stair that is all boundary layer can
        /// still be passed.
        const LEAST_EFFECTIVE_WIDTH: f32 = 0.05;
        let specific = if self.has_steps() { STAIRS } else { LEVEL };
        specific * (self.width - BOUNDARY_LAYERS).max(LEAST_EFFECTIVE_WIDTH)
    }

    /// The flow of adults through a real passage of its kind and width, in persons/s.
    pub(crate) fn measured_flow(&self) -> f32 {
        /// In persons/(m·s) of clear width: the low end of the Jülich runs with a door.
        const LEVEL: f32 = 1.9;
        /// The same on stairs, in the middle of Weidmann's and Fruin's values.
        const STAIRS: f32 = 1.0;
        self.width * if self.has_steps() { STAIRS } else { LEVEL }
    }

    /// Whether people take turns at it, and are not merely counted.
    pub(crate) fn is_limited(&self, capacity: Capacity) -> bool {
        capacity == Capacity::Design
            || !matches!(self.kind, PassageKind::Doorway | PassageKind::Opening)
    }

    /// The seconds for which a walker with a free `speed` occupies the passage; zero if only walls
    /// and other walkers limit its flow.
    pub(crate) fn headway(&self, capacity: Capacity, walker: &Walker, speed: f32) -> f32 {
        /// The highest specific flow of real stairs, in persons/(m·s). Only a narrow flight, where
        /// the walking model lets two files interlock, would exceed it.
        const MOST_ON_STAIRS: f32 = 1.1;
        let measured = match self.kind {
            PassageKind::Doorway | PassageKind::Opening => 0.0,
            PassageKind::Stairs => (MOST_ON_STAIRS * self.width).recip(),
            // Where people vanish or appear, there are no walls to make them take turns.
            _ => {
                adult_equivalent(walker.radius().max(Walker::USUAL_RADIUS), speed)
                    / self.measured_flow()
            }
        };
        match capacity {
            Capacity::Measured => measured,
            Capacity::Design => measured.max(self.design_flow().recip()),
        }
    }

    fn has_steps(&self) -> bool {
        matches!(self.kind, PassageKind::Stairs | PassageKind::SubwayEntrance)
    }
}

/// How many usual adults a walker counts for in a door: its relative width, times its relative
/// headway by the walking model's rule for following.
fn adult_equivalent(radius: f32, speed: f32) -> f32 {
    /// A lower bound in m/s, which keeps a nearly stopped walker from blocking a door for ever.
    const SLOWEST: f32 = 0.1;
    let seconds = |radius: f32, speed: f32| {
        TIME_GAP + (STANDING_GAP + 2.0 * (radius - Walker::USUAL_RADIUS)) / speed.max(SLOWEST)
    };
    radius / Walker::USUAL_RADIUS * seconds(radius, speed)
        / seconds(Walker::USUAL_RADIUS, Trip::USUAL_SPEED)
}
