//! The window as it opens, the File and Help menus, and the way between the editor and Play.

use std::sync::Arc;

use egui::Key;
use egui_kittest::kittest::Queryable;
use flaneur_city::City;
use flaneur_editor::Editor;
use flaneur_geom::DVec2;

use crate::user::User;

fn watching() -> User {
    let plan = flaneur_generate::town(7, 400.0).unwrap();
    let (city, mut editor) = (Arc::new(City::build(&plan).unwrap()), Editor::new(plan, None, None));
    editor.watch(city, Default::default(), Default::default());
    User::of(editor)
}

/// Clicks the entries of menus in turn, by the start of their texts.
fn menu(user: &mut User, entries: &[&str]) {
    user.choose(entries[0]);
    for entry in &entries[1..] {
        user.0.get_all_by_label_contains(entry).last().unwrap().click();
        user.0.run_steps(3);
    }
}

#[test]
fn the_living_town_leads_to_its_editor_and_play_keeps_the_map_s_view_and_north() {
    let mut user = watching();
    user.wait_for_text("people · ");
    user.choose("Edit this town");
    assert!(user.city().buildings().len() > 50);
    user.0.state_mut().look_at(flaneur_geom::Bounds::around(DVec2::new(70.0, -40.0), 50.0));
    user.key(Key::F5);
    user.wait_for_text("Back to the editor");
    let camera = user.0.state().viewer().unwrap().camera();
    assert!(camera.target.truncate().distance(DVec2::new(70.0, -40.0)) < 0.1);
    assert!((camera.target - camera.eye).truncate().normalize().y > 0.9999);
}

#[test]
fn a_town_is_generated_from_the_opening_view() {
    let mut user = watching();
    menu(&mut user, &["File", "Generate a town…"]);
    user.type_into("Across", "400");
    user.type_into("Seed", "3");
    user.choose("Generate");
    let town = flaneur_generate::town(3, 400.0).unwrap();
    user.wait_until(|harness| *harness.state().plan() == town);
    assert!(user.sees("Inspector"));
}

#[test]
fn every_example_opens_with_no_problem_and_its_people_walk() {
    for name in [
        "The built-in town",
        "A concert in the town square",
        "A busy crossroads",
        "Evacuating a hall",
    ] {
        let mut user = User::new(None);
        menu(&mut user, &["File", "Examples", name]);
        user.wait_until(|harness| !harness.state().plan().is_empty());
        assert_eq!(user.city().problems(), [], "{name}");
        user.key(Key::F5);
        user.wait_until(|harness| {
            harness.state().viewer().is_some_and(|it| it.people().len() > 50)
        });
    }
}

#[test]
fn the_shortcuts_are_listed_as_they_are_printed_on_the_keys() {
    let mut user = User::new(None);
    menu(&mut user, &["Help", "Keyboard shortcuts"]);
    assert!(
        user.sees("Rotate left")
            && user.sees("Page Up")
            && user.sees("Pause or resume")
            && !user.sees("Bracket")
    );
    user.key(Key::Escape);
    user.choose("Edit");
    assert!(user.sees("[") && !user.sees("Bracket") && !user.sees("Page Up"));
}

#[test]
fn the_guide_goes_on_as_each_step_is_done() {
    let mut user = watching();
    menu(&mut user, &["Help", "Draw your first street"]);
    assert!(user.sees("step 1 of 5") && user.plan().is_empty());
    user.key(Key::R);
    assert!(user.sees("step 2 of 5"));
    [(-60.0, -20.0), (20.0, -20.0), (20.0, 50.0), (-60.0, 50.0), (-60.0, -20.0)]
        .into_iter()
        .for_each(|it| user.click(it));
    assert!(user.sees("step 3 of 5"));
    user.key(Key::F);
    user.click((-20.0, 10.0));
    user.wait_for_text("step 4 of 5");
    user.select((-30.0, 51.0));
    user.type_into("Sidewalks", "3");
    assert!(user.sees("step 5 of 5"));
    user.choose("Close the guide");
    assert!(!user.sees("Your first street"));
}
