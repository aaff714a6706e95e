//! The compute passes of `lod.wgsl`, and the buffers that they fill for drawing.

use bytemuck::{Pod, Zeroable};
use flaneur_gpu::Gpu;
use glam::{Vec3, Vec4};
use wgpu::BufferUsages;

use super::gpu_characters::GpuCharacters;

/// The number of threads in a workgroup.
pub(super) const GROUP: u32 = 64;
/// The most chunks into which the counting sort divides the people.
const CHUNKS: u32 = 1024;
/// The number of billboard buckets, and of billboard draws. They follow those of the meshes.
pub(super) const BILLBOARD_DRAWS: usize = 4;
/// The size of the arguments of an indexed indirect draw, in bytes.
pub(super) const DRAW_BYTES: u64 = 20;
/// The size of a `MeshInstance` in the shaders, in bytes.
pub(super) const INSTANCE_BYTES: u64 = 64;
/// The size of a `Card` in the shaders, in bytes.
const CARD_BYTES: u64 = 32;
/// The size of a `RigidTransform` in the shaders, in bytes.
const TRANSFORM_BYTES: u64 = 32;
/// The greatest size of the skinning transforms of all meshes in view, in bytes.
const MAX_JOINT_BYTES: u64 = 128 << 20;
/// The entry point of each pass, and the bindings that it uses.
const PASSES: [(&str, &[u32]); 6] = [
    ("classify", &[0, 1, 2, 3]),
    ("rank", &[0, 3, 4]),
    ("prefix_sum", &[0, 4]),
    ("write_draws", &[0, 4, 5]),
    ("scatter", &[0, 1, 2, 3, 4, 6, 7, 8]),
    ("pose", &[0, 1, 2, 5, 7, 9, 10, 11, 12]),
];

/// One person, as `Person` in `lod.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub(super) struct Entry {
    pub feet: Vec3,
    pub scale: f32,
    pub heading: f32,
    pub outfit: u32,
    pub phases: [u16; 2],
    pub instance: [u8; 4],
}

/// The uniforms of the passes, as `Crowd` in `common.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct Settings {
    pub sides: [Vec4; 4],
    pub eye: Vec3,
    pub focal_length: f32,
    pub toward_light: Vec3,
    pub people: u32,
    pub characters: u32,
    pub chunk: u32,
    pub lod_mode: u32,
    pub show_lod: u32,
    pub mesh_instances: u32,
    pub joints: u32,
    pub fine_px: f32,
    pub padding: u32,
}

/// The per-frame buffers for up to `capacity` people of one character set.
pub(super) struct CrowdBuffers {
    pub capacity: u32,
    instance_capacity: u32,
    pub settings: wgpu::Buffer,
    pub people: wgpu::Buffer,
    marks: wgpu::Buffer,
    counts: wgpu::Buffer,
    order: wgpu::Buffer,
    pub draws: wgpu::Buffer,
    pub cards: wgpu::Buffer,
    pub placed: wgpu::Buffer,
    pub mesh_instances: wgpu::Buffer,
    /// An index buffer with two triangles for each card.
    pub quads: wgpu::Buffer,
}

impl CrowdBuffers {
    /// The most people that the device's limits allow.
    pub fn limit(gpu: &Gpu) -> usize {
        let limits = gpu.device().limits();
        let bytes = limits.max_storage_buffer_binding_size.min(limits.max_buffer_size);
        (bytes / CARD_BYTES).min(u64::from(
            limits.max_compute_workgroups_per_dimension.min(u16::MAX.into()) * GROUP,
        )) as usize
    }

