//! The figures of a run so far.

use flaneur_world::Counts;
use glam::DVec3;
use serde::Serialize;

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
    /// Vehicles' trips that had no way, or that lost it and ended as near their goal as they could.
    /// The latter are `vehicles.diverted`, and do not count as arrived.
    pub vehicles_impossible: u64,
    /// Active people who wait because no way to their goal is open.
    pub stranded: u64,
    /// People of the sources, or waiting behind a door, who have not entered yet.
    pub still_to_come: u64,
    /// Vehicles that are due, but have found no room to enter.
    pub vehicles_held_back: u64,
    /// People who have boarded a bus or tram, which ends their walk.
    pub boarded: u64,
    /// People who have stepped off a bus, a tram or a train, which begins their walk.
    pub alighted: u64,
    /// The number of times that a bus or tram has served a stop.
    pub calls: u64,
    /// The positions of the first few stuck people and vehicles.
    pub stuck_at: Vec<DVec3>,
    /// Simulated seconds.
    pub simulated_s: f64,
    /// A digest of the exact state, in hexadecimal. Two runs that agree in it agree to the bit.
    pub state_hash: String,
}

impl Summary {
    /// The most positions in `stuck_at`.
    pub(crate) const MOST_LISTED: usize = 20;
}
