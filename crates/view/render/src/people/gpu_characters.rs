//! A character set on the GPU. The meshes, clips, cloth and impostors of all characters are each
//! packed into one buffer or texture.

use std::collections::BTreeMap;

use bytemuck::{Pod, Zeroable};
use flaneur_character::{
    Character, CharacterSet, Dye, Impostors, Mesh, Motion, Pattern, Vertex, upload_textures,
};
use flaneur_gpu::Gpu;
use glam::{Vec3, Vec4};
use wgpu::{BufferUsages, TextureFormat, TextureUsages};

/// The thickness of a character that has no impostors, as a fraction of its height.
const DEFAULT_THICKNESS: f32 = 0.18;

/// One character, as `Character` in `common.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Record {
    /// The height, the texel size, the height of the centre, and the thickness.
    measures: [f32; 4],
    /// The number of views, the first joint, the number of joints, and the number of particles.
    counts: [u32; 4],
    paints: [[u8; 4]; 2],
    clips: [[u32; 6]; 4],
}

/// A point with 32 bits of extra data: a joint's parent, or a particle's normal.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Tagged(Vec3, [u8; 4]);

#[derive(Default)]
struct Lists {
    records: Vec<Record>,
    vertices: Vec<Vertex>,
    faces: Vec<[u32; 3]>,
    joints: Vec<Tagged>,
    transforms: Vec<[Vec4; 2]>,
    particles: Vec<Tagged>,
    cells: Vec<[u32; 4]>,
}

pub(super) struct GpuCharacters {
    pub character_set: CharacterSet,
    /// The indirect draw arguments, with no instances yet: one for each fine mesh, and then one for
    /// each coarse mesh.
    pub draws: Vec<[u32; 5]>,
    pub max_joints: u32,
    pub characters: wgpu::Buffer,
    pub vertices: wgpu::Buffer,
    pub faces: wgpu::Buffer,
    pub joints: wgpu::Buffer,
    pub transforms: wgpu::Buffer,
    pub particles: wgpu::Buffer,
    pub cells: wgpu::Buffer,
    pub palette: wgpu::TextureView,
    pub atlas: wgpu::TextureView,
    pub patterns: wgpu::TextureView,
    pub textures: (wgpu::TextureView, wgpu::Sampler),
}

impl GpuCharacters {
    pub fn upload(gpu: &Gpu, character_set: &CharacterSet) -> Self {
        let characters = character_set.characters();
        let (atlas, first_rows) = atlas(gpu, character_set);
        // The first cell is empty. Characters without impostors use it.
        let mut lists = Lists { cells: vec![[0; 4]], ..Lists::default() };
        let (mut fine, mut coarse, mut first_texture) = (Vec::new(), Vec::new(), 0);
        for (character, first_row) in characters.iter().zip(first_rows) {
            lists.add(character, first_row);
            let draw = lists.add_mesh(&character.mesh, first_texture);
            fine.push(draw);
            coarse.push(
                character.coarse.as_ref().map_or(draw, |it| lists.add_mesh(it, first_texture)),
            );
            first_texture += character.textures.len();
        }
        let masks: Vec<_> = Pattern::ALL.iter().map(|pattern| pattern.mask()).collect();
        let layers: Vec<_> = masks.iter().map(Vec::as_slice).collect();
        let textures =
            characters.iter().flat_map(|it| &it.textures).take(Vertex::NO_TEXTURE.into());
        Self {
            character_set: character_set.clone(),
            draws: [fine, coarse].concat(),
            max_joints: characters.iter().map(|it| it.joints.len() as u32).max().unwrap_or(1),
            characters: gpu.buffer(&lists.records, BufferUsages::STORAGE),
            vertices: gpu.buffer(&lists.vertices, BufferUsages::VERTEX),
            faces: gpu.buffer(&lists.faces, BufferUsages::INDEX),
            joints: gpu.buffer(&lists.joints, BufferUsages::STORAGE),
            transforms: gpu.buffer(&lists.transforms, BufferUsages::STORAGE),
            particles: gpu.buffer(&lists.particles, BufferUsages::STORAGE),
            cells: gpu.buffer(&lists.cells, BufferUsages::STORAGE),
            palette: palette(gpu, &masks),
            patterns: gpu.layers(Pattern::SIDE, TextureFormat::R8Unorm, &layers),
            textures: upload_textures(gpu, textures),
            atlas,
        }
    }
}

