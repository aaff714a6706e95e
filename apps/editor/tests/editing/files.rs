//! Saving, recovering and importing.

use std::fs;
use std::path::{Path, PathBuf};

use egui::{Key, Modifiers};
use egui_kittest::kittest::Queryable;
use flaneur_geom::DVec2;
use flaneur_plan::{Model, Plan};

use crate::user::{User, is_near};

#[derive(Debug)]
struct Dropped(PathBuf);

impl egui::DroppedFile for Dropped {
    fn path(&self) -> &Path {
        &self.0
    }

    fn bytes(&self) -> Result<Vec<u8>, String> {
        fs::read(&self.0).map_err(|cause| cause.to_string())
    }
}

pub fn drop_file(user: &mut User, path: PathBuf) {
    user.0.input_mut().dropped_files.push(std::sync::Arc::new(Dropped(path)));
    user.0.step();
}

fn keeping_state_in(folder: &Path, path: Option<PathBuf>) -> User {
    let mut user = User::new(path);
    user.0.state_mut().keep_state_in(folder.into());
    user.0.run_steps(2);
    user
}

#[test]
fn typed_paths_save_export_and_open_and_a_damaged_file_keeps_the_plan() {
    let folder = tempfile::tempdir().unwrap();
    let file = |name: &str| folder.path().join(name);
    let mut user = User::new(None);
    user.draw_crossroads_and_block();
    let drawn = user.plan();
    user.choose_file(Key::S, &file("my town"));
    user.wait_for_text("Saved");
    assert_eq!(Plan::load(&file("my town.ron")).unwrap(), drawn);

    user.choose_file(Key::E, &file("town.glb"));
    user.wait_for_text("Exported");
    assert!(std::fs::read(file("town.glb")).unwrap().starts_with(b"glTF"));

    std::fs::write(file("damaged.ron"), "(version: 1, elements: [").unwrap();
    user.choose_file(Key::O, &file("damaged.ron"));
    user.wait_until(|harness| harness.query_by_label("OK").is_some());
    user.0.get_by_label_contains("damaged.ron");
    assert_eq!(user.plan(), drawn);

    user.press(Modifiers::NONE, Key::Escape);
    user.press(Modifiers::COMMAND, Key::N);
    assert!(user.plan().is_empty());
    user.choose_file(Key::O, &file("my town.ron"));
    user.wait_until(|harness| *harness.state().plan() == drawn);
}

#[test]
fn neither_unsaved_work_nor_an_existing_file_is_lost_without_a_question() {
    let folder = tempfile::tempdir().unwrap();
    let taken = folder.path().join("taken.ron");
    std::fs::write(&taken, "somebody's work").unwrap();
    let mut user = User::new(None);
    user.draw_crossroads_and_block();
    user.choose_file(Key::S, &taken);
    user.0.get_by_label("Replace");
    user.0.get_by_label("Cancel").click();
    user.0.run_steps(3);
    assert_eq!(std::fs::read(&taken).unwrap(), b"somebody's work");

    user.press(Modifiers::COMMAND, Key::N);
    assert!(!user.plan().is_empty());
    user.0.get_by_label("Discard").click();
    user.0.run_steps(3);
    assert!(user.plan().is_empty());
}

#[test]
fn a_failed_save_keeps_the_plan_open_and_unsaved() {
    let folder = tempfile::tempdir().unwrap();
    let mut user = User::new(Some(folder.path().join("gone/town.ron")));
    user.draw_crossroads_and_block();
    let drawn = user.plan();
    user.press(Modifiers::COMMAND, Key::N);
    user.choose("Save");
    user.wait_for_text("The plan was not saved");
    user.choose("OK");
    user.press(Modifiers::COMMAND, Key::N);
    user.0.get_by_label("Discard");
    assert_eq!(user.plan(), drawn);
}

#[test]
fn the_work_of_an_editor_that_is_gone_is_recovered_and_that_of_a_living_one_is_not() {
    let folder = tempfile::tempdir().unwrap();
    let (state, path) = (folder.path().join("state"), folder.path().join("town.ron"));
    let copies = || {
        let folders = fs::read_dir(state.join("recovery")).into_iter().flatten().flatten();
        folders.filter_map(|it| Plan::load(&it.path().join("plan.ron")).ok()).collect::<Vec<_>>()
    };
    let mut first = keeping_state_in(&state, Some(path.clone()));
    first.draw_crossroads_and_block();
    let drawn = first.plan();
    first.wait_until(|_| copies() == [drawn.clone()]);
    assert!(keeping_state_in(&state, None).0.query_by_label("Recover").is_none());
    drop(first);

    let mut second = keeping_state_in(&state, None);
    second.choose("Recover");
    second.wait_until(|harness| *harness.state().plan() == drawn);
    second.0.run_steps(2);
    second.press(Modifiers::COMMAND, Key::S);
    second.wait_until(|_| path.exists() && copies().is_empty());

    let mut third = keeping_state_in(&state, None);
    third.choose("File");
    third.0.get_by_label_contains("Open recent").click();
    third.0.run_steps(3);
    third.choose("town.ron");
    third.wait_until(|harness| *harness.state().plan() == drawn);
}

