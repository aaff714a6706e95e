//! Height maps of cities, and the floors of the meshes that a plan places.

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
    /// It cannot be baked or traced.
    #[error(transparent)]
    Map(#[from] flaneur_heightmap::Error),
    /// The city cannot be built with what was traced.
    #[error(transparent)]
    City(#[from] flaneur_city::BuildError),
}

/// The height map of a city's mesh, which is meshed and baked as it is looked at.
pub fn height_map(
    city: Arc<City>,
    settings: Settings,
    baker: Baker,
) -> Result<HeightMap, HeightsError> {
    let origin = city.plan().settings.origin;
    Ok(HeightMap::new(CityGeometry::new(city)?, settings, baker)?.with_origin(origin))
}
