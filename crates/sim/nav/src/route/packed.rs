//! Lays the next part of a corridor out as `shaders/funnel.wgsl` reads it.

use super::Corridor;
use super::along::FARTHEST_AIM;
use super::corridor::{SINGLE_FILE_LENGTH, SINGLE_FILE_WIDTH};
use super::funnel::{FREE_SPREAD, SHARPEST_TURN};
use crate::packed::{PackedSurface, Quad, declare, pair};
use crate::{LARGEST_ON_FOOT, USUAL_RADIUS, WALL_CLEARANCE};

/// The number of quads before the portals.
const HEAD: usize = 3;
/// The number of quads that hold portals, four in each.
const PORTAL_QUADS: usize = 12;

pub(crate) fn declare_constants(packed: &mut PackedSurface) {
    declare!(packed, WALL_CLEARANCE, USUAL_RADIUS, LARGEST_ON_FOOT, FREE_SPREAD, SHARPEST_TURN);
    declare!(packed, SINGLE_FILE_WIDTH, SINGLE_FILE_LENGTH, FARTHEST_AIM);
}

impl Corridor {
    /// How many quads it is packed into.
    #[doc(hidden)]
    pub const QUADS: usize = HEAD + PORTAL_QUADS;

    /// Packs for a shader the corridor's end, its next threshold, and its portals from just before
    /// `passed` on.
    #[doc(hidden)]
    pub fn packed(&self, passed: u16) -> [Quad; Self::QUADS] {
        /// How many passed portals are included. The host steers a walker who is pushed back
        /// farther.
        const BEHIND: u16 = 2;
        let first = passed.saturating_sub(BEHIND);
        let mut quads = [[0; 4]; Self::QUADS];
        let words = quads[HEAD..].as_flattened_mut();
        let last = usize::from(first) + self.ahead(first).len().min(words.len());
        words.iter_mut().zip(self.ahead(first)).for_each(|(word, portal)| *word = portal.0);

        let threshold = self.threshold_with_place(passed);
        let at = self.end.at;
        quads[0] = [at.x.cast_unsigned(), at.y.cast_unsigned(), self.end.triangle.0, 0];
        quads[1] = [
            first.into(),
            last as u32,
            self.portals.len() as u32,
            threshold.map_or(u32::MAX, |(place, _)| place.into()),
        ];
        quads[2] = threshold.map_or([0; 4], |(_, it)| pair(it.ends));
        quads
    }
}
