//! `flaneur animate`

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Context;
use flaneur_asset::Scene;
use flaneur_character::CharacterSet;
use flaneur_scene::{Recording, SnapshotBuffer};
use flaneur_sim::LONGEST_RUN;
use glam::DVec2;
use serde_json::json;

use super::character::{is_gltf, open};
use crate::terminal;

const EXAMPLES: &str = "\
Examples:
  flaneur animate demo --from 60 --seconds 10 --within 0,0,60 -o square.glb";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    city: super::CityArgument,
    /// The file to write: .glb or .gltf
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    population_args: super::PopulationArgs,
    /// The simulated second at which the animation begins
    #[arg(long, value_name = "S", default_value = "5", value_parser = super::within(0.0..=LONGEST_RUN))]
    from: f64,
    /// How long it lasts
    #[arg(long, value_name = "S", default_value = "10", value_parser = super::within(0.1..=3600.0))]
    seconds: f64,
    /// Keyframes per second
    #[arg(long, value_name = "HZ", default_value = "15", value_parser = super::within(1.0..=60.0))]
    rate: f64,
    /// Only the people and vehicles within R metres of a point
    #[arg(long, value_name = "X,Y,R", allow_hyphen_values = true, value_parser = circle)]
    within: Option<(DVec2, f64)>,
    /// Leave the city's own meshes out
    #[arg(long)]
    no_city: bool,
    /// Use this character instead of the built-in ones. Repeat it for a mixed crowd
    #[arg(long = "character", value_name = "FILE")]
    characters: Vec<PathBuf>,
}

fn circle(text: &str) -> Result<(DVec2, f64), &'static str> {
    let circle = super::metres(text).filter(|[_, _, radius]| *radius > 0.0);
    circle
        .map(|[x, y, radius]| (DVec2::new(x, y), radius))
        .ok_or("expected X,Y,R in metres, such as -20,35,50")
}

pub fn run(args: &Args, json: bool) -> anyhow::Result<()> {
    let output = &args.output;
    anyhow::ensure!(
        is_gltf(output),
        "{}: an animation's name ends in .glb or .gltf",
        output.display()
    );
    let scenario = args.population_args.scenario(&args.city)?;
    scenario
        .files()
        .iter()
        .chain(&args.characters)
        .try_for_each(|input| flaneur_file::refuse_to_replace_input(output, input))?;
    let own = args.characters.iter().map(|path| open(path, &Default::default()).map(Arc::new));
    let own = own.collect::<anyhow::Result<Vec<_>>>()?;
    let plan_path = scenario.city_path();
    let (city, mut options) = super::simulation_args::prepare(scenario, &args.city.units)?;
    city.plan().refuse_to_replace_asset(output, &plan_path)?;
    args.population_args.apply(&mut options);
    let mut simulation = flaneur_pipeline::simulate(Arc::clone(&city), &options)
        .with_context(|| args.city.display().to_string())?;

    let mut snapshots = SnapshotBuffer::default();
    super::render::simulate_until(&mut simulation, &mut snapshots, args.from);
    let bar = terminal::progress("Recording");
    let character_set =
        if own.is_empty() { CharacterSet::unbaked()? } else { CharacterSet::new(own) };
    let (mut recording, frames) =
        (Recording::new(character_set, args.within), (args.seconds * args.rate).ceil() as u32);
    bar.set_length(frames.into());
    for second in bar.wrap_iter(0..=frames).map(|frame| f64::from(frame) / args.rate) {
        super::render::simulate_until(&mut simulation, &mut snapshots, args.from + second);
        let added = recording.add(&snapshots, args.from + second, second as f32);
        added.context("choose fewer --people, fewer --seconds, or an area with --within")?;
    }
    bar.set_message("Writing");
    let mut scene = if args.no_city {
        Scene::default()
    } else {
        flaneur_export::city_scene(&city, &Default::default(), output)?
    };
    recording.add_to(&mut scene);
    flaneur_export::save_scene(&scene, output)?;
    drop(bar);

    let [people, vehicles] = recording.counts();
    if json {
        return terminal::print(
            json!({ "output": output.to_string_lossy(), "people": people, "vehicles": vehicles }),
        );
    }
    terminal::print(format_args!(
        "wrote {}: {people} people and {vehicles} vehicles for {} s",
        output.display(),
        args.seconds
    ))
}
