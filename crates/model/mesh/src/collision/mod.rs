//! Collision queries on a city's mesh: ray casts, the triangles near a place, and clash detection.
//!
//! ```
//! use flaneur_geom::{DVec2, Polygon};
//! use flaneur_plan::{Building, Object, ObjectKind, Plan};
//! use glam::DVec3;
//!
//! let mut plan = Plan::default();
//! let house = plan.add(Building::new(Polygon::rectangle(DVec2::ZERO, DVec2::splat(20.0)), 12.0));
//! plan.add(Object::new(ObjectKind::Lamp, DVec2::new(10.0, 0.0)));
//! let city = flaneur_city::City::build(&plan)?;
//! assert_eq!(flaneur_mesh::collision::clashes(&city)?.len(), 1);
//!
//! let solids = flaneur_mesh::collision::Solids::new(city.into())?;
//! let hit = solids.cast(DVec3::new(5.0, 5.0, 50.0), DVec3::NEG_Z);
//! assert_eq!(hit.and_then(|hit| hit.element), Some(house));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod clashes;
mod collider;
mod solids;

pub use clashes::clashes;
pub use solids::{Hit, Solids};
