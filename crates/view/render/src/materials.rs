//! Materials on the GPU. All textures are layers of one array, and every other property of a
//! material is stored in the vertices, so that a whole tile is one draw call. A mesh whose materials
//! need more than that is drawn as a [model](crate::models).

use std::collections::HashMap;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use flaneur_asset::{Alpha, MapKind, Material, MaterialId, TextureMap, Vertex, Wrap};
use flaneur_gpu::Gpu;
use glam::{Affine2, Vec3};
use image::imageops::{self, FilterType};
use image::{Rgba, RgbaImage};
use wgpu::util::DeviceExt;

/// The side of each layer, in texels. A facade bay of 3 m gets about one texel per centimetre.
const LAYER_SIDE: u32 = 256;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct SurfaceVertex {
    position: [f32; 3],
    normal: [i8; 4],
    uv: [f32; 2],
    /// The gamma-encoded colour, and then the roughness.
    finish: [u8; 4],
    layer: u32,
}

impl SurfaceVertex {
    pub const LAYOUT: wgpu::VertexBufferLayout<'static> = wgpu::VertexBufferLayout {
        array_stride: size_of::<Self>() as u64,
        step_mode: wgpu::VertexStepMode::Vertex,
        attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Snorm8x4, 2 => Float32x2, 3 => Unorm8x4, 4 => Uint32],
    };
}

#[derive(Clone, Copy)]
struct Finish {
    encoded_color: Vec3,
    roughness: f32,
    picture_from_uv: Affine2,
    layer: u32,
}

impl Finish {
    /// The fallback for an unknown material id.
    const UNKNOWN: Self = Self {
        encoded_color: Vec3::splat(0.8),
        roughness: 1.0,
        picture_from_uv: Affine2::IDENTITY,
        layer: 0,
    };
}

pub(crate) struct Materials {
    finishes: Vec<Finish>,
    pub layers: wgpu::TextureView,
}

impl Materials {
    /// Uploads the materials' textures. Those beyond the device's limit on layers are omitted, and
    /// their materials keep only their colour.
    pub fn upload(gpu: &Gpu, materials: &[Material]) -> Self {
        let max_layers = gpu.device().limits().max_texture_array_layers;
        let mut texels = Vec::new();
        append_mipmaps(&mut texels, RgbaImage::from_pixel(LAYER_SIDE, LAYER_SIDE, Rgba([255; 4])));
        let mut layer_of = HashMap::new();
        let mut layer_count = 1;
        let mut layer = |color: &TextureMap, roughness: Option<&TextureMap>| {
            let key = [Some(color), roughness].map(|map| map.map(|it| Arc::as_ptr(&it.texture)));
            *layer_of.entry(key).or_insert_with(|| {
                if layer_count == max_layers {
                    return 0;
                }
                append_mipmaps(&mut texels, color_and_roughness(color, roughness));
                layer_count += 1;
                layer_count - 1
            })
        };
        let finishes = materials.iter().map(|material| Finish {
            encoded_color: Vec3::from(material.color).max(Vec3::ZERO).powf(1.0 / 2.2),
            roughness: material.roughness,
            picture_from_uv: material
                .map(MapKind::Color)
                .map(TextureMap::picture_from_uv)
                .unwrap_or_default(),
            layer: (material.map(MapKind::Color).filter(|_| fits_a_layer(material)))
                .map_or(0, |color| layer(color, material.map(MapKind::MetallicRoughness))),
        });
        let finishes = finishes.collect();
        let size = wgpu::Extent3d {
            width: LAYER_SIDE,
            height: LAYER_SIDE,
            depth_or_array_layers: layer_count,
        };
        let texture = mipmapped(gpu, size, &texels);
        let dimension = Some(wgpu::TextureViewDimension::D2Array);
        Self {
            finishes,
            layers: texture
                .create_view(&wgpu::TextureViewDescriptor { dimension, ..Default::default() }),
        }
    }

    pub fn pack(&self, material: MaterialId, vertex: &Vertex) -> SurfaceVertex {
        let finish = self.finishes.get(material.0 as usize).unwrap_or(&Finish::UNKNOWN);
        let tint = Vec3::from(vertex.tint.map(|channel| (f32::from(channel) / 255.0).sqrt()));
        SurfaceVertex {
            position: vertex.position.to_array(),
            normal: vertex.normal.extend(0.0).to_array().map(|part| (part * 127.0) as i8),
            uv: finish.picture_from_uv.transform_point2(vertex.uv).to_array(),
            finish: (finish.encoded_color * tint)
                .extend(finish.roughness)
                .to_array()
                .map(|part| (part * 255.0) as u8),
            layer: finish.layer,
        }
    }
}

/// Whether one layer and the vertices can hold all of a material.
pub(crate) fn fits_a_layer(material: &Material) -> bool {
    let color = material.map(MapKind::Color);
    let fits = |map: &TextureMap| {
        let (width, height) = map.texture.pixels().dimensions();
        (width.max(height) <= LAYER_SIDE && !map.uses_second_uvs && map.wrap == [Wrap::Repeat; 2])
            && color.is_some_and(|it| it.picture_from_uv() == map.picture_from_uv())
    };
    (material.alpha == Alpha::Opaque && !material.two_sided && material.metallic == 0.0)
        && [color, material.map(MapKind::MetallicRoughness)].into_iter().flatten().all(fits)
        && material.map(MapKind::Normal).or(material.map(MapKind::Occlusion)).is_none()
}

fn color_and_roughness(color: &TextureMap, roughness: Option<&TextureMap>) -> RgbaImage {
    let resized = |map: &TextureMap| {
        imageops::resize(map.texture.pixels(), LAYER_SIDE, LAYER_SIDE, FilterType::Triangle)
    };
    let (mut layer, roughness) = (resized(color), roughness.map(resized));
    for (x, y, texel) in layer.enumerate_pixels_mut() {
        texel[3] = roughness.as_ref().map_or(u8::MAX, |map| map.get_pixel(x, y)[1]);
    }
    layer
}

/// Appends a picture and then each of its halvings, down to one texel.
pub(crate) fn append_mipmaps(texels: &mut Vec<u8>, mut level: RgbaImage) {
    texels.extend_from_slice(&level);
    while level.dimensions() != (1, 1) {
        level =
            imageops::thumbnail(&level, (level.width() / 2).max(1), (level.height() / 2).max(1));
        texels.extend_from_slice(&level);
    }
}

/// A texture of layers that [`append_mipmaps`] has written.
pub(crate) fn mipmapped(gpu: &Gpu, size: wgpu::Extent3d, texels: &[u8]) -> wgpu::Texture {
    let descriptor = wgpu::TextureDescriptor {
        label: Some("material"),
        size,
        mip_level_count: size.width.max(size.height).ilog2() + 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::Rgba8Unorm,
        usage: wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    };
    let order = wgpu::util::TextureDataOrder::LayerMajor;
    gpu.device().create_texture_with_data(gpu.queue(), &descriptor, order, texels)
}
