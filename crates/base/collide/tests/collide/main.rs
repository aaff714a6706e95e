//! Every query, held against brute force on seeded random input.

mod boxes;
mod meshes;
mod triangles;

use fastrand::Rng;
use glam::Vec3;

/// A point in the cube that reaches so far from the origin.
fn point(rng: &mut Rng, reach: f32) -> Vec3 {
    (Vec3::new(rng.f32(), rng.f32(), rng.f32()) * 2.0 - 1.0) * reach
}

/// Each pair of places in a list, the lesser first, in order.
fn all_pairs(count: usize) -> impl Iterator<Item = [u32; 2]> {
    (0..count as u32).flat_map(move |a| (a + 1..count as u32).map(move |b| [a, b]))
}
