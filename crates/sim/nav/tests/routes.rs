//! The surface and the planner, on small plans whose answers geometry gives.
#![cfg(test)]

use std::sync::Arc;

use flaneur_city::{City, RegionKind, Walk};
use flaneur_geom::{Polygon, polyline};
use flaneur_nav::{Navigation, NearWalls, Path, Spot, Temperament};
use flaneur_plan::{
    Area, AreaKind, Barrier, BarrierKind, Building, CrossingKind, Gate, Marker, MarkerKind, Object,
    ObjectKind, Plan, Road, RoadClass, Side,
};
use glam::{DVec2, dvec2};

fn navigate(plan: &Plan, radius: f32) -> Navigation {
    Navigation::with_radius(Arc::new(City::build(plan).unwrap()), radius).unwrap()
}

fn rectangle([west, south, east, north]: [f64; 4]) -> Polygon {
    Polygon::rectangle(dvec2(west, south), dvec2(east, north))
}

fn floor(side: f64, obstacles: impl IntoIterator<Item = Polygon>) -> Plan {
    let mut plan = Plan::default();
    plan.settings.ground = false;
    plan.add(Area::new(AreaKind::Square, rectangle([0.0, 0.0, side, side])));
    for outline in obstacles {
        plan.add(Area::new(AreaKind::Obstacle, outline));
    }
    plan
}

fn random_point(rng: &mut fastrand::Rng, side: f64) -> DVec2 {
    dvec2(rng.f64(), rng.f64()) * side
}

fn cluttered_floor(rng: &mut fastrand::Rng) -> Plan {
    let turned_box = |_| {
        Polygon::oriented_rectangle(
            random_point(rng, 60.0),
            DVec2::from_angle(rng.f64() * 6.0),
            dvec2(9.0, 2.0),
        )
    };
    floor(60.0, (0..20).map(turned_box))
}

fn random_spot(navigation: &Navigation, rng: &mut fastrand::Rng, side: f64) -> Spot {
    std::iter::repeat_with(|| random_point(rng, side))
        .find_map(|point| navigation.surface().locate(point, None, 0.0))
        .unwrap()
}

fn walls(city: &City) -> Vec<[DVec2; 2]> {
    city.regions()
        .iter()
        .filter(|region| region.walk != Walk::No)
        .flat_map(|region| region.polygon.edges())
        .collect()
}

fn walk(navigation: &Navigation, from: DVec2, to: DVec2, temperament: Temperament) -> Option<Path> {
    let [from, to] = [from, to].map(|point| navigation.surface().locate(point, None, 0.0).unwrap());
    navigation.path(from, &navigation.route(from, to, temperament)?)
}

fn flat(path: &Path) -> Vec<DVec2> {
    path.points.iter().map(|point| point.truncate()).collect()
}

#[test]
fn a_straight_move_is_refused_exactly_when_it_crosses_a_wall() {
    let mut rng = fastrand::Rng::with_seed(1);
    let navigation = navigate(&cluttered_floor(&mut rng), 0.0);
    let (surface, walls) = (navigation.surface(), walls(navigation.city()));
    for _ in 0..3000 {
        let from = random_spot(&navigation, &mut rng, 60.0);
        let line =
            [surface.point(from.at), surface.point(from.at) + random_point(&mut rng, 20.0) - 10.0];
        let crosses = walls.iter().any(|&wall| polyline::crossing(line, wall).is_some());
        assert_eq!(surface.advance(from, surface.fixed(line[1])).is_none(), crosses, "{line:?}");
    }
}

#[test]
fn the_nearest_listed_wall_is_the_nearest_of_all_walls() {
    let mut rng = fastrand::Rng::with_seed(2);
    let navigation = navigate(&cluttered_floor(&mut rng), 0.0);
    let (surface, walls, reach) =
        (navigation.surface(), walls(navigation.city()), f64::from(NearWalls::REACH));
    for _ in 0..5000 {
        let spot = random_spot(&navigation, &mut rng, 60.0);
        let nearest = walls
            .iter()
            .map(|&wall| polyline::distance_to_segment(wall, surface.point(spot.at)))
            .fold(reach, f64::min);
        let listed = surface
            .walls_near(spot)
            .iter()
            .map(|wall| f64::from(wall.distance))
            .fold(reach, f64::min);
        assert!((listed - nearest).abs() < 1e-3, "{}", surface.point(spot.at));
    }
}

#[test]
fn a_route_across_a_floor_is_as_short_as_its_visibility_graph_allows() {
    for seed in 0..5 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let navigation = navigate(&cluttered_floor(&mut rng), 0.0);
        for _ in 0..40 {
            let [from, to] = [(); 2]
                .map(|()| navigation.surface().point(random_spot(&navigation, &mut rng, 60.0).at));
            let graph = navigation
                .city()
                .visibility_graph(navigation.city().region_at(from, 0).unwrap())
                .unwrap();
            let best = graph.shortest(from, to).map(|way| polyline::length(&way));
            let found = walk(&navigation, from, to, Temperament::ORDINARY).map(|path| path.length);
            assert_eq!(found.is_some(), best.is_some());
            assert!(
                (found.unwrap_or(0.0) - best.unwrap_or(0.0)).abs() < 0.02,
                "seed {seed}: {from} to {to}"
            );
        }
    }
}

