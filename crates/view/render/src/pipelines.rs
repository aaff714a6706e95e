//! Compiles the shaders, and creates the render pipelines.

use flaneur_gpu::Gpu;
use wgpu::{
    BindingType, CompareFunction, SamplerBindingType, TextureSampleType, TextureViewDimension,
};

use crate::Quality;
use crate::materials::SurfaceVertex;
use crate::models::{MAPS, ModelVertex};
use crate::people::{FIGURE_BUFFERS, shared_shader};
use crate::props::{PropInstance, PropVertex};
use crate::shadows::OCCLUSION_FORMAT;
use crate::target::{COLOR_FORMAT, DEPTH_FORMAT};
use crate::tiles::Instance;

/// The shaders of the main pass and the shadow passes.
const SCENE_SHADERS: &str = concat!(
    include_str!("shaders/screen.wgsl"),
    include_str!("shaders/light.wgsl"),
    include_str!("shaders/sky.wgsl"),
    include_str!("shaders/surface.wgsl"),
    include_str!("shaders/model.wgsl"),
    include_str!("shaders/props.wgsl"),
    include_str!("shaders/crowd/figure.wgsl"),
    include_str!("shaders/crowd/cards.wgsl"),
);
/// The shader that blurs the overhead depth map for ambient occlusion.
const OCCLUSION_SHADER: &str =
    concat!(include_str!("shaders/screen.wgsl"), include_str!("shaders/occlusion.wgsl"));
/// The shader of the antialiasing pass.
const ANTIALIASING_SHADER: &str =
    concat!(include_str!("shaders/screen.wgsl"), include_str!("shaders/antialiasing.wgsl"));

/// The pipelines that draw the static scene in one pass.
pub(crate) struct TilePipelines {
    pub surface: wgpu::RenderPipeline,
    pub model: wgpu::RenderPipeline,
}

pub(crate) struct Pipelines {
    pub view_layout: wgpu::BindGroupLayout,
    pub light_layout: wgpu::BindGroupLayout,
    pub crowd_layout: wgpu::BindGroupLayout,
    pub gbuffer_layout: wgpu::BindGroupLayout,
    pub model_layout: wgpu::BindGroupLayout,
    pub tiles: TilePipelines,
    pub tiles_depth: TilePipelines,
    pub prop: wgpu::RenderPipeline,
    pub prop_depth: wgpu::RenderPipeline,
    pub figure: wgpu::RenderPipeline,
    /// A pipeline with per-vertex lighting. It exists at low quality, for characters without
    /// textures.
    pub plain_figure: Option<wgpu::RenderPipeline>,
    pub figure_depth: wgpu::RenderPipeline,
    pub impostor: wgpu::RenderPipeline,
    pub speck: wgpu::RenderPipeline,
    pub sun_card: wgpu::RenderPipeline,
    pub ground_shadow: wgpu::RenderPipeline,
    /// The pipelines for the sky, for fields, and for fields with sea.
    pub backdrops: [wgpu::RenderPipeline; 3],
    pub deferred_surface: wgpu::RenderPipeline,
    pub occlusion: wgpu::RenderPipeline,
    pub antialiasing: wgpu::RenderPipeline,
}

#[derive(Clone)]
struct PipelineSpec<'a> {
    module: &'a wgpu::ShaderModule,
    layout: Option<&'a wgpu::PipelineLayout>,
    vertex: &'a str,
    buffers: &'a [Option<wgpu::VertexBufferLayout<'a>>],
    /// The fragment entry point and its colour targets.
    fragment: Option<(&'a str, Vec<wgpu::ColorTargetState>)>,
    /// Whether depth is written; `None` for a pass without depth.
    writes_depth: Option<bool>,
    compare: CompareFunction,
    samples: u32,
    draws_back_faces: bool,
}

impl<'a> PipelineSpec<'a> {
    fn full_screen(
        module: &'a wgpu::ShaderModule,
        fragment: &'a str,
        format: wgpu::TextureFormat,
    ) -> Self {
        let fragment = Some((fragment, vec![format.into()]));
        Self {
            module,
            layout: None,
            vertex: "cover_screen",
            buffers: &[],
            fragment,
            writes_depth: None,
            compare: CompareFunction::Always,
            samples: 1,
            draws_back_faces: false,
        }
    }

    fn build(self, device: &wgpu::Device) -> wgpu::RenderPipeline {
        let (entry_point, target) = self.fragment.unzip();
        let target: Vec<_> = target.into_iter().flatten().map(Some).collect();
        // Depth-only passes cull nothing: a single face, such as an awning, must cast a shadow
        // whichever way it faces.
        let cull_mode = target.first().filter(|_| !self.draws_back_faces).map(|_| wgpu::Face::Back);
        device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: entry_point.or(Some(self.vertex)),
            layout: self.layout,
            vertex: wgpu::VertexState {
                module: self.module,
                entry_point: Some(self.vertex),
                compilation_options: Default::default(),
                buffers: self.buffers,
            },
            fragment: entry_point.map(|_| wgpu::FragmentState {
                module: self.module,
                entry_point,
                compilation_options: Default::default(),
                targets: target.as_slice(),
            }),
            primitive: wgpu::PrimitiveState { cull_mode, ..Default::default() },
            depth_stencil: self.writes_depth.map(|writes| wgpu::DepthStencilState {
                format: DEPTH_FORMAT,
                depth_write_enabled: Some(writes),
                depth_compare: Some(self.compare),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: wgpu::MultisampleState { count: self.samples, ..Default::default() },
            multiview_mask: None,
            cache: None,
        })
    }
}

