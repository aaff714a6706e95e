//! Reads the static geometry of a glTF file: its node tree, triangles and materials.

use std::sync::Arc;

use glam::{DVec3, Quat, Vec2, Vec3};
use gltf::accessor::{DataType, Dimensions};
use gltf::mesh::Mode;
use gltf::{Accessor, Semantic};

use super::attribute::{COMPONENT_TYPES, read_floats};
use super::material;
use super::open::{Content, fetch, open};
use super::rigged;
use crate::axes::{local_from_file, swap_scale};
use crate::file::{MAX_TRIANGLES, ReadCompanion, check_triangle_count};
use crate::picture::decode_texture;
use crate::{
    Material, MaterialId, Mesh, MeshId, Node, Placement, Primitive, Scene, Texture, Vertex,
};

/// The limit on node nesting: far above any real rig, and low enough for the stack.
const MAX_DEPTH: usize = 256;

pub(crate) fn read(bytes: &[u8], beside: ReadCompanion) -> Result<Scene, String> {
    let (document, buffers) = open(bytes, beside, Content::Static)?;
    check_mesh_sizes(document.meshes())?;
    let textures = document.images().map(|image| texture(&image, &buffers, beside));
    let textures: Vec<_> = textures.collect::<Result<_, _>>()?;
    let mut scene = Scene {
        materials: document
            .materials()
            .map(|source| material::read(&source, &document, &textures))
            .collect(),
        copyright: document.as_json().asset.copyright.clone(),
        ..Scene::default()
    };
    let default_material = scene.add_material(Material::new("default", [0.8; 3]));
    for source in document.meshes() {
        let parts = source.primitives().map(|part| {
            let mut read = primitive(&part, &buffers, default_material).map_err(|cause| {
                format!("mesh {}, primitive {}: {cause}", source.index(), part.index())
            })?;
            read.fill_missing_normals();
            Ok(read)
        });
        let name = source.name().map_or_else(|| format!("mesh_{}", source.index()), str::to_owned);
        scene.add_mesh(Mesh::new(name, parts.collect::<Result<_, String>>()?));
    }
    let shown = document.default_scene().or_else(|| document.scenes().next());
    let mut seen = vec![false; document.nodes().len()];
    for root in shown.iter().flat_map(gltf::Scene::nodes) {
        scene.nodes.push(node(&root, 0, &mut seen)?);
    }
    if document.nodes().any(|node| node.skin().is_some()) {
        let at_rest = rigged::skinned_parts_at_rest(&document, &buffers)?;
        let mesh = scene.add_mesh(Mesh::new("skinned", at_rest));
        scene.nodes.push(Node::with_mesh("skinned", mesh));
    }
    Ok(scene)
}

/// Checks the triangle count before anything is read, since many primitives may share one long
/// accessor.
pub(super) fn check_mesh_sizes<'a>(
    meshes: impl Iterator<Item = gltf::Mesh<'a>>,
) -> Result<(), String> {
    let triangles = |part: gltf::Primitive| {
        let accessors = part.indices().into_iter().chain(part.get(&Semantic::Positions));
        let corners = accessors.map(|accessor| accessor.count()).max().unwrap_or(0);
        if part.mode() == Mode::Triangles { corners / 3 } else { corners }
    };
    let parts = meshes.flat_map(|mesh| mesh.primitives());
    check_triangle_count(parts.map(triangles).fold(0, usize::saturating_add))
}

fn view_bytes<'a>(view: &gltf::buffer::View, buffers: &'a [Vec<u8>]) -> Option<&'a [u8]> {
    buffers[view.buffer().index()].get(view.offset()..)?.get(..view.length())
}

fn texture(
    image: &gltf::Image,
    buffers: &[Vec<u8>],
    beside: ReadCompanion,
) -> Result<Option<Arc<Texture>>, String> {
    let name = image.name().map_or_else(|| format!("image_{}", image.index()), str::to_owned);
    let bytes = image_bytes(image, buffers, beside).unwrap_or_default();
    Ok(decode_texture(&name, &bytes)?.map(Arc::new))
}

pub(super) fn image_bytes(
    image: &gltf::Image,
    buffers: &[Vec<u8>],
    beside: ReadCompanion,
) -> Result<Vec<u8>, String> {
    match image.source() {
        gltf::image::Source::View { view, .. } => view_bytes(&view, buffers)
            .map(<[u8]>::to_vec)
            .ok_or("it lies outside its buffer".into()),
        gltf::image::Source::Uri { uri, .. } => fetch(uri, beside),
    }
}

/// Checks that an accessor has an allowed type, and that all its elements lie inside their buffer.
pub(super) fn check(
    accessor: &Accessor,
    buffers: &[Vec<u8>],
    shapes: &[Dimensions],
    types: &[DataType],
) -> Result<(), String> {
    let fail = |cause| Err(format!("accessor {} {cause}", accessor.index()));
    if !shapes.contains(&accessor.dimensions()) || !types.contains(&accessor.data_type()) {
        return fail("has the wrong type");
    }
    if !(1..=3 * MAX_TRIANGLES).contains(&accessor.count()) {
        return fail("is empty or too long");
    }
    let fits = |view: gltf::buffer::View, offset: usize, count: usize, size: usize| {
        let stride = view.stride().unwrap_or(size);
        let end = count
            .saturating_sub(1)
            .saturating_mul(stride)
            .saturating_add(offset)
            .saturating_add(size);
        count > 0
            && stride >= size
            && view_bytes(&view, buffers).is_some_and(|bytes| end <= bytes.len())
    };
    let dense = accessor
        .view()
        .is_some_and(|view| fits(view, accessor.offset(), accessor.count(), accessor.size()));
    let sparse = accessor.sparse().is_none_or(|sparse| {
        let (places, values) = (sparse.indices(), sparse.values());
        fits(places.view(), places.offset(), sparse.count(), places.index_type().size())
            && fits(values.view(), values.offset(), sparse.count(), accessor.size())
    });
    if dense && sparse { Ok(()) } else { fail("lies outside its buffer") }
}

