//! Obstacles and edits under a running crowd.

use std::collections::BTreeMap;

use flaneur_city::City;
use flaneur_geom::Polygon;
use flaneur_plan::{Building, Element, Plan, Road, RoadClass, Side};
use flaneur_sim::{Obstacle, Options, Simulation};
use glam::{DVec2, dvec2};

use crate::{floors, name, play, rectangle, run_until, watch};

/// Nobody walks farther than this in a tick, in metres.
const STRIDE: f64 = 0.25;

fn edit(simulation: &mut Simulation, plan: &Plan) {
    let edit = simulation.prepare_edit(City::build(plan).unwrap().into())().unwrap();
    simulation.apply_edit(edit).unwrap();
}

/// Replaces the obstacles, and takes the tick that puts them in place.
fn obstruct(simulation: &mut Simulation, outlines: &[Polygon]) {
    let world = simulation.world_mut();
    let old: Vec<_> = world.navigation().surface().obstacles().map(|(id, _)| id).collect();
    world.remove_obstacles(&old).unwrap();
    let obstacles: Vec<_> = outlines.iter().map(|it| Obstacle::new(it.clone(), 0)).collect();
    world.add_obstacles(&obstacles).unwrap();
    simulation.tick();
    assert_eq!(simulation.world().events().obstacles_left_out, []);
}

fn places(simulation: &Simulation) -> BTreeMap<u32, DVec2> {
    simulation.people().map(|it| (it.id, it.position.truncate())).collect()
}

