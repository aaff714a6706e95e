//! All that was drawn into a tile's cells, and the floors that follow from it.

use bytemuck::{Pod, Zeroable};

use super::facet::face;
use crate::Settings;
use crate::settings::millimetres;
use crate::tile::{Kind, Layer, MAX_LAYERS, TILE_CELLS, Tile};

/// The height of what nobody gets onto is rounded to this many millimetres.
const ROUGHLY: i32 = 500;

/// A cell's count of surfaces and the keys of the first two, as `bake.wgsl` declares it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Head {
    count: u32,
    keys: [i32; 2],
}

/// A wall in a cell, or a surface for which its head had no room.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Extra {
    pub place: u32,
    /// For a surface, its key.
    low: i32,
    /// For a surface, `SURFACE`.
    high: i32,
}

const SURFACE: i32 = i32::MIN;

pub(super) struct Fragments {
    pub heads: Vec<Head>,
    pub extras: Vec<Extra>,
}

impl Fragments {
    pub fn empty() -> Self {
        Self { heads: bytemuck::zeroed_vec(TILE_CELLS), extras: Vec::new() }
    }

    pub fn add_surface(&mut self, place: usize, key: i32) {
        let head = &mut self.heads[place];
        match head.keys.get_mut(head.count as usize) {
            Some(slot) => *slot = key,
            None => self.extras.push(Extra { place: place as u32, low: key, high: SURFACE }),
        }
        head.count += 1;
    }

    pub fn add_wall(&mut self, place: usize, [low, high]: [i32; 2]) {
        self.extras.push(Extra { place: place as u32, low, high });
    }

    /// The tile, or the place of a cell that has too many layers.
    pub fn resolve(mut self, settings: &Settings) -> Result<Tile, usize> {
        let body = Body { step: settings.stride(), headroom: millimetres(settings.headroom) };
        self.extras.sort_unstable_by_key(|extra| extra.place);
        let mut groups = self.extras.chunk_by(|a, b| a.place == b.place).peekable();
        let (mut tile, mut keys, mut layers) = (Tile::default(), Vec::new(), Vec::new());
        let mut is_reachable = false;
        for (place, head) in self.heads.iter().enumerate() {
            let extras = groups.next_if(|group| group[0].place as usize == place).unwrap_or(&[]);
            if head.count == 1 && extras.is_empty() {
                is_reachable |= head.keys[0] & face::KIND != face::UNREACHABLE;
                tile.set(place, 0, body.layer(head.keys[0], &[]));
                continue;
            }
            keys.clear();
            keys.extend(head.keys.iter().take(head.count as usize));
            keys.extend(extras.iter().filter(|it| it.high == SURFACE).map(|it| it.low));
            keys.sort_unstable_by(|a, b| b.cmp(a));
            body.layers(&keys, extras, &mut layers);
            if layers.len() > MAX_LAYERS {
                return Err(place);
            }
            is_reachable |= layers.iter().any(|layer| layer.kind() != Kind::Top)
                || keys.first().is_some_and(|key| key & face::KIND == face::STEEP);
            for (number, &layer) in layers.iter().rev().enumerate() {
                tile.set(place, number, layer);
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

/// In millimetres.
struct Body {
    step: i32,
    headroom: i32,
}

impl Body {
    /// A cell's layers from the top down, given its surfaces in that order.
    fn layers(&self, keys: &[i32], extras: &[Extra], layers: &mut Vec<Layer>) {
        layers.clear();
        let (mut above, mut solids_entered) = (None, 0_u32);
        for &key in keys {
            let height = key >> face::BITS;
            let has_room = solids_entered == 0 && key & face::KIND == face::FLOOR;
            if above.is_none_or(|above| has_room && above - height >= self.headroom) {
                layers.push(self.layer(key, extras));
            }
            above = Some(height);
            // A room that is modelled from within is left before it is entered.
            solids_entered = match (key & face::SOLID != 0, key & face::KIND) {
                (false, _) => solids_entered,
                (true, face::DOWN) => solids_entered.saturating_sub(1),
                (true, _) => solids_entered + 1,
            };
        }
    }

    fn layer(&self, key: i32, extras: &[Extra]) -> Layer {
        let height = key >> face::BITS;
        let blocks =
            |wall: &Extra| wall.high > height + self.step && wall.low < height + self.headroom;
        match key & face::KIND {
            face::FLOOR if extras.iter().any(blocks) => Layer::new(height, Kind::Walled),
            face::FLOOR => Layer::new(height, Kind::Open),
            face::UNREACHABLE => {
                Layer::new((height + ROUGHLY / 2).div_euclid(ROUGHLY) * ROUGHLY, Kind::Top)
            }
            _ => Layer::new(height, Kind::Top),
        }
    }
}
