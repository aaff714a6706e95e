//! Splits triangles from the top down, where the halves' boxes have least surface for their counts.

use std::collections::VecDeque;

use super::{Node, Tree};
use crate::Aabb;

/// Each half has at least one part in this many, which bounds the tree's depth.
const LEAST_PART: usize = 8;

pub(super) fn nodes(tree: &Tree) -> Vec<Node> {
    let count = tree.triangles.len();
    let mut items: Vec<(Aabb, u32)> =
        (0..count as u32).map(|it| (Aabb::of(tree.corners(it)), it)).collect();
    let (mut nodes, mut waiting) = (Vec::with_capacity(2 * count), VecDeque::from([(0, 0..count)]));
    while let Some((parent, range)) = waiting.pop_front() {
        let (index, items) = (nodes.len() as u32, &mut items[range.clone()]);
        let bounds = items.iter().fold(items[0].0, |all, item| all.union(item.0));
        let size = bounds.min.distance_squared(bounds.max);
        let mut node = Node { children: 0, triangle: items[0].1, parent, size };
        if items.len() > 1 {
            let middle = range.start + split(items);
            node.children = index + 1 + waiting.len() as u32;
            waiting.extend([(index, range.start..middle), (index, middle..range.end)]);
        }
        nodes.push(node);
    }
    nodes
}

/// Orders the items, and says how many go in the first half.
fn split(items: &mut [(Aabb, u32)]) -> usize {
    let sort = |items: &mut [(Aabb, u32)], axis: usize| {
        let middle = |item: &(Aabb, u32)| item.0.min[axis] + item.0.max[axis];
        items.sort_unstable_by(|a, b| middle(a).total_cmp(&middle(b)).then(a.1.cmp(&b.1)));
    };
    let (count, least) = (items.len(), items.len().div_ceil(LEAST_PART));
    let mut best = (f32::INFINITY, 0, count / 2);
    for axis in (0..3).filter(|_| count > 2) {
        sort(items, axis);
        let grow = |all: &mut Aabb, item: &(Aabb, u32)| {
            *all = all.union(item.0);
            Some(all.area())
        };
        let before: Vec<f32> = items.iter().scan(items[0].0, grow).collect();
        let after: Vec<f32> = items.iter().rev().scan(items[count - 1].0, grow).collect();
        for first in least..=count - least {
            let cost = before[first - 1] * first as f32
                + after[count - first - 1] * (count - first) as f32;
            best = if cost < best.0 { (cost, axis, first) } else { best };
        }
    }
    sort(items, best.1);
    best.2
}
