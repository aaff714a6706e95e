//! Chooses a format by a file's name.

use std::path::Path;

use flaneur_city::City;
use flaneur_file::{AtomicFile, FileError, refuse_to_replace_document};

use crate::{Graph, Layer, SceneOptions, geojson, graph, model, opendrive, scene, sumo, wkt};

/// The endings of the files that [`export`] writes.
pub const EXTENSIONS: &[&str] =
    &["glb", "gltf", "obj", "geojson", "wkt", "graphml", "dot", "json", "ron", "netccfg", "xodr"];

/// What to write. Each format reads the fields that concern it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// Whether GeoJSON is in local metres, as it always is for a city with no place on Earth.
    pub local: bool,
    /// What a GeoJSON file holds.
    pub layers: Vec<Layer>,
    /// What a GraphML or DOT file holds.
    pub graph: Graph,
    /// The level whose walkable area a WKT file holds.
    pub level: i8,
    /// Whether a WKT file holds only the largest connected part of that area.
    pub largest: bool,
    /// What a glTF, GLB or OBJ file holds.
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

/// The ending of a path, if it is one that [`export`] writes.
pub fn check_path(path: &Path) -> Result<&'static str, FileError> {
    let ending = path.extension().unwrap_or_default();
    let known = EXTENSIONS.iter().find(|known| ending.eq_ignore_ascii_case(known));
    known.copied().ok_or_else(|| {
        FileError::new(path, format!("an export's name ends in .{}", EXTENSIONS.join(", .")))
    })
}

/// Writes a city, atomically, in the format that the path's ending names. It never replaces a
/// plan, a scenario or a floor scene.
pub fn export(city: &City, path: &Path, options: &Options) -> Result<(), FileError> {
    refuse_to_replace_document(path)?;
    match check_path(path)? {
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
