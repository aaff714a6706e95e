//! The flow through doors, exits and stairs. Flows are in persons/s, and specific flows in persons/(m·s).

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use flaneur_geom::overlay;
use flaneur_plan::{
    Area, AreaKind, Building, Connector, ConnectorKind, Object, ObjectKind, Plan, Road, RoadClass,
    Side, Zone, ZoneRole,
};
use flaneur_sim::{PassageKind, Simulation};
use glam::dvec2;

use crate::{floors, name, play, rectangle, watch};

const ROOM: ([f64; 4], i8) = ([0.0, 0.0, 12.0, 12.0], 0);
const YARD: ([f64; 4], i8) = ([12.3, 2.0, 17.0, 10.0], 0);
const CROWD: &str = r#"places: {"room": (outline: [(0, 0), (9, 0), (9, 12), (0, 12)])},
    sources: [(from: "room", count: 150)]"#;

/// What real doors pass, by the Jülich runs and Seyfried's.
const REAL_DOOR: RangeInclusive<f64> = 1.7..=2.2;

/// The flow while the middle 60% of the people leave. Panics unless all of them leave.
fn flow(simulation: &mut Simulation) -> f64 {
    let times = watch(simulation, 900.0, |_, _| {});
    assert!(simulation.is_finished());
    let (first, last) = (times.len() / 5, times.len() * 4 / 5);
    (last - first) as f64 / (times[last].0 - times[first].0)
}

fn with_exit(ground: &[([f64; 4], i8)], exit: [f64; 4]) -> Plan {
    let mut plan = floors(ground);
    name(&mut plan, "out", exit, 0);
    plan
}

fn with_column(mut plan: Plan) -> Plan {
    plan.add(Area::new(AreaKind::Obstacle, rectangle([10.9, 4.9, 11.1, 5.1])));
    plan
}

/// Exits that cover 0.9 m of the wall together, and of which two overlap.
fn side_by_side() -> Plan {
    let mut plan = floors(&[ROOM]);
    for (south, north) in [(5.0, 5.25), (5.65, 5.9), (5.25, 5.55), (5.4, 5.65)] {
        name(&mut plan, &format!("from {south}"), [11.5, south, 12.0, north], 0);
    }
    plan
}

fn doorway(width: f64) -> ([f64; 4], i8) {
    ([12.0, 5.0, 12.3, 5.0 + width], 0)
}

fn room_with_door(width: f64) -> Plan {
    with_exit(&[ROOM, doorway(width), YARD], [16.0, 2.0, 17.0, 10.0])
}

fn room_with_stairs(width: f64, level: i8) -> Plan {
    let mut plan = floors(&[ROOM, ([19.0, 2.0, 24.0, 10.0], level)]);
    name(&mut plan, "out", [23.0, 2.0, 24.0, 10.0], level);
    let ends = [dvec2(12.0, 6.0), dvec2(19.0, 6.0)];
    plan.add(Connector::new(ConnectorKind::Stairs, ends, width, [0, level]));
    plan
}

#[test]
fn an_exit_passes_what_a_door_of_its_width_does_however_it_is_drawn() {
    let (door, passage) = (doorway(0.9), ([12.0, 5.0, 16.0, 5.9], 0));
    let drawings = [
        ("on a doorway", with_exit(&[ROOM, door], door.0)),
        ("on a doorway to a yard", with_exit(&[ROOM, door, YARD], door.0)),
        ("across the wall", with_exit(&[ROOM, door], [12.0, 3.0, 13.0, 8.0])),
        ("on the whole yard", with_exit(&[ROOM, door, YARD], YARD.0)),
        ("on a long passage", with_exit(&[ROOM, passage], passage.0)),
        ("against the wall", with_exit(&[ROOM], [11.5, 5.0, 12.0, 5.9])),
        ("deep into the room", with_exit(&[ROOM], [10.0, 5.0, 12.0, 5.9])),
        ("just off the wall", with_exit(&[ROOM], [10.0, 5.0, 11.95, 5.9])),
        ("in a corner", with_exit(&[ROOM], [11.5, 0.0, 12.0, 0.9])),
        ("through the wall by 2 cm", with_exit(&[ROOM, door, YARD], [11.98, 4.0, 14.0, 7.0])),
        ("behind a column", with_column(with_exit(&[ROOM], [11.0, 5.0, 12.0, 5.9]))),
        ("as four side by side", side_by_side()),
        ("in the open", with_exit(&[ROOM], [10.3, 5.0, 10.8, 5.9])),
    ];
    for (how, plan) in drawings {
        let specific = flow(&mut play(&plan, CROWD)) / 0.9;
        assert!(REAL_DOOR.contains(&specific), "{how}: {specific}");
    }
}

