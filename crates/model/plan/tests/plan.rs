//! The plan as its users meet it: edits, undo and the file.
#![allow(clippy::unwrap_used)]

use std::path::Path;

use flaneur_geom::{DVec2, Polygon};
use flaneur_plan::*;

fn street(y: f64) -> Road {
    Road::new(vec![DVec2::new(0.0, y), DVec2::new(90.5, y)], RoadClass::Secondary, Side::Right)
}

fn parse(text: &str) -> Result<Plan, String> {
    Plan::from_ron(text, Path::new("town.ron")).map_err(|error| error.to_string())
}

fn one_of_each() -> Plan {
    let square = Polygon::rectangle(DVec2::ZERO, DVec2::splat(10.0));
    let mut road = street(0.0);
    road.name = Some("\"Straße\" <東>".into());
    road.access.set(Mode::MOTOR, false, Some(Hours(11.0, 18.0)));
    road.access.push(flaneur_plan::AccessRule::new(
        &[Mode::Truck],
        flaneur_plan::Permission::DestinationOnly,
    ));
    let kinds = [
        MarkerKind::Crossing(CrossingKind::Zebra),
        MarkerKind::Sign(Sign::SpeedLimit(30.0)),
        MarkerKind::Bollard(road.access.clone()),
    ];
    road.markers = kinds.map(|kind| Marker::new(DVec2::X, kind)).into();
    let mut plan = Plan::default();
    plan.add(road);
    plan.add(Building::new(square.clone(), 9.0));
    plan.add(Area::new(AreaKind::Park, square.clone()));
    plan.add(Barrier::new(BarrierKind::Hedge, square.outer.clone()));
    plan.add(Object::new(ObjectKind::Bench, DVec2::ONE));
    plan.add(Model::new(Asset::new("props/kiosk.obj", &b"v 0 0 0"[..]), DVec2::ONE));
    plan.add(Zone::new(ZoneRole::Source(Source::default()), square.clone()));
    plan.add(Group::new(GroupKind::Quarter, "Old Town", square));
    plan
}

#[test]
fn a_plan_saved_in_another_folder_opens_whole_with_its_assets() {
    let folder = tempfile::tempdir().unwrap();
    let (plan, path) = (one_of_each(), folder.path().join("town.ron"));
    plan.save(&path).unwrap();
    let loaded = Plan::load(&path).unwrap();
    assert_eq!(loaded, plan);
    assert_eq!(loaded.all::<Model>().next().unwrap().1.mesh.content(), b"v 0 0 0");
    std::fs::write(folder.path().join("props/kiosk.obj"), "v 1 1 1").unwrap();
    assert!(Plan::load(&path).unwrap_err().cause.contains("has changed"));
}

#[test]
fn an_asset_is_found_by_a_windows_path_and_known_with_windows_line_ends() {
    let folder = tempfile::tempdir().unwrap();
    let (mut plan, path) = (Plan::default(), folder.path().join("town.ron"));
    plan.add(Model::new(Asset::new("props\\kiosk.obj", &b"v 0 0 0\nv 1 0 0\n"[..]), DVec2::ONE));
    plan.save(&path).unwrap();
    std::fs::write(folder.path().join("props/kiosk.obj"), "v 0 0 0\r\nv 1 0 0\r\n").unwrap();
    let loaded = Plan::load(&path).unwrap();
    assert_eq!(loaded.assets().next().unwrap().content(), b"v 0 0 0\nv 1 0 0\n");
    loaded.save(&path).unwrap();
    let outside = r#"(version: 1, elements: {1: Model(mesh: (path: "..\\a.obj"), at: (0, 0))})"#;
    assert!(parse(outside).unwrap_err().contains("plan's folder"));
}

#[test]
fn moving_one_point_changes_one_line() {
    let mut plan = one_of_each();
    let before = plan.to_ron().unwrap();
    plan.get_mut(ElementId(1))
        .unwrap()
        .move_points(|point| if point.x > 90.0 { point + 1.0 } else { point });
    let after = plan.to_ron().unwrap();
    assert_eq!(before.lines().zip(after.lines()).filter(|(a, b)| a != b).count(), 1);
}

