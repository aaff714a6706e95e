//! glTF 2.0, as JSON and as GLB.

mod animate;
mod attribute;
mod buffer;
mod draco;
mod material;
mod meshopt;
mod open;
mod read;
mod rigged;
mod write;

pub(crate) use read::read;
pub use rigged::{Rigged, RiggedAnimation, RiggedMaterial, RiggedPart};
pub(crate) use write::{write_binary, write_text};

/// The extension that moves, turns and scales texture coordinates.
const TEXTURE_TRANSFORM: &str = "KHR_texture_transform";
/// The extension that lets vertex attributes be integers.
const QUANTIZATION: &str = "KHR_mesh_quantization";
/// The extension for levels of detail.
const LOD: &str = "MSFT_lod";

/// The most bytes that a file's compressed data may expand to.
const MAX_EXPANDED_BYTES: usize = 1 << 31;

// The OpenGL constants that glTF uses for the components of an accessor.
const BYTE: u32 = 5120;
const UNSIGNED_BYTE: u32 = 5121;
const SHORT: u32 = 5122;
const UNSIGNED_SHORT: u32 = 5123;
const UNSIGNED_INT: u32 = 5125;
const FLOAT: u32 = 5126;
