//! The device's buffers for a number of slots, and the three passes over them.

use flaneur_gpu::{Gpu, GpuError};
use flaneur_nav::{PackedSurface, Quad};
use wgpu::{BufferBindingType, BufferUsages};

use super::Adapter;
use super::layout::{JOURNEY_QUADS, Patch};
use super::paged::{Element, Paged};

/// The crowd's WGSL, which is appended to the surface's.
const SHADERS: [&str; 3] =
    [include_str!("state.wgsl"), include_str!("kernel.wgsl"), include_str!("following.wgsl")];

/// The invocations in a work group.
const GROUP: usize = 64;
/// The most patches that are uploaded at a time.
const MOST_PATCHES: usize = 1 << 16;
/// The bindings before the paged arrays.
const UNPAGED: &str = "
@group(0) @binding(0) var<uniform> settings: Settings;
@group(0) @binding(1) var<storage, read_write> patches: array<vec4u>;
";

pub(super) struct Passes {
    gpu: Gpu,
    pub slots: usize,
    settings: wgpu::Buffer,
    patches: wgpu::Buffer,
    walkers: Paged,
    heads: Paged,
    bindings: wgpu::BindGroup,
    apply_patches: wgpu::ComputePipeline,
    bin: wgpu::ComputePipeline,
    walk: wgpu::ComputePipeline,
}

fn layout(gpu: &Gpu, bindings: usize) -> wgpu::BindGroupLayout {
    let entry = |binding| wgpu::BindGroupLayoutEntry {
        binding,
        visibility: wgpu::ShaderStages::COMPUTE,
        ty: wgpu::BindingType::Buffer {
            ty: match binding {
                0 => BufferBindingType::Uniform,
                _ => BufferBindingType::Storage { read_only: false },
            },
            has_dynamic_offset: false,
            min_binding_size: None,
        },
        count: None,
    };
    let entries: Vec<_> = (0..bindings as u32).map(entry).collect();
    gpu.device().create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
        label: None,
        entries: &entries,
    })
}

impl Passes {
    /// Creates the buffers and pipelines, with every slot empty. Fails if the device allows too few
    /// buffers.
    pub(super) fn new(
        adapter: &Adapter,
        mut surface: PackedSurface,
        slots: usize,
    ) -> Result<Self, GpuError> {
        let (gpu, device, page_bytes) = (&adapter.gpu, adapter.gpu.device(), adapter.page_bytes);
        let buckets = (2 * slots).next_power_of_two();
        let arrays = [
            ("ground", Element::Quad, surface.quads.len()),
            ("walkers", Element::Quad, 4 * slots),
            ("journeys", Element::Quad, JOURNEY_QUADS * slots),
            ("neighbour_states", Element::Quad, 3 * slots),
            ("heads", Element::Link, buckets),
        ];
        let arrays =
            arrays.map(|(name, element, count)| Paged::new(gpu, name, element, count, page_bytes));
        let patches = slots.min(MOST_PATCHES).min(page_bytes as usize / size_of::<Patch>());
        let patches = gpu.buffer(
            &vec![[0_u32; 4]; patches * (4 + JOURNEY_QUADS)],
            BufferUsages::STORAGE | BufferUsages::COPY_DST,
        );
        let settings = gpu.buffer(&[[0_u32; 4]], BufferUsages::UNIFORM | BufferUsages::COPY_DST);

        surface.declare("GROUP", GROUP);
        surface.declare("BUCKETS", buckets);
        let mut source = surface.shader + UNPAGED + &SHADERS.concat();
        let mut resources = vec![settings.as_entire_binding(), patches.as_entire_binding()];
        for array in &arrays {
            source += &array.shader(resources.len());
            resources.extend(array.pages.iter().map(wgpu::Buffer::as_entire_binding));
        }
        let (needed, most) =
            (resources.len() - 1, device.limits().max_storage_buffers_per_shader_stage);
        if needed > most as usize {
            return Err(GpuError::Failed(format!(
                "this city and crowd need {needed} buffers at once, and it allows {most}"
            )));
        }
        arrays[0].write(gpu, &surface.quads);

        let layout = layout(gpu, resources.len());
        let bindings = gpu.bind(&layout, &resources);
        let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &[Some(&layout)],
            ..Default::default()
        });
        let module = device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: Some("crowd"),
            source: wgpu::ShaderSource::Wgsl(source.into()),
        });
        let [apply_patches, bin, walk] = ["apply_patches", "bin", "walk"].map(|entry| {
            device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some(entry),
                layout: Some(&layout),
                module: &module,
                entry_point: Some(entry),
                compilation_options: Default::default(),
                cache: None,
            })
        });
        gpu.check()?;
        let [_, walkers, _, _, heads] = arrays;
        Ok(Self {
            gpu: gpu.clone(),
            slots,
            settings,
            patches,
            walkers,
            heads,
            bindings,
            apply_patches,
            bin,
            walk,
        })
    }

    /// Writes walkers and their journeys into their slots, which must be distinct.
    pub(super) fn apply_patches(&self, patches: &[Patch]) {
        for some in patches.chunks(self.patches.size() as usize / size_of::<Patch>()) {
            self.gpu.queue().write_buffer(
                &self.patches,
                0,
                bytemuck::cast_slice(some.as_flattened()),
            );
            let encoder = self.gpu.device().create_command_encoder(&Default::default());
            self.run(encoder, [0, some.len() as u32, 0, 0], &[&self.apply_patches], some.len());
        }
    }

    /// Steps the walkers in the first `slots`, and reads them back.
    pub(super) fn step(&self, slots: usize, side: f32) -> Result<Vec<Quad>, GpuError> {
        let mut encoder = self.gpu.device().create_command_encoder(&Default::default());
        self.heads.pages.iter().for_each(|page| encoder.clear_buffer(page, 0, None));
        self.run(encoder, [slots as u32, 0, side.to_bits(), 0], &[&self.bin, &self.walk], slots);
        self.walkers.read(&self.gpu, 4 * slots)
    }

    /// Fills a buffer, which is no larger than a page, from the first slots.
    pub(super) fn copy_walkers(&self, to: &wgpu::Buffer) {
        let mut encoder = self.gpu.device().create_command_encoder(&Default::default());
        encoder.copy_buffer_to_buffer(&self.walkers.pages[0], 0, to, 0, to.size());
        self.gpu.submit(encoder);
    }

    fn run(
        &self,
        mut encoder: wgpu::CommandEncoder,
        settings: Quad,
        pipelines: &[&wgpu::ComputePipeline],
        invocations: usize,
    ) {
        let groups = invocations.div_ceil(GROUP) as u32;
        let across =
            groups.clamp(1, self.gpu.device().limits().max_compute_workgroups_per_dimension);
        self.gpu.queue().write_buffer(&self.settings, 0, bytemuck::bytes_of(&settings));
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_bind_group(0, &self.bindings, &[]);
        for pipeline in pipelines {
            pass.set_pipeline(pipeline);
            pass.dispatch_workgroups(across, groups.div_ceil(across), 1);
        }
        drop(pass);
        self.gpu.submit(encoder);
    }
}
