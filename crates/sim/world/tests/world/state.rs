//! The state hash, and saving.

use flaneur_world::{Error, Goal, Kind, NewPerson, Obstacle, World};
use glam::{Vec2, dvec2};

use crate::{add_block, grid, hall, rectangle, run, world};

#[test]
fn every_call_that_changes_the_future_changes_the_hash() {
    let changes: [fn(&mut World); 9] = [
        |_| {},
        |world| _ = world.add_exit(&rectangle([50.0, 3.0, 51.0, 5.0]), 0).unwrap(),
        |world| world.set_goal(&[1], Goal::Stay).unwrap(),
        |world| world.steer(1, Some(Vec2::X)).unwrap(),
        |world| world.remove_people(&[1]).unwrap(),
        |world| _ = world.add_person(NewPerson::new(dvec2(50.0, 4.0), Goal::Stay)).unwrap(),
        |world| {
            _ = world
                .add_obstacle(Obstacle::new(rectangle([150.0, 150.0, 151.0, 151.0]), 0))
                .unwrap()
        },
        |world| _ = world.add_vehicle(Kind::Car, dvec2(30.0, -1.0), dvec2(170.0, -1.0)).unwrap(),
        // This one has left again by the time of the second hash.
        |world| _ = world.add_vehicle(Kind::Car, dvec2(30.0, 199.0), dvec2(60.0, 199.0)).unwrap(),
    ];
    let hashes = changes.map(|change| {
        let mut world = world(&grid());
        let goal = world.goal_at(dvec2(190.0, 4.0), 0).unwrap();
        world.add_person(NewPerson::new(dvec2(10.0, 4.0), goal)).unwrap();
        run(&mut world, 1);
        change(&mut world);
        let at_once = world.state_hash();
        run(&mut world, 60);
        [at_once, world.state_hash()]
    });
    let distinct: std::collections::BTreeSet<_> = hashes.as_flattened().iter().collect();
    assert_eq!(distinct.len(), 2 * changes.len());
}

#[test]
fn threads_reading_and_counting_change_nothing() {
    let hash = |threads, is_watched: bool| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| {
            let (mut world, exit) = hall();
            if is_watched {
                world.count_passages();
            }
            let ids = add_block(&mut world, 200, exit);
            for second in 0..30 {
                let x = 18.0 + f64::from(second % 7);
                let wall = world
                    .add_obstacle(Obstacle::new(rectangle([x, 0.0, x + 0.3, 7.0]), 0))
                    .unwrap();
                run(&mut world, 1);
                world.remove_obstacle(wall).unwrap();
                if is_watched {
                    _ = (world.route(ids[5]), world.snapshot(), world.state_hash());
                }
            }
            world.state_hash()
        })
    };
    assert_eq!(hash(1, false), hash(3, true));
}

#[test]
fn a_restored_world_goes_on_like_the_saved_one() {
    let (mut saved, exit) = hall();
    let ids = add_block(&mut saved, 100, exit);
    run(&mut saved, 25);
    saved.add_person(NewPerson::new(dvec2(1.0, 1.0), exit)).unwrap();
    saved.remove_people(&ids[..1]).unwrap();
    let (mut restored, _) = hall();
    restored.restore(&saved.save()).unwrap();
    assert_eq!(restored.state_hash(), saved.state_hash());
    assert_eq!(run(&mut restored, 10), run(&mut saved, 10));
    assert_eq!(restored.state_hash(), saved.state_hash());

    saved.add_obstacle(Obstacle::new(rectangle([5.0, 5.0, 6.0, 6.0]), 0)).unwrap();
    assert_eq!(hall().0.restore(&saved.save()), Err(Error::OtherState));
}
