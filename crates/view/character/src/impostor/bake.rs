//! Renders the impostor cells on the GPU.

use flaneur_gpu::Gpu;
use glam::{Vec2, Vec3, Vec4};
use wgpu::{BufferUsages, TextureFormat, TextureUsages, VertexAttribute, VertexFormat};

use super::views::{BakeFrame, plan};
use super::{Impostors, PAINT_SHADER, mips};
use crate::{Character, Error, Vertex, upload_textures};

/// The number of frames in one submission: few enough that a window on the same device keeps
/// drawing.
const BATCH: usize = 4;
/// The atlas's format: one packed texel per pixel.
const ATLAS_FORMAT: TextureFormat = TextureFormat::R32Uint;
/// The format of the depth buffer.
const DEPTH_FORMAT: TextureFormat = TextureFormat::Depth32Float;

impl Vertex {
    /// The vertex attributes, from shader location 0: position; normal; texture and fabric
    /// coordinates; colour and dye; particle, texture and sidedness; weights; joints.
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
    /// Bakes the character's impostors. `progress` receives the number of frames done and the
    /// total. Fails if the clips are too long for an atlas, or if the GPU fails.
    pub fn bake(&mut self, gpu: &Gpu, progress: &dyn Fn(usize, usize)) -> Result<(), Error> {
        let (mut impostors, bake_frames, height) = plan(self)?;
        let baker = Baker::new(gpu, self, height);
        for (number, batch) in bake_frames.chunks(BATCH).enumerate() {
            baker.draw(&impostors, batch);
            gpu.finish()?;
            progress(number * BATCH + batch.len(), bake_frames.len());
        }
        let texels = gpu.read_texture(baker.atlas.texture())?;
        impostors.levels = mips::levels(bytemuck::pod_collect_to_vec(&texels));
        self.impostors = Some(impostors);
        Ok(())
    }
}

struct Baker<'a> {
    gpu: &'a Gpu,
    pipeline: wgpu::RenderPipeline,
    textures: wgpu::BindGroup,
    faces: wgpu::Buffer,
    atlas: wgpu::TextureView,
    depth: wgpu::TextureView,
}

impl<'a> Baker<'a> {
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
            faces: gpu.buffer(&character.coarsest_mesh().faces(), BufferUsages::INDEX),
            atlas: target(ATLAS_FORMAT),
            depth: target(DEPTH_FORMAT),
            pipeline,
            gpu,
        }
    }

    /// Draws a batch of frames. No clear is needed: a new texture holds zeros, which are empty
    /// texels at the farthest depth.
    fn draw(&self, impostors: &Impostors, bake_frames: &[BakeFrame]) {
        let mut encoder = self.gpu.device().create_command_encoder(&Default::default());
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &self.atlas,
                depth_slice: None,
                resolve_target: None,
                ops: load_and_store(),
            })],
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &self.depth,
                depth_ops: Some(load_and_store()),
                stencil_ops: None,
            }),
            ..Default::default()
        });
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.textures, &[]);
        pass.set_index_buffer(self.faces.slice(..), wgpu::IndexFormat::Uint32);
        for bake_frame in bake_frames {
            let projections: Vec<_> = bake_frame
                .cells
                .iter()
                .map(|&it| self.projection(impostors, bake_frame.impostor_clip, it))
                .collect();
            pass.set_vertex_buffer(
                0,
                self.gpu.buffer(&bake_frame.vertices, BufferUsages::VERTEX).slice(..),
            );
            pass.set_vertex_buffer(
                1,
                self.gpu.buffer(&projections, BufferUsages::VERTEX).slice(..),
            );
            pass.draw_indexed(0..self.faces.size() as u32 / 4, 0, 0..projections.len() as u32);
        }
        drop(pass);
        self.gpu.submit(encoder);
    }

    /// Returns the projection of one cell, as `Projection` in `bake.wgsl`.
    fn projection(&self, impostors: &Impostors, impostor_clip: usize, index: usize) -> [Vec4; 3] {
        /// The depth range of the projection, in texels. It exceeds the depth of any figure.
        const DEPTH: f32 = 1024.0;
        let cell = impostors.clips[impostor_clip].cells[index];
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

fn load_and_store<T>() -> wgpu::Operations<T> {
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
    let projections = wgpu::VertexBufferLayout {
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
            buffers: &[Some(corners), Some(projections)],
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
