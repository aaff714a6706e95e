//! The tangents that a normal map needs, by Lengyel's method.

use glam::{Vec3, Vec4};

use crate::{Primitive, TextureMap};

impl Primitive {
    /// For each vertex, the unit vector towards the right of a map's picture. The fourth number is
    /// the sign by which the normal's cross product with it points to the picture's top.
    pub(crate) fn tangents(&self, map: &TextureMap) -> Vec<Vec4> {
        let (mut sums, picture_from_uv) =
            (vec![[Vec3::ZERO; 2]; self.vertices.len()], map.picture_from_uv());
        for triangle in &self.triangles {
            let [a, b, c] = triangle.map(|it| self.vertex_for(Some(map), it as usize));
            let [p, q] = [b, c].map(|it| it.position - a.position);
            let [s, t] = [b, c].map(|it| picture_from_uv.transform_vector2(it.uv - a.uv));
            let (sign, area) = (s.perp_dot(t).signum(), p.cross(q).length());
            let right_and_up = [p * t.y - q * s.y, p * t.x - q * s.x]
                .map(|it| it.normalize_or_zero() * sign * area);
            for &index in triangle {
                let [right, up] = &mut sums[index as usize];
                (*right, *up) = (*right + right_and_up[0], *up + right_and_up[1]);
            }
        }
        let tangent = |(vertex, [right, up]): (&crate::Vertex, [Vec3; 2])| {
            let normal = vertex.normal.normalize_or(Vec3::Z);
            let along = right.reject_from_normalized(normal).try_normalize();
            let along = along.unwrap_or_else(|| normal.any_orthonormal_vector());
            along.extend(if normal.cross(along).dot(up) < 0.0 { -1.0 } else { 1.0 })
        };
        self.vertices.iter().zip(sums).map(tangent).collect()
    }
}
