//! Draws people from a simulation's buffer on the GPU, without reading it back. The passes are in
//! `snapshot.wgsl`.

use flaneur_character::{CharacterSet, Kind};
use flaneur_gpu::Gpu;
use glam::{DVec2, DVec3};
use wgpu::BufferUsages;

use super::smoothing::{MAX_STEP_FACTOR, Smoothing};
use super::sorter::{CrowdBuffers, GROUP};

/// The resolution of the fixed-point positions.
const UNITS_PER_METRE: f64 = 10_000.0;
/// The size of one slot of the simulation's buffer, in bytes.
const WALKER_BYTES: u64 = 64;
/// The size of a `Track` in the shader, in bytes.
const TRACK_BYTES: u64 = 40;

/// The position, smoothed heading and gait of every walker at one moment, stored on the GPU. Clones
/// share the buffers.
#[derive(Clone, Debug)]
pub struct GpuSnapshot {
    gpu: Gpu,
    /// The pipelines of `advance` and `write_entries`.
    passes: [wgpu::ComputePipeline; 2],
    tracks: wgpu::Buffer,
    grounds: wgpu::Buffer,
}

/// People on the GPU, interpolated between two [`GpuSnapshot`]s.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct GpuPeople {
    moments: [GpuSnapshot; 2],
    fraction: f32,
    /// The id of a person who is not drawn, such as the one whose eyes the camera uses.
    pub hidden: Option<u64>,
}

impl GpuSnapshot {
    /// Creates an empty snapshot.
    pub fn new(gpu: &Gpu) -> Self {
        let source = format!(
            "const GROUP = {GROUP}u;\nconst UNITS_PER_METRE = {UNITS_PER_METRE:?};\n\
             const MAX_STEP_FACTOR = {MAX_STEP_FACTOR:?};\n{}{}",
            CharacterSet::shader(),
            include_str!("../shaders/crowd/snapshot.wgsl")
        );
        let module = gpu.device().create_shader_module(wgpu::ShaderModuleDescriptor {
            label: Some("tracks"),
            source: wgpu::ShaderSource::Wgsl(source.into()),
        });
        let passes = ["advance", "write_entries"].map(|entry| {
            gpu.device().create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some(entry),
                layout: None,
                module: &module,
                entry_point: Some(entry),
                compilation_options: Default::default(),
                cache: None,
            })
        });
        let [tracks, grounds] = [(); 2].map(|()| zeros(gpu, TRACK_BYTES));
        Self { gpu: gpu.clone(), passes, tracks, grounds }
    }

    /// Returns the next snapshot, or `None` if there are more walkers than the device can draw.
    ///
    /// `walkers` is a storage buffer with a slot of 16 words for each walker. A walker must keep
    /// the same slot from one snapshot to the next. These words are read:
    ///
    /// | Words | Type | Meaning |
    /// |---|---|---|
    /// | 0, 1 | `i32` | Position east and north of `origin`, in tenths of a millimetre |
    /// | 3 | `f32` | Height, in metres |
    /// | 4, 5 | `f32` | Velocity, in m/s |
    /// | 6, 7 | `f32` | Heading, as a unit vector |
    /// | 12 | `u32` | Id, or zero in an empty slot |
    /// | 15 | `u32` | Flags: bit 20 is set while the walker is seated |
    pub fn advance(
        &self,
        walkers: &wgpu::Buffer,
        origin: DVec2,
        smoothing: Smoothing,
    ) -> Option<Self> {
        let (gpu, slots) = (&self.gpu, walkers.size() / WALKER_BYTES);
        if !(1..=CrowdBuffers::limit(gpu) as u64).contains(&slots) {
            return None;
        }
        let next = Self { tracks: zeros(gpu, slots * TRACK_BYTES), ..self.clone() };
        let [x, y] = fixed_point(origin);
        let [seconds, blend_factor, sitting] =
            [smoothing.seconds, smoothing.blend_factor, smoothing.sitting].map(f32::to_bits);
        let settings = [x, y, slots as u32, seconds, blend_factor, sitting];
        let settings = gpu.buffer(&settings, BufferUsages::UNIFORM);
        let mut encoder = gpu.device().create_command_encoder(&Default::default());
        self.run(&mut encoder, 0, &[&self.tracks, &settings, walkers, &next.tracks], slots as u32);
        gpu.submit(encoder);
        Some(next)
    }

    /// Supplies what the simulation's buffer lacks. Each item is a slot, the height of the drawn
    /// floor under that walker, and the walker's kind. Call it before the snapshot is drawn.
    pub fn set_ground(&mut self, people: impl IntoIterator<Item = (u32, f64, Kind)>) {
        let mut grounds = vec![[0; 2]; self.slots()];
        for (slot, height, kind) in people {
            if let Some(ground) = grounds.get_mut(slot as usize) {
                *ground = [(height as f32).to_bits(), kind as u32];
            }
        }
        self.grounds = self.gpu.buffer(&grounds, BufferUsages::STORAGE);
    }

    /// Interpolates between this snapshot (at 0) and a later one (at 1).
    pub fn interpolate(&self, later: &Self, fraction: f64) -> GpuPeople {
        GpuPeople {
            moments: [self.clone(), later.clone()],
            fraction: fraction as f32,
            hidden: None,
        }
    }

    /// The GPU that holds the snapshot.
    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    fn slots(&self) -> usize {
        (self.tracks.size() / TRACK_BYTES) as usize
    }

    fn run(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        pass: usize,
        buffers: &[&wgpu::Buffer],
        threads: u32,
    ) {
        let pipeline = &self.passes[pass];
        let resources: Vec<_> = buffers.iter().map(|it| it.as_entire_binding()).collect();
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &self.gpu.bind(&pipeline.get_bind_group_layout(0), &resources), &[]);
        pass.dispatch_workgroups(threads.div_ceil(GROUP), 1, 1);
    }
}

impl GpuPeople {
    pub(super) fn slots(&self) -> usize {
        self.moments[1].slots()
    }

    /// Records the pass that writes these people into a range of the sorter's entries, relative to
    /// `origin`.
    pub(super) fn write_entries(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        (buffers, entries): (&CrowdBuffers, std::ops::Range<usize>),
        (character_set, time): (&CharacterSet, f64),
        origin: DVec3,
    ) {
        let [earlier, later] = &self.moments;
        let ([x, y], slots) = (fixed_point(origin.truncate()), entries.len() as u32);
        let [altitude, fraction] = [origin.z as f32, self.fraction].map(f32::to_bits);
        let hidden = self.hidden.and_then(|id| u32::try_from(id).ok()).unwrap_or(0);
        let settings = [x, y, slots, entries.start as u32, altitude, fraction, hidden, 0];
        let buffers = [
            &earlier.tracks,
            &later.gpu.buffer(&settings, BufferUsages::UNIFORM),
            &later.tracks,
            &earlier.grounds,
            &later.grounds,
            &later.gpu.buffer(&character_set.table(time), BufferUsages::STORAGE),
            &buffers.people,
        ];
        later.run(encoder, 1, &buffers, slots);
    }
}

/// Converts a position to the fixed-point form of `Track`.
fn fixed_point(position: DVec2) -> [u32; 2] {
    position.to_array().map(|metres| (metres * UNITS_PER_METRE).round() as i64 as u32)
}

fn zeros(gpu: &Gpu, size: u64) -> wgpu::Buffer {
    gpu.device().create_buffer(&wgpu::BufferDescriptor {
        label: Some("tracks"),
        size,
        usage: BufferUsages::STORAGE,
        mapped_at_creation: false,
    })
}
