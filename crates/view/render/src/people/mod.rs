//! People. The CPU only says who plays each and at which moment of which clips. The device culls
//! them, chooses their forms, poses the meshes and draws all with a few indirect draws. For those
//! who are stepped on the device, it works out the rest too.

mod easing;
mod person;
mod sorter;
mod tracks;
mod wardrobe;

use bytemuck::Zeroable;
pub use easing::Easing;
use flaneur_character::{Cast, Impostors, Vertex};
use flaneur_gpu::{Gpu, GpuError};
use glam::{DVec2, Vec3};
pub use person::{Census, Forms, Person};
use rayon::prelude::*;
use sorter::{DRAW_BYTES, Entry, FLAT_DRAWS, PUPPET_BYTES, Room, Settings, Sorter};
pub use tracks::{Tracked, Tracks};
use wardrobe::Wardrobe;
use wgpu::BindingResource::{Sampler, TextureView};

use crate::pipelines::Pipelines;
use crate::{Frame, Quality};

/// Fewer people than this are not worth waking another thread for.
const PEOPLE_PER_TASK: usize = 32_768;

pub(crate) const FIGURE_BUFFERS: &[Option<wgpu::VertexBufferLayout>] = &[
    Some(wgpu::VertexBufferLayout {
        array_stride: size_of::<Vertex>() as u64,
        step_mode: wgpu::VertexStepMode::Vertex,
        attributes: &Vertex::ATTRIBUTES,
    }),
    Some(wgpu::VertexBufferLayout {
        array_stride: PUPPET_BYTES,
        step_mode: wgpu::VertexStepMode::Instance,
        attributes: &wgpu::vertex_attr_array![7 => Float32x4, 8 => Uint32x4, 9 => Uint32x4, 10 => Float32x4],
    }),
];

/// The WGSL that both the compute passes and the drawing need.
pub(crate) fn shared_shader() -> String {
    let (rings, levels) = (Impostors::RINGS.map(|it| it.to_string()).join(", "), Impostors::LEVELS);
    let records = include_str!("../shaders/crowd/records.wgsl");
    format!(
        "const RINGS = array({rings});\nconst TOP_RING = {}u;\nconst LEVELS = {levels}u;\n{records}",
        Impostors::RINGS.len()
    )
}

/// The draws after the meshes', in the order in which `choose.wgsl` writes them.
#[derive(Clone, Copy)]
enum Flat {
    Impostors,
    GroundShadows,
    SunCards,
    Specks,
}

pub(crate) struct Crowd {
    sorter: Sorter,
    fine_px: f32,
    wardrobe: Option<Wardrobe>,
    room: Option<Room>,
    entries: Vec<Entry>,
    /// What this frame's draws read; `None` if it has no people.
    bound: Option<wgpu::BindGroup>,
}

impl Crowd {
    pub fn new(gpu: &Gpu, quality: Quality) -> Self {
        let fine_px = if quality == Quality::High { 100.0 } else { 150.0 };
        Self {
            sorter: Sorter::new(gpu),
            fine_px,
            wardrobe: None,
            room: None,
            entries: Vec::new(),
            bound: None,
        }
    }

    pub fn set_cast(&mut self, gpu: &Gpu, cast: &Cast) {
        self.wardrobe = (!cast.characters().is_empty()).then(|| Wardrobe::upload(gpu, cast));
        (self.room, self.bound) = (None, None);
    }

    /// Records the passes that prepare a frame's people for drawing.
    pub fn sort(
        &mut self,
        (gpu, pipelines): (&Gpu, &Pipelines),
        encoder: &mut wgpu::CommandEncoder,
        frame: &Frame,
        size: DVec2,
        toward_light: Vec3,
    ) {
        self.bound = None;
        let people = &frame.people[..frame.people.len().min(Room::limit(gpu))];
        let count = (people.len() + frame.tracked.map_or(0, Tracked::slots)).min(Room::limit(gpu));
        if count == 0 {
            return;
        }
        let wardrobe =
            self.wardrobe.get_or_insert_with(|| Wardrobe::upload(gpu, &Cast::understudies()));
        self.room.take_if(|room| count > room.capacity as usize);
        let room = self.room.get_or_insert_with(|| Room::new(gpu, wardrobe, count));

        let view = frame.camera.view(size);
        let entry = |person: &Person| {
            let role = wardrobe.cast.role(person.id, person.kind, &person.gait, frame.time);
            role.map_or_else(Entry::default, |role| {
                let [from, to] = role.motions.map(|it| it.0 as u8);
                Entry {
                    feet: (person.position - view.origin).as_vec3(),
                    scale: role.scale,
                    heading: person.heading,
                    outfit: role.outfit,
                    phases: role.motions.map(|it| (it.1 * f32::from(u16::MAX)) as u16),
                    role: [role.character as u8, from, to, (role.share * 255.0) as u8],
                }
            })
        };
        people
            .par_iter()
            .with_min_len(PEOPLE_PER_TASK)
            .map(entry)
            .collect_into_vec(&mut self.entries);
        gpu.queue().write_buffer(&room.people, 0, bytemuck::cast_slice(&self.entries));
        if let Some(tracked) = frame.tracked {
            let rest = (&*room, people.len()..count);
            tracked.enter(encoder, rest, (&wardrobe.cast, frame.time), view.origin);
        }
        let settings = Settings {
            sides: view.frustum().sides,
            eye: (frame.camera.eye - view.origin).as_vec3(),
            focal_length: frame.camera.focal_length(size) as f32,
            toward_light,
            forms: frame.forms as u32,
            marks_forms: frame.marks_forms.into(),
            fine_px: self.fine_px,
            ..Settings::zeroed()
        };
        self.sorter.sort(gpu, encoder, (wardrobe, room), count as u32, settings);

        let buffers = [
            &room.settings,
            &wardrobe.characters,
            &room.cards,
            &wardrobe.cells,
            &room.placed,
            &wardrobe.particles,
        ];
        let textures =
            [&wardrobe.palette, &wardrobe.atlas, &wardrobe.patterns, &wardrobe.textures.0];
        let resources = buffers
            .map(wgpu::Buffer::as_entire_binding)
            .into_iter()
            .chain(textures.map(TextureView));
        let resources: Vec<_> = resources.chain([Sampler(&wardrobe.textures.1)]).collect();
        self.bound = Some(gpu.bind(&pipelines.crowd_layout, &resources));
    }

