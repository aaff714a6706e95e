//! Obstacles, closures and edits.

use flaneur_geom::Polygon;
use flaneur_plan::{Area, AreaKind};
use flaneur_world::{
    Capacity, ClosureArea, Error, Goal, NewPerson, Obstacle, RoadUsers, Settings, World,
};
use glam::{DVec2, dvec2};

use crate::{add_block, city, floors, hall, position, rectangle, run, world};

fn obstacle(corners: [f64; 4]) -> Obstacle {
    Obstacle::new(rectangle(corners), 0)
}

/// The mean flow in persons/s at which 150 people leave the hall.
fn outflow(world: &mut World, goal: Goal) -> f64 {
    add_block(world, 150, goal);
    let mut times = Vec::new();
    while world.population() > 0 && world.time() < 400.0 {
        let count = world.step().arrivals.len();
        times.extend(vec![world.time(); count]);
    }
    129.0 / (times[139] - times[10])
}

#[test]
fn a_route_clears_a_wall_in_the_step_after_it_is_dropped() {
    let (mut world, exit) = hall();
    let id = world.add_person(NewPerson::new(dvec2(2.0, 2.0), exit)).unwrap();
    let wall = world.add_obstacle(obstacle([20.0, 0.0, 20.3, 8.5])).unwrap();
    let northmost =
        |world: &World| world.route(id).unwrap().iter().map(|it| it.y).fold(0.0, f64::max);
    world.step();
    assert!(northmost(&world) > 8.5);
    world.remove_obstacle(wall).unwrap();
    assert_eq!(world.remove_obstacle(wall), Err(Error::UnknownObstacle(wall)));
    run(&mut world, 1);
    assert!(northmost(&world) < 4.0);
}

#[test]
fn people_under_an_obstacle_step_aside_and_nobody_can_be_added_there() {
    let (mut world, exit) = hall();
    let ids = add_block(&mut world, 50, exit);
    let cover = obstacle([1.5, 2.0, 3.7, 7.0]);
    world.add_obstacle(cover.clone()).unwrap();
    assert!(world.add_person(NewPerson::new(dvec2(2.2, 3.0), exit)).is_err());
    let mut arrived = 0;
    for _ in 0..900 {
        arrived += world.step().arrivals.len();
        let depth = |at: DVec2| cover.outline.nearest_on_outline(at).unwrap().distance(at);
        assert!(
            world
                .people()
                .map(|it| it.position.truncate())
                .all(|at| !cover.outline.contains(at) || depth(at) < 0.01)
        );
    }
    assert_eq!(arrived, ids.len());
}

#[test]
fn a_crowd_under_an_obstacle_is_spread_out_and_walks_on() {
    let (mut world, exit) = hall();
    add_block(&mut world, 200, exit);
    world.add_obstacle(obstacle([0.0, 0.0, 20.0, 10.0])).unwrap();
    world.step();
    let places = world.people_arrays().positions;
    for (n, a) in places.iter().enumerate() {
        assert!(a.x > 20.0 && places[..n].iter().all(|b| a.distance(*b) > 0.2));
    }
    assert_eq!(run(&mut world, 60).len(), 200);
}

#[test]
fn a_person_whose_whole_room_is_covered_is_removed_and_not_put_next_door() {
    let mut world = world(&floors(&[[0.0, 0.0, 4.0, 4.0], [4.3, 0.0, 20.0, 4.0]]));
    let id = world.add_person(NewPerson::new(dvec2(3.8, 2.0), Goal::Stay)).unwrap();
    world.add_obstacle(obstacle([0.0, 0.0, 4.0, 4.0])).unwrap();
    assert_eq!(world.step().removed_people, [id]);
}

#[test]
fn a_person_waits_while_their_goal_is_covered_or_gone_and_then_walks_to_it() {
    let (mut world, target) = (hall().0, dvec2(35.0, 5.0));
    let goal = world.goal_at(target, 0).unwrap();
    let id = world.add_person(NewPerson::new(dvec2(2.0, 5.0), goal)).unwrap();
    let cover = world.add_obstacle(obstacle([10.0, 0.0, 40.0, 10.0])).unwrap();
    assert!(run(&mut world, 30).is_empty());
    world.replace_city(city(&floors(&[[0.0, 0.0, 9.0, 10.0]])), Vec::new()).unwrap();
    world.remove_obstacle(cover).unwrap();
    assert_eq!((run(&mut world, 30), world.stranded_people().count()), (vec![], 1));

    // This moves the grid of the surface too, and the old goal still means the same point.
    world.replace_city(city(&floors(&[[-500.0, 0.0, 40.0, 10.0]])), Vec::new()).unwrap();
    let other = world.add_person(NewPerson::new(dvec2(-9.0, 5.0), goal)).unwrap();
    for id in [id, other] {
        let places = std::iter::from_fn(|| world.person(id).inspect(|_| _ = world.step()));
        assert!(places.take(600).last().unwrap().position.truncate().distance(target) < 0.7);
    }
}

