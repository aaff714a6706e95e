//! Access tags, barriers, lanes by direction and turn restrictions, against the OpenStreetMap wiki.

use flaneur_import::Imported;
use flaneur_plan::Direction::{Backward, Both, Forward};
use flaneur_plan::Mode::{Bicycle, Bus, Car, Foot, Truck, Wheelchair};
use flaneur_plan::Weekday::{Monday, Saturday, Sunday};
use flaneur_plan::{
    Access, AreaKind, Barrier, Direction, LaneKind, MarkerKind, Mode, Permission, Road, Traveller,
    TurnRestriction, WeekTime, Weekday,
};

use crate::osm::{read, road_of, tags, way};

const MODES: [Mode; 6] = [Foot, Wheelchair, Bicycle, Car, Truck, Bus];

/// A letter for each of [`MODES`]: `x` for closed, `d` for destinations only, and `.` for neither.
fn letters(access: &Access, (day, hour): (Weekday, f64), direction: Direction) -> String {
    let letter = |mode| match access
        .permission(Traveller::new(mode, WeekTime::new(day, hour)).heading(direction))
    {
        Some(Permission::Closed) => 'x',
        Some(Permission::DestinationOnly) => 'd',
        _ => '.',
    };
    MODES.into_iter().map(letter).collect()
}

const NOON: (Weekday, f64) = (Monday, 12.0);

fn street(pairs: &str) -> Road {
    road_of(&format!("highway=residential&{pairs}"))
}

#[test]
fn a_specific_key_overrules_a_general_one() {
    for (pairs, expected) in [
        ("access=no", "xxxxxx"),
        ("access=no&foot=yes&psv=yes", "..xxx."),
        ("access=private", "dddddd"),
        ("foot=private", "dd...."),
        ("vehicle=no&bicycle=yes", "...xxx"),
        ("motor_vehicle=delivery", "...ddd"),
        ("motor_vehicle=agricultural;destination", "...ddd"),
        ("access=military&hgv=yes", "xxxx.x"),
        ("bicycle=use_sidepath", "..d..."),
        ("wheelchair=no", ".x...."),
        ("maxheight=2.1", "....xx"),
        ("maxheight=default&maxwidth=2", "....xx"),
        ("maxlength=10", ".....x"),
        ("maxweight=7.5&maxweight:psv=none", "....x."),
        ("maxweight=3.5&maxweight:conditional=none @ destination", "....dd"),
        ("maxweight=3.5&maxweight:conditional=none @ destination&hgv=no", "....xd"),
    ] {
        assert_eq!(letters(&street(pairs).access, NOON, Forward), expected, "{pairs}");
    }
    let pedestrian = road_of("highway=pedestrian&motor_vehicle=delivery").access;
    assert_eq!(letters(&pedestrian, NOON, Both), "...ddd");
    assert_eq!(letters(&road_of("highway=footway&access=no").access, NOON, Both), "xx....");
}

#[test]
fn a_pedestrian_street_that_buses_use_has_lanes_for_them_alone() {
    let road = road_of("highway=pedestrian&bus=yes");
    assert!(road.class.is_street() && road.lanes.iter().all(|lane| lane.kind.carries(Bus)));
    assert_eq!(letters(&road.access, NOON, Forward), "..xxx.");
}

#[test]
fn a_rule_for_a_direction_leaves_the_other_open() {
    for (pairs, expected) in [
        ("motor_vehicle:backward=no&bus=yes", ["......", "...xx."]),
        ("access:forward=destination", ["dddddd", "......"]),
        ("oneway:hgv=yes", ["......", "....x."]),
        ("oneway:foot=-1", ["xx....", "......"]),
        ("oneway=yes&oneway:conditional=-1 @ (10:00-14:00)", ["..xxxx", "......"]),
    ] {
        let access = street(pairs).access;
        assert_eq!([Forward, Backward].map(|it| letters(&access, NOON, it)), expected, "{pairs}");
    }
}

