//! People with no route, who steer by the height map alone.
//!
//! They are kept in bands from south to north, each sorted from west to east, so that a step reads
//! the maps in order. Every other band is stepped at one time. No two threads then touch the same
//! cells, and the result does not depend on how many there are.

mod collision;
mod prefetch;
mod steer;

use std::sync::Arc;

use glam::{DVec3, IVec2, Vec2};
use rayon::prelude::*;

use crate::settings::metres;
use crate::{Error, HeightMap};
use collision::CollisionMap;
use steer::Ground;

/// The width of a band, in metres: over twice what one can stray from it and reach beyond that.
const BAND: f32 = 20.0;
/// A band is sorted again after this many steps.
const SORT_EVERY: usize = 16;
/// A wanderer's cells are asked for this many wanderers before its step.
const LEAD: usize = 12;
/// The range of walking speeds, in metres a second.
const SPEEDS: [f32; 2] = [1.0, 1.7];
/// Placing gives up after this many misses in a row.
const PATIENCE: u32 = 100_000;

/// How a wanderer finds that its way is blocked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Strategy {
    /// It tests its next position, and turns by small angles until that is free.
    NextStep,
    /// It also tests the position this many steps ahead, and turns a little at each step while that
    /// is blocked.
    LookAhead(u8),
}

/// How people wander.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Wandering {
    /// How they avoid walls and drops.
    pub strategy: Strategy,
    /// The cell of the collision map, from 0.1 to 2 m, which is also the least distance between two
    /// people. With `None` they pass through each other.
    pub spacing: Option<f64>,
    /// Decides where they start.
    pub seed: u64,
}

impl Default for Wandering {
    fn default() -> Self {
        Self { strategy: Strategy::LookAhead(10), spacing: Some(0.3), seed: 0 }
    }
}

/// One wanderer at one moment.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Wanderer {
    /// Counted from 0.
    pub id: u32,
    /// Of its feet.
    pub position: DVec3,
    /// The unit vector that it faces along.
    pub heading: Vec2,
    /// In metres a second; 0 if it is hemmed in.
    pub speed: f32,
}

#[derive(Clone, Copy)]
struct Walker {
    at: Vec2,
    stride: Vec2,
    /// In millimetres: the floor that it is on, and the one that it saw ahead if its way was clear.
    height: i32,
    ahead: Option<i32>,
    id: u32,
    is_moving: bool,
}

/// A crowd of wanderers on a map.
pub struct Wanderers {
    map: Arc<HeightMap>,
    strategy: Strategy,
    collisions: Option<CollisionMap>,
    bands: Vec<Vec<Walker>>,
    steps: usize,
}

impl Wanderers {
    /// The seconds of one step.
    pub const STEP: f32 = 0.1;

    /// Places people evenly over the open floors, each facing its own way.
    pub fn new(map: Arc<HeightMap>, count: usize, wandering: &Wandering) -> Result<Self, Error> {
        let size = extent(&map);
        let collisions = match wandering.spacing {
            Some(cell @ 0.1..=2.0) => Some(CollisionMap::new(size, cell as f32)?),
            Some(cell) => {
                return Err(Error::Limit(format!(
                    "the spacing is {cell}, but must be from 0.1 to 2"
                )));
            }
            None => None,
        };
        map.bake_all(&|_, _| {})?;
        let bands = vec![Vec::new(); (size.y / BAND) as usize + 1];
        let mut wanderers = Self { map, strategy: wandering.strategy, collisions, bands, steps: 0 };
        for walker in wanderers.place(count, wandering.seed)? {
            wanderers.bands[band_of(&walker)].push(walker);
        }
        wanderers.bands.par_iter_mut().for_each(|band| sort(band));
        Ok(wanderers)
    }

    /// Moves everyone on by [`Wanderers::STEP`]. Fails if a tile of the map cannot be read.
    pub fn step(&mut self) -> Result<(), Error> {
        let mut bands = std::mem::take(&mut self.bands);
        let stepped = [0, 1].into_iter().try_for_each(|parity| {
            let mut half: Vec<_> = bands.iter_mut().skip(parity).step_by(2).collect();
            half.par_iter_mut().with_max_len(1).try_for_each(|band| self.step_band(band))
        });
        let due =
            bands.par_iter_mut().enumerate().skip(self.steps % SORT_EVERY).step_by(SORT_EVERY);
        let strayed = due.flat_map_iter(|(index, band)| {
            let strayed: Vec<_> = band.extract_if(.., |it| band_of(it) != index).collect();
            sort(band);
            strayed
        });
        for walker in strayed.collect::<Vec<_>>() {
            bands[band_of(&walker)].push(walker);
        }
        (self.bands, self.steps) = (bands, self.steps + 1);
        stepped
    }

