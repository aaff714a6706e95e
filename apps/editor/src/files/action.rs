//! The actions that need a file, and the actions that close the open plan.

use std::path::{Path, PathBuf};

use flaneur_file::has_extension;

use super::chooser::FileKind;

const MAPS: &[&str] = &["osm", "pbf", "geojson", "json"];
const PICTURES: &[&str] = &["png", "jpg", "jpeg", "gif"];
const HEIGHTS: &[&str] = &["tif", "tiff", "hgt", "zip", "asc"];
const MESHES: &[&str] = &["glb", "gltf", "obj"];

/// An action that closes the open plan.
#[derive(Clone)]
pub(crate) enum CloseAction {
    New,
    /// Opens a file, asking for its path if that is `None`.
    Open(Option<PathBuf>),
    /// Joins the shared city at a URL.
    Join(String),
    Quit,
}

/// What to do with a file once it is chosen.
#[derive(Clone)]
pub(crate) enum FileAction {
    Open,
    Save(Option<CloseAction>),
    Export,
    Import,
    Underlay,
    Terrain,
    Mesh,
}

impl FileAction {
    /// The action for a dropped file, by its extension.
    pub fn suggested_by(path: &Path) -> Option<Self> {
        let errands = [
            (&["ron"][..], Self::Open),
            (MAPS, Self::Import),
            (PICTURES, Self::Underlay),
            (HEIGHTS, Self::Terrain),
            (MESHES, Self::Mesh),
        ];
        errands.into_iter().find(|(extensions, _)| has_extension(path, extensions)).map(|it| it.1)
    }

    pub(super) fn kind(&self) -> &'static FileKind {
        match self {
            Self::Open => &FileKind {
                verb: "Open",
                extensions: &["ron", "osm", "pbf", "geojson"],
                writes: false,
            },
            Self::Save(_) => &FileKind { verb: "Save", extensions: &["ron"], writes: true },
            Self::Export => {
                &FileKind { verb: "Export", extensions: flaneur_export::EXTENSIONS, writes: true }
            }
            Self::Import => &FileKind { verb: "Import", extensions: MAPS, writes: false },
            Self::Underlay => &FileKind { verb: "Open", extensions: PICTURES, writes: false },
            Self::Terrain => &FileKind { verb: "Open", extensions: HEIGHTS, writes: false },
            Self::Mesh => &FileKind { verb: "Open", extensions: MESHES, writes: false },
        }
    }
}
