//! The flags for a city's people and vehicles, which `view`, `render`, `animate` and `serve` share.

use std::path::Path;

use flaneur_file::FileError;
use flaneur_sim::{Options, Scenario};

#[derive(clap::Args, Default, PartialEq)]
pub struct PopulationArgs {
    /// How many people walk [default: what suits the city]
    #[arg(long, value_name = "N")]
    people: Option<usize>,
    /// How many vehicles drive [default: what suits the city, or none if --people is given]
    #[arg(long, value_name = "N")]
    vehicles: Option<usize>,
    /// The random seed
    #[arg(long, value_name = "K", allow_negative_numbers = true, value_parser = super::values::seed)]
    seed: Option<u64>,
    /// Override a field of the scenario, such as start=08:00
    #[arg(long = "set", value_name = "KEY=VALUE")]
    overrides: Vec<String>,
}

impl PopulationArgs {
    /// Loads a scenario, or makes the default one for a city, and applies `--set`.
    pub fn scenario(&self, path: &Path) -> Result<Scenario, FileError> {
        let is_a_change = |setting: &String| {
            setting.split(['=', '.']).next().is_some_and(|field| field.trim() == "changes")
        };
        if self.overrides.iter().any(is_a_change) {
            let cause =
                "this command takes `changes` from the scenario's file only, not from --set";
            return Err(FileError::new(path, cause));
        }
        Scenario::open(path, &self.overrides)
    }

    /// Applies the other flags.
    pub fn apply(&self, options: &mut Options) {
        (options.people, options.vehicles) = (self.people, self.vehicles);
        options.seed = self.seed.unwrap_or(options.seed);
    }
}
