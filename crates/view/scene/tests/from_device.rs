//! Compares a crowd drawn from the GPU that simulates it with the same crowd drawn from a list on
//! the CPU.

use std::sync::Arc;
use std::time::Duration;

use flaneur_gpu::Gpu;
use flaneur_render::{Camera, GpuPeople, Person, Quality};
use flaneur_scene::{LocalHeightMap, Scene, SnapshotBuffer, street_view};
use flaneur_sim::{Backend, Options, TICK};
use glam::DVec3;

/// Counts the pixels in which two pictures clearly differ.
fn difference(a: &[u8], b: &[u8]) -> usize {
    let differs = |(a, b): &(&[u8], &[u8])| a.iter().zip(*b).any(|(a, b)| a.abs_diff(*b) > 16);
    a.chunks(3).zip(b.chunks(3)).filter(differs).count()
}

#[test]
fn a_frame_from_the_device_is_the_frame_from_the_hosts_list() {
    let gpu = Gpu::open().unwrap();
    let town = flaneur_pipeline::open(flaneur_pipeline::DEMO).unwrap();
    let city = Arc::new(town.build(&|_, _| {}).unwrap());
    let mut options = Options::default();
    (options.people, options.wanderers) = (Some(4000), 5);
    options.backend = Backend::gpu(gpu.clone());
    let mut simulation = flaneur_pipeline::simulate(Arc::clone(&city), &options).unwrap();
    let mut snapshots = SnapshotBuffer::with_history();
    // Snapshots come at uneven intervals, as in the viewer.
    for ticks in (0..60).map(|it| it % 3) {
        (0..ticks).for_each(|_| simulation.tick());
        snapshots.push_with(&simulation.snapshot(), simulation.world_mut().walkers_on_device());
    }
    assert!(simulation.summary().people.arrived > 0, "no slot has changed hands");

    let time = snapshots.time() - 0.7 * TICK;
    let (camera, mut heights) =
        (street_view(&city, &simulation.snapshot().people), LocalHeightMap::default());
    heights.update(&city, &camera, false);
    heights.wait(&city);
    let mut listed = snapshots.people_on_floors_at(time, &heights);
    let (gpu_people, others) = snapshots.crowd_at(time, &gpu, &heights);
    let mut gpu_people = gpu_people.unwrap();
    assert_eq!(others, [], "everyone is on the device, the wanderers too");

    let mut scene = Scene::new(&gpu, Quality::Low, Arc::clone(&city)).unwrap();
    scene.refine(&camera, Duration::MAX);
    let mut draw = |camera: Camera, people: &[Person], gpu_people: Option<&GpuPeople>| {
        let mut frame = scene.frame(camera, [640, 360]);
        (frame.people, frame.gpu_people, frame.time) = (people, gpu_people, time);
        scene.renderer().draw(&frame);
        (scene.renderer().read_image().unwrap().into_raw(), scene.renderer().lod_counts().unwrap())
    };
    let mut compare = |camera: Camera, listed: &[Person], gpu_people: &GpuPeople| {
        let (from_host, from_device) =
            (draw(camera, listed, None), draw(camera, &others, Some(gpu_people)));
        let covered = difference(&from_host.0, &draw(camera, &[], None).0);
        let differing = difference(&from_host.0, &from_device.0);
        println!("{differing} of the {covered} pixels of {:?} differ", from_host.1);
        assert!(covered > 1000 && differing * 50 < covered);
        assert_eq!(from_host.1.total(), from_device.1.total());
    };
    compare(camera, &listed, &gpu_people);

    let distance = |it: &&Person| it.position.distance(camera.eye) as u64;
    let nearest = *listed.iter().min_by_key(distance).unwrap();
    compare(
        Camera::looking_at(nearest.position + DVec3::new(0.5, 0.5, 3.0), nearest.position),
        &listed,
        &gpu_people,
    );

    listed.retain(|it| it.id != nearest.id);
    gpu_people.hidden = Some(nearest.id);
    compare(camera, &listed, &gpu_people);

    // The past, and any other device, get the whole list.
    for (time, gpu) in [(1.0, &gpu), (time, &Gpu::open().unwrap())] {
        let (gpu_people, others) = snapshots.crowd_at(time, gpu, &heights);
        assert_eq!((gpu_people.is_none(), others.len()), (true, snapshots.people_at(time).len()));
    }
    assert_eq!(options.backend.fault(), None);
}
