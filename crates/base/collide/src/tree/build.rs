//! Builds a tree from the top down, with the binned surface area heuristic.

use std::collections::VecDeque;

use glam::Vec3;

use super::{Node, Tree};
use crate::Aabb;

/// Each child gets at least one in this many of its parent's triangles, which bounds the tree's
/// depth.
const MIN_SPLIT_DIVISOR: usize = 8;
/// The number of bins along each axis between which a split is sought.
const BINS: usize = 16;
/// Up to this many triangles are split at the median, which does as well as binning.
const MAX_MEDIAN_SPLIT: usize = 4;

pub(super) fn nodes(tree: &Tree) -> Vec<Node> {
    let count = tree.triangles.len();
    let mut items: Vec<(Aabb, u32)> =
        (0..count as u32).map(|it| (Aabb::of(tree.corners(it)), it)).collect();
    let (mut nodes, mut pending) = (Vec::with_capacity(2 * count), VecDeque::from([(0, 0..count)]));
    while let Some((parent, range)) = pending.pop_front() {
        let (index, items) = (nodes.len() as u32, &mut items[range.clone()]);
        let bounds = items.iter().fold(items[0].0, |all, item| all.union(item.0));
        let size = bounds.min.distance_squared(bounds.max);
        let mut node = Node { children: 0, triangle: items[0].1, parent, size };
        if items.len() > 1 {
            let middle = range.start + split(items);
            node.children = index + 1 + pending.len() as u32;
            pending.extend([(index, range.start..middle), (index, middle..range.end)]);
        }
        nodes.push(node);
    }
    nodes
}

/// Partitions the items, and returns the number in the first part.
fn split(items: &mut [(Aabb, u32)]) -> usize {
    let count = items.len();
    let middle = |item: &(Aabb, u32)| item.0.min + item.0.max;
    let point = |item: &(Aabb, u32)| Aabb { min: middle(item), max: middle(item) };
    let spread = items.iter().fold(point(&items[0]), |all, item| all.union(point(item)));
    let per_unit = BINS as f32 / (spread.max - spread.min);
    let bin = |item: &(Aabb, u32), axis: usize| {
        (((middle(item)[axis] - spread.min[axis]) * per_unit[axis]) as usize).min(BINS - 1)
    };
    let mut best = (f32::INFINITY, (spread.max - spread.min).max_position(), count / 2);
    for axis in (0..3).filter(|_| count > MAX_MEDIAN_SPLIT) {
        let mut bins = [Bin::EMPTY; BINS];
        for item in items.iter() {
            bins[bin(item, axis)].add(Bin { bounds: item.0, count: 1 });
        }
        let mut after = bins;
        (1..BINS).rev().for_each(|it| {
            let later = after[it];
            after[it - 1].add(later);
        });
        let mut before = Bin::EMPTY;
        for (bin, after) in bins.into_iter().zip(&after[1..]) {
            before.add(bin);
            if before.count.min(after.count) >= count.div_ceil(MIN_SPLIT_DIVISOR) {
                let cost = before.cost() + after.cost();
                best = if cost < best.0 { (cost, axis, before.count) } else { best };
            }
        }
    }
    let (_, axis, first) = best;
    items.select_nth_unstable_by(first, |a, b| {
        middle(a)[axis].total_cmp(&middle(b)[axis]).then(a.1.cmp(&b.1))
    });
    first
}

#[derive(Clone, Copy)]
struct Bin {
    bounds: Aabb,
    count: usize,
}

impl Bin {
    const EMPTY: Self = Self { bounds: Aabb { min: Vec3::MAX, max: Vec3::MIN }, count: 0 };

    fn add(&mut self, other: Self) {
        *self = Self { bounds: self.bounds.union(other.bounds), count: self.count + other.count };
    }

    fn cost(&self) -> f32 {
        self.bounds.area() * self.count as f32
    }
}
