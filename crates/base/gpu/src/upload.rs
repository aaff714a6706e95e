//! Making buffers, textures and bind groups in one call each.

use wgpu::util::DeviceExt;
use wgpu::{BufferUsages, TextureFormat, TextureUsages};

use crate::Gpu;

impl Gpu {
    /// A buffer with some content. Empty content becomes one zeroed element, since no binding may
    /// be empty.
    pub fn buffer<T: bytemuck::Pod>(&self, content: &[T], usage: BufferUsages) -> wgpu::Buffer {
        let nothing = [T::zeroed()];
        let contents = bytemuck::cast_slice(if content.is_empty() { &nothing } else { content });
        self.device().create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: None,
            contents,
            usage,
        })
    }

    /// A zeroed 2D texture with a width, a height and a number of layers.
    pub fn texture(
        &self,
        [width, height, depth_or_array_layers]: [u32; 3],
        mip_level_count: u32,
        format: TextureFormat,
        usage: TextureUsages,
    ) -> wgpu::Texture {
        self.device().create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width, height, depth_or_array_layers },
            mip_level_count,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage,
            view_formats: &[],
        })
    }

    /// Writes whole rows of one mip level, starting at row `y` of layer `z`.
    pub fn write_rows(
        &self,
        texture: &wgpu::Texture,
        mip_level: u32,
        [y, z]: [u32; 2],
        bytes: &[u8],
    ) {
        let width = (texture.width() >> mip_level).max(1);
        let row = width * texture.format().block_copy_size(None).unwrap_or(1);
        let origin = wgpu::Origin3d { x: 0, y, z };
        self.queue().write_texture(
            wgpu::TexelCopyTextureInfo { mip_level, origin, ..texture.as_image_copy() },
            bytes,
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(row), ..Default::default() },
            wgpu::Extent3d { width, height: bytes.len() as u32 / row, depth_or_array_layers: 1 },
        );
    }

    /// A square array texture with a full mip chain. `side` must be a power of two, and the format
    /// must have one byte per channel.
    pub fn layers(&self, side: u32, format: TextureFormat, layers: &[&[u8]]) -> wgpu::TextureView {
        let usage = TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST;
        let texture =
            self.texture([side, side, layers.len() as u32], side.ilog2() + 1, format, usage);
        let channels = usize::from(format.components());
        for (layer, &first) in (0..).zip(layers) {
            let mut bytes = first.to_vec();
            for level in 0..texture.mip_level_count() {
                self.write_rows(&texture, level, [0, layer], &bytes);
                let row = (side >> level) as usize * channels;
                let mean = |at: usize| {
                    let (y, x) = (at / (row / 2), at % (row / 2));
                    let first = 2 * y * row + 2 * x - x % channels;
                    let square =
                        [0, channels, row, row + channels].map(|it| u16::from(bytes[first + it]));
                    ((square.iter().sum::<u16>() + 2) / 4) as u8
                };
                bytes = (0..bytes.len() / 4 / channels * channels).map(mean).collect();
            }
        }
        let dimension = Some(wgpu::TextureViewDimension::D2Array);
        texture.create_view(&wgpu::TextureViewDescriptor { dimension, ..Default::default() })
    }

    /// Binds resources in order, from binding 0.
    pub fn bind(
        &self,
        layout: &wgpu::BindGroupLayout,
        resources: &[wgpu::BindingResource],
    ) -> wgpu::BindGroup {
        let entries = (0..).zip(resources).map(|(binding, resource)| wgpu::BindGroupEntry {
            binding,
            resource: resource.clone(),
        });
        self.device().create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout,
            entries: &entries.collect::<Vec<_>>(),
        })
    }
}
