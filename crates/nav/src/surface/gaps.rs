//! How wide the surface is: the room beside each corner, and the gaps that no body fits through.

use glam::Vec2;
use rayon::prelude::*;

use super::walls::WallSearch;
use super::{Portal, Spot, Surface, Triangle, TriangleId, next};
use crate::Fixed;

/// [`Triangle::room`] counts in fine steps up to a width, and in coarse ones beyond; in metres.
pub(super) const FINE_STEP: f32 = 0.0125;
pub(super) const FINE_STEPS: u8 = 240;
pub(super) const COARSE_STEP: f32 = 1.0;

fn room_in_steps(metres: f32) -> u8 {
    let beyond = metres - f32::from(FINE_STEPS) * FINE_STEP;
    ((metres / FINE_STEP) as u8).min(FINE_STEPS).saturating_add((beyond / COARSE_STEP) as u8)
}

impl Triangle {
    /// The width of the way past a corner, in metres, up to 18.
    #[inline]
    pub(crate) fn room(&self, corner: usize) -> f32 {
        let steps = self.room[corner];
        f32::from(steps.min(FINE_STEPS)) * FINE_STEP
            + f32::from(steps.saturating_sub(FINE_STEPS)) * COARSE_STEP
    }
}

impl Surface {
    pub(super) fn measure_room(&mut self) {
        let ids = (0..self.triangles.len() as u32).into_par_iter().map(TriangleId);
        let rooms: Vec<[u8; 3]> =
            ids.map(|id| [0, 1, 2].map(|k| room_in_steps(self.room_beside(id, k)))).collect();
        for (triangle, room) in self.triangles.iter_mut().zip(rooms) {
            triangle.room = room;
        }
    }

    /// The shortest way from a corner across the ground that it stands on to the far side.
    fn room_beside(&self, id: TriangleId, corner: usize) -> f32 {
        let vertex = self.triangle(id).corners[corner];
        let mut room = f32::INFINITY;
        self.turn_about(
            id,
            corner,
            |triangle, edge| self.past_kerbs(triangle, edge),
            |triangle, k| {
                for edge in [k, next(next(k))] {
                    if self.past_kerbs(triangle, edge).is_some() {
                        let [a, b] = triangle.ends(edge);
                        room = room.min(a.distance(b));
                    }
                }
                if self.past_kerbs(triangle, next(k)).is_none() {
                    let [a, b] = triangle.ends(next(k));
                    let across = vertex.to_segment(a, b);
                    // Otherwise the nearest point is an end, and the way to it has been measured or is a wall.
                    if across.length() < 0.999 * vertex.distance(a).min(vertex.distance(b)) {
                        room = room.min(across.length());
                    }
                }
            },
        );
        room
    }

    /// What lies beyond an edge that is neither a wall nor a kerb.
    fn past_kerbs(&self, triangle: &Triangle, edge: usize) -> Option<Portal> {
        let alike = |portal: &Portal| {
            !self.triangle(portal.triangle()).footing.contrasts_with(triangle.footing)
        };
        triangle.beyond(edge).filter(alike)
    }

    /// Visits the triangles round a corner, both ways, as far as `cross` lets it. Says whether it
    /// went all the way round.
    fn turn_about(
        &self,
        id: TriangleId,
        corner: usize,
        cross: impl Fn(&Triangle, usize) -> Option<Portal>,
        mut visit: impl FnMut(&Triangle, usize),
    ) -> bool {
        visit(self.triangle(id), corner);
        for clockwise in [true, false] {
            let (mut triangle, mut k) = (self.triangle(id), corner);
            while let Some(entry) = cross(triangle, if clockwise { k } else { next(next(k)) }) {
                if entry.triangle() == id {
                    return true;
                }
                triangle = self.triangle(entry.triangle());
                k = if clockwise { next(entry.edge()) } else { entry.edge() };
                visit(triangle, k);
            }
        }
        false
    }

    /// `spot` or, if a crowd has pushed someone into a gap there that no route leads through, a spot
    /// close by from which `other` can be reached.
    pub fn out_of_gap(&self, spot: Spot, other: Spot) -> Spot {
        /// A gap has no more triangles than this.
        const PATIENCE: usize = 32;
        let (mut reached, mut next) = (vec![spot.triangle], 0);
        while self.island(spot) != self.island(other) && next < reached.len().min(PATIENCE) {
            let (id, triangle) = (reached[next], self.triangle(reached[next]));
            let middle = Spot { at: triangle.settle(triangle.centre()), triangle: id };
            if self.island(middle) == self.island(other) {
                return middle;
            }
            for beyond in (0..3).filter_map(|edge| triangle.beyond(edge)).map(Portal::triangle) {
                if !reached.contains(&beyond) {
                    reached.push(beyond);
                }
            }
            next += 1;
        }
        spot
    }

