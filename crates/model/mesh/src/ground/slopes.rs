//! Divides a patch into bands by its slope, so that a bank is planted and a cliff is rock.
//!
//! Each vertex has the mean slope of its triangles. Triangles are cut where that crosses a limit, so
//! the edge of a band is a smooth contour.

use glam::DVec3;
use rustc_hash::FxHashMap;

use super::surface::Tin;
use crate::builder::MeshBuilder;
use crate::palette::Finish;

type Triangle = [u32; 3];

#[derive(Clone, Copy)]
struct Corner {
    point: DVec3,
    /// The unit normal for smooth shading.
    normal: DVec3,
    /// In radians.
    slope: f64,
}

struct Corners(Vec<Corner>);

/// Builds a surface with one finish, and with each of the `bands` where it is steeper than that band's
/// grade. The bands are in order of grade.
pub(super) fn build(
    builder: &mut MeshBuilder,
    tin: &Tin,
    mut finish: Finish,
    bands: &[(f64, Finish)],
) {
    let (mut corners, mut rest) = (Corners::of(tin), tin.triangles.clone());
    for &(grade, next) in bands {
        let limit = grade.atan();
        if corners.0.iter().any(|it| it.slope > limit) {
            let [gentle, steep] = corners.split(&rest, limit);
            corners.build(builder, finish, gentle);
            (finish, rest) = (next, steep);
        }
    }
    corners.build(builder, finish, rest);
}

impl Corners {
    fn of(tin: &Tin) -> Self {
        let corner = |&point: &DVec3| Corner { point, normal: DVec3::ZERO, slope: 0.0 };
        let mut corners = Self(tin.points.iter().map(corner).collect());
        let mut areas = vec![0.0; tin.points.len()];
        for triangle in &tin.triangles {
            let across = corners.area_normal(triangle);
            let (area, slope) = (across.length(), across.truncate().length().atan2(across.z));
            for index in triangle.map(|it| it as usize) {
                // Weight by the area in plan view, so that a steep sliver does not tilt its neighbours.
                corners.0[index].normal += across.normalize_or_zero() * across.z;
                corners.0[index].slope += area * slope;
                areas[index] += area;
            }
        }
        for (corner, area) in corners.0.iter_mut().zip(areas) {
            corner.normal = corner.normal.normalize_or(DVec3::Z);
            corner.slope /= f64::max(area, f64::EPSILON);
        }
        corners
    }

    fn area_normal(&self, triangle: &Triangle) -> DVec3 {
        let [a, b, c] = triangle.map(|index| self.0[index as usize].point);
        (b - a).cross(c - a)
    }

    /// Returns the triangles below a slope and those above it.
    fn split(&mut self, triangles: &[Triangle], limit: f64) -> [Vec<Triangle>; 2] {
        /// A cut that is nearer to an end of its edge than this share goes through that end.
        const SNAP: f64 = 0.1;
        let edges = |&[a, b, c]: &Triangle| [[a, b], [b, c], [c, a]];
        let mut cuts: FxHashMap<[u32; 2], Option<u32>> =
            triangles.iter().flat_map(edges).map(|edge| (edge, None)).collect();
        let mut sides = [Vec::new(), Vec::new()];
        for triangle in triangles {
            let mut rings = [Vec::new(), Vec::new()];
            for [from, to] in edges(triangle) {
                let [a, b] = [from, to].map(|it| self.0[it as usize]);
                rings[usize::from(a.slope > limit)].push(from);
                if (a.slope > limit) == (b.slope > limit) {
                    continue;
                }
                let share = (limit - a.slope) / (b.slope - a.slope);
                // The outline gets no new point, since the neighbouring patch would lack it.
                let cut = match cuts.get(&[to, from]) {
                    Some(&Some(known)) => known,
                    Some(None) if (SNAP..1.0 - SNAP).contains(&share) => {
                        let normal = a.normal.lerp(b.normal, share).normalize_or(DVec3::Z);
                        self.0.push(Corner {
                            point: a.point.lerp(b.point, share),
                            normal,
                            slope: limit,
                        });
                        self.0.len() as u32 - 1
                    }
                    _ if share < 0.5 => from,
                    _ => to,
                };
                cuts.insert([from, to], Some(cut));
                rings.iter_mut().for_each(|ring| ring.push(cut));
            }
            for (side, mut ring) in sides.iter_mut().zip(rings) {
                ring.dedup();
                // A fan from a corner could run along a cut edge, and leave out the cut. The newest
                // point is a cut if the ring has one.
                let newest = (0..ring.len()).max_by_key(|&it| ring[it]).unwrap_or(0);
                ring.rotate_left(newest);
                let fan = (2..ring.len()).map(|last| [ring[0], ring[last - 1], ring[last]]);
                side.extend(fan.filter(|&[a, b, c]| a != b && b != c && c != a));
            }
        }
        sides
    }

    fn build(&self, builder: &mut MeshBuilder, finish: Finish, triangles: Vec<Triangle>) {
        let corners = |triangle: &Triangle| triangle.map(|index| self.0[index as usize]);
        let (smooth, faceted): (Vec<_>, Vec<_>) = triangles.into_iter().partition(|triangle| {
            let normals: DVec3 = corners(triangle).iter().map(|it| it.normal).sum();
            // A texture that is laid on from above would be stretched down a cliff.
            finish != Finish::Rock
                && self.area_normal(triangle).normalize_or_zero().dot(normals) > 1.0
        });
        let vertex = |it: &Corner| {
            builder.vertex(it.point, it.normal.as_vec3(), builder.uv(it.point, glam::Vec3::Z))
        };
        let vertices: Vec<_> = self.0.iter().map(vertex).collect();
        builder.add(finish, &vertices, smooth);
        for triangle in faceted {
            builder.face(finish, &corners(&triangle).map(|it| it.point));
        }
    }
}
