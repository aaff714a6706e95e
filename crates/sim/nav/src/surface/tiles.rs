//! Groups a city's walkable regions into tiles, and finds the outline of each.
//!
//! A border between two regions of one tile is left out. A vertex on it would block the funnel
//! algorithm like a post, and the triangles would be slivers as thin as the lanes.

use std::collections::BTreeMap;

use flaneur_city::{City, LaneId, LinkId, Owner, Region, RegionId, RegionKind, Walk};
use flaneur_plan::{CrossingKind, Element};
use glam::DVec2;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{ConnectorId, Control, Surface, TileRules};
use crate::{ClosureArea, Error, Fixed, GroundType};

/// Regions are merged if their middles lie in the same square of this many metres.
const CHUNK: f64 = 128.0;

/// A square or park smaller than this, in square metres, is not worth skeletons of its own.
const LEAST_FREE_AREA: f64 = 150.0;

/// Wheelchairs keep off ground with a greater grade. A path that has one counts as steps.
pub(super) const STEEPEST_RAMP: f64 = 0.18;

/// What regions must share to be in one tile. It sorts tiles from south to north, the order in
/// which a step visits the walkers.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct TileKey {
    chunk: [i32; 2],
    level: i8,
    ground_type: GroundType,
    free: Option<RegionId>,
    control: Option<Control>,
    closure_areas: Vec<usize>,
}

/// A tile as the city gives it, before obstacles are cut out of it.
#[derive(Clone, Debug)]
pub(super) struct Outline {
    pub rules: TileRules,
    /// The row and column of its chunk; zero for a connector.
    pub chunk: [i32; 2],
    pub ground_type: GroundType,
    pub edges: Vec<Edge>,
    /// The sidewalks and footways that run through it.
    pub lanes: Vec<LaneId>,
}

/// A piece of outline, with its tile on the left. A fence inside a tile has one edge each way.
#[derive(Clone, Copy, Debug, Hash)]
pub(super) struct Edge {
    pub ends: [Fixed; 2],
    /// The layer of the tile across it; `None` for a wall.
    pub beyond: Option<Layer>,
}

/// Tells apart the tiles that may lie above one another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Layer {
    pub level: i8,
    pub is_connector: bool,
}

impl Layer {
    /// The layer of a level's streets and floors.
    pub(super) fn floor(level: i8) -> Self {
        Self { level, is_connector: false }
    }
}

impl Outline {
    /// The south-west and north-east corners of its bounding box; `None` if it has no ground.
    pub(super) fn bounds(&self) -> Option<[Fixed; 2]> {
        (!self.edges.is_empty()).then(|| super::bounds(self.edges.iter().flat_map(|it| it.ends)))
    }

    /// Empties the outline, and drops its ids, which refer to the city before an edit.
    pub(super) fn vacate(&mut self) {
        (self.edges, self.lanes) = Default::default();
        // The tile must stay on its layer, so a connector's tile keeps its control.
        let control = self.rules.connector().map(Control::Connector);
        self.rules = TileRules { free: None, control, closure_areas: Vec::new(), ..self.rules };
    }

    /// Its edges, in pieces no longer than `longest` metres.
    pub(super) fn pieces(&self, longest: f32) -> Vec<Edge> {
        self.edges.iter().flat_map(|edge| edge.pieces(longest)).collect()
    }
}

/// The whole metre south-west of everything in the city.
pub(super) fn origin(city: &City) -> Result<DVec2, Error> {
    let extent = city.extent();
    let span = extent.size().max_element();
    if span > Surface::MAX_SPAN {
        return Err(Error::TooWide(span));
    }
    Ok(extent.min.floor() - 1.0)
}

/// The links that are escalators or moving walkways, in order. They are the first connectors.
pub(super) fn conveyors(city: &City) -> Vec<LinkId> {
    (0..city.links().len()).map(LinkId::new).filter(|&it| city[it].conveyor.is_some()).collect()
}

fn ground_type(city: &City, region: &Region) -> Option<GroundType> {
    let link = if let Owner::Lane(lane) = region.owner { Some(&city[lane.link]) } else { None };
    Some(match (region.walk, region.kind) {
        (Walk::No, _) => return None,
        _ if link.is_some_and(|it| it.conveyor.is_some()) => GroundType::Escalator,
        (_, RegionKind::Footway) if link.is_some_and(|it| it.max_grade() > STEEPEST_RAMP) => {
            GroundType::Steps
        }
        (_, RegionKind::Crossing) => GroundType::Crossing,
        (Walk::Risky, _) => GroundType::Roadway,
        (_, RegionKind::Steps) => GroundType::Steps,
        (_, RegionKind::Park | RegionKind::Green | RegionKind::Verge) => GroundType::Grass,
        (_, RegionKind::Ground | RegionKind::Parking) => GroundType::Yard,
        _ => GroundType::Pavement,
    })
}

fn is_connector(city: &City, region: &Region) -> bool {
    matches!(region.owner, Owner::Area(id) if matches!(city.plan().get(id), Some(Element::Connector(_))))
}

