//! Vertical profiles, the ground beside them, and retaining walls.

use fastrand::Rng;
use flaneur_city::{City, Closure, Function, Link, Passage};
use flaneur_geom::DVec2;
use flaneur_plan::{Asset, Incline, Marker, MarkerKind, Plan, Road, RoadClass, Structure};

use crate::{assert_near, at, build, plan_of, region, road, street};

/// Gives a plan a terrain of 600 by 600 m, in cells of 20 m.
fn on_terrain(mut plan: Plan, mut height: impl FnMut(DVec2) -> f64) -> Plan {
    let mut text = "ncols 31\nnrows 31\nxllcenter -300\nyllcenter -300\ncellsize 20\n".to_owned();
    for (row, column) in (0..31).flat_map(|row| (0..31).map(move |column| (row, column))) {
        text +=
            &format!("{} ", height(at(20.0 * f64::from(column - 15), 20.0 * f64::from(15 - row))));
    }
    plan.settings.terrain = Some(Asset::new("hill.asc", text.as_bytes()));
    plan
}

fn off_ground(mut road: Road, level: i8) -> Road {
    (road.level, road.structure) =
        (level, if level > 0 { Structure::Bridge } else { Structure::Tunnel });
    road
}

fn with_markers(mut road: Road, markers: &[(f64, f64, MarkerKind)]) -> Road {
    road.markers.extend(markers.iter().map(|(x, y, kind)| Marker::new(at(*x, *y), kind.clone())));
    road
}

/// The grade of each metre of a link.
fn grades(link: &Link) -> Vec<f64> {
    let metres = (1..link.skeleton.length() as u32).map(f64::from);
    metres.map(|along| link.height(along) - link.height(along - 1.0)).collect()
}

#[test]
fn streets_on_random_cliffs_can_be_driven_and_stay_joined() {
    for seed in 0..4 {
        let mut rng = Rng::with_seed(seed);
        let mut across = |it: f64| [-200.0, 200.0].map(|end| (it + 20.0 * rng.f64(), end));
        let ends =
            [-120.0, -40.0, 40.0, 120.0].map(|it| [across(it), across(it).map(|(a, b)| (b, a))]);
        let plan = plan_of(ends.into_iter().flatten().map(|it| street(&it)));
        let city = build(&on_terrain(plan, |at| 0.1 * at.x + 25.0 * rng.f64()));
        assert!(city.links().iter().all(|link| link.max_grade() < 0.155), "seed {seed}");
        for border in city.borders() {
            let Some(right) = border.right else { continue };
            let is_road =
                [border.left, right].iter().all(|&it| city[it].function != Function::Free);
            for &point in border.points.iter().filter(|_| is_road) {
                assert_near(city.height(border.left, point), city.height(right, point), 0.05);
            }
        }
        for junction in city.junctions().iter().filter(|it| it.arms.len() == 4) {
            let [west, east, south, north] = [-DVec2::X, DVec2::X, -DVec2::Y, DVec2::Y]
                .map(|it| city.height_on(0, junction.at + 3.0 * it));
            assert!(
                (east - west).hypot(north - south) / 6.0 < 0.07,
                "seed {seed}: {}",
                junction.at
            );
        }
    }
}

#[test]
fn a_flyover_clears_its_street_on_smooth_ramps_and_leaves_that_street_flat() {
    let ramps = [-1.0, 1.0].map(|it| street(&[(0.0, 15.0 * it), (0.0, 200.0 * it)]));
    let bridge = off_ground(street(&[(0.0, -15.0), (0.0, 15.0)]), 1);
    let city =
        build(&plan_of(ramps.into_iter().chain([bridge, street(&[(-90.0, 0.0), (90.0, 0.0)])])));
    for y in [-5.0, 0.0, 5.0] {
        assert!(city.height_on(1, at(0.0, y)) >= 5.19);
        assert_eq!(city.height_on(0, at(0.0, y)), 0.0);
    }
    assert_eq!(city.height_on(0, at(0.0, 150.0)), 0.0);
    for grades in city.links().iter().map(grades) {
        assert!(grades.iter().all(|it| it.abs() < 0.085), "{grades:?}");
        assert!(grades.windows(2).all(|it| (it[1] - it[0]).abs() < 0.04), "{grades:?}");
    }
    // The ground meets the ramp's edge, and falls away as an embankment.
    let [road, edge, bank] = [0.0, 5.51, 10.0].map(|x| city.height_on(0, at(x, 40.0)));
    assert!(
        road > 2.0 && (edge - road).abs() < 0.05 && (0.0..road).contains(&bank),
        "{road} {edge} {bank}"
    );
}

#[test]
fn a_bridge_is_straight_over_a_valley_and_an_expressway_stays_up_above_its_street() {
    let ends = [-1.0, 1.0].map(|it| street(&[(80.0 * it, 0.0), (250.0 * it, 0.0)]));
    let plan =
        plan_of(ends.into_iter().chain([off_ground(street(&[(-80.0, 0.0), (80.0, 0.0)]), 1)]));
    let city = build(&on_terrain(plan, |at| (0.5 * at.x.abs()).min(30.0)));
    [-60.0, 0.0, 40.0]
        .into_iter()
        .for_each(|x| assert_near(city.height_on(1, at(x, 0.0)), 30.0, 0.5));

    let above = off_ground(road(RoadClass::Motorway, &[(-250.0, 1.0), (250.0, 1.0)]), 2);
    let city = build(&plan_of([above, street(&[(-250.0, 0.0), (250.0, 0.0)])]));
    for x in (-4..=4).map(|it| 50.0 * f64::from(it)) {
        assert!(city.height_on(2, at(x, 1.0)) - city.height_on(0, at(x, 0.0)) >= 5.19, "{x}");
    }
}

