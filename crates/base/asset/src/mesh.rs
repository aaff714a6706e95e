//! Indexed triangle meshes.

use glam::{Affine3A, BVec3, Mat3, Vec2, Vec3};

use crate::{MaterialId, TextureMap};

/// A corner of a triangle.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Vertex {
    /// Metres from the mesh's origin.
    pub position: Vec3,
    /// The unit normal.
    pub normal: Vec3,
    /// Texture coordinates, which a [`TextureMap`] transforms.
    pub uv: Vec2,
    /// Linear RGB that multiplies the material's colour; 255 leaves it as it is.
    pub tint: [u8; 3],
}

impl Vertex {
    /// The tint that changes nothing.
    pub const UNTINTED: [u8; 3] = [255; 3];

    /// An untinted vertex.
    pub fn new(position: Vec3, normal: Vec3, uv: Vec2) -> Self {
        Self { position, normal, uv, tint: Self::UNTINTED }
    }
}

/// Triangles of one material.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Primitive {
    /// What the triangles are made of.
    pub material: MaterialId,
    /// Their corners.
    pub vertices: Vec<Vertex>,
    /// A second set of texture coordinates: one for each vertex, or none at all.
    pub second_uvs: Vec<Vec2>,
    /// Indices into `vertices`, anticlockwise seen from outside.
    pub triangles: Vec<[u32; 3]>,
}

impl Primitive {
    /// A primitive with no triangles yet.
    pub fn new(material: MaterialId) -> Self {
        Self { material, vertices: Vec::new(), second_uvs: Vec::new(), triangles: Vec::new() }
    }

    /// A vertex, whose `uv` is of the set that a map uses.
    pub fn vertex_for(&self, map: Option<&TextureMap>, index: usize) -> Vertex {
        let second =
            self.second_uvs.get(index).filter(|_| map.is_some_and(|it| it.uses_second_uvs));
        Vertex { uv: second.copied().unwrap_or(self.vertices[index].uv), ..self.vertices[index] }
    }

    /// The positions of each triangle's corners.
    pub fn corners(&self) -> impl Iterator<Item = [Vec3; 3]> + '_ {
        self.triangles.iter().map(|triangle| triangle.map(|i| self.vertices[i as usize].position))
    }

    /// If any normal is missing, switches to flat shading: each triangle gets its own vertices with
    /// its face normal. Triangles with no area are dropped.
    pub(crate) fn fill_missing_normals(&mut self) {
        if self.vertices.iter().all(|vertex| vertex.normal != Vec3::ZERO) {
            return;
        }
        let (shared, second_uvs) =
            (std::mem::take(&mut self.vertices), std::mem::take(&mut self.second_uvs));
        for triangle in std::mem::take(&mut self.triangles) {
            let [a, b, c] = triangle.map(|i| shared[i as usize]);
            let across = (b.position - a.position).cross(c.position - a.position);
            if let Some(normal) = across.try_normalize() {
                let first = self.vertices.len() as u32;
                self.vertices.extend([a, b, c].map(|corner| Vertex { normal, ..corner }));
                self.second_uvs.extend(triangle.iter().filter_map(|&i| second_uvs.get(i as usize)));
                self.triangles.push([first, first + 1, first + 2]);
            }
        }
    }
}

/// A named shape of one or more materials.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Mesh {
    /// The name in exported files.
    pub name: String,
    /// Its parts.
    pub primitives: Vec<Primitive>,
}

impl Mesh {
    /// A mesh of the given parts.
    pub fn new(name: impl Into<String>, primitives: Vec<Primitive>) -> Self {
        Self { name: name.into(), primitives }
    }

    /// The number of triangles in all parts.
    pub fn triangle_count(&self) -> usize {
        self.primitives.iter().map(|primitive| primitive.triangles.len()).sum()
    }

    /// The box round all vertices.
    pub fn bounds(&self) -> Bounds {
        let vertices = self.primitives.iter().flat_map(|primitive| &primitive.vertices);
        vertices.map(|vertex| vertex.position).collect()
    }

    /// The part of the given material, added if there is none.
    pub fn primitive_mut(&mut self, material: MaterialId) -> &mut Primitive {
        let found = self.primitives.iter().position(|primitive| primitive.material == material);
        let index = found.unwrap_or_else(|| {
            self.primitives.push(Primitive::new(material));
            self.primitives.len() - 1
        });
        &mut self.primitives[index]
    }

    /// Appends a transformed copy of `other`, keeping one part per material. Triangles still face
    /// outward after a mirroring transform.
    pub fn append(&mut self, other: &Mesh, self_from_other: Affine3A) {
        let linear = Mat3::from(self_from_other.matrix3);
        let mirrored = linear.determinant() < 0.0;
        let for_normals = linear.inverse().transpose();
        for source in &other.primitives {
            let target = self.primitive_mut(source.material);
            let first = target.vertices.len() as u32;
            target.vertices.extend(source.vertices.iter().map(|vertex| Vertex {
                position: self_from_other.transform_point3(vertex.position),
                normal: (for_normals * vertex.normal).normalize_or(Vec3::Z),
                ..*vertex
            }));
            if !(source.second_uvs.is_empty() && target.second_uvs.is_empty()) {
                target.second_uvs.resize(first as usize, Vec2::ZERO);
                target.second_uvs.extend(&source.second_uvs);
                target.second_uvs.resize(target.vertices.len(), Vec2::ZERO);
            }
            target.triangles.extend(source.triangles.iter().map(|&[a, b, c]| {
                if mirrored { [a, c, b] } else { [a, b, c] }.map(|index| index + first)
            }));
        }
    }
}

/// An axis-aligned box. Build one by collecting an iterator of points.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    /// The lowest corner; above `max` when the box is empty.
    pub min: Vec3,
    /// The highest corner.
    pub max: Vec3,
}

impl Bounds {
    /// Whether the box holds no point.
    pub fn is_empty(&self) -> bool {
        self.min.cmpgt(self.max).any()
    }

    /// The eight corners.
    pub fn corners(&self) -> [Vec3; 8] {
        std::array::from_fn(|i| {
            Vec3::select(BVec3::new(i & 1 != 0, i & 2 != 0, i & 4 != 0), self.max, self.min)
        })
    }
}

impl FromIterator<Vec3> for Bounds {
    fn from_iter<I: IntoIterator<Item = Vec3>>(points: I) -> Self {
        let empty = Self { min: Vec3::INFINITY, max: Vec3::NEG_INFINITY };
        points.into_iter().fold(empty, |so_far, point| Self {
            min: so_far.min.min(point),
            max: so_far.max.max(point),
        })
    }
}