#[test]
fn a_condition_holds_on_its_days_at_all_its_hours_and_for_its_weights() {
    let times = [(Monday, 7.75), NOON, (Saturday, 12.0), (Sunday, 12.0), (Sunday, 23.0)];
    let (open, motor, heavy) = ("......", "...xxx", "....xx");
    for (condition, expected) in [
        ("no @ (Su 10:00-17:00)", [open, open, open, motor, open]),
        ("no @ (Mo-Fr 07:30-08:00,11:00-16:30)", [motor, motor, open, open, open]),
        ("no @ (weight>7.5 AND 06:00-22:00)", [heavy, heavy, heavy, heavy, open]),
        ("no @ (Mo-Sa)", [motor, motor, motor, open, open]),
        ("no @ (Mo-Fr 07:00-09:00; Su); destination @ Sa", [motor, open, "...ddd", motor, motor]),
        ("no@22:00-08:00", [motor, open, open, open, motor]),
    ] {
        let access = street(&format!("motor_vehicle:conditional={condition}")).access;
        assert_eq!(times.map(|time| letters(&access, time, Forward)), expected, "{condition}");
    }
    let park_path = road_of("highway=footway&foot:conditional=no @ (22:00-06:00)").access;
    assert_eq!([NOON, (Monday, 23.0)].map(|it| letters(&park_path, it, Both)), [open, "xx...."]);
}

#[test]
fn a_rule_that_cannot_be_read_is_listed_and_opens_nothing() {
    for (pairs, expected) in [
        ("motor_vehicle=no&motor_vehicle:conditional=yes @ (on market days)", "...xxx"),
        ("motor_vehicle=nein", "...ddd"),
        ("maxheight=low", "......"),
        ("hgv:conditional=no @ wet", "......"),
    ] {
        let Imported { plan, problems, .. } =
            read(&[way(1, &[1, 2], &format!("highway=service&{pairs}"))]);
        assert_eq!(letters(&plan.roads().next().unwrap().1.access, NOON, Forward), expected);
        assert_eq!(problems.len(), 1, "{pairs}");
    }
}

/// A node halfway between nodes 1 and 2.
fn node(pairs: &str) -> String {
    format!("<node id='10' lon='5.0005' lat='45'>{}</node>", tags(pairs))
}

#[test]
fn a_barrier_stops_whom_its_kind_and_its_tags_say() {
    for (pairs, expected) in [
        ("barrier=gate", None),
        ("barrier=gate&motor_vehicle=no", Some("...xxx")),
        ("barrier=lift_gate&motorcar=private&bicycle=yes", Some("...xx.")),
        ("barrier=gate&access=private", Some("ddxxxx")),
        ("barrier=gate&locked=yes&access=private", Some("xxxxxx")),
        ("barrier=gate&locked=yes&foot=yes", Some("..xxxx")),
        ("barrier=gate&locked:conditional=yes @ (11:00-13:00)", Some("xxxxxx")),
        ("barrier=gate&opening_hours=Sa-Su 08:00-20:00", Some("xxxxxx")),
        ("barrier=bus_trap", Some("...xx.")),
        ("barrier=kissing_gate&wheelchair=yes", Some("..xxxx")),
        ("barrier=gate&maxwidth:physical=0.65", Some(".x.xxx")),
        ("entrance=yes&access=no", Some("xxxxxx")),
        ("barrier=stile&foot=yes", Some(".xxxxx")),
        ("barrier=height_restrictor&maxheight=2", Some("....xx")),
    ] {
        let plan = read(&[node(pairs), way(1, &[1, 10, 2], "highway=residential")]).plan;
        let found = plan.roads().next().unwrap().1.markers.first().map(|it| match &it.kind {
            MarkerKind::Gate(access) => letters(access, NOON, Forward),
            other => panic!("{other:?}"),
        });
        assert_eq!(found.as_deref(), expected, "{pairs}");
    }
}

