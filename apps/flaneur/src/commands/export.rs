//! `flaneur export`

use std::collections::BTreeSet;
use std::path::PathBuf;

use flaneur_city::{City, Walk};
use flaneur_export::{Graph, Grouping, Layer, Materials, Options, Props, SceneOptions};
use flaneur_geom::{Bounds, DVec2};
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
const GROUPINGS: &[(&str, Grouping)] = &[
    ("tile", Grouping::Tile),
    ("class", Grouping::Class),
    ("merged", Grouping::Merged),
    ("object", Grouping::Object),
];
const MATERIALS: &[(&str, Materials)] =
    &[("shared", Materials::Shared), ("separate", Materials::Separate)];
const PROPS: &[(&str, Props)] =
    &[("auto", Props::Auto), ("merged", Props::Merged), ("instances", Props::Instances)];
const DETAILS: &[(&str, Detail)] =
    &[("low", Detail::Low), ("medium", Detail::Medium), ("high", Detail::High)];

const EXAMPLES: &str = "\
Examples:
  flaneur export demo -o town.glb
  flaneur export demo -o centre.glb --group object --box -80,-80,80,80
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
    /// Meshes: what a node holds. With `object`, each building, road and junction has its own
    #[arg(long, default_value = "tile", value_parser = one_of(GROUPINGS))]
    group: Grouping,
    /// Meshes: the side of a tile, in metres
    #[arg(long, value_name = "M", default_value_t = SceneOptions::TILE_SIZE, value_parser = super::within(10.0..=100_000.0))]
    tile_size: f64,
    /// Meshes: the level of detail
    #[arg(long, default_value = "medium", value_parser = one_of(DETAILS))]
    detail: Detail,
    /// glTF: add the lower levels of detail (MSFT_lod)
    #[arg(long)]
    lods: bool,
    /// glTF: ten materials with atlases and vertex colours, or one for each kind of surface
    #[arg(long, default_value = "shared", value_parser = one_of(MATERIALS))]
    materials: Materials,
    /// Meshes: whether trees and furniture are fused. `auto` fuses them only with `--group tile`
    #[arg(long, default_value = "auto", value_parser = one_of(PROPS))]
    props: Props,
    /// glTF: add a second set of texture coordinates, for lightmaps
    #[arg(long)]
    lightmap_uvs: bool,
    /// glTF: compress the meshes (EXT_meshopt_compression)
    #[arg(long)]
    compress: bool,
    /// Meshes: only what lies in this box, in local metres
    #[arg(long = "box", value_name = "WEST,SOUTH,EAST,NORTH", allow_hyphen_values = true, value_parser = rectangle)]
    within: Option<Bounds>,
    /// Meshes: only the street, building, area, block or quarter of this name. May be repeated
    #[arg(long, value_name = "NAME")]
    only: Vec<String>,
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

fn rectangle(text: &str) -> Result<Bounds, &'static str> {
    let sides =
        super::metres(text).filter(|[west, south, east, north]| west < east && south < north);
    let bounds = sides.map(|[west, south, east, north]| {
        Bounds::new(DVec2::new(west, south), DVec2::new(east, north))
    });
    bounds.ok_or("expected WEST,SOUTH,EAST,NORTH in metres, such as -80,-50,120,50")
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
        (scene.tile_size, scene.materials, scene.props) =
            (self.tile_size, self.materials, self.props);
        (scene.lods, scene.lightmap_uvs, scene.compress) =
            (self.lods, self.lightmap_uvs, self.compress);
        (scene.within, scene.only) = (self.within, self.only.clone());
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
