//! Cuts things that stand on the ground out of the outlines of the sheets.
//!
//! An edge is cut at the same rounded points from both its sides, so the seams still meet. Where
//! that rounding spoils a sheet, which its area shows, the obstacles on it are nudged and cut again.

use std::collections::{BTreeMap, BTreeSet};

use flaneur_geom::{Polygon, overlay};
use glam::DVec2;
use rayon::prelude::*;

use super::build::{LONGEST_EDGE, triangulate};
use super::tiles::{Edge, Outline};
use super::{Surface, bounds};
use crate::Fixed;

/// After this many nudges, each of this many metres, an obstacle is left out.
const NUDGES: u8 = 3;
const NUDGE: DVec2 = DVec2::new(0.0031, 0.0017);

/// Something that people must walk round, and that the city does not know of.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Obstacle {
    /// The ground that it takes.
    pub outline: Polygon,
    /// The level that it stands on.
    pub level: i8,
}

impl Obstacle {
    /// An outline on a level.
    pub fn new(outline: Polygon, level: i8) -> Self {
        Self { outline, level }
    }
}

/// Obstacles that touch, as one.
struct MergedObstacle {
    level: i8,
    /// With the heap on their left.
    sides: Vec<[Fixed; 2]>,
    bounds: [Fixed; 2],
    nudges: u8,
}

impl MergedObstacle {
    fn nudge(&mut self) {
        let moved = |at: &mut Fixed| *at = at.moved(NUDGE.as_vec2());
        self.sides.iter_mut().flatten().chain(&mut self.bounds).for_each(moved);
        self.nudges += 1;
    }
}

impl Surface {
    pub(super) fn obstruct(&self, obstacles: &[Obstacle], outlines: &mut [Outline]) {
        let mut heaps = self.heaps(obstacles);
        while !heaps.is_empty() {
            let cut_sheet = |(sheet, outline): (usize, &Outline)| {
                let own = bounds(outline.edges.iter().flat_map(|edge| edge.ends));
                let is_on = |&heap: &usize| {
                    heaps[heap].level == outline.tile.level && overlap(heaps[heap].bounds, own)
                };
                let near: Vec<usize> = (0..heaps.len()).filter(is_on).collect();
                if near.is_empty() || outline.tile.connector().is_some() {
                    return None;
                }
                let (edges, cutting) = cut(outline, near.iter().map(|&heap| (heap, &heaps[heap])));
                let cut = Outline {
                    edges,
                    tile: outline.tile.clone(),
                    lanes: outline.lanes.clone(),
                    ..*outline
                };
                (!cutting.is_empty()).then(|| (sheet, is_sound(&cut).then_some(cut).ok_or(cutting)))
            };
            let cuts: Vec<_> = outlines.par_iter().enumerate().filter_map(cut_sheet).collect();
            let spoiling: BTreeSet<usize> =
                cuts.iter().filter_map(|(_, cut)| cut.as_ref().err()).flatten().copied().collect();
            if spoiling.is_empty() {
                let sound = cuts.into_iter().filter_map(|(sheet, cut)| Some((sheet, cut.ok()?)));
                return sound.for_each(|(sheet, cut)| outlines[sheet] = cut);
            }
            spoiling.into_iter().for_each(|heap| heaps[heap].nudge());
            heaps.retain(|heap| heap.nudges <= NUDGES);
        }
    }

    fn heaps(&self, obstacles: &[Obstacle]) -> Vec<MergedObstacle> {
        let mut levels = BTreeMap::<i8, Vec<Polygon>>::new();
        for obstacle in obstacles {
            levels.entry(obstacle.level).or_default().push(obstacle.outline.clone().oriented());
        }
        let heap = |level, polygon: Polygon| {
            let sides: Vec<_> =
                polygon.oriented().edges().map(|it| it.map(|end| self.fixed(end))).collect();
            MergedObstacle {
                level,
                bounds: bounds(sides.iter().flatten().copied()),
                sides,
                nudges: 0,
            }
        };
        let united = levels.into_iter().map(|(level, all)| (level, overlay::union(&all)));
        united.flat_map(|(level, all)| all.into_iter().map(move |it| heap(level, it))).collect()
    }
}

fn overlap([a, b]: [Fixed; 2], [c, d]: [Fixed; 2]) -> bool {
    a.x <= d.x && c.x <= b.x && a.y <= d.y && c.y <= b.y
}

