//! Turns maps into plans: OpenStreetMap, GeoJSON layers, floor scenes and elevation.
//!
//! ```no_run
//! let imported = flaneur_import::import(&["district.osm.pbf"], &Default::default())?;
//! println!("{} roads, {} problems", imported.plan.roads().count(), imported.problems.len());
//! # Ok::<(), flaneur_plan::FileError>(())
//! ```

mod country;
mod floor;
mod gis;
mod import;
mod layer;
mod osm;
mod prj;
mod tags;
mod terrain;
mod translate;
mod units;
mod world_file;

pub use import::{Imported, Options, import, import_terrain, is_importable};
pub use world_file::WorldFile;