#[test]
fn a_road_written_without_lanes_gets_those_of_its_class_for_the_driving_side() {
    let plan = parse(
        "(version: 1, settings: (driving_side: Left), elements: {
            1: Road(class: Residential, points: [(0, 0), (50, 0)]) })",
    );
    let directions: Vec<_> =
        plan.unwrap().roads().next().unwrap().1.lanes.iter().map(|l| l.direction).collect();
    assert_eq!(
        directions,
        [Direction::Both, Direction::Forward, Direction::Backward, Direction::Both]
    );
}

#[test]
fn each_fault_is_named_with_its_line() {
    let with =
        |elements: &str| parse(&format!("(version: 1, elements: {{\n{elements}\n}})")).unwrap_err();
    let tree = "7: Object(kind: Tree, at: (0, 0)),";
    let cases = [
        (with("7: Object(kind: Tree, at: (0, 0), hieght: 3)"), "line 2", "hieght"),
        (with("7: Object(kind: Tree, at: (NaN, 0))"), "line 2", "element 7: x is NaN"),
        (with(&format!("{tree}\n{tree}")), "line 3", "element 7: this id is used twice"),
        (with("7: Model(mesh: (path: \"../a.obj\"), at: (0, 0))"), "line 2", "plan's folder"),
        (parse("(version: 3, novelty: 1)").unwrap_err(), "line 1", "format version 3"),
        (
            parse("(version: 1, elements: {\n7: Object(kind:").unwrap_err(),
            "line 2",
            "ends too soon",
        ),
        (parse("<osm></osm>").unwrap_err(), "line 1", "not a plan"),
    ];
    for (message, line, cause) in cases {
        assert!(
            message.starts_with(&format!("town.ron: {line}")) && message.contains(cause),
            "{message}"
        );
    }
}

#[test]
fn an_edit_marks_just_the_values_that_it_changes() {
    let mut road = street(0.0);
    road.provenance = Provenance::imported("way/1");
    road.provenance.guessed.extend([Attribute::Width, Attribute::Speed]);
    let mut plan = Plan::default();
    let id = plan.add(road.clone());
    road.lanes[2].width = 4.0;
    plan.apply(Edit::replace(&plan, id, road.into()));
    let origin = |attribute| plan.get(id).unwrap().provenance().origin(attribute);
    let origins = [Attribute::Width, Attribute::Speed, Attribute::Lanes].map(origin);
    assert_eq!(origins, [Origin::Edited, Origin::Guessed, Origin::Mapped]);
}

#[test]
fn any_edits_undone_restore_the_same_bytes_and_redone_the_last() {
    for seed in 0..30 {
        let mut random = fastrand::Rng::with_seed(seed);
        let (mut plan, mut history) = (one_of_each(), History::default());
        let first = plan.to_ron();
        for _ in 0..20 {
            let (id, road) = (ElementId(random.u64(1..12)), street(random.f64()).into());
            let edit = match random.u8(0..3) {
                0 => Edit::add(&plan, [road]),
                1 => Edit::replace(&plan, id, road),
                _ => Edit::remove([id]),
            };
            if random.bool() {
                history.apply(&mut plan, edit)
            } else {
                history.amend(&mut plan, edit)
            }
        }
        let last = plan.to_ron();
        while history.undo(&mut plan) {}
        assert_eq!(plan.to_ron(), first);
        while history.redo(&mut plan) {}
        assert_eq!(plan.to_ron(), last);
    }
}

#[test]
fn a_source_remembers_whether_it_states_its_speed() {
    let has_own_speed = |plan: &Plan| {
        plan.zones().any(|(_, it)| matches!(&it.role, ZoneRole::Source(it) if it.has_own_speed()))
    };
    for (fields, is_stated) in [
        ("", false),
        ("speed: 1.34, speed_sd: 0.26", false),
        ("speed: 1.34", true),
        ("speed: 1.34, speed_sd: 0", true),
        ("speed: 1.1, speed_sd: 0.26", true),
    ] {
        let zone = format!("Zone(role: Source(count: 1, {fields}), outline: (outer: []))");
        let plan = parse(&format!("(version: 1, elements: {{1: {zone}}})")).unwrap();
        assert_eq!(has_own_speed(&plan), is_stated, "{fields}");
        assert_eq!(parse(&plan.to_ron().unwrap()).unwrap(), plan);
    }
}
