//! The textures that a frame is drawn into.

use flaneur_gpu::Gpu;
use wgpu::{TextureFormat, TextureUsages};

use crate::gbuffer::GBuffer;

/// The format of the colour targets. They hold gamma-encoded colour, which egui and PNG both
/// expect.
pub(crate) const COLOR_FORMAT: TextureFormat = TextureFormat::Rgba8Unorm;
/// The format of the depth buffer and the shadow maps.
pub(crate) const DEPTH_FORMAT: TextureFormat = TextureFormat::Depth32Float;

/// Creates a render attachment. If it has a single sample, it can also be sampled and copied.
pub(crate) fn attachment(
    gpu: &Gpu,
    [width, height]: [u32; 2],
    format: TextureFormat,
    samples: u32,
) -> wgpu::TextureView {
    let readable = if samples == 1 {
        TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_SRC | TextureUsages::COPY_DST
    } else {
        TextureUsages::empty()
    };
    let texture = gpu.device().create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: samples,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: TextureUsages::RENDER_ATTACHMENT | readable,
        view_formats: &[],
    });
    texture.create_view(&Default::default())
}

/// Begins a pass that clears its attachments. Depth is reversed everywhere: 0 is farthest.
pub(crate) fn begin_pass<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    color: Option<(&wgpu::TextureView, Option<&wgpu::TextureView>)>,
    depth: Option<&wgpu::TextureView>,
) -> wgpu::RenderPass<'a> {
    begin_with(encoder, color.as_slice(), depth, Start::Cleared)
}

/// Whether a pass clears its attachments or keeps their contents.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Start {
    Cleared,
    Kept,
}

impl Start {
    fn operations<T: Default>(self) -> wgpu::Operations<T> {
        let load =
            if self == Self::Kept { wgpu::LoadOp::Load } else { wgpu::LoadOp::Clear(T::default()) };
        wgpu::Operations { load, store: wgpu::StoreOp::Store }
    }
}

/// Like [`begin_pass`], with any number of colour attachments and a choice of whether to clear.
pub(crate) fn begin_with<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    colors: &[(&wgpu::TextureView, Option<&wgpu::TextureView>)],
    depth: Option<&wgpu::TextureView>,
    start: Start,
) -> wgpu::RenderPass<'a> {
    let colors = colors.iter().map(|&(view, resolve_target)| {
        Some(wgpu::RenderPassColorAttachment {
            view,
            depth_slice: None,
            resolve_target,
            ops: start.operations(),
        })
    });
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &colors.collect::<Vec<_>>(),
        depth_stencil_attachment: depth.map(|view| wgpu::RenderPassDepthStencilAttachment {
            view,
            depth_ops: Some(start.operations()),
            stencil_ops: None,
        }),
        ..Default::default()
    })
}

pub(crate) struct Target {
    pub size: [u32; 2],
    /// The finished image.
    pub output: wgpu::TextureView,
    /// The image before antialiasing.
    pub raw: wgpu::TextureView,
    pub depth: wgpu::TextureView,
    /// The G-buffer, into which the tiles are drawn if there is no multisampling.
    pub gbuffer: Option<GBuffer>,
}

impl Target {
    pub fn new(gpu: &Gpu, size: [u32; 2], samples: u32) -> Self {
        Self {
            size,
            gbuffer: (samples == 1).then(|| GBuffer::new(gpu, size)),
            output: attachment(gpu, size, COLOR_FORMAT, 1),
            raw: attachment(gpu, size, COLOR_FORMAT, samples),
            depth: attachment(gpu, size, DEPTH_FORMAT, samples),
        }
    }
}
