use std::sync::Arc;

use fearless_simd::{Level, Simd};
use flaneur_city::City;
use flaneur_geom::{DVec2, Polygon, polyline};
use flaneur_nav::{Navigation, Temperament};
use flaneur_plan::{Area, AreaKind, Plan};
use glam::dvec2;

use super::Crowd;
use crate::kernel::{self, Scratch, reference};
use crate::rows::row_of;
use crate::{STEP, Trip, Walker};

#[cfg(feature = "gpu")]
mod device;
mod vehicles;

const SIDE: f64 = 20.0;

fn pillars() -> [Polygon; 3] {
    [(dvec2(6.0, 8.0), 3), (dvec2(13.0, 12.0), 4), (dvec2(11.0, 5.0), 7)]
        .map(|(at, sides)| Polygon::regular(at, 2.0, sides))
}

/// A hall with pillars whose south-west corner is at `origin`, and an empty one above it.
fn hall(origin: DVec2) -> Crowd {
    let mut plan = Plan::default();
    plan.settings.ground = false;
    for level in [0, 1] {
        let mut floor = Area::new(AreaKind::Square, Polygon::rectangle(origin, origin + SIDE));
        floor.level = level;
        plan.add(floor);
    }
    for mut pillar in pillars() {
        pillar.points_mut().for_each(|point| *point = flaneur_geom::to_millimetre(*point) + origin);
        plan.add(Area::new(AreaKind::Obstacle, pillar));
    }
    // This keeps the city's own corner in one place, wherever the hall is.
    plan.add(Area::new(
        AreaKind::Square,
        Polygon::rectangle(DVec2::splat(-10.0), DVec2::splat(-5.0)),
    ));
    Crowd::new(Arc::new(Navigation::new(Arc::new(City::build(&plan).unwrap())).unwrap()))
}

fn trip(crowd: &Crowd, from: DVec2, to: DVec2, level: i8) -> Option<Trip> {
    let navigation = crowd.navigation();
    let locate = |point| navigation.surface().locate(point, Some(level), 0.0);
    let from = locate(from)?;
    Trip::new(navigation, from, navigation.route(from, locate(to)?, Temperament::ORDINARY)?)
}

/// People who cross the hall in all directions.
fn milling(origin: DVec2, count: usize) -> Crowd {
    let (mut crowd, mut rng) = (hall(origin), fastrand::Rng::with_seed(1));
    while crowd.len() < count {
        let [from, to] =
            [(); 2].map(|()| origin + 0.5 + dvec2(rng.f64(), rng.f64()) * (SIDE - 1.0));
        if let Some(trip) =
            trip(&crowd, from, to, 0).filter(|trip| crowd.has_room(trip.start(), 0.35))
        {
            crowd.add(
                trip.at_speed(0.8 + rng.f32())
                    .in_lane(rng.f32())
                    .with_radius(0.14 + 0.06 * rng.f32()),
            );
        }
    }
    crowd.admit();
    crowd
}

fn positions(crowd: &Crowd, origin: DVec2) -> Vec<(u32, [i32; 2])> {
    let origin = crowd.navigation().surface().fixed(origin);
    let place =
        |walker: &Walker| (walker.id.0, [walker.spot.at.x - origin.x, walker.spot.at.y - origin.y]);
    crowd.walkers().iter().map(place).collect()
}

fn run(crowd: &mut Crowd, steps: usize) {
    for _ in 0..steps {
        crowd.step();
    }
}

/// Every SIMD instruction set that this processor has.
fn levels() -> Vec<Level> {
    let best = Level::new();
    let mut levels = vec![best, Level::baseline()];
    #[cfg(target_arch = "x86_64")]
    levels.extend(
        [best.as_avx2().map(Simd::level), best.as_sse4_2().map(Simd::level)].into_iter().flatten(),
    );
    levels.dedup_by_key(|level| std::mem::discriminant(level));
    levels
}

#[test]
fn every_instruction_set_steps_as_the_scalar_reference_does() {
    for count in [40, 900] {
        let mut crowd = milling(DVec2::ZERO, count);
        for _ in 0..6 {
            run(&mut crowd, 7);
            let expected: Vec<_> = crowd
                .walkers()
                .iter()
                .map(|walker| reference::step(crowd.input(), walker))
                .collect();
            for level in levels() {
                let mut next = vec![Walker::default(); expected.len()];
                for (band, next) in crowd.state.rows.bands(&mut next) {
                    kernel::step(level, crowd.input(), band, next, &mut Scratch::default());
                }
                for (fast, plain) in next.iter().zip(&expected) {
                    let agree = fast.velocity.distance(plain.velocity) < 1e-3
                        && fast.heading.distance(plain.heading) < 1e-3;
                    assert!(agree, "{level:?}: {fast:?} is not {plain:?}");
                }
            }
        }
    }
}

