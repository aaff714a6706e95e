//! Straight lines over the surface, decided in exact arithmetic.

use super::{Portal, Spot, Surface, Triangle};
use crate::{Clearance, Fixed};

impl Surface {
    /// The spot reached by going straight from `from` to `to`; `None` if a wall is in the way.
    #[inline]
    pub fn advance(&self, from: Spot, to: Fixed) -> Option<Spot> {
        self.trace(from, to, |_| true)
    }

    /// Whether a body that `needs` a clearance can go straight from `from` to `to`. `may_enter` is
    /// asked about a spot of each triangle on the way.
    pub fn is_way_clear(
        &self,
        from: Spot,
        to: Fixed,
        needs: Clearance,
        may_enter: impl Fn(Spot) -> bool,
    ) -> bool {
        let is_open = |portal| {
            let entry = |it: Portal| Spot { at: self.ends(it)[0], triangle: it.triangle() };
            self.pass(portal, needs).map(entry).is_some_and(&may_enter)
        };
        self.trace(from, to, is_open).is_some()
    }

    /// Like [`advance`](Self::advance), but calls `cross` for each portal, and stops if it returns
    /// false.
    #[inline]
    pub(crate) fn trace(
        &self,
        from: Spot,
        to: Fixed,
        mut cross: impl FnMut(Portal) -> bool,
    ) -> Option<Spot> {
        let mut id = from.triangle;
        // A line meets no triangle twice. The bound only guards against a `from` outside its
        // triangle.
        for _ in 0..self.triangles.len() {
            let triangle = self.triangle(id);
            if triangle.contains(to) {
                return Some(Spot { at: to, triangle: id });
            }
            let (edge, beyond) = way_out(triangle, from.at, to)?;
            if !cross(Portal::new(id, edge)) {
                return None;
            }
            id = beyond.triangle();
        }
        None
    }
}

/// The edge by which a line leaves a triangle, and what is beyond; `None` at a wall.
fn way_out(triangle: &Triangle, from: Fixed, to: Fixed) -> Option<(usize, Portal)> {
    (0..3).find_map(|edge| {
        let [right, left] = triangle.ends(edge);
        let leaves =
            to.side(right, left) < 0 && right.side(from, to) <= 0 && left.side(from, to) >= 0;
        triangle.beyond(edge).filter(|_| leaves).map(|beyond| (edge, beyond))
    })
}
