//! People: chosen, dressed and sorted by size on the CPU, posed in the vertex shader.

mod figure;
mod outfit;

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use flaneur_gpu::Gpu;
use glam::{DVec2, DVec3};

use crate::Camera;
use crate::tiles::Geometry;
pub(crate) use figure::FigureVertex;
use figure::Fineness;
use outfit::Outfit;

/// The height of the figure as it is modelled.
const MODEL_HEIGHT_M: f32 = 1.75;
/// Two steps of a figure of that height.
const STRIDE_M: f32 = 1.45;
/// At and above this speed the limbs swing fully.
const FULL_SWING_SPEED: f32 = 1.3;
/// Distant people are enlarged to this height in pixels, so that a crowd shows from the air...
const MIN_HEIGHT_PX: f32 = 5.0;
/// ...but never to more than this many times their size.
const MAX_ENLARGEMENT: f32 = 2.2;
/// People just outside the picture still cast shadows into it.
const SHADOW_MARGIN_M: f32 = 4.0;

/// Somebody to draw.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Person {
    /// Chooses height, skin, hair and clothes.
    pub id: u64,
    /// The point between the feet.
    pub position: DVec3,
    /// Radians anticlockwise from east.
    pub heading: f32,
    /// Metres a second; sets how far the limbs swing.
    pub speed: f32,
    /// Metres walked so far; sets the moment in the stride.
    pub walked: f32,
}

impl Person {
    /// Somebody who stands facing east.
    pub fn standing(id: u64, position: DVec3) -> Self {
        Self { id, position, heading: 0.0, speed: 0.0, walked: 0.0 }
    }
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct FigureInstance {
    /// In the near frame, then the scale.
    place: [f32; 4],
    /// Heading, phase of the stride, swing.
    gait: [f32; 3],
    colors: [[u8; 4]; 4],
}

impl FigureInstance {
    pub const LAYOUT: wgpu::VertexBufferLayout<'static> = wgpu::VertexBufferLayout {
        array_stride: size_of::<Self>() as u64,
        step_mode: wgpu::VertexStepMode::Instance,
        attributes: &wgpu::vertex_attr_array![3 => Float32x4, 4 => Float32x3, 5 => Unorm8x4, 6 => Unorm8x4, 7 => Unorm8x4, 8 => Unorm8x4],
    };
}

pub(crate) struct Crowd {
    figures: [Geometry; 3],
    instances: wgpu::Buffer,
    /// The instances of each of `figures`.
    ranges: [Range<u32>; 3],
}

impl Crowd {
    pub fn new(gpu: &Gpu) -> Self {
        let figures = Fineness::ALL.map(|fineness| {
            let (vertices, triangles) = figure::model(fineness);
            Geometry::upload(gpu, &vertices, &triangles)
        });
        Self { figures, instances: instance_buffer(gpu, 1024), ranges: Default::default() }
    }

    /// Uploads those who are in view, and returns their number.
    pub fn select(&mut self, gpu: &Gpu, people: &[Person], camera: &Camera, size: DVec2) -> usize {
        let view = camera.view(size);
        let frustum = view.frustum();
        let focal_length = camera.focal_length(size) as f32;
        let mut sorted: [Vec<FigureInstance>; 3] = Default::default();
        for person in
            people.iter().filter(|person| frustum.touches_sphere(person.position, SHADOW_MARGIN_M))
        {
            let outfit = Outfit::of(person.id);
            let height_px =
                outfit.height * focal_length / person.position.distance(camera.eye) as f32;
            let scale = outfit.height / MODEL_HEIGHT_M;
            let enlargement = (MIN_HEIGHT_PX / height_px).clamp(1.0, MAX_ENLARGEMENT);
            let phase = (person.walked / (STRIDE_M * scale) + outfit.first_step).fract()
                * std::f32::consts::TAU;
            sorted[Fineness::for_height(height_px) as usize].push(FigureInstance {
                place: (person.position - view.origin)
                    .as_vec3()
                    .extend(scale * enlargement)
                    .to_array(),
                gait: [
                    person.heading,
                    phase,
                    (person.speed / FULL_SWING_SPEED).clamp(0.0, 1.0).sqrt(),
                ],
                colors: outfit.colors,
            });
        }
        let mut end = 0;
        self.ranges = sorted.each_ref().map(|group| {
            let start = end;
            end += group.len() as u32;
            start..end
        });
        let instances = sorted.concat();
        let bytes: &[u8] = bytemuck::cast_slice(&instances);
        if bytes.len() as u64 > self.instances.size() {
            self.instances = instance_buffer(gpu, bytes.len().next_power_of_two() as u64);
        }
        gpu.queue().write_buffer(&self.instances, 0, bytes);
        instances.len()
    }

    pub fn draw_figures(&self, pass: &mut wgpu::RenderPass) {
        pass.set_vertex_buffer(1, self.instances.slice(..));
        for (figure, instances) in self.figures.iter().zip(&self.ranges) {
            figure.draw(pass, instances.clone());
        }
    }

    /// Specks get none.
    pub fn draw_foot_shadows(&self, pass: &mut wgpu::RenderPass) {
        pass.set_vertex_buffer(0, self.instances.slice(..));
        pass.draw(0..6, 0..self.ranges[Fineness::Speck as usize].start);
    }
}

fn instance_buffer(gpu: &Gpu, size: u64) -> wgpu::Buffer {
    gpu.device().create_buffer(&wgpu::BufferDescriptor {
        label: Some("people"),
        size,
        usage: wgpu::BufferUsages::VERTEX | wgpu::BufferUsages::COPY_DST,
        mapped_at_creation: false,
    })
}
