//! The renderer and the passes of one frame.

use bytemuck::{Pod, Zeroable};
use flaneur_asset::{Material, Mesh, MeshId, Placement};
use flaneur_character::CharacterSet;
use flaneur_gpu::{Gpu, GpuError};
use glam::{DVec2, DVec3, Mat4, Vec4};
use image::RgbImage;
use wgpu::BindingResource::{Sampler, TextureView};

use crate::camera::View;
use crate::daylight::Daylight;
use crate::dirty_region::DirtyRegion;
use crate::gbuffer;
use crate::materials::Materials;
use crate::models::ModelUploader;
use crate::people::Crowd;
use crate::pipelines::Pipelines;
use crate::props::{PropShadows, Props};
use crate::samplers::Samplers;
use crate::shadows::{DepthMap, OCCLUSION_FORMAT, OCCLUSION_SIDE, OrthoView};
use crate::target::{Start, Target, attachment, begin_pass, begin_with};
use crate::tiles::Tiles;
use crate::{Frame, FrameStats, LodCounts, Prop, PropId, PropMesh, Quality};

/// The length scale of the haze, in metres. Seen from the street, it hides half of a colour at this
/// distance.
const HAZE_DISTANCE_M: f64 = 1500.0;
/// How far a shadow can extend beyond its caster's outline, in shadow map texels, because of
/// filtering and bias.
const SHADOW_MARGIN_TEXELS: f32 = 4.0;

