//! Walkers: people who follow routes over a city's walkable surface, avoid each other and never
//! pass a wall.
//!
//! A step reads the last state and writes the next, and everyone meets their neighbours in a fixed
//! order, so on one machine the result is the same to the bit for any number of threads.
//!
//! ```
//! # fn walk(navigation: std::sync::Arc<flaneur_nav::Navigation>, [from, to]: [flaneur_nav::Spot; 2]) -> Option<()> {
//! use flaneur_crowd::{Crowd, Trip};
//! use flaneur_nav::Temperament;
//!
//! let route = navigation.route(from, to, Temperament::ORDINARY)?;
//! let trip = Trip::new(&navigation, from, route)?.at_speed(1.5);
//! let mut crowd = Crowd::new(navigation);
//! crowd.add(trip);
//! while !crowd.is_empty() {
//!     crowd.step();
//! }
//! # Some(()) }
//! ```

mod backend;
mod crowd;
#[cfg(feature = "gpu")]
mod device;
mod exits;
mod journey;
mod kernel;
mod parties;
mod rows;
mod service;
mod trip;
mod walker;

pub use backend::Backend;
pub use crowd::{Arrival, Crowd, State};
pub use exits::{ChoiceId, End, Exit, ExitId, Exits};
pub use kernel::STEP;
pub use trip::{Stop, Trip};
pub use walker::{Activity, Walker, WalkerId};
