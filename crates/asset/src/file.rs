//! What the formats share: telling them apart, errors, limits, and files beside the main one.

use std::cell::RefCell;
use std::fs;
use std::io::{self, Cursor, Write};
use std::path::{Path, PathBuf};

use crate::{Scene, Texture, gltf, obj};

/// A GLB cannot state a greater length, and the other formats get the same.
const MAX_FILE_BYTES: u64 = u32::MAX as u64;
/// Counted with every instance, so that a small file cannot ask for all memory.
pub(crate) const MAX_TRIANGLES: usize = 100_000_000;

/// Finds a file by its name relative to the main one.
pub(crate) type Beside<'a> = &'a dyn Fn(&str) -> Result<Vec<u8>, String>;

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

/// Why a mesh file cannot be read.
#[derive(Debug, thiserror::Error)]
#[error("{}: {cause}", path.display())]
#[non_exhaustive]
pub struct ReadError {
    /// The file.
    pub path: PathBuf,
    /// The place in it and what is wrong there.
    pub cause: String,
}

impl Scene {
    /// Reads a `.glb`, `.gltf` or `.obj` file. A missing material library or picture costs only
    /// the colours.
    pub fn read(path: &Path) -> Result<Self, ReadError> {
        let bytes = read_bytes(path).map_err(|cause| ReadError { path: path.to_owned(), cause })?;
        Self::decode(path, &bytes, &|name| read_bytes(&path.with_file_name(name)))
    }

    /// The files that a mesh file names: buffers, material libraries and pictures. Of one that
    /// cannot be read, those that it names before its fault.
    pub fn files_named_by(path: &Path) -> Vec<PathBuf> {
        let named = RefCell::new(Vec::new());
        let beside = |name: &str| {
            named.borrow_mut().push(path.with_file_name(name));
            read_bytes(&path.with_file_name(name))
        };
        if let Some(bytes) = Format::of(path).and_then(|_| read_bytes(path).ok()) {
            _ = decode_scene(path, &bytes, &beside);
        }
        named.into_inner()
    }

    /// Like [`Scene::read`] for a file that is in memory. `path` gives the format, and `beside`
    /// the content of a file that this one names, or the reason why there is none.
    pub fn decode(path: &Path, bytes: &[u8], beside: Beside) -> Result<Self, ReadError> {
        decode_scene(path, bytes, beside)
            .map_err(|cause| ReadError { path: path.to_owned(), cause })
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

fn decode_scene(path: &Path, bytes: &[u8], beside: Beside) -> Result<Scene, String> {
    let format = Format::of(path).ok_or("a mesh must be a .glb, .gltf or .obj file")?;
    if bytes.is_empty() {
        return Err("the file is empty".into());
    }
    let content = bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes);
    let scene = match format {
        Format::Glb | Format::Gltf => gltf::read(content, beside)?,
        Format::Obj => obj::read(content, beside)?,
    };
    match scene.shown().map(|(_, mesh, _)| mesh.triangle_count()).sum() {
        0 => Err("the file holds no triangles".into()),
        1..=MAX_TRIANGLES => Ok(scene),
        count => Err(format!("{count} triangles are more than the limit of {MAX_TRIANGLES}")),
    }
}

pub(crate) fn read_bytes(path: &Path) -> Result<Vec<u8>, String> {
    let about = fs::metadata(path).map_err(|error| error.to_string())?;
    if !about.is_file() {
        return Err("not a regular file".into());
    }
    if about.len() > MAX_FILE_BYTES {
        return Err("larger than the limit of 4 GiB".into());
    }
    fs::read(path).map_err(|error| error.to_string())
}

/// Decodes a PNG or JPEG, within the `image` crate's default limit on memory.
pub(crate) fn decode_texture(name: &str, bytes: &[u8]) -> Option<Texture> {
    let picture = image::ImageReader::new(Cursor::new(bytes)).with_guessed_format().ok()?.decode();
    Some(Texture::new(name, picture.ok()?.into_rgb8()))
}

/// A name that is safe as one word of an OBJ file, as a file's name and in a URI.
pub(crate) fn one_word(name: &str) -> String {
    let keep = |letter: char| letter.is_alphanumeric() || "-_.".contains(letter);
    name.chars().map(|letter| if keep(letter) { letter } else { '_' }).collect()
}
