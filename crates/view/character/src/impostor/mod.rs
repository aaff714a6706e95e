//! Pictures of a character from all round, which stand in for it in the distance.
//!
//! A texel is 32 bits: an eye-space normal of 6 + 6, a dye of 4, and 16 more. Where there is a dye
//! these are a place in the fabric's pattern (5 + 5) and a shade (6); where there is none, a colour
//! (5 + 6 + 5). So one picture serves every outfit and every light. Texels are never filtered, and
//! cells begin and end on a multiple of 4, so no cell bleeds into another at any of the 3 levels.

mod bake;
mod mips;
mod views;

use glam::{Vec3, vec3};
use serde::{Deserialize, Serialize};

use crate::Motion;

/// The WGSL that reads a [`Vertex`](crate::Vertex)'s paint, and packs and unpacks a texel.
pub const PAINT_SHADER: &str = include_str!("paint.wgsl");

/// One picture in the atlas.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Cell {
    /// Its top left texel.
    pub corner: [u16; 2],
    /// Width and height.
    pub size: [u16; 2],
    /// How many texels its top left corner is to the right of the figure's centre, and above it.
    pub offset: [i16; 2],
    /// Whether it is shown with left and right exchanged.
    pub is_mirrored: bool,
}

/// The cells of one clip: frame by frame, then ring by ring from the lowest, then view by view
/// anticlockwise from the front. Each frame ends with the view from straight above.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Reel {
    /// The motion of the clip.
    pub motion: Motion,
    /// Evenly spaced over a cycle. There is one if the figure hardly moves.
    pub frames: u32,
    /// [`Impostors::cells_per_frame`] for each.
    pub cells: Vec<Cell>,
}

/// All the pictures of a character.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Impostors {
    /// The side of a texel, in metres.
    pub texel: f32,
    /// The height of the point that every view looks at.
    pub centre: f32,
    /// The figure's mean thickness, by which it shortens less than a line when seen from above.
    pub thickness: f32,
    /// Views round each ring.
    pub views: u32,
    /// One for each clip, in their order.
    pub reels: Vec<Reel>,
    /// The atlas at each level, [`Impostors::ATLAS_WIDTH`] wide at the first and half at each next.
    #[serde(skip)]
    pub levels: Vec<Vec<u32>>,
}

impl Impostors {
    /// Every adapter has textures this wide.
    pub const ATLAS_WIDTH: u32 = 8192;
    /// Below the last a person is a speck.
    pub const LEVELS: u32 = 3;
    /// The elevations of the rings, in radians. The lowest is that of an eye in the street. They
    /// are closer near the top, where a tall figure changes most with the angle.
    #[doc(hidden)]
    pub const RINGS: [f32; 5] = [0.09, 0.5, 0.9, 1.22, 1.44];
    /// A texel where the figure is not.
    pub const EMPTY: u32 = 0;

    /// The rings' views and the one from above.
    pub fn cells_per_frame(&self) -> u32 {
        self.views * Self::RINGS.len() as u32 + 1
    }

    /// The atlas's height at its first level.
    pub fn atlas_height(&self) -> u32 {
        self.levels.first().map_or(0, Vec::len) as u32 / Self::ATLAS_WIDTH
    }

    /// What the atlas takes on the device.
    pub fn bytes(&self) -> usize {
        self.levels.iter().map(|level| size_of_val(&level[..])).sum()
    }

    /// The ring and the view round it of one of a frame's cells.
    fn place_of(&self, cell: u32) -> (usize, u32) {
        ((cell / self.views) as usize, cell % self.views)
    }

    /// Right, up and toward the viewer, for one of a frame's cells.
    fn axes(&self, cell: u32) -> [Vec3; 3] {
        let (ring, view) = self.place_of(cell);
        let elevation = Self::RINGS.get(ring).copied().unwrap_or(std::f32::consts::FRAC_PI_2);
        let level = glam::Vec2::from_angle(view as f32 / self.views as f32 * std::f32::consts::TAU);
        let (toward, right) =
            ((level * elevation.cos()).extend(elevation.sin()), vec3(-level.y, level.x, 0.0));
        [right, toward.cross(right), toward]
    }
}