    pub fn new(gpu: &Gpu, gpu_characters: &GpuCharacters, people: usize) -> Self {
        let capacity = people.next_power_of_two().clamp(256, Self::limit(gpu)) as u64;
        let joint_bytes = u64::from(gpu_characters.max_joints) * TRANSFORM_BYTES;
        let mesh_instances = capacity.min(MAX_JOINT_BYTES / joint_bytes.max(INSTANCE_BYTES));
        let storage = |size: u64, usage: BufferUsages| {
            gpu.device().create_buffer(&wgpu::BufferDescriptor {
                label: Some("people"),
                size,
                usage: usage | BufferUsages::STORAGE | BufferUsages::COPY_DST,
                mapped_at_creation: false,
            })
        };
        let (plain, draws) = (
            BufferUsages::empty(),
            [&gpu_characters.draws[..], &[[0; 5]; BILLBOARD_DRAWS]].concat(),
        );
        let quads: Vec<_> =
            (0..capacity as u32).map(|card| [0, 2, 1, 1, 2, 3].map(|it| 4 * card + it)).collect();
        Self {
            capacity: capacity as u32,
            instance_capacity: mesh_instances as u32,
            settings: gpu
                .buffer(&[Settings::zeroed()], BufferUsages::UNIFORM | BufferUsages::COPY_DST),
            people: storage(capacity * size_of::<Entry>() as u64, plain),
            marks: storage(capacity * 4, plain),
            counts: storage(draws.len() as u64 * u64::from(CHUNKS + 2) * 4, plain),
            order: storage(capacity * 4, plain),
            draws: gpu.buffer(
                &draws,
                BufferUsages::STORAGE | BufferUsages::INDIRECT | BufferUsages::COPY_SRC,
            ),
            cards: storage(capacity * CARD_BYTES, plain),
            placed: storage(mesh_instances * joint_bytes, plain),
            mesh_instances: storage(mesh_instances * INSTANCE_BYTES, BufferUsages::VERTEX),
            quads: gpu.buffer(&quads, BufferUsages::INDEX),
        }
    }
}

pub(super) struct Sorter {
    passes: [wgpu::ComputePipeline; 6],
}

impl Sorter {
    pub fn new(gpu: &Gpu) -> Self {
        let source = format!(
            "const GROUP = {GROUP}u;\nconst CHUNKS = {CHUNKS}u;\n{}{}",
            super::shared_shader(),
            include_str!("../shaders/crowd/lod.wgsl")
        );
        let module = gpu.device().create_shader_module(wgpu::ShaderModuleDescriptor {
            label: None,
            source: wgpu::ShaderSource::Wgsl(source.into()),
        });
        let pass = |(entry, _)| {
            gpu.device().create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some(entry),
                layout: None,
                module: &module,
                entry_point: Some(entry),
                compilation_options: Default::default(),
                cache: None,
            })
        };
        Self { passes: PASSES.map(pass) }
    }

    /// Records the passes that cull and sort the first `count` people in the buffers.
    pub fn sort(
        &self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        (gpu_characters, buffers): (&GpuCharacters, &CrowdBuffers),
        count: u32,
        mut settings: Settings,
    ) {
        settings.chunk = count.div_ceil(CHUNKS).max(GROUP);
        (settings.people, settings.characters) = (count, gpu_characters.draws.len() as u32 / 2);
        (settings.mesh_instances, settings.joints) =
            (buffers.instance_capacity, gpu_characters.max_joints);
        gpu.queue().write_buffer(&buffers.settings, 0, bytemuck::bytes_of(&settings));
        encoder.clear_buffer(&buffers.counts, 0, None);

        let resources = [
            buffers.settings.as_entire_binding(),
            buffers.people.as_entire_binding(),
            gpu_characters.characters.as_entire_binding(),
            buffers.marks.as_entire_binding(),
            buffers.counts.as_entire_binding(),
            buffers.draws.as_entire_binding(),
            buffers.cards.as_entire_binding(),
            buffers.order.as_entire_binding(),
            wgpu::BindingResource::TextureView(&gpu_characters.palette),
            gpu_characters.joints.as_entire_binding(),
            gpu_characters.transforms.as_entire_binding(),
            buffers.placed.as_entire_binding(),
            buffers.mesh_instances.as_entire_binding(),
        ];
        let buckets = (gpu_characters.draws.len() + BILLBOARD_DRAWS) as u32;
        let threads = [
            count,
            count.div_ceil(settings.chunk),
            buckets,
            1,
            count,
            count.min(buffers.instance_capacity),
        ];
        let mut pass = encoder.begin_compute_pass(&Default::default());
        for ((pipeline, (_, bindings)), threads) in self.passes.iter().zip(PASSES).zip(threads) {
            let entry = |&binding: &u32| wgpu::BindGroupEntry {
                binding,
                resource: resources[binding as usize].clone(),
            };
            let group = gpu.device().create_bind_group(&wgpu::BindGroupDescriptor {
                label: None,
                layout: &pipeline.get_bind_group_layout(0),
                entries: &bindings.iter().map(entry).collect::<Vec<_>>(),
            });
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, &group, &[]);
            pass.dispatch_workgroups(threads.div_ceil(GROUP), 1, 1);
        }
    }
}
