//! Vehicles that drive on through an edit of the city.

use std::collections::BTreeMap;

use fastrand::Rng;
use flaneur_geom::Polygon;
use flaneur_plan::{
    Building, Direction, Edit, ElementId, Lane, LaneKind, Mode, Plan, Road, RoadClass, Side,
    TransitLine,
};
use flaneur_traffic::{Kind, Nobody, Removed, Traffic, Trip, Vehicle, VehicleId};
use glam::{DVec2, dvec2};

use crate::routes::{bypassed, takes_bypass};
use crate::{bytes, drive, position, roads, town, trip};

/// Edits the plan and carries the vehicles over. A line's tag is the id of its element.
fn edit(traffic: &mut Traffic, change: impl FnOnce(&mut Plan)) -> Vec<Removed> {
    let mut plan = traffic.network().city().plan().clone();
    change(&mut plan);
    let old = std::mem::replace(traffic, town::empty(&plan));
    let lines = line_trips(traffic);
    traffic.carry_over(old, &|tag| lines.get(&tag).cloned(), &Nobody)
}

fn line_trips(traffic: &Traffic) -> BTreeMap<u32, Trip> {
    let lines = traffic.network().city().plan().all::<TransitLine>();
    let trip = |(id, line): (ElementId, _)| {
        Some((id.0 as u32, traffic.services(line).into_iter().next()?.trip.tagged(id.0 as u32)))
    };
    lines.filter_map(trip).collect()
}

fn change_road(plan: &mut Plan, id: ElementId, change: impl FnOnce(&mut Road)) {
    let mut road = plan.roads().find(|it| it.0 == id).unwrap().1.clone();
    change(&mut road);
    *plan.get_mut(id).unwrap() = road.into();
}

fn random_street(plan: &Plan, rng: &mut Rng) -> (ElementId, Road) {
    let streets = plan.roads().filter(|(_, road)| road.class <= RoadClass::Residential);
    let (id, road) = rng.choice(streets.collect::<Vec<_>>()).unwrap();
    (id, road.clone())
}

fn random_node(plan: &Plan, rng: &mut Rng) -> DVec2 {
    let (_, street) = random_street(plan, rng);
    rng.choice(street.points).unwrap()
}

fn add_road(plan: &mut Plan, rng: &mut Rng) {
    let centre = random_node(plan, rng) + dvec2(37.0, 31.0);
    let half = DVec2::from_angle(rng.f64() * 6.3) * 130.0;
    plan.add(Road::new(vec![centre - half, centre + half], RoadClass::Tertiary, Side::Right));
}

fn delete_road(plan: &mut Plan, rng: &mut Rng) {
    plan.apply(Edit::remove([random_street(plan, rng).0]));
}

fn move_node(plan: &mut Plan, rng: &mut Rng) {
    let node = random_node(plan, rng);
    let shift = DVec2::from_angle(rng.f64() * 6.3) * (1.0 + 11.0 * rng.f64());
    for id in plan.roads().map(|it| it.0).collect::<Vec<_>>() {
        change_road(plan, id, |road| {
            road.points.iter_mut().filter(|it| it.distance(node) < 0.01).for_each(|it| *it += shift)
        });
    }
}

/// Adds a lane in one direction, or takes one away.
fn change_lanes(plan: &mut Plan, rng: &mut Rng) {
    let (id, _) = random_street(plan, rng);
    change_road(plan, id, |road| {
        let index = road.lanes.iter().rposition(|lane| lane.kind == LaneKind::Car).unwrap();
        let has_others = road.lanes.iter().filter(|lane| lane.kind == LaneKind::Car).count() > 1;
        match has_others && rng.bool() {
            true => _ = road.lanes.remove(index),
            false => road.lanes.insert(index, Lane::new(LaneKind::Car, 3.0, Direction::Forward)),
        }
    });
}

