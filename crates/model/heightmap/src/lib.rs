//! Layered height maps, after Tecchia and Chrysanthou.
//!
//! A model is rasterised from above once. After that, floors and walls are found by a lookup in a
//! grid, with no tests against triangles.
//!
//! ```
//! use flaneur_heightmap::{Baker, HeightMap, Settings, Soup, Triangle};
//! use glam::{DVec2, DVec3};
//!
//! let ramp = Triangle::new([DVec3::ZERO, DVec3::new(10.0, 0.0, 2.0), DVec3::new(0.0, 10.0, 0.0)]);
//! let map = HeightMap::new(Soup::new(vec![ramp]), Settings::default(), Baker::cpu())?;
//! let floors = map.cursor().floors(DVec2::new(4.9, 1.0))?;
//! assert_eq!(floors[0].height, 0.98);
//! # Ok::<(), flaneur_heightmap::Error>(())
//! ```

mod bake;
mod cursor;
mod error;
mod file;
mod geometry;
mod lazy;
mod map;
mod pack;
mod raster;
mod settings;
mod solids;
mod tile;
mod trace;

pub use bake::Baker;
pub use cursor::{Cursor, Floor};
pub use error::Error;
pub use geometry::{Geometry, Soup, Triangle};
pub use map::HeightMap;
pub use raster::Raster;
pub use settings::Settings;
pub use trace::{Grid, Joint, Level, Walkable};
