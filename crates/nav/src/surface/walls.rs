//! The walls that someone in a triangle may come close to, listed once and read at every step.

use glam::{Vec2, Vec4};
use rayon::prelude::*;

use super::{Spot, Surface, Triangle, TriangleId};
use crate::Fixed;

/// Four walls, in metres from the first corner of the triangle that lists them. The walkable side
/// is on the left.
#[derive(Clone, Debug)]
#[repr(align(64))]
pub(super) struct WallPack {
    x: Vec4,
    y: Vec4,
    along_x: Vec4,
    along_y: Vec4,
}

impl WallPack {
    fn new(origin: Fixed, walls: &[[Fixed; 2]]) -> Self {
        /// Where the unused places of a pack put their walls, in metres.
        const NOWHERE: f32 = 1e7;
        let far = Vec4::splat(NOWHERE);
        let mut pack = Self { x: far, y: far, along_x: Vec4::ONE, along_y: Vec4::ZERO };
        for (lane, &[from, to]) in walls.iter().enumerate() {
            (pack.x[lane], pack.y[lane]) = origin.to(from).into();
            (pack.along_x[lane], pack.along_y[lane]) = from.to(to).into();
        }
        pack
    }
}

/// A wall, as someone near it feels it.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Wall {
    /// The unit vector from its nearest point to them.
    pub normal: Vec2,
    /// How far away that point is, in metres.
    pub distance: f32,
}

/// The nearest few walls within [`NearWalls::REACH`]; reads as a slice.
#[derive(Clone, Copy, Debug, Default)]
pub struct NearWalls {
    walls: [Wall; 4],
    count: usize,
}

impl NearWalls {
    /// Walls farther than this many metres do not steer anyone.
    pub const REACH: f32 = 0.6;

    #[inline]
    fn offer(&mut self, wall: Wall) {
        if self.count < self.walls.len() {
            self.walls[self.count] = wall;
            self.count += 1;
        } else if let Some(farthest) =
            self.walls.iter_mut().max_by(|a, b| a.distance.total_cmp(&b.distance))
            && wall.distance < farthest.distance
        {
            *farthest = wall;
        }
    }
}

impl std::ops::Deref for NearWalls {
    type Target = [Wall];

    #[inline]
    fn deref(&self) -> &[Wall] {
        &self.walls[..self.count]
    }
}

impl Surface {
    /// The walls close to a spot.
    #[inline(always)]
    pub fn walls_near(&self, spot: Spot) -> NearWalls {
        /// A wall's back is told from its face with this much slack, in square metres.
        const EDGE_ON: f32 = -1e-3;
        let triangle = self.triangle(spot.triangle);
        let at = triangle.corners[0].to(spot.at);
        let first = triangle.first_wall_pack as usize;
        let mut near = NearWalls::default();
        for pack in &self.walls[first..first + usize::from(triangle.wall_packs)] {
            let (x, y) = (at.x - pack.x, at.y - pack.y);
            let length_squared = pack.along_x * pack.along_x + pack.along_y * pack.along_y;
            let share = ((x * pack.along_x + y * pack.along_y) / length_squared)
                .clamp(Vec4::ZERO, Vec4::ONE);
            let (away_x, away_y) = (x - pack.along_x * share, y - pack.along_y * share);
            let squared = away_x * away_x + away_y * away_y;
            let facing = (pack.along_x * y - pack.along_y * x).cmpge(Vec4::splat(EDGE_ON));
            let mut lanes =
                (squared.cmplt(Vec4::splat(NearWalls::REACH.powi(2))) & facing).bitmask();
            while lanes != 0 {
                let lane = lanes.trailing_zeros() as usize & 3;
                lanes &= lanes - 1;
                let distance = squared[lane].sqrt();
                let normal = if distance > 1e-3 {
                    Vec2::new(away_x[lane], away_y[lane]) / distance
                } else {
                    Vec2::new(-pack.along_y[lane], pack.along_x[lane]).normalize_or_zero()
                };
                if !triangle.near_joint || self.stops(spot, -normal * distance) {
                    near.offer(Wall { normal, distance });
                }
            }
        }
        near
    }

