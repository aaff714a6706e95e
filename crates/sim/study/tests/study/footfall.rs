//! The GIS layer of people and vehicles on each link.

use std::sync::Arc;

use flaneur_city::City;
use flaneur_plan::Plan;
use flaneur_sim::{Options, Scenario};
use flaneur_study::{Comparison, Run};
use serde_json::Value;

use crate::data;
use crate::streets::{FLOW, bypassed};

/// The values of a property on the links that have a name, from the least.
fn values(layer: &Value, name: &str, property: &str) -> Vec<f64> {
    let all = layer["features"].as_array().unwrap().iter().map(|it| &it["properties"]);
    let named = all.filter(|it| it["name"] == name);
    let mut values: Vec<f64> = named.map(|it| it[property].as_f64().unwrap()).collect();
    values.sort_by(f64::total_cmp);
    values
}

#[test]
fn a_link_has_the_flow_and_density_of_those_who_walk_along_it_at_any_bearing() {
    for degrees in [0.0_f64, 20.0, 67.0, 115.0] {
        let at =
            |x: f64, y: f64| glam::DVec2::from_angle(degrees.to_radians()).rotate((x, y).into());
        let line = |a: glam::DVec2, b: glam::DVec2| {
            format!("points: [({}, {}), ({}, {})]", a.x, a.y, b.x, b.y)
        };
        let plan = format!(
            r#"(version: 1, settings: (origin: (lon: 5, lat: 45)), elements: {{
            1: Road(name: "Main", class: Tertiary, lanes: [(kind: Car, width: 3, direction: Forward)], {}),
            2: Road(class: Footway, lanes: [(kind: Sidewalk, width: 2)], {}),
            3: Road(name: "Across", class: Footway, {})}})"#,
            line(at(-100.0, -4.0), at(100.0, -4.0)),
            line(at(-100.0, 0.0), at(100.0, 0.0)),
            line(at(0.0, 0.0), at(0.0, 60.0)),
        );
        let city = City::build(&Plan::from_ron(&plan, &data("test.ron")).unwrap()).unwrap();
        let [from, to] =
            [-99.5, 99.5].map(|x| at(x, 0.0)).map(|it| format!("(at: ({}, {}))", it.x, it.y));
        let text = format!(
            r#"(city: "demo", seconds: 900, places: {{"a": {from}, "b": {to}}},
            sources: [(from: "a", to: "b", count: 50, rate: 0.1, speed: 1.25)])"#
        );
        let scenario = Scenario::from_text(&text, &data("test.ron")).unwrap().with(&[]).unwrap();
        let mut run = Run::measured(Arc::new(city), &Options::of(scenario)).unwrap();
        run.finish();
        let layer = run.footfall().unwrap();

        // The sidewalk's two links take the street's name. 200 people an hour at 1.25 m/s on 2 m
        // are 0.0222 persons/m².
        let (flows, densities) =
            (values(&layer, "Main", "people_per_hour"), values(&layer, "Main", "density"));
        assert!(flows.len() == 3 && flows[0] < 5.0, "{degrees}: {flows:?}");
        assert!(flows[1..].iter().all(|it| (it - 200.0).abs() < 10.0), "{degrees}: {flows:?}");
        assert!(
            densities[1..].iter().all(|it| (it - 0.0222).abs() < 0.002),
            "{degrees}: {densities:?}"
        );
        assert!(values(&layer, "Across", "people_per_hour")[0] < 2.0);
        let start = &layer["features"][0]["geometry"]["coordinates"][0];
        assert!((start[0].as_f64().unwrap() - 5.0).abs() < 0.002, "{start}");

        let trips = String::from_utf8(run.trips_csv().unwrap()).unwrap();
        let mut rows = trips.lines().map(|row| row.split(',').collect::<Vec<_>>());
        let (headings, first) = (rows.next().unwrap(), rows.next().unwrap());
        let cell = |name| {
            first[headings.iter().position(|&it| it == name).unwrap()].parse::<f64>().unwrap()
        };
        assert!(at(-99.5, 0.0).distance((cell("from_x"), cell("from_y")).into()) < 3.0);
        assert!(at(99.5, 0.0).distance((cell("to_x"), cell("to_y")).into()) < 3.0);
        assert!((cell("to_lat") - 45.0).abs() < 0.001);
    }
}

#[test]
fn a_comparisons_layer_shows_where_the_traffic_went() {
    let closure = r#"events: [(at: 0, close: "Middle")]"#;
    let sides = [bypassed(FLOW), bypassed(&format!("{FLOW}, {closure}"))];
    let layer = Comparison::run(sides, &[1, 2], 600.0, &|| {}).unwrap().footfall();
    let [lost, gained] =
        ["Middle", "Round"].map(|name| values(&layer, name, "vehicles_per_hour_change")[0]);
    assert!(lost < -250.0 && (gained / lost + 1.0).abs() < 0.1, "{lost} and {gained}");
    assert_eq!(values(&layer, "Middle", "vehicles_per_hour_after"), [0.0]);
    assert!(layer["crs"]["properties"]["name"].as_str().unwrap().starts_with("LOCAL_CS"));
}
