//! `flaneur probe`

use std::path::PathBuf;

use flaneur_heightmap::{Floor, HeightMap};
use serde_json::json;

use crate::terminal;

const EXAMPLES: &str = "\
Examples:
  flaneur bake station.glb -o station.heights
  flaneur probe station.heights points.csv --json";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A map that `bake` wrote
    #[arg(value_name = "FILE.heights")]
    map: PathBuf,
    /// Rows of x,y in the map's metres
    #[arg(value_name = "POINTS.csv")]
    points: PathBuf,
}

pub fn run(args: &Args, json: bool) -> anyhow::Result<()> {
    let map = HeightMap::open(&args.map)?;
    let points = flaneur_file::read_numbers(&args.points, ["x", "y"])?;
    let mut cursor = map.cursor();
    let floors = points.iter().map(|&point| cursor.floors(point.into()));
    let floors: Vec<Vec<Floor>> = floors.collect::<Result<_, _>>()?;
    if json {
        let each = |value: fn(&Floor) -> serde_json::Value| -> Vec<Vec<_>> {
            floors.iter().map(|floors| floors.iter().map(value).collect()).collect()
        };
        let (heights, open) = (each(|it| it.height.into()), each(|it| it.is_open.into()));
        return terminal::print(json!({ "floors": heights, "open": open }));
    }
    let line = |([x, y], floors): (&[f64; 2], &Vec<Floor>)| {
        let named = |it: &Floor| {
            format!("{:.3}{}", it.height, if it.is_open { "" } else { " (under a wall)" })
        };
        let floors: Vec<String> = floors.iter().map(named).collect();
        format!(
            "{x},{y}: {}",
            if floors.is_empty() { "no floor".into() } else { floors.join(", ") }
        )
    };
    terminal::print(points.iter().zip(&floors).map(line).collect::<Vec<_>>().join("\n"))
}
