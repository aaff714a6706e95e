//! `flaneur render`

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Context;
use flaneur_gpu::Gpu;
use flaneur_render::{Camera, Frame, LodMode, Quality};
use flaneur_scene::{LocalHeightMap, Scene, SnapshotBuffer, Viewpoints, overview, street_view};
use flaneur_sim::{Simulation, TICK};
use glam::DVec3;
use serde_json::json;

use super::frame_writer::FrameWriter;
use super::simulation_args::Backend;
use crate::terminal;

/// The longest side of a picture, in pixels. Every adapter that wgpu supports has textures this
/// large.
const MAX_SIDE: u32 = 8192;
/// The longest wait before the picture, in simulated seconds: one day.
const MAX_SECONDS: f64 = 86_400.0;
const FORMS: &[(&str, LodMode)] = &[
    ("hybrid", LodMode::Hybrid),
    ("geometry", LodMode::Geometry),
    ("impostors", LodMode::Impostors),
];
/// The seconds of snapshots before the first frame, so that walk animations are under way.
const LEAD_IN_S: f64 = 1.0;

#[derive(Clone, Copy, clap::ValueEnum)]
enum View {
    /// The whole city from above
    Overview,
    /// The liveliest street, from head height
    Street,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum QualityArg {
    Low,
    High,
}

const EXAMPLES: &str = "\
Examples:
  flaneur render demo -o street.png --camera street
  flaneur render demo -o film.gif --camera street --size 480x270 --frames 60";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    city: super::CityArgument,
    /// The picture to write: .png or .jpg. A .gif, or a name with ### for the number, takes every frame
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    population_args: super::PopulationArgs,
    #[command(flatten)]
    wanderer_args: super::WandererArgs,
    #[command(flatten)]
    character_args: super::character_args::CharacterArgs,
    /// The level of detail that people are drawn with
    #[arg(long, default_value = "hybrid", value_parser = super::one_of(FORMS))]
    crowd: LodMode,
    /// Colour people by level of detail: meshes red, impostors green and specks blue
    #[arg(long)]
    mark_forms: bool,
    /// How long people walk before the picture
    #[arg(long, value_name = "S", default_value = "5", value_parser = super::within(0.0..=MAX_SECONDS))]
    seconds: f64,
    /// Where the crowd is simulated. With gpu, it is also drawn from the GPU's buffers
    #[arg(long, value_enum, default_value_t)]
    backend: Backend,
    /// Where the camera stands
    #[arg(long, value_enum, default_value = "overview")]
    camera: View,
    /// A viewpoint that was saved in the viewer
    #[arg(long, value_name = "NAME", conflicts_with_all = ["camera", "eye"])]
    viewpoint: Option<String>,
    /// The camera's position, in the city's metres
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = point, requires = "target", conflicts_with = "camera")]
    eye: Option<DVec3>,
    /// The point that it looks at
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = point, requires = "eye")]
    target: Option<DVec3>,
    /// The picture's size in pixels
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = size)]
    size: [u32; 2],
    /// Solar time, which places the sun [default: the viewpoint's, or 15.5]
    #[arg(long, value_name = "H", value_parser = super::within(0.0..=24.0))]
    hour: Option<f64>,
    /// The rendering quality [default: low on a software adapter, otherwise high]
    #[arg(long, value_enum)]
    quality: Option<QualityArg>,
    /// Show only this level, with no buildings, to see the people indoors and underground
    #[arg(long, value_name = "LEVEL", allow_negative_numbers = true)]
    level: Option<i8>,
    /// Show the height map on the ground around the camera's target
    #[arg(long)]
    height_map: bool,
    /// Draw this many frames while the crowd walks on. A single picture shows the last
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..=100_000))]
    frames: u32,
    /// Frames for each simulated second
    #[arg(long, value_name = "HZ", default_value = "20", value_parser = super::within(0.01..=100.0))]
    rate: f64,
    /// Orbit the camera's target, in degrees per second
    #[arg(long, value_name = "DEGREES", default_value = "0", allow_negative_numbers = true, value_parser = super::within(-360.0..=360.0))]
    turn: f64,
}

fn point(text: &str) -> Result<DVec3, &'static str> {
    super::metres(text).map(DVec3::from_array).ok_or("expected X,Y,Z in metres, such as -20,35,1.7")
}