impl Lists {
    fn add_mesh(&mut self, mesh: &Mesh, first_texture: usize) -> [u32; 5] {
        let faces = mesh.faces();
        let draw =
            [3 * faces.len(), 0, 3 * self.faces.len(), self.vertices.len(), 0].map(|it| it as u32);
        self.faces.extend(faces);
        self.vertices.extend(mesh.vertices.iter().copied().map(|mut vertex| {
            let layer = usize::from(vertex.texture) + first_texture;
            vertex.texture = layer.min(Vertex::NO_TEXTURE.into()) as u8;
            vertex
        }));
        draw
    }

    /// Appends a character. `first_row` is the atlas row at which its impostors start, if they are
    /// in the atlas.
    fn add(&mut self, character: &Character, first_row: Option<u32>) {
        let impostors = character.impostors.as_ref().zip(first_row);
        let mut clips = BTreeMap::new();
        for (number, clip) in character.clips.iter().enumerate() {
            let impostor_clip = impostors.map(|(it, _)| &it.clips[number]);
            let (first_cell, frames) =
                impostor_clip.map_or((0, 0), |it| (self.cells.len(), it.frames as usize));
            let entry = [
                self.transforms.len(),
                clip.poses.len(),
                self.particles.len(),
                clip.cloth.len(),
                first_cell,
                frames,
            ];
            clips.insert(clip.motion as usize, entry.map(|it| it as u32));
            self.transforms.extend(
                clip.poses
                    .iter()
                    .flatten()
                    .map(|it| [it.rotation.into(), it.translation.extend(0.0)]),
            );
            for frame in &clip.cloth {
                let packed =
                    |normal: Vec3| (normal * 127.0).extend(0.0).to_array().map(|it| it as i8 as u8);
                let normals = character.cloth_normals(frame);
                self.particles
                    .extend(frame.iter().zip(normals).map(|(&at, it)| Tagged(at, packed(it))));
            }
            if let Some((impostors, first_row)) = impostors {
                self.add_cells(impostors, number, first_row);
            }
        }
        let height = character.height;
        let particles = character.clips[0].cloth.first().map_or(0, Vec::len);
        let views = impostors.map_or(0, |it| it.0.views as usize);
        self.records.push(Record {
            measures: impostors
                .map_or([height, 0.0, height / 2.0, height * DEFAULT_THICKNESS], |(it, _)| {
                    [height, it.texel, it.centre, it.thickness]
                }),
            counts: [views, self.joints.len(), character.joints.len(), particles]
                .map(|it| it as u32),
            paints: [0.45..0.85, 0.1..0.5].map(|band| dominant_paint(character, band)),
            clips: std::array::from_fn(|it| {
                clips[&(character.clip(Motion::ALL[it]).motion as usize)]
            }),
        });
        let parent = |parent: Option<u8>| parent.map_or(-1, i32::from).to_le_bytes();
        self.joints.extend(character.joints.iter().map(|it| Tagged(it.pivot, parent(it.parent))));
    }

    fn add_cells(&mut self, impostors: &Impostors, impostor_clip: usize, first_row: u32) {
        let pair = |[low, high]: [u16; 2]| u32::from(low) | u32::from(high) << 16;
        for (index, cell) in (0..).zip(&impostors.clips[impostor_clip].cells) {
            let ring = index % impostors.cells_per_frame() / impostors.views;
            let view = index % impostors.cells_per_frame() % impostors.views;
            let character = self.records.len() as u32;
            self.cells.push([
                pair(cell.corner) + (first_row << 16),
                pair(cell.size),
                pair(cell.offset.map(i16::cast_unsigned)),
                view << 16 | character << 8 | ring << 1 | u32::from(cell.is_mirrored),
            ]);
        }
    }
}

