//! The shaders, and how each pass uses them.

use flaneur_gpu::Gpu;
use wgpu::{
    BindingType, CompareFunction, SamplerBindingType, TextureSampleType, TextureViewDimension,
};

use crate::Quality;
use crate::materials::SurfaceVertex;
use crate::people::{FigureInstance, FigureVertex};
use crate::props::{PropInstance, PropVertex};
use crate::shadows::SURROUNDINGS_FORMAT;
use crate::target::{COLOR_FORMAT, DEPTH_FORMAT};
use crate::tiles::Instance;

const SCENE_SHADERS: &str = concat!(
    include_str!("shaders/screen.wgsl"),
    include_str!("shaders/light.wgsl"),
    include_str!("shaders/sky.wgsl"),
    include_str!("shaders/surface.wgsl"),
    include_str!("shaders/props.wgsl"),
    include_str!("shaders/people.wgsl"),
);
const SURROUNDINGS_SHADER: &str =
    concat!(include_str!("shaders/screen.wgsl"), include_str!("shaders/surroundings.wgsl"));
const SMOOTHING_SHADER: &str =
    concat!(include_str!("shaders/screen.wgsl"), include_str!("shaders/smoothing.wgsl"));

pub(crate) struct Pipelines {
    pub view_layout: wgpu::BindGroupLayout,
    pub light_layout: wgpu::BindGroupLayout,
    pub surface: wgpu::RenderPipeline,
    pub surface_depth: wgpu::RenderPipeline,
    pub prop: wgpu::RenderPipeline,
    pub prop_depth: wgpu::RenderPipeline,
    pub figure: wgpu::RenderPipeline,
    pub figure_depth: wgpu::RenderPipeline,
    pub foot_shadow: wgpu::RenderPipeline,
    pub sky: wgpu::RenderPipeline,
    pub surroundings: wgpu::RenderPipeline,
    pub smoothing: wgpu::RenderPipeline,
}

#[derive(Clone)]
struct Recipe<'a> {
    module: &'a wgpu::ShaderModule,
    layout: Option<&'a wgpu::PipelineLayout>,
    vertex: &'a str,
    buffers: &'a [Option<wgpu::VertexBufferLayout<'a>>],
    fragment: Option<(&'a str, wgpu::ColorTargetState)>,
    /// Whether depth is written; `None` for a pass without depth.
    writes_depth: Option<bool>,
    samples: u32,
}

impl<'a> Recipe<'a> {
    fn over_screen(
        module: &'a wgpu::ShaderModule,
        fragment: &'a str,
        format: wgpu::TextureFormat,
    ) -> Self {
        let fragment = Some((fragment, format.into()));
        Self {
            module,
            layout: None,
            vertex: "cover_screen",
            buffers: &[],
            fragment,
            writes_depth: None,
            samples: 1,
        }
    }

    fn build(self, device: &wgpu::Device) -> wgpu::RenderPipeline {
        let (entry_point, target) = self.fragment.unzip();
        let targets = [target];
        // Single faces, such as an awning, must cast a shadow whichever way they face.
        let cull_mode = entry_point.map(|_| wgpu::Face::Back);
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
                targets: &targets,
            }),
            primitive: wgpu::PrimitiveState { cull_mode, ..Default::default() },
            depth_stencil: self.writes_depth.map(|writes| wgpu::DepthStencilState {
                format: DEPTH_FORMAT,
                depth_write_enabled: Some(writes),
                depth_compare: Some(CompareFunction::GreaterEqual),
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
        let (view_layout, light_layout) = bind_group_layouts(device);
        let layout = |bind_group_layouts| {
            device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                label: None,
                bind_group_layouts,
                immediate_size: 0,
            })
        };
        let groups = [Some(&view_layout), Some(&light_layout)];
        let (unlit, lit) = (layout(&groups[..1]), layout(&groups[..]));
        let opaque = |entry| Some((entry, COLOR_FORMAT.into()));
        let blended = wgpu::ColorTargetState {
            format: COLOR_FORMAT,
            blend: Some(wgpu::BlendState::ALPHA_BLENDING),
            write_mask: wgpu::ColorWrites::COLOR,
        };

        let surface = Recipe {
            module: &compile(SCENE_SHADERS),
            layout: Some(&lit),
            vertex: "place_surface",
            buffers: &[Some(SurfaceVertex::LAYOUT), Some(Instance::LAYOUT)],
            fragment: opaque("shade_surface"),
            writes_depth: Some(true),
            samples: quality.samples(),
        };
        let prop = Recipe {
            vertex: "place_prop",
            buffers: &[Some(PropVertex::LAYOUT), Some(PropInstance::LAYOUT)],
            fragment: opaque("shade_prop"),
            ..surface.clone()
        };
        let figure = Recipe {
            vertex: "place_figure",
            buffers: &[Some(FigureVertex::LAYOUT), Some(FigureInstance::LAYOUT)],
            fragment: opaque("shade_figure"),
            ..surface.clone()
        };
        let depth_only = |recipe: &Recipe| {
            Recipe { layout: Some(&unlit), fragment: None, samples: 1, ..recipe.clone() }
                .build(device)
        };
        let sky = Recipe {
            vertex: "cover_screen",
            buffers: &[],
            fragment: opaque("shade_sky"),
            writes_depth: Some(false),
            ..surface.clone()
        };
        let foot_shadow = Recipe {
            vertex: "place_foot_shadow",
            buffers: &[Some(FigureInstance::LAYOUT)],
            fragment: Some(("shade_foot_shadow", blended)),
            ..sky.clone()
        };
        Self {
            prop_depth: depth_only(&prop),
            prop: prop.build(device),
            surface_depth: depth_only(&surface),
            figure_depth: depth_only(&figure),
            surface: surface.build(device),
            figure: figure.build(device),
            foot_shadow: foot_shadow.build(device),
            sky: sky.build(device),
            surroundings: Recipe::over_screen(
                &compile(SURROUNDINGS_SHADER),
                "blur_heights",
                SURROUNDINGS_FORMAT,
            )
            .build(device),
            smoothing: Recipe::over_screen(
                &compile(SMOOTHING_SHADER),
                "smooth_edges",
                COLOR_FORMAT,
            )
            .build(device),
            view_layout,
            light_layout,
        }
    }
}

/// Groups 0 and 1 of `light.wgsl`.
fn bind_group_layouts(device: &wgpu::Device) -> (wgpu::BindGroupLayout, wgpu::BindGroupLayout) {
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
    (layout(&[uniform]), layout(&light))
}

/// Binds resources in order, from binding 0.
pub(crate) fn bind(
    gpu: &Gpu,
    layout: &wgpu::BindGroupLayout,
    resources: &[wgpu::BindingResource],
) -> wgpu::BindGroup {
    let entries = (0..)
        .zip(resources)
        .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource: resource.clone() });
    gpu.device().create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout,
        entries: &entries.collect::<Vec<_>>(),
    })
}
