//! Doors and other narrow places, found from the walls alone.
//!
//! An opening is a line from a corner that juts out to another wall, such that no wall enters the
//! circle which has the line as its diameter. The way is then wider, or no narrower, on both sides.

use glam::{IVec2, Vec2};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Portal, Spot, Surface, Triangle, TriangleId, next};
use crate::{Fixed, GroundChange, GroundType, Navigation};

/// A place where the way narrows between two walls.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Opening {
    /// Its ends, on the two walls.
    pub ends: [Fixed; 2],
    /// Its middle.
    pub spot: Spot,
    /// Whether it is the narrowest opening that starts at its corner. A line from a door's jamb
    /// across the room is not.
    pub is_narrowest: bool,
}

impl Opening {
    /// The widest opening that is looked for, in metres.
    pub const WIDEST: f32 = 20.0;

    /// The clear width, in metres.
    pub fn width(&self) -> f32 {
        self.ends[0].distance(self.ends[1])
    }

    /// Whether it is so close to a change that the change may have made, moved or shut it.
    pub fn is_near(&self, change: &GroundChange) -> bool {
        change.overlaps(super::grown([self.spot.at; 2], Self::WIDEST))
    }

    /// Whether a straight step from one position to another goes through it, seen from above.
    #[inline]
    pub fn is_crossed(&self, from: Fixed, to: Fixed) -> bool {
        let [a, b] = self.ends;
        (from.side(a, b) > 0) != (to.side(a, b) > 0)
            && (a.side(from, to) > 0) != (b.side(from, to) > 0)
    }

    /// Whether the two are one opening, as are the lines across both faces of a doorway.
    fn is_one_with(&self, other: &Self) -> bool {
        /// The cosine of the widest angle between two openings that count as one.
        const PARALLEL: f32 = 0.9;
        /// The thickest wall that a doorway goes through, in metres.
        const DEEPEST: f32 = 1.05;
        let [axis, other_axis] = [self, other].map(|it| it.ends[0].to(it.ends[1]).normalize());
        let offset = self.spot.at.to(other.spot.at);
        axis.dot(other_axis).abs() > PARALLEL
            && offset.dot(axis).abs() < self.width() / 2.0
            && offset.perp_dot(axis).abs() < DEEPEST
    }
}

impl Surface {
    /// Every opening that a person fits through, the narrowest first. Those at the ends of stairs,
    /// gates and lifts are left out.
    pub fn openings(&self) -> Vec<Opening> {
        self.openings_among(self.triangle_ids().collect())
    }

    /// The openings that a change [may have altered](Opening::is_near).
    pub fn openings_near(&self, change: &GroundChange) -> Vec<Opening> {
        let mut found =
            self.openings_among(self.triangles_in_any(&change.boxes, 2.0 * Opening::WIDEST));
        found.retain(|opening| opening.is_near(change));
        found
    }

    /// The openings that start at a corner of one of the triangles `ids`.
    fn openings_among(&self, ids: Vec<TriangleId>) -> Vec<Opening> {
        /// The cell size of the grid that finds duplicate openings, in metres.
        const SQUARE: i32 = 4;
        let ids = ids.into_par_iter();
        let walls = ids.flat_map_iter(|id| (0..3).map(move |edge| Portal::new(id, edge)));
        let walls = walls.filter(|&wall| self.twin(wall).is_none());
        let corners = walls.filter(|wall| self.juts_out(wall.triangle(), wall.edge()));
        let mut all: Vec<_> = corners
            .flat_map_iter(|wall| self.openings_from(wall.triangle(), wall.edge()))
            .collect();
        all.sort_by_key(|opening| {
            ((opening.width() * 100.0).round() as u32, !opening.is_narrowest)
        });

        let mut kept = FxHashMap::<_, Vec<Opening>>::default();
        all.retain(|opening| {
            let Spot { at, .. } = opening.spot;
            let square = IVec2::new(at.x, at.y) / (SQUARE * Fixed::PER_METRE);
            let level = self.level(opening.spot);
            let around = (0..9).map(|n| (square + IVec2::new(n % 3, n / 3) - 1, level));
            let is_new =
                !around.filter_map(|it| kept.get(&it)).flatten().any(|it| it.is_one_with(opening));
            if is_new {
                kept.entry((square, level)).or_default().push(*opening);
            }
            is_new
        });
        all
    }

