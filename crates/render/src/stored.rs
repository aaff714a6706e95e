//! The tiles as one view sees them, before light. A software adapter shades sixteen pixels for the
//! smallest triangle, so it is cheaper to store colour and normal and light each pixel once. While
//! the camera stands still, the tiles need not be drawn again at all.

use flaneur_gpu::Gpu;
use wgpu::TextureView;

use crate::camera::View;
use crate::target::{COLOR_FORMAT, DEPTH_FORMAT, attachment};

pub(crate) struct Stored {
    /// Colour, normal and depth.
    pub layers: [TextureView; 3],
    /// The view that they show and its number of triangles, or `None` if they must be drawn again.
    pub shows: Option<(View, usize)>,
}

impl Stored {
    pub fn new(gpu: &Gpu, size: [u32; 2]) -> Self {
        let layers =
            [COLOR_FORMAT, COLOR_FORMAT, DEPTH_FORMAT].map(|it| attachment(gpu, size, it, 1));
        Self { layers, shows: None }
    }

    /// Gives a frame's depth buffer the tiles' depth.
    pub fn copy_depth(&self, encoder: &mut wgpu::CommandEncoder, to: &TextureView) {
        let (from, to) = (self.layers[2].texture(), to.texture());
        encoder.copy_texture_to_texture(from.as_image_copy(), to.as_image_copy(), from.size());
    }
}
