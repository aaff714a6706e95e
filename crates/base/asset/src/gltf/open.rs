//! Opens a glTF file: checks its JSON, loads its buffers and expands what is compressed, so that the
//! readers see only plain accessors.

use base64::Engine;
use serde_json::{Value, json};

use super::{MAX_EXPANDED_BYTES, QUANTIZATION, TEXTURE_TRANSFORM, draco, meshopt};
use crate::file::ReadCompanion;

/// The extensions that a file may require.
const SUPPORTED_EXTENSIONS: [&str; 5] = [
    TEXTURE_TRANSFORM,
    QUANTIZATION,
    draco::EXTENSION,
    meshopt::EXTENSIONS[0],
    meshopt::EXTENSIONS[1],
];
/// The beginnings of the extensions that a file may require although they are ignored, since they
/// change no shape.
const IGNORED_EXTENSIONS: [&str; 3] = ["KHR_materials_", "KHR_lights_", "KHR_animation_pointer"];

/// What is read of a file.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Content {
    /// Everything but its animations, which may therefore be faulty.
    Static,
    /// The animations of its nodes too.
    Animated,
}

/// A file's buffers, and after them one for the data that is expanded.
pub(super) struct Buffers(Vec<Vec<u8>>);

impl Buffers {
    /// The bytes that an object names by `buffer`, `byteOffset` and `byteLength`.
    pub fn slice(&self, view: &Value) -> Result<&[u8], String> {
        let bytes = || {
            let buffer = self.0.get(index(&view["buffer"])?)?;
            buffer
                .get(index(&view["byteOffset"]).unwrap_or(0)..)?
                .get(..index(&view["byteLength"])?)
        };
        bytes().ok_or_else(|| "its data lies outside its buffer".to_owned())
    }

    /// Fails if some more expanded bytes would be over the limit.
    pub fn check_room(&self, bytes: usize) -> Result<(), String> {
        let total = bytes.saturating_add(self.0.last().map_or(0, Vec::len));
        (total <= MAX_EXPANDED_BYTES)
            .then_some(())
            .ok_or_else(|| "it expands to more than the limit of 2 GiB".to_owned())
    }

    /// Stores expanded bytes, and makes a buffer view name them.
    pub fn store(&mut self, bytes: &[u8], view: &mut Value) {
        let last = self.0.len() - 1;
        (view["buffer"], view["byteOffset"]) = (json!(last), json!(self.0[last].len()));
        view["byteLength"] = json!(bytes.len());
        self.0[last].extend(bytes);
    }
}

pub(super) fn index(value: &Value) -> Option<usize> {
    value.as_u64()?.try_into().ok()
}

/// The objects of one of an object's lists, to be changed.
pub(super) fn items<'a>(
    owner: &'a mut Value,
    key: &str,
) -> impl Iterator<Item = &'a mut Value> + use<'a> {
    owner
        .get_mut(key)
        .and_then(Value::as_array_mut)
        .into_iter()
        .flatten()
        .filter(|it| it.is_object())
}

/// The checked document and its buffers.
pub(super) fn open(
    bytes: &[u8],
    beside: ReadCompanion,
    content: Content,
) -> Result<(gltf::Document, Vec<Vec<u8>>), String> {
    let unreadable = |cause: &dyn std::fmt::Display| format!("not a readable glTF file: {cause}");
    check_length(bytes)?;
    let (text, blob) = match as_text(bytes) {
        Some(text) => (text.into_bytes().into(), None),
        None => gltf::Glb::from_slice(bytes)
            .map(|it| (it.json, it.bin))
            .map_err(|it| unreadable(&it))?,
    };
    let mut root: Value = serde_json::from_slice(&text).map_err(|it| unreadable(&it))?;
    check_extensions(&root)?;
    let mut buffers = load_buffers(&mut root, blob.map(Into::into), beside)?;
    meshopt::expand(&mut root, &mut buffers)?;
    draco::expand(&mut root, &mut buffers)?;
    keep_animations(&mut root, content);
    if let Some((list, expanded)) =
        root.get_mut("buffers").and_then(Value::as_array_mut).zip(buffers.0.last())
    {
        list.push(json!({ "byteLength": expanded.len() }));
    }
    let root = serde_json::from_str(&root.to_string()).map_err(|in_changed_text| {
        // Only an error in the original text has a line that the user can find.
        let original = serde_json::from_slice::<gltf::json::Root>(&text).err();
        unreadable(&original.unwrap_or(in_changed_text))
    })?;
    Ok((validate(root)?, buffers.0))
}