    /// Everyone, in an order that depends only on the run.
    pub fn iter(&self) -> impl Iterator<Item = Wanderer> + '_ {
        let corner = self.map.cells()[0].as_dvec2() * self.map.settings.cell;
        self.bands.iter().flatten().map(move |walker| Wanderer {
            id: walker.id,
            position: (corner + walker.at.as_dvec2()).extend(metres(walker.height)),
            heading: walker.stride.normalize(),
            speed: f32::from(walker.is_moving) * walker.stride.length() / Self::STEP,
        })
    }

    fn step_band(&self, band: &mut [Walker]) -> Result<(), Error> {
        let mut ground = self.ground();
        for index in 0..band.len() {
            band.get(index + LEAD).inspect(|later| ground.prepare(later, self.strategy));
            ground.step(&mut band[index], self.strategy);
        }
        ground.cursor.check()
    }

    fn ground(&self) -> Ground<'_> {
        Ground {
            cursor: self.map.cursor(),
            first: self.map.cells()[0],
            size: extent(&self.map),
            per_metre: (1.0 / self.map.settings.cell) as f32,
            stride: self.map.settings.stride(),
            collisions: self.collisions.as_ref(),
        }
    }

    fn place(&self, count: usize, seed: u64) -> Result<Vec<Walker>, Error> {
        let (mut rng, mut ground) = (fastrand::Rng::with_seed(seed), self.ground());
        let (mut walkers, mut misses) = (Vec::new(), 0);
        while walkers.len() < count {
            // Tried from west to east in rows of tiles, a round unpacks no tile twice.
            let mut places: Vec<Vec2> = (walkers.len()..count)
                .map(|_| Vec2::new(rng.f32(), rng.f32()) * ground.size)
                .collect();
            places.sort_by_key(|&at| {
                let tile = ground.cell_of(at) >> crate::tile::TILE_SHIFT;
                (tile.y, tile.x)
            });
            for at in places {
                let floors: Vec<i32> = ground.cursor.open_floors(ground.cell_of(at)).collect();
                let has_room = |height: &i32| {
                    ground.collisions.is_none_or(|map| map.has_room(map.cell_of(at), *height))
                };
                let Some(height) = rng.choice(floors).filter(has_room) else {
                    misses += 1;
                    continue;
                };
                ground.collisions.inspect(|map| map.toggle(map.cell_of(at), height));
                let speed = SPEEDS[0] + (SPEEDS[1] - SPEEDS[0]) * rng.f32();
                let stride =
                    Vec2::from_angle(rng.f32() * std::f32::consts::TAU) * speed * Self::STEP;
                walkers.push(Walker {
                    at,
                    stride,
                    height,
                    ahead: None,
                    id: walkers.len() as u32,
                    is_moving: true,
                });
                misses = 0;
            }
            ground.cursor.check()?;
            if misses > PATIENCE {
                return Err(Error::NoRoom { wanted: count, found: walkers.len() });
            }
        }
        Ok(walkers)
    }
}

fn extent(map: &HeightMap) -> Vec2 {
    Vec2::from(map.size().map(|cells| (cells as f64 * map.settings.cell) as f32))
}

/// The cell of a place that is given in cells. A cast would also clamp, which takes longer.
#[inline(always)]
fn whole(cells: Vec2) -> IVec2 {
    /// Added to a number of under 2^22, this leaves the nearest whole one in the lowest bits.
    const ROUNDER: f32 = 12_582_912.0;
    let rounded = (cells - 0.5 + ROUNDER)
        .to_array()
        .map(|it| it.to_bits().wrapping_sub(ROUNDER.to_bits()) as i32);
    IVec2::from(rounded)
}

fn band_of(walker: &Walker) -> usize {
    (walker.at.y / BAND) as usize
}

fn sort(band: &mut [Walker]) {
    band.sort_unstable_by_key(|walker| walker.at.x.to_bits());
}
