//! The graphics device against the processor.

use flaneur_gpu::Gpu;
use glam::DVec2;

use super::{milling, positions, run};
use crate::device::Adapter;
use crate::{Backend, Crowd};

fn backend(page_bytes: u64) -> Backend {
    Backend { adapter: Some(Adapter::new(Gpu::open().unwrap(), page_bytes).into()) }
}

fn by_id(crowd: &Crowd) -> Vec<crate::Walker> {
    let mut walkers = crowd.walkers().to_vec();
    walkers.sort_by_key(|walker| walker.id);
    walkers
}

#[test]
fn one_step_on_the_device_is_the_processors_to_a_millimetre() {
    let backend = backend(u64::MAX);
    for (count, steps) in [(60, 30), (900, 7), (900, 40)] {
        let [mut on_cpu, mut on_gpu] = [(); 2].map(|()| milling(DVec2::splat(20_000.0), count));
        [&mut on_cpu, &mut on_gpu].into_iter().for_each(|crowd| run(crowd, steps));
        let mut on_gpu = on_gpu.on(&backend);
        [&mut on_cpu, &mut on_gpu].into_iter().for_each(|crowd| run(crowd, 1));
        assert_eq!((backend.fault(), on_gpu.len()), (None, on_cpu.len()));
        for (a, b) in by_id(&on_cpu).iter().zip(&by_id(&on_gpu)) {
            let agree = a.spot.at.distance(b.spot.at) < 1e-3
                && a.velocity.distance(b.velocity) < 2e-3
                && a.course().distance(b.course()) < 1e-2
                && a.steering_timer.abs_diff(b.steering_timer) <= 1;
            assert!(agree, "{a:?} is not {b:?}");
        }
    }
}

#[test]
fn buffers_in_pieces_give_the_same_bits_as_whole_ones() {
    let [whole, in_pieces] = [u64::MAX, 200_000].map(|page_bytes| {
        let backend = backend(page_bytes);
        let mut crowd = milling(DVec2::ZERO, 1200).on(&backend);
        run(&mut crowd, 30);
        assert_eq!(backend.fault(), None);
        positions(&crowd, DVec2::ZERO)
    });
    assert_eq!(whole, in_pieces);
}

#[test]
fn a_crowd_that_needs_more_buffers_than_there_are_goes_on_and_says_so() {
    let backend = backend(1024);
    let [on_gpu, on_cpu] = [backend.clone(), Backend::default()].map(|backend| {
        let mut crowd = milling(DVec2::ZERO, 50).on(&backend);
        run(&mut crowd, 10);
        positions(&crowd, DVec2::ZERO)
    });
    assert_eq!(on_gpu, on_cpu);
    assert!(backend.fault().unwrap().contains("buffers at once"));
}

#[test]
fn a_copy_on_the_device_has_everyone_as_the_host_does_and_taking_it_changes_nothing() {
    let backend = backend(u64::MAX);
    let [mut watched, mut unwatched] = [(); 2].map(|()| milling(DVec2::ZERO, 200).on(&backend));
    let mut fewest = usize::MAX;
    for _ in 0..150 {
        let copy = watched.walkers_on_device().unwrap();
        let slots: Vec<[u32; 16]> =
            copy.gpu.read_buffer(&copy.buffer, 0..copy.buffer.size()).unwrap();
        assert_eq!(slots.iter().filter(|it| it[12] != 0).count(), watched.walkers().len());
        for (walker, &slot) in by_id(&watched).iter().zip(&copy.slots) {
            let (words, at) = (slots[slot as usize], walker.spot.at);
            assert_eq!([words[0], words[1], words[12]], [at.x as u32, at.y as u32, walker.id.0]);
            assert_eq!(words[6..8], walker.heading.to_array().map(f32::to_bits));
        }
        [&mut watched, &mut unwatched].into_iter().for_each(|crowd| run(crowd, 1));
        fewest = fewest.min(watched.len());
    }
    assert!(fewest < 200, "nobody has left");
    assert_eq!(positions(&watched, DVec2::ZERO), positions(&unwatched, DVec2::ZERO));
}
