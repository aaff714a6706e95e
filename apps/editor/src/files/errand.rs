//! The actions that need a file, and the actions that close the open plan.

use std::path::{Path, PathBuf};

use flaneur_file::has_extension;

use super::chooser::Purpose;

const MAPS: &[&str] = &["osm", "pbf", "geojson", "json"];
const PICTURES: &[&str] = &["png", "jpg", "jpeg", "gif"];
const HEIGHTS: &[&str] = &["tif", "tiff", "hgt", "zip", "asc"];
const MESHES: &[&str] = &["glb", "gltf", "obj"];

/// An action that closes the open plan.
#[derive(Clone)]
pub(crate) enum Departure {
    New,
    /// Opens a file, asking for its path if that is `None`.
    Open(Option<PathBuf>),
    /// Joins the shared city at a URL.
    Join(String),
    Quit,
}

/// What to do with a file once it is chosen.
#[derive(Clone)]
pub(crate) enum Errand {
    Open,
    Save(Option<Departure>),
    Export,
    Import,
    Underlay,
    Terrain,
    Mesh,
}

impl Errand {
    /// The action for a dropped file, by its extension.
    pub(super) fn suggested_by(path: &Path) -> Option<Self> {
        let errands = [
            (&["ron"][..], Self::Open),
            (MAPS, Self::Import),
            (PICTURES, Self::Underlay),
            (HEIGHTS, Self::Terrain),
            (MESHES, Self::Mesh),
        ];
        errands.into_iter().find(|(extensions, _)| has_extension(path, extensions)).map(|it| it.1)
    }

    pub(super) fn purpose(&self) -> &'static Purpose {
        match self {
            Self::Open => &Purpose {
                verb: "Open",
                extensions: &["ron", "osm", "pbf", "geojson"],
                writes: false,
            },
            Self::Save(_) => &Purpose { verb: "Save", extensions: &["ron"], writes: true },
            Self::Export => {
                &Purpose { verb: "Export", extensions: flaneur_export::EXTENSIONS, writes: true }
            }
            Self::Import => &Purpose { verb: "Import", extensions: MAPS, writes: false },
            Self::Underlay => &Purpose { verb: "Open", extensions: PICTURES, writes: false },
            Self::Terrain => &Purpose { verb: "Open", extensions: HEIGHTS, writes: false },
            Self::Mesh => &Purpose { verb: "Open", extensions: MESHES, writes: false },
        }
    }
}
