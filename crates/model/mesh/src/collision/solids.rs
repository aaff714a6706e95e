//! The tiles of a city's mesh, each meshed and put into a tree when it is first looked at.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use flaneur_asset::FileError;
use flaneur_city::City;
use flaneur_geom::{Bounds, BoundsIndex};
use flaneur_plan::{Element, ElementId};
use glam::{DVec2, DVec3};

use crate::collision::body::{Body, Triangle, placed, triangles};
use crate::{Detail, Layer, Mesher, TileKey};

/// No tree or bridge stands higher than this above the ground, nor a roof above its building.
const HIGHEST_M: f64 = 45.0;
/// A ray ends after this distance.
const FARTHEST_M: f64 = 5000.0;
/// A ray is followed in stretches of this length.
const STRETCH_M: f64 = 40.0;

/// Where a ray meets the city.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// The point.
    pub point: DVec3,
    /// What is there; `None` for bare ground, and for what the plan does not list, as a sign.
    pub element: Option<ElementId>,
}

/// What a run of a tile's triangles shows.
#[derive(Clone, Copy)]
enum Shown {
    Layer(Layer),
    Prop(Option<ElementId>),
}

struct Piece {
    body: Option<Body>,
    /// Each run with the number of the triangle after it.
    runs: Vec<(u32, Shown)>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Key {
    Tile(TileKey),
    Model(ElementId),
}

/// A city's triangles, as they are drawn from a middle distance, without the paint.
pub struct Solids {
    mesher: Mesher<Arc<City>>,
    /// Each piece with a height that none of it is above.
    index: BoundsIndex<(Key, f64)>,
    pieces: BTreeMap<Key, OnceLock<Arc<Piece>>>,
}

impl Solids {
    /// Fails only if a mesh that the plan places cannot be read.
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
            let reach = mesher.reach(key)?;
            let ground = reach.corners().into_iter().chain([reach.centre()]);
            let tops = ground.map(|at| city.height_on(0, at)).chain(roofs.get(&key).copied());
            Some((reach, (Key::Tile(key), tops.fold(f64::MIN, f64::max) + HIGHEST_M)))
        });
        let models = mesher.models().filter_map(|(id, prop)| {
            let corners = placed(mesher.library(), &prop).flatten();
            Some((Bounds::of(corners.map(DVec3::truncate))?, (Key::Model(id), f64::MAX)))
        });
        let all: Vec<_> = tiles.chain(models).collect();
        let pieces = all.iter().map(|(_, (key, _))| (*key, OnceLock::new())).collect();
        Ok(Self { index: all.into_iter().collect(), pieces, mesher })
    }

    /// Those of an edited city, and the places where they may differ from these. What has been
    /// meshed elsewhere is kept.
    pub fn revised(&self, city: Arc<City>) -> Result<(Self, Vec<Bounds>), FileError> {
        let solids = Self::new(city)?;
        let stirred = stirred(self.city(), solids.city());
        let touched: Vec<Key> = (stirred.iter())
            .flat_map(|&bounds| self.index.touching(bounds).chain(solids.index.touching(bounds)))
            .map(|(key, _)| *key)
            .collect();
        for (key, cell) in solids.pieces.iter().filter(|(key, _)| !touched.contains(key)) {
            self.pieces
                .get(key)
                .and_then(OnceLock::get)
                .map(|piece| cell.get_or_init(|| Arc::clone(piece)));
        }
        Ok((solids, stirred))
    }

    /// The city, without the floors of its placed meshes.
    pub fn city(&self) -> &City {
        self.mesher.city()
    }

    /// The first thing along a ray.
    pub fn cast(&self, from: DVec3, direction: DVec3) -> Option<Hit> {
        let direction = direction.try_normalize()?;
        let (mut first, mut seen) = (None::<(f64, &Piece, u32)>, Vec::new());
        for step in 0..(FARTHEST_M / STRETCH_M) as u32 {
            let [near, far] = [step, step + 1].map(|it| f64::from(it) * STRETCH_M);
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
                    piece.body.as_ref().and_then(|it| it.cast(from, direction))
                    && first.is_none_or(|(nearest, ..)| distance < nearest)
                {
                    first = Some((distance, piece, triangle));
                }
            }
        }
        let (distance, piece, triangle) = first?;
        let point = from + direction * distance;
        let (_, shown) = piece.runs[piece.runs.partition_point(|&(end, _)| end <= triangle)];
        Some(Hit { point, element: self.element(shown, point) })
    }

    /// Every triangle that has a point in a box, and a few that only come close.
    pub fn triangles_near(&self, min: DVec3, max: DVec3) -> Vec<[DVec3; 3]> {
        let touching = self.index.touching(Bounds::new(min.truncate(), max.truncate()));
        let mut keys: Vec<Key> = touching.filter(|it| min.z <= it.1).map(|it| it.0).collect();
        keys.sort_unstable();
        let bodies = keys.into_iter().filter_map(|key| self.piece(key).body.as_ref());
        bodies.flat_map(|body| body.triangles_near(min, max)).collect()
    }

    fn piece(&self, key: Key) -> &Piece {
        let cell = &self.pieces[&key];
        // Meshed outside the cell's lock, since rayon may run another query on this thread meanwhile.
        cell.get().unwrap_or_else(|| {
            let piece = self.mesh(key);
            cell.get_or_init(|| Arc::new(piece))
        })
    }

    fn mesh(&self, key: Key) -> Piece {
        let (mut all, mut runs) = (Vec::<Triangle>::new(), Vec::new());
        let mut add = |shown, triangles: &mut dyn Iterator<Item = Triangle>| {
            all.extend(triangles);
            runs.push((all.len() as u32, shown));
        };
        let library = self.mesher.library();
        match key {
            Key::Model(id) => {
                for (_, prop) in self.mesher.models().filter(|(model, _)| *model == id) {
                    add(Shown::Prop(Some(id)), &mut placed(library, &prop));
                }
            }
            Key::Tile(key) => {
                let tile = self.mesher.tile(key, Detail::Medium);
                for layer in [Layer::Ground, Layer::Buildings, Layer::Structures] {
                    let own = triangles(tile.layer(layer));
                    add(
                        Shown::Layer(layer),
                        &mut own.map(|it| it.map(|corner| corner + key.origin())),
                    );
                }
                let models: Vec<_> = self.mesher.models().map(|(_, prop)| prop.mesh).collect();
                let objects = self.city().objects().iter();
                let objects: Vec<_> = objects.filter(|it| TileKey::of(it.at) == key).collect();
                for prop in tile.props.iter().filter(|prop| !models.contains(&prop.mesh)) {
                    let object =
                        objects.iter().find(|it| it.at == prop.placement.translation.truncate());
                    add(Shown::Prop(object.map(|it| it.element)), &mut placed(library, prop));
                }
            }
        }
        Piece { body: Body::new(all), runs }
    }

    fn element(&self, shown: Shown, point: DVec3) -> Option<ElementId> {
        /// Eaves and balconies stand out from a footprint, and railings from a deck, by less than this.
        const OVERHANG_M: f64 = 2.0;
        let (city, at) = (self.city(), point.truncate());
        let nearest = |candidates: &mut dyn Iterator<Item = (f64, Option<ElementId>)>| {
            candidates.min_by(|a, b| a.0.total_cmp(&b.0))?.1
        };
        let reaches = |bounds: Bounds, at: DVec2| bounds.grown(OVERHANG_M).contains(at);
        match shown {
            Shown::Prop(element) => element,
            Shown::Layer(Layer::Buildings) => {
                let wholes = city.buildings().iter().filter(|site| site.parent.is_none());
                let pieces =
                    wholes.flat_map(|site| site.footprint.iter().map(move |it| (it, site.element)));
                let near = pieces.filter(|(piece, _)| reaches(piece.bounds(), at));
                nearest(&mut near.map(|(piece, element)| (piece.distance(at), Some(element))))
            }
            Shown::Layer(_) => {
                nearest(&mut city.regions_touching(Bounds::around(at, OVERHANG_M)).map(|id| {
                    let off = city[id].polygon.distance(at) + (city.height(id, at) - point.z).abs();
                    (off, city[id].element)
                }))
            }
        }
    }
}

/// Where two cities may differ: round each element that does.
fn stirred(old: &City, new: &City) -> Vec<Bounds> {
    /// A road reshapes its junctions, and a bridge's ramps run on along other roads.
    const ROAD_REACH_M: [f64; 2] = [40.0, 150.0];
    /// More than a tree's crown or a balcony stands out by.
    const OWN_REACH_M: f64 = 12.0;
    let everywhere = old.extent().union(new.extent());
    if old.plan().settings != new.plan().settings || old.extent() != new.extent() {
        return vec![everywhere];
    }
    let reach = |element: &Element| {
        let margin = match element {
            Element::Road(road) => ROAD_REACH_M[usize::from(road.level != 0)],
            Element::Model(_) => return Some(everywhere),
            _ => OWN_REACH_M,
        };
        Some(Bounds::of(element.points())?.grown(margin))
    };
    let changed = new.plan().changed_since(old.plan()).into_iter();
    changed
        .flat_map(|id| [old, new].map(|city| city.plan().get(id)))
        .flatten()
        .filter_map(reach)
        .collect()
}
