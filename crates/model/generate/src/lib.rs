//! Generates what would be tedious to draw: the buildings of a block, and whole towns.
//!
//! ```
//! let plan = flaneur_generate::town(7, 400.0)?;
//! assert!(plan.buildings().count() > 50);
//! # Ok::<(), flaneur_generate::TownError>(())
//! ```

mod block;
mod follow;
mod land;
mod random;
mod town;

pub use follow::{add_block, follow_roads, furnish_park};
pub use land::{block_at, empty_blocks};
pub use town::{BUILT_IN_SEED, BUILT_IN_SIZE, TownError, town};
