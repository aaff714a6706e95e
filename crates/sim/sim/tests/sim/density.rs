//! Queues and jams pack no tighter than recorded calm crowds, and still clear.

use flaneur_plan::{Connector, ConnectorKind, Plan};
use flaneur_sim::Person;
use glam::dvec2;

use crate::{floors, name, play, watch};

/// The most people within 1 m of anyone, in persons/m².
fn peak_density(people: &[Person]) -> f64 {
    let near =
        |one: &Person| people.iter().filter(|it| it.position.distance(one.position) <= 1.0).count();
    people.iter().map(near).max().unwrap_or(0) as f64 / std::f64::consts::PI
}

/// The peak density of a run, and how many people arrive within `seconds`.
fn run(plan: &Plan, fields: &str, seconds: f64) -> (f64, usize) {
    let mut peak = 0.0_f64;
    let arrivals = watch(&mut play(plan, fields), seconds, |time, people| {
        if time % 5.0 == 0.0 {
            peak = peak.max(peak_density(people));
        }
    });
    (peak, arrivals.len())
}

#[test]
fn a_long_queue_at_a_narrow_door_stays_under_seven_people_a_square_metre() {
    let mut plan = floors(&[([0.0, 0.0, 20.0, 20.0], 0), ([20.0, 9.6, 24.0, 10.4], 0)]);
    name(&mut plan, "out", [23.0, 9.6, 24.0, 10.4], 0);
    let fields = r#"places: {"room": (outline: [(0, 0), (20, 0), (20, 20), (0, 20)])},
        sources: [(from: "room", count: 600)]"#;
    let (peak, arrived) = run(&plan, fields, 500.0);
    assert!((4.0..=7.0).contains(&peak) && arrived == 600, "{peak} persons/m², {arrived} arrived");
}

#[test]
fn two_crowds_pass_each_other_in_a_passage_without_a_crush() {
    let mut plan = floors(&[
        ([0.0, 0.0, 20.0, 20.0], 0),
        ([20.0, 8.0, 40.0, 11.0], 0),
        ([40.0, 0.0, 60.0, 20.0], 0),
    ]);
    name(&mut plan, "west", [0.0, 0.0, 1.0, 20.0], 0);
    name(&mut plan, "east", [59.0, 0.0, 60.0, 20.0], 0);
    let fields = r#"places: {"a": (outline: [(2, 0), (19, 0), (19, 20), (2, 20)]),
            "b": (outline: [(41, 0), (58, 0), (58, 20), (41, 20)])},
        sources: [(from: "a", to: "east", count: 500), (from: "b", to: "west", count: 500)]"#;
    // At half of Weidmann's peak flow, a width of 3 m passes them all in 545 s.
    let (peak, arrived) = run(&plan, fields, 600.0);
    assert!(peak <= 7.0 && arrived == 1000, "{peak} persons/m², {arrived} arrived");
}

#[test]
fn a_queue_pushes_nobody_onto_closed_stairs() {
    let mut plan = floors(&[
        ([0.0, 0.0, 12.0, 12.0], 0),
        ([12.0, 5.0, 16.0, 5.8], 0),
        ([19.0, 0.0, 24.0, 12.0], 1),
    ]);
    name(&mut plan, "out", [15.0, 5.0, 16.0, 5.8], 0);
    let mut stairs =
        Connector::new(ConnectorKind::Stairs, [dvec2(12.0, 7.0), dvec2(19.0, 7.0)], 2.0, [0, 1]);
    stairs.name = Some("stairs".to_owned());
    plan.add(stairs);
    let fields = r#"places: {"room": (outline: [(0, 0), (12, 0), (12, 12), (0, 12)])},
        sources: [(from: "room", count: 300)], events: [(at: 0, close: "stairs")]"#;
    let arrivals = watch(&mut play(&plan, fields), 400.0, |time, people| {
        assert!(people.iter().all(|it| it.position.z == 0.0), "at {time} s");
    });
    assert_eq!(arrivals.len(), 300);
}
