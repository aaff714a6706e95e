//! Reads OBJ, with faces of any number of corners.

use std::path::Path;
use std::sync::Arc;

use geo::TriangulateEarcut;
use glam::{Vec2, Vec3};

use crate::axes::local_from_file;
use crate::file::{Beside, decode_texture};
use crate::{Material, MaterialId, Mesh, Node, Primitive, Scene, Vertex};

pub(crate) fn read(bytes: &[u8], beside: Beside) -> Result<Scene, String> {
    let text = decode(bytes).replace("\r\n", "\n").replace('\r', "\n");
    let is_cut = |line: &str| {
        let mut words = line.split_whitespace();
        words.next() == Some("f") && words.count() < 3 && !line.ends_with('\\')
    };
    if let Some(line) = text.lines().position(is_cut) {
        return Err(format!(
            "line {}: a face has fewer than three corners; the file may be cut off",
            line + 1
        ));
    }
    let mut unread = text.as_bytes();
    let options = tobj::LoadOptions {
        single_index: true,
        triangulate: false,
        ignore_points: true,
        ignore_lines: true,
    };
    let load_library = |name: &Path| {
        let library = beside(&name.to_string_lossy()).unwrap_or_default();
        tobj::load_mtl_buf(&mut String::from_utf8_lossy(&library).as_bytes())
    };
    let (models, library) =
        tobj::load_obj_buf(&mut unread, &options, load_library).map_err(|error| {
            let line = text[..text.len() - unread.len()].lines().count();
            format!("at or before line {line}: {error}")
        })?;

    let library = library.unwrap_or_default();
    let mut scene = Scene {
        materials: library.iter().map(|source| material(source, beside)).collect(),
        ..Scene::default()
    };
    let unstated = scene.add_material(Material::new("default", [0.8; 3]));
    for model in models {
        let stated = model.mesh.material_id.filter(|&index| index < library.len());
        let part =
            primitive(&model.mesh, stated.map_or(unstated, |index| MaterialId(index as u32)))
                .map_err(|cause| format!("object {}: {cause}", model.name))?;
        let mesh = scene.add_mesh(Mesh::new(&model.name, vec![part]));
        scene.nodes.push(Node::with_mesh(model.name, mesh));
    }
    Ok(scene)
}

/// Names in old files are often Latin-1; they must not cost the geometry.
fn decode(bytes: &[u8]) -> String {
    let (unit, body): (fn([u8; 2]) -> u16, _) = match bytes {
        [0xff, 0xfe, body @ ..] => (u16::from_le_bytes, body),
        [0xfe, 0xff, body @ ..] => (u16::from_be_bytes, body),
        _ => return String::from_utf8_lossy(bytes).into_owned(),
    };
    String::from_utf16_lossy(&body.as_chunks().0.iter().map(|&pair| unit(pair)).collect::<Vec<_>>())
}

fn material(source: &tobj::Material, beside: Beside) -> Material {
    let mut material = Material::new(&source.name, source.diffuse.unwrap_or([0.8; 3]));
    material.texture = source.diffuse_texture.as_ref().and_then(|name| {
        let bytes = beside(&name.replace('\\', "/")).ok()?;
        decode_texture(&source.name, &bytes).map(Arc::new)
    });
    material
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
    primitive.supply_normals();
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
