//! The errors of building a walkable surface.

use crate::{Navigation, Surface};

/// Why a walkable surface cannot be built.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The city is wider or deeper than [`Surface::MAX_SPAN`].
    #[error("the city is {0:.0} m across, more than the limit of {limit} m", limit = Surface::MAX_SPAN)]
    TooWide(f64),
    /// The radius is negative, not a number, or above [`Navigation::MAX_RADIUS`].
    #[error("the radius is {0} m, but must be from 0 to {limit}", limit = Navigation::MAX_RADIUS)]
    Radius(f32),
    /// An end of stairs, an escalator, a lift or a gate leads nowhere.
    #[error("{connector}: its end on level {level} meets no walkable ground")]
    LooseEnd {
        /// The connector's name and provenance.
        connector: String,
        /// The level of that end.
        level: i8,
    },
}
