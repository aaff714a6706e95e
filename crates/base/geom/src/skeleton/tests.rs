use std::f64::consts::TAU;

use super::*;
use crate::polyline;

fn wandering(seed: u64) -> Vec<DVec2> {
    let mut random = fastrand::Rng::with_seed(seed);
    let (mut point, mut heading) = (DVec2::ZERO, 0.0);
    let step = |_| {
        heading = (heading + random.f64() * 1.6 - 0.8_f64).clamp(-1.2, 1.2);
        point += DVec2::from_angle(heading) * (25.0 + 60.0 * random.f64());
        point
    };
    (0..7).map(step).collect()
}

#[test]
fn a_spline_skeleton_stays_within_its_tolerance_and_has_no_kink() {
    for seed in 0..40 {
        let points = wandering(seed);
        let (skeleton, knots) = Skeleton::spline(&points, 0.02).unwrap();
        for span in fit::spline_spans(&points) {
            assert!((0..=100).all(|i| skeleton.distance(span.point(f64::from(i) / 100.0)) <= 0.02));
        }
        for pair in skeleton.primitives().windows(2) {
            assert!(pair[0].point(pair[0].length).distance(pair[1].start) < 1e-3);
            assert!(pair[0].tangent(pair[0].length).distance(pair[1].direction) < 1e-4);
        }
        for (point, knot) in points.iter().zip(knots) {
            assert!(skeleton.point_at(knot).distance(*point) < 1e-3);
        }
    }
}

#[test]
fn a_closed_spline_through_points_of_a_circle_is_that_circle() {
    let points: Vec<_> =
        (0..=6).map(|i| DVec2::from_angle(TAU * f64::from(i) / 6.0) * 20.0).collect();
    let (circle, _) = Skeleton::spline(&points, 0.01).unwrap();
    assert!((circle.length() - 20.0 * TAU).abs() < 0.02);
    assert!((circle.position(DVec2::new(0.0, 15.0)).offset - 5.0).abs() < 0.01);
}

#[test]
fn a_rounded_corner_passes_at_its_tolerance() {
    let points = [DVec2::ZERO, DVec2::new(50.0, 0.0), DVec2::new(50.0, 50.0)];
    let (skeleton, knots) = Skeleton::rounded(&points, |_| 0.5).unwrap();
    assert!((skeleton.point_at(knots[1]).distance(points[1]) - 0.5).abs() < 1e-9);
    let arcs: Vec<_> = skeleton.primitives().iter().map(Primitive::is_arc).collect();
    assert_eq!(arcs, [false, true, false]);
}

#[test]
fn positions_and_parameters_convert_both_ways() {
    for seed in 0..20 {
        let (skeleton, _) = Skeleton::spline(&wandering(seed), 0.02).unwrap();
        for step in -2..=52 {
            let along = skeleton.length() * f64::from(step) / 50.0;
            let back = skeleton.position(skeleton.point(Position { along, offset: -2.5 }));
            assert!((back.along - along).abs() < 1e-3 && (back.offset + 2.5).abs() < 1e-3);
            let held = along.clamp(0.0, skeleton.length());
            assert!((skeleton.along(skeleton.parameter(along)).unwrap() - held).abs() < 1e-9);
        }
    }
}

#[test]
fn a_flattened_parallel_stays_within_its_tolerance() {
    let (skeleton, _) = Skeleton::spline(&wandering(3), 0.02).unwrap();
    let line = skeleton.flatten(4.0, 0.05);
    assert!(line.iter().all(|&point| (skeleton.distance(point) - 4.0).abs() <= 0.051));
    for step in 0..=200 {
        let along = skeleton.length() * f64::from(step) / 200.0;
        assert!(
            polyline::distance(&line, skeleton.point(Position { along, offset: 4.0 })) <= 0.051
        );
    }
}

#[test]
fn a_slice_runs_on_straight_beyond_the_ends() {
    let line = Skeleton::straight(&[DVec2::ZERO, DVec2::X * 10.0]).unwrap();
    let longer = line.slice(-2.0, 13.0).reversed();
    assert_eq!((longer.length(), longer.point_at(0.0)), (15.0, DVec2::X * 13.0));
}

#[test]
fn one_repeated_point_makes_no_skeleton() {
    assert!(Skeleton::straight(&[DVec2::ONE, DVec2::ONE]).is_none());
    assert!(Skeleton::spline(&[], 0.1).is_none());
}
