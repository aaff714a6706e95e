//! Turns maps into plans: OpenStreetMap, GIS layers, timetables, floor scenes and elevation.
//!
//! ```
//! let folder = tempfile::tempdir()?;
//! let path = folder.path().join("street.osm");
//! std::fs::write(&path, r#"<osm version="0.6">
//!   <node id="1" lat="45.0" lon="5.0"/> <node id="2" lat="45.0" lon="5.001"/>
//!   <way id="1"><nd ref="1"/><nd ref="2"/><tag k="highway" v="residential"/></way>
//! </osm>"#)?;
//!
//! let imported = flaneur_import::import(&[path], &Default::default())?;
//! assert_eq!(imported.plan.roads().count(), 1);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod country;
mod cut_area;
mod degrees;
mod duplicates;
mod floor;
mod format;
mod geojson_geometry;
mod gis;
mod gtfs;
mod import;
mod layer;
mod osm;
mod prj;
mod tags;
mod terrain;
mod translate;
mod units;
mod unpack;
mod world_file;

pub use chrono::NaiveDate;
pub use floor::{read as read_floor_scene, read_feature as read_floor_feature};
pub use format::{MAP_EXTENSIONS, is_importable};
pub use import::{Imported, Options, import, import_terrain};
pub use world_file::WorldFile;
