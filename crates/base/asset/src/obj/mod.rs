//! Wavefront OBJ with its MTL material library.

mod read;
mod tidy;
mod write;

pub(crate) use read::read;
pub(crate) use write::write;
