//! A surface that is rebuilt piece by piece, against one that is built in one go.

use std::collections::BTreeMap;
use std::sync::Arc;

use flaneur_city::City;
use flaneur_geom::Polygon;
use flaneur_plan::{
    Area, AreaKind, Building, Connector, ConnectorKind, Plan, Road, RoadClass, Side,
};
use glam::{DVec2, dvec2};

use super::{Portal, Spot, Surface, TriangleId};
use crate::{Navigation, Obstacle, ObstacleId, Relocation, Temperament};

/// Five streets each way, 70 m apart.
fn grid() -> Plan {
    let mut plan = Plan::default();
    for line in (0..5).map(|n| 70.0 * f64::from(n)) {
        for ends in [
            [dvec2(line, -10.0), dvec2(line + 3.0, 290.0)],
            [dvec2(-10.0, line), dvec2(290.0, line)],
        ] {
            plan.add(Road::new(ends.into(), RoadClass::Residential, Side::Right));
        }
    }
    plan
}

fn floors(rectangles: &[([f64; 4], i8)]) -> Plan {
    let mut plan = Plan::default();
    plan.settings.ground = false;
    for &([west, south, east, north], level) in rectangles {
        let mut floor =
            Area::new(AreaKind::Square, Polygon::rectangle(dvec2(west, south), dvec2(east, north)));
        floor.level = level;
        plan.add(floor);
    }
    plan
}

fn navigate(plan: &Plan) -> Navigation {
    Navigation::new(Arc::new(City::build(plan).unwrap())).unwrap()
}

fn set(navigation: &mut Navigation, id: u64, outline: Option<Polygon>) {
    let obstacle = outline.map(|it| Obstacle::new(it, 0));
    assert_eq!(navigation.set_obstacles([(ObstacleId(id), obstacle)].into()).left_out(), []);
}

fn rectangle([west, south, east, north]: [f64; 4]) -> Option<Polygon> {
    Some(Polygon::rectangle(dvec2(west, south), dvec2(east, north)))
}

fn spot(navigation: &Navigation, x: f64, y: f64, level: i8) -> Spot {
    navigation.surface().locate(dvec2(x, y), Some(level), 0.0).unwrap()
}

/// The length of the way between two spots.
fn walk(navigation: &Navigation, from: Spot, to: Spot) -> Option<f64> {
    let [from, to] = [from, to].map(|it| navigation.surface().refresh(it).unwrap());
    Some(navigation.path(from, &navigation.route(from, to, Temperament::LAZY)?)?.length)
}

/// Checks that what a rebuild derived locally is what deriving it for the whole surface gives.
fn assert_consistent(surface: &Surface) {
    let (mut whole, all) = (surface.clone(), surface.triangle_ids().collect::<Vec<_>>());
    whole.find_lanes_under(&all);
    whole.list_walls(&all);
    whole.measure_room(&all);
    whole.measure_gaps(&all, |_| true);
    whole.number_islands();
    let (mut islands, mut inverse) = (BTreeMap::new(), BTreeMap::new());
    for &id in &all {
        let derived = |it: &Surface| {
            let (triangle, middle) = (it.triangle(id), it.spot_on(Portal::new(id, 0), 0.5));
            let aim = it.lanes.aims(middle, glam::Vec2::X, 0.5).map(|aims| aims.0.at);
            let walls = format!("{:?}", &*it.walls_near(middle));
            (
                triangle.room,
                triangle.too_narrow,
                it.gaps[id.0 as usize],
                triangle.wall_packs,
                walls,
                aim,
            )
        };
        assert_eq!(derived(surface), derived(&whole));
        let [local, global] = [surface, &whole].map(|it| it.islands.of(id));
        assert_eq!(*islands.entry(local).or_insert(global), global);
        assert_eq!(*inverse.entry(global).or_insert(local), local);
        for portal in [0, 1, 2].map(|edge| Portal::new(id, edge)) {
            let Some(twin) = surface.twin(portal) else { continue };
            let [a, b] = surface.ends(twin);
            assert_eq!((surface.twin(twin), [b, a]), (Some(portal), surface.ends(portal)));
        }
    }
}

/// Every wall, as its two ends.
fn walls(surface: &Surface) -> Vec<[crate::Fixed; 2]> {
    let portals = surface.triangle_ids().flat_map(|id| [0, 1, 2].map(|edge| Portal::new(id, edge)));
    let mut walls: Vec<_> =
        portals.filter(|&it| surface.twin(it).is_none()).map(|it| surface.ends(it)).collect();
    walls.sort_unstable();
    walls
}

/// How many triangles of `old` are no longer in `new` under their id.
fn replaced(old: &Surface, new: &Surface) -> usize {
    let differs = |&id: &TriangleId| old.triangle(id).corners != new.triangle(id).corners;
    old.triangle_ids().filter(differs).count()
}

