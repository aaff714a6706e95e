//! The scenario window.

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
    assert!(is_near(stored.places["place 1"].outline[0], (40.0, -50.0)));
    assert_eq!(&stored, user.0.state().scenario());

    user.type_into("Scenario file", "town.ron");
    user.choose("Store");
    assert!(Plan::load(&folder.path().join("town.ron")).is_ok());
}
