//! The skeletons of sidewalks and footways, laid on the surface for people to follow.
//!
//! A lane's centre line is kept as straight segments, and each triangle on the lane refers to a
//! nearby one. A walker has two lane coordinates: the distance along the segment, and the offset to
//! its left.

use std::hash::{Hash, Hasher};
use std::ops::Range;

use flaneur_city::{City, LaneId};
use glam::Vec2;
use rayon::prelude::*;

use super::tiles::Outline;
use super::{Spot, Surface, TriangleId};
use crate::Fixed;
use crate::packed::{PackedSurface, declare};

/// A narrower lane than this, in metres, leaves no offset to choose.
const NARROWEST: f64 = 1.0;
/// The distance that a walker's centre keeps from a lane's edges, in metres.
const MARGIN: f32 = 0.3;
/// The distance that a walker's centre keeps from an obstacle, in metres.
const OBSTACLE_MARGIN: f32 = 0.4;
/// How far ahead a walker aims, in metres.
const LOOK_AHEAD: f32 = 6.0;
/// How far ahead a walker aims in a bend, in metres.
const SHORTEST_LOOK_AHEAD: f32 = 2.0;
/// A lane bends where the cosine between two of its segments is less than this.
const BEND: f32 = 0.95;
/// A walker is crossing a lane, not following it, if the cosine between their directions is less
/// than this.
const ALONG: f32 = 0.8;

/// The segment of a triangle that is on no lane.
const NO_LANE: u32 = u32::MAX;

#[derive(Clone, Copy, Debug)]
#[repr(align(32))]
struct Segment {
    start: Fixed,
    direction: Vec2,
    length: f32,
    half_width: f32,
    first_obstacle: u32,
    obstacles: u16,
    /// Whether the lane continues before this segment, and after it.
    goes_on: [bool; 2],
}

/// An object on a lane, in the coordinates of its segment.
#[derive(Clone, Copy, Debug)]
struct LaneObstacle {
    along: f32,
    half_length: f32,
    offsets: [f32; 2],
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Lanes {
    /// For each triangle, a segment or [`NO_LANE`].
    near: Vec<u32>,
    segments: Vec<Segment>,
    obstacles: Vec<LaneObstacle>,
}

/// A point to head for, and the lane's direction there.
#[derive(Clone, Copy)]
pub(crate) struct Aim {
    pub at: Fixed,
    pub onward: Vec2,
}

impl Segment {
    #[inline]
    fn coordinates(&self, at: Fixed) -> (f32, f32) {
        let offset = self.start.to(at);
        (self.direction.dot(offset), self.direction.perp_dot(offset))
    }

    #[inline]
    fn aim(&self, along: f32, offset: f32, sign: f32) -> Aim {
        let at = self.start.moved(self.direction * along + self.direction.perp() * offset);
        Aim { at, onward: self.direction * sign }
    }
}

impl Surface {
    /// Lays the lanes of some tiles, in place of any that they had.
    pub(super) fn lay_lanes(&mut self, city: &City, tiles: &[u32]) {
        let of_tile = |&tile: &u32| Lanes::of_tile(city, self, &self.tiles[tile as usize].outline);
        let laid: Vec<_> = tiles.par_iter().map(of_tile).collect();
        for (&tile, own) in tiles.iter().zip(laid) {
            self.tiles[tile as usize].segments = self.lanes.append(own);
        }
    }

    /// Finds the segment under each of some triangles.
    pub(super) fn find_lanes_under(&mut self, ids: &[TriangleId]) {
        let segment_under = |&id: &TriangleId| {
            let triangle = self.triangle(id);
            let segments = self.tiles[triangle.tile as usize].segments.clone();
            self.lanes.segment_under(triangle.centre(), segments)
        };
        let segments: Vec<u32> = ids.par_iter().map(segment_under).collect();
        super::build::grow(&mut self.lanes.near, self.triangles.len(), NO_LANE);
        ids.iter().zip(segments).for_each(|(id, near)| self.lanes.near[id.0 as usize] = near);
    }
}

impl Hash for Lanes {
    fn hash<H: Hasher>(&self, state: &mut H) {
        for it in &self.segments {
            let numbers = [it.direction.x, it.direction.y, it.length, it.half_width];
            (it.start, numbers.map(f32::to_bits), it.obstacles).hash(state);
        }
        for it in &self.obstacles {
            [it.along, it.half_length, it.offsets[0], it.offsets[1]].map(f32::to_bits).hash(state);
        }
    }
}

impl Lanes {
    /// The segments and obstacles of one tile's lanes.
    pub(super) fn of_tile(city: &City, surface: &Surface, outline: &Outline) -> Self {
        let mut lanes = Self::default();
        outline.lanes.iter().for_each(|&lane| lanes.add(city, surface, lane));
        lanes
    }

