//! Dynamic props: rigid objects such as vehicles, signal heads and loose objects.
//!
//! Each mesh is kept on the GPU under an id, and each frame lists its instances. The CPU culls them
//! and groups them by mesh, and each group is one draw call.

mod export;
mod mesh;
mod shadow;

use std::collections::BTreeMap;
use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use flaneur_gpu::Gpu;
use glam::{DVec2, DVec3, Quat, Vec3};

use crate::Camera;
use crate::tiles::Geometry;
pub(crate) use mesh::PropVertex;
pub use mesh::{Paint, PropMesh};
pub(crate) use shadow::PropShadows;

/// An instance narrower than this, in pixels, uses its second simplest mesh.
const MEDIUM_PX: f32 = 220.0;
/// An instance narrower than this, in pixels, uses its simplest mesh.
const DISTANT_PX: f32 = 40.0;
/// An instance narrower than this, in pixels, is not drawn.
const MIN_PX: f32 = 0.7;
/// Props within this distance of the frustum, in metres, are kept, because their shadows may fall
/// into it.
const SHADOW_MARGIN_M: f32 = 6.0;

/// The id of a prop's mesh. The caller chooses it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PropId(pub u64);

/// One instance of a [`PropMesh`]. It is not drawn if its mesh has not been set.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Prop {
    /// The id of the mesh.
    pub mesh: PropId,
    /// The position of the mesh's origin.
    pub position: DVec3,
    /// A unit quaternion.
    pub rotation: Quat,
    /// The scale along the mesh's own axes. Each component must be positive.
    pub scale: Vec3,
    /// The sRGB colour that multiplies the mesh's tinted paints.
    pub tint: [u8; 3],
    /// A bit for each lamp that is lit.
    pub lamps: u8,
}

impl Prop {
    /// Creates a white instance with no rotation, unit scale and no lamps lit.
    pub fn new(mesh: PropId, position: DVec3) -> Self {
        let (rotation, scale) = (Quat::IDENTITY, Vec3::ONE);
        Self { mesh, position, rotation, scale, tint: [255; 3], lamps: 0 }
    }
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct PropInstance {
    /// In the camera-relative frame.
    position: [f32; 3],
    rotation: [f32; 4],
    scale: [f32; 3],
    /// The sRGB tint, and then the mask of lit lamps.
    tint: [u8; 4],
}

impl PropInstance {
    pub const LAYOUT: wgpu::VertexBufferLayout<'static> = wgpu::VertexBufferLayout {
        array_stride: size_of::<Self>() as u64,
        step_mode: wgpu::VertexStepMode::Instance,
        attributes: &wgpu::vertex_attr_array![4 => Float32x3, 5 => Float32x4, 6 => Float32x3, 7 => Uint8x4],
    };
}

struct Model {
    radius: f32,
    /// The levels of detail, finest first.
    levels: Vec<Level>,
}

struct Level {
    geometry: Geometry,
    chosen: Vec<PropInstance>,
    /// The range of `chosen` in the instance buffer.
    range: Range<u32>,
}

#[derive(Default)]
pub(crate) struct Props {
    models: BTreeMap<PropId, Model>,
    instances: Option<wgpu::Buffer>,
}

impl Props {
    pub fn insert(&mut self, gpu: &Gpu, id: PropId, mesh: &PropMesh) {
        let level = |mesh: &PropMesh| Level {
            geometry: Geometry::upload(gpu, &mesh.vertices, &mesh.triangles),
            chosen: Vec::new(),
            range: 0..0,
        };
        let levels =
            std::iter::successors(Some(mesh), |it| it.distant.as_deref()).map(level).collect();
        self.models.insert(id, Model { radius: mesh.radius(), levels });
    }

    pub fn remove(&mut self, id: PropId) {
        self.models.remove(&id);
    }

    pub fn contains(&self, id: PropId) -> bool {
        self.models.contains_key(&id)
    }

    /// The radius of an instance's bounding sphere, or `None` if its mesh has not been set.
    pub fn radius(&self, prop: &Prop) -> Option<f32> {
        Some(self.models.get(&prop.mesh)?.radius * prop.scale.max_element())
    }

    /// Culls the props, uploads those in view, and returns their number.
    pub fn select(&mut self, gpu: &Gpu, props: &[Prop], camera: &Camera, size: DVec2) -> usize {
        let view = camera.view(size);
        let (frustum, focal_length) = (view.frustum(), camera.focal_length(size) as f32);
        for prop in props {
            let Some(model) = self.models.get_mut(&prop.mesh) else { continue };
            let radius = model.radius * prop.scale.max_element();
            let width_px = 2.0 * radius * focal_length / prop.position.distance(camera.eye) as f32;
            if width_px < MIN_PX || !frustum.touches_sphere(prop.position, radius + SHADOW_MARGIN_M)
            {
                continue;
            }
            let level = match width_px {
                ..DISTANT_PX => model.levels.len() - 1,
                ..MEDIUM_PX => model.levels.len().saturating_sub(2),
                _ => 0,
            };
            let [red, green, blue] = prop.tint;
            model.levels[level].chosen.push(PropInstance {
                position: (prop.position - view.origin).as_vec3().to_array(),
                rotation: prop.rotation.to_array(),
                scale: prop.scale.to_array(),
                tint: [red, green, blue, prop.lamps],
            });
        }
        let mut all = Vec::new();
        for level in self.models.values_mut().flat_map(|model| &mut model.levels) {
            let first = all.len() as u32;
            all.append(&mut level.chosen);
            level.range = first..all.len() as u32;
        }
        self.upload(gpu, bytemuck::cast_slice(&all));
        all.len()
    }

    fn upload(&mut self, gpu: &Gpu, bytes: &[u8]) {
        if bytes.is_empty() {
            return;
        }
        self.instances.take_if(|buffer| buffer.size() < bytes.len() as u64);
        let buffer = self.instances.get_or_insert_with(|| {
            gpu.device().create_buffer(&wgpu::BufferDescriptor {
                label: Some("props"),
                size: bytes.len().next_power_of_two() as u64,
                usage: wgpu::BufferUsages::VERTEX | wgpu::BufferUsages::COPY_DST,
                mapped_at_creation: false,
            })
        });
        gpu.queue().write_buffer(buffer, 0, bytes);
    }

    pub fn draw(&self, pass: &mut wgpu::RenderPass, pipeline: &wgpu::RenderPipeline) {
        let Some(instances) = &self.instances else { return };
        pass.set_pipeline(pipeline);
        pass.set_vertex_buffer(1, instances.slice(..));
        for level in self.models.values().flat_map(|model| &model.levels) {
            level.geometry.draw(pass, level.range.clone());
        }
    }
}
