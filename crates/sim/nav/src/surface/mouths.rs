//! Mouths: the ways into an area, and how wide each is.
//!
//! An exit may be drawn on a doorway, against a wall, across a corridor or in the open. In each
//! case it has a stretch of outline that people can walk in over, which is called a mouth. Where a
//! mouth runs from one wall to another, the distance between its ends is the width of the door that
//! it stands for.

use glam::Vec2;

use super::{Area, Spot, Surface, next};
use crate::Fixed;

/// The outline is sampled in parts of at most this length, in metres.
const PART: f32 = 0.05;
/// The most parts for one edge. A longer edge is sampled more coarsely.
const MOST_PARTS: f32 = 64.0;
/// People can cross a part that has this much floor in front of it, in metres.
const STANDING_ROOM: f32 = 0.3;
/// A wall within this share of [`STANDING_ROOM`] is directly behind a part.
const SHALLOW: f32 = 0.8;
/// Points closer than this differ only by rounding, in metres.
const ROUNDING: f32 = 0.005;
/// An obstruction narrower than this, such as a column, does not split a mouth. In metres.
const WIDEST_COLUMN: f32 = 1.0;

/// A stretch of an area's outline over which people can walk in.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Mouth {
    /// A spot on it.
    pub spot: Spot,
    /// The width of the door that it stands for, in metres.
    pub width: f32,
    /// The jambs of that door, if walls set its width. `None` for an area that stands in the open,
    /// whose longer side is then the width.
    pub jambs: Option<[Fixed; 2]>,
    line: Vec<Fixed>,
}

impl Mouth {
    fn new(spot: Spot, line: Vec<Fixed>) -> Self {
        /// Two ends that are closer than this share of the area's breadth lie on both sides of a
        /// post that the area touches. They are not the jambs of a door.
        const LEAST_SPAN: f32 = 0.9;
        let sides = line.windows(2).map(|side| side[0].to(side[1]));
        let axis = sides.max_by_key(|side| side.length().to_bits()).unwrap_or(Vec2::X);
        let [along, across] = [axis, axis.perp()].map(|axis| {
            let places = line.iter().map(|&at| line[0].to(at).dot(axis.normalize_or_zero()));
            places.clone().fold(0.0, f32::max) - places.fold(0.0, f32::min)
        });
        let ends = [line[0], line[line.len() - 1]];
        let (length, span) = (along.max(across), ends[0].distance(ends[1]));
        let jambs = (span > LEAST_SPAN * along.min(across)).then_some(ends);
        let width = if jambs.is_some() { span.min(length) } else { length };
        Self { spot, width, jambs, line }
    }

    /// Joins mouths that only columns separate. They are given in their order along the outline.
    fn joined(parts: &[Self]) -> Self {
        let line = parts.iter().flat_map(|part| part.line.iter().copied()).collect();
        let whole = Self::new(parts[parts.len() / 2].spot, line);
        let widths = parts.iter().map(|part| part.width);
        let widest = parts.iter().max_by_key(|part| part.width.to_bits());
        match widest.filter(|part| part.width > whole.width) {
            // The parts are the two faces of one door.
            Some(&Self { width, jambs, .. }) => Self { width, jambs, ..whole },
            None => Self { width: whole.width.min(widths.sum()), ..whole },
        }
    }

    /// The metres from its end to the start of the next.
    fn gap_to(&self, next: &Self) -> f32 {
        self.line[self.line.len() - 1].distance(next.line[0])
    }

    /// The offset from a position to its nearest point, in metres.
    pub fn offset_from(&self, at: Fixed) -> Vec2 {
        let offsets = self.line.windows(2).map(|side| at.to_segment(side[0], side[1]));
        offsets.min_by_key(|offset| offset.length().to_bits()).unwrap_or_default()
    }
}

/// A short part of the outline that people can cross.
#[derive(Clone, Copy)]
struct Part {
    /// The outline's edge that it lies on, and the metres along that edge to its middle.
    place: (usize, f32),
    ends: [Fixed; 2],
    spot: Spot,
    /// Whether there is room to stand in the area behind it.
    is_deep: bool,
    /// Whether a wall is directly behind it. A margin lies between deep and shallow, so that
    /// rounding never makes a part both.
    is_shallow: bool,
}

