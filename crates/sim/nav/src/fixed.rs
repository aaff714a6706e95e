//! Fixed-point positions. Their precision is the same all over a city, and side-of-wall tests on
//! them are exact.

use glam::{IVec2, Vec2};
use serde::{Deserialize, Serialize};

/// A position on a [`Surface`](crate::Surface), in tenths of a millimetre from its south-west
/// corner. The surface converts to and from the city's metres.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize,
)]
pub struct Fixed {
    /// Eastward.
    pub x: i32,
    /// Northward.
    pub y: i32,
}

impl Fixed {
    /// Units in a metre. The city's millimetre grid is held exactly.
    pub const PER_METRE: i32 = 10_000;

    /// The offset to `other`, in metres.
    #[inline]
    pub fn to(self, other: Fixed) -> Vec2 {
        IVec2::new(other.x - self.x, other.y - self.y).as_vec2() * (1.0 / Self::PER_METRE as f32)
    }

    /// The distance to `other`, in metres.
    #[inline]
    pub fn distance(self, other: Fixed) -> f32 {
        self.to(other).length()
    }

    /// This position moved by `offset` metres, to the nearest unit.
    #[inline]
    pub fn moved(self, offset: Vec2) -> Fixed {
        // `round` is a library call on baseline x86-64, and this runs for every walker in every
        // step.
        let nearest =
            |metres: f32| (metres * Self::PER_METRE as f32 + 0.5f32.copysign(metres)) as i32;
        Fixed { x: self.x + nearest(offset.x), y: self.y + nearest(offset.y) }
    }

    /// The point `share` of the way to `other`.
    #[inline]
    pub fn toward(self, other: Fixed, share: f32) -> Fixed {
        self.moved(self.to(other) * share)
    }

    /// Exactly twice the signed area of the triangle `a`, `b`, `self`: positive to the left of the
    /// line from `a` to `b`.
    #[inline]
    pub(crate) fn side(self, a: Fixed, b: Fixed) -> i64 {
        i64::from(b.x - a.x) * i64::from(self.y - a.y)
            - i64::from(b.y - a.y) * i64::from(self.x - a.x)
    }

    /// The offset to the nearest point of the segment from `a` to `b`.
    #[inline]
    pub(crate) fn to_segment(self, a: Fixed, b: Fixed) -> Vec2 {
        let (start, along) = (self.to(a), a.to(b));
        let share = -start.dot(along) / along.length_squared().max(f32::MIN_POSITIVE);
        start + along * share.clamp(0.0, 1.0)
    }
}
