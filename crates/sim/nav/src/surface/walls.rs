//! The walls near each triangle. They are listed once, and read at every step.

use glam::{Vec2, Vec4};
use rayon::prelude::*;

use super::build::reserve;
use super::{Facets, Spot, Surface, Triangle, TriangleId};
use crate::Fixed;

/// The tolerance of the test for which side of a wall a point is on, in square metres.
pub(super) const EDGE_ON: f32 = -1e-3;
/// A line that tests for a wall goes this far into it, in metres. That is well past rounding.
pub(super) const OVERSHOOT: f32 = 0.01;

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
        /// The coordinate of a pack's unused walls, in metres: far out of reach.
        const NOWHERE: f32 = 1e7;
        let far = Vec4::splat(NOWHERE);
        let mut pack = Self { x: far, y: far, along_x: Vec4::ONE, along_y: Vec4::ZERO };
        for (lane, &[from, to]) in walls.iter().enumerate() {
            (pack.x[lane], pack.y[lane]) = origin.to(from).into();
            (pack.along_x[lane], pack.along_y[lane]) = from.to(to).into();
        }
        pack
    }

    pub(super) fn packed(&self) -> [crate::Quad; 4] {
        let parts = [self.x, self.y, self.along_x, self.along_y];
        std::array::from_fn(|lane| parts.map(|part| part[lane].to_bits()))
    }

    /// The offsets to `at` from the nearest point of each wall, and a bit for each wall that is
    /// within reach and faces `at`.
    #[inline(always)]
    fn reach(&self, at: Vec2) -> ([Vec4; 2], u32) {
        let Self { along_x, along_y, .. } = *self;
        let (x, y) = (at.x - self.x, at.y - self.y);
        let [away_x, away_y] = away_from_segments([x, y], [along_x, along_y]);
        let is_near =
            (away_x * away_x + away_y * away_y).cmplt(Vec4::splat(NearWalls::REACH.powi(2)));
        let is_facing = (along_x * y - along_y * x).cmpge(Vec4::splat(EDGE_ON));
        ([away_x, away_y], (is_near & is_facing).bitmask())
    }

    #[inline(always)]
    fn wall(&self, [x, y]: [Vec4; 2], lane: usize) -> Wall {
        let away = Vec2::new(x.as_ref()[lane], y.as_ref()[lane]);
        let distance = away.length();
        let normal = if distance > 1e-3 {
            away / distance
        } else {
            Vec2::new(-self.along_y[lane], self.along_x[lane]).normalize_or_zero()
        };
        Wall { normal, distance }
    }
}

impl Triangle {
    #[inline(always)]
    fn packs(&self) -> std::ops::Range<usize> {
        let first = self.first_wall_pack as usize;
        first..first + usize::from(self.wall_packs)
    }
}

/// The working memory of [`Surface::walls_near_each`].
#[derive(Default)]
pub struct WallBatch {
    /// Pairs of a spot's index and the index of one of its packs.
    packs: Vec<[u32; 2]>,
    hits: [[Vec4; 2]; 16],
}

/// A wall, relative to a nearby spot.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Wall {
    /// The unit vector from the wall's nearest point to the spot.
    pub normal: Vec2,
    /// How far away that point is, in metres.
    pub distance: f32,
}

impl Wall {
    /// A wall with a unit normal and a distance in metres.
    #[inline]
    pub fn new(normal: Vec2, distance: f32) -> Self {
        Self { normal, distance }
    }
}

/// The nearest few walls within [`NearWalls::REACH`]; reads as a slice.
#[derive(Clone, Copy, Debug, Default)]
pub struct NearWalls {
    walls: [Wall; Self::MOST],
    count: usize,
}

impl NearWalls {
    /// Walls farther than this many metres do not steer anyone.
    pub const REACH: f32 = 0.6;

    /// Of more walls than this, only the nearest count.
    pub const MOST: usize = 4;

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
    #[doc(hidden)]
    pub fn walls_near(&self, spot: Spot) -> NearWalls {
        let triangle = self.triangle(spot.triangle);
        let mut near = NearWalls::default();
        for pack in &self.walls[triangle.packs()] {
            let (away, lanes) = pack.reach(triangle.corners[0].to(spot.at));
            for lane in (0..4).filter(|lane| lanes >> lane & 1 == 1) {
                let wall = pack.wall(away, lane);
                if self.is_felt(spot, wall) {
                    near.offer(wall);
                }
            }
        }
        near
    }

