//! Assigns the contents of a city to tiles, and builds the tiles.

use std::borrow::Borrow;
use std::collections::BTreeMap;
use std::fmt::{Debug, Write};

use flaneur_asset::{FileError, MeshId, Placement};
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
use crate::{
    Detail, Layer, Library, Piece, PlacedProp, RegionFaces, Subject, Tile, TileKey, fence,
};

/// On uneven ground, a fence is split into segments no longer than this, in metres.
const FENCE_SEGMENT_M: f64 = 6.0;
/// A piece of guard rail shorter than this, in metres, is built into the tile instead of being
/// instanced. Such pieces occur round kerbs.
const MIN_PANEL_M: f64 = 1.0;
/// A way along a retaining wall that is higher than this, in metres, has a railing.
const GUARDED_DROP_M: f64 = 1.0;

/// Takes a piece's subject, layer and anchor, and calls the function that builds it.
type AddPiece<'a> = dyn FnMut(Subject, Layer, DVec2, &mut dyn FnMut(&mut MeshBuilder)) + 'a;

/// What a tile holds. Buildings and connectors are listed with their anchors.
#[derive(Default)]
struct Contents {
    regions: Vec<RegionId>,
    buildings: Vec<(BuildingId, DVec2)>,
    fences: Vec<(BarrierKind, [DVec3; 2])>,
    connectors: Vec<(PlacedConnector, DVec2)>,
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
            if let Some(anchor) = site.footprint.first().map(|it| it.bounds().centre()) {
                tiles
                    .entry(TileKey::of(anchor))
                    .or_default()
                    .buildings
                    .push((BuildingId::new(index), anchor));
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
                .push((PlacedConnector::new(city, connector), connector.ends[0]));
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
        let sites =
            contents.buildings.iter().flat_map(|(it, _)| city[*it].parts.iter().chain([it]));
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
        let mut layers =
            std::array::from_fn(|layer| MeshBuilder::new(Layer::ALL[layer].name(), key.origin()));
        let regions =
            self.build(key, detail, &mut |_, layer, _, build| build(&mut layers[layer as usize]));
        let place = |(placement, meshes): (Placement, [Option<MeshId>; 3])| {
            Some(PlacedProp { mesh: meshes[detail as usize]?, placement })
        };
        Tile {
            key,
            props: self.props(key).filter_map(place).collect(),
            regions,
            layers: layers.map(|it| it.mesh),
        }
    }

    /// Builds the layers of [`Mesher::tile`] as a separate mesh for each thing.
    pub fn pieces(&self, key: TileKey, detail: Detail) -> Vec<Piece> {
        let mut pieces = Vec::new();
        self.build(key, detail, &mut |subject, layer, anchor, build| {
            let mut builder = MeshBuilder::new("", key.origin());
            build(&mut builder);
            pieces.extend((builder.mesh.triangle_count() > 0).then_some(Piece {
                subject,
                layer,
                anchor,
                mesh: builder.mesh,
            }));
        });
        pieces
    }

    /// A tile's props, each with its mesh at every [`Detail`] that shows it.
    pub fn props(
        &self,
        key: TileKey,
    ) -> impl Iterator<Item = (Placement, [Option<MeshId>; 3])> + '_ {
        let props = self.tiles.get(&key).into_iter().flat_map(|contents| &contents.props);
        props.map(|prop| (prop.placement, std::array::from_fn(|it| prop.mesh(Detail::ALL[it]))))
    }

    /// Passes each piece of a tile to `add`. Returns where the regions' surfaces lie in the builders
    /// that `add` gave them.
    fn build(&self, key: TileKey, detail: Detail, add: &mut AddPiece) -> Vec<RegionFaces> {
        let (city, mut regions) = (self.city(), Vec::new());
        let Some(contents) = self.tiles.get(&key) else { return regions };
        for &region in &contents.regions {
            let patch = Patch::extract(city, &self.ground, region);
            let (fittings, anchor) =
                (Subject::Fittings(region), city[region].polygon.bounds().centre());
            add(Subject::Surface(region), Layer::Ground, anchor, &mut |builder| {
                let (material, triangles) = patch.build_surface(builder);
                regions.push(RegionFaces { region, material, triangles });
            });
            add(fittings, Layer::Ground, anchor, &mut |it| patch.build_steps(it));
            add(fittings, Layer::Markings, anchor, &mut |it| patch.build_markings(it, detail));
            if connector::of(city, &city[region]).is_none() {
                add(fittings, Layer::Structures, anchor, &mut |it| {
                    patch.build_structures(it, detail)
                });
            }
        }
        for &(id, anchor) in &contents.buildings {
            add(
                Subject::Building(city[id].parent.unwrap_or(id)),
                Layer::Buildings,
                anchor,
                &mut |builder| {
                    Volume::all_of(city, id)
                        .iter()
                        .for_each(|volume| volume.build(builder, detail));
                },
            );
        }
        for &(kind, feet) in &contents.fences {
            let anchor = feet[0].midpoint(feet[1]).truncate();
            add(Subject::Fixture, Layer::Structures, anchor, &mut |it| {
                fence::barrier(it, kind, feet, detail)
            });
        }
        for (connector, anchor) in &contents.connectors {
            add(Subject::Fixture, Layer::Structures, *anchor, &mut |it| {
                connector.build(it, detail)
            });
        }
        regions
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
        contents.buildings.iter().flat_map(|&(building, _)| Volume::all_of(self.city(), building))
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
