//! The inspector, the lists, and the tools that only look.

use egui::{Key, Modifiers};
use egui_kittest::kittest::Queryable;
use flaneur_geom::{DVec2, Polygon};
use flaneur_plan::{Attribute, Building, Object, ObjectKind, Origin, Plan, Provenance, RoofShape};

use crate::user::{User, street};

fn house(x: f64, height: f64) -> Building {
    Building::new(Polygon::rectangle(DVec2::new(x, 10.0), DVec2::new(x + 20.0, 30.0)), height)
}

/// Lets the map's animation end, and returns whether `place` is then at the map's centre.
fn looks_at(user: &mut User, place: DVec2, middle: egui::Pos2) -> bool {
    user.0.run_steps(40);
    user.0.state().screen_position(place).distance(middle) < 2.0
}

fn middle_of_map(user: &User) -> egui::Pos2 {
    user.0.state().screen_position(DVec2::new(0.0, -10.0))
}

#[test]
fn one_field_sets_a_whole_selection_and_says_where_values_came_from() {
    let mut plan = Plan::default();
    for (x, height) in [(-30.0, 9.0), (10.0, 15.0)] {
        let mut building = house(x, height);
        building.provenance = Provenance::imported("way/1");
        building.provenance.guessed.insert(Attribute::Height);
        plan.add(building);
    }
    let mut user = User::with(plan);
    let count = |user: &User, word: &str| user.0.query_all_by_label(word).count();
    user.select((-20.0, 20.0));
    assert!(count(&user, "guessed") > 0 && count(&user, "mapped") > 0);
    assert_eq!((count(&user, "mixed"), count(&user, "edited")), (0, 0));
    user.select_also((20.0, 20.0));
    assert_eq!(count(&user, "mixed"), 1);

    user.type_into("Height", "21");
    user.pick("Roof", "Gabled");
    for building in user.all::<Building>() {
        let origin = building.provenance.origin(Attribute::Height);
        assert_eq!(
            (building.height, building.roof, origin),
            (21.0, RoofShape::Gabled, Origin::Edited)
        );
    }
    assert!(count(&user, "edited") > 0 && count(&user, "guessed") == 0);
}

#[test]
fn a_lamp_in_a_wall_is_listed_until_it_is_moved_out() {
    let mut plan = Plan::default();
    plan.add(house(0.0, 9.0));
    plan.add(Object::new(ObjectKind::Lamp, DVec2::new(10.0, 9.9)));
    let mut user = User::with(plan);
    user.wait_for_text("Problems: 1");
    user.choose("Problems: 1");
    user.wait_for_text("the lamp stands in a wall");
    user.select((10.0, 9.9));
    user.drag((10.0, 9.9), (10.0, 0.0));
    user.wait_for_text("Problems: 0");
}

#[test]
fn an_outline_that_crosses_itself_is_listed_flown_to_and_repaired() {
    let mut user = User::with(Plan::default());
    let middle = middle_of_map(&user);
    user.draw(Key::B, &[(20.0, 20.0), (50.0, 40.0), (50.0, 20.0), (20.0, 40.0)]);
    user.wait_for_text("Problems: 1");
    user.choose("Problems: 1");
    user.0.get_by_label_contains("crosses itself").click();
    let corner = user.only::<Building>().outline.outer[0];
    assert!(looks_at(&mut user, corner, middle));
    user.drag((50.0, 40.0), (40.0, 5.0));
    user.wait_for_text("Problems: 0");
    assert_eq!(user.city().buildings().len(), 1);
}

