//! The scenario's panel, and its places, lines and counts on the map.

use egui::{Key, Modifiers};
use flaneur_geom::DVec2;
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

/// A street with a shop and a school, with the scenario's panel open.
fn in_a_street() -> User {
    let mut user = User::with_elements(
        r#"1: Road(name: "High Street", class: Residential, points: [(-110, 0), (110, 0)]),
        2: Building(name: "École", function: School, height: 9, outline: (outer: [(-80, 6), (-50, 6), (-50, 30), (-80, 30)])),
        3: Building(name: "Market", function: Shop, height: 9, outline: (outer: [(50, 6), (80, 6), (80, 30), (50, 30)]))"#,
    );
    user.choose("Scenario");
    user
}

fn scenario(user: &User) -> Scenario {
    user.0.state().scenario().clone()
}

#[test]
fn a_source_joins_the_town_s_people_and_vehicles_and_its_ends_are_picked() {
    let mut user = in_a_street();
    assert_eq!(scenario(&user), Scenario::default());
    user.choose("Add a source");
    // One vehicle for each 110 m of street.
    assert!(scenario(&user).vehicles == Some(2) && scenario(&user).people >= Some(8));
    user.type_into("Vehicles kept driving", "7");
    user.choose("Choose From from a list");
    user.0.event(egui::Event::Text("eco".into()));
    user.0.run_steps(2);
    assert!(!user.sees("Market"));
    user.choose("École");
    for place in [(60.0, 20.0), (0.0, -30.0)] {
        user.choose("Pick To on the map");
        user.click(place);
    }
    let Scenario { sources, places, vehicles, .. } = scenario(&user);
    assert_eq!(
        (vehicles, sources[0].from.as_str(), sources[0].to.0.join(";")),
        (Some(7), "École", "Market;place 1".into())
    );
    assert!(is_near(places["place 1"].at.unwrap().in_plan(&user.plan()).unwrap(), (0.0, -30.0)));
}

#[test]
fn places_and_lines_are_selected_reshaped_renamed_and_removed_on_the_map() {
    let mut user = in_a_street();
    for (tool, ends) in [
        ("Draw a place", [(-30.0, -50.0), (10.0, -20.0)]),
        ("Draw a counting line", [(30.0, 10.0), (30.0, -10.0)]),
    ] {
        user.choose(tool);
        ends.into_iter().for_each(|it| user.click(it));
    }
    user.drag((30.0, -10.0), (40.0, -20.0));
    let located = |point: &flaneur_sim::scenario::Point| -> DVec2 {
        point.in_plan(&Plan::default()).unwrap()
    };
    assert!(is_near(located(&scenario(&user).lines[0].right), (40.0, -20.0)));
    user.key(Key::Delete);
    user.choose("Add a source");
    user.type_into("From", "place 1");

    user.click((-20.0, -30.0));
    user.drag((-10.0, -50.0), (-10.0, -60.0));
    user.drag((-20.0, -30.0), (-25.0, -30.0));
    user.type_into("Name", "fair");
    let Scenario { places, sources, lines, .. } = scenario(&user);
    let corners: Vec<_> = places["fair"].outline.iter().map(located).collect();
    assert!(
        corners.len() == 5
            && is_near(corners[0], (-35.0, -50.0))
            && is_near(corners[1], (-15.0, -60.0)),
        "{corners:?}"
    );
    assert_eq!(
        (sources[0].from.as_str(), lines.len(), user.plan().elements().count()),
        ("fair", 0, 3)
    );
}

#[test]
fn dropped_counts_are_edited_on_the_map_and_calibrated_to() {
    let (folder, mut user) = (tempfile::tempdir().unwrap(), in_a_street());
    let table = folder.path().join("counts.csv");
    std::fs::write(
        &table,
        "name,x,y,start,end,count\nMiddle,0,40,12:00,13:00,60\nMiddle,0,40,13:00,14:00,50\n",
    )
    .unwrap();
    crate::files::drop_file(&mut user, table);
    user.wait_for_text("Read 2 counts");
    user.click((0.0, 40.0));
    user.drag((0.0, 40.0), (0.0, 4.0));
    user.type_into("Name", "Centre");
    user.choose("Place a count site");
    user.click((20.0, 4.0));
    let counts = scenario(&user).listed_counts();
    assert_eq!(
        counts.iter().map(|it| it.name.as_str()).collect::<Vec<_>>(),
        ["Centre", "Centre", "site 1"]
    );
    assert!(
        is_near(counts[1].at.in_plan(&user.plan()).unwrap(), (0.0, 4.0))
            && counts[1].period == [46_800.0, 50_400.0]
    );
    user.key(Key::Delete);

    user.choose("Calibrate");
    user.wait_for_text("100% now");
    assert!(scenario(&user).calibration.people.is_some() && scenario(&user).vehicles == Some(2));
}

#[test]
fn a_plan_is_reopened_with_its_scenario_also_after_it_is_saved_under_another_name() {
    let folder = tempfile::tempdir().unwrap();
    let mut user = with_a_place(folder.path());
    user.press(Modifiers::COMMAND, Key::S);
    user.wait_for_text("town.scenario.ron");
    user.press(Modifiers::COMMAND | Modifiers::SHIFT, Key::S);
    user.enter(&folder.path().join("copy.ron").display().to_string());
    user.wait_for_text("copy.scenario.ron");
    for name in ["town.ron", "copy.ron"] {
        let mut user = User::new(None);
        user.choose_file(Key::O, &folder.path().join(name));
        user.wait_for_text("place 1");
        assert_eq!((places(&user), scenario(&user).city), (1, name.into()));
    }
}
