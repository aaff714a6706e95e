//! The millimetre grid, on which predicates are exact.

use glam::DVec2;

const STEPS_PER_METRE: f64 = 1000.0;

/// The greatest absolute coordinate, in metres. Within it, and well beyond, a cross product of grid
/// points fits in 64 bits.
pub const MAX_COORDINATE: f64 = 100_000.0;

/// A point in whole millimetres, ordered by x and then y.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct GridPoint {
    /// Millimetres east.
    pub x: i32,
    /// Millimetres north.
    pub y: i32,
}

impl GridPoint {
    /// The grid point nearest to a point in metres.
    pub fn nearest(point: DVec2) -> Self {
        let steps = (point * STEPS_PER_METRE).round();
        Self { x: steps.x as i32, y: steps.y as i32 }
    }

    /// The same point in metres.
    pub fn metres(self) -> DVec2 {
        DVec2::new(self.x.into(), self.y.into()) / STEPS_PER_METRE
    }

    /// The vector from this point to `other`.
    pub(crate) fn to(self, other: Self) -> (i64, i64) {
        (i64::from(other.x) - i64::from(self.x), i64::from(other.y) - i64::from(self.y))
    }

    /// Twice the area of the triangle with `a` and `b`: positive if the three turn anticlockwise.
    pub(crate) fn orient(self, a: Self, b: Self) -> i64 {
        let ((ax, ay), (bx, by)) = (self.to(a), self.to(b));
        ax * by - ay * bx
    }

    /// Orders the directions to `a` and `b` anticlockwise, starting with east.
    pub(crate) fn compare_directions(self, a: Self, b: Self) -> std::cmp::Ordering {
        let southern = |p: Self| (p.y, p.x) < (self.y, self.x);
        southern(a).cmp(&southern(b)).then_with(|| 0.cmp(&self.orient(a, b)))
    }
}

/// Rounds a point to the nearest millimetre.
pub fn to_millimetre(point: DVec2) -> DVec2 {
    GridPoint::nearest(point).metres()
}
