//! The compute passes of `choose.wgsl`, and the buffers that they fill for drawing.

use bytemuck::{Pod, Zeroable};
use flaneur_gpu::Gpu;
use glam::{Vec3, Vec4};
use wgpu::BufferUsages;

use super::wardrobe::Wardrobe;

/// Threads in a workgroup, and the most runs that people are counted in.
pub(super) const GROUP: u32 = 64;
const RUNS: u32 = 1024;
/// The buckets after the meshes', and the draws after theirs.
pub(super) const FLAT_DRAWS: usize = 4;
pub(super) const DRAW_BYTES: u64 = 20;
pub(super) const PUPPET_BYTES: u64 = 64;
const CARD_BYTES: u64 = 32;
const TURN_BYTES: u64 = 32;
/// The joints of all meshes in view take no more than this.
const MOST_JOINT_BYTES: u64 = 128 << 20;
/// Each pass, and the bindings that it uses.
const PASSES: [(&str, &[u32]); 6] = [
    ("classify", &[0, 1, 2, 3]),
    ("rank", &[0, 3, 4]),
    ("add_up", &[0, 4]),
    ("address", &[0, 4, 5]),
    ("deal", &[0, 1, 2, 3, 4, 6, 7, 8]),
    ("pose", &[0, 1, 2, 5, 7, 9, 10, 11, 12]),
];

/// `Person` of `choose.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub(super) struct Entry {
    pub feet: Vec3,
    pub scale: f32,
    pub heading: f32,
    pub outfit: u32,
    pub phases: [u16; 2],
    pub role: [u8; 4],
}

/// `Crowd` of `records.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct Settings {
    pub sides: [Vec4; 4],
    pub eye: Vec3,
    pub focal_length: f32,
    pub toward_light: Vec3,
    pub people: u32,
    pub characters: u32,
    pub run: u32,
    pub forms: u32,
    pub marks_forms: u32,
    pub puppets: u32,
    pub joints: u32,
    pub fine_px: f32,
    pub padding: u32,
}

/// Buffers for up to some number of people of one cast.
pub(super) struct Room {
    pub capacity: u32,
    puppet_capacity: u32,
    pub settings: wgpu::Buffer,
    pub people: wgpu::Buffer,
    marks: wgpu::Buffer,
    counts: wgpu::Buffer,
    order: wgpu::Buffer,
    pub draws: wgpu::Buffer,
    pub cards: wgpu::Buffer,
    pub placed: wgpu::Buffer,
    pub puppets: wgpu::Buffer,
    /// Two triangles for each card.
    pub quads: wgpu::Buffer,
}

impl Room {
    /// The most people that a device can sort.
    pub fn limit(gpu: &Gpu) -> usize {
        let limits = gpu.device().limits();
        let bytes = limits.max_storage_buffer_binding_size.min(limits.max_buffer_size);
        (bytes / CARD_BYTES).min(u64::from(
            limits.max_compute_workgroups_per_dimension.min(u16::MAX.into()) * GROUP,
        )) as usize
    }

    pub fn new(gpu: &Gpu, wardrobe: &Wardrobe, people: usize) -> Self {
        let capacity = people.next_power_of_two().clamp(256, Self::limit(gpu)) as u64;
        let joint_bytes = u64::from(wardrobe.most_joints) * TURN_BYTES;
        let puppets = capacity.min(MOST_JOINT_BYTES / joint_bytes.max(PUPPET_BYTES));
        let storage = |size: u64, usage: BufferUsages| {
            gpu.device().create_buffer(&wgpu::BufferDescriptor {
                label: Some("people"),
                size,
                usage: usage | BufferUsages::STORAGE | BufferUsages::COPY_DST,
                mapped_at_creation: false,
            })
        };
        let (plain, draws) =
            (BufferUsages::empty(), [&wardrobe.draws[..], &[[0; 5]; FLAT_DRAWS]].concat());
        let quads: Vec<_> =
            (0..capacity as u32).map(|card| [0, 2, 1, 1, 2, 3].map(|it| 4 * card + it)).collect();
        Self {
            capacity: capacity as u32,
            puppet_capacity: puppets as u32,
            settings: gpu
                .buffer(&[Settings::zeroed()], BufferUsages::UNIFORM | BufferUsages::COPY_DST),
            people: storage(capacity * size_of::<Entry>() as u64, plain),
            marks: storage(capacity * 4, plain),
            counts: storage(draws.len() as u64 * u64::from(RUNS + 2) * 4, plain),
            order: storage(capacity * 4, plain),
            draws: gpu.buffer(
                &draws,
                BufferUsages::STORAGE | BufferUsages::INDIRECT | BufferUsages::COPY_SRC,
            ),
            cards: storage(capacity * CARD_BYTES, plain),
            placed: storage(puppets * joint_bytes, plain),
            puppets: storage(puppets * PUPPET_BYTES, BufferUsages::VERTEX),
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
            "const GROUP = {GROUP}u;\nconst RUNS = {RUNS}u;\n{}{}",
            super::shared_shader(),
            include_str!("../shaders/crowd/choose.wgsl")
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

    /// Records the passes that sort the first `count` of the room's people.
    pub fn sort(
        &self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        (wardrobe, room): (&Wardrobe, &Room),
        count: u32,
        mut settings: Settings,
    ) {
        settings.run = count.div_ceil(RUNS).max(GROUP);
        (settings.people, settings.characters) = (count, wardrobe.draws.len() as u32 / 2);
        (settings.puppets, settings.joints) = (room.puppet_capacity, wardrobe.most_joints);
        gpu.queue().write_buffer(&room.settings, 0, bytemuck::bytes_of(&settings));
        encoder.clear_buffer(&room.counts, 0, None);

        let resources = [
            room.settings.as_entire_binding(),
            room.people.as_entire_binding(),
            wardrobe.characters.as_entire_binding(),
            room.marks.as_entire_binding(),
            room.counts.as_entire_binding(),
            room.draws.as_entire_binding(),
            room.cards.as_entire_binding(),
            room.order.as_entire_binding(),
            wgpu::BindingResource::TextureView(&wardrobe.palette),
            wardrobe.joints.as_entire_binding(),
            wardrobe.turns.as_entire_binding(),
            room.placed.as_entire_binding(),
            room.puppets.as_entire_binding(),
        ];
        let buckets = (wardrobe.draws.len() + FLAT_DRAWS) as u32;
        let threads = [
            count,
            count.div_ceil(settings.run),
            buckets,
            1,
            count,
            count.min(room.puppet_capacity),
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
