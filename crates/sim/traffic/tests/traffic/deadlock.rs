//! The search for deadlocks and collisions: random networks under a random overload.

use fastrand::Rng;
use flaneur_traffic::{Kind, Nobody, Place, STEP, Traffic, Trip};
use rayon::prelude::*;

use crate::{drive, networks, position, roads, trip};

/// The seconds for which vehicles enter wherever there is room.
const OVERLOAD: f64 = 240.0;
/// The roads are locked if no vehicle has moved for this many seconds, which is longer than a red
/// phase.
const STANDSTILL: f64 = 120.0;
/// Random turns can go round a loop for hours. Trips above this many seconds are left out.
const LONGEST_TRIP: f32 = 200.0;
/// The roads must be empty after this many seconds.
const LONGEST_RUN: f64 = 4.0 * 3600.0;

/// Trips between random places, with a random mix of kinds.
fn random_trips(traffic: &Traffic, rng: &mut Rng) -> Vec<Trip> {
    let network = traffic.network();
    let mut kinds = vec![Kind::Car; 6];
    for &kind in Kind::ALL {
        kinds.extend(std::iter::repeat_n(kind, rng.usize(..4)));
    }
    let middles: Vec<Place> = network.middles().collect();
    let ends: [Vec<Place>; 2] = [network.entries().collect(), network.exits().collect()];
    let share_inside = rng.f64() * 0.6;
    let trip = |_| {
        let [from, to] = ends.each_ref().map(|at_edge| {
            let places = if rng.f64() < share_inside { &middles } else { at_edge };
            rng.choice(places).copied()
        });
        let trip = match (*rng.choice(&kinds)?, rng.u8(..5)) {
            (kind, 0) => traffic.wander(kind, from?, |turns| rng.usize(..turns.len()))?,
            (kind, _) => traffic.plan(kind, from?, to?)?,
        };
        Some(trip.with_speed_factor(0.8 + 0.3 * rng.f32()))
    };
    (0..200).filter_map(trip).filter(|trip| traffic.travel_time(trip)[0] < LONGEST_TRIP).collect()
}

/// Overloads a random network and lets it empty. Returns the number of vehicles that drove.
fn overload(seed: u64) -> Result<usize, String> {
    let mut rng = Rng::with_seed(seed);
    let elements = networks::random(&mut rng);
    let mut traffic = roads(&elements.iter().map(String::as_str).collect::<Vec<_>>());
    let trips = random_trips(&traffic, &mut rng);
    let (mut entered, mut arrived, mut last_move) = (0, 0, 0.0);
    for time in (0..).map(|step| f64::from(step) * STEP) {
        if let Some(trip) = rng.choice(&trips).filter(|_| time < OVERLOAD) {
            entered += usize::from(traffic.enter(trip, &Nobody).is_some());
        }
        arrived += traffic.step(&Nobody).iter().filter(|it| !it.is_diverted).count();
        if traffic.is_empty() || traffic.vehicles().any(|it| it.speed > 0.0) {
            last_move = time;
        }
        let fault = match () {
            _ if traffic.collisions() > 0 => "a collision",
            _ if time - last_move > STANDSTILL => "a deadlock",
            _ if time > LONGEST_RUN => "no end",
            _ if time < OVERLOAD || !traffic.is_empty() => continue,
            _ if arrived < entered => "a lost vehicle",
            _ => break,
        };
        let first = traffic.vehicles().next().map(|it| position(&it));
        let count = traffic.len();
        return Err(format!(
            "seed {seed}: {fault} at {time:.1} s, {count} vehicles, one at {first:?}"
        ));
    }
    Ok(entered)
}

/// `FLANEUR_SEEDS` sets the number of networks, and `FLANEUR_FIRST_SEED` the first.
#[test]
fn every_vehicle_of_a_random_overload_finishes_and_none_collides() {
    let setting = |name, usual| std::env::var(name).map_or(usual, |it| it.parse().unwrap());
    let (first, count) = (setting("FLANEUR_FIRST_SEED", 0), setting("FLANEUR_SEEDS", 60));
    let outcomes: Vec<_> = (first..first + count).into_par_iter().map(overload).collect();
    let vehicles: usize = outcomes.iter().flatten().sum();
    let faults: Vec<String> = outcomes.into_iter().filter_map(Result::err).collect();
    println!("{vehicles} vehicles finished on {} networks", count as usize - faults.len());
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    assert!(vehicles as u64 > 30 * count);
}

fn assert_all_finish(seeds: &[u64]) {
    let outcomes: Result<Vec<_>, _> = seeds.par_iter().copied().map(overload).collect();
    assert!(outcomes.unwrap().iter().all(|&vehicles| vehicles > 100));
}

/// On these networks, drivers reroute while they wait at red lights in a cycle of full lanes.
#[test]
fn a_gridlock_that_runs_through_signals_clears() {
    assert_all_finish(&[1171, 1863, 1929]);
}

/// On these, oncoming vehicles wait at the end of a narrow street, or meet where a path crosses it.
#[test]
fn queues_in_narrow_streets_clear() {
    assert_all_finish(&[525, 610, 938, 3136, 4184]);
}

/// On these, a bus's tail may be on many approaches, or a bicycle turns within one metre.
#[test]
fn swept_paths_cover_long_tails_and_sharp_corners() {
    assert_all_finish(&[253, 512, 5045]);
}

/// On these, a queue reaches back through a junction in which a long vehicle stands.
#[test]
fn a_queue_behind_a_vehicle_in_a_junction_clears() {
    assert_all_finish(&[6146, 6870]);
}

/// On this one, a cycleway runs between two lanes of a street.
#[test]
fn a_lane_change_does_not_cross_a_cyclist_between_the_lanes() {
    assert_all_finish(&[3502]);
}

/// Two streets join into two lanes, which narrow to one after a bend that is too tight for two trucks
/// abreast. So the trucks of one street wait to change lanes, at or near the bend. The cases vary the
/// side of the bend and the lengths before and after it.
#[test]
fn a_truck_does_not_stop_beside_one_that_waits_to_change_lanes() {
    (0..640).into_par_iter().for_each(|case| {
        let one_way = |lanes: usize, points: &[(f64, f64)]| {
            let lanes = "(kind: Car, width: 3.1, direction: Forward),".repeat(lanes);
            format!("Road(class: Primary, points: {points:?}, lanes: [{lanes}])")
        };
        let (bend, side) = (f64::from(case / 2 % 40) * 1.5 + 16.0, f64::from(case % 2) * 2.0 - 1.0);
        let [before, after] =
            [(-30.0 - 10.0 * f64::from(case / 80), 0.0), (bend, side * 0.3 * bend)];
        let end = (after.0 + 100.0, after.1 * (1.0 + 100.0 / bend));
        let starts = [40.0, -40.0].map(|y| (before.0 - 100.0, y));
        let mut traffic = roads(&[
            &one_way(1, &[starts[0], before]),
            &one_way(1, &[starts[1], before]),
            &one_way(2, &[before, (0.0, 0.0), after]),
            &one_way(1, &[after, end]),
        ]);
        let trips = [(starts[0], 11.0), (starts[1], 13.0)]
            .map(|(start, headway)| (trip(&traffic, Kind::Truck, start, end).unwrap(), headway));
        let arrived = drive(&mut traffic, &trips, 900.0, |_, _| {});
        assert!(arrived.iter().all(|&count| count > 25), "case {case}: {arrived:?}");
    });
}
