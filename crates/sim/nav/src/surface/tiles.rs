//! Groups a city's walkable regions into sheets and finds the outline of each.
//!
//! Borders between regions that are alike underfoot are left out. A vertex on one would stand in
//! the way of a funnel like a post, and the triangles would be slivers as thin as the lanes.

use std::collections::BTreeMap;

use flaneur_city::{City, LaneId, Owner, Passage, Region, RegionId, RegionKind, Walk};
use flaneur_plan::{CrossingKind, Element};
use glam::DVec2;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{Control, Surface, Tile};
use crate::{ClosureArea, Error, Fixed, GroundType};

/// Regions are merged if their middles lie in the same square of this many metres.
const CHUNK: f64 = 128.0;

/// A square or park smaller than this, in square metres, is not worth skeletons of its own.
const LEAST_FREE_AREA: f64 = 150.0;

/// What regions must share to be one sheet. It sorts sheets from south to north, the order in which
/// a step visits the walkers.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct TileKey {
    chunk: [i32; 2],
    level: i8,
    ground_type: GroundType,
    free: Option<RegionId>,
    control: Option<Control>,
    closure_areas: Vec<usize>,
}

pub(super) struct Outline {
    /// With no triangles yet.
    pub tile: Tile,
    pub ground_type: GroundType,
    pub edges: Vec<Edge>,
    /// The sidewalks and footways that it has a part of.
    pub lanes: Vec<LaneId>,
}

/// A piece of outline, with the sheet on its left. A fence inside a sheet is one each way.
#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub ends: [Fixed; 2],
    /// The sheet that one reaches by crossing it; `None` for a wall.
    pub beyond: Option<u32>,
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

fn ground_type(region: &Region) -> Option<GroundType> {
    Some(match (region.walk, region.kind) {
        (Walk::No, _) => return None,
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

fn likeness(city: &City, id: RegionId, closure_areas: Vec<usize>) -> Option<TileKey> {
    let region = Some(&city[id]).filter(|region| !is_connector(city, region))?;
    let control = match region.owner {
        Owner::Crossing(crossing) if city[crossing].kind == CrossingKind::Signalled => {
            Some(Control::Lights(crossing))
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
        ground_type: ground_type(region)?,
        free: is_free.then_some(id),
        control,
        closure_areas,
    })
}

/// The outlines of all sheets, on the grid of `surface`.
pub(super) fn outline(
    city: &City,
    surface: &Surface,
    closure_areas: &[ClosureArea],
) -> Vec<Outline> {
    let mut parts_of: FxHashMap<RegionId, Vec<usize>> = FxHashMap::default();
    for (number, closable) in closure_areas.iter().enumerate() {
        closable
            .regions
            .iter()
            .for_each(|&region| parts_of.entry(region).or_default().push(number));
    }
    let mut tiles: BTreeMap<TileKey, Vec<RegionId>> = BTreeMap::new();
    for id in (0..city.regions().len()).map(RegionId::new) {
        if let Some(likeness) = likeness(city, id, parts_of.remove(&id).unwrap_or_default()) {
            tiles.entry(likeness).or_default().push(id);
        }
    }
    let tiles: Vec<_> = tiles.into_iter().collect();
    let mut tile_of = vec![None; city.regions().len()];
    for (number, (_, regions)) in (0..).zip(&tiles) {
        regions.iter().for_each(|region| tile_of[region.index()] = Some(number));
    }
    let outline = |(likeness, regions): (TileKey, Vec<RegionId>)| {
        let lane = |&region: &RegionId| match city[region].owner {
            Owner::Lane(lane) if likeness.ground_type == GroundType::Pavement => Some(lane),
            _ => None,
        };
        let mut lanes: Vec<_> = regions.iter().filter_map(lane).collect();
        lanes.sort_unstable();
        lanes.dedup();
        let edges =
            regions.into_iter().flat_map(|region| edges(city, surface, region, &tile_of)).collect();
        let TileKey { level, ground_type, free, control, closure_areas, .. } = likeness;
        Outline {
            tile: Tile { triangles: 0..0, level, free, control, closure_areas },
            ground_type,
            edges,
            lanes,
        }
    };
    tiles.into_par_iter().map(outline).collect()
}

/// What one region adds to the outline of its sheet.
fn edges(city: &City, surface: &Surface, region: RegionId, tile_of: &[Option<u32>]) -> Vec<Edge> {
    let (mut edges, mut open) = (Vec::new(), FxHashMap::default());
    for border in city.borders_of(region).iter().map(|&border| &city[border]) {
        let segments =
            border.points.windows(2).map(|pair| [surface.fixed(pair[0]), surface.fixed(pair[1])]);
        match (border.beyond(region), border.passage) {
            (Some(other), Passage::Impassable) if other == region => {
                edges.extend(
                    segments
                        .flat_map(|[a, b]| [[a, b], [b, a]])
                        .map(|ends| Edge { ends, beyond: None }),
                );
            }
            (None, _) | (_, Passage::Impassable) => {}
            (Some(other), _) => {
                let inside_on_left =
                    |[a, b]: [Fixed; 2]| if border.left == region { [a, b] } else { [b, a] };
                open.extend(segments.map(|ends| (inside_on_left(ends), tile_of[other.index()])));
            }
        }
    }
    for ends in city[region].polygon.edges().map(|ends| ends.map(|end| surface.fixed(end))) {
        let beyond = open.get(&ends).copied().flatten();
        if beyond != tile_of[region.index()] {
            edges.push(Edge { ends, beyond });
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
