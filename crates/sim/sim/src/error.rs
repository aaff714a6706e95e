//! Why a simulation cannot start.

use crate::{MAX_PEOPLE, MAX_VEHICLES};

/// Why a simulation cannot be started or resumed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The world cannot be made.
    #[error(transparent)]
    World(#[from] flaneur_world::Error),
    /// More than [`MAX_PEOPLE`] were asked for.
    #[error("{0} people are more than the limit of {MAX_PEOPLE}")]
    TooManyPeople(u64),
    /// People were asked for, but there is no trip to make.
    #[error("there are no two places that people could walk between")]
    NowhereToGo,
    /// The streets are full.
    #[error("there is no room for {0} people on the ways between this city's doors")]
    NoRoom(usize),
    /// More than [`MAX_VEHICLES`] were asked for.
    #[error("{0} vehicles are more than the limit of {MAX_VEHICLES}")]
    TooManyVehicles(u64),
    /// Vehicles were asked for, but there is no trip to make.
    #[error("there are no two places that vehicles could drive between")]
    NowhereToDrive,
    /// The roads are full.
    #[error("there is no room for {0} vehicles on this city's roads")]
    NoRoomToDrive(usize),
    /// A source, an exit, an event, an area or a flight of stairs cannot work.
    #[error("{part}: {cause}")]
    Demand {
        /// The part's name and provenance.
        part: String,
        /// What is wrong with it.
        cause: String,
    },
    /// The ground is full.
    #[error("there is room for about {placed} wanderers, not {wanted}")]
    NoRoomToWander {
        /// How many were asked for.
        wanted: usize,
        /// How many could be placed.
        placed: usize,
    },
    /// A checkpoint is cut off or changed.
    #[error("this saved run is damaged or cut off")]
    DamagedCheckpoint,
    /// A checkpoint does not belong to this simulation.
    #[error(
        "this run was saved with another city, scenario, seed, or number of people or vehicles"
    )]
    OtherCheckpoint,
    /// A file is no saved run, or is one of a newer format.
    #[error("{0}")]
    ForeignCheckpoint(String),
}

impl Error {
    /// Returns a function that makes the [`Error::Demand`] of `part` from a cause.
    pub(crate) fn in_part(part: String) -> impl FnOnce(String) -> Self {
        |cause| Self::Demand { part, cause }
    }
}
