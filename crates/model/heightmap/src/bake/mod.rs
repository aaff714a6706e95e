//! Draws triangles from above, a window of tiles at a time.
//!
//! A depth buffer would keep only the topmost surface, so every fragment's depth is kept instead,
//! in a short list for its cell. A wall covers no cell's middle, so it is drawn again, into every
//! cell that it touches, with the heights that it spans there.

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

/// What draws the triangles. Both kinds give the same map.
#[derive(Clone)]
pub struct Baker(Device);

#[derive(Clone)]
enum Device {
    Cpu,
    #[cfg(feature = "gpu")]
    Gpu(std::sync::Arc<gpu::Rasteriser>),
}

impl Baker {
    /// Draws on the CPU.
    pub fn cpu() -> Self {
        Self(Device::Cpu)
    }

    /// Draws on a graphics device.
    #[cfg(feature = "gpu")]
    pub fn gpu(gpu: &flaneur_gpu::Gpu) -> Self {
        Self(Device::Gpu(gpu::Rasteriser::new(gpu).into()))
    }

    /// How many tiles across it draws at once.
    pub(crate) fn window(&self) -> i32 {
        match self.0 {
            Device::Cpu => 4,
            #[cfg(feature = "gpu")]
            Device::Gpu(_) => gpu::WINDOW,
        }
    }

    /// Bakes some of a window's tiles, which are given by their places in it.
    pub(crate) fn bake(
        &self,
        window: &Window,
        wanted: &[usize],
        settings: &Settings,
        mut keep: impl FnMut(usize, Tile),
    ) -> Result<(), Error> {
        let mut resolve = |place: usize, fragments: Fragments| {
            let first = window.key(place) * TILE;
            let crowded = |at| Error::TooManyLayers(settings.middle_of(first + Tile::cell_at(at)));
            fragments.resolve(settings).map(|tile| keep(place, tile)).map_err(crowded)
        };
        match &self.0 {
            Device::Cpu => wanted.iter().try_for_each(|&place| {
                resolve(place, cpu::draw(window.facets_of(place), window.key(place) * TILE))
            }),
            #[cfg(feature = "gpu")]
            Device::Gpu(rasteriser) => rasteriser.draw(window, wanted, &mut resolve),
        }
    }
}

/// A square of tiles, with the facets that may touch each.
pub(crate) struct Window {
    first: IVec2,
    side: i32,
    facets: Vec<Facet>,
    members: Vec<Vec<u32>>,
    /// For each tile, a hash of all that it is baked from, whatever the order.
    pub contents: Vec<u64>,
}

impl Window {
    /// The window of `side` tiles across whose south-west tile is `first`.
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
            Facet::cut(&triangle, settings, cells, &mut facets)?;
        }
        let count = (side * side) as usize;
        let mut window =
            Self { first, side, facets, members: vec![Vec::new(); count], contents: Vec::new() };
        let mut sums = vec![0_u64; count];
        for (index, facet) in (0..).zip(&window.facets) {
            let hash = xxh3_64(bytemuck::bytes_of(facet));
            let [low, high] = facet.cells().map(|cell| {
                ((cell >> TILE_SHIFT) - first).clamp(IVec2::ZERO, IVec2::splat(side - 1))
            });
            for place in (low.y..=high.y).flat_map(|y| (low.x..=high.x).map(move |x| y * side + x))
            {
                window.members[place as usize].push(index);
                sums[place as usize] = sums[place as usize].wrapping_add(hash);
            }
        }
        let content = |(place, sum): (usize, u64)| {
            let key = window.key(place).as_dvec2();
            let inputs =
                [key.x, key.y, settings.cell, settings.step, settings.slope_deg, settings.headroom];
            xxh3_64_with_seed(inputs.map(f64::to_le_bytes).as_flattened(), sum)
        };
        window.contents = sums.into_iter().enumerate().map(content).collect();
        Ok(window)
    }

    /// The tile at a place in the window.
    pub fn key(&self, place: usize) -> IVec2 {
        self.first + IVec2::new(place as i32 % self.side, place as i32 / self.side)
    }

    pub fn is_empty(&self, place: usize) -> bool {
        self.members[place].is_empty()
    }

    fn facets_of(&self, place: usize) -> impl Iterator<Item = &Facet> {
        self.members[place].iter().map(|&index| &self.facets[index as usize])
    }
}
