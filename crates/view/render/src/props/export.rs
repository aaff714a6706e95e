//! Converts a prop to a mesh for export.

use flaneur_asset::{MaterialId, Mesh, Vertex, linear_from_srgb};
use glam::{Vec2, Vec3};

use super::{Prop, PropMesh};

/// The brightness of an unlit lamp. It matches `UNLIT_LAMP` in `props.wgsl`.
const UNLIT_LAMP: f32 = 0.1;

impl PropMesh {
    /// Returns the mesh with a prop's tint and lamps baked into vertex colours. `white` must be a
    /// white material.
    pub fn to_mesh(&self, prop: &Prop, white: MaterialId) -> Mesh {
        let mut mesh = Mesh::new(format!("prop {}", prop.mesh.0), Vec::new());
        let part = mesh.primitive_mut(white);
        part.triangles.clone_from(&self.triangles);
        part.vertices.extend(self.vertices.iter().map(|own| {
            let normal =
                Vec3::from([0, 1, 2].map(|it| f32::from(own.normal[it]))).normalize_or(Vec3::Z);
            let tint = if own.flags[0] == 0 { [u8::MAX; 3] } else { prop.tint };
            let full = if own.flags[1] & !prop.lamps == 0 { 255.0 } else { 255.0 * UNLIT_LAMP };
            let mut vertex = Vertex::new(own.position.into(), normal, Vec2::ZERO);
            vertex.tint = [0, 1, 2].map(|it| {
                (linear_from_srgb(own.color[it]) * linear_from_srgb(tint[it]) * full).round() as u8
            });
            vertex
        }));
        mesh
    }
}
