//! The scenario window.

use egui::{Key, Modifiers};
use flaneur_plan::Plan;
use flaneur_sim::Scenario;

use crate::user::{User, is_near};

#[test]
fn a_drawn_place_and_a_source_are_stored_in_a_scenario_that_names_the_plan() {
    let folder = tempfile::tempdir().unwrap();
    let plan = folder.path().join("town.ron");
    Plan::default().save(&plan).unwrap();
    let mut user = User::new(Some(plan));
    user.choose("Scenario");
    user.choose("Draw a place");
    user.click((40.0, -50.0));
    user.click((60.0, -40.0));
    user.choose("Add a source");
    user.type_into("From", "place 1");
    user.type_into("Scenario file", "rush.ron");
    user.choose("Store");

    let stored = Scenario::load(&folder.path().join("rush.ron"), &[]).unwrap();
    assert_eq!((stored.city.as_str(), stored.sources[0].from.as_str()), ("town.ron", "place 1"));
    assert!(is_near(
        stored.places["place 1"].outline[0].in_plan(&Plan::default()).unwrap(),
        (40.0, -50.0)
    ));
    assert_eq!(&stored, user.0.state().scenario());

    user.type_into("Scenario file", "town.ron");
    user.choose("Store");
    assert!(Plan::load(&folder.path().join("town.ron")).is_ok());
}

/// A saved empty plan, and a scenario with one place that has not been stored.
fn with_a_place(folder: &std::path::Path) -> User {
    let plan = folder.join("town.ron");
    Plan::default().save(&plan).unwrap();
    let mut user = User::new(Some(plan));
    user.0.state_mut().keep_state_in(folder.join("state"));
    user.choose("Scenario");
    user.choose("Draw a place");
    user.click((40.0, -50.0));
    user.click((60.0, -40.0));
    user
}

fn places(user: &User) -> usize {
    user.0.state().scenario().places.len()
}

#[test]
fn edits_of_the_plan_and_of_the_scenario_are_undone_in_their_order() {
    let folder = tempfile::tempdir().unwrap();
    let mut user = with_a_place(folder.path());
    user.draw(Key::R, &[(40.0, 20.0), (80.0, 20.0)]);
    user.choose("Add a source");
    let mut after = |modifiers| {
        user.press(modifiers, Key::Z);
        (places(&user), user.plan().roads().count(), user.0.state().scenario().sources.len())
    };
    let undone = [Modifiers::COMMAND; 3].map(&mut after);
    assert_eq!(undone, [(1, 1, 0), (1, 0, 0), (0, 0, 0)]);
    let redone = [Modifiers::COMMAND | Modifiers::SHIFT; 3].map(&mut after);
    assert_eq!(redone, [(1, 0, 0), (1, 1, 0), (1, 1, 1)]);
}

#[test]
fn a_changed_scenario_is_asked_about_before_load_store_and_quit() {
    let folder = tempfile::tempdir().unwrap();
    let other = folder.path().join("other.ron");
    Scenario::of_city("town.ron").save(&other).unwrap();
    let mut user = with_a_place(folder.path());
    user.type_into("Scenario file", "other.ron");
    for verb in ["Load", "Store"] {
        user.choose(verb);
        user.choose("Cancel");
    }
    assert_eq!((places(&user), Scenario::load(&other, &[]).unwrap().places.len()), (1, 0));

    user.press(Modifiers::COMMAND, Key::Q);
    user.wait_for_text("Save the changes to the scenario");
    user.choose("Save");
    let stored = folder.path().join("town.scenario.ron");
    user.wait_until(|_| stored.exists());
    assert_eq!(Scenario::load(&stored, &[]).unwrap().places.len(), 1);
}

#[test]
fn a_killed_editors_scenario_is_recovered() {
    let folder = tempfile::tempdir().unwrap();
    let mut killed = with_a_place(folder.path());
    let copies = folder.path().join("state/recovery");
    let has_copy = |entry: std::fs::DirEntry| entry.path().join("plan.ron").exists();
    killed.wait_until(|_| copies.read_dir().is_ok_and(|it| it.flatten().any(has_copy)));
    let scenario = killed.0.state().scenario().clone();
    drop(killed);

    let mut user = User::new(None);
    user.0.state_mut().keep_state_in(folder.path().join("state"));
    user.wait_for_text("Recover");
    user.choose("Recover");
    user.wait_for_text("not stored");
    assert_eq!(user.0.state().scenario(), &scenario);
}
