//! Exports the city's meshes as a glTF, GLB or OBJ scene for a game engine or a modelling program.

mod assemble;
mod gameplay;
mod groups;
mod names;
mod options;
mod props;
mod selection;
mod substitute;

use std::io::Write;
use std::path::Path;

use flaneur_asset::{Format, MeshId, Node, Scene};
use flaneur_city::City;
use flaneur_file::{AtomicFile, FileError};
use flaneur_mesh::{Mesher, SharedMaterials};
use rayon::prelude::*;
use serde_json::json;

use assemble::Assembly;
use groups::Groups;
pub use options::{Grouping, Materials, Props, SceneOptions};
use selection::Selection;

/// Writes the city as `.glb`, `.gltf` or `.obj`, with the companion files that the format needs.
pub(crate) fn write_scene(
    city: &City,
    path: &Path,
    options: &SceneOptions,
) -> Result<(), FileError> {
    let mut options = options.clone();
    if Format::of(path) == Some(Format::Obj) {
        if options.lods || options.lightmap_uvs || options.compress {
            return Err(FileError::new(
                path,
                "OBJ holds no levels of detail, lightmap coordinates or compression: write .glb or .gltf",
            ));
        }
        // OBJ has no vertex colours.
        options.materials = Materials::Separate;
    }
    save_scene(&city_scene(city, &options, path)?, path)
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

/// Builds the scene for the file at `path` in memory. Fails if the library or a placed mesh cannot be
/// read, or if the part that is asked for does not exist.
pub fn city_scene(city: &City, options: &SceneOptions, path: &Path) -> Result<Scene, FileError> {
    let mesher = Mesher::new(city)?;
    let selection =
        Selection::new(&mesher, options).map_err(|cause| FileError::new(path, cause))?;
    let (library, groups, mut scene) =
        (mesher.library(), Groups::new(mesher.city(), options), Scene::default());
    (scene.materials, scene.meshes) = (library.materials_with_relief(), library.props.clone());
    let mut shared = (options.materials == Materials::Shared)
        .then(|| SharedMaterials::append_to(&mut scene.materials));
    let replaced = options
        .library
        .as_ref()
        .map(|it| substitute::apply(&mut scene, it))
        .transpose()?
        .unwrap_or_default();
    let is_generated = |id: MeshId| !library.is_model(id) && !replaced.props.contains(&id);
    if let Some(shared) = &mut shared {
        replaced.materials.iter().for_each(|&it| shared.keep_separate(it));
        for (_, mesh) in (0..).zip(&mut scene.meshes).filter(|it| is_generated(MeshId(it.0))) {
            *mesh = shared.convert(mesh, None);
            mesh.primitives.iter_mut().for_each(|it| it.weld());
        }
    }
    let (merged_props, instances) =
        props::divide(&scene, &selection, options, |id| options.merges_props() && is_generated(id));
    Assembly {
        selection: &selection,
        groups: &groups,
        shared: shared.as_ref(),
        options,
        merged_props: &merged_props,
    }
    .add_to(&mut scene);
    match scene.nodes.iter_mut().find(|it| it.name == "props") {
        Some(merged) => merged.children.extend(instances),
        None => {
            scene.nodes.extend((!instances.is_empty()).then(|| Node::group("props", instances)))
        }
    }
    if options.lightmap_uvs {
        scene.meshes.par_iter_mut().for_each(|mesh| mesh.unwrap_for_lightmap());
    }
    gameplay::add(&mut scene, &selection, &groups, options);
    scene.is_compressed = options.compress;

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
