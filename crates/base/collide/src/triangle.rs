//! Triangle-triangle intersection and contacts. Intersection uses exact predicates, so touching,
//! coplanar and degenerate triangles need no tolerance.

use glam::{Vec3, Vec3Swizzles};
use robust::{Coord, Coord3D};

use crate::Aabb;

/// Where two triangles meet.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Contact {
    /// The triangle of the first mesh, and that of the second.
    pub triangles: [u32; 2],
    /// A point on both.
    pub point: Vec3,
    /// The unit direction that moves the second triangle out of the first, judged by the side that
    /// each faces; zero if neither has an area.
    pub normal: Vec3,
    /// The penetration depth along that normal.
    pub depth: f32,
}

/// Whether two triangles have a point in common. Edges and corners count.
pub fn triangles_meet(a: [Vec3; 3], b: [Vec3; 3]) -> bool {
    if !Aabb::of(a).touches(&Aabb::of(b)) {
        return false;
    }
    let straddling = |sides: [i8; 3]| Some(sides).filter(|it| it.iter().sum::<i8>().abs() < 3);
    let Some(a_sides) = straddling(sides(b, a)) else { return false };
    let Some(b_sides) = straddling(sides(a, b)) else { return false };
    if !(a_sides.contains(&0) || b_sides.contains(&0)) {
        return intervals_overlap([(a, a_sides), (b, b_sides)]);
    }
    let pierces = |one: [Vec3; 3], sides: [i8; 3], other| {
        EDGES
            .iter()
            .any(|edge| segment_meets(edge.map(|it| one[it]), edge.map(|it| sides[it]), other))
    };
    pierces(a, a_sides, b) || pierces(b, b_sides, a)
}

const EDGES: [[usize; 2]; 3] = [[0, 1], [1, 2], [2, 0]];

fn sign(value: f64) -> i8 {
    i8::from(value > 0.0) - i8::from(value < 0.0)
}

/// Guigue and Devillers' test for triangles that each cross the other's plane: whether they cut
/// overlapping intervals from the line that the planes share.
fn intervals_overlap(triangles: [([Vec3; 3], [i8; 3]); 2]) -> bool {
    let [(a, a_is_above), (b, b_is_above)] = triangles.map(|(mut corners, sides)| {
        let alone = if sides[1] == sides[2] {
            0
        } else if sides[0] == sides[2] {
            1
        } else {
            2
        };
        corners.rotate_left(alone);
        (corners, sides[alone] > 0)
    });
    let facing = |[p, q, r]: [Vec3; 3], keeps: bool| if keeps { [p, q, r] } else { [p, r, q] };
    let ([p1, q1, r1], [p2, q2, r2]) = (facing(a, b_is_above), facing(b, a_is_above));
    side([p1, q1, p2, q2]) <= 0 && side([p1, r1, r2, p2]) <= 0
}

/// The side of a plane that each point is on: 1 where the plane's corners appear anticlockwise.
/// Exact arithmetic is used only where doubles cannot decide.
#[inline]
fn sides<const N: usize>(plane: [Vec3; 3], points: [Vec3; N]) -> [i8; N] {
    /// A bound above Shewchuk's for this determinant's error, as a fraction of its terms' sizes.
    const ROUNDING: f64 = 1e-15;
    let [origin, u, v] = plane.map(|it| it.as_dvec3());
    let (u, v) = (u - origin, v - origin);
    let [left, right] = [u.yzx() * v.zxy(), u.zxy() * v.yzx()];
    let (normal, sizes) = (left - right, (left.abs() + right.abs()) * ROUNDING);
    points.map(|point| {
        let offset = point.as_dvec3() - origin;
        let height = normal.dot(offset);
        if height.abs() > sizes.dot(offset.abs()) {
            return sign(height);
        }
        let [a, b, c, d] =
            [plane[0], plane[1], plane[2], point].map(|it| Coord3D { x: it.x, y: it.y, z: it.z });
        -sign(robust::orient3d(a, b, c, d))
    })
}

fn side([a, b, c, point]: [Vec3; 4]) -> i8 {
    sides([a, b, c], [point])[0]
}

/// The turn that three points make, seen along an axis.
fn turn(points: [Vec3; 3], axis: usize) -> i8 {
    let [a, b, c] = points.map(|it| Coord { x: it[(axis + 1) % 3], y: it[(axis + 2) % 3] });
    sign(robust::orient2d(a, b, c))
}

fn agree(signs: [i8; 3]) -> bool {
    !(signs.contains(&1) && signs.contains(&-1))
}

