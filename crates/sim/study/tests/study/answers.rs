//! Figures, pages and comparisons.

use std::sync::Arc;

use flaneur_city::City;
use flaneur_plan::{PlanSource, SourceKind};
use flaneur_sim::{Options, Scenario};
use flaneur_study::{Comparison, Difference, LevelOfService, Run};

use crate::{build, data};

/// A scenario on the corridor of 40 m by 2 m.
fn corridor(fields: &str) -> (Arc<City>, Options) {
    let text = format!(
        r#"(city: "corridor.geojson", places: {{
            "start": (at: (0, 1)), "middle": (outline: [(18, 0), (22, 0), (22, 2), (18, 2)]),
            "=<b>\"x\"": (at: (40, 1))}}, {fields})"#
    );
    let scenario = Scenario::from_text(&text, &data("rimea/test.ron")).unwrap().with(&[]).unwrap();
    (build(&scenario).unwrap(), Options::of(scenario))
}

fn finished((city, options): (Arc<City>, Options)) -> Run {
    let mut run = Run::measured(city, &options).unwrap();
    run.finish();
    run
}

const STREAM: &str = r#"sources: [(from: "start", to: "end", count: 100, rate: 0.5, speed: 1.25)],
    lines: [(name: "half way", left: (20, 2), right: (20, 0))], areas: ["middle"]"#;

#[test]
fn a_steady_stream_has_the_figures_that_its_rate_and_speed_give() {
    let figures = finished(corridor(STREAM)).figures();
    let expected = [
        ("lines.half way.forward", 100.0, 0.0),
        ("lines.half way.backward", 0.0, 0.0),
        ("lines.half way.flow", 0.5, 0.01),
        ("areas.middle.speed", 1.25, 0.01),
        ("areas.middle.density", 0.5 / 1.25 / 2.0, 0.01),
        ("exits.end.people", 100.0, 0.0),
        ("walked_m.mean", 39.9, 0.3),
        ("travel_s.mean", 32.5, 0.4),
        ("waiting_s.max", 0.0, 0.0),
        ("clearance_s.p50", 98.0 + 32.5, 0.5),
        ("clearance_s.all", 198.0 + 32.5, 0.5),
    ];
    for (name, value, tolerance) in expected {
        assert!(
            (figures.get(name).unwrap() - value).abs() <= tolerance,
            "{name}: {:?}",
            figures.get(name)
        );
    }
}

#[test]
fn an_evacuation_has_each_door_and_exit_beside_the_hand_calculation() {
    let scenario = Scenario::load(&data("rimea/door-flow.ron"), &[]).unwrap();
    let run = finished((build(&scenario).unwrap(), Options::of(scenario)));
    let (figures, report) = (run.figures(), run.report().unwrap());
    for (line, door, width) in [("80 cm", "(0, 5)", 0.8), ("120 cm", "(0, 29)", 1.2)] {
        let of_door = |part| figures.get(&format!("passages.doorway at {door}.{part}")).unwrap();
        let at_line = figures.get(&format!("lines.{line}.flow")).unwrap();
        assert_eq!(of_door("people"), 200.0);
        assert!((of_door("flow") / at_line - 1.0).abs() < 0.03);
        assert!((of_door("design_flow") - 1.3 * (width - 0.3)).abs() < 0.002);
        assert!(
            report.contains(&format!("<td>doorway at {door}</td><td>{width:.2}</td><td>200</td>"))
        );
    }
}

#[test]
fn a_clearance_time_that_was_not_reached_is_left_out() {
    let figures = finished(corridor(&format!("seconds: 150, {STREAM}"))).figures();
    assert!(figures.get("clearance_s.p50").is_some() && figures.get("clearance_s.p90").is_none());
}

#[test]
fn levels_of_service_change_at_fruins_densities() {
    use LevelOfService::*;
    assert_eq!([0.3, 0.31, 0.5, 1.0, 2.14, 2.15].map(LevelOfService::at), [A, B, C, D, E, F]);
}