impl Pipelines {
    pub fn new(gpu: &Gpu, quality: Quality) -> Self {
        let device = gpu.device();
        let compile = |source: &str| {
            let source = format!("const HIGH_QUALITY = {};\n{source}", quality == Quality::High);
            device.create_shader_module(wgpu::ShaderModuleDescriptor {
                label: None,
                source: wgpu::ShaderSource::Wgsl(source.into()),
            })
        };
        let [view_layout, light_layout, crowd_layout, gbuffer_layout, model_layout] =
            bind_group_layouts(device);
        let layout = |bind_group_layouts| {
            device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                label: None,
                bind_group_layouts,
                immediate_size: 0,
            })
        };
        let groups = [Some(&view_layout), Some(&light_layout), Some(&crowd_layout)];
        let dark_groups = [Some(&view_layout), None, Some(&crowd_layout)];
        let (unlit, lit) = (layout(&groups[..1]), layout(&groups[..2]));
        let (unlit_crowd, lit_crowd) = (layout(&dark_groups[..]), layout(&groups[..]));
        let deferred_groups = [Some(&view_layout), Some(&light_layout), Some(&gbuffer_layout)];
        let lit_deferred = layout(&deferred_groups[..]);
        let model_groups = [Some(&view_layout), Some(&light_layout), Some(&model_layout)];
        let dark_model_groups = [Some(&view_layout), None, Some(&model_layout)];
        let (lit_model, unlit_model) = (layout(&model_groups[..]), layout(&dark_model_groups[..]));
        let opaque = |entry| Some((entry, vec![COLOR_FORMAT.into()]));
        // With multisampling, shade impostors per sample, which antialiases them.
        let sampling = if quality.samples() > 1 { "@interpolate(perspective, sample)" } else { "" };
        let near = format!("const NEAR_M = {};\n", crate::camera::NEAR_M);
        let scene =
            [&near, &shared_shader(), flaneur_character::PAINT_SHADER, SCENE_SHADERS].concat();
        let blended = wgpu::ColorTargetState {
            format: COLOR_FORMAT,
            blend: Some(wgpu::BlendState::ALPHA_BLENDING),
            write_mask: wgpu::ColorWrites::COLOR,
        };

        let surface = PipelineSpec {
            module: &compile(&scene.replace("PER_SAMPLE", sampling)),
            layout: Some(&lit),
            vertex: "vertex_surface",
            buffers: &[Some(SurfaceVertex::LAYOUT), Some(Instance::LAYOUT)],
            fragment: opaque("shade_surface"),
            writes_depth: Some(true),
            compare: CompareFunction::GreaterEqual,
            samples: quality.samples(),
            draws_back_faces: false,
        };
        let prop = PipelineSpec {
            vertex: "vertex_prop",
            buffers: &[Some(PropVertex::LAYOUT), Some(PropInstance::LAYOUT)],
            fragment: opaque("shade_prop"),
            ..surface.clone()
        };
        let figure = PipelineSpec {
            vertex: "vertex_figure",
            layout: Some(&lit_crowd),
            buffers: FIGURE_BUFFERS,
            fragment: opaque("shade_figure"),
            ..surface.clone()
        };
        let plain_figure = PipelineSpec {
            vertex: "vertex_plain_figure",
            fragment: opaque("shade_plain_figure"),
            ..figure.clone()
        };
        let depth_only = |spec: &PipelineSpec| {
            PipelineSpec { layout: Some(&unlit), fragment: None, samples: 1, ..spec.clone() }
                .build(device)
        };
        let sky = PipelineSpec {
            vertex: "cover_screen",
            buffers: &[],
            fragment: opaque("shade_sky"),
            writes_depth: Some(false),
            ..surface.clone()
        };
        // A full-screen triangle at the farthest depth, which passes the depth test wherever a tile
        // was drawn.
        let deferred_surface = PipelineSpec {
            layout: Some(&lit_deferred),
            fragment: opaque("shade_deferred"),
            compare: CompareFunction::Less,
            ..sky.clone()
        };
        let for_tiles = |forward, deferred| match quality.samples() {
            1 => Some((deferred, vec![COLOR_FORMAT.into(); 2])),
            _ => opaque(forward),
        };
        let model = PipelineSpec {
            layout: Some(&lit_model),
            vertex: "vertex_model",
            buffers: &[Some(ModelVertex::LAYOUT), Some(Instance::LAYOUT)],
            fragment: for_tiles("shade_model", "write_model_gbuffer"),
            draws_back_faces: true,
            ..surface.clone()
        };
        let model_depth = PipelineSpec {
            layout: Some(&unlit_model),
            fragment: Some(("cut_model_shadow", Vec::new())),
            samples: 1,
            ..model.clone()
        };
        let card =
            |vertex, fragment| PipelineSpec { vertex, buffers: &[], fragment, ..figure.clone() };
        let ground_shadow = PipelineSpec {
            writes_depth: Some(false),
            ..card("vertex_ground_shadow", Some(("shade_ground_shadow", vec![blended])))
        };
        let for_map =
            |spec| PipelineSpec { layout: Some(&unlit_crowd), samples: 1, ..spec }.build(device);
        Self {
            prop_depth: depth_only(&prop),
            prop: prop.build(device),
            tiles_depth: TilePipelines {
                surface: depth_only(&surface),
                model: model_depth.build(device),
            },
            figure_depth: for_map(PipelineSpec { fragment: None, ..figure.clone() }),
            sun_card: for_map(card("vertex_sun_card", Some(("alpha_test_sun_card", Vec::new())))),
            impostor: card("vertex_impostor", opaque("shade_impostor")).build(device),
            speck: card("vertex_speck", opaque("shade_speck")).build(device),
            tiles: TilePipelines {
                surface: PipelineSpec {
                    fragment: for_tiles("shade_surface", "write_gbuffer"),
                    ..surface
                }
                .build(device),
                model: model.build(device),
            },
            deferred_surface: deferred_surface.build(device),
            figure: figure.build(device),
            plain_figure: (quality == Quality::Low).then(|| plain_figure.build(device)),
            ground_shadow: ground_shadow.build(device),
            backdrops: ["shade_sky", "shade_fields", "shade_coast"]
                .map(|entry| PipelineSpec { fragment: opaque(entry), ..sky.clone() }.build(device)),
            occlusion: PipelineSpec::full_screen(
                &compile(OCCLUSION_SHADER),
                "blur_heights",
                OCCLUSION_FORMAT,
            )
            .build(device),
            antialiasing: PipelineSpec::full_screen(
                &compile(ANTIALIASING_SHADER),
                "smooth_edges",
                COLOR_FORMAT,
            )
            .build(device),
            view_layout,
            light_layout,
            crowd_layout,
            gbuffer_layout,
            model_layout,
        }
    }
}

