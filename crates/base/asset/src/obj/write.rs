//! Writes a scene as OBJ. The format has no instances, tints or texture transforms. So each node's mesh
//! is written in the scene's frame, with its texture coordinates already transformed.

use std::collections::{BTreeSet, HashMap};
use std::io::{self, Write};
use std::sync::Arc;

use glam::{DAffine3, DVec3};

use crate::axes::file_from_local;
use crate::file::safe_name;
use crate::{Companion, MapKind, Material, MaterialId, Primitive, Scene, TextureMap};

pub(crate) fn write(scene: &Scene, stem: &str, out: &mut dyn Write) -> io::Result<Vec<Companion>> {
    let stem = safe_name(stem);
    let names = distinct(scene.materials.iter().map(|material| material.name.as_str()));
    for line in scene.copyright.iter().flat_map(|text| text.split(['\n', '\r'])) {
        writeln!(out, "# {line}")?;
    }
    writeln!(out, "mtllib {stem}.mtl")?;
    let mut used = BTreeSet::new();
    let mut first_vertex = 1;
    let mut text = Vec::new();
    for (node, mesh, scene_from_node) in scene.shown() {
        text.clear();
        writeln!(text, "o {}", safe_name(&node.name))?;
        for primitive in mesh.primitives.iter().filter(|part| !part.triangles.is_empty()) {
            let index = primitive.material.0 as usize;
            used.insert(primitive.material);
            write_vertices(&mut text, primitive, &scene.materials[index], scene_from_node);
            writeln!(text, "usemtl {}", names[index])?;
            write_faces(
                &mut text,
                primitive,
                first_vertex,
                scene_from_node.matrix3.determinant() < 0.0,
            );
            first_vertex += primitive.vertices.len() as u64;
        }
        out.write_all(&text)?;
    }
    library(scene, &used, &names, &stem)
}

fn write_vertices(
    text: &mut Vec<u8>,
    primitive: &Primitive,
    material: &Material,
    scene_from_node: DAffine3,
) {
    let for_normals = scene_from_node.matrix3.inverse().transpose();
    let map = material.map(MapKind::Color);
    let picture_from_uv = map.map(TextureMap::picture_from_uv).unwrap_or_default();
    for vertex in (0..primitive.vertices.len()).map(|index| primitive.vertex_for(map, index)) {
        let position = scene_from_node.transform_point3(vertex.position.as_dvec3());
        let normal = (for_normals * vertex.normal.as_dvec3()).normalize_or(DVec3::Z);
        let uv = picture_from_uv.transform_point2(vertex.uv).as_dvec2();
        write_row(text, "v", &file_from_local(position.to_array()));
        write_row(text, "vt", &[uv.x, 1.0 - uv.y]);
        write_row(text, "vn", &file_from_local(normal.to_array()));
    }
}

fn write_faces(text: &mut Vec<u8>, primitive: &Primitive, first_vertex: u64, mirrored: bool) {
    for &[a, b, c] in &primitive.triangles {
        text.push(b'f');
        for index in if mirrored { [a, c, b] } else { [a, b, c] } {
            for separator in *b" //" {
                text.push(separator);
                write_digits(text, first_vertex + u64::from(index));
            }
        }
        text.push(b'\n');
    }
}

/// Writes numbers to four decimals. `write!` takes several times as long, and a city has
/// tens of millions of them.
fn write_row(text: &mut Vec<u8>, keyword: &str, numbers: &[f64]) {
    const STEPS: u64 = 10_000;
    text.extend(keyword.bytes());
    for number in numbers {
        let steps = (number.abs() * STEPS as f64).round() as u64;
        text.extend(if *number < 0.0 && steps > 0 { &b" -"[..] } else { &b" "[..] });
        write_digits(text, steps / STEPS);
        let (mut rest, mut place) = (steps % STEPS, STEPS / 10);
        if rest > 0 {
            text.push(b'.');
        }
        while rest > 0 {
            text.push(b'0' + (rest / place) as u8);
            rest %= place;
            place /= 10;
        }
    }
    text.push(b'\n');
}

fn write_digits(text: &mut Vec<u8>, number: u64) {
    if number >= 10 {
        write_digits(text, number / 10);
    }
    text.push(b'0' + (number % 10) as u8);
}

/// Turns each name into one word, with a number appended where two would be equal.
fn distinct<'a>(names: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut taken = BTreeSet::new();
    let pick = |name: &str| {
        let mut word = safe_name(name);
        while word.is_empty() || !taken.insert(word.clone()) {
            word = format!("{word}_{}", taken.len());
        }
        word
    };
    names.map(pick).collect()
}

fn library(
    scene: &Scene,
    used: &BTreeSet<MaterialId>,
    names: &[String],
    stem: &str,
) -> io::Result<Vec<Companion>> {
    let mut files = Vec::new();
    let mut pictures = HashMap::new();
    let mut text = Vec::new();
    for index in used.iter().map(|id| id.0 as usize) {
        let material = &scene.materials[index];
        let texture = material.map(MapKind::Color).map(|it| &it.texture);
        let [r, g, b] = if texture.is_some() { [1.0; 3] } else { material.color };
        // Blender's mapping between roughness and the Phong exponent.
        let shininess = (1.0 - material.roughness).powi(2) * 1000.0;
        writeln!(text, "newmtl {}\nKd {r:.4} {g:.4} {b:.4}\nNs {shininess:.0}", names[index])?;
        if let Some(texture) = texture {
            // Most importers let the picture replace `Kd`, so the colour is baked into it.
            let key = (Arc::as_ptr(texture), material.color.map(f32::to_bits));
            let path =
                format!("{stem}_textures/{}.png", names[*pictures.entry(key).or_insert(index)]);
            writeln!(text, "map_Kd {path}")?;
            if pictures[&key] == index {
                files.push(Companion {
                    path: path.into(),
                    bytes: texture.tinted(material.color).encoded()?.0.into_owned(),
                });
            }
        }
        writeln!(text)?;
    }
    files.push(Companion { path: format!("{stem}.mtl").into(), bytes: text });
    Ok(files)
}
