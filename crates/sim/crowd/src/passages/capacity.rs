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
    /// They pass what measured crowds do.
    #[default]
    Measured,
    /// They pass at most their [design flow](Passage::design_flow).
    Design,
}

impl Passage {
    /// Its flow by the hand calculation of the SFPE Handbook, in persons/s.
    pub fn design_flow(&self) -> f32 {
        /// The metres of the clear width that people leave unused, on both sides together.
        const BOUNDARY_LAYERS: f32 = 0.3;
        /// In persons/(m·s) of the remaining width.
        const LEVEL: f32 = 1.3;
        const STAIRS: f32 = 1.0;
        /// In metres. Someone can still get through a stair that is all boundary layer.
        const LEAST_EFFECTIVE_WIDTH: f32 = 0.05;
        let specific = if self.has_steps() { STAIRS } else { LEVEL };
        specific * (self.width - BOUNDARY_LAYERS).max(LEAST_EFFECTIVE_WIDTH)
    }

    /// The flow of adults through a real passage of its kind and width, in persons/s.
    pub(crate) fn measured_flow(&self) -> f32 {
        /// In persons/(m·s) of clear width: the low end of the Jülich runs with a door.
        const LEVEL: f32 = 1.9;
        /// Likewise, in the middle of Weidmann's and Fruin's values.
        const STAIRS: f32 = 1.0;
        self.width * if self.has_steps() { STAIRS } else { LEVEL }
    }

    /// Whether people take turns at it, and are not merely counted.
    pub(crate) fn is_limited(&self, capacity: Capacity) -> bool {
        capacity == Capacity::Design
            || !matches!(self.kind, PassageKind::Doorway | PassageKind::Opening)
    }

    /// The seconds for which a walker with a free `speed` takes it up; zero if only the walls and the
    /// other walkers hold anyone back.
    pub(crate) fn headway(&self, capacity: Capacity, walker: &Walker, speed: f32) -> f32 {
        /// In persons/(m·s): the highest that real stairs pass. Only a narrow flight, where the
        /// walking model lets two files interlock, would pass more.
        const MOST_ON_STAIRS: f32 = 1.1;
        let measured = match self.kind {
            PassageKind::Doorway | PassageKind::Opening => 0.0,
            PassageKind::Stairs => (MOST_ON_STAIRS * self.width).recip(),
            // Where people vanish or appear, no walls are there to make them take turns.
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

/// How many usual adults someone counts for in a door: their share of its width, times their share
/// of its time by the walking model's rule for following.
fn adult_equivalent(radius: f32, speed: f32) -> f32 {
    /// In m/s. It keeps someone who has all but stopped from shutting a door for good.
    const SLOWEST: f32 = 0.1;
    let seconds = |radius: f32, speed: f32| {
        TIME_GAP + (STANDING_GAP + 2.0 * (radius - Walker::USUAL_RADIUS)) / speed.max(SLOWEST)
    };
    radius / Walker::USUAL_RADIUS * seconds(radius, speed)
        / seconds(Walker::USUAL_RADIUS, Trip::USUAL_SPEED)
}
