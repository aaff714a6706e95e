//! Trees, furniture and placed meshes: which are merged, and the nodes of those that are not.

use std::collections::BTreeMap;

use flaneur_asset::{MeshId, Node, Placement, Scene};

use super::SceneOptions;
use super::names::PositionNames;
use super::selection::Selection;

/// A kind of prop stays instanced if merging it would add more vertices than this, about 40 MB.
const MAX_MERGED_VERTICES: usize = 1_000_000;

pub(super) struct Prop {
    pub placement: Placement,
    /// Its mesh at each level of detail that shows it.
    pub meshes: [Option<MeshId>; 3],
}

/// Returns the props that are to be merged, and a node for each kind of the others.
pub(super) fn divide(
    scene: &Scene,
    selection: &Selection,
    options: &SceneOptions,
    may_merge: impl Fn(MeshId) -> bool,
) -> (Vec<Prop>, Vec<Node>) {
    let mut by_mesh = BTreeMap::<MeshId, Vec<Prop>>::new();
    let all = selection.mesher.keys().flat_map(|key| selection.mesher.props(key));
    for (placement, meshes) in all.filter(|it| selection.has_point(it.0.translation.truncate())) {
        if let Some(mesh) = meshes[options.detail as usize] {
            by_mesh.entry(mesh).or_default().push(Prop { placement, meshes });
        }
    }
    let (mut merged, mut names, mut kinds) =
        (Vec::new(), PositionNames::default(), BTreeMap::<&str, Vec<Node>>::new());
    for (id, props) in by_mesh {
        let mesh = &scene.meshes[id.0 as usize];
        let vertices: usize = mesh.primitives.iter().map(|it| it.vertices.len()).sum();
        if may_merge(id) && vertices * props.len() <= MAX_MERGED_VERTICES {
            merged.extend(props);
            continue;
        }
        kinds.entry(&mesh.name).or_default().extend(props.into_iter().map(
            |Prop { placement, meshes }| {
                let mut node = Node::with_mesh(names.name(&mesh.name, placement.translation), id)
                    .placed(placement);
                let mut levels: Vec<_> = options.details().map(|it| meshes[it as usize]).collect();
                levels.dedup_by_key(|it| it.map(|id| scene.meshes[id.0 as usize].triangle_count()));
                node.coarser_meshes = levels.split_off(1);
                node
            },
        ));
    }
    (
        merged,
        kinds
            .into_iter()
            .map(|(kind, nodes)| Node::group(format!("{kind}_instances"), nodes))
            .collect(),
    )
}
