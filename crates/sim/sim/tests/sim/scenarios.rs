//! Demand, events and checkpoints.

use flaneur_plan::{Building, BuildingFunction, Element, Plan};
use flaneur_sim::Error;

use crate::{floors, name, play, run_until, runs::town, try_to_play, watch};

/// A room of 30 m by 10 m with an exit at each end and a place near the western one.
fn room() -> Plan {
    let mut plan = floors(&[([0.0, 0.0, 30.0, 10.0], 0)]);
    name(&mut plan, "West", [0.0, 0.0, 1.0, 10.0], 0);
    name(&mut plan, "East", [29.0, 0.0, 30.0, 10.0], 0);
    plan
}

const SEATS: &str =
    r#"places: {"seats": (outline: [(8, 0), (12, 0), (12, 10), (8, 10)]), "desk": (at: (20, 9))}"#;

#[test]
fn people_turn_from_an_exit_that_closes_and_wait_while_all_are_closed() {
    let fields = format!(
        r#"{SEATS}, sources: [(from: "seats", count: 20)], events: [
        (at: 2, close: "west"), (at: 5, close: "east"), (at: 200, open: "east")]"#
    );
    let mut simulation = play(&room(), &fields);
    run_until(&mut simulation, 190.0);
    let summary = simulation.summary();
    assert_eq!((summary.stranded, summary.people.stuck, summary.people.arrived), (20, 0, 0));
    let arrivals = watch(&mut simulation, 300.0, |_, _| {});
    assert!(arrivals.len() == 20 && arrivals.iter().all(|(_, exit)| exit == "East"));
}

#[test]
fn a_timetable_repeats_and_a_stop_takes_its_time() {
    let fields = format!(
        r#"start: "23:59", {SEATS}, sources: [(from: "seats", to: "east", speed: 1.25,
        timetable: [(at: "23:59:10", count: 1, every: 50, until: "00:01")], stops: [(at: "desk", seconds: 20)])]"#
    );
    let arrivals = watch(&mut play(&room(), &fields), 400.0, |_, _| {});
    assert_eq!(arrivals.len(), 3);
    for ((arrived, _), due) in arrivals.into_iter().zip([10.0, 60.0, 110.0]) {
        // From 17 to 24 m to walk.
        assert!((33.0..42.0).contains(&(arrived - due)), "{arrived}");
    }
}

#[test]
fn an_evacuation_sends_those_in_its_place_to_its_exits() {
    let fields = format!(
        r#"{SEATS}, sources: [(from: "seats", to: "west", count: 10, delay: 500)],
        events: [(at: 10, evacuate: "seats", to: "east", delay: (min: 5, max: 8))]"#
    );
    let arrivals = watch(&mut play(&room(), &fields), 100.0, |time, people| {
        assert!(time > 15.0 || people.iter().all(|person| person.speed == 0.0));
    });
    assert!(arrivals.len() == 10 && arrivals.iter().all(|(_, exit)| exit == "East"));
}

/// The town with offices in its northern half, a stadium, and a name for one street.
fn working_town() -> Plan {
    let mut plan = town();
    let ids: Vec<_> = plan.elements().map(|(id, _)| id).collect();
    for id in ids {
        match plan.get_mut(id).unwrap() {
            Element::Building(Building { outline, function, name, .. }) => {
                let middle = outline.centroid();
                *function = if middle.y > 100.0 { BuildingFunction::Office } else { *function };
                *name = (middle.x < 20.0 && middle.y < 20.0).then(|| "Stadium".to_owned());
            }
            Element::Road(road) if road.points.iter().all(|point| point.x == 100.0) => {
                road.name = Some("Middle Street".to_owned());
            }
            _ => {}
        }
    }
    plan
}

