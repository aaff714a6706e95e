//! Joins the outer sides of cells into rings, and smooths the steps out of them.

use std::collections::BTreeMap;

use geo::{LineString, Simplify};
use glam::{DVec2, IVec2};

use super::graph::STEPS;

/// How far a smoothed outline may lie from the cells' own, in cells. The surface is eroded by more.
const TOLERANCE: f64 = 0.95;

/// The sides of cells that have the inside on their left.
#[derive(Default)]
pub(super) struct Outline {
    /// By the corner that it leaves and its place in `STEPS`: the level that it leads onto, if any.
    sides: BTreeMap<([i32; 2], usize), Option<u32>>,
}

/// A straight part of a ring that leads onto another level.
pub(super) type Opening = (u32, [DVec2; 2]);

impl Outline {
    /// Adds the side of a cell that faces along one of `STEPS`.
    pub fn add(&mut self, cell: IVec2, facing: usize, beyond: Option<u32>) {
        let corner = cell + [IVec2::X, IVec2::ONE, IVec2::Y, IVec2::ZERO][facing];
        self.sides.insert((corner.into(), (facing + 1) % 4), beyond);
    }

    /// Its rings and its openings, in cells.
    pub fn rings(mut self) -> (Vec<Vec<DVec2>>, Vec<Opening>) {
        let (mut rings, mut openings) = (Vec::new(), Vec::new());
        while let Some((&(start, heading), _)) = self.sides.first_key_value() {
            let sides = self.follow(start.into(), heading);
            let mut ring = Vec::new();
            let is_one_part = |a: &Side, b: &Side| {
                a.beyond == b.beyond && (a.beyond.is_none() || a.heading == b.heading)
            };
            for part in sides.chunk_by(is_one_part) {
                let line: LineString = unstepped(part).iter().map(DVec2::to_array).collect();
                let line: Vec<DVec2> =
                    line.simplify(TOLERANCE).coords().map(|it| DVec2::new(it.x, it.y)).collect();
                openings
                    .extend(part[0].beyond.map(|level| (level, [line[0], line[line.len() - 1]])));
                ring.extend(&line[..line.len() - 1]);
            }
            rings.push(ring);
        }
        (rings, openings)
    }

    /// Takes out the sides of one ring. Where two cells touch at a corner, it turns left and keeps
    /// them apart.
    fn follow(&mut self, start: IVec2, mut heading: usize) -> Vec<Side> {
        let (mut sides, mut from) = (Vec::new(), start);
        while let Some(beyond) = self.sides.remove(&(from.into(), heading)) {
            sides.push(Side { from, heading, beyond });
            from += STEPS[heading];
            let turns = [1, 0, 3].map(|turn| (heading + turn) % 4);
            let next =
                turns.into_iter().find(|&turn| self.sides.contains_key(&(from.into(), turn)));
            heading = next.unwrap_or(heading);
        }
        sides
    }
}

struct Side {
    from: IVec2,
    heading: usize,
    beyond: Option<u32>,
}

/// The line through some sides. It keeps their true corners, but runs through the middles of a
/// staircase's short sides, which lie nearer to the slanting edge that it stands for.
fn unstepped(sides: &[Side]) -> Vec<DVec2> {
    let runs: Vec<&[Side]> = sides.chunk_by(|a, b| a.heading == b.heading).collect();
    let mut points = vec![sides[0].from.as_dvec2()];
    for (index, run) in runs.iter().enumerate() {
        let (from, step) = (run[0].from.as_dvec2(), STEPS[run[0].heading].as_dvec2());
        let end = from + step * run.len() as f64;
        points.push(from.midpoint(end));
        if runs.get(index + 1).is_none_or(|next| next.len() > 1 && run.len() > 1) {
            points.push(end);
        }
    }
    points
}
