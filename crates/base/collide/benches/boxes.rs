//! 100,000 moving boxes: our sweep and prune beside parry3d's dynamic tree, on the same motion.

use std::time::Instant;

use flaneur_collide::{Aabb, BroadPhase};
use glam::Vec3;
use parry3d::partitioning::{Bvh, BvhBuildStrategy, BvhWorkspace};

const BOXES: usize = 100_000;
const FRAMES: usize = 60;
/// Up to 12 m/s at 60 frames a second.
const MOST_MOTION_M: f32 = 0.2;

fn main() -> Result<(), flaneur_collide::Error> {
    println!("{} threads; median ms a frame", rayon::current_num_threads());
    println!("| Scene | Pairs | Sweep and prune | Swept, with times of impact | parry3d's tree |");
    let scenes =
        [("a cube of 150 m", Vec3::splat(150.0)), ("a town of 1 km²", Vec3::new(1e3, 1e3, 3.0))];
    for (name, size) in scenes {
        let mut moving = scatter(size);
        let (mut discrete, mut continuous) = <(BroadPhase, BroadPhase)>::default();
        let mut tree = DynamicTree::new(&moving);
        let (mut times, mut pairs) = (<[Vec<f64>; 3]>::default(), 0);
        for _ in 0..FRAMES {
            for (bounds, motion) in &mut moving {
                *bounds = Aabb { min: bounds.min + *motion, max: bounds.max + *motion };
            }
            let boxes: Vec<Aabb> = moving.iter().map(|it| it.0).collect();
            pairs = timed(&mut times[0], || discrete.pairs(&boxes))?.len();
            timed(&mut times[1], || continuous.impacts(&moving))?;
            assert_eq!(timed(&mut times[2], || tree.pairs(&boxes)).len(), pairs);
        }
        let [ours, swept, peer] = times.map(|mut times| {
            times.sort_by(f64::total_cmp);
            times[FRAMES / 2]
        });
        println!("| {name} | {pairs} | {ours:.1} | {swept:.1} | {peer:.1} |");
    }
    Ok(())
}

fn timed<T>(times: &mut Vec<f64>, work: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let outcome = work();
    times.push(start.elapsed().as_secs_f64() * 1e3);
    outcome
}

/// Boxes of 0.5 to 1.5 m, each with its motion in a frame. In a flat scene they keep their height.
fn scatter(size: Vec3) -> Vec<(Aabb, Vec3)> {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut random = move || Vec3::new(rng.f32(), rng.f32(), rng.f32());
    let place = |_| {
        let min = random() * size;
        let motion = (random() * 2.0 - 1.0) * MOST_MOTION_M * size / size.max_element();
        (Aabb { min, max: min + random() + 0.5 }, motion)
    };
    (0..BOXES).map(place).collect()
}

/// Kept up as rapier3d keeps it: updated, optimised a little and refitted in each frame.
struct DynamicTree(Bvh, BvhWorkspace);

impl DynamicTree {
    fn new(moving: &[(Aabb, Vec3)]) -> Self {
        let leaves = moving.iter().map(|it| peers(&it.0)).enumerate();
        Self(Bvh::from_iter(BvhBuildStrategy::Binned, leaves), BvhWorkspace::default())
    }

    fn pairs(&mut self, boxes: &[Aabb]) -> Vec<[u32; 2]> {
        let (Self(tree, workspace), mut pairs) = (self, Vec::new());
        for (bounds, index) in boxes.iter().zip(0..) {
            tree.insert_or_update_partially(peers(bounds), index, 0.0);
        }
        tree.optimize_incremental(workspace);
        tree.refit(workspace);
        tree.traverse_bvtt_single_tree::<false>(workspace, &mut |a, b| pairs.push([a, b]));
        pairs
    }
}

fn peers(bounds: &Aabb) -> parry3d::bounding_volume::Aabb {
    parry3d::bounding_volume::Aabb::new(bounds.min.to_array().into(), bounds.max.to_array().into())
}
