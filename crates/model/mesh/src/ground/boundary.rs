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
/// Heights on a boundary are rounded, so that two neighbours either meet or have a face between them.
const HEIGHT_STEPS_PER_M: f64 = 1024.0;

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
    /// `None` if there is no neighbour.
    pub beyond: Option<Neighbour>,
}

/// The region across an edge.
#[derive(Clone, Copy, Debug)]
pub(super) struct Neighbour {
    /// The heights of its surface at the edge's two ends.
    pub heights: [f64; 2],
    pub is_building: bool,
    /// Whether it lies on the same level, but under the ground or above it.
    pub is_off_ground: bool,
}

impl BoundaryEdge {
    /// Returns the bottom and the top edge of the vertical face that rises from this edge to a
    /// higher neighbour. Where the two surfaces cross, each side gets a triangle, and those meet
    /// under the ground.
    pub fn step_up(&self) -> Option<[[DVec3; 2]; 2]> {
        /// A smaller difference in height is rounding, in metres.
        const LEVEL_M: f64 = 1e-5;
        let heights = self.beyond?.heights;
        let top = [0, 1].map(|end| self.ends[end].with_z(heights[end]));
        let rises = [0, 1].map(|end| top[end].z - self.ends[end].z);
        let bottom = [0, 1].map(|end| if rises[end] > LEVEL_M { self.ends[end] } else { top[end] });
        rises.iter().any(|&rise| rise > LEVEL_M).then_some([bottom, top])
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
    let height = |id: RegionId, point: DVec2| {
        let region = &city[id];
        let offset = surface_offset(region);
        let is_dropped = offset == 0.0 && dropped.has(region.level, point);
        let ground = (city.height(id, point) * HEIGHT_STEPS_PER_M).round() / HEIGHT_STEPS_PER_M;
        ground + if is_dropped { DROPPED_KERB_M - KERB_M } else { offset }
    };

    let mut boundary = Vec::new();
    for ends @ [a, b] in region.polygon.edges() {
        // A facade's border is split at its doors, so such an edge is missing from `neighbours`.
        let probe = || {
            city.region_at(a.midpoint(b) - (b - a).normalize_or_zero().perp() * 1e-4, region.level)
        };
        let other = neighbours.get(&ends.map(point_key)).copied().unwrap_or_else(probe);
        let points = subdivide(city, dropped, [id, other.unwrap_or(id)], ends);
        boundary.extend(polyline::segments(&points).map(|ends| BoundaryEdge {
            ends: ends.map(|end| end.extend(height(id, end))),
            beyond: other.map(|other| Neighbour {
                heights: ends.map(|end| height(other, end)),
                is_building: city[other].kind == RegionKind::Building,
                is_off_ground: city[other].level == region.level && !city[other].replaces_ground,
            }),
        }));
    }
    boundary
}

/// Returns the vertices of a subdivided edge. The result is bit for bit the same in either
/// direction, apart from its order.
fn subdivide(
    city: &City,
    dropped: &DroppedKerbs,
    sides: [RegionId; 2],
    [a, b]: [DVec2; 2],
) -> Vec<DVec2> {
    if (a.x, a.y) > (b.x, b.y) {
        return subdivide(city, dropped, sides, [b, a]).into_iter().rev().collect();
    }
    let levels = sides.map(|side| city[side].level);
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
            bisect(city, sides, [points[points.len() - 1], end], &mut points);
        }
        points.push(end);
    }
    points
}

/// Bisects an edge recursively until it follows the ground, and appends the interior points.
fn bisect(city: &City, sides: [RegionId; 2], [a, b]: [DVec2; 2], points: &mut Vec<DVec2>) {
    let middle = a.midpoint(b);
    let sags = |&side: &RegionId| {
        let [from, half, to] = [a, middle, b].map(|point| city.height(side, point));
        (from.midpoint(to) - half).abs() > TOLERANCE_M
    };
    let distinct = if sides[0] == sides[1] { &sides[..1] } else { &sides[..] };
    let unknown = || {
        a.distance(b) > MAX_EDGE_M
            && distinct.iter().any(|&side| !city.is_flat(city[side].level, Bounds::new(a, b)))
    };
    if a.distance(b) > MIN_EDGE_M && (unknown() || distinct.iter().any(sags)) {
        bisect(city, sides, [a, middle], points);
        points.push(middle);
        bisect(city, sides, [middle, b], points);
    }
}
