//! The skeleton, or centre line, of a road: a chain of segments and arcs.
//!
//! A parallel to a segment is a segment, and a parallel to an arc is an arc, so a lane of constant
//! width is exactly a range of [`Position`]s.

mod fit;
mod frames;
mod primitive;
#[cfg(test)]
mod tests;

use glam::DVec2;
use serde::Serialize;

pub use frames::Frame;
pub use primitive::Primitive;

/// The shortest slice of a skeleton, in metres.
const MIN_SLICE_LENGTH: f64 = 1e-6;

/// A chain of segments and arcs, never empty.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(transparent)]
pub struct Skeleton {
    primitives: Vec<Primitive>,
    /// The distance along the skeleton at which each primitive begins.
    #[serde(skip)]
    starts: Vec<f64>,
}

/// A point in a skeleton's curvilinear (Frenet) coordinates.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Position {
    /// Metres from the skeleton's start.
    pub along: f64,
    /// Metres to the left of it.
    pub offset: f64,
}

/// A distance along a skeleton, given by the primitive that it falls on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Parameter {
    /// An index into [`Skeleton::primitives`].
    pub primitive: usize,
    /// From 0 at that primitive's start to 1 at its end.
    pub share: f64,
}

impl Skeleton {
    fn from_primitives(primitives: Vec<Primitive>) -> Option<Self> {
        (!primitives.is_empty()).then(|| Self::measured(primitives))
    }

    fn measured(primitives: Vec<Primitive>) -> Self {
        let mut length = 0.0;
        let start = |primitive: &Primitive| {
            let start = length;
            length += primitive.length;
            start
        };
        Self { starts: primitives.iter().map(start).collect(), primitives }
    }

    /// The segments and arcs, in order.
    pub fn primitives(&self) -> &[Primitive] {
        &self.primitives
    }

    /// The whole length.
    pub fn length(&self) -> f64 {
        let last = self.primitives.len() - 1;
        self.starts[last] + self.primitives[last].length
    }

    /// The parameter at a distance along the skeleton, clamped to its ends.
    pub fn parameter(&self, along: f64) -> Parameter {
        let primitive = self.index_at(along);
        let share = (along - self.starts[primitive]) / self.primitives[primitive].length;
        Parameter { primitive, share: share.clamp(0.0, 1.0) }
    }

    /// The distance along the skeleton at a parameter. `None` if there is no such primitive.
    pub fn along(&self, parameter: Parameter) -> Option<f64> {
        let length = self.primitives.get(parameter.primitive)?.length;
        Some(self.starts[parameter.primitive] + parameter.share * length)
    }

    /// The point at a distance along the skeleton. Beyond its ends, a skeleton continues straight.
    pub fn point_at(&self, along: f64) -> DVec2 {
        let (primitive, within, beyond) = self.split(along);
        primitive.point(within) + primitive.tangent(within) * beyond
    }

    /// The unit direction at a distance along.
    pub fn tangent(&self, along: f64) -> DVec2 {
        let (primitive, within, _) = self.split(along);
        primitive.tangent(within)
    }

    /// The point at a position.
    pub fn point(&self, position: Position) -> DVec2 {
        self.frame(position.along).at(position.offset)
    }

    /// The position of a point, measured from the nearest place on the skeleton. A point beyond
    /// an end has a distance along that is below zero or above the length.
    pub fn position(&self, point: DVec2) -> Position {
        let along = self.nearest(point);
        let (from, tangent) = (point - self.point_at(along), self.tangent(along));
        let ahead = from.dot(tangent);
        let beyond = (along <= 0.0 && ahead < 0.0) || (along >= self.length() && ahead > 0.0);
        if beyond {
            Position { along: along + ahead, offset: tangent.perp_dot(from) }
        } else {
            // At a kink only the bisector tells the sides apart.
            let side = (tangent + self.tangent(along - MIN_SLICE_LENGTH)).perp_dot(from);
            Position { along, offset: from.length().copysign(side) }
        }
    }

    /// The distance along the skeleton of its nearest point to `point`.
    pub fn nearest(&self, point: DVec2) -> f64 {
        let mut best = (f64::INFINITY, 0.0);
        for (primitive, start) in self.primitives.iter().zip(&self.starts) {
            if primitive.start.distance(point) - primitive.length < best.0 {
                let along = primitive.nearest(point);
                let distance = primitive.point(along).distance(point);
                if distance < best.0 {
                    best = (distance, start + along);
                }
            }
        }
        best.1
    }

    /// The distance from `point` to the nearest place on the skeleton.
    pub fn distance(&self, point: DVec2) -> f64 {
        self.point_at(self.nearest(point)).distance(point)
    }

    /// The part between two distances along the skeleton, extended straight beyond its ends if need
    /// be.
    pub fn slice(&self, from: f64, to: f64) -> Self {
        let straight = |from: f64, to: f64| Primitive {
            start: self.point_at(from),
            direction: self.tangent(from),
            length: to - from,
            curvature: 0.0,
        };
        let mut parts = vec![straight(from, to.min(0.0))];
        let range = self.index_at(from)..=self.index_at(to.max(from));
        for (primitive, start) in self.primitives[range.clone()].iter().zip(&self.starts[range]) {
            parts
                .push(primitive.slice((from - start).max(0.0), (to - start).min(primitive.length)));
        }
        parts.push(straight(from.max(self.length()), to));
        parts.retain(|part| part.length >= MIN_SLICE_LENGTH);
        if parts.is_empty() {
            parts.push(straight(from, from + 2.0 * MIN_SLICE_LENGTH));
        }
        Self::measured(parts)
    }

    /// The same line from its other end.
    pub fn reversed(&self) -> Self {
        Self::measured(self.primitives.iter().rev().map(Primitive::reversed).collect())
    }

    /// This skeleton and then `next`, which must begin where this one ends.
    pub fn followed_by(&self, next: &Self) -> Self {
        Self::measured([&self.primitives[..], &next.primitives[..]].concat())
    }

    fn index_at(&self, along: f64) -> usize {
        self.starts.partition_point(|&start| start <= along).saturating_sub(1)
    }

    /// The primitive at a distance along, the distance on that primitive, and any excess beyond an
    /// end.
    fn split(&self, along: f64) -> (&Primitive, f64, f64) {
        let index = self.index_at(along);
        let (primitive, along) = (&self.primitives[index], along - self.starts[index]);
        let within = along.clamp(0.0, primitive.length);
        (primitive, within, along - within)
    }
}
