//! Loose objects: they fall, collide with the city and each other, stack, and come to rest in
//! people's way.
//!
//! `flaneur-collide` finds what may touch within a step, and rapier3d responds, as Elfizar and
//! Sukamto's shared environment leaves its response to ODE.
//!
//! ```
//! use flaneur_physics::{Fit, Shape, LooseObject, LooseObjectId, Physics};
//! use flaneur_plan::{Plan, Road, RoadClass, Side};
//! use glam::{DVec2, DVec3};
//!
//! let mut plan = Plan::default();
//! plan.add(Road::new(vec![DVec2::ZERO, DVec2::X * 100.0], RoadClass::Residential, Side::Right));
//! let mut physics = Physics::new(flaneur_city::City::build(&plan)?.into(), Fit::Exact);
//! physics.add(LooseObject::new(LooseObjectId(1), Shape::Box, DVec3::new(50.0, 0.0, 3.0)))?;
//! for _ in 0..40 {
//!     physics.advance(0.1);
//! }
//! assert!(physics.all().any(|object| object.is_resting && object.position.z < 1.0));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod cells;
mod error;
mod form;
mod hull;
mod loose_object;
mod obstacles;
mod pairs;
mod physics;
mod shape;

pub use error::Error;
pub use form::Form;
pub use loose_object::{LooseObject, LooseObjectId};
pub use physics::{Fit, Physics};
pub use shape::{Face, Shape};
