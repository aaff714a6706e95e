//! Unwraps a mesh for a lightmap.
//!
//! Triangles that share edges and face nearly the same way form a chart, which is projected on a
//! plane at its true size. The charts' rectangles are then packed in shelves, the tallest first.

use glam::{Vec2, Vec3};
use rustc_hash::FxHashMap;

use crate::{Mesh, Vertex};

/// A triangle joins a chart if the cosine of its angle to the chart's first triangle is above this.
const MIN_COSINE: f32 = 0.9;
/// The gap between two charts, as a share of the lightmap's side: two texels of 1,024.
const GAP: f32 = 2.0 / 1024.0;
/// With very many charts, the gap shrinks so that the gaps alone take at most this share of a side.
const MOST_IN_GAPS: f32 = 0.3;

/// A triangle's primitive, its index there, and its corners.
type Triangle = (usize, usize, [Vec3; 3]);

struct Chart {
    triangles: Vec<usize>,
    /// The unit axes of its plane.
    axes: [Vec3; 2],
    /// The lowest corner of its rectangle in that plane, and its size.
    min: Vec2,
    size: Vec2,
}

impl Chart {
    /// The chart of some triangles, with its first axis along their longest edge.
    fn new(triangles: Vec<usize>, all: &[Triangle], normal: Vec3) -> Self {
        let corners = || triangles.iter().map(|&it| all[it].2);
        let edges = corners()
            .flat_map(|[a, b, c]| [b - a, c - b, a - c])
            .map(|it| it.reject_from_normalized(normal));
        let longest = edges.max_by(|a, b| a.length_squared().total_cmp(&b.length_squared()));
        let along = longest
            .and_then(Vec3::try_normalize)
            .unwrap_or_else(|| normal.any_orthonormal_vector());
        let axes = [along, along.cross(normal)];
        let flat = corners().flatten().map(|it| Vec2::from(axes.map(|axis| it.dot(axis))));
        let (min, max) =
            flat.fold((Vec2::MAX, Vec2::MIN), |(min, max), it| (min.min(it), max.max(it)));
        Self { triangles, axes, min, size: max - min }
    }
}

fn normal_of([a, b, c]: [Vec3; 3]) -> Vec3 {
    (b - a).cross(c - a).normalize_or(Vec3::Z)
}

fn charts(triangles: &[Triangle]) -> Vec<Chart> {
    let key = |point: Vec3| (point + 0.0).to_array().map(f32::to_bits);
    let edges = |[a, b, c]: [Vec3; 3]| [[a, b], [b, c], [c, a]].map(|ends| ends.map(key));
    let owners =
        triangles.iter().enumerate().flat_map(|(index, it)| edges(it.2).map(|edge| (edge, index)));
    let owners: FxHashMap<_, _> = owners.collect();
    let (mut is_taken, mut charts) = (vec![false; triangles.len()], Vec::new());
    for first in 0..triangles.len() {
        if std::mem::replace(&mut is_taken[first], true) {
            continue;
        }
        let (normal, mut members, mut done) = (normal_of(triangles[first].2), vec![first], 0);
        while let Some(&current) = members.get(done) {
            let beside =
                edges(triangles[current].2).into_iter().filter_map(|[a, b]| owners.get(&[b, a]));
            let alike =
                beside.copied().filter(|&it| normal_of(triangles[it].2).dot(normal) > MIN_COSINE);
            members.extend(alike.filter(|&it| !std::mem::replace(&mut is_taken[it], true)));
            done += 1;
        }
        charts.push(Chart::new(members, triangles, normal));
    }
    charts
}

/// The corner of each chart, and the side of the square that holds them all.
fn pack(charts: &[Chart], gap: f32) -> (Vec<Vec2>, f32) {
    /// Shelves leave about this share of their length unused.
    const WASTE: f32 = 0.07;
    let sizes = || charts.iter().map(|it| it.size + gap);
    let width = (sizes().map(Vec2::element_product).sum::<f32>().sqrt() * (1.0 + WASTE))
        .max(sizes().map(|it| it.x).fold(0.0, f32::max));
    let (mut next, mut top) = (Vec2::ZERO, 0.0_f32);
    let place = |size: Vec2| {
        if next.x + size.x > width {
            next = Vec2::new(0.0, top);
        }
        let corner = next + gap / 2.0;
        (next.x, top) = (next.x + size.x, top.max(next.y + size.y));
        corner
    };
    (sizes().map(place).collect(), width.max(top))
}

impl Mesh {
    /// Gives each triangle a place of its own in the unit square of the second texture coordinates,
    /// in proportion to its size. A mesh that has such coordinates already keeps them.
    pub fn unwrap_for_lightmap(&mut self) {
        /// The gap depends on the side and the side on the gap, so the packing is repeated.
        const ROUNDS: usize = 4;
        if self.primitives.iter().any(|it| !it.second_uvs.is_empty()) {
            return;
        }
        let parts = self.primitives.iter().enumerate();
        let triangles =
            parts.flat_map(|(part, it)| it.corners().enumerate().map(move |(n, it)| (part, n, it)));
        let triangles: Vec<Triangle> = triangles.collect();
        let mut charts = charts(&triangles);
        charts.sort_by(|a, b| b.size.y.total_cmp(&a.size.y));
        let gap = GAP.min(MOST_IN_GAPS / (charts.len() as f32).sqrt());
        let (corners, side) =
            (0..ROUNDS).fold(pack(&charts, 0.0), |(_, side), _| pack(&charts, gap * side));

        // A vertex that two charts share becomes two.
        let old: Vec<Vec<Vertex>> =
            self.primitives.iter_mut().map(|it| std::mem::take(&mut it.vertices)).collect();
        let mut copies = FxHashMap::default();
        for (number, (chart, corner)) in charts.iter().zip(corners).enumerate() {
            for (part, triangle, _) in chart.triangles.iter().map(|&it| triangles[it]) {
                let primitive = &mut self.primitives[part];
                for index in &mut primitive.triangles[triangle] {
                    let vertex = old[part][*index as usize];
                    *index = *copies.entry((number, part, *index)).or_insert_with(|| {
                        let flat = Vec2::from(chart.axes.map(|axis| vertex.position.dot(axis)));
                        primitive
                            .second_uvs
                            .push((flat - chart.min + corner) / side.max(f32::MIN_POSITIVE));
                        primitive.vertices.push(vertex);
                        primitive.vertices.len() as u32 - 1
                    });
                }
            }
        }
    }
}
