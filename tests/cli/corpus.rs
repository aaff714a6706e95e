//! Real maps, from the folder that `FLANEUR_CORPUS` names.

use std::path::PathBuf;

use crate::Folder;
use crate::meshes::{climb, tracks};

pub fn corpus() -> PathBuf {
    std::env::var_os("FLANEUR_CORPUS").expect("FLANEUR_CORPUS is set").into()
}

fn maps(kind: &str) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(corpus().join("osm").join(kind)).expect("the corpus has maps");
    let mut paths: Vec<PathBuf> = entries.flatten().map(|entry| entry.path()).collect();
    paths.sort();
    assert!(!paths.is_empty());
    paths
}

#[test]
#[ignore = "needs FLANEUR_CORPUS"]
fn every_junction_builds_and_exports() {
    let folder = Folder::new();
    for map in [maps("junctions"), maps("xml")].concat() {
        let name = folder.take(&map);
        assert!(folder.json(&format!("check {name}"))["regions"].as_u64().unwrap() > 10, "{name}");
        for ending in ["netccfg", "xodr", "geojson"] {
            folder.json(&format!("export {name} -o city.{ending}"));
            assert!(
                !String::from_utf8_lossy(&folder.read(&format!("city.{ending}"))).contains("NaN")
            );
        }
    }
}

#[test]
#[ignore = "needs FLANEUR_CORPUS"]
fn people_walk_in_every_district() {
    let folder = Folder::new();
    for map in maps("districts") {
        let name = folder.take(&map);
        let people = &folder.json(&format!("run {name} --people 300 --seconds 200"))["people"];
        assert_eq!(people["stuck"], 0, "{name}");
        // A person who has just arrived is replaced only once the next person's door is clear.
        assert!((295..=300).contains(&people["active"].as_u64().unwrap()), "{name}: {people}");
        assert!(people["arrived"].as_u64().unwrap() > 30, "{name}: {people}");
    }
}

#[test]
#[ignore = "needs FLANEUR_CORPUS"]
fn vehicles_drive_among_people_in_every_district() {
    let folder = Folder::new();
    for map in maps("districts") {
        let name = folder.take(&map);
        let summary = folder.json(&format!("run {name} --people 300 --vehicles 30 --seconds 200"));
        assert!(
            summary["collisions"] == 0 && summary["vehicles"]["stuck"] == 0,
            "{name}: {summary}"
        );
    }
}

#[test]
#[ignore = "needs FLANEUR_CORPUS"]
fn a_pbf_that_is_cut_off_is_refused_with_the_byte() {
    let (folder, whole) = (Folder::new(), std::fs::read(&maps("districts")[0]).unwrap());
    for length in [2, 30, whole.len() / 2, whole.len() - 1] {
        folder.write("cut.osm.pbf", &whole[..length]);
        let message = folder.error("check cut.osm.pbf");
        assert!(message.starts_with("error: cut.osm.pbf: byte "), "{message}");
    }
}

#[test]
#[ignore = "needs FLANEUR_CORPUS"]
fn people_reach_the_upper_floors_of_recast_s_test_mesh_and_nobody_falls() {
    let folder = Folder::new();
    folder.take(&corpus().join("meshes/nav_test.obj"));
    // Its decks are 10 units up, and its risers are real ones only at a quarter of its size.
    for (scale, highest_step) in [(1.0, 1.5), (0.25, 0.4)] {
        let line = format!("run nav_test.obj --scale {scale} --people 20 --seconds 600");
        assert_eq!(folder.json(&format!("{line} --trajectories a.txt"))["people"]["stuck"], 0);
        let tracks = tracks(&folder, "a.txt");
        assert!(tracks.iter().filter(|track| climb(track) > 10.0 * scale).count() > 10);
        let mut steps = tracks.iter().flat_map(|track| track.windows(2));
        assert!(steps.all(|step| climb(step) <= highest_step));
    }
}
