//! A triangle's shape in space, alone and in columns.
//!
//! The formulas have no branches, so the compiler turns a loop over the columns into vector code.

use glam::Vec2;

use super::{NearWalls, Spot, Surface, Triangle};
use crate::Fixed;

/// The corners of a triangle, counter-clockwise, and their heights in metres.
#[derive(Clone, Copy)]
pub struct Facet {
    corners: [Fixed; 3],
    heights: [f32; 3],
}

impl Triangle {
    #[inline(always)]
    pub(super) fn facet(&self) -> Facet {
        Facet { corners: self.corners, heights: self.heights }
    }
}

impl Facet {
    /// Whether a point is inside it or on its outline.
    #[inline(always)]
    pub fn contains(self, at: Fixed) -> bool {
        let [a, b, c] = self.corners;
        (at.side(a, b) | at.side(b, c) | at.side(c, a)) >= 0
    }

    /// The height at a point, in metres.
    #[inline(always)]
    pub fn height(self, at: Fixed) -> f32 {
        let Self { corners: [a, b, c], heights: [za, zb, zc] } = self;
        let whole = (c.side(a, b) as f32).max(1.0);
        let share = |from, to| (at.side(from, to) as f32 / whole).clamp(0.0, 1.0);
        za + (zb - za) * share(c, a) + (zc - za) * share(a, b)
    }

    /// How many metres it rises for each one along the unit vector `heading`.
    #[inline(always)]
    pub fn grade(self, heading: Vec2) -> f32 {
        let Self { corners: [a, b, c], heights: [za, zb, zc] } = self;
        let (first, second) = (a.to(b), a.to(c));
        ((zb - za) * heading.perp_dot(second) + (zc - za) * first.perp_dot(heading))
            / first.perp_dot(second).max(f32::MIN_POSITIVE)
    }

    /// Whether a point is surely out of reach of all three edges, and so of every wall.
    #[inline(always)]
    pub(super) fn is_well_inside(self, at: Fixed) -> bool {
        let [a, b, c] = self.corners;
        // The sum of an edge's two components is cheaper than its length, and no less.
        let is_far = |from: Fixed, to: Fixed| {
            let edge = from.to(to);
            edge.perp_dot(from.to(at)) > NearWalls::REACH * edge.abs().element_sum()
        };
        is_far(a, b) & is_far(b, c) & is_far(c, a)
    }
}

/// Some spots and the facets under them, with a column for each coordinate.
#[repr(C, align(64))]
pub struct Facets<const N: usize> {
    /// Of the three corners, and then of the spot.
    x: [[i32; N]; 4],
    y: [[i32; N]; 4],
    heights: [[f32; N]; 3],
}

impl<const N: usize> Default for Facets<N> {
    fn default() -> Self {
        Self { x: [[0; N]; 4], y: [[0; N]; 4], heights: [[0.0; N]; 3] }
    }
}

impl<const N: usize> Facets<N> {
    /// Stores a spot and its facet as the `n`th.
    #[inline(always)]
    pub fn set(&mut self, n: usize, surface: &Surface, spot: Spot) {
        let Facet { corners: [a, b, c], heights } = surface.triangle(spot.triangle).facet();
        for (k, point) in [a, b, c, spot.at].into_iter().enumerate() {
            (self.x[k][n], self.y[k][n]) = (point.x, point.y);
        }
        (0..3).for_each(|k| self.heights[k][n] = heights[k]);
    }

    /// The `n`th facet.
    #[inline(always)]
    pub fn get(&self, n: usize) -> Facet {
        let corners = [self.point(0, n), self.point(1, n), self.point(2, n)];
        Facet { corners, heights: [self.heights[0][n], self.heights[1][n], self.heights[2][n]] }
    }

    /// The position of the `n`th spot.
    #[inline(always)]
    pub(super) fn at(&self, n: usize) -> Fixed {
        self.point(3, n)
    }

    #[inline(always)]
    pub(super) fn point(&self, k: usize, n: usize) -> Fixed {
        Fixed { x: self.x[k][n], y: self.y[k][n] }
    }
}
