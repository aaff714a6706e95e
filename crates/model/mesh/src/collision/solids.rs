//! Collision meshes for a whole city. Each tile is meshed and indexed when a query first needs it.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use flaneur_asset::FileError;
use flaneur_city::City;
use flaneur_geom::{Bounds, BoundsIndex};
use flaneur_plan::{Element, ElementId};
use glam::{DVec2, DVec3};

use crate::collision::collider::{Collider, Triangle, prop_triangles, triangles};
use crate::{Detail, Layer, Mesher, TileKey};

/// The greatest height of a tree or a bridge above the ground, and of a roof above its building, in
/// metres.
const MAX_HEIGHT_M: f64 = 45.0;
/// The greatest length of a ray, in metres.
const MAX_RAY_LENGTH_M: f64 = 5000.0;
/// A ray is traced in segments of this length, in metres, so that distant tiles are meshed only if
/// needed.
const RAY_SEGMENT_M: f64 = 40.0;

/// The result of a ray cast.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// The point that was hit.
    pub point: DVec3,
    /// The element that was hit. `None` for bare ground, and for objects that the plan does not
    /// list, such as signs.
    pub element: Option<ElementId>,
}

/// The layer or prop that a range of a tile's triangles comes from.
#[derive(Clone, Copy)]
enum Source {
    Layer(Layer),
    Prop(Option<ElementId>),
}

struct Piece {
    collider: Option<Collider>,
    /// The end (exclusive) and the source of each range of triangles, in order.
    ranges: Vec<(u32, Source)>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Key {
    Tile(TileKey),
    Model(ElementId),
}

/// A city's triangles at medium detail, without road markings, for ray casts and box queries.
pub struct Solids {
    mesher: Mesher<Arc<City>>,
    /// The key of each part and an upper bound on its height, indexed by its bounds.
    index: BoundsIndex<(Key, f64)>,
    pieces: BTreeMap<Key, OnceLock<Arc<Piece>>>,
}

impl Solids {
    /// Indexes a city. Fails only if a mesh that the plan places cannot be read.
    pub fn new(city: Arc<City>) -> Result<Self, FileError> {
        let mesher = Mesher::new(city)?;
        let (city, mut roofs) = (mesher.city(), BTreeMap::<TileKey, f64>::new());
        for site in city.buildings() {
            let whole = site.parent.map_or(site, |whole| &city[whole]);
            let Some(piece) = whole.footprint.first() else { continue };
            let roof = roofs.entry(TileKey::of(piece.bounds().centre())).or_insert(f64::MIN);
            *roof = roof.max(site.floor + site.building.height);
        }
        let tiles = mesher.keys().filter_map(|key| {
            let bounds = mesher.bounds(key)?;
            let ground = bounds.corners().into_iter().chain([bounds.centre()]);
            let tops = ground.map(|at| city.height_on(0, at)).chain(roofs.get(&key).copied());
            Some((bounds, (Key::Tile(key), tops.fold(f64::MIN, f64::max) + MAX_HEIGHT_M)))
        });
        let models = mesher.models().filter_map(|(id, prop)| {
            let corners = prop_triangles(mesher.library(), &prop).flatten();
            Some((Bounds::of(corners.map(DVec3::truncate))?, (Key::Model(id), f64::MAX)))
        });
        let all: Vec<_> = tiles.chain(models).collect();
        let pieces = all.iter().map(|(_, (key, _))| (*key, OnceLock::new())).collect();
        Ok(Self { index: all.into_iter().collect(), pieces, mesher })
    }

    /// Returns the solids of an edited version of the city, and the areas in which they may differ
    /// from `self`. Tiles that are already meshed are reused outside those areas.
    pub fn revised(&self, city: Arc<City>) -> Result<(Self, Vec<Bounds>), FileError> {
        let solids = Self::new(city)?;
        let changed_areas = changed_areas(self.city(), solids.city());
        let touched: Vec<Key> = (changed_areas.iter())
            .flat_map(|&bounds| self.index.touching(bounds).chain(solids.index.touching(bounds)))
            .map(|(key, _)| *key)
            .collect();
        for (key, cell) in solids.pieces.iter().filter(|(key, _)| !touched.contains(key)) {
            self.pieces
                .get(key)
                .and_then(OnceLock::get)
                .map(|piece| cell.get_or_init(|| Arc::clone(piece)));
        }
        Ok((solids, changed_areas))
    }

    /// The city, without the floors of its placed meshes.
    pub fn city(&self) -> &City {
        self.mesher.city()
    }

    /// Returns the first hit along a ray, or `None` if there is none within 5 km.
    pub fn cast(&self, from: DVec3, direction: DVec3) -> Option<Hit> {
        let direction = direction.try_normalize()?;
        let (mut first, mut seen) = (None::<(f64, &Piece, u32)>, Vec::new());
        for step in 0..(MAX_RAY_LENGTH_M / RAY_SEGMENT_M) as u32 {
            let [near, far] = [step, step + 1].map(|it| f64::from(it) * RAY_SEGMENT_M);
            if first.is_some_and(|(distance, ..)| distance <= near) {
                break;
            }
            let [a, b] = [near, far].map(|distance| from + direction * distance);
            for &(key, top) in self.index.touching(Bounds::new(a.truncate(), b.truncate())) {
                if a.z.min(b.z) > top || seen.contains(&key) {
                    continue;
                }
                seen.push(key);
                let piece = self.piece(key);
                if let Some((triangle, distance)) =
                    piece.collider.as_ref().and_then(|it| it.cast(from, direction))
                    && first.is_none_or(|(nearest, ..)| distance < nearest)
                {
                    first = Some((distance, piece, triangle));
                }
            }
        }
        let (distance, piece, triangle) = first?;
        let point = from + direction * distance;
        let (_, source) = piece.ranges[piece.ranges.partition_point(|&(end, _)| end <= triangle)];
        Some(Hit { point, element: self.element(source, point) })
    }

