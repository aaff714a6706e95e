//! The static scene on the GPU: tiles, each with its own mesh and with instances of shared props.

use std::collections::BTreeMap;
use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use flaneur_asset::{Bounds, Mesh, MeshId, Placement};
use flaneur_gpu::Gpu;
use glam::{DVec3, Vec3};
use wgpu::BufferUsages;
use wgpu::util::DeviceExt;

use crate::camera::View;
use crate::materials::Materials;
use crate::models::{Model, ModelUploader};
use crate::pipelines::TilePipelines;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct Instance {
    translation: [f32; 3],
    rotation: [f32; 4],
    scale: [f32; 3],
}

impl Instance {
    pub const LAYOUT: wgpu::VertexBufferLayout<'static> = wgpu::VertexBufferLayout {
        array_stride: size_of::<Self>() as u64,
        step_mode: wgpu::VertexStepMode::Instance,
        attributes: &wgpu::vertex_attr_array![5 => Float32x3, 6 => Float32x4, 7 => Float32x3],
    };

    fn new(placement: &Placement) -> Self {
        Self {
            translation: placement.translation.as_vec3().to_array(),
            rotation: placement.rotation.to_array(),
            scale: placement.scale.to_array(),
        }
    }
}

pub(crate) fn upload<T: Pod>(gpu: &Gpu, usage: BufferUsages, content: &[T]) -> wgpu::Buffer {
    let contents = bytemuck::cast_slice(content);
    gpu.device().create_buffer_init(&wgpu::util::BufferInitDescriptor {
        label: None,
        contents,
        usage,
    })
}

/// An indexed triangle mesh on the GPU.
pub(crate) struct Geometry {
    vertices: wgpu::Buffer,
    indices: wgpu::Buffer,
    triangles: u32,
}

impl Geometry {
    pub fn upload<V: Pod>(gpu: &Gpu, vertices: &[V], triangles: &[[u32; 3]]) -> Self {
        Self {
            vertices: upload(gpu, BufferUsages::VERTEX, vertices),
            indices: upload(gpu, BufferUsages::INDEX, triangles),
            triangles: triangles.len() as u32,
        }
    }

    fn of_mesh(gpu: &Gpu, materials: &Materials, mesh: &Mesh) -> Self {
        let (mut vertices, mut triangles) = (Vec::new(), Vec::new());
        for part in &mesh.primitives {
            let first = vertices.len() as u32;
            vertices
                .extend(part.vertices.iter().map(|vertex| materials.pack(part.material, vertex)));
            triangles
                .extend(part.triangles.iter().map(|corners| corners.map(|index| index + first)));
        }
        Self::upload(gpu, &vertices, &triangles)
    }

    /// Records a draw of some instances, and returns the number of triangles.
    pub fn draw(&self, pass: &mut wgpu::RenderPass, instances: Range<u32>) -> usize {
        let count = self.triangles as usize * instances.len();
        if count > 0 {
            pass.set_vertex_buffer(0, self.vertices.slice(..));
            pass.set_index_buffer(self.indices.slice(..), wgpu::IndexFormat::Uint32);
            pass.draw_indexed(0..self.triangles * 3, 0, instances);
        }
        count
    }
}

struct Tile {
    origin: DVec3,
    /// The bounds of the mesh and the props, relative to `origin`.
    bounds: Bounds,
    geometry: Geometry,
    /// The tile's own transform, followed by those of its props, grouped as in `props`.
    instances: wgpu::Buffer,
    props: Vec<(usize, Range<u32>)>,
}

/// A mesh that tiles place.
enum Shape {
    Surface(Geometry),
    Model(Model),
}

#[derive(Default)]
pub(crate) struct Tiles {
    props: Vec<(Shape, Bounds)>,
    tiles: BTreeMap<u64, Tile>,
}

