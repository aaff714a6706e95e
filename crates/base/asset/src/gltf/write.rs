//! Writes a scene as glTF. Only meshes and materials that a node uses are written, each once.

use std::collections::HashMap;
use std::io::{self, Write};

use glam::{DVec3, Quat, Vec3};
use serde_json::{Value, json};

use super::buffer::{Buffer, List};
use super::material::Materials;
use super::{LOD, QUANTIZATION, TEXTURE_TRANSFORM, meshopt};
use crate::axes::{file_from_local, swap_scale};
use crate::file::safe_name;
use crate::{Companion, MaterialId, MeshId, Node, Scene};

pub(crate) fn write_binary(scene: &Scene, out: &mut dyn Write) -> io::Result<()> {
    let (mut text, data) = encode(scene, None)?;
    text.resize(text.len().next_multiple_of(4), b' ');
    let chunks = [(b"JSON", &text), (b"BIN\0", &data)];
    let chunks = chunks.iter().filter(|(_, content)| !content.is_empty());
    let length = 12 + chunks.clone().map(|(_, content)| 8 + content.len()).sum::<usize>();
    let length = u32::try_from(length).map_err(|_| {
        io::Error::other("a GLB holds at most 4 GiB: choose less detail or write .gltf")
    })?;
    out.write_all(b"glTF")?;
    out.write_all(&2u32.to_le_bytes())?;
    out.write_all(&length.to_le_bytes())?;
    for (kind, content) in chunks {
        out.write_all(&(content.len() as u32).to_le_bytes())?;
        out.write_all(*kind)?;
        out.write_all(content)?;
    }
    Ok(())
}

pub(crate) fn write_text(
    scene: &Scene,
    stem: &str,
    out: &mut dyn Write,
) -> io::Result<Vec<Companion>> {
    let name = format!("{}.bin", safe_name(stem));
    let escape = |byte: u8| match byte {
        0..0x80 => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    };
    let (text, bytes) = encode(scene, Some(name.bytes().map(escape).collect()))?;
    out.write_all(&text)?;
    Ok(vec![Companion { path: name.into(), bytes }])
}

/// The JSON text and the buffer.
fn encode(scene: &Scene, buffer_uri: Option<String>) -> io::Result<(Vec<u8>, Vec<u8>)> {
    let mut document = Document::default();
    document.buffer.is_compressed = scene.is_compressed;
    let mut roots = document.nodes(scene, &scene.nodes)?;
    let [skins, animations] = document.animated(scene, &mut roots)?;
    let mut root = json!({
        "asset": { "version": "2.0", "generator": "Flaneur" },
        "scene": 0,
        "scenes": [{}],
    });
    if let Some(copyright) = &scene.copyright {
        root["asset"]["copyright"] = json!(copyright);
    }
    if !scene.extras.is_null() {
        root["scenes"][0]["extras"] = scene.extras.clone();
    }
    if !roots.is_empty() {
        root["scenes"][0]["nodes"] = json!(roots);
    }
    let Document { materials, buffer, .. } = &document;
    let required =
        [meshopt::EXTENSIONS[0], QUANTIZATION].into_iter().filter(|_| buffer.expanded_length > 0);
    let optional =
        [(TEXTURE_TRANSFORM, materials.has_transforms), (LOD, document.has_levels_of_detail)];
    let used = optional.into_iter().filter(|it| it.1).map(|it| it.0).chain(required.clone());
    let members = [
        ("extensionsUsed", used.collect()),
        ("extensionsRequired", required.collect()),
        ("buffers", buffer.entries(buffer_uri)),
    ];
    for (key, list) in members.into_iter().filter(|(_, list): &(_, Value)| !list[0].is_null()) {
        root[key] = list;
    }
    let lists = [
        ("nodes", document.nodes),
        ("skins", skins),
        ("animations", animations),
        ("meshes", document.meshes),
        ("materials", document.materials.materials),
        ("textures", document.materials.textures),
        ("images", document.materials.images),
        ("samplers", document.materials.samplers),
        ("accessors", document.buffer.accessors),
        ("bufferViews", document.buffer.views),
    ];
    let mut text = serde_json::to_vec(&root)?;
    // The lists go before the root's closing brace.
    text.pop();
    for (key, list) in lists.into_iter().filter(|(_, list)| list.count > 0) {
        write!(text, ",\n\"{key}\":[{}]", list.text)?;
    }
    text.push(b'}');
    Ok((text, document.buffer.data))
}

