//! Expands the primitives that are compressed with Draco.

use draco_core::{DecoderBuffer, Mesh, MeshDecoder};
use serde_json::{Value, json};

use super::open::{Buffers, index, items};
use super::{BYTE, FLOAT, SHORT, UNSIGNED_BYTE, UNSIGNED_INT, UNSIGNED_SHORT};

pub(super) const EXTENSION: &str = "KHR_draco_mesh_compression";

/// Gives the accessors of each compressed primitive buffer views with their data.
pub(super) fn expand(root: &mut Value, buffers: &mut Buffers) -> Result<(), String> {
    let Some(mut meshes) = root.get_mut("meshes").map(|it| json!({ "all": it.take() })) else {
        return Ok(());
    };
    for (mesh, entry) in items(&mut meshes, "all").enumerate() {
        for (number, primitive) in items(entry, "primitives").enumerate() {
            if let Some(extension) = primitive["extensions"].get(EXTENSION).cloned() {
                let expanded = expand_primitive(primitive, &extension, root, buffers);
                expanded.map_err(|cause| format!("mesh {mesh}, primitive {number}: {cause}"))?;
            }
        }
    }
    root["meshes"] = meshes["all"].take();
    Ok(())
}

fn expand_primitive(
    primitive: &mut Value,
    extension: &Value,
    root: &mut Value,
    buffers: &mut Buffers,
) -> Result<(), String> {
    let view = index(&extension["bufferView"]).map_or(&Value::Null, |it| &root["bufferViews"][it]);
    let mut mesh = Mesh::new();
    let decoded =
        MeshDecoder::new().decode(&mut DecoderBuffer::new(buffers.slice(view)?), &mut mesh);
    decoded.map_err(|cause| format!("its Draco data is damaged ({cause})"))?;

    for (name, id) in extension["attributes"].as_object().into_iter().flatten() {
        let missing = || format!("its Draco data has no {name} that fits its accessor");
        let attribute = id.as_u64().and_then(|id| mesh.attribute_by_unique_id(id.try_into().ok()?));
        let (attribute, accessor) =
            attribute.zip(index(&primitive["attributes"][name])).ok_or_else(missing)?;
        let components = attribute.num_components().into();
        buffers.check_room(mesh.num_points().saturating_mul(components * size_of::<f32>()))?;
        let values = attribute.read_f32s(mesh.num_points(), components);
        let bytes = index(&root["accessors"][accessor]["componentType"])
            .and_then(|it| to_bytes(&values, it));
        attach(root, accessor, (&bytes.ok_or_else(missing)?, mesh.num_points()), buffers)?;
    }

    let corners = mesh.faces().iter().flatten().flat_map(|point| point.0.to_le_bytes());
    let accessor = match index(&primitive["indices"]) {
        Some(accessor) => accessor,
        None => push(root, "accessors", json!({ "type": "SCALAR" }))?,
    };
    attach(root, accessor, (&corners.collect::<Vec<_>>(), 3 * mesh.num_faces()), buffers)?;
    root["accessors"][accessor]["componentType"] = json!(UNSIGNED_INT);
    (primitive["indices"], primitive["mode"]) =
        (json!(accessor), json!(gltf::json::mesh::TRIANGLES));
    Ok(())
}

/// Numbers as components of one of glTF's types; `None` if attributes cannot have it.
fn to_bytes(values: &[f32], component_type: usize) -> Option<Vec<u8>> {
    let values = values.iter().copied();
    Some(match u32::try_from(component_type).ok()? {
        BYTE => values.flat_map(|it| (it as i8).to_le_bytes()).collect(),
        UNSIGNED_BYTE => values.map(|it| it as u8).collect(),
        SHORT => values.flat_map(|it| (it as i16).to_le_bytes()).collect(),
        UNSIGNED_SHORT => values.flat_map(|it| (it as u16).to_le_bytes()).collect(),
        FLOAT => values.flat_map(f32::to_le_bytes).collect(),
        _ => return None,
    })
}

/// Makes an accessor name a new buffer view, of some bytes with `count` elements.
fn attach(
    root: &mut Value,
    accessor: usize,
    (bytes, count): (&[u8], usize),
    buffers: &mut Buffers,
) -> Result<(), String> {
    buffers.check_room(bytes.len())?;
    let mut view = json!({});
    buffers.store(bytes, &mut view);
    let view = push(root, "bufferViews", view)?;
    let entry = root["accessors"].get_mut(accessor).filter(|it| it.is_object());
    let entry = entry.ok_or_else(|| format!("accessor {accessor} does not exist"))?;
    (entry["bufferView"], entry["byteOffset"], entry["count"]) =
        (json!(view), json!(0), json!(count));
    Ok(())
}

/// Adds an entry to one of the file's lists, and returns its index.
fn push(root: &mut Value, key: &str, entry: Value) -> Result<usize, String> {
    let list = root[key].as_array_mut().ok_or_else(|| format!("the file has no {key}"))?;
    list.push(entry);
    Ok(list.len() - 1)
}
