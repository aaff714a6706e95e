//! Draws the cells on the graphics device.

use flaneur_gpu::Gpu;
use glam::{Vec2, Vec3, Vec4};
use wgpu::{BufferUsages, TextureFormat, TextureUsages, VertexAttribute, VertexFormat};

use super::views::{Sitting, plan};
use super::{Impostors, PAINT_SHADER, mips};
use crate::{Character, Error, Vertex, upload_textures};

/// Frames in one submission: few enough that a window on the same device goes on drawing.
const BATCH: usize = 4;
const ATLAS_FORMAT: TextureFormat = TextureFormat::R32Uint;
const DEPTH_FORMAT: TextureFormat = TextureFormat::Depth32Float;

impl Vertex {
    /// Position, normal, texture and fabric coordinates, colour and dye, particle and texture and
    /// sides, weights, joints: at shader locations from 0.
    pub const ATTRIBUTES: [VertexAttribute; 7] = {
        const fn at(shader_location: u32, offset: usize, format: VertexFormat) -> VertexAttribute {
            VertexAttribute { format, offset: offset as u64, shader_location }
        }
        [
            at(0, std::mem::offset_of!(Self, position), VertexFormat::Float32x3),
            at(1, std::mem::offset_of!(Self, normal), VertexFormat::Float32x3),
            at(2, std::mem::offset_of!(Self, uv), VertexFormat::Float32x4),
            at(3, std::mem::offset_of!(Self, color), VertexFormat::Uint8x4),
            at(4, std::mem::offset_of!(Self, particle), VertexFormat::Uint8x4),
            at(5, std::mem::offset_of!(Self, weights), VertexFormat::Float32x4),
            at(6, std::mem::offset_of!(Self, joints), VertexFormat::Uint8x4),
        ]
    };
}

impl Character {
    /// Draws its impostors. `progress` is told the frames that are done and their number.
    pub fn bake(&mut self, gpu: &Gpu, progress: &dyn Fn(usize, usize)) -> Result<(), Error> {
        let (mut impostors, sittings, height) = plan(self)?;
        let studio = Studio::new(gpu, self, height);
        for (number, batch) in sittings.chunks(BATCH).enumerate() {
            studio.draw(&impostors, batch);
            gpu.finish()?;
            progress(number * BATCH + batch.len(), sittings.len());
        }
        let texels = gpu.read_texture(studio.atlas.texture())?;
        impostors.levels = mips::levels(bytemuck::pod_collect_to_vec(&texels));
        self.impostors = Some(impostors);
        Ok(())
    }
}

struct Studio<'a> {
    gpu: &'a Gpu,
    pipeline: wgpu::RenderPipeline,
    textures: wgpu::BindGroup,
    faces: wgpu::Buffer,
    atlas: wgpu::TextureView,
    depth: wgpu::TextureView,
}

impl<'a> Studio<'a> {
    fn new(gpu: &'a Gpu, character: &Character, height: u32) -> Self {
        let pipeline = pipeline(gpu.device());
        let (textures, sampler) = upload_textures(gpu, character.textures.iter());
        let resources = [
            wgpu::BindingResource::TextureView(&textures),
            wgpu::BindingResource::Sampler(&sampler),
        ];
        let target = |format| {
            let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC;
            let texture = gpu.texture([Impostors::ATLAS_WIDTH, height, 1], 1, format, usage);
            texture.create_view(&Default::default())
        };
        Self {
            textures: gpu.bind(&pipeline.get_bind_group_layout(0), &resources),
            faces: gpu.buffer(&character.lightest().faces(), BufferUsages::INDEX),
            atlas: target(ATLAS_FORMAT),
            depth: target(DEPTH_FORMAT),
            pipeline,
            gpu,
        }
    }

