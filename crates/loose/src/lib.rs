//! Loose objects: they fall, collide with the city and each other, stack, and come to rest in
//! people's way.
//!
//! `flaneur-collide` finds what may touch within a step, and rapier3d responds, as Elfizar and
//! Sukamto's shared environment leaves its response to ODE.
//!
//! ```
//! # fn drop_a_box(city: std::sync::Arc<flaneur_city::City>) -> Result<(), flaneur_loose::Error> {
//! use flaneur_loose::{Fit, Shape, Thing, ThingId, Things};
//! use glam::DVec3;
//!
//! let mut things = Things::new(city, Fit::Exact);
//! things.add(Thing::new(ThingId(1), Shape::Box, DVec3::new(0.0, 0.0, 5.0)))?;
//! things.advance(3.0);
//! assert!(things.all().all(|thing| thing.is_resting));
//! # Ok(()) }
//! ```

mod cells;
mod error;
mod form;
mod hull;
mod obstructing;
mod pairs;
mod shape;
mod thing;
mod things;

pub use error::Error;
pub use form::Form;
pub use shape::{Face, Shape};
pub use thing::{Thing, ThingId};
pub use things::{Fit, Things};
