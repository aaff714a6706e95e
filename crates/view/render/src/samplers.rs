//! The samplers for textures and shadow maps.

use flaneur_gpu::Gpu;

use crate::Quality;

pub(crate) struct Samplers {
    pub repeating: wgpu::Sampler,
    pub clamping: wgpu::Sampler,
    pub comparing: wgpu::Sampler,
}

impl Samplers {
    pub fn new(gpu: &Gpu, quality: Quality) -> Self {
        let high = quality == Quality::High;
        let linear = wgpu::SamplerDescriptor {
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            ..Default::default()
        };
        let repeating = wgpu::SamplerDescriptor {
            address_mode_u: wgpu::AddressMode::Repeat,
            address_mode_v: wgpu::AddressMode::Repeat,
            mipmap_filter: if high {
                wgpu::MipmapFilterMode::Linear
            } else {
                wgpu::MipmapFilterMode::Nearest
            },
            anisotropy_clamp: if high { 8 } else { 1 },
            ..linear.clone()
        };
        let comparing = wgpu::SamplerDescriptor {
            compare: Some(wgpu::CompareFunction::GreaterEqual),
            ..linear.clone()
        };
        let [repeating, clamping, comparing] =
            [repeating, linear, comparing].map(|wanted| gpu.device().create_sampler(&wanted));
        Self { repeating, clamping, comparing }
    }
}