#[test]
fn a_route_among_thousands_of_pillars_is_nearly_straight() {
    let pillar = |n: u16| {
        let [x, y] = [n % 50, n / 50].map(|it| 5.0 + 2.0 * f64::from(it));
        rectangle([x, y, x + 0.5, y + 0.5])
    };
    let navigation = navigate(&floor(110.0, (0..2500).map(pillar)), 0.18);
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..20 {
        let [from, to] = [2.0, 108.0].map(|x| dvec2(x, 2.0 + 106.0 * rng.f64()));
        let length = walk(&navigation, from, to, Temperament::ORDINARY).unwrap().length;
        assert!(length < 1.08 * from.distance(to), "{from} to {to}: {length}");
    }
}

#[test]
fn a_route_keeps_its_radius_from_a_corner() {
    let navigation = navigate(&floor(20.0, [rectangle([8.0, -1.0, 12.0, 12.0])]), 0.5);
    let path = walk(&navigation, dvec2(5.0, 2.0), dvec2(15.0, 2.0), Temperament::ORDINARY).unwrap();
    for corner in [dvec2(8.0, 12.0), dvec2(12.0, 12.0)] {
        assert!((0.49..0.6).contains(&polyline::distance(&flat(&path), corner)));
    }
}

#[test]
fn a_gap_is_taken_only_by_a_body_that_fits() {
    // A wedge points at the south wall and leaves 0.6 m; to the north there are 4 m.
    let plan = floor(20.0, [Polygon::new([dvec2(10.0, 0.6), dvec2(12.0, 16.0), dvec2(8.0, 16.0)])]);
    let length = |radius| {
        walk(&navigate(&plan, radius), dvec2(3.0, 3.0), dvec2(17.0, 3.0), Temperament::ORDINARY)
            .map(|path| path.length)
    };
    assert!(length(0.25).unwrap() < 16.0);
    assert!(length(0.35).unwrap() > 31.0);
    assert_eq!(length(2.5), None);
}

#[test]
fn a_fence_is_passed_at_its_gate() {
    let mut plan = floor(20.0, []);
    let mut fence = Barrier::new(BarrierKind::Fence, vec![dvec2(10.0, -1.0), dvec2(10.0, 21.0)]);
    fence.gates.push(Gate::new(dvec2(10.0, 7.0), 2.0));
    plan.add(fence);
    let path =
        walk(&navigate(&plan, 0.0), dvec2(7.0, 2.0), dvec2(13.0, 2.0), Temperament::LAZY).unwrap();
    assert!((path.length - 10.0).abs() < 0.02, "{path:?}");
}

/// Figure 10 of Thomas and Donikian: two sidewalks, a carriageway, and a zebra some way off.
#[test]
fn the_cautious_go_round_by_the_zebra_and_the_lazy_cut_across() {
    let mut plan = Plan::default();
    let mut street =
        Road::new(vec![dvec2(-80.0, 0.0), dvec2(80.0, 0.0)], RoadClass::Residential, Side::Right);
    street.markers.push(Marker::new(dvec2(25.0, 0.0), MarkerKind::Crossing(CrossingKind::Zebra)));
    plan.add(street);
    let navigation = navigate(&plan, 0.2);
    let kinds = |path: &Path| {
        let mut kinds: Vec<_> = navigation
            .regions_along(path)
            .into_iter()
            .map(|id| navigation.city()[id].kind)
            .collect();
        kinds.dedup();
        kinds
    };
    let [cautious, lazy] = [Temperament::CAUTIOUS, Temperament::LAZY]
        .map(|who| walk(&navigation, dvec2(0.0, 4.0), dvec2(0.0, -4.0), who).unwrap());
    assert_eq!(
        kinds(&cautious),
        [RegionKind::Sidewalk, RegionKind::Crossing, RegionKind::Sidewalk]
    );
    assert!(cautious.risky == 0.0 && (50.0..58.0).contains(&cautious.length), "{cautious:?}");
    assert_eq!(kinds(&lazy), [RegionKind::Sidewalk, RegionKind::Carriageway, RegionKind::Sidewalk]);
    assert!((lazy.risky - 6.0).abs() < 0.05 && (lazy.length - 8.0).abs() < 0.05, "{lazy:?}");
}

