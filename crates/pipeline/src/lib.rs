//! Opens whatever names a city, and runs the stages on it.
//!
//! ```
//! let opened = flaneur_pipeline::open("demo")?;
//! let city = opened.build(&|_, _| {})?;
//! assert!(city.buildings().len() > 200);
//! # Ok::<(), flaneur_plan::FileError>(())
//! ```

mod bare_mesh;
mod heights;
mod hosting;
mod open;
mod simulate;
#[cfg(feature = "render")]
mod stage;

pub use bare_mesh::MeshUnits;
pub use heights::{HeightsError, height_map, with_floors};
pub use hosting::{hosting, state_folder, store_of, user_name};
pub use open::{DEMO, Opened, open, open_in};
pub use simulate::{StartError, simulate};
#[cfg(feature = "render")]
pub use stage::{
    Casting, Feed, Recording, Relief, Revision, Stage, Stand, TooLong, Viewpoint, Viewpoints,
    overview, street_view,
};
