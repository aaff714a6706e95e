//! Assigns the contents of a city to tiles, and builds the tiles.

use std::borrow::Borrow;
use std::collections::BTreeMap;
use std::fmt::{Debug, Write};

use flaneur_asset::FileError;
use flaneur_city::{BuildingId, City, Closure, Function, Region, RegionId, RegionKind};
use flaneur_geom::{Bounds, polyline};
use flaneur_plan::{BarrierKind, Connector, ElementId, Model};
use glam::{DVec2, DVec3};
use xxhash_rust::xxh3::Xxh3;

use crate::builder::MeshBuilder;
use crate::connector::{self, PlacedConnector};
use crate::ground::{GroundIndex, Patch};
use crate::placement::{self, Instance};
use crate::volume::Volume;
use crate::{Detail, Layer, Library, PlacedProp, RegionFaces, Tile, TileKey, fence};

/// On uneven ground, a fence is split into segments no longer than this, in metres.
const FENCE_SEGMENT_M: f64 = 6.0;
/// A piece of guard rail shorter than this, in metres, is built into the tile instead of being
/// instanced. Such pieces occur round kerbs.
const MIN_PANEL_M: f64 = 1.0;
/// A way along a retaining wall that is higher than this, in metres, has a railing.
const GUARDED_DROP_M: f64 = 1.0;

#[derive(Default)]
struct Contents {
    regions: Vec<RegionId>,
    buildings: Vec<BuildingId>,
    fences: Vec<(BarrierKind, [DVec3; 2])>,
    connectors: Vec<PlacedConnector>,
    props: Vec<Instance>,
}

/// Builds the tiles of one city, which it holds by reference or in an `Arc`.
pub struct Mesher<C> {
    city: C,
    library: Library,
    ground: GroundIndex,
    tiles: BTreeMap<TileKey, Contents>,
}

impl<C: Borrow<City>> Mesher<C> {
    /// Assigns the city's contents to tiles. Fails only if a mesh that the plan places cannot be
    /// read.
    pub fn new(owner: C) -> Result<Self, FileError> {
        Self::showing(owner, None)
    }

    /// Like [`Mesher::new`], for one level if that is given. Such a view has no buildings, so that
    /// the passages through them are open to the sky.
    pub fn showing(owner: C, level: Option<i8>) -> Result<Self, FileError> {
        let city = City::without_floors(owner.borrow());
        let (ground, shows) = (GroundIndex::new(city), |own: i8| level.is_none_or(|it| it == own));
        let library = Library::for_plan(city.plan())?;
        let mut tiles = BTreeMap::<TileKey, Contents>::new();
        let is_stairwell = |region: &Region| {
            connector::of(city, region)
                .is_some_and(|it| it.levels.iter().any(|&level| level < region.level))
        };
        for (index, region) in
            city.regions().iter().enumerate().filter(|(_, it)| shows(it.level) && !is_stairwell(it))
        {
            tiles
                .entry(TileKey::of(region.polygon.bounds().centre()))
                .or_default()
                .regions
                .push(RegionId::new(index));
        }
        for (index, site) in city.buildings().iter().enumerate().filter(|_| level.is_none()) {
            if let Some(piece) = site.footprint.first() {
                tiles
                    .entry(TileKey::of(piece.bounds().centre()))
                    .or_default()
                    .buildings
                    .push(BuildingId::new(index));
            }
        }
        for (kind, feet, level) in fences(city).into_iter().filter(|it| shows(it.2)) {
            let tile = tiles.entry(TileKey::of(feet[0].midpoint(feet[1]).truncate())).or_default();
            if kind == BarrierKind::Rail && feet[0].distance(feet[1]) >= MIN_PANEL_M {
                tile.props.extend(placement::rail_panels(feet, level));
            } else {
                tile.fences.push((kind, feet));
            }
        }
        let built = city
            .regions()
            .iter()
            .filter_map(|region| Some((region.element?, connector::of(city, region)?)));
        let built = built.filter(|it| it.1.levels.into_iter().any(shows));
        for connector in built.collect::<BTreeMap<_, &Connector>>().into_values() {
            tiles
                .entry(TileKey::of(connector.ends[0]))
                .or_default()
                .connectors
                .push(PlacedConnector::new(city, connector));
        }
        for prop in placement::props(city, &library, &ground.land_cover)
            .into_iter()
            .filter(|it| shows(it.level))
        {
            tiles
                .entry(TileKey::of(prop.placement.translation.truncate()))
                .or_default()
                .props
                .push(prop);
        }
        Ok(Self { ground, library, tiles, city: owner })
    }

