//! Each operation, checked on the plan or on the city that is built from it.

#![cfg(test)]

use std::collections::BTreeSet;

use flaneur_city::City;
use flaneur_edit::{Exceptions, Filling, Movement, vertices};
use flaneur_geom::{DVec2, LonLat, Polygon};
use flaneur_plan::{
    AreaKind, Asset, Building, Direction, Element, ElementId, Group, LaneKind, Lots, Mode, Object,
    ObjectKind, Plan, Road, RoadClass, Side, Turn, TurnRestriction, Underlay,
};

fn street(points: &[(f64, f64)]) -> Road {
    Road::new(points.iter().map(|&it| it.into()).collect(), RoadClass::Residential, Side::Right)
}

fn drawn(streets: &[&[(f64, f64)]]) -> Plan {
    let mut plan = Plan::default();
    for points in streets {
        plan.apply(flaneur_edit::add_drawn_road(&plan, &street(points)));
    }
    plan
}

/// Two streets that cross at the origin. The first runs from west to east.
fn crossroads() -> (Plan, [ElementId; 2]) {
    let plan = drawn(&[&[(-80., 0.), (80., 0.)], &[(0., -80.), (0., 80.)]]);
    let ids: Vec<_> = plan.roads().map(|(id, _)| id).collect();
    (plan, [ids[0], ids[1]])
}

fn road(plan: &Plan, id: ElementId) -> Road {
    <&Road>::try_from(plan.get(id).unwrap()).unwrap().clone()
}

/// The number of arms of the busiest junction.
fn most_arms(plan: &Plan) -> usize {
    City::build(plan).unwrap().junctions().iter().map(|it| it.arms.len()).max().unwrap_or(0)
}

#[test]
fn a_bridge_no_longer_meets_the_street_that_it_crosses() {
    let (mut plan, [first, _]) = crossroads();
    assert_eq!(most_arms(&plan), 4);
    plan.apply(flaneur_edit::set_road_level(&plan, &[first].into(), 1));
    assert!(most_arms(&plan) < 3);
}

#[test]
fn a_roundabout_leaves_four_arms_that_end_on_its_ring() {
    let (mut plan, _) = crossroads();
    plan.apply(flaneur_edit::add_roundabout(&plan, DVec2::ZERO, 15.0));
    let (rings, arms): (Vec<_>, Vec<_>) = plan.roads().map(|it| it.1).partition(|it| it.roundabout);
    assert_eq!((rings.len(), arms.len()), (1, 4));
    assert!(rings[0].points.iter().all(|it| (it.length() - 15.0).abs() < 0.002));
    assert!(arms.iter().all(|arm| arm.points.iter().any(|it| rings[0].points.contains(it))));
}

#[test]
fn a_pedestrianised_street_keeps_its_width_and_a_bus_lane_each_way_if_buses_stay() {
    let before = street(&[(0., 0.), (100., 0.)]);
    for (modes, expected) in
        [(vec![], vec![]), (vec![Mode::Bus], vec![Direction::Backward, Direction::Forward])]
    {
        let exceptions = Exceptions { modes, deliveries: None };
        let after = flaneur_edit::pedestrianised(&before, &exceptions, Side::Right);
        let driven = after.lanes.iter().filter(|lane| lane.kind != LaneKind::Sidewalk);
        assert_eq!(driven.map(|lane| lane.direction).collect::<Vec<_>>(), expected);
        assert!((after.width() - before.width()).abs() < 1e-9);
    }
}

#[test]
fn closing_the_only_way_to_a_dead_end_cuts_it_off() {
    let (mut plan, _) = crossroads();
    let stem = plan.add(street(&[(80., 0.), (160., 0.)]));
    let beyond = plan.add(street(&[(160., 0.), (160., 90.)]));
    let city = City::build(&plan).unwrap();
    let lost = |closed| {
        let links = flaneur_edit::cut_off(&city, &[closed].into(), Mode::Car).links;
        links.iter().map(|&link| city[link].road).collect::<BTreeSet<_>>()
    };
    assert_eq!((lost(stem), lost(beyond)), ([beyond].into(), [].into()));
}

#[test]
fn turn_rules_follow_a_pasted_road_and_go_with_a_removed_one() {
    let mut source = Plan::default();
    let main = source.add(street(&[(0., 0.), (50., 0.), (100., 0.)]));
    let mut side = street(&[(50., -40.), (50., 0.)]);
    side.restrictions.push(TurnRestriction::ban(DVec2::X * 50.0, main));
    source.add(side);
    let (mut plan, first) = (source.clone(), source.next_id());
    let second = ElementId(first.0 + 1);
    plan.apply(flaneur_edit::paste(&plan, &source, |point| point + DVec2::Y * 200.0).unwrap());
    let rule = road(&plan, second).restrictions[0].clone();
    assert_eq!((rule.to, rule.at), (first, DVec2::new(50.0, 200.0)));
    plan.apply(flaneur_edit::remove(&plan, &[first].into()));
    assert!(road(&plan, second).restrictions.is_empty());
}