    /// Whether this frame has people.
    pub fn is_present(&self) -> bool {
        self.bound.is_some()
    }

    /// The cheapest that can colour this cast's meshes.
    pub fn figure_pipeline<'a>(&self, pipelines: &'a Pipelines) -> &'a wgpu::RenderPipeline {
        let mut characters = self.wardrobe.iter().flat_map(|it| it.cast.characters());
        let is_plain = characters.all(|it| it.textures.is_empty());
        pipelines.plain_figure.as_ref().filter(|_| is_plain).unwrap_or(&pipelines.figure)
    }

    /// One draw for each mesh of each character.
    pub fn draw_meshes(&self, pass: &mut wgpu::RenderPass, pipeline: &wgpu::RenderPipeline) {
        let Some((wardrobe, room)) = self.begin(pass, pipeline) else { return };
        pass.set_vertex_buffer(0, wardrobe.vertices.slice(..));
        pass.set_vertex_buffer(1, room.puppets.slice(..));
        pass.set_index_buffer(wardrobe.faces.slice(..), wgpu::IndexFormat::Uint32);
        pass.multi_draw_indexed_indirect(&room.draws, 0, wardrobe.draws.len() as u32);
    }

    /// One draw for all impostors, and one for all specks.
    pub fn draw_distant(&self, pass: &mut wgpu::RenderPass, pipelines: &Pipelines) {
        self.draw_flat(pass, &pipelines.impostor, Flat::Impostors);
        self.draw_flat(pass, &pipelines.speck, Flat::Specks);
    }

    pub fn draw_ground_shadows(&self, pass: &mut wgpu::RenderPass, pipelines: &Pipelines) {
        self.draw_flat(pass, &pipelines.ground_shadow, Flat::GroundShadows);
    }

    pub fn draw_into_shadow_map(&self, pass: &mut wgpu::RenderPass, pipelines: &Pipelines) {
        self.draw_meshes(pass, &pipelines.figure_depth);
        self.draw_flat(pass, &pipelines.sun_card, Flat::SunCards);
    }

    /// Waits for the last frame, and reads what its draws were told.
    pub fn census(&self, gpu: &Gpu) -> Result<Census, GpuError> {
        let Some(room) = self.room.as_ref().filter(|_| self.is_present()) else {
            return Ok(Census::default());
        };
        let draws: Vec<[u32; 5]> = gpu.read_buffer(&room.draws, 0..room.draws.size())?;
        let (meshes, flat) = draws.split_at(draws.len() - FLAT_DRAWS);
        Ok(Census {
            geometry: meshes.iter().map(|draw| draw[1] as usize).sum(),
            impostors: flat[Flat::Impostors as usize][0] as usize / 6,
            specks: flat[Flat::Specks as usize][0] as usize / 3,
        })
    }

    fn draw_flat(&self, pass: &mut wgpu::RenderPass, pipeline: &wgpu::RenderPipeline, which: Flat) {
        let Some((wardrobe, room)) = self.begin(pass, pipeline) else { return };
        let offset = (wardrobe.draws.len() + which as usize) as u64 * DRAW_BYTES;
        if matches!(which, Flat::Specks) {
            pass.draw_indirect(&room.draws, offset);
        } else {
            pass.set_index_buffer(room.quads.slice(..), wgpu::IndexFormat::Uint32);
            pass.draw_indexed_indirect(&room.draws, offset);
        }
    }

    fn begin(
        &self,
        pass: &mut wgpu::RenderPass,
        pipeline: &wgpu::RenderPipeline,
    ) -> Option<(&Wardrobe, &Room)> {
        pass.set_bind_group(2, self.bound.as_ref()?, &[]);
        pass.set_pipeline(pipeline);
        self.wardrobe.as_ref().zip(self.room.as_ref())
    }
}
