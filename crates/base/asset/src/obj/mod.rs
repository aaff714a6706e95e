//! Wavefront OBJ with its MTL material library.

mod normalise;
mod read;
mod write;

pub(crate) use read::read;
pub(crate) use write::write;
