use std::sync::Arc;

use flaneur_geom::{DVec2, Polygon, overlay, polyline, to_millimetre};
use petgraph::graph::UnGraph;

use super::{Enclosure, VisibilityGraph, Voronoi};

fn random_point(rng: &mut fastrand::Rng) -> DVec2 {
    to_millimetre(DVec2::new(rng.f64(), rng.f64()) * 60.0)
}

/// A square with turned boxes and triangles cut out of it, some of which overlap.
fn cluttered_square(rng: &mut fastrand::Rng) -> Polygon {
    let obstacles: Vec<_> = (0..12)
        .map(|n| match n % 3 {
            0 => Polygon::regular(random_point(rng), 4.0, 3),
            _ => Polygon::oriented_rectangle(
                random_point(rng),
                DVec2::from_angle(rng.f64() * 6.0),
                DVec2::new(12.0, 2.0),
            ),
        })
        .collect();
    let parts = overlay::difference(
        &[Polygon::rectangle(DVec2::ZERO, DVec2::splat(60.0))],
        &overlay::union(&obstacles),
    );
    parts.into_iter().max_by(|a, b| a.area().total_cmp(&b.area())).unwrap()
}

fn inside(polygon: &Polygon, rng: &mut fastrand::Rng, margin: f64) -> DVec2 {
    std::iter::repeat_with(|| random_point(rng))
        .find(|&p| polygon.contains(p) && clearance(polygon, p) > margin)
        .unwrap()
}

fn clearance(polygon: &Polygon, point: DVec2) -> f64 {
    polygon
        .edges()
        .map(|edge| polyline::distance_to_segment(edge, point))
        .fold(f64::INFINITY, f64::min)
}

/// Cuts the segment wherever it meets the outline, and looks at the middle of every part.
fn stays_inside(polygon: &Polygon, [a, b]: [DVec2; 2]) -> bool {
    let mut cuts: Vec<f64> = polygon
        .edges()
        .filter_map(|edge| Some(polyline::crossing([a, b], edge)?.0))
        .chain([0.0, 1.0])
        .collect();
    cuts.sort_by(f64::total_cmp);
    cuts.windows(2)
        .map(|part| a.lerp(b, (part[0] + part[1]) / 2.0))
        .all(|p| polygon.contains(p) || clearance(polygon, p) < 1e-7)
}

fn enclose(polygon: &Polygon, fences: &[[DVec2; 2]]) -> Arc<Enclosure> {
    Arc::new(Enclosure::new(polygon, fences.iter().copied()))
}

#[test]
fn the_shortest_way_is_as_short_as_a_search_over_all_pairs_of_vertices_finds() {
    for seed in 0..6 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let polygon = cluttered_square(&mut rng);
        let ends: Vec<_> = (0..8).map(|_| inside(&polygon, &mut rng, 0.01)).collect();
        let mut all = UnGraph::new_undirected();
        let nodes: Vec<_> = ends
            .iter()
            .chain(polygon.rings().flatten())
            .map(|&point| all.add_node(point))
            .collect();
        for (n, &a) in nodes.iter().enumerate() {
            for &b in &nodes[..n] {
                if stays_inside(&polygon, [all[a], all[b]]) {
                    all.add_edge(a, b, all[a].distance(all[b]));
                }
            }
        }
        let graph = VisibilityGraph::new(enclose(&polygon, &[]));
        let best = petgraph::algo::dijkstra(&all, nodes[0], None, |edge| *edge.weight());
        for (node, &to) in nodes.iter().zip(&ends).skip(1) {
            let way = graph.shortest(ends[0], to).unwrap();
            assert!(
                polyline::segments(&way).all(|segment| stays_inside(&polygon, segment)),
                "seed {seed}"
            );
            assert!((polyline::length(&way) - best[node]).abs() < 0.02, "seed {seed}");
        }
        let nodes: Vec<_> = graph.nodes().collect();
        assert!(graph.edges().all(|edge| stays_inside(&polygon, edge.map(|n| nodes[n]))));
    }
}

