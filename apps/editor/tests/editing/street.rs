//! Redesigning a street between its facades.

use egui::{Key, Modifiers};
use egui_kittest::kittest::Queryable;
use flaneur_city::RegionKind;
use flaneur_geom::DVec2;
use flaneur_plan::{Direction, LaneKind, Mode, Road};

use crate::user::User;

/// A street of three pieces between facades 13 m apart. Each has sidewalks of 2 m. The second is drawn
/// the other way and has parking, and the third is one-way.
fn mixed_street() -> User {
    let (walk, park) = ("(kind: Sidewalk, width: 2)", "(kind: Parking, width: 2)");
    let [on, back] =
        ["Forward", "Backward"].map(|it| format!("(kind: Car, width: 3.5, direction: {it})"));
    let piece = |id, points, lanes: &[&str]| {
        format!(
            r#"{id}: Road(name: "High Street", class: Residential, points: {points}, lanes: [{}]),"#,
            lanes.join(",")
        )
    };
    let facade = |id, near: f64| {
        format!(
            "{id}: Building(height: 9, outline: (outer: [(-90, {near}), (90, {near}), (90, {0}), (-90, {0})])),",
            near * 3.0
        )
    };
    User::with_elements(
        &[
            piece(1, "[(-90, 0), (-30, 0)]", &[walk, &back, &on, walk]),
            piece(2, "[(30, 0), (-30, 0)]", &[walk, &back, &on, park, walk]),
            piece(3, "[(30, 0), (90, 0)]", &[walk, &on, walk]),
            facade(4, 7.5),
            facade(5, -5.5),
        ]
        .concat(),
    )
}

fn widths(user: &User) -> Vec<Vec<f64>> {
    user.all::<Road>().iter().map(|road| road.lanes.iter().map(|it| it.width).collect()).collect()
}

#[test]
fn one_sidewalk_of_a_whole_street_is_widened_and_nothing_else_changes() {
    let mut user = mixed_street();
    user.double_click((-50.0, 1.0));
    assert!(
        user.sees("High Street, the first of 3 pieces")
            && user.sees("facade to facade 13.0 m · left over 2.0 m")
    );
    user.pick("Room from", "The lanes first");
    user.choose("Lane 1");
    user.type_into("Width", "3");
    assert_eq!(
        widths(&user),
        [vec![3.0, 3.0, 3.0, 2.0], vec![2.0, 3.0, 3.0, 2.0, 3.0], vec![3.0, 2.5, 2.0]]
    );
    assert_eq!(user.all::<Road>()[2].lanes[1].direction, Direction::Forward);
    let city = user.city();
    let kind_at = |y: f64| city[city.region_at(DVec2::new(-60.0, y), 0).unwrap()].kind;
    assert_eq!(
        [5.6, 5.4, 2.6, 2.4, -3.4, -3.6].map(kind_at).map(|it| it == RegionKind::Sidewalk),
        [false, true, true, false, false, true]
    );
}

#[test]
fn sidewalks_take_what_is_left_over_then_the_roadway_and_no_more() {
    let mut user = mixed_street();
    user.select((-50.0, 1.0));
    user.choose("Select the whole street");
    user.type_into("Sidewalks", "3.5");
    assert_eq!(widths(&user)[..2], [vec![3.5, 2.75, 2.75, 3.5], vec![3.5, 2.5, 2.5, 2.0, 3.5]]);
    user.type_into("Sidewalks", "6");
    assert!((widths(&user)[0].iter().sum::<f64>() - 13.0).abs() < 1e-9);
    assert!(user.sees("There is no room for that on 3 pieces") && user.sees("left over 0.0 m"));
}

