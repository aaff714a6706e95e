//! Thresholds: the portals of a corridor that lead onto a signalled crossing or a connector. A
//! walker may have to wait there.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Corridor;
use crate::surface::Portal;
use crate::{Control, Fixed, Surface, TriangleId};

/// A portal where a corridor enters a signalled crossing or a connector, and where a walker may
/// have to wait.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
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

/// The thresholds among `portals`, each with its index.
pub(super) fn find(
    surface: &Surface,
    portals: &[Portal],
    last: TriangleId,
) -> Arc<[(u16, Threshold)]> {
    let triangles = portals.iter().map(|portal| portal.triangle()).chain([last]);
    let controls = triangles.map(|id| surface.tile(id).control);
    let pairs = controls.clone().zip(controls.skip(1));
    let entries =
        (0..=u16::MAX).zip(portals).zip(pairs).filter_map(|((place, &portal), pair)| match pair {
            // Nobody stops on one crossing to wait for the next.
            (Some(Control::Lights(_)), Some(Control::Lights(_))) => None,
            (before, Some(control)) if before != Some(control) => {
                Some((place, Threshold { control, ends: surface.ends(portal) }))
            }
            _ => None,
        });
    let all: Vec<_> = entries.collect();
    // Most corridors have none, and the default needs no allocation.
    if all.is_empty() { Arc::default() } else { all.into() }
}

impl Corridor {
    /// The first threshold after the `passed` portals.
    #[inline]
    pub fn threshold(&self, passed: u16) -> Option<Threshold> {
        self.threshold_with_place(passed).map(|(_, threshold)| threshold)
    }

    #[inline]
    pub(super) fn threshold_with_place(&self, passed: u16) -> Option<(u16, Threshold)> {
        self.thresholds.iter().copied().find(|&(place, _)| place >= passed)
    }
}
