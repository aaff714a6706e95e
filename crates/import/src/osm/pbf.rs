//! The binary format, whose blocks are decoded in parallel.

use std::path::Path;

use flaneur_geom::{Bounds, DVec2};
use flaneur_plan::{FileError, Place};
use osmpbf::{Blob, BlobDecode, BlobReader, Element, HeaderBlock, PrimitiveBlock, RelMemberType};
use rayon::prelude::*;

use super::{Kind, Member, Objects};

/// The first block's type, as it stands near the start of every such file.
const SIGNATURE: &[u8] = b"OSMHeader";
/// The features that a file may require of its reader.
const SUPPORTED: [&str; 2] = ["OsmSchema-V0.6", "DenseNodes"];

pub(super) fn read(bytes: &[u8], path: &Path) -> Result<Objects, FileError> {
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
    let blocks: Vec<_> = blobs
        .par_iter()
        .map(|(start, blob)| decode(blob).map_err(|cause| error(*start, cause)))
        .collect();
    let mut all = Objects::default();
    for block in blocks {
        let block = block?;
        block.bounds.into_iter().for_each(|bounds| all.add_bounds(bounds));
        all.places.extend(block.places);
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

fn decode(blob: &Blob) -> Result<Objects, String> {
    match blob.decode().map_err(|cause| format!("this block is cut off or damaged ({cause})"))? {
        BlobDecode::OsmHeader(header) => header_block(&header),
        BlobDecode::OsmData(block) => Ok(data_block(&block)),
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

fn data_block(block: &PrimitiveBlock) -> Objects {
    // The same number as the XML format's seven decimals give.
    let place = |lon: i64, lat: i64| DVec2::new(lon as f64, lat as f64) / 1e9;
    let mut objects = Objects::default();
    for element in block.elements() {
        match element {
            Element::Node(it) => {
                objects.add_node(it.id(), place(it.nano_lon(), it.nano_lat()), it.tags().collect())
            }
            Element::DenseNode(it) => {
                objects.add_node(it.id(), place(it.nano_lon(), it.nano_lat()), it.tags().collect())
            }
            Element::Way(it) => {
                objects.ways.push((it.id(), it.tags().collect(), it.refs().collect()))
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
                objects.relations.push((it.id(), it.tags().collect(), members.collect()));
            }
        }
    }
    objects
}
