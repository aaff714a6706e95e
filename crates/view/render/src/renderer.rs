//! The renderer and the passes of one frame.

use bytemuck::{Pod, Zeroable};
use flaneur_asset::{Material, Mesh, MeshId, Placement};
use flaneur_character::Cast;
use flaneur_gpu::{Gpu, GpuError};
use glam::{DVec2, DVec3, Mat4, Vec4};
use image::RgbImage;
use wgpu::BindingResource::{Sampler, TextureView};

use crate::camera::View;
use crate::daylight::Daylight;
use crate::materials::Materials;
use crate::people::Crowd;
use crate::pipelines::Pipelines;
use crate::props::{PropShadows, Props};
use crate::samplers::Samplers;
use crate::shadows::{Coverage, DepthMap, SURROUNDINGS_FORMAT, SURROUNDINGS_SIDE};
use crate::stale::Stale;
use crate::stored;
use crate::target::{Start, Target, attachment, begin_pass, begin_with};
use crate::tiles::Tiles;
use crate::{Census, Drawn, Frame, Prop, PropId, PropMesh, Quality};

/// Haze takes this distance to hide half of a colour, seen from the street.
const HAZE_DISTANCE_M: f64 = 1500.0;
/// A shadow reaches this far beyond its caster's outline, for the map is filtered and offset.
const SHADOW_MARGIN_TEXELS: f32 = 4.0;

/// `Light` in `light.wgsl`, which explains the fields.
#[repr(C)]
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
pub(crate) struct LightUniform {
    map_from_near: [Mat4; 3],
    map_scale: Vec4,
    eye: Vec4,
    ray_basis: [Vec4; 3],
    toward_light: Vec4,
    direct: Vec4,
    ambient: Vec4,
    zenith: Vec4,
    horizon: Vec4,
    sea_centre: Vec4,
    sea_bearings: [u32; 4],
}

/// Keeps a city's tiles on the device and draws frames of it.
pub struct Renderer {
    gpu: Gpu,
    quality: Quality,
    pipelines: Pipelines,
    materials: Materials,
    tiles: Tiles,
    props: Props,
    prop_shadows: PropShadows,
    crowd: Crowd,
    /// Inner shadow, outer shadow, overhead.
    maps: [DepthMap; 3],
    surroundings: wgpu::TextureView,
    samplers: Samplers,
    target: Target,
}

impl Renderer {
    /// A renderer with no tiles yet.
    pub fn new(gpu: &Gpu, quality: Quality) -> Self {
        let shadow_side = quality.shadow_side();
        Self {
            gpu: gpu.clone(),
            quality,
            pipelines: Pipelines::new(gpu, quality),
            materials: Materials::upload(gpu, &[]),
            tiles: Tiles::default(),
            props: Props::default(),
            prop_shadows: PropShadows::default(),
            crowd: Crowd::new(gpu, quality),
            maps: [shadow_side, shadow_side, SURROUNDINGS_SIDE]
                .map(|side| DepthMap::new(gpu, side)),
            surroundings: attachment(gpu, [SURROUNDINGS_SIDE; 2], SURROUNDINGS_FORMAT, 1),
            samplers: Samplers::new(gpu, quality),
            target: Target::new(gpu, [1, 1], quality.samples()),
        }
    }

    /// Sets the materials and shared meshes that tiles refer to by id, and forgets all tiles.
    pub fn set_library(&mut self, materials: &[Material], props: &[Mesh]) {
        self.materials = Materials::upload(&self.gpu, materials);
        self.tiles = Tiles::with_props(&self.gpu, &self.materials, props);
        self.forget_maps();
    }

    /// Adds or replaces a tile: a mesh whose origin lies at `origin`, and props placed in the
    /// world's frame. An origin in whole metres keeps neighbouring tiles exactly joined.
    pub fn set_tile(
        &mut self,
        key: u64,
        origin: DVec3,
        mesh: &Mesh,
        props: Vec<(MeshId, Placement)>,
    ) {
        self.tiles.insert(&self.gpu, &self.materials, key, (origin, mesh), props);
        self.forget_maps();
    }

    /// Removes a tile, if there is one of that key.
    pub fn remove_tile(&mut self, key: u64) {
        self.tiles.remove(key);
        self.forget_maps();
    }

    /// Adds or replaces a mesh that [`Frame::props`] may name. It outlasts a new library.
    pub fn set_prop_mesh(&mut self, id: PropId, mesh: &PropMesh) {
        self.props.insert(&self.gpu, id, mesh);
        self.forget_light();
    }

