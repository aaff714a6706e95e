//! Whole runs on the graphics device, against the processor's.

use std::sync::Arc;

use flaneur_city::City;
use flaneur_sim::{Backend, Options, Simulation};

/// The arrivals in two minutes, the mean speed, and the share of the time spent in each activity.
fn statistics(city: &Arc<City>, backend: &Backend) -> (f64, f64, [f64; 5]) {
    let mut options = Options::default();
    (options.people, options.vehicles, options.backend) = (Some(2000), Some(20), backend.clone());
    let mut simulation = Simulation::new(city.clone(), &options).unwrap();
    let (mut speeds, mut activities) = (0.0, [0.0; 5]);
    while simulation.time() < 120.0 {
        simulation.tick();
        for person in simulation.people() {
            speeds += f64::from(person.speed);
            activities[person.activity as usize] += 1.0;
        }
    }
    let (summary, steps) = (simulation.summary(), activities.iter().sum::<f64>());
    assert_eq!((backend.fault(), summary.collisions), (None, 0));
    (summary.people.arrived as f64, speeds / steps, activities.map(|it| it / steps))
}

#[test]
fn a_town_on_the_device_walks_as_on_the_processor() {
    let city = Arc::new(City::build(&flaneur_generate::town(3, 500.0).unwrap()).unwrap());
    let cpu = statistics(&city, &Backend::default());
    let gpu = statistics(&city, &Backend::gpu(flaneur_gpu::Gpu::open().unwrap()));
    let agree = (gpu.0 / cpu.0 - 1.0).abs() < 0.05
        && (gpu.1 / cpu.1 - 1.0).abs() < 0.02
        && gpu.2.iter().zip(cpu.2).all(|(a, b)| (a - b).abs() < 0.02);
    assert!(agree, "{gpu:?} is not like {cpu:?}");
}
