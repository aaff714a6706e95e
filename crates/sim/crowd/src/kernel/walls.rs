//! The walls near the walkers of a batch, and what they take away from a direction or a velocity.

use fearless_simd::prelude::*;
use flaneur_nav::{Facets, NearWalls, Spot, Surface, Wall, WallBatch};
use glam::Vec2;

use super::BATCH;
use super::batch::Column;
use super::lanes::{Vectors, lanes, load};

/// One wall of each walker. Where there is none, the normal is zero and the wall out of reach.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct Rank {
    normal: [Column; 2],
    distance: Column,
}

impl Default for Rank {
    fn default() -> Self {
        Self { normal: [[0.0; BATCH]; 2], distance: [NearWalls::REACH; BATCH] }
    }
}

pub(super) struct Walls {
    /// Each walker's first wall, then the second, and so on.
    ranks: [Rank; NearWalls::MOST],
    counts: [u8; BATCH],
    /// The number of ranks in use.
    most: usize,
    batch: WallBatch,
}

/// The ranks in which one group has walls.
#[derive(Clone, Copy)]
pub(super) struct GroupWalls<'a, S> {
    pub simd: S,
    ranks: &'a [Rank],
    /// The place of the group's first walker in the batch.
    first: usize,
}

impl Default for Walls {
    fn default() -> Self {
        Self { ranks: Default::default(), counts: [0; BATCH], most: 0, batch: WallBatch::default() }
    }
}

impl Walls {
    #[inline(always)]
    pub(super) fn find(&mut self, spots: &[Spot], facets: &Facets<BATCH>, surface: &Surface) {
        let Self { ranks, counts, most, batch } = self;
        ranks[..*most].fill(Rank::default());
        *counts = [0; BATCH];
        surface.walls_near_each(spots, facets, batch, |n, wall| {
            let place = match usize::from(counts[n]) {
                NearWalls::MOST => {
                    let distance = |&place: &usize| ranks[place].distance[n];
                    let farthest = (0..NearWalls::MOST).max_by_key(|it| distance(it).to_bits());
                    farthest.filter(|it| wall.distance < distance(it))
                }
                free => {
                    counts[n] += 1;
                    Some(free)
                }
            };
            if let Some(rank) = place.map(|place| &mut ranks[place]) {
                (rank.normal[0][n], rank.normal[1][n]) = wall.normal.into();
                rank.distance[n] = wall.distance;
            }
        });
        *most = counts.iter().copied().fold(0, u8::max).into();
    }

    /// The walls of the batch's `n`th walker.
    #[inline]
    pub(super) fn of(&self, n: usize) -> impl Iterator<Item = Wall> + Clone + '_ {
        let ranks = self.ranks.iter().take(self.counts[n].into());
        ranks.map(move |it| Wall::new(Vec2::new(it.normal[0][n], it.normal[1][n]), it.distance[n]))
    }

    /// The walls of the group that begins at the place `first`.
    #[inline(always)]
    pub(super) fn of_group<S: Simd>(&self, simd: S, first: usize) -> GroupWalls<'_, S> {
        let most = self.counts[first..first + lanes::<S>()].iter().copied().fold(0, u8::max);
        GroupWalls { simd, ranks: &self.ranks[..most.into()], first }
    }
}

impl<S: Simd> GroupWalls<'_, S> {
    /// The metres to each walker's nearest wall, up to the reach of walls.
    #[inline(always)]
    pub(super) fn nearest(self) -> S::f32s {
        let mut nearest = S::f32s::splat(self.simd, NearWalls::REACH);
        for rank in self.ranks {
            nearest = nearest.min(load::<S, S::f32s>(self.simd, &rank.distance, self.first));
        }
        nearest
    }

    /// Limits the part of `vector` that leads into each wall to `rate` times the room left before
    /// it. That room is taken to be at least `least`.
    #[inline(always)]
    pub(super) fn slide(
        self,
        mut vector: Vectors<S>,
        clearance: S::f32s,
        (least, rate): (S::f32s, f32),
    ) -> Vectors<S> {
        for rank in self.ranks {
            let normal = Vectors::load(self.simd, &rank.normal, self.first);
            let distance: S::f32s = load(self.simd, &rank.distance, self.first);
            let room = (distance - clearance).max(least);
            vector = vector - normal * room.mul_add(rate, vector.dot(normal)).min(0.0);
        }
        vector
    }
}