pub(super) fn primitive(
    source: &gltf::Primitive,
    buffers: &[Vec<u8>],
    default_material: MaterialId,
) -> Result<Primitive, String> {
    use DataType::{F32, U8, U16, U32};
    for (semantic, accessor) in source.attributes() {
        match semantic {
            Semantic::Positions | Semantic::Normals => {
                check(&accessor, buffers, &[Dimensions::Vec3], &COMPONENT_TYPES)?
            }
            Semantic::TexCoords(0 | 1) => {
                check(&accessor, buffers, &[Dimensions::Vec2], &COMPONENT_TYPES)?
            }
            Semantic::Colors(0) => {
                check(&accessor, buffers, &[Dimensions::Vec3, Dimensions::Vec4], &[F32, U8, U16])?
            }
            _ => {}
        }
    }
    if let Some(accessor) = source.indices() {
        check(&accessor, buffers, &[Dimensions::Scalar], &[U8, U16, U32])?;
    }

    let reader = source.reader(|buffer| Some(&buffers[buffer.index()][..]));
    let mut primitive = Primitive::new(
        source.material().index().map_or(default_material, |i| MaterialId(i as u32)),
    );
    let vertices = &mut primitive.vertices;
    let positions = source.get(&Semantic::Positions).ok_or("it has no positions")?;
    let positions = read_floats(positions, buffers).into_iter();
    vertices
        .extend(positions.map(|p| Vertex::new(local_from_file(p).into(), Vec3::ZERO, Vec2::ZERO)));
    if let Some(index) = vertices.iter().position(|vertex| !vertex.position.is_finite()) {
        return Err(format!("vertex {index} is not finite"));
    }
    let normals =
        source.get(&Semantic::Normals).into_iter().flat_map(|it| read_floats(it, buffers));
    for (vertex, normal) in vertices.iter_mut().zip(normals) {
        vertex.normal = Vec3::from(local_from_file(normal)).normalize_or_zero();
    }
    let uvs = |set| {
        let read = source
            .get(&Semantic::TexCoords(set))
            .into_iter()
            .flat_map(|it| read_floats(it, buffers));
        read.map(Vec2::from).map(|uv| if uv.is_finite() { uv } else { Vec2::ZERO })
    };
    vertices.iter_mut().zip(uvs(0)).for_each(|(vertex, uv)| vertex.uv = uv);
    primitive.second_uvs.extend(uvs(1));
    if !primitive.second_uvs.is_empty() {
        primitive.second_uvs.resize(vertices.len(), Vec2::ZERO);
    }
    let tints = reader.read_colors(0).into_iter().flat_map(|colors| colors.into_rgb_u8());
    for (vertex, tint) in vertices.iter_mut().zip(tints) {
        vertex.tint = tint;
    }

    let count = vertices.len() as u32;
    let indices: Vec<u32> = match reader.read_indices() {
        Some(indices) => indices.into_u32().collect(),
        None => (0..count).collect(),
    };
    if let Some(index) = indices.iter().find(|&&index| index >= count) {
        return Err(format!("index {index} is past its {count} vertices"));
    }
    primitive.triangles = triangles(source.mode(), &indices);
    Ok(primitive)
}

fn triangles(mode: Mode, indices: &[u32]) -> Vec<[u32; 3]> {
    let windows = indices.windows(3);
    match mode {
        Mode::Triangles => indices.as_chunks().0.to_vec(),
        Mode::TriangleStrip => {
            windows.enumerate().map(|(i, w)| [w[0], w[1 + i % 2], w[2 - i % 2]]).collect()
        }
        Mode::TriangleFan => windows.map(|w| [indices[0], w[1], w[2]]).collect(),
        Mode::Points | Mode::Lines | Mode::LineLoop | Mode::LineStrip => Vec::new(),
    }
}

fn node(source: &gltf::Node, depth: usize, seen: &mut [bool]) -> Result<Node, String> {
    let index = source.index();
    if std::mem::replace(&mut seen[index], true) {
        return Err(format!("node {index} has two parents or is its own ancestor"));
    }
    if depth > MAX_DEPTH {
        return Err(format!("node {index} is nested more than {MAX_DEPTH} deep"));
    }
    let (translation, [x, y, z, w], scale) = source.transform().decomposed();
    let [x, y, z] = local_from_file([x, y, z]);
    let rotation =
        glam::Vec4::new(x, y, z, w).try_normalize().map_or(Quat::IDENTITY, Quat::from_vec4);
    let placement = Placement {
        translation: DVec3::from(local_from_file(translation).map(f64::from)),
        rotation,
        scale: swap_scale(scale).into(),
    };
    if !placement.parent_from_object().is_finite() {
        return Err(format!("node {index} has a transform that is not finite"));
    }
    let children = source.children().map(|child| node(&child, depth + 1, seen));
    let name = source.name().map_or_else(|| format!("node_{index}"), str::to_owned);
    let mut node = Node::group(name, children.collect::<Result<_, _>>()?).placed(placement);
    // A skinned mesh is placed by its joints, and not by its node.
    node.mesh =
        source.mesh().filter(|_| source.skin().is_none()).map(|mesh| MeshId(mesh.index() as u32));
    Ok(node)
}
