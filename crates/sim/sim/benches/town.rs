//! Building a town, planning routes in it, and stepping its people and vehicles.
//!
//! `cargo bench -p flaneur-sim --bench town -- [MAP] [routes=N] [people=N] [vehicles=N] [seconds=N]
//! [threads=N]`
//!
//! MAP is an absolute path; without one a town is generated. Each job can be named several times,
//! and `seconds` sets how long those after it are timed for. `threads` sets on how many they run;
//! without it they run on one and then on all.

use std::error::Error;
use std::hint::black_box;
use std::sync::Arc;
use std::time::Instant;

use flaneur_city::City;
use flaneur_sim::{Options, Simulation, TICK};
use flaneur_world::Temperament;
use flaneur_world::walking::{Navigation, Spot};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

type Outcome = Result<(), Box<dyn Error>>;

const USUAL_JOBS: [&str; 4] = ["routes=10000", "people=10000", "people=100000", "vehicles=1000"];

/// Pairs of doors that lie as far apart as the trips of a town's people: 250 to 800 m.
fn trips(navigation: &Navigation, count: usize) -> Vec<[Spot; 2]> {
    let (city, surface) = (navigation.city(), navigation.surface());
    let before = |door: &flaneur_city::Door| {
        surface.locate(door.at + door.outward * 0.4, Some(city[door.outside].level), 0.0)
    };
    let doors: Vec<Spot> = city.doors().iter().filter_map(before).collect();
    let mut rng = fastrand::Rng::with_seed(1);
    let draw = |_| {
        let (from, metres) = (*rng.choice(&doors)?, 250.0 * 3.2_f32.powf(rng.f32()));
        let fits = |to: &Spot| {
            (from.at.distance(to.at) / metres - 1.0).abs() < 0.1
                && surface.island(from) == surface.island(*to)
        };
        Some([from, (0..10_000).map(|_| doors[rng.usize(..doors.len())]).find(fits)?])
    };
    (0..2 * count).filter_map(draw).take(count).collect()
}

fn routes(city: &Arc<City>, count: usize) -> Outcome {
    let temperaments = [Temperament::CAUTIOUS, Temperament::ORDINARY, Temperament::LAZY];
    let start = Instant::now();
    let mut navigation = Navigation::new(city.clone())?;
    temperaments.into_iter().for_each(|it| navigation.prepare(it));
    println!("surface and landmarks: {:.1} s", start.elapsed().as_secs_f64());
    let trips = trips(&navigation, count);
    let start = Instant::now();
    let asked = trips.iter().zip(temperaments.iter().cycle());
    let found =
        asked.filter_map(|(&[from, to], &it)| black_box(navigation.route(from, to, it))).count();
    let rate = trips.len() as f64 / start.elapsed().as_secs_f64();
    println!("routes: {rate:.0} a second on one thread; {found} of {} have a way", trips.len());
    Ok(())
}

fn steps(
    city: &Arc<City>,
    [people, vehicles]: [usize; 2],
    seconds: usize,
    threads: &[usize],
) -> Outcome {
    /// The ticks in which everyone gets up to speed.
    const WARM_UP: usize = 30;
    let (start, mut options) = (Instant::now(), Options::default());
    (options.people, options.vehicles) = (Some(people), Some(vehicles));
    let mut simulation = Simulation::new(city.clone(), &options)?;
    println!(
        "{people} people, {vehicles} vehicles: start-up {:.1} s",
        start.elapsed().as_secs_f64()
    );
    (0..WARM_UP).for_each(|_| simulation.tick());
    let ticks = (seconds as f64 / TICK).round();
    for &threads in threads {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build()?;
        let start = Instant::now();
        pool.install(|| (0..ticks as usize).for_each(|_| simulation.tick()));
        let took = start.elapsed().as_secs_f64();
        let (each, speed) = (took * 1e9 / ticks / (people + vehicles) as f64, ticks * TICK / took);
        println!("  on {threads}: {each:.0} ns a step each, {speed:.2} times real time");
    }
    Ok(())
}

fn main() -> Outcome {
    let arguments: Vec<String> = std::env::args().skip(1).filter(|it| it != "--bench").collect();
    let (mut jobs, maps): (Vec<&str>, Vec<&str>) =
        arguments.iter().map(String::as_str).partition(|it| it.contains('='));
    if jobs.is_empty() {
        jobs.extend(USUAL_JOBS);
    }
    let plan = if maps.is_empty() {
        flaneur_generate::town(1, 3000.0)?
    } else {
        flaneur_import::import(&maps, &Default::default())?.plan
    };
    let start = Instant::now();
    let city = Arc::new(City::build(&plan)?);
    println!("build: {} regions in {:.1} s", city.regions().len(), start.elapsed().as_secs_f64());

    let (mut seconds, mut threads) = (10, vec![1, rayon::current_num_threads()]);
    for (name, number) in jobs.into_iter().filter_map(|job| job.split_once('=')) {
        match (name, number.parse()?) {
            ("routes", count) => routes(&city, count)?,
            ("people", count) => steps(&city, [count, 0], seconds, &threads)?,
            ("vehicles", count) => steps(&city, [0, count], seconds, &threads)?,
            ("seconds", count) => seconds = count,
            ("threads", count) => threads = vec![count],
            _ => return Err(format!("there is no job {name:?}").into()),
        }
    }
    Ok(())
}
