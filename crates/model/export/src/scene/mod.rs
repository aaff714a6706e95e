//! Exports the city's meshes as a glTF, GLB or OBJ scene for a game engine or a modelling program.

mod assemble;
mod gameplay;
mod substitute;

use std::io::Write;
use std::path::{Path, PathBuf};

use flaneur_asset::{Format, Scene};
use flaneur_city::City;
use flaneur_file::{AtomicFile, FileError};
use flaneur_mesh::{Detail, Mesher};
use serde_json::json;

/// How the city's geometry is grouped into nodes. Each prop is always a separate node.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Grouping {
    /// One node for everything.
    Merged,
    /// One node each for ground, markings, buildings and structures.
    Class,
    /// Those four nodes for each tile, so that an engine can cull them.
    #[default]
    Tile,
}

/// Options for a glTF, GLB or OBJ export.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SceneOptions {
    /// The level of detail.
    pub detail: Detail,
    /// How the geometry is grouped into nodes.
    pub grouping: Grouping,
    /// Adds the walkable surface, which Godot imports as a navigation mesh.
    pub walkable: bool,
    /// Adds simplified meshes that Godot imports as static bodies.
    pub collision: bool,
    /// Adds an empty node at each door.
    pub doors: bool,
    /// A mesh file whose materials and meshes replace the generated ones of the same names.
    pub library: Option<PathBuf>,
}

impl Default for SceneOptions {
    fn default() -> Self {
        Self {
            detail: Detail::Medium,
            grouping: Grouping::default(),
            walkable: false,
            collision: false,
            doors: false,
            library: None,
        }
    }
}

/// Writes the city as `.glb`, `.gltf` or `.obj`, with the companion files that the format needs.
pub(crate) fn write_scene(
    city: &City,
    path: &Path,
    options: &SceneOptions,
) -> Result<(), FileError> {
    save_scene(&city_scene(city, options)?, path)
}

/// Writes a scene as `.glb`, `.gltf` or `.obj`, with the companion files that the format needs.
/// Fails if the extension is another, or if a file cannot be written.
pub fn save_scene(scene: &Scene, path: &Path) -> Result<(), FileError> {
    let format = Format::of(path)
        .ok_or_else(|| FileError::new(path, "a scene must be a .glb, .gltf or .obj file"))?;
    let mut main = AtomicFile::create(path)?;
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let companions =
        scene.write(format, &stem, &mut main).map_err(|cause| FileError::io(path, &cause))?;
    let companions = companions.into_iter().map(|companion| {
        let target = path.with_file_name(&companion.path);
        if let Some(folder) = target.parent() {
            std::fs::create_dir_all(folder).map_err(|cause| FileError::io(folder, &cause))?;
        }
        let mut file = AtomicFile::create(&target)?;
        file.write_all(&companion.bytes).map_err(|cause| FileError::io(&target, &cause))?;
        Ok(file)
    });
    // Commit the main file last, so that it never refers to a missing file.
    AtomicFile::commit_all(companions.chain([Ok(main)]))
}

/// Builds the city's scene in memory. Fails if the library or a placed mesh cannot be read.
pub fn city_scene(city: &City, options: &SceneOptions) -> Result<Scene, FileError> {
    let mesher = Mesher::new(city)?;
    let mut scene = Scene::default();
    scene.materials.clone_from(&mesher.library().materials);
    scene.meshes.clone_from(&mesher.library().props);
    if let Some(path) = &options.library {
        substitute::apply(&mut scene, path)?;
    }
    assemble::add_city(&mut scene, &mesher, options);
    gameplay::add(&mut scene, &mesher, options);

    let (settings, extent) = (&city.plan().settings, city.extent());
    scene.copyright.clone_from(&settings.attribution);
    scene.extras = json!({
        "name": settings.name,
        "frame": "metres; X east, Y up, Z south",
        "origin": settings.origin,
        "crs": city.projection().map(|projection| projection.definition().to_owned()),
        "extent": [extent.min.x, extent.min.y, extent.max.x, extent.max.y],
    });
    Ok(scene)
}
