//! Thresholds: the portals of a corridor that lead onto a signalled crossing or a connector. A
//! walker may have to wait there.

use super::Corridor;
use crate::surface::Portal;
use crate::{Control, Fixed, Surface};

/// A portal where a corridor enters a signalled crossing or a connector, and where a walker may
/// have to wait.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Threshold {
    /// What controls the ground beyond.
    pub control: Control,
    /// Its ends, right then left.
    pub ends: [Fixed; 2],
}

impl Threshold {
    /// The offset from `at` to its nearest point, in metres.
    pub fn offset_from(&self, at: Fixed) -> glam::Vec2 {
        at.to_segment(self.ends[0], self.ends[1])
    }

    /// The unit normal that points onto the controlled ground.
    pub fn inward(&self) -> glam::Vec2 {
        self.ends[1].to(self.ends[0]).normalize_or_zero().perp()
    }
}

/// The indices of the thresholds among `portals`.
pub(super) fn find(surface: &Surface, portals: &[Portal], last: crate::TriangleId) -> Box<[u16]> {
    let triangles = portals.iter().map(|portal| portal.triangle()).chain([last]);
    let controls = triangles.map(|id| surface.tile(id).control);
    let pairs = controls.clone().zip(controls.skip(1));
    let entries = (0..=u16::MAX).zip(pairs).filter(|(_, pair)| match pair {
        // Nobody stops on one crossing to wait for the next.
        (_, None) | (Some(Control::Lights(_)), Some(Control::Lights(_))) => false,
        (before, after) => before != after,
    });
    entries.map(|(place, _)| place).collect()
}

impl Corridor {
    /// The first threshold after the `passed` portals.
    #[inline]
    pub fn threshold(&self, surface: &Surface, passed: u16) -> Option<Threshold> {
        let place = self.thresholds.iter().find(|&&place| place >= passed)?;
        let portal = self.portals[usize::from(*place)];
        let control = surface.tile(surface.twin(portal)?.triangle()).control?;
        Some(Threshold { control, ends: surface.ends(portal) })
    }
}