fn check_extensions(root: &Value) -> Result<(), String> {
    let required = root["extensionsRequired"].as_array().into_iter().flatten();
    let is_unknown = |name: &&str| {
        !SUPPORTED_EXTENSIONS.contains(name)
            && !IGNORED_EXTENSIONS.iter().any(|it| name.starts_with(it))
    };
    match required.filter_map(Value::as_str).find(is_unknown) {
        Some(name) => {
            Err(format!("the file requires the extension {name}, which is not supported"))
        }
        None => Ok(()),
    }
}

fn load_buffers(
    root: &mut Value,
    mut blob: Option<Vec<u8>>,
    beside: ReadCompanion,
) -> Result<Buffers, String> {
    let load = |(number, buffer): (usize, &mut Value)| {
        let data = match buffer["uri"].as_str() {
            _ if meshopt::is_fallback(buffer) => Ok(Vec::new()),
            Some(uri) => fetch(uri, beside),
            None => blob.take().ok_or("the binary chunk is missing".into()),
        };
        data.map_err(|cause| format!("buffer {number}: {cause}"))
    };
    let loaded = items(root, "buffers").enumerate().map(load);
    loaded.chain([Ok(Vec::new())]).collect::<Result<_, _>>().map(Buffers)
}

/// Drops the animations that are not read: all of them, or the channels that move no node.
fn keep_animations(root: &mut Value, content: Content) {
    if let (Content::Static, Some(members)) = (content, root.as_object_mut()) {
        members.remove("animations");
    }
    for channels in items(root, "animations").filter_map(|it| it["channels"].as_array_mut()) {
        channels.retain(|it| !it["target"]["node"].is_null());
    }
}

/// The JSON of a `.gltf` file, which an editor may have saved in another encoding.
fn as_text(bytes: &[u8]) -> Option<String> {
    (!bytes.starts_with(b"glTF")).then(|| flaneur_file::decode_text(bytes, "".as_ref()).ok())?
}

fn check_length(bytes: &[u8]) -> Result<(), String> {
    let [b'g', b'l', b'T', b'F', _, _, _, _, a, b, c, d, ..] = *bytes else {
        return Ok(());
    };
    let (stated, found) = (u32::from_le_bytes([a, b, c, d]) as usize, bytes.len());
    if (20..=found).contains(&stated) {
        return Ok(());
    }
    Err(format!("the file ends at byte {found}, but its header states {stated} bytes"))
}

/// Checks what the `gltf` crate would otherwise panic on, then lets it check the rest.
fn validate(mut root: gltf::json::Root) -> Result<gltf::Document, String> {
    root.extensions_required.clear();
    for (index, mesh) in root.meshes.iter().enumerate() {
        let mut accessors = mesh.primitives.iter().flat_map(|part| part.attributes.values());
        if accessors.any(|accessor| accessor.value() >= root.accessors.len()) {
            return Err(format!("mesh {index} names an accessor that does not exist"));
        }
    }
    for (index, image) in root.images.iter().enumerate() {
        let whole = if image.buffer_view.is_some() {
            image.mime_type.is_some()
        } else {
            image.uri.is_some()
        };
        if !whole {
            return Err(format!("image {index} has neither a URI nor a buffer view and a type"));
        }
    }
    for (index, animation) in root.animations.iter().enumerate() {
        let is_sound = |it: &gltf::json::animation::Channel| {
            it.target.node.value() < root.nodes.len()
                && matches!(it.target.path, gltf::json::validation::Checked::Valid(_))
        };
        if !animation.channels.iter().all(is_sound) {
            return Err(format!(
                "animation {index} moves a node or a property that does not exist"
            ));
        }
    }
    gltf::Document::from_json(root).map_err(|error| error.to_string())
}

/// The content of a data URI or of a file beside the glTF. Nothing is fetched from a network.
pub(super) fn fetch(uri: &str, beside: ReadCompanion) -> Result<Vec<u8>, String> {
    if let Some(rest) = uri.strip_prefix("data:") {
        let (_, text) = rest.split_once(";base64,").ok_or("a data URI must be base64")?;
        return base64::engine::general_purpose::STANDARD.decode(text).map_err(|e| e.to_string());
    }
    let mut name = Vec::new();
    let mut pieces = uri.split('%');
    name.extend(pieces.next().unwrap_or_default().bytes());
    for piece in pieces {
        match piece.get(..2).and_then(|hex| u8::from_str_radix(hex, 16).ok()) {
            Some(byte) => name.extend(std::iter::once(byte).chain(piece.bytes().skip(2))),
            None => name.extend(std::iter::once(b'%').chain(piece.bytes())),
        }
    }
    let name = String::from_utf8_lossy(&name);
    beside(&name).map_err(|cause| format!("{name}: {cause}"))
}
