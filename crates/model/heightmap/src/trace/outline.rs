//! Contour tracing: joins the boundary sides of cells into rings, and simplifies their staircase
//! pattern.

use std::collections::BTreeMap;

use geo::{LineString, Simplify};
use glam::{DVec2, IVec2};

use super::graph::DIRECTIONS;

/// The tolerance of the simplification, in cells. The surface was eroded by more than this.
const TOLERANCE: f64 = 0.95;

/// A set of directed cell sides, each with the inside on its left.
#[derive(Default)]
pub(super) struct Outline {
    /// The key is a side's start corner and its direction as an index into `DIRECTIONS`. The value is
    /// the level across the side, if any.
    sides: BTreeMap<([i32; 2], usize), Option<u32>>,
}

/// A straight part of a ring that borders another level: that level and the end points.
pub(super) type Opening = (u32, [DVec2; 2]);

impl Outline {
    /// Adds the side of a cell whose outward normal is `DIRECTIONS[facing]`.
    pub fn add(&mut self, cell: IVec2, facing: usize, beyond: Option<u32>) {
        let corner = cell + [IVec2::X, IVec2::ONE, IVec2::Y, IVec2::ZERO][facing];
        self.sides.insert((corner.into(), (facing + 1) % 4), beyond);
    }

    /// Returns the rings and their openings, in cell units.
    pub fn rings(mut self) -> (Vec<Vec<DVec2>>, Vec<Opening>) {
        let (mut rings, mut openings) = (Vec::new(), Vec::new());
        while let Some((&(start, heading), _)) = self.sides.first_key_value() {
            let sides = self.follow(start.into(), heading);
            let mut ring = Vec::new();
            let is_one_part = |a: &Side, b: &Side| {
                a.beyond == b.beyond && (a.beyond.is_none() || a.heading == b.heading)
            };
            for part in sides.chunk_by(is_one_part) {
                let line: LineString = smooth_staircase(part).iter().map(DVec2::to_array).collect();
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

    /// Removes and returns the sides of one ring. Where two cells touch only at a corner, the ring
    /// turns left, which keeps them separate.
    fn follow(&mut self, start: IVec2, mut heading: usize) -> Vec<Side> {
        let (mut sides, mut from) = (Vec::new(), start);
        while let Some(beyond) = self.sides.remove(&(from.into(), heading)) {
            sides.push(Side { from, heading, beyond });
            from += DIRECTIONS[heading];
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

/// Converts consecutive sides to a polyline. It keeps true corners, but passes through the
/// midpoints of a staircase's short sides, which are closer to the original slanted edge.
fn smooth_staircase(sides: &[Side]) -> Vec<DVec2> {
    let runs: Vec<&[Side]> = sides.chunk_by(|a, b| a.heading == b.heading).collect();
    let mut points = vec![sides[0].from.as_dvec2()];
    for (index, run) in runs.iter().enumerate() {
        let (from, step) = (run[0].from.as_dvec2(), DIRECTIONS[run[0].heading].as_dvec2());
        let end = from + step * run.len() as f64;
        points.push(from.midpoint(end));
        if runs.get(index + 1).is_none_or(|next| next.len() > 1 && run.len() > 1) {
            points.push(end);
        }
    }
    points
}
