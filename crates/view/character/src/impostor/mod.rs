//! Impostors: images of a character from all directions, which replace its mesh in the distance.
//!
//! A texel has 32 bits: an eye-space normal (6 + 6), a dye (4), and 16 more. With a dye, those hold
//! the pattern coordinates (5 + 5) and a shade (6). Without one, they hold a colour (5 + 6 + 5). So
//! one image serves every outfit and every light.
//!
//! Texels are never filtered, and cells are aligned to 4 texels, so no cell bleeds into another at
//! any of the 3 mip levels.

mod bake;
mod mips;
mod views;

use glam::{Vec3, vec3};
use serde::{Deserialize, Serialize};

use crate::Motion;

/// WGSL that reads a [`Vertex`](crate::Vertex)'s colour and dye, and packs and unpacks a texel.
pub const PAINT_SHADER: &str = include_str!("paint.wgsl");

/// One image in the atlas.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Cell {
    /// The position of the cell's top left texel.
    pub corner: [u16; 2],
    /// The width and height, in texels.
    pub size: [u16; 2],
    /// The offset of the top left corner from the figure's centre, in texels to the right and
    /// upward.
    pub offset: [i16; 2],
    /// Whether the cell is drawn mirrored left to right.
    pub is_mirrored: bool,
}

/// The cells of one clip. They are ordered by frame, then by elevation ring from the lowest, then
/// by view anticlockwise from the front. Each frame ends with the view from straight above.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ImpostorClip {
    /// The motion of the clip.
    pub motion: Motion,
    /// The number of frames, evenly spaced over a cycle. It is 1 if the figure hardly moves.
    pub frames: u32,
    /// [`Impostors::cells_per_frame`] cells for each frame.
    pub cells: Vec<Cell>,
}

/// All the impostor images of a character.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Impostors {
    /// The side of a texel, in metres.
    pub texel: f32,
    /// The height of the point that every view looks at, in metres.
    pub centre: f32,
    /// The figure's mean thickness, in metres. It limits the foreshortening when seen from above.
    pub thickness: f32,
    /// The number of views in each ring.
    pub views: u32,
    /// One entry for each of the character's clips, in the same order.
    pub clips: Vec<ImpostorClip>,
    /// The atlas's mip levels. The first is [`Impostors::ATLAS_WIDTH`] wide, and each further one
    /// half as wide.
    #[serde(skip)]
    pub levels: Vec<Vec<u32>>,
}

impl Impostors {
    /// The width of the atlas, in texels. Every adapter supports it.
    pub const ATLAS_WIDTH: u32 = 8192;
    /// The number of mip levels. A person too small for the last is drawn as a speck.
    pub const LEVELS: u32 = 3;
    /// The elevations of the rings of views, in radians. The lowest suits an eye in the street.
    /// They are denser near the top, where a tall figure changes most with the angle.
    #[doc(hidden)]
    pub const RINGS: [f32; 5] = [0.09, 0.5, 0.9, 1.22, 1.44];
    /// The value of a texel that the figure does not cover.
    pub const EMPTY: u32 = 0;

    /// The number of views of one frame: those of all rings, and one from above.
    pub fn cells_per_frame(&self) -> u32 {
        self.views * Self::RINGS.len() as u32 + 1
    }

    /// The height of the atlas's first level, in texels.
    pub fn atlas_height(&self) -> u32 {
        self.levels.first().map_or(0, Vec::len) as u32 / Self::ATLAS_WIDTH
    }

    /// The size of the atlas on the GPU, in bytes.
    pub fn bytes(&self) -> usize {
        self.levels.iter().map(|level| size_of_val(&level[..])).sum()
    }

    /// Returns the ring and the view of a cell, given its index within a frame.
    fn ring_and_view(&self, cell: u32) -> (usize, u32) {
        ((cell / self.views) as usize, cell % self.views)
    }

    /// Returns the view axes (right, up, toward the viewer) of a cell, given its index within a
    /// frame.
    fn axes(&self, cell: u32) -> [Vec3; 3] {
        let (ring, view) = self.ring_and_view(cell);
        let elevation = Self::RINGS.get(ring).copied().unwrap_or(std::f32::consts::FRAC_PI_2);
        let level = glam::Vec2::from_angle(view as f32 / self.views as f32 * std::f32::consts::TAU);
        let (toward, right) =
            ((level * elevation.cos()).extend(elevation.sin()), vec3(-level.y, level.x, 0.0));
        [right, toward.cross(right), toward]
    }
}
