//! Triangulates a region within its boundary, and refines the triangles until they follow the
//! ground.

use flaneur_city::{City, RegionId, RegionKind};
use flaneur_geom::{Bounds, polyline};
use glam::{DVec2, DVec3};
use spade::handles::{FixedFaceHandle, InnerTag};
use spade::{ConstrainedDelaunayTriangulation, HasPosition, Point2, Triangulation};

use super::boundary::{BoundaryEdge, TOLERANCE_M};
use super::surface_offset;

/// On uneven ground, a triangle larger than this, in m², is always split.
const MAX_TRIANGLE_M2: f64 = 200.0;
/// A triangle smaller than this, in m², is never split.
const MIN_TRIANGLE_M2: f64 = 2.0;
/// The greatest number of refinement rounds. Each splits a triangle in three, so this is enough for
/// a region 10 km across.
const MAX_ROUNDS: usize = 14;
/// The height tolerance for large regions, in metres. Open land need not follow the ground as
/// closely as a street.
const OPEN_LAND_TOLERANCE_M: f64 = 0.1;

struct Corner(DVec3);

impl HasPosition for Corner {
    type Scalar = f64;

    fn position(&self) -> Point2<f64> {
        Point2::new(self.0.x, self.0.y)
    }
}

type Delaunay = ConstrainedDelaunayTriangulation<Corner>;

/// A triangulated irregular network: the surface of one region.
#[derive(Debug, Default)]
pub(super) struct Tin {
    pub points: Vec<DVec3>,
    pub triangles: Vec<[u32; 3]>,
}

impl Tin {
    pub fn triangulate(city: &City, id: RegionId, boundary: &[BoundaryEdge]) -> Self {
        let Some(mut delaunay) = constrain(boundary) else {
            return Self::default();
        };
        let region = &city[id];
        let mut inside = faces_inside(&delaunay);
        let hidden = region.kind == RegionKind::Building;
        let rounds = if hidden || city.is_flat(region.level, region.polygon.bounds()) {
            0
        } else {
            MAX_ROUNDS
        };
        let tolerance =
            if region.polygon.area() > 2000.0 { OPEN_LAND_TOLERANCE_M } else { TOLERANCE_M };
        for _ in 0..rounds {
            let missing = |&face: &FixedFaceHandle<InnerTag>| {
                let face = delaunay.face(face);
                let corners = face.vertices().map(|vertex| vertex.data().0);
                let bounds = Bounds::of(corners.map(DVec3::truncate))?;
                if face.area() < MIN_TRIANGLE_M2 || city.is_flat(region.level, bounds) {
                    return None;
                }
                let middle = corners.iter().sum::<DVec3>() / 3.0;
                let height = city.height(id, middle.truncate()) + surface_offset(region);
                (face.area() > MAX_TRIANGLE_M2 || (height - middle.z).abs() > tolerance)
                    .then(|| (middle.with_z(height), face.vertices()[0].fix()))
            };
            let wanted: Vec<_> = inside.iter().filter_map(missing).collect();
            if wanted.is_empty() {
                break;
            }
            for (point, near) in wanted {
                // Insertion fails only for a coordinate that is not finite. The triangle then stays
                // whole.
                let _ = delaunay.insert_with_hint(Corner(point), near);
            }
            inside = faces_inside(&delaunay);
        }
        let corners =
            |face| delaunay.face(face).vertices().map(|vertex| vertex.fix().index() as u32);
        Self {
            triangles: inside.into_iter().map(corners).collect(),
            points: delaunay.vertices().map(|vertex| vertex.data().0).collect(),
        }
    }

    /// Clips a convex polygon to each triangle of the surface. Each piece lies in the plane of its
    /// triangle.
    pub fn drape<'a>(&'a self, outline: &'a [DVec2]) -> impl Iterator<Item = Vec<DVec3>> + 'a {
        let bounds = Bounds::of(outline.iter().copied());
        self.triangles.iter().filter_map(move |triangle| {
            let corners = triangle.map(|index| self.points[index as usize]);
            if !Bounds::of(corners.map(DVec3::truncate))?.intersects(bounds?) {
                return None;
            }
            let piece = polyline::ring_segments(outline).fold(corners.to_vec(), keep_left_of);
            (piece.len() >= 3).then_some(piece)
        })
    }
}

/// One step of Sutherland–Hodgman clipping: keeps the part of `polygon` to the left of a line.
fn keep_left_of(polygon: Vec<DVec3>, [a, b]: [DVec2; 2]) -> Vec<DVec3> {
    let side = |point: DVec3| (b - a).perp_dot(point.truncate() - a);
    let mut kept = Vec::new();
    for (index, &from) in polygon.iter().enumerate() {
        let to = polygon[(index + 1) % polygon.len()];
        if side(from) >= 0.0 {
            kept.push(from);
        }
        if side(from) * side(to) < 0.0 {
            kept.push(from.lerp(to, side(from) / (side(from) - side(to))));
        }
    }
    kept
}

fn constrain(boundary: &[BoundaryEdge]) -> Option<Delaunay> {
    let mut edges = Vec::with_capacity(boundary.len());
    let mut ring_start = 0;
    for (index, edge) in boundary.iter().enumerate() {
        let closes = edge.ends[1] == boundary[ring_start].ends[0];
        edges.push([index, if closes { ring_start } else { index + 1 }]);
        if closes {
            ring_start = index + 1;
        }
    }
    // A valid region has no edges that cross.
    Delaunay::try_bulk_load_cdt(
        boundary.iter().map(|edge| Corner(edge.ends[0])).collect(),
        edges,
        |_| {},
    )
    .ok()
}

/// Returns the faces inside the boundary, by the even-odd rule.
fn faces_inside(delaunay: &Delaunay) -> Vec<FixedFaceHandle<InnerTag>> {
    let mut seen = vec![false; delaunay.num_all_faces()];
    let mut inside = Vec::new();
    let mut waiting: Vec<_> = delaunay.convex_hull().map(|edge| (edge, false)).collect();
    while let Some((edge, from_inside)) = waiting.pop() {
        let Some(face) = edge.rev().face().as_inner() else {
            continue;
        };
        if std::mem::replace(&mut seen[face.fix().index()], true) {
            continue;
        }
        let is_inside = from_inside != edge.is_constraint_edge();
        if is_inside {
            inside.push(face.fix());
        }
        waiting.extend(face.adjacent_edges().map(|edge| (edge, is_inside)));
    }
    inside
}
