//! The textures that a frame is drawn into.

use flaneur_gpu::Gpu;
use wgpu::{TextureFormat, TextureUsages};

use crate::stored::Stored;

/// Holds gamma-encoded colour, which is what egui and PNG both expect.
pub(crate) const COLOR_FORMAT: TextureFormat = TextureFormat::Rgba8Unorm;
pub(crate) const DEPTH_FORMAT: TextureFormat = TextureFormat::Depth32Float;

/// A texture to draw into; one with a single sample can also be read.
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

/// What a pass finds in its attachments.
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

/// The same with any number of colours, which may be kept.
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
    /// The finished picture.
    pub picture: wgpu::TextureView,
    /// The picture before anti-aliasing.
    pub raw: wgpu::TextureView,
    pub depth: wgpu::TextureView,
    /// With one sample a pixel, the tiles are drawn here first.
    pub stored: Option<Stored>,
}

impl Target {
    pub fn new(gpu: &Gpu, size: [u32; 2], samples: u32) -> Self {
        Self {
            size,
            stored: (samples == 1).then(|| Stored::new(gpu, size)),
            picture: attachment(gpu, size, COLOR_FORMAT, 1),
            raw: attachment(gpu, size, COLOR_FORMAT, samples),
            depth: attachment(gpu, size, DEPTH_FORMAT, samples),
        }
    }
}
