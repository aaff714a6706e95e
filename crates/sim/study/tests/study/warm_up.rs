//! A warm-up, which no figure includes.

use std::sync::Arc;

use flaneur_city::City;
use flaneur_plan::Plan;
use flaneur_sim::{Error, Options, Scenario};
use flaneur_study::Run;

use crate::data;

/// A run on one street, where slow people and cars pass in the first 300 s, and fewer, quick ones
/// from 400 s on.
fn start(fields: &str) -> Result<Run, Error> {
    let plan = r#"(version: 1, elements: {1: Road(name: "Main", class: Tertiary, points: [(-50, 0), (50, 0)])})"#;
    let city = City::build(&Plan::from_ron(plan, &data("test.ron")).unwrap()).unwrap();
    let text = format!(
        r#"(city: "demo", {fields},
        places: {{"a": (at: (-49, -4.5)), "b": (at: (49, -4.5))}},
        sources: [(from: "a", to: "b", count: 40, rate: 0.5, speed: 0.6),
            (from: "a", to: "b", count: 10, at: 400, rate: 0.2, speed: 1.5)],
        traffic: [(from: "a", to: "b", hourly: 600, until: 300)],
        lines: [(name: "middle", left: (0, 10), right: (0, -10))])"#
    );
    let scenario = Scenario::from_text(&text, &data("test.ron")).unwrap().with(&[]).unwrap();
    Run::measured(Arc::new(city), &Options::of(scenario))
}

#[test]
fn what_happens_during_the_warm_up_is_in_no_figure_or_layer() {
    let mut run = start("seconds: 750, warm_up: 390").unwrap();
    run.finish();
    let figures = run.figures();
    let counts = ["people.spawned", "people.arrived", "trips.measured", "lines.middle.forward"];
    assert_eq!(counts.map(|it| figures.get(it)), [Some(10.0); 4]);
    assert!(figures.get("travel_s.max").unwrap() < 98.0 / 1.5 + 5.0);
    assert!(run.simulation().summary().vehicles.arrived > 20);
    assert_eq!(
        [figures.get("vehicles.arrived"), figures.get("streets.Main.hourly")],
        [Some(0.0), None]
    );
    // Ten people in a tenth of an hour.
    let hourly =
        run.footfall().unwrap()["features"][0]["properties"]["people_per_hour"].as_f64().unwrap();
    assert!((hourly - 100.0).abs() < 6.0, "{hourly}");
}

#[test]
fn a_run_that_is_saved_during_its_warm_up_ends_like_an_unbroken_one() {
    let [mut whole, mut half, fresh] =
        [(); 3].map(|()| start("seconds: 500, warm_up: 100").unwrap());
    (0..500).for_each(|_| half.tick());
    let mut resumed = fresh.resume(&half.save()).unwrap();
    [&mut whole, &mut resumed].into_iter().for_each(Run::finish);
    assert_eq!(resumed.figures(), whole.figures());
}

#[test]
fn a_warm_up_that_takes_the_whole_run_is_refused() {
    assert!(start("seconds: 60, warm_up: 60").err().unwrap().to_string().contains("warm_up"));
}
