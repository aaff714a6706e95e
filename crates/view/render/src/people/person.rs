//! The renderer's input about people, and its statistics.

use flaneur_character::{Gait, Kind};
use glam::DVec3;

/// A person to draw.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Person {
    /// The seed of the person's character, height and outfit.
    pub id: u64,
    /// The kind of person, which restricts the choice of character.
    pub kind: Kind,
    /// The point between the feet.
    pub position: DVec3,
    /// The heading, in radians anticlockwise from east.
    pub heading: f32,
    /// The state that selects the animation clips and their phase.
    pub gait: Gait,
}

impl Person {
    /// Creates an adult who stands facing east.
    pub fn standing(id: u64, position: DVec3) -> Self {
        Self { id, kind: Kind::Adult, position, heading: 0.0, gait: Gait::default() }
    }
}

/// The levels of detail that people may be drawn at.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum LodMode {
    /// A mesh when near, an impostor once its texels are no larger than a pixel, and a speck when
    /// only a few pixels tall.
    #[default]
    Hybrid,
    /// The finest mesh at any distance.
    Geometry,
    /// An impostor even when near, and a speck when only a few pixels tall.
    Impostors,
}

/// The number of people in view at each level of detail.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct LodCounts {
    /// People drawn as skinned meshes.
    pub geometry: usize,
    /// People drawn as impostors.
    pub impostors: usize,
    /// People drawn as specks, which are single triangles.
    pub specks: usize,
}

impl LodCounts {
    /// The number of people in view.
    pub fn total(&self) -> usize {
        self.geometry + self.impostors + self.specks
    }
}
