//! A figure with all that is needed to draw it.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::mesh::normals;
use crate::rig::placements;
use crate::{Clip, Impostors, Joint, Mesh, Motion, Vertex};

/// Whom a character can stand for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Kind {
    /// Anybody who is none of the others.
    #[default]
    Adult,
    /// A child.
    Child,
    /// An old person.
    Elderly,
    /// Somebody in a wheelchair.
    Wheelchair,
}

impl Kind {
    /// Each under the name of the scenario profile that it shows.
    pub const NAMED: &[(&str, Self)] = &[
        ("adult", Self::Adult),
        ("child", Self::Child),
        ("elderly", Self::Elderly),
        ("wheelchair", Self::Wheelchair),
    ];
}

/// A skinned figure, its clips, its cloth and its impostors.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Character {
    /// What it is called in messages and exports.
    pub name: String,
    /// Whom it can stand for.
    pub kind: Kind,
    /// Standing, in metres.
    pub height: f32,
    /// Its skeleton.
    pub joints: Vec<Joint>,
    /// Body and garment.
    pub mesh: Mesh,
    /// The same with fewer triangles, for the middle distance and for baking.
    pub coarse: Option<Mesh>,
    /// Squares of [`Character::TEXTURE_SIDE`]. A texel is a colour and a dye, as in a [`Vertex`].
    pub textures: Vec<Vec<[u8; 4]>>,
    /// At least one, and at most one for each motion.
    pub clips: Vec<Clip>,
    /// Its pictures for the distance, once they are baked.
    pub impostors: Option<Impostors>,
}

impl Character {
    /// The side of every texture, in texels.
    pub const TEXTURE_SIDE: u32 = 1024;
    /// A joint is named by one byte.
    pub(crate) const MOST_JOINTS: usize = 256;

    /// The clip of a motion, or of the nearest one that it has.
    pub fn clip(&self, motion: Motion) -> &Clip {
        let nearest = if motion.travels() { Motion::Walk } else { Motion::Idle };
        let find = |motion| self.clips.iter().find(|clip| clip.motion == motion);
        find(motion).or_else(|| find(nearest)).unwrap_or(&self.clips[0])
    }

    /// The coarse mesh, or the only one.
    pub fn lightest(&self) -> &Mesh {
        self.coarse.as_ref().unwrap_or(&self.mesh)
    }

    /// The normals of the cloth's particles in one of a clip's frames.
    pub fn cloth_normals(&self, particles: &[Vec3]) -> Vec<Vec3> {
        let particle = |index: u32| self.mesh.corner(index).particle;
        let cloth = self.mesh.triangles.iter().map(|triangle| triangle.map(particle));
        let cloth = cloth.filter(|triangle| !triangle.contains(&Vertex::NO_PARTICLE));
        normals(particles, cloth.map(|triangle| triangle.map(u32::from)))
    }

    /// One of its meshes as it is at a phase of a clip.
    pub fn posed(&self, mesh: &Mesh, clip: &Clip, phase: f32) -> Vec<Vertex> {
        let placed = placements(&self.joints, &clip.pose(phase));
        let cloth = clip.cloth_at(phase);
        let normals = if cloth.is_empty() { Vec::new() } else { self.cloth_normals(&cloth) };
        let pose = |vertex: &Vertex| {
            let (skinning, particle) = (vertex.skinning(&placed), usize::from(vertex.particle));
            let position = *cloth.get(particle).unwrap_or(&vertex.position);
            let normal = *normals.get(particle).unwrap_or(&vertex.normal);
            Vertex {
                position: skinning.transform_point3(position),
                normal: skinning.transform_vector3(normal).normalize_or(Vec3::Z),
                ..*vertex
            }
        };
        mesh.vertices.iter().map(pose).collect()
    }

    /// The farthest that any point gets from where it is at the start of a clip.
    pub(crate) fn sway(&self, clip: &Clip) -> f32 {
        const SAMPLES: u8 = 12;
        let at = |step: u8| self.posed(self.lightest(), clip, f32::from(step) / f32::from(SAMPLES));
        let start = at(0);
        let moves = (1..SAMPLES).flat_map(|step| at(step).into_iter().zip(&start));
        moves.map(|(a, b)| a.position.distance(b.position)).fold(0.0, f32::max)
    }

    pub(crate) fn meshes_mut(&mut self) -> impl Iterator<Item = &mut Mesh> {
        std::iter::once(&mut self.mesh).chain(&mut self.coarse)
    }

    /// Makes it as tall as `height`. Its impostors are dropped.
    pub fn scale_to(&mut self, height: f32) {
        let factor = height / self.height;
        (self.height, self.impostors) = (height, None);
        self.joints.iter_mut().for_each(|joint| joint.pivot *= factor);
        let vertices = self.meshes_mut().flat_map(|mesh| &mut mesh.vertices);
        vertices.for_each(|vertex| vertex.position *= factor);
        for clip in &mut self.clips {
            clip.stride *= factor;
            clip.poses.iter_mut().flatten().for_each(|turn| turn.shift *= factor);
            clip.cloth.iter_mut().flatten().for_each(|particle| *particle *= factor);
        }
    }
}
