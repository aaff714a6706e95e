//! The records of people's trips.

use serde::{Deserialize, Serialize};

use crate::rng::Rng;

/// Identifies a trip by the random draws that made it. With the same demand and seed, it is the
/// same person's trip in any city.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct TripKey {
    /// The number of a flow, or one of the constants.
    pub(crate) stream: u32,
    pub(crate) number: u32,
    pub(crate) member: u8,
}

impl TripKey {
    /// The stream of the door-to-door trips that are under way at the start.
    pub(crate) const UNDER_WAY: u32 = u32::MAX;
    /// The stream of the trips that keep the population constant.
    pub(crate) const KEPT_UP: u32 = u32::MAX - 1;
    /// The stream of the trips that follow the hourly rates.
    pub(crate) const DAILY: u32 = u32::MAX - 2;
    /// The stream of the delays in timetables.
    pub(crate) const TIMETABLES: u32 = u32::MAX - 3;
    /// The stream of the delays in evacuations.
    pub(crate) const ALARMS: u32 = u32::MAX - 4;

    /// The stream of the people who step off a bus or tram.
    pub(crate) const ALIGHTING: u32 = u32::MAX - 5;
    /// The stream of the wanderers.
    pub(crate) const WANDERING: u32 = u32::MAX - 6;
    /// The stream of the daily trips that are under way at the start.
    pub(crate) const DAILY_UNDER_WAY: u32 = u32::MAX - 7;
    /// The stream of the trips that share the route of one that is under way at the start.
    pub(crate) const ON_A_SHARED_ROUTE: u32 = u32::MAX - 8;
    /// The stream of the people whom a script adds.
    pub(crate) const SCRIPTED: u32 = u32::MAX - 9;
    /// The stream of the positions that a script asks for.
    pub(crate) const SCATTERED: u32 = u32::MAX - 10;

    pub(crate) fn rng(self, seed: u64) -> Rng {
        Rng::new(seed, self.stream.into(), self.number.into())
    }
}

/// A person's attributes and planned trip.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Itinerary {
    /// Names the trip.
    pub key: TripKey,
    /// Its source in the [`Legend`](crate::Legend); `None` for a trip from door to door.
    pub source: Option<u32>,
    /// The index of the person's profile in the legend.
    pub profile: u8,
    /// The speed when unhindered, in m/s.
    pub free_speed: f32,
    /// The second at which the person was due to set out.
    pub due: f32,
    /// Whether the trip is walked from its origin to its own goal: not begun before the start, nor
    /// diverted, nor partly ridden.
    pub is_whole: bool,
    /// The platform where the person means to board.
    pub(crate) platform: Option<u32>,
}

impl Itinerary {
    pub(crate) fn new(key: TripKey, source: Option<u32>, due: f64) -> Self {
        let partial = [
            TripKey::UNDER_WAY,
            TripKey::ON_A_SHARED_ROUTE,
            TripKey::DAILY_UNDER_WAY,
            TripKey::ALIGHTING,
            TripKey::WANDERING,
        ];
        let is_whole = !partial.contains(&key.stream);
        Self { key, source, profile: 0, free_speed: 0.0, due: due as f32, is_whole, platform: None }
    }

    pub(crate) fn is_kept_up(&self) -> bool {
        [TripKey::UNDER_WAY, TripKey::ON_A_SHARED_ROUTE, TripKey::KEPT_UP, TripKey::ALIGHTING]
            .contains(&self.key.stream)
    }
}

/// How a trip ended.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Outcome {
    /// The person reached the goal.
    #[non_exhaustive]
    Arrived {
        /// The person's [`Person::id`](crate::Person::id).
        id: u32,
        /// The index of the exit in the [`Legend`](crate::Legend); `None` for a door of the town.
        exit: Option<u32>,
    },
    /// There was no way to the goal.
    Impossible,
    /// The person was removed from the world.
    #[non_exhaustive]
    Removed {
        /// The person's [`Person::id`](crate::Person::id).
        id: u32,
    },
}

/// A trip that is over.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FinishedTrip {
    /// The trip as it was planned.
    pub itinerary: Itinerary,
    /// How it ended.
    pub outcome: Outcome,
}
