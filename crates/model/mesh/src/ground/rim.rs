//! The outline of a region in three dimensions, and what lies beyond each of its edges.

use flaneur_city::{City, Region, RegionId, RegionKind, Walk};
use flaneur_geom::{Bounds, polyline};
use glam::{DVec2, DVec3};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{KERB_M, surface_offset};

/// What is left of a kerb at a crossing.
const DROPPED_KERB_M: f64 = 0.02;
/// The length over which a kerb drops.
const RAMP_M: f64 = 1.0;
/// How far the drawn ground may lie from the city's heights.
pub(super) const TOLERANCE_M: f64 = 0.04;
/// Where the ground is not flat, no longer edge is trusted to be straight...
const MAX_EDGE_M: f64 = 16.0;
/// ...and no shorter one is cut.
const MIN_EDGE_M: f64 = 1.5;

type Corner = [u64; 2];

fn corner(point: DVec2) -> Corner {
    // Adding zero turns a negative zero positive.
    (point + 0.0).to_array().map(f64::to_bits)
}

/// The corners at which a crossing meets a raised way for people, by level.
pub(super) struct DroppedKerbs(FxHashSet<(i8, Corner)>);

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
                    [left.level, right.level].map(|level| (level, corner(point)))
                }));
            }
        }
        Self(corners)
    }

    fn has(&self, level: i8, point: DVec2) -> bool {
        self.0.contains(&(level, corner(point)))
    }
}

/// A straight piece of a region's outline, with the region on its left.
#[derive(Debug)]
pub(super) struct RimEdge {
    pub ends: [DVec3; 2],
    /// The level of the region beyond, and the heights of its surface at the same ends.
    pub beyond: Option<(i8, [f64; 2])>,
    pub has_kerbstone: bool,
}

impl RimEdge {
    /// The top of the face that rises from this edge, if the neighbour is higher.
    pub fn step_up(&self) -> Option<[DVec3; 2]> {
        let (_, heights) = self.beyond?;
        let top = [0, 1].map(|end| self.ends[end].with_z(heights[end]));
        (top[0].z + top[1].z > self.ends[0].z + self.ends[1].z + 1e-4).then_some(top)
    }
}

pub(super) fn survey(city: &City, dropped: &DroppedKerbs, id: RegionId) -> Vec<RimEdge> {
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
            neighbours.insert(ends.map(corner), border.beyond(id));
        }
    }
    let height = |region: &Region, point: DVec2| {
        let offset = surface_offset(region);
        let is_dropped = offset == 0.0 && dropped.has(region.level, point);
        city.height_on(region.level, point)
            + if is_dropped { DROPPED_KERB_M - KERB_M } else { offset }
    };

    let mut rim = Vec::new();
    for ends @ [a, b] in region.polygon.edges() {
        // A facade's border is cut at its doors, so such an edge is not in the table.
        let probe = || {
            city.region_at(a.midpoint(b) - (b - a).normalize_or_zero().perp() * 1e-4, region.level)
        };
        let other = neighbours
            .get(&ends.map(corner))
            .copied()
            .unwrap_or_else(probe)
            .map(|other| &city[other]);
        let levels = [region.level, other.map_or(region.level, |other| other.level)];
        let has_kerbstone = other.is_some_and(|other| other.kind != RegionKind::Building);
        rim.extend(polyline::segments(&cut(city, dropped, levels, ends)).map(|ends| RimEdge {
            ends: ends.map(|end| end.extend(height(region, end))),
            beyond: other.map(|other| (other.level, ends.map(|end| height(other, end)))),
            has_kerbstone,
        }));
    }
    rim
}

/// The points that an edge is drawn through. They are the same, to the bit, from either side.
fn cut(city: &City, dropped: &DroppedKerbs, levels: [i8; 2], [a, b]: [DVec2; 2]) -> Vec<DVec2> {
    if (a.x, a.y) > (b.x, b.y) {
        return cut(city, dropped, levels, [b, a]).into_iter().rev().collect();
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
            halve(city, levels, [points[points.len() - 1], end], &mut points);
        }
        points.push(end);
    }
    points
}

/// Adds the points between two ends that the heights call for.
fn halve(city: &City, levels: [i8; 2], [a, b]: [DVec2; 2], points: &mut Vec<DVec2>) {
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
        halve(city, levels, [a, middle], points);
        points.push(middle);
        halve(city, levels, [middle, b], points);
    }
}
