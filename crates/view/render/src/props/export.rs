//! A prop as a mesh for other programs.

use flaneur_asset::{MaterialId, Mesh, Vertex, linear_from_srgb};
use glam::{Vec2, Vec3};

use super::{Prop, PropMesh};

/// `UNLIT_LAMP` of `props.wgsl`.
const UNLIT_LAMP: f32 = 0.1;

impl PropMesh {
    /// The mesh in a prop's tint and lamps, with its colours on its vertices, for a white material.
    pub fn to_mesh(&self, prop: &Prop, white: MaterialId) -> Mesh {
        let mut mesh = Mesh::new(format!("prop {}", prop.mesh.0), Vec::new());
        let part = mesh.primitive_mut(white);
        part.triangles.clone_from(&self.triangles);
        part.vertices.extend(self.vertices.iter().map(|own| {
            let normal =
                Vec3::from([0, 1, 2].map(|it| f32::from(own.normal[it]))).normalize_or(Vec3::Z);
            let tint = if own.role[0] == 0 { [u8::MAX; 3] } else { prop.tint };
            let full = if own.role[1] & !prop.lamps == 0 { 255.0 } else { 255.0 * UNLIT_LAMP };
            let mut vertex = Vertex::new(own.position.into(), normal, Vec2::ZERO);
            vertex.tint = [0, 1, 2].map(|it| {
                (linear_from_srgb(own.color[it]) * linear_from_srgb(tint[it]) * full).round() as u8
            });
            vertex
        }));
        mesh
    }
}
