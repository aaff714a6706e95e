//! Keeps a city's tiles in a renderer, at a level of detail that follows the camera.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use flaneur_asset::{FileError, Mesh};
use flaneur_city::City;
use flaneur_gpu::Gpu;
use flaneur_heightmap::HeightMap;
use flaneur_mesh::{Detail, Layer, Mesher, TileKey};
use flaneur_plan::Model;
use flaneur_render::{Backdrop, Camera, Frame, Quality, Renderer, Sea};
use glam::{Affine3A, DVec2, DVec3};
use rayon::prelude::*;

use crate::{Grandstand, LocalHeightMap, coast, heights, traffic};

/// A tile drops to a lower detail only at this multiple of the threshold distance, so that a camera
/// on the threshold does not rebuild it every frame.
const DETAIL_HYSTERESIS: f64 = 1.25;
/// Tiles built per thread in one batch: enough to use the cores, few enough for a frame's budget.
const TILES_PER_THREAD: usize = 2;

/// A renderer that holds a city's tiles, each at the detail that the camera calls for.
pub struct Scene {
    renderer: Renderer,
    mesher: Arc<Mesher<Arc<City>>>,
    loaded: BTreeMap<TileKey, Detail>,
    /// The distances in metres up to which tiles have high and medium detail.
    detail_ranges: [f64; 2],
    sea: Sea,
    is_surrounded_by_town: bool,
    /// The level that is shown by itself, if one is.
    level: Option<i8>,
    /// The centre and the map of the height overlay that is shown.
    overlay: Option<(DVec2, Arc<HeightMap>)>,
}

/// The difference between an edited city and the one in a [`Scene`], from
/// [`Scene::prepare_update`].
pub struct SceneUpdate {
    mesher: Mesher<Arc<City>>,
    /// The tiles that the edit did not change. `None` if the placed meshes differ, which renumbers
    /// every prop.
    unchanged: Option<BTreeSet<TileKey>>,
}

impl Scene {
    /// Creates a scene with no tiles built yet. Fails if a mesh that the plan places cannot be
    /// read.
    pub fn new(gpu: &Gpu, quality: Quality, city: Arc<City>) -> Result<Self, FileError> {
        Self::showing(gpu, quality, city, None)
    }

    /// Like [`Scene::new`], for one level if that is given: see [`Mesher::showing`].
    pub fn showing(
        gpu: &Gpu,
        quality: Quality,
        city: Arc<City>,
        level: Option<i8>,
    ) -> Result<Self, FileError> {
        let mesher = Arc::new(Mesher::showing(city, level)?);
        let mut renderer = Renderer::new(gpu, quality);
        renderer.set_library(&mesher.library().materials, &mesher.library().props);
        traffic::meshes().iter().for_each(|(id, mesh)| renderer.set_prop_mesh(*id, mesh));
        let detail_ranges = if quality == Quality::Low { [70.0, 420.0] } else { [260.0, 1200.0] };
        let sea = coast::sea(mesher.city(), mesher.backdrop_height());
        let is_surrounded_by_town = mesher.is_surrounded_by_town();
        Ok(Self {
            is_surrounded_by_town,
            level,
            renderer,
            mesher,
            loaded: BTreeMap::new(),
            detail_ranges,
            sea,
            overlay: None,
        })
    }

    /// Returns a job that compares an edited city with this scene's, and can run on any thread. The
    /// job fails if a mesh that the plan places cannot be read.
    pub fn prepare_update(
        &self,
        city: Arc<City>,
    ) -> impl FnOnce() -> Result<SceneUpdate, FileError> + use<> {
        let (old, level) = (Arc::clone(&self.mesher), self.level);
        let keys: Vec<TileKey> = self.loaded.keys().copied().collect();
        move || {
            let mesher = Mesher::showing(city, level)?;
            let same_models =
                old.city().plan().all::<Model>().eq(mesher.city().plan().all::<Model>());
            let is_same = |&key: &TileKey| old.fingerprint(key) == mesher.fingerprint(key);
            let unchanged = same_models.then(|| keys.into_par_iter().filter(is_same).collect());
            Ok(SceneUpdate { mesher, unchanged })
        }
    }

    /// Switches to the edited city. A changed tile stays visible until [`Scene::refine`] replaces
    /// it.
    pub fn apply_update(&mut self, SceneUpdate { mesher, unchanged }: SceneUpdate) {
        let kept: BTreeSet<TileKey> = mesher.keys().filter(|_| unchanged.is_some()).collect();
        for key in self.mesher.keys().filter(|key| !kept.contains(key)) {
            self.renderer.remove_tile(renderer_key(key));
        }
        if unchanged.is_none() {
            self.renderer.set_library(&mesher.library().materials, &mesher.library().props);
        }
        self.loaded.retain(|key, _| unchanged.as_ref().is_some_and(|same| same.contains(key)));
        self.sea = coast::sea(mesher.city(), mesher.backdrop_height());
        self.is_surrounded_by_town = mesher.is_surrounded_by_town();
        self.mesher = Arc::new(mesher);
    }

    /// The city that is shown.
    pub fn city(&self) -> &City {
        self.mesher.city()
    }

