use crate::{Folder, example};

#[test]
fn the_built_in_town_is_the_one_that_new_writes() {
    let folder = Folder::new();
    folder.json("new -o town.ron");
    let built_in = folder.json("check demo");
    assert_eq!(built_in, folder.json("check town.ron"));
    assert!(built_in["buildings"].as_u64().unwrap() >= 200);
    assert_eq!(built_in["problems"], serde_json::json!([]));
}

#[test]
fn with_no_display_the_built_in_town_runs_headless_and_says_why() {
    let output = Folder::new().run("");
    assert!(output.status.success());
    assert!(String::from_utf8_lossy(&output.stderr).contains("without a window: "));
    assert!(String::from_utf8_lossy(&output.stdout).contains("arrived"));
}

#[test]
fn the_summary_speaks_of_one_person_in_the_singular() {
    let output = Folder::new().run("run demo --people 1 --seconds 5");
    let text = String::from_utf8_lossy(&output.stdout);
    assert!(text.contains("1 person set out: 0 arrived, 1 is walking"), "{text}");
}

#[test]
fn a_map_and_the_plan_imported_from_it_export_the_same_bytes() {
    let folder = Folder::new();
    folder.take(&example("corner.osm"));
    folder.json("import corner.osm -o corner.ron");
    for ending in ["geojson", "graphml", "glb", "xodr"] {
        let [map, plan] = ["osm", "ron"].map(|kind| {
            folder.json(&format!("export corner.{kind} -o city.{ending}"));
            folder.read(&format!("city.{ending}"))
        });
        assert!(map == plan, "{ending}");
    }
}

#[test]
fn a_run_gives_the_same_bytes_on_any_number_of_threads() {
    let folder = Folder::new();
    let [one, three] = [1, 3].map(|threads| {
        let line = format!("run demo --people 300 --seconds 20 --threads {threads}");
        (
            folder.json(&format!("{line} --trajectories a.txt"))["state_hash"].clone(),
            folder.read("a.txt"),
        )
    });
    assert!(one == three);
}

#[test]
fn everyone_leaves_the_example_room() {
    let folder = Folder::new();
    folder.take(&example("room.geojson"));
    let people = &folder.json("run room.geojson --seconds 120")["people"];
    assert_eq!([&people["spawned"], &people["arrived"]], [60, 60]);
}

#[test]
fn a_route_along_a_sidewalk_is_straight_and_takes_negative_numbers() {
    let folder = Folder::new();
    folder.take(&example("corner.ron"));
    let route = folder.json("route corner.ron --from -50,-4 --to=-20,-4");
    assert!((route["length_m"].as_f64().unwrap() - 30.0).abs() < 0.01, "{route}");
    assert_eq!(route["risky_m"], 0.0);
}
