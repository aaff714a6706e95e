use serde_json::json;

use crate::{Folder, example};

const SCENARIO: &str = r#"(city: "corridor.geojson", places: {"start": (outline: [(0, 0), (9, 0), (9, 2), (0, 2)])},
    sources: [(from: "start", count: 12)])"#;

pub fn with_scenario() -> Folder {
    let folder = Folder::new();
    folder.take(&example("rimea/corridor.geojson"));
    folder.write("walk.ron", SCENARIO);
    folder
}

#[test]
fn a_run_that_is_saved_and_resumed_writes_what_an_unbroken_one_does() {
    let folder = with_scenario();
    let unbroken = folder.json("run walk.ron --report a.html --figures a.csv --trips a-trips.csv");
    folder.json("run walk.ron --seconds 12.3 --save half.run");
    let resumed = folder
        .json("run walk.ron --resume half.run --report b.html --figures b.csv --trips b-trips.csv");
    assert_eq!((&resumed, &unbroken["figures"]["exits.end.people"]), (&unbroken, &12.0.into()));
    for ending in [".html", ".csv", "-trips.csv"] {
        assert!(
            folder.read(&format!("a{ending}")) == folder.read(&format!("b{ending}")),
            "{ending}"
        );
    }
    assert!(
        folder
            .error("run walk.ron --resume half.run --seed 9")
            .contains("half.run: this run was saved with another")
    );
}

#[test]
fn a_failed_run_names_the_cause_and_leaves_its_inputs_and_old_outputs() {
    let folder = with_scenario();
    folder.write("old.html", "old");
    assert!(
        folder
            .error("run walk.ron --set sources.0.to=nowhere --report old.html")
            .contains("\"nowhere\"")
    );
    assert!(
        folder.error("run walk.ron --save corridor.geojson").contains("would replace the input")
    );
    assert!(folder.error("run walk.ron --figures a.xlsx").contains("must end in .json or .csv"));
    assert_eq!(folder.read("old.html"), b"old");
}

#[test]
fn compare_sweep_and_verify_take_a_scenario() {
    let folder = with_scenario();
    let compared = folder
        .json("compare walk.ron corridor.geojson --seeds 1..2 -o same.html --trajectories t.txt");
    assert!(folder.read("t-before-seed2.txt") == folder.read("t-after-seed2.txt"));
    assert!(folder.read("t-before-seed2.txt") != folder.read("t-before-seed1.txt"));
    assert!(
        compared["differences"].as_array().unwrap().iter().all(|it| it["change"]["mean"] == 0.0)
    );

    folder.json("sweep walk.ron --seeds 3..5 -o runs");
    let hash = folder.json("run walk.ron --seed 5")["state_hash"].as_str().unwrap().to_owned();
    let table = String::from_utf8(folder.read("runs/runs.csv")).unwrap();
    assert!(table.lines().nth(3).unwrap().starts_with(&format!("5,{hash},")));

    let verify = |most: u32| {
        folder.run(&format!(
            r#"verify walk.ron --set expect=[{{"figure":"clearance_s.all","max":{most}}}]"#
        ))
    };
    assert_eq!([verify(200).status.code(), verify(20).status.code()], [Some(0), Some(1)]);
}

#[cfg(feature = "render")]
#[test]
fn doors_stairs_and_a_station_pass_people_on_the_device_as_they_should() {
    let figures = |name: &str| {
        let mut command = Folder::new().command("run --backend gpu --json");
        let output = command.current_dir(crate::example("")).arg(name).output().unwrap();
        let summary: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
        move |figure: &str| summary["figures"][figure].as_f64().expect(figure)
    };
    let doors = figures("rimea/door-flow.ron");
    let flows = [80, 100, 120].map(|width| doors(&format!("lines.{width} cm.flow_per_m")));
    assert!(flows.iter().all(|it| (1.9..=2.4).contains(it)), "{flows:?}");
    for (name, speed) in [("rimea/02-stairs-up.ron", 0.5), ("rimea/03-stairs-down.ron", 0.67)] {
        assert!((figures(name)("areas.flight.speed") / speed - 1.0).abs() < 0.05, "{name}");
    }
    assert_eq!(figures("scenarios/station.ron")("people.arrived"), 2160.0);
}

#[test]
fn a_clearance_time_that_some_runs_do_not_reach_has_no_mean() {
    let folder = with_scenario();
    let times = [1, 2].map(|seed| {
        let run = folder.json(&format!("run walk.ron --seed {seed}"));
        run["figures"]["clearance_s.all"].as_f64().unwrap()
    });
    assert!((times[0] - times[1]).abs() > 0.3, "{times:?}");
    let flags = format!("--seeds 1..2 --seconds {}", times[0].midpoint(times[1]));
    let swept = &folder.json(&format!("sweep walk.ron {flags} -o runs"))["figures"];
    assert!(swept["clearance_s.all"].is_null() && swept["clearance_s.p50"]["runs"] == 2);
    let compared = folder.json(&format!("compare walk.ron walk.ron {flags} -o a.html"));
    let has = |name: &str| {
        compared["differences"].as_array().unwrap().iter().any(|it| it["figure"] == name)
    };
    assert!(!has("clearance_s.all") && has("clearance_s.p50"));
}

#[test]
fn people_start_on_the_points_of_a_floor_scene() {
    let folder = Folder::new();
    let points: Vec<[f64; 2]> =
        (0..25).map(|n| [n % 5, n / 5].map(|it| f64::from(it) + 3.0)).collect();
    let feature = |kind, coordinates, properties| json!({"geometry": {"type": kind, "coordinates": coordinates}, "properties": properties});
    let features = [
        feature(
            "Polygon",
            json!([[[0, 0], [10, 0], [10, 10], [0, 10]]]),
            json!({"role": "walkable"}),
        ),
        feature("Polygon", json!([[[9, 0], [10, 0], [10, 10], [9, 10]]]), json!({"role": "exit"})),
        feature("MultiPoint", json!(points), json!({"role": "source"})),
        feature("Point", json!([1, 1]), json!({"role": "source", "count": 10, "delay": 1})),
    ];
    folder.write("a.geojson", json!({"units": "m", "features": features}).to_string());
    assert_eq!(folder.json("run a.geojson --trajectories a.txt")["people"]["arrived"], 35);
    let text = String::from_utf8(folder.read("a.txt")).unwrap();
    for (row, [x, y]) in text.lines().skip(2).zip(points) {
        let row: Vec<f64> = row.split(' ').map(|it| it.parse().unwrap()).collect();
        assert!(row[1] == 0.0 && (row[2] - x).hypot(row[3] - y) < 0.03, "{row:?}");
    }
}