    /// The city, without the floors of its placed meshes.
    pub fn city(&self) -> &City {
        self.city.borrow().without_floors()
    }

    /// The materials and meshes that the tiles' ids refer to.
    pub fn library(&self) -> &Library {
        &self.library
    }

    /// The height of the lowest ground on the city's boundary, in metres. The surrounding land can
    /// be drawn at this height.
    pub fn backdrop_height(&self) -> f64 {
        self.ground.backdrop_height
    }

    /// Whether the land round the city is a town too, and not open country.
    pub fn is_surrounded_by_town(&self) -> bool {
        self.ground.land_cover.continues_beyond_edge(self.city())
    }

    /// The keys of the tiles that are not empty, in order.
    pub fn keys(&self) -> impl Iterator<Item = TileKey> + '_ {
        self.tiles.keys().copied()
    }

    /// Returns a rectangle that contains the tile's geometry, or `None` if the tile is empty. A
    /// placed mesh may extend beyond it.
    pub fn bounds(&self, key: TileKey) -> Option<Bounds> {
        /// An upper bound on how far eaves, a balcony or a fountain project, in metres.
        const OVERHANG_M: f64 = 12.0;
        let (city, contents) = (self.city(), self.tiles.get(&key)?);
        let regions = contents.regions.iter().map(|&region| city[region].polygon.bounds());
        let sites = contents.buildings.iter().flat_map(|it| city[*it].parts.iter().chain([it]));
        let footprints = sites.flat_map(|&site| &city[site].footprint).map(|it| it.bounds());
        let fences =
            contents.fences.iter().map(|(_, [a, b])| Bounds::new(a.truncate(), b.truncate()));
        let props = contents
            .props
            .iter()
            .map(|it| Bounds::around(it.placement.translation.truncate(), 0.0));
        Some(
            regions
                .chain(footprints)
                .chain(fences)
                .chain(props)
                .reduce(Bounds::union)?
                .grown(OVERHANG_M),
        )
    }

    /// The meshes that the plan places.
    pub fn models(&self) -> impl Iterator<Item = (ElementId, PlacedProp)> + '_ {
        let models = self.city().plan().all::<Model>();
        models.map(|(id, model)| {
            (
                id,
                PlacedProp {
                    mesh: self.library.models[&id],
                    placement: placement::model(self.city(), model),
                },
            )
        })
    }

    /// The prop that shows one of the city's objects, if it has one.
    pub(crate) fn object(&self, object: &flaneur_city::PlacedObject) -> Option<PlacedProp> {
        let instance = placement::object(self.city(), object)?;
        Some(PlacedProp { mesh: instance.mesh(Detail::Medium)?, placement: instance.placement })
    }

    /// Builds one tile. A key with no contents gives an empty tile.
    pub fn tile(&self, key: TileKey, detail: Detail) -> Tile {
        let nothing = Contents::default();
        let contents = self.tiles.get(&key).unwrap_or(&nothing);
        let [mut ground, mut markings, mut buildings, mut structures] =
            std::array::from_fn(|layer| MeshBuilder::new(Layer::ALL[layer].name(), key.origin()));
        let mut regions = Vec::new();
        for &region in &contents.regions {
            let patch = Patch::extract(self.city(), &self.ground, region);
            let (material, triangles) = patch.build_ground(&mut ground);
            regions.push(RegionFaces { region, material, triangles });
            patch.build_markings(&mut markings, detail);
            if connector::of(self.city(), &self.city()[region]).is_none() {
                patch.build_structures(&mut structures, detail);
            }
        }
        for volume in self.volumes(contents) {
            volume.build(&mut buildings, detail);
        }
        for &(kind, feet) in &contents.fences {
            fence::barrier(&mut structures, kind, feet, detail);
        }
        contents.connectors.iter().for_each(|connector| connector.build(&mut structures, detail));
        let place = |prop: &Instance| {
            Some(PlacedProp { mesh: prop.mesh(detail)?, placement: prop.placement })
        };
        Tile {
            key,
            props: contents.props.iter().filter_map(place).collect(),
            regions,
            layers: [ground.mesh, markings.mesh, buildings.mesh, structures.mesh],
        }
    }

    /// Returns a hash of all the data that a tile is built from.
    ///
    /// If two cities have the same placed meshes and a tile has the same fingerprint in both, the
    /// tile has the same geometry in both. After an edit, only tiles whose fingerprints changed
    /// need rebuilding.
    pub fn fingerprint(&self, key: TileKey) -> u64 {
        let mut hasher = DebugHasher(Xxh3::new());
        if let Some(contents) = self.tiles.get(&key) {
            for &region in &contents.regions {
                hasher.add(&Patch::extract(self.city(), &self.ground, region));
            }
            for volume in self.volumes(contents) {
                hasher.add(&volume.inputs());
            }
            hasher.add(&(&contents.fences, &contents.connectors, &contents.props));
        }
        hasher.0.digest()
    }

    fn volumes<'a>(&'a self, contents: &'a Contents) -> impl Iterator<Item = Volume<'a>> {
        contents.buildings.iter().flat_map(|&building| Volume::all_of(self.city(), building))
    }
}

