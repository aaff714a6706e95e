//! Chooses the export format from the file extension.

use std::path::Path;

use flaneur_city::City;
use flaneur_file::{AtomicFile, FileError, refuse_to_replace_document};

use crate::{Graph, Layer, SceneOptions, geojson, graph, model, opendrive, scene, sumo, wkt};

/// The file extensions that [`export`] supports.
pub const EXTENSIONS: &[&str] =
    &["glb", "gltf", "obj", "geojson", "wkt", "graphml", "dot", "json", "ron", "netccfg", "xodr"];

/// Export options. Each format ignores the fields that do not apply to it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// Whether GeoJSON coordinates are local metres instead of degrees. They always are for a city
    /// that is not georeferenced.
    pub local: bool,
    /// The layers of a GeoJSON file.
    pub layers: Vec<Layer>,
    /// The graph of a GraphML or DOT file.
    pub graph: Graph,
    /// The level whose walkable area a WKT file holds.
    pub level: i8,
    /// Whether a WKT file holds only the largest connected part of that area.
    pub largest: bool,
    /// The options for a glTF, GLB or OBJ file.
    pub scene: SceneOptions,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            local: false,
            layers: vec![Layer::Regions],
            graph: Graph::default(),
            level: 0,
            largest: false,
            scene: SceneOptions::default(),
        }
    }
}

/// Returns the path's extension in lower case. Fails if it is not one of [`EXTENSIONS`].
pub fn check_path(path: &Path) -> Result<&'static str, FileError> {
    let extension = path.extension().unwrap_or_default();
    let known = EXTENSIONS.iter().find(|known| extension.eq_ignore_ascii_case(known));
    known.copied().ok_or_else(|| {
        FileError::new(path, format!("an export's name ends in .{}", EXTENSIONS.join(", .")))
    })
}

/// Writes a city atomically, in the format that the path's extension names.
///
/// Fails if the extension is unknown, if a file cannot be written, or if the path holds a plan, a
/// scenario or a floor scene, which an export never replaces.
pub fn export(city: &City, path: &Path, options: &Options) -> Result<(), FileError> {
    refuse_to_replace_document(path)?;
    let extension = check_path(path)?;
    let is_part = options.scene.within.is_some() || !options.scene.only.is_empty();
    if is_part && flaneur_asset::Format::of(path).is_none() {
        return Err(FileError::new(
            path,
            "only .glb, .gltf and .obj files can hold a part of the city",
        ));
    }
    match extension {
        "geojson" => AtomicFile::write_with(path, |file| geojson::write(city, options, file)),
        "wkt" => AtomicFile::write_with(path, |file| wkt::write(city, options, file)),
        "graphml" => {
            AtomicFile::write_with(path, |file| graph::write_graphml(city, options.graph, file))
        }
        "dot" => AtomicFile::write_with(path, |file| graph::write_dot(city, options.graph, file)),
        "json" => AtomicFile::write_with(path, |file| model::write_json(city, file)),
        "ron" => AtomicFile::write_with(path, |file| model::write_ron(city, file)),
        "netccfg" => sumo::write(city, path),
        "xodr" => AtomicFile::write_with(path, |file| opendrive::write(city, file)),
        _ => scene::write_scene(city, path, &options.scene),
    }
}

/// The GeoJSON that [`export`] writes.
pub fn to_geojson(city: &City, options: &Options) -> Vec<u8> {
    in_memory(|bytes| geojson::write(city, options, bytes))
}

/// The GraphML that [`export`] writes.
pub fn to_graphml(city: &City, options: &Options) -> Vec<u8> {
    in_memory(|bytes| graph::write_graphml(city, options.graph, bytes))
}

fn in_memory(write: impl FnOnce(&mut Vec<u8>) -> std::io::Result<()>) -> Vec<u8> {
    let mut bytes = Vec::new();
    write(&mut bytes).expect("writing to memory cannot fail");
    bytes
}
