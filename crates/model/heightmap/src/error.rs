//! The crate's error type.

use flaneur_file::FileError;
use glam::DVec2;

use crate::tile::MAX_LAYERS;

/// Why a height map cannot be baked, read or used.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting or the model's size is beyond its limit.
    #[error("{0}")]
    Limit(String),
    /// A cell has more floors than a map can hold.
    #[error("at {:.1},{:.1}: more than {MAX_LAYERS} floors lie one above another", .0.x, .0.y)]
    TooManyLayers(DVec2),
    /// The graphics device failed.
    #[error("{0}")]
    Device(String),
    /// A file cannot be read, or is not an intact height map.
    #[error(transparent)]
    File(#[from] FileError),
}