#[test]
fn names_stay_text_in_the_page_and_in_tables_and_the_page_needs_no_other_file() {
    let run = finished(corridor(
        r#"name: "<script>", sources: [(from: "start", to: "=<b>\"x\"", count: 3)]"#,
    ));
    let page = run.report().unwrap();
    assert!(
        page.contains("=&lt;b&gt;&quot;x&quot;")
            && page.contains("<h1>&lt;script&gt;</h1>")
            && page.matches("<script").count() == 1
            && !page.contains("http")
    );
    assert!(
        page.contains("estimated from the map") && page.contains("Crush pressure is not modelled")
    );
    let trips = String::from_utf8(run.trips_csv().unwrap()).unwrap();
    assert_eq!(trips.matches(r#",start,"'=<b>""x""",adult,"#).count(), 3, "{trips}");
}

#[test]
fn a_resumed_run_writes_the_same_page() {
    let (city, options) = corridor(STREAM);
    let mut first_part = Run::measured(city.clone(), &options).unwrap();
    (0..777).for_each(|_| first_part.tick());
    let new = Run::measured(city.clone(), &options).unwrap();
    let mut resumed = new.resume(&first_part.save()).unwrap();
    resumed.finish();
    assert!(!resumed.is_walked_again());
    assert!(resumed.report() == finished((city, options)).report());
}

#[test]
fn a_run_that_another_version_saved_is_walked_again_to_the_same_page() {
    let (city, mut options) = corridor(STREAM);
    let new = |options: &Options| Run::measured(city.clone(), options).unwrap();
    let front = b"Flaneur run\n\x01\0\0\0".to_vec();
    let heading = (new(&options).simulation().digest_of_inputs(), 777_u64, true);
    let mut saved = postcard::to_extend(&(heading, "its state", "its measures"), front).unwrap();
    saved.extend(xxhash_rust::xxh3::xxh3_64(&saved).to_le_bytes());

    let mut resumed = new(&options).resume(&saved).unwrap();
    assert!(resumed.is_walked_again() && (resumed.simulation().time() - 77.7).abs() < 1e-6);
    resumed.finish();
    assert!(resumed.report() == finished((city.clone(), options.clone())).report());
    options.seed += 1;
    assert!(matches!(new(&options).resume(&saved), Err(flaneur_sim::Error::OtherCheckpoint)));
}

/// The corridor as a version of the importer makes it from a source. Each gives another kerb radius.
fn imported(kind: SourceKind, digest: u128, version: f64, seed: u64) -> Run {
    let (city, mut options) = corridor(STREAM);
    let mut plan = city.plan().clone();
    (plan.settings.kerb_radius, options.seed) = (version, seed);
    plan.set_source(PlanSource { kind, digest });
    Run::new(flaneur_sim::Simulation::new(Arc::new(City::build(&plan).unwrap()), &options).unwrap())
}

#[test]
fn a_run_of_a_map_outlasts_the_importer_but_not_the_map_or_the_seed() {
    let mut first = imported(SourceKind::Map, 7, 1.0, 1);
    (0..30).for_each(|_| first.tick());
    let resume = |digest, seed| imported(SourceKind::Map, digest, 2.0, seed).resume(&first.save());
    let resumed = resume(7, 1).unwrap();
    assert!(resumed.is_walked_again() && !resumed.is_unverified());
    assert_eq!(resumed.simulation().time(), first.simulation().time());
    assert!(resume(8, 1).is_err() && resume(7, 2).is_err());
}

#[test]
fn a_run_that_names_no_source_goes_on_unverified_only_in_a_city_that_is_made_anew() {
    let heading = (imported(SourceKind::Map, 7, 1.0, 1).simulation().digest_of_inputs(), 30_u64);
    let front = b"Flaneur run\n\x01\0\0\0".to_vec();
    let mut saved = postcard::to_extend(&(heading, false, "its state", 0_u8), front).unwrap();
    saved.extend(xxhash_rust::xxh3::xxh3_64(&saved).to_le_bytes());
    let resume = |kind, version| imported(kind, 7, version, 1).resume(&saved);
    assert!(!resume(SourceKind::Map, 1.0).unwrap().is_unverified());
    for kind in [SourceKind::Map, SourceKind::BuiltIn] {
        let resumed = resume(kind, 2.0).unwrap();
        assert!(resumed.is_unverified() && (resumed.simulation().time() - 3.0).abs() < 1e-6);
    }
    assert!(resume(SourceKind::FloorScene, 2.0).is_err());
    let (city, options) = corridor(STREAM);
    assert!(Run::measured(city, &options).unwrap().resume(&saved).is_err());
}

fn compare(sides: [(Arc<City>, Options); 2]) -> impl Fn(&str) -> Difference {
    let differences = Comparison::run(sides, &[1, 2, 3], 300.0, &|| {}).unwrap().differences();
    move |name| differences.iter().find(|it| it.figure == name).unwrap().clone()
}

#[test]
fn a_city_does_not_differ_from_itself() {
    let difference = compare([corridor(STREAM), corridor(STREAM)]);
    assert_eq!(difference("paired.travel_s").change.interval, Some([0.0; 2]));
    assert_eq!(difference("paired.trips").after, 100.0);
}

#[test]
fn trips_that_lose_their_way_are_counted() {
    let (city, options) = corridor(STREAM);
    let mut plan = city.plan().clone();
    let wall = flaneur_geom::Polygon::rectangle(glam::dvec2(30.0, -1.0), glam::dvec2(31.0, 3.0));
    plan.add(flaneur_plan::Area::new(flaneur_plan::AreaKind::Obstacle, wall));
    let difference =
        compare([(city, options.clone()), (Arc::new(City::build(&plan).unwrap()), options)]);
    assert_eq!(difference("paired.made_impossible").after, 100.0);
}

#[test]
fn zebras_in_place_of_lights_shorten_the_same_trips() {
    let before =
        Scenario::load(&data("scenarios/high-street.ron"), &["seconds=400".to_owned()]).unwrap();
    let after = before.on_city(&data("scenarios/high-street-after.ron"));
    let difference = compare([before, after].map(|it| (build(&it).unwrap(), Options::of(it))));
    let change = difference("paired.travel_s").change;
    assert!(
        change.mean < 0.0 && change.is_clear() && difference("paired.trips").after > 100.0,
        "{change:?}"
    );
    assert_eq!(difference("paired.made_impossible").after, 0.0);
}

#[test]
fn a_counting_line_that_nobody_could_cross_is_refused() {
    let start = |line: &str| {
        let (city, options) = corridor(&format!(
            r#"sources: [(from: "middle", count: 1)], lines: [(name: "gate", {line})]"#
        ));
        Run::measured(city, &options).map(drop).map_err(|fault| fault.to_string())
    };
    assert_eq!(start("left: (30, 9000), right: (30, -9000)"), Ok(()));
    for line in ["left: (30, 9), right: (30, 3)", "left: (30, 2), right: (30, 0), level: 1"] {
        assert!(start(line).unwrap_err().starts_with("line \"gate\": it crosses no walkable"));
    }
}