    /// Whether a vehicle or an object at a position is on what the scene shows.
    pub fn shows(&self, position: DVec3) -> bool {
        /// What is farther than this from a level's surface, in metres, is on another level.
        const REACH_M: f64 = 1.5;
        let (city, at) = (self.city(), position.truncate());
        self.level.is_none_or(|level| {
            city.region_at(at, level)
                .is_some_and(|it| (city.height(it, at) - position.z).abs() < REACH_M)
        })
    }

    /// Builds the tiles that are missing or have the wrong detail, nearest first, for about
    /// `budget`. Returns how many remain.
    pub fn refine(&mut self, camera: &Camera, budget: Duration) -> usize {
        let start = Instant::now();
        let mut wanted = self.wanted(camera);
        while !wanted.is_empty() {
            let batch = wanted.split_off(
                wanted.len().saturating_sub(TILES_PER_THREAD * rayon::current_num_threads()),
            );
            let mesher = &self.mesher;
            let tiles: Vec<_> = batch
                .into_par_iter()
                .map(|(key, detail)| (mesher.tile(key, detail), detail))
                .collect();
            for (tile, detail) in tiles {
                let mut whole = Mesh::default();
                // The best occluders come first, which reduces overdraw.
                for layer in [Layer::Buildings, Layer::Structures, Layer::Markings, Layer::Ground] {
                    whole.append(tile.layer(layer), Affine3A::IDENTITY);
                }
                let props = tile.props.iter().map(|prop| (prop.mesh, prop.placement)).collect();
                self.renderer.set_tile(renderer_key(tile.key), tile.key.origin(), &whole, props);
                self.loaded.insert(tile.key, detail);
            }
            if start.elapsed() > budget {
                break;
            }
        }
        wanted.len()
    }

    /// Returns a frame with the city's latitude and surroundings, and no people or props.
    pub fn frame<'a>(&self, camera: Camera, size: [u32; 2]) -> Frame<'a> {
        let mut frame = Frame::new(camera, size);
        (frame.backdrop_height, frame.sea) = (self.mesher.backdrop_height(), self.sea);
        frame.backdrop = match self.level {
            Some(_) => Backdrop::Plain,
            None if self.is_surrounded_by_town => Backdrop::Town,
            None => Backdrop::Fields,
        };
        if let Some(origin) = self.city().plan().settings.origin {
            frame.latitude = origin.lat as f32;
        }
        frame
    }

    /// Shows the height map as an overlay around the camera, or hides it for `None`. Returns
    /// whether the picture changes.
    pub fn show_heights(&mut self, heights: Option<&LocalHeightMap>) -> bool {
        /// No tile of a city has this key.
        const OVERLAY_KEY: u64 = 1 << 63;
        let wanted = heights.and_then(LocalHeightMap::latest);
        let name = |middle: DVec2, map: &Arc<HeightMap>| (middle, Arc::as_ptr(map));
        if wanted.map(|it| name(it.0, it.1)) == self.overlay.as_ref().map(|it| name(it.0, &it.1)) {
            return false;
        }
        self.overlay = wanted.map(|(middle, map)| (middle, Arc::clone(map)));
        match wanted {
            Some((middle, map)) => {
                let mesh = heights::overlay(map, middle, self.mesher.library().white());
                self.renderer.set_tile(OVERLAY_KEY, middle.extend(0.0), &mesh, Vec::new());
            }
            None => self.renderer.remove_tile(OVERLAY_KEY),
        }
        true
    }

    /// Adds a grandstand's terraces, replacing any earlier ones.
    pub fn show_grandstand(&mut self, grandstand: &Grandstand) {
        /// No tile of a city has this key.
        const GRANDSTAND_KEY: u64 = 3 << 62;
        let (origin, mesh) = grandstand.terraces(self.mesher.library().white());
        self.renderer.set_tile(GRANDSTAND_KEY, origin, &mesh, Vec::new());
    }

    /// The renderer, which draws frames and holds the last picture.
    pub fn renderer(&mut self) -> &mut Renderer {
        &mut self.renderer
    }

    /// The tiles to build, farthest first.
    fn wanted(&self, camera: &Camera) -> Vec<(TileKey, Detail)> {
        let height = (camera.eye.z - self.city().height_on(0, camera.eye.truncate())).max(0.0);
        let distance = |key: TileKey| {
            let beside = (key.origin() - camera.eye).truncate().abs() - TileKey::SIDE / 2.0;
            beside.max(DVec2::ZERO).extend(height).length()
        };
        let detail_at = |distance: f64| match self.detail_ranges {
            [high, _] if distance < high => Detail::High,
            [_, medium] if distance < medium => Detail::Medium,
            _ => Detail::Low,
        };
        let lacking = |key: TileKey| {
            let good = detail_at(distance(key))..=detail_at(distance(key) / DETAIL_HYSTERESIS);
            (!self.loaded.get(&key).is_some_and(|detail| good.contains(detail)))
                .then(|| (key, *good.start()))
        };
        let mut wanted: Vec<_> = self.mesher.keys().filter_map(lacking).collect();
        wanted.sort_by_cached_key(|&(key, _)| std::cmp::Reverse(distance(key) as u64));
        wanted
    }
}

fn renderer_key(key: TileKey) -> u64 {
    u64::from(key.column.cast_unsigned()) << 32 | u64::from(key.row.cast_unsigned())
}
