//! The corner between two neighbouring arms of a street junction.
//!
//! Where the two kerbs cross, the corner is rounded by an arc tangent to both. Where they do not (on
//! the straight side of a T, outside a bend, at the nose of a median) one curve joins their ends.

use std::f64::consts::{PI, TAU};

use flaneur_geom::{Bezier, DVec2, Position, Skeleton, polyline};
use flaneur_plan::{RoadClass, Side};

use super::index::Chord;
use crate::{End, Link};

/// The greatest setback of an arm, in metres. Lanes that separate farther out overlap.
pub(super) const MAX_SETBACK: f64 = 28.0;
/// Arms further apart than this, in radians, have no corner to round.
const OPEN_ANGLE: f64 = PI * 5.0 / 6.0;
/// The setback, in metres, over which kerbs that do not cross are blended.
const BLEND: f64 = 2.0;
/// The greatest kerb radius, in sidewalk widths. It leaves the corner 70% as wide as the sidewalk.
const RADIUS_PER_SIDEWALK: f64 = 1.7;
/// How far a drawn kerb may lie from its curve, in metres.
const TOLERANCE: f64 = 0.04;
/// An arm's direction is measured to the point this far along it, in metres.
const BEARING_REACH: f64 = 8.0;

/// The geometry of an arm, oriented away from its junction.
pub(crate) struct ArmGeometry {
    pub skeleton: Skeleton,
    /// The offsets of its left and right kerb.
    pub kerbs: [f64; 2],
    /// The offsets of its left and right outer edge.
    pub sides: [f64; 2],
    pub class: RoadClass,
    /// The distance from the junction's node at which the lanes begin, in metres.
    pub setback: f64,
}

impl ArmGeometry {
    pub fn new(link: &Link, end: End) -> Self {
        let (length, along) = (link.skeleton.length(), link.end(end).along);
        let reach = length.min(2.0 * MAX_SETBACK);
        let (kerbs, sides, class) = (link.kerbs(along), link.sides(along), link.class);
        if end == End::Start {
            return Self {
                skeleton: link.skeleton.slice(0.0, reach),
                kerbs,
                sides,
                class,
                setback: along,
            };
        }
        let turned = |[left, right]: [f64; 2]| [-right, -left];
        let skeleton = link.skeleton.slice(length - reach, length).reversed();
        Self {
            skeleton,
            kerbs: turned(kerbs),
            sides: turned(sides),
            class,
            setback: length - along,
        }
    }

    pub fn direction(&self) -> DVec2 {
        let ahead = self.skeleton.point_at(BEARING_REACH.min(self.skeleton.length()));
        (ahead - self.skeleton.point_at(0.0)).normalize_or(self.skeleton.tangent(0.0))
    }

    /// The width beyond the kerb on one side.
    pub fn roadside(&self, side: Side) -> f64 {
        (self.sides[side as usize] - self.kerbs[side as usize]).abs()
    }

    pub fn point(&self, along: f64, offset: f64) -> DVec2 {
        self.skeleton.point(Position { along, offset })
    }

    /// The polyline at a lateral offset, between two distances from the node.
    pub fn line(&self, offset: f64, from: f64, to: f64) -> Vec<DVec2> {
        self.skeleton.slice(from, to).flatten(offset, TOLERANCE)
    }

    fn chords(&self, offset: f64, behind: f64) -> Vec<Chord> {
        let frames = self.skeleton.slice(-behind, MAX_SETBACK).frames(offset.abs(), TOLERANCE);
        let chord = |pair: &[flaneur_geom::Frame]| Chord {
            skeleton: 0,
            ends: [pair[0].at(offset), pair[1].at(offset)],
            along: [pair[0].along - behind, pair[1].along - behind],
        };
        frames.windows(2).map(chord).collect()
    }
}

/// The corner between one arm's left side and the right side of the next arm anticlockwise. Each
/// pair of distances is measured outward along the first arm and along the second.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Corner {
    /// The tangent points of the kerb's arc, if the kerbs cross.
    kerb: Option<[f64; 2]>,
    /// Where the outer edges cross.
    outer: Option<[f64; 2]>,
    /// The setback that the corner needs on each arm.
    pub setbacks: [f64; 2],
    /// Whether the arms still overlap at that distance.
    pub is_overlapping: bool,
}