/// Returns the mean colour and the dye of the region that covers the most area between two
/// fractions of the character's height.
fn dominant_paint(character: &Character, band: std::ops::Range<f32>) -> [u8; 4] {
    let mut sums = [Vec4::ZERO; 16];
    for triangle in &character.mesh.triangles {
        let [a, b, c] = triangle.map(|it| &character.mesh.vertices[it as usize]);
        let (mut color, mut dye) = (Vec3::from(a.color.map(f32::from)), a.dye);
        if let Some(texels) = character.textures.get(usize::from(a.texture)) {
            let side = Character::TEXTURE_SIDE;
            let at = (((a.uv + b.uv + c.uv) / 3.0).fract_gl() * side as f32).as_uvec2() % side;
            let [red, green, blue, own] = texels[(at.y * side + at.x) as usize];
            (color, dye) =
                (color * Vec3::from([red, green, blue].map(f32::from)) / 255.0, dye.max(own));
        }
        if band.contains(&(a.position.z / character.height)) {
            let area = (b.position - a.position).cross(c.position - a.position).length();
            sums[usize::from(dye) % sums.len()] += color.extend(1.0) * area;
        }
    }
    let (dye, sum) = (0..).zip(sums).max_by(|a, b| a.1.w.total_cmp(&b.1.w)).unwrap_or_default();
    let [red, green, blue] = (sum.truncate() / sum.w).to_array().map(|it| it as u8);
    [red, green, blue, dye]
}

/// Stacks the characters' atlases into one texture. Returns it and each character's first row. A
/// character whose atlas does not fit is omitted, and is drawn as a mesh.
fn atlas(gpu: &Gpu, character_set: &CharacterSet) -> (wgpu::TextureView, Vec<Option<u32>>) {
    let (max_height, mut height) = (gpu.device().limits().max_texture_dimension_2d, 0);
    let place = |character: &std::sync::Arc<Character>| {
        let rows = character.impostors.as_ref()?.atlas_height();
        (height + rows <= max_height).then_some(height).inspect(|_| height += rows)
    };
    let first_rows: Vec<_> = character_set.characters().iter().map(place).collect();
    let usage = TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST;
    let size = [Impostors::ATLAS_WIDTH, height.max(1), 1];
    let texture = gpu.texture(size, Impostors::LEVELS, TextureFormat::R32Uint, usage);
    for (character, first_row) in character_set.characters().iter().zip(&first_rows) {
        let Some((impostors, first_row)) = character.impostors.as_ref().zip(*first_row) else {
            continue;
        };
        for (level, texels) in (0..).zip(&impostors.levels) {
            gpu.write_rows(&texture, level, [first_row >> level, 0], bytemuck::cast_slice(texels));
        }
    }
    (texture.create_view(&Default::default()), first_rows)
}

/// Builds a texture with a row for each dye and a texel for each swatch. A texel holds the base
/// colour, the pattern, the ink colour and the pattern's mean coverage.
fn palette(gpu: &Gpu, masks: &[Vec<u8>]) -> wgpu::TextureView {
    let coverage =
        |mask: &Vec<u8>| (mask.iter().map(|&it| usize::from(it)).sum::<usize>() / mask.len()) as u8;
    let coverages: Vec<u8> = masks.iter().map(coverage).collect();
    let swatches =
        Dye::NAMED.iter().flat_map(|(_, dye)| (0..Dye::SWATCHES).map(|it| dye.swatch(it)));
    let texels = swatches.flat_map(|it| {
        [&it.color[..], &[it.pattern as u8], &it.ink, &[coverages[it.pattern as usize]]].concat()
    });
    let usage = TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST;
    let texture =
        gpu.texture([Dye::SWATCHES, Dye::NAMED.len() as u32, 1], 1, TextureFormat::Rg32Uint, usage);
    gpu.write_rows(&texture, 0, [0, 0], &texels.collect::<Vec<_>>());
    texture.create_view(&Default::default())
}