#[test]
fn people_leave_homes_in_the_morning_offices_in_the_evening_and_few_at_night() {
    let set_out = |start: &str| {
        let mut simulation =
            play(&working_town(), &format!(r#"start: "{start}", daily: (scale: 30)"#));
        let mut seen: std::collections::BTreeSet<_> = simulation.people().map(|it| it.id).collect();
        let mut halves = [0, 0];
        watch(&mut simulation, 200.0, |_, people| {
            for person in people.iter().filter(|person| seen.insert(person.id)) {
                halves[usize::from(person.position.y > 100.0)] += 1;
            }
        });
        halves
    };
    let [morning, evening, night] = ["07:10", "17:10", "03:10"].map(set_out);
    assert!(morning[0] > 2 * morning[1] && evening[1] > 2 * evening[0], "{morning:?} {evening:?}");
    assert!(10 * (night[0] + night[1]) < morning[0] + morning[1], "{night:?}");
}

#[test]
fn a_stadium_empties_into_the_town_and_a_closed_street_is_left() {
    let fields = r#"people: 200, events: [
        (at: 5, empty: "stadium", count: 40, over: 40), (at: 10, close: "middle street")]"#;
    let (mut simulation, mut from_stadium) = (play(&working_town(), fields), 0);
    let on_the_street = |simulation: &flaneur_sim::Simulation| {
        let is_on_it =
            |[x, y]: [f64; 2]| (x - 100.0).abs() < 4.0 && (15.0..85.0).contains(&(y % 100.0));
        simulation.people().filter(|it| is_on_it(it.position.truncate().into())).count()
    };
    assert!(on_the_street(&simulation) >= 5);
    while simulation.time() < 600.0 {
        simulation.tick();
        from_stadium +=
            simulation.finished_trips().iter().filter(|it| it.itinerary.source == Some(0)).count();
    }
    assert_eq!((from_stadium, simulation.summary().people.stuck), (40, 0));
    assert!(on_the_street(&simulation) <= 1);
}

#[test]
fn a_name_that_is_unknown_is_refused_with_the_one_that_was_meant() {
    let refusal = |fields: &str| try_to_play(&room(), fields).err().unwrap().to_string();
    assert_eq!(
        refusal(&format!(r#"{SEATS}, sources: [(from: "seats", to: "Easst", count: 1)]"#)),
        r#"source 1 (from "seats"): nothing is named "Easst"; did you mean "East"?"#
    );
    assert!(
        refusal(r#"events: [(at: 0, close: "north")]"#)
            .starts_with("event 1: nothing is named \"north\"")
    );
}

#[test]
fn a_resumed_run_ends_as_the_unbroken_one_and_another_checkpoint_is_refused() {
    let fields = r#"people: 300, daily: (scale: 20), start: "07:59:30", events: [
        (at: 5, empty: "stadium", count: 60, over: 60), (at: 10, close: "middle street"),
        (at: 50, open: "middle street")]"#;
    let (plan, mut checkpoints) = (working_town(), Vec::new());
    let mut unbroken = play(&plan, fields);
    for seconds in [0.0, 10.0, 33.3, 70.0] {
        run_until(&mut unbroken, seconds);
        checkpoints.push(unbroken.checkpoint());
    }
    for checkpoint in &checkpoints {
        let mut resumed = play(&plan, fields).resume(checkpoint).unwrap();
        run_until(&mut resumed, 70.0);
        assert_eq!(resumed.summary(), unbroken.summary());
    }
    let other = play(&plan, &format!("seed: 2, {fields}")).resume(&checkpoints[1]);
    assert!(matches!(other, Err(Error::OtherCheckpoint)));
    assert!(matches!(
        play(&plan, fields).resume(&checkpoints[1][..999]),
        Err(Error::DamagedCheckpoint)
    ));
}

#[test]
fn a_source_zone_walks_at_its_profiles_speed_unless_it_states_one() {
    use flaneur_plan::{Source, Zone, ZoneRole};
    for (stated, expected) in [(None, 0.8), (Some(1.34), 1.34)] {
        let (mut plan, mut source) = (floors(&[([0.0, 0.0, 60.0, 200.0], 0)]), Source::default());
        source.count = 200;
        source.set_speed(stated, None);
        plan.add(Zone::new(ZoneRole::Source(source), crate::rectangle([0.0, 0.0, 30.0, 200.0])));
        name(&mut plan, "east", [59.0, 0.0, 60.0, 200.0], 0);
        let mut simulation = play(&plan, r#"mix: {"slow": 1}, profiles: {"slow": (speed: 0.8)}"#);
        crate::run_until(&mut simulation, 5.0);
        let mean = simulation.snapshot().people.iter().map(|it| it.speed).sum::<f32>() / 200.0;
        assert!((f64::from(mean) - expected).abs() < 0.07, "{stated:?}: {mean}");
    }
}
