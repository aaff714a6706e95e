//! Reads and writes materials, with their textures and samplers.

use std::collections::HashMap;
use std::io;
use std::sync::Arc;

use glam::Vec2;
use gltf::material::AlphaMode;
use gltf::texture::WrappingMode;
use serde_json::{Value, json};

use super::TEXTURE_TRANSFORM;
use super::buffer::{Buffer, List};
use super::open::index;
use crate::{Alpha, MapKind, Material, Texture, TextureMap, Wrap};

// The OpenGL constants that glTF uses.
const LINEAR: u32 = 9729;
const LINEAR_MIPMAP_LINEAR: u32 = 9987;
const WRAPS: [(Wrap, WrappingMode); 3] = [
    (Wrap::Repeat, WrappingMode::Repeat),
    (Wrap::Mirror, WrappingMode::MirroredRepeat),
    (Wrap::Clamp, WrappingMode::ClampToEdge),
];

/// The member of a material's JSON that holds a kind of map.
fn member(material: &mut Value, kind: MapKind) -> &mut Value {
    match kind {
        MapKind::Color => &mut material["pbrMetallicRoughness"]["baseColorTexture"],
        MapKind::MetallicRoughness => {
            &mut material["pbrMetallicRoughness"]["metallicRoughnessTexture"]
        }
        MapKind::Normal => &mut material["normalTexture"],
        MapKind::Occlusion => &mut material["occlusionTexture"],
        MapKind::Emission => &mut material["emissiveTexture"],
    }
}

/// `images` has the texture of each of the file's images that could be decoded.
pub(super) fn read(
    source: &gltf::Material,
    document: &gltf::Document,
    images: &[Option<Arc<Texture>>],
) -> Material {
    let surface = source.pbr_metallic_roughness();
    let [r, g, b, opacity] = surface.base_color_factor();
    let mut material = Material::new(source.name().unwrap_or("material"), [r, g, b]);
    material.opacity = opacity.clamp(0.0, 1.0);
    material.alpha = match source.alpha_mode() {
        AlphaMode::Opaque => Alpha::Opaque,
        AlphaMode::Mask => Alpha::Mask(source.alpha_cutoff().unwrap_or(0.5).max(0.0)),
        AlphaMode::Blend => Alpha::Blend,
    };
    material.roughness = surface.roughness_factor().clamp(0.0, 1.0);
    material.metallic = surface.metallic_factor().clamp(0.0, 1.0);
    material.normal_scale = source.normal_texture().map_or(1.0, |it| it.scale());
    material.occlusion_strength =
        source.occlusion_texture().map_or(1.0, |it| it.strength().clamp(0.0, 1.0));
    material.emission = source.emissive_factor().map(|it| it.clamp(0.0, 1.0));
    material.two_sided = source.double_sided();
    let mut entry = json!(source.index().map(|it| &document.as_json().materials[it]));
    for kind in MapKind::ALL {
        *material.map_mut(kind) = read_map(member(&mut entry, kind), document, images);
    }
    material
}

/// `None` if there is no map, or if its picture or its coordinates cannot be read.
fn read_map(
    entry: &Value,
    document: &gltf::Document,
    images: &[Option<Arc<Texture>>],
) -> Option<TextureMap> {
    let source = document.textures().nth(index(&entry["index"])?)?;
    let mut map = TextureMap::new(images.get(source.source().index())?.clone()?);
    let transform = &entry["extensions"][TEXTURE_TRANSFORM];
    let set = index(&transform["texCoord"]).or(index(&entry["texCoord"])).unwrap_or(0);
    let number = |value: &Value, default: f32| {
        value.as_f64().map(|it| it as f32).filter(|it| it.is_finite()).unwrap_or(default)
    };
    let pair =
        |key: &str, default| Vec2::from([0, 1].map(|axis| number(&transform[key][axis], default)));
    (map.scale, map.offset) = (pair("scale", 1.0), pair("offset", 0.0));
    (map.rotation, map.uses_second_uvs) = (number(&transform["rotation"], 0.0), set == 1);
    let wrap = |mode| WRAPS.into_iter().find(|it| it.1 == mode).map_or(Wrap::Repeat, |it| it.0);
    map.wrap = [source.sampler().wrap_s(), source.sampler().wrap_t()].map(wrap);
    (set <= 1).then_some(map)
}

