//! Placed models whose materials need more than a [layer](crate::materials): each part is a draw call
//! with its own textures, as the glTF specification describes them.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use flaneur_asset::{Alpha, MapKind, Material, MaterialId, Mesh, Texture, TextureMap, Wrap};
use flaneur_gpu::Gpu;
use image::imageops::{FilterType, resize};
use image::{Rgba, RgbaImage};
use wgpu::BindingResource;

use crate::materials::{append_mipmaps, fits_a_layer, mipmapped};
use crate::tiles::{Geometry, upload};

/// The maps that are drawn, in the order of `model.wgsl`.
pub(crate) const MAPS: [MapKind; 4] =
    [MapKind::Color, MapKind::MetallicRoughness, MapKind::Normal, MapKind::Occlusion];
/// A texture with a longer side is shrunk to this many texels, which every device takes.
const MAX_SIDE: u32 = 2048;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct ModelVertex {
    position: [f32; 3],
    normal: [i8; 4],
    /// Both sets of texture coordinates.
    uvs: [[f32; 2]; 2],
    tint: [u8; 4],
}

impl ModelVertex {
    pub const LAYOUT: wgpu::VertexBufferLayout<'static> = wgpu::VertexBufferLayout {
        array_stride: size_of::<Self>() as u64,
        step_mode: wgpu::VertexStepMode::Vertex,
        attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Snorm8x4, 2 => Float32x4, 3 => Unorm8x4],
    };
}

/// It matches `ModelMaterial` in `model.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct MaterialUniform {
    color: [f32; 4],
    roughness: f32,
    metallic: f32,
    normal_scale: f32,
    occlusion_strength: f32,
    alpha_cutoff: f32,
    is_blended: u32,
    is_two_sided: u32,
    padding: u32,
    transforms: [[[f32; 4]; 2]; 4],
}

impl MaterialUniform {
    fn of(material: &Material) -> Self {
        let rows = |kind| {
            let (map, [u, v, offset]) = (
                material.map(kind),
                material
                    .map(kind)
                    .map(TextureMap::picture_from_uv)
                    .unwrap_or_default()
                    .to_cols_array_2d(),
            );
            let set = f32::from(map.is_some_and(|it| it.uses_second_uvs));
            [0, 1].map(|axis| [u[axis], v[axis], offset[axis], set])
        };
        let [r, g, b] = material.color.map(|it| it.clamp(0.0, 1.0).powf(1.0 / 2.2));
        Self {
            color: [r, g, b, material.opacity],
            roughness: material.roughness,
            metallic: material.metallic,
            normal_scale: material.map(MapKind::Normal).map_or(0.0, |_| material.normal_scale),
            occlusion_strength: material.occlusion_strength,
            alpha_cutoff: if let Alpha::Mask(cutoff) = material.alpha { cutoff } else { 0.0 },
            is_blended: (material.alpha == Alpha::Blend).into(),
            is_two_sided: material.two_sided.into(),
            padding: 0,
            transforms: MAPS.map(rows),
        }
    }
}

/// The parts of one mesh, each with its material.
pub(crate) struct Model(Vec<(Geometry, wgpu::BindGroup)>);

impl Model {
    /// Records the draws of some instances, and returns the number of triangles.
    pub fn draw(&self, pass: &mut wgpu::RenderPass, instances: Range<u32>) -> usize {
        let draw = |(geometry, material): &(Geometry, wgpu::BindGroup)| {
            pass.set_bind_group(2, material, &[]);
            geometry.draw(pass, instances.clone())
        };
        self.0.iter().map(draw).sum()
    }
}

/// Uploads models, and each of their materials and textures once.
pub(crate) struct ModelUploader<'a> {
    gpu: &'a Gpu,
    layout: &'a wgpu::BindGroupLayout,
    materials: &'a [Material],
    /// Stands for each map that a material lacks.
    white: TextureMap,
    groups: HashMap<MaterialId, wgpu::BindGroup>,
    textures: HashMap<*const Texture, wgpu::TextureView>,
    samplers: HashMap<[Wrap; 2], wgpu::Sampler>,
}