    /// Whether a mesh has been set under this id.
    pub fn has_prop_mesh(&self, id: PropId) -> bool {
        self.props.contains(id)
    }

    /// Removes a prop's mesh, if there is one of that id.
    pub fn remove_prop_mesh(&mut self, id: PropId) {
        self.props.remove(id);
        self.forget_light();
    }

    /// Sets the characters that people are drawn as. Until then they are [`Cast::understudies`].
    pub fn set_cast(&mut self, cast: &Cast) {
        self.crowd.set_cast(&self.gpu, cast);
    }

    /// Waits for the last frame and counts the people in it.
    pub fn census(&self) -> Result<Census, GpuError> {
        self.crowd.census(&self.gpu)
    }

    /// Submits one frame and returns without waiting for it.
    pub fn draw(&mut self, frame: &Frame) -> Drawn {
        let max_side = self.gpu.device().limits().max_texture_dimension_2d;
        let size = frame.size.map(|side| side.clamp(1, max_side));
        if size != self.target.size {
            self.target = Target::new(&self.gpu, size, self.quality.samples());
        }
        let size = DVec2::from(size.map(f64::from));
        let view = frame.camera.view(size);
        let daylight = Daylight::at(frame.hour, frame.latitude);
        let coverage = Coverage::following(&frame.camera, daylight.toward_light);

        let mut encoder = self.gpu.device().create_command_encoder(&Default::default());
        self.crowd.sort(
            (&self.gpu, &self.pipelines),
            &mut encoder,
            frame,
            size,
            daylight.toward_light,
        );
        self.refresh_maps(&mut encoder, &coverage, view.origin);
        let props = self.props.select(&self.gpu, frame.props, &frame.camera, size);
        let with_people = self.quality == Quality::High && self.crowd.is_present();
        self.prop_shadows.are_cast = props > 0 || with_people;
        if self.prop_shadows.are_cast {
            let mut pass = self.prop_shadows.begin(&self.gpu, &mut encoder, &self.maps[0].texture);
            let clip_from_near = coverage[0].view.clip_from(view.origin);
            pass.set_bind_group(0, &self.bind_view(clip_from_near, view.origin), &[]);
            self.props.draw(&mut pass, &self.pipelines.prop_depth);
            if with_people {
                self.crowd.draw_into_shadow_map(&mut pass, &self.pipelines);
            }
        }
        let light = self.light(frame, size, &daylight, &coverage);
        let triangles = self.draw_scene(&mut encoder, frame, &view, &light);
        if self.quality.samples() == 1 {
            let source = [TextureView(&self.target.raw), Sampler(&self.samplers.clamping)];
            self.filter(&mut encoder, &self.pipelines.smoothing, &source, &self.target.picture);
        }
        self.gpu.submit(encoder);
        Drawn { props, triangles }
    }

    /// The last frame, as `Rgba8Unorm` holding gamma-encoded colour. A new size makes a new texture.
    pub fn picture(&self) -> &wgpu::TextureView {
        &self.target.picture
    }

    /// Waits for the last frame and copies it to memory.
    pub fn read_image(&self) -> Result<RgbImage, GpuError> {
        let texels = self.gpu.read_texture(self.target.picture.texture())?;
        let [width, height] = self.target.size;
        let rgb = texels.as_chunks().0.iter().flat_map(|&[r, g, b, _]| [r, g, b]).collect();
        RgbImage::from_raw(width, height, rgb)
            .ok_or_else(|| GpuError::Failed("the picture is cut short".into()))
    }

    fn forget_maps(&mut self) {
        self.maps.iter_mut().for_each(|map| map.shows = None);
        self.target.stored.iter_mut().for_each(|stored| stored.shows = None);
    }

    fn forget_light(&mut self) {
        self.target.stored.iter_mut().for_each(|stored| stored.lit_by = None);
    }

    fn refresh_maps(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        wanted: &[Coverage; 3],
        origin: DVec3,
    ) {
        for (index, coverage) in wanted.iter().enumerate() {
            if self.maps[index].shows.replace(*coverage) == Some(*coverage) {
                continue;
            }
            let mut pass = begin_pass(encoder, None, Some(&self.maps[index].texture));
            pass.set_bind_group(0, &self.bind_view(coverage.view.clip_from(origin), origin), &[]);
            pass.set_pipeline(&self.pipelines.surface_depth);
            self.tiles.draw(&mut pass, &coverage.view);
            drop(pass);
            if index == 2 {
                let scale = self.uniform(&Vec4::new(coverage.reach, coverage.depth, 0.0, 0.0));
                let source = [TextureView(&self.maps[index].texture), scale.as_entire_binding()];
                self.filter(encoder, &self.pipelines.surroundings, &source, &self.surroundings);
            }
        }
    }

