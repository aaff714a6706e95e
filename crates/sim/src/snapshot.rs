//! What can be read from a simulation, as plain data.

use glam::{DVec3, Vec2};
use serde::Serialize;

/// One person at one moment.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Person {
    /// Theirs for the whole run, counted from 1.
    pub id: u32,
    /// Of their feet, in the city's metres.
    pub position: DVec3,
    /// The unit vector that they face along.
    pub heading: Vec2,
    /// In metres a second.
    pub speed: f32,
}

/// Everyone at one moment.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Snapshot {
    /// Simulated seconds since the start.
    pub time: f64,
    /// In the order of their ids.
    pub people: Vec<Person>,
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
    /// Vehicles. None are simulated, so these are zero.
    pub vehicles: Counts,
    /// Overlaps of a vehicle with a vehicle or a person.
    pub collisions: u64,
    /// Simulated seconds.
    pub simulated_s: f64,
    /// A digest of the exact state, in hexadecimal. Two runs that agree in it agree to the bit.
    pub state_hash: String,
}
