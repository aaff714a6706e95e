//! Reads OBJ, with faces of any number of corners.

use std::path::Path;

use flaneur_file::{FileError, Place};
use geo::TriangulateEarcut;
use glam::{Vec2, Vec3};

use super::normalise;
use crate::axes::local_from_file;
use crate::file::ReadCompanion;
use crate::picture::decode_texture;
use crate::{MapKind, Material, MaterialId, Mesh, Node, Primitive, Scene, TextureMap, Vertex};

pub(crate) fn read(bytes: &[u8], path: &Path, beside: ReadCompanion) -> Result<Scene, FileError> {
    let text = normalise::geometry(bytes, path)?;
    let mut unread = text.as_bytes();
    let options = tobj::LoadOptions {
        single_index: true,
        triangulate: false,
        ignore_points: true,
        ignore_lines: true,
    };
    let load_library = |names: &Path| {
        let names = names.to_string_lossy();
        let each = || names.split_whitespace().filter_map(|name| find(name, beside)).collect();
        let libraries: Vec<_> = find(&names, beside).map_or_else(each, |one| vec![one]);
        let text: String = libraries.iter().map(|bytes| normalise::library(bytes)).collect();
        tobj::load_mtl_buf(&mut text.as_bytes())
    };
    let (models, library) =
        tobj::load_obj_buf(&mut unread, &options, load_library).map_err(|error| {
            let line = text[..text.len() - unread.len()].lines().count();
            FileError::at(path, Place::Line(line), explain(error))
        })?;

    let (library, refuse) = (library.unwrap_or_default(), |cause| FileError::new(path, cause));
    let materials = library.iter().map(|source| material(source, beside).map_err(refuse));
    let mut scene = Scene { materials: materials.collect::<Result<_, _>>()?, ..Scene::default() };
    let default_material = scene.add_material(Material::new("default", [0.8; 3]));
    for model in models {
        let stated = model.mesh.material_id.filter(|&index| index < library.len());
        let part = primitive(
            &model.mesh,
            stated.map_or(default_material, |index| MaterialId(index as u32)),
        )
        .map_err(|cause| refuse(format!("object {}: {cause}", model.name)))?;
        let mesh = scene.add_mesh(Mesh::new(&model.name, vec![part]));
        scene.nodes.push(Node::with_mesh(model.name, mesh));
    }
    Ok(scene)
}

fn explain(error: tobj::LoadError) -> String {
    use tobj::LoadError::*;
    match error {
        PositionParseError | NormalParseError => "expected three numbers".into(),
        TexcoordParseError => "expected two numbers".into(),
        FaceParseError => "a face's corner is not of the form 1, 1/2, 1//3 or 1/2/3".into(),
        FaceVertexOutOfBounds | FaceTexCoordOutOfBounds | FaceNormalOutOfBounds => {
            "a face up to here names a vertex that does not exist; they count from 1".into()
        }
        other => other.to_string(),
    }
}

/// Reads a companion file. The name may be quoted, or be a path on its author's computer.
fn find(name: &str, beside: ReadCompanion) -> Option<Vec<u8>> {
    let name = name.trim_matches('"').replace('\\', "/");
    beside(&name).ok().or_else(|| beside(name.rsplit_once('/')?.1).ok())
}

fn material(source: &tobj::Material, beside: ReadCompanion) -> Result<Material, String> {
    let mut material = Material::new(&source.name, source.diffuse.unwrap_or([0.8; 3]));
    // Options, such as `-s 2 2 1`, stand before the name.
    let after_options = |line: &str| find(line.strip_prefix('-')?.rsplit(' ').next()?, beside);
    let named = source.diffuse_texture.as_deref();
    if let Some(bytes) = named.and_then(|line| find(line, beside).or_else(|| after_options(line))) {
        *material.map_mut(MapKind::Color) =
            decode_texture(&source.name, &bytes)?.map(TextureMap::new);
    }
    Ok(material)
}

fn primitive(source: &tobj::Mesh, material: MaterialId) -> Result<Primitive, String> {
    let mut primitive = Primitive::new(material);
    let positions = source.positions.as_chunks::<3>().0;
    // Where only some faces state normals or texture coordinates, the lists do not line up.
    let normals =
        Some(source.normals.as_chunks::<3>().0).filter(|list| list.len() == positions.len());
    let uvs =
        Some(source.texcoords.as_chunks::<2>().0).filter(|list| list.len() == positions.len());
    for (index, &position) in positions.iter().enumerate() {
        let position = Vec3::from(local_from_file(position));
        let normal = normals.map_or(Vec3::ZERO, |list| local_from_file(list[index]).into());
        let uv = uvs.map_or(Vec2::ZERO, |list| Vec2::new(list[index][0], 1.0 - list[index][1]));
        if !position.is_finite() || !uv.is_finite() {
            return Err("a vertex is not finite".into());
        }
        primitive.vertices.push(Vertex::new(position, normal.normalize_or_zero(), uv));
    }
    if source.face_arities.is_empty() {
        primitive.triangles = source.indices.as_chunks().0.to_vec();
    }
    let mut rest = &source.indices[..];
    for &corners in &source.face_arities {
        let face = rest.split_off(..corners as usize).ok_or("a face is cut short")?;
        primitive.triangles.extend(triangulate(face, &primitive.vertices));
    }
    primitive.fill_missing_normals();
    Ok(primitive)
}

/// Cuts a face, concave or not, into triangles in its own plane.
fn triangulate(face: &[u32], vertices: &[Vertex]) -> Vec<[u32; 3]> {
    let at = |index: u32| {
        (vertices[index as usize].position - vertices[face[0] as usize].position).as_dvec3()
    };
    let doubled_area: glam::DVec3 =
        face.windows(2).map(|edge| at(edge[0]).cross(at(edge[1]))).sum();
    let Some(normal) = doubled_area.try_normalize() else {
        return Vec::new();
    };
    let (right, up) = normal.any_orthonormal_pair();
    let outline: Vec<_> =
        face.iter().map(|&index| (at(index).dot(right), at(index).dot(up))).collect();
    let cut = geo::Polygon::new(outline.into(), Vec::new()).earcut_triangulation();
    let facing_out = |corners: &[usize; 3]| {
        let [a, b, c] = corners.map(|corner| face[corner % face.len()]);
        if (at(b) - at(a)).cross(at(c) - at(a)).dot(normal) < 0.0 { [a, c, b] } else { [a, b, c] }
    };
    cut.triangle_indices.as_chunks().0.iter().map(facing_out).collect()
}