/// Whether a segment intersects a triangle. `sides` gives its ends' sides of the triangle's plane.
fn segment_meets([p, q]: [Vec3; 2], sides: [i8; 2], triangle: [Vec3; 3]) -> bool {
    let edges = EDGES.map(|edge| edge.map(|it| triangle[it]));
    if sides != [0, 0] {
        return sides[0] != sides[1] && agree(edges.map(|[a, b]| side([p, q, a, b])));
    }
    // Coplanar figures intersect if their projections along all three axes do, since one projection
    // is faithful.
    let holds_end = Aabb::of(triangle).touches(&Aabb::of([p; 3]))
        && (0..3).all(|axis| agree(edges.map(|[a, b]| turn([a, b, p], axis))));
    let crosses = |[a, b]: [Vec3; 2]| {
        let straddle = |axis| {
            turn([a, b, p], axis) * turn([a, b, q], axis) <= 0
                && turn([p, q, a], axis) * turn([p, q, b], axis) <= 0
        };
        Aabb::of([a, b, b]).touches(&Aabb::of([p, q, q]))
            && side([p, q, a, b]) == 0
            && (0..3).all(straddle)
    };
    holds_end || edges.into_iter().any(crosses)
}

fn normal([a, b, c]: [Vec3; 3]) -> Vec3 {
    (b - a).cross(c - a).normalize_or_zero()
}

impl Contact {
    /// The contact between two triangles that intersect.
    pub(crate) fn between(triangles: [u32; 2], a: [Vec3; 3], b: [Vec3; 3]) -> Self {
        let behind = |plane: [Vec3; 3], other: [Vec3; 3]| {
            let normal = normal(plane);
            other.map(|it| normal.dot(plane[0] - it))
        };
        let (a_depths, b_depths) = (behind(b, a), behind(a, b));
        let ways = [(normal(a), b_depths), (-normal(b), a_depths)];
        let ways = ways.into_iter().filter(|way| way.0 != Vec3::ZERO);
        let ways = ways.map(|(normal, depths)| (normal, Vec3::from(depths).max_element().max(0.0)));
        let (normal, depth) = ways.min_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default();

        if let Some(point) = piercing(a, a_depths, b).or_else(|| piercing(b, b_depths, a)) {
            return Self { triangles, point, normal, depth };
        }
        // An edge of one triangle only grazes the other. Take the candidate point nearest to both.
        let places = |one: [Vec3; 3], other: [Vec3; 3]| {
            let depths = behind(other, one);
            EDGES.into_iter().flat_map(move |[from, to]| {
                let (start, run) = (one[from], one[to] - one[from]);
                let nearest_to_edge = |[p, q]: [usize; 2]| {
                    let across = run.cross(other[q] - other[p]);
                    (other[p] - start).cross(other[q] - other[p]).dot(across)
                        / across.length_squared()
                };
                let shares = EDGES
                    .map(nearest_to_edge)
                    .into_iter()
                    .chain([0.0, depths[from] / (depths[from] - depths[to])]);
                let points = shares
                    .filter(|it| it.is_finite())
                    .map(move |it| start + run * it.clamp(0.0, 1.0));
                points.map(move |point| (distance(point, other), point))
            })
        };
        let nearest = places(a, b).chain(places(b, a)).min_by(|a, b| a.0.total_cmp(&b.0));
        Self { triangles, point: nearest.map_or(a[0], |it| it.1), normal, depth }
    }
}

/// Where an edge of `one` clearly passes through `other`. `depths` are its corners' depths behind
/// that plane.
fn piercing(one: [Vec3; 3], depths: [f32; 3], other: [Vec3; 3]) -> Option<Vec3> {
    let crossing = EDGES.into_iter().filter(|&[from, to]| depths[from] * depths[to] < 0.0);
    let mut points = crossing
        .map(|[from, to]| one[from].lerp(one[to], depths[from] / (depths[from] - depths[to])));
    let across = (other[1] - other[0]).cross(other[2] - other[0]);
    points.find(|&point| {
        EDGES.iter().all(|&[p, q]| (other[q] - other[p]).cross(point - other[p]).dot(across) > 0.0)
    })
}

fn distance(point: Vec3, triangle: [Vec3; 3]) -> f32 {
    let (normal, edges) = (normal(triangle), EDGES.map(|edge| edge.map(|it| triangle[it])));
    if edges.iter().all(|&[a, b]| (b - a).cross(point - a).dot(normal) > 0.0) {
        return normal.dot(point - triangle[0]).abs();
    }
    let to_edge = |[a, b]: [Vec3; 2]| {
        let share = (point - a).dot(b - a) / a.distance_squared(b).max(f32::MIN_POSITIVE);
        a.lerp(b, share.clamp(0.0, 1.0)).distance(point)
    };
    Vec3::from(edges.map(to_edge)).min_element()
}
