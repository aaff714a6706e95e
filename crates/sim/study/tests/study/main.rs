//! Measurements, pages and files, on the project's own scenarios.
#![cfg(test)]

mod answers;
mod calibration;
mod footfall;
mod paired_vehicles;
mod rimea;
mod streets;
mod sweeps;
mod trajectories;
mod warm_up;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use flaneur_city::City;
use flaneur_plan::{FileError, Plan};
use flaneur_sim::Scenario;

fn data(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../data").join(name)
}

fn build(scenario: &Scenario) -> Result<Arc<City>, FileError> {
    let path = scenario.city_path();
    let is_plan = path.extension().is_some_and(|ending| ending == "ron");
    let plan = if is_plan {
        Plan::load(&path)?
    } else {
        flaneur_import::import(&[path], &Default::default())?.plan
    };
    Ok(Arc::new(City::build(&plan).unwrap()))
}
