//! Replaces generated materials and props with those of a user's library file.

use std::path::Path;

use flaneur_asset::{FileError, Mesh, Scene};
use glam::{Affine3A, Mat3};

/// Replaces each material and each prop that has a namesake in the library at `path`.
///
/// A prop is replaced by a node with a mesh. The node's rotation and scale apply but its
/// translation does not, so that a library can lay its props out side by side.
pub(super) fn apply(scene: &mut Scene, path: &Path) -> Result<(), FileError> {
    let library = Scene::read(path)?;
    for own in &mut scene.materials {
        if let Some(theirs) = library.materials.iter().find(|material| material.name == own.name) {
            // Unless the user scaled the texture, it repeats at the same size as the generated one.
            let repeat = if theirs.repeat == glam::Vec2::ONE { own.repeat } else { theirs.repeat };
            own.clone_from(theirs);
            own.repeat = repeat;
        }
    }
    for (node, mesh, library_from_node) in library.shown() {
        let mut prop = Mesh::new(&node.name, Vec::new());
        let turned: Mat3 = library_from_node.matrix3.as_mat3();
        prop.append(mesh, Affine3A::from_mat3(turned));
        for primitive in &mut prop.primitives {
            primitive.material.0 += scene.materials.len() as u32;
        }
        for own in scene.meshes.iter_mut().filter(|own| own.name == node.name) {
            own.clone_from(&prop);
        }
    }
    scene.materials.extend(library.materials);
    Ok(())
}
