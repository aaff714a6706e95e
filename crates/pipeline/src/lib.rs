//! Opens whatever names a city, and runs the stages on it.
//!
//! ```
//! let opened = flaneur_pipeline::open("demo")?;
//! let city = opened.build(&|_, _| {})?;
//! assert!(city.buildings().len() > 200);
//! # Ok::<(), flaneur_plan::FileError>(())
//! ```

mod open;
#[cfg(feature = "render")]
mod stage;

pub use open::{DEMO, Opened, open};
#[cfg(feature = "render")]
pub use stage::{Feed, Revision, Stage, overview, street_view};
