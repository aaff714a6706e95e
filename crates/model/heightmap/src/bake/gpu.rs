//! The rasteriser on a graphics device.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use flaneur_gpu::{Gpu, GpuError};
use wgpu::BufferUsages as Usage;
use wgpu::util::{BufferInitDescriptor, DeviceExt};

use super::Window;
use super::facet::{Facet, LONGEST, PARTS, face};
use super::fragments::{Extra, Fragments, Head};
use crate::Error;
use crate::tile::{TILE, TILE_CELLS};

/// The tiles across one drawing.
pub(super) const WINDOW: i32 = 8;
/// The pixels round it that are not drawn, and that hold the rest of any facet that reaches in.
const MARGIN: i32 = 2 * LONGEST;
/// A power of two, so that a snapped corner is exact in clip space, and one that any device has.
const TARGET: i32 = WINDOW * TILE + 2 * MARGIN;
const TILE_BYTES: usize = TILE_CELLS * size_of::<Head>();
const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::R8Unorm;
/// The list of extras begins with its count.
const COUNT_BYTES: u64 = size_of::<u32>() as u64;
const FIRST_EXTRAS: u64 = 1 << 18;

pub(super) struct Rasteriser {
    gpu: Gpu,
    layout: wgpu::BindGroupLayout,
    surfaces: wgpu::RenderPipeline,
    walls: wgpu::RenderPipeline,
    /// Nothing is written to it, but a pass must have one.
    target: wgpu::TextureView,
    /// The heads and the extras, which one drawing at a time has.
    lists: Mutex<[wgpu::Buffer; 2]>,
}

impl From<GpuError> for Error {
    fn from(fault: GpuError) -> Self {
        Self::Device(fault.to_string())
    }
}

impl Rasteriser {
    pub fn new(gpu: &Gpu) -> Self {
        let device = gpu.device();
        let constants = [
            ("PARTS", PARTS),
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
        let heads = list(device, (WINDOW * WINDOW) as u64 * TILE_BYTES as u64);
        Self {
            surfaces: pipeline("place_surface", "keep_surface"),
            walls: pipeline("place_wall", "keep_wall"),
            target: target.create_view(&Default::default()),
            lists: Mutex::new([heads, list(device, extras_bytes(FIRST_EXTRAS))]),
            layout,
            gpu: gpu.clone(),
        }
    }

    /// Draws the tiles at some places of a window: together, or else one by one.
    pub fn draw(
        &self,
        window: &Window,
        wanted: &[usize],
        keep: &mut dyn FnMut(usize, Fragments) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let Some((heads, extras)) = self.fragments(window, wanted)? else {
            if let [place] = wanted {
                let tile = window.key(*place);
                let cause = format!("tile {tile} has more surfaces than the device holds");
                return Err(Error::Device(format!("{cause}; bake it on the CPU")));
            }
            return wanted.iter().try_for_each(|&place| self.draw(window, &[place], keep));
        };
        let mut shares = vec![Vec::new(); (WINDOW * WINDOW) as usize];
        for mut extra in extras {
            let tile = extra.place as usize / TILE_CELLS;
            extra.place %= TILE_CELLS as u32;
            shares[tile].push(extra);
        }
        wanted.iter().try_for_each(|&place| {
            let heads = heads[(place - wanted[0]) * TILE_CELLS..][..TILE_CELLS].to_vec();
            keep(place, Fragments { heads, extras: std::mem::take(&mut shares[place]) })
        })
    }

    /// The heads from the first wanted tile to the last, and the extras. `None` if the device
    /// cannot hold so many.
    fn fragments(&self, window: &Window, wanted: &[usize]) -> Result<Option<Drawn>, Error> {
        let (device, side) = (self.gpu.device(), WINDOW * TILE);
        let (mut facets, cells): (Vec<Facet>, _) = match *wanted {
            [] => return Ok(Some(Default::default())),
            [place] => {
                let first = (window.key(place) - window.key(0)) * TILE;
                (window.facets_of(place).copied().collect(), [first.x, first.y, TILE])
            }
            _ => (window.facets.clone(), [0, 0, side]),
        };
        // Walls with no area, then walls that are surfaces too, then the other surfaces.
        facets.sort_unstable_by_key(|facet| (facet.has_area(), facet.is_wall == 0));
        let walls = 0..facets.partition_point(|facet| facet.is_wall != 0) as u32;
        let surfaces =
            facets.partition_point(|facet| !facet.has_area()) as u32..facets.len() as u32;
        let most_bytes = device.limits().max_storage_buffer_binding_size;
        if size_of_val(facets.as_slice()) as u64 > most_bytes {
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

        let mut lists = self.lists.lock().unwrap_or_else(PoisonError::into_inner);
        loop {
            self.submit(&inputs, &lists, cells, [surfaces.clone(), walls.clone()]);
            let count: u32 = self.gpu.read_buffer(&lists[1], 0..COUNT_BYTES)?[0];
            let needed = extras_bytes(count.into());
            if needed <= lists[1].size() {
                let tiles = [wanted[0], wanted[wanted.len() - 1] + 1];
                let [from, to] = tiles.map(|tile| (tile * TILE_BYTES) as u64);
                let heads = self.gpu.read_buffer(&lists[0], from..to)?;
                return Ok(Some((heads, self.gpu.read_buffer(&lists[1], COUNT_BYTES..needed)?)));
            }
            if needed > most_bytes {
                return Ok(None);
            }
            lists[1] = list(device, (2 * needed).min(most_bytes));
        }
    }

    /// `cells` are the column, row and side of the square of the window that is drawn.
    fn submit(
        &self,
        inputs: &[wgpu::Buffer; 2],
        lists: &[wgpu::Buffer; 2],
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
            entries: &inputs.iter().chain(lists).zip(0..).map(entry).collect::<Vec<_>>(),
        });
        let mut encoder = self.gpu.device().create_command_encoder(&Default::default());
        encoder.clear_buffer(&lists[0], 0, None);
        encoder.clear_buffer(&lists[1], 0, Some(COUNT_BYTES));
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

type Drawn = (Vec<Head>, Vec<Extra>);

fn extras_bytes(count: u64) -> u64 {
    COUNT_BYTES + count * size_of::<Extra>() as u64
}

fn list(device: &wgpu::Device, size: u64) -> wgpu::Buffer {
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