    /// Returns every triangle that intersects a box, and possibly some that only come close to it.
    pub fn triangles_near(&self, min: DVec3, max: DVec3) -> Vec<[DVec3; 3]> {
        let touching = self.index.touching(Bounds::new(min.truncate(), max.truncate()));
        let mut keys: Vec<Key> = touching.filter(|it| min.z <= it.1).map(|it| it.0).collect();
        keys.sort_unstable();
        let bodies = keys.into_iter().filter_map(|key| self.piece(key).collider.as_ref());
        bodies.flat_map(|collider| collider.triangles_near(min, max)).collect()
    }

    fn piece(&self, key: Key) -> &Piece {
        let cell = &self.pieces[&key];
        // Mesh outside the cell's lock, because rayon may run another query on this thread
        // meanwhile.
        cell.get().unwrap_or_else(|| {
            let piece = self.mesh(key);
            cell.get_or_init(|| Arc::new(piece))
        })
    }

    fn mesh(&self, key: Key) -> Piece {
        let (mut all, mut ranges) = (Vec::<Triangle>::new(), Vec::new());
        let mut add = |source, triangles: &mut dyn Iterator<Item = Triangle>| {
            all.extend(triangles);
            ranges.push((all.len() as u32, source));
        };
        let library = self.mesher.library();
        match key {
            Key::Model(id) => {
                for (_, prop) in self.mesher.models().filter(|(model, _)| *model == id) {
                    add(Source::Prop(Some(id)), &mut prop_triangles(library, &prop));
                }
            }
            Key::Tile(key) => {
                let tile = self.mesher.tile(key, Detail::Medium);
                for layer in [Layer::Ground, Layer::Buildings, Layer::Structures] {
                    let own = triangles(tile.layer(layer));
                    add(
                        Source::Layer(layer),
                        &mut own.map(|it| it.map(|corner| corner + key.origin())),
                    );
                }
                let models: Vec<_> = self.mesher.models().map(|(_, prop)| prop.mesh).collect();
                let objects = self.city().objects().iter();
                let objects: Vec<_> = objects.filter(|it| TileKey::of(it.at) == key).collect();
                for prop in tile.props.iter().filter(|prop| !models.contains(&prop.mesh)) {
                    let object =
                        objects.iter().find(|it| it.at == prop.placement.translation.truncate());
                    add(
                        Source::Prop(object.map(|it| it.element)),
                        &mut prop_triangles(library, prop),
                    );
                }
            }
        }
        Piece { collider: Collider::new(all), ranges }
    }

    fn element(&self, source: Source, point: DVec3) -> Option<ElementId> {
        /// An upper bound on how far eaves and balconies project from a footprint, and railings
        /// from a deck, in metres.
        const OVERHANG_M: f64 = 2.0;
        let (city, at) = (self.city(), point.truncate());
        let nearest = |candidates: &mut dyn Iterator<Item = (f64, Option<ElementId>)>| {
            candidates.min_by(|a, b| a.0.total_cmp(&b.0))?.1
        };
        let is_near = |bounds: Bounds, at: DVec2| bounds.grown(OVERHANG_M).contains(at);
        match source {
            Source::Prop(element) => element,
            Source::Layer(Layer::Buildings) => {
                let wholes = city.buildings().iter().filter(|site| site.parent.is_none());
                let pieces =
                    wholes.flat_map(|site| site.footprint.iter().map(move |it| (it, site.element)));
                let near = pieces.filter(|(piece, _)| is_near(piece.bounds(), at));
                nearest(&mut near.map(|(piece, element)| (piece.distance(at), Some(element))))
            }
            Source::Layer(_) => {
                nearest(&mut city.regions_touching(Bounds::around(at, OVERHANG_M)).map(|id| {
                    let off = city[id].polygon.distance(at) + (city.height(id, at) - point.z).abs();
                    (off, city[id].element)
                }))
            }
        }
    }
}

/// Returns the areas in which two cities may differ: a box round each changed element.
fn changed_areas(old: &City, new: &City) -> Vec<Bounds> {
    /// How far a change to a road can affect the city, in metres: for a road on the ground, which
    /// reshapes its junctions, and for one on another level, whose ramps continue along other
    /// roads.
    const ROAD_MARGIN_M: [f64; 2] = [40.0, 150.0];
    /// The same for any other element. It exceeds the overhang of a tree's crown or a balcony.
    const ELEMENT_MARGIN_M: f64 = 12.0;
    let everywhere = old.extent().union(new.extent());
    if old.plan().settings != new.plan().settings || old.extent() != new.extent() {
        return vec![everywhere];
    }
    let affected_area = |element: &Element| {
        let margin = match element {
            Element::Road(road) => ROAD_MARGIN_M[usize::from(road.level != 0)],
            Element::Model(_) => return Some(everywhere),
            _ => ELEMENT_MARGIN_M,
        };
        Some(Bounds::of(element.points())?.grown(margin))
    };
    let changed = new.plan().changed_since(old.plan()).into_iter();
    changed
        .flat_map(|id| [old, new].map(|city| city.plan().get(id)))
        .flatten()
        .filter_map(affected_area)
        .collect()
}