#[test]
fn an_outline_that_is_no_area_is_refused() {
    let (mut world, _) = hall();
    let corners = |points: &[(f64, f64)]| {
        Polygon::new(points.iter().map(|&it| it.into()).collect::<Vec<_>>())
    };
    for outline in [
        corners(&[]),
        corners(&[(-1e4, -1e4), (1e4, 1e4), (1e4, 9999.0)]),
        corners(&[(1.0, 1.0), (2.0, 2.0), (3.0, 3.0)]),
        corners(&[(1.0, 1.0), (f64::NAN, 2.0), (3.0, 1.0)]),
        corners(&[(1.0, 1.0), (3.0, 3.0), (3.0, 1.0), (1.0, 3.0)]),
    ] {
        assert!(matches!(world.add_exit(&outline, 0), Err(Error::Invalid(_))));
        assert!(matches!(world.add_obstacle(Obstacle::new(outline, 0)), Err(Error::Invalid(_))));
    }
    assert!(world.add_exit(&rectangle([50.0, 0.0, 51.0, 1.0]), 0).is_err());
}

#[test]
fn an_obstacle_over_a_part_of_an_exit_leaves_the_flow_of_the_rest() {
    let (mut world, exit) = hall();
    world.add_obstacle(obstacle([38.5, 1.0, 41.0, 11.0])).unwrap();
    world.step();
    let flow = outflow(&mut world, exit);
    assert!((1.2..2.0).contains(&flow), "{flow} persons/s through 1 m");
}

#[test]
fn the_gap_that_an_obstacle_leaves_is_held_to_its_design_flow() {
    let mut settings = Settings::default();
    settings.capacity = Capacity::Design;
    let mut world = World::new(city(&floors(&[[0.0, 0.0, 40.0, 10.0]])), settings).unwrap();
    let exit = world.add_exit(&rectangle([39.0, 0.0, 40.0, 10.0]), 0).unwrap();
    world
        .add_obstacles(&[obstacle([20.0, -1.0, 20.3, 4.5]), obstacle([20.0, 5.5, 20.3, 11.0])])
        .unwrap();
    world.step();
    // The SFPE's 1.3 persons/(m·s), over 1 m less 0.3 m.
    let flow = outflow(&mut world, Goal::Exit(exit));
    assert!((0.8..0.95).contains(&flow), "{flow}");
}

#[test]
fn people_wait_before_closed_ground_until_it_opens() {
    let mut plan = floors(&[[0.0, 0.0, 10.0, 4.0], [14.0, 0.0, 30.0, 4.0]]);
    plan.add(Area::new(AreaKind::Park, rectangle([10.0, 0.0, 14.0, 4.0])));
    let (city, mut settings) = (city(&plan), Settings::default());
    settings
        .closure_areas
        .push(ClosureArea::new(vec![city.region_at(dvec2(12.0, 2.0), 0).unwrap()]));
    let mut world = World::new(city, settings).unwrap();
    let id = world
        .add_person(NewPerson::new(dvec2(1.0, 2.0), world.goal_at(dvec2(29.0, 2.0), 0).unwrap()))
        .unwrap();
    assert_eq!(world.set_closed(1, RoadUsers::All, true), Err(Error::UnknownClosureArea(1)));
    world.set_closed(0, RoadUsers::All, true).unwrap();
    run(&mut world, 40);
    assert!(position(&world, id).x < 10.0 && world.stranded_people().count() == 1);
    world.set_closed(0, RoadUsers::People, false).unwrap();
    assert_eq!(run(&mut world, 40), [id]);
}

#[test]
fn an_edit_keeps_people_exits_and_obstacles_and_removes_only_those_with_no_ground() {
    let (main, annex) = ([0.0, 0.0, 40.0, 10.0], [200.0, 0.0, 210.0, 10.0]);
    // The first edit keeps the grid of the surface, and the second moves it.
    for west in [0.0, -20.0] {
        let mut world = world(&floors(&[main, annex]));
        let exit = Goal::Exit(world.add_exit(&rectangle([39.0, 0.0, 40.0, 10.0]), 0).unwrap());
        let ids = add_block(&mut world, 20, exit);
        let lost = world.add_person(NewPerson::new(dvec2(205.0, 5.0), Goal::Stay)).unwrap();
        let wall = world.add_obstacle(obstacle([20.0, -1.0, 20.3, 11.0])).unwrap();
        run(&mut world, 5);
        let before: Vec<_> = ids.iter().map(|&id| position(&world, id)).collect();

        let edited = floors(&[[west, 0.0, 40.0, 10.0], [15.0, 10.0, 25.0, 14.0]]);
        let events = world.replace_city(city(&edited), Vec::new()).unwrap();
        assert_eq!((events.removed_people, world.people_counts().removed), (vec![lost], 1));
        assert!(ids.iter().zip(before).all(|(&id, at)| position(&world, id).distance(at) < 1e-3));
        assert!(world.obstacle(wall).is_some() && world.time() == 5.0);
        world.step();
        assert!(world.route(ids[0]).is_some());
        assert_eq!(run(&mut world, 80).len(), 20);
    }
}
