//! Overlays the shapes in square chunks, in parallel, and caches each chunk until its shapes
//! change.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use flaneur_geom::arrangement::{Arrangement, Figure};
use flaneur_geom::{Bounds, GridPoint};
use flaneur_plan::BarrierKind;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::label::Stack;
use super::shapes::{Role, Shape, fingerprint};
use super::slivers;

/// The side of a chunk, in millimetres.
const SIDE: i32 = 256_000;
/// The coordinate of one chunk seam, in millimetres. It avoids the round numbers that drawn edges
/// have.
const ORIGIN: i32 = -127_863;

/// A barrier that lies along an edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Fence {
    pub level: i8,
    pub yields: bool,
    pub kind: BarrierKind,
}

/// A polyline that separates two stacks within a chunk.
#[derive(Debug)]
pub(super) struct ChunkEdge {
    pub points: Vec<GridPoint>,
    /// The stacks on its left and right; `None` for a side that lies in the next chunk.
    pub stacks: [Option<u32>; 2],
    pub fences: Vec<Fence>,
}

#[derive(Debug)]
pub(super) struct Chunk {
    pub stacks: Vec<Stack>,
    pub edges: Vec<ChunkEdge>,
}

/// The chunks of the last build, keyed by a hash of their position and shapes.
#[derive(Debug, Default)]
pub(super) struct ChunkCache {
    cached: FxHashMap<u128, Arc<Chunk>>,
    /// The number of chunks that the last build computed, and its total number of chunks.
    pub last_counts: (usize, usize),
}

fn cell(millimetres: i32) -> i32 {
    (millimetres - ORIGIN).div_euclid(SIDE)
}

impl ChunkCache {
    pub fn cut(
        &mut self,
        extent: Bounds,
        shapes: &[Shape],
        progress: &(dyn Fn(usize, usize) + Sync),
    ) -> Vec<Arc<Chunk>> {
        // A margin of 1 mm keeps the extent's edge off a seam.
        let [min, max] = [extent.min, extent.max].map(GridPoint::nearest);
        let (columns, rows) =
            (cell(min.x - 1)..=cell(max.x + 1), cell(min.y - 1)..=cell(max.y + 1));
        let places: Vec<(i32, i32)> =
            columns.clone().flat_map(|x| rows.clone().map(move |y| (x, y))).collect();

        let mut members: FxHashMap<(i32, i32), Vec<(u128, &Shape)>> = FxHashMap::default();
        let hashes: Vec<u128> = shapes.par_iter().map(fingerprint).collect();
        for (shape, hash) in shapes.iter().zip(hashes) {
            let Some((low, high)) = grid_bounds(&shape.figure) else { continue };
            for x in cell(low.x - 1).max(*columns.start())..=cell(high.x).min(*columns.end()) {
                for y in cell(low.y - 1).max(*rows.start())..=cell(high.y).min(*rows.end()) {
                    members.entry((x, y)).or_default().push((hash, shape));
                }
            }
        }

        let (done, fresh) = (AtomicUsize::new(0), AtomicUsize::new(0));
        let chunk = |place: &(i32, i32)| {
            let mut members = members.get(place).cloned().unwrap_or_default();
            members.sort_unstable_by_key(|member| member.0);
            let (hashes, shapes): (Vec<u128>, Vec<&Shape>) = members.into_iter().unzip();
            let key = fingerprint(&(place, hashes));
            let chunk = self.cached.get(&key).cloned().unwrap_or_else(|| {
                fresh.fetch_add(1, Ordering::Relaxed);
                Arc::new(Chunk::new(*place, &shapes))
            });
            progress(done.fetch_add(1, Ordering::Relaxed) + 1, places.len());
            (key, chunk)
        };
        let chunks: Vec<(u128, Arc<Chunk>)> =
            places.par_iter().with_max_len(1).map(chunk).collect();
        self.last_counts = (fresh.into_inner(), places.len());
        self.cached = chunks.iter().cloned().collect();
        chunks.into_iter().map(|(_, chunk)| chunk).collect()
    }
}

/// The south-west and north-east corner of a figure's bounds.
fn grid_bounds(figure: &Figure) -> Option<(GridPoint, GridPoint)> {
    figure.paths().iter().flatten().map(|&point| (point, point)).reduce(
        |(low, high), (point, _)| {
            let low = GridPoint { x: low.x.min(point.x), y: low.y.min(point.y) };
            (low, GridPoint { x: high.x.max(point.x), y: high.y.max(point.y) })
        },
    )
}

impl Chunk {
    fn new((x, y): (i32, i32), shapes: &[&Shape]) -> Self {
        let corner = |x: i32, y: i32| GridPoint { x: ORIGIN + x * SIDE, y: ORIGIN + y * SIDE };
        let figures: Vec<&Figure> = shapes.iter().map(|shape| &shape.figure).collect();
        let cut = Arrangement::new(corner(x, y), corner(x + 1, y + 1), &figures);

        let mut stacks = Vec::new();
        let mut known: FxHashMap<Stack, u32> = FxHashMap::default();
        let mut cover = Vec::new();
        let mut stack_of = Vec::with_capacity(cut.covers.len());
        for figures in &cut.covers {
            cover.clear();
            cover.extend(figures.iter().map(|&figure| shapes[figure as usize]));
            stack_of.push(*known.entry(Stack::of(&cover)).or_insert_with_key(|stack| {
                stacks.push(stack.clone());
                stacks.len() as u32 - 1
            }));
        }
        slivers::absorb(&cut, &stacks, &mut stack_of);

        let fence = |&line: &u32| match *shapes[line as usize] {
            Shape { level, role: Role::Barrier { kind, yields }, .. } => {
                Some(Fence { level, yields, kind })
            }
            _ => None,
        };
        let edges = cut.chains(&stack_of).into_iter().map(|chain| ChunkEdge {
            fences: chain.lines.iter().filter_map(fence).collect(),
            points: chain.points,
            stacks: chain.labels,
        });
        Self { edges: edges.collect(), stacks }
    }
}