    /// Whether going `offset` from `spot` really ends at a wall. Near a joint between two levels, a
    /// wall that looks close from above may be overhead or underfoot.
    #[cold]
    pub(super) fn stops(&self, spot: Spot, offset: Vec2) -> bool {
        /// In metres: well past rounding.
        const OVERSHOOT: f32 = 0.01;
        self.advance(spot, spot.at.moved(offset + offset.normalize_or_zero() * OVERSHOOT)).is_none()
    }

    pub(super) fn list_walls(&mut self) {
        /// Triangles a task: enough to make its lists worth allocating.
        const BATCH: usize = 4096;
        let batches: Vec<_> = (0..self.triangles.len().div_ceil(BATCH))
            .into_par_iter()
            .map(|batch| {
                let (mut counts, mut packs, mut search) =
                    (Vec::new(), Vec::new(), WallSearch::default());
                for index in batch * BATCH..self.triangles.len().min((batch + 1) * BATCH) {
                    let walls = search.around(self, TriangleId(index as u32), NearWalls::REACH);
                    let (origin, before) = (self.triangles[index].corners[0], packs.len());
                    packs.extend(
                        walls
                            .chunks(4)
                            .take(u16::MAX.into())
                            .map(|four| WallPack::new(origin, four)),
                    );
                    counts.push(((packs.len() - before) as u16, search.changed_level(self)));
                }
                (counts, packs)
            })
            .collect();
        self.walls.reserve_exact(batches.iter().map(|(_, packs)| packs.len()).sum());
        for ((counts, packs), triangles) in
            batches.into_iter().zip(self.triangles.chunks_mut(BATCH))
        {
            let mut first = self.walls.len() as u32;
            for (triangle, (count, near_joint)) in triangles.iter_mut().zip(counts) {
                (triangle.first_wall_pack, triangle.wall_packs) = (first, count);
                triangle.near_joint = near_joint;
                first += u32::from(count);
            }
            self.walls.extend(packs);
        }
    }
}

/// Finds walls by spreading over the surface, so that it reaches another level only by a joint.
#[derive(Default)]
pub(super) struct WallSearch {
    seen: Vec<TriangleId>,
    walls: Vec<[Fixed; 2]>,
}

impl WallSearch {
    /// Whether the last search spread to another level.
    fn changed_level(&self, surface: &Surface) -> bool {
        self.seen
            .windows(2)
            .any(|pair| surface.sheet(pair[0]).level != surface.sheet(pair[1]).level)
    }

    /// The walls within `reach` metres of any point of a triangle.
    pub(super) fn around(
        &mut self,
        surface: &Surface,
        id: TriangleId,
        reach: f32,
    ) -> &[[Fixed; 2]] {
        let home = surface.triangle(id);
        self.walls.clear();
        self.seen.clear();
        self.seen.push(id);
        let mut done = 0;
        while let Some(&current) = self.seen.get(done) {
            done += 1;
            let triangle = surface.triangle(current);
            for edge in 0..3 {
                let beyond = triangle.beyond(edge).map(|portal| portal.triangle());
                if beyond.is_some_and(|other| self.seen.contains(&other))
                    || !within(home, triangle.ends(edge), reach)
                {
                    continue;
                }
                match beyond {
                    Some(other) => self.seen.push(other),
                    None => self.walls.push(triangle.ends(edge)),
                }
            }
        }
        &self.walls
    }
}

/// Whether a segment that does not cross a triangle comes within `reach` of it.
fn within(triangle: &Triangle, [a, b]: [Fixed; 2], reach: f32) -> bool {
    let close =
        |point: Fixed, from, to| point.to_segment(from, to).length_squared() < reach * reach;
    triangle.corners.iter().any(|&corner| corner == a || corner == b)
        || (0..3).any(|edge| {
            let [from, to] = triangle.ends(edge);
            close(from, a, b) || close(a, from, to) || close(b, from, to)
        })
}
