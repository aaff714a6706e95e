//! Copying results from the device to memory.

use crate::{Gpu, GpuError};

impl Gpu {
    /// The texels of a texture's first layer and level, row after row with no padding. The
    /// texture needs `COPY_SRC` and an uncompressed format of one aspect.
    pub fn read_texture(&self, texture: &wgpu::Texture) -> Result<Vec<u8>, GpuError> {
        let texel = texture.format().block_copy_size(None);
        let texel = texel.ok_or_else(|| {
            GpuError::Failed(format!("{:?} cannot be read back", texture.format()))
        })?;
        let row = texture.width() * texel;
        let padded_row = row.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let buffer = self.staging(u64::from(padded_row) * u64::from(texture.height()));
        let layout =
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(padded_row), ..Default::default() };
        let mut encoder = self.device().create_command_encoder(&Default::default());
        encoder.copy_texture_to_buffer(
            texture.as_image_copy(),
            wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
            wgpu::Extent3d { depth_or_array_layers: 1, ..texture.size() },
        );
        let padded = self.fetch(encoder, &buffer)?;
        let rows: Vec<_> =
            padded.chunks(padded_row as usize).map(|line| &line[..row as usize]).collect();
        Ok(rows.concat())
    }

    /// Reads a byte range of a buffer as values. The buffer needs `COPY_SRC`.
    pub fn read_buffer<T: bytemuck::Pod>(
        &self,
        source: &wgpu::Buffer,
        bytes: std::ops::Range<u64>,
    ) -> Result<Vec<T>, GpuError> {
        if bytes.is_empty() {
            return Ok(Vec::new());
        }
        let buffer = self.staging(bytes.end - bytes.start);
        let mut encoder = self.device().create_command_encoder(&Default::default());
        encoder.copy_buffer_to_buffer(source, bytes.start, &buffer, 0, buffer.size());
        Ok(bytemuck::pod_collect_to_vec(&self.fetch(encoder, &buffer)?))
    }

    fn staging(&self, size: u64) -> wgpu::Buffer {
        self.device().create_buffer(&wgpu::BufferDescriptor {
            label: Some("read-back"),
            size,
            usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
            mapped_at_creation: false,
        })
    }

    /// Submits a copy into a staging buffer, and waits for its bytes.
    fn fetch(
        &self,
        copy: wgpu::CommandEncoder,
        staging: &wgpu::Buffer,
    ) -> Result<wgpu::BufferView, GpuError> {
        self.submit(copy);
        // A failure to map is reported by `get_mapped_range` below.
        staging.map_async(wgpu::MapMode::Read, .., drop);
        self.finish()?;
        staging.get_mapped_range(..).map_err(|error| GpuError::Failed(error.to_string()))
    }
}