/// A generated town with a few buses on each of three lines, which follow random streets.
fn town_with_buses(seed: u64, rng: &mut Rng) -> Traffic {
    let mut plan = town::plan(seed);
    for _ in 0..3 {
        let mut line = TransitLine::new(Mode::Bus, random_street(&plan, rng).1.points);
        line.stops = line.points.windows(2).map(|pair| pair[0].midpoint(pair[1])).collect();
        plan.add(line);
    }
    let mut traffic = town::empty(&plan);
    for trip in line_trips(&traffic).into_values() {
        for share in [0.0, 0.2, 0.4] {
            traffic.enter(&trip.clone().begun(traffic.network(), share), &Nobody);
        }
    }
    traffic
}

fn by_id(traffic: &Traffic) -> BTreeMap<VehicleId, Vehicle> {
    traffic.vehicles().map(|vehicle| (vehicle.id, vehicle)).collect()
}

fn is_undisturbed(before: &Vehicle, after: &Vehicle) -> bool {
    position(before).distance(position(after)) < 1e-3 && before.speed == after.speed
}

#[test]
fn the_vehicles_of_a_town_survive_edits_and_those_on_unchanged_roads_keep_their_place() {
    type Change = fn(&mut Plan, &mut Rng);
    let changes: [(&str, Change); 4] = [
        ("add a road", add_road),
        ("delete a road", delete_road),
        ("move a node", move_node),
        ("change lanes", change_lanes),
    ];
    for (name, change) in changes {
        let (mut total, mut undisturbed, mut removals, mut farthest) = (0, 0, 0, 0.0_f64);
        for seed in town::seeds() {
            let mut rng = Rng::with_seed(seed);
            let mut traffic = town_with_buses(seed, &mut rng);
            town::run(&mut traffic, 250, 45, &mut rng);
            let (before, old_city) = (by_id(&traffic), traffic.network().city().clone());
            let removed = edit(&mut traffic, |plan| change(plan, &mut rng));
            let (after, city) = (by_id(&traffic), traffic.network().city().clone());
            assert_eq!(after.len() + removed.len(), before.len());

            // The centre lines of the links that only one of the two cities has.
            let differs = |a: &flaneur_city::Link, b: &flaneur_city::Link| {
                (&a.skeleton, &a.lanes, a.span()) != (&b.skeleton, &b.lanes, b.span())
            };
            let changed: Vec<_> = [(&old_city, &city), (&city, &old_city)]
                .into_iter()
                .flat_map(|(a, b)| {
                    a.links().iter().filter(|it| b.links().iter().all(|other| differs(it, other)))
                })
                .map(|link| &link.skeleton)
                .collect();
            for (id, old) in &before {
                let is_far = changed.iter().all(|line| line.distance(position(old)) > 30.0);
                let Some(new) = after.get(id) else {
                    let tag = removed.iter().find(|it| it.id == *id).unwrap().tag;
                    let has_lost_line =
                        old.kind == Kind::Bus && !line_trips(&traffic).contains_key(&tag);
                    let near = traffic.network().kerb_near(position(old), old.kind, 14.0);
                    assert!(has_lost_line || near.is_none(), "{name}, seed {seed}: {old:?}");
                    continue;
                };
                assert_eq!(new.kind, old.kind);
                assert!(!is_far || is_undisturbed(old, new), "{name}, seed {seed}: {old:?}");
                undisturbed += usize::from(is_undisturbed(old, new));
                farthest = farthest.max(position(old).distance(position(new)));
            }
            (total, removals) = (total + before.len(), removals + removed.len());

            println!("{name}, seed {seed}");
            town::run(&mut traffic, 250, 10, &mut rng);
            let last_id = before.keys().last().unwrap();
            assert!(traffic.vehicles().all(|it| before.contains_key(&it.id) || it.id > *last_id));
            town::drain(&mut traffic);
        }
        println!(
            "{name}: of {total} vehicles, {undisturbed} kept their position and speed and {removals} \
             were removed; the longest jump was {farthest:.0} m"
        );
    }
}

