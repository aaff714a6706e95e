//! Stitches chunks together. An edge on a seam has one side in each of two chunks.

use std::sync::Arc;

use flaneur_geom::GridPoint;
use rustc_hash::FxHashMap;

use super::chunk::{Chunk, Fence};
use super::label::Stack;

/// A line with both of its sides known.
pub(super) struct Line<'a> {
    pub points: &'a [GridPoint],
    /// The stack on its left and on its right.
    pub stacks: [&'a Stack; 2],
    pub fences: &'a [Fence],
}

pub(super) fn stitch(chunks: &[Arc<Chunk>]) -> Vec<Line<'_>> {
    let mut lines = Vec::new();
    // The known side of each unmatched seam edge, keyed by the edge directed with that side on its
    // left.
    let mut waiting: FxHashMap<[GridPoint; 2], &Stack> = FxHashMap::default();
    for chunk in chunks {
        for divide in &chunk.edges {
            let (a, b) = (divide.points[0], divide.points[1]);
            let mut beyond = |own: &'_ u32, way: [GridPoint; 2]| {
                let other = waiting.remove(&[way[1], way[0]]);
                if other.is_none() {
                    waiting.insert(way, &chunk.stacks[*own as usize]);
                }
                other
            };
            let mut sides =
                divide.stacks.map(|stack| stack.map(|stack| &chunk.stacks[stack as usize]));
            match &divide.stacks {
                [Some(left), None] => sides[1] = beyond(left, [a, b]),
                [None, Some(right)] => sides[0] = beyond(right, [b, a]),
                _ => {}
            }
            if let [Some(left), Some(right)] = sides
                && (left != right || !divide.fences.is_empty())
            {
                lines.push(Line {
                    points: &divide.points,
                    stacks: [left, right],
                    fences: &divide.fences,
                });
            }
        }
    }
    lines
}
