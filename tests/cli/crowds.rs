//! Characters, films and animated exports.

use serde_json::Value;

use crate::{Folder, example};

/// The JSON part of a GLB.
fn document(bytes: &[u8]) -> Value {
    let length = u32::from_le_bytes([bytes[12], bytes[13], bytes[14], bytes[15]]) as usize;
    serde_json::from_slice(&bytes[20..20 + length]).expect("a JSON chunk")
}

#[test]
fn an_exported_body_goes_through_the_pipeline_and_fills_a_film_and_a_stand() {
    let folder = Folder::new();
    let room = folder.take(&example("room.geojson"));
    folder.json("character old-man -o man.glb");
    let built = folder.json("character man.glb --height 1.5 --garment coat -o man.character");
    assert_eq!((&built["height_m"], &built["impostors"]["views"]), (&1.5.into(), &22.into()));

    let scene = format!("render {room} --character man.character --seconds 1 --size 160x90");
    let [geometry, impostors] = ["geometry", "impostors"]
        .map(|forms| folder.json(&format!("{scene} --crowd {forms} -o a.png"))["drawn"].clone());
    assert!(geometry["geometry"].as_u64() > Some(0) && geometry["impostors"] == 0, "{geometry}");
    assert_eq!(
        (&impostors["impostors"], &impostors["geometry"]),
        (&geometry["geometry"], &0.into())
    );

    folder.json(&format!("{scene} --frames 2 --rate 2 -o f-###.png"));
    assert_ne!(folder.read("f-001.png"), folder.read("f-002.png"));
    folder.json(&format!("{scene} --frames 2 -o a.gif"));
    assert!(folder.read("a.gif").starts_with(b"GIF89a"));

    let on_device = folder.json(&format!("{scene} --crowd geometry --backend gpu -o a.png"));
    assert_eq!(on_device["drawn"]["geometry"], geometry["geometry"]);

    let stand =
        "--stand 1030,1000,1000,1000,20 --eye 1015,960,5 --target 1015,1000,5 --crowd impostors";
    assert_eq!(folder.json(&format!("{scene} {stand} -o a.png"))["drawn"]["impostors"], 50 * 20);
}

#[test]
fn a_run_is_exported_with_a_skin_for_each_person_and_a_track_for_each_vehicle() {
    let folder = Folder::new();
    let counts = folder
        .json("animate demo --people 6 --vehicles 3 --from 1 --seconds 1 --no-city -o run.glb");
    let file = document(&folder.read("run.glb"));
    assert_eq!(counts["people"], file["skins"].as_array().unwrap().len());
    let moved = file["animations"][0]["channels"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|it| it["target"]["path"] == "scale");
    let names: Vec<_> = moved
        .map(|it| {
            file["nodes"][it["target"]["node"].as_u64().unwrap() as usize]["name"].to_string()
        })
        .collect();
    assert!(names.iter().filter(|it| it.contains("person")).count() >= 6, "{names:?}");
    assert!(names.iter().filter(|it| it.contains("vehicle")).count() >= 3, "{names:?}");
}

#[test]
fn what_is_no_character_is_refused_in_one_line() {
    let folder = Folder::new();
    let room = folder.take(&example("room.geojson"));
    folder.json(&format!("export {room} -o room.glb"));
    assert!(
        folder
            .error("character room.glb -o a.character")
            .contains("room.glb: the file has no skinned mesh")
    );
    assert!(
        folder
            .error("character wizard -o a.character")
            .contains("the built-in people are man, woman")
    );
    assert!(folder.error("character man -o a.png").contains("ends in .character"));
    assert!(
        folder
            .error(&format!("render {room} --viewpoint roof -o a.png"))
            .contains("no viewpoint is named \"roof\"")
    );
}

#[test]
fn vehicles_and_signals_are_drawn() {
    let folder = Folder::new();
    let props = |vehicles: u32| {
        let line =
            format!("render demo --people 0 --vehicles {vehicles} --seconds 1 --size 640x360");
        folder.json(&format!("{line} -o a.png"))["drawn"]["props"].as_u64().unwrap()
    };
    let signals = props(0);
    assert!(signals > 0 && props(40) > signals + 20);
}

#[test]
fn a_picture_replaces_no_file_of_its_plan_and_is_never_of_a_floor_that_is_nowhere() {
    let folder = Folder::new();
    let room = folder.take(&example("room.geojson"));
    folder.json(&format!("bake {room} --backend cpu -o map-01.png"));
    let map = folder.read("map-01.png");
    folder.write("plan.ron", r#"(version: 1, settings: (underlay: (image: (path: "map-01.png"), corner: (0, 0), across: (9, 0), down: (0, -9), opacity: 1)))"#);
    for line in [
        "render plan.ron -o map-01.png",
        "render plan.ron -o map-##.png",
        "bake plan.ron -o map-01.png",
    ] {
        assert!(folder.error(line).contains("replace the input"), "{line}");
    }
    let beyond = format!("bake {room} --backend cpu --floor 99 -o map-01.png");
    assert!(folder.error(&beyond).contains("no place has a floor 99"));
    assert_eq!(folder.read("map-01.png"), map);
}

#[test]
fn a_picture_replaces_no_texture_of_its_mesh() {
    let folder = Folder::new();
    let room = folder.take(&example("room.geojson"));
    folder.json(&format!("bake {room} --backend cpu -o tiles.png"));
    let tiles = folder.read("tiles.png");
    folder.write("floor.mtl", "newmtl tiled\nmap_Kd tiles.png\n");
    let floor = "mtllib floor.mtl\nusemtl tiled\nv 0 0 0\nv 9 0 0\nv 0 0 -9\nf 1 2 3\n";
    folder.write("floor.obj", floor);
    for line in ["render floor.obj -o tiles.png", "bake floor.obj -o ./tiles.png"] {
        assert!(folder.error(line).contains("replace the input"), "{line}");
    }
    assert_eq!(folder.read("tiles.png"), tiles);
}
