//! Keeps the edges that separate labels, and joins them into chains.
//!
//! Snap rounding leaves a vertex wherever a hidden outline crossed a visible one. Douglas-Peucker
//! simplification removes those, except where a short cut would pass another vertex.

use rustc_hash::FxHashSet;

use super::buckets::Buckets;
use super::star::Stars;
use super::{Arrangement, Edge, FigureList};
use crate::{GridPoint, polyline};

/// How far simplification may move a chain, in metres: two roundings to the grid.
const SIMPLIFY_TOLERANCE: f64 = 0.0015;

/// An unbranched run of edges that have the same pair of labels.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Chain {
    /// Its corners. A closed chain ends with the point that it begins with.
    pub points: Vec<GridPoint>,
    /// The labels on its left and right. `None` is outside the window; such a chain is a single
    /// edge.
    pub labels: [Option<u32>; 2],
    /// The lines that run along it.
    pub lines: FigureList,
}

impl Arrangement {
    /// The chains that lie between faces of different labels, or along a line.
    pub fn chains(&self, label_of_face: &[u32]) -> Vec<Chain> {
        let labels = |edge: &Edge| edge.faces.map(|face| face.map(|f| label_of_face[f as usize]));
        let matters = |edge: &&Edge| labels(edge)[0] != labels(edge)[1] || !edge.lines.is_empty();
        let edges: Vec<&Edge> = self.edges.iter().filter(matters).collect();
        let start = |half: usize| edges[half / 2].ends[half % 2];
        let kind = |half: usize| {
            let (edge, side) = (edges[half / 2], half % 2);
            ([labels(edge)[side], labels(edge)[1 - side]], &edge.lines)
        };

        let halves = 2 * edges.len();
        let mut next = vec![None; halves];
        let mut vertices = Buckets::new(self.window, edges.len());
        for star in Stars::new((0..halves).map(|half| [start(half), start(half ^ 1)])).iter() {
            vertices.insert(star[0].from, star[0].from);
            if let [a, b] = star
                && kind(a.index ^ 1) == kind(b.index)
                && !kind(b.index).0.contains(&None)
            {
                next[a.index ^ 1] = Some(b.index);
                next[b.index ^ 1] = Some(a.index);
            }
        }

        let mut simplifier =
            Simplifier { vertices, taken: edges.iter().map(|edge| edge.ends).collect() };
        let mut used = vec![false; edges.len()];
        let mut chains = Vec::new();
        // Collect open chains first. The edges that remain form closed chains, started at their
        // least vertex.
        for first in (0..halves).filter(|&half| next[half ^ 1].is_none()).chain(0..halves) {
            let mut points = Vec::new();
            let mut ahead = Some(first);
            while let Some(half) = ahead.filter(|&half| !used[half / 2]) {
                used[half / 2] = true;
                points.push(start(half ^ 1));
                ahead = next[half];
            }
            if !points.is_empty() {
                points.insert(0, start(first));
                let (labels, lines) = kind(first);
                chains.push(Chain {
                    points: simplifier.simplify(&points),
                    labels,
                    lines: lines.clone(),
                });
            }
        }
        chains
    }
}

struct Simplifier {
    vertices: Buckets<GridPoint>,
    /// The existing edges, which a short cut must not duplicate.
    taken: FxHashSet<[GridPoint; 2]>,
}

impl Simplifier {
    fn simplify(&mut self, points: &[GridPoint]) -> Vec<GridPoint> {
        let mut kept = vec![points[0]];
        let mut spans = vec![(0, points.len() - 1)];
        while let Some((from, to)) = spans.pop() {
            let chord = [points[from].metres(), points[to].metres()];
            let away = |i: usize| (polyline::distance_to_segment(chord, points[i].metres()), i);
            match (from + 1..to).map(away).max_by(|a, b| a.0.total_cmp(&b.0)) {
                Some((away, far))
                    if away > SIMPLIFY_TOLERANCE || !self.try_short_cut(&points[from..=to]) =>
                {
                    spans.extend([(far, to), (from, far)]);
                }
                _ => kept.push(points[to]),
            }
        }
        kept
    }

    /// Adds the edge from the first point to the last and returns true, unless something is in its
    /// way.
    fn try_short_cut(&mut self, span: &[GridPoint]) -> bool {
        let (a, b) = (span[0], span[span.len() - 1]);
        let in_the_way = |vertex: &GridPoint| {
            polyline::distance_to_segment([a.metres(), b.metres()], vertex.metres())
                <= SIMPLIFY_TOLERANCE
                && !span.contains(vertex)
        };
        a != b
            && !self.vertices.near([a, b]).any(in_the_way)
            && self.taken.insert([a.min(b), a.max(b)])
    }
}