    /// Calls `visit` with a spot's index for each wall within [`NearWalls::REACH`] of that spot.
    /// This is faster than [`walls_near`](Self::walls_near) for each spot: its loops are few and
    /// long, so few branches are mispredicted. `facets` must hold the same spots.
    #[inline(always)]
    #[doc(hidden)]
    pub fn walls_near_each<const N: usize>(
        &self,
        spots: &[Spot],
        facets: &Facets<N>,
        WallBatch { packs, hits }: &mut WallBatch,
        mut visit: impl FnMut(usize, Wall),
    ) {
        /// Packs are written this many at a time, even if a spot has fewer, to avoid a branch.
        const AT_ONCE: usize = 4;
        let (mut is_near_edge, mut offsets, mut count) = ([0_u32; N], [[0.0; N]; 2], 0);
        for n in 0..N {
            is_near_edge[n] = u32::from(!facets.get(n).is_well_inside(facets.at(n)));
            (offsets[0][n], offsets[1][n]) = facets.point(0, n).to(facets.at(n)).into();
        }
        for ((place, spot), is_near_edge) in (0..).zip(spots).zip(is_near_edge) {
            let all = self.triangle(spot.triangle).packs();
            let own = all.start..all.start + all.len() * is_near_edge as usize;
            if packs.len() < count + own.len() + AT_ONCE {
                packs.resize(2 * (count + own.len() + AT_ONCE), [0; 2]);
            }
            let mut done = 0;
            loop {
                let some = std::array::from_fn::<_, AT_ONCE, _>(|k| {
                    [place, (own.start + done + k) as u32]
                });
                packs[count + done..][..AT_ONCE].copy_from_slice(&some);
                done += AT_ONCE;
                if done >= own.len() {
                    break;
                }
            }
            count += own.len();
        }
        // Sixteen packs fill one 64-bit mask of the walls that are near.
        for some in packs[..count].chunks(hits.len()) {
            let mut near = 0_u64;
            for (n, (&[place, pack], away)) in some.iter().zip(&mut *hits).enumerate() {
                let offset = Vec2::new(offsets[0][place as usize], offsets[1][place as usize]);
                let lanes;
                (*away, lanes) = self.walls[pack as usize].reach(offset);
                near |= u64::from(lanes) << (4 * n);
            }
            while near != 0 {
                let bit = near.trailing_zeros() as usize;
                near &= near - 1;
                let [place, pack] = some[bit / 4].map(|it| it as usize);
                let wall = self.walls[pack].wall(hits[bit / 4], bit % 4);
                if self.is_felt(spots[place], wall) {
                    visit(place, wall);
                }
            }
        }
    }

    /// Prefetches the triangle of a spot.
    #[inline(always)]
    #[doc(hidden)]
    pub fn preload(&self, spot: Spot) {
        crate::preload(self.triangle(spot.triangle));
    }

    /// Prefetches the triangles round one.
    #[inline(always)]
    pub(crate) fn preload_neighbours(&self, id: TriangleId) {
        for beyond in self.triangle(id).across {
            // The number for a wall is past the last triangle.
            self.triangles.get(beyond.triangle().0 as usize).into_iter().for_each(crate::preload);
        }
    }

    /// Prefetches the walls near a spot. Call it some time after [`preload`](Self::preload).
    #[inline(always)]
    #[doc(hidden)]
    pub fn preload_walls(&self, spot: Spot) {
        let packs = self.triangle(spot.triangle).packs();
        for pack in [packs.start, packs.start + usize::from(packs.len() > 1)] {
            self.walls.get(pack).into_iter().for_each(crate::preload);
        }
    }

    #[inline(always)]
    fn is_felt(&self, spot: Spot, wall: Wall) -> bool {
        !self.triangle(spot.triangle).near_joint
            || self.is_blocked(spot, -wall.normal * wall.distance)
    }

    /// Whether going `offset` from `spot` really ends at a wall. Where two levels join, a wall that
    /// looks close from above may be overhead or underfoot.
    #[cold]
    pub(super) fn is_blocked(&self, spot: Spot, offset: Vec2) -> bool {
        self.advance(spot, spot.at.moved(offset + offset.normalize_or_zero() * OVERSHOOT)).is_none()
    }

    /// Lists the walls near each of the triangles `ids`.
    pub(super) fn list_walls(&mut self, ids: &[TriangleId]) {
        /// The triangles of one task: enough to make its lists worth allocating.
        const BATCH: usize = 1024;
        let list = |ids: &[TriangleId]| {
            let (mut counts, mut packs, mut search) =
                (Vec::new(), Vec::new(), WallSearch::default());
            for &id in ids {
                let walls = search.around(self, id, NearWalls::REACH);
                let (origin, before) = (self.triangle(id).corners[0], packs.len());
                let fours = walls.chunks(4).take(u16::MAX.into());
                packs.extend(fours.map(|four| WallPack::new(origin, four)));
                counts.push(((packs.len() - before) as u16, search.changed_level(self)));
            }
            (counts, packs)
        };
        let batches: Vec<_> = ids.par_chunks(BATCH).map(list).collect();
        reserve(&mut self.walls, batches.iter().map(|(_, packs)| packs.len()).sum());
        for ((counts, packs), ids) in batches.into_iter().zip(ids.chunks(BATCH)) {
            let mut rest = &packs[..];
            for (&id, (count, near_joint)) in ids.iter().zip(counts) {
                let own;
                (own, rest) = rest.split_at(count.into());
                self.store_walls(id, own);
                self.triangles[id.0 as usize].near_joint = near_joint;
            }
        }
        if 2 * self.unused_wall_packs > self.walls.len() {
            self.compact_walls();
        }
    }

