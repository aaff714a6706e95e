//! No command replaces a user's own work, and a resumed run keeps what its first part wrote.

use flaneur_plan::Plan;

use crate::studies::with_scenario;
use crate::{Folder, copy_all, example, samples};

const PLAN: &str =
    "(version: 1, elements: {1: Road(class: Residential, points: [(0, 0), (90, 0)])})";
const SCENARIO: &str = "(city: \"demo\", people: 10)";
const GENERATORS: [&str; 2] = ["new --size 400 -o mine.ron", "import room.geojson -o mine.ron"];

fn with_room() -> Folder {
    let folder = Folder::new();
    folder.take(&example("room.geojson"));
    folder
}

#[test]
fn new_and_import_replace_someones_work_only_by_force() {
    let folder = with_room();
    folder.json("new --size 400 --seed 3 -o town.ron");
    let generated = String::from_utf8(folder.read("town.ron")).unwrap();
    let mut plan = Plan::load(&folder.path("town.ron")).unwrap();
    plan.settings.kerb_radius = 2.0;
    plan.save(&folder.path("town.ron")).unwrap();
    let saved = String::from_utf8(folder.read("town.ron")).unwrap();
    for work in [PLAN, SCENARIO, "notes", &format!("{generated}// to do\n"), &saved] {
        for line in GENERATORS {
            folder.write("mine.ron", work);
            let message = folder.error(line);
            assert!(message.contains("mine.ron") && message.contains("--force"), "{message}");
            assert_eq!(folder.read("mine.ron"), work.as_bytes());
            folder.json(&format!("{line} --force"));
            assert_ne!(folder.read("mine.ron"), work.as_bytes());
        }
    }
}

#[test]
fn new_and_import_replace_their_untouched_output() {
    let folder = with_room();
    folder.write("mine.ron", "");
    GENERATORS.repeat(2).iter().for_each(|line| drop(folder.json(line)));
    let marked = String::from_utf8(folder.read("mine.ron")).unwrap();
    // As Git checks it out on Windows, and as version 0.1.0 wrote it.
    for same in [&*marked.replace('\n', "\r\n"), marked.split_once('\n').unwrap().1] {
        folder.write("mine.ron", same);
        folder.json(GENERATORS[1]);
    }
}

#[test]
fn no_other_output_replaces_a_plan_a_scenario_or_a_floor_scene() {
    let folder = with_room();
    let scene = String::from_utf8(folder.read("room.geojson")).unwrap();
    let in_json = r#"{"city": "demo"}"#;
    for (line, name, work, kind) in [
        ("run room.geojson --seconds 1 --save a.ron", "a.ron", PLAN, "plan"),
        ("run room.geojson --seconds 1 --figures a.json", "a.json", in_json, "scenario"),
        ("export room.geojson -o a.ron", "a.ron", SCENARIO, "scenario"),
        ("export room.geojson -o a.geojson", "a.geojson", &scene, "floor scene"),
        ("sweep room.geojson --seconds 1 --seeds 1..2 -o .", "study.json", in_json, "scenario"),
    ] {
        folder.write(name, work);
        assert!(folder.error(line).contains(&format!("{name}: this is a {kind}")), "{line}");
        assert_eq!(folder.read(name), work.as_bytes());
    }
    for line in ["export room.geojson -o b.ron", "run room.geojson --seconds 1 --figures b.json"] {
        assert_eq!(folder.json(line), folder.json(line));
    }
}

#[test]
fn resuming_once_or_twice_gives_the_trajectories_of_an_unbroken_run() {
    for (extension, rate) in [("txt", 10), ("txt", 3), ("parquet", 10), ("parquet", 16)] {
        let folder = with_scenario();
        let run = |flags: &str, name: &str| {
            let name = format!("{name}.{extension}");
            folder.json(&format!(
                "run walk.ron {flags} --trajectories {name} --trajectory-rate {rate}"
            ));
            folder.read(&name)
        };
        let unbroken = run("--seconds 9", "whole");
        run("--seconds 4.3 --save half.run", "parts");
        for _ in 0..2 {
            assert!(
                run("--seconds 9 --resume half.run", "parts") == unbroken,
                "{extension} {rate}"
            );
        }
    }
}

#[test]
fn trajectories_that_a_resumed_run_cannot_continue_are_left_as_they_are() {
    let folder = with_scenario();
    folder.json("run walk.ron --seconds 4 --save half.run");
    for (flags, cause) in [
        ("--seconds 4 --trajectory-rate 5", "its frame rate is 5, not 10"),
        ("--seconds 4 --seed 9", "another run"),
        ("--seconds 2", "it stops at 2.0 s"),
    ] {
        folder.json(&format!("run walk.ron {flags} --trajectories a.txt"));
        let before = folder.read("a.txt");
        let message = folder.error("run walk.ron --resume half.run --trajectories a.txt");
        assert!(message.contains("a.txt") && message.contains(cause), "{message}");
        assert!(folder.read("a.txt") == before);
    }
}

/// Version 0.1.0 saved them, by `flaneur run hall.json --seconds 1 --save hall.run --trajectories
/// hall.txt` and by `flaneur run scenario.ron --seconds 1 --save plan.run` on the format samples.
#[test]
fn runs_that_an_earlier_version_saved_with_sources_and_a_table_resume() {
    let folder = Folder::of_samples();
    copy_all(&samples("inputs/saved"), &folder.path("")).unwrap();
    assert_eq!(folder.json("run scenario.ron --seconds 2 --resume plan.run")["simulated_s"], 2.0);

    let first_part = folder.read("hall.txt");
    let unbroken = folder.json("run hall.json --trajectories whole.txt");
    assert_eq!(folder.json("run hall.json --resume hall.run --trajectories hall.txt"), unbroken);
    assert!(folder.read("hall.txt") == folder.read("whole.txt"));
    assert!(folder.read("hall.earlier-1.txt") == first_part);
}
