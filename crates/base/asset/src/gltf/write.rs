//! Writes a scene as glTF. Only meshes and materials that a node uses are written, each once.

use std::collections::HashMap;
use std::io::{self, Write};
use std::sync::Arc;

use glam::{DVec3, Quat, Vec2, Vec3};
use serde_json::{Value, json};

use super::TEXTURE_TRANSFORM;
use super::buffer::{Buffer, List};
use crate::axes::{file_from_local, swap_scale};
use crate::file::safe_name;
use crate::{Companion, MaterialId, MeshId, Node, Scene, Texture};

// The OpenGL constants that glTF uses.
const LINEAR: u32 = 9729;
const LINEAR_MIPMAP_LINEAR: u32 = 9987;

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
    if document.scales_textures {
        root["extensionsUsed"] = json!([TEXTURE_TRANSFORM]);
    }
    if document.textures.count > 0 {
        root["samplers"] = json!([{ "magFilter": LINEAR, "minFilter": LINEAR_MIPMAP_LINEAR }]);
    }
    if !document.buffer.data.is_empty() {
        root["buffers"] = json!([{ "byteLength": document.buffer.data.len() }]);
        if let Some(uri) = buffer_uri {
            root["buffers"][0]["uri"] = json!(uri);
        }
    }
    let lists = [
        ("nodes", document.nodes),
        ("skins", skins),
        ("animations", animations),
        ("meshes", document.meshes),
        ("materials", document.materials),
        ("textures", document.textures),
        ("images", document.images),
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
    materials: List,
    textures: List,
    images: List,
    pub buffer: Buffer,
    scales_textures: bool,
    written_meshes: HashMap<MeshId, Option<usize>>,
    written_materials: HashMap<MaterialId, usize>,
    written_textures: HashMap<*const Texture, (usize, Option<usize>)>,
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
        if let Some(mesh) = node.mesh.map(|id| self.mesh(scene, id)).transpose()?.flatten() {
            entry["mesh"] = json!(mesh);
        }
        if !node.children.is_empty() {
            entry["children"] = json!(self.nodes(scene, &node.children)?);
        }
        if !node.extras.is_null() {
            entry["extras"] = node.extras.clone();
        }
        Ok(self.nodes.push(entry))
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
                "attributes": self.buffer.attributes(primitive),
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
        let material = &scene.materials[id.0 as usize];
        let [r, g, b] = material.color.map(|channel| channel.clamp(0.0, 1.0));
        let mut surface = json!({
            "baseColorFactor": [r, g, b, 1.0],
            "metallicFactor": material.metallic,
            "roughnessFactor": material.roughness,
        });
        if let Some(texture) = &material.texture {
            let (color, roughness) = self.texture(texture)?;
            surface["baseColorTexture"] = self.texture_use(color, material.repeat);
            if let Some(roughness) = roughness {
                surface["metallicRoughnessTexture"] = self.texture_use(roughness, material.repeat);
            }
        }
        let mut entry = json!({ "name": material.name, "pbrMetallicRoughness": surface });
        if material.two_sided {
            entry["doubleSided"] = json!(true);
        }
        let index = self.materials.push(entry);
        self.written_materials.insert(id, index);
        Ok(index)
    }

    fn texture_use(&mut self, index: usize, repeat: Vec2) -> Value {
        if repeat == Vec2::ONE {
            return json!({ "index": index });
        }
        self.scales_textures = true;
        json!({ "index": index, "extensions": { TEXTURE_TRANSFORM: { "scale": repeat.recip().to_array() } } })
    }

    fn texture(&mut self, texture: &Arc<Texture>) -> io::Result<(usize, Option<usize>)> {
        if let Some(&indices) = self.written_textures.get(&Arc::as_ptr(texture)) {
            return Ok(indices);
        }
        let color = self.image(&texture.name, texture.color_png()?);
        let roughness = texture.metallic_roughness_png().transpose()?;
        let roughness =
            roughness.map(|png| self.image(&format!("{}_roughness", texture.name), png));
        self.written_textures.insert(Arc::as_ptr(texture), (color, roughness));
        Ok((color, roughness))
    }

    fn image(&mut self, name: &str, png: Vec<u8>) -> usize {
        let view = self.buffer.view([png], None);
        let source =
            self.images.push(json!({ "name": name, "mimeType": "image/png", "bufferView": view }));
        self.textures.push(json!({ "source": source, "sampler": 0 }))
    }
}
