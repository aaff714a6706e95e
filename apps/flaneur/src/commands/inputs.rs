//! Keeps a command from overwriting its own inputs.

use std::path::{Path, PathBuf};

use flaneur_file::{FileError, refuse_to_replace_input};
use flaneur_plan::{Model, Plan, Settings};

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

/// Refuses an output that would replace a file that the plan at `path` names.
pub fn protect_assets(output: &Path, path: &Path, plan: &Plan) -> Result<(), FileError> {
    let Settings { terrain, underlay, .. } = &plan.settings;
    let placed = plan.all::<Model>().flat_map(|(_, it)| it.files.iter().chain([&it.mesh]));
    let mut assets = placed.chain(terrain).chain(underlay.iter().map(|it| &it.image));
    assets.try_for_each(|asset| refuse_to_replace_input(output, &path.with_file_name(asset.path())))
}
