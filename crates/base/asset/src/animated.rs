//! The part of a scene that moves. Only glTF holds it.

use glam::{Quat, Vec3};

use crate::{MaterialId, MeshId, Placement, Primitive};

/// Skinned models, those who wear them, and what they do.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Troupe {
    /// Each is written once, however many actors share it.
    pub puppets: Vec<Puppet>,
    /// Nodes at the root of the scene.
    pub actors: Vec<Actor>,
    /// Each a name, and the tracks that play together.
    pub animations: Vec<(String, Vec<Track>)>,
}

/// A skeleton whose joints rest unturned, and the triangles that it moves.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Puppet {
    /// Each joint's name, its parent, which comes before it, and its place at rest.
    pub joints: Vec<(String, Option<usize>, Vec3)>,
    /// Its triangles.
    pub parts: Vec<PuppetPart>,
}

/// Triangles of one material.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PuppetPart {
    /// Its material is not used: each actor has their own.
    pub primitive: Primitive,
    /// For each vertex, four joints and their weights.
    pub pulls: Vec<([u8; 4], [f32; 4])>,
    /// Morph targets: a shift for each vertex. Parts that have any have the same number.
    pub shapes: Vec<Vec<Vec3>>,
}

impl PuppetPart {
    /// One with nothing in it yet.
    pub fn new(shapes: usize) -> Self {
        Self {
            primitive: Primitive::new(MaterialId(0)),
            pulls: Vec::new(),
            shapes: vec![Vec::new(); shapes],
        }
    }
}

/// Something that moves.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Actor {
    /// A name, a puppet, and a material for each of its parts.
    Skinned(String, usize, Vec<MaterialId>),
    /// A name and a mesh.
    Rigid(String, MeshId),
}

/// What one actor does. Each list is empty, or has an entry for each time.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Track {
    /// A place among the actors.
    pub actor: usize,
    /// Rising seconds.
    pub times: Vec<f32>,
    /// Where the actor is. A scale of 0 hides them, and scales are not interpolated.
    pub placements: Vec<Placement>,
    /// Each joint's rotation, and its shift from where it rests.
    pub poses: Vec<Vec<(Quat, Vec3)>>,
    /// The weight of each morph target.
    pub shapes: Vec<Vec<f32>>,
}
