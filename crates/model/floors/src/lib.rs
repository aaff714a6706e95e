//! The height map of a city, and the walkable floors of the meshes that its plan places.
//!
//! Both come from baking the city's own triangles with `flaneur-heightmap`.

mod floors;
mod geometry;

use std::sync::Arc;

use flaneur_city::City;
use flaneur_heightmap::{Baker, HeightMap, Settings};

pub use floors::with_floors;
use geometry::CityGeometry;

/// Why a city has no height map.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum HeightsError {
    /// A mesh that the plan places cannot be read.
    #[error(transparent)]
    Mesh(#[from] flaneur_asset::FileError),
    /// The height map cannot be baked or traced.
    #[error(transparent)]
    Map(#[from] flaneur_heightmap::Error),
    /// The city cannot be built with the traced floors.
    #[error(transparent)]
    City(#[from] flaneur_city::BuildError),
}

/// Returns the height map of a city's mesh. Its tiles are meshed and baked on first use.
pub fn height_map(
    city: Arc<City>,
    settings: Settings,
    baker: Baker,
) -> Result<HeightMap, HeightsError> {
    let origin = city.plan().settings.origin;
    Ok(HeightMap::new(CityGeometry::new(city)?, settings, baker)?.with_origin(origin))
}
