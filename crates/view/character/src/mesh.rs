//! A skinned mesh.

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Mat3A, Vec2, Vec3, Vec3A};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::Turn;

/// A corner of a character's mesh, laid out as the shaders read it.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Vertex {
    /// At rest, in metres: x ahead, y to the left, z up from the floor.
    pub position: Vec3,
    /// Of unit length.
    pub normal: Vec3,
    /// Where it lies in its texture.
    pub uv: Vec2,
    /// Where it lies in the flat fabric, in metres, for patterns.
    pub weave: Vec2,
    /// How much each of `joints` moves it. They add up to 1.
    pub weights: [f32; 4],
    /// Places in the skeleton.
    pub joints: [u8; 4],
    /// With a gamma of 2. Where there is a dye it is a grey that shades the dye.
    pub color: [u8; 3],
    /// Its colour region: a [`Dye`](crate::Dye) as a number.
    pub dye: u8,
    /// The particle of cloth that gives its position before skinning, or [`Vertex::NO_PARTICLE`].
    pub particle: u16,
    /// Its texture, or [`Vertex::NO_TEXTURE`].
    pub texture: u8,
    /// 1 on a sheet that is seen from both sides.
    pub two_sided: u8,
}

impl Vertex {
    /// It is not cloth.
    pub const NO_PARTICLE: u16 = u16::MAX;
    /// It has only its colour.
    pub const NO_TEXTURE: u8 = u8::MAX;

    /// White, and fixed to the first joint.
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

    /// Keeps the four strongest of some joints, and scales their weights to add up to 1.
    pub(crate) fn bind(&mut self, pulls: &[(u8, f32)]) {
        let mut pulls: Vec<_> = pulls.iter().copied().filter(|pull| pull.1 > 1e-4).collect();
        pulls.sort_by_key(|pull| pull.0);
        pulls.dedup_by(|later, kept| {
            kept.1 += if later.0 == kept.0 { later.1 } else { 0.0 };
            later.0 == kept.0
        });
        pulls.sort_by(|a, b| b.1.total_cmp(&a.1));
        pulls.truncate(4);
        let sum: f32 = pulls.iter().map(|pull| pull.1).sum();
        (self.joints, self.weights) = ([0; 4], [1.0, 0.0, 0.0, 0.0]);
        for (slot, (joint, weight)) in pulls.into_iter().enumerate() {
            (self.joints[slot], self.weights[slot]) = (joint, weight / sum);
        }
    }

    /// Linear blend skinning.
    pub(crate) fn skinning(&self, placed: &[Turn]) -> Affine3A {
        let mut sum = Affine3A { matrix3: Mat3A::ZERO, translation: Vec3A::ZERO };
        for (&joint, &weight) in self.joints.iter().zip(&self.weights).filter(|it| *it.1 > 0.0) {
            let turn = &placed[usize::from(joint)];
            sum.matrix3 += Mat3A::from_quat(turn.rotation) * weight;
            sum.translation += Vec3A::from(turn.shift) * weight;
        }
        sum
    }

    pub(crate) fn darken(&mut self, factor: f32) {
        self.color = self.color.map(|channel| (f32::from(channel) * factor).round() as u8);
    }
}

/// Triangles that a skeleton moves.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Mesh {
    /// Their corners.
    pub vertices: Vec<Vertex>,
    /// Anticlockwise seen from outside.
    pub triangles: Vec<[u32; 3]>,
}

impl Mesh {
    /// The triangles, and the backs of those that have two sides.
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

    /// Gives vertices at one place the mean normal of all the triangles round it.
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

/// At each point, the mean normal of the triangles round it.
pub(crate) fn normals(points: &[Vec3], triangles: impl Iterator<Item = [u32; 3]>) -> Vec<Vec3> {
    let mut sums = vec![Vec3::ZERO; points.len()];
    for triangle in triangles {
        let [a, b, c] = triangle.map(|index| points[index as usize]);
        triangle.iter().for_each(|&index| sums[index as usize] += (b - a).cross(c - a));
    }
    sums.into_iter().map(|sum| sum.normalize_or(Vec3::Z)).collect()
}
