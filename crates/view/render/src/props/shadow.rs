//! The shadows of dynamic props.
//!
//! They are drawn into a copy of the inner shadow map, so that the static city need not be drawn
//! again whenever a prop moves.

use flaneur_gpu::Gpu;
use wgpu::TextureUsages;

use crate::gbuffer;
use crate::target::{Start, begin_with};

#[derive(Default)]
pub(crate) struct PropShadows {
    copy: Option<wgpu::TextureView>,
    /// Whether this frame has any dynamic shadows.
    pub are_cast: bool,
}

impl PropShadows {
    /// Copies the shadow map, and begins a pass that draws into the copy.
    pub fn begin<'a>(
        &mut self,
        gpu: &Gpu,
        encoder: &'a mut wgpu::CommandEncoder,
        source: &wgpu::TextureView,
    ) -> wgpu::RenderPass<'a> {
        let map = source.texture();
        let copy = self.copy.get_or_insert_with(|| {
            let texture = gpu.device().create_texture(&wgpu::TextureDescriptor {
                label: Some("shadows with props"),
                size: map.size(),
                mip_level_count: 1,
                sample_count: 1,
                dimension: wgpu::TextureDimension::D2,
                format: map.format(),
                usage: TextureUsages::RENDER_ATTACHMENT
                    | TextureUsages::TEXTURE_BINDING
                    | TextureUsages::COPY_DST,
                view_formats: &[],
            });
            texture.create_view(&Default::default())
        });
        gbuffer::copy(encoder, source, copy);
        begin_with(encoder, &[], Some(copy), Start::Kept)
    }

    /// Returns the copy if this frame has dynamic shadows, and otherwise `map`.
    pub fn over<'a>(&'a self, map: &'a wgpu::TextureView) -> &'a wgpu::TextureView {
        self.copy.as_ref().filter(|_| self.are_cast).unwrap_or(map)
    }
}
