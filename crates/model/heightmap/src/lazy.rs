//! Bakes tiles on first use, and reuses those of an earlier map whose content hash is the same.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use glam::IVec2;
use rustc_hash::FxHashMap;

use crate::bake::Window;
use crate::{Baker, Error, Geometry, Settings, pack};

/// A compressed tile.
#[derive(Clone, Debug, Default)]
pub(crate) struct Packed {
    /// A hash of the input that the tile was baked from.
    pub content: u64,
    pub bytes: Arc<[u8]>,
}

pub(crate) struct Lazy {
    geometry: Box<dyn Geometry>,
    settings: Settings,
    baker: Baker,
    /// The key of the south-west tile.
    first: IVec2,
    /// The number of windows from west to east.
    columns: i32,
    windows: Vec<OnceLock<Result<Vec<Packed>, Error>>>,
    /// The tiles of an earlier map, by content hash.
    pub earlier: FxHashMap<u64, Arc<[u8]>>,
    pub baked: AtomicUsize,
}

impl Lazy {
    /// Covers the tiles from `first` to `last`, inclusive.
    pub fn new(
        geometry: Box<dyn Geometry>,
        settings: Settings,
        baker: Baker,
        [first, last]: [IVec2; 2],
    ) -> Self {
        let count = (last - first) / baker.window() + 1;
        let windows = (0..count.element_product()).map(|_| OnceLock::new()).collect();
        let (earlier, baked) = Default::default();
        Self { geometry, settings, baker, first, columns: count.x, windows, earlier, baked }
    }

    pub fn window_count(&self) -> usize {
        self.windows.len()
    }

    /// Returns a tile, baking its window if necessary. The key must be within the map.
    pub fn tile(&self, key: IVec2) -> Result<Packed, Error> {
        let side = self.baker.window();
        let (window, within) = ((key - self.first) / side, (key - self.first) % side);
        let tiles = self.window((window.y * self.columns + window.x) as usize)?;
        Ok(tiles[(within.y * side + within.x) as usize].clone())
    }

    pub fn window(&self, index: usize) -> Result<&[Packed], Error> {
        self.windows[index].get_or_init(|| self.bake(index as i32)).as_deref().map_err(Error::clone)
    }

    /// The tiles that are already baked.
    pub fn baked_tiles(&self) -> impl Iterator<Item = &Packed> {
        self.windows.iter().filter_map(OnceLock::get).flatten().flatten()
    }

    fn bake(&self, index: i32) -> Result<Vec<Packed>, Error> {
        let side = self.baker.window();
        let first = self.first + IVec2::new(index % self.columns, index / self.columns) * side;
        let window = Window::gather(self.geometry.as_ref(), &self.settings, first, side)?;
        let (mut tiles, mut wanted) = (Vec::new(), Vec::new());
        for (tile_index, &content) in window.contents.iter().enumerate() {
            let earlier = self.earlier.get(&content).cloned();
            wanted
                .extend((earlier.is_none() && !window.is_empty(tile_index)).then_some(tile_index));
            tiles.push(Packed { content, bytes: earlier.unwrap_or_default() });
        }
        self.baked.fetch_add(wanted.len(), Ordering::Relaxed);
        let keep = |tile_index: usize, tile| tiles[tile_index].bytes = pack::pack(&tile).into();
        self.baker.bake(&window, &wanted, &self.settings, keep)?;
        Ok(tiles)
    }
}
