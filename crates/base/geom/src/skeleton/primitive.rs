//! One segment or arc of a skeleton.

use std::f64::consts::TAU;

use glam::DVec2;
use serde::Serialize;

/// Arcs that turn less than this, in radians, are taken as straight.
const STRAIGHT_TURN: f64 = 1e-6;

/// A piece of constant curvature: a segment if that is zero, and otherwise an arc.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Primitive {
    /// Where it begins.
    pub start: DVec2,
    /// Its unit direction there.
    pub direction: DVec2,
    /// Its length.
    pub length: f64,
    /// One over its radius; positive if it turns left.
    pub curvature: f64,
}

impl Primitive {
    pub(super) fn segment(start: DVec2, end: DVec2) -> Self {
        let direction = (end - start).normalize_or(DVec2::X);
        Self { start, direction, length: start.distance(end), curvature: 0.0 }
    }

    /// The arc that leaves `start` in `direction` and reaches `end`.
    pub(super) fn arc(start: DVec2, direction: DVec2, end: DVec2) -> Self {
        let chord = end - start;
        let half_turn = direction.perp_dot(chord).atan2(direction.dot(chord));
        if half_turn.sin().abs() < STRAIGHT_TURN {
            return Self::segment(start, end);
        }
        let curvature = 2.0 * half_turn.sin() / chord.length();
        Self { start, direction, length: 2.0 * half_turn / curvature, curvature }
    }

    /// Whether it is curved.
    pub fn is_arc(&self) -> bool {
        self.curvature != 0.0
    }

    /// The point `along` metres from its start.
    pub fn point(&self, along: f64) -> DVec2 {
        if !self.is_arc() {
            return self.start + self.direction * along;
        }
        let half_turn = self.curvature * along / 2.0;
        let chord = 2.0 * half_turn.sin() / self.curvature;
        self.start + DVec2::from_angle(half_turn).rotate(self.direction) * chord
    }

    /// Its unit direction `along` metres from its start.
    pub fn tangent(&self, along: f64) -> DVec2 {
        DVec2::from_angle(self.curvature * along).rotate(self.direction)
    }

    /// How far along it the point nearest to `point` lies.
    pub(super) fn nearest(&self, point: DVec2) -> f64 {
        let ahead = (point - self.start).dot(self.direction);
        if !self.is_arc() {
            return ahead.clamp(0.0, self.length);
        }
        let left = self.direction.perp_dot(point - self.start);
        let bend = self.curvature.abs();
        let turn = (ahead * bend).atan2(1.0 - left * self.curvature);
        // Wrap the angle to within half a circle of the arc's middle, so that clamping picks the
        // nearer end.
        let middle = self.length * bend / 2.0;
        let turn = turn - ((turn - middle) / TAU).round() * TAU;
        (turn / bend).clamp(0.0, self.length)
    }

    pub(super) fn slice(&self, from: f64, to: f64) -> Self {
        Self { start: self.point(from), direction: self.tangent(from), length: to - from, ..*self }
    }

    pub(super) fn reversed(&self) -> Self {
        Self {
            start: self.point(self.length),
            direction: -self.tangent(self.length),
            length: self.length,
            curvature: -self.curvature,
        }
    }
}
