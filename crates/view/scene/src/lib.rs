//! Connects a city and its simulation to the renderer.
//!
//! A [`Scene`] keeps the city's tiles in a renderer. A [`SnapshotBuffer`] turns the simulation's
//! snapshots into the people and vehicles of any time between them.
//!
//! ```
//! use flaneur_scene::SnapshotBuffer;
//! use flaneur_sim::{Options, Simulation, TICK};
//!
//! let city = flaneur_city::City::build(&flaneur_generate::town(1, 400.0)?)?;
//! let mut simulation = Simulation::new(std::sync::Arc::new(city), &Options::default())?;
//! let mut snapshots = SnapshotBuffer::default();
//! for _ in 0..2 {
//!     simulation.tick();
//!     snapshots.push(&simulation.snapshot());
//! }
//! assert!(!snapshots.people_at(1.5 * TICK).is_empty());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod cameras;
mod character_loader;
mod coast;
mod gpu_crowd;
mod grandstand;
mod heights;
mod recording;
mod scene;
mod snapshots;
mod traffic;
mod viewpoints;

pub use cameras::{overview, street_view};
pub use character_loader::CharacterLoader;
pub use grandstand::Grandstand;
pub use heights::LocalHeightMap;
pub use recording::{Recording, RecordingTooLong};
pub use scene::{Scene, SceneUpdate};
pub use snapshots::SnapshotBuffer;
pub use viewpoints::{Viewpoint, Viewpoints};
