//! Fitting the daily demand to counts, and reading their table.

use std::collections::BTreeSet;
use std::sync::Arc;

use flaneur_city::City;
use flaneur_plan::{FileError, Plan};
use flaneur_sim::scenario::Count;
use flaneur_sim::{Options, Scenario, Simulation};
use flaneur_study::{Calibrated, Run};
use glam::dvec2;

use crate::data;

/// A street from -400 to 400 with houses along it, and a pond.
fn city() -> Arc<City> {
    let house = |n: u8| {
        let x = -400.0 + 16.0 * f64::from(n);
        let outline = [(x, 8.0), (x + 12.0, 8.0), (x + 12.0, 18.0), (x, 18.0)];
        format!(
            "{}: Building(function: House, height: 6.4, outline: (outer: {outline:?})),",
            n + 10
        )
    };
    let houses: String = (0..50).map(house).collect();
    let plan = format!(
        "(version: 1, elements: {{{houses} 1: Road(class: Tertiary, points: [(-400, 0), (400, 0)]),
        2: Area(kind: Water, outline: (outer: [(0, -100), (80, -100), (80, -40), (0, -40)]))}})"
    );
    Arc::new(City::build(&Plan::from_ron(&plan, &data("test.ron")).unwrap()).unwrap())
}

fn with_file<T>(text: &str, read: impl FnOnce(&std::path::Path) -> T) -> T {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("counts.csv"), text).unwrap();
    read(&folder.path().join("counts.csv"))
}

fn fit(fields: &str, counts: &str) -> Result<Calibrated, FileError> {
    let scenario =
        Scenario::from_text(&format!("(city: \"demo\", {fields})"), &data("test.ron")).unwrap();
    with_file(counts, |path| Calibrated::fit(city(), &Options::of(scenario), path))
}

/// The options of the fitted scenario as it is read back from its text, with some overrides.
fn options(calibrated: &Calibrated, overrides: &[&str]) -> Options {
    let stored = Scenario::from_text(&calibrated.scenario().to_ron(), &data("test.ron")).unwrap();
    Options::of(
        stored.with(&overrides.iter().map(|&it| it.to_owned()).collect::<Vec<_>>()).unwrap(),
    )
}

#[track_caller]
fn assert_close(found: f64, expected: f64) {
    assert!((found / expected - 1.0).abs() < 0.2, "{found} is not {expected}");
}

#[test]
fn a_run_of_the_fitted_scenario_meets_the_counts_of_the_hour_that_it_starts_in() {
    let counts = "name,x,y,start,end,count\n<West>,-250,4,08:00,09:00,1500\nEast,250,4,08:00,09:00,600\n\
        <West>,-250,4,17:00,17:30,300\nEast,250,4,17:00,17:30,600";
    let calibrated = fit("", counts).unwrap();
    assert!(
        calibrated.report().contains("&lt;West&gt;") && !calibrated.report().contains("<West>")
    );
    for (start, expected) in [("start=08:00", [750.0, 300.0]), ("start=17:00", [300.0, 600.0])] {
        let mut simulation = Simulation::new(city(), &options(&calibrated, &[start])).unwrap();
        let mut seen = [BTreeSet::new(), BTreeSet::new()];
        while simulation.time() < 1800.0 {
            simulation.tick();
            for (seen, x) in seen.iter_mut().zip([-250.0, 250.0]) {
                let near = simulation
                    .people()
                    .filter(|it| it.position.truncate().distance(dvec2(x, 4.0)) < 15.0);
                seen.extend(near.map(|it| it.id));
            }
        }
        seen.iter().zip(expected).for_each(|(seen, count)| assert_close(seen.len() as f64, count));
    }
}

