//! The height map, and its cache of unpacked tiles.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use flaneur_geom::{Bounds, LonLat};
use glam::IVec2;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::bake::MAX_CELL;
use crate::file::Stored;
use crate::lazy::{Lazy, Packed};
use crate::tile::{TILE_SHIFT, Tile};
use crate::{Baker, Error, Geometry, Settings, pack};

/// The most cells in a map: enough for a city of 300 km² in cells of 20 cm.
const MAX_CELLS: f64 = 8e9;
/// The default size of the cache of unpacked tiles, in bytes.
const DEFAULT_BUDGET: usize = 512 << 20;

/// The floors of a model in each cell of a grid. Tiles are baked, or read from a file, on first
/// use, and a bounded cache keeps them unpacked.
pub struct HeightMap {
    pub(crate) settings: Settings,
    pub(crate) bounds: Bounds,
    pub(crate) origin: Option<LonLat>,
    pub(crate) source: Source,
    budget: usize,
    cache: Mutex<TileCache>,
}

pub(crate) enum Source {
    Lazy(Lazy),
    Stored(Stored),
}

/// A cache of unpacked tiles with clock (second-chance) eviction. Each tile has a "recently used"
/// flag.
#[derive(Default)]
struct TileCache {
    tiles: FxHashMap<IVec2, (Arc<Tile>, bool)>,
    clock: VecDeque<IVec2>,
    bytes: usize,
}

impl HeightMap {
    /// Creates the map of some geometry, without baking anything yet. Fails if a setting is out of
    /// range or the geometry is too large.
    pub fn new(
        geometry: impl Geometry + 'static,
        settings: Settings,
        baker: Baker,
    ) -> Result<Self, Error> {
        let bounds = geometry.bounds();
        check(&settings, bounds)?;
        let tiles = [bounds.min, bounds.max].map(|it| settings.cell_of(it) >> TILE_SHIFT);
        let lazy = Lazy::new(Box::new(geometry), settings, baker, tiles);
        Ok(Self::of(settings, bounds, Source::Lazy(lazy)))
    }

    pub(crate) fn of(settings: Settings, bounds: Bounds, source: Source) -> Self {
        Self {
            settings,
            bounds,
            origin: None,
            source,
            budget: DEFAULT_BUDGET,
            cache: Mutex::default(),
        }
    }

    /// Reuses the tiles of an earlier map wherever their triangles and settings are unchanged.
    #[must_use]
    pub fn reusing(mut self, earlier: &Self) -> Self {
        let tiles: Vec<Packed> = match &earlier.source {
            Source::Lazy(lazy) => lazy.baked_tiles().cloned().collect(),
            Source::Stored(file) => earlier.keys().filter_map(|key| file.tile(key).ok()).collect(),
        };
        if let Source::Lazy(lazy) = &mut self.source {
            lazy.earlier.extend(tiles.into_iter().map(|tile| (tile.content, tile.bytes)));
        }
        self
    }

    /// Sets the approximate size of the cache of unpacked tiles, in bytes. The default is 512 MiB.
    #[must_use]
    pub fn with_budget(self, bytes: usize) -> Self {
        Self { budget: bytes, ..self }
    }

    /// Sets the longitude and latitude of the origin of the map's transverse Mercator frame.
    #[must_use]
    pub fn with_origin(self, origin: Option<LonLat>) -> Self {
        Self { origin, ..self }
    }

    /// The settings that the map is baked with.
    pub fn settings(&self) -> Settings {
        self.settings
    }

    /// The area that the map covers.
    pub fn bounds(&self) -> Bounds {
        self.bounds
    }

    /// The number of cells from west to east, and from south to north.
    pub fn size(&self) -> [usize; 2] {
        let [first, last] = self.cells();
        (last - first + 1).to_array().map(|count| count as usize)
    }

    /// The number of tiles rasterised so far. Tiles that were reused or read from a file do not
    /// count.
    pub fn tiles_baked(&self) -> usize {
        match &self.source {
            Source::Lazy(lazy) => lazy.baked.load(Ordering::Relaxed),
            Source::Stored(_) => 0,
        }
    }

    /// The current size of the cache of unpacked tiles, in bytes.
    #[doc(hidden)]
    pub fn resident_bytes(&self) -> usize {
        self.cache().bytes
    }

