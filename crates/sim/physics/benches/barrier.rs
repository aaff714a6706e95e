//! How soon people plan their way round a barrier, in towns whose crowds run in real time.
//!
//! A barrier is dropped across a person's route, 20 m ahead. The time runs from when the barrier
//! comes to rest until the route is clear of it. `FLANEUR_MAP` names a map to try as well.

use std::sync::Arc;
use std::time::{Duration, Instant};

use flaneur_city::City;
use flaneur_geom::Polygon;
use flaneur_physics::{Fit, LooseObject, LooseObjectId, Physics, Shape};
use flaneur_plan::{Building, Plan};
use flaneur_sim::{Options, Simulation, TICK};
use glam::{DVec3, Quat};

/// The side of each town in metres, and its people.
const TOWNS: [(f64, usize); 3] = [(500.0, 2000), (1200.0, 20_000), (2000.0, 20_000)];
const PEOPLE_ON_MAP: [usize; 2] = [20_000, 200_000];
const DROPS: usize = 9;
const AHEAD_M: f64 = 20.0;
/// A route is followed in strides of this length, which is less than a barrier is thick.
const STRIDE_M: f64 = 0.05;
const TIMEOUT: Duration = Duration::from_secs(15);

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

fn main() -> Outcome<()> {
    println!("Target: 0.2 s");
    for (side, people) in TOWNS {
        measure(&format!("{side} m"), &flaneur_generate::town(1, side)?, people)?;
    }
    if let Some(map) = std::env::var_os("FLANEUR_MAP") {
        let plan = flaneur_import::import(&[std::path::Path::new(&map)], &Default::default())?.plan;
        for people in PEOPLE_ON_MAP {
            measure("the map", &plan, people)?;
        }
    }
    Ok(())
}

fn measure(name: &str, plan: &Plan, people: usize) -> Outcome<()> {
    let city = Arc::new(City::build(plan)?);
    let mut options = Options::default();
    options.people = Some(people);
    let mut simulation = Simulation::new(Arc::clone(&city), &options)?;
    let (mut physics, mut times) = (Physics::new(city, Fit::default()), Vec::new());
    for person in 1..=people as u32 {
        times.extend(trial(&mut simulation, &mut physics, person)?);
        if times.len() == DROPS {
            break;
        }
    }
    times.sort_by(f64::total_cmp);
    let (median, most) = (times[DROPS / 2], times[DROPS - 1]);
    println!("{name}, {people} people: {median:.3} s (median), {most:.3} s (most)");
    measure_edit(&mut simulation, plan)
}

/// Times an edit that adds a kiosk in the middle of the city, against starting anew.
fn measure_edit(simulation: &mut Simulation, plan: &Plan) -> Outcome<()> {
    let (mut plan, middle) = (plan.clone(), simulation.city().extent().centre());
    plan.add(Building::new(Polygon::rectangle(middle, middle + 4.0), 3.0));
    let (city, start) = (Arc::new(City::build(&plan)?), Instant::now());
    let edit = simulation.prepare_edit(Arc::clone(&city))()?;
    let prepared = start.elapsed();
    simulation.apply_edit(edit)?;
    let (applied, start) = (start.elapsed() - prepared, Instant::now());
    Simulation::new(city, simulation.options())?;
    println!(
        "    an edit: {prepared:.2?} to prepare, {applied:.2?} to apply; starting anew: {:.2?}",
        start.elapsed()
    );
    Ok(())
}

/// The points of a person's route, up to some way beyond the barrier.
fn way(simulation: &Simulation, person: u32) -> Vec<DVec3> {
    let route = simulation.route(person).unwrap_or_default();
    let points = route.windows(2).flat_map(|leg| {
        let strides = (leg[0].distance(leg[1]) / STRIDE_M).ceil();
        (0..strides as u32).map(move |it| leg[0].lerp(leg[1], f64::from(it) / strides))
    });
    points.take((2.0 * AHEAD_M / STRIDE_M) as usize).collect()
}

/// The seconds until a person's route is clear. `None` if the route is too short, or if the barrier
/// does not come to lie across it.
fn trial(simulation: &mut Simulation, physics: &mut Physics, person: u32) -> Outcome<Option<f64>> {
    let Some(&[at, next, ..]) = way(simulation, person).get((AHEAD_M / STRIDE_M) as usize..) else {
        return Ok(None);
    };
    let mut barrier =
        LooseObject::new(LooseObjectId(person.into()), Shape::Barrier, at + DVec3::Z * 2.0);
    barrier.rotation = Quat::from_rotation_z((next - at).truncate().perp().to_angle() as f32);
    physics.add(barrier)?;
    let (start, mut rested) = (Instant::now(), None);
    for tick in 1.. {
        physics.advance(TICK);
        let (is_resting, now) = (physics.all().all(|it| it.is_resting), Instant::now());
        let is_clear = |simulation: &Simulation, physics: &Physics| {
            let (obstacles, points) = (physics.obstacles(), way(simulation, person));
            let is_barred =
                |at: &DVec3| obstacles.iter().any(|it| it.outline.contains(at.truncate()));
            !points.is_empty() && !points.iter().any(is_barred)
        };
        if is_resting && rested.is_none() && !is_clear(simulation, physics) {
            rested = Some(now);
        }
        physics.update_obstacles(simulation.world_mut());
        simulation.tick();
        if is_resting && (rested.is_none() || is_clear(simulation, physics)) {
            break;
        }
        if start.elapsed() > TIMEOUT {
            let (at, left) = (physics.all().last().map(|it| it.position), way(simulation, person));
            let state =
                format!("barrier at {at:?}, resting: {is_resting}, route from {:?}", left.first());
            return Err(format!("person {person} finds no way round; {state}").into());
        }
        let due = Duration::from_secs_f64(TICK) * tick;
        std::thread::sleep(due.saturating_sub(start.elapsed()));
    }
    Ok(rested.map(|it| it.elapsed().as_secs_f64()))
}
