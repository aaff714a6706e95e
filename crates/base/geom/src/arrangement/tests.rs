use std::collections::BTreeMap;

use geo::Validation;

use super::*;
use crate::polyline;

fn point(x: i32, y: i32) -> GridPoint {
    GridPoint { x, y }
}

/// The polygons of each label, where a face's label is one more than its last area, or zero.
fn partition(size: i32, figures: &[Figure]) -> BTreeMap<u32, Vec<Polygon>> {
    let cut = Arrangement::new(point(0, 0), point(size, size), &figures.iter().collect::<Vec<_>>());
    let labels: Vec<u32> = cut.covers.iter().map(|c| c.last().map_or(0, |last| last + 1)).collect();
    let mut paths: BTreeMap<u32, Vec<Vec<GridPoint>>> = BTreeMap::new();
    for mut chain in cut.chains(&labels) {
        for label in chain.labels {
            label.inspect(|&label| paths.entry(label).or_default().push(chain.points.clone()));
            chain.points.reverse();
        }
    }
    let traced = |(label, paths): (u32, Vec<Vec<GridPoint>>)| {
        let traced = trace(&paths);
        assert!(traced.owners.iter().all(Option::is_some));
        (label, traced.polygons)
    };
    paths.into_iter().map(traced).collect()
}

fn random_figures(seed: u64, size: i32) -> Vec<Figure> {
    let mut random = fastrand::Rng::with_seed(seed);
    let figure = |index: u32| {
        let reach = random.i32(2..size);
        let (x, y) = (random.i32(0..size), random.i32(0..size));
        let corner = |_| point(x + random.i32(-reach..reach), y + random.i32(-reach..reach));
        let mut points: Vec<GridPoint> = (0..3).map(corner).collect();
        if points[0].orient(points[1], points[2]) < 0 {
            points.reverse();
        }
        if index % 4 == 3 { Figure::Line(points) } else { Figure::Area(vec![points]) }
    };
    (0..12).map(figure).collect()
}

#[test]
fn random_figures_partition_the_window_into_valid_polygons() {
    // On the smallest grids nearly every case is a degenerate one.
    for (seed, size) in (0..900).zip([12, 60, 50_000].into_iter().cycle()) {
        let polygons: Vec<_> =
            partition(size, &random_figures(seed, size)).into_values().flatten().collect();
        let area: f64 = polygons.iter().map(Polygon::area).sum();
        assert!((area / (f64::from(size) / 1000.0).powi(2) - 1.0).abs() < 1e-9, "seed {seed}");
        for mut polygon in polygons {
            polygon.points_mut().for_each(|point| *point = (*point * 1000.0).round());
            assert!(geo::Polygon::from(&polygon).is_valid(), "seed {seed}: {polygon:?}");
        }
    }
}

#[test]
fn each_place_has_the_label_of_the_last_figure_over_it() {
    for seed in 0..40 {
        let figures = random_figures(seed, 50_000);
        let regions = partition(50_000, &figures);
        let ring =
            |figure: &Figure| figure.paths()[0].iter().map(|p| p.metres()).collect::<Vec<_>>();
        let mut random = fastrand::Rng::with_seed(seed);
        for _ in 0..50 {
            let probe = DVec2::new(random.f64(), random.f64()) * 50.0;
            let covers =
                |f: &Figure| matches!(f, Figure::Area(_)) && polyline::encloses(&ring(f), probe);
            let label = figures.iter().rposition(covers).map_or(0, |last| last as u32 + 1);
            assert!(regions[&label].iter().any(|polygon| polygon.distance(probe) < 0.003));
        }
    }
}

#[test]
fn neighbouring_windows_put_the_same_vertices_on_their_seam() {
    for (seed, size) in (0..200).zip([40, 50_000].into_iter().cycle()) {
        let figures = random_figures(seed, size);
        let figures: Vec<&Figure> = figures.iter().collect();
        let seam = |west: i32, east: i32| {
            let cut = Arrangement::new(point(west, 0), point(east, size), &figures);
            let ends = cut.edges.into_iter().map(|edge| edge.ends);
            ends.filter(|ends| ends.iter().all(|end| end.x == size / 2)).collect::<Vec<_>>()
        };
        assert_eq!(seam(0, size / 2), seam(size / 2, size));
    }
}

#[test]
fn a_closed_line_cuts_a_hole_in_the_area_round_it() {
    let square = |from: f64, to: f64| Polygon::rectangle(DVec2::splat(from), DVec2::splat(to));
    let mut fence = square(7.0, 8.0).outer;
    fence.push(fence[0]);
    let figures =
        [Figure::area(&square(1.0, 3.0)), Figure::area(&square(2.0, 9.0)), Figure::line(&fence)];
    let top = &partition(10_000, &figures)[&2];
    assert_eq!(top.iter().map(Polygon::area).collect::<Vec<_>>(), [48.0, 1.0]);
}