#[test]
fn the_state_that_version_1_left_is_recovered_and_newer_preferences_are_left_alone() {
    let frozen = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/formats/1/editor");
    let folder = tempfile::tempdir().unwrap();
    let (state, copies) = (folder.path(), ["plan.ron", "source.json", "scenario.json"]);
    fs::create_dir_all(state.join("recovery/1-1")).unwrap();
    for name in
        copies.map(|it| format!("recovery/1-1/{it}")).into_iter().chain(["preferences.json".into()])
    {
        fs::copy(frozen.join(&name), state.join(&name)).unwrap();
    }
    let mut user = keeping_state_in(state, None);
    user.choose("Recover");
    user.wait_until(|harness| harness.state().plan().len() == 3);
    user.choose("File");
    user.0.get_by_label_contains("Open recent").click();
    user.0.run_steps(3);
    assert!(user.0.query_by_label("harbour.ron").is_some());

    let (preferences, newer) = (state.join("preferences.json"), r#"{"version": 2, "recent": 7}"#);
    fs::write(&preferences, newer).unwrap();
    let user = keeping_state_in(state, Some(state.join("recovery/1-1/plan.ron")));
    assert!(user.0.query_by_label_contains("preferences file has format version 2").is_some());
    assert_eq!(fs::read_to_string(preferences).unwrap(), newer);
}

#[test]
fn dropped_layers_land_where_they_lie_on_earth_and_can_be_undone() {
    let folder = tempfile::tempdir().unwrap();
    let mut user = User::new(None);
    for (count, lat) in [(1, 60.0), (2, 60.001)] {
        let line =
            format!(r#"{{"type": "LineString", "coordinates": [[10, {lat}], [10.002, {lat}]]}}"#);
        let feature = format!(
            r#"{{"type": "Feature", "properties": {{"highway": "residential"}}, "geometry": {line}}}"#
        );
        let path = folder.path().join("roads.geojson");
        fs::write(&path, format!(r#"{{"type": "FeatureCollection", "features": [{feature}]}}"#))
            .unwrap();
        drop_file(&mut user, path);
        user.wait_until(|harness| harness.state().plan().roads().count() == count);
    }
    // A thousandth of a degree north is 111.4 m there.
    let starts: Vec<DVec2> = user.plan().roads().map(|(_, road)| road.points[0]).collect();
    assert!(is_near(starts[1] - starts[0], (0.0, 111.4)), "{starts:?}");
    user.0.run_steps(2);
    (0..2).for_each(|_| user.press(Modifiers::COMMAND, Key::Z));
    assert_eq!(user.plan(), Plan::default());
}

#[test]
fn an_underlay_is_placed_by_its_world_file_or_two_points_and_saved_with_the_plan() {
    let folder = tempfile::tempdir().unwrap();
    let file = |name: &str| folder.path().join(name);
    fs::create_dir(file("plans")).unwrap();
    let mut user = User::new(Some(file("plans/town.ron")));
    let placed = |user: &User| user.plan().settings.underlay.map(|it| it.corners());
    for (name, world) in [("a.png", "a.pgw"), ("b.jpg", "b.jgw"), ("c.gif", "c.wld")] {
        image::RgbImage::new(400, 200).save(file(name)).unwrap();
        fs::write(file(world), "0.5\n0\n0\n-0.5\n-99.75\n49.75\n").unwrap();
        drop_file(&mut user, file(name));
        user.wait_until(|it| {
            it.state()
                .plan()
                .settings
                .underlay
                .as_ref()
                .is_some_and(|it| it.image.path().ends_with(name))
        });
        assert_eq!(placed(&user).unwrap()[2], DVec2::new(100.0, -50.0));
    }
    user.0.run_steps(3);

    // Half the size and a quarter turn, about the middle.
    for place in [(-40.0, 0.0), (0.0, -20.0), (40.0, 0.0), (0.0, 20.0)] {
        user.click(place);
    }
    assert!(is_near(placed(&user).unwrap()[2], (25.0, 50.0)), "{:?}", placed(&user));
    user.type_into("Opacity", "0.25");
    user.press(Modifiers::COMMAND, Key::S);
    user.wait_for_text("Saved");
    let saved = Plan::load(&file("plans/town.ron")).unwrap().settings.underlay.unwrap();
    assert_eq!(
        (saved.opacity, saved.image.content()),
        (0.25, &fs::read(file("c.gif")).unwrap()[..])
    );
}

#[test]
fn a_dropped_mesh_is_placed_by_a_click_with_its_materials_and_a_damaged_one_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let file = |name: &str| folder.path().join(name);
    fs::write(
        file("kiosk.obj"),
        "mtllib kiosk.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl red\nf 1 2 3\n",
    )
    .unwrap();
    fs::write(file("kiosk.mtl"), "newmtl red\nKd 1 0 0\n").unwrap();
    fs::write(file("damaged.glb"), "glTF").unwrap();
    let mut user = User::new(None);
    drop_file(&mut user, file("kiosk.obj"));
    user.wait_for_text("Click to place the mesh");
    user.click((12.0, 8.0));
    user.type_into("Scale", "2.5");
    let model = user.only::<Model>();
    assert!(is_near(model.at, (12.0, 8.0)) && model.scale == 2.5 && model.files.len() == 1);

    drop_file(&mut user, file("damaged.glb"));
    user.wait_until(|harness| harness.query_by_label("OK").is_some());
    user.0.get_by_label_contains("damaged.glb");
}

#[test]
fn the_close_button_is_refused_only_while_work_is_unsaved() {
    let is_refused = |user: &mut User| {
        let window = user.0.input_mut().viewports.entry(egui::ViewportId::ROOT).or_default();
        window.events.push(egui::ViewportEvent::Close);
        user.0.step();
        let commands = &user.0.output().viewport_output[&egui::ViewportId::ROOT].commands;
        commands.contains(&egui::ViewportCommand::CancelClose)
    };
    assert!(!is_refused(&mut User::new(None)));
    let mut user = User::new(None);
    user.draw_crossroads_and_block();
    assert!(is_refused(&mut user));
    user.wait_for_text("Discard");
}