#[cfg(target_arch = "x86_64")]
#[test]
fn the_width_of_the_vectors_changes_nothing() {
    let hash = |level: Level| {
        let mut crowd = milling(DVec2::ZERO, 600);
        crowd.level = level;
        run(&mut crowd, 50);
        crowd.state_hash()
    };
    // Only the instruction sets that agree on fused multiply-add can round alike.
    let (fused, plain): (Vec<_>, Vec<_>) =
        levels().into_iter().partition(|it| it.as_avx2().is_some());
    for alike in [fused, plain] {
        let hashes: Vec<u64> = alike.into_iter().map(hash).collect();
        assert!(hashes.windows(2).all(|pair| pair[0] == pair[1]), "{hashes:?}");
    }
}

#[test]
fn the_number_of_threads_changes_nothing() {
    let outcome = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| {
            let mut crowd = milling(DVec2::ZERO, 1200);
            run(&mut crowd, 60);
            positions(&crowd, DVec2::ZERO)
        })
    };
    assert_eq!(outcome(1), outcome(5));
}

#[test]
fn a_crowd_twenty_kilometres_out_walks_exactly_as_at_the_origin() {
    let [near, far] = [DVec2::ZERO, DVec2::splat(20_000.0)].map(|origin| {
        let mut crowd = milling(origin, 300);
        run(&mut crowd, 100);
        positions(&crowd, origin)
    });
    assert_eq!(near, far);
}

#[test]
fn a_dense_crowd_stays_sorted_and_off_the_walls_and_all_arrive() {
    let (mut crowd, mut arrived) = (milling(DVec2::ZERO, 600), Vec::new());
    let room = Polygon::rectangle(DVec2::ZERO, DVec2::splat(SIDE));
    let walls: Vec<_> = pillars().iter().chain([&room]).flat_map(Polygon::edges).collect();
    let nearest_wall = |point| {
        walls
            .iter()
            .map(|&wall| polyline::distance_to_segment(wall, point))
            .fold(f64::MAX, f64::min)
    };
    run(&mut crowd, 1);
    let before = crowd.len();
    for _ in 0..1500 {
        arrived.extend(crowd.step().iter().map(|arrival| arrival.walker.id));
        assert!(
            crowd.walkers().is_sorted_by_key(|walker| (row_of(walker.spot.at), walker.spot.at.x))
        );
        for point in
            crowd.walkers().iter().map(|walker| crowd.navigation().surface().point(walker.spot.at))
        {
            assert!(
                nearest_wall(point) > 0.05
                    && !pillars().iter().any(|pillar| pillar.contains(point))
            );
        }
    }
    arrived.sort();
    arrived.dedup();
    assert_eq!((arrived.len(), crowd.len()), (before, 0));
}

#[test]
fn someone_alone_waits_out_their_delay_and_then_walks_at_their_speed() {
    let mut crowd = hall(DVec2::ZERO);
    crowd.add(
        trip(&crowd, dvec2(1.0, 10.0), dvec2(19.0, 10.0), 1).unwrap().at_speed(1.2).after(200.0),
    );
    run(&mut crowd, 2000);
    assert_eq!(
        (positions(&crowd, DVec2::ZERO)[0].1, crowd.stuck().count()),
        ([10_000, 100_000], 0)
    );
    let steps =
        std::iter::repeat_with(|| crowd.step()).take(1000).take_while(Vec::is_empty).count();
    // 17.5 m, to within reach of the goal, and 0.6 s lost in getting up to speed.
    assert!((steps as f32 * STEP - (17.5 / 1.2 + 0.6)).abs() < 0.3, "{steps}");
}

#[test]
fn someone_who_cannot_move_counts_as_stuck_after_150_seconds() {
    let mut crowd = hall(DVec2::ZERO);
    crowd.add(trip(&crowd, dvec2(1.0, 10.0), dvec2(19.0, 10.0), 1).unwrap().at_speed(0.01));
    run(&mut crowd, 1490);
    assert_eq!(crowd.stuck().count(), 0);
    run(&mut crowd, 20);
    assert_eq!(crowd.stuck().count(), 1);
}

/// The lateral offset of the eastbound one of two walkers on a collision course, as they pass.
fn sidestep(keeps_left: bool, other_level: i8) -> f64 {
    let mut crowd = hall(DVec2::ZERO).keeping_left(keeps_left);
    let (west, east) = (dvec2(6.0, 17.0), dvec2(14.0, 17.0));
    let eastbound = crowd.add(trip(&crowd, west, east, 1).unwrap()).id;
    crowd.add(trip(&crowd, east, west, other_level).unwrap());
    crowd.admit();
    let is_west = |crowd: &Crowd| {
        crowd.walkers().iter().min_by_key(|walker| walker.spot.at.x).unwrap().id == eastbound
    };
    for _ in 0..100 {
        if is_west(&crowd) {
            crowd.step();
        }
    }
    let walker = crowd.walkers().iter().find(|walker| walker.id == eastbound).unwrap();
    crowd.navigation().surface().point(walker.spot.at).y - west.y
}

#[test]
fn people_pass_on_the_customary_side_and_ignore_another_storey() {
    let steps = [sidestep(false, 1), sidestep(true, 1), sidestep(false, 0)];
    assert!(steps[0] < -0.1 && steps[1] > 0.1 && steps[2].abs() < 0.01, "{steps:?}");
}
