//! The constrained Delaunay triangulation of one tile.

use rustc_hash::FxHashMap;
use spade::handles::FixedVertexHandle;
use spade::{ConstrainedDelaunayTriangulation, Point2, Triangulation};

use super::tiles::{Edge, Layer, STEEPEST_RAMP};
use super::{Portal, Triangle, TriangleId};
use crate::{Fixed, GroundType};

/// One tile's triangles, numbered from zero.
#[derive(Default)]
pub(super) struct TileMesh {
    pub triangles: Vec<Triangle>,
    /// The edges that lead out of the tile, each with the layer beyond it.
    pub seams: Vec<(Portal, Layer)>,
}

impl TileMesh {
    /// Twice the area by which the triangles exceed what `edges` enclose, in squared [`Fixed`]
    /// units. It is zero if the edges form proper rings.
    pub(super) fn excess_area(&self, edges: &[Edge]) -> i128 {
        let origin = edges.first().map_or(Fixed::default(), |edge| edge.ends[0]);
        let enclosed = edges.iter().map(|edge| origin.side(edge.ends[0], edge.ends[1]));
        let covered =
            self.triangles.iter().map(|it| it.corners[0].side(it.corners[1], it.corners[2]));
        covered.map(i128::from).sum::<i128>() - enclosed.map(i128::from).sum::<i128>()
    }
}

/// Triangulates the ground to the left of `edges`. Returns `None` if two edges cross, since the
/// inside would then leak out. `height` is given a corner and a point of its triangle.
pub(super) fn triangulate(
    (tile, ground_type): (u32, GroundType),
    edges: &[Edge],
    height: impl Fn([Fixed; 2]) -> f32,
) -> Option<TileMesh> {
    let (mut points, mut indices) = (Vec::new(), FxHashMap::default());
    let mut index = |at: Fixed| {
        *indices.entry(at).or_insert_with(|| {
            points.push(at);
            points.len() - 1
        })
    };
    let edges: Vec<_> = edges.iter().map(|edge| (edge.ends.map(&mut index), edge.beyond)).collect();
    let mut passes = vec![0_u32; points.len()];
    edges.iter().for_each(|&([from, _], _)| passes[from] += 1);
    let mut constraints: Vec<_> = edges.iter().map(|&([a, b], _)| [a.min(b), a.max(b)]).collect();
    constraints.sort_unstable();
    constraints.dedup();
    let vertices = points.iter().map(|at| Point2::new(f64::from(at.x), f64::from(at.y))).collect();
    let mut crossed = false;
    let mesh = ConstrainedDelaunayTriangulation::<Point2<f64>>::try_bulk_load_cdt(
        vertices,
        constraints,
        |_| crossed = true,
    );
    let mesh = mesh.ok().filter(|_| !crossed)?;

    // The inside is to the left of every edge, and spreads as far as the constraints.
    let mut numbers: Vec<Option<u32>> = vec![None; mesh.num_all_faces()];
    let mut faces = Vec::new();
    let mut beyond = FxHashMap::default();
    let mut pending = Vec::new();
    for (ends, other) in edges {
        let [from, to] = ends.map(FixedVertexHandle::from_index);
        let Some(directed) = mesh.get_edge_from_neighbors(from, to) else { continue };
        beyond.extend(other.map(|other| (directed.fix(), other)));
        pending.extend(directed.face().as_inner());
        while let Some(face) = pending.pop() {
            if numbers[face.index()].is_none() {
                numbers[face.index()] = Some(faces.len() as u32);
                faces.push(face);
                let crossable =
                    face.adjacent_edges().into_iter().filter(|edge| !edge.is_constraint_edge());
                pending.extend(crossable.filter_map(|edge| edge.rev().face().as_inner()));
            }
        }
    }

    // Where the outline passes a point twice, the ground may have two heights there.
    let mut heights: Vec<Option<f32>> = vec![None; points.len()];
    let mut result = TileMesh::default();
    for (number, face) in faces.iter().enumerate() {
        let edges = face.adjacent_edges();
        let vertices = edges.map(|edge| edge.from().index());
        let corners @ [a, b, c] = vertices.map(|vertex| points[vertex]);
        let centre = a.moved((a.to(b) + a.to(c)) / 3.0);
        let height_at = |vertex: usize| match heights[vertex] {
            Some(known) if passes[vertex] < 2 => known,
            _ => *heights[vertex].insert(height([points[vertex], centre])),
        };
        let mut across = [Portal::NONE; 3];
        for (k, edge) in edges.into_iter().enumerate() {
            if let Some(&other) = beyond.get(&edge.fix()) {
                result.seams.push((Portal::new(TriangleId(number as u32), k), other));
            } else if !edge.is_constraint_edge()
                && let Some(neighbour) = edge.rev().face().as_inner()
                && let Some(id) = numbers[neighbour.index()]
                && let Some(back) = neighbour.adjacent_edges().iter().position(|e| *e == edge.rev())
            {
                across[k] = Portal::new(TriangleId(id), back);
            }
        }
        let heights = vertices.map(height_at);
        let is_open =
            matches!(ground_type, GroundType::Grass | GroundType::Yard) && heights != [0.0; 3];
        let is_bank = is_open && is_steep(corners, heights, (centre, height([centre; 2])));
        result.triangles.push(Triangle {
            corners,
            across,
            heights,
            first_wall_pack: 0,
            wall_packs: 0,
            near_joint: false,
            room: [0; 3],
            too_narrow: 0,
            ground_type: if is_bank { GroundType::Bank } else { ground_type },
            tile,
        });
    }
    Some(result)
}

/// Whether the ground rises steeply between any two of a triangle's corners and its centre.
fn is_steep(corners: [Fixed; 3], heights: [f32; 3], centre: (Fixed, f32)) -> bool {
    /// A smaller difference in height may be a kerb, in metres.
    const KERB: f32 = 0.3;
    let points = [0, 1, 2].map(|it| (corners[it], heights[it]));
    (0..3)
        .flat_map(|it| [(points[it], centre), (points[it], points[super::next(it)])])
        .any(|(a, b)| (a.1 - b.1).abs() > KERB.max(STEEPEST_RAMP as f32 * a.0.distance(b.0)))
}