#[test]
fn an_exit_on_a_doorway_is_one_door_of_that_width_at_any_angle() {
    for degrees in (1..180).step_by(7) {
        let turned = |bounds: [f64; 4]| {
            let mut outline = rectangle(bounds);
            let turn = glam::DVec2::from_angle(f64::from(degrees).to_radians());
            outline.points_mut().for_each(|point| *point = turn.rotate(*point));
            outline
        };
        let mut plan = floors(&[]);
        for floor in overlay::union_without_slits(&[ROOM.0, doorway(0.9).0].map(turned), 0.006) {
            plan.add(Area::new(AreaKind::Square, floor));
        }
        plan.add(Zone::new(ZoneRole::Exit, turned(doorway(0.9).0)));
        let start = turned([10.0, 5.0, 11.0, 6.0]).outer[0];
        let fields = format!(
            r#"places: {{"a": (at: ({}, {}))}}, sources: [(from: "a", count: 1)]"#,
            start.x, start.y
        );
        let mut simulation = play(&plan, &fields);
        simulation.count_passages();
        watch(&mut simulation, 20.0, |_, _| {});
        let exit = simulation.used_passages().find(|it| it.kind == PassageKind::Exit).unwrap();
        assert!((exit.width - 0.9).abs() < 0.02, "{degrees}: {}", exit.width);
    }
}

#[test]
fn an_exit_passes_fewer_people_who_are_slow_or_wide() {
    let plan = with_exit(&[ROOM], [11.5, 5.0, 12.0, 6.2]);
    let [adults, elderly, wheelchairs] = ["adult", "elderly", "wheelchair"]
        .map(|profile| flow(&mut play(&plan, &format!("{CROWD}, mix: {{{profile:?}: 1}}"))));
    assert!(
        elderly < 0.95 * adults && wheelchairs < 0.5 * adults,
        "{adults} {elderly} {wheelchairs}"
    );
}

#[test]
fn a_queue_at_one_exit_sends_people_to_another() {
    let mut plan = with_exit(&[ROOM], [9.0, 0.0, 9.9, 0.3]);
    name(&mut plan, "far", [11.7, 11.0, 12.0, 11.9], 0);
    let fields = CROWD.replace("(9, 12), (0, 12)", "(9, 5), (0, 5)");
    let arrivals = watch(&mut play(&plan, &fields), 200.0, |_, _| {});
    let far = arrivals.iter().filter(|(_, exit)| exit == "far").count();
    assert!(arrivals.len() == 150 && (30..75).contains(&far), "{far}");
}

