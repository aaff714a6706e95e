//! The city: a plan cut into regions, with the borders, graphs and hierarchy over them.
//!
//! ```
//! use flaneur_city::{City, Function};
//! use flaneur_geom::DVec2;
//! use flaneur_plan::{Plan, Road, RoadClass, Side};
//!
//! let mut plan = Plan::default();
//! for axis in [DVec2::X, DVec2::Y] {
//!     plan.add(Road::new(vec![axis * -50.0, axis * 50.0], RoadClass::Residential, Side::Right));
//! }
//! let city = City::build(&plan)?;
//! let middle = city.region_at(DVec2::ONE, 0).expect("the ground is covered");
//! assert_eq!(city[middle].function, Function::Intersection);
//! # Ok::<(), flaneur_city::BuildError>(())
//! ```

mod build;
mod components;
mod free;
mod hierarchy;
mod model;
mod sight;

pub use build::{BuildError, CityBuilder};
pub use free::{Site, VisibilityGraph, Voronoi, VoronoiEdge};
pub use hierarchy::{Hierarchy, Space, SpaceId, SpaceKind};
pub use model::*;
pub use sight::{Footprint, Reach, Sight};
