//! Looks cells up, quickly as long as they lie near each other.

use std::sync::Arc;

use glam::{DVec2, IVec2};

use crate::settings::{metres, millimetres};
use crate::tile::{Kind, TILE_CELLS, TILE_SHIFT, Tile};
use crate::{Error, HeightMap};

/// A cursor holds a square of this many tiles across.
const HELD: i32 = 4;

/// A surface that faces up, is no steeper than the settings allow, and has headroom.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Floor {
    /// Its height at the cell's middle, to the millimetre.
    pub height: f64,
    /// Whether no wall stands on it anywhere in the cell.
    pub is_open: bool,
}

/// One thread's view of a map. It holds on to the tiles that it last looked at.
pub struct Cursor<'a> {
    map: &'a HeightMap,
    held: [(IVec2, Arc<Tile>); (HELD * HELD) as usize],
    /// The first tile that could not be had. It reads as empty meanwhile.
    fault: Option<Error>,
}

impl HeightMap {
    /// A cursor, to look floors up with.
    pub fn cursor(&self) -> Cursor<'_> {
        let empty = Arc::<Tile>::default();
        let held = std::array::from_fn(|_| (IVec2::MAX, Arc::clone(&empty)));
        Cursor { map: self, held, fault: None }
    }
}

impl Cursor<'_> {
    /// The floors at a point, from the lowest up.
    pub fn floors(&mut self, point: DVec2) -> Result<Vec<Floor>, Error> {
        let cell = self.map.settings.cell_of(point);
        let layers = self.tile(cell).layers(Tile::place_of(cell));
        let floors = layers.filter(|layer| layer.kind() != Kind::Top).map(|layer| Floor {
            height: metres(layer.height()),
            is_open: layer.kind() == Kind::Open,
        });
        let floors = floors.collect();
        self.check().map(|()| floors)
    }

    /// The height of the floor at a point that is within a step of `height`, if there is one.
    pub fn floor_near(&mut self, point: DVec2, height: f64) -> Result<Option<f64>, Error> {
        let (cell, reach) = (self.map.settings.cell_of(point), self.map.settings.stride());
        let mut layers = self.tile(cell).layers(Tile::place_of(cell));
        let is_near = |found: i32| found.abs_diff(millimetres(height)) <= reach as u32;
        let found = layers.find(|layer| layer.kind() != Kind::Top && is_near(layer.height()));
        drop(layers);
        self.check().map(|()| found.map(|layer| metres(layer.height())))
    }

    /// The paper's test: the open floor of a cell that is within `reach` of a height, in millimetres.
    #[inline(always)]
    pub(crate) fn step_onto(&mut self, cell: IVec2, height: i32, reach: i32) -> Option<i32> {
        let (planes, mut place) = (&self.tile(cell).planes, Tile::place_of(cell));
        while (planes.get(place)?.height() - height).abs() > reach {
            place += TILE_CELLS;
        }
        planes[place].is_open().then(|| planes[place].height())
    }

    /// The heights of a cell's open floors, in millimetres.
    pub(crate) fn open_floors(&mut self, cell: IVec2) -> impl Iterator<Item = i32> + '_ {
        let layers = self.tile(cell).layers(Tile::place_of(cell));
        layers.filter(|layer| layer.kind() == Kind::Open).map(|layer| layer.height())
    }

    /// Fails if a tile that was looked at could not be had.
    pub(crate) fn check(&self) -> Result<(), Error> {
        self.fault.clone().map_or(Ok(()), Err)
    }

    /// The tile that a cell is in.
    #[inline(always)]
    pub(crate) fn tile(&mut self, cell: IVec2) -> &Tile {
        let key = cell >> TILE_SHIFT;
        let slot = ((key.y & (HELD - 1)) * HELD + (key.x & (HELD - 1))) as usize;
        if self.held[slot].0 != key {
            self.fetch(slot, key);
        }
        &self.held[slot].1
    }

    #[cold]
    fn fetch(&mut self, slot: usize, key: IVec2) {
        let tile = self.map.tile(key).map_err(|fault| _ = self.fault.get_or_insert(fault));
        self.held[slot] = (key, tile.unwrap_or_default());
    }
}
