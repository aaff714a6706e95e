//! A square of cells, each with its layers from the lowest up.

use glam::IVec2;

/// A tile is two to this power cells across.
pub(crate) const TILE_SHIFT: i32 = 7;
pub(crate) const TILE: i32 = 1 << TILE_SHIFT;
pub(crate) const TILE_CELLS: usize = (TILE * TILE) as usize;
/// The most layers of one cell: more than the storeys of any building.
pub(crate) const MAX_LAYERS: usize = 255;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// A floor that one can stand on.
    Open,
    /// A floor that a wall stands on somewhere in the cell.
    Walled,
    /// The topmost surface, where that is no floor.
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

    pub fn is_open(self) -> bool {
        self.0 & 3 == Kind::Open as i32
    }

    pub fn kind(self) -> Kind {
        [Kind::Open, Kind::Walled, Kind::Top, Kind::Nothing][self.0 as usize & 3]
    }
}

/// Layer `n` of a cell is in plane `n`, and a plane is rows of cells from the south.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Tile {
    pub planes: Vec<Layer>,
}

impl Tile {
    /// The place in a plane of a cell of the world.
    pub fn place_of(cell: IVec2) -> usize {
        ((cell.y & (TILE - 1)) * TILE + (cell.x & (TILE - 1))) as usize
    }

    /// The cell at a place in a plane, counted from the tile's corner.
    pub fn cell_at(place: usize) -> IVec2 {
        IVec2::new(place as i32 % TILE, place as i32 / TILE)
    }

    pub fn layers(&self, place: usize) -> impl Iterator<Item = Layer> + '_ {
        let layers = self.planes.chunks_exact(TILE_CELLS).map(move |plane| plane[place]);
        layers.take_while(|&layer| layer != Layer::NOTHING)
    }

    pub fn set(&mut self, place: usize, number: usize, layer: Layer) {
        if self.planes.len() <= number * TILE_CELLS {
            self.planes.resize((number + 1) * TILE_CELLS, Layer::NOTHING);
        }
        self.planes[number * TILE_CELLS + place] = layer;
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>() + size_of_val(self.planes.as_slice())
    }
}
