use flaneur_plan::{Area, AreaKind, Barrier, BarrierKind, Connector, ConnectorKind};
use flaneur_world::{Goal, NewPerson, Obstacle, Person, WanderStrategy, World};
use glam::dvec2;

use crate::{add_block, floors, grid, hall, rectangle, world};

const STRATEGIES: [WanderStrategy; 2] = [WanderStrategy::NextStep, WanderStrategy::LookAhead];

/// Everyone at each step, in the order of their ids.
fn frames(world: &mut World, steps: usize) -> Vec<Vec<Person>> {
    let frame = |_| {
        world.step();
        world.snapshot().people
    };
    (0..steps).map(frame).collect()
}

fn moves(frames: &[Vec<Person>]) -> impl Iterator<Item = (&Person, &Person)> {
    frames.windows(2).flat_map(|pair| pair[0].iter().zip(&pair[1]))
}

#[test]
fn wanderers_keep_walking_and_pass_neither_a_fence_nor_an_obstacle() {
    for strategy in STRATEGIES {
        let mut plan = floors(&[[0.0, 0.0, 30.0, 16.0]]);
        plan.add(Barrier::new(BarrierKind::Fence, vec![dvec2(20.0, -1.0), dvec2(20.0, 17.0)]));
        let mut world = world(&plan);
        add_block(&mut world, 40, Goal::Wander(strategy));
        world.add_obstacle(Obstacle::new(rectangle([0.0, 12.0, 30.0, 12.1]), 0)).unwrap();
        let frames = frames(&mut world, 2000);
        assert!(frames.iter().flatten().all(|it| it.position.x < 20.0 && it.position.y < 12.01));
        assert!(frames[1999].iter().any(|it| it.position.x > 15.0));
        let walking = moves(&frames).filter(|(_, it)| it.speed > 0.1).count();
        assert!(walking > 40 * 1999 * 95 / 100, "{strategy:?}: {walking}");
        assert_eq!(world.people_counts().stuck, 0);
    }
}

#[test]
fn wanderers_climb_stairs() {
    for strategy in STRATEGIES {
        let mut plan = floors(&[[0.0, 0.0, 10.0, 10.0]]);
        let mut deck = Area::new(AreaKind::Square, rectangle([16.0, 0.0, 26.0, 10.0]));
        let stairs = Connector::new(
            ConnectorKind::Stairs,
            [dvec2(10.0, 5.0), dvec2(16.0, 5.0)],
            4.0,
            [0, 1],
        );
        deck.level = 1;
        plan.add(deck);
        plan.add(stairs);
        let mut world = world(&plan);
        add_block(&mut world, 20, Goal::Wander(strategy));
        let frames = frames(&mut world, 3000);
        assert!(moves(&frames).all(|(a, b)| (a.position.z - b.position.z).abs() < 0.41));
        assert!(frames.iter().flatten().any(|it| it.level == 1));
    }
}

#[test]
fn looking_ahead_turns_before_the_wall_is_near() {
    let [abrupt, gradual] = STRATEGIES.map(|strategy| {
        let mut world = world(&floors(&[[0.0, 0.0, 60.0, 60.0]]));
        add_block(&mut world, 20, Goal::Wander(strategy));
        let frames = frames(&mut world, 3000);
        moves(&frames[100..]).filter(|(a, b)| a.heading.angle_to(b.heading).abs() > 0.22).count()
    });
    assert!(abrupt > 50 && gradual < abrupt / 3, "{abrupt}, {gradual}");
}

#[test]
fn wanderers_and_people_with_routes_avoid_each_other() {
    let (mut world, exit) = hall();
    add_block(&mut world, 50, exit);
    let goal = Goal::Wander(WanderStrategy::LookAhead);
    let wanderer =
        |n: u32| NewPerson::new(dvec2(f64::from(10 + n / 2), f64::from(3 + n % 2 * 4)), goal);
    world.add_people(&(0..50).map(wanderer).collect::<Vec<_>>()).unwrap();
    for people in frames(&mut world, 900) {
        let (routed, wandering) = people.split_at(people.len() - 50);
        assert!(
            routed.iter().all(|a| wandering.iter().all(|b| a.position.distance(b.position) > 0.12))
        );
    }
    assert_eq!(world.population(), 50);
}

#[test]
fn wanderers_mostly_keep_off_the_roadway() {
    let mut world = world(&grid());
    let goal = Goal::Wander(WanderStrategy::LookAhead);
    let wanderer = |n: u32| NewPerson::new(dvec2(f64::from(20 + n), 4.0), goal);
    world.add_people(&(0..60).map(wanderer).collect::<Vec<_>>()).unwrap();
    let frames = frames(&mut world, 1200);
    let is_on_road =
        |it: &&Person| (10.0..90.0).contains(&it.position.x) && it.position.y.abs() < 3.0;
    assert!(frames.iter().flatten().filter(is_on_road).count() < 60 * 1200 / 30);
}
