//! Floor lookups, with a small per-thread cache of tiles that makes nearby lookups fast.

use std::sync::Arc;

use glam::{DVec2, IVec2};

use crate::settings::{metres, millimetres};
use crate::tile::{Kind, TILE_SHIFT, Tile};
use crate::{Error, HeightMap};

/// The side of the square of tiles that a cursor caches, in tiles.
const CACHE_SIDE: i32 = 4;

/// A surface that faces up, is no steeper than the settings allow, and has headroom.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Floor {
    /// The height at the centre of the cell, in metres, rounded to a millimetre.
    pub height: f64,
    /// Whether the floor is free of walls in the whole cell.
    pub is_open: bool,
}

/// One thread's handle for looking up floors. It caches the tiles that it used last.
pub struct Cursor<'a> {
    map: &'a HeightMap,
    cache: [(IVec2, Arc<Tile>); (CACHE_SIDE * CACHE_SIDE) as usize],
    /// The first error in loading a tile. A tile that failed to load reads as empty.
    error: Option<Error>,
}

impl HeightMap {
    /// Returns a cursor for looking up floors.
    pub fn cursor(&self) -> Cursor<'_> {
        let empty = Arc::<Tile>::default();
        let cache = std::array::from_fn(|_| (IVec2::MAX, Arc::clone(&empty)));
        Cursor { map: self, cache, error: None }
    }
}

impl Cursor<'_> {
    /// Returns the floors at a point, from the lowest up. Fails if a tile cannot be baked or read.
    pub fn floors(&mut self, point: DVec2) -> Result<Vec<Floor>, Error> {
        let cell = self.map.settings.cell_of(point);
        let layers = self.tile(cell).layers(Tile::index_of(cell));
        let floors = layers.filter(|layer| layer.kind() != Kind::Top).map(|layer| Floor {
            height: metres(layer.height()),
            is_open: layer.kind() == Kind::Open,
        });
        let floors = floors.collect();
        self.check().map(|()| floors)
    }

    /// Returns the height of the floor at a point that is within a step of `height`, if there is
    /// one. Fails if a tile cannot be baked or read.
    pub fn floor_near(&mut self, point: DVec2, height: f64) -> Result<Option<f64>, Error> {
        let (cell, max_climb) = (self.map.settings.cell_of(point), self.map.settings.max_climb());
        let mut layers = self.tile(cell).layers(Tile::index_of(cell));
        let is_near = |found: i32| found.abs_diff(millimetres(height)) <= max_climb as u32;
        let found = layers.find(|layer| layer.kind() != Kind::Top && is_near(layer.height()));
        drop(layers);
        self.check().map(|()| found.map(|layer| metres(layer.height())))
    }

    /// The heights of a cell's open floors, in millimetres.
    pub(crate) fn open_floors(&mut self, cell: IVec2) -> impl Iterator<Item = i32> + '_ {
        let layers = self.tile(cell).layers(Tile::index_of(cell));
        layers.filter(|layer| layer.kind() == Kind::Open).map(|layer| layer.height())
    }

    /// Fails if any tile that this cursor used could not be loaded.
    pub(crate) fn check(&self) -> Result<(), Error> {
        self.error.clone().map_or(Ok(()), Err)
    }

    /// Returns the tile that contains a cell.
    #[inline(always)]
    pub(crate) fn tile(&mut self, cell: IVec2) -> &Tile {
        let key = cell >> TILE_SHIFT;
        let slot = ((key.y & (CACHE_SIDE - 1)) * CACHE_SIDE + (key.x & (CACHE_SIDE - 1))) as usize;
        if self.cache[slot].0 != key {
            self.fetch(slot, key);
        }
        &self.cache[slot].1
    }

    #[cold]
    fn fetch(&mut self, slot: usize, key: IVec2) {
        let tile = self.map.tile(key).map_err(|error| _ = self.error.get_or_insert(error));
        self.cache[slot] = (key, tile.unwrap_or_default());
    }
}
