//! The GPU rasteriser.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use flaneur_gpu::{Gpu, GpuError};
use wgpu::BufferUsages as Usage;
use wgpu::util::{BufferInitDescriptor, DeviceExt};

use super::Window;
use super::facet::{Facet, MAX_FACET_CELLS, SUBCELLS, face};
use super::fragments::{Fragments, Head, Overflow};
use crate::Error;
use crate::tile::{TILE, TILE_CELLS};

/// The side of the square of tiles that one render pass draws, in tiles.
pub(super) const WINDOW: i32 = 8;
/// The guard band round the window, in pixels. It is not drawn, but it contains any facet that
/// reaches into the window, so nothing is clipped.
const MARGIN: i32 = 2 * MAX_FACET_CELLS;
/// The side of the render target, in pixels. It is a power of two, so that a snapped corner is
/// exact in clip space, and is within every device's limit.
const TARGET: i32 = WINDOW * TILE + 2 * MARGIN;
/// The size of one tile's heads, in bytes.
const TILE_BYTES: usize = TILE_CELLS * size_of::<Head>();
/// The format of the unused render target.
const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::R8Unorm;
/// The size of the counter at the start of the overflow buffer, in bytes.
const COUNT_BYTES: u64 = size_of::<u32>() as u64;
/// The initial capacity of the overflow buffer, in fragments.
const INITIAL_OVERFLOW: u64 = 1 << 18;

pub(super) struct Rasteriser {
    gpu: Gpu,
    layout: wgpu::BindGroupLayout,
    surfaces: wgpu::RenderPipeline,
    walls: wgpu::RenderPipeline,
    /// Never written, but a render pass must have a target.
    target: wgpu::TextureView,
    /// The head buffer and the overflow buffer. One pass at a time uses them.
    buffers: Mutex<[wgpu::Buffer; 2]>,
}

impl From<GpuError> for Error {
    fn from(error: GpuError) -> Self {
        Self::Device(error.to_string())
    }
}