#[test]
fn an_edit_that_leaves_the_roads_alone_changes_nothing() {
    let start = || {
        let (mut traffic, mut rng) = (town::empty(&town::plan(1)), Rng::with_seed(1));
        town::run(&mut traffic, 100, 20, &mut rng);
        traffic
    };
    let (mut edited, mut unedited) = (start(), start());
    let centre = edited.network().city().extent().centre();
    let shed = Building::new(Polygon::rectangle(centre + 30.0, centre + 33.0), 3.0);
    assert_eq!(edit(&mut edited, |plan| _ = plan.add(shed)), []);
    assert_eq!(edited.network().city().plan().len(), unedited.network().city().plan().len() + 1);
    for traffic in [&mut edited, &mut unedited] {
        town::run(traffic, 100, 20, &mut Rng::with_seed(2));
    }
    assert!(bytes(&edited) == bytes(&unedited));
}

#[test]
fn the_state_after_obstacles_and_an_edit_is_the_same_on_any_number_of_threads() {
    let run = || {
        let (mut traffic, mut rng) = (town::empty(&town::plan(3)), Rng::with_seed(3));
        town::run(&mut traffic, 300, 10, &mut rng);
        for (key, vehicle) in (0..).zip(traffic.vehicles().step_by(50).collect::<Vec<_>>()) {
            traffic.add_obstacle(key, &Polygon::regular(position(&vehicle) + 5.0, 4.0, 6), 0);
        }
        edit(&mut traffic, |plan| [add_road, delete_road].iter().for_each(|it| it(plan, &mut rng)));
        town::run(&mut traffic, 300, 10, &mut rng);
        bytes(&traffic)
    };
    let pool = |threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    assert!(pool(1).install(run) == pool(3).install(run));
}

/// The bypassed road of the route tests, with a car that has driven east for some seconds.
fn car_on_bypassed_road(seconds: f64) -> (Traffic, VehicleId) {
    let mut traffic = bypassed("", "");
    let east = trip(&traffic, Kind::Car, (-200.0, 0.0), (400.0, 0.0)).unwrap();
    let id = traffic.enter(&east.tagged(5), &Nobody).unwrap();
    drive(&mut traffic, &[], seconds, |_, _| {});
    (traffic, id)
}

#[test]
fn a_car_goes_round_a_deleted_road_and_a_car_far_along_it_is_removed() {
    let delete_middle = |plan: &mut Plan| _ = plan.apply(Edit::remove([ElementId(2)]));
    let (mut traffic, id) = car_on_bypassed_road(3.0);
    let (before, clock) = (traffic.vehicle(id).unwrap(), traffic.clock());
    assert_eq!(edit(&mut traffic, delete_middle), []);
    assert!(is_undisturbed(&before, &traffic.vehicle(id).unwrap()) && traffic.clock() == clock);
    assert_eq!(traffic.passes().map(|it| it.1).sum::<u32>(), 1);
    let arrivals = town::drain(&mut traffic);
    assert_eq!((arrivals[0].id, arrivals[0].tag, arrivals[0].is_diverted), (id, 5, false));

    let (mut traffic, id) = car_on_bypassed_road(25.0);
    let removed = edit(&mut traffic, delete_middle);
    assert_eq!((removed[0].id, removed[0].tag, traffic.len()), (id, 5, 0));
}

#[test]
fn a_car_whose_destination_is_deleted_drives_as_near_as_it_can() {
    let (mut traffic, id) = car_on_bypassed_road(3.0);
    edit(&mut traffic, |plan| _ = plan.apply(Edit::remove([ElementId(3)])));
    let (mut last, mut arrivals) = (DVec2::ZERO, Vec::new());
    while let Some(car) = traffic.vehicle(id).filter(|_| traffic.clock() < 12.1 * 3600.0) {
        (last, arrivals) = (position(&car), traffic.step(&Nobody));
    }
    assert!(arrivals[0].is_diverted && last.distance(dvec2(300.0, 0.0)) < 15.0, "{last}");
}

