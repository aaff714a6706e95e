//! Stairs, escalators, lifts and gates.

use flaneur_plan::{Connector, ConnectorKind, Plan};
use glam::dvec2;

use crate::{floors, name, play, try_to_play, watch};

/// A hall to the west and one to the east on `level`, with connectors from x = 10 to x = 16.
fn halls(level: i8, connectors: &[(ConnectorKind, f64, f64)]) -> Plan {
    let mut plan = floors(&[([0.0, 0.0, 10.0, 12.0], 0), ([16.0, 0.0, 26.0, 12.0], level)]);
    name(&mut plan, "west", [0.0, 0.0, 2.0, 12.0], 0);
    name(&mut plan, "east", [24.0, 0.0, 26.0, 12.0], level);
    for (number, &(kind, y, width)) in connectors.iter().enumerate() {
        let mut connector =
            Connector::new(kind, [dvec2(10.0, y), dvec2(16.0, y)], width, [0, level]);
        connector.name = Some(format!("{} {number}", kind.name()));
        plan.add(connector);
    }
    plan
}

fn is_between_halls(person: &&flaneur_sim::Person) -> bool {
    (10.3..15.7).contains(&person.position.x)
}

#[test]
fn a_gate_passes_one_person_for_each_service_time_and_the_rest_stand_in_line() {
    let plan = halls(0, &[(ConnectorKind::Gate { service: 3.0 }, 6.0, 0.6)]);
    let mut simulation =
        play(&plan, r#"sources: [(from: "west", to: "east", count: 12, speed: 1.3)]"#);
    let mut line = Vec::new();
    let arrivals = watch(&mut simulation, 90.0, |time, people| {
        if time == 20.0 {
            line.extend(people.iter().map(|it| it.position).filter(|at| at.x < 9.5));
        }
    });
    assert_eq!(arrivals.len(), 12);
    assert!((arrivals[11].0 - arrivals[0].0 - 33.0).abs() < 1.5, "{arrivals:?}");
    assert!(line.len() >= 5 && line.iter().all(|at| (at.y - 6.0).abs() < 0.6), "{line:?}");
}

#[test]
fn two_gates_share_a_crowd_and_one_that_closes_is_left_for_the_other() {
    let plan = halls(0, &[(ConnectorKind::GATE, 5.0, 0.6), (ConnectorKind::GATE, 9.0, 0.6)]);
    let last = |events: &str| {
        let fields = format!(
            r#"places: {{"corner": (outline: [(0, 0), (6, 0), (6, 5), (0, 5)])}},
            sources: [(from: "corner", to: "east", count: 40)], events: [{events}]"#
        );
        let arrivals = watch(&mut play(&plan, &fields), 200.0, |_, _| {});
        assert_eq!(arrivals.len(), 40);
        arrivals[39].0
    };
    // One gate takes 96 s for them all.
    let (both, one) = (last(""), last(r#"(at: 1, close: "gate 0")"#));
    assert!(both < 90.0 && one > 105.0, "{both} s and {one} s");
}

#[test]
fn gates_and_escalators_are_one_way() {
    for (level, kind) in [(0, ConnectorKind::GATE), (1, ConnectorKind::ESCALATOR)] {
        let refusal = try_to_play(
            &halls(level, &[(kind, 6.0, 1.0)]),
            r#"sources: [(from: "east", to: "west", count: 1)]"#,
        );
        assert!(refusal.err().unwrap().to_string().contains("\"west\" cannot be reached"));
    }
}

#[test]
fn an_escalator_carries_the_quick_and_the_slow_at_its_own_speed() {
    let plan = halls(1, &[(ConnectorKind::ESCALATOR, 6.0, 1.0)]);
    let fields = r#"sources: [(from: "west", to: "east", count: 4, rate: 0.1, speed: (min: 0.7, max: 1.8))]"#;
    let along_floor = 0.5 * 6.0 / 6_f32.hypot(4.0);
    let arrivals = watch(&mut play(&plan, fields), 120.0, |_, people| {
        for person in people.iter().filter(is_between_halls) {
            assert!((person.speed - along_floor).abs() < 0.01, "{person:?}");
            assert!((person.position.z - (person.position.x - 10.0) * 4.0 / 6.0).abs() < 0.01);
        }
    });
    assert_eq!(arrivals.len(), 4);
}

#[test]
fn wheelchairs_ride_the_lift_a_carload_at_a_time_and_adults_take_the_stairs() {
    let lift = ConnectorKind::Lift { capacity: 2, ride: 8.0 };
    let plan = halls(1, &[(ConnectorKind::Stairs, 3.0, 2.0), (lift, 9.0, 1.8)]);
    let fields = r#"sources: [
        (from: "west", to: "east", count: 5, mix: {"wheelchair": 1}),
        (from: "east", to: "west", count: 3, mix: {"wheelchair": 1}),
        (from: "west", to: "east", count: 10),
    ]"#;
    let mut simulation = play(&plan, fields);
    let wheelchair =
        simulation.legend().profiles.iter().position(|it| it == "wheelchair").unwrap() as u8;
    let mut heights = std::collections::BTreeMap::new();
    let arrivals = watch(&mut simulation, 400.0, |_, people| {
        let between = || people.iter().filter(is_between_halls);
        assert!(between().all(|it| (it.profile == wheelchair) == (it.position.y > 6.0)));
        assert!(between().filter(|it| it.profile == wheelchair).count() <= 2);
        for person in people {
            let before = heights.insert(person.id, person.position.z).unwrap_or(person.position.z);
            assert!((person.position.z - before).abs() < 0.25, "{person:?} jumped from {before}");
        }
    });
    assert_eq!(arrivals.len(), 18);
}

#[test]
fn a_wheelchair_with_only_stairs_and_stairs_that_lead_nowhere_are_refused_by_name() {
    let mut plan = halls(1, &[(ConnectorKind::Stairs, 3.0, 2.0)]);
    let fields = r#"sources: [(from: "west", to: "east", count: 1, mix: {"wheelchair": 1})]"#;
    let refusal = try_to_play(&plan, fields).err().unwrap().to_string();
    assert!(refusal.contains("\"east\" cannot be reached from it without steps"), "{refusal}");

    plan.add(Connector::new(
        ConnectorKind::Stairs,
        [dvec2(10.0, 8.0), dvec2(14.0, 8.0)],
        1.0,
        [0, 1],
    ));
    let refusal = try_to_play(&plan, "").err().unwrap().to_string();
    assert!(refusal.ends_with("its end on level 1 meets no walkable ground"), "{refusal}");
}

#[test]
fn a_flight_with_an_impossible_slope_is_refused_by_name() {
    let start = |kind, level, storey_height| {
        let mut plan = halls(level, &[(kind, 6.0, 2.0)]);
        plan.settings.storey_height = storey_height;
        try_to_play(&plan, "people: 0").map(drop).map_err(|fault| fault.to_string())
    };
    // Each flight is 6 m long.
    let refusal = start(ConnectorKind::Stairs, -5, 4.0).unwrap_err();
    assert!(
        refusal.contains("\"stairs 0\": a rise of 20.0 m in 6.0 m is a slope of 73"),
        "{refusal}"
    );
    assert!(start(ConnectorKind::ESCALATOR, 2, 4.0).unwrap_err().contains("slope of 53 degrees"));
    assert_eq!(start(ConnectorKind::Stairs, 2, 4.0), Ok(()));
    assert_eq!(start(ConnectorKind::ESCALATOR, 2, 2.0), Ok(()));
    assert_eq!(start(ConnectorKind::LIFT, 9, 4.0), Ok(()));
}

#[test]
fn people_climb_to_the_stated_elevation_of_a_level() {
    let mut plan = halls(1, &[(ConnectorKind::Stairs, 6.0, 2.0)]);
    plan.settings.elevations.insert(1, 2.7);
    let (mut simulation, mut highest) =
        (play(&plan, r#"sources: [(from: "west", to: "east", count: 1)]"#), 0.0_f64);
    watch(&mut simulation, 90.0, |_, people| {
        highest = people.iter().map(|it| it.position.z).fold(highest, f64::max);
    });
    assert!((highest - 2.7).abs() < 1e-3, "{highest}");
}