#[test]
fn a_raised_kerb_stops_wheelchairs_on_the_crossing_and_not_on_the_sidewalk() {
    let plan = read(&[
        node("barrier=kerb&kerb=raised"),
        way(1, &[1, 10, 2], "highway=footway&footway=sidewalk"),
        way(2, &[10, 5], "highway=footway&footway=crossing"),
    ])
    .plan;
    let [(_, sidewalk), (_, crossing)] = plan.roads().collect::<Vec<_>>()[..] else { panic!() };
    let MarkerKind::Gate(access) = &crossing.markers[0].kind else { panic!() };
    assert_eq!((sidewalk.markers.len(), &letters(access, NOON, Both)[..]), (0, ".x...."));
}

#[test]
fn a_gate_in_a_fence_has_its_rules() {
    let plan = read(&[
        node("barrier=gate&locked=yes"),
        way(1, &[1, 10, 2], "barrier=fence"),
        way(2, &[1, 5], "highway=path"),
    ])
    .plan;
    assert!(plan.all::<Barrier>().next().unwrap().1.gates[0].access.always_bans(Foot));
}

#[test]
fn military_land_is_closed_with_the_ways_in_it_that_state_no_access() {
    let plan = read(&[
        way(1, &[1, 3, 9, 7, 1], "landuse=military"),
        way(2, &[4, 5], "highway=service"),
        way(3, &[5, 6], "highway=footway&foot=yes"),
        way(4, &[2, 5], "highway=primary"),
    ])
    .plan;
    let land = plan.areas().next().unwrap().1;
    assert!(land.kind == AreaKind::Land && land.access.always_bans(Foot));
    let found: Vec<_> =
        plan.roads().map(|(_, road)| letters(&road.access, NOON, Forward)).collect();
    assert_eq!(found, ["xxxxxx", "......", "......"]);
}

#[test]
fn lanes_are_counted_by_direction_and_by_use() {
    // From left to right: `M` is a lane for all, `B` one for buses, and `-` a centre lane.
    for (pairs, expected) in [
        ("oneway=yes&oneway:psv=no&lanes=4&lanes:forward=3&lanes:backward=1", "B< M> M> M>"),
        ("oneway=yes&oneway:bus=no&lanes=2", "B< M>"),
        ("oneway=yes&busway:left=opposite_lane", "B< M>"),
        ("oneway=-1&oneway:bus=no", "M< B>"),
        ("lanes=5&lanes:forward=2&lanes:backward=2&lanes:both_ways=1", "M< M< - M> M>"),
        ("lanes=4&lanes:psv=2", "B< M< M> B>"),
        ("lanes=3&lanes:forward=2&lanes:bus:forward=1", "M< M> B>"),
        ("oneway=yes&lanes=3&lanes:psv=1", "M> M> B>"),
    ] {
        let road = street(&format!("sidewalk=no&{pairs}"));
        let lanes = road.lanes.iter().map(|lane| match lane.kind {
            LaneKind::Median => "-".to_owned(),
            kind => {
                if kind == LaneKind::Bus { "B" } else { "M" }.to_owned()
                    + [">", "<"][lane.direction as usize]
            }
        });
        assert_eq!(lanes.collect::<Vec<_>>().join(" "), expected, "{pairs}");
    }
    let contraflow = street("oneway=yes&oneway:bus=no").access;
    assert_eq!(letters(&contraflow, NOON, Backward), "..x...");
}

#[test]
fn a_speed_limit_comes_from_its_direction_or_its_zone() {
    for (pairs, expected) in [
        ("maxspeed:forward=30&maxspeed:backward=30", (Some(30.0), None)),
        ("maxspeed=50&maxspeed:backward=20", (Some(50.0), Some(20.0))),
        ("maxspeed=DE:zone30", (Some(30.0), None)),
        ("zone:maxspeed=DE:20", (Some(20.0), None)),
    ] {
        let road = street(pairs);
        assert_eq!((road.speed_kmh, road.backward_speed_kmh), expected, "{pairs}");
    }
}