#[test]
fn random_obstacles_are_cut_out_exactly_and_leave_no_trace() {
    for seed in 0..3 {
        let (mut navigation, mut rng) = (navigate(&grid()), fastrand::Rng::with_seed(seed));
        navigation.prepare(Temperament::LAZY);
        let (before, mut outlines) = (walls(navigation.surface()), BTreeMap::new());
        let ends = [spot(&navigation, 1.0, 1.0, 0), spot(&navigation, 279.0, 279.0, 0)];
        let length = walk(&navigation, ends[0], ends[1]).unwrap();
        for round in 0..60 {
            let (id, at) = (rng.u64(..25), dvec2(rng.f64(), rng.f64()) * 60.0 + 100.0);
            let outline = match round % 3 {
                // These share edges with the kerbs and with each other.
                0 => Polygon::rectangle((at * 2.0).round() / 2.0, at.round() + 9.0),
                _ => Polygon::oriented_rectangle(
                    at,
                    DVec2::from_angle(rng.f64() * 6.0),
                    dvec2(25.0, 0.4),
                ),
            };
            outlines.insert(id, outline.clone());
            set(&mut navigation, id, Some(outline));
            assert!(walk(&navigation, ends[0], ends[1]).is_some());
            if round % 12 == 0 {
                assert_consistent(navigation.surface());
            }
        }
        for _ in 0..2000 {
            let at = dvec2(rng.f64(), rng.f64()) * 90.0 + 85.0;
            if outlines.values().all(|it| it.nearest_on_outline(at).unwrap().distance(at) > 0.05) {
                let is_covered = outlines.values().any(|it| it.contains(at));
                assert_eq!(
                    navigation.surface().locate(at, None, 0.0).is_none(),
                    is_covered,
                    "{at}"
                );
            }
        }
        outlines.keys().for_each(|&id| set(&mut navigation, id, None));
        assert_consistent(navigation.surface());
        assert_eq!(walls(navigation.surface()), before);
        assert!((walk(&navigation, ends[0], ends[1]).unwrap() / length - 1.0).abs() < 0.1);
    }
}

#[test]
fn obstacles_that_lie_along_walls_and_each_other_are_cut_out() {
    let rooms =
        [([0.0, 0.0, 10.0, 6.0], 0), ([10.0, 2.0, 14.0, 4.0], 0), ([14.0, 0.0, 20.0, 6.0], 0)];
    let (empty, mut rng) = (navigate(&floors(&rooms)), fastrand::Rng::with_seed(1));
    for _ in 0..200 {
        let (mut navigation, mut outlines) = (empty.clone(), Vec::new());
        for id in 0..4 {
            let [x, y, width, depth] = [0..20, 0..6, 1..7, 1..7].map(|it| f64::from(rng.u8(it)));
            let outline = rectangle([x, y, (x + width).min(20.0), (y + depth).min(6.0)]);
            set(&mut navigation, id, outline.clone());
            outlines.extend(outline);
        }
        for at in (0..120).map(|n| dvec2(f64::from(n / 6), f64::from(n % 6)) + 0.5) {
            let is_walkable = |it: &Navigation| it.surface().locate(at, None, 0.0).is_some();
            let is_covered = outlines.iter().any(|it| it.contains(at));
            assert_eq!(
                is_walkable(&navigation),
                is_walkable(&empty) && !is_covered,
                "{outlines:?}"
            );
        }
    }
}

#[test]
fn the_outline_of_any_region_is_cut_out() {
    let mut navigation = navigate(&grid());
    let city = Arc::clone(navigation.city());
    for region in city.regions().iter().step_by(9) {
        set(&mut navigation, 1, Some(region.polygon.clone()));
        assert_eq!(navigation.surface().locate(region.polygon.interior_point(), None, 0.0), None);
    }
}

#[test]
fn an_obstacle_replaces_only_the_triangles_round_it() {
    let old = navigate(&grid());
    let mut new = old.clone();
    set(&mut new, 1, rectangle([100.0, 66.0, 100.5, 74.0]));
    assert!((1..40).contains(&replaced(old.surface(), new.surface())));
}

#[test]
fn an_obstacle_that_comes_and_goes_does_not_grow_the_surface() {
    let mut navigation = navigate(&floors(&[([0.0, 0.0, 100.0, 20.0], 0)]));
    let mut sizes = Vec::new();
    for round in 0..200 {
        let x = f64::from(round % 10) * 9.0 + 1.0;
        set(&mut navigation, 1, rectangle([x, 5.0, x + 1.0, 6.0]));
        sizes.push(navigation.surface().triangles.len() + navigation.surface().walls.len());
    }
    assert!(sizes[199] <= 2 * sizes[19], "{sizes:?}");
}

#[test]
fn a_wall_across_a_hall_parts_it_until_it_is_taken_away() {
    let mut navigation = navigate(&floors(&[([0.0, 0.0, 300.0, 10.0], 0)]));
    navigation.prepare(Temperament::LAZY);
    let [west, east] = [1.0, 299.0].map(|x| spot(&navigation, x, 5.0, 0));
    for (wall, length) in [([0.0, 10.0], None), ([0.0, 9.8], None), ([0.0, 4.0], Some(298.0))] {
        set(&mut navigation, 1, rectangle([150.0, wall[0], 150.3, wall[1]]));
        assert_eq!(walk(&navigation, west, east).map(f64::round), length);
        assert_consistent(navigation.surface());
    }
}