/// The layouts of groups 0 and 1 of `light.wgsl`, and of group 2 of `crowd/figure.wgsl`, of
/// `surface.wgsl` and of `model.wgsl`.
fn bind_group_layouts(device: &wgpu::Device) -> [wgpu::BindGroupLayout; 5] {
    let layout = |types: &[BindingType]| {
        let visibility = wgpu::ShaderStages::VERTEX_FRAGMENT;
        let entries = (0..).zip(types).map(|(binding, &ty)| wgpu::BindGroupLayoutEntry {
            binding,
            visibility,
            ty,
            count: None,
        });
        device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
            label: None,
            entries: &entries.collect::<Vec<_>>(),
        })
    };
    let uniform = BindingType::Buffer {
        ty: wgpu::BufferBindingType::Uniform,
        has_dynamic_offset: false,
        min_binding_size: None,
    };
    let texture = |sample_type, view_dimension| BindingType::Texture {
        sample_type,
        view_dimension,
        multisampled: false,
    };
    let filtered = TextureSampleType::Float { filterable: true };
    let light = [
        uniform,
        texture(filtered, TextureViewDimension::D2Array),
        BindingType::Sampler(SamplerBindingType::Filtering),
        texture(TextureSampleType::Depth, TextureViewDimension::D2),
        texture(TextureSampleType::Depth, TextureViewDimension::D2),
        BindingType::Sampler(SamplerBindingType::Comparison),
        texture(filtered, TextureViewDimension::D2),
        BindingType::Sampler(SamplerBindingType::Filtering),
    ];
    let storage = BindingType::Buffer {
        ty: wgpu::BufferBindingType::Storage { read_only: true },
        has_dynamic_offset: false,
        min_binding_size: None,
    };
    let crowd = [
        &[uniform][..],
        &[storage; 5],
        &[texture(TextureSampleType::Uint, TextureViewDimension::D2); 2],
        &[texture(filtered, TextureViewDimension::D2Array); 2],
        &[BindingType::Sampler(SamplerBindingType::Filtering)],
    ];
    let gbuffer = [filtered, filtered, TextureSampleType::Depth]
        .map(|it| texture(it, TextureViewDimension::D2));
    let model = [
        &[uniform][..],
        &[texture(filtered, TextureViewDimension::D2); MAPS.len()],
        &[BindingType::Sampler(SamplerBindingType::Filtering); MAPS.len()],
    ];
    [&[uniform][..], &light, &crowd.concat(), &gbuffer, &model.concat()].map(layout)
}
