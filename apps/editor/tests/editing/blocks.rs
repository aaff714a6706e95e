//! The tools for blocks and what stands in them.

use egui::{Key, Modifiers};
use flaneur_city::{Closure, SpaceKind};
use flaneur_geom::{DVec2, polyline};
use flaneur_plan::{
    Area, AreaKind, Barrier, BarrierKind, Building, BuildingFunction, Group, Object, ObjectKind,
    Road, Zone, ZoneRole,
};

use crate::user::{Place, User, is_near};

const SQUARE: [Place; 4] = [(0.0, 0.0), (40.0, 0.0), (40.0, 40.0), (0.0, 40.0)];

fn fill(user: &mut User, with: &str) {
    let before = user.plan();
    user.key(Key::F);
    user.choose(with);
    user.click((0.0, 0.0));
    user.wait_until(|harness| *harness.state().plan() != before);
}

#[test]
fn a_building_gets_a_courtyard_and_a_door_where_it_is_clicked() {
    let mut user = User::new(None);
    user.draw(Key::B, &SQUARE);
    user.choose("Hole");
    user.trace(&[(10.0, 10.0), (30.0, 10.0), (30.0, 30.0), (10.0, 30.0)]);
    user.key(Key::D);
    user.click((41.0, 12.0));
    assert!((user.only::<Building>().outline.area() - 1200.0).abs() < 15.0);
    let doors: Vec<DVec2> = user.city().doors().iter().map(|door| door.at).collect();
    assert!(doors.len() == 1 && is_near(doors[0], (40.0, 12.0)), "{doors:?}");
}

#[test]
fn a_filled_block_follows_a_dragged_street_and_its_settings_in_one_step_each() {
    let mut user = User::in_block();
    fill(&mut user, "Terraces");
    let east_front = |user: &User| {
        user.all::<Building>().iter().map(|it| it.outline.bounds().max.x).fold(0.0, f64::max)
    };
    let filled = user.plan();
    assert!((east_front(&user) - 54.25).abs() < 0.3);

    user.select((60.0, 20.0));
    user.drag((60.0, 20.0), (72.0, 20.0));
    assert!((east_front(&user) - 66.25).abs() < 0.5, "{}", east_front(&user));
    user.press(Modifiers::COMMAND, Key::Z);
    assert_eq!(user.plan(), filled);

    user.select((0.0, 20.5));
    user.type_into("Storeys", "9");
    assert!(user.all::<Building>().iter().all(|building| building.storeys == Some(9)));
    user.press(Modifiers::COMMAND, Key::Z);
    assert_eq!(user.plan(), filled);
}

#[test]
fn a_park_takes_the_place_of_houses_and_its_fence_has_the_one_gate() {
    let mut user = User::in_block();
    fill(&mut user, "Houses");
    assert!(user.all::<Building>().len() > 5);
    user.choose("Park");
    user.pick("Enclosed by", "Hedge");
    user.choose("Paths");
    fill(&mut user, "Park");
    user.key(Key::D);
    user.click((10.0, 34.0));
    assert_eq!((user.only::<Area>().kind, user.all::<Building>().len()), (AreaKind::Park, 0));
    let city = user.city();
    let gates =
        city.borders().iter().filter(|it| it.closure == Some(Closure::Gate(BarrierKind::Hedge)));
    assert!((gates.map(|gate| gate.length()).sum::<f64>() - 3.0).abs() < 0.01);
}

#[test]
fn open_land_cannot_be_filled() {
    let mut user = User::in_block();
    user.key(Key::F);
    user.click((90.0, 0.0));
    user.wait_for_text("No closed loop");
    assert_eq!(user.all::<Group>(), []);
}

#[test]
fn a_rail_follows_the_kerb_between_two_clicks_and_a_fence_turns_a_corner() {
    let mut user = User::in_block();
    user.key(Key::W);
    user.pick("Made of", "Rail");
    user.trace(&[(-20.0, 37.3), (20.0, 37.3)]);
    let city = user.city();
    let rails =
        city.borders().iter().filter(|it| it.closure == Some(Closure::Barrier(BarrierKind::Rail)));
    let rails: Vec<_> = rails.collect();
    assert!(rails.iter().all(|rail| city[rail.left].sunken != city[rail.right.unwrap()].sunken));
    assert!((rails.iter().map(|rail| rail.length()).sum::<f64>() - 40.0).abs() < 0.5);

    user.key(Key::B);
    user.choose("Park");
    user.trace(&[(-30.0, -20.0), (10.0, -20.0), (10.0, 10.0), (-30.0, 10.0)]);
    user.city();
    user.draw(Key::W, &[(-10.0, -20.0), (10.0, -5.0)]);
    let fence = &user.all::<Barrier>()[1];
    assert!((polyline::length(&fence.points) - 35.0).abs() < 0.6, "{:?}", fence.points);
}

#[test]
fn a_click_places_a_venue_of_the_chosen_kind() {
    use flaneur_plan::{Venue, VenueKind};
    let mut user = User::new(None);
    user.key(Key::E);
    user.pick("Place", "Hotel");
    user.click((-20.0, 20.0));
    let venues = user.all::<Venue>();
    assert_eq!(venues.len(), 1);
    assert!(venues[0].kind == VenueKind::Hotel && is_near(venues[0].at, (-20.0, 20.0)));
}