    /// Stores a triangle's packs over its old ones if they fit there, and otherwise at the end.
    fn store_walls(&mut self, id: TriangleId, packs: &[WallPack]) {
        let triangle = &mut self.triangles[id.0 as usize];
        let old = triangle.packs();
        if !old.is_empty() && packs.len() <= old.len() {
            self.walls[old.start..][..packs.len()].clone_from_slice(packs);
            self.unused_wall_packs += old.len() - packs.len();
        } else {
            triangle.first_wall_pack = self.walls.len() as u32;
            self.walls.extend_from_slice(packs);
            self.unused_wall_packs += old.len();
        }
        triangle.wall_packs = packs.len() as u16;
    }

    fn compact_walls(&mut self) {
        let old = std::mem::take(&mut self.walls);
        reserve(&mut self.walls, old.len() - std::mem::take(&mut self.unused_wall_packs));
        for triangle in &mut self.triangles {
            let packs = &old[triangle.packs()];
            triangle.first_wall_pack = self.walls.len() as u32;
            self.walls.extend_from_slice(packs);
        }
    }
}

/// Finds walls by a flood fill over the surface, which reaches another level only where the two
/// join.
#[derive(Default)]
pub(super) struct WallSearch {
    seen: Vec<TriangleId>,
    walls: Vec<[Fixed; 2]>,
}

impl WallSearch {
    /// Whether the last search spread to another level.
    fn changed_level(&self, surface: &Surface) -> bool {
        self.seen.windows(2).any(|pair| surface.tile(pair[0]).level != surface.tile(pair[1]).level)
    }

    /// The walls within `reach` metres of any point of a triangle.
    pub(super) fn around(
        &mut self,
        surface: &Surface,
        id: TriangleId,
        reach: f32,
    ) -> &[[Fixed; 2]] {
        let home = Edges::of(surface.triangle(id));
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
                    || !home.are_within(triangle.ends(edge), reach)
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

/// The edges of a triangle, side by side in the lanes of vectors. The fourth lane repeats the first.
struct Edges {
    origin: Fixed,
    /// The x and the y of their starts, in metres from `origin`.
    starts: [Vec4; 2],
    along: [Vec4; 2],
}

impl Edges {
    fn of(triangle: &Triangle) -> Self {
        let [origin, b, c] = triangle.corners;
        let lanes = |[p, q, r]: [Vec2; 3]| [0, 1].map(|k| Vec4::new(p[k], q[k], r[k], p[k]));
        let starts = lanes([Vec2::ZERO, origin.to(b), origin.to(c)]);
        Self { origin, starts, along: lanes([origin.to(b), b.to(c), c.to(origin)]) }
    }

    /// Whether a segment that does not cross the triangle comes within `reach` of it.
    #[inline]
    fn are_within(&self, [a, b]: [Fixed; 2], reach: f32) -> bool {
        let splat = |vector: Vec2| [Vec4::splat(vector.x), Vec4::splat(vector.y)];
        let (along, a, b) = (splat(a.to(b)), splat(self.origin.to(a)), splat(self.origin.to(b)));
        let squared = |[x, y]: [Vec4; 2], from: [Vec4; 2], along: [Vec4; 2]| {
            let [x, y] = away_from_segments([x - from[0], y - from[1]], along);
            x * x + y * y
        };
        let to_ends = squared(a, self.starts, self.along).min(squared(b, self.starts, self.along));
        to_ends.min(squared(self.starts, a, along)).cmplt(Vec4::splat(reach * reach)).any()
    }
}

/// The offsets to four points from the nearest points of four segments that start at the origin.
#[inline(always)]
pub(super) fn away_from_segments([x, y]: [Vec4; 2], [along_x, along_y]: [Vec4; 2]) -> [Vec4; 2] {
    let share = (x * along_x + y * along_y) / (along_x * along_x + along_y * along_y);
    let share = share.clamp(Vec4::ZERO, Vec4::ONE);
    [x - along_x * share, y - along_y * share]
}
