//! Loose objects: they fall, collide with the city and each other, stack, and come to rest in
//! people's way.
//!
//! `flaneur-collide` finds what may touch within a step, and rapier3d responds, as Elfizar and
//! Sukamto's shared environment leaves its response to ODE.
//!
//! ```
//! use flaneur_physics::{Fit, Shape, Thing, ThingId, Things};
//! use flaneur_plan::{Plan, Road, RoadClass, Side};
//! use glam::{DVec2, DVec3};
//!
//! let mut plan = Plan::default();
//! plan.add(Road::new(vec![DVec2::ZERO, DVec2::X * 100.0], RoadClass::Residential, Side::Right));
//! let mut things = Things::new(flaneur_city::City::build(&plan)?.into(), Fit::Exact);
//! things.add(Thing::new(ThingId(1), Shape::Box, DVec3::new(50.0, 0.0, 3.0)))?;
//! for _ in 0..40 {
//!     things.advance(0.1);
//! }
//! assert!(things.all().any(|thing| thing.is_resting && thing.position.z < 1.0));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod cells;
mod error;
mod form;
mod hull;
mod obstacles;
mod pairs;
mod shape;
mod thing;
mod things;

pub use error::Error;
pub use form::Form;
pub use shape::{Face, Shape};
pub use thing::{Thing, ThingId};
pub use things::{Fit, Things};
