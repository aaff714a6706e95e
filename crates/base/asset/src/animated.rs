//! The animated part of a scene. Only glTF can store it.

use glam::{Quat, Vec3};

use crate::{MaterialId, MeshId, Placement, Primitive};

/// Skinned models, the actors that are instances of them, and their animations.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct AnimatedScene {
    /// The skinned models. Each is written once, however many actors share it.
    pub models: Vec<SkinnedModel>,
    /// Nodes at the root of the scene.
    pub actors: Vec<Actor>,
    /// Each animation's name, with the tracks that play together.
    pub animations: Vec<(String, Vec<Track>)>,
}

/// A skeleton whose joints have no rotation at rest, and the mesh that it deforms.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct SkinnedModel {
    /// Each joint's name, its parent, which must come before it, and its rest position.
    pub joints: Vec<(String, Option<usize>, Vec3)>,
    /// Its triangles.
    pub parts: Vec<SkinnedPart>,
}

/// Triangles of one material.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SkinnedPart {
    /// The geometry. Its material is ignored, because each actor has its own materials.
    pub primitive: Primitive,
    /// For each vertex, four joints and their weights.
    pub joint_weights: Vec<([u8; 4], [f32; 4])>,
    /// The morph targets, each with an offset per vertex. All parts that have any have the same
    /// number.
    pub morphs: Vec<Vec<Vec3>>,
}

impl SkinnedPart {
    /// An empty part with a number of morph targets.
    pub fn new(morphs: usize) -> Self {
        Self {
            primitive: Primitive::new(MaterialId(0)),
            joint_weights: Vec::new(),
            morphs: vec![Vec::new(); morphs],
        }
    }
}

/// An animated instance in the scene.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Actor {
    /// A name, the index of a skinned model, and a material for each of its parts.
    Skinned(String, usize, Vec<MaterialId>),
    /// A name and a mesh.
    Rigid(String, MeshId),
}

/// The keyframes of one actor. Each list is empty or has one entry per time.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Track {
    /// The actor's index.
    pub actor: usize,
    /// The keyframe times in seconds, ascending.
    pub times: Vec<f32>,
    /// The actor's placement. A scale of 0 hides the actor, and scales are not interpolated.
    pub placements: Vec<Placement>,
    /// Each joint's rotation, and its offset from its rest position.
    pub poses: Vec<Vec<(Quat, Vec3)>>,
    /// The weight of each morph target.
    pub morphs: Vec<Vec<f32>>,
}