#[test]
fn the_search_and_the_tree_find_a_building_by_its_name() {
    let mut plan = Plan::default();
    let mut library = house(60.0, 12.0);
    library.name = Some("Old Library".into());
    plan.add(library);
    plan.add(house(-80.0, 9.0));
    let mut user = User::with(plan);
    let middle = middle_of_map(&user);
    user.press(Modifiers::COMMAND, Key::F);
    user.wait_for_text("Unfold");
    while user.0.query_by_label("Unfold").is_some() {
        user.choose("Unfold");
    }
    assert!(user.0.query_all_by_label("Old Library").count() > 0);

    user.press(Modifiers::COMMAND, Key::F);
    user.enter("libr");
    assert!(looks_at(&mut user, DVec2::new(70.0, 20.0), middle));
    user.key(Key::Delete);
    assert_eq!(user.only::<Building>().name, None);
}

#[test]
fn a_hidden_level_cannot_be_selected_and_every_layer_can_be_shown() {
    let mut plan = Plan::default();
    plan.add(street(&[(-80.0, 0.0), (80.0, 0.0)]));
    let mut bridge = street(&[(0.0, -60.0), (0.0, 60.0)]);
    (bridge.level, bridge.structure) = (1, flaneur_plan::Structure::Bridge);
    plan.add(bridge);
    let mut user = User::with(plan);
    user.choose("Layers");
    let shapes = |user: &User| user.0.output().shapes.len();
    for layer in ["Passable borders", "Accessibility graph", "Lane links"] {
        let before = shapes(&user);
        user.choose(layer);
        user.wait_until(|harness| harness.output().shapes.len() > before + 10);
    }
    user.choose("Level 1");
    user.press(Modifiers::COMMAND, Key::A);
    user.key(Key::Delete);
    assert_eq!(user.only::<flaneur_plan::Road>().level, 1);
}

#[test]
fn the_ruler_measures_length_and_area() {
    let mut user = User::new(None);
    user.key(Key::L);
    user.click((0.0, 0.0));
    user.enter("30<0");
    user.enter("40<90");
    user.key(Key::Enter);
    user.0.get_by_label("Length 70.0 m");
    user.0.get_by_label("Area enclosed 600 m²");
}

#[test]
fn the_probe_goes_round_by_a_crossing_until_it_is_made_careless() {
    let mut plan = Plan::default();
    let mut road = street(&[(-100.0, 0.0), (100.0, 0.0)]);
    let zebra = flaneur_plan::MarkerKind::Crossing(flaneur_plan::CrossingKind::Zebra);
    road.markers.push(flaneur_plan::Marker::new(DVec2::X * 20.0, zebra));
    plan.add(road);
    let mut user = User::with(plan);
    user.key(Key::P);
    user.click((0.0, 4.0));
    user.click((0.0, -4.0));
    user.wait_for_text(", 0 m among traffic");
    user.type_into("Caution", "0");
    user.type_into("Laziness", "1");
    user.wait_for_text("8 m, 6 m among traffic");
}

#[test]
fn a_search_ignores_accents_and_punctuation() {
    let mut user = User::with_elements(
        r#"1: Road(name: "Rue des États-Unis", class: Residential, points: [(-50, 0), (50, 0)])"#,
    );
    user.press(Modifiers::COMMAND, Key::F);
    user.enter("etats unis");
    assert!(user.sees("1 found"));
}

#[test]
fn many_problems_keep_the_layout_and_are_grouped_and_filtered() {
    let mut user = User::with(Plan::default());
    let layout = |user: &User| (middle_of_map(user), user.0.get_by_label("Results").rect());
    let before = layout(&user);
    let missing = (0..1400).map(|it| format!("{it} of its nodes are missing"));
    let problems = missing
        .chain(["maxaxleload is not read".into()])
        .map(|it| flaneur_plan::Problem::new(it, None, None));
    user.0.state_mut().set_import_problems(problems.collect());
    user.0.run_steps(3);
    user.choose("Problems: 1401");
    assert_eq!(layout(&user), before);
    assert!(user.sees("maxaxleload") && !user.sees("2 of its nodes"));
    user.choose("1400 × N of its nodes are missing");
    assert!(user.sees("2 of its nodes"));
    user.type_into("Filter the problems", "axle");
    assert!(user.sees("maxaxleload") && !user.sees("nodes"));
}
