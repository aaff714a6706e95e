//! Keeps a command from overwriting its own inputs.

use std::path::{Path, PathBuf};

use flaneur_plan::{Model, Plan, Settings};

/// Refuses an output that would replace one of the inputs.
pub fn keep_apart(output: &Path, input: &Path) -> anyhow::Result<()> {
    let is_same = output
        .canonicalize()
        .is_ok_and(|output| input.canonicalize().is_ok_and(|input| input == output));
    anyhow::ensure!(
        !is_same,
        "{}: the output would replace the input; choose another name",
        output.display()
    );
    Ok(())
}

/// Refuses pictures that would replace an input, or a texture of an input mesh.
pub fn keep_textures(
    pictures: impl Iterator<Item = PathBuf>,
    inputs: &[PathBuf],
) -> anyhow::Result<()> {
    let existing: Vec<_> = pictures.filter(|it| it.exists()).collect();
    // Finding the textures takes as long as reading the mesh.
    if existing.is_empty() {
        return Ok(());
    }
    let textures = inputs.iter().flat_map(|input| flaneur_asset::Scene::files_named_by(input));
    let mut inputs = inputs.iter().cloned().chain(textures);
    inputs.try_for_each(|input| existing.iter().try_for_each(|it| keep_apart(it, &input)))
}

/// Refuses an output that would replace a file that the plan at `path` names.
pub fn keep_assets(output: &Path, path: &Path, plan: &Plan) -> anyhow::Result<()> {
    let Settings { terrain, underlay, .. } = &plan.settings;
    let placed = plan.all::<Model>().flat_map(|(_, it)| it.files.iter().chain([&it.mesh]));
    let mut assets = placed.chain(terrain).chain(underlay.iter().map(|it| &it.image));
    assets.try_for_each(|asset| keep_apart(output, &path.with_file_name(asset.path())))
}
