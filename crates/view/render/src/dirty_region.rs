//! Tracks the part of the deferred image that must be shaded again because a prop's shadow has
//! moved.

use glam::{DVec2, DVec3, UVec2, uvec2};

use crate::Camera;

/// The side of the squares in which the region is tracked, in pixels.
const SQUARE_PX: u32 = 16;
/// The least sine of the sun's elevation that is used, which keeps a shadow's length finite.
const LOWEST_SUN: f64 = 1e-3;

/// A set of squares of one camera's image.
pub(crate) struct DirtyRegion {
    camera: Camera,
    size: UVec2,
    /// Whether each square is dirty, row by row.
    squares: Vec<Vec<bool>>,
}

impl DirtyRegion {
    /// Creates an empty region.
    pub fn new(camera: Camera, size: [u32; 2]) -> Self {
        let [columns, rows] = size.map(|side| side.div_ceil(SQUARE_PX) as usize);
        Self { camera, size: size.into(), squares: vec![vec![false; columns]; rows] }
    }

    /// Adds everything that a sphere can shadow, down to the height `floor`.
    pub fn add_shadow(&mut self, (centre, radius): (DVec3, f64), toward_light: DVec3, floor: f64) {
        let length = (centre.z + radius - floor).max(0.0) / toward_light.z.max(LOWEST_SUN);
        let corners: [DVec3; 16] = std::array::from_fn(|corner| {
            let bit = |bit: usize| (corner >> bit & 1) as f64;
            let side = DVec3::new(bit(0), bit(1), bit(2)) * 2.0 - 1.0;
            centre + side * radius - toward_light * length * bit(3)
        });
        let (camera, size) = (&self.camera, self.size.as_dvec2());
        let mut pixels: Vec<_> =
            corners.iter().filter_map(|&it| camera.project(it, size)).collect();
        if (1..corners.len()).contains(&pixels.len()) {
            let edges = corners.iter().flat_map(|&from| corners.map(|to| [from, to]));
            pixels.extend(edges.filter_map(|it| camera.project_segment(it, size)).flatten());
        }
        let [Some(low), Some(high)] =
            [DVec2::min, DVec2::max].map(|pick| pixels.iter().copied().reduce(pick))
        else {
            return;
        };
        let in_squares = |pixel: DVec2| pixel.clamp(DVec2::ZERO, size) / f64::from(SQUARE_PX);
        let (from, to) = (in_squares(low).as_uvec2(), in_squares(high).ceil().as_uvec2());
        for row in &mut self.squares[from.y as usize..to.y as usize] {
            row[from.x as usize..to.x as usize].fill(true);
        }
    }

    /// Returns disjoint rectangles that cover the region: left, top, width and height in pixels.
    pub fn rectangles(&self) -> Vec<[u32; 4]> {
        let mut rectangles = Vec::new();
        for (row, squares) in (0..).zip(&self.squares) {
            let mut column = 0;
            for run in squares.chunk_by(|a, b| a == b) {
                let corner = uvec2(column, row) * SQUARE_PX;
                column += run.len() as u32;
                let size = (uvec2(column, row + 1) * SQUARE_PX).min(self.size) - corner;
                rectangles.extend(run[0].then_some([corner.x, corner.y, size.x, size.y]));
            }
        }
        rectangles
    }
}
