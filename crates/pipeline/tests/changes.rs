//! A scenario's changes to streets.

#![cfg(test)]

use std::path::Path;

use flaneur_pipeline::Opened;
use flaneur_plan::{FileError, LaneKind, Mode, Road, RoadClass};
use flaneur_sim::Scenario;

/// High Street in two parts: a wide one with parking and four lanes, and a narrow one.
const PLAN: &str = r#"(version: 1, elements: {
    1: Road(name: "High Street", class: Secondary, points: [(0, 0), (100, 0)], lanes: [
        (kind: Sidewalk, width: 2), (kind: Parking, width: 2),
        (kind: Car, width: 3, direction: Backward), (kind: Car, width: 3, direction: Backward),
        (kind: Car, width: 3, direction: Forward), (kind: Car, width: 3, direction: Forward),
        (kind: Sidewalk, width: 2)]),
    2: Road(name: "High Street", class: Secondary, points: [(100, 0), (200, 0)], lanes: [
        (kind: Sidewalk, width: 2), (kind: Car, width: 3.5, direction: Forward), (kind: Sidewalk, width: 2)]),
    3: Road(name: "Mill Lane", class: Residential, points: [(100, 0), (100, 100)]),
})"#;

fn changed(changes: &str) -> Result<Opened, FileError> {
    let path =
        Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("high-street-{}.ron", changes.len()));
    std::fs::write(&path, PLAN).unwrap();
    let scenario = Scenario::from_text(
        &format!(r#"(city: "demo", changes: [{changes}])"#),
        Path::new("after.ron"),
    )?;
    flaneur_pipeline::open(path)?.with_changes(&scenario)
}

fn roads(opened: &Opened) -> Vec<&Road> {
    opened.plan.roads().map(|(_, road)| road).collect()
}

#[test]
fn sidewalks_take_their_room_from_the_roadway_and_a_part_that_lacks_it_is_listed() {
    let opened = changed(r#"(street: "high street", sidewalks: 5)"#).unwrap();
    let [wide, narrow, _] = roads(&opened)[..] else { panic!() };
    let widths = |road: &Road, kind| -> Vec<f64> {
        road.lanes
            .iter()
            .filter(|it| it.kind == kind)
            .map(|it| (it.width * 100.0).round() / 100.0)
            .collect()
    };
    // Of the 6 m, parking gives 2, one lane 3, and the three others a third each.
    assert_eq!(
        (widths(wide, LaneKind::Sidewalk), widths(wide, LaneKind::Car)),
        (vec![5.0; 2], vec![2.67; 3])
    );
    assert_eq!(
        (widths(narrow, LaneKind::Sidewalk), widths(narrow, LaneKind::Car)),
        (vec![2.5; 2], vec![2.5])
    );
    assert!((wide.width() - 18.0).abs() < 1e-9 && !opened.is_plan_file);
    let messages: Vec<_> = opened.problems.iter().map(|it| it.message.as_str()).collect();
    assert_eq!(messages, ["high street has room here for sidewalks of 2.5 m, not 5 m"]);
}

#[test]
fn a_street_closes_to_cars_or_is_paved_over_in_all_its_parts() {
    let opened = changed(r#"(street: "High Street", close_to_cars: true), (street: "Mill Lane", pedestrianise: true)"#).unwrap();
    let [wide, narrow, lane] = roads(&opened)[..] else { panic!() };
    assert!(
        [wide, narrow]
            .iter()
            .all(|it| it.access.always_bans(Mode::Car) && !it.access.restricts(Mode::Bus))
    );
    assert_eq!(lane.class, RoadClass::Pedestrian);
}

#[test]
fn an_unknown_street_is_refused_with_the_name_that_was_meant() {
    let error = changed(r#"(street: "Hihg Street", close_to_cars: true)"#).unwrap_err().to_string();
    assert!(
        ["after.ron", "change 1", r#"mean "High Street""#].iter().all(|it| error.contains(it)),
        "{error}"
    );
}

#[test]
fn a_mapped_sidewalk_counts_and_a_median_side_gets_none() {
    let plan = r#"(version: 1, elements: {
        1: Road(name: "Avenue", class: Primary, points: [(0, 0), (100, 0)], lanes: [
            (kind: Car, width: 3.5, direction: Forward), (kind: Car, width: 3.5, direction: Forward)]),
        2: Road(class: Footway, points: [(0, -8), (100, -8)], lanes: [(kind: Sidewalk, width: 2)])})"#;
    let city =
        flaneur_city::City::build(&flaneur_plan::Plan::from_ron(plan, Path::new("a.ron")).unwrap())
            .unwrap();
    let avenue = city.links().iter().find(|link| link.class.is_street()).unwrap();
    let (lanes, short) = flaneur_edit::with_wider_sidewalks(&city, avenue, 3.0);
    let lanes: Vec<_> = lanes.iter().map(|it| (it.kind, it.width)).collect();
    assert_eq!(
        (lanes, short),
        (vec![(LaneKind::Car, 3.0), (LaneKind::Car, 3.0), (LaneKind::Sidewalk, 1.0)], 0.0)
    );
}
