//! Right of way, and junctions that must not deadlock.

use std::f64::consts::TAU;

use flaneur_traffic::{Kind, Traffic, Trip};

use crate::{ONCE, Point, drive, position, roads, trip};

const MAIN: &str = "Road(class: Secondary, points: [(-200, 0), (200, 0)])";

/// A trip from each end to each other end, cycling through the kinds.
fn all_pairs(traffic: &Traffic, ends: &[Point], kinds: &[Kind], headway: f64) -> Vec<(Trip, f64)> {
    let pairs = ends.iter().flat_map(|&from| ends.iter().map(move |&to| (from, to)));
    let trips = pairs.filter(|(from, to)| from != to).zip(kinds.iter().cycle());
    trips.map(|((from, to), &kind)| (trip(traffic, kind, from, to).unwrap(), headway)).collect()
}

/// Overloads the roads, and then lets them empty.
fn assert_no_deadlock(mut traffic: Traffic, ends: &[Point]) {
    let trips = all_pairs(
        &traffic,
        ends,
        &[Kind::Car, Kind::Car, Kind::Truck, Kind::Car, Kind::Bike],
        40.0,
    );
    let arrived = drive(&mut traffic, &trips, 600.0, |_, _| {});
    assert!(arrived.iter().all(|&count| count > 0), "{arrived:?}");
    for _ in 0..6000 {
        traffic.step(&flaneur_traffic::Nobody);
    }
    assert_eq!((traffic.len(), traffic.collisions()), (0, 0));
}

#[test]
fn a_side_street_yields_and_the_main_road_does_not_slow() {
    let mut traffic = roads(&[MAIN, "Road(class: Residential, points: [(0, -80), (0, 80)])"]);
    let along = trip(&traffic, Kind::Car, (-200.0, 0.0), (200.0, 0.0)).unwrap();
    let across = trip(&traffic, Kind::Car, (0.0, -80.0), (0.0, 80.0)).unwrap();
    let mut slowest = [f32::MAX; 2];
    let arrived = drive(&mut traffic, &[(along, 11.0), (across, 17.0)], 300.0, |_, all| {
        for car in all.iter().filter(|it| position(it).length() < 50.0) {
            let street = &mut slowest[usize::from(car.sections[0].heading.y > 0.5)];
            *street = street.min(car.speed);
        }
    });
    assert!(arrived[0] >= 20 && arrived[1] >= 15, "{arrived:?}");
    assert!((10.0..20.0).contains(&slowest[0]) && slowest[1] < 1.0, "{slowest:?}");
}

#[test]
fn a_driver_stops_at_a_stop_sign_but_not_at_a_give_way_sign_on_an_empty_road() {
    for (sign, halts) in [("Stop", true), ("GiveWay", false)] {
        let marker = format!("(at: (0, -10), kind: Sign({sign}), facing: Forward)");
        let side =
            format!("Road(class: Residential, points: [(0, -80), (0, 80)], markers: [{marker}])");
        let mut traffic = roads(&[MAIN, &side]);
        let trips = [(trip(&traffic, Kind::Car, (0.0, -80.0), (0.0, 80.0)).unwrap(), ONCE)];
        let mut has_stopped = false;
        let arrived = drive(&mut traffic, &trips, 40.0, |_, all| {
            has_stopped |= all.iter().any(|it| it.speed == 0.0)
        });
        assert_eq!((arrived[0], has_stopped), (1, halts), "{sign}");
    }
}

fn roundabout() -> Traffic {
    let point = |n: u8| glam::DVec2::from_angle(f64::from(n % 16) * TAU / 16.0) * 16.0;
    let ring: String =
        (0..=16).map(|n| format!("({:.3}, {:.3}),", point(n).x, point(n).y)).collect();
    let lanes = "[(kind: Car, width: 5, direction: Forward)]";
    let mut all = vec![format!(
        "Road(class: Tertiary, roundabout: true, smooth: true, lanes: {lanes}, points: [{ring}])"
    )];
    for (x, y) in [(1, 0), (0, 1), (-1, 0), (0, -1)] {
        all.push(format!(
            "Road(class: Tertiary, points: [({}, {}), ({}, {})])",
            16 * x,
            16 * y,
            120 * x,
            120 * y
        ));
    }
    roads(&all.iter().map(String::as_str).collect::<Vec<_>>())
}