#[test]
fn a_stroll_keeps_to_the_middle_and_goes_round_a_statue() {
    let mut plan = floor(30.0, []);
    plan.add(Object::new(ObjectKind::Statue, dvec2(15.0, 15.0)));
    let navigation = navigate(&plan, 0.2);
    let (from, to) = (dvec2(2.0, 2.0), dvec2(28.0, 2.0));
    assert!(
        (walk(&navigation, from, to, Temperament::ORDINARY).unwrap().length - 26.0).abs() < 0.01
    );
    let stroll = flat(&walk(&navigation, from, to, Temperament::ORDINARY.strolling(true)).unwrap());
    // Halfway between the statue and each side of the square.
    for beside in [dvec2(15.0, 7.0), dvec2(23.0, 15.0), dvec2(15.0, 23.0), dvec2(7.0, 15.0)] {
        assert!(polyline::distance(&stroll, beside) < 1.5, "{stroll:?}");
    }
}

#[test]
fn routes_through_a_grid_of_blocks_are_near_the_taxicab_distance_prepared_or_not() {
    let mut plan = Plan::default();
    for n in 0..7 {
        let at = f64::from(n) * 70.0;
        plan.add(Road::new(
            vec![dvec2(at, 0.0), dvec2(at, 420.0)],
            RoadClass::Pedestrian,
            Side::Right,
        ));
        plan.add(Road::new(
            vec![dvec2(0.0, at), dvec2(420.0, at)],
            RoadClass::Pedestrian,
            Side::Right,
        ));
    }
    for n in 0..36 {
        let corner = dvec2(f64::from(n % 6), f64::from(n / 6)) * 70.0;
        plan.add(Building::new(Polygon::rectangle(corner + 4.0, corner + 66.0), 10.0));
    }
    let mut navigation = navigate(&plan, 0.2);
    for _ in 0..2 {
        let mut rng = fastrand::Rng::with_seed(4);
        for _ in 0..30 {
            let [from, to] = [(); 2].map(|()| dvec2(rng.u8(..7).into(), rng.u8(..7).into()) * 70.0);
            let taxicab = (to - from).abs().element_sum();
            let length = walk(&navigation, from, to, Temperament::ORDINARY).unwrap().length;
            assert!((0.9 * taxicab..=1.05 * taxicab).contains(&length), "{from} to {to}: {length}");
        }
        navigation.prepare(Temperament::ORDINARY);
    }
}

/// For 200 people with different tastes, the paths between two corners of a grid of footways.
fn paths_across_a_grid(plan: &mut Plan, blocks: u8) -> Vec<Path> {
    let side = 100.0 * f64::from(blocks);
    for line in (0..=blocks).map(|it| 100.0 * f64::from(it)) {
        for points in
            [vec![dvec2(line, 0.0), dvec2(line, side)], vec![dvec2(0.0, line), dvec2(side, line)]]
        {
            plan.add(Road::new(points, RoadClass::Footway, Side::Right));
        }
    }
    let navigation = navigate(plan, Navigation::BODY_RADIUS);
    let [from, to] =
        [0.0, side].map(|it| navigation.surface().locate(DVec2::splat(it), None, 3.0).unwrap());
    let path = |seed| {
        let route = navigation.route(from, to, Temperament::ORDINARY.with_taste(seed));
        navigation.path(from, &route.unwrap()).unwrap()
    };
    (1..=200).map(path).collect()
}

fn passes(path: &Path, at: DVec2) -> bool {
    polyline::distance(&path.points.iter().map(|it| it.truncate()).collect::<Vec<_>>(), at) < 5.0
}

#[test]
fn people_spread_over_equal_routes_unless_one_has_shops() {
    let by_the_north = |plan: &mut Plan| {
        paths_across_a_grid(plan, 1).iter().filter(|path| passes(path, dvec2(50.0, 100.0))).count()
    };
    let mut plan = Plan::default();
    let with_no_shops = by_the_north(&mut plan.clone());
    assert!((20..=180).contains(&with_no_shops), "{with_no_shops}");
    for along in (0..10).map(|it| 10.0 * f64::from(it)) {
        for at in [dvec2(along, -5.0), dvec2(105.0, along)] {
            plan.add(flaneur_plan::Venue::new(flaneur_plan::VenueKind::Shop, at));
        }
    }
    let with_shops_in_the_south = by_the_north(&mut plan);
    assert!(2 * with_shops_in_the_south < with_no_shops, "{with_shops_in_the_south}");
}

#[test]
fn most_take_a_route_with_few_turns_and_none_a_long_detour() {
    let paths = paths_across_a_grid(&mut Plan::default(), 4);
    let turns = |path: &Path| {
        let line: Vec<DVec2> = path.points.iter().map(|it| it.truncate()).collect();
        let step = |block: u8| {
            let [a, b] = [30.0, 70.0]
                .map(|it| polyline::point_at(&line, 100.0 * f64::from(block) + it).unwrap());
            (b - a).x > (b - a).y
        };
        (1..8).filter(|&block| step(block) != step(block - 1)).count()
    };
    // The 70 shortest routes have four turns on average.
    let mean = paths.iter().map(turns).sum::<usize>() as f64 / paths.len() as f64;
    assert!(mean < 3.0 && paths.iter().all(|it| it.length < 820.0), "{mean}");
}