#[derive(Default)]
pub(super) struct Document {
    pub nodes: List,
    pub meshes: List,
    materials: Materials,
    pub buffer: Buffer,
    has_levels_of_detail: bool,
    written_meshes: HashMap<MeshId, Option<usize>>,
    written_materials: HashMap<MaterialId, usize>,
}

impl Document {
    fn nodes(&mut self, scene: &Scene, nodes: &[Node]) -> io::Result<Vec<usize>> {
        nodes.iter().map(|node| self.node(scene, node)).collect()
    }

    fn node(&mut self, scene: &Scene, node: &Node) -> io::Result<usize> {
        let mut entry = json!({ "name": node.name });
        let placement = node.placement;
        if placement.translation != DVec3::ZERO {
            entry["translation"] = json!(file_from_local(placement.translation.to_array()));
        }
        if placement.rotation != Quat::IDENTITY {
            let rotation = placement.rotation.normalize();
            let [x, y, z] = file_from_local(rotation.xyz().to_array());
            entry["rotation"] = json!([x, y, z, rotation.w]);
        }
        if placement.scale != Vec3::ONE {
            entry["scale"] = json!(swap_scale(placement.scale.to_array()));
        }
        let coarser = (1..).zip(&node.coarser_meshes).map(|(level, &mesh)| {
            let mut entry = entry.clone();
            entry["name"] = json!(format!("{}_LOD{level}", node.name));
            self.show(&mut entry, scene, mesh)?;
            Ok(self.nodes.push(entry))
        });
        let coarser = coarser.collect::<io::Result<Vec<_>>>()?;
        self.show(&mut entry, scene, node.mesh)?;
        if !node.children.is_empty() {
            entry["children"] = json!(self.nodes(scene, &node.children)?);
        }
        if !node.extras.is_null() {
            entry["extras"] = node.extras.clone();
        }
        if !coarser.is_empty() {
            // Each level but the last lasts until the node covers a quarter as much of the screen.
            let shares = (1..=coarser.len() as i32).map(|level| 0.25_f64.powi(level)).chain([0.0]);
            entry["extras"]["MSFT_screencoverage"] = shares.collect();
            entry["extensions"][LOD] = json!({ "ids": coarser });
            self.has_levels_of_detail = true;
        }
        Ok(self.nodes.push(entry))
    }

    /// Makes a node's entry show a mesh.
    fn show(&mut self, entry: &mut Value, scene: &Scene, mesh: Option<MeshId>) -> io::Result<()> {
        if let Some(mesh) = mesh.map(|id| self.mesh(scene, id)).transpose()?.flatten() {
            entry["mesh"] = json!(mesh);
        }
        Ok(())
    }

    /// `None` for a mesh without triangles, which glTF forbids.
    pub fn mesh(&mut self, scene: &Scene, id: MeshId) -> io::Result<Option<usize>> {
        if let Some(&index) = self.written_meshes.get(&id) {
            return Ok(index);
        }
        let mesh = &scene.meshes[id.0 as usize];
        let mut primitives = Vec::new();
        for primitive in mesh.primitives.iter().filter(|part| !part.triangles.is_empty()) {
            primitives.push(json!({
                "attributes": self.buffer.attributes(primitive, scene.materials.get(primitive.material.0 as usize)),
                "indices": self.buffer.indices(primitive),
                "material": self.material(scene, primitive.material)?,
            }));
        }
        let index = (!primitives.is_empty())
            .then(|| self.meshes.push(json!({ "name": mesh.name, "primitives": primitives })));
        self.written_meshes.insert(id, index);
        Ok(index)
    }

    pub fn material(&mut self, scene: &Scene, id: MaterialId) -> io::Result<usize> {
        if let Some(&index) = self.written_materials.get(&id) {
            return Ok(index);
        }
        let index = self.materials.write(&scene.materials[id.0 as usize], &mut self.buffer)?;
        self.written_materials.insert(id, index);
        Ok(index)
    }
}