impl<'a> ModelUploader<'a> {
    pub fn new(gpu: &'a Gpu, layout: &'a wgpu::BindGroupLayout, materials: &'a [Material]) -> Self {
        let white =
            TextureMap::new(Texture::new("", RgbaImage::from_pixel(1, 1, Rgba([u8::MAX; 4]))));
        let (groups, textures, samplers) = Default::default();
        Self { gpu, layout, materials, white, groups, textures, samplers }
    }

    /// `None` for a mesh that needs no model, or has a material that does not exist.
    pub fn upload(&mut self, mesh: &Mesh) -> Option<Model> {
        let materials =
            mesh.primitives.iter().map(|part| self.materials.get(part.material.0 as usize));
        let materials: Vec<&Material> = materials.collect::<Option<_>>()?;
        if materials.iter().all(|it| fits_a_layer(it)) {
            return None;
        }
        let mut parts = Vec::new();
        for (part, material) in mesh.primitives.iter().zip(materials) {
            let pack = |(index, vertex): (usize, &flaneur_asset::Vertex)| {
                let ([r, g, b], second) =
                    (vertex.tint, part.second_uvs.get(index).unwrap_or(&vertex.uv));
                ModelVertex {
                    position: vertex.position.to_array(),
                    normal: vertex.normal.extend(0.0).to_array().map(|it| (it * 127.0) as i8),
                    uvs: [vertex.uv.to_array(), second.to_array()],
                    tint: [r, g, b, u8::MAX],
                }
            };
            let vertices: Vec<_> = part.vertices.iter().enumerate().map(pack).collect();
            let group =
                self.groups.get(&part.material).cloned().unwrap_or_else(|| self.bind(material));
            self.groups.insert(part.material, group.clone());
            parts.push((Geometry::upload(self.gpu, &vertices, &part.triangles), group));
        }
        Some(Model(parts))
    }

    fn bind(&mut self, material: &Material) -> wgpu::BindGroup {
        let (gpu, maps) = (self.gpu, MAPS.map(|kind| material.map(kind).unwrap_or(&self.white)));
        let views = maps.map(|map| {
            self.textures
                .entry(Arc::as_ptr(&map.texture))
                .or_insert_with(|| texture(gpu, &map.texture))
                .clone()
        });
        let samplers = maps.map(|map| {
            self.samplers.entry(map.wrap).or_insert_with(|| sampler(gpu, map.wrap)).clone()
        });
        let uniform = upload(gpu, wgpu::BufferUsages::UNIFORM, &[MaterialUniform::of(material)]);
        let resources = std::iter::once(uniform.as_entire_binding())
            .chain(views.iter().map(BindingResource::TextureView))
            .chain(samplers.iter().map(BindingResource::Sampler));
        let entries: Vec<_> = (0..)
            .zip(resources)
            .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource })
            .collect();
        gpu.device().create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: self.layout,
            entries: &entries,
        })
    }
}

fn texture(gpu: &Gpu, source: &Texture) -> wgpu::TextureView {
    let (width, height) = source.pixels().dimensions();
    let [width, height] = [width, height].map(|it| it.clamp(1, MAX_SIDE));
    let mut texels = Vec::new();
    append_mipmaps(&mut texels, resize(source.pixels(), width, height, FilterType::Triangle));
    mipmapped(gpu, wgpu::Extent3d { width, height, depth_or_array_layers: 1 }, &texels)
        .create_view(&Default::default())
}

fn sampler(gpu: &Gpu, wrap: [Wrap; 2]) -> wgpu::Sampler {
    let [address_mode_u, address_mode_v] = wrap.map(|it| match it {
        Wrap::Repeat => wgpu::AddressMode::Repeat,
        Wrap::Mirror => wgpu::AddressMode::MirrorRepeat,
        Wrap::Clamp => wgpu::AddressMode::ClampToEdge,
    });
    gpu.device().create_sampler(&wgpu::SamplerDescriptor {
        address_mode_u,
        address_mode_v,
        mag_filter: wgpu::FilterMode::Linear,
        min_filter: wgpu::FilterMode::Linear,
        mipmap_filter: wgpu::MipmapFilterMode::Linear,
        ..Default::default()
    })
}