#[test]
fn the_shortest_way_goes_round_the_end_of_a_fence() {
    let yard = Polygon::rectangle(DVec2::ZERO, DVec2::splat(20.0));
    let graph =
        VisibilityGraph::new(enclose(&yard, &[[DVec2::new(10.0, 1.0), DVec2::new(10.0, 14.0)]]));
    let way = graph.shortest(DVec2::new(7.0, 10.0), DVec2::new(13.0, 10.0)).unwrap();
    assert!((polyline::length(&way) - 10.0).abs() < 0.01);
    assert_eq!(graph.shortest(DVec2::new(7.0, 10.0), DVec2::new(25.0, 10.0)), None);
}

#[test]
fn the_clearance_along_the_skeleton_is_the_distance_to_the_nearest_wall_on_both_sides() {
    for seed in 0..6 {
        let polygon = cluttered_square(&mut fastrand::Rng::with_seed(seed));
        let skeleton = Voronoi::new(enclose(&polygon, &[])).unwrap();
        assert!(skeleton.edges().iter().any(|edge| edge.parabola().is_some()));
        for edge in skeleton.edges() {
            let mut least = f64::INFINITY;
            for t in (0..=50).map(|n| f64::from(n) / 50.0) {
                let (point, nearest) = (edge.point(t), clearance(&polygon, edge.point(t)));
                assert!((edge.clearance(t) - nearest).abs() < 2e-3, "seed {seed}: {edge:?}");
                assert!(
                    (edge.sites[1].distance(point) - nearest).abs() < 2e-3,
                    "seed {seed}: {edge:?}"
                );
                least = least.min(nearest);
            }
            assert!(
                (-2e-3..0.05).contains(&(least - edge.least_clearance())),
                "seed {seed}: {edge:?}"
            );
        }
    }
}

#[test]
fn the_skeleton_reaches_the_point_that_is_farthest_from_all_walls() {
    let polygon = cluttered_square(&mut fastrand::Rng::with_seed(9));
    let grid = (0..120 * 120).map(|n| DVec2::new(f64::from(n % 120), f64::from(n / 120)) / 2.0);
    let sampled =
        grid.filter(|&p| polygon.contains(p)).map(|p| clearance(&polygon, p)).fold(0.0, f64::max);
    let skeleton = Voronoi::new(enclose(&polygon, &[])).unwrap();
    let widest = skeleton
        .edges()
        .iter()
        .map(|edge| edge.clearance(0.0).max(edge.clearance(1.0)))
        .fold(0.0, f64::max);
    assert!((-1e-3..0.36).contains(&(widest - sampled)));
}

#[test]
fn a_stroll_keeps_its_clearance() {
    let mut rng = fastrand::Rng::with_seed(3);
    let polygon = cluttered_square(&mut rng);
    let skeleton = Voronoi::new(enclose(&polygon, &[])).unwrap();
    for _ in 0..10 {
        let way = skeleton
            .stroll(inside(&polygon, &mut rng, 3.0), inside(&polygon, &mut rng, 3.0), 0.8)
            .unwrap();
        assert!(polyline::segments(&way).all(|segment| stays_inside(&polygon, segment)));
        assert!(way.iter().all(|&point| clearance(&polygon, point) > 0.799));
    }
}

#[test]
fn the_way_round_a_statue_is_closed_and_halfway_to_the_outline() {
    let statue = Polygon::rectangle(DVec2::splat(-1.0), DVec2::splat(1.0));
    let square = overlay::difference(
        &[Polygon::rectangle(DVec2::splat(-9.0), DVec2::splat(9.0))],
        &[statue],
    )
    .remove(0);
    let skeleton = Voronoi::new(enclose(&square, &[])).unwrap();
    let way = skeleton.round(DVec2::ZERO, DVec2::new(8.0, 0.0), 1.0).unwrap();
    assert!(way[0].distance(DVec2::new(5.0, 0.0)) < 1e-3 && way[0] == way[way.len() - 1]);
    assert!(polyline::signed_area(&way) > 0.0 && polyline::encloses(&way, DVec2::ZERO));
    assert_eq!(skeleton.round(DVec2::ZERO, DVec2::ZERO, 4.1), None);
    assert_eq!(skeleton.round(DVec2::new(5.0, 0.0), DVec2::ZERO, 1.0), None);
}