#[test]
fn an_obstacle_blocks_a_road_that_is_built_under_it() {
    let mut traffic = bypassed("", "");
    let mut undo = None;
    edit(&mut traffic, |plan| undo = Some(plan.apply(Edit::remove([ElementId(2)]))));
    traffic.add_obstacle(1, &Polygon::regular(dvec2(150.0, 0.0), 2.0, 6), 0);
    edit(&mut traffic, |plan| _ = plan.apply(undo.unwrap()));
    assert!(takes_bypass(&mut traffic, Kind::Car));
    traffic.remove_obstacle(1);
    assert!(!takes_bypass(&mut traffic, Kind::Car));
}

#[test]
fn a_platoon_keeps_its_places_and_speeds_when_a_side_street_splits_its_road() {
    let mut traffic = roads(&["Road(class: Tertiary, points: [(0, 0), (600, 0)])"]);
    let east = trip(&traffic, Kind::Car, (0.0, 0.0), (600.0, 0.0)).unwrap();
    drive(&mut traffic, &[(east, 2.0)], 35.0, |_, _| {});
    let before = by_id(&traffic);
    let points = vec![dvec2(200.0, -80.0), dvec2(200.0, 80.0)];
    edit(&mut traffic, |plan| _ = plan.add(Road::new(points, RoadClass::Residential, Side::Right)));
    assert!(by_id(&traffic).values().zip(before.values()).all(|(a, b)| is_undisturbed(a, b)));
    for _ in 0..10 {
        traffic.step(&Nobody);
    }
    assert!(traffic.vehicles().all(|it| it.speed > before[&it.id].speed - 1.5));
    assert_eq!(town::drain(&mut traffic).iter().filter(|it| !it.is_diverted).count(), before.len());
}

#[test]
fn a_queue_in_two_lanes_finds_room_in_one() {
    let mut traffic = roads(&[crate::driving::TWO_LANES]);
    let east = trip(&traffic, Kind::Car, (0.0, 0.0), (900.0, 0.0)).unwrap();
    drive(&mut traffic, &[(east.clone(), 0.0), (east, 0.0)], 15.0, |_, _| {});
    traffic.add_obstacle(1, &Polygon::rectangle(dvec2(400.0, -9.0), dvec2(401.0, 9.0)), 0);
    drive(&mut traffic, &[], 60.0, |_, _| {});
    traffic.remove_obstacle(1);
    let count = traffic.len();
    let narrow = |plan: &mut Plan| change_road(plan, ElementId(1), |road| _ = road.lanes.pop());
    assert!(count > 10 && edit(&mut traffic, narrow).is_empty());
    assert_eq!(town::drain(&mut traffic).iter().filter(|it| !it.is_diverted).count(), count);
}

#[test]
fn a_bus_serves_each_stop_once_whenever_its_road_is_edited_and_goes_with_its_line() {
    let start = || {
        let mut traffic = roads(&[
            "Road(class: Tertiary, points: [(0, 0), (500, 0)])",
            "Road(class: Tertiary, points: [(330, -60), (330, 60)])",
            "TransitLine(mode: Bus, points: [(0, 0), (500, 0)], stops: [(80, -5), (250, -5), (420, -5)])",
        ]);
        traffic.enter(&line_trips(&traffic)[&3], &Nobody).unwrap();
        traffic
    };
    for edited_at in (0..900).step_by(23) {
        let (mut traffic, mut openings) = (start(), Vec::new());
        for step in 0..1500 {
            if step == edited_at {
                let points = vec![dvec2(160.0, -60.0), dvec2(160.0, 60.0)];
                let side = Road::new(points, RoadClass::Residential, Side::Right);
                assert_eq!(edit(&mut traffic, |plan| _ = plan.add(side)), []);
            }
            traffic.step(&Nobody);
            openings.extend(traffic.calls().filter(|call| call.3 == 0.0).map(|call| call.2));
        }
        assert_eq!((openings, traffic.len()), (vec![0, 1, 2], 0), "edited at step {edited_at}");
    }
    let removed = edit(&mut start(), |plan| _ = plan.apply(Edit::remove([ElementId(3)])));
    assert_eq!((removed.len(), removed[0].tag), (1, 3));
}