/// Twenty people who walk the length of a hall of 60 by 20 m.
fn hall() -> Simulation {
    let mut plan = floors(&[([0.0, 0.0, 60.0, 20.0], 0)]);
    name(&mut plan, "west", [0.0, 1.0, 4.0, 7.0], 0);
    name(&mut plan, "east", [59.0, 1.0, 60.0, 7.0], 0);
    let mut simulation = play(&plan, r#"sources: [(from: "west", to: "east", count: 20)]"#);
    run_until(&mut simulation, 5.0);
    simulation
}

#[test]
fn people_turn_for_the_gap_beside_a_barrier_within_a_second() {
    let (mut simulation, barrier) = (hall(), rectangle([20.0, -1.0, 20.3, 17.0]));
    let before = places(&simulation);
    obstruct(&mut simulation, std::slice::from_ref(&barrier));
    assert!(places(&simulation).iter().all(|(id, at)| at.distance(before[id]) < STRIDE));
    run_until(&mut simulation, 6.0);
    let northward = simulation.people().map(|it| it.heading.y).sum::<f32>() / 20.0;
    assert!(northward > 0.5, "{northward}");
    let is_clear = |_, people: &[flaneur_sim::Person]| {
        assert!(people.iter().all(|it| !barrier.contains(it.position.truncate())))
    };
    assert_eq!(watch(&mut simulation, 200.0, is_clear).len(), 20);
}

#[test]
fn people_wait_while_a_barrier_shuts_the_way_and_go_on_when_it_is_gone() {
    let mut simulation = hall();
    obstruct(&mut simulation, &[rectangle([20.0, 0.0, 20.3, 20.0])]);
    run_until(&mut simulation, 60.0);
    assert_eq!((simulation.summary().stranded, simulation.summary().people.arrived), (20, 0));
    obstruct(&mut simulation, &[]);
    assert_eq!(watch(&mut simulation, 160.0, |_, _| {}).len(), 20);
}

/// Three streets each way.
fn grid() -> Plan {
    let mut plan = Plan::default();
    for line in [0.0, 50.0, 100.0] {
        for ends in
            [[dvec2(line, -10.0), dvec2(line, 110.0)], [dvec2(-10.0, line), dvec2(110.0, line)]]
        {
            plan.add(Road::new(ends.into(), RoadClass::Residential, Side::Right));
        }
    }
    plan
}

#[test]
fn vehicles_drive_on_after_an_edit_and_none_counts_as_arrived() {
    let (mut plan, mut options) = (grid(), Options::default());
    (options.people, options.vehicles) = (Some(20), Some(10));
    let mut simulation = Simulation::new(City::build(&plan).unwrap().into(), &options).unwrap();
    let house = Building::new(rectangle([15.0, 15.0, 35.0, 35.0]), 9.0);
    let lane =
        Road::new(vec![dvec2(50.0, 75.0), dvec2(100.0, 75.0)], RoadClass::Service, Side::Right);
    for (element, has_same_roads) in [(Element::from(house), true), (lane.into(), false)] {
        let time = simulation.time();
        run_until(&mut simulation, time + 10.0);
        let (before, counts) = (simulation.snapshot().vehicles, simulation.summary().vehicles);
        plan.add(element);
        edit(&mut simulation, &plan);
        let after = simulation.snapshot().vehicles;
        assert!(after.iter().map(|it| it.id).eq(before.iter().map(|it| it.id)) && after.len() > 5);
        assert!(!has_same_roads || after == before);
        assert_eq!(simulation.summary().vehicles, counts);
    }
}

#[test]
fn an_exit_of_the_callers_own_is_carried_through_an_edit() {
    let (plan, mut options) = (grid(), Options::default());
    options.people = Some(20);
    let mut simulation = Simulation::new(City::build(&plan).unwrap().into(), &options).unwrap();
    let exit = simulation.world_mut().add_exit(&rectangle([20.0, 3.0, 22.0, 5.0]), 0).unwrap();
    run_until(&mut simulation, 2.0);
    edit(&mut simulation, &plan);
    assert_eq!(simulation.time(), 2.0);
    assert_eq!(simulation.world_mut().set_exit_closed(exit, true), Ok(()));
}

#[test]
fn a_town_keeps_its_people_through_random_obstacles_and_an_edit() {
    let (mut plan, mut options) = (grid(), Options::default());
    options.people = Some(300);
    let mut simulation = Simulation::new(City::build(&plan).unwrap().into(), &options).unwrap();
    let mut rng = fastrand::Rng::with_seed(1);
    for round in 0..8 {
        // The second building moves the city's corner too, and with it the surface's grid.
        for (_, ground) in [(2, [60.0, 60.0, 90.0, 90.0]), (4, [-70.0, -40.0, -20.0, -20.0])]
            .into_iter()
            .filter(|it| it.0 == round)
        {
            let (before, time) = (places(&simulation), simulation.time());
            plan.add(Building::new(rectangle(ground), 9.0));
            edit(&mut simulation, &plan);
            let after = places(&simulation);
            assert!(after.keys().eq(before.keys()) && simulation.time() == time);
            let stays = |(id, at): (&u32, &DVec2)| {
                rectangle(ground).distance(*at) < 0.02 || after[id].distance(*at) < 0.001
            };
            assert!(before.iter().all(stays));
        }
        // Half of the crates lie on the half-metre grid, where they share edges with kerbs and each
        // other.
        let mut crate_at = |number: u32| {
            let at = dvec2(rng.f64(), rng.f64()) * 120.0 - 10.0;
            match number % 2 {
                0 => Polygon::oriented_rectangle(
                    at,
                    DVec2::from_angle(rng.f64() * 6.0),
                    dvec2(3.0, 1.0),
                ),
                _ => Polygon::rectangle((at * 2.0).round() / 2.0, at.round() + 2.0),
            }
        };
        let outlines: Vec<Polygon> = (0..150).map(&mut crate_at).collect();
        let (before, time) = (places(&simulation), simulation.time());
        obstruct(&mut simulation, &outlines);
        assert_eq!(simulation.summary().people.removed, 0);
        for (id, at) in places(&simulation) {
            let Some(&was) = before.get(&id) else { continue };
            let is_hit = outlines.iter().any(|it| it.distance(was) < 0.02);
            assert!(was.distance(at) < STRIDE + if is_hit { 3.0 } else { 0.15 });
        }
        watch(&mut simulation, time + 15.0, |_, people| {
            let depth = |outline: &Polygon, at| {
                outline.contains(at).then(|| outline.nearest_on_outline(at).unwrap().distance(at))
            };
            let deep = |at| outlines.iter().any(|it| depth(it, at).is_some_and(|it| it > 0.02));
            assert!(!people.iter().any(|it| deep(it.position.truncate())), "round {round}");
        });
    }
    let summary = simulation.summary();
    assert!(summary.people.arrived > 200 && summary.people.active > 280, "{summary:?}");
}