    pub(super) fn mark_jutting(&mut self) {
        /// The ground goes at least this many radians round a corner that juts out.
        const JUTTING: f32 = 1.15 * std::f32::consts::PI;
        let juts = |id: TriangleId, corner: usize| {
            let mut angle = 0.0;
            let is_inland = self.turn_about(id, corner, Triangle::beyond, |triangle, k| {
                let [first, last] = triangle.ends(next(k)).map(|end| triangle.corners[k].to(end));
                angle += first.angle_to(last);
            });
            !is_inland && angle > JUTTING
        };
        let bits = |id: TriangleId| {
            let roomy =
                (0..3).filter(|&corner| self.triangle(id).room(corner) > crate::route::UNSWEPT);
            roomy.map(|corner| u8::from(juts(id, corner)) << corner).sum()
        };
        let ids = (0..self.triangles.len() as u32).into_par_iter().map(TriangleId);
        self.jutting = ids.map(bits).collect();
    }

    /// The metres from `at` to the nearer of the walls that meet at a corner; zero unless they
    /// jut out there.
    #[inline]
    pub(crate) fn distance_to_walls_at(&self, id: TriangleId, corner: usize, at: Fixed) -> f32 {
        if self.jutting[id.0 as usize] >> corner & 1 == 0 {
            return 0.0;
        }
        let mut nearest = None::<f32>;
        self.turn_about(id, corner, Triangle::beyond, |triangle, k| {
            for edge in
                [k, next(next(k))].into_iter().filter(|&edge| triangle.beyond(edge).is_none())
            {
                let [a, b] = triangle.ends(edge);
                let distance = at.to_segment(a, b).length();
                nearest = Some(nearest.map_or(distance, |known| known.min(distance)));
            }
        });
        nearest.unwrap_or(0.0)
    }

    /// Whether a wall ends or turns at this corner.
    pub(crate) fn is_on_wall(&self, id: TriangleId, corner: usize) -> bool {
        !self.turn_about(id, corner, Triangle::beyond, |_, _| {})
    }

    /// Marks the portals that lead between two walls less than `width` metres apart.
    pub(super) fn close_gaps(&mut self, width: f32) {
        if width <= 0.0 {
            return;
        }
        let ids = (0..self.triangles.len() as u32).into_par_iter().map(TriangleId);
        let found = ids.map_init(WallSearch::default, |search, id| {
            let walls = search.around(self, id, width);
            let mut closed = self.gaps_from(id, width, walls);
            closed.extend(self.hugging(id, width / 2.0, walls));
            closed
        });
        let closed: Vec<Portal> = found.flatten_iter().collect();
        for portal in closed {
            for side in [Some(portal), self.twin(portal)].into_iter().flatten() {
                self.triangles[side.triangle().0 as usize].too_narrow |= 1 << side.edge();
            }
        }
    }

    /// The portals of a triangle that lie so close along a wall that a body's centre never gets there.
    fn hugging(
        &self,
        id: TriangleId,
        radius: f32,
        walls: &[[Fixed; 2]],
    ) -> impl Iterator<Item = Portal> {
        let triangle = self.triangle(id);
        let hugs = move |&edge: &usize| {
            let by = |&[from, to]: &[Fixed; 2]| {
                triangle.ends(edge).iter().all(|end| end.to_segment(from, to).length() < radius)
            };
            triangle.beyond(edge).is_some() && !triangle.near_joint && walls.iter().any(by)
        };
        (0..3).filter(hugs).map(move |edge| Portal::new(id, edge))
    }

    /// The narrowest place between two walls has a corner at one end. This finds those that start
    /// into one triangle, and returns portals that together bar the way across them.
    fn gaps_from(&self, id: TriangleId, width: f32, walls: &[[Fixed; 2]]) -> Vec<Portal> {
        /// The gap is traced to this share of its length, which stops short of the far wall.
        const SHORT_OF_WALL: f32 = 0.98;
        let triangle = self.triangle(id);
        let mut closed = Vec::new();
        for k in 0..3 {
            let (vertex, [a, b]) = (triangle.corners[k], triangle.ends(next(k)));
            if vertex.to_segment(a, b).length() >= width || !self.is_on_wall(id, k) {
                continue;
            }
            let sides = [(k, a), (next(next(k)), b)];
            for (edge, end) in sides {
                let far = if end == a { next(k) } else { edge };
                if vertex.distance(end) < width && self.is_on_wall(id, far) {
                    closed.push(Portal::new(id, edge));
                }
            }
            for &[from, to] in walls {
                let gap: Vec2 = vertex.to_segment(from, to);
                let starts_here = vertex.to(a).normalize().perp_dot(gap) > 1e-3
                    && gap.perp_dot(vertex.to(b).normalize()) > 1e-3;
                let start = Spot { at: vertex, triangle: id };
                if !starts_here
                    || gap.length() >= width
                    || (triangle.near_joint && !self.stops(start, gap))
                {
                    continue;
                }
                let mut crossed = Vec::new();
                let note = |portal| {
                    crossed.push(portal);
                    true
                };
                if self
                    .trace(
                        Spot { at: vertex, triangle: id },
                        vertex.moved(gap * SHORT_OF_WALL),
                        note,
                    )
                    .is_some()
                {
                    closed.append(&mut crossed);
                    // With its far edge shut, one more edge stops all passage through this triangle.
                    if sides.iter().all(|&(edge, _)| triangle.beyond(edge).is_some()) {
                        let shorter = usize::from(vertex.distance(b) < vertex.distance(a));
                        closed.push(Portal::new(id, sides[shorter].0));
                    }
                }
            }
        }
        closed
    }
}
