//! Elfizar and Sukamto's experiment: how much collision work slows the drawing thread.
//!
//! The viewer draws the same heap of objects at rest, tumbling as boxes, and tumbling as exact
//! trees. Last, as in the paper, the collision work runs on the drawing thread itself. The thread's
//! CPU time is read from `/proc`, so this needs Linux.

use std::sync::Arc;

use eframe::egui_wgpu::{RenderState, WgpuConfiguration, WgpuSetup};
use eframe::wgpu;
use flaneur_city::City;
use flaneur_geom::Polygon;
use flaneur_gpu::Gpu;
use flaneur_physics::{Fit, LooseObject, LooseObjectId, Physics, Shape};
use flaneur_plan::{Area, AreaKind, Plan};
use flaneur_viewer::{Screen, Viewer, ViewerOptions};
use glam::{DVec2, DVec3, Quat};

const OBJECTS: u32 = 500;
const ROUNDS: usize = 5;
const FRAMES: u32 = 100;
const FRAME_S: f32 = 1.0 / 60.0;

type BenchResult<T> = Result<T, Box<dyn std::error::Error>>;

struct Trial {
    name: &'static str,
    viewer: Viewer,
    tumbles: bool,
    /// Objects that the drawing thread steps itself.
    own: Option<Physics>,
    times: Vec<f64>,
}

fn main() -> BenchResult<()> {
    let mut plan = Plan::default();
    plan.add(Area::new(AreaKind::Square, Polygon::regular(DVec2::ZERO, 60.0, 4)));
    let (city, state, context) =
        (Arc::new(City::build(&plan)?), device()?, egui::Context::default());
    let trial = |(name, fit, tumbles, is_own): (_, _, _, bool)| {
        let (mut viewer, mut viewer_options) = (
            Viewer::without_crowd(Arc::clone(&city), Some(Screen::new(state.clone()))),
            ViewerOptions::default(),
        );
        viewer_options.fit = fit;
        viewer.configure(viewer_options);
        viewer.look_at(DVec2::ZERO, 70.0);
        heap().for_each(|object| viewer.drop_object(object));
        Trial {
            name,
            viewer,
            tumbles,
            own: is_own.then(|| Physics::new(Arc::clone(&city), fit)),
            times: Vec::new(),
        }
    };
    let mut trials = [
        ("at rest", Fit::Exact, false, false),
        ("tumbling as boxes", Fit::Boxes, true, false),
        ("tumbling as exact trees", Fit::Exact, true, false),
        ("the same on the drawing thread", Fit::Exact, false, true),
    ]
    .map(trial);
    for trial in &mut trials {
        // Long time steps bring the heap to rest and get the tiles uploaded.
        (0..60).try_for_each(|_| frame(trial, &context, &state, 0.25))?;
    }
    for _ in 0..ROUNDS {
        for trial in &mut trials {
            heap().filter(|_| trial.tumbles).for_each(|object| trial.viewer.drop_object(object));
            trial
                .own
                .iter_mut()
                .try_for_each(|physics| heap().try_for_each(|it| physics.add(it)))?;
            let start = cpu_ms()?;
            (0..FRAMES).try_for_each(|_| frame(trial, &context, &state, FRAME_S))?;
            trial.times.push((cpu_ms()? - start) / f64::from(FRAMES));
        }
    }
    trials.iter_mut().for_each(|trial| trial.times.sort_by(f64::total_cmp));
    for Trial { name, times, viewer, .. } in &trials {
        let (median, moving) =
            (times[ROUNDS / 2], viewer.objects().iter().filter(|it| !it.is_resting).count());
        println!(
            "{name}: {median:.3} ms of CPU a frame, {:+.1}%; {moving} moving",
            (median / trials[0].times[ROUNDS / 2] - 1.0) * 100.0
        );
    }
    Ok(())
}

/// Five layers of a hundred, each object turned a little further.
fn heap() -> impl Iterator<Item = LooseObject> {
    (0..OBJECTS).map(|number| {
        let shape = [Shape::Box, Shape::Barrier, Shape::Stall][number as usize % 3].clone();
        let cell = DVec3::from([number % 10, number / 10 % 10, number / 100].map(f64::from));
        let mut object = LooseObject::new(
            LooseObjectId(number.into()),
            shape,
            (cell - DVec3::new(4.5, 4.5, -0.6)) * 3.5,
        );
        object.rotation = Quat::from_rotation_x(number as f32);
        object
    })
}

fn frame(
    trial: &mut Trial,
    context: &egui::Context,
    state: &RenderState,
    seconds: f32,
) -> BenchResult<()> {
    let screen_rect = Some(egui::Rect::from_min_size(egui::Pos2::ZERO, egui::vec2(480.0, 300.0)));
    let time = Some(context.input(|input| input.time) + f64::from(seconds));
    let input = egui::RawInput { screen_rect, time, predicted_dt: seconds, ..Default::default() };
    trial.own.iter_mut().for_each(|physics| physics.advance(seconds.into()));
    let mut output = context.run_ui(input, |ui| trial.viewer.ui(ui));
    output.textures_delta.clear();
    state.device.poll(wgpu::PollType::wait_indefinitely())?;
    Ok(())
}

fn device() -> BenchResult<RenderState> {
    let mut configuration = WgpuConfiguration::default();
    if let WgpuSetup::CreateNew(setup) = &mut configuration.wgpu_setup {
        setup.device_descriptor = Arc::new(Gpu::descriptor);
    }
    let instance = pollster::block_on(configuration.wgpu_setup.new_instance());
    Ok(pollster::block_on(RenderState::create(
        &configuration,
        &instance,
        None,
        Default::default(),
    ))?)
}

fn cpu_ms() -> BenchResult<f64> {
    let line = std::fs::read_to_string("/proc/thread-self/schedstat")?;
    Ok(line.split(' ').next().unwrap_or_default().parse::<f64>()? / 1e6)
}
