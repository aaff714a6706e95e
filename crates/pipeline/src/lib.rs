//! The front door for Rust programs: [`open`] a city, [build](Opened::build) it and [`simulate`]
//! it.
//!
//! - The default feature `remote` lets [`open`] fetch a shared city from a `ws://` or `wss://` URL.
//!   It links TLS and the physics engine.
//! - The feature `render` re-exports the crates for drawing, which need a graphics adapter.
//!
//! ```
//! let opened = flaneur_pipeline::open("demo")?;
//! let city = opened.build(&|_, _| {})?;
//! assert!(city.buildings().len() > 200);
//! # Ok::<(), flaneur_plan::FileError>(())
//! ```

mod bare_mesh;
mod changes;
mod open;
mod route;
mod simulate;

pub use bare_mesh::MeshUnits;
pub use open::{DEMO, Opened, open, open_in};
pub use route::{RouteEnd, RouteError, RoutePlanner, Walk};
pub use simulate::{StartError, simulate};

#[cfg(feature = "render")]
pub use {flaneur_character as character, flaneur_gpu as gpu};
#[cfg(feature = "render")]
pub use {flaneur_render as render, flaneur_scene as scene};
