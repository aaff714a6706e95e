//! The `flaneur` command: thin commands over the pipeline.
//!
//! It is a library too, so that the Python package can install the same command.

mod commands;
pub mod flags;
mod interrupt;
mod terminal;

use std::ffi::OsString;

use anyhow::Context;
use clap::{Parser, Subcommand};

/// Draw or import a city, export it, and fill it with people.
///
/// With no command, opens the built-in town in a window, with menus to edit it or open another.
#[derive(Parser)]
#[command(version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    /// Print one JSON value on stdout, and nothing else there
    #[arg(long, global = true)]
    json: bool,
}

const EXAMPLES: &str = "\
A CITY is a plan (.ron), an OpenStreetMap file (.osm.pbf, .osm, .osm.gz, .osm.bz2, Overpass .json),
GIS layers (.geojson, .shp, .gpkg, .zip), a floor scene, a mesh (.glb, .gltf, .obj), the URL that
`serve` prints, or `demo`.

`flaneur COMMAND --help` has the flags and examples of each command.

Examples:
  flaneur run demo --people 2000 --seconds 300 --trajectories tracks.txt
  flaneur import district.osm.pbf -o district.ron
  flaneur export district.ron -o district.glb";

#[derive(Subcommand)]
enum Command {
    /// Draw or change a city in a window
    #[cfg(feature = "windows")]
    Edit(commands::edit::Args),
    /// Watch a crowd in a city, in a window
    #[cfg(feature = "windows")]
    View(commands::view::Args),
    /// Draw a picture of a city and its crowd
    #[cfg(feature = "render")]
    Render(commands::render::Args),
    /// Turn a skinned model into a character for crowds, or export one
    #[cfg(feature = "render")]
    Character(commands::character::Args),
    /// Write part of a run as animated glTF
    #[cfg(feature = "render")]
    Animate(commands::animate::Args),
    /// Generate a town
    New(commands::new::Args),
    /// Turn maps and GIS layers into a plan
    Import(commands::import::Args),
    /// Build a city and list its problems
    Check(commands::check::Args),
    /// Write a city's meshes, regions, graphs or road network
    Export(commands::export::Args),
    /// Bake a height map of a city or a mesh
    Bake(commands::bake::Args),
    /// Look up floor heights in a height map
    Probe(commands::probe::Args),
    /// Test whether two meshes intersect, once or along a path
    Clash(commands::clash::Args),
    /// Plan a walk between two points
    Route(commands::route::Args),
    /// Simulate a crowd without a window
    Run(commands::run::Args),
    /// Fit a city's daily demand to counts of people and vehicles
    Calibrate(commands::calibrate::Args),
    /// Simulate the same trips in two cities or scenarios, and report the differences
    Compare(commands::compare::Args),
    /// Run many seeds and values of a scenario, on all cores or on a cluster
    Sweep(commands::sweep::Args),
    /// Host a city that several people edit and watch at once
    Serve(commands::serve::Args),
    /// Check scenarios against their own pass ranges
    Verify(commands::verify::Args),
    /// Print a shell completion script
    Completions(commands::completions::Args),
}

/// Runs the command with its `arguments`, of which the first is the program's name, and returns its
/// exit status. It takes over Ctrl+C, and ends the process itself after `--help` or a wrong flag.
pub fn main(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let Cli { command, json } = Cli::parse_from(arguments);
    match run(command, json) {
        Ok(()) => 0,
        Err(error) => {
            terminal::note(format_args!("error: {error:#}"));
            1
        }
    }
}

fn run(command: Option<Command>, json: bool) -> anyhow::Result<()> {
    interrupt::catch().context("cannot catch Ctrl+C")?;
    match command {
        None => built_in_town(json),
        #[cfg(feature = "windows")]
        Some(Command::Edit(args)) => commands::edit::run(&args),
        #[cfg(feature = "windows")]
        Some(Command::View(args)) => commands::view::run(&args),
        #[cfg(feature = "render")]
        Some(Command::Render(args)) => commands::render::run(&args, json),
        #[cfg(feature = "render")]
        Some(Command::Character(args)) => commands::character::run(&args, json),
        #[cfg(feature = "render")]
        Some(Command::Animate(args)) => commands::animate::run(&args, json),
        Some(Command::New(args)) => commands::new::run(&args, json),
        Some(Command::Import(args)) => commands::import::run(&args, json),
        Some(Command::Check(args)) => commands::check::run(&args, json),
        Some(Command::Bake(args)) => commands::bake::run(&args, json),
        Some(Command::Probe(args)) => commands::probe::run(&args, json),
        Some(Command::Clash(args)) => commands::clash::run(&args, json),
        Some(Command::Route(args)) => commands::route::run(&args, json),
        Some(Command::Run(args)) => commands::run::run(&args, json),
        Some(Command::Calibrate(args)) => commands::calibrate::run(&args, json),
        Some(Command::Compare(args)) => commands::compare::run(&args, json),
        Some(Command::Sweep(args)) => commands::sweep::run(&args, json),
        Some(Command::Serve(args)) => commands::serve::run(&args, json),
        Some(Command::Verify(args)) => commands::verify::run(&args, json),
        Some(Command::Export(args)) => commands::export::run(&args, json),
        Some(Command::Completions(args)) => commands::completions::run(&args, json),
    }
}

/// Shows the built-in town or, where that cannot be done, says why and runs it without a window.
fn built_in_town(json: bool) -> anyhow::Result<()> {
    #[cfg(feature = "windows")]
    let reason = match commands::view::run(&commands::view::Args::of(flaneur_pipeline::DEMO)) {
        Ok(()) => return Ok(()),
        Err(error) => error.downcast::<flaneur_viewer::WindowError>()?,
    };
    #[cfg(not(feature = "windows"))]
    let reason = "this build has no windows";
    terminal::note(format_args!("note: running the built-in town without a window: {reason}"));
    commands::run::run(&commands::run::Args::of(flaneur_pipeline::DEMO), json)
}
