use flaneur_world::{Error, ExitId, Goal, NewPerson};
use glam::{DVec2, Vec2, dvec2};

use crate::{add_block, floors, hall, position, rectangle, run, world};

#[test]
fn people_can_be_read_as_soon_as_they_are_added_and_walk_at_their_speed() {
    let (mut world, exit) = hall();
    let mut slow = NewPerson::new(dvec2(2.0, 8.0), exit);
    (slow.speed, slow.profile) = (0.8, 3);
    let ids = world.add_people(&[NewPerson::new(dvec2(2.0, 2.0), exit), slow]).unwrap();
    let arrays = world.people_arrays();
    assert_eq!((&arrays.ids, arrays.positions[1].truncate()), (&ids, slow.position));
    assert_eq!(world.person(ids[1]).unwrap().profile, 3);
    run(&mut world, 10);
    let speeds: Vec<_> = world.people_arrays().velocities.iter().map(|it| it.length()).collect();
    assert!((speeds[0] - 1.34).abs() < 0.01 && (speeds[1] - 0.8).abs() < 0.01, "{speeds:?}");
    assert_eq!(run(&mut world, 60), ids);
}

#[test]
fn one_bad_person_keeps_a_whole_batch_out() {
    let mut world = world(&floors(&[[0.0, 0.0, 10.0, 10.0], [20.0, 0.0, 30.0, 10.0]]));
    let goal = world.goal_at(dvec2(9.0, 9.0), 0).unwrap();
    let good = NewPerson::new(dvec2(1.0, 1.0), goal);
    let at = |x, y| NewPerson::new(dvec2(x, y), goal);
    let mut hasty = at(3.0, 3.0);
    hasty.speed = f32::NAN;
    let mut refusal = |bad| world.add_people(&[good, bad]).unwrap_err();
    assert_eq!(refusal(at(15.0, 5.0)), Error::NoGround(dvec2(15.0, 5.0), 0));
    assert_eq!(refusal(at(25.0, 5.0)), Error::NoWay(dvec2(25.0, 5.0)));
    assert_eq!(refusal(at(1.05, 1.0)), Error::NoRoom(dvec2(1.05, 1.0)));
    assert_eq!(
        refusal(NewPerson::new(DVec2::ONE * 4.0, Goal::Exit(ExitId(7)))),
        Error::UnknownExit
    );
    assert!(matches!(refusal(at(f64::NAN, 1.0)), Error::NoGround(..)));
    assert!(matches!(refusal(hasty), Error::Invalid(_)));
    assert_eq!(world.population(), 0);
    world.add_person(good).unwrap();
    assert_eq!(world.add_person(good), Err(Error::NoRoom(good.position)));
}

#[test]
fn removed_people_are_gone_after_the_next_step_and_do_not_count_as_arrived() {
    let (mut world, exit) = hall();
    let mut ids = add_block(&mut world, 30, exit);
    run(&mut world, 2);
    ids.push(world.add_person(NewPerson::new(dvec2(20.0, 5.0), exit)).unwrap());
    assert_eq!(world.remove_people(&[ids[0], 999]), Err(Error::UnknownPerson(999)));
    let gone = [ids[3], ids[17], ids[30]];
    world.remove_people(&gone).unwrap();
    let mut reported = world.step().removed_people.clone();
    reported.sort_unstable();
    assert_eq!(reported, gone);
    ids.retain(|id| !gone.contains(id));
    assert_eq!(world.people_arrays().ids, ids);
    assert!(
        ids.iter().all(|&id| world.person(id).unwrap().id == id) && world.person(gone[0]).is_none()
    );
    assert_eq!(run(&mut world, 80).len(), 28);
    let counts = world.people_counts();
    assert_eq!([counts.spawned, counts.arrived, counts.removed, counts.active], [31, 28, 3, 0]);
}

#[test]
fn a_new_goal_turns_one_person_round_and_another_stays() {
    let (mut world, exit) = hall();
    let ids = add_block(&mut world, 3, exit);
    run(&mut world, 8);
    world.set_goal(&ids[..1], world.goal_at(dvec2(1.0, 9.0), 0).unwrap()).unwrap();
    world.set_goal(&ids[1..2], Goal::Stay).unwrap();
    let stop = position(&world, ids[1]);
    assert_eq!(run(&mut world, 15), ids[..1]);
    assert_eq!(run(&mut world, 200), ids[2..]);
    assert!(position(&world, ids[1]).distance(stop) < 0.5 && world.people_counts().stuck == 0);
}

#[test]
fn a_steered_person_follows_the_stick_and_then_goes_on_to_their_goal() {
    let (mut world, exit) = hall();
    let id = world.add_person(NewPerson::new(dvec2(5.0, 1.0), exit)).unwrap();
    world.steer(id, Some(Vec2::Y)).unwrap();
    run(&mut world, 6);
    assert!(position(&world, id).distance(dvec2(5.0, 6.5)) < 0.7, "{}", position(&world, id));
    world.steer(id, None).unwrap();
    assert_eq!(run(&mut world, 40), [id]);
    assert_eq!(world.steer(id, None), Err(Error::UnknownPerson(id)));
}

#[test]
fn people_take_the_farther_exit_while_the_nearer_is_closed() {
    let (mut world, Goal::Exit(east)) = hall() else { panic!() };
    let west = world.add_exit(&rectangle([0.0, 0.0, 1.0, 10.0]), 0).unwrap();
    let either = world.goal_among(&[east, west]).unwrap();
    for (is_closed, expected) in [(true, east), (false, west)] {
        // The exit is open when they choose it.
        world.set_exit_closed(west, false).unwrap();
        world.add_person(NewPerson::new(dvec2(10.0, 5.0), either)).unwrap();
        world.set_exit_closed(west, is_closed).unwrap();
        let arrival = (0..400).find_map(|_| world.step().arrivals.first().copied());
        assert_eq!(arrival.unwrap().exit, Some(expected));
    }
}