    /// Bakes all remaining tiles in parallel. Calls `progress` with the number of windows done and
    /// the total.
    pub fn bake_all(&self, progress: &(dyn Fn(usize, usize) + Sync)) -> Result<(), Error> {
        let Source::Lazy(lazy) = &self.source else { return Ok(()) };
        let (count, next, done) = (lazy.window_count(), AtomicUsize::new(0), AtomicUsize::new(0));
        // Take the windows in order, so that those that share geometry are baked at about the same
        // time.
        (0..count).into_par_iter().try_for_each(|_| {
            lazy.window(next.fetch_add(1, Ordering::Relaxed))?;
            progress(done.fetch_add(1, Ordering::Relaxed) + 1, count);
            Ok(())
        })
    }

    /// Bakes and unpacks the tiles that touch a rectangle, so that later lookups there are fast.
    pub fn bake_within(&self, bounds: Bounds) -> Result<(), Error> {
        let [low, high] =
            [bounds.min, bounds.max].map(|it| self.settings.cell_of(it) >> TILE_SHIFT);
        self.keys()
            .filter(|&key| key.clamp(low, high) == key)
            .try_for_each(|key| self.tile(key).map(drop))
    }

    /// The south-west and the north-east cell.
    pub(crate) fn cells(&self) -> [IVec2; 2] {
        [self.bounds.min, self.bounds.max].map(|corner| self.settings.cell_of(corner))
    }

    /// The keys of all tiles, row by row from the south.
    pub(crate) fn keys(&self) -> impl Iterator<Item = IVec2> + use<> {
        let [first, last] = self.cells().map(|cell| cell >> TILE_SHIFT);
        (first.y..=last.y).flat_map(move |y| (first.x..=last.x).map(move |x| IVec2::new(x, y)))
    }

    pub(crate) fn packed(&self, key: IVec2) -> Result<Packed, Error> {
        let [first, last] = self.cells().map(|cell| cell >> TILE_SHIFT);
        match &self.source {
            _ if key.clamp(first, last) != key => Ok(Packed::default()),
            Source::Lazy(lazy) => lazy.tile(key),
            Source::Stored(file) => file.tile(key),
        }
    }

    pub(crate) fn tile(&self, key: IVec2) -> Result<Arc<Tile>, Error> {
        if let Some((tile, is_used)) = self.cache().tiles.get_mut(&key) {
            *is_used = true;
            return Ok(Arc::clone(tile));
        }
        let tile = match (pack::unpack(&self.packed(key)?.bytes), &self.source) {
            (None, Source::Stored(file)) => return Err(file.damaged(key)),
            (tile, _) => Arc::new(tile.unwrap_or_default()),
        };
        self.cache().insert(key, &tile, self.budget);
        Ok(tile)
    }

    fn cache(&self) -> MutexGuard<'_, TileCache> {
        self.cache.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl TileCache {
    fn insert(&mut self, key: IVec2, tile: &Arc<Tile>, budget: usize) {
        if self.tiles.insert(key, (Arc::clone(tile), true)).is_none() {
            self.clock.push_back(key);
            self.bytes += tile.bytes();
        }
        while self.bytes > budget
            && let Some(key) = self.clock.pop_front()
        {
            match self.tiles.get_mut(&key) {
                Some((_, is_used)) if *is_used => {
                    *is_used = false;
                    self.clock.push_back(key);
                }
                _ => self.bytes -= self.tiles.remove(&key).map_or(0, |(tile, _)| tile.bytes()),
            }
        }
    }
}

pub(crate) fn check(settings: &Settings, bounds: Bounds) -> Result<(), Error> {
    settings.validate()?;
    let (cell, size) = (settings.cell, bounds.size());
    let distance = bounds.min.abs().max(bounds.max.abs()).max_element();
    let cause = if !(size.is_finite() && size.min_element() >= 0.0 && distance < MAX_CELL * cell) {
        format!(
            "the model reaches {distance:.0} m from the origin, and the limit is {:.0} m",
            MAX_CELL * cell
        )
    } else if (size / cell).element_product() > MAX_CELLS {
        format!("{:.0} x {:.0} m is over the limit of {MAX_CELLS} cells", size.x, size.y)
    } else {
        return Ok(());
    };
    Err(Error::Limit(format!("{cause} for cells of {cell} m; choose larger ones")))
}
