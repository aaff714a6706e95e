//! One module for each command, and the first step that most of them share.

#[cfg(feature = "render")]
pub mod animate;
pub mod bake;
#[cfg(feature = "render")]
mod casting;
#[cfg(feature = "render")]
pub mod character;
pub mod check;
mod city_argument;
pub mod clash;
pub mod compare;
mod demand;
#[cfg(feature = "windows")]
pub mod edit;
pub mod export;
#[cfg(feature = "render")]
mod film;
pub mod import;
pub mod new;
pub mod probe;
mod recording;
#[cfg(feature = "render")]
pub mod render;
pub mod route;
pub mod run;
pub mod serve;
pub mod sweep;
pub mod verify;
#[cfg(feature = "windows")]
pub mod view;
mod wandering;

use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use flaneur_city::City;
use flaneur_plan::{Model, Plan, Problem, Settings};

use crate::terminal;
use city_argument::{CityArgument, Units};
use wandering::Wandering;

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

/// Refuses an output that would replace one of the inputs.
pub fn keep_apart(output: &Path, input: &Path) -> anyhow::Result<()> {
    let is_same = output
        .canonicalize()
        .is_ok_and(|output| input.canonicalize().is_ok_and(|input| input == output));
    anyhow::ensure!(
        !is_same,
        "{}: the output would replace the input; choose another name",
        output.display()
    );
    Ok(())
}

/// Refuses pictures that would replace one of some inputs, or a texture of one that is a mesh.
fn keep_textures(
    pictures: impl Iterator<Item = PathBuf>,
    inputs: &[PathBuf],
) -> anyhow::Result<()> {
    let existing: Vec<_> = pictures.filter(|it| it.exists()).collect();
    // Finding the textures takes as long as reading the mesh.
    if existing.is_empty() {
        return Ok(());
    }
    let textures = inputs.iter().flat_map(|input| flaneur_asset::Scene::files_named_by(input));
    let mut inputs = inputs.iter().cloned().chain(textures);
    inputs.try_for_each(|input| existing.iter().try_for_each(|it| keep_apart(it, &input)))
}

/// Refuses an output that would replace a file that the plan at `path` names.
fn keep_assets(output: &Path, path: &Path, plan: &Plan) -> anyhow::Result<()> {
    let Settings { terrain, underlay, .. } = &plan.settings;
    let placed = plan.all::<Model>().flat_map(|(_, it)| it.files.iter().chain([&it.mesh]));
    let mut assets = placed.chain(terrain).chain(underlay.iter().map(|it| &it.image));
    assets.try_for_each(|asset| keep_apart(output, &path.with_file_name(asset.path())))
}

/// Parses some lengths that commas part.
#[cfg(feature = "render")]
fn metres<const N: usize>(text: &str) -> Option<[f64; N]> {
    let length = |part: &str| {
        part.trim().parse().ok().filter(|it: &f64| it.abs() <= flaneur_geom::MAX_COORDINATE)
    };
    text.split(',').map(length).collect::<Option<Vec<_>>>()?.try_into().ok()
}

/// Parses a flag's number, and refuses one outside `range`.
pub fn within(
    range: std::ops::RangeInclusive<f64>,
) -> impl Fn(&str) -> Result<f64, String> + Clone {
    move |text| {
        let number = text.parse().ok().filter(|number| range.contains(number));
        number.ok_or_else(|| format!("expected a number from {} to {}", range.start(), range.end()))
    }
}

/// Parses a flag that names one of some values.
fn one_of<T: Copy + Send + Sync>(
    choices: &'static [(&'static str, T)],
) -> impl TypedValueParser<Value = T> {
    let chosen = move |name: String| {
        choices.iter().find(|choice| choice.0 == name).map(|choice| choice.1).ok_or("unknown")
    };
    PossibleValuesParser::new(choices.iter().map(|choice| choice.0)).try_map(chosen)
}
