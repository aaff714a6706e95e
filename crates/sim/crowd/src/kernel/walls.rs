//! The walls near the walkers of a batch, and what they take away from a direction or a velocity.

use fearless_simd::f32x8;
use fearless_simd::prelude::*;
use flaneur_nav::{NearWalls, Surface, Wall, WallBatch};
use glam::Vec2;

use super::BATCH;
use super::lanes::{LANES, Vectors};
use crate::Walker;

/// One wall of each walker. Where there is none, the normal is zero and the wall out of reach.
#[derive(Clone, Copy)]
#[repr(align(32))]
struct Rank {
    x: [f32; BATCH],
    y: [f32; BATCH],
    distance: [f32; BATCH],
}

impl Default for Rank {
    fn default() -> Self {
        Self { x: [0.0; BATCH], y: [0.0; BATCH], distance: [NearWalls::REACH; BATCH] }
    }
}

#[derive(Default)]
pub(super) struct Walls {
    /// Each walker's first wall, then the second, and so on.
    ranks: [Rank; NearWalls::MOST],
    counts: [u8; BATCH],
    /// The number of ranks in use.
    most: usize,
    batch: WallBatch,
}

impl Walls {
    #[inline(always)]
    pub(super) fn find(&mut self, walkers: &[Walker], surface: &Surface) {
        let Self { ranks, counts, most, batch } = self;
        ranks[..*most].fill(Rank::default());
        *counts = [0; BATCH];
        surface.walls_near_each(walkers.iter().map(Walker::spot), batch, |n, wall| {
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
                (rank.x[n], rank.y[n]) = wall.normal.into();
                rank.distance[n] = wall.distance;
            }
        });
        *most = counts.iter().copied().fold(0, u8::max).into();
    }

    /// The walls of the batch's `n`th walker.
    #[inline]
    pub(super) fn of(&self, n: usize) -> impl Iterator<Item = Wall> + Clone + '_ {
        let ranks = self.ranks.iter().take(self.counts[n].into());
        ranks.map(move |rank| Wall::new(Vec2::new(rank.x[n], rank.y[n]), rank.distance[n]))
    }

    /// For a group, the metres to each walker's nearest wall, up to the reach of walls.
    #[inline(always)]
    pub(super) fn nearest<S: Simd>(&self, simd: S, group: usize) -> f32x8<S> {
        let mut nearest = f32x8::splat(simd, NearWalls::REACH);
        for rank in &self.ranks[..self.most] {
            nearest = nearest.min(f32x8::load_array_ref(simd, &rank.distance.as_chunks().0[group]));
        }
        nearest
    }

    /// For a group, limits the part of `vector` that leads into each wall to `rate` times the room
    /// left before it. That room is taken to be at least `least`.
    #[inline(always)]
    pub(super) fn slide<S: Simd>(
        &self,
        group: usize,
        mut vector: Vectors<S>,
        clearance: f32x8<S>,
        (least, rate): (f32x8<S>, f32),
    ) -> Vectors<S> {
        let (simd, lanes) = (clearance.simd, group * LANES..(group + 1) * LANES);
        for rank in &self.ranks[..self.most] {
            let normal = Vectors {
                x: f32x8::from_slice(simd, &rank.x[lanes.clone()]),
                y: f32x8::from_slice(simd, &rank.y[lanes.clone()]),
            };
            let distance = f32x8::from_slice(simd, &rank.distance[lanes.clone()]);
            let room = (distance - clearance).max(least);
            vector = vector - normal * room.mul_add(rate, vector.dot(normal)).min(0.0);
        }
        vector
    }
}
