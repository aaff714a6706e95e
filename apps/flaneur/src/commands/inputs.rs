//! Keeps a command from overwriting its own inputs.

use std::path::PathBuf;

use flaneur_file::{FileError, refuse_to_replace_input};

/// Refuses pictures that would replace an input, or a texture of an input mesh.
pub fn protect_textures(
    pictures: impl Iterator<Item = PathBuf>,
    inputs: &[PathBuf],
) -> Result<(), FileError> {
    let existing: Vec<_> = pictures.filter(|it| it.exists()).collect();
    // Finding the textures takes as long as reading the mesh.
    if existing.is_empty() {
        return Ok(());
    }
    let textures = inputs.iter().flat_map(|input| flaneur_asset::Scene::files_named_by(input));
    let mut inputs = inputs.iter().cloned().chain(textures);
    inputs.try_for_each(|input| {
        existing.iter().try_for_each(|it| refuse_to_replace_input(it, &input))
    })
}
