//! Turns a city into textured meshes: ground, markings, buildings, bridges and props.
//!
//! The city is cut into tiles that are built one by one, on any thread, at three levels of detail.
//! The ground is the same at every level, so tiles of different levels join without cracks.
//!
//! ```
//! use flaneur_geom::{DVec2, Polygon};
//! use flaneur_mesh::{Detail, Layer, Mesher};
//! use flaneur_plan::{Building, Plan};
//!
//! let mut plan = Plan::default();
//! plan.add(Building::new(Polygon::rectangle(DVec2::ZERO, DVec2::splat(20.0)), 12.0));
//! let city = flaneur_city::City::build(&plan)?;
//! let mesher = Mesher::new(&city)?;
//! let tiles: Vec<_> = mesher.keys().map(|key| mesher.tile(key, Detail::High)).collect();
//! assert!(tiles.iter().any(|tile| tile.layer(Layer::Buildings).triangle_count() > 0));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod builder;
mod building;
pub mod collision;
mod connector;
mod fence;
mod ground;
mod land_cover;
mod library;
mod mesher;
mod palette;
mod placement;
mod planting;
mod props;
mod random;
mod tile;
mod volume;

pub use ground::KERB_M;
pub use library::Library;
pub use mesher::Mesher;
pub use palette::SharedMaterials;
pub use tile::{Detail, Layer, Piece, PlacedProp, RegionFaces, Subject, Tile, TileKey};
