//! Finds the cycle of a long cloth simulation that loops best, with Dobbyn's two passes. The
//! distance between vertices selects candidates, and edge images of the folds choose among them.

use glam::{Vec2, Vec3};

/// The number of candidates that the second pass compares.
const CANDIDATES: usize = 8;
/// The side of an edge image, in pixels. The image covers the whole cloth.
const SIDE: usize = 96;
/// A pixel is an edge if the second difference of depth there exceeds this fraction of the cloth's
/// size.
const EDGE: f32 = 0.006;

/// Returns the first of the `period` consecutive frames that loop best. There must be more than
/// `period` frames.
pub(super) fn best_start(frames: &[Vec<Vec3>], period: usize, triangles: &[[u32; 3]]) -> usize {
    let distance = |start: usize| -> f32 {
        frames[start].iter().zip(&frames[start + period]).map(|(a, b)| a.distance(*b)).sum()
    };
    let mut candidates: Vec<_> = (0..frames.len() - period).map(|it| (distance(it), it)).collect();
    candidates.sort_by(|a, b| a.0.total_cmp(&b.0));
    let unlike_edges = |&(_, start): &(f32, usize)| {
        let ends = [&frames[start][..], &frames[start + period]];
        [Vec2::X, Vec2::Y, -Vec2::X, -Vec2::Y]
            .map(|side| edge_difference(ends, triangles, side))
            .iter()
            .sum::<usize>()
    };
    candidates.into_iter().take(CANDIDATES).min_by_key(unlike_edges).map_or(0, |it| it.1)
}

/// Returns the number of pixels that are an edge in only one of two frames, seen from one side.
fn edge_difference(frames: [&[Vec3]; 2], triangles: &[[u32; 3]], side: Vec2) -> usize {
    let middle = frames[0].iter().sum::<Vec3>() / frames[0].len() as f32;
    let size = 2.0 * frames[0].iter().map(|it| it.distance(middle)).fold(1e-3, f32::max);
    let seen = |point: Vec3| {
        let at = (point - middle) / size;
        Vec3::new(at.truncate().perp_dot(side), at.z, at.truncate().dot(side)) + 0.5
    };
    let [first, second] = frames.map(|points| {
        let depths = depth_image(triangles.iter().map(|it| it.map(|it| seen(points[it as usize]))));
        let bend = move |at: usize, step: usize| {
            (depths[at - step] + depths[at + step] - 2.0 * depths[at]).abs()
        };
        (SIDE..SIDE * (SIDE - 1)).map(move |at| bend(at, 1).max(bend(at, SIDE)) > EDGE)
    });
    first.zip(second).filter(|(a, b)| a != b).count()
}

/// Rasterises triangles in the unit square, and returns the greatest z at each pixel.
fn depth_image(triangles: impl Iterator<Item = [Vec3; 3]>) -> Vec<f32> {
    let mut depths = vec![0.0_f32; SIDE * SIDE];
    for corners in triangles {
        let [a, b, c] = corners.map(|it| it.truncate() * SIDE as f32);
        let (low, high) =
            (a.min(b).min(c).ceil(), a.max(b).max(c).min(Vec2::splat(SIDE as f32 - 1.0)));
        for y in low.y as usize..=high.y as usize {
            for x in low.x as usize..=high.x as usize {
                let at = Vec2::new(x as f32, y as f32);
                let barycentric = Vec3::from(
                    [(b, c), (c, a), (a, b)].map(|(from, to)| (to - from).perp_dot(at - from)),
                );
                let barycentric = barycentric / barycentric.element_sum();
                if barycentric.cmpge(Vec3::ZERO).all() {
                    let depth = &mut depths[y * SIDE + x];
                    *depth = depth.max(barycentric.dot(corners.map(|it| it.z).into()));
                }
            }
        }
    }
    depths
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_small_shift_of_the_whole_beats_a_smaller_change_that_makes_a_fold() {
        let grid = |depth: &dyn Fn(u32) -> f32| -> Vec<Vec3> {
            (0..121)
                .map(|it| {
                    Vec3::new(depth(it % 11), (it % 11) as f32 / 10.0, (it / 11) as f32 / 10.0)
                })
                .collect()
        };
        let cells = (0..110).filter(|it| it % 11 < 10);
        let triangles: Vec<_> =
            cells.flat_map(|it| [[it, it + 1, it + 12], [it, it + 12, it + 11]]).collect();
        let creased = grid(&|column| if column == 5 { 0.08 } else { 0.0 });
        let frames = [creased, grid(&|_| 0.0), grid(&|_| 0.01)];
        assert_eq!(best_start(&frames, 1, &triangles), 1);
    }
}
