//! Which roads and paths vehicles choose.

use flaneur_city::LinkId;
use flaneur_plan::Plan;

use crate::traffic::{assert_sound, plan_of};
use crate::{play, run_until, try_to_play};

/// A road from "West" to "East", whose middle goes 40 m north by "Round", and more elements. Round
/// is 380 m long, and its ends are 300 m apart, at (0, 0) and (300, 0).
fn with_bypass(class: &str, more: &str) -> Plan {
    plan_of(&format!(
        r#"1: Road(name: "West", class: {class}, speed_kmh: 30, points: [(-150, 0), (0, 0)]),
        2: Road(name: "East", class: {class}, speed_kmh: 30, points: [(300, 0), (450, 0)]),
        3: Road(name: "Round", class: {class}, speed_kmh: 30, points: [(0, 0), (0, 40), (300, 40), (300, 0)]),
        {more}"#
    ))
}

/// Drives five vehicles of a kind between two places, and returns how many of them used a road.
#[track_caller]
fn users(plan: &Plan, kind: &str, [from, to]: [&str; 2], road: &str) -> u32 {
    let flow =
        format!(r#"from: "{from}", to: "{to}", hourly: 360, until: 50, fleet: {{"{kind}": 1}}"#);
    let mut simulation = play(plan, &format!("traffic: [({flow})]"));
    run_until(&mut simulation, 600.0);
    assert_eq!(simulation.summary().vehicles.arrived, 5);
    assert_sound(&simulation);
    let is_on_road = |link: LinkId| simulation.city()[link].name.as_deref() == Some(road);
    simulation.passes().filter(|&(link, _)| is_on_road(link)).map(|it| it.1).max().unwrap_or(0)
}

const EASTWARD: [&str; 2] = ["West", "East"];
const WESTWARD: [&str; 2] = ["East", "West"];

fn shortcut(fields: &str) -> String {
    format!(r#"4: Road(name: "Short", points: [(0, 0), (300, 0)], {fields}),"#)
}

#[test]
fn drivers_keep_to_a_major_road_where_a_side_street_is_a_little_shorter_and_cyclists_do_not() {
    let short = shortcut("class: Residential");
    assert_eq!(users(&with_bypass("Residential", &short), "car", EASTWARD, "Short"), 5);
    let plan = with_bypass("Primary", &short);
    assert_eq!(["car", "bike"].map(|kind| users(&plan, kind, EASTWARD, "Short")), [0, 5]);
}

#[test]
fn through_traffic_enters_mostly_by_the_major_road() {
    let plan = plan_of(
        "1: Road(class: Primary, points: [(-300, 0), (300, 0)]),
        2: Road(class: Residential, points: [(0, -300), (0, 300)])",
    );
    let mut simulation = play(&plan, r#"people: 0, vehicles: 20, fleet: {"car": 1}"#);
    let mut entries = [0, 0];
    while simulation.time() < 600.0 {
        simulation.tick();
        for id in simulation.vehicle_departures().iter().filter_map(|it| it.vehicle) {
            let at = simulation.world().vehicle(id).unwrap().sections[0].position.abs();
            entries = [entries[0] + u32::from(at.x > 280.0), entries[1] + u32::from(at.y > 280.0)];
        }
    }
    assert!(entries[0] > 50 && entries[0] > 10 * entries[1], "{entries:?}");
}

const LOCAL: &str =
    "class: Residential, access: [(modes: [Car], allowed: true, destination_only: true)]";

#[test]
fn a_street_for_destinations_only_takes_the_trips_that_start_or_end_in_its_area_and_no_others() {
    // A drive with the same access leads off the shortcut, to a yard that states none. Nor does
    // the cul-de-sac.
    let more = format!(
        r#"{} 5: Road(name: "Drive", points: [(150, 0), (150, -40)], {LOCAL}),
        6: Road(name: "Yard", class: Residential, points: [(150, -40), (150, -90), (190, -90), (190, -40), (150, -40)]),
        7: Road(name: "Close", class: Residential, points: [(80, 0), (80, -35)])"#,
        shortcut(LOCAL)
    );
    let plan = with_bypass("Residential", &more);
    assert_eq!(["car", "bike"].map(|kind| users(&plan, kind, EASTWARD, "Short")), [0, 5]);
    for ends in [
        ["West", "Short"],
        ["West", "Drive"],
        ["West", "Yard"],
        ["Yard", "East"],
        ["West", "Close"],
    ] {
        assert_eq!(users(&plan, "car", ends, "Short"), 5, "{ends:?}");
    }
}

#[test]
fn a_street_for_destinations_only_is_no_through_route_even_if_there_is_no_other() {
    let plan = plan_of(&format!(
        r#"1: Road(name: "West", class: Residential, points: [(-150, 0), (0, 0)]),
        2: Road(name: "East", class: Residential, points: [(300, 0), (450, 0)]), {}"#,
        shortcut(LOCAL)
    ));
    let error = try_to_play(&plan, r#"traffic: [(from: "West", to: "East", hourly: 60)]"#).err();
    assert!(error.is_some_and(|it| it.to_string().contains("has no route")));
}

#[test]
fn cyclists_ride_against_a_one_way_street_in_its_contraflow_lane() {
    let lanes =
        "(kind: Cycle, width: 1, direction: Backward), (kind: Car, width: 3.2, direction: Forward)";
    let plan =
        with_bypass("Residential", &shortcut(&format!("class: Residential, lanes: [{lanes}]")));
    assert_eq!(["car", "bike"].map(|kind| users(&plan, kind, WESTWARD, "Short")), [0, 5]);
}

#[test]
fn cyclists_leave_a_street_between_its_junctions_for_a_path_that_is_open_to_them() {
    let open = "speed_kmh: 20, access: [(modes: [Bicycle], allowed: true)]";
    for (fields, riders) in [
        ("Cycleway", 5),
        (&format!("Footway, {open}"), 5),
        (&format!("Steps, {open}"), 0),
        ("Footway", 0),
    ] {
        // The path is 20 m longer than the street, and has a fork.
        let more = format!(
            r#"4: Road(name: "Path", class: {fields}, points: [(-50, 0), (-50, -50), (350, -50), (350, 0)]),
            5: Road(class: Footway, points: [(100, -50), (100, -90)])"#
        );
        let plan = with_bypass("Tertiary", &more);
        for ends in [EASTWARD, WESTWARD] {
            assert_eq!(users(&plan, "bike", ends, "Path"), riders, "{fields}");
        }
        // The gaps in the street neither stop its cars nor count them twice.
        assert_eq!(["Path", "West"].map(|road| users(&plan, "car", EASTWARD, road)), [0, 5]);
    }
}

#[test]
fn the_trucks_of_a_flow_are_impossible_at_a_low_bridge_and_its_cars_drive() {
    let plan = plan_of(
        r#"1: Road(name: "West", class: Tertiary, points: [(-150, 0), (0, 0)]),
        2: Road(class: Tertiary, points: [(0, 0), (50, 0)], access: [(modes: [Car, Truck], allowed: false, size: [Over(Height, 2.5)])]),
        3: Road(name: "East", class: Tertiary, points: [(50, 0), (200, 0)])"#,
    );
    let flow = |fleet| {
        format!(r#"traffic: [(from: "West", to: "East", hourly: 720, until: 100, fleet: {fleet})]"#)
    };
    assert!(try_to_play(&plan, &flow(r#"{"truck": 1}"#)).is_err());
    let mut simulation = play(&plan, &flow(r#"{"car": 1, "truck": 1}"#));
    run_until(&mut simulation, 300.0);
    let summary = simulation.summary();
    let (arrived, impossible) = (summary.vehicles.arrived, summary.vehicles_impossible);
    assert!(arrived + impossible == 20 && arrived.min(impossible) > 0, "{arrived} {impossible}");
}

#[test]
fn a_flow_to_a_point_ends_across_the_street_if_its_own_side_cannot_be_reached() {
    let plan = plan_of(r#"1: Road(name: "Main", class: Tertiary, points: [(0, 0), (300, 0)])"#);
    let fields = r#"places: {"entry": (at: (0, -2)), "home": (at: (150, 8))},
        traffic: [(from: "entry", to: "home", hourly: 360, until: 50)]"#;
    let mut simulation = play(&plan, fields);
    run_until(&mut simulation, 200.0);
    assert_eq!(simulation.summary().vehicles.arrived, 5);
}