impl Corner {
    /// `behind` is how far the arms are extended backwards through a junction of several nodes, in
    /// metres.
    pub fn new(a: &ArmGeometry, b: &ArmGeometry, radius: f64, behind: f64) -> Self {
        let open = Self { kerb: None, outer: None, setbacks: [0.0; 2], is_overlapping: false };
        let angle = a.direction().angle_to(b.direction()).rem_euclid(TAU);
        let (left, right) = (a.kerbs[0], b.kerbs[1]);
        if angle > OPEN_ANGLE {
            return Self { setbacks: [BLEND; 2], ..open };
        }
        let behind = behind + left.max(-right);
        let Some(crossing) = edges_cross((a, left), (b, right), behind) else {
            let far = a.point(MAX_SETBACK, left);
            let is_overlapping = angle < PI / 2.0 && b.skeleton.position(far).offset > right;
            return Self {
                setbacks: [if is_overlapping { MAX_SETBACK } else { 0.0 }; 2],
                is_overlapping,
                ..open
            };
        };
        let sidewalk = a.roadside(Side::Left).min(b.roadside(Side::Right));
        let radius = match radius {
            _ if a.class.max(b.class) >= RoadClass::Living => radius / 3.0,
            _ if sidewalk > 0.0 => radius.min(sidewalk * RADIUS_PER_SIDEWALK),
            _ => radius,
        };
        let between =
            a.skeleton.tangent(crossing[0]).angle_to(b.skeleton.tangent(crossing[1])).abs();
        // A sharp corner gets a smaller radius rather than a far longer arc.
        let tangent = radius / (between / 2.0).tan().max(0.8);
        let kerb = crossing.map(|along| along + tangent);
        let outer = edges_cross((a, a.sides[0]), (b, b.sides[1]), behind);
        let setbacks = [0, 1].map(|arm| {
            kerb[arm].max(outer.map_or(0.0, |outer| outer[arm])).clamp(0.0, MAX_SETBACK)
        });
        Self { kerb: Some(kerb), outer, setbacks, is_overlapping: false }
    }

    /// The kerb, from where the first arm's lanes begin to where the second's do.
    pub fn kerb_line(&self, a: &ArmGeometry, b: &ArmGeometry) -> Vec<DVec2> {
        round((a, a.kerbs[0]), (b, b.kerbs[1]), self.kerb)
    }

    /// The outer edge of the sidewalk, in the same direction as [`Self::kerb_line`].
    pub fn outer_line(&self, a: &ArmGeometry, b: &ArmGeometry) -> Vec<DVec2> {
        round((a, a.sides[0]), (b, b.sides[1]), self.outer)
    }
}

/// An arm's geometry with the offset of one of its edges.
type Edge<'s> = (&'s ArmGeometry, f64);

fn edges_cross((a, left): Edge, (b, right): Edge, behind: f64) -> Option<[f64; 2]> {
    let others = b.chords(right, behind);
    a.chords(left, behind).iter().find_map(|own| {
        others.iter().find_map(|other| {
            let (t, u) = polyline::crossing(own.ends, other.ends)?;
            Some([own.along_at(t), other.along_at(u)])
        })
    })
}

/// The line that runs inward along one edge to `turn`, curves, and runs outward along the other
/// edge.
fn round((a, left): Edge, (b, right): Edge, turn: Option<[f64; 2]>) -> Vec<DVec2> {
    let [from, to] =
        turn.map_or([a.setback, b.setback], |[from, to]| [from.min(a.setback), to.min(b.setback)]);
    let (leaving, arriving) = (-a.skeleton.tangent(from), b.skeleton.tangent(to));
    let curve = Bezier::between(a.point(from, left), leaving, b.point(to, right), arriving);
    let mut line = a.line(left, from, a.setback);
    line.reverse();
    line.extend(curve.flatten(TOLERANCE));
    line.extend(b.line(right, to, b.setback));
    line.dedup_by(|next, kept| next.distance(*kept) < TOLERANCE / 4.0);
    // The line must end exactly at the lane's corner.
    let last = line.len() - 1;
    line[last] = b.point(b.setback, right);
    line
}
