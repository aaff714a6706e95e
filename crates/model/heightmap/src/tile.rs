//! A tile: a square of cells, each with its layers from the lowest up.

use glam::IVec2;

/// The base-2 logarithm of [`TILE`].
pub(crate) const TILE_SHIFT: i32 = 7;
/// The side of a tile, in cells.
pub(crate) const TILE: i32 = 1 << TILE_SHIFT;
/// The number of cells in a tile.
pub(crate) const TILE_CELLS: usize = (TILE * TILE) as usize;
/// The most layers in one cell: more than the storeys of any building.
pub(crate) const MAX_LAYERS: usize = 255;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// A floor that an agent can stand on.
    Open,
    /// A floor that is blocked by a wall somewhere in the cell.
    Walled,
    /// The topmost surface of a cell, if it is not a floor.
    Top,
    Nothing,
}

/// A height in millimetres, with its kind in the two lowest bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Layer(pub i32);

impl Layer {
    pub const NOTHING: Self = Self::new(0, Kind::Nothing);

    pub const fn new(height: i32, kind: Kind) -> Self {
        Self(height << 2 | kind as i32)
    }

    pub fn height(self) -> i32 {
        self.0 >> 2
    }

    pub fn kind(self) -> Kind {
        [Kind::Open, Kind::Walled, Kind::Top, Kind::Nothing][self.0 as usize & 3]
    }
}

/// The layers of a square of cells. Layer `n` of every cell is in plane `n`, and each plane is
/// stored row by row from the south.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Tile {
    pub planes: Vec<Layer>,
}

impl Tile {
    /// Returns the index within a plane of a cell given in world coordinates.
    pub fn index_of(cell: IVec2) -> usize {
        ((cell.y & (TILE - 1)) * TILE + (cell.x & (TILE - 1))) as usize
    }

    /// Returns the cell at an index within a plane, relative to the tile's south-west corner.
    pub fn cell_at(index: usize) -> IVec2 {
        IVec2::new(index as i32 % TILE, index as i32 / TILE)
    }

    pub fn layers(&self, index: usize) -> impl Iterator<Item = Layer> + '_ {
        let layers = self.planes.chunks_exact(TILE_CELLS).map(move |plane| plane[index]);
        layers.take_while(|&layer| layer != Layer::NOTHING)
    }

    pub fn set(&mut self, index: usize, number: usize, layer: Layer) {
        if self.planes.len() <= number * TILE_CELLS {
            self.planes.resize((number + 1) * TILE_CELLS, Layer::NOTHING);
        }
        self.planes[number * TILE_CELLS + index] = layer;
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>() + size_of_val(self.planes.as_slice())
    }
}
