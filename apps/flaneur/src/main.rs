//! The `flaneur` command: thin commands over the pipeline.

mod commands;
mod terminal;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Draw or import a city, export it, and fill it with people.
///
/// With no command, opens the built-in town in the viewer.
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
A CITY is a plan (.ron), an OpenStreetMap file (.osm.pbf, .osm), GeoJSON, a floor scene, or `demo`.

Examples:
  flaneur view district.osm.pbf --people 5000
  flaneur import district.osm.pbf -o district.ron
  flaneur edit district.ron
  flaneur export district.ron -o district.glb
  flaneur run demo --people 2000 --seconds 300 --trajectories tracks.txt";

#[derive(Subcommand)]
enum Command {
    /// Generate a town
    New(commands::new::Args),
    /// Turn maps and GIS layers into a plan
    Import(commands::import::Args),
    /// Build a city and list its problems
    Check(commands::check::Args),
    /// Write a city's meshes, regions, graphs or road network
    Export(commands::export::Args),
    /// Plan a walk between two points
    Route(commands::route::Args),
    /// Simulate a crowd without a window
    Run(commands::run::Args),
}

fn main() -> ExitCode {
    let Cli { command, json } = Cli::parse();
    let outcome = match command {
        None => commands::run::run(&commands::run::Args::of(flaneur_pipeline::DEMO), json),
        Some(Command::New(args)) => commands::new::run(&args, json),
        Some(Command::Import(args)) => commands::import::run(&args, json),
        Some(Command::Check(args)) => commands::check::run(&args, json),
        Some(Command::Route(args)) => commands::route::run(&args, json),
        Some(Command::Run(args)) => commands::run::run(&args, json),
        Some(Command::Export(args)) => commands::export::run(&args, json),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            terminal::note(format_args!("error: {error:#}"));
            ExitCode::FAILURE
        }
    }
}
