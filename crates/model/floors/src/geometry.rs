//! Supplies the triangles of a city's mesh to the height map baker, tile by tile.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use flaneur_asset::FileError;
use flaneur_city::{City, Function, Walk};
use flaneur_geom::{Bounds, BoundsIndex};
use flaneur_heightmap::{Geometry, Soup, Triangle};
use flaneur_mesh::{Detail, Layer, Mesher, TileKey};
use glam::DVec3;

/// Triangles of a prop that lie entirely above this height, in metres, are ignored: they block no
/// walker.
const OVERHEAD: f64 = 2.5;
/// How many meshed tiles are cached: a few rows of a large town.
const CACHED_TILES: usize = 400;

type CachedTile = Arc<OnceLock<Vec<Triangle>>>;

pub(crate) struct CityGeometry {
    mesher: Mesher<Arc<City>>,
    tile_bounds: BoundsIndex<TileKey>,
    /// The triangles of each prop in the library. The entry of a placed mesh is empty.
    props: Vec<Vec<Triangle>>,
    models: Soup,
    /// The cached tiles, least recently used first.
    cache: Mutex<VecDeque<(TileKey, CachedTile)>>,
}

/// The triangles of each mesh that the plan places, in the city's frame.
pub(crate) fn placed_models<C: std::borrow::Borrow<City>>(
    mesher: &Mesher<C>,
) -> impl Iterator<Item = (flaneur_plan::ElementId, Vec<Triangle>)> {
    mesher.models().map(|(element, placed)| {
        let world_from_mesh = placed.placement.parent_from_object();
        let triangles = Triangle::of_mesh(&mesher.library().props[placed.mesh.0 as usize]);
        (element, triangles.into_iter().map(|it| it.transformed(&world_from_mesh)).collect())
    })
}

impl CityGeometry {
    pub fn new(city: Arc<City>) -> Result<Self, FileError> {
        let mesher = Mesher::new(city)?;
        let is_model = |mesh: u32| mesher.models().any(|(_, placed)| placed.mesh.0 == mesh);
        let is_low = |it: &Triangle| it.corners().iter().any(|corner| corner.z < OVERHEAD);
        let prop = |(mesh, id)| match is_model(id) {
            true => Vec::new(),
            false => Triangle::of_mesh(mesh)
                .into_iter()
                .filter(is_low)
                .map(|it| Triangle::new(it.corners()).unreachable())
                .collect(),
        };
        Ok(Self {
            tile_bounds: mesher.keys().filter_map(|key| Some((mesher.bounds(key)?, key))).collect(),
            props: mesher.library().props.iter().zip(0..).map(prop).collect(),
            models: Soup::new(placed_models(&mesher).flat_map(|(_, it)| it).collect()),
            cache: Mutex::default(),
            mesher,
        })
    }

    fn cached_tile(&self, key: TileKey) -> CachedTile {
        let mut cache = self.cache.lock().unwrap_or_else(PoisonError::into_inner);
        let index = cache.iter().position(|(other, _)| *other == key);
        let (_, tile) =
            index.and_then(|index| cache.remove(index)).unwrap_or((key, CachedTile::default()));
        cache.push_back((key, Arc::clone(&tile)));
        if cache.len() > CACHED_TILES {
            cache.pop_front();
        }
        tile
    }

    fn mesh(&self, key: TileKey) -> Vec<Triangle> {
        let (city, tile) = (self.mesher.city(), self.mesher.tile(key, Detail::Medium));
        let triangle = |corners: [glam::Vec3; 3]| {
            Triangle::new(corners.map(|it| key.origin() + DVec3::from(it)))
        };
        let mut triangles = Vec::new();
        for primitive in &tile.layer(Layer::Ground).primitives {
            let mut ground: Vec<_> = primitive.corners().map(triangle).map(Some).collect();
            for faces in tile.regions.iter().filter(|faces| faces.material == primitive.material) {
                let region = &city[faces.region];
                for face in
                    ground[faces.triangles.clone()].iter_mut().filter(|_| region.walk == Walk::No)
                {
                    *face = face
                        .filter(|_| region.function != Function::Building)
                        .map(Triangle::unreachable);
                }
            }
            triangles.extend(ground.into_iter().flatten());
        }
        let of_layer =
            |layer| tile.layer(layer).primitives.iter().flat_map(|it| it.corners()).map(triangle);
        triangles.extend(of_layer(Layer::Structures));
        triangles.extend(of_layer(Layer::Buildings).map(Triangle::unreachable));
        for prop in &tile.props {
            let world_from_prop = prop.placement.parent_from_object();
            triangles.extend(
                self.props[prop.mesh.0 as usize].iter().map(|it| it.transformed(&world_from_prop)),
            );
        }
        triangles
    }
}

impl Geometry for CityGeometry {
    fn bounds(&self) -> Bounds {
        self.mesher.city().extent()
    }

    fn triangles(&self, bounds: Bounds) -> Vec<Triangle> {
        let mut triangles = self.models.triangles(bounds);
        for &key in self.tile_bounds.touching(bounds) {
            let tile = self.cached_tile(key);
            let all = tile.get_or_init(|| self.mesh(key)).iter();
            triangles.extend(all.filter(|triangle| triangle.bounds().intersects(bounds)));
        }
        triangles
    }
}
