//! Cuts the obstacles out of the outlines of tiles, and triangulates what is left.
//!
//! An edge is split at the same rounded points from both its sides, so the seams still meet. Where
//! that rounding spoils a tile, which its area shows, the cutouts on it are nudged and cut again.

use std::collections::BTreeSet;

use flaneur_city::City;
use rayon::prelude::*;

use super::obstacles::Cutout;
use super::tiles::{Edge, Layer};
use super::triangulation::{TileMesh, triangulate};
use super::{ObstacleId, Surface, bounds, overlap};
use crate::Fixed;

/// Longer edges are split, so that the triangles along a straight street stay local. In metres.
pub(super) const LONGEST_EDGE: f32 = 24.0;

impl Surface {
    /// Returns the meshes of some tiles, and of any others that a nudge has touched. Also returns
    /// the obstacles that had to be left out.
    pub(super) fn triangulate_tiles(
        &mut self,
        city: &City,
        mut tiles: BTreeSet<u32>,
    ) -> (Vec<(u32, TileMesh)>, Vec<ObstacleId>) {
        let mut left_out = Vec::new();
        loop {
            let results: Vec<_> =
                tiles.par_iter().map(|&tile| (tile, self.triangulate_tile(city, tile))).collect();
            let failures = results.iter().filter_map(|(_, result)| result.as_ref().err());
            let spoiling: BTreeSet<usize> = failures.flatten().copied().collect();
            if spoiling.is_empty() {
                let meshes =
                    results.into_iter().filter_map(|(tile, mesh)| Some((tile, mesh.ok()?)));
                return (meshes.collect(), left_out);
            }
            for cutout in spoiling.iter().map(|&number| &self.obstacles.cutouts[number]) {
                tiles.extend(self.tiles_cut_by(cutout.level, cutout.bounds));
            }
            left_out.extend(self.obstacles.nudge(&spoiling));
        }
    }

    /// Returns a tile's mesh or, if cutouts spoil it, the numbers of those to nudge.
    fn triangulate_tile(&self, city: &City, tile: u32) -> Result<TileMesh, Vec<usize>> {
        let outline = &self.tiles[tile as usize].outline;
        let height = |at| self.height_in(city, &self.connectors, outline, at);
        let mesh_of = |edges: &[Edge]| triangulate((tile, outline.ground_type), edges, height);
        // A split is rounded to the grid, which in a hair-thin sliver can carry it over the next edge.
        let uncut = [LONGEST_EDGE, f32::INFINITY].into_iter().find_map(|longest| {
            let edges = outline.pieces(longest);
            Some((mesh_of(&edges)?, edges))
        });
        let (Some((whole, edges)), Some(own)) = (uncut, outline.bounds()) else {
            return Ok(TileMesh::default());
        };
        let cutouts = &self.obstacles.cutouts;
        let near = cutouts.iter().enumerate().filter(|(_, it)| overlap(it.bounds, own));
        let Some((rest, mut cutting)) = cut(&edges, outline.rules.layer(), near.collect()) else {
            return Ok(whole);
        };
        let is_sound =
            |mesh: &TileMesh| [0, whole.excess_area(&edges)].contains(&mesh.excess_area(&rest));
        mesh_of(&rest).filter(is_sound).ok_or_else(|| {
            // The tile was sound before the latest cutouts came, so the others can stay.
            let latest = cutting.iter().map(|&number| cutouts[number].revision).max();
            cutting.retain(|&number| Some(cutouts[number].revision) == latest);
            cutting
        })
    }
}

/// The `edges` of a tile on a layer, less some numbered cutouts. Also returns the numbers of those
/// that changed anything; `None` if none did.
///
/// A cutout on another layer only splits the seams that lead there, so that their free parts still
/// meet those of the other side.
fn cut(
    edges: &[Edge],
    layer: Layer,
    cutouts: Vec<(usize, &Cutout)>,
) -> Option<(Vec<Edge>, Vec<usize>)> {
    let (mut result, mut cutting) = (Vec::new(), Vec::new());
    let mut splits = vec![Vec::new(); if cutouts.is_empty() { 0 } else { edges.len() }];
    let mut covering = vec![Vec::new(); splits.len()];
    for (number, cutout) in cutouts {
        let floor = Layer::floor(cutout.level);
        let is_near = |&edge: &usize| {
            (layer == floor || edges[edge].beyond == Some(floor))
                && overlap(bounds(edges[edge].ends), cutout.bounds)
        };
        let near: Vec<usize> = (0..edges.len()).filter(is_near).collect();
        let (before, mut has_split) = (result.len(), false);
        for &[from, to] in &cutout.sides {
            let mut crossings = Vec::new();
            for &edge in &near {
                let at = crossing(edges[edge].ends, [from, to]);
                splits[edge].extend(at);
                crossings.extend(at);
            }
            has_split |= !crossings.is_empty();
            let is_wall = |&part: &[Fixed; 2]| {
                layer == floor && encloses(edges.iter().map(|it| it.ends), part)
            };
            let walls = parts([to, from], crossings).filter(is_wall);
            result.extend(walls.flat_map(|ends| Edge { ends, beyond: None }.pieces(LONGEST_EDGE)));
        }
        if layer == floor {
            near.iter().for_each(|&edge| covering[edge].push(cutout));
        }
        let covers = |&edge: &usize| encloses(cutout.sides.iter().copied(), edges[edge].ends);
        if has_split || result.len() > before || near.iter().any(covers) {
            cutting.push(number);
        }
    }
    for ((edge, splits), cutouts) in edges.iter().zip(splits).zip(covering) {
        let is_free = |&part: &[Fixed; 2]| {
            !cutouts.iter().any(|cutout| encloses(cutout.sides.iter().copied(), part))
        };
        result.extend(parts(edge.ends, splits).filter(is_free).map(|ends| Edge { ends, ..*edge }));
    }
    (!cutting.is_empty()).then_some((result, cutting))
}

/// Where an edge meets a side. It is the same whichever way the edge runs.
fn crossing(edge: [Fixed; 2], [c, d]: [Fixed; 2]) -> Option<Fixed> {
    let [a, b] = [edge[0].min(edge[1]), edge[0].max(edge[1])];
    let ([from, to], sides) = ([a, b].map(|end| end.side(c, d)), [c, d].map(|end| end.side(a, b)));
    let share = from as f64 / (from as f64 - to as f64);
    let between = |a: i32, b: i32| a + (f64::from(b - a) * share).round() as i32;
    (from.signum() != to.signum() && sides[0].signum() != sides[1].signum())
        .then(|| Fixed { x: between(a.x, b.x), y: between(a.y, b.y) })
}

/// Splits a segment at some points on it.
fn parts([from, to]: [Fixed; 2], mut points: Vec<Fixed>) -> impl Iterator<Item = [Fixed; 2]> {
    points.extend([from, to]);
    points.sort_by_key(|at| i64::from(at.x - from.x).abs() + i64::from(at.y - from.y).abs());
    points.dedup();
    (1..points.len()).map(move |it| [points[it - 1], points[it]])
}

/// Whether the middle of a segment lies within some rings.
fn encloses(rings: impl Iterator<Item = [Fixed; 2]>, [from, to]: [Fixed; 2]) -> bool {
    let at = Fixed { x: from.x.midpoint(to.x), y: from.y.midpoint(to.y) };
    let passes =
        |[a, b]: &[Fixed; 2]| (a.y > at.y) != (b.y > at.y) && (at.side(*a, *b) > 0) == (b.y > a.y);
    rings.filter(passes).count() % 2 == 1
}
