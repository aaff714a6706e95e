//! Why a world refuses a call. A refused call changes nothing.

use glam::DVec2;

use crate::{Kind, MAX_PEOPLE, ObstacleId, PersonId, VehicleId};

/// Why a world refuses a call.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The walkable surface cannot be made.
    #[error(transparent)]
    Navigation(#[from] flaneur_nav::Error),
    /// A number or a shape is out of range.
    #[error("{0}")]
    Invalid(String),
    /// A point, on a level, is not where anyone can stand.
    #[error("there is no walkable ground at ({}, {}) on level {}", .0.x, .0.y, .1)]
    NoGround(DVec2, i8),
    /// Another person or a vehicle is at a point already.
    #[error("there is no room for a person at ({}, {})", .0.x, .0.y)]
    NoRoom(DVec2),
    /// A goal cannot be reached from a point.
    #[error("there is no open way from ({}, {}) to the goal", .0.x, .0.y)]
    NoWay(DVec2),
    /// No road that a kind of vehicle may use is near a point.
    #[error("there is no road for a {} near ({}, {})", .1.name(), .0.x, .0.y)]
    NoRoad(DVec2, Kind),
    /// The road is taken where a vehicle would enter.
    #[error("there is no room for a vehicle at ({}, {}) now", .0.x, .0.y)]
    RoadTaken(DVec2),
    /// There would be more than [`MAX_PEOPLE`].
    #[error("{0} people are more than the limit of {MAX_PEOPLE}")]
    TooManyPeople(u64),
    /// A person was never here, or has left.
    #[error("there is no person {0}")]
    UnknownPerson(PersonId),
    /// A vehicle was never here, or has left.
    #[error("there is no vehicle {}", .0.0)]
    UnknownVehicle(VehicleId),
    /// An obstacle was never here, or has been removed.
    #[error("there is no obstacle {}", .0.0)]
    UnknownObstacle(ObstacleId),
    /// An exit is not one of this world's.
    #[error("the exit is not one of this world's")]
    UnknownExit,
    /// A number is not that of one of the settings' closure areas.
    #[error("there is no closure area {0}")]
    UnknownClosureArea(usize),
    /// The world of an edited city cannot take over, because goals would mean other exits there.
    #[error("the edited world has other exits")]
    OtherExits,
    /// Some bytes are not a state that this world can take on.
    #[error("the saved state is damaged, or is that of another world")]
    OtherState,
}