    /// Returns the number of the tiles' triangles.
    fn draw_scene(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        frame: &Frame,
        view: &View,
        light: &LightUniform,
    ) -> usize {
        let groups = [self.bind_view(view.clip_from_near, view.origin), self.bind_light(light)];
        let stored = self.store_tiles(encoder, view, &groups);
        self.light_stored(encoder, frame, light, &groups);

        let Self { target, pipelines, .. } = &*self;
        let (resolved, start) = match stored {
            Some(_) => (None, Start::Kept),
            None => (Some(&target.picture), Start::Cleared),
        };
        let mut pass = begin_with(encoder, &[(&target.raw, resolved)], Some(&target.depth), start);
        bind(&mut pass, &groups);
        self.crowd.draw_meshes(&mut pass, self.crowd.figure_pipeline(pipelines));
        self.props.draw(&mut pass, &pipelines.prop);
        let triangles = stored.unwrap_or_else(|| {
            pass.set_pipeline(&pipelines.surface);
            self.tiles.draw(&mut pass, view)
        });
        self.crowd.draw_distant(&mut pass, pipelines);
        if stored.is_none() {
            self.draw_backdrops(&mut pass, frame);
        }
        self.crowd.draw_ground_shadows(&mut pass, pipelines);
        triangles
    }

    /// Brings the stored tiles up to date, if the target has any, and returns their triangles.
    fn store_tiles(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        view: &View,
        groups: &[wgpu::BindGroup],
    ) -> Option<usize> {
        let stored = self.target.stored.as_mut()?;
        let [color, facing, depth] = &stored.layers;
        stored.shows.take_if(|shown| shown.0 != *view);
        let (_, triangles) = *stored.shows.get_or_insert_with(|| {
            stored.lit_by = None;
            let colors = [(color, None), (facing, None)];
            let mut pass = begin_with(encoder, &colors, Some(depth), Start::Cleared);
            bind(&mut pass, groups);
            pass.set_pipeline(&self.pipelines.surface);
            (*view, self.tiles.draw(&mut pass, view))
        });
        stored::copy(encoder, depth, &self.target.depth);
        Some(triangles)
    }

    /// Lights what has changed of the stored tiles, and begins the picture with them.
    fn light_stored(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        frame: &Frame,
        light: &LightUniform,
        groups: &[wgpu::BindGroup],
    ) {
        let Some(stored) = &mut self.target.stored else { return };
        let last = stored.lit_by.replace((*light, frame.props.to_vec()));
        let stale = last.filter(|it| it.0 == *light).map(|it| self.stale(frame, light, &it.1));
        let Target { size, stored: Some(stored), depth, raw, .. } = &self.target else { return };

        let mut pass = begin_with(encoder, &[(&stored.lit, None)], Some(depth), Start::Kept);
        bind(&mut pass, groups);
        if stale.is_none() {
            self.draw_backdrops(&mut pass, frame);
        }
        let layers = stored.layers.each_ref().map(TextureView);
        pass.set_bind_group(2, &self.gpu.bind(&self.pipelines.stored_layout, &layers), &[]);
        pass.set_pipeline(&self.pipelines.stored_surface);
        let whole = vec![[0, 0, size[0], size[1]]];
        for [left, top, width, height] in stale.map_or(whole, |it| it.rectangles()) {
            pass.set_scissor_rect(left, top, width, height);
            pass.draw(0..3, 0..1);
        }
        drop(pass);
        stored::copy(encoder, &stored.lit, raw);
    }

    /// Where the shadows of a frame's props may differ from those of the `earlier` ones.
    fn stale(&self, frame: &Frame, light: &LightUniform, earlier: &[Prop]) -> Stale {
        let (mut stale, floor) = (Stale::new(frame.camera, self.target.size), self.tiles.floor());
        let margin = SHADOW_MARGIN_TEXELS * light.map_scale.x;
        let toward_light = light.toward_light.truncate().as_dvec3();
        let pairs = (0..earlier.len().max(frame.props.len()))
            .map(|index| [earlier.get(index), frame.props.get(index)]);
        for prop in pairs.filter(|[old, new]| old != new).flatten().flatten() {
            if let Some(radius) = self.props.radius(prop) {
                stale.add_shadow((prop.position, (radius + margin).into()), toward_light, floor);
            }
        }
        stale
    }