#[test]
fn the_people_of_a_source_are_a_part_of_the_count_at_a_screenline() {
    let fields = r#"seconds: 1800, places: {"a": (at: (-30, 5)), "b": (at: (30, 5))},
        sources: [(from: "a", to: "b", count: 340, rate: 0.2)],
        lines: [(name: "middle", left: (0, 15), right: (0, -15))]"#;
    let counts = "name,x,y,x2,y2,direction,start,end,count\n\
        Middle,0,15,0,-15,E,12:00,12:30,640\nMiddle,0,15,0,-15,westbound,12:00,12:30,300";
    let mut run = Run::measured(city(), &options(&fit(fields, counts).unwrap(), &[])).unwrap();
    run.finish();
    assert_close(run.figures().get("lines.middle.forward").unwrap(), 640.0);
    assert_close(run.figures().get("lines.middle.backward").unwrap(), 300.0);
}

#[test]
fn vehicles_are_fitted_like_people() {
    let counts = "name,x,y,mode,start,end,count\nMiddle,0,0,vehicles,08:00,09:00,600\nMiddle,0,0,vehicles,22:00,23:00,240";
    let calibrated = fit(r#"fleet: {"car": 1}"#, counts).unwrap();
    for (start, expected) in [("start=08:00", 600.0), ("start=22:00", 240.0)] {
        let mut simulation = Simulation::new(city(), &options(&calibrated, &[start])).unwrap();
        let mut seen = BTreeSet::new();
        while simulation.time() < 3600.0 {
            simulation.tick();
            seen.extend(
                simulation
                    .vehicles()
                    .filter(|it| it.sections[0].position.length() < 15.0)
                    .map(|it| it.id),
            );
        }
        assert_close(seen.len() as f64, expected);
        assert_eq!(simulation.summary().people.spawned, 0);
    }
}

#[test]
fn a_count_where_nobody_can_pass_is_refused_by_its_name_and_line() {
    for (row, cause) in [
        ("Pond,40,-70,people", "no walkable ground"),
        ("Pond,4000,0,people", "outside the city"),
        ("Pond,-200,-30,vehicles", "no road"),
    ] {
        let counts =
            format!("name,x,y,mode,start,end,count\nFine,0,4,,8:00,9:00,5\n{row},8:00,9:00,5");
        let error = fit("", &counts).err().unwrap().to_string();
        assert!(
            ["counts.csv", "line 3", "\"Pond\"", cause].iter().all(|it| error.contains(it)),
            "{error}"
        );
    }
}

#[test]
fn a_direction_along_its_screenline_is_refused() {
    let counts = "name,x,y,x2,y2,direction,start,end,count\nMiddle,0,15,0,-15,N,12:00,12:30,640";
    assert!(fit("", counts).err().unwrap().to_string().contains("along its screenline"));
}

#[test]
fn a_table_of_counts_reads_the_same_however_it_was_saved() {
    let read = |text: &str| {
        let summary = |it: Count| (it.name, it.at, it.period, it.count);
        with_file(text, Count::read_all).map(|all| all.into_iter().map(summary).collect::<Vec<_>>())
    };
    let clean = read("name,lon,lat,start,end,count\nA,5.5,45.25,23:00,00:00,1200\n").unwrap();
    assert_eq!(clean[0].2, [23.0 * 3600.0, 24.0 * 3600.0]);
    for messy in [
        "\u{feff}Survey of May\r\n\r\nSite;Latitude;Longitude;From time;Until;Volume;Notes\r\nA;45,25;5,5;11:00 PM;24:00;1 200;rain\r\n",
        "name,lon,lat,start,end,count\nB,5,45,08:00,09:00,\nA,5.5,45.25,23:00,0:00,1200\nTotal,,,,,1200",
    ] {
        assert_eq!(read(messy).unwrap(), clean, "{messy}");
    }
    for (faulty, cause) in [
        ("name,lon,lat,start,count\nA,5,45,08:00,7", "\"end\" is missing"),
        ("name,lon,lat,start,end,count\nA,5,45,08:00,09:00,1,200", "more cells"),
        ("name,lon,lat,start,end,count\nA,5,45,8,9,7", "not a time of day"),
        ("name,lon,lat,start,end,count\nA,5,95,08:00,09:00,7", "lat is 95"),
        ("name,lon,lat,start,end,count,direction\nA,5,45,08:00,09:00,7,inbound", "direction"),
    ] {
        let error = read(faulty).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}