impl Part {
    /// Whether `next` continues this part. The parts of a sliver and of the piece beside it
    /// overlap, so they need not meet exactly.
    fn leads_on_to(&self, next: &Self) -> bool {
        let length = |part: &Self| part.ends[0].distance(part.ends[1]);
        self.ends[1].distance(next.ends[0]) < 1.5 * length(self).max(length(next)).max(PART)
    }
}

impl Area {
    /// The stretches of its outline that people can walk in over. It has none if walls enclose it.
    pub fn mouths(&self, surface: &Surface) -> Vec<Mouth> {
        let mut parts = without_wings(self.open_parts(surface));
        // The outline starts anywhere, so the last parts may lead on into the first.
        let is_break =
            |&n: &usize| !parts[(n + parts.len() - 1) % parts.len()].leads_on_to(&parts[n]);
        let first = (0..parts.len()).find(is_break).unwrap_or(0);
        parts.rotate_left(first);
        let mouth = |run: &[Part]| {
            let sides = run.chunk_by(|a, b| a.place.0 == b.place.0);
            let corners = sides.map(|side| side[side.len() - 1].ends[1]);
            let line = std::iter::once(run[0].ends[0]).chain(corners).collect();
            Mouth::new(run[run.len() / 2].spot, line)
        };
        let mut mouths: Vec<_> = parts.chunk_by(Part::leads_on_to).map(mouth).collect();
        if mouths.iter().any(|it| it.width > STANDING_ROOM) {
            mouths.retain(|it| it.width > STANDING_ROOM);
        }
        // The widest gap between two mouths is the wall that the area stands against.
        let gap_before =
            |&n: &usize| mouths[(n + mouths.len() - 1) % mouths.len()].gap_to(&mouths[n]);
        let first = (0..mouths.len()).max_by_key(|n| gap_before(n).to_bits()).unwrap_or(0);
        mouths.rotate_left(first);
        mouths.chunk_by(|a, b| a.gap_to(b) < WIDEST_COLUMN).map(Mouth::joined).collect()
    }

    /// The parts that people can cross, in their order along the outline.
    fn open_parts(&self, surface: &Surface) -> Vec<Part> {
        let mut parts = Vec::new();
        let is_inside = |at: Fixed| self.offset_from(at) == Vec2::ZERO;
        for (piece, k) in self.pieces.iter().flat_map(|piece| [0, 1, 2].map(|k| (piece, k))) {
            let mut ends = [piece.corners[k], piece.corners[next(k)]];
            let holds = |&[a, b]: &[Fixed; 2]| {
                ends.iter().all(|end| end.to_segment(a, b).length() < ROUNDING)
            };
            let Some(edge) = self.outline.iter().position(holds) else { continue };
            let [start, end] = self.outline[edge];
            ends.sort_by_key(|&it| start.distance(it).to_bits());
            let left = start.to(end).normalize_or_zero().perp();
            let is_on_left = is_inside(start.toward(end, 0.5).moved(left * ROUNDING));
            let inward = if is_on_left { left } else { -left } * STANDING_ROOM;
            let count = (ends[0].distance(ends[1]) / PART).ceil().min(MOST_PARTS);
            for n in 0..count as u32 {
                let [from, middle, to] =
                    [0.0, 0.5, 1.0].map(|it| ends[0].toward(ends[1], (n as f32 + it) / count));
                let (spot, behind) = (piece.settle(surface, middle), middle.moved(inward));
                if surface.advance(spot, middle.moved(-inward)).is_some() {
                    let is_deep = surface.advance(spot, behind).is_some() && is_inside(behind);
                    let is_shallow =
                        surface.advance(spot, middle.toward(behind, SHALLOW)).is_none();
                    let place = (edge, start.distance(middle));
                    parts.push(Part { place, ends: [from, to], spot, is_deep, is_shallow });
                }
            }
        }
        parts.sort_by(|a, b| a.place.0.cmp(&b.place.0).then(a.place.1.total_cmp(&b.place.1)));
        parts
    }
}

/// Drops the shallow parts on both sides of a doorway. They arise where an area behind the doorway
/// pokes a little through the wall, and only the doorway leads in.
fn without_wings(parts: Vec<Part>) -> Vec<Part> {
    let edges = parts.chunk_by(|a, b| a.place.0 == b.place.0);
    let kept = edges.flat_map(|edge| {
        let has_wings = edge[0].is_shallow
            && edge[edge.len() - 1].is_shallow
            && edge.iter().any(|it| it.is_deep);
        edge.iter().filter(move |part| !(has_wings && part.is_shallow))
    });
    kept.copied().collect()
}