#[test]
fn stairs_stay_usable_beside_an_obstacle_that_covers_a_part_of_their_foot() {
    let mut plan = floors(&[([0.0, 0.0, 10.0, 10.0], 0), ([16.0, 0.0, 26.0, 10.0], 1)]);
    let stairs =
        Connector::new(ConnectorKind::Stairs, [dvec2(10.0, 5.0), dvec2(16.0, 5.0)], 4.0, [0, 1]);
    plan.add(stairs);
    let mut navigation = navigate(&plan);
    let (below, above) = (spot(&navigation, 1.0, 5.0, 0), spot(&navigation, 25.0, 5.0, 1));
    for (north, is_usable) in [(5.0, true), (8.0, false), (4.0, true)] {
        set(&mut navigation, 1, rectangle([9.0, 2.0, 10.5, north]));
        assert_eq!(walk(&navigation, below, above).is_some(), is_usable);
        assert_consistent(navigation.surface());
    }
}

#[test]
fn a_spot_under_an_obstacle_moves_beside_it_and_not_through_a_wall() {
    // The other room is 0.5 m away, and the obstacle's free side 2.7 m.
    let mut navigation =
        navigate(&floors(&[([0.0, 0.0, 10.0, 10.0], 0), ([10.2, 0.0, 20.0, 10.0], 0)]));
    let covered = spot(&navigation, 9.7, 5.0, 0);
    set(&mut navigation, 1, rectangle([7.0, 1.0, 10.0, 9.0]));
    let surface = navigation.surface();
    assert_eq!(surface.refresh(covered), None);
    assert!(
        surface
            .point(Relocation::within(&navigation).standpoint(covered).unwrap().at)
            .distance(dvec2(7.0, 5.0))
            < 0.05
    );
}

#[test]
fn an_edit_gives_the_walls_of_a_fresh_build_and_leaves_distant_triangles_alone() {
    let mut plan = grid();
    let mut navigation = navigate(&plan);
    navigation.prepare(Temperament::CAUTIOUS);
    let house = Building::new(Polygon::rectangle(dvec2(20.0, 20.0), dvec2(50.0, 50.0)), 9.0);
    let lane = Road::new(
        vec![dvec2(210.0, 245.0), dvec2(283.0, 245.0)],
        RoadClass::Residential,
        Side::Right,
    );
    let mut plans = Vec::new();
    let first = plan.add(house);
    plans.push(plan.clone());
    plan.add(lane);
    plans.push(plan.clone());
    plan.apply(flaneur_plan::Edit::remove([first]));
    plans.push(plan);
    for plan in plans {
        let fresh = navigate(&plan);
        let edited = navigation.edited(Arc::clone(fresh.city()), Vec::new()).unwrap();
        assert_consistent(edited.surface());
        assert_eq!(walls(edited.surface()), walls(fresh.surface()));
        let count = navigation.surface().triangle_ids().count();
        assert!((1..count / 5).contains(&replaced(navigation.surface(), edited.surface())));
        navigation = edited;
    }
}

#[test]
fn routes_take_a_shortcut_that_an_edit_opens_far_from_both_ends() {
    // Two long corridors, joined only at their far end until the edit.
    let mut rectangles = vec![
        ([0.0, 0.0, 900.0, 5.0], 0),
        ([0.0, 100.0, 900.0, 105.0], 0),
        ([895.0, 0.0, 900.0, 105.0], 0),
    ];
    let mut navigation = navigate(&floors(&rectangles));
    navigation.prepare(Temperament::LAZY);
    rectangles.push(([0.0, 0.0, 5.0, 105.0], 0));
    let edited = navigation
        .edited(Arc::new(City::build(&floors(&rectangles)).unwrap()), Vec::new())
        .unwrap();
    let length = walk(&edited, spot(&edited, 300.0, 2.0, 0), spot(&edited, 300.0, 102.0, 0));
    assert!((length.unwrap() - 685.0).abs() < 5.0, "{length:?}");
}

#[test]
fn a_vertex_near_a_sharp_corner_does_not_shut_the_border_that_ends_there() {
    for distance in [0.03, 0.06, 0.1, 0.15, 0.25] {
        let mut plan = floors(&[]);
        // Two floors of different kinds fill a wedge, and share an edge from its tip.
        let near_tip = dvec2(10.0, 8.0).normalize() * distance + dvec2(-0.002, 0.002);
        let north = [DVec2::ZERO, dvec2(10.0, 0.0), dvec2(10.0, 8.0), near_tip];
        let south = [DVec2::ZERO, dvec2(10.0, -8.0), dvec2(10.0, 0.0)];
        plan.add(Area::new(AreaKind::Square, Polygon::new(north)));
        plan.add(Area::new(AreaKind::Grass, Polygon::new(south)));
        let navigation = navigate(&plan);
        let [from, to] = [2.0, -2.0].map(|y| spot(&navigation, 7.0, y, 0));
        assert!(walk(&navigation, from, to).is_some_and(|it| it < 5.0), "{distance}");
    }
}
