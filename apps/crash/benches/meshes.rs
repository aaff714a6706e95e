//! Mesh against mesh: table 2 of Zhao and Li's paper, and every k and update beside parry3d.
//!
//! Each figure is the least of several rounds, and the rounds of all rivals are interleaved.

use std::hint::black_box;
use std::time::Instant;

use anyhow::Result;
use flaneur_collide::{K, Pair, PairMemory, Pose, Tree, Update, triangles_meet};
use flaneur_crash::Crash;
use glam::{EulerRot, Quat, Vec3};
use parry3d::bounding_volume::BoundingVolume;
use parry3d::partitioning::{BvhNode, BvhWorkspace};
use parry3d::query::intersection_test;
use parry3d::shape::TriMesh;

const SIZES: [u32; 5] = [1000, 1400, 1800, 2200, 3000];
const ROUNDS: usize = 5;
const POSES: u16 = 2000;
/// From just before the cars meet until they no longer close, in seconds.
const CRUMPLING: std::ops::Range<f32> = 0.18..0.3;

fn main() -> Result<()> {
    table_two()?;
    rigid()
}

fn least(rounds: impl Fn() -> Result<Vec<f64>>) -> Result<Vec<f64>> {
    let mut best = rounds()?;
    for _ in 1..ROUNDS {
        best.iter_mut().zip(rounds()?).for_each(|(best, time)| *best = best.min(time));
    }
    Ok(best)
}

/// A row of a table, with two figures in each cell.
fn print_row(name: impl std::fmt::Debug, times: &[f64], decimals: usize) {
    let cell = |it: &[f64]| format!(" {:.decimals$} / {:.decimals$} |", it[0], it[1]);
    println!("| {name:?} |{}", times.chunks(2).map(cell).collect::<String>());
}

fn update_names() -> String {
    Update::ALL.iter().map(|update| format!(" {update:?} |")).collect()
}

fn table_two() -> Result<()> {
    println!("The crash, in µs a frame: the whole of it / between the cars");
    println!("| Triangles |{} parry3d, no response | Ours, no response |", update_names());
    for triangles in SIZES {
        let times = least(|| {
            let whole = Update::ALL.iter().map(|&update| our_crash(triangles, update));
            let whole = whole.collect::<Result<Vec<_>>>()?.concat();
            Ok([whole, detection_alone(triangles)?.concat()].concat())
        })?;
        print_row(triangles, &times, 0);
    }
    Ok(())
}

fn about_to_crash(triangles: u32, update: Update) -> Result<Crash> {
    let mut crash = Crash::new(triangles, K::default(), update)?;
    while crash.time() < CRUMPLING.start {
        crash.step()?;
    }
    Ok(crash)
}

fn per_frame(seconds: f64) -> f64 {
    seconds * 1e6 * f64::from(Crash::STEP_S / (CRUMPLING.end - CRUMPLING.start))
}

fn our_crash(triangles: u32, update: Update) -> Result<[f64; 2]> {
    let mut crash = about_to_crash(triangles, update)?;
    let (start, mut between) = (Instant::now(), 0.0);
    while crash.time() < CRUMPLING.end {
        crash.step()?;
        between += crash.detection_time().as_secs_f64();
    }
    Ok([start.elapsed().as_secs_f64(), between].map(per_frame))
}

/// Times the same frames in parry3d's trees and in ours: a refit and a self-collision query for
/// each dented car, and all pairs between the cars. parry3d has no self-collision query, so our
/// triangle test is used at its leaves.
fn detection_alone(triangles: u32) -> Result<[[f64; 2]; 2]> {
    let mut crash = about_to_crash(triangles, Update::default())?;
    let mut meshes = [peers(crash.cars()[0].tree())?, peers(crash.cars()[1].tree())?];
    let mut trees = crash.cars().each_ref().map(|car| car.tree().clone());
    let mut memory = PairMemory::new(Update::default());
    let (mut our_within, mut our_between) = (0.0, 0.0);
    let (mut workspace, mut within, mut between) = (BvhWorkspace::default(), 0.0, 0.0);
    while crash.time() < CRUMPLING.end {
        crash.step()?;
        let (pose, start) = (crash.pose()?, Instant::now());
        black_box(parry_pairs(meshes.each_ref(), &pose));
        between += start.elapsed().as_secs_f64();
        let start = Instant::now();
        let mut pair = Pair::resume(&trees[0], &trees[1], memory)?;
        let found = pair.pairs(&pose).len();
        memory = pair.suspend();
        our_between += start.elapsed().as_secs_f64();
        assert_eq!(found, exact_pairs(meshes.each_ref(), &pose));
        for ((mesh, car), own) in meshes.iter_mut().zip(crash.cars()).zip(&mut trees) {
            let tree = car.tree();
            if tree.vertices() == own.vertices() {
                continue;
            }
            let start = Instant::now();
            own.deform(tree.vertices())?;
            black_box(own.self_collisions());
            our_within += start.elapsed().as_secs_f64();

            let start = Instant::now();
            mesh.set_vertices(
                &tree.vertices().iter().map(|it| it.to_array().into()).collect::<Vec<_>>(),
            );
            mesh.bvh().traverse_bvtt_single_tree::<false>(&mut workspace, &mut |a, b| {
                let [first, second] = [a, b].map(|it| tree.triangles()[it as usize]);
                if !first.iter().any(|vertex| second.contains(vertex)) {
                    black_box(triangles_meet(tree.corners(a), tree.corners(b)));
                }
            });
            within += start.elapsed().as_secs_f64();
        }
    }
    let times = [[within + between, between], [our_within + our_between, our_between]];
    Ok(times.map(|it| it.map(per_frame)))
}

