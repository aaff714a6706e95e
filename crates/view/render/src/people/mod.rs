//! Draws people.
//!
//! The CPU only chooses each person's character and animation phase. The GPU culls the people,
//! selects their levels of detail, skins the meshes and draws everything with a few indirect draws.
//! For people who are simulated on the GPU, it also does the CPU's part.

mod gpu_characters;
mod person;
mod smoothing;
mod snapshot;
mod sorter;

use bytemuck::Zeroable;
use flaneur_character::{CharacterSet, Impostors, Vertex};
use flaneur_gpu::{Gpu, GpuError};
use glam::{DVec2, Vec3};
use gpu_characters::GpuCharacters;
pub use person::{LodCounts, LodMode, Person};
use rayon::prelude::*;
pub use smoothing::Smoothing;
pub use snapshot::{GpuPeople, GpuSnapshot};
use sorter::{BILLBOARD_DRAWS, CrowdBuffers, DRAW_BYTES, Entry, INSTANCE_BYTES, Settings, Sorter};
use wgpu::BindingResource::{Sampler, TextureView};

use crate::pipelines::Pipelines;
use crate::{Frame, Quality};

/// The fewest people that are worth a separate thread.
const PEOPLE_PER_TASK: usize = 32_768;

/// The vertex buffers of a skinned mesh: its vertices, and one instance for each person.
pub(crate) const FIGURE_BUFFERS: &[Option<wgpu::VertexBufferLayout>] = &[
    Some(wgpu::VertexBufferLayout {
        array_stride: size_of::<Vertex>() as u64,
        step_mode: wgpu::VertexStepMode::Vertex,
        attributes: &Vertex::ATTRIBUTES,
    }),
    Some(wgpu::VertexBufferLayout {
        array_stride: INSTANCE_BYTES,
        step_mode: wgpu::VertexStepMode::Instance,
        attributes: &wgpu::vertex_attr_array![7 => Float32x4, 8 => Uint32x4, 9 => Uint32x4, 10 => Float32x4],
    }),
];

/// Returns the WGSL that the compute passes and the render passes share.
pub(crate) fn shared_shader() -> String {
    let (rings, levels) = (Impostors::RINGS.map(|it| it.to_string()).join(", "), Impostors::LEVELS);
    let records = include_str!("../shaders/crowd/common.wgsl");
    format!(
        "const RINGS = array({rings});\nconst TOP_RING = {}u;\nconst LEVELS = {levels}u;\n{records}",
        Impostors::RINGS.len()
    )
}

/// The billboard draws, which follow the mesh draws, in the order in which `lod.wgsl` writes them.
#[derive(Clone, Copy)]
enum Billboard {
    Impostors,
    GroundShadows,
    SunCards,
    Specks,
}

pub(crate) struct Crowd {
    sorter: Sorter,
    fine_px: f32,
    gpu_characters: Option<GpuCharacters>,
    buffers: Option<CrowdBuffers>,
    entries: Vec<Entry>,
    /// The bind group of this frame's draws, or `None` if the frame has no people.
    bound: Option<wgpu::BindGroup>,
}

impl Crowd {
    pub fn new(gpu: &Gpu, quality: Quality) -> Self {
        let fine_px = if quality == Quality::High { 100.0 } else { 150.0 };
        Self {
            sorter: Sorter::new(gpu),
            fine_px,
            gpu_characters: None,
            buffers: None,
            entries: Vec::new(),
            bound: None,
        }
    }

    pub fn set_characters(&mut self, gpu: &Gpu, character_set: &CharacterSet) {
        self.gpu_characters = (!character_set.characters().is_empty())
            .then(|| GpuCharacters::upload(gpu, character_set));
        (self.buffers, self.bound) = (None, None);
    }

    /// Records the compute passes that prepare a frame's people for drawing.
    pub fn sort(
        &mut self,
        (gpu, pipelines): (&Gpu, &Pipelines),
        encoder: &mut wgpu::CommandEncoder,
        frame: &Frame,
        size: DVec2,
        toward_light: Vec3,
    ) {
        self.bound = None;
        let people = &frame.people[..frame.people.len().min(CrowdBuffers::limit(gpu))];
        let count = (people.len() + frame.gpu_people.map_or(0, GpuPeople::slots))
            .min(CrowdBuffers::limit(gpu));
        if count == 0 {
            return;
        }
        let gpu_characters = self
            .gpu_characters
            .get_or_insert_with(|| GpuCharacters::upload(gpu, &CharacterSet::placeholders()));
        self.buffers.take_if(|buffers| count > buffers.capacity as usize);
        let buffers =
            self.buffers.get_or_insert_with(|| CrowdBuffers::new(gpu, gpu_characters, count));

        let view = frame.camera.view(size);
        let entry = |person: &Person| {
            let instance = gpu_characters.character_set.instance(
                person.id,
                person.kind,
                &person.gait,
                frame.time,
            );
            instance.map_or_else(Entry::default, |instance| {
                let [from, to] = instance.motions.map(|it| it.0 as u8);
                Entry {
                    feet: (person.position - view.origin).as_vec3(),
                    scale: instance.scale,
                    heading: person.heading,
                    outfit: instance.outfit,
                    phases: instance.motions.map(|it| (it.1 * f32::from(u16::MAX)) as u16),
                    instance: [instance.character as u8, from, to, (instance.weight * 255.0) as u8],
                }
            })
        };
        people
            .par_iter()
            .with_min_len(PEOPLE_PER_TASK)
            .map(entry)
            .collect_into_vec(&mut self.entries);
        gpu.queue().write_buffer(&buffers.people, 0, bytemuck::cast_slice(&self.entries));
        if let Some(gpu_people) = frame.gpu_people {
            let rest = (&*buffers, people.len()..count);
            gpu_people.write_entries(
                encoder,
                rest,
                (&gpu_characters.character_set, frame.time),
                view.origin,
            );
        }
        let settings = Settings {
            sides: view.frustum().sides,
            eye: (frame.camera.eye - view.origin).as_vec3(),
            focal_length: frame.camera.focal_length(size) as f32,
            toward_light,
            lod_mode: frame.lod_mode as u32,
            show_lod: frame.show_lod.into(),
            fine_px: self.fine_px,
            ..Settings::zeroed()
        };
        self.sorter.sort(gpu, encoder, (gpu_characters, buffers), count as u32, settings);

        let storage = [
            &buffers.settings,
            &gpu_characters.characters,
            &buffers.cards,
            &gpu_characters.cells,
            &buffers.placed,
            &gpu_characters.particles,
        ];
        let textures = [
            &gpu_characters.palette,
            &gpu_characters.atlas,
            &gpu_characters.patterns,
            &gpu_characters.textures.0,
        ];
        let resources = storage
            .map(wgpu::Buffer::as_entire_binding)
            .into_iter()
            .chain(textures.map(TextureView));
        let resources: Vec<_> = resources.chain([Sampler(&gpu_characters.textures.1)]).collect();
        self.bound = Some(gpu.bind(&pipelines.crowd_layout, &resources));
    }

