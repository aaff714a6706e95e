//! A skinned mesh.

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Mat3A, Vec2, Vec3, Vec3A};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::RigidTransform;

/// A vertex of a character's mesh, in the layout that the shaders read.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Vertex {
    /// The position in the rest pose, in metres: x forward, y to the left, z up from the floor.
    pub position: Vec3,
    /// The unit normal.
    pub normal: Vec3,
    /// The texture coordinates.
    pub uv: Vec2,
    /// The position on the flat fabric, in metres, for patterns.
    pub(crate) fabric_uv: Vec2,
    /// The skin weight of each of `joints`. They sum to 1.
    pub weights: [f32; 4],
    /// Joint indices.
    pub joints: [u8; 4],
    /// The colour, encoded with a gamma of 2. Under a dye, it is a grey that shades the dye.
    pub color: [u8; 3],
    /// The colour region: a [`Dye`](crate::Dye) as a number.
    pub dye: u8,
    /// The index of the cloth particle that gives the position before skinning, or
    /// [`Vertex::NO_PARTICLE`].
    pub particle: u16,
    /// The texture index, or [`Vertex::NO_TEXTURE`].
    pub texture: u8,
    /// 1 on a surface that is visible from both sides, and otherwise 0.
    pub(crate) two_sided: u8,
}

impl Vertex {
    /// The `particle` of a vertex that is not cloth.
    pub const NO_PARTICLE: u16 = u16::MAX;
    /// The `texture` of an untextured vertex.
    pub const NO_TEXTURE: u8 = u8::MAX;

    /// Returns a white vertex that is attached to the first joint.
    pub(crate) fn at(position: Vec3) -> Self {
        Self {
            position,
            normal: Vec3::Z,
            weights: [1.0, 0.0, 0.0, 0.0],
            color: [u8::MAX; 3],
            particle: Self::NO_PARTICLE,
            texture: Self::NO_TEXTURE,
            ..Self::zeroed()
        }
    }

    /// Sets the skin weights: keeps the four strongest influences and normalises them.
    pub(crate) fn bind(&mut self, influences: &[(u8, f32)]) {
        let mut influences: Vec<_> =
            influences.iter().copied().filter(|influence| influence.1 > 1e-4).collect();
        influences.sort_by_key(|influence| influence.0);
        influences.dedup_by(|later, kept| {
            kept.1 += if later.0 == kept.0 { later.1 } else { 0.0 };
            later.0 == kept.0
        });
        influences.sort_by(|a, b| b.1.total_cmp(&a.1));
        influences.truncate(4);
        let sum: f32 = influences.iter().map(|influence| influence.1).sum();
        (self.joints, self.weights) = ([0; 4], [1.0, 0.0, 0.0, 0.0]);
        for (slot, (joint, weight)) in influences.into_iter().enumerate() {
            (self.joints[slot], self.weights[slot]) = (joint, weight / sum);
        }
    }

    /// Linear blend skinning.
    pub(crate) fn skinning(&self, placed: &[RigidTransform]) -> Affine3A {
        let mut sum = Affine3A { matrix3: Mat3A::ZERO, translation: Vec3A::ZERO };
        for (&joint, &weight) in self.joints.iter().zip(&self.weights).filter(|it| *it.1 > 0.0) {
            let transform = &placed[usize::from(joint)];
            sum.matrix3 += Mat3A::from_quat(transform.rotation) * weight;
            sum.translation += Vec3A::from(transform.translation) * weight;
        }
        sum
    }

    pub(crate) fn darken(&mut self, factor: f32) {
        self.color = self.color.map(|channel| (f32::from(channel) * factor).round() as u8);
    }
}

/// A skinned triangle mesh.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Mesh {
    /// The vertices.
    pub vertices: Vec<Vertex>,
    /// The triangles, anticlockwise when seen from outside.
    pub triangles: Vec<[u32; 3]>,
}

impl Mesh {
    /// Returns the triangles, followed by reversed copies of the two-sided ones.
    pub fn faces(&self) -> Vec<[u32; 3]> {
        let sheets = self.triangles.iter().filter(|it| self.corner(it[0]).two_sided == 1);
        self.triangles.iter().copied().chain(sheets.map(|&[a, b, c]| [a, c, b])).collect()
    }

    pub(crate) fn corner(&self, index: u32) -> &Vertex {
        &self.vertices[index as usize]
    }

    pub(crate) fn positions(&self) -> Vec<Vec3> {
        self.vertices.iter().map(|vertex| vertex.position).collect()
    }

    /// Computes smooth normals, treating vertices at the same position as one.
    pub(crate) fn smooth(&mut self) {
        const WELD_M: f32 = 1e-4;
        let mut first_at = FxHashMap::default();
        let place = |vertex: &Vertex| (vertex.position / WELD_M).round().as_ivec3();
        let vertices = (0..).zip(&self.vertices);
        let welded: Vec<u32> =
            vertices.map(|(index, it)| *first_at.entry(place(it)).or_insert(index)).collect();
        let triangles = self.triangles.iter().map(|it| it.map(|index| welded[index as usize]));
        let normals = normals(&self.positions(), triangles);
        for (vertex, first) in self.vertices.iter_mut().zip(welded) {
            vertex.normal = normals[first as usize];
        }
    }
}

/// Returns the area-weighted normal at each point.
pub(crate) fn normals(points: &[Vec3], triangles: impl Iterator<Item = [u32; 3]>) -> Vec<Vec3> {
    let mut sums = vec![Vec3::ZERO; points.len()];
    for triangle in triangles {
        let [a, b, c] = triangle.map(|index| points[index as usize]);
        triangle.iter().for_each(|&index| sums[index as usize] += (b - a).cross(c - a));
    }
    sums.into_iter().map(|sum| sum.normalize_or(Vec3::Z)).collect()
}
