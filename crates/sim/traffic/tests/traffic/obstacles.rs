//! Obstacles in the road.

use flaneur_geom::Polygon;
use flaneur_traffic::{Kind, Nobody, Traffic, Vehicle};

use crate::routes::{bypassed, takes_bypass};
use crate::{ONCE, Point, bytes, drive, position, roads, town, trip};

const STREET: &str = "Road(class: Tertiary, points: [(0, 0), (400, 0)])";

fn rectangle(a: Point, b: Point) -> Polygon {
    Polygon::rectangle(a.into(), b.into())
}

/// The x of the front of a vehicle that drives east.
fn front(traffic: &Traffic) -> f64 {
    let vehicle = traffic.vehicles().next().unwrap();
    position(&vehicle).x + vehicle.kind.section_size().x / 2.0
}

fn enter(traffic: &mut Traffic, kind: Kind, from: Point, to: Point) {
    traffic.enter(&trip(traffic, kind, from, to).unwrap(), &Nobody).unwrap();
}

#[test]
fn a_vehicle_stops_short_of_an_obstacle_and_drives_on_when_it_is_removed() {
    // The nearest is inside the braking distance, the next inside the claim, and the last beyond
    // it.
    for distance in [2.0, 25.0, 150.0] {
        for kind in [Kind::Car, Kind::Bus, Kind::Bike] {
            let mut traffic = roads(&[STREET]);
            enter(&mut traffic, kind, (0.0, 0.0), (400.0, 0.0));
            drive(&mut traffic, &[], 5.0, |_, _| {});
            let x = front(&traffic) + distance;
            traffic.add_obstacle(7, &rectangle((x, -3.0), (x + 0.05, 0.0)), 0);
            drive(&mut traffic, &[], 60.0, |_, _| {});
            assert!((0.05..1.5).contains(&(x - front(&traffic))), "{kind:?}, {distance} m");
            traffic.remove_obstacle(7);
            assert_eq!(drive_until_empty(&mut traffic), 1);
        }
    }
}

/// Returns how many vehicles reached their destinations.
fn drive_until_empty(traffic: &mut Traffic) -> usize {
    let arrivals: Vec<_> = (0..2000).flat_map(|_| traffic.step(&Nobody)).collect();
    assert_eq!((traffic.len(), traffic.collisions()), (0, 0));
    arrivals.iter().filter(|it| !it.is_diverted).count()
}

#[test]
fn an_obstacle_beside_the_road_or_on_another_level_changes_nothing() {
    let run = |obstacles: &[(Polygon, i8)]| {
        let mut traffic = roads(&[STREET]);
        let trips = [(trip(&traffic, Kind::Bus, (0.0, 0.0), (400.0, 0.0)).unwrap(), 9.0)];
        (0..).zip(obstacles).for_each(|(key, it)| traffic.add_obstacle(key, &it.0, it.1));
        drive(&mut traffic, &trips, 60.0, |_, _| {});
        (0..obstacles.len() as u64).for_each(|key| traffic.remove_obstacle(key));
        bytes(&traffic)
    };
    let kerb = roads(&[STREET]).network().city().links()[0].kerbs(100.0)[0].abs();
    let harmless = [
        (rectangle((100.0, -kerb - 1.0), (101.0, -kerb - 0.01)), 0),
        (rectangle((200.0, -9.0), (201.0, 9.0)), 1),
        (Polygon::default(), 0),
        (rectangle((f64::NAN, 0.0), (f64::NAN, 1.0)), 0),
    ];
    assert!(run(&harmless) == run(&[]));
}

#[test]
fn routes_avoid_a_link_until_its_last_obstacle_and_closure_are_gone() {
    let mut traffic = bypassed("", "");
    let before = bytes(&traffic);
    traffic.add_obstacle(1, &rectangle((100.0, 1.0), (101.0, 2.0)), 0);
    traffic.remove_obstacle(1);
    assert!(bytes(&traffic) == before);

    traffic.add_obstacle(1, &rectangle((100.0, 1.0), (101.0, 2.0)), 0);
    traffic.add_obstacle(2, &rectangle((200.0, -2.0), (201.0, -1.0)), 0);
    traffic.remove_obstacle(2);
    let links: Vec<_> = traffic.passes().map(|(link, _)| link).collect();
    traffic.set_closed(&links, false);
    assert!(takes_bypass(&mut traffic, Kind::Car));
    // The same key moves the obstacle, here off the road.
    traffic.add_obstacle(1, &rectangle((100.0, 20.0), (101.0, 21.0)), 0);
    assert!(!takes_bypass(&mut traffic, Kind::Car));
}

#[test]
fn a_car_waits_before_a_junction_with_an_obstacle_and_then_takes_another_turn() {
    let mut traffic = roads(&[
        "Road(class: Tertiary, points: [(-200, 0), (400, 0)])",
        "Road(class: Tertiary, points: [(0, 0), (0, 60), (300, 60), (300, 0)])",
    ]);
    traffic.add_obstacle(1, &rectangle((4.0, -3.0), (4.5, -1.5)), 0);
    assert!(takes_bypass(&mut traffic, Kind::Car));
}