    fn draw_backdrops(&self, pass: &mut wgpu::RenderPass, frame: &Frame) {
        let [width, height] = self.target.size;
        let horizon = frame.camera.horizon(DVec2::new(width.into(), height.into()));
        let horizon = (horizon.round() as u32).min(height);
        let below = if frame.sea.bearings == 0 { 1 } else { 2 };
        for (backdrop, rows) in [(0, 0..horizon), (below, horizon..height)] {
            pass.set_scissor_rect(0, rows.start, width, rows.len() as u32);
            pass.set_pipeline(&self.pipelines.backdrops[backdrop]);
            pass.draw(0..3, 0..1);
        }
        pass.set_scissor_rect(0, 0, width, height);
    }

    /// Runs a shader once for each texel of `output`.
    fn filter(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        pipeline: &wgpu::RenderPipeline,
        inputs: &[wgpu::BindingResource],
        output: &wgpu::TextureView,
    ) {
        let mut pass = begin_pass(encoder, Some((output, None)), None);
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &self.gpu.bind(&pipeline.get_bind_group_layout(0), inputs), &[]);
        pass.draw(0..3, 0..1);
    }

    fn light(
        &self,
        frame: &Frame,
        size: DVec2,
        daylight: &Daylight,
        coverage: &[Coverage; 3],
    ) -> LightUniform {
        let camera = &frame.camera;
        let origin = camera.view(size).origin;
        let [right, up, forward] = camera.axes();
        let half = size / 2.0 / camera.focal_length(size);
        let texel_m = |map: &Coverage| 2.0 * map.reach / self.quality.shadow_side() as f32;
        // From high up the air is thinner, so that a whole town stays clear.
        let haze = 1.0 / (HAZE_DISTANCE_M + 4.0 * camera.eye.distance(camera.target));
        LightUniform {
            map_from_near: coverage.map(|map| map.view.clip_from(origin)),
            map_scale: Vec4::new(
                texel_m(&coverage[0]),
                texel_m(&coverage[1]),
                coverage[2].depth,
                1.0 / self.quality.shadow_side() as f32,
            ),
            eye: (camera.eye - origin).extend(frame.country_height - origin.z).as_vec4(),
            ray_basis: [right * half.x, up * half.y, forward]
                .map(|axis| axis.extend(0.0).as_vec4()),
            toward_light: daylight.toward_light.extend(0.0),
            direct: daylight.direct.extend(0.0),
            ambient: daylight.ambient.extend(daylight.night),
            zenith: daylight.zenith.extend(0.0),
            horizon: daylight.horizon.extend(haze as f32),
            sea_centre: frame.sea.centre.extend(0.0).extend(0.0).as_vec4(),
            sea_bearings: [0, 32, 64, 96].map(|first| (frame.sea.bearings >> first) as u32),
        }
    }

    fn uniform(&self, content: &impl Pod) -> wgpu::Buffer {
        self.gpu.buffer(std::slice::from_ref(content), wgpu::BufferUsages::UNIFORM)
    }

    fn bind_view(&self, clip_from_near: Mat4, origin: DVec3) -> wgpu::BindGroup {
        let [x, y, z, w] = [0, 1, 2, 3].map(|column| clip_from_near.col(column));
        let view = self.uniform(&[x, y, z, w, origin.extend(0.0).as_vec4()]);
        self.gpu.bind(&self.pipelines.view_layout, &[view.as_entire_binding()])
    }

    fn bind_light(&self, light: &LightUniform) -> wgpu::BindGroup {
        let light = self.uniform(light);
        let resources = [
            light.as_entire_binding(),
            TextureView(&self.materials.layers),
            Sampler(&self.samplers.repeating),
            TextureView(self.prop_shadows.over(&self.maps[0].texture)),
            TextureView(&self.maps[1].texture),
            Sampler(&self.samplers.comparing),
            TextureView(&self.surroundings),
            Sampler(&self.samplers.clamping),
        ];
        self.gpu.bind(&self.pipelines.light_layout, &resources)
    }
}

fn bind(pass: &mut wgpu::RenderPass, groups: &[wgpu::BindGroup]) {
    (0..).zip(groups).for_each(|(index, group)| pass.set_bind_group(index, group, &[]));
}
