//! Replaces generated materials and props with those of a user's library file.

use std::collections::BTreeSet;
use std::path::Path;

use flaneur_asset::{FileError, MapKind, MaterialId, Mesh, MeshId, Scene};
use glam::{Affine3A, Mat3, Vec2};

/// What a library has replaced.
#[derive(Default)]
pub(super) struct Replaced {
    pub materials: Vec<MaterialId>,
    pub props: Vec<MeshId>,
}

/// Replaces each material and each prop that has a namesake in the library at `path`.
///
/// A prop is replaced by a node with a mesh. The node's rotation and scale apply but its
/// translation does not, so that a library can lay its props out side by side.
pub(super) fn apply(scene: &mut Scene, path: &Path) -> Result<Replaced, FileError> {
    let (library, mut replaced) = (Scene::read(path)?, Replaced::default());
    let mut used_names = BTreeSet::new();
    for (id, own) in (0..).zip(&mut scene.materials) {
        if let Some(theirs) = library.materials.iter().find(|material| material.name == own.name) {
            // A second material of this name is the shared one, which still covers similar surfaces.
            if !used_names.insert(&theirs.name) {
                own.name += "_tinted";
                continue;
            }
            // Unless the user scaled a texture, it repeats at the same size as the generated one.
            let scale = own.map(MapKind::Color).map_or(Vec2::ONE, |it| it.scale);
            own.clone_from(theirs);
            for kind in MapKind::ALL {
                own.map_mut(kind)
                    .iter_mut()
                    .filter(|it| it.scale == Vec2::ONE)
                    .for_each(|it| it.scale = scale);
            }
            replaced.materials.push(MaterialId(id));
        }
    }
    for (node, mesh, library_from_node) in library.shown() {
        let mut prop = Mesh::new(&node.name, Vec::new());
        let turned: Mat3 = library_from_node.matrix3.as_mat3();
        prop.append(mesh, Affine3A::from_mat3(turned));
        for primitive in &mut prop.primitives {
            primitive.material.0 += scene.materials.len() as u32;
        }
        for (id, own) in (0..).zip(&mut scene.meshes).filter(|it| it.1.name == node.name) {
            own.clone_from(&prop);
            replaced.props.push(MeshId(id));
        }
    }
    scene.materials.extend(library.materials);
    Ok(replaced)
}
