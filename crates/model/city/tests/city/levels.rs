use flaneur_city::{City, RegionId, RegionKind, Walk};
use flaneur_plan::{Asset, Building, Plan, RoadClass, Structure};

use crate::{assert_near, at, build, plan_of, rectangle, region, road, street};

/// A street from west to east, and a path from south to north that passes it on another level.
fn passing(level: i8, structure: Structure) -> Plan {
    let mut middle = road(RoadClass::Footway, &[(0.0, -20.0), (0.0, 20.0)]);
    (middle.level, middle.structure) = (level, structure);
    let ramps =
        [-1.0, 1.0].map(|it| road(RoadClass::Footway, &[(0.0, 20.0 * it), (0.0, 80.0 * it)]));
    plan_of(ramps.into_iter().chain([middle, street(&[(-60.0, 0.0), (60.0, 0.0)])]))
}

/// The places at which one can step from a level to another.
fn joints(city: &City) -> Vec<(flaneur_geom::DVec2, [RegionId; 2])> {
    let sides = city.borders().iter().filter_map(|it| Some((it.points[0], [it.left, it.right?])));
    sides.filter(|(_, [a, b])| city[*a].level != city[*b].level).collect()
}

#[test]
fn a_footbridge_or_an_underpass_and_the_street_are_both_usable_and_join_only_at_the_ends() {
    for (level, structure) in [(1, Structure::Bridge), (-1, Structure::Tunnel)] {
        let city = build(&passing(level, structure));
        let [lane, path] = [0, level].map(|level| region(&city, 0.2, 1.0, level));
        assert_eq!((city[lane].kind, city[path].walk), (RegionKind::Carriageway, Walk::Safe));
        assert!(city.crossings().is_empty());
        let headroom = (city.height(path, at(0.2, 1.0)) - city.height(lane, at(0.2, 1.0))).abs();
        assert!(headroom >= 2.5, "{headroom}");

        let joints = joints(&city);
        assert!(joints.iter().any(|it| it.0.y > 0.0) && joints.iter().any(|it| it.0.y < 0.0));
        for (point, [a, b]) in joints {
            assert!(point.y.abs() > 10.0, "{point}");
            assert_near(city.height(a, point), city.height(b, point), 0.01);
        }
        let ends = [-70.0, 70.0].map(|y| (region(&city, 0.0, y, 0).index() as u32).into());
        let mut graph = city.accessibility();
        graph.retain_edges(|graph, edge| {
            let (a, b) = graph.edge_endpoints(edge).unwrap();
            [a, b].iter().all(|&it| city[graph[it]].kind == RegionKind::Footway)
        });
        assert!(petgraph::algo::has_path_connecting(&graph, ends[0], ends[1], None));
    }
}

#[test]
fn on_a_hillside_a_road_is_level_from_kerb_to_kerb_and_a_building_reaches_the_ground() {
    let mut plan = plan_of([street(&[(-60.0, 0.0), (60.0, 0.0)])]);
    plan.add(Building::new(rectangle((0.0, 30.0), (10.0, 40.0)), 9.0));
    let rising_north =
        "ncols 2\nnrows 2\nxllcenter -100\nyllcenter -100\ncellsize 200\n40 40\n0 0\n";
    plan.settings.terrain = Some(Asset::new("hill.asc", rising_north.as_bytes()));
    let city = build(&plan);
    for y in [-5.0, 0.0, 5.0] {
        assert_near(city.height_on(0, at(10.0, y)), 20.0, 0.05);
    }
    assert_near(city.buildings()[0].base, 26.0, 0.05);
    assert_near(city.buildings()[0].floor, 28.0, 0.05);
}
