//! Distinguishes the faces of closed solids from open surfaces.
//!
//! From above, a box sunk into the ground looks like a deck above a slab: two upward faces, then a
//! downward one. Only the mesh's connectivity shows that the box has no floor inside.

use glam::Vec3;
use petgraph::unionfind::UnionFind;
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

/// Returns, for each triangle, whether it belongs to a surface that has no boundary edge.
pub(crate) fn closed(triangles: &[[Vec3; 3]]) -> Vec<bool> {
    // Each edge is hashed by its two end points. The hash is added for one direction and subtracted
    // for the other, so the sum over a closed surface is zero.
    let mut edges: Vec<(u64, u32)> = Vec::with_capacity(3 * triangles.len());
    let mut imbalance = vec![0_u64; triangles.len()];
    for (index, corners) in triangles.iter().enumerate() {
        let points = corners.map(|corner| (corner + 0.0).to_array().map(f32::to_bits));
        for [from, to] in [[0, 1], [1, 2], [2, 0]].map(|ends| ends.map(|end| points[end])) {
            let edge = xxh3_64(bytemuck::cast_slice(&[from.min(to), from.max(to)]));
            let direction = from.cmp(&to) as i64;
            imbalance[index] = imbalance[index].wrapping_add(edge.wrapping_mul(direction as u64));
            edges.extend((from != to).then_some((edge, index as u32)));
        }
    }
    edges.par_sort_unstable();

    // First join only across edges with at most two faces: a box that shares an edge with the
    // ground is closed on its own. Then join across all edges: boxes that share a face are closed
    // only together.
    let mut is_closed = vec![false; triangles.len()];
    let mut surfaces = UnionFind::<u32>::new(triangles.len());
    for max_faces in [2, usize::MAX] {
        for faces in edges.chunk_by(|a, b| a.0 == b.0).filter(|faces| faces.len() <= max_faces) {
            faces.iter().for_each(|face| _ = surfaces.union(faces[0].1, face.1));
        }
        let roots: Vec<u32> = (0..triangles.len() as u32).map(|it| surfaces.find_mut(it)).collect();
        let mut sums = vec![0_u64; triangles.len()];
        for (&root, &term) in roots.iter().zip(&imbalance) {
            sums[root as usize] = sums[root as usize].wrapping_add(term);
        }
        for (is_closed, root) in is_closed.iter_mut().zip(roots) {
            *is_closed |= sums[root as usize] == 0;
        }
    }
    is_closed
}