#[test]
fn a_buildings_door_and_a_subway_entrance_pass_no_more_than_their_width_allows() {
    let mut plan = Plan::default();
    plan.add(Road::new(vec![dvec2(-40.0, 0.0), dvec2(40.0, 0.0)], RoadClass::Footway, Side::Right));
    plan.add(Area::new(AreaKind::Square, rectangle([-20.0, -20.0, 20.0, 10.0])));
    let mut hall = Building::new(rectangle([-5.0, 10.0, 5.0, 20.0]), 8.0);
    (hall.name, hall.doors) = (Some("hall".to_owned()), vec![dvec2(0.0, 10.0)]);
    plan.add(hall);
    plan.add(Object::new(ObjectKind::SubwayEntrance, dvec2(12.0, -10.0)));
    let flow_to = |end: &str, capacity: &str| {
        let fields = format!(
            r#"places: {{"square": (outline: [(-8, -15), (8, -15), (8, 0), (-8, 0)])}},
            sources: [(from: "square", to: "{end}", count: 200)], capacity: {capacity}"#
        );
        flow(&mut play(&plan, &fields))
    };
    // The door is 1.2 m wide, and the subway's stairs 2 m.
    let [door, subway] = ["hall", "subway"].map(|end| flow_to(end, "measured"));
    assert!(REAL_DOOR.contains(&(door / 1.2)) && (1.5..=2.2).contains(&subway), "{door} {subway}");
    let [door, subway] = ["hall", "subway"].map(|end| flow_to(end, "design"));
    assert!((1.1..=1.18).contains(&door) && (1.5..=1.71).contains(&subway), "{door} {subway}");
}

#[test]
fn stairs_pass_what_real_ones_do_and_fewer_up_than_down() {
    for width in [0.7, 1.2, 2.0] {
        let [up, down] =
            [1, -1].map(|level| flow(&mut play(&room_with_stairs(width, level), CROWD)) / width);
        assert!(
            [up, down].iter().all(|it| (0.75..=1.12).contains(it)),
            "{width} m: {up} up, {down} down"
        );
        assert!(up < down || width < 1.0, "{width} m: {up} up, {down} down");
    }
}

#[test]
fn design_capacity_gives_the_sfpe_flow_through_doors_exits_and_stairs() {
    let beside_a_wall = [ROOM, ([12.0, 0.0, 12.3, 1.0], 0), ([12.3, 0.0, 17.0, 8.0], 0)];
    let scenes = [
        (room_with_door(0.9), 1.3 * 0.6),
        (room_with_door(2.4), 1.3 * 2.1),
        (with_exit(&beside_a_wall, [16.0, 0.0, 17.0, 8.0]), 1.3 * 0.7),
        (with_exit(&[ROOM], [11.5, 5.0, 12.0, 6.2]), 1.3 * 0.9),
        (room_with_stairs(1.2, -1), 0.9),
    ];
    for (number, (plan, design)) in scenes.iter().enumerate() {
        let fields = format!(r#"{}, capacity: "Design""#, CROWD.replace("150", "300"));
        let share = flow(&mut play(plan, &fields)) / design;
        assert!((0.92..=1.02).contains(&share), "scene {number}: {share}");
    }
}

#[test]
fn everyone_is_counted_once_in_each_passage_and_counting_changes_nothing() {
    let mut plan = floors(&[ROOM, doorway(1.0), YARD, ([24.0, 2.0, 28.0, 10.0], 1)]);
    name(&mut plan, "out", [27.0, 2.0, 28.0, 10.0], 1);
    plan.add(Connector::new(
        ConnectorKind::Stairs,
        [dvec2(17.0, 6.0), dvec2(24.0, 6.0)],
        1.5,
        [0, 1],
    ));
    let [mut counted, mut plain] = [(); 2].map(|()| play(&plan, CROWD));
    counted.count_passages();
    assert_eq!(flow(&mut counted), flow(&mut plain));
    let doors = || counted.used_passages().filter(|it| it.kind != PassageKind::Opening);
    let used: BTreeMap<_, _> =
        doors().map(|it| ((it.width * 100.0).round() as u32, (it.kind, it.times.len()))).collect();
    let expected =
        [(100, PassageKind::Doorway), (150, PassageKind::Stairs), (800, PassageKind::Exit)];
    assert_eq!(used, expected.map(|(width, kind)| (width, (kind, 150))).into());
    assert_eq!(doors().count(), 3);
}
