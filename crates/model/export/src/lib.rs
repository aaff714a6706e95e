//! Writes a city in the formats of other programs.
//!
//! ```
//! use flaneur_plan::{Plan, Road, RoadClass, Side};
//! use glam::DVec2;
//!
//! let mut plan = Plan::default();
//! plan.add(Road::new(vec![DVec2::ZERO, DVec2::X * 100.0], RoadClass::Residential, Side::Right));
//! let city = flaneur_city::City::build(&plan)?;
//!
//! let folder = tempfile::tempdir()?;
//! let path = folder.path().join("regions.geojson");
//! flaneur_export::export(&city, &path, &Default::default())?;
//! assert!(std::fs::read_to_string(path)?.contains("sidewalk"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod format;
mod geojson;
mod graph;
mod model;
mod opendrive;
mod scene;
mod strips;
mod sumo;
mod wkt;
mod xml;

pub use format::{EXTENSIONS, Options, check_path, export, to_geojson, to_graphml};
pub use geojson::Layer;
pub use graph::Graph;
pub use scene::{Grouping, Materials, Props, SceneOptions, city_scene, save_scene};