    /// Appends one tile's lanes, and returns the indices of their segments.
    fn append(&mut self, own: Self) -> Range<u32> {
        let (first, obstacles) = (self.segments.len() as u32, self.obstacles.len() as u32);
        let renumbered =
            |it: Segment| Segment { first_obstacle: it.first_obstacle + obstacles, ..it };
        self.segments.extend(own.segments.into_iter().map(renumbered));
        self.obstacles.extend(own.obstacles);
        first..self.segments.len() as u32
    }

    fn add(&mut self, city: &City, surface: &Surface, id: LaneId) {
        let (link, lane) = (&city[id.link], usize::from(id.index));
        if link.span().is_empty() || link.lanes[lane].width < NARROWEST {
            return;
        }
        let first = self.segments.len();
        for pair in link.frames(link.span()).windows(2) {
            let [start, end] = [pair[0], pair[1]]
                .map(|it| surface.fixed(it.at(link.lane_centre(lane, it.along).offset)));
            let (direction, length) = start.to(end).normalize_and_length();
            if length == 0.0 {
                continue;
            }
            let (along, first_obstacle) = (pair[0].along..pair[1].along, self.obstacles.len());
            for it in link.obstacles.iter().filter(|it| it.lane == id.index) {
                let middle = it.along.start.midpoint(it.along.end);
                let centre = link.lane_centre(lane, middle).offset;
                self.obstacles.extend(along.contains(&middle).then_some(LaneObstacle {
                    along: length * ((middle - along.start) / (along.end - along.start)) as f32,
                    half_length: (it.along.end - middle) as f32,
                    offsets: [it.offset.start, it.offset.end].map(|it| (it - centre) as f32),
                }));
            }
            let width = |along| link.edge(lane, along) - link.edge(lane + 1, along);
            self.segments.push(Segment {
                start,
                direction,
                length,
                half_width: width(along.start).min(width(along.end)) as f32 / 2.0,
                first_obstacle: first_obstacle as u32,
                obstacles: (self.obstacles.len() - first_obstacle).try_into().unwrap_or(u16::MAX),
                goes_on: [self.segments.len() > first, true],
            });
        }
        if let Some(last) = self.segments[first..].last_mut() {
            last.goes_on[1] = false;
        }
    }

    fn segment_under(&self, at: Fixed, mut among: Range<u32>) -> u32 {
        let covers = |segment: &Segment| {
            let (along, offset) = segment.coordinates(at);
            offset.abs() <= segment.half_width
                && (-MARGIN..segment.length + MARGIN).contains(&along)
        };
        among.find(|&place| covers(&self.segments[place as usize])).unwrap_or(NO_LANE)
    }

    /// Packs the lanes as `shaders/lanes.wgsl` reads them.
    pub(super) fn pack(&self, packed: &mut PackedSurface) {
        let near = |four: &[u32]| std::array::from_fn(|n| four.get(n).copied().unwrap_or(NO_LANE));
        let segment = |it: &Segment| {
            let [x, y, length, half_width] =
                [it.direction.x, it.direction.y, it.length, it.half_width].map(f32::to_bits);
            let [back, on] = it.goes_on.map(u32::from);
            let facts = u32::from(it.obstacles) | back << 16 | on << 17;
            [
                [it.start.x.cast_unsigned(), it.start.y.cast_unsigned(), x, y],
                [length, half_width, it.first_obstacle, facts],
            ]
        };
        let obstacle = |it: &LaneObstacle| {
            [it.along, it.half_length, it.offsets[0], it.offsets[1]].map(f32::to_bits)
        };
        packed.append("FIRST_NEAR", self.near.chunks(4).map(near));
        packed.append("FIRST_SEGMENT", self.segments.iter().flat_map(segment));
        packed.append("FIRST_OBSTACLE", self.obstacles.iter().map(obstacle));
        declare!(packed, MARGIN, OBSTACLE_MARGIN, LOOK_AHEAD, SHORTEST_LOOK_AHEAD, BEND, ALONG);
    }

