use std::collections::BTreeMap;
use std::fmt::Write;

use flaneur_plan::{Building, Object, ObjectKind, Plan};
use glam::{DVec2, DVec3};
use serde_json::json;

use crate::Folder;

/// Boxes between two corners, as an OBJ file whose axes and units `to_file` gives.
fn boxes(boxes: &[[[f64; 3]; 2]], to_file: impl Fn(DVec3) -> DVec3) -> String {
    let mut text = String::new();
    for corners in boxes {
        for bits in 0..8 {
            let DVec3 { x, y, z } =
                to_file(std::array::from_fn(|axis| corners[bits >> axis & 1][axis]).into());
            let _ = writeln!(text, "v {x} {y} {z}");
        }
        for face in
            [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]]
        {
            let [a, b, c, d] = face.map(|corner: i32| corner - 8);
            let _ = writeln!(text, "f {a} {b} {c} {d}");
        }
    }
    text
}

fn y_up(point: DVec3) -> DVec3 {
    DVec3::new(point.x, point.z, -point.y)
}

/// Stairs that rise eastward from (0, 0) to a deck at 3 m, which reaches back to the north of them.
fn stairs_and_deck() -> Vec<[[f64; 3]; 2]> {
    let steps =
        (0..15).map(f64::from).map(|it| [[it * 0.3, 0.0, 0.0], [4.5, 3.0, (it + 1.0) * 0.2]]);
    steps
        .chain([[[4.5, 0.0, 2.8], [9.0, 10.0, 3.0]], [[-5.0, 5.0, 2.8], [4.5, 10.0, 3.0]]])
        .collect()
}

fn hall() -> Vec<[[f64; 3]; 2]> {
    [stairs_and_deck(), vec![[[-12.0, -12.0, -0.5], [12.0, 12.0, 0.0]]]].concat()
}

/// Each person's positions, from a trajectory file.
pub fn tracks(folder: &Folder, name: &str) -> Vec<Vec<DVec3>> {
    let mut tracks: BTreeMap<u64, Vec<DVec3>> = BTreeMap::new();
    for line in
        String::from_utf8_lossy(&folder.read(name)).lines().filter(|it| !it.starts_with('#'))
    {
        let numbers: Vec<f64> = line.split_whitespace().flat_map(str::parse).collect();
        tracks.entry(numbers[0] as u64).or_default().push(DVec3::from_slice(&numbers[2..]));
    }
    tracks.into_values().collect()
}

/// The difference between a track's lowest and highest point.
pub fn climb(track: &[DVec3]) -> f64 {
    let heights = || track.iter().map(|point| point.z);
    heights().fold(f64::MIN, f64::max) - heights().fold(f64::MAX, f64::min)
}

#[test]
fn a_mesh_in_any_units_bakes_to_the_same_floors_on_either_backend() {
    let folder = Folder::new();
    folder.write("hall.obj", boxes(&hall(), y_up));
    folder.write("cad.obj", boxes(&hall(), |point| point * 100.0));
    folder.write("points.csv", "x;y\n0;7\n1,05;1\n50;50\n");
    for (line, backend) in [
        ("hall.obj", "gpu"),
        ("hall.obj --backend cpu", "cpu"),
        ("cad.obj --scale 0.01 --up z", "gpu"),
    ] {
        let _ = std::fs::remove_file(folder.path("map.heights"));
        assert_eq!(
            folder.json(&format!("bake {line} --cell 0.1 -o map.heights"))["backend"],
            backend
        );
        assert_eq!(
            folder.json("probe map.heights points.csv")["floors"],
            json!([[0.0, 3.0], [0.8], []])
        );
    }
    assert_eq!(
        folder.json("bake cad.obj --scale 0.01 --up z --cell 0.1 -o map.heights")["tiles_baked"],
        0
    );
    assert_eq!(folder.json("bake map.heights -o map.png")["lowest"], 0.0);
    assert!(
        folder
            .error("probe hall.obj points.csv")
            .contains("hall.obj: byte 0: this is not a height map")
    );
}

