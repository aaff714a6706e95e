//! The binary format, whose blocks are decoded in parallel.

use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};

use flaneur_file::{FileError, Place};
use flaneur_geom::{Bounds, DVec2};
use osmpbf::{Blob, BlobDecode, BlobReader, Element, HeaderBlock, PrimitiveBlock, RelMemberType};
use rayon::prelude::*;

use super::{Kind, Member, Objects};
use crate::layer::{TOO_WIDE, is_far_too_wide};
use crate::tags::Tags;

/// The first block's type, as it stands near the start of every such file.
const SIGNATURE: &[u8] = b"OSMHeader";
/// The features that a file may require of its reader.
const SUPPORTED: [&str; 2] = ["OsmSchema-V0.6", "DenseNodes"];
/// The limit on nodes: several times the largest city's. Reading that many takes about 5 GiB.
const MAX_NODES: usize = 100_000_000;

pub(super) fn read(bytes: &[u8], path: &Path, is_unclipped: bool) -> Result<Objects, FileError> {
    let error = |at: usize, cause: String| FileError::at(path, Place::Byte(at as u64), cause);
    if !bytes[..bytes.len().min(32)].windows(SIGNATURE.len()).any(|window| window == SIGNATURE) {
        return Err(error(
            0,
            "this is not an OpenStreetMap PBF file: it has no header block".into(),
        ));
    }
    let (mut blobs, mut rest) = (Vec::new(), bytes);
    while !rest.is_empty() {
        let start = bytes.len() - rest.len();
        match BlobReader::new(&mut rest).next() {
            Some(Ok(blob)) if start == 0 && is_unclipped && has_oversized_bounds(&blob) => {
                return Err(FileError::new(path, TOO_WIDE));
            }
            Some(Ok(blob)) => blobs.push((start, blob)),
            Some(Err(cause)) if !rest.is_empty() => {
                return Err(error(start, format!("this block is damaged ({cause})")));
            }
            _ => {
                return Err(error(
                    start,
                    "the file is cut off in the block that begins here".into(),
                ));
            }
        }
    }
    if has_too_many_nodes(&blobs) {
        return Err(FileError::new(
            path,
            format!(
                "the map has more nodes than the limit of {MAX_NODES}; cut the city out of it first, as `osmium extract` does"
            ),
        ));
    }
    let blocks: Vec<_> = blobs
        .par_iter()
        .map(|(start, blob)| decode(blob).map_err(|cause| error(*start, cause)))
        .collect();
    let mut all = Objects::default();
    for block in blocks {
        let block = block?;
        block.bounds.into_iter().for_each(|bounds| all.add_bounds(bounds));
        all.positions.extend(block.positions);
        all.nodes.extend(block.nodes);
        all.ways.extend(block.ways);
        all.relations.extend(block.relations);
    }
    // Ways follow all nodes, so a file that stops between blocks usually has none.
    if all.ways.is_empty() {
        return Err(error(bytes.len(), "the file ends before any way; it may be cut off".into()));
    }
    Ok(all)
}

fn has_oversized_bounds(header: &Blob) -> bool {
    decode(header).is_ok_and(|header| header.bounds.is_some_and(is_far_too_wide))
}

/// Counts the nodes without storing them, so that a whole country is refused before it fills
/// memory.
fn has_too_many_nodes(blobs: &[(usize, Blob)]) -> bool {
    let total = AtomicUsize::new(0);
    blobs.par_iter().any(|(_, blob)| {
        let Ok(BlobDecode::OsmData(block)) = blob.decode() else { return false };
        let count: usize = block.groups().map(|it| it.nodes().len() + it.dense_nodes().len()).sum();
        total.fetch_add(count, Ordering::Relaxed) + count > MAX_NODES
    })
}

fn decode(blob: &Blob) -> Result<Objects, String> {
    match blob.decode().map_err(|cause| format!("this block is cut off or damaged ({cause})"))? {
        BlobDecode::OsmHeader(header) => header_block(&header),
        BlobDecode::OsmData(block) => data_block(&block),
        BlobDecode::Unknown(_) => Ok(Objects::default()),
    }
}

fn header_block(header: &HeaderBlock) -> Result<Objects, String> {
    if let Some(feature) =
        header.required_features().iter().find(|it| !SUPPORTED.contains(&it.as_str()))
    {
        return Err(format!(
            "the file needs the feature \"{feature}\", which Flaneur does not read"
        ));
    }
    let bounds = header
        .bbox()
        .map(|it| Bounds::new(DVec2::new(it.left, it.bottom), DVec2::new(it.right, it.top)));
    Ok(Objects { bounds, ..Objects::default() })
}

fn data_block(block: &PrimitiveBlock) -> Result<Objects, String> {
    // Dividing gives exactly the number that the XML format's seven decimals parse to.
    let place = |lon: i64, lat: i64| DVec2::new(lon as f64, lat as f64) / 1e9;
    let mut objects = Objects::default();
    for element in block.elements() {
        match element {
            Element::Node(it) => {
                objects.add_node(it.id(), place(it.nano_lon(), it.nano_lat()), Tags::of(it.tags())?)
            }
            Element::DenseNode(it) => {
                objects.add_node(it.id(), place(it.nano_lon(), it.nano_lat()), Tags::of(it.tags())?)
            }
            Element::Way(it) => {
                objects.ways.push((it.id(), Tags::of(it.tags())?, it.refs().collect()))
            }
            Element::Relation(it) => {
                let members = it.members().map(|member| Member {
                    kind: match member.member_type {
                        RelMemberType::Node => Kind::Node,
                        RelMemberType::Way => Kind::Way,
                        RelMemberType::Relation => Kind::Relation,
                    },
                    id: member.member_id,
                    role: member.role().unwrap_or("").to_owned(),
                });
                objects.relations.push((it.id(), Tags::of(it.tags())?, members.collect()));
            }
        }
    }
    Ok(objects)
}