    /// Whether the ground goes more than half way round a corner that is on a wall.
    fn juts_out(&self, id: TriangleId, corner: usize) -> bool {
        /// In radians. A slighter bend is rounding along a straight wall.
        const LEAST_BEND: f32 = 0.03;
        let mut angle = 0.0;
        self.turn_about(id, corner, Triangle::beyond, |triangle, k| {
            let [first, last] = triangle.ends(next(k)).map(|end| triangle.corners[k].to(end));
            angle += first.angle_to(last);
        });
        angle > std::f32::consts::PI + LEAST_BEND
    }

    fn openings_from(&self, id: TriangleId, corner: usize) -> Vec<Opening> {
        /// A wall may reach into the circle by this share of its radius, as a slanted jamb does.
        const TOLERANCE: f32 = 0.02;
        /// Stairs, a gate or a lift within this many metres of the line make it one of their ends.
        const BESIDE: f32 = 0.1;
        let vertex = self.triangle(id).corners[corner];
        let walls = self.walls_round(id, vertex);
        let is_opening = |&&(_, across): &&(Portal, Vec2)| {
            let (middle, width) = (vertex.moved(across / 2.0), across.length());
            let intrudes = |&(other, _): &(Portal, Vec2)| {
                let [a, b] = self.ends(other);
                middle.to_segment(a, b).length() < (1.0 - TOLERANCE) * width / 2.0
            };
            let is_passable = (2.0 * Navigation::BODY_RADIUS..Opening::WIDEST).contains(&width);
            is_passable && !walls.iter().any(intrudes)
        };
        let lines: Vec<_> = walls.iter().filter(is_opening).collect();
        let least = lines.iter().map(|(_, across)| across.length()).fold(f32::MAX, f32::min);
        let opening = |&(wall, across): &(Portal, Vec2)| {
            let (middle, width) = (vertex.moved(across / 2.0), across.length());
            let (far_end, triangle) = (vertex.moved(across), wall.triangle());
            let start = Spot { at: self.triangle(triangle).clamp_inside(far_end), triangle };
            let spot = self.advance(start, middle)?;
            let is_level_ground = |side: f32| {
                let beside = self.advance(spot, middle.moved(across.perp() / width * side));
                beside.is_some_and(|it| {
                    self.connector_at(it).is_none() && self.ground_type(it) != GroundType::Steps
                })
            };
            [-BESIDE, BESIDE].into_iter().all(is_level_ground).then_some(Opening {
                ends: [vertex, far_end],
                spot,
                is_narrowest: width == least,
            })
        };
        lines.into_iter().filter_map(opening).collect()
    }

    /// The walls round a corner of a triangle, each with the offset to its nearest point. The search
    /// goes no farther in any direction than the first wall that it meets there.
    fn walls_round(&self, id: TriangleId, vertex: Fixed) -> Vec<(Portal, Vec2)> {
        let (mut walls, mut seen) = (Vec::<(Portal, Vec2)>::new(), FxHashSet::from_iter([id]));
        let mut pending = std::collections::VecDeque::from([id]);
        while let Some(id) = pending.pop_front() {
            for portal in [0, 1, 2].map(|edge| Portal::new(id, edge)) {
                let ends @ [a, b] = self.ends(portal);
                let offset = vertex.to_segment(a, b);
                let lies_behind = |&(_, wall): &(Portal, Vec2)| {
                    ends.iter().all(|&end| (vertex.to(end) - wall).dot(wall) > 0.0)
                };
                match self.twin(portal).map(Portal::triangle) {
                    _ if offset.length() > Opening::WIDEST => {}
                    None => walls.push((portal, offset)),
                    Some(beyond) if !walls.iter().any(lies_behind) && seen.insert(beyond) => {
                        pending.push_back(beyond)
                    }
                    Some(_) => {}
                }
            }
        }
        walls
    }
}
