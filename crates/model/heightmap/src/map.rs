//! The map, and the tiles of it that are unpacked in memory.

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

/// A city of 300 km² in cells of 20 cm.
const MAX_CELLS: f64 = 8e9;
const DEFAULT_BUDGET: usize = 512 << 20;

/// The floors of a model, cell by cell. Its tiles are baked, or read from their file, when they
/// are first looked at, and only so many are kept unpacked.
pub struct HeightMap {
    pub(crate) settings: Settings,
    pub(crate) bounds: Bounds,
    pub(crate) origin: Option<LonLat>,
    pub(crate) source: Source,
    budget: usize,
    pages: Mutex<Pages>,
}

pub(crate) enum Source {
    Lazy(Lazy),
    Stored(Stored),
}

/// Unpacked tiles. One that has been used since the hand last passed it gets another round.
#[derive(Default)]
struct Pages {
    tiles: FxHashMap<IVec2, (Arc<Tile>, bool)>,
    round: VecDeque<IVec2>,
    bytes: usize,
}

impl HeightMap {
    /// The map of some geometry, with nothing baked yet.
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
            pages: Mutex::default(),
        }
    }

    /// Takes over the tiles of an earlier map, wherever their triangles and settings are the same.
    #[must_use]
    pub fn reusing(mut self, earlier: &Self) -> Self {
        let tiles: Vec<Packed> = match &earlier.source {
            Source::Lazy(lazy) => lazy.at_hand().cloned().collect(),
            Source::Stored(file) => earlier.keys().filter_map(|key| file.tile(key).ok()).collect(),
        };
        if let Source::Lazy(lazy) = &mut self.source {
            lazy.earlier.extend(tiles.into_iter().map(|tile| (tile.content, tile.bytes)));
        }
        self
    }

    /// Keeps about this many bytes of unpacked tiles at most, instead of 512 MiB.
    #[must_use]
    pub fn with_budget(self, bytes: usize) -> Self {
        Self { budget: bytes, ..self }
    }

    /// Says where on Earth the origin of its transverse Mercator frame lies.
    #[must_use]
    pub fn with_origin(self, origin: Option<LonLat>) -> Self {
        Self { origin, ..self }
    }

    /// What it is baked with.
    pub fn settings(&self) -> Settings {
        self.settings
    }

    /// What it covers.
    pub fn bounds(&self) -> Bounds {
        self.bounds
    }

    /// How many cells it has from west to east and from south to north.
    pub fn size(&self) -> [usize; 2] {
        let [first, last] = self.cells();
        (last - first + 1).to_array().map(|count| count as usize)
    }

    /// How many tiles have been drawn so far, as against reused or read.
    pub fn tiles_baked(&self) -> usize {
        match &self.source {
            Source::Lazy(lazy) => lazy.baked.load(Ordering::Relaxed),
            Source::Stored(_) => 0,
        }
    }

    /// The bytes of the tiles that are unpacked now.
    #[doc(hidden)]
    pub fn resident_bytes(&self) -> usize {
        self.pages().bytes
    }

    /// Bakes all that is not yet baked, and calls `progress` with the parts done and their number.
    pub fn bake_all(&self, progress: &(dyn Fn(usize, usize) + Sync)) -> Result<(), Error> {
        let Source::Lazy(lazy) = &self.source else { return Ok(()) };
        let (count, next, done) = (lazy.window_count(), AtomicUsize::new(0), AtomicUsize::new(0));
        // Taken in order, windows that share geometry are baked at about the same time.
        (0..count).into_par_iter().try_for_each(|_| {
            lazy.window(next.fetch_add(1, Ordering::Relaxed))?;
            progress(done.fetch_add(1, Ordering::Relaxed) + 1, count);
            Ok(())
        })
    }

    /// Bakes and unpacks the tiles that touch a rectangle, so that looking there is quick.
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

    /// Every tile, row by row from the south.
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
        if let Some((tile, is_used)) = self.pages().tiles.get_mut(&key) {
            *is_used = true;
            return Ok(Arc::clone(tile));
        }
        let tile = match (pack::unpack(&self.packed(key)?.bytes), &self.source) {
            (None, Source::Stored(file)) => return Err(file.damaged(key)),
            (tile, _) => Arc::new(tile.unwrap_or_default()),
        };
        self.pages().keep(key, &tile, self.budget);
        Ok(tile)
    }

    fn pages(&self) -> MutexGuard<'_, Pages> {
        self.pages.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Pages {
    fn keep(&mut self, key: IVec2, tile: &Arc<Tile>, budget: usize) {
        if self.tiles.insert(key, (Arc::clone(tile), true)).is_none() {
            self.round.push_back(key);
            self.bytes += tile.bytes();
        }
        while self.bytes > budget
            && let Some(key) = self.round.pop_front()
        {
            match self.tiles.get_mut(&key) {
                Some((_, is_used)) if *is_used => {
                    *is_used = false;
                    self.round.push_back(key);
                }
                _ => self.bytes -= self.tiles.remove(&key).map_or(0, |(tile, _)| tile.bytes()),
            }
        }
    }
}

pub(crate) fn check(settings: &Settings, bounds: Bounds) -> Result<(), Error> {
    settings.validate()?;
    let (cell, size) = (settings.cell, bounds.size());
    let reach = bounds.min.abs().max(bounds.max.abs()).max_element();
    let cause = if !(size.is_finite() && size.min_element() >= 0.0 && reach < MAX_CELL * cell) {
        format!(
            "the model reaches {reach:.0} m from the origin, and the limit is {:.0} m",
            MAX_CELL * cell
        )
    } else if (size / cell).element_product() > MAX_CELLS {
        format!("{:.0} x {:.0} m is over the limit of {MAX_CELLS} cells", size.x, size.y)
    } else {
        return Ok(());
    };
    Err(Error::Limit(format!("{cause} for cells of {cell} m; choose larger ones")))
}
