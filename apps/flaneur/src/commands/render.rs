//! `flaneur render`

use std::io::Cursor;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Context;
use flaneur_gpu::Gpu;
use flaneur_pipeline::{Feed, Relief, Stage, overview, street_view};
use flaneur_plan::AtomicFile;
use flaneur_render::{Camera, Frame, Quality};
use flaneur_sim::{Simulation, Snapshot, TICK};
use glam::DVec3;
use image::{DynamicImage, ImageFormat};
use serde_json::json;

use crate::terminal;

/// Every adapter that wgpu supports has textures of this side.
const MAX_SIDE: u32 = 8192;
const MAX_SECONDS: f64 = 86_400.0;
const JPEG_QUALITY: u8 = 88;

#[derive(Clone, Copy, clap::ValueEnum)]
enum View {
    /// The whole city from above
    Overview,
    /// The liveliest street, from head height
    Street,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Effort {
    Low,
    High,
}

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    city: super::CityArgument,
    /// The picture to write: .png or .jpg
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// How many people walk [default: what suits the city]
    #[arg(long, value_name = "N")]
    people: Option<usize>,
    #[command(flatten)]
    wandering: super::Wandering,
    /// How long they walk before the picture
    #[arg(long, value_name = "S", default_value = "5", value_parser = super::within(0.0..=MAX_SECONDS))]
    seconds: f64,
    /// Chooses their trips
    #[arg(long, value_name = "K", allow_negative_numbers = true, value_parser = super::demand::seed)]
    seed: Option<u64>,
    /// Override a field of the scenario, such as start=08:00
    #[arg(long = "set", value_name = "KEY=VALUE")]
    overrides: Vec<String>,
    /// Where the camera stands
    #[arg(long, value_enum, default_value = "overview")]
    camera: View,
    /// A place of your own for the camera, in the city's metres
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = point, requires = "target", conflicts_with = "camera")]
    eye: Option<DVec3>,
    /// The point that it looks at
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = point, requires = "eye")]
    target: Option<DVec3>,
    /// The picture's size in pixels
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = size)]
    size: [u32; 2],
    /// Solar time, which places the sun
    #[arg(long, value_name = "H", default_value_t = Frame::DEFAULT_HOUR.into(), value_parser = super::within(0.0..=24.0))]
    hour: f64,
    /// How much work a frame takes [default: low on a software adapter, otherwise high]
    #[arg(long, value_enum)]
    quality: Option<Effort>,
    /// Lay the height map over the ground round what the camera looks at
    #[arg(long)]
    height_map: bool,
    /// Draw the frame this many times, to measure it
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..=100_000))]
    frames: u32,
}

fn point(text: &str) -> Result<DVec3, &'static str> {
    let coordinate = |part: &str| {
        part.trim().parse().ok().filter(|metres: &f64| metres.abs() <= flaneur_geom::MAX_COORDINATE)
    };
    let coordinates = text.split(',').map(coordinate).collect::<Option<Vec<_>>>();
    coordinates
        .and_then(|list| list.try_into().ok())
        .map(DVec3::from_array)
        .ok_or("expected X,Y,Z in metres, such as -20,35,1.7")
}

fn size(text: &str) -> Result<[u32; 2], String> {
    let side = |part: &str| part.parse().ok().filter(|side| (1..=MAX_SIDE).contains(side));
    let sides =
        text.split_once(['x', 'X']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    sides.ok_or(format!("expected WxH, such as 1280x720, with sides from 1 to {MAX_SIDE}"))
}

pub fn run(args: &Args, json: bool) -> anyhow::Result<()> {
    let format = ImageFormat::from_path(&args.output)
        .ok()
        .filter(|format| matches!(format, ImageFormat::Png | ImageFormat::Jpeg));
    let format = format.with_context(|| {
        format!("{}: a picture's name ends in .png or .jpg", args.output.display())
    })?;
    let scenario = flaneur_sim::Scenario::open(&args.city, &args.overrides)?;
    let (city, mut options) = super::demand::stage(scenario, &args.city.units)?;
    let gpu = Gpu::open()?;
    let quality = match args.quality {
        Some(Effort::Low) => Quality::Low,
        Some(Effort::High) => Quality::High,
        None => Quality::suiting(&gpu),
    };
    let mut stage = Stage::new(&gpu, quality, Arc::clone(&city))?;

    (options.people, options.seed) = (args.people, args.seed.unwrap_or(options.seed));
    args.wandering.apply(&mut options);
    let simulation = flaneur_pipeline::simulate(Arc::clone(&city), &options)
        .with_context(|| args.city.display().to_string())?;
    let (feed, snapshot) = walk(simulation, args.seconds);
    let camera = match (args.eye.zip(args.target), args.camera) {
        (Some((eye, target)), _) => Camera::looking_at(eye, target),
        (None, View::Overview) => overview(&city),
        (None, View::Street) => street_view(&city, &snapshot.people),
    };

    let bar = terminal::progress("Drawing");
    bar.set_length(args.frames.into());
    stage.refine(&camera, Duration::MAX);
    let (mut people, mut relief) = (feed.people_at(feed.time()), Relief::default());
    if args.height_map || !people.is_empty() {
        relief.follow(&city, &camera, args.height_map);
    }
    relief.wait(&city);
    relief.stand(&mut people);
    stage.show_heights(args.height_map.then_some(&relief));
    if let Some(cause) = relief.fault(&city) {
        terminal::note(format_args!("note: no height map: {cause}"));
    }
    let mut frame = stage.frame(camera, args.size);
    (frame.hour, frame.people) = (args.hour as f32, &people);
    let (mut drawn, mut times) = (Default::default(), Vec::new());
    for _ in bar.wrap_iter(0..args.frames) {
        let start = Instant::now();
        drawn = stage.renderer().draw(&frame);
        gpu.finish()?;
        times.push(start.elapsed().as_secs_f64() * 1000.0);
    }
    AtomicFile::write_whole(
        &args.output,
        &encode(&stage.renderer().read_image()?.into(), format)?,
    )?;
    drop(bar);

    times.sort_by(f64::total_cmp);
    let frame_ms = times[times.len() / 2].midpoint(times[(times.len() - 1) / 2]);
    if json {
        let drawn =
            json!({ "geometry": drawn.people, "impostors": 0, "triangles": drawn.triangles });
        return terminal::print(
            json!({ "frame_ms": frame_ms, "drawn": drawn, "adapter": gpu.name() }),
        );
    }
    terminal::print(format_args!(
        "wrote {}: {} people in view, {frame_ms:.0} ms on {}",
        args.output.display(),
        drawn.people,
        gpu.name()
    ))
}

fn walk(mut simulation: Simulation, seconds: f64) -> (Feed, Snapshot) {
    let bar = terminal::progress("Walking");
    let ticks = (seconds / TICK).round() as u64;
    bar.set_length(ticks);
    for _ in bar.wrap_iter(0..ticks) {
        simulation.tick();
    }
    let (mut feed, snapshot) = (Feed::default(), simulation.snapshot());
    feed.push(&snapshot);
    (feed, snapshot)
}

fn encode(picture: &DynamicImage, format: ImageFormat) -> image::ImageResult<Vec<u8>> {
    let mut bytes = Cursor::new(Vec::new());
    match format {
        ImageFormat::Jpeg => picture.write_with_encoder(
            image::codecs::jpeg::JpegEncoder::new_with_quality(&mut bytes, JPEG_QUALITY),
        )?,
        _ => picture.write_to(&mut bytes, format)?,
    }
    Ok(bytes.into_inner())
}