#[test]
fn a_city_s_map_has_its_kerbs_and_no_floor_in_a_building() {
    let folder = Folder::new();
    folder.take(&crate::example("corner.ron"));
    folder.write("points.csv", "-40,-4\n-40,-1\n30,-20\n");
    folder.json("bake corner.ron -o map.heights");
    let floors = &folder.json("probe map.heights points.csv")["floors"];
    let kerb = floors[0][0].as_f64().unwrap() - floors[1][0].as_f64().unwrap();
    assert!((0.08..0.2).contains(&kerb) && floors[2] == json!([]), "{floors}");
}

#[test]
fn people_on_a_bare_mesh_change_floors_by_the_stairs_alone() {
    let folder = Folder::new();
    folder.write("hall.obj", boxes(&hall(), y_up));
    let people =
        &folder.json("run hall.obj --people 30 --seconds 120 --trajectories a.txt")["people"];
    assert!(people["arrived"].as_u64().unwrap() > 100, "{people}");
    let tracks = tracks(&folder, "a.txt");
    assert!(tracks.iter().filter(|track| climb(track) > 2.9).count() > 10);
    for step in tracks.iter().flat_map(|track| track.windows(2)) {
        let is_on_stairs = (-0.3..4.8).contains(&step[0].x) && (-0.3..3.3).contains(&step[0].y);
        assert!((step[0].z - step[1].z).abs() <= if is_on_stairs { 0.45 } else { 0.0 }, "{step:?}");
    }
}

#[test]
fn a_placed_mesh_blocks_and_carries_a_route() {
    let folder = Folder::new();
    folder.write("deck.obj", boxes(&stairs_and_deck(), y_up));
    let square =
        "1: Area(kind: Square, outline: (outer: [(70, -30), (130, -30), (130, 30), (70, 30)]))";
    let deck = r#"2: Model(mesh: (path: "deck.obj"), at: (100, 0))"#;
    folder.write("plan.ron", format!("(version: 1, elements: {{ {square}, {deck} }})"));
    let length =
        |line: &str| folder.json(&format!("route plan.ron {line}"))["length_m"].as_f64().unwrap();
    assert!((length("--from 95,7 --to 112,7") - 17.0).abs() < 0.01);
    assert!(length("--from 103,-1 --to 103,4") > 6.5);

    let up = folder.json("route plan.ron --from 95,1.5 --to 97,8 --to-level 1");
    assert_eq!(up["points"].as_array().unwrap().last().unwrap()[2], 3.0);
    assert!(up["length_m"].as_f64().unwrap() > 20.0);
}

#[test]
fn an_obj_reads_in_utf16_or_with_old_line_ends_and_is_refused_if_cut_in_a_face() {
    let (folder, text) = (Folder::new(), boxes(&hall(), y_up));
    let utf16: Vec<u8> =
        [0xfeff].into_iter().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    let checks =
        [text.clone().into(), text.replace('\n', "\r").into(), utf16].map(|bytes: Vec<u8>| {
            folder.write("hall.obj", bytes);
            folder.json("check hall.obj")
        });
    assert!(checks[0] == checks[1] && checks[0] == checks[2]);
    folder.write("hall.obj", &text[..text.len() - 6]);
    assert!(folder.error("check hall.obj").contains("hall.obj: line 252: "));
}