#[test]
fn a_merged_map_lands_where_it_lies_on_earth() {
    let map = |lat| {
        let mut plan = Plan::default();
        plan.settings.origin = Some(LonLat { lon: 6.0, lat });
        plan.add(Object::new(ObjectKind::Tree, DVec2::ZERO));
        plan
    };
    let mut plan = map(45.0);
    let id = plan.next_id();
    plan.apply(flaneur_edit::merge(&plan, &map(45.001)).unwrap());
    // On WGS 84, a degree of latitude at 45° is 111.13 km.
    let at = plan.get(id).unwrap().points().next().unwrap();
    assert!(at.distance(DVec2::new(0.0, 111.13)) < 0.05, "{at}");
}

#[test]
fn a_banned_turn_has_no_lane_link_until_it_is_allowed_again() {
    let (mut plan, [west_east, _]) = crossroads();
    let toggle = |plan: &mut Plan| {
        let city = City::build(plan).unwrap();
        let junction = city.junctions().iter().find(|it| it.arms.len() == 4).unwrap();
        let ends = flaneur_edit::lane_ends(&city, junction);
        let from = ends.iter().find(|it| it.arrives && it.heading.x > 0.9).unwrap();
        let to = ends.iter().find(|it| !it.arrives && it.heading.y > 0.9).unwrap();
        let links = junction.lane_links.iter().filter(|link| from.is_end_of(link));
        let turns: BTreeSet<Turn> = links.map(|link| link.turn).collect();
        let mut changed = road(plan, west_east);
        Movement { city: &city, junction, from, to }.toggle_ban(&mut changed, &ends);
        plan.apply(flaneur_plan::Edit::replace(plan, west_east, changed.into()));
        [Turn::Left, Turn::Straight].map(|turn| turns.contains(&turn))
    };
    let before_each_toggle = [(); 3].map(|()| toggle(&mut plan));
    assert_eq!(before_each_toggle, [[true, true], [false, true], [true, true]]);
}

#[test]
fn a_block_that_is_filled_again_keeps_its_name_and_loses_its_buildings() {
    let mut plan = drawn(&[&[(0., 0.), (120., 0.), (120., 80.), (0., 80.), (0., 0.)]]);
    let outline = flaneur_generate::block_at(&plan, DVec2::new(60.0, 40.0)).unwrap();
    plan.apply(flaneur_edit::fill_block(&plan, outline.clone(), Filling::Lots(Lots::TERRACE)));
    assert!(plan.buildings().count() > 10);
    plan.apply(flaneur_edit::fill_block(&plan, outline, Filling::Open(AreaKind::Park, None)));
    let names: Vec<_> = plan.all::<Group>().map(|(_, group)| group.name.as_str()).collect();
    let kinds: Vec<_> = plan.areas().map(|(_, area)| area.kind).collect();
    assert_eq!(
        (plan.buildings().count(), names, kinds),
        (0, vec!["Block 1"], vec![AreaKind::Park])
    );
}

#[test]
fn an_outline_gains_and_loses_corners_but_keeps_three() {
    let square = Polygon::rectangle(DVec2::ZERO, DVec2::splat(10.0));
    let mut element = Element::from(Building::new(square, 9.0));
    vertices::insert(&mut element, DVec2::new(5.0, 0.0));
    assert_eq!(element.points().count(), 5);
    let removed =
        [(5., 0.), (0., 0.), (10., 0.)].map(|it| vertices::remove(&mut element, it.into()).is_ok());
    assert_eq!((removed, element.points().count()), ([true, true, false], 3));
}

#[test]
fn a_row_is_evenly_spaced_from_end_to_end_on_the_left_of_its_line() {
    let row = flaneur_edit::points_along(&[DVec2::ZERO, DVec2::X * 33.0], 10.0, 2.0);
    assert_eq!(row.len(), 4);
    assert!(
        row.iter().zip([0., 11., 22., 33.]).all(|(at, x)| at.distance(DVec2::new(x, 2.0)) < 1e-9)
    );
}

#[test]
fn two_points_rotate_and_scale_an_underlay() {
    let image = Asset::named("scan.png", &b""[..]);
    let mut underlay = Underlay::new(image, DVec2::ZERO, DVec2::X * 10.0, DVec2::Y * -5.0);
    let to = [DVec2::ONE, DVec2::new(1.0, 21.0)];
    flaneur_edit::align_underlay(&mut underlay, [DVec2::ZERO, DVec2::X * 10.0], to);
    assert_eq!(
        [underlay.corner, underlay.across, underlay.down],
        [DVec2::ONE, DVec2::Y * 20.0, DVec2::X * 10.0]
    );
}