/// The materials of a file that is being written, and what they refer to. Each is written once.
#[derive(Default)]
pub(super) struct Materials {
    pub materials: List,
    pub textures: List,
    pub images: List,
    pub samplers: List,
    pub has_transforms: bool,
    written_images: HashMap<*const Texture, usize>,
    written_samplers: HashMap<[Wrap; 2], usize>,
    written_textures: HashMap<[usize; 2], usize>,
}

impl Materials {
    pub fn write(&mut self, material: &Material, buffer: &mut Buffer) -> io::Result<usize> {
        let [r, g, b] = material.color.map(|channel| channel.clamp(0.0, 1.0));
        let mut entry = json!({
            "name": material.name,
            "pbrMetallicRoughness": {
                "baseColorFactor": [r, g, b, material.opacity],
                "metallicFactor": material.metallic,
                "roughnessFactor": material.roughness,
            },
        });
        for (kind, map) in
            MapKind::ALL.into_iter().filter_map(|kind| Some((kind, material.map(kind)?)))
        {
            let used = member(&mut entry, kind);
            *used = self.map(map, buffer)?;
            match kind {
                MapKind::Normal => used["scale"] = json!(material.normal_scale),
                MapKind::Occlusion => used["strength"] = json!(material.occlusion_strength),
                _ => {}
            }
        }
        match material.alpha {
            Alpha::Opaque => {}
            Alpha::Mask(cutoff) => {
                (entry["alphaMode"], entry["alphaCutoff"]) = (json!("MASK"), json!(cutoff))
            }
            Alpha::Blend => entry["alphaMode"] = json!("BLEND"),
        }
        if material.emission != [0.0; 3] {
            entry["emissiveFactor"] = json!(material.emission);
        }
        if material.two_sided {
            entry["doubleSided"] = json!(true);
        }
        Ok(self.materials.push(entry))
    }

    fn map(&mut self, map: &TextureMap, buffer: &mut Buffer) -> io::Result<Value> {
        let source = self.image(&map.texture, buffer)?;
        let sampler = *self.written_samplers.entry(map.wrap).or_insert_with(|| {
            let [s, t] = map.wrap.map(|it| WRAPS[it as usize].1.as_gl_enum());
            self.samplers.push(json!({ "magFilter": LINEAR, "minFilter": LINEAR_MIPMAP_LINEAR, "wrapS": s, "wrapT": t }))
        });
        let texture = self.written_textures.entry([source, sampler]);
        let texture = *texture
            .or_insert_with(|| self.textures.push(json!({ "source": source, "sampler": sampler })));
        let mut entry = json!({ "index": texture });
        if map.uses_second_uvs {
            entry["texCoord"] = json!(1);
        }
        if map.picture_from_uv() != glam::Affine2::IDENTITY {
            self.has_transforms = true;
            entry["extensions"][TEXTURE_TRANSFORM] = json!({ "scale": map.scale.to_array(), "rotation": map.rotation, "offset": map.offset.to_array() });
        }
        Ok(entry)
    }

    fn image(&mut self, texture: &Arc<Texture>, buffer: &mut Buffer) -> io::Result<usize> {
        if let Some(&index) = self.written_images.get(&Arc::as_ptr(texture)) {
            return Ok(index);
        }
        let (bytes, media_type) = texture.encoded()?;
        let view = buffer.plain_view(&bytes);
        let index = self
            .images
            .push(json!({ "name": texture.name, "mimeType": media_type, "bufferView": view }));
        self.written_images.insert(Arc::as_ptr(texture), index);
        Ok(index)
    }
}
