//! Body sizes, and the clearance that a body needs from walls and in gaps.

/// The radius of an adult's body, in metres: half the distance at which two touch.
pub const USUAL_RADIUS: f32 = 0.17;

/// How close the centre of a body of the usual radius comes to a wall, in metres. It is less than
/// the radius, because people turn their shoulders.
pub const WALL_CLEARANCE: f32 = 0.12;

/// Bodies up to this radius in metres are those of people on foot with nothing to push or carry.
pub const LARGEST_ON_FOOT: f32 = 0.195;

/// How close the centre of a body comes to a wall, in metres. A person on foot gets a little closer
/// than their `radius`. That allowance shrinks for larger bodies, and a wheelchair has none.
#[inline]
pub fn wall_clearance(radius: f32) -> f32 {
    radius - (USUAL_RADIUS - WALL_CLEARANCE - (radius - LARGEST_ON_FOOT).max(0.0)).max(0.0)
}

/// The width of a gap between walls, or the width that a body needs, in whole centimetres.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Clearance(u8);

impl Clearance {
    /// The clearance that people on foot need: any gap that the surface has not shut to everyone.
    pub const ANY: Self = Self(0);

    /// Room for the widest body, which is 0.8 m across. Wider gaps all count as this.
    pub const AMPLE: Self = Self(82);

    /// The clearance of a gap that is `width` metres wide.
    pub fn of_gap(width: f32) -> Self {
        // The added tenth of a millimetre keeps rounding from taking a centimetre off.
        Self((width * 100.0 + 0.01) as u8).min(Self::AMPLE)
    }

    /// The clearance that a body with a `radius` in metres needs.
    #[inline]
    pub fn for_body(radius: f32) -> Self {
        /// Spare width, in metres. Without it, a body would have to aim at a gap exactly.
        const PLAY: f32 = 0.02;
        if radius > LARGEST_ON_FOOT { Self::of_gap(2.0 * radius + PLAY) } else { Self::ANY }
    }

    /// The width in metres.
    pub fn metres(self) -> f32 {
        f32::from(self.0) / 100.0
    }
}