#[test]
fn vehicles_on_a_roundabout_have_right_of_way() {
    let mut traffic = roundabout();
    let round = trip(&traffic, Kind::Car, (-120.0, 0.0), (120.0, 0.0)).unwrap();
    let entering = trip(&traffic, Kind::Car, (0.0, -120.0), (0.0, 120.0)).unwrap();
    let (mut on_ring, mut at_entry) = (f32::MAX, f32::MAX);
    drive(&mut traffic, &[(round, 11.0), (entering, 17.0)], 300.0, |_, all| {
        for (car, at) in all.iter().map(|it| (it, position(it))) {
            if at.length() < 18.0 && at.x < -3.0 && at.y < -8.0 {
                on_ring = on_ring.min(car.speed);
            } else if at.x > 0.0 && at.y < -20.0 {
                at_entry = at_entry.min(car.speed);
            }
        }
    });
    assert!((2.5..20.0).contains(&on_ring) && at_entry < 0.5, "{on_ring}, {at_entry}");
}

#[test]
fn an_overloaded_roundabout_does_not_deadlock() {
    assert_no_deadlock(roundabout(), &[(-120.0, 0.0), (120.0, 0.0), (0.0, -120.0), (0.0, 120.0)]);
}

#[test]
fn two_junctions_about_a_car_apart_do_not_deadlock() {
    // The kerbs of the two side streets are 5 m apart at 11 m, and their mouths at about 24 m.
    for apart in [11.0, 18.0, 24.0, 30.0] {
        let side = |x: f64| format!("Road(class: Residential, points: [({x}, -70), ({x}, 70)])");
        let traffic = roads(&[
            "Road(class: Residential, points: [(-80, 0), (100, 0)])",
            &side(0.0),
            &side(apart),
        ]);
        let ends = [(-80.0, 0.0), (100.0, 0.0), (0.0, -70.0), (apart, 70.0)];
        assert_no_deadlock(traffic, &ends);
    }
}

#[test]
fn a_queue_at_a_red_light_leaves_a_zebra_and_a_junction_clear() {
    let mut traffic = roads(&[
        "Road(class: Tertiary, points: [(-250, 0), (100, 0)], markers: [(at: (-40, 0), kind: Crossing(Zebra))])",
        "Road(class: Tertiary, points: [(0, -60), (0, 60)])",
        "Road(class: Residential, points: [(-90, -60), (-90, 60)])",
        r#"Signals(at: (0, 0), plans: [(stages: [
            (green: ["north", "south"], seconds: 80), (green: ["west", "east"], seconds: 10)])])"#,
    ]);
    let along = |kind| trip(&traffic, kind, (-250.0, 0.0), (100.0, 0.0)).unwrap();
    let trips = [(along(Kind::Car), 3.0), (along(Kind::Truck), 20.0)];
    let mut tail = 0.0_f64;
    drive(&mut traffic, &trips, 400.0, |_, all| {
        for vehicle in all.iter().filter(|it| it.speed == 0.0) {
            let clear_of = |x: f64| (position(vehicle).x - x).abs() - vehicle.kind.length() / 2.0;
            assert!(clear_of(-40.0) > 1.5 && clear_of(-90.0) > 3.0, "{vehicle:?}");
            tail = tail.min(position(vehicle).x);
        }
    });
    assert!(tail < -150.0);
}

#[test]
fn a_green_wave_carries_a_car_through_without_a_stop() {
    let side = |x: i32| format!("Road(class: Residential, points: [({x}, -50), ({x}, 50)])");
    let mut elements = vec!["Road(class: Tertiary, points: [(-100, 0), (800, 0)])".to_owned()];
    elements.extend(
        [0, 330, 700].into_iter().flat_map(|x| [side(x), format!("Signals(at: ({x}, 0))")]),
    );
    let city =
        roads(&elements.iter().map(String::as_str).collect::<Vec<_>>()).network().city().clone();
    let mut row: Vec<_> = city.controllers().iter().collect();
    row.sort_by(|a, b| a.at.x.total_cmp(&b.at.x));
    let mut plan = city.plan().clone();
    for (controller, timed) in row.iter().zip(city.green_wave(&row, 50.0 / 3.6)) {
        *plan.get_mut(controller.element.unwrap()).unwrap() = timed.into();
    }
    let stops_beyond_the_first = |city| {
        let mut traffic = Traffic::new(city);
        let trips = [(trip(&traffic, Kind::Car, (-100.0, 0.0), (800.0, 0.0)).unwrap(), 35.0)];
        let mut has_stopped = false;
        drive(&mut traffic, &trips, 300.0, |_, all| {
            has_stopped |= all.iter().any(|it| it.speed < 1.0 && position(it).x > 50.0);
        });
        has_stopped
    };
    assert!(stops_beyond_the_first(city.clone()));
    assert!(!stops_beyond_the_first(flaneur_city::City::build(&plan).unwrap().into()));
}
