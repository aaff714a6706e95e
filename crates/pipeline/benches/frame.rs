//! Times a frame of the built-in town with a given number of people in view, and measures how the
//! hybrid picture differs from one drawn with meshes only.
//!
//! Run it with `cargo bench -p flaneur-pipeline --features render`. Add `-- hybrid` to skip the
//! mesh-only pictures. Each pair of pictures is saved in `target/tmp`.

use std::error::Error;
use std::sync::Arc;
use std::time::{Duration, Instant};

use flaneur_character::CharacterSet;
use flaneur_gpu::Gpu;
use flaneur_render::{Camera, LodMode, Person, Prop, Quality};
use flaneur_scene::{Scene, SnapshotBuffer, overview, street_view};
use flaneur_sim::{Options, TICK};
use glam::{DQuat, DVec2, DVec3, dvec3};

const SIZE: [u32; 2] = [1280, 720];
const FRAMES: u32 = 11;
/// Enough walkers to pack the streets. A low camera sees only about a third of them.
const WALKERS: usize = 48_000;
const VEHICLES: usize = 150;
const WARM_UP_TICKS: u32 = 30;
/// A turning camera circles by this many radians a frame.
const TURN: f64 = 0.002;
/// Two pixels look different if a channel differs by more than this, out of 255.
const NOTICEABLE: u8 = 32;

type BenchResult<T> = Result<T, Box<dyn Error>>;

struct Benchmark {
    gpu: Gpu,
    scene: Scene,
    /// The vehicles and signals of each frame. Every timing ends on the last frame.
    traffic: Vec<Vec<Prop>>,
}

impl Benchmark {
    /// Draws one frame per camera and returns the median time in ms, including the wait for the
    /// GPU.
    fn time(
        &mut self,
        cameras: &[Camera],
        people: &[Person],
        lod_mode: LodMode,
    ) -> BenchResult<f64> {
        let mut times = Vec::new();
        for (&camera, props) in cameras.iter().zip(&self.traffic[FRAMES as usize - cameras.len()..])
        {
            let (start, mut frame) = (Instant::now(), self.scene.frame(camera, SIZE));
            (frame.people, frame.props, frame.lod_mode) = (people, props, lod_mode);
            self.scene.renderer().draw(&frame);
            self.gpu.finish()?;
            times.push(start.elapsed().as_secs_f64() * 1e3);
        }
        times.sort_by(f64::total_cmp);
        Ok(times[times.len() / 2])
    }

    fn hybrid(&mut self, name: &str, camera: Camera, people: &[Person]) -> BenchResult<()> {
        let turned = |frame: u32| {
            let turn = DQuat::from_rotation_z(f64::from(frame) * TURN);
            let mut camera = camera;
            camera.eye = camera.target + turn * (camera.eye - camera.target);
            camera
        };
        let turning: Vec<_> = (1..=FRAMES).map(turned).collect();
        let turning = self.time(&turning, people, LodMode::Hybrid)?;
        let still = self.time(&[camera; FRAMES as usize], people, LodMode::Hybrid)?;
        let lod_counts = self.scene.renderer().lod_counts()?;
        println!(
            "{name}: {} meshes, {} impostors, {} specks: {still:.0} ms, or {turning:.0} ms turning",
            lod_counts.geometry, lod_counts.impostors, lod_counts.specks
        );
        Ok(())
    }

    fn compare(&mut self, name: &str, camera: Camera, people: &[Person]) -> BenchResult<()> {
        let hybrid_ms = self.time(&[camera; FRAMES as usize], people, LodMode::Hybrid)?;
        let hybrid = self.scene.renderer().read_image()?;
        let geometry_ms = self.time(&[camera], people, LodMode::Geometry)?;
        let geometry = self.scene.renderer().read_image()?;
        for (lod_mode, picture) in [("hybrid", &hybrid), ("geometry", &geometry)] {
            picture.save(format!("{}/{name}-{lod_mode}.png", env!("CARGO_TARGET_TMPDIR")))?;
        }
        let steps = hybrid.iter().zip(geometry.iter()).map(|(a, b)| a.abs_diff(*b));
        let steps: Vec<u8> = steps.collect();
        let differing = steps.chunks(3).filter(|it| it.iter().any(|&it| it > NOTICEABLE)).count();
        println!(
            "{name}, {}: {hybrid_ms:.0} ms against {geometry_ms:.0}, {:.0} times as fast (target: 10); {:.1}% of pixels differ",
            people.len(),
            geometry_ms / hybrid_ms,
            100.0 * differing as f64 / hybrid.pixels().len() as f64
        );
        Ok(())
    }
}

/// Returns the first `count` people who lie inside the camera's frustum, occluded or not.
fn in_view(people: &[Person], camera: &Camera, count: usize) -> Vec<Person> {
    let size = DVec2::from(SIZE.map(f64::from));
    let shows = |person: &&Person| {
        let pixel = camera.project(person.position + DVec3::Z, size);
        pixel.is_some_and(|it| it.cmpge(DVec2::ZERO).all() && it.cmplt(size).all())
    };
    people.iter().filter(shows).take(count).copied().collect()
}

fn main() -> BenchResult<()> {
    let city = Arc::new(flaneur_pipeline::open(flaneur_pipeline::DEMO)?.build(&|_, _| {})?);
    let mut options = Options::default();
    (options.people, options.vehicles) = (Some(WALKERS), Some(VEHICLES));
    let mut simulation = flaneur_pipeline::simulate(Arc::clone(&city), &options)?;
    let mut snapshots = SnapshotBuffer::default();
    for _ in 0..WARM_UP_TICKS {
        simulation.tick();
        snapshots.push(&simulation.snapshot());
    }
    let people = snapshots.people_at(snapshots.time());

    let gpu = Gpu::open()?;
    let mut scene = Scene::new(&gpu, Quality::for_gpu(&gpu), Arc::clone(&city))?;
    scene.renderer().set_characters(&CharacterSet::built_in(
        &gpu,
        CharacterSet::cache_folder().as_deref(),
        &|_, _| {},
    )?);
    println!("{}x{} on {}", SIZE[0], SIZE[1], gpu.name());
    let moment =
        |frame: u32| snapshots.time() - TICK * f64::from(FRAMES - frame) / f64::from(FRAMES);
    let traffic = (1..=FRAMES).map(|frame| snapshots.props_at(moment(frame))).collect();
    let mut set = Benchmark { gpu, scene, traffic };

    let street = street_view(&city, &simulation.snapshot().people);
    let ahead = (street.target - street.eye).with_z(0.0).normalize();
    let roofs = Camera::looking_at(street.eye + dvec3(0.0, 0.0, 25.0), street.eye + ahead * 70.0);
    for (name, camera) in [("overview", overview(&city)), ("roofs", roofs), ("street", street)] {
        set.scene.refine(&camera, Duration::MAX);
        set.hybrid(&format!("{name}, nobody"), camera, &[])?;
        let crowd = in_view(&people, &camera, 20_000);
        set.hybrid(&format!("{name}, {} (target: 100 ms)", crowd.len()), camera, &crowd)?;
        if std::env::args().all(|it| it != "hybrid") {
            set.compare(name, camera, &in_view(&people, &camera, 10_000))?;
        }
    }
    Ok(())
}