/// The restrictions on way 1, from a relation that leads over `via` into way 3.
fn restrictions(via: &str, pairs: &str) -> Vec<TurnRestriction> {
    let members = format!(
        "<member type='way' ref='1' role='from'/>{via}<member type='way' ref='3' role='to'/>"
    );
    let imported = read(&[
        way(1, &[1, 2], "highway=residential"),
        way(2, &[6, 3, 2], "highway=residential"),
        way(3, &[2, 5, 6], "highway=residential"),
        format!(
            "<relation id='1'>{members}{}</relation>",
            tags(&format!("type=restriction&{pairs}"))
        ),
    ]);
    assert_eq!(imported.problems, []);
    imported.plan.roads().next().expect("a road").1.restrictions.clone()
}

#[test]
fn a_turn_restriction_binds_its_modes_at_its_times() {
    for (pairs, expected) in [
        ("restriction=no_left_turn", vec![Bicycle, Car, Truck, Bus]),
        ("restriction=no_left_turn&except=psv;bicycle", vec![Car, Truck]),
        ("restriction:hgv=no_left_turn", vec![Truck]),
        (
            "restriction:conditional=no_left_turn @ (Mo 11:00-13:00)&except=bus",
            vec![Bicycle, Car, Truck],
        ),
        ("restriction:conditional=no_left_turn @ (Sa-Su)", vec![]),
        ("restriction=no_left_turn&restriction:conditional=none @ (11:00-13:00)", vec![]),
        ("restriction=no_right_turn_on_red", vec![]),
    ] {
        let rules = restrictions("<member type='node' ref='2' role='via'/>", pairs);
        let is_bound = |&mode: &Mode| {
            let traveller = Traveller::new(mode, WeekTime::new(NOON.0, NOON.1));
            rules.iter().any(|it| it.except.permission(traveller) != Some(Permission::Open))
        };
        assert_eq!(
            Mode::VEHICLES.iter().copied().filter(is_bound).collect::<Vec<_>>(),
            expected,
            "{pairs}"
        );
    }
}

#[test]
fn a_via_way_is_followed_whichever_way_it_is_drawn() {
    let rules = restrictions("<member type='way' ref='2' role='via'/>", "restriction=no_left_turn");
    let [TurnRestriction { at, via, .. }] = &rules[..] else { panic!() };
    assert!(via.len() == 2 && via[0].x > at.x + 70.0 && via[1].y > at.y + 100.0, "{via:?}");
}

#[test]
fn a_circular_junction_is_one_way_and_no_roundabout() {
    let ring = street("junction=circular&sidewalk=no");
    assert!(!ring.roundabout && ring.lanes.iter().all(|lane| lane.direction == Forward));
}

#[test]
fn platforms_and_piers_are_areas_and_a_covered_reservoir_is_no_water() {
    let ring =
        |pairs| read(&[way(1, &[1, 2, 5, 4, 1], pairs), way(2, &[7, 3], "highway=service")]).plan;
    for (pairs, kind) in [
        ("railway=platform", AreaKind::Platform),
        ("public_transport=platform", AreaKind::Platform),
        ("man_made=pier", AreaKind::Square),
    ] {
        let plan = ring(pairs);
        let kinds: Vec<_> = plan.areas().map(|(_, area)| area.kind).collect();
        assert_eq!((kinds, plan.roads().count()), (vec![kind], 1), "{pairs}");
    }
    assert_eq!(ring("landuse=reservoir&covered=yes").areas().count(), 0);
    let house = ring("building=yes&building:levels=2&roof:levels=2&roof:shape=gabled");
    assert_eq!(
        house.buildings().next().unwrap().1.height,
        4.0 * flaneur_plan::Building::STOREY_HEIGHT
    );
}