    /// Whether this frame has people.
    pub fn is_present(&self) -> bool {
        self.bound.is_some()
    }

    /// Returns the cheapest pipeline that can shade the current characters' meshes.
    pub fn figure_pipeline<'a>(&self, pipelines: &'a Pipelines) -> &'a wgpu::RenderPipeline {
        let mut characters =
            self.gpu_characters.iter().flat_map(|it| it.character_set.characters());
        let is_plain = characters.all(|it| it.textures.is_empty());
        pipelines.plain_figure.as_ref().filter(|_| is_plain).unwrap_or(&pipelines.figure)
    }

    /// Records one draw for each mesh of each character.
    pub fn draw_meshes(&self, pass: &mut wgpu::RenderPass, pipeline: &wgpu::RenderPipeline) {
        let Some((gpu_characters, buffers)) = self.begin(pass, pipeline) else { return };
        pass.set_vertex_buffer(0, gpu_characters.vertices.slice(..));
        pass.set_vertex_buffer(1, buffers.mesh_instances.slice(..));
        pass.set_index_buffer(gpu_characters.faces.slice(..), wgpu::IndexFormat::Uint32);
        pass.multi_draw_indexed_indirect(&buffers.draws, 0, gpu_characters.draws.len() as u32);
    }

    /// Records one draw for all impostors, and one for all specks.
    pub fn draw_distant(&self, pass: &mut wgpu::RenderPass, pipelines: &Pipelines) {
        self.draw_billboards(pass, &pipelines.impostor, Billboard::Impostors);
        self.draw_billboards(pass, &pipelines.speck, Billboard::Specks);
    }

    pub fn draw_ground_shadows(&self, pass: &mut wgpu::RenderPass, pipelines: &Pipelines) {
        self.draw_billboards(pass, &pipelines.ground_shadow, Billboard::GroundShadows);
    }

    pub fn draw_into_shadow_map(&self, pass: &mut wgpu::RenderPass, pipelines: &Pipelines) {
        self.draw_meshes(pass, &pipelines.figure_depth);
        self.draw_billboards(pass, &pipelines.sun_card, Billboard::SunCards);
    }

    /// Waits for the last frame, and reads the instance counts back from its indirect draws.
    pub fn lod_counts(&self, gpu: &Gpu) -> Result<LodCounts, GpuError> {
        let Some(buffers) = self.buffers.as_ref().filter(|_| self.is_present()) else {
            return Ok(LodCounts::default());
        };
        let draws: Vec<[u32; 5]> = gpu.read_buffer(&buffers.draws, 0..buffers.draws.size())?;
        let (meshes, billboards) = draws.split_at(draws.len() - BILLBOARD_DRAWS);
        Ok(LodCounts {
            geometry: meshes.iter().map(|draw| draw[1] as usize).sum(),
            impostors: billboards[Billboard::Impostors as usize][0] as usize / 6,
            specks: billboards[Billboard::Specks as usize][0] as usize / 3,
        })
    }

    fn draw_billboards(
        &self,
        pass: &mut wgpu::RenderPass,
        pipeline: &wgpu::RenderPipeline,
        which: Billboard,
    ) {
        let Some((gpu_characters, buffers)) = self.begin(pass, pipeline) else { return };
        let offset = (gpu_characters.draws.len() + which as usize) as u64 * DRAW_BYTES;
        if matches!(which, Billboard::Specks) {
            pass.draw_indirect(&buffers.draws, offset);
        } else {
            pass.set_index_buffer(buffers.quads.slice(..), wgpu::IndexFormat::Uint32);
            pass.draw_indexed_indirect(&buffers.draws, offset);
        }
    }

    fn begin(
        &self,
        pass: &mut wgpu::RenderPass,
        pipeline: &wgpu::RenderPipeline,
    ) -> Option<(&GpuCharacters, &CrowdBuffers)> {
        pass.set_bind_group(2, self.bound.as_ref()?, &[]);
        pass.set_pipeline(pipeline);
        self.gpu_characters.as_ref().zip(self.buffers.as_ref())
    }
}
