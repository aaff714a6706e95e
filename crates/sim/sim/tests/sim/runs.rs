//! Whole runs on small plans.

use std::collections::HashSet;
use std::sync::Arc;

use flaneur_city::{City, Walk};
use flaneur_geom::Polygon;
use flaneur_plan::{Area, AreaKind, Building, Plan, Road, RoadClass, Side, Source, Zone, ZoneRole};
use flaneur_sim::{Error, Options, Person, Simulation};
use glam::dvec2;

use crate::{rectangle, run_until};

fn start(plan: &Plan, people: Option<usize>, seed: u64) -> Result<Simulation, Error> {
    let mut options = Options::default();
    (options.people, options.seed) = (people, seed);
    Simulation::new(Arc::new(City::build(plan).unwrap()), &options)
}

/// A corridor 40 m by 4 m with an exit at each end, and a source from 10 m to 14 m.
fn corridor(count: u32, edit: impl FnOnce(&mut Source)) -> Plan {
    let mut plan = Plan::default();
    plan.settings.ground = false;
    plan.add(Area::new(AreaKind::Square, rectangle([0.0, 0.0, 40.0, 4.0])));
    for (name, x) in [("west", 0.0), ("east", 39.0)] {
        let mut exit = Zone::new(ZoneRole::Exit, rectangle([x, 0.0, x + 1.0, 4.0]));
        exit.name = Some(name.to_owned());
        plan.add(exit);
    }
    let mut source = Source::default();
    source.count = count;
    edit(&mut source);
    plan.add(Zone::new(ZoneRole::Source(source), rectangle([10.0, 0.0, 14.0, 4.0])));
    plan
}

/// Three streets each way, lined with houses.
pub fn town() -> Plan {
    let mut plan = Plan::default();
    for at in [0.0, 100.0, 200.0] {
        plan.add(Road::new(
            vec![dvec2(at, -20.0), dvec2(at, 220.0)],
            RoadClass::Residential,
            Side::Right,
        ));
        plan.add(Road::new(
            vec![dvec2(-20.0, at), dvec2(220.0, at)],
            RoadClass::Residential,
            Side::Right,
        ));
    }
    for block in [dvec2(0.0, 0.0), dvec2(100.0, 0.0), dvec2(0.0, 100.0), dvec2(100.0, 100.0)] {
        for n in 0..12 {
            let corner =
                block + dvec2(8.0 + 14.0 * f64::from(n % 6), if n < 6 { 6.0 } else { 82.0 });
            plan.add(Building::new(Polygon::rectangle(corner, corner + dvec2(14.0, 12.0)), 9.0));
        }
    }
    plan
}

#[test]
fn people_take_the_exit_they_are_given_or_else_the_nearer() {
    for (to, heading) in [(Some("east"), 1.0), (None, -1.0)] {
        let mut simulation =
            start(&corridor(30, |source| source.to = to.map(str::to_owned)), None, 1).unwrap();
        run_until(&mut simulation, 3.0);
        assert!(simulation.snapshot().people.iter().all(|person| person.heading.x * heading > 0.5));
        run_until(&mut simulation, 90.0);
        assert!(simulation.is_finished());
        assert_eq!(simulation.summary().people.arrived, 30);
    }
}

#[test]
fn a_source_releases_at_its_rate_after_its_delay() {
    let mut simulation =
        start(&corridor(50, |source| (source.rate, source.delay) = (Some(2.0), 5.0)), None, 1)
            .unwrap();
    for (time, spawned) in [(4.9, 0), (5.0, 1), (15.2, 21), (40.0, 50)] {
        run_until(&mut simulation, time);
        assert_eq!(simulation.summary().people.spawned, spawned, "at {time} s");
    }
}

