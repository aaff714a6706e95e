//! How wide the surface is: the room beside each corner, and the gaps between walls.

use glam::Vec2;
use rayon::prelude::*;

use super::walls::WallSearch;
use super::{Portal, Spot, Surface, Triangle, TriangleId, next};
use crate::{Clearance, Fixed, GroundType};

/// The resolution of [`Triangle::room`] for small widths, in metres.
pub(super) const FINE_STEP: f32 = 0.0125;
/// The number of fine steps, which reach to 3 m.
pub(super) const FINE_STEPS: u8 = 240;
/// The resolution beyond the fine steps, in metres.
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
    pub(super) fn measure_room(&mut self, ids: &[TriangleId]) {
        let rooms_of = |&id: &TriangleId| [0, 1, 2].map(|k| room_in_steps(self.room_beside(id, k)));
        let rooms: Vec<[u8; 3]> = ids.par_iter().map(rooms_of).collect();
        for (id, room) in ids.iter().zip(rooms) {
            self.triangles[id.0 as usize].room = room;
        }
    }

    /// The distance from a corner to the nearest wall or kerb opposite it, in metres.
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
            !self.triangle(portal.triangle()).ground_type.contrasts_with(triangle.ground_type)
        };
        triangle.beyond(edge).filter(alike)
    }

    /// Visits the triangles round a corner in both directions, as far as `cross` allows. Returns
    /// whether it went all the way round.
    pub(super) fn turn_about(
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

    /// Returns `spot`, unless it lies in a gap that no route leads through, where a crowd can push
    /// a walker. In that case returns a nearby spot from which `other` can be reached.
    pub fn out_of_gap(&self, spot: Spot, other: Spot) -> Spot {
        /// A gap has no more triangles than this.
        const MAX_TRIANGLES: usize = 32;
        let (mut reached, mut next) = (vec![spot.triangle], 0);
        while self.island(spot) != self.island(other) && next < reached.len().min(MAX_TRIANGLES) {
            let (id, triangle) = (reached[next], self.triangle(reached[next]));
            let middle = Spot { at: triangle.clamp_inside(triangle.centre()), triangle: id };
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

    /// Whether a wall ends or turns at this corner.
    pub(crate) fn is_on_wall(&self, id: TriangleId, corner: usize) -> bool {
        !self.turn_about(id, corner, Triangle::beyond, |_, _| {})
    }

    /// The far side of a portal, if a body that `needs` a clearance fits through.
    #[inline]
    pub(crate) fn pass(&self, portal: Portal, needs: Clearance) -> Option<Portal> {
        let beyond = self.triangle(portal.triangle()).open(portal.edge());
        beyond.filter(|_| needs == Clearance::ANY || self.clearance(portal) >= needs)
    }

    /// The width of the gap that crossing a portal leads through.
    #[inline]
    pub(crate) fn clearance(&self, portal: Portal) -> Clearance {
        self.gaps[portal.triangle().0 as usize][portal.edge()]
    }

    /// A gap may run through the middle of a triangle, whose edges then all count as narrow. If a
    /// body that `needs` a clearance stands in such a triangle, this is the edge on its own side of
    /// the gap, by which it can still come and go.
    pub(crate) fn edge_beside_gap(&self, spot: Spot, needs: Clearance) -> Option<Portal> {
        let portals = [0, 1, 2].map(|edge| Portal::new(spot.triangle, edge));
        if needs == Clearance::ANY || portals.iter().any(|&it| self.pass(it, needs).is_some()) {
            return None;
        }
        let distance = |&portal: &Portal| {
            let [a, b] = self.ends(portal);
            spot.at.to_segment(a, b).length().to_bits()
        };
        let is_long_enough = |&portal: &Portal| {
            let [a, b] = self.ends(portal);
            Clearance::of_gap(a.distance(b)) >= needs
        };
        let crossable = portals.into_iter().filter(|&it| self.twin(it).is_some());
        crossable.min_by_key(distance).filter(is_long_enough)
    }

    /// `spot`, or a spot just beyond its [`edge_beside_gap`](Self::edge_beside_gap).
    pub(crate) fn beside_gap(&self, spot: Spot, needs: Clearance) -> Spot {
        let beyond = self.edge_beside_gap(spot, needs).and_then(|edge| self.twin(edge));
        beyond.map_or(spot, |portal| self.spot_on(portal, 0.5))
    }

    /// The widest gap that is measured, in metres.
    pub(super) fn widest_gap(&self) -> f32 {
        self.narrowest_gap.max(Clearance::AMPLE.metres())
    }

    /// Records the clearance of the portals of the target triangles, and shuts those that lead
    /// through too narrow a gap. `sources` must hold the targets, and every triangle within
    /// [`widest_gap`](Self::widest_gap) of one.
    pub(super) fn measure_gaps(
        &mut self,
        sources: &[TriangleId],
        is_target: impl Fn(TriangleId) -> bool,
    ) {
        let (least, widest) = (self.narrowest_gap, self.widest_gap());
        let found = sources.par_iter().map_init(WallSearch::default, |search, &id| {
            let walls = search.around(self, id, widest);
            let mut gaps = self.gaps_from(id, widest, walls);
            gaps.extend(self.hugging(id, widest, walls));
            gaps.extend(self.beside_steps(id, widest));
            gaps
        });
        let gaps: Vec<Gap> = found.flatten_iter().collect();
        for index in sources.iter().filter(|&&id| is_target(id)).map(|id| id.0 as usize) {
            (self.gaps[index], self.triangles[index].too_narrow) = ([Clearance::AMPLE; 3], 0);
        }
        for Gap { portal, width, is_needed } in gaps {
            let sides = [Some(portal), self.twin(portal)].into_iter().flatten();
            for side in sides.filter(|side| is_target(side.triangle())) {
                let index = side.triangle().0 as usize;
                let known = &mut self.gaps[index][side.edge()];
                *known = Clearance::of_gap(width).min(*known);
                self.triangles[index].too_narrow |=
                    u8::from(is_needed && width < least) << side.edge();
            }
        }
    }

    /// The portals of a triangle that lie so close along a wall that the centre of a body under
    /// `widest` metres across may not get there.
    fn hugging(
        &self,
        id: TriangleId,
        widest: f32,
        walls: &[[Fixed; 2]],
    ) -> impl Iterator<Item = Gap> {
        let triangle = self.triangle(id);
        let gap = move |edge: usize| {
            let farthest_from = |&[from, to]: &[Fixed; 2]| {
                let [a, b] = triangle.ends(edge).map(|end| end.to_segment(from, to).length());
                a.max(b)
            };
            let width = 2.0 * walls.iter().map(farthest_from).fold(f32::MAX, f32::min);
            (width < widest).then(|| Gap::new(Portal::new(id, edge), width))
        };
        (0..3)
            .filter(|&edge| triangle.beyond(edge).is_some() && !triangle.near_joint)
            .filter_map(gap)
    }

    /// The portals of a triangle, under `widest` metres long, that lie between steps and a wall. Anyone
    /// on foot can go by the steps, but a wide body has to fit beside them.
    fn beside_steps(&self, id: TriangleId, widest: f32) -> impl Iterator<Item = Gap> {
        let triangle = self.triangle(id);
        let touches_steps = move |corner: usize| {
            let mut touches = false;
            self.turn_about(id, corner, Triangle::beyond, |it, _| {
                touches |= it.ground_type == GroundType::Steps
            });
            touches
        };
        (0..3).filter_map(move |edge| {
            let ([a, b], beyond) = (triangle.ends(edge), triangle.beyond(edge)?);
            let is_between = a.distance(b) < widest
                && [triangle, self.triangle(beyond.triangle())]
                    .iter()
                    .all(|it| it.ground_type != GroundType::Steps)
                && touches_steps(edge)
                && self.is_on_wall(id, next(edge));
            let portal = Portal::new(id, edge);
            is_between.then_some(Gap { portal, width: a.distance(b), is_needed: false })
        })
    }

    /// The portals that lead through gaps under `widest` metres which start at a corner of this
    /// triangle. The narrowest place between two walls always has a corner at one end.
    fn gaps_from(&self, id: TriangleId, widest: f32, walls: &[[Fixed; 2]]) -> Vec<Gap> {
        /// The gap is traced to this share of its length, which stops short of the far wall.
        const SHORT_OF_WALL: f32 = 0.98;
        let triangle = self.triangle(id);
        let mut gaps = Vec::new();
        for k in 0..3 {
            let (vertex, [a, b]) = (triangle.corners[k], triangle.ends(next(k)));
            if vertex.to_segment(a, b).length() >= widest || !self.is_on_wall(id, k) {
                continue;
            }
            let sides = [(k, a), (next(next(k)), b)];
            for (edge, end) in sides {
                let far = if end == a { next(k) } else { edge };
                if vertex.distance(end) < widest && self.is_on_wall(id, far) {
                    gaps.push(Gap::new(Portal::new(id, edge), vertex.distance(end)));
                }
            }
            for &[from, to] in walls {
                let across: Vec2 = vertex.to_segment(from, to);
                let starts_here = vertex.to(a).normalize().perp_dot(across) > 1e-3
                    && across.perp_dot(vertex.to(b).normalize()) > 1e-3;
                let (start, width) = (Spot { at: vertex, triangle: id }, across.length());
                if !starts_here
                    || width >= widest
                    || is_round_corner(walls, vertex, [from, to], 2.0 * width)
                    || (triangle.near_joint && !self.is_blocked(start, across))
                {
                    continue;
                }
                let mut crossed = Vec::new();
                let note = |portal| {
                    crossed.push(Gap::new(portal, width));
                    true
                };
                if self.trace(start, vertex.moved(across * SHORT_OF_WALL), note).is_some() {
                    gaps.append(&mut crossed);
                    if sides.iter().all(|&(edge, _)| triangle.beyond(edge).is_some()) {
                        // With its far edge shut, one more edge stops all passage through this triangle.
                        let shorter = usize::from(vertex.distance(b) < vertex.distance(a));
                        gaps.extend([0, 1].map(|side| Gap {
                            portal: Portal::new(id, sides[side].0),
                            width,
                            is_needed: side == shorter,
                        }));
                    }
                }
            }
        }
        gaps
    }
}

/// Whether walls of at most `reach` metres in all join a vertex to another wall. The gap between the
/// two then leads only into that corner, and a portal that ends in the corner must stay open.
fn is_round_corner(walls: &[[Fixed; 2]], vertex: Fixed, other: [Fixed; 2], reach: f32) -> bool {
    [(0, 1), (1, 0)].into_iter().any(|(near, far)| {
        let step = |&(at, length): &(Fixed, f32)| {
            let wall = walls.iter().find(|wall| wall[near] == at)?;
            Some((wall[far], length + at.distance(wall[far]))).filter(|it| it.1 <= reach)
        };
        std::iter::successors(Some((vertex, 0.0)), step).any(|(at, _)| at == other[near])
    })
}

/// A portal that leads through a gap between two walls.
struct Gap {
    portal: Portal,
    /// In metres.
    width: f32,
    /// Whether the portal has to be shut in order to bar the gap to people on foot.
    is_needed: bool,
}

impl Gap {
    fn new(portal: Portal, width: f32) -> Self {
        Self { portal, width, is_needed: true }
    }
}
