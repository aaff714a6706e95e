//! Flattens a skeleton into frames, which give a parallel line at any offset.
//!
//! An arc is replaced by its tangents instead of its chords. A gentle bend between two segments
//! then needs one corner instead of two, and parallel lines stay exactly parallel.

use glam::DVec2;

use super::Skeleton;

/// No corner of a flattened arc turns more than this, in radians.
const MAX_TURN: f64 = 0.8;
/// The greatest factor by which a mitre at a kink stretches an offset.
const MITRE_LIMIT: f64 = 2.5;
/// Directions that differ by less than this, in radians, make no kink.
const NO_KINK: f64 = 1e-4;

/// A cross-section of a skeleton.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frame {
    /// How far along the skeleton it lies.
    pub along: f64,
    /// The point at offset zero.
    pub origin: DVec2,
    /// The vector from offset zero to one metre to the left. At a corner it is longer than a metre.
    pub left: DVec2,
}

impl Frame {
    /// The point at `offset` to the left.
    pub fn at(&self, offset: f64) -> DVec2 {
        self.origin + self.left * offset
    }

    /// The [`Frame::left`] of a corner between two unit directions.
    pub fn mitre(inward: DVec2, outward: DVec2) -> DVec2 {
        let bisector = (inward + outward).normalize_or(inward);
        bisector.perp() / bisector.dot(inward).max(1.0 / MITRE_LIMIT)
    }
}

impl Skeleton {
    /// The frame perpendicular to the skeleton at a distance along it.
    pub fn frame(&self, along: f64) -> Frame {
        Frame { along, origin: self.point_at(along), left: self.tangent(along).perp() }
    }

    /// Frames from end to end. At any offset up to `reach`, the polyline through them stays within
    /// `tolerance` metres of the true parallel.
    pub fn frames(&self, reach: f64, tolerance: f64) -> Vec<Frame> {
        let mut frames = vec![self.frame(0.0)];
        let mut heading = self.primitives[0].direction;
        for (primitive, &start) in self.primitives.iter().zip(&self.starts) {
            if heading.distance(primitive.direction) > NO_KINK {
                let left = Frame::mitre(heading, primitive.direction);
                frames.push(Frame { along: start, origin: primitive.start, left });
            }
            heading = primitive.tangent(primitive.length);
            if !primitive.is_arc() {
                continue;
            }
            let radius = primitive.curvature.recip();
            let outer = radius.abs() + reach;
            let most = (2.0 * (outer / (outer + tolerance)).acos()).min(MAX_TURN);
            let corners = (primitive.length / radius.abs() / most).ceil().max(1.0);
            let step = primitive.length / corners;
            let stretch = (step / radius / 2.0).cos().recip();
            frames.extend((0..corners as u32).map(|i| {
                let along = step * (f64::from(i) + 0.5);
                let left = primitive.tangent(along).perp();
                let origin = primitive.point(along) - left * radius * (stretch - 1.0);
                Frame { along: start + along, origin, left: left * stretch }
            }));
        }
        frames.push(self.frame(self.length()));
        frames
    }

    /// The line at `offset` to the left, within `tolerance`.
    pub fn flatten(&self, offset: f64, tolerance: f64) -> Vec<DVec2> {
        self.frames(offset.abs(), tolerance).iter().map(|frame| frame.at(offset)).collect()
    }
}
