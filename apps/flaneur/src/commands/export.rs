//! `flaneur export`

use std::collections::BTreeSet;
use std::path::PathBuf;

use flaneur_city::{City, Walk};
use flaneur_export::{Graph, Grouping, Layer, Options};
use flaneur_mesh::Detail;

use flaneur_sim::Scenario;
use serde_json::json;

use super::one_of;
use crate::terminal;

const LAYERS: &[(&str, Layer)] = &[
    ("regions", Layer::Regions),
    ("borders", Layer::Borders),
    ("skeletons", Layer::Skeletons),
    ("voronoi", Layer::Voronoi),
    ("visibility", Layer::Visibility),
    ("lane-links", Layer::LaneLinks),
    ("objects", Layer::Objects),
];
const GRAPHS: &[(&str, Graph)] =
    &[("accessibility", Graph::Accessibility), ("connexity", Graph::Connexity)];
const GROUPINGS: &[(&str, Grouping)] =
    &[("tile", Grouping::Tile), ("class", Grouping::Class), ("merged", Grouping::Merged)];
const DETAILS: &[(&str, Detail)] =
    &[("low", Detail::Low), ("medium", Detail::Medium), ("high", Detail::High)];

const EXAMPLES: &str = "\
Examples:
  flaneur export demo -o town.glb
  flaneur export demo -o regions.geojson --local
  flaneur export demo -o town.netccfg";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    city: super::CityArgument,
    /// The file to write: meshes (.glb, .gltf, .obj), regions (.geojson), the walkable area (.wkt),
    /// a graph (.graphml, .dot), the whole model (.json, .ron), SUMO (.netccfg) or OpenDRIVE (.xodr)
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    flags: Flags,
}

#[derive(clap::Args)]
pub struct Flags {
    /// GeoJSON: local metres instead of WGS84
    #[arg(long)]
    local: bool,
    /// GeoJSON: what it holds
    #[arg(long, value_delimiter = ',', default_value = "regions", value_parser = one_of(LAYERS))]
    layers: Vec<Layer>,
    /// GraphML and DOT: which graph
    #[arg(long, default_value = "accessibility", value_parser = one_of(GRAPHS))]
    graph: Graph,
    /// WKT: which level
    #[arg(long, default_value_t = 0, allow_negative_numbers = true)]
    level: i8,
    /// WKT: only the largest connected part, since JuPedSim and PedPy take no more than one
    #[arg(long)]
    largest: bool,
    /// Meshes: how they are shared out among nodes
    #[arg(long, default_value = "tile", value_parser = one_of(GROUPINGS))]
    group: Grouping,
    /// Meshes: how much geometry is spent
    #[arg(long, default_value = "medium", value_parser = one_of(DETAILS))]
    detail: Detail,
    /// Meshes: add the walkable surface, which Godot imports as a navigation mesh
    #[arg(long)]
    walkable: bool,
    /// Meshes: add shapes that Godot imports as static bodies
    #[arg(long)]
    collision: bool,
    /// Meshes: add a marker at each door
    #[arg(long)]
    doors: bool,
    /// Meshes: a glTF or OBJ file whose materials and props replace those of the same names
    #[arg(long, value_name = "FILE")]
    library: Option<PathBuf>,
}

impl Flags {
    pub fn options(&self) -> Options {
        let mut options = Options::default();
        (options.local, options.layers, options.graph) =
            (self.local, self.layers.clone(), self.graph);
        (options.level, options.largest) = (self.level, self.largest);
        let scene = &mut options.scene;
        (scene.grouping, scene.detail, scene.library) =
            (self.group, self.detail, self.library.clone());
        (scene.walkable, scene.collision, scene.doors) =
            (self.walkable, self.collision, self.doors);
        options
    }
}

pub fn run(args: &Args, json: bool) -> anyhow::Result<()> {
    let format = flaneur_export::check_path(&args.output)?;
    let scenario = Scenario::open(&args.city, &[])?;
    let mut inputs = scenario.files().into_iter().chain(args.flags.library.clone());
    inputs.try_for_each(|input| flaneur_file::refuse_to_replace_input(&args.output, &input))?;
    flaneur_file::refuse_to_replace_document(&args.output)?;
    let options = args.flags.options();

    let city = super::build(&args.city)?;
    city.plan().refuse_to_replace_asset(&args.output, &scenario.city_path())?;
    let bar = terminal::progress("Writing");
    flaneur_export::export(&city, &args.output, &options)?;
    drop(bar);
    if format == "geojson" && !options.local && city.projection().is_none() {
        terminal::note(
            "note: this city has no place on Earth, so its coordinates are local metres",
        );
    }
    if format == "wkt" {
        note_other_levels(&city, options.level);
    }
    if json {
        return terminal::print(json!({ "output": args.output.to_string_lossy() }));
    }
    terminal::print(format_args!("wrote {}", args.output.display()))
}

fn note_other_levels(city: &City, written: i8) {
    let others = city.regions().iter().filter(|it| it.walk != Walk::No && it.level != written);
    let levels: BTreeSet<i8> = others.map(|region| region.level).collect();
    if !levels.is_empty() {
        let levels: Vec<_> = levels.iter().map(i8::to_string).collect();
        terminal::note(format_args!(
            "note: this is level {written} only; export the others ({}) with --level",
            levels.join(", ")
        ));
    }
}
