//! A tree of named nodes that place shared meshes.

use glam::{Affine3A, DAffine3, DVec3, Quat, Vec3};
use serde_json::Value;

use crate::{AnimatedScene, Material, MaterialId, Mesh};

/// The index of a mesh in its scene.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct MeshId(pub u32);

/// A transform into the parent's frame: scale, then rotation, then translation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Placement {
    /// The translation, in metres.
    pub translation: DVec3,
    /// A unit quaternion.
    pub rotation: Quat,
    /// The scale factors along the object's own axes.
    pub scale: Vec3,
}

impl Placement {
    /// A pure translation.
    pub fn at(translation: DVec3) -> Self {
        Self { translation, rotation: Quat::IDENTITY, scale: Vec3::ONE }
    }

    /// The transform from the object's frame to its parent's.
    pub fn parent_from_object(&self) -> DAffine3 {
        let rotation = self.rotation.as_dquat().normalize();
        DAffine3::from_scale_rotation_translation(self.scale.as_dvec3(), rotation, self.translation)
    }
}

/// A named node of a scene's tree. Many nodes may show one mesh.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Node {
    /// The name in exported files.
    pub name: String,
    /// Relative to the parent.
    pub placement: Placement,
    /// What is shown here.
    pub mesh: Option<MeshId>,
    /// What is shown instead from farther and farther away, as glTF's `MSFT_lod`.
    pub coarser_meshes: Vec<Option<MeshId>>,
    /// Nodes that move with this one.
    pub children: Vec<Node>,
    /// Written as glTF `extras` unless null.
    pub extras: Value,
}

impl Node {
    /// A node that only holds others.
    pub fn group(name: impl Into<String>, children: Vec<Node>) -> Self {
        Self {
            name: name.into(),
            placement: Placement::at(DVec3::ZERO),
            mesh: None,
            coarser_meshes: Vec::new(),
            children,
            extras: Value::Null,
        }
    }

    /// A node that shows a mesh.
    pub fn with_mesh(name: impl Into<String>, mesh: MeshId) -> Self {
        Self { mesh: Some(mesh), ..Self::group(name, Vec::new()) }
    }

    /// The same node with another placement.
    #[must_use]
    pub fn placed(self, placement: Placement) -> Self {
        Self { placement, ..self }
    }
}

/// The content of one glTF or OBJ file. Its ids must be indices into its own lists.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Scene {
    /// Indexed by [`MaterialId`]. Unused ones are not written.
    pub materials: Vec<Material>,
    /// Indexed by [`MeshId`]. Unused ones are not written.
    pub meshes: Vec<Mesh>,
    /// The roots of the tree.
    pub nodes: Vec<Node>,
    /// The skinned and animated content.
    pub animated: AnimatedScene,
    /// The attribution that the data's licence asks for.
    pub copyright: Option<String>,
    /// Written as the glTF scene's `extras` unless null.
    pub extras: Value,
    /// Whether a glTF file gets its meshes in `EXT_meshopt_compression`.
    pub is_compressed: bool,
}

impl Scene {
    /// Adds a material to the list.
    pub fn add_material(&mut self, material: Material) -> MaterialId {
        self.materials.push(material);
        MaterialId(self.materials.len() as u32 - 1)
    }

    /// Adds a mesh to the list; a node must refer to it for it to show.
    pub fn add_mesh(&mut self, mesh: Mesh) -> MeshId {
        self.meshes.push(mesh);
        MeshId(self.meshes.len() as u32 - 1)
    }

    /// Each node that shows a mesh, with that mesh and its transform into the scene's frame.
    pub fn shown(&self) -> impl Iterator<Item = (&Node, &Mesh, DAffine3)> {
        let mut waiting: Vec<_> =
            self.nodes.iter().rev().map(|n| (n, DAffine3::IDENTITY)).collect();
        std::iter::from_fn(move || {
            loop {
                let (node, scene_from_parent) = waiting.pop()?;
                let scene_from_node = scene_from_parent * node.placement.parent_from_object();
                waiting.extend(node.children.iter().rev().map(|child| (child, scene_from_node)));
                if let Some(mesh) = node.mesh {
                    return Some((node, &self.meshes[mesh.0 as usize], scene_from_node));
                }
            }
        })
    }

    /// The whole scene as one mesh in the scene's frame.
    pub fn flatten(&self, name: &str) -> Mesh {
        let mut whole = Mesh::new(name, Vec::new());
        for (_, mesh, scene_from_node) in self.shown() {
            whole.append(
                mesh,
                Affine3A::from_cols_array(&scene_from_node.to_cols_array().map(|x| x as f32)),
            );
        }
        whole
    }
}
