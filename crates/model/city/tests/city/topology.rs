use flaneur_city::{City, Closure, Hierarchy, Passage, RegionId, RegionKind, SpaceKind};
use flaneur_plan::{
    Affordance, Area, AreaKind, BarrierKind, Building, Gate, Group, GroupKind, Object, ObjectKind,
    Origin, Plan, Road, RoadClass, Structure,
};

use crate::{are_neighbours, assert_near, at, build, plan_of, rectangle, region, road, street};

/// A street with a building and an open park on its north side, and a fenced park on its south.
fn street_with_parks() -> Plan {
    let mut plan = plan_of([street(&[(-60.0, 0.0), (60.0, 0.0)])]);
    plan.add(Building::new(rectangle((-30.0, 5.5), (0.0, 25.0)), 12.0));
    plan.add(Area::new(AreaKind::Park, rectangle((0.0, 5.5), (30.0, 25.0))));
    let mut fenced = Area::new(AreaKind::Park, rectangle((-30.0, -25.0), (30.0, -5.5)));
    (fenced.fence, fenced.gates) = (Some(BarrierKind::Fence), vec![Gate::new(at(10.0, -5.5), 2.0)]);
    plan.add(fenced);
    plan
}

/// How many metres of the line between two regions are passable, manoeuvrable and impassable.
fn shared(city: &City, a: RegionId, b: RegionId) -> [f64; 3] {
    let between = || city.borders_of(a).iter().filter(|&&it| city[it].beyond(a) == Some(b));
    [Passage::Passable, Passage::Manoeuvrable, Passage::Impassable].map(|passage| {
        between().filter(|&&it| city[it].passage == passage).map(|&it| city[it].length()).sum()
    })
}

/// The paper's figure 9.
#[test]
fn a_building_and_a_park_that_touch_give_no_access_to_each_other() {
    let city = build(&street_with_parks());
    let [building, park, sidewalk] =
        [(-15.0, 15.0), (15.0, 15.0), (0.0, 4.0)].map(|(x, y)| region(&city, x, y, 0));
    let (connexity, accessibility) = (city.connexity(), city.accessibility());
    assert!(are_neighbours(&connexity, building, park));
    assert!(!are_neighbours(&accessibility, building, park));
    assert!(are_neighbours(&accessibility, building, sidewalk));
    assert!(are_neighbours(&accessibility, park, sidewalk));
    assert_eq!(shared(&city, park, sidewalk), [30.0, 0.0, 0.0]);
}

#[test]
fn a_border_is_split_at_its_gate() {
    let city = build(&street_with_parks());
    let lengths = shared(&city, region(&city, 0.0, -15.0, 0), region(&city, 0.0, -4.0, 0));
    lengths.into_iter().zip([0.0, 2.0, 58.0]).for_each(|(a, b)| assert_near(a, b, 0.01));
    let gate = Some(Closure::Gate(BarrierKind::Fence));
    assert_eq!(city.borders().iter().filter(|border| border.closure == gate).count(), 1);
}

#[test]
fn a_building_with_no_door_gets_one_on_the_street_side() {
    let city = build(&street_with_parks());
    let [door] = city.doors() else { panic!("{:?}", city.doors()) };
    assert_eq!((door.at.y, door.outward, door.origin), (5.5, at(0.0, -1.0), Origin::Guessed));
    assert_eq!(city[door.outside].kind, RegionKind::Sidewalk);
}

#[test]
fn a_passage_cuts_through_its_building() {
    let mut passage = road(RoadClass::Footway, &[(0.0, -20.0), (0.0, 20.0)]);
    passage.structure = Structure::Passage;
    let mut plan = plan_of([passage]);
    plan.add(Building::new(rectangle((-10.0, -8.0), (10.0, 8.0)), 12.0));
    let city = build(&plan);
    let inside = &city[region(&city, 0.0, 0.0, 0)];
    assert_eq!((inside.kind, inside.under.is_some()), (RegionKind::Footway, true));
}

fn grid_of_named_streets() -> Plan {
    let named = |name: String, mut road: Road| {
        road.name = Some(name);
        road
    };
    plan_of([0.0, 80.0, 160.0].into_iter().flat_map(|it| {
        [
            named(format!("Street {it}"), street(&[(0.0, it), (160.0, it)])),
            named(format!("Avenue {it}"), street(&[(it, 0.0), (it, 160.0)])),
        ]
    }))
}

fn spaces_at(city: &City, x: f64, y: f64) -> Vec<(SpaceKind, &str)> {
    let spaces = city.hierarchy().spaces_of(region(city, x, y, 0)).map(|it| &city.hierarchy()[it]);
    spaces.map(|space| (space.kind, space.name.as_str())).collect()
}

#[test]
fn each_region_is_in_one_block_or_road_of_one_quarter_of_the_town() {
    let city = build(&grid_of_named_streets());
    let tree = city.hierarchy();
    let listed: usize = tree.spaces().iter().map(|space| space.regions.len()).sum();
    assert_eq!(listed, city.regions().len());
    for region in (0..listed).map(RegionId::new) {
        let spaces: Vec<_> = tree.spaces_of(region).collect();
        assert!(tree[spaces[0]].regions.contains(&region));
        assert_eq!((tree[spaces[1]].kind, spaces[2]), (SpaceKind::Quarter, Hierarchy::TOWN));
    }
    assert_eq!(spaces_at(&city, 40.0, 81.0)[0], (SpaceKind::Road, "Street 80"));
    let block = |x, y| tree.spaces_of(region(&city, x, y, 0)).next();
    assert_ne!(block(40.0, 40.0), block(120.0, 40.0));
}

#[test]
fn a_drawn_group_names_what_it_is_drawn_round() {
    let mut plan = grid_of_named_streets();
    plan.add(Group::new(GroupKind::Quarter, "Old Town", rectangle((-10.0, -10.0), (75.0, 170.0))));
    plan.add(Group::new(GroupKind::Block, "Cloister", rectangle((10.0, 10.0), (70.0, 70.0))));
    let city = build(&plan);
    let expected = [(SpaceKind::Block, "Cloister"), (SpaceKind::Quarter, "Old Town")];
    assert_eq!(spaces_at(&city, 40.0, 40.0)[..2], expected);
    assert_ne!(spaces_at(&city, 120.0, 40.0)[1], expected[1]);
}

#[test]
fn the_nearest_thing_to_sit_on_is_a_bench_and_not_the_tree_before_it() {
    let mut plan = street_with_parks();
    for (kind, x) in [(ObjectKind::Bench, 25.0), (ObjectKind::Tree, 8.0), (ObjectKind::Bench, 15.0)]
    {
        plan.add(Object::new(kind, at(x, 15.0)));
    }
    let city = build(&plan);
    let seats = city.affording(Affordance::Sit, at(5.0, 15.0), 0);
    assert_eq!(seats.map(|seat| city[seat].at.x).collect::<Vec<_>>(), [15.0, 25.0]);
    assert_eq!(city.objects_in(region(&city, 5.0, 15.0, 0)).len(), 3);
}
