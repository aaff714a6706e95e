//! Baking: rasterises triangles from above, one window of tiles at a time.
//!
//! A depth buffer would keep only the topmost surface, so every fragment is kept in a short list
//! for its cell (an A-buffer). A vertical wall covers no cell centre, so walls are also rasterised
//! conservatively: each cell that a wall touches records the wall's height range there.

mod cpu;
mod facet;
mod fragments;
#[cfg(feature = "gpu")]
mod gpu;

use flaneur_geom::Bounds;
use glam::IVec2;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::tile::{TILE, TILE_SHIFT, Tile};
use crate::{Error, Geometry, Settings};
use facet::Facet;
pub(crate) use facet::MAX_CELL;
use fragments::Fragments;

/// The rasteriser that bakes a map. The CPU and the GPU give the same map.
#[derive(Clone)]
pub struct Baker(Device);

#[derive(Clone)]
enum Device {
    Cpu,
    #[cfg(feature = "gpu")]
    Gpu(std::sync::Arc<gpu::Rasteriser>),
}

impl Baker {
    /// A baker that rasterises on the CPU.
    pub fn cpu() -> Self {
        Self(Device::Cpu)
    }

    /// A baker that rasterises on a GPU.
    #[cfg(feature = "gpu")]
    pub fn gpu(gpu: &flaneur_gpu::Gpu) -> Self {
        Self(Device::Gpu(gpu::Rasteriser::new(gpu).into()))
    }

    /// The side of the window that this baker draws at once, in tiles.
    pub(crate) fn window(&self) -> i32 {
        match self.0 {
            Device::Cpu => 4,
            #[cfg(feature = "gpu")]
            Device::Gpu(_) => gpu::WINDOW,
        }
    }

    /// Bakes the tiles at the indices `wanted` in a window, and passes each to `keep`.
    pub(crate) fn bake(
        &self,
        window: &Window,
        wanted: &[usize],
        settings: &Settings,
        mut keep: impl FnMut(usize, Tile),
    ) -> Result<(), Error> {
        let mut resolve = |index: usize, fragments: Fragments| {
            let first = window.key(index) * TILE;
            let crowded = |at| Error::TooManyLayers(settings.middle_of(first + Tile::cell_at(at)));
            fragments.resolve(settings).map(|tile| keep(index, tile)).map_err(crowded)
        };
        match &self.0 {
            Device::Cpu => wanted.iter().try_for_each(|&index| {
                resolve(index, cpu::draw(window.facets_of(index), window.key(index) * TILE))
            }),
            #[cfg(feature = "gpu")]
            Device::Gpu(rasteriser) => rasteriser.draw(window, wanted, &mut resolve),
        }
    }
}

/// A square of tiles, with the facets that may touch each tile.
pub(crate) struct Window {
    first: IVec2,
    side: i32,
    facets: Vec<Facet>,
    members: Vec<Vec<u32>>,
    /// For each tile, a hash of the facets and settings that it is baked from. It does not depend
    /// on the order of the facets.
    pub contents: Vec<u64>,
}

impl Window {
    /// Collects the facets for a window of `side` × `side` tiles whose south-west tile is `first`.
    pub fn gather(
        geometry: &dyn Geometry,
        settings: &Settings,
        first: IVec2,
        side: i32,
    ) -> Result<Self, Error> {
        let cells = [first * TILE, (first + side) * TILE - 1];
        let bounds = Bounds::new(settings.middle_of(cells[0]), settings.middle_of(cells[1]));
        let mut facets = Vec::new();
        for triangle in geometry.triangles(bounds.grown(settings.cell)) {
            Facet::subdivide(&triangle, settings, cells, &mut facets)?;
        }
        let count = (side * side) as usize;
        let mut window =
            Self { first, side, facets, members: vec![Vec::new(); count], contents: Vec::new() };
        let mut sums = vec![0_u64; count];
        for (facet_index, facet) in (0..).zip(&window.facets) {
            let hash = xxh3_64(bytemuck::bytes_of(facet));
            let [low, high] = facet.cells().map(|cell| {
                ((cell >> TILE_SHIFT) - first).clamp(IVec2::ZERO, IVec2::splat(side - 1))
            });
            for index in (low.y..=high.y).flat_map(|y| (low.x..=high.x).map(move |x| y * side + x))
            {
                window.members[index as usize].push(facet_index);
                sums[index as usize] = sums[index as usize].wrapping_add(hash);
            }
        }
        let content = |(index, sum): (usize, u64)| {
            let key = window.key(index).as_dvec2();
            let inputs =
                [key.x, key.y, settings.cell, settings.step, settings.slope_deg, settings.headroom];
            xxh3_64_with_seed(inputs.map(f64::to_le_bytes).as_flattened(), sum)
        };
        window.contents = sums.into_iter().enumerate().map(content).collect();
        Ok(window)
    }

    /// The key of the tile at an index in the window.
    pub fn key(&self, index: usize) -> IVec2 {
        self.first + IVec2::new(index as i32 % self.side, index as i32 / self.side)
    }

    pub fn is_empty(&self, index: usize) -> bool {
        self.members[index].is_empty()
    }

    fn facets_of(&self, index: usize) -> impl Iterator<Item = &Facet> {
        self.members[index].iter().map(|&facet| &self.facets[facet as usize])
    }
}
