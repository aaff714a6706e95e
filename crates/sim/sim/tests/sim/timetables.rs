//! Buses that keep a timetable, and trains that deliver people.

use std::path::Path;

use flaneur_plan::Plan;

use crate::{play, run_until};

fn street_with(elements: &str) -> Plan {
    let street = "1: Road(class: Tertiary, points: [(-300, 0), (300, 0)])";
    Plan::from_ron(
        &format!("(version: 1, elements: {{{street}, {elements}}})"),
        Path::new("test.ron"),
    )
    .unwrap()
}

#[test]
fn buses_set_out_on_time_across_midnight_and_wait_at_a_stop_when_early() {
    let plan = street_with(
        "2: TransitLine(mode: Bus, points: [(-300, 0), (300, 0)], stops: [(0, -5)],
            departures: [60, 86280, 43200], timing_points: [((0, -5), 65)])",
    );
    let mut simulation = play(&plan, r#"start: "23:55", people: 0, transit: true"#);
    let mut times = std::collections::BTreeMap::new();
    while simulation.time() < 900.0 {
        simulation.tick();
        for bus in simulation.vehicles() {
            let [_, last_call] = times.entry(bus.id).or_insert([simulation.time(); 2]);
            *last_call = if bus.is_calling { simulation.time() } else { *last_call };
        }
    }
    assert_eq!((times.len(), simulation.summary().calls), (2, 2));
    for ([entered, left_stop], due) in times.into_values().zip([180.0, 360.0]) {
        assert!(
            (entered - due).abs() < 0.5 && (left_stop - due - 65.0).abs() < 1.0,
            "{entered}, {left_stop}"
        );
    }
}

#[test]
fn a_train_delivers_its_passengers_on_the_platform_or_else_at_the_entrance() {
    let platform = |y: f64| {
        let outline = [(-60.0, y), (60.0, y), (60.0, y + 6.0), (-60.0, y + 6.0)];
        let level = if y > 10.0 { -1 } else { 0 };
        format!(
            "2: Area(kind: Platform, level: {level}, outline: (outer: {outline:?})),
            3: TrainStop(at: (0, {}), arrivals: [43260], passengers: 80),
            4: Object(kind: SubwayEntrance, at: (150, 9))",
            y + 3.0
        )
    };
    for (y, middle, reach) in [(6.0, 0.0, 62.0), (20.0, 150.0, 8.0)] {
        let mut simulation = play(&street_with(&platform(y)), "people: 1");
        run_until(&mut simulation, 59.0);
        assert_eq!(simulation.summary().alighted, 0);
        let before: Vec<u32> = simulation.people().map(|it| it.id).collect();
        run_until(&mut simulation, 61.0);
        assert_eq!(simulation.summary().alighted, 80);
        let new: Vec<_> = simulation.people().filter(|it| !before.contains(&it.id)).collect();
        assert!(
            !new.is_empty() && new.iter().all(|it| (it.position.x - middle).abs() < reach),
            "{new:?}"
        );
    }
}

/// The second and the position of each call in the first `seconds` after noon.
fn calls(plan: &Plan, seconds: f64) -> Vec<(f64, glam::DVec3)> {
    let (mut simulation, mut calls) = (play(plan, "people: 0, transit: true"), Vec::new());
    while simulation.time() < seconds {
        simulation.tick();
        if simulation.summary().calls > calls.len() as u64 {
            let bus = simulation.vehicles().find(|it| it.is_calling).unwrap();
            calls.push((simulation.time(), bus.sections[0].position));
        }
    }
    calls
}

#[test]
fn a_line_that_the_map_breaks_serves_the_stops_of_each_part_on_time() {
    let plan = street_with(
        "2: Road(class: Tertiary, points: [(500, 0), (900, 0)]),
        3: TransitLine(mode: Bus, points: [(-300, 0), (0, 0), (300, 0), (500, 0), (700, 0), (900, 0)],
            stops: [(0, -5), (700, -5)], departures: [43210],
            timing_points: [((0, -5), 50), ((700, -5), 200)])",
    );
    let [first, second] = calls(&plan, 300.0)[..] else { panic!("two stops, so two calls") };
    assert!(first.1.x.abs() < 15.0 && (second.1.x - 700.0).abs() < 15.0, "{first:?} {second:?}");
    // It is due there 210 s after noon, and may come early by as much as it would wait.
    assert!((165.0..=210.0).contains(&second.0), "{second:?}");
}

#[test]
fn a_line_that_comes_round_again_calls_again() {
    let plan = street_with(
        "2: Road(class: Tertiary, points: [(100, 0), (100, 150), (-100, 150), (-100, 0)]),
        3: TransitLine(mode: Bus, stops: [(0, -5)], departures: [43210], points: [(-300, 0), (0, 0),
            (100, 75), (0, 150), (-100, 75), (0, 0), (300, 0)])",
    );
    let calls = calls(&plan, 300.0);
    assert!(calls.len() == 2 && calls.iter().all(|it| it.1.x.abs() < 15.0), "{calls:?}");
}