    /// New textures hold zeros, which are empty texels at the farthest depth.
    fn draw(&self, impostors: &Impostors, sittings: &[Sitting]) {
        let mut encoder = self.gpu.device().create_command_encoder(&Default::default());
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &self.atlas,
                depth_slice: None,
                resolve_target: None,
                ops: kept(),
            })],
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &self.depth,
                depth_ops: Some(kept()),
                stencil_ops: None,
            }),
            ..Default::default()
        });
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.textures, &[]);
        pass.set_index_buffer(self.faces.slice(..), wgpu::IndexFormat::Uint32);
        for sitting in sittings {
            let shots: Vec<_> =
                sitting.cells.iter().map(|&it| self.shot(impostors, sitting.reel, it)).collect();
            pass.set_vertex_buffer(
                0,
                self.gpu.buffer(&sitting.vertices, BufferUsages::VERTEX).slice(..),
            );
            pass.set_vertex_buffer(1, self.gpu.buffer(&shots, BufferUsages::VERTEX).slice(..));
            pass.draw_indexed(0..self.faces.size() as u32 / 4, 0, 0..shots.len() as u32);
        }
        drop(pass);
        self.gpu.submit(encoder);
    }

    /// `Shot` of `bake.wgsl`.
    fn shot(&self, impostors: &Impostors, reel: usize, index: usize) -> [Vec4; 3] {
        /// More than any figure is deep, in texels.
        const DEPTH: f32 = 1024.0;
        let cell = impostors.reels[reel].cells[index];
        let [right, up, toward] = impostors.axes(index as u32 % impostors.cells_per_frame());
        let atlas =
            Vec2::new(self.atlas.texture().width() as f32, self.atlas.texture().height() as f32);
        let [x, y] = cell.corner.map(f32::from);
        let centre =
            Vec2::new(x - f32::from(cell.offset[0]), y + f32::from(cell.offset[1])) / atlas;
        let row = |axis: Vec3, texels: f32, at_centre: f32| {
            let axis = axis / (impostors.texel * texels);
            axis.extend(at_centre - axis.z * impostors.centre)
        };
        [
            row(right, atlas.x / 2.0, centre.x * 2.0 - 1.0),
            row(up, atlas.y / 2.0, 1.0 - centre.y * 2.0),
            row(toward, DEPTH, 0.5),
        ]
    }
}

fn kept<T>() -> wgpu::Operations<T> {
    wgpu::Operations { load: wgpu::LoadOp::Load, store: wgpu::StoreOp::Store }
}

fn pipeline(device: &wgpu::Device) -> wgpu::RenderPipeline {
    let module = device.create_shader_module(wgpu::ShaderModuleDescriptor {
        label: None,
        source: wgpu::ShaderSource::Wgsl([PAINT_SHADER, include_str!("bake.wgsl")].concat().into()),
    });
    let corners = wgpu::VertexBufferLayout {
        array_stride: size_of::<Vertex>() as u64,
        step_mode: wgpu::VertexStepMode::Vertex,
        attributes: &Vertex::ATTRIBUTES[..5],
    };
    let shots = wgpu::VertexBufferLayout {
        array_stride: size_of::<[Vec4; 3]>() as u64,
        step_mode: wgpu::VertexStepMode::Instance,
        attributes: &wgpu::vertex_attr_array![5 => Float32x4, 6 => Float32x4, 7 => Float32x4],
    };
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some("impostors"),
        layout: None,
        vertex: wgpu::VertexState {
            module: &module,
            entry_point: None,
            compilation_options: Default::default(),
            buffers: &[Some(corners), Some(shots)],
        },
        fragment: Some(wgpu::FragmentState {
            module: &module,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &[Some(ATLAS_FORMAT.into())],
        }),
        primitive: wgpu::PrimitiveState { cull_mode: Some(wgpu::Face::Back), ..Default::default() },
        depth_stencil: Some(wgpu::DepthStencilState {
            format: DEPTH_FORMAT,
            depth_write_enabled: Some(true),
            depth_compare: Some(wgpu::CompareFunction::Greater),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    })
}