#[test]
fn a_car_changes_lanes_to_pass_an_obstacle() {
    let mut traffic = roads(&[crate::driving::TWO_LANES]);
    enter(&mut traffic, Kind::Car, (0.0, 0.0), (900.0, 0.0));
    let y = position(&traffic.vehicles().next().unwrap()).y;
    let obstacle = rectangle((300.0, y - 0.5), (302.0, y + 0.5));
    traffic.add_obstacle(1, &obstacle, 0);
    let arrived = drive(&mut traffic, &[], 45.0, |_, all| {
        assert!(all.iter().all(|car| obstacle.distance(position(car)) > 0.9));
    });
    assert!(arrived.is_empty() && front(&traffic) > 350.0);
}

#[test]
fn no_vehicle_enters_on_top_of_an_obstacle() {
    // It lies in the junction at the far end of a lane that is shorter than a bus.
    let mut traffic = roads(&[STREET, "Road(class: Tertiary, points: [(14, -60), (14, 60)])"]);
    let bus = trip(&traffic, Kind::Bus, (0.0, 0.0), (400.0, 0.0)).unwrap();
    traffic.add_obstacle(1, &rectangle((15.0, -2.0), (16.0, -1.0)), 0);
    if let Some(id) = traffic.enter(&bus, &Nobody) {
        let bus = traffic.vehicle(id).unwrap();
        assert!(Kind::Bus.ground(&bus.sections[0]).distance((15.5, -1.5).into()) > 0.5);
    }

    let mut traffic = roads(&[STREET]);
    let car = trip(&traffic, Kind::Car, (0.0, 0.0), (400.0, 0.0)).unwrap();
    traffic.add_obstacle(1, &rectangle((1.0, -2.0), (2.0, -1.0)), 0);
    assert_eq!(traffic.enter(&car, &Nobody), None);
    traffic.remove_obstacle(1);
    assert_eq!(drive(&mut traffic, &[(car, ONCE)], 60.0, |_, _| {}), [1]);
}

#[test]
fn a_car_pulls_away_from_an_obstacle_that_falls_on_its_rear() {
    let mut traffic = roads(&[STREET]);
    enter(&mut traffic, Kind::Car, (0.0, 0.0), (400.0, 0.0));
    drive(&mut traffic, &[], 5.0, |_, _| {});
    let x = front(&traffic) - 4.0;
    traffic.add_obstacle(1, &rectangle((x - 1.0, -3.0), (x, 0.0)), 0);
    assert_eq!(drive_until_empty(&mut traffic), 1);
}

#[test]
fn a_restored_state_has_its_obstacles() {
    let mut traffic = roads(&[STREET]);
    enter(&mut traffic, Kind::Car, (0.0, 0.0), (400.0, 0.0));
    traffic.add_obstacle(3, &rectangle((200.0, -3.0), (201.0, 0.0)), 0);
    let mut restored = roads(&[STREET]);
    restored.restore(postcard::from_bytes(&bytes(&traffic)).unwrap());
    drive(&mut restored, &[], 60.0, |_, _| {});
    assert!((198.0..200.0).contains(&front(&restored)));
    restored.remove_obstacle(3);
    assert_eq!(drive_until_empty(&mut restored), 1);
}

#[test]
fn a_town_never_drives_into_random_obstacles_and_recovers_when_they_are_removed() {
    for seed in town::seeds() {
        let (mut traffic, mut rng) =
            (town::empty(&town::plan(seed)), fastrand::Rng::with_seed(seed));
        let distance =
            |vehicle: &Vehicle, at| vehicle.kind.ground(&vehicle.sections[0]).distance(at);
        let mut centres = Vec::new();
        town::run(&mut traffic, 200, 20, &mut rng);
        for key in 0..60 {
            // Each lands on a random vehicle's route, clear of every vehicle.
            let all: Vec<Vehicle> = traffic.vehicles().collect();
            let route = traffic.route(rng.choice(&all).unwrap().id).unwrap();
            let at = rng.choice(route).unwrap().truncate();
            if key % 3 == 0 && all.iter().all(|it| distance(it, at) > 1.0) {
                traffic.add_obstacle(key, &Polygon::regular(at, 0.5, 12), 0);
                centres.push(at);
            }
            town::run(&mut traffic, 200, 1, &mut rng);
            let is_clear = |it: Vehicle| centres.iter().all(|&at| distance(&it, at) > 0.45);
            assert!(traffic.vehicles().all(is_clear), "seed {seed}");
        }
        assert!(centres.len() > 5);
        (0..60).for_each(|key| traffic.remove_obstacle(key));
        town::drain(&mut traffic);
    }
}