    #[inline]
    pub(crate) fn preload_place(&self, spot: Spot) {
        crate::preload(&self.near[spot.triangle.0 as usize]);
    }

    #[inline]
    pub(crate) fn preload_segment(&self, spot: Spot) {
        let segment = self.segments.get(self.near[spot.triangle.0 as usize] as usize);
        segment.into_iter().for_each(crate::preload);
    }

    /// The index of the segment that a spot is abreast of.
    #[inline]
    fn segment_at(&self, spot: Spot) -> Option<usize> {
        let mut place = self.near[spot.triangle.0 as usize] as usize;
        self.segments.get(place)?;
        let along = |place: usize| self.segments[place].coordinates(spot.at).0;
        while self.segments[place].goes_on[1] && along(place) > self.segments[place].length {
            place += 1;
        }
        while self.segments[place].goes_on[0] && along(place) < 0.0 {
            place -= 1;
        }
        Some(place)
    }

    /// The aim of a walker who follows a lane. It lies ahead at the walker's own offset, which
    /// `share` gives from 0 (left) to 1 (right). If an obstacle is in the way, the aims are its two
    /// sides instead, the nearer first.
    #[inline]
    pub(crate) fn aims(&self, spot: Spot, course: Vec2, share: f32) -> Option<(Aim, Option<Aim>)> {
        let mut place = self.segment_at(spot)?;
        let first = &self.segments[place];
        let (cosine, (mut along, offset)) =
            (course.dot(first.direction), first.coordinates(spot.at));
        if cosine.abs() < ALONG || offset.abs() > first.half_width + MARGIN {
            return None;
        }
        let (sign, forward) = (cosine.signum(), cosine > 0.0);
        let (mut behind, mut look_ahead) = (0.0_f32, LOOK_AHEAD);
        loop {
            let segment = &self.segments[place];
            let room = (segment.half_width - MARGIN).max(0.0);
            let own = sign * (1.0 - 2.0 * share) * room;
            if segment.direction.dot(first.direction) < BEND {
                look_ahead = look_ahead.min(behind.max(SHORTEST_LOOK_AHEAD));
            }
            let ahead = |it: &LaneObstacle| behind + sign * (it.along - along);
            let is_in_the_way = |it: &&LaneObstacle| {
                let passing = offset + (own - offset) * (ahead(it) / look_ahead).max(0.0);
                (-it.half_length..look_ahead + it.half_length).contains(&ahead(it))
                    && (it.offsets[0] - OBSTACLE_MARGIN..it.offsets[1] + OBSTACLE_MARGIN)
                        .contains(&passing)
            };
            let obstacles =
                &self.obstacles[segment.first_obstacle as usize..][..segment.obstacles.into()];
            if let Some(it) =
                obstacles.iter().filter(is_in_the_way).min_by(|a, b| ahead(a).total_cmp(&ahead(b)))
            {
                let mut sides = [it.offsets[0] - OBSTACLE_MARGIN, it.offsets[1] + OBSTACLE_MARGIN];
                if (sides[1] - offset).abs() < (sides[0] - offset).abs() {
                    sides.reverse();
                }
                let abreast =
                    it.along + sign * (SHORTEST_LOOK_AHEAD - ahead(it)).max(-it.half_length);
                let with_room = sides.into_iter().filter(|side| side.abs() < room + MARGIN / 2.0);
                let mut aims = with_room.map(|side| segment.aim(abreast, side, sign));
                return Some((aims.next()?, aims.next()));
            }
            let left = if forward { segment.length - along } else { along };
            if behind + left >= look_ahead || !segment.goes_on[usize::from(forward)] {
                return Some((segment.aim(along + sign * (look_ahead - behind), own, sign), None));
            }
            behind += left;
            place = if forward { place + 1 } else { place - 1 };
            along = if forward { 0.0 } else { self.segments[place].length };
        }
    }
}
