//! Where people can walk in a city, and which way they go.
//!
//! ```
//! use flaneur_nav::{Navigation, Temperament};
//! use flaneur_plan::{Plan, Road, RoadClass, Side};
//! use glam::DVec2;
//!
//! let mut plan = Plan::default();
//! plan.add(Road::new(vec![DVec2::ZERO, DVec2::X * 100.0], RoadClass::Residential, Side::Right));
//! let navigation = Navigation::new(flaneur_city::City::build(&plan)?.into())?;
//! let on_the_sidewalk = |x| navigation.surface().locate(DVec2::new(x, 4.0), None, 2.0);
//! let (from, to) = on_the_sidewalk(10.0).zip(on_the_sidewalk(90.0)).ok_or("no sidewalk")?;
//! let route = navigation.route(from, to, Temperament::CAUTIOUS).ok_or("no way")?;
//! let path = navigation.path(from, &route).ok_or("no way")?;
//! assert!((path.length - 80.0).abs() < 0.1);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod bits;
mod body;
mod error;
mod fixed;
mod packed;
mod preload;
mod route;
mod surface;
mod temperament;

pub use body::{Clearance, LARGEST_ON_FOOT, USUAL_RADIUS, WALL_CLEARANCE, wall_clearance};
pub use error::Error;
pub use fixed::Fixed;
pub use route::{
    Bottleneck, Catchments, ClosureArea, Congestion, Corridor, GroundChange, Navigation,
    ObstacleChanges, Path, Relocation, Route, Threshold, Waypoint, queue_cost,
};
pub use surface::{
    Area, Break, BreakCause, ConnectorId, Control, Flight, Mouth, NavConnector, Obstacle,
    ObstacleId, Opening, Spot, Surface, TriangleId, Wall, cut_off,
};
pub use temperament::{GroundType, Temperament};

// Internals that the crowd's kernels need.
#[doc(hidden)]
pub use {
    packed::{PackedSurface, Quad},
    preload::preload,
    route::{Bearing, SteeringParams},
    surface::{Facet, Facets, NearWalls, WallBatch},
};
