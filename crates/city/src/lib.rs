//! The city: a plan cut into regions, with the borders and graphs between them.

mod build;
mod free;
mod model;
mod sight;

pub use build::{BuildError, CityBuilder};
pub use free::{Site, VisibilityGraph, Voronoi, VoronoiEdge};
pub use model::*;
pub use sight::Sight;
