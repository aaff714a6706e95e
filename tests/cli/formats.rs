//! The samples in `tests/formats` are frozen: every later Flaneur must open them as they are. A new
//! version of a format adds a sample in a folder of its number, and changes none.

use std::collections::BTreeSet;

use flaneur_plan::{Building, ElementId, Plan, Road, Side};
use flaneur_share::{Server, ServerOptions, fetch};
use flaneur_sim::Scenario;
use serde_json::{Value, json};

use crate::{Folder, copy_all, samples};

const RESUME: &str = "run street.ron --people 6 --vehicles 2 --resume street.run";

fn text(folder: &Folder, name: &str) -> String {
    String::from_utf8(folder.read(name)).expect("text")
}

/// Makes a sample claim version 9, by changing the byte after the first `before` in it.
fn make_newer(folder: &Folder, name: &str, before: &str) {
    let mut bytes = folder.read(name);
    let start = bytes.windows(before.len()).position(|it| it == before.as_bytes());
    bytes[start.expect("a version") + before.len()] += 8;
    folder.write(name, bytes);
}

#[test]
fn a_plan_opens_with_its_assets_and_is_saved_without_loss() {
    let folder = Folder::of_samples();
    let plan = Plan::load(&folder.path("plan.ron")).unwrap();
    assert_eq!((plan.len(), plan.settings.driving_side), (19, Side::Left));
    let road: &Road = plan.get(ElementId(1)).unwrap().try_into().unwrap();
    assert_eq!((road.name.as_deref(), road.lanes[1].width), (Some("Rue de l'Église"), 3.25));
    let bakery: &Building = plan.get(ElementId(5)).unwrap().try_into().unwrap();
    assert_eq!((bakery.height, bakery.outline.area()), (11.0, 26.0 * 24.0 - 6.0 * 8.0));
    assert_eq!(plan.assets().filter(|it| it.content() == folder.read(it.path())).count(), 3);
    let elsewhere = Folder::new();
    plan.save(&elsewhere.path("plan.ron")).unwrap();
    assert_eq!(Plan::load(&elsewhere.path("plan.ron")).unwrap(), plan);
    assert_eq!(folder.json("check plan.ron")["buildings"], 2);
}

#[test]
fn scenarios_and_a_floor_scene_run_and_a_saved_scenario_states_its_version() {
    let folder = Folder::of_samples();
    assert_eq!(folder.json("run floor.geojson")["people"]["arrived"], 6);
    assert_eq!(folder.json("run scenario.json")["people"]["spawned"], 6 + 2);
    assert_eq!(folder.json("run scenario.ron")["simulated_s"], 40.0);
    for (name, version) in [("scenario.ron", "version: 2,"), ("scenario.json", "\"version\": 2,")] {
        let scenario = Scenario::load(&folder.path(name), &[]).unwrap();
        scenario.save(&folder.path(name)).unwrap();
        assert_eq!(text(&folder, name).lines().nth(1).unwrap().trim(), version);
        assert_eq!(Scenario::load(&folder.path(name), &[]).unwrap(), scenario);
    }
}

#[test]
fn a_plan_a_scenario_and_a_floor_scene_of_version_2_open_and_are_saved_without_loss() {
    let folder = Folder::new();
    copy_all(&samples("formats/2"), &folder.path("")).unwrap();
    let plan = Plan::load(&folder.path("plan.ron")).unwrap();
    let road: &Road = plan.get(ElementId(1)).unwrap().try_into().unwrap();
    assert_eq!((plan.len(), road.offset, road.access.rules().len()), (10, 0.5, 2));
    plan.save(&folder.path("again.ron")).unwrap();
    assert_eq!(Plan::load(&folder.path("again.ron")).unwrap(), plan);

    let scenario = Scenario::load(&folder.path("scenario.ron"), &[]).unwrap();
    assert_eq!((scenario.changes.len(), scenario.listed_counts()[0].count), (1, 120.0));
    scenario.save(&folder.path("scenario.ron")).unwrap();
    assert_eq!(Scenario::load(&folder.path("scenario.ron"), &[]).unwrap(), scenario);
    assert_eq!(folder.json("run scenario.ron")["simulated_s"], 20.0);

    assert_eq!(folder.json("run floor.geojson --trajectories a.txt")["people"]["arrived"], 2);
    let first = text(&folder, "a.txt").lines().find(|it| !it.starts_with('#')).unwrap().to_owned();
    assert_eq!(first.split(' ').nth(4).unwrap().parse(), Ok(3.2), "{first}");
}

#[test]
fn a_roundabout_and_its_traffic_open() {
    let folder = Folder::of_samples();
    let plan = Plan::load(&folder.path("roundabout.ron")).unwrap();
    let ring: &Road = plan.get(ElementId(1)).unwrap().try_into().unwrap();
    assert!(ring.roundabout && plan.len() == 9 && plan.assets().count() == 2);
    let summary = folder.json("run traffic.ron");
    assert!(summary["vehicles"]["spawned"].as_u64() > Some(0), "{summary}");
    assert_eq!(folder.json("verify traffic.ron")[0]["verdicts"][0]["holds"], true);
}

#[test]
fn a_height_map_gives_the_roof_that_it_was_baked_from() {
    let folder = Folder::of_samples();
    folder.write("points.csv", "0.5,0.5\n3,0");
    assert_eq!(folder.json("probe kiosk.heights points.csv")["floors"], json!([[2.5], []]));
}

