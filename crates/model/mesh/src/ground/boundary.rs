//! The boundary of a region in three dimensions, and the neighbour across each of its edges.

use flaneur_city::{City, Region, RegionId, RegionKind, Walk};
use flaneur_geom::{Bounds, polyline};
use glam::{DVec2, DVec3};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{KERB_M, surface_offset};

/// The height of a dropped kerb at a crossing, in metres.
const DROPPED_KERB_M: f64 = 0.02;
/// The length over which a kerb drops, in metres.
const RAMP_M: f64 = 1.0;
/// The greatest difference between the drawn ground and the city's heights, in metres.
pub(super) const TOLERANCE_M: f64 = 0.04;
/// On uneven ground, an edge longer than this, in metres, is always subdivided.
const MAX_EDGE_M: f64 = 16.0;
/// An edge shorter than this, in metres, is never subdivided.
const MIN_EDGE_M: f64 = 1.5;

type PointKey = [u64; 2];

fn point_key(point: DVec2) -> PointKey {
    // Adding zero turns a negative zero positive.
    (point + 0.0).to_array().map(f64::to_bits)
}

/// The points, with their levels, at which a crossing meets a raised footway.
pub(super) struct DroppedKerbs(FxHashSet<(i8, PointKey)>);

impl DroppedKerbs {
    pub fn of(city: &City) -> Self {
        let drops = |road: &Region, side: &Region| {
            road.kind == RegionKind::Crossing
                && road.sunken
                && surface_offset(side) == 0.0
                && side.walk != Walk::No
        };
        let mut corners = FxHashSet::default();
        for border in city.borders() {
            let (left, Some(right)) = (&city[border.left], border.right.map(|id| &city[id])) else {
                continue;
            };
            if drops(left, right) || drops(right, left) {
                corners.extend(border.points.iter().flat_map(|&point| {
                    [left.level, right.level].map(|level| (level, point_key(point)))
                }));
            }
        }
        Self(corners)
    }

    fn has(&self, level: i8, point: DVec2) -> bool {
        self.0.contains(&(level, point_key(point)))
    }
}

/// A straight segment of a region's boundary, with the region on its left.
#[derive(Debug)]
pub(super) struct BoundaryEdge {
    pub ends: [DVec3; 2],
    /// The level of the neighbouring region, and the heights of its surface at the two ends. `None`
    /// if there is no neighbour.
    pub beyond: Option<(i8, [f64; 2])>,
    pub has_kerbstone: bool,
}

impl BoundaryEdge {
    /// Returns the top edge of the vertical face that rises from this edge, if the neighbour is
    /// higher.
    pub fn step_up(&self) -> Option<[DVec3; 2]> {
        let (_, heights) = self.beyond?;
        let top = [0, 1].map(|end| self.ends[end].with_z(heights[end]));
        (top[0].z + top[1].z > self.ends[0].z + self.ends[1].z + 1e-4).then_some(top)
    }
}

pub(super) fn extract(city: &City, dropped: &DroppedKerbs, id: RegionId) -> Vec<BoundaryEdge> {
    let region = &city[id];
    let mut neighbours = FxHashMap::default();
    for border in city
        .borders_of(id)
        .iter()
        .map(|&border| &city[border])
        .filter(|border| border.right != Some(border.left))
    {
        for [a, b] in polyline::segments(&border.points) {
            let ends = if border.left == id { [a, b] } else { [b, a] };
            neighbours.insert(ends.map(point_key), border.beyond(id));
        }
    }
    let height = |region: &Region, point: DVec2| {
        let offset = surface_offset(region);
        let is_dropped = offset == 0.0 && dropped.has(region.level, point);
        city.height_on(region.level, point)
            + if is_dropped { DROPPED_KERB_M - KERB_M } else { offset }
    };

    let mut boundary = Vec::new();
    for ends @ [a, b] in region.polygon.edges() {
        // A facade's border is split at its doors, so such an edge is missing from `neighbours`.
        let probe = || {
            city.region_at(a.midpoint(b) - (b - a).normalize_or_zero().perp() * 1e-4, region.level)
        };
        let other = neighbours
            .get(&ends.map(point_key))
            .copied()
            .unwrap_or_else(probe)
            .map(|other| &city[other]);
        let levels = [region.level, other.map_or(region.level, |other| other.level)];
        let has_kerbstone = other.is_some_and(|other| other.kind != RegionKind::Building);
        boundary.extend(polyline::segments(&subdivide(city, dropped, levels, ends)).map(|ends| {
            BoundaryEdge {
                ends: ends.map(|end| end.extend(height(region, end))),
                beyond: other.map(|other| (other.level, ends.map(|end| height(other, end)))),
                has_kerbstone,
            }
        }));
    }
    boundary
}

/// Returns the vertices of a subdivided edge. The result is bit for bit the same in either
/// direction, apart from its order.
fn subdivide(
    city: &City,
    dropped: &DroppedKerbs,
    levels: [i8; 2],
    [a, b]: [DVec2; 2],
) -> Vec<DVec2> {
    if (a.x, a.y) > (b.x, b.y) {
        return subdivide(city, dropped, levels, [b, a]).into_iter().rev().collect();
    }
    let is_dropped = |point| levels.iter().any(|&level| dropped.has(level, point));
    let ramp = match (is_dropped(a), is_dropped(b)) {
        _ if a.distance(b) < 1.5 * RAMP_M => None,
        (true, false) => Some(a.move_towards(b, RAMP_M)),
        (false, true) => Some(b.move_towards(a, RAMP_M)),
        _ => None,
    };
    let flat = levels.iter().all(|&level| city.is_flat(level, Bounds::new(a, b)));
    let mut points = vec![a];
    for end in ramp.into_iter().chain([b]) {
        if !flat {
            bisect(city, levels, [points[points.len() - 1], end], &mut points);
        }
        points.push(end);
    }
    points
}

/// Bisects an edge recursively until it follows the ground, and appends the interior points.
fn bisect(city: &City, levels: [i8; 2], [a, b]: [DVec2; 2], points: &mut Vec<DVec2>) {
    let middle = a.midpoint(b);
    let sags = |&level: &i8| {
        let [from, half, to] = [a, middle, b].map(|point| city.height_on(level, point));
        (from.midpoint(to) - half).abs() > TOLERANCE_M
    };
    let distinct = if levels[0] == levels[1] { &levels[..1] } else { &levels[..] };
    let unknown = || {
        a.distance(b) > MAX_EDGE_M
            && distinct.iter().any(|&level| !city.is_flat(level, Bounds::new(a, b)))
    };
    if a.distance(b) > MIN_EDGE_M && (unknown() || distinct.iter().any(sags)) {
        bisect(city, levels, [a, middle], points);
        points.push(middle);
        bisect(city, levels, [middle, b], points);
    }
}