impl Rasteriser {
    pub fn new(gpu: &Gpu) -> Self {
        let device = gpu.device();
        let constants = [
            ("SUBCELLS", SUBCELLS),
            ("TILE", TILE),
            ("WINDOW", WINDOW),
            ("MARGIN", MARGIN),
            ("TARGET", TARGET),
            ("FACE_BITS", face::BITS),
        ];
        let source = constants.map(|(name, value)| format!("const {name} = {value}i;\n")).concat();
        let module = device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: Some("bake"),
            source: wgpu::ShaderSource::Wgsl((source + include_str!("bake.wgsl")).into()),
        });
        let layout = bind_group_layout(device);
        let whole_layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &[Some(&layout)],
            ..Default::default()
        });
        let unwritten =
            wgpu::ColorTargetState { write_mask: wgpu::ColorWrites::empty(), ..FORMAT.into() };
        let pipeline = |vertex, fragment| {
            device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some(fragment),
                layout: Some(&whole_layout),
                vertex: wgpu::VertexState {
                    module: &module,
                    entry_point: Some(vertex),
                    compilation_options: Default::default(),
                    buffers: &[],
                },
                fragment: Some(wgpu::FragmentState {
                    module: &module,
                    entry_point: Some(fragment),
                    compilation_options: Default::default(),
                    targets: &[Some(unwritten.clone())],
                }),
                primitive: Default::default(),
                depth_stencil: None,
                multisample: Default::default(),
                multiview_mask: None,
                cache: None,
            })
        };
        let side = TARGET as u32;
        let target = device.create_texture(&wgpu::TextureDescriptor {
            label: Some("bake"),
            size: wgpu::Extent3d { width: side, height: side, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: FORMAT,
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT,
            view_formats: &[],
        });
        let heads = storage_buffer(device, (WINDOW * WINDOW) as u64 * TILE_BYTES as u64);
        Self {
            surfaces: pipeline("surface_vertex", "surface_fragment"),
            walls: pipeline("wall_vertex", "wall_fragment"),
            target: target.create_view(&Default::default()),
            buffers: Mutex::new([heads, storage_buffer(device, overflow_bytes(INITIAL_OVERFLOW))]),
            layout,
            gpu: gpu.clone(),
        }
    }

    /// Rasterises the tiles at the indices `wanted` in a window, and passes each tile's fragments
    /// to `keep`. If they do not fit on the device together, it draws them one at a time.
    pub fn draw(
        &self,
        window: &Window,
        wanted: &[usize],
        keep: &mut dyn FnMut(usize, Fragments) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let Some((heads, overflow)) = self.fragments(window, wanted)? else {
            if let [index] = wanted {
                let tile = window.key(*index);
                let cause = format!("tile {tile} has more surfaces than the device holds");
                return Err(Error::Device(format!("{cause}; bake it on the CPU")));
            }
            return wanted.iter().try_for_each(|&index| self.draw(window, &[index], keep));
        };
        let mut by_tile = vec![Vec::new(); (WINDOW * WINDOW) as usize];
        for mut fragment in overflow {
            let tile = fragment.cell_index as usize / TILE_CELLS;
            fragment.cell_index %= TILE_CELLS as u32;
            by_tile[tile].push(fragment);
        }
        wanted.iter().try_for_each(|&index| {
            let heads = heads[(index - wanted[0]) * TILE_CELLS..][..TILE_CELLS].to_vec();
            keep(index, Fragments { heads, overflow: std::mem::take(&mut by_tile[index]) })
        })
    }

    /// Returns the heads from the first wanted tile to the last, and the overflow fragments.
    /// Returns `None` if they do not fit on the device.
    fn fragments(&self, window: &Window, wanted: &[usize]) -> Result<Option<Drawn>, Error> {
        let (device, side) = (self.gpu.device(), WINDOW * TILE);
        let (mut facets, cells): (Vec<Facet>, _) = match *wanted {
            [] => return Ok(Some(Default::default())),
            [index] => {
                let first = (window.key(index) - window.key(0)) * TILE;
                (window.facets_of(index).copied().collect(), [first.x, first.y, TILE])
            }
            _ => (window.facets.clone(), [0, 0, side]),
        };
        // Sort into walls with no area in plan view, walls that are also surfaces, and other
        // surfaces.
        facets.sort_unstable_by_key(|facet| (facet.has_area(), facet.is_wall == 0));
        let walls = 0..facets.partition_point(|facet| facet.is_wall != 0) as u32;
        let surfaces =
            facets.partition_point(|facet| !facet.has_area()) as u32..facets.len() as u32;
        let max_bytes = device.limits().max_storage_buffer_binding_size;
        if size_of_val(facets.as_slice()) as u64 > max_bytes {
            return Ok(None);
        }
        let origin = (window.key(0) * TILE - MARGIN).extend(0).extend(0);
        let inputs = [
            (bytemuck::bytes_of(&origin), Usage::UNIFORM),
            (bytemuck::cast_slice(&facets), Usage::STORAGE),
        ]
        .map(|(contents, usage)| {
            device.create_buffer_init(&BufferInitDescriptor { label: None, contents, usage })
        });

        let mut buffers = self.buffers.lock().unwrap_or_else(PoisonError::into_inner);
        loop {
            self.submit(&inputs, &buffers, cells, [surfaces.clone(), walls.clone()]);
            let count: u32 = self.gpu.read_buffer(&buffers[1], 0..COUNT_BYTES)?[0];
            let needed = overflow_bytes(count.into());
            if needed <= buffers[1].size() {
                let tiles = [wanted[0], wanted[wanted.len() - 1] + 1];
                let [from, to] = tiles.map(|tile| (tile * TILE_BYTES) as u64);
                let heads = self.gpu.read_buffer(&buffers[0], from..to)?;
                return Ok(Some((heads, self.gpu.read_buffer(&buffers[1], COUNT_BYTES..needed)?)));
            }
            if needed > max_bytes {
                return Ok(None);
            }
            buffers[1] = storage_buffer(device, (2 * needed).min(max_bytes));
        }
    }

    /// Submits one render pass over the square of cells at `x` and `y` in the window.
    fn submit(
        &self,
        inputs: &[wgpu::Buffer; 2],
        buffers: &[wgpu::Buffer; 2],
        [x, y, side]: [i32; 3],
        [surfaces, walls]: [Range<u32>; 2],
    ) {
        let entry = |(buffer, binding)| wgpu::BindGroupEntry {
            binding,
            resource: wgpu::Buffer::as_entire_binding(buffer),
        };
        let bound = self.gpu.device().create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &self.layout,
            entries: &inputs.iter().chain(buffers).zip(0..).map(entry).collect::<Vec<_>>(),
        });
        let mut encoder = self.gpu.device().create_command_encoder(&Default::default());
        encoder.clear_buffer(&buffers[0], 0, None);
        encoder.clear_buffer(&buffers[1], 0, Some(COUNT_BYTES));
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &self.target,
                depth_slice: None,
                resolve_target: None,
                ops: wgpu::Operations { load: wgpu::LoadOp::Load, store: wgpu::StoreOp::Store },
            })],
            ..Default::default()
        });
        pass.set_scissor_rect((MARGIN + x) as u32, (MARGIN + y) as u32, side as u32, side as u32);
        pass.set_bind_group(0, &bound, &[]);
        for (pipeline, facets, corners) in [(&self.surfaces, surfaces, 3), (&self.walls, walls, 6)]
        {
            pass.set_pipeline(pipeline);
            pass.draw(facets.start * corners..facets.end * corners, 0..1);
        }
        drop(pass);
        self.gpu.submit(encoder);
    }
}

type Drawn = (Vec<Head>, Vec<Overflow>);

fn overflow_bytes(count: u64) -> u64 {
    COUNT_BYTES + count * size_of::<Overflow>() as u64
}

fn storage_buffer(device: &wgpu::Device, size: u64) -> wgpu::Buffer {
    let usage = Usage::STORAGE | Usage::COPY_SRC | Usage::COPY_DST;
    device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size,
        usage,
        mapped_at_creation: false,
    })
}

fn bind_group_layout(device: &wgpu::Device) -> wgpu::BindGroupLayout {
    use wgpu::BufferBindingType::{Storage, Uniform};
    use wgpu::ShaderStages;
    let written = (Storage { read_only: false }, ShaderStages::FRAGMENT);
    let read = [Uniform, Storage { read_only: true }].map(|it| (it, ShaderStages::VERTEX));
    let entry = |((ty, visibility), binding)| wgpu::BindGroupLayoutEntry {
        binding,
        visibility,
        ty: wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None },
        count: None,
    };
    let entries: Vec<_> = read.into_iter().chain([written; 2]).zip(0..).map(entry).collect();
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
        label: None,
        entries: &entries,
    })
}