#[test]
fn furniture_stands_singly_or_evenly_along_a_line() {
    let mut user = User::new(None);
    user.key(Key::U);
    user.click((-20.0, 20.0));
    user.pick("Place", "Lamp");
    user.choose("Along a line");
    user.type_into("Spacing", "20");
    user.trace(&[(0.0, 0.0), (60.0, 0.0)]);
    let objects = user.all::<Object>();
    assert!(objects[0].kind == ObjectKind::Tree && is_near(objects[0].at, (-20.0, 20.0)));
    assert_eq!(objects.len(), 5);
    for (lamp, x) in objects[1..].iter().zip([0.0, 20.0, 40.0, 60.0]) {
        assert!(lamp.kind == ObjectKind::Lamp && is_near(lamp.at, (x, 0.0)));
    }
}

#[test]
fn a_line_drawn_round_things_names_their_quarter() {
    let mut user = User::in_block();
    user.key(Key::N);
    user.type_into("called", "Docklands");
    user.trace(&[(-70.0, -50.0), (70.0, -50.0), (70.0, 50.0), (-70.0, 50.0)]);
    let city = user.city();
    let spaces = city.hierarchy().spaces_of(city.region_at(DVec2::ZERO, 0).unwrap());
    let quarter = spaces.map(|id| &city.hierarchy()[id]).find(|it| it.kind == SpaceKind::Quarter);
    assert_eq!(quarter.unwrap().name, "Docklands");
}

#[test]
fn a_source_is_drawn_and_given_its_people() {
    let mut user = User::new(None);
    user.draw(Key::Z, &SQUARE);
    user.type_into("People", "120");
    assert!(matches!(user.only::<Zone>().role, ZoneRole::Source(source) if source.count == 120));
}

#[test]
fn a_source_walks_by_profile_until_it_is_given_a_speed() {
    let has_own_speed = |user: &User| matches!(user.only::<Zone>().role, ZoneRole::Source(it) if it.has_own_speed());
    let mut user = User::new(None);
    user.draw(Key::Z, &SQUARE);
    assert!(!has_own_speed(&user));
    user.choose("Speed");
    assert!(has_own_speed(&user));
    user.choose("Reset");
    assert!(!has_own_speed(&user));
}

#[test]
fn stairs_are_drawn_by_their_ends_and_become_a_lift_in_the_inspector() {
    use flaneur_plan::{Connector, ConnectorKind};
    let mut user = User::new(None);
    user.key(Key::K);
    user.click((0.0, 0.0));
    user.click((10.0, 0.0));
    user.select((5.0, 0.5));
    user.pick("Kind", "Lift");
    user.type_into("People", "12");
    let lift = user.only::<Connector>();
    assert!(is_near(lift.ends[1], (10.0, 0.0)) && lift.levels == [0, 1]);
    assert!(matches!(lift.kind, ConnectorKind::Lift { capacity: 12, .. }));
}

#[test]
fn a_block_is_filled_with_offices_towers_sheds_or_a_park_with_paths_and_benches() {
    let mut user = User::in_block();
    let kinds = [
        ("Offices", BuildingFunction::Office, 14.0..28.0),
        ("Towers", BuildingFunction::Apartments, 30.0..70.0),
        ("Sheds", BuildingFunction::Industry, 3.0..11.0),
    ];
    let benches =
        |user: &User| user.all::<Object>().iter().filter(|it| it.kind == ObjectKind::Bench).count();
    for (name, function, heights) in kinds {
        fill(&mut user, "Park");
        assert!(
            user.all::<Road>().len() > 4
                && benches(&user) >= 2
                && user.all::<Building>().is_empty()
        );
        fill(&mut user, name);
        let buildings = user.all::<Building>();
        assert!(
            buildings.len() >= 2
                && buildings
                    .iter()
                    .all(|it| it.function == function && heights.contains(&it.height)),
            "{name}"
        );
        assert_eq!((user.all::<Road>().len(), benches(&user)), (4, 0));
    }
}

#[test]
fn every_empty_block_is_filled_at_once_and_a_click_in_a_yard_shows_its_lots() {
    let mut user = User::in_block();
    user.draw(Key::R, &[(-20.0, -40.0), (-20.0, 40.0)]);
    user.draw(Key::B, &[(-45.0, 0.0), (-35.0, 0.0), (-35.0, 10.0), (-45.0, 10.0)]);
    user.key(Key::F);
    user.choose("Fill all empty blocks");
    user.wait_until(|harness| harness.state().plan().buildings().count() > 1);
    assert!(user.only::<Group>().outline.contains(DVec2::new(20.0, 0.0)));

    let trees = user.all::<Object>();
    let yard = (10..30)
        .map(|x| (f64::from(x), 0.0))
        .find(|&at| trees.iter().all(|it| it.at.distance(at.into()) > 3.0));
    user.select(yard.unwrap());
    assert!(user.sees("Frontage"));
}

#[test]
fn a_row_of_benches_faces_its_own_street_up_to_the_corner() {
    let mut user = User::in_block();
    user.key(Key::U);
    user.pick("Place", "Bench");
    user.choose("Along a line");
    user.trace(&[(0.0, 28.0), (52.0, 28.0)]);
    let city = user.city();
    assert!(city.objects().len() == 6 && city.objects().iter().all(|it| it.facing.y > 0.999));
}
