//! The actions that need a file, and the actions that close the open plan.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use flaneur_file::has_extension;
use flaneur_import::{MAP_EXTENSIONS, is_importable};

use super::chooser::FileKind;

/// The extensions of a plan and of the maps.
const CITIES: [&str; MAP_EXTENSIONS.len() + 1] = {
    let mut all = ["ron"; MAP_EXTENSIONS.len() + 1];
    all.split_at_mut(1).1.copy_from_slice(MAP_EXTENSIONS);
    all
};
const PICTURES: &[&str] = &["png", "jpg", "jpeg", "gif"];
const HEIGHTS: &[&str] = &["tif", "tiff", "hgt", "zip", "asc"];
const TABLES: &[&str] = &["csv", "tsv"];
const MESHES: &[&str] = &["glb", "gltf", "obj"];

/// An action that closes the open plan.
#[derive(Clone)]
pub(crate) enum CloseAction {
    New,
    /// Opens a file, asking for its path if that is `None`.
    Open(Option<PathBuf>),
    /// Starts an empty plan with the guide.
    Guide,
    /// Opens the example of this index.
    Example(usize),
    /// Asks for a size and a seed, and generates a town.
    Generate,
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
    /// Writes the text of a report.
    Report(Arc<str>),
    /// Writes the text of a GeoJSON layer.
    Layer(Arc<str>),
    Counts,
    Import,
    Underlay,
    Terrain,
    Mesh,
}

impl FileAction {
    /// The action for a dropped file, by its extension. A `.zip` is a map or terrain by what it
    /// holds.
    pub fn suggested_by(path: &Path) -> Option<Self> {
        if is_importable(path) {
            return Some(Self::Import);
        }
        let errands = [
            (&["ron"][..], Self::Open),
            (PICTURES, Self::Underlay),
            (HEIGHTS, Self::Terrain),
            (MESHES, Self::Mesh),
            (TABLES, Self::Counts),
        ];
        errands.into_iter().find(|(extensions, _)| has_extension(path, extensions)).map(|it| it.1)
    }

    pub(super) fn kind(&self) -> &'static FileKind {
        match self {
            Self::Open => &FileKind { verb: "Open", extensions: &CITIES, writes: false },
            Self::Save(_) => &FileKind { verb: "Save", extensions: &["ron"], writes: true },
            Self::Export => {
                &FileKind { verb: "Export", extensions: flaneur_export::EXTENSIONS, writes: true }
            }
            Self::Report(_) => {
                &FileKind { verb: "Export", extensions: &["html", "htm"], writes: true }
            }
            Self::Layer(_) => &FileKind { verb: "Export", extensions: &["geojson"], writes: true },
            Self::Counts => &FileKind { verb: "Open", extensions: TABLES, writes: false },
            Self::Import => &FileKind { verb: "Import", extensions: MAP_EXTENSIONS, writes: false },
            Self::Underlay => &FileKind { verb: "Open", extensions: PICTURES, writes: false },
            Self::Terrain => &FileKind { verb: "Open", extensions: HEIGHTS, writes: false },
            Self::Mesh => &FileKind { verb: "Open", extensions: MESHES, writes: false },
        }
    }
}
