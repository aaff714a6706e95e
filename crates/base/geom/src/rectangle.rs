//! Oriented rectangles.

use crate::{Bounds, DVec2};

/// An oriented rectangle, such as a vehicle's footprint.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rectangle {
    /// Its middle.
    pub centre: DVec2,
    /// The unit direction of its length.
    pub axis: DVec2,
    /// Half its length and half its width.
    pub half: DVec2,
}

impl Rectangle {
    /// A point in the rectangle's frame: metres ahead of the centre, and to its left.
    #[inline]
    pub fn local(&self, point: DVec2) -> DVec2 {
        let offset = point - self.centre;
        DVec2::new(self.axis.dot(offset), self.axis.perp_dot(offset))
    }

    /// The inverse of [`Self::local`].
    #[inline]
    pub fn at(&self, local: DVec2) -> DVec2 {
        self.centre + self.axis.rotate(local)
    }

    /// The distance from its outline to a point; negative inside.
    #[inline]
    pub fn distance(&self, point: DVec2) -> f64 {
        let beyond = self.local(point).abs() - self.half;
        beyond.max(DVec2::ZERO).length() + beyond.max_element().min(0.0)
    }

    /// The unit direction in which the distance from the rectangle grows fastest at a point.
    pub fn outward(&self, point: DVec2) -> DVec2 {
        let local = self.local(point);
        let beyond = local.abs() - self.half;
        let nearest_side = if beyond.x > beyond.y { DVec2::X } else { DVec2::Y };
        self.axis.rotate(beyond.max(DVec2::ZERO).normalize_or(nearest_side) * local.signum())
    }

    /// The distances along a ray at which it enters and leaves the rectangle grown by `margin`.
    /// The first is zero if the ray begins inside.
    pub fn crossed_by(&self, from: DVec2, direction: DVec2, margin: f64) -> Option<[f64; 2]> {
        let (origin, way) = (self.local(from), self.local(self.centre + direction));
        let [a, b] = [-1.0, 1.0].map(|side| (side * (self.half + margin) - origin) / way);
        let (enters, leaves) = (a.min(b).max_element().max(0.0), a.max(b).min_element());
        (enters <= leaves).then_some([enters, leaves])
    }

    /// Whether the two have a point in common.
    #[inline]
    pub fn overlaps(&self, other: &Self) -> bool {
        let apart = |a: &Self, b: &Self| {
            a.local(b.centre).abs().cmpgt(a.half + b.reach_along(a.axis)).any()
        };
        !apart(self, other) && !apart(other, self)
    }

    /// The half extents of its projections onto a unit direction and onto the perpendicular.
    #[inline]
    fn reach_along(&self, axis: DVec2) -> DVec2 {
        let (cos, sin) = (axis.dot(self.axis).abs(), axis.perp_dot(self.axis).abs());
        DVec2::new(cos * self.half.x + sin * self.half.y, sin * self.half.x + cos * self.half.y)
    }

    /// The smallest rectangle along its own axis that also holds `other`.
    #[must_use]
    pub fn union(&self, other: &Self) -> Self {
        let (middle, reach) = (self.local(other.centre), other.reach_along(self.axis));
        let (low, high) = ((middle - reach).min(-self.half), (middle + reach).max(self.half));
        Self { centre: self.at(low.midpoint(high)), axis: self.axis, half: (high - low) / 2.0 }
    }

    /// Its corners, anticlockwise from the front left.
    pub fn corners(&self) -> [DVec2; 4] {
        let signs = [[1.0, 1.0], [-1.0, 1.0], [-1.0, -1.0], [1.0, -1.0]];
        signs.map(|sign| self.at(self.half * DVec2::from(sign)))
    }

    /// Its axis-aligned bounding rectangle.
    #[inline]
    pub fn bounds(&self) -> Bounds {
        let reach = self.reach_along(DVec2::X);
        Bounds { min: self.centre - reach, max: self.centre + reach }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_diamond_misses_a_square_that_its_bounds_touch() {
        let square = Rectangle { centre: DVec2::ZERO, axis: DVec2::X, half: DVec2::ONE };
        let diamond =
            |at| Rectangle { centre: DVec2::splat(at), axis: DVec2::ONE.normalize(), ..square };
        // Along the diagonal the square reaches 1.41 m and the diamond 1 m.
        assert!(square.overlaps(&diamond(1.7)) && !square.overlaps(&diamond(1.72)));
        assert!(square.bounds().intersects(diamond(1.72).bounds()));
        assert_eq!(square.distance(DVec2::new(4.0, 5.0)), 5.0);
        assert_eq!(square.crossed_by(DVec2::new(-3.0, 0.0), DVec2::X, 0.5), Some([1.5, 4.5]));
        assert_eq!(square.crossed_by(DVec2::new(3.0, 0.0), DVec2::X, 0.5), None);
    }
}