#[test]
fn widening_the_sidewalks_narrows_none_that_is_wider_already() {
    let mut user = mixed_street();
    user.select((-50.0, 1.0));
    user.choose("Lane 1");
    user.type_into("Width", "4");
    user.type_into("Sidewalks", "3");
    assert_eq!(widths(&user)[0], [4.0, 3.0, 3.0, 3.0]);
    user.type_into("Sidewalks", "2");
    assert_eq!(widths(&user)[0], [4.0, 3.5, 3.5, 2.0]);
}

#[test]
fn a_road_is_measured_where_it_has_the_least_room() {
    let mut user = User::with_elements(
        "1: Road(class: Residential, points: [(-100, 0), (40, 0), (100, 0)]),
        2: Road(class: Residential, points: [(40, -50), (40, 0)]),
        3: Building(height: 9, outline: (outer: [(50, 6), (100, 6), (100, 20), (50, 20)])),
        4: Building(height: 9, outline: (outer: [(50, -20), (100, -20), (100, -6), (50, -6)]))",
    );
    user.select((-50.0, 1.0));
    assert!(user.sees("facade to facade 12.0 m"));
}

#[test]
fn a_sidewalk_under_the_buildings_is_a_listed_problem() {
    let mut user = mixed_street();
    user.select((-50.0, 1.0));
    user.pick("Room from", "Outside the street");
    user.choose("Lane 4");
    user.type_into("Width", "4.5");
    // The second piece already reaches 1 m under the south facade.
    user.wait_for_text("Problems: 2");
    user.choose("Problems: 2");
    user.choose("2 × the sidewalk is N m wide, but buildings leave N m");
    assert!(
        user.sees("the sidewalk is 4.5 m wide, but buildings leave 2.0 m")
            && user.sees("2.5 m lies under buildings")
    );
}

#[test]
fn a_dragged_kerb_takes_the_parking_and_gives_it_back_in_the_same_drag() {
    let mut user = mixed_street();
    user.select((10.0, 1.0));
    user.pick("Room from", "The parking first");
    let (kerb, metre) = (
        user.0.get_by_label("Edge 4").rect().center(),
        user.0.get_by_label("Lane 5").rect().width() / 2.0,
    );
    user.button_at(kerb, true);
    for (metres, expected) in [
        (1.0, vec![2.0, 4.0, 4.0, 3.0]),
        (0.0, vec![2.0, 3.5, 3.5, 2.0, 2.0]),
        (2.0, vec![2.0, 3.5, 3.5, 4.0]),
    ] {
        user.0.hover_at(kerb - egui::Vec2::X * metres * metre);
        user.0.run_steps(2);
        assert_eq!(widths(&user)[1], expected);
    }
    user.button_at(kerb - egui::Vec2::X * 2.0 * metre, false);
    user.press(Modifiers::COMMAND, Key::Z);
    assert_eq!(user.all::<Road>()[1].lanes[3].kind, LaneKind::Parking);
}

#[test]
fn a_street_found_by_name_is_closed_to_cars_and_opened_again() {
    let mut user = mixed_street();
    user.press(Modifiers::COMMAND, Key::F);
    user.enter("high");
    user.choose("Inspector");
    for (command, is_closed) in [("Close to cars", true), ("Open to cars", false)] {
        user.choose(command);
        assert!(user.all::<Road>().iter().all(|it| it.access.always_bans(Mode::Car) == is_closed
            && !it.access.always_bans(Mode::Bicycle)));
    }
}

#[test]
fn an_avenue_s_junction_leaves_no_scrap_of_grass_beside_its_zebras() {
    let mut user = User::new(None);
    user.key(Key::R);
    user.pick("Presets", "Avenue");
    user.trace(&[(-60.0, 20.0), (60.0, 20.0)]);
    user.trace(&[(0.0, -30.0), (0.0, 70.0)]);
    let city = user.city();
    let verges = Vec::from_iter(
        city.regions().iter().filter(|it| it.kind == RegionKind::Verge).map(|it| it.polygon.area()),
    );
    assert!(verges.len() == 8 && verges.iter().all(|&it| it > 20.0), "{verges:?}");
}
