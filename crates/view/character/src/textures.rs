//! Uploads the textures of characters to the GPU.

use flaneur_gpu::Gpu;

use crate::Character;

/// Returns a mipmapped texture array with one layer for each texture, and a sampler for it.
pub fn upload_textures<'a>(
    gpu: &Gpu,
    textures: impl Iterator<Item = &'a Vec<[u8; 4]>>,
) -> (wgpu::TextureView, wgpu::Sampler) {
    let mut layers: Vec<&[u8]> = textures.map(|texels| texels.as_flattened()).collect();
    let side = if layers.is_empty() { 1 } else { Character::TEXTURE_SIDE };
    if layers.is_empty() {
        layers.push(&[0; 4]);
    }
    let sampler = gpu.device().create_sampler(&wgpu::SamplerDescriptor {
        address_mode_u: wgpu::AddressMode::Repeat,
        address_mode_v: wgpu::AddressMode::Repeat,
        mag_filter: wgpu::FilterMode::Linear,
        min_filter: wgpu::FilterMode::Linear,
        ..Default::default()
    });
    (gpu.layers(side, wgpu::TextureFormat::Rgba8Unorm, &layers), sampler)
}