impl Tiles {
    pub fn with_props(
        gpu: &Gpu,
        materials: &Materials,
        mut models: ModelUploader,
        props: &[Mesh],
    ) -> Self {
        let props = props.iter().map(|mesh| {
            let surface = || Shape::Surface(Geometry::of_mesh(gpu, materials, mesh));
            (models.upload(mesh).map_or_else(surface, Shape::Model), mesh.bounds())
        });
        Self { props: props.collect(), tiles: BTreeMap::new() }
    }

    pub fn insert(
        &mut self,
        gpu: &Gpu,
        materials: &Materials,
        key: u64,
        (origin, mesh): (DVec3, &Mesh),
        mut placed: Vec<(MeshId, Placement)>,
    ) {
        placed.retain(|(prop, _)| {
            self.props.get(prop.0 as usize).is_some_and(|(_, bounds)| !bounds.is_empty())
        });
        placed.sort_by_key(|(prop, _)| *prop);
        let own = Some(mesh.bounds()).filter(|bounds| !bounds.is_empty());
        let mut corners: Vec<Vec3> = own.iter().flat_map(Bounds::corners).collect();
        let mut instances = vec![Instance::new(&Placement::at(origin))];
        let mut props = Vec::new();
        for group in placed.chunk_by(|a, b| a.0 == b.0) {
            let (prop, first) = (group[0].0.0 as usize, instances.len() as u32);
            props.push((prop, first..first + group.len() as u32));
            for (_, placement) in group {
                instances.push(Instance::new(placement));
                let world_from_prop = placement.parent_from_object();
                let in_tile = |corner: Vec3| {
                    (world_from_prop.transform_point3(corner.as_dvec3()) - origin).as_vec3()
                };
                corners.extend(self.props[prop].1.corners().map(in_tile));
            }
        }
        if corners.is_empty() {
            return self.remove(key);
        }
        let tile = Tile {
            origin,
            bounds: corners.into_iter().collect(),
            geometry: Geometry::of_mesh(gpu, materials, mesh),
            instances: upload(gpu, BufferUsages::VERTEX, &instances),
            props,
        };
        self.tiles.insert(key, tile);
    }

    pub fn remove(&mut self, key: u64) {
        self.tiles.remove(&key);
    }

    /// The height of the lowest point of any tile.
    pub fn floor(&self) -> f64 {
        let floors = self.tiles.values().map(|it| it.origin.z + f64::from(it.bounds.min.z));
        floors.fold(f64::INFINITY, f64::min)
    }

    /// Draws the tiles in view, nearest first so that hidden surfaces are not shaded. Returns the
    /// number of triangles.
    pub fn draw(
        &self,
        pass: &mut wgpu::RenderPass,
        view: &View,
        pipelines: &TilePipelines,
    ) -> usize {
        let frustum = view.frustum();
        let mut visible: Vec<_> = self.tiles.values().collect();
        visible.retain(|tile| frustum.touches_box(tile.origin, &tile.bounds));
        visible.sort_by_cached_key(|tile| {
            let middle = tile.bounds.min.midpoint(tile.bounds.max).as_dvec3();
            (tile.origin + middle).distance(view.origin) as u64
        });
        let (mut triangles, mut models) = (0, Vec::new());
        pass.set_pipeline(&pipelines.surface);
        for tile in visible {
            pass.set_vertex_buffer(1, tile.instances.slice(..));
            triangles += tile.geometry.draw(pass, 0..1);
            for (prop, instances) in tile.props.iter().cloned() {
                match &self.props[prop].0 {
                    Shape::Surface(geometry) => triangles += geometry.draw(pass, instances),
                    Shape::Model(model) => models.push((tile, model, instances)),
                }
            }
        }
        for (tile, model, instances) in models {
            pass.set_pipeline(&pipelines.model);
            pass.set_vertex_buffer(1, tile.instances.slice(..));
            triangles += model.draw(pass, instances);
        }
        triangles
    }
}
