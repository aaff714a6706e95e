//! Checks the crash against mechanics.

use flaneur_collide::{K, Update};
use flaneur_crash::Crash;
use glam::Vec2;

#[test]
fn a_new_car_has_about_the_triangles_asked_for_and_none_that_cross() {
    for triangles in (1000..=3000).step_by(200) {
        let crash = Crash::new(triangles, K::default(), Update::default()).unwrap();
        let tree = crash.cars()[0].tree();
        assert!((tree.triangles().len() as u32).abs_diff(triangles) <= triangles / 100);
        assert_eq!(tree.self_collisions(), Vec::<[u32; 2]>::new());
    }
}

#[test]
fn the_cars_crumple_part_and_stop_alike_under_every_update() {
    let wreck = |&update: &Update| {
        let (mut crash, mut self_intersections) =
            (Crash::new(1000, K::default(), update).unwrap(), 0);
        while crash.time() < 1.6 {
            crash.step().unwrap();
            self_intersections +=
                crash.cars().iter().map(|car| car.self_intersections().len()).sum::<usize>();
        }
        assert_eq!(crash.contacts(), []);
        assert!(self_intersections > 0);
        crash.cars().each_ref().map(|car| {
            assert!((0.3..1.2).contains(&car.deepest_dent()), "{}", car.deepest_dent());
            assert!(car.velocity_at(Vec2::ZERO).length() < 0.01);
            assert!(car.tree().self_collisions().is_empty());
            (car.world_from_car(), car.tree().vertices().to_vec())
        })
    };
    let wrecks: Vec<_> = Update::ALL.iter().map(wreck).collect();
    assert!(wrecks.iter().all(|wreck| *wreck == wrecks[0]));
}
