//! One module for each command, and the first step that most of them share.

#[cfg(feature = "render")]
pub mod animate;
pub mod bake;
pub mod calibrate;
#[cfg(feature = "render")]
pub mod character;
#[cfg(feature = "render")]
mod character_args;
pub mod check;
mod city_argument;
pub mod clash;
pub mod compare;
pub mod completions;
#[cfg(feature = "windows")]
pub mod edit;
pub mod export;
#[cfg(feature = "render")]
mod frame_writer;
pub mod import;
mod inputs;
pub mod new;
mod output_args;
mod population_args;
pub mod probe;
#[cfg(feature = "render")]
pub mod render;
pub mod route;
pub mod run;
pub mod serve;
mod simulation_args;
pub mod sweep;
mod values;
pub mod verify;
#[cfg(feature = "windows")]
pub mod view;
mod wanderer_args;

use flaneur_city::City;
use flaneur_plan::Problem;

use crate::terminal;
use city_argument::CityArgument;
pub use city_argument::Units;
use inputs::protect_textures;
pub use output_args::OutputArgs;
use population_args::PopulationArgs;
use values::{metres, one_of, within};
use wanderer_args::WandererArgs;

/// Opens and builds a city, and returns it with every problem of the import and the build.
pub fn build_with_problems(city: &CityArgument) -> anyhow::Result<(City, Vec<Problem>)> {
    let bar = terminal::progress("Reading");
    let opened = city.open()?;
    bar.set_message("Building");
    let city = opened.build(&terminal::counter(&bar))?;
    let problems = [&opened.problems, city.problems()].concat();
    Ok((city, problems))
}

/// Opens and builds a city.
pub fn build(city: &CityArgument) -> anyhow::Result<City> {
    let (built, problems) = build_with_problems(city)?;
    // A map has many problems, which `check` lists. A mesh has one at most, and it changes the result.
    for problem in problems.iter().filter(|_| flaneur_asset::Format::of(city).is_some()) {
        terminal::note(format_args!("note: {}: {}", city.display(), problem.message));
    }
    Ok(built)
}
