//! The front door for Rust programs: [`open`] a city, [build](Opened::build) it and [`simulate`]
//! it.
//!
//! - The default feature `remote` lets [`open`] fetch a shared city from a `ws://` or `wss://` URL.
//!   It links TLS and the physics engine.
//! - The feature `render` adds `flaneur-scene`, as the module `scene`. Drawing needs a graphics
//!   adapter.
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
pub use open::{DEMO, Opened, open, open_in};
pub use simulate::{StartError, simulate};
#[cfg(feature = "render")]
pub use stage::{Feed, Recording, Stage, TooLong, overview, street_view};

// What the editor, the viewer and the command share.
#[doc(hidden)]
pub use hosting::{hosting, state_folder, store_of, user_name};
#[cfg(feature = "render")]
#[doc(hidden)]
pub use stage::{Casting, Relief, Revision, Stand, Viewpoint, Viewpoints};
