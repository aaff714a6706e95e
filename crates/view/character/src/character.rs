//! A character: everything that is needed to draw one figure.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::mesh::normals;
use crate::rig::skinning_transforms;
use crate::{Clip, Impostors, Joint, Mesh, Motion, Vertex};

/// The kind of person that a character can represent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Kind {
    /// Any person who is not of another kind.
    #[default]
    Adult,
    /// A child.
    Child,
    /// An old person.
    Elderly,
    /// A wheelchair user.
    Wheelchair,
}

impl Kind {
    /// Each kind, with the name of the scenario profile that it represents.
    pub const NAMED: &[(&str, Self)] = &[
        ("adult", Self::Adult),
        ("child", Self::Child),
        ("elderly", Self::Elderly),
        ("wheelchair", Self::Wheelchair),
    ];
}

/// A skinned mesh with its animation clips, baked cloth and impostors.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Character {
    /// The name used in messages and exports.
    pub name: String,
    /// The kind of person that the character can represent.
    pub kind: Kind,
    /// The standing height, in metres.
    pub height: f32,
    /// The skeleton.
    pub joints: Vec<Joint>,
    /// The mesh of the body and the garment.
    pub mesh: Mesh,
    /// A version of `mesh` with fewer triangles, for the middle distance and for baking impostors.
    pub coarse: Option<Mesh>,
    /// Square textures of [`Character::TEXTURE_SIDE`] texels. A texel holds a colour and a dye, as
    /// a [`Vertex`] does.
    pub textures: Vec<Vec<[u8; 4]>>,
    /// The animation clips: at least one, and at most one for each motion.
    pub clips: Vec<Clip>,
    /// The impostors, once they are baked.
    pub impostors: Option<Impostors>,
}

impl Character {
    /// The side of every texture, in texels.
    pub const TEXTURE_SIDE: u32 = 1024;
    /// The most joints in a skeleton, because a joint index is one byte.
    pub(crate) const MAX_JOINTS: usize = 256;

    /// Returns the clip of a motion. A missing run falls back to the walk, a missing sit to the
    /// idle clip, and either to the first clip.
    pub fn clip(&self, motion: Motion) -> &Clip {
        let nearest = if motion.travels() { Motion::Walk } else { Motion::Idle };
        let find = |motion| self.clips.iter().find(|clip| clip.motion == motion);
        find(motion).or_else(|| find(nearest)).unwrap_or(&self.clips[0])
    }

    /// The coarse mesh if there is one, and otherwise the only mesh.
    pub fn coarsest_mesh(&self) -> &Mesh {
        self.coarse.as_ref().unwrap_or(&self.mesh)
    }

    /// Returns the normals of the cloth's particles, given their positions in one frame.
    pub fn cloth_normals(&self, particles: &[Vec3]) -> Vec<Vec3> {
        let particle = |index: u32| self.mesh.corner(index).particle;
        let cloth = self.mesh.triangles.iter().map(|triangle| triangle.map(particle));
        let cloth = cloth.filter(|triangle| !triangle.contains(&Vertex::NO_PARTICLE));
        normals(particles, cloth.map(|triangle| triangle.map(u32::from)))
    }

    /// Returns the vertices of one of the character's meshes, skinned at a phase of a clip.
    pub fn posed(&self, mesh: &Mesh, clip: &Clip, phase: f32) -> Vec<Vertex> {
        let placed = skinning_transforms(&self.joints, &clip.pose(phase));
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

    /// Returns the greatest distance that any vertex moves from its position at the start of a
    /// clip, in metres.
    pub(crate) fn max_displacement(&self, clip: &Clip) -> f32 {
        const SAMPLES: u8 = 12;
        let at =
            |step: u8| self.posed(self.coarsest_mesh(), clip, f32::from(step) / f32::from(SAMPLES));
        let start = at(0);
        let moves = (1..SAMPLES).flat_map(|step| at(step).into_iter().zip(&start));
        moves.map(|(a, b)| a.position.distance(b.position)).fold(0.0, f32::max)
    }

    pub(crate) fn meshes_mut(&mut self) -> impl Iterator<Item = &mut Mesh> {
        std::iter::once(&mut self.mesh).chain(&mut self.coarse)
    }

    /// Scales the character to a height in metres. Its impostors are discarded.
    pub fn scale_to(&mut self, height: f32) {
        let factor = height / self.height;
        (self.height, self.impostors) = (height, None);
        self.joints.iter_mut().for_each(|joint| joint.pivot *= factor);
        let vertices = self.meshes_mut().flat_map(|mesh| &mut mesh.vertices);
        vertices.for_each(|vertex| vertex.position *= factor);
        for clip in &mut self.clips {
            clip.stride *= factor;
            clip.poses.iter_mut().flatten().for_each(|transform| transform.translation *= factor);
            clip.cloth.iter_mut().flatten().for_each(|particle| *particle *= factor);
        }
    }
}
