//! Starts a simulation, after baking the floors that it needs.

use std::sync::Arc;

use flaneur_city::City;
use flaneur_floors::{HeightsError, with_floors};
use flaneur_sim::{Error, Options, Simulation};

/// Why a simulation cannot start.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum StartError {
    /// The floors of a mesh cannot be made.
    #[error(transparent)]
    Heights(#[from] HeightsError),
    /// The demand does not fit the city.
    #[error(transparent)]
    Simulation(#[from] Error),
}

/// Starts a simulation of a city. If the city places meshes and lacks their floors, those are traced
/// first.
pub fn simulate(city: Arc<City>, options: &Options) -> Result<Simulation, StartError> {
    Ok(Simulation::new(with_floors(city)?, options)?)
}