#[test]
fn an_export_replaces_none_of_what_it_is_made_from() {
    let (folder, deck) = (Folder::new(), boxes(&stairs_and_deck(), y_up));
    folder.write("deck.obj", &deck);
    folder.write(
        "plan.ron",
        r#"(version: 1, elements: { 1: Model(mesh: (path: "deck.obj"), at: (0, 0)) })"#,
    );
    folder.write("scenario.json", r#"{"city": "deck.obj", "people": 5}"#);
    for line in ["plan.ron", "scenario.json", "demo --library deck.obj"] {
        assert!(folder.error(&format!("export {line} -o deck.obj")).contains("replace the input"));
    }
    assert!(folder.error("export plan.ron -o scenario.json").contains("this is a scenario"));
    assert_eq!(folder.read("deck.obj"), deck.as_bytes());
}

#[test]
fn a_gltf_has_the_georeference_the_credit_and_the_nodes_that_were_asked_for() {
    let folder = Folder::new();
    folder.take(&crate::example("corner.osm"));
    let export = |flags: &str| {
        folder.json(&format!("export corner.osm {flags} -o city.gltf"));
        let file: serde_json::Value = serde_json::from_slice(&folder.read("city.gltf")).unwrap();
        let nodes = file["nodes"].as_array().unwrap().iter();
        (nodes.map(|it| it["name"].as_str().unwrap().to_owned()).collect::<Vec<_>>(), file)
    };
    let (plain, file) = export("");
    assert_eq!(file["scenes"][0]["extras"]["crs"], folder.json("check corner.osm")["crs"]);
    assert!(file["asset"]["copyright"].as_str().unwrap().contains("OpenStreetMap"));
    assert!(file["nodes"].as_array().unwrap().iter().any(|it| !it["extras"]["regions"].is_null()));
    let (full, _) = export("--walkable --collision --doors");
    assert!(plain.iter().all(|name| full.contains(name)));
    for part in ["-navmesh", "-colonly", "doors"] {
        let has = |names: &[String]| names.iter().any(|name| name.ends_with(part));
        assert!(has(&full) && !has(&plain), "{part}");
    }
    let count = |group| export(&format!("--group {group} --props instances")).0.len();
    assert!(["merged", "class", "tile"].map(count).is_sorted_by(|a, b| a < b));
    let objects = export("--group object").0;
    let named = |kind: &str| objects.iter().filter(|it| it.starts_with(kind)).count();
    assert_eq!(["building_", "road_", "junction_"].map(named), [2, 2, 1]);
}

#[test]
fn a_box_clashes_with_another_until_it_has_risen_clear_of_it() {
    let folder = Folder::new();
    folder.write("box.obj", boxes(&[[[0.0; 3], [3.0, 2.0, 1.0]]], y_up));
    folder
        .write("poses.csv", "0,0.5,0,0,0,0,1\n0,1,0,0,0,0,1\n0,1.5,0,0,0,0,1\n0,1.5,0,0,0,-1,1\n");
    for update in ["refit", "approximate", "front", "genetic"] {
        let line = format!("clash box.obj box.obj --poses poses.csv --update {update}");
        assert_eq!(folder.json(&line)["hits"], json!([true, true, false, true]));
    }
    folder.write("poses.csv", "0,0,0,0,0,0,0\n");
    assert!(
        folder.error("clash box.obj box.obj --poses poses.csv").contains("poses.csv: pose 1: ")
    );
}

#[test]
fn check_lists_a_lamp_in_a_wall_with_its_place() {
    let (folder, mut plan) = (Folder::new(), Plan::default());
    plan.add(Building::new(flaneur_geom::Polygon::rectangle(DVec2::ZERO, DVec2::splat(20.0)), 9.0));
    plan.add(Object::new(ObjectKind::Lamp, DVec2::new(10.0, -0.1)));
    plan.save(&folder.path("lamp.ron")).unwrap();
    let problem = &folder.json("check lamp.ron")["problems"][0];
    assert_eq!(problem["message"], "the lamp stands in a wall of the building element/1");
    assert_eq!(problem["at"][0], 10.0);
}

#[test]
fn wanderers_are_counted_recorded_and_kept_out_of_buildings() {
    let folder = Folder::new();
    folder.take(&crate::example("corner.ron"));
    for strategy in ["next-step", "look-ahead"] {
        let line = format!(
            "run corner.ron --wanderers 200 --strategy {strategy} --seconds 30 --trajectories a.txt"
        );
        assert_eq!(folder.json(&line)["people"]["active"], 200);
        let tracks = tracks(&folder, "a.txt");
        let is_indoors = |it: &DVec3| (16.0..50.0).contains(&it.x) && (-30.0..-6.0).contains(&it.y);
        assert!(tracks.len() == 200 && !tracks.iter().flatten().any(is_indoors));
    }
}
