//! Where people can walk in a city, and which way they go.
//!
//! ```
//! # fn measure(city: std::sync::Arc<flaneur_city::City>) -> Option<f64> {
//! use flaneur_nav::{Navigation, Temperament};
//! use glam::DVec2;
//!
//! let navigation = Navigation::new(city).ok()?;
//! let from = navigation.surface().locate(DVec2::new(0.0, 5.0), None, 10.0)?;
//! let to = navigation.surface().locate(DVec2::new(80.0, -5.0), None, 10.0)?;
//! let route = navigation.route(from, to, Temperament::CAUTIOUS)?;
//! let metres = navigation.path(from, &route)?.length;
//! # Some(metres) }
//! ```

mod error;
mod fixed;
mod packed;
mod preload;
mod route;
mod surface;
mod temperament;

pub use error::Error;
pub use fixed::Fixed;
pub use packed::{PackedSurface, Quad};
pub use preload::preload;
pub use route::{
    Bearing, Bottleneck, Closable, Corridor, Jams, Manner, Navigation, Path, Relocation, Route,
    Stage, Threshold, WALL_CLEARANCE,
};
pub use surface::{
    Area, Control, Conveyance, ConveyanceId, NearWalls, Obstacle, Spot, Surface, TriangleId, Wall,
    WallBatch,
};
pub use temperament::{Footing, Temperament};
