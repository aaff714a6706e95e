//! Why a simulation cannot start.

use crate::MAX_PEOPLE;

/// A city and a demand that do not go together.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The walkable surface cannot be made.
    #[error(transparent)]
    Navigation(#[from] flaneur_nav::Error),
    /// More than [`MAX_PEOPLE`] were asked for.
    #[error("{0} people are more than the limit of {MAX_PEOPLE}")]
    TooManyPeople(u64),
    /// People were asked for, but there is no trip to make.
    #[error("there are no two places that people could walk between")]
    NowhereToGo,
    /// The streets are full.
    #[error("there is no room for {0} people on the ways between this city's doors")]
    NoRoom(usize),
    /// A source or an exit cannot work.
    #[error("{zone}: {cause}")]
    Zone {
        /// Which one, by its name and where it came from.
        zone: String,
        /// What is wrong with it.
        cause: String,
    },
}
