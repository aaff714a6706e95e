//! What can be read from a simulation, as plain data.

use flaneur_crowd::Activity;
use glam::{DVec3, Vec2};
use serde::Serialize;

/// One person at one moment.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Person {
    /// Theirs for the whole run, counted from 1.
    pub id: u32,
    /// Of their feet, in the city's metres.
    pub position: DVec3,
    /// The level that they are on; on stairs or in a lift, that of its first end.
    pub level: i8,
    /// The unit vector that they face along.
    pub heading: Vec2,
    /// In metres a second.
    pub speed: f32,
    /// Of their body, in metres.
    pub radius: f32,
    /// What they did in the last tick.
    pub activity: Activity,
    /// Whether they stand or sit by choice: before setting out, or at a stop.
    pub is_resting: bool,
    /// Whether they sit on a seat, which is just behind their feet.
    pub is_seated: bool,
    /// Their profile in the [`Legend`](crate::Legend).
    pub profile: u8,
}

/// Everyone at one moment.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Snapshot {
    /// Simulated seconds since the start.
    pub time: f64,
    /// In the order of their ids.
    pub people: Vec<Person>,
    /// In the order of their ids.
    pub vehicles: Vec<crate::Vehicle>,
    /// Every signal head.
    pub lights: Vec<crate::Light>,
}

/// What became of all who set out: `spawned` is `arrived` plus `active`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Counts {
    /// All who have entered the simulation.
    pub spawned: u64,
    /// Those who reached their destination and left.
    pub arrived: u64,
    /// Those still on their way.
    pub active: u64,
    /// Those of the active who have not moved 2 m in 150 s without meaning to wait.
    pub stuck: u64,
}

/// A run so far.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// Pedestrians.
    pub people: Counts,
    /// Vehicles.
    pub vehicles: Counts,
    /// Overlaps of a vehicle with a vehicle or a person.
    pub collisions: u64,
    /// People's trips for which there was no way.
    pub impossible: u64,
    /// Vehicles' trips for which there was none, or which lost theirs and ended as near as they could.
    pub vehicles_impossible: u64,
    /// Those of the active people who wait because no way to their end is open.
    pub stranded: u64,
    /// People of the sources, or waiting behind a door, who have not entered yet.
    pub still_to_come: u64,
    /// Vehicles of the flows that are due, but have found no room to enter.
    pub vehicles_held_back: u64,
    /// Those who have boarded a bus or tram, which ends their walk.
    pub boarded: u64,
    /// Those who have stepped off one, which begins theirs.
    pub alighted: u64,
    /// Where the first few of the stuck are.
    pub stuck_at: Vec<DVec3>,
    /// Simulated seconds.
    pub simulated_s: f64,
    /// A digest of the exact state, in hexadecimal. Two runs that agree in it agree to the bit.
    pub state_hash: String,
}

impl Summary {
    pub(crate) const MOST_LISTED: usize = 20;
}
