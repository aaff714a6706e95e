//! Reading, removing and redirecting single vehicles.

use fastrand::Rng;
use flaneur_traffic::{Kind, Nobody, Place, Traffic, VehicleId};

use crate::{Point, bytes, drive, position, roads, town, trip};

const CROSSROADS: [&str; 2] = [
    "Road(class: Tertiary, points: [(-200, 0), (200, 0)])",
    "Road(class: Tertiary, points: [(0, -200), (0, 200)])",
];

fn exit_near(traffic: &Traffic, point: Point) -> Place {
    let distance =
        |&exit: &Place| traffic.network().locate(exit).0.distance(point.into()).to_bits();
    traffic.network().exits().min_by_key(distance).unwrap()
}

#[test]
fn a_vehicle_is_found_by_its_id_until_it_is_gone() {
    let (mut traffic, mut rng) = (town::empty(&town::plan(0)), Rng::with_seed(0));
    town::run(&mut traffic, 100, 60, &mut rng);
    let all: Vec<_> = traffic.vehicles().collect();
    for id in (0..1000).map(VehicleId) {
        assert_eq!(traffic.vehicle(id).as_ref(), all.iter().find(|it| it.id == id));
        assert_eq!(traffic.route(id).is_some(), traffic.vehicle(id).is_some());
    }
    assert!(traffic.remove(all[0].id).is_some() && traffic.remove(all[0].id).is_none());
    assert_eq!((traffic.vehicle(all[0].id), traffic.len()), (None, all.len() - 1));
}

#[test]
fn a_car_takes_the_turn_to_its_new_goal_and_refuses_one_that_it_cannot_reach() {
    let mut traffic = roads(&CROSSROADS);
    let east = trip(&traffic, Kind::Car, (-200.0, 0.0), (200.0, 0.0)).unwrap();
    let id = traffic.enter(&east, &Nobody).unwrap();
    drive(&mut traffic, &[], 3.0, |_, _| {});
    assert!(!traffic.set_goal(VehicleId(9), exit_near(&traffic, (0.0, 200.0))));
    assert!(traffic.set_goal(id, exit_near(&traffic, (0.0, 200.0))));
    drive(&mut traffic, &[], 22.0, |_, _| {});
    assert!(position(&traffic.vehicle(id).unwrap()).y > 20.0);
    let before = bytes(&traffic);
    assert!(!traffic.set_goal(id, exit_near(&traffic, (200.0, 0.0))));
    assert!(bytes(&traffic) == before);
}

#[test]
fn a_car_can_be_redirected_at_any_moment_before_it_arrives_with_others_close_behind() {
    for steps in (0..).step_by(3) {
        let mut traffic = roads(&CROSSROADS);
        let network = traffic.network();
        let from = network.entries().find(|&it| network.locate(it).0.x < -100.0).unwrap();
        let parking = network.kerb_near((-25.0, -1.5).into(), Kind::Car, 1.0).unwrap();
        let id = traffic.enter(&traffic.plan(Kind::Car, from, parking).unwrap(), &Nobody).unwrap();
        let through = trip(&traffic, Kind::Car, (-200.0, 0.0), (200.0, 0.0)).unwrap();
        for _ in 0..steps {
            traffic.enter(&through, &Nobody);
            traffic.step(&Nobody);
        }
        if traffic.vehicle(id).is_none() {
            return assert!(steps > 100);
        }
        assert!(traffic.set_goal(id, exit_near(&traffic, (0.0, 200.0))), "after {steps} steps");
        assert!(traffic.route(id).unwrap().last().unwrap().y > 190.0);
        assert!(town::drain(&mut traffic).iter().all(|it| !it.is_diverted));
    }
}

#[test]
fn random_removals_and_new_goals_cause_no_collision_and_no_deadlock() {
    for seed in town::seeds() {
        let (mut traffic, mut rng) = (town::empty(&town::plan(seed)), Rng::with_seed(seed));
        let mut redirected = 0;
        for _ in 0..100 {
            town::run(&mut traffic, 200, 1, &mut rng);
            for vehicle in traffic.vehicles().collect::<Vec<_>>() {
                match rng.u8(..100) {
                    0 => assert!(traffic.remove(vehicle.id).is_some()),
                    1..=5 => {
                        let goal = town::destination(&traffic, vehicle.kind, &mut rng);
                        redirected += usize::from(traffic.set_goal(vehicle.id, goal));
                        assert_eq!(traffic.vehicle(vehicle.id), Some(vehicle));
                    }
                    _ => {}
                }
            }
        }
        assert!(redirected > 500, "{redirected}");
        assert!(town::drain(&mut traffic).iter().all(|it| !it.is_diverted), "seed {seed}");
    }
}