fn fences(city: &City) -> Vec<(BarrierKind, [DVec3; 2], i8)> {
    let mut fences = Vec::new();
    for border in city.borders() {
        let kind = match border.closure {
            Some(Closure::Barrier(kind)) => kind,
            Some(Closure::Drop) => BarrierKind::Rail,
            _ => continue,
        };
        // The lower and the higher side at a point, each with its height.
        let sides = |at: DVec2| {
            let mut sides = [border.left, border.right.unwrap_or(border.left)]
                .map(|it| (it, city.height(it, at)));
            sides.sort_by(|a, b| a.1.total_cmp(&b.1));
            sides
        };
        let is_needed = |&[a, b]: &[DVec3; 2]| {
            let [(_, low), (top, high)] = sides(a.midpoint(b).truncate());
            let is_way = matches!(city[top].function, Function::Lane | Function::Intersection)
                || city[top].kind == RegionKind::Square;
            border.closure != Some(Closure::Drop) || (high - low > GUARDED_DROP_M && is_way)
        };
        for [a, b] in polyline::segments(&border.points) {
            let flat = city.is_flat(city[border.left].level, Bounds::new(a, b));
            let segments = if flat { 1.0 } else { (a.distance(b) / FENCE_SEGMENT_M).ceil() };
            let foot = |step: usize| {
                let at = a.lerp(b, step as f64 / segments);
                at.extend(sides(at)[1].1)
            };
            let pieces = (0..segments as usize).map(|step| [foot(step), foot(step + 1)]);
            fences
                .extend(pieces.filter(is_needed).map(|feet| (kind, feet, city[border.left].level)));
        }
    }
    fences
}

/// Hashes values by their `Debug` output, which includes every field and distinguishes all floats.
struct DebugHasher(Xxh3);

impl DebugHasher {
    fn add(&mut self, value: &impl Debug) {
        // Writing to the hasher cannot fail.
        let _ = write!(self, "{value:?}");
    }
}

impl Write for DebugHasher {
    fn write_str(&mut self, text: &str) -> std::fmt::Result {
        self.0.update(text.as_bytes());
        Ok(())
    }
}
