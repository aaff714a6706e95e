//! What a run tells of each trip.

use serde::{Deserialize, Serialize};

use crate::rng::Rng;

/// Names a trip by the draws that made it. With the same demand and seed, it is the same person's
/// trip in any city.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct TripKey {
    /// The number of a flow, or one of the constants.
    pub(crate) stream: u32,
    pub(crate) number: u32,
    pub(crate) member: u8,
}

impl TripKey {
    /// The streams of door-to-door trips: under way at the start, keeping up a number, by the hour.
    pub(crate) const UNDER_WAY: u32 = u32::MAX;
    pub(crate) const KEPT_UP: u32 = u32::MAX - 1;
    pub(crate) const DAILY: u32 = u32::MAX - 2;
    /// The streams of other draws.
    pub(crate) const TIMETABLES: u32 = u32::MAX - 3;
    pub(crate) const ALARMS: u32 = u32::MAX - 4;

    /// The stream of those who step off a bus or tram.
    pub(crate) const ALIGHTING: u32 = u32::MAX - 5;
    /// The stream of the wanderers.
    pub(crate) const WANDERING: u32 = u32::MAX - 6;

    pub(crate) fn rng(self, seed: u64) -> Rng {
        Rng::new(seed, self.stream.into(), self.number.into())
    }
}

/// Who someone is, and what they set out to do.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Itinerary {
    /// Names the trip.
    pub key: TripKey,
    /// Its source in the [`Legend`](crate::Legend); `None` for a trip from door to door.
    pub source: Option<u32>,
    /// Their profile in the legend.
    pub profile: u8,
    /// In metres a second.
    pub free_speed: f32,
    /// The second at which they were due to set out.
    pub due: f32,
    /// Whether it runs from its origin to its own end: not begun before the start, nor diverted,
    /// nor partly ridden.
    pub is_whole: bool,
    /// The platform where they mean to board.
    pub(crate) platform: Option<u32>,
}

impl Itinerary {
    pub(crate) fn new(key: TripKey, source: Option<u32>, due: f64) -> Self {
        let is_whole =
            ![TripKey::UNDER_WAY, TripKey::ALIGHTING, TripKey::WANDERING].contains(&key.stream);
        Self { key, source, profile: 0, free_speed: 0.0, due: due as f32, is_whole, platform: None }
    }

    pub(crate) fn is_kept_up(&self) -> bool {
        [TripKey::UNDER_WAY, TripKey::KEPT_UP, TripKey::ALIGHTING].contains(&self.key.stream)
    }
}

/// How a trip ended.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Outcome {
    /// They got there.
    #[non_exhaustive]
    Arrived {
        /// Their [`Person::id`](crate::Person::id).
        id: u32,
        /// Their exit in the [`Legend`](crate::Legend); `None` for a door of the town.
        exit: Option<u32>,
    },
    /// There was no way for them.
    Impossible,
    /// They were removed from the world.
    #[non_exhaustive]
    Removed {
        /// Their [`Person::id`](crate::Person::id).
        id: u32,
    },
}

/// A trip that is over.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FinishedTrip {
    /// What it was to be.
    pub itinerary: Itinerary,
    /// What came of it.
    pub outcome: Outcome,
}
