//! The triangles of the surface, and the portals between them.

use glam::{Vec2, Vec4};
use serde::{Deserialize, Serialize};

use super::walls::away_from_segments;
use crate::{Fixed, GroundType};

/// One triangle of a [`Surface`](super::Surface).
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize,
)]
pub struct TriangleId(#[doc(hidden)] pub u32);

/// An edge of a triangle, seen from inside it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Portal(pub(crate) u32);

impl Portal {
    /// What lies beyond a wall.
    pub(super) const NONE: Portal = Portal(u32::MAX);

    #[inline]
    pub(crate) fn new(triangle: TriangleId, edge: usize) -> Self {
        Self(triangle.0 << 2 | edge as u32)
    }

    #[inline]
    pub(crate) fn triangle(self) -> TriangleId {
        TriangleId(self.0 >> 2)
    }

    /// Edge `k` runs from corner `k` to the next.
    #[inline]
    pub(crate) fn edge(self) -> usize {
        (self.0 & 3).min(2) as usize
    }
}

/// The corner or edge after `k`, counter-clockwise.
#[inline]
pub(crate) fn next(k: usize) -> usize {
    if k == 2 { 0 } else { k + 1 }
}

/// All that a step needs to know of the ground, in one cache line.
#[derive(Clone, Debug)]
#[repr(align(64))]
pub(crate) struct Triangle {
    /// Counter-clockwise.
    pub corners: [Fixed; 3],
    /// Each edge as the triangle beyond it sees it.
    pub(super) across: [Portal; 3],
    pub(super) heights: [f32; 3],
    /// The index of its first pack in the surface's walls.
    pub(super) first_wall_pack: u32,
    /// The number of its packs.
    pub(super) wall_packs: u16,
    /// Whether some of those walls may be on another level, because two levels join nearby.
    pub(super) near_joint: bool,
    /// The width of the way past each corner, as [`Triangle::room`] reads it.
    pub(super) room: [u8; 3],
    /// Bit `k` is set if crossing edge `k` takes one through a gap narrower than a body.
    pub(super) too_narrow: u8,
    pub ground_type: GroundType,
    pub tile: u32,
}

impl Triangle {
    /// Whether a rebuild has taken it out of the surface. Its id is then kept for a later triangle
    /// of the same tile.
    #[inline]
    pub(crate) fn is_removed(&self) -> bool {
        self.corners[0] == self.corners[1]
    }

    /// Shrinks it to a point that has no neighbours.
    pub(super) fn remove(&mut self) {
        (self.corners, self.across) = ([self.corners[0]; 3], [Portal::NONE; 3]);
    }

    /// The ends of an edge, right then left for someone leaving by it.
    #[inline]
    pub(crate) fn ends(&self, edge: usize) -> [Fixed; 2] {
        [self.corners[edge], self.corners[next(edge)]]
    }

    #[inline]
    pub(crate) fn beyond(&self, edge: usize) -> Option<Portal> {
        Some(self.across[edge]).filter(|&portal| portal != Portal::NONE)
    }

    #[inline]
    pub(crate) fn is_too_narrow(&self, edge: usize) -> bool {
        self.too_narrow >> edge & 1 == 1
    }

    /// What lies beyond an edge that a body fits through.
    #[inline]
    pub(crate) fn open(&self, edge: usize) -> Option<Portal> {
        self.beyond(edge).filter(|_| !self.is_too_narrow(edge))
    }

    /// A bit for each [open](Self::open) edge that comes within `reach` metres of `at`.
    #[inline]
    pub(crate) fn open_edges_within(&self, at: Fixed, reach: f32) -> u32 {
        let [a, b, c] = self.corners;
        let lanes = |[p, q, r]: [Vec2; 3]| [0, 1].map(|k| Vec4::new(p[k], q[k], r[k], p[k]));
        let [x, y] = away_from_segments(
            lanes([a.to(at), b.to(at), c.to(at)]),
            lanes([a.to(b), b.to(c), c.to(a)]),
        );
        let open = (0..3).map(|edge| u32::from(self.open(edge).is_some()) << edge).sum::<u32>();
        (x * x + y * y).cmple(Vec4::splat(reach * reach)).bitmask() & open
    }

    #[inline(always)]
    pub(crate) fn contains(&self, at: Fixed) -> bool {
        self.facet().contains(at)
    }

    pub(crate) fn centre(&self) -> Fixed {
        let [a, b, c] = self.corners;
        a.moved((a.to(b) + a.to(c)) / 3.0)
    }

    /// The triangle's nearest point to `at`.
    pub(crate) fn nearest(&self, at: Fixed) -> Fixed {
        if self.contains(at) {
            return at;
        }
        let to_edges = (0..3).map(|k| at.to_segment(self.corners[k], self.corners[next(k)]));
        let shortest = to_edges.min_by(|a, b| a.length_squared().total_cmp(&b.length_squared()));
        at.moved(shortest.unwrap_or_default())
    }

    /// Moves a point that rounding may have put just outside the triangle to a nearby one inside
    /// it.
    pub(crate) fn clamp_inside(&self, at: Fixed) -> Fixed {
        let centre = self.centre();
        let tries = [0.0, 1e-4, 1e-3, 1e-2, 0.1, 1.0].map(|share| at.toward(centre, share));
        tries.into_iter().find(|&point| self.contains(point)).unwrap_or(self.corners[0])
    }
}
