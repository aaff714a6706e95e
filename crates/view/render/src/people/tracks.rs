//! People who are drawn from a buffer that is already on the device, by the passes of `tracks.wgsl`.

use flaneur_character::{Cast, Kind};
use flaneur_gpu::Gpu;
use glam::{DVec2, DVec3};
use wgpu::BufferUsages;

use super::easing::{Easing, LONGEST_STEP};
use super::sorter::{GROUP, Room};

const UNITS_A_METRE: f64 = 10_000.0;
const WALKER_BYTES: u64 = 64;
const TRACK_BYTES: u64 = 40;

/// The heading and gait of everyone in a buffer of walkers, at one moment. Clones share them.
#[derive(Clone, Debug)]
pub struct Tracks {
    gpu: Gpu,
    /// `follow` and `enter`.
    passes: [wgpu::ComputePipeline; 2],
    tracks: wgpu::Buffer,
    footings: wgpu::Buffer,
}

/// A moment between two [`Tracks`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Tracked {
    moments: [Tracks; 2],
    share: f32,
    /// The id of somebody who is left out.
    pub hidden: Option<u64>,
}

impl Tracks {
    /// Nobody yet.
    pub fn new(gpu: &Gpu) -> Self {
        let source = format!(
            "const GROUP = {GROUP}u;\nconst UNITS_A_METRE = {UNITS_A_METRE:?};\n\
             const LONGEST_STEP = {LONGEST_STEP:?};\n{}{}",
            Cast::shader(),
            include_str!("../shaders/crowd/tracks.wgsl")
        );
        let module = gpu.device().create_shader_module(wgpu::ShaderModuleDescriptor {
            label: Some("tracks"),
            source: wgpu::ShaderSource::Wgsl(source.into()),
        });
        let passes = ["follow", "enter"].map(|entry| {
            gpu.device().create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some(entry),
                layout: None,
                module: &module,
                entry_point: Some(entry),
                compilation_options: Default::default(),
                cache: None,
            })
        });
        let [tracks, footings] = [(); 2].map(|()| zeros(gpu, TRACK_BYTES));
        Self { gpu: gpu.clone(), passes, tracks, footings }
    }

    /// The next moment; `None` if there are more walkers than the device can draw.
    ///
    /// `walkers` is a storage buffer with a slot of 16 words for each. Somebody keeps their slot from
    /// one moment to the next. These words are read:
    ///
    /// | Words | Type | Meaning |
    /// |---|---|---|
    /// | 0, 1 | `i32` | East and north of `origin`, in tenths of a millimetre |
    /// | 3 | `f32` | Height, in metres |
    /// | 4, 5 | `f32` | Velocity |
    /// | 6, 7 | `f32` | The unit vector that they face along |
    /// | 12 | `u32` | Id; zero in an empty slot |
    /// | 15 | `u32` | Bit 20 is set while they sit |
    pub fn follow(&self, walkers: &wgpu::Buffer, origin: DVec2, easing: Easing) -> Option<Self> {
        let (gpu, slots) = (&self.gpu, walkers.size() / WALKER_BYTES);
        if !(1..=Room::limit(gpu) as u64).contains(&slots) {
            return None;
        }
        let next = Self { tracks: zeros(gpu, slots * TRACK_BYTES), ..self.clone() };
        let [x, y] = units(origin);
        let [seconds, taken_up, sitting] =
            [easing.seconds, easing.taken_up, easing.sitting].map(f32::to_bits);
        let settings = [x, y, slots as u32, seconds, taken_up, sitting];
        let settings = gpu.buffer(&settings, BufferUsages::UNIFORM);
        let mut encoder = gpu.device().create_command_encoder(&Default::default());
        self.run(&mut encoder, 0, &[&self.tracks, &settings, walkers, &next.tracks], slots as u32);
        gpu.submit(encoder);
        Some(next)
    }

    /// Says for each slot what walkers do not know: the height of the floor that is drawn under them,
    /// and their kind. A moment needs this before it is drawn.
    pub fn stand(&mut self, people: impl IntoIterator<Item = (u32, f64, Kind)>) {
        let mut footings = vec![[0; 2]; self.slots()];
        for (slot, height, kind) in people {
            if let Some(footing) = footings.get_mut(slot as usize) {
                *footing = [(height as f32).to_bits(), kind as u32];
            }
        }
        self.footings = self.gpu.buffer(&footings, BufferUsages::STORAGE);
    }

    /// The moment that is a share of the way from this one to a later one.
    pub fn toward(&self, later: &Self, share: f64) -> Tracked {
        Tracked { moments: [self.clone(), later.clone()], share: share as f32, hidden: None }
    }

    /// The device that has them.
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

impl Tracked {
    pub(super) fn slots(&self) -> usize {
        self.moments[1].slots()
    }

    /// Records the pass that fills some of the sorter's entries, relative to `origin`.
    pub(super) fn enter(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        (room, entries): (&Room, std::ops::Range<usize>),
        (cast, time): (&Cast, f64),
        origin: DVec3,
    ) {
        let [earlier, later] = &self.moments;
        let ([x, y], slots) = (units(origin.truncate()), entries.len() as u32);
        let [altitude, share] = [origin.z as f32, self.share].map(f32::to_bits);
        let hidden = self.hidden.and_then(|id| u32::try_from(id).ok()).unwrap_or(0);
        let settings = [x, y, slots, entries.start as u32, altitude, share, hidden, 0];
        let buffers = [
            &earlier.tracks,
            &later.gpu.buffer(&settings, BufferUsages::UNIFORM),
            &later.tracks,
            &earlier.footings,
            &later.footings,
            &later.gpu.buffer(&cast.table(time), BufferUsages::STORAGE),
            &room.people,
        ];
        later.run(encoder, 1, &buffers, slots);
    }
}

/// A place as `Track` has it.
fn units(place: DVec2) -> [u32; 2] {
    place.to_array().map(|metres| (metres * UNITS_A_METRE).round() as i64 as u32)
}

fn zeros(gpu: &Gpu, size: u64) -> wgpu::Buffer {
    gpu.device().create_buffer(&wgpu::BufferDescriptor {
        label: Some("tracks"),
        size,
        usage: BufferUsages::STORAGE,
        mapped_at_creation: false,
    })
}