fn peers(tree: &Tree) -> Result<TriMesh> {
    let vertices = tree.vertices().iter().map(|it| it.to_array().into()).collect();
    Ok(TriMesh::new(vertices, tree.triangles().to_vec())?)
}

fn parry_pose(pose: &Pose) -> parry3d::math::Pose {
    let (translation, rotation) = pose.parts();
    let rotation = parry3d::math::Rotation::from_array(rotation.to_array());
    parry3d::math::Pose::from_parts(translation.to_array().into(), rotation)
}

/// Counts all intersecting pairs with parry3d's trees and its triangle test.
fn parry_pairs([fixed, moving]: [&TriMesh; 2], pose: &Pose) -> usize {
    let (origin, placed) = (parry_pose(&Pose::default()), parry_pose(pose));
    let touch = |a: &BvhNode, b: &BvhNode| a.aabb().intersects(&b.aabb().transform_by(&placed));
    let meet = |&(a, b): &(u32, u32)| {
        intersection_test(&origin, &fixed.triangle(a), &placed, &moving.triangle(b))
            .is_ok_and(|it| it.intersecting)
    };
    fixed.bvh().leaf_pairs(moving.bvh(), touch).filter(meet).count()
}

/// Counts all intersecting pairs with parry3d's trees and our triangle test. Our trees must find
/// the same. parry3d's own test is GJK with a tolerance, and misses some.
fn exact_pairs([fixed, moving]: [&TriMesh; 2], pose: &Pose) -> usize {
    const ROUNDING_M: f32 = 1e-4;
    let placed = parry_pose(pose);
    let touch = |a: &BvhNode, b: &BvhNode| {
        a.aabb().loosened(ROUNDING_M).intersects(&b.aabb().transform_by(&placed))
    };
    let corners = |mesh: &TriMesh, triangle| {
        mesh.triangle(triangle).vertices().map(|it| Vec3::from(it.to_array()))
    };
    let meet = |&(a, b): &(u32, u32)| {
        triangles_meet(corners(fixed, a), corners(moving, b).map(|it| pose.place(it)))
    };
    fixed.bvh().leaf_pairs(moving.bvh(), touch).filter(meet).count()
}

/// One car tumbles round and through the other, moving a few centimetres from pose to pose.
fn rigid() -> Result<()> {
    let pose = |step: u16| {
        let t = f32::from(step) / 100.0;
        let at = Vec3::new(4.5 * t.cos(), 3.0 * (1.1 * t).sin(), 1.2 * (0.37 * t).sin());
        Pose::new(at, Quat::from_euler(EulerRot::ZXY, 0.9 * t, 0.5 * t.sin(), 0.2 * t))
    };
    let poses: Vec<Pose> = (0..POSES).map(pose).collect::<Result<_, _>>()?;
    let car = |k| Ok(Crash::new(3000, k, Update::default())?.cars()[0].tree().clone());
    let trees: Vec<Tree> = K::ALL.into_iter().map(car).collect::<Result<_>>()?;
    let (mesh, origin) = (peers(&trees[0])?, parry_pose(&Pose::default()));
    let time = |query: &mut dyn FnMut(&Pose) -> usize| {
        let start = Instant::now();
        let count: usize = poses.iter().map(query).sum();
        (start.elapsed().as_secs_f64() * 1e6 / f64::from(POSES), count)
    };
    let mut peers_hit = |pose: &Pose| {
        let hit = intersection_test(&origin, &mesh, &parry_pose(pose), &mesh);
        usize::from(hit.is_ok_and(|hit| hit.intersecting))
    };
    let mut all = |pose: &Pose| parry_pairs([&mesh; 2], pose);
    let (peers_hits, peers_count) = (time(&mut peers_hit).1, time(&mut all).1);
    let exact: Vec<usize> = poses.iter().map(|pose| exact_pairs([&mesh; 2], pose)).collect();
    let (hits, pairs) = (exact.iter().filter(|&&it| it > 0).count(), exact.iter().sum());
    let times = least(|| {
        let mut times = vec![time(&mut { peers_hit }).0, time(&mut { all }).0];
        for tree in &trees {
            for &update in Update::ALL {
                let mut pair = Pair::new(tree, tree, update)?;
                let (any, every) =
                    (time(&mut |it| pair.hits(it).into()), time(&mut |it| pair.pairs(it).len()));
                assert_eq!((any.1, every.1), (hits, pairs));
                times.extend([any.0, every.0]);
            }
        }
        Ok(times)
    })?;
    println!("\nRigid cars, in µs a pose: any hit / all pairs");
    println!("{hits} of {POSES} poses hit, in {pairs} pairs");
    println!("parry3d finds {peers_hits}, in {peers_count} pairs");
    println!("| k |{} parry3d |", update_names());
    for (k, row) in K::ALL.iter().zip(times[2..].chunks(2 * Update::ALL.len())) {
        print_row(k, &[row, &times[..2]].concat(), 1);
    }
    Ok(())
}
