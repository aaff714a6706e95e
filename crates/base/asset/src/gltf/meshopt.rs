//! Meshopt compression of buffer views, as gltfpack writes it.

use optimesh::{indexcodec, vertexcodec, vertexfilter};
use serde_json::Value;

use super::open::{Buffers, index, items};

/// The extension's two names. The first is written.
pub(super) const EXTENSIONS: [&str; 2] = ["EXT_meshopt_compression", "KHR_meshopt_compression"];

fn extension_of(object: &Value) -> Option<&Value> {
    EXTENSIONS.iter().find_map(|name| object["extensions"].get(name))
}

/// Whether a buffer only stands for the place of the expanded data.
pub(super) fn is_fallback(buffer: &Value) -> bool {
    extension_of(buffer).is_some_and(|it| it["fallback"] == true)
}

/// Makes each compressed buffer view name its expanded data.
pub(super) fn expand(root: &mut Value, buffers: &mut Buffers) -> Result<(), String> {
    for (number, view) in items(root, "bufferViews").enumerate() {
        if let Some(extension) = extension_of(view) {
            let bytes = decode(extension, buffers)
                .map_err(|cause| format!("buffer view {number}: {cause}"))?;
            buffers.store(&bytes, view);
        }
    }
    Ok(())
}

fn decode(extension: &Value, buffers: &Buffers) -> Result<Vec<u8>, String> {
    const DAMAGED: &str = "its meshopt data is damaged";
    let (count, stride) =
        index(&extension["count"]).zip(index(&extension["byteStride"])).ok_or(DAMAGED)?;
    buffers.check_room(count.saturating_mul(stride))?;
    let data = buffers.slice(extension)?;
    let indices = |decode: fn(&mut [u32], &[u8]) -> bool| {
        let mut indices = vec![0; count];
        let is_whole = decode(&mut indices, data);
        is_whole.then(|| {
            indices.iter().flat_map(|it| it.to_le_bytes().into_iter().take(stride)).collect()
        })
    };
    let bytes = match (extension["mode"].as_str(), stride) {
        (Some("ATTRIBUTES"), 4..=256) if stride.is_multiple_of(4) => {
            let mut bytes = vec![0; count * stride];
            vertexcodec::decode_vertex_buffer(&mut bytes, count, stride, data).or(Err(DAMAGED))?;
            unfilter(&mut bytes, extension["filter"].as_str().unwrap_or("NONE"), stride)
                .map(|()| bytes)
        }
        (Some("TRIANGLES"), 2 | 4) if count.is_multiple_of(3) => {
            indices(|out, data| indexcodec::decode_index_buffer(out, data).is_ok())
        }
        (Some("INDICES"), 2 | 4) => {
            indices(|out, data| indexcodec::decode_index_sequence(out, data).is_ok())
        }
        _ => None,
    };
    bytes.ok_or_else(|| DAMAGED.to_owned())
}

/// Undoes a filter; `None` if there is no such filter for this stride.
fn unfilter(bytes: &mut [u8], filter: &str, stride: usize) -> Option<()> {
    /// Applies a filter to the bytes as numbers of a type.
    macro_rules! on {
        ($kind:ty, $filter:ident) => {{
            let chunks = bytes.as_chunks_mut().0;
            let mut numbers: Vec<_> = chunks.iter().map(|&it| <$kind>::from_le_bytes(it)).collect();
            vertexfilter::$filter(&mut numbers);
            chunks.iter_mut().zip(numbers).for_each(|(chunk, it)| *chunk = it.to_le_bytes());
        }};
    }
    match (filter, stride) {
        ("NONE", _) => {}
        ("OCTAHEDRAL", 4) => on!(i8, decode_filter_oct8),
        ("OCTAHEDRAL", 8) => on!(i16, decode_filter_oct16),
        ("QUATERNION", 8) => on!(i16, decode_filter_quat),
        ("EXPONENTIAL", _) => on!(u32, decode_filter_exp),
        ("COLOR", 4) => on!(u8, decode_filter_color8),
        ("COLOR", 8) => on!(u16, decode_filter_color16),
        _ => return None,
    }
    Some(())
}

/// Compresses vertex data, whose stride must be a multiple of 4.
pub(super) fn encode_vertices(bytes: &[u8], stride: usize) -> Vec<u8> {
    /// The only version of the codec that the written extension allows.
    const VERSION: i32 = 0;
    /// The effort, which that version ignores.
    const LEVEL: i32 = 0;
    let count = bytes.len() / stride;
    let mut encoded = vec![0; vertexcodec::encode_vertex_buffer_bound(count, stride)];
    let length =
        vertexcodec::encode_vertex_buffer_level(&mut encoded, bytes, count, stride, LEVEL, VERSION);
    encoded.truncate(length);
    encoded
}

/// Compresses the indices of triangles. Their order is kept.
pub(super) fn encode_triangles(indices: &[u32], vertices: usize) -> Vec<u8> {
    let mut encoded = vec![0; indexcodec::encode_index_buffer_bound(indices.len(), vertices)];
    let length = indexcodec::encode_index_buffer(&mut encoded, indices);
    encoded.truncate(length);
    encoded
}
