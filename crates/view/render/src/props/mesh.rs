//! The geometry and colours of a prop.

use bytemuck::{Pod, Zeroable};
use flaneur_asset::{Bounds, MapKind, Material, Mesh};
use glam::Vec3;

/// The surface of a part of a prop.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Paint {
    /// The colour, in sRGB.
    pub color: [u8; 3],
    /// Whether the instance's tint multiplies the colour.
    is_tinted: bool,
    /// The gloss, from 0 (matt) to 1 (glass).
    gloss: f32,
    /// If the surface is a lamp, the bit of [`Prop::lamps`](crate::Prop::lamps) that lights it,
    /// from 0 to 7. An unlit lamp is dark.
    lamp: Option<u8>,
}

impl Paint {
    /// A matt surface in the instance's tint.
    pub const TINT: Self = Self::matt([255; 3]).tinted();

    /// A matt surface of one sRGB colour.
    pub const fn matt(color: [u8; 3]) -> Self {
        Self { color, is_tinted: false, gloss: 0.0, lamp: None }
    }

    /// A lamp that glows in this colour while bit `number` of the instance's lamps is set.
    pub const fn lamp(color: [u8; 3], number: u8) -> Self {
        Self { lamp: Some(number), ..Self::matt(color) }
    }

    /// Makes the instance's tint multiply the colour.
    #[must_use]
    pub const fn tinted(self) -> Self {
        Self { is_tinted: true, ..self }
    }

    /// Sets the gloss.
    #[must_use]
    pub const fn glossy(self, gloss: f32) -> Self {
        Self { gloss, ..self }
    }
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(crate) struct PropVertex {
    pub(super) position: [f32; 3],
    pub(super) normal: [i8; 4],
    /// The sRGB colour, and then the gloss.
    pub(super) color: [u8; 4],
    /// Whether the vertex is tinted, and the mask of its lamp.
    pub(super) flags: [u8; 4],
}

impl PropVertex {
    pub const LAYOUT: wgpu::VertexBufferLayout<'static> = wgpu::VertexBufferLayout {
        array_stride: size_of::<Self>() as u64,
        step_mode: wgpu::VertexStepMode::Vertex,
        attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Snorm8x4, 2 => Unorm8x4, 3 => Uint8x4],
    };
}

/// A triangle mesh with a [`Paint`] at each vertex. A triangle is visible only from the side on
/// which it is anticlockwise.
#[derive(Clone, Debug, Default)]
pub struct PropMesh {
    pub(super) vertices: Vec<PropVertex>,
    pub(super) triangles: Vec<[u32; 3]>,
    pub(super) distant: Option<Box<Self>>,
}

impl PropMesh {
    /// Converts a mesh, using its materials' colours. A texture is sampled once at each vertex.
    pub fn of_mesh(mesh: &Mesh, materials: &[Material]) -> Self {
        let (mut prop, unknown) = (Self::default(), Material::new("", [0.5; 3]));
        for part in &mesh.primitives {
            let material = materials.get(part.material.0 as usize).unwrap_or(&unknown);
            let first = prop.vertices.len() as u32;
            for index in 0..part.vertices.len() {
                let vertex = &part.vertex_for(material.map(MapKind::Color), index);
                let paint =
                    Paint::matt(material.srgb_at(vertex)).glossy(1.0 - material.roughness * 1.6);
                prop.vertex(vertex.position, vertex.normal, paint);
            }
            prop.triangles.extend(part.triangles.iter().map(|it| it.map(|index| index + first)));
        }
        prop
    }

    /// Adds a vertex, and returns its index.
    pub fn vertex(&mut self, position: Vec3, normal: Vec3, paint: Paint) -> u32 {
        let [red, green, blue] = paint.color;
        let normal = normal.normalize_or(Vec3::Z).extend(0.0);
        self.vertices.push(PropVertex {
            position: position.to_array(),
            normal: normal.to_array().map(|part| (part * 127.0) as i8),
            color: [red, green, blue, (paint.gloss * 255.0) as u8],
            flags: [paint.is_tinted.into(), paint.lamp.map_or(0, |bit| 1 << bit.min(7)), 0, 0],
        });
        self.vertices.len() as u32 - 1
    }

    /// Adds a triangle, given indices from [`PropMesh::vertex`]. A triangle with an invalid index
    /// is ignored.
    pub fn triangle(&mut self, corners: [u32; 3]) {
        if corners.iter().all(|&index| (index as usize) < self.vertices.len()) {
            self.triangles.push(corners);
        }
    }

    /// Adds a flat convex face.
    pub fn face(&mut self, corners: &[Vec3], paint: Paint) {
        let fan = corners.windows(2).map(|edge| (edge[0] - corners[0]).cross(edge[1] - corners[0]));
        let (normal, first) = (fan.sum(), self.vertices.len() as u32);
        for &corner in corners {
            let index = self.vertex(corner, normal, paint);
            if index >= first + 2 {
                self.triangles.push([first, index - 1, index]);
            }
        }
    }

    /// Adds an axis-aligned box.
    pub fn cuboid(&mut self, min: Vec3, max: Vec3, paint: Paint) {
        const FACES: [[usize; 4]; 6] =
            [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]];
        let corners = Bounds { min: min.min(max), max: min.max(max) }.corners();
        for face in FACES {
            self.face(&face.map(|corner| corners[corner]), paint);
        }
    }

    /// Adds a simpler level of detail, for instances under 40 pixels across. If `distant` has a
    /// simpler level of its own, `distant` is used under 220 pixels and that level under 40.
    #[must_use]
    pub fn with_distant(self, distant: Self) -> Self {
        Self { distant: Some(Box::new(distant)), ..self }
    }

    /// The radius of the bounding sphere about the mesh's origin.
    pub(super) fn radius(&self) -> f32 {
        self.vertices.iter().map(|vertex| Vec3::from(vertex.position).length()).fold(0.0, f32::max)
    }
}