#[test]
fn steps_to_an_underpass_have_walls_and_do_not_bend_the_street_beside_them() {
    let steps = [-1.0, 1.0].map(|it| road(RoadClass::Steps, &[(-12.0, 6.5 * it), (0.0, 6.5 * it)]));
    let tunnel = off_ground(
        road(RoadClass::Footway, &[(0.0, -6.5), (6.0, -6.5), (6.0, 6.5), (0.0, 6.5)]),
        -1,
    );
    let city =
        build(&plan_of(steps.into_iter().chain([tunnel, street(&[(-60.0, 0.0), (60.0, 0.0)])])));
    for (x, y) in (-15..10).flat_map(|x| [-4.0, 0.0, 4.0].map(|y| (f64::from(x), y))) {
        assert_eq!(city.height_on(0, at(x, y)), 0.0, "{x}, {y}");
    }
    assert!(city.height_on(-1, at(6.0, 0.0)) <= -3.29);
    let flight = region(&city, -3.0, 6.5, 0);
    let borders = || city.borders_of(flight).iter().map(|&it| &city[it]);
    assert!(
        borders().any(|it| it.closure == Some(Closure::Drop) && it.passage == Passage::Impassable)
    );
    for border in borders().filter(|it| it.passage == Passage::Passable) {
        let (other, middle) =
            (border.beyond(flight).unwrap(), border.points[0].midpoint(border.points[1]));
        assert_near(city.height(flight, middle), city.height(other, middle), 0.45);
    }
    assert!(
        borders()
            .any(|it| it.passage == Passage::Passable && it.points.iter().any(|it| it.x < -11.9))
    );
}

#[test]
fn a_road_passes_through_its_stated_heights_and_an_impossible_grade_is_listed() {
    let raised = |height: f64| -> City {
        let heights =
            [(-50.0, 0.0, MarkerKind::Height(2.0)), (50.0, 0.0, MarkerKind::Height(height))];
        build(&plan_of([with_markers(street(&[(-200.0, 0.0), (200.0, 0.0)]), &heights)]))
    };
    let city = raised(6.0);
    for (x, height, tolerance) in
        [(-50.0, 2.0, 0.01), (50.0, 6.0, 0.01), (0.0, 4.0, 1.5), (-190.0, 0.0, 0.0)]
    {
        assert_near(city.height_on(0, at(x, 2.0)), height, tolerance);
    }
    assert_eq!(city.problems(), []);
    assert!(raised(60.0).problems()[0].message.contains("grade of"));
}

#[test]
fn a_height_that_is_contradicted_or_far_from_its_road_is_listed() {
    let with_height = |end: f64, y: f64, height: f64| {
        with_markers(street(&[(0.0, 0.0), (end, 0.0)]), &[(0.0, y, MarkerKind::Height(height))])
    };
    let messages = |roads: Vec<Road>| -> Vec<String> {
        build(&plan_of(roads)).problems().iter().map(|it| it.message.clone()).collect()
    };
    let conflict = messages(vec![with_height(-200.0, 0.0, 0.0), with_height(200.0, 0.0, 6.0)]);
    assert!(conflict.iter().any(|it| it.contains("contradicts")), "{conflict:?}");
    assert!(messages(vec![with_height(200.0, 40.0, 2.0)])[0].contains("40 m away"));
    assert_eq!(
        messages(vec![with_height(-200.0, 0.0, 2.0), with_height(200.0, 0.0, 2.0)]),
        [""; 0]
    );
}

#[test]
fn mapped_inclines_and_altitudes_shape_the_profile() {
    let mut steps = road(RoadClass::Steps, &[(0.0, 0.0), (6.0, 0.0)]);
    steps.incline = Some(Incline::Percent(50.0));
    let paths = [(0.0, -20.0), (6.0, 16.0)]
        .map(|(from, to)| road(RoadClass::Footway, &[(from, 0.0), (to, 0.0)]));
    let city = build(&plan_of(paths.into_iter().chain([steps])));
    assert_near(city.height_on(0, at(6.0, 0.0)) - city.height_on(0, at(0.0, 0.0)), 3.0, 0.02);

    // The second altitude is that of a tower, or in feet.
    let altitudes =
        [(0.0, 0.0, MarkerKind::Altitude(104.0)), (150.0, 0.0, MarkerKind::Altitude(330.0))];
    let plan = plan_of([with_markers(street(&[(-200.0, 0.0), (200.0, 0.0)]), &altitudes)]);
    let city = build(&on_terrain(plan, |_| 100.0));
    assert_near(city.height_on(0, at(0.0, 0.0)), 104.0, 0.02);
    assert_near(city.height_on(0, at(150.0, 0.0)), 100.0, 0.1);
}
