//! What can be read from a world, as plain data.

use flaneur_crowd::Activity;
use glam::{DVec3, Vec2};
use serde::Serialize;

/// A person's number: 1 for the first who was added, and never used again.
pub type PersonId = u32;

/// One person at one moment.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Person {
    /// Who it is.
    pub id: PersonId,
    /// The position of their feet, in the city's metres.
    pub position: DVec3,
    /// The level that they are on; on stairs or in a lift, that of its first end.
    pub level: i8,
    /// The unit vector that they face along.
    pub heading: Vec2,
    /// Their speed in the last step, in m/s.
    pub speed: f32,
    /// How they moved in the last step, in m/s.
    pub velocity: Vec2,
    /// The radius of their body, in metres.
    pub radius: f32,
    /// What they did in the last step.
    pub activity: Activity,
    /// Whether they stand or sit by choice: before setting out, or at a stop.
    pub is_resting: bool,
    /// Whether they sit on a seat, which is just behind their feet.
    pub is_seated: bool,
    /// The number that they were added with. In a scenario, it is their profile's place in the legend.
    pub profile: u8,
}

/// Everyone at one moment, as arrays of one length in the order of their ids.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct PeopleArrays {
    /// Who each is.
    pub ids: Vec<PersonId>,
    /// The position of their feet, in the city's metres.
    pub positions: Vec<DVec3>,
    /// How they moved in the last step, in m/s.
    pub velocities: Vec<Vec2>,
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

/// What became of all who set out: `spawned` is the sum of `arrived`, `active`, `diverted` and
/// `removed`.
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
    /// The vehicles that could not reach their destination, and left the road as near to it as they
    /// could. Always zero for people, who wait for a way instead.
    #[serde(skip_serializing_if = "is_zero")]
    pub diverted: u64,
    /// Those who were taken out: on request, or because an edit or an obstacle left them no ground.
    #[serde(skip_serializing_if = "is_zero")]
    pub removed: u64,
}

fn is_zero(count: &u64) -> bool {
    *count == 0
}
