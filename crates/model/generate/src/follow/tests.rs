use flaneur_plan::{GroupKind, Lots, RoadClass, Side};

use super::*;
use crate::block_at;

fn street(points: &[(f64, f64)]) -> Road {
    Road::new(points.iter().map(|&it| it.into()).collect(), RoadClass::Residential, Side::Right)
}

/// Four streets round 160 by 80 m, the first on the east, and terraces between them.
fn neighbourhood() -> Plan {
    let mut plan = Plan::default();
    for x in [160.0, 0.0] {
        plan.add(street(&[(x, -20.0), (x, 100.0)]));
    }
    for y in [0.0, 80.0] {
        plan.add(street(&[(-20.0, y), (220.0, y)]));
    }
    let outline = block_at(&plan, DVec2::splat(40.0)).unwrap();
    let mut block = Group::new(GroupKind::Block, "Block", outline);
    (block.follows_roads, block.lots) = (true, Some(Lots::TERRACE));
    plan.apply(add_block(&plan, block));
    plan
}

fn followed(earlier: &Plan, edit: Edit) -> Plan {
    let mut plan = earlier.clone();
    plan.apply(edit);
    plan.apply(follow_roads(earlier, &plan));
    plan
}

fn east_front(plan: &Plan) -> f64 {
    plan.buildings().map(|(_, it)| it.outline.bounds().max.x).fold(0.0, f64::max)
}

#[test]
fn a_block_reaches_the_sidewalks_and_open_land_is_none() {
    let plan = neighbourhood();
    let size = block_at(&plan, DVec2::splat(40.0)).unwrap().bounds().size();
    assert!(size.distance(DVec2::new(149.0, 69.0)) < 0.01, "{size}");
    assert_eq!(block_at(&plan, DVec2::new(190.0, 40.0)), None);
}

#[test]
fn buildings_follow_a_moved_street_and_one_that_was_edited_stays() {
    let mut plan = neighbourhood();
    assert!((east_front(&plan) - 154.25).abs() < 0.2);
    let (id, building) = plan.buildings().next().unwrap();
    let mut named = building.clone();
    named.name = Some("Library".into());
    plan.apply(Edit::replace(&plan, id, named.clone().into()));

    let moved = street(&[(190.0, -20.0), (190.0, 100.0)]);
    let plan = followed(&plan, Edit::replace(&plan, ElementId(1), moved.into()));
    assert!((east_front(&plan) - 184.25).abs() < 0.2);
    assert_eq!(plan.get(id), Some(&named.into()));
    for (a, first) in plan.buildings() {
        for (_, second) in plan.buildings().filter(|(b, _)| *b > a) {
            assert!(shared_area(&first.outline, &second.outline) < 1.0);
        }
    }
}

#[test]
fn the_place_of_a_deleted_building_stays_empty_until_the_block_is_filled_again() {
    let whole = neighbourhood();
    let is_built_on = |plan: &Plan, at| plan.buildings().any(|(_, it)| it.outline.contains(at));
    let in_west_row = DVec2::new(11.0, 40.0);
    let (id, building) =
        whole.buildings().find(|(_, it)| it.outline.contains(in_west_row)).unwrap();
    let (gap, plan) = (building.outline.interior_point(), followed(&whole, Edit::remove([id])));
    let moved =
        || Edit::replace(&whole, ElementId(1), street(&[(190.0, -20.0), (190.0, 100.0)]).into());
    let (mut plan, full) = (followed(&plan, moved()), followed(&whole, moved()));
    assert!(!is_built_on(&plan, gap) && is_built_on(&full, gap));
    assert_eq!(plan.buildings().count(), full.buildings().count() - 1);

    let block = plan.all::<Group>().next().unwrap().1.clone();
    plan.apply(add_block(&plan, block));
    assert!(is_built_on(&plan, gap));
}

#[test]
fn a_new_street_parts_a_block_and_removing_it_joins_the_parts() {
    let whole = neighbourhood();
    let through = street(&[(80.0, -20.0), (80.0, 100.0)]);
    let parted = followed(&whole, Edit::add(&whole, [through.into()]));
    assert_eq!(parted.all::<Group>().count(), 2);
    let in_street = |outline: &Polygon| outline.distance(DVec2::new(80.0, 10.0)) < 5.0;
    assert!(!parted.buildings().any(|(_, building)| in_street(&building.outline)));

    let joined = followed(&parted, Edit::remove([whole.next_id()]));
    assert_eq!(joined.all::<Group>().count(), 1);
    assert!(joined.buildings().map(|it| it.1).eq(whole.buildings().map(|it| it.1)));
}

#[test]
fn a_block_that_is_moved_with_its_streets_is_left_alone_and_still_follows_them() {
    let whole = neighbourhood();
    let shift = |(id, element): (ElementId, &Element)| {
        let mut element = element.clone();
        element.move_points(|point| point + DVec2::new(0.0, 7.3));
        Edit::replace(&whole, id, element)
    };
    let moved = followed(&whole, whole.elements().map(shift).collect());
    assert!(moved.elements().map(|it| it.0).eq(whole.elements().map(|it| it.0)));

    let nearer = street(&[(120.0, -12.7), (120.0, 107.3)]);
    let narrowed = followed(&moved, Edit::replace(&moved, ElementId(1), nearer.into()));
    assert!((east_front(&narrowed) - 114.25).abs() < 0.2, "{}", east_front(&narrowed));
    assert_eq!(narrowed.areas().count(), 1);
}

/// The neighbourhood with a street down its middle, a square west of it and a park east of it.
fn square_and_park() -> (Plan, ElementId) {
    let mut plan = neighbourhood();
    plan = plan.excerpt(plan.roads().map(|(id, _)| id));
    let middle = plan.add(street(&[(80.0, 0.0), (80.0, 80.0)]));
    for (x, kind) in [(40.0, AreaKind::Square), (120.0, AreaKind::Park)] {
        let outline = block_at(&plan, DVec2::new(x, 40.0)).unwrap();
        let mut block = Group::new(GroupKind::Block, format!("{kind:?}"), outline.clone());
        block.follows_roads = true;
        plan.add(block);
        plan.add(Area::new(kind, outline));
    }
    (plan, middle)
}

#[test]
fn a_park_and_a_square_outlast_the_raising_lowering_or_removal_of_the_street_between_them() {
    let (plan, middle) = square_and_park();
    let on_level = |level: i8| {
        let mut road = street(&[(80.0, 0.0), (80.0, 80.0)]);
        road.level = level;
        Edit::replace(&plan, middle, road.into())
    };
    for edit in [on_level(1), on_level(-1), Edit::remove([middle])] {
        let after = followed(&plan, edit);
        assert!(after.areas().map(|it| it.1).eq(plan.areas().map(|it| it.1)));
    }
}

#[test]
fn a_block_stops_at_a_bridge() {
    let mut plan = neighbourhood();
    plan = plan.excerpt(plan.roads().map(|(id, _)| id));
    let mut bridge = street(&[(80.0, -150.0), (80.0, 230.0)]);
    bridge.level = 1;
    plan.add(bridge);
    assert_eq!(block_at(&plan, DVec2::splat(40.0)).unwrap().bounds().max.x, 74.5);
}