/// The lighting uniforms. `Light` in `light.wgsl` explains the fields.
#[repr(C)]
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
pub(crate) struct LightUniform {
    map_from_relative: [Mat4; 3],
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

/// Keeps a city's tiles on the GPU and draws frames.
pub struct Renderer {
    gpu: Gpu,
    quality: Quality,
    pipelines: Pipelines,
    materials: Materials,
    tiles: Tiles,
    props: Props,
    prop_shadows: PropShadows,
    crowd: Crowd,
    /// The inner shadow map, the outer shadow map and the overhead depth map.
    maps: [DepthMap; 3],
    occlusion: wgpu::TextureView,
    samplers: Samplers,
    target: Target,
}

impl Renderer {
    /// Creates a renderer with no tiles.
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
            maps: [shadow_side, shadow_side, OCCLUSION_SIDE].map(|side| DepthMap::new(gpu, side)),
            occlusion: attachment(gpu, [OCCLUSION_SIDE; 2], OCCLUSION_FORMAT, 1),
            samplers: Samplers::new(gpu, quality),
            target: Target::new(gpu, [1, 1], quality.samples()),
        }
    }

    /// Sets the materials and shared meshes that tiles refer to by id, and removes all tiles.
    pub fn set_library(&mut self, materials: &[Material], props: &[Mesh]) {
        self.materials = Materials::upload(&self.gpu, materials);
        let models = ModelUploader::new(&self.gpu, &self.pipelines.model_layout, materials);
        self.tiles = Tiles::with_props(&self.gpu, &self.materials, models, props);
        self.invalidate_maps();
    }

    /// Adds or replaces a tile. `mesh` is relative to `origin`, and `props` are placed in the
    /// world's frame. Use an origin in whole metres, so that neighbouring tiles join exactly.
    pub fn set_tile(
        &mut self,
        key: u64,
        origin: DVec3,
        mesh: &Mesh,
        props: Vec<(MeshId, Placement)>,
    ) {
        self.tiles.insert(&self.gpu, &self.materials, key, (origin, mesh), props);
        self.invalidate_maps();
    }

    /// Removes the tile with this key, if there is one.
    pub fn remove_tile(&mut self, key: u64) {
        self.tiles.remove(key);
        self.invalidate_maps();
    }

    /// Adds or replaces a mesh that [`Frame::props`] can refer to. [`Renderer::set_library`] does
    /// not remove it.
    pub fn set_prop_mesh(&mut self, id: PropId, mesh: &PropMesh) {
        self.props.insert(&self.gpu, id, mesh);
        self.invalidate_lighting();
    }

    /// Whether a mesh has been set under this id.
    pub fn has_prop_mesh(&self, id: PropId) -> bool {
        self.props.contains(id)
    }

    /// Removes the prop mesh with this id, if there is one.
    pub fn remove_prop_mesh(&mut self, id: PropId) {
        self.props.remove(id);
        self.invalidate_lighting();
    }

    /// Sets the characters that people are drawn with. The default is [`CharacterSet::placeholders`].
    pub fn set_characters(&mut self, character_set: &CharacterSet) {
        self.crowd.set_characters(&self.gpu, character_set);
    }

    /// Waits for the last frame, and returns how many people it drew at each level of detail.
    pub fn lod_counts(&self) -> Result<LodCounts, GpuError> {
        self.crowd.lod_counts(&self.gpu)
    }

    /// Submits one frame and returns without waiting for it.
    pub fn draw(&mut self, frame: &Frame) -> FrameStats {
        let max_side = self.gpu.device().limits().max_texture_dimension_2d;
        let size = frame.size.map(|side| side.clamp(1, max_side));
        if size != self.target.size {
            self.target = Target::new(&self.gpu, size, self.quality.samples());
        }
        let size = DVec2::from(size.map(f64::from));
        let view = frame.camera.view(size);
        let daylight = Daylight::at(frame.hour, frame.latitude);
        let coverage = OrthoView::following(&frame.camera, daylight.toward_light);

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
            let clip_from_relative = coverage[0].view.clip_from(view.origin);
            pass.set_bind_group(0, &self.bind_view(clip_from_relative, view.origin), &[]);
            self.props.draw(&mut pass, &self.pipelines.prop_depth);
            if with_people {
                self.crowd.draw_into_shadow_map(&mut pass, &self.pipelines);
            }
        }
        let light = self.light(frame, size, &daylight, &coverage);
        let triangles = self.draw_scene(&mut encoder, frame, &view, &light);
        if self.quality.samples() == 1 {
            let source = [TextureView(&self.target.raw), Sampler(&self.samplers.clamping)];
            self.filter(&mut encoder, &self.pipelines.antialiasing, &source, &self.target.output);
        }
        self.gpu.submit(encoder);
        FrameStats { props, triangles }
    }

    /// The last frame, as an `Rgba8Unorm` texture of gamma-encoded colour. The texture is replaced
    /// when the frame size changes.
    pub fn output(&self) -> &wgpu::TextureView {
        &self.target.output
    }

    /// Waits for the last frame and copies it to memory.
    pub fn read_image(&self) -> Result<RgbImage, GpuError> {
        let texels = self.gpu.read_texture(self.target.output.texture())?;
        let [width, height] = self.target.size;
        let rgb = texels.as_chunks().0.iter().flat_map(|&[r, g, b, _]| [r, g, b]).collect();
        RgbImage::from_raw(width, height, rgb)
            .ok_or_else(|| GpuError::Failed("the picture is cut short".into()))
    }

    fn invalidate_maps(&mut self) {
        self.maps.iter_mut().for_each(|map| map.drawn_with = None);
        self.target.gbuffer.iter_mut().for_each(|gbuffer| gbuffer.drawn_with = None);
    }

    fn invalidate_lighting(&mut self) {
        self.target.gbuffer.iter_mut().for_each(|gbuffer| gbuffer.lit_by = None);
    }

    fn refresh_maps(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        wanted: &[OrthoView; 3],
        origin: DVec3,
    ) {
        for (index, coverage) in wanted.iter().enumerate() {
            if self.maps[index].drawn_with.replace(*coverage) == Some(*coverage) {
                continue;
            }
            let mut pass = begin_pass(encoder, None, Some(&self.maps[index].texture));
            pass.set_bind_group(0, &self.bind_view(coverage.view.clip_from(origin), origin), &[]);
            self.tiles.draw(&mut pass, &coverage.view, &self.pipelines.tiles_depth);
            drop(pass);
            if index == 2 {
                let scale = self.uniform(&Vec4::new(coverage.half_width, coverage.depth, 0.0, 0.0));
                let source = [TextureView(&self.maps[index].texture), scale.as_entire_binding()];
                self.filter(encoder, &self.pipelines.occlusion, &source, &self.occlusion);
            }
        }
    }

    /// Records the main pass, and returns the number of tile triangles in view.
    fn draw_scene(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        frame: &Frame,
        view: &View,
        light: &LightUniform,
    ) -> usize {
        let groups = [self.bind_view(view.clip_from_relative, view.origin), self.bind_light(light)];
        let gbuffer = self.update_gbuffer(encoder, view, &groups);
        self.shade_gbuffer(encoder, frame, light, &groups);

        let Self { target, pipelines, .. } = &*self;
        let (resolved, start) = match gbuffer {
            Some(_) => (None, Start::Kept),
            None => (Some(&target.output), Start::Cleared),
        };
        let mut pass = begin_with(encoder, &[(&target.raw, resolved)], Some(&target.depth), start);
        bind(&mut pass, &groups);
        self.crowd.draw_meshes(&mut pass, self.crowd.figure_pipeline(pipelines));
        self.props.draw(&mut pass, &pipelines.prop);
        let triangles =
            gbuffer.unwrap_or_else(|| self.tiles.draw(&mut pass, view, &pipelines.tiles));
        self.crowd.draw_distant(&mut pass, pipelines);
        if gbuffer.is_none() {
            self.draw_backdrops(&mut pass, frame);
        }
        self.crowd.draw_ground_shadows(&mut pass, pipelines);
        triangles
    }

    /// Redraws the G-buffer if it is out of date, and returns the number of triangles in it.
    /// Returns `None` if the target has no G-buffer.
    fn update_gbuffer(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        view: &View,
        groups: &[wgpu::BindGroup],
    ) -> Option<usize> {
        let gbuffer = self.target.gbuffer.as_mut()?;
        let [color, normal, depth] = &gbuffer.layers;
        gbuffer.drawn_with.take_if(|shown| shown.0 != *view);
        let (_, triangles) = *gbuffer.drawn_with.get_or_insert_with(|| {
            gbuffer.lit_by = None;
            let colors = [(color, None), (normal, None)];
            let mut pass = begin_with(encoder, &colors, Some(depth), Start::Cleared);
            bind(&mut pass, groups);
            (*view, self.tiles.draw(&mut pass, view, &self.pipelines.tiles))
        });
        gbuffer::copy(encoder, depth, &self.target.depth);
        Some(triangles)
    }

    /// Shades the parts of the G-buffer whose lighting has changed, and copies the result to the
    /// frame.
    fn shade_gbuffer(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        frame: &Frame,
        light: &LightUniform,
        groups: &[wgpu::BindGroup],
    ) {
        let Some(gbuffer) = &mut self.target.gbuffer else { return };
        let last = gbuffer.lit_by.replace((*light, frame.props.to_vec()));
        let dirty_region =
            last.filter(|it| it.0 == *light).map(|it| self.dirty_region(frame, light, &it.1));
        let Target { size, gbuffer: Some(gbuffer), depth, raw, .. } = &self.target else { return };

        let mut pass = begin_with(encoder, &[(&gbuffer.lit, None)], Some(depth), Start::Kept);
        bind(&mut pass, groups);
        if dirty_region.is_none() {
            self.draw_backdrops(&mut pass, frame);
        }
        let layers = gbuffer.layers.each_ref().map(TextureView);
        pass.set_bind_group(2, &self.gpu.bind(&self.pipelines.gbuffer_layout, &layers), &[]);
        pass.set_pipeline(&self.pipelines.deferred_surface);
        let whole = vec![[0, 0, size[0], size[1]]];
        for [left, top, width, height] in dirty_region.map_or(whole, |it| it.rectangles()) {
            pass.set_scissor_rect(left, top, width, height);
            pass.draw(0..3, 0..1);
        }
        drop(pass);
        gbuffer::copy(encoder, &gbuffer.lit, raw);
    }

    /// Returns the part of the image in which the shadows of the frame's props may differ from
    /// those of the `earlier` props.
    fn dirty_region(&self, frame: &Frame, light: &LightUniform, earlier: &[Prop]) -> DirtyRegion {
        let (mut dirty_region, floor) =
            (DirtyRegion::new(frame.camera, self.target.size), self.tiles.floor());
        let margin = SHADOW_MARGIN_TEXELS * light.map_scale.x;
        let toward_light = light.toward_light.truncate().as_dvec3();
        let pairs = (0..earlier.len().max(frame.props.len()))
            .map(|index| [earlier.get(index), frame.props.get(index)]);
        for prop in pairs.filter(|[old, new]| old != new).flatten().flatten() {
            if let Some(radius) = self.props.radius(prop) {
                dirty_region.add_shadow(
                    (prop.position, (radius + margin).into()),
                    toward_light,
                    floor,
                );
            }
        }
        dirty_region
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

    /// Runs a full-screen pass that writes `output`.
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
        coverage: &[OrthoView; 3],
    ) -> LightUniform {
        let camera = &frame.camera;
        let origin = camera.view(size).origin;
        let [right, up, forward] = camera.axes();
        let half = size / 2.0 / camera.focal_length(size);
        let texel_m = |map: &OrthoView| 2.0 * map.half_width / self.quality.shadow_side() as f32;
        // Reduce the haze for a distant camera, so that a whole town stays clear.
        let haze = 1.0 / (HAZE_DISTANCE_M + 4.0 * camera.eye.distance(camera.target));
        LightUniform {
            map_from_relative: coverage.map(|map| map.view.clip_from(origin)),
            map_scale: Vec4::new(
                texel_m(&coverage[0]),
                texel_m(&coverage[1]),
                coverage[2].depth,
                1.0 / self.quality.shadow_side() as f32,
            ),
            eye: (camera.eye - origin).extend(frame.backdrop_height - origin.z).as_vec4(),
            ray_basis: [right * half.x, up * half.y, forward]
                .map(|axis| axis.extend(0.0).as_vec4()),
            toward_light: daylight.toward_light.extend(0.0),
            direct: daylight.direct.extend(0.0),
            ambient: daylight.ambient.extend(daylight.night),
            zenith: daylight.zenith.extend(0.0),
            horizon: daylight.horizon.extend(haze as f32),
            sea_centre: frame
                .sea
                .centre
                .extend(f64::from(frame.backdrop as u8))
                .extend(0.0)
                .as_vec4(),
            sea_bearings: [0, 32, 64, 96].map(|first| (frame.sea.bearings >> first) as u32),
        }
    }

    fn uniform(&self, content: &impl Pod) -> wgpu::Buffer {
        self.gpu.buffer(std::slice::from_ref(content), wgpu::BufferUsages::UNIFORM)
    }

    fn bind_view(&self, clip_from_relative: Mat4, origin: DVec3) -> wgpu::BindGroup {
        let [x, y, z, w] = [0, 1, 2, 3].map(|column| clip_from_relative.col(column));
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
            TextureView(&self.occlusion),
            Sampler(&self.samplers.clamping),
        ];
        self.gpu.bind(&self.pipelines.light_layout, &resources)
    }
}

fn bind(pass: &mut wgpu::RenderPass, groups: &[wgpu::BindGroup]) {
    (0..).zip(groups).for_each(|(index, group)| pass.set_bind_group(index, group, &[]));
}
