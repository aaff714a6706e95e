//! `flaneur bake`

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Context;
use flaneur_file::AtomicFile;
use flaneur_heightmap::{Baker, HeightMap, Settings};
use serde_json::{Value, json};

use super::within;
use crate::terminal;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Backend {
    Gpu,
    Cpu,
}

const EXAMPLES: &str = "\
Examples:
  flaneur bake station.glb -o station.heights --cell 0.1";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    city: super::CityArgument,
    /// The file to write: the map (.heights), or a picture of it (.png, .tif). For a picture, CITY
    /// may be a .heights file
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// The side of a cell
    #[arg(long, value_name = "M", default_value_t = Settings::default().cell, allow_negative_numbers = true, value_parser = within(0.01..=10.0))]
    cell: f64,
    /// The steepest floor
    #[arg(long, value_name = "DEGREES", default_value_t = Settings::default().slope_deg, value_parser = within(0.0..=80.0))]
    slope: f64,
    /// The least headroom above a floor
    #[arg(long, value_name = "M", default_value_t = Settings::default().headroom, value_parser = within(0.1..=100.0))]
    headroom: f64,
    /// What rasterizes the triangles [default: gpu, or cpu where there is no adapter]
    #[arg(long, value_enum)]
    backend: Option<Backend>,
    /// A picture shows this floor, counted from 0 for the lowest [default: the topmost surface]
    #[arg(long, value_name = "N")]
    floor: Option<usize>,
}

fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

pub fn run(args: &Args, json: bool) -> anyhow::Result<()> {
    let (output, format) = (&args.output, extension(&args.output));
    anyhow::ensure!(
        matches!(format.as_str(), "heights" | "png" | "tif" | "tiff"),
        "{}: a height map's name ends in .heights, .png or .tif",
        output.display()
    );
    flaneur_file::refuse_to_replace_input(output, &args.city)?;
    let (map, mut report) = match extension(&args.city).as_str() {
        "heights" => (HeightMap::open(&args.city)?, json!({})),
        _ => bake(args)?,
    };
    if format == "heights" {
        AtomicFile::write_with(output, |file| map.write(file))?;
    } else {
        let picture = map.raster(args.floor).with_context(|| output.display().to_string())?;
        if format == "png" {
            AtomicFile::write_with(output, |file| picture.write_png(file))?;
            [report["lowest"], report["unit"]] = picture.grey_scale().map(Value::from);
        } else {
            AtomicFile::write_with(output, |file| picture.write_geotiff(file))?;
        }
    }

    let ([columns, rows], cell) = (map.size(), map.settings().cell);
    let bytes = std::fs::metadata(output).map_or(0, |about| about.len());
    if json {
        (report["output"], report["bytes"]) = (output.to_string_lossy().into(), bytes.into());
        (report["cells"], report["cell"]) = (json!([columns, rows]), cell.into());
        return terminal::print(report);
    }
    let how = match (report["backend"].as_str(), report["adapter"].as_str()) {
        (_, Some(adapter)) => format!(", {} tiles baked on {adapter}", map.tiles_baked()),
        (Some(_), None) => format!(", {} tiles baked on the CPU", map.tiles_baked()),
        (None, None) => String::new(),
    };
    terminal::print(format_args!(
        "wrote {}: {columns} x {rows} cells of {cell} m in {bytes} bytes{how}",
        output.display()
    ))
}

fn bake(args: &Args) -> anyhow::Result<(HeightMap, Value)> {
    let mut settings = Settings::with_cell(args.cell);
    (settings.slope_deg, settings.headroom) = (args.slope, args.headroom);
    let settings = args.city.units.step.map_or(settings, |step| settings.climbing(step));
    let scenario = flaneur_sim::Scenario::open(&args.city, &[])?;
    let picture = (extension(&args.output) != "heights").then(|| args.output.clone());
    super::protect_textures(picture.into_iter(), &scenario.files())?;
    let bar = terminal::progress("Reading");
    let city = Arc::new(args.city.open()?.build_bare(&terminal::counter(&bar))?);
    city.plan().refuse_to_replace_asset(&args.output, &scenario.city_path())?;
    let (baker, adapter) = match args.backend {
        Some(Backend::Cpu) => (Baker::cpu(), None),
        Some(Backend::Gpu) => gpu_baker()?,
        None => gpu_baker().unwrap_or_else(|cause| {
            terminal::note(format_args!("note: baking on the CPU: {cause}"));
            (Baker::cpu(), None)
        }),
    };
    let name = || args.city.display().to_string();
    let mut map = flaneur_floors::height_map(city, settings, baker).with_context(name)?;
    // The earlier bake is only a cache, so an unreadable one is ignored.
    if let Ok(earlier) = HeightMap::open(&args.output) {
        map = map.reusing(&earlier);
    }
    bar.set_message("Baking");
    map.bake_all(&terminal::counter(&bar)).with_context(name)?;
    let backend = if adapter.is_some() { "gpu" } else { "cpu" };
    let report =
        json!({ "backend": backend, "adapter": adapter, "tiles_baked": map.tiles_baked() });
    Ok((map, report))
}

/// The baker, with the name of its adapter.
#[cfg(feature = "render")]
fn gpu_baker() -> anyhow::Result<(Baker, Option<String>)> {
    let gpu = flaneur_gpu::Gpu::open()?;
    Ok((Baker::gpu(&gpu), Some(gpu.name().to_owned())))
}

#[cfg(not(feature = "render"))]
fn gpu_baker() -> anyhow::Result<(Baker, Option<String>)> {
    anyhow::bail!("this build cannot use a graphics adapter")
}
