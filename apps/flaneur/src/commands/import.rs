//! `flaneur import`

use std::path::PathBuf;

use flaneur_geom::LonLat;

use super::{check, new};
use crate::terminal;

const EXAMPLES: &str = "\
Examples:
  flaneur import district.osm.pbf -o district.ron
  flaneur import district.osm.pbf gtfs.zip --date 2026-01-27 -o district.ron
  flaneur import roads.geojson buildings.geojson --epsg 2154 -o city.ron";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// OpenStreetMap files (.osm.pbf, .osm, .osm.gz, .osm.bz2, Overpass .json) and GIS layers
    /// (.geojson, .shp, .gpkg, .zip), with any GTFS feeds (.zip); or one floor scene
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The plan to write
    #[arg(short, long, value_name = "PLAN.ron", value_parser = new::plan_path)]
    output: PathBuf,
    #[command(flatten)]
    flags: Flags,
    /// List every problem, not just the first few
    #[arg(long)]
    all: bool,
    /// Replace the output even if it was written or edited by hand
    #[arg(long)]
    force: bool,
}

#[derive(clap::Args)]
pub struct Flags {
    /// Keep only this part, in degrees
    #[arg(long, value_name = "W,S,E,N", value_parser = bbox, allow_hyphen_values = true)]
    bbox: Option<[LonLat; 2]>,
    /// The day whose timetable is read from the GTFS feeds
    #[arg(long, value_name = "YYYY-MM-DD")]
    date: Option<flaneur_import::NaiveDate>,
    /// Ground heights: GeoTIFF, HGT (zipped too) or ESRI ASCII
    #[arg(long, value_name = "FILE")]
    elevation: Option<PathBuf>,
    /// The coordinate system of any GIS layer or ESRI ASCII file that states none
    #[arg(long, value_name = "CODE")]
    epsg: Option<u32>,
    /// Read a layer's field as `kind` or as an OpenStreetMap key, such as HAUT=height, or with its
    /// unit, such as ROOF=height:ft
    #[arg(long = "field", value_name = "NAME=KEY", value_parser = field)]
    fields: Vec<(String, String)>,
    /// Read only the named layers of a file that has several, and say what they hold, such as
    /// lots=park
    #[arg(long = "layer", value_name = "NAME[=KIND]")]
    layers: Vec<String>,
}

impl Flags {
    pub fn options(&self) -> flaneur_import::Options {
        let mut options = flaneur_import::Options::default();
        (options.bbox, options.epsg, options.date) = (self.bbox, self.epsg, self.date);
        (options.elevation, options.fields) = (self.elevation.clone(), self.fields.clone());
        options.layers = self.layers.iter().map(|it| layer(it)).collect();
        options
    }
}

fn bbox(text: &str) -> Result<[LonLat; 2], &'static str> {
    let numbers: Option<Vec<f64>> =
        text.split(',').map(|number| number.trim().parse().ok()).collect();
    let Some(&[west, south, east, north]) = numbers.as_deref() else {
        return Err("give four numbers: west, south, east and north");
    };
    match [LonLat { lon: west, lat: south }, LonLat { lon: east, lat: north }] {
        corners if !corners.iter().all(|corner| corner.is_valid()) => {
            Err("these are not degrees of longitude and latitude")
        }
        // A box across longitude 180 runs from 179.9 to -179.9, for example.
        _ if (0.0..=180.0).contains(&(west - east)) || south >= north => {
            Err("west must be less than east, and south less than north")
        }
        corners => Ok(corners),
    }
}

fn field(text: &str) -> Result<(String, String), &'static str> {
    let (name, key) =
        text.rsplit_once('=').ok_or("give the property's name, an equals sign and a key")?;
    Ok((name.trim().into(), key.trim().into()))
}

fn layer(text: &str) -> (String, Option<String>) {
    match text.rsplit_once('=') {
        Some((name, kind)) => (name.trim().into(), Some(kind.trim().into())),
        None => (text.trim().into(), None),
    }
}

pub fn run(args: &Args, json: bool) -> anyhow::Result<()> {
    let bar = terminal::progress("Importing");
    let imported = flaneur_import::import(&args.files, &args.flags.options())?;
    imported.plan.save_generated(&args.output, args.force)?;
    drop(bar);
    let (mut counts, sentence) = new::summary(&imported.plan, &args.output);
    if json {
        counts["problems"] = serde_json::to_value(&imported.problems)?;
        return terminal::print(counts);
    }
    terminal::print(format_args!("{sentence}\n{}", check::list(&imported.problems, args.all)?))
}
