//! Writes a city in the formats of other programs.
//!
//! ```no_run
//! # let city = flaneur_city::City::build(&Default::default())?;
//! flaneur_export::export(&city, "regions.geojson".as_ref(), &Default::default())?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod connectors;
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

pub use format::{EXTENSIONS, Options, check_path, export};
pub use geojson::Layer;
pub use graph::Graph;
pub use scene::{Grouping, SceneOptions, city_scene, save_scene, write_scene};
