//! The G-buffer of the tiles, for deferred shading at low quality.
//!
//! A software adapter shades 16 pixels even for the smallest triangle, so it is cheaper to store
//! colour and normal and to light each pixel once. While the camera is still, the tiles are not
//! drawn again. While the sun is still too, they are lit again only where a prop's shadow has
//! moved.

use flaneur_gpu::Gpu;
use wgpu::TextureView;

use crate::Prop;
use crate::camera::View;
use crate::renderer::LightUniform;
use crate::target::{COLOR_FORMAT, DEPTH_FORMAT, attachment};

pub(crate) struct GBuffer {
    /// The colour, normal and depth textures.
    pub layers: [TextureView; 3],
    /// The view that the layers were drawn with and its number of triangles, or `None` if they must
    /// be redrawn.
    pub drawn_with: Option<(View, usize)>,
    /// The shaded layers, with the backdrop behind them.
    pub lit: TextureView,
    /// The light and the shadow-casting props that `lit` was shaded with, or `None` if all of it
    /// must be shaded again.
    pub lit_by: Option<(LightUniform, Vec<Prop>)>,
}

impl GBuffer {
    pub fn new(gpu: &Gpu, size: [u32; 2]) -> Self {
        let layers =
            [COLOR_FORMAT, COLOR_FORMAT, DEPTH_FORMAT].map(|it| attachment(gpu, size, it, 1));
        Self { layers, drawn_with: None, lit: attachment(gpu, size, COLOR_FORMAT, 1), lit_by: None }
    }
}

/// Copies a whole texture to another of the same size.
pub(crate) fn copy(encoder: &mut wgpu::CommandEncoder, from: &TextureView, to: &TextureView) {
    let (from, to) = (from.texture(), to.texture());
    encoder.copy_texture_to_texture(from.as_image_copy(), to.as_image_copy(), from.size());
}