#[test]
fn a_source_that_cannot_work_is_refused_with_the_cause() {
    let refusal = |plan: &Plan| start(plan, None, 1).err().unwrap().to_string();
    assert!(
        refusal(&corridor(1, |source| source.to = Some("north".to_owned())))
            .contains("no exit named \"north\"")
    );
    assert!(
        refusal(&corridor(500, |_| {})).contains("500 people do not fit on its 16.0 square metres")
    );
    let mut walled = corridor(1, |source| source.to = Some("east".to_owned()));
    walled.add(Area::new(AreaKind::Obstacle, rectangle([20.0, 0.2, 21.0, 5.0])));
    assert!(refusal(&walled).contains("\"east\" cannot be reached"));
}

#[test]
fn a_town_keeps_its_people_walking_on_safe_ground() {
    let mut simulation = start(&town(), Some(300), 1).unwrap();
    let (mut safe, mut seen) = (0, 0);
    for minute in 1..=4 {
        run_until(&mut simulation, f64::from(minute) * 60.0);
        for person in simulation.snapshot().people {
            let walk = simulation.city()
                [simulation.city().region_at(person.position.truncate(), 0).unwrap()]
            .walk;
            assert_ne!(walk, Walk::No);
            (safe, seen) = (safe + usize::from(walk == Walk::Safe), seen + 1);
        }
    }
    let people = simulation.summary().people;
    assert!(seen >= 4 * 295 && safe * 10 >= seen * 9, "{safe} of {seen}");
    assert!(
        people.spawned == people.arrived + people.active
            && people.arrived > 200
            && people.stuck == 0,
        "{people:?}"
    );
}

#[test]
fn a_route_runs_from_the_walker_to_a_door() {
    let simulation = start(&town(), Some(20), 1).unwrap();
    for person in simulation.snapshot().people {
        let route = simulation.route(person.id).unwrap();
        assert!(route[0].distance(person.position) < 1e-3);
        let end = route[route.len() - 1].truncate();
        assert!(simulation.city().doors().iter().any(|door| door.at.distance(end) < 0.5), "{end}");
    }
    assert_eq!(simulation.route(21), None);
}

#[test]
fn the_seed_decides_the_run_and_the_threads_do_not() {
    let hash = |seed, threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| {
            let mut simulation = start(&town(), Some(1200), seed).unwrap();
            run_until(&mut simulation, 20.0);
            simulation.summary().state_hash
        })
    };
    assert_eq!(hash(1, 1), hash(1, 4));
    assert_ne!(hash(1, 2), hash(2, 2));
}

#[test]
fn a_population_that_shares_its_routes_is_whole_varied_and_the_same_on_any_threads() {
    const PEOPLE: usize = 45_000;
    let plan = flaneur_generate::town(1, 1500.0).unwrap();
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| {
            let mut simulation = start(&plan, Some(PEOPLE), 1).unwrap();
            let people = simulation.snapshot().people;
            run_until(&mut simulation, 8.0);
            (people, simulation.summary().state_hash)
        })
    };
    let (people, hash) = on(1);
    assert_eq!((people.len(), hash), (PEOPLE, on(3).1));

    // No two share a square whose diagonal is less than their spacing.
    let squares = |side: f64| {
        let square = |it: &Person| (it.position / side).floor().as_ivec3();
        people.iter().map(square).collect::<HashSet<_>>().len()
    };
    assert_eq!(squares(0.35), PEOPLE);
    // Bunches on a few routes would leave many more squares of 10 m empty.
    assert!(squares(10.0) > PEOPLE / 10, "{}", squares(10.0));
}

#[test]
fn a_population_that_does_not_fit_is_refused_but_an_empty_run_is_not() {
    assert!(matches!(start(&Plan::default(), Some(5), 1), Err(Error::NowhereToGo)));
    assert!(start(&Plan::default(), None, 1).unwrap().is_finished());
    assert!(matches!(start(&town(), Some(usize::MAX), 1), Err(Error::TooManyPeople(_))));
    assert!(matches!(start(&town(), Some(1_000_000), 1), Err(Error::NoRoom(_))));
}