/// The outline less the heaps, and the numbers of those that took anything from it.
fn cut<'a>(
    outline: &Outline,
    heaps: impl Iterator<Item = (usize, &'a MergedObstacle)>,
) -> (Vec<Edge>, Vec<usize>) {
    let whole: Vec<Edge> =
        outline.edges.iter().flat_map(|edge| edge.pieces(LONGEST_EDGE)).collect();
    let (mut waypoints_before_destination, mut edges, mut cutting) =
        (vec![Vec::new(); whole.len()], Vec::new(), Vec::new());
    let mut covering = vec![Vec::new(); whole.len()];
    for (number, heap) in heaps {
        let near: Vec<usize> =
            (0..whole.len()).filter(|&it| overlap(bounds(whole[it].ends), heap.bounds)).collect();
        let before = edges.len();
        for &[from, to] in &heap.sides {
            let crossings =
                near.iter().filter_map(|&it| Some((it, crossing(whole[it].ends, [from, to])?)));
            let own = crossings.map(|(edge, at)| {
                waypoints_before_destination[edge].push(at);
                at
            });
            let walls = parts([to, from], own.collect())
                .filter(|&it| encloses(whole.iter().map(|it| it.ends), it));
            edges.extend(walls.map(|ends| Edge { ends, beyond: None }));
        }
        near.iter().for_each(|&edge| covering[edge].push(heap));
        if edges.len() > before
            || near.iter().any(|&it| encloses(heap.sides.iter().copied(), whole[it].ends))
        {
            cutting.push(number);
        }
    }
    for ((edge, stops), heaps) in whole.iter().zip(waypoints_before_destination).zip(covering) {
        let is_free = |&part: &[Fixed; 2]| {
            !heaps.iter().any(|heap| encloses(heap.sides.iter().copied(), part))
        };
        edges.extend(parts(edge.ends, stops).filter(is_free).map(|ends| Edge { ends, ..*edge }));
    }
    (edges, cutting)
}

/// Where an edge meets a side. It is the same whichever way the edge runs.
fn crossing(edge: [Fixed; 2], [c, d]: [Fixed; 2]) -> Option<Fixed> {
    let [a, b] =
        if (edge[0].x, edge[0].y) < (edge[1].x, edge[1].y) { edge } else { [edge[1], edge[0]] };
    let ([from, to], sides) = ([a, b].map(|end| end.side(c, d)), [c, d].map(|end| end.side(a, b)));
    let share = from as f64 / (from - to) as f64;
    let between = |a: i32, b: i32| a + (f64::from(b - a) * share).round() as i32;
    (from.signum() != to.signum() && sides[0].signum() != sides[1].signum())
        .then(|| Fixed { x: between(a.x, b.x), y: between(a.y, b.y) })
}

/// A segment in parts, between some points on it.
fn parts(
    [from, to]: [Fixed; 2],
    mut waypoints_before_destination: Vec<Fixed>,
) -> impl Iterator<Item = [Fixed; 2]> {
    waypoints_before_destination.extend([from, to]);
    waypoints_before_destination
        .sort_by_key(|at| i64::from(at.x - from.x).abs() + i64::from(at.y - from.y).abs());
    waypoints_before_destination.dedup();
    (1..waypoints_before_destination.len())
        .map(move |it| [waypoints_before_destination[it - 1], waypoints_before_destination[it]])
}

/// Whether the middle of a segment lies within some rings.
fn encloses(rings: impl Iterator<Item = [Fixed; 2]>, [from, to]: [Fixed; 2]) -> bool {
    let at = Fixed { x: from.x.midpoint(to.x), y: from.y.midpoint(to.y) };
    let passes =
        |[a, b]: &[Fixed; 2]| (a.y > at.y) != (b.y > at.y) && (at.side(*a, *b) > 0) == (b.y > a.y);
    rings.filter(passes).count() % 2 == 1
}

/// Whether its triangles cover exactly the area that its edges enclose.
fn is_sound(outline: &Outline) -> bool {
    let origin = outline.edges.first().map_or(Fixed::default(), |edge| edge.ends[0]);
    let enclosed: i128 =
        outline.edges.iter().map(|it| i128::from(origin.side(it.ends[0], it.ends[1]))).sum();
    triangulate(0, outline, LONGEST_EDGE, |_| 0.0).is_some_and(|part| {
        let areas =
            part.triangles.iter().map(|it| it.corners[0].side(it.corners[1], it.corners[2]));
        areas.map(i128::from).sum::<i128>() == enclosed
    })
}
