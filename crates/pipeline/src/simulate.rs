//! Starts a simulation, after baking the floors and the height map that it needs.

use std::sync::Arc;

use flaneur_city::City;
use flaneur_floors::{HeightsError, height_map, with_floors};
use flaneur_heightmap::{Baker, Settings};
use flaneur_plan::Model;
use flaneur_sim::{Error, Options, Simulation};

/// Why a simulation cannot start.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum StartError {
    /// The height map or the floors of a mesh cannot be made.
    #[error(transparent)]
    Heights(#[from] HeightsError),
    /// The demand does not fit the city.
    #[error(transparent)]
    Simulation(#[from] Error),
}

/// Starts a simulation of a city. The city is meshed only if it places meshes or the options ask
/// for wanderers.
pub fn simulate(city: Arc<City>, options: &Options) -> Result<Simulation, StartError> {
    let city = with_floors(city)?;
    if options.wanderers == 0 {
        return Ok(Simulation::new(city, options)?);
    }
    let steps = city.plan().all::<Model>().filter_map(|(_, model)| model.step);
    let settings =
        steps.reduce(f64::max).map_or(Settings::default(), |it| Settings::default().climbing(it));
    let map = height_map(Arc::clone(&city), settings, Baker::cpu())?;
    Ok(Simulation::on_map(city, options, map.into())?)
}
