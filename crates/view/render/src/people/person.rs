//! What the renderer is told about people, and what it tells back.

use flaneur_character::{Gait, Kind};
use glam::DVec3;

/// Somebody to draw.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Person {
    /// Chooses their character, height and outfit.
    pub id: u64,
    /// Narrows the choice of character.
    pub kind: Kind,
    /// The point between the feet.
    pub position: DVec3,
    /// Radians anticlockwise from east.
    pub heading: f32,
    /// Chooses their clips and the moment in them.
    pub gait: Gait,
}

impl Person {
    /// An adult who stands facing east.
    pub fn standing(id: u64, position: DVec3) -> Self {
        Self { id, kind: Kind::Adult, position, heading: 0.0, gait: Gait::default() }
    }
}

/// The forms that people may take.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Forms {
    /// Meshes, impostors from where a texel covers one pixel, and then specks.
    #[default]
    Hybrid,
    /// The finest mesh at any distance.
    Geometry,
    /// Impostors however near, and specks.
    Impostors,
}

/// How many people in view took each form.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Census {
    /// Skinned meshes.
    pub geometry: usize,
    /// Cards from the atlas.
    pub impostors: usize,
    /// Single triangles.
    pub specks: usize,
}

impl Census {
    /// All of them.
    pub fn total(&self) -> usize {
        self.geometry + self.impostors + self.specks
    }
}
