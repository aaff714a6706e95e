//! The collision map: a grid of its own that says where somebody stands.

use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

use glam::{IVec2, Vec2};

use super::prefetch::prefetch;
use crate::Error;

/// A byte for each cell.
const MAX_CELLS: usize = 1 << 30;
/// Each bit of a cell stands for every eighth slice of two to this power millimetres of height.
const SLICE_SHIFT: i32 = 11;
/// People nearer than this many millimetres in height are in each other's way.
const STATURE: i32 = 1000;
/// A square of this many cells across is one cache line.
const BLOCK: i32 = 8;

/// Threads never work on cells near each other at one time, so plain loads and stores are enough.
pub(super) struct CollisionMap {
    per_metre: f32,
    blocks_across: i32,
    cells: Vec<AtomicU8>,
}

impl CollisionMap {
    /// For places from the origin to `size`.
    pub fn new(size: Vec2, cell: f32) -> Result<Self, Error> {
        let blocks = (size / cell).as_ivec2() / BLOCK + 3;
        let count = blocks.as_i64vec2().element_product() as usize * (BLOCK * BLOCK) as usize;
        if count > MAX_CELLS {
            let cause = format!("a collision map may have {MAX_CELLS} cells, not {count}");
            return Err(Error::Limit(format!("{cause}; choose a larger spacing")));
        }
        let cells = std::iter::repeat_with(AtomicU8::default).take(count).collect();
        Ok(Self { per_metre: 1.0 / cell, blocks_across: blocks.x, cells })
    }

    /// There is a block of cells round the map.
    #[inline(always)]
    pub fn cell_of(&self, at: Vec2) -> IVec2 {
        super::whole(at * self.per_metre) + BLOCK
    }

    #[inline(always)]
    fn row(&self, y: i32) -> usize {
        (y as usize / BLOCK as usize * self.blocks_across as usize * BLOCK as usize
            + y as usize % BLOCK as usize)
            * BLOCK as usize
    }

    #[inline(always)]
    fn column(x: i32) -> usize {
        x as usize / BLOCK as usize * (BLOCK * BLOCK) as usize + x as usize % BLOCK as usize
    }

    /// Asks for the cells round one.
    #[inline(always)]
    pub fn prepare(&self, cell: IVec2) {
        let columns = [-1, 1].map(|step| Self::column(cell.x + step));
        for row in [-1, 1].map(|step| self.row(cell.y + step)) {
            columns.iter().filter_map(|column| self.cells.get(row + column)).for_each(prefetch);
        }
    }

    /// Moves somebody from one place and height to another, if there is room.
    #[inline(always)]
    pub fn shift(&self, from: (Vec2, i32), to: (Vec2, i32)) -> bool {
        let [from, to] = [from, to].map(|(at, height)| (self.cell_of(at), height));
        self.toggle(from.0, from.1);
        let has_room = self.has_room(to.0, to.1);
        let (cell, height) = if has_room { to } else { from };
        self.toggle(cell, height);
        has_room
    }

    /// Marks or unmarks somebody.
    #[inline(always)]
    pub fn toggle(&self, cell: IVec2, height: i32) {
        let byte = &self.cells[self.row(cell.y) + Self::column(cell.x)];
        byte.store(byte.load(Relaxed) ^ bit(height), Relaxed);
    }

    /// Whether nobody is in a cell or the eight round it, at about a height.
    #[inline(always)]
    pub fn has_room(&self, cell: IVec2, height: i32) -> bool {
        let columns = [-1, 0, 1].map(|step| Self::column(cell.x + step));
        let mut taken = 0;
        for row in [-1, 0, 1].map(|step| self.row(cell.y + step)) {
            columns.iter().for_each(|column| taken |= self.cells[row + column].load(Relaxed));
        }
        taken & (bit(height - STATURE) | bit(height + STATURE)) == 0
    }
}

fn bit(height: i32) -> u8 {
    1 << (height >> SLICE_SHIFT & 7)
}
