use fastrand::Rng;
use flaneur_collide::{Aabb, BroadPhase, Error};
use glam::Vec3;

use crate::{all_pairs, point};

fn around(middle: Vec3, half: Vec3) -> Aabb {
    Aabb { min: middle - half, max: middle + half }
}

#[test]
fn the_pairs_and_impacts_are_those_of_brute_force_while_boxes_move_come_and_go() {
    let (mut rng, mut phase) = (Rng::with_seed(1), BroadPhase::default());
    for scene in
        [Vec3::splat(20.0), Vec3::new(2.0, 90.0, 40.0), Vec3::new(80.0, 80.0, 0.0), Vec3::ZERO]
    {
        // Whole coordinates make many boxes just touch.
        let mut new = |_| {
            (
                around((point(&mut rng, 1.0) * scene).round(), point(&mut rng, 2.0).abs().round()),
                point(&mut rng, 3.0).round(),
            )
        };
        let mut moving: Vec<(Aabb, Vec3)> = (0..700).map(&mut new).collect();
        moving.push((around(Vec3::ZERO, scene * 0.7), Vec3::ZERO));
        for _ in 0..4 {
            let boxes: Vec<Aabb> = moving.iter().map(|it| it.0).collect();
            let mut pairs = phase.pairs(&boxes).unwrap();
            pairs.sort_unstable();
            let touch = |&[a, b]: &[u32; 2]| boxes[a as usize].touches(&boxes[b as usize]);
            assert!(pairs.len() > 50, "{}", pairs.len());
            assert!(pairs.into_iter().eq(all_pairs(boxes.len()).filter(touch)));

            let mut hit: Vec<_> =
                phase.impacts(&moving).unwrap().iter().map(|it| it.pair).collect();
            hit.sort_unstable();
            let meet = |pair: &[u32; 2]| {
                let [a, b] = pair.map(|it| moving[it as usize]);
                a.0.impact(a.1 - b.1, &b.0).is_some()
            };
            assert!(hit.into_iter().eq(all_pairs(boxes.len()).filter(meet)));
            moving
                .iter_mut()
                .for_each(|(it, by)| *it = Aabb { min: it.min + *by, max: it.max + *by });
            moving.truncate(moving.len() - rng.usize(..2));
        }
    }
}

#[test]
fn a_bullet_does_not_tunnel_through_a_sheet_and_misses_one_that_has_left() {
    let bullet = (around(Vec3::X * -251.0, Vec3::ONE), Vec3::X * 1000.0);
    let sheet = around(Vec3::ZERO, Vec3::new(0.0, 5.0, 5.0));
    let times = |motion| {
        BroadPhase::default()
            .impacts(&[bullet, (sheet, motion)])
            .unwrap()
            .iter()
            .map(|it| it.time)
            .collect::<Vec<_>>()
    };
    assert_eq!([times(Vec3::ZERO), times(Vec3::Y * 40.0)], [vec![0.25], vec![]]);
}

#[test]
fn a_box_that_is_no_number_or_inside_out_is_refused() {
    let (mut phase, sound) = (BroadPhase::default(), around(Vec3::ZERO, Vec3::ONE));
    for half in [Vec3::NAN, Vec3::NEG_ONE, Vec3::INFINITY] {
        assert_eq!(phase.pairs(&[sound, around(Vec3::ZERO, half)]), Err(Error::Box(1)));
    }
    assert_eq!(phase.impacts(&[(sound, Vec3::NAN)]), Err(Error::Box(0)));
}
