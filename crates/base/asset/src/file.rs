//! What the mesh formats share: choosing by file extension, limits, and companion files.

use std::cell::RefCell;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use flaneur_file::FileError;

use crate::{Scene, gltf, obj};

/// The limit on triangles, counting every instance, so that a small file cannot exhaust memory.
pub(crate) const MAX_TRIANGLES: usize = 100_000_000;

/// Reads a companion file, given its name relative to the main file.
pub(crate) type ReadCompanion<'a> = &'a dyn Fn(&str) -> Result<Vec<u8>, String>;

/// A mesh file format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Binary glTF 2.0: one file.
    Glb,
    /// glTF 2.0 as JSON, with a `.bin` beside it.
    Gltf,
    /// Wavefront OBJ, with an `.mtl` and PNG textures beside it.
    Obj,
}

impl Format {
    /// The format that a path's extension names, in any letter case.
    pub fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "glb" => Some(Self::Glb),
            "gltf" => Some(Self::Gltf),
            "obj" => Some(Self::Obj),
            _ => None,
        }
    }
}

/// A file that the main one refers to, and that must be saved beside it.
#[derive(Debug)]
#[non_exhaustive]
pub struct Companion {
    /// Relative to the main file's folder.
    pub path: PathBuf,
    /// The whole content.
    pub bytes: Vec<u8>,
}

impl Scene {
    /// Reads a `.glb`, `.gltf` or `.obj` file. A missing material library or texture only loses
    /// colours.
    pub fn read(path: &Path) -> Result<Self, FileError> {
        Self::decode(path, &read_regular(path)?, &|name| read_beside(path, name))
    }

    /// The files that a mesh file refers to: buffers, material libraries and textures. If the file
    /// is faulty, these are the ones named before the fault.
    pub fn files_named_by(path: &Path) -> Vec<PathBuf> {
        let named = RefCell::new(Vec::new());
        let beside = |name: &str| {
            named.borrow_mut().push(path.with_file_name(name));
            read_beside(path, name)
        };
        if let Some(bytes) = Format::of(path).and_then(|_| read_regular(path).ok()) {
            _ = Self::decode(path, &bytes, &beside);
        }
        named.into_inner()
    }

    /// Like [`Scene::read`], for a file in memory. `path` gives the format. `beside` returns the
    /// content of a companion file, or the reason why it cannot be read.
    pub fn decode(path: &Path, bytes: &[u8], beside: ReadCompanion) -> Result<Self, FileError> {
        let refuse = |cause: String| FileError::new(path, cause);
        let scene = match Format::of(path) {
            None => return Err(refuse("a mesh must be a .glb, .gltf or .obj file".into())),
            _ if bytes.is_empty() => return Err(refuse("the file is empty".into())),
            Some(Format::Glb | Format::Gltf) => gltf::read(bytes, beside).map_err(refuse)?,
            Some(Format::Obj) => obj::read(bytes, path, beside)?,
        };
        match scene.shown().map(|(_, mesh, _)| mesh.triangle_count()).sum() {
            0 => Err(refuse("the file holds no triangles".into())),
            count => check_triangle_count(count).map(|()| scene).map_err(refuse),
        }
    }

    /// Writes the main file to `out` and returns the files that belong beside it, whose names
    /// begin with `stem`.
    pub fn write(
        &self,
        format: Format,
        stem: &str,
        out: &mut dyn Write,
    ) -> io::Result<Vec<Companion>> {
        match format {
            Format::Glb => gltf::write_binary(self, out).map(|()| Vec::new()),
            Format::Gltf => gltf::write_text(self, stem, out),
            Format::Obj => obj::write(self, stem, out),
        }
    }
}

/// Reads a regular file. A mesh names other files, which must not be endless devices or pipes.
pub(crate) fn read_regular(path: &Path) -> Result<Vec<u8>, FileError> {
    if path.exists() && !path.is_file() {
        return Err(FileError::new(path, "this is not a regular file"));
    }
    flaneur_file::read_bytes(path)
}

pub(crate) fn read_beside(path: &Path, name: &str) -> Result<Vec<u8>, String> {
    read_regular(&path.with_file_name(name)).map_err(|fault| fault.cause)
}

pub(crate) fn check_triangle_count(count: usize) -> Result<(), String> {
    if count > MAX_TRIANGLES {
        return Err(format!("{count} triangles are more than the limit of {MAX_TRIANGLES}"));
    }
    Ok(())
}

/// Replaces the characters that are unsafe in an OBJ word, a file name or a URI.
pub(crate) fn safe_name(name: &str) -> String {
    let keep = |letter: char| letter.is_alphanumeric() || "-_.".contains(letter);
    name.chars().map(|letter| if keep(letter) { letter } else { '_' }).collect()
}