/// It was saved by `flaneur run street.ron --people 6 --vehicles 2 --seconds 10 --save street.run`.
#[test]
fn a_saved_run_goes_on_from_where_it_was() {
    let folder = Folder::of_samples();
    let summary = folder.json(&format!("{RESUME} --seconds 12 --trajectories rest.txt"));
    assert_eq!(summary["simulated_s"], 12.0);
    assert_eq!(
        (&summary["people"]["active"], &summary["vehicles"]["active"]),
        (&6.into(), &2.into())
    );
    let rest = text(&folder, "rest.txt");
    let frames = rest.lines().filter_map(|row| row.split(' ').nth(1)?.parse::<u32>().ok());
    assert!(matches!(frames.min(), Some(100 | 101)), "{rest:.200}");
}

#[cfg(feature = "render")]
#[test]
fn a_character_a_garment_and_viewpoints_open() {
    use flaneur_character::{Character, Garment};

    let folder = Folder::of_samples();
    let figure = Character::load(&folder.path("figure.character")).unwrap();
    assert_eq!((&*figure.name, figure.height, figure.mesh.triangles.len()), ("figure", 1.5, 12));
    assert!(figure.impostors.unwrap().levels[0].iter().any(|&texel| texel != 0));

    let mut man = Character::built_in_body("man").unwrap();
    man.dress(&Garment::load(&folder.path("garment.ron")).unwrap()).unwrap();
    assert!(!man.clips[0].cloth.is_empty());

    let viewpoints = flaneur_scene::Viewpoints::beside(&folder.path("plan.ron")).unwrap();
    let market = viewpoints.named("market").unwrap();
    assert_eq!((market.hour, market.camera().target), (15.5, glam::dvec3(1.0, 2.0, 3.0)));
}

#[test]
fn a_store_gives_its_edits_and_objects_to_the_next_server() {
    let folder = Folder::of_samples();
    let (street, mut hosting) =
        (Plan::load(&folder.path("street.ron")).unwrap(), ServerOptions::new(folder.path("store")));
    hosting.simulation.people = Some(0);
    let server = Server::start(street.clone(), hosting).unwrap();
    let edited = fetch(&server.url()).unwrap();
    assert_eq!(edited.len(), street.len() + 1);
    assert_eq!(edited.assets().next().unwrap().content(), folder.read("kiosk.obj"));
    assert_eq!(server.latest_tick().objects.len(), 1);
}

#[test]
fn an_exported_model_has_every_field_that_it_had() {
    fn paths(value: &Value, path: &str, all: &mut BTreeSet<String>) {
        all.insert(path.to_owned());
        value.as_array().into_iter().flatten().for_each(|item| paths(item, path, all));
        for (key, field) in value.as_object().into_iter().flatten() {
            paths(field, &format!("{path}.{key}"), all);
        }
    }
    let folder = Folder::of_samples();
    folder.json("export street.ron -o now.json");
    let [then, now] = ["model.json", "now.json"].map(|name| {
        let mut all = BTreeSet::new();
        paths(&serde_json::from_slice(&folder.read(name)).unwrap(), "", &mut all);
        all
    });
    assert!(then.contains(".model_version") && now.is_superset(&then), "{:?}", &then - &now);

    // That street has no crossings, signs or objects. This lists the fields of a richer model.
    folder.json("export plan.ron -o rich.json");
    let mut now = BTreeSet::new();
    paths(&serde_json::from_slice(&folder.read("rich.json")).unwrap(), "", &mut now);
    let then: BTreeSet<_> = text(&folder, "model-fields.txt").lines().map(String::from).collect();
    assert!(then.len() > 50 && now.is_superset(&then), "{:?}", &then - &now);
}

#[test]
fn a_newer_version_is_refused_by_name_and_left_as_it_is() {
    let sweep = "sweep street.ron --seeds 1..2 -o sweep";
    let mut formats = vec![
        ("plan", "plan.ron", "version: ", "check plan.ron"),
        ("scenario", "scenario.ron", "version: ", "run scenario.ron"),
        ("scenario", "scenario.json", "\"version\": ", "run scenario.json"),
        ("floor scene", "floor.geojson", "_version\": ", "check floor.geojson"),
        ("height map", "kiosk.heights", "FLANEURH", "probe kiosk.heights points.csv"),
        ("saved run", "street.run", "Flaneur run\n", RESUME),
        ("sweep", "sweep/study.json", "\"version\": ", sweep),
        ("journal", "store/journal", "journal ", "serve street.ron --store store"),
    ];
    if cfg!(feature = "render") {
        formats.extend([
            ("character", "figure.character", "CHAR\n", "character figure.character -o a.glb"),
            ("garment", "garment.ron", "version: ", "character man --garment garment.ron -o a.glb"),
            (
                "list of viewpoints",
                "plan.ron.views",
                "version: ",
                "render plan.ron --viewpoint market -o a.png",
            ),
        ]);
    }
    for (format, name, before, line) in formats {
        let folder = Folder::of_samples();
        folder.write("points.csv", "0,0");
        make_newer(&folder, name, before);
        let (newer, message) = (folder.read(name), folder.error(line));
        let cause = format!("the {format} has format version 9, and this Flaneur reads up to ");
        assert!(message.contains(name) && message.contains(&cause), "{message}");
        assert_eq!(folder.read(name), newer);
    }
}
