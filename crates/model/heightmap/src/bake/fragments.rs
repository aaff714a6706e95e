//! The fragments that were rasterised into a tile's cells, and how they are resolved into layers.

use bytemuck::{Pod, Zeroable};

use super::facet::face;
use crate::Settings;
use crate::settings::millimetres;
use crate::tile::{Kind, Layer, MAX_LAYERS, TILE_CELLS, Tile};

/// The height of an unreachable surface is rounded to this many millimetres, which compresses
/// better.
const UNREACHABLE_QUANTUM: i32 = 500;

/// A cell's surface count and the keys of its first two surfaces. The layout matches `Head` in
/// `bake.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Head {
    count: u32,
    keys: [i32; 2],
}

/// A fragment that is not stored in its cell's [`Head`]: a wall, or a third or later surface.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Overflow {
    pub cell_index: u32,
    /// For a wall, its lowest height in the cell, in millimetres. For a surface, its key.
    low: i32,
    /// For a wall, its greatest height in the cell. For a surface, [`SURFACE`].
    high: i32,
}

/// The value of [`Overflow::high`] that marks a surface.
const SURFACE: i32 = i32::MIN;

pub(super) struct Fragments {
    pub heads: Vec<Head>,
    pub overflow: Vec<Overflow>,
}

impl Fragments {
    pub fn empty() -> Self {
        Self { heads: bytemuck::zeroed_vec(TILE_CELLS), overflow: Vec::new() }
    }

    pub fn add_surface(&mut self, cell_index: usize, key: i32) {
        let head = &mut self.heads[cell_index];
        match head.keys.get_mut(head.count as usize) {
            Some(slot) => *slot = key,
            None => self.overflow.push(Overflow {
                cell_index: cell_index as u32,
                low: key,
                high: SURFACE,
            }),
        }
        head.count += 1;
    }

    pub fn add_wall(&mut self, cell_index: usize, [low, high]: [i32; 2]) {
        self.overflow.push(Overflow { cell_index: cell_index as u32, low, high });
    }

    /// Resolves the fragments into a tile. Fails with the index of a cell that has too many layers.
    pub fn resolve(mut self, settings: &Settings) -> Result<Tile, usize> {
        let agent = Agent { step: settings.max_climb(), headroom: millimetres(settings.headroom) };
        self.overflow.sort_unstable_by_key(|fragment| fragment.cell_index);
        let mut groups = self.overflow.chunk_by(|a, b| a.cell_index == b.cell_index).peekable();
        let (mut tile, mut keys, mut layers) = (Tile::default(), Vec::new(), Vec::new());
        let mut is_reachable = false;
        for (cell_index, head) in self.heads.iter().enumerate() {
            let overflow =
                groups.next_if(|group| group[0].cell_index as usize == cell_index).unwrap_or(&[]);
            if head.count == 1 && overflow.is_empty() {
                is_reachable |= head.keys[0] & face::KIND != face::UNREACHABLE;
                tile.set(cell_index, 0, agent.layer(head.keys[0], &[]));
                continue;
            }
            keys.clear();
            keys.extend(head.keys.iter().take(head.count as usize));
            keys.extend(overflow.iter().filter(|it| it.high == SURFACE).map(|it| it.low));
            keys.sort_unstable_by(|a, b| b.cmp(a));
            agent.layers(&keys, overflow, &mut layers);
            if layers.len() > MAX_LAYERS {
                return Err(cell_index);
            }
            is_reachable |= layers.iter().any(|layer| layer.kind() != Kind::Top)
                || keys.first().is_some_and(|key| key & face::KIND == face::STEEP);
            for (number, &layer) in layers.iter().rev().enumerate() {
                tile.set(cell_index, number, layer);
            }
        }
        if !is_reachable {
            let tops = tile.planes.iter_mut().filter(|layer| **layer != Layer::NOTHING);
            let tops: Vec<&mut Layer> = tops.collect();
            let highest = tops.iter().map(|layer| layer.0).max().unwrap_or(0);
            tops.into_iter().for_each(|layer| layer.0 = highest);
        }
        Ok(tile)
    }
}

/// The dimensions of the agent for which floors are classified, in millimetres.
struct Agent {
    step: i32,
    headroom: i32,
}

impl Agent {
    /// Fills `layers` with a cell's layers from the top down. `keys` are its surfaces in that
    /// order.
    fn layers(&self, keys: &[i32], overflow: &[Overflow], layers: &mut Vec<Layer>) {
        layers.clear();
        let (mut above, mut solids_entered) = (None, 0_u32);
        for &key in keys {
            let height = key >> face::BITS;
            let has_room = solids_entered == 0 && key & face::KIND == face::FLOOR;
            if above.is_none_or(|above| has_room && above - height >= self.headroom) {
                layers.push(self.layer(key, overflow));
            }
            above = Some(height);
            // Saturate, because going down through a room whose faces point inward meets a downward
            // face first.
            solids_entered = match (key & face::SOLID != 0, key & face::KIND) {
                (false, _) => solids_entered,
                (true, face::DOWN) => solids_entered.saturating_sub(1),
                (true, _) => solids_entered + 1,
            };
        }
    }

    fn layer(&self, key: i32, overflow: &[Overflow]) -> Layer {
        let height = key >> face::BITS;
        let blocks =
            |wall: &Overflow| wall.high > height + self.step && wall.low < height + self.headroom;
        match key & face::KIND {
            face::FLOOR if overflow.iter().any(blocks) => Layer::new(height, Kind::Walled),
            face::FLOOR => Layer::new(height, Kind::Open),
            face::UNREACHABLE => Layer::new(
                (height + UNREACHABLE_QUANTUM / 2).div_euclid(UNREACHABLE_QUANTUM)
                    * UNREACHABLE_QUANTUM,
                Kind::Top,
            ),
            _ => Layer::new(height, Kind::Top),
        }
    }
}