fn tile_key(
    city: &City,
    id: RegionId,
    conveyors: &[LinkId],
    closure_areas: Vec<usize>,
) -> Option<TileKey> {
    let region = Some(&city[id]).filter(|region| !is_connector(city, region))?;
    let control = match region.owner {
        Owner::Crossing(crossing) if city[crossing].kind == CrossingKind::Signalled => {
            Some(Control::Lights(crossing))
        }
        Owner::Lane(lane) => {
            let number = conveyors.binary_search(&lane.link).ok();
            number.map(|number| Control::Connector(ConnectorId(number as u32)))
        }
        _ => None,
    };
    let chunk = (region.polygon.bounds().centre() - city.extent().min) / CHUNK;
    let is_open = matches!(region.kind, RegionKind::Square | RegionKind::Park);
    let is_free =
        is_open && (!city.plan().settings.ground || region.polygon.area() >= LEAST_FREE_AREA);
    Some(TileKey {
        chunk: [chunk.y as i32, chunk.x as i32],
        level: region.level,
        ground_type: ground_type(city, region)?,
        free: is_free.then_some(id),
        control,
        closure_areas,
    })
}

/// The outlines of all tiles, on the grid of `surface`.
pub(super) fn outline(
    city: &City,
    surface: &Surface,
    closure_areas: &[ClosureArea],
) -> Vec<Outline> {
    let mut parts_of: FxHashMap<RegionId, Vec<usize>> = FxHashMap::default();
    for (number, area) in closure_areas.iter().enumerate() {
        area.regions.iter().for_each(|&region| parts_of.entry(region).or_default().push(number));
    }
    let conveyors = conveyors(city);
    let mut tiles: BTreeMap<TileKey, Vec<RegionId>> = BTreeMap::new();
    for id in (0..city.regions().len()).map(RegionId::new) {
        if let Some(key) = tile_key(city, id, &conveyors, parts_of.remove(&id).unwrap_or_default())
        {
            tiles.entry(key).or_default().push(id);
        }
    }
    let tiles: Vec<_> = tiles.into_iter().collect();
    let mut tile_of = vec![None; city.regions().len()];
    for (number, (key, regions)) in (0..).zip(&tiles) {
        let layer = Layer {
            level: key.level,
            is_connector: matches!(key.control, Some(Control::Connector(_))),
        };
        regions.iter().for_each(|region| tile_of[region.index()] = Some((number, layer)));
    }
    let outline = |(key, regions): (TileKey, Vec<RegionId>)| {
        let lane = |&region: &RegionId| match city[region].owner {
            Owner::Lane(lane) if key.ground_type == GroundType::Pavement => Some(lane),
            _ => None,
        };
        let mut lanes: Vec<_> = regions.iter().filter_map(lane).collect();
        lanes.sort_unstable();
        lanes.dedup();
        let edges =
            regions.into_iter().flat_map(|region| edges(city, surface, region, &tile_of)).collect();
        let TileKey { chunk, level, ground_type, free, control, closure_areas, .. } = key;
        Outline {
            rules: TileRules { level, free, control, closure_areas },
            chunk,
            ground_type,
            edges,
            lanes,
        }
    };
    tiles.into_par_iter().map(outline).collect()
}

/// The edges that one region adds to the outline of its tile.
fn edges(
    city: &City,
    surface: &Surface,
    region: RegionId,
    tile_of: &[Option<(u32, Layer)>],
) -> Vec<Edge> {
    let mut edges = Vec::new();
    let mut open = FxHashMap::<_, RegionId>::default();
    for border in city.borders_of(region).iter().map(|&border| &city[border]) {
        let segments =
            border.points.windows(2).map(|pair| [surface.fixed(pair[0]), surface.fixed(pair[1])]);
        match border.leads_to(region) {
            None if border.beyond(region) == Some(region) => {
                edges.extend(
                    segments
                        .flat_map(|[a, b]| [[a, b], [b, a]])
                        .map(|ends| Edge { ends, beyond: None }),
                );
            }
            None => {}
            Some(other) => {
                let inside_on_left =
                    |[a, b]: [Fixed; 2]| if border.left == region { [a, b] } else { [b, a] };
                open.extend(segments.map(|ends| (inside_on_left(ends), other)));
            }
        }
    }
    for ends in city[region].polygon.edges().map(|ends| ends.map(|end| surface.fixed(end))) {
        let other = open.get(&ends).and_then(|other| tile_of[other.index()]);
        if other != tile_of[region.index()] {
            edges.push(Edge { ends, beyond: other.map(|(_, layer)| layer) });
        }
    }
    edges.retain(|edge| edge.ends[0] != edge.ends[1]);
    edges
}

impl Edge {
    /// The edge in pieces no longer than `longest` metres, cut at the same points from either side.
    pub(super) fn pieces(self, longest: f32) -> impl Iterator<Item = Edge> {
        let [from, to] = self.ends;
        let count = (from.distance(to) / longest).ceil().max(1.0) as i64;
        let between = move |a: i32, b: i32, n: i64| {
            ((i64::from(a) * (count - n) + i64::from(b) * n + count / 2) / count) as i32
        };
        let cut = move |n| Fixed { x: between(from.x, to.x, n), y: between(from.y, to.y, n) };
        (0..count).map(move |n| Edge { ends: [cut(n), cut(n + 1)], ..self })
    }
}
