//! The city: a plan cut into regions, with the borders and graphs between them.

mod free;
mod build;
mod model;
mod sight;

pub use free::{Site, VisibilityGraph, Voronoi, VoronoiEdge};
pub use build::{BuildError, CityBuilder};
pub use model::*;
pub use sight::Sight;
