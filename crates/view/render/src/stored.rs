//! The tiles as one view sees them, before light. A software adapter shades sixteen pixels for the
//! smallest triangle, so it is cheaper to store colour and normal and light each pixel once. While
//! the camera stands still, the tiles need not be drawn again at all, and while the sun does too,
//! they are lit again only where a prop's shadow has moved.

use flaneur_gpu::Gpu;
use wgpu::TextureView;

use crate::Prop;
use crate::camera::View;
use crate::renderer::LightUniform;
use crate::target::{COLOR_FORMAT, DEPTH_FORMAT, attachment};

pub(crate) struct Stored {
    /// Colour, normal and depth.
    pub layers: [TextureView; 3],
    /// The view that they show and its number of triangles, or `None` if they must be drawn again.
    pub shows: Option<(View, usize)>,
    /// The layers in their light, with the backdrop round them.
    pub lit: TextureView,
    /// That light and the props that cast shadows in it, or `None` if all must be lit again.
    pub lit_by: Option<(LightUniform, Vec<Prop>)>,
}

impl Stored {
    pub fn new(gpu: &Gpu, size: [u32; 2]) -> Self {
        let layers =
            [COLOR_FORMAT, COLOR_FORMAT, DEPTH_FORMAT].map(|it| attachment(gpu, size, it, 1));
        Self { layers, shows: None, lit: attachment(gpu, size, COLOR_FORMAT, 1), lit_by: None }
    }
}

/// Copies a whole texture to one of its size.
pub(crate) fn copy(encoder: &mut wgpu::CommandEncoder, from: &TextureView, to: &TextureView) {
    let (from, to) = (from.texture(), to.texture());
    encoder.copy_texture_to_texture(from.as_image_copy(), to.as_image_copy(), from.size());
}