fn size(text: &str) -> Result<[u32; 2], String> {
    let side = |part: &str| part.parse().ok().filter(|side| (1..=MAX_SIDE).contains(side));
    let sides =
        text.split_once(['x', 'X']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    sides.ok_or(format!("expected WxH, such as 1280x720, with sides from 1 to {MAX_SIDE}"))
}

pub fn run(args: &Args, json: bool) -> anyhow::Result<()> {
    let mut frames = FrameWriter::new(&args.output, args.rate)?;
    let saved =
        args.viewpoint.as_ref().map(|name| Viewpoints::beside(&args.city)?.named(name).cloned());
    let saved = saved.transpose()?;
    let scenario = args.population_args.scenario(&args.city)?;
    let inputs = [&scenario.files()[..], &args.character_args.characters].concat();
    super::protect_textures(frames.paths(args.frames), &inputs)?;
    let plan_path = scenario.city_path();
    let (city, mut options) = super::simulation_args::prepare(scenario, &args.city.units)?;
    frames
        .paths(args.frames)
        .try_for_each(|it| city.plan().refuse_to_replace_asset(&it, &plan_path))?;
    let gpu = Gpu::open()?;
    let quality = match args.quality {
        Some(QualityArg::Low) => Quality::Low,
        Some(QualityArg::High) => Quality::High,
        None => Quality::for_gpu(&gpu),
    };
    if let Some(level) = args.level.filter(|level| !city.levels().contains(level)) {
        anyhow::bail!("--level {level}: the city's levels are {:?}", city.levels());
    }
    let mut scene = Scene::showing(&gpu, quality, Arc::clone(&city), args.level)?;

    args.population_args.apply(&mut options);
    args.wanderer_args.apply(&mut options);
    if args.backend == Backend::Gpu {
        options.backend = flaneur_sim::Backend::gpu(gpu.clone());
    }
    let mut simulation = flaneur_pipeline::simulate(Arc::clone(&city), &options)
        .with_context(|| args.city.display().to_string())?;
    let grandstand = args.character_args.grandstand(&city)?;
    let spectators = grandstand
        .inspect(|grandstand| scene.show_grandstand(grandstand))
        .map_or(Vec::new(), |it| it.spectators());
    let mut snapshots = SnapshotBuffer::default();
    snapshots.level = args.level;
    simulate_until(&mut simulation, &mut snapshots, args.seconds);
    let may_come = args.frames > 1 && options.people != Some(0);
    if simulation.people().len() > 0 || may_come || grandstand.is_some() {
        scene.renderer().set_characters(&args.character_args.character_set(&gpu)?);
    }
    let camera = match (&saved, args.eye.zip(args.target), args.camera) {
        (Some(saved), ..) => saved.camera(),
        (_, Some((eye, target)), _) => Camera::looking_at(eye, target),
        (.., View::Overview) => overview(&city),
        (.., View::Street) => street_view(&city, &simulation.snapshot().people),
    };
    let hour =
        args.hour.map(|it| it as f32).or(saved.map(|it| it.hour)).unwrap_or(Frame::DEFAULT_HOUR);

    let bar = terminal::progress("Drawing");
    bar.set_length(args.frames.into());
    let mut heights = LocalHeightMap::default();
    if args.height_map || simulation.people().len() > 0 {
        heights.update(&city, &camera, args.height_map);
    }
    heights.wait(&city);
    scene.show_heights(args.height_map.then_some(&heights));
    if let Some(cause) = heights.error(&city) {
        terminal::note(format_args!("note: no height map: {cause}"));
    }
    let (mut drawn, mut times) = (Default::default(), Vec::new());
    for number in bar.wrap_iter(0..args.frames) {
        let time = args.seconds + f64::from(number) / args.rate;
        simulate_until(&mut simulation, &mut snapshots, time);
        if let Some(fault) = options.backend.fault() {
            anyhow::bail!(fault);
        }
        let turn = glam::DQuat::from_rotation_z((args.turn * (time - args.seconds)).to_radians());
        let mut camera = camera;
        camera.eye = camera.target + turn * (camera.eye - camera.target);
        scene.refine(&camera, Duration::MAX);
        let start = Instant::now();
        let (gpu_people, mut people) = snapshots.crowd_at(time, &gpu, &heights);
        people.extend(&spectators);
        let mut props = snapshots.props_at(time);
        props.retain(|prop| scene.shows(prop.position));
        let mut frame = scene.frame(camera, args.size);
        (frame.hour, frame.people, frame.time) = (hour, &people, time);
        (frame.lod_mode, frame.show_lod, frame.props) = (args.crowd, args.mark_forms, &props);
        frame.gpu_people = gpu_people.as_ref();
        drawn = scene.renderer().draw(&frame);
        gpu.finish()?;
        times.push(start.elapsed().as_secs_f64() * 1000.0);
        if frames.takes_every_frame() || number + 1 == args.frames {
            frames.add(scene.renderer().read_image()?)?;
        }
    }
    frames.finish()?;
    drop(bar);

    times.sort_by(f64::total_cmp);
    let frame_ms = times[times.len() / 2].midpoint(times[(times.len() - 1) / 2]);
    let lod_counts = scene.renderer().lod_counts()?;
    if json {
        let drawn = json!({
            "geometry": lod_counts.geometry,
            "impostors": lod_counts.impostors + lod_counts.specks,
            "specks": lod_counts.specks,
            "props": drawn.props,
            "triangles": drawn.triangles,
        });
        return terminal::print(
            json!({ "frame_ms": frame_ms, "drawn": drawn, "adapter": gpu.name() }),
        );
    }
    terminal::print(format_args!(
        "wrote {}: {} people in view, {frame_ms:.0} ms on {}",
        args.output.display(),
        lod_counts.total(),
        gpu.name()
    ))
}

/// Runs the simulation until `snapshots` covers the time `until`.
pub(super) fn simulate_until(
    simulation: &mut Simulation,
    snapshots: &mut SnapshotBuffer,
    until: f64,
) {
    let bar = (until - simulation.time() > LEAD_IN_S).then(|| terminal::progress("Walking"));
    bar.iter().for_each(|bar| bar.set_length((until / TICK) as u64));
    loop {
        if until - simulation.time() <= LEAD_IN_S {
            snapshots.push_with(&simulation.snapshot(), simulation.world_mut().walkers_on_device());
        }
        if simulation.time() >= until - TICK / 100.0 {
            return;
        }
        simulation.tick();
        bar.iter().for_each(|bar| bar.inc(1));
    }
}
