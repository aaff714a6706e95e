//! Fuses the pieces of the city, and the props that are merged, into one mesh for each group.

use std::collections::BTreeMap;

use flaneur_asset::{MaterialId, Mesh, Node, Scene};
use flaneur_city::RegionId;
use flaneur_mesh::{Detail, SharedMaterials, Subject};
use glam::{Affine3A, DAffine3};
use rayon::prelude::*;
use serde_json::{Value, json};

use super::SceneOptions;
use super::groups::{Group, Groups};
use super::names::PositionNames;
use super::props::Prop;
use super::selection::Selection;

/// The geometry of one group at one level of detail.
#[derive(Default)]
struct Batch {
    mesh: Mesh,
    /// The material, the first triangle and the number of triangles of each region's surface.
    regions: Vec<(RegionId, MaterialId, usize, usize)>,
}

impl Batch {
    fn add(&mut self, mesh: &Mesh, batch_from_mesh: DAffine3, surface_of: Option<RegionId>) {
        for (region, primitive) in
            surface_of.iter().flat_map(|&id| mesh.primitives.iter().map(move |it| (id, it)))
        {
            let first = self.mesh.primitive_mut(primitive.material).triangles.len();
            self.regions.push((region, primitive.material, first, primitive.triangles.len()));
        }
        self.mesh.append(
            mesh,
            Affine3A::from_cols_array(&batch_from_mesh.to_cols_array().map(|it| it as f32)),
        );
    }
}

pub(super) struct Assembly<'a> {
    pub selection: &'a Selection<'a>,
    pub groups: &'a Groups<'a>,
    pub shared: Option<&'a SharedMaterials>,
    pub options: &'a SceneOptions,
    pub merged_props: &'a [Prop],
}

impl Assembly<'_> {
    /// Adds a node for each group, with its levels of detail.
    pub fn add_to(&self, scene: &mut Scene) {
        let mut levels: Vec<_> =
            self.options.details().map(|it| self.batches(it, &scene.meshes)).collect();
        let (mut names, mut parents) = (PositionNames::default(), BTreeMap::<_, Vec<Node>>::new());
        for (group, finest) in levels.remove(0) {
            let mut node = self.groups.node(group, &mut names);
            if !finest.regions.is_empty() {
                node.extras["regions"] = self.list_regions(&finest, scene);
            }
            let coarser = levels.iter_mut().map(|level| level.remove(&group).map(|it| it.mesh));
            let mut meshes: Vec<_> = [Some(finest.mesh)].into_iter().chain(coarser).collect();
            meshes.dedup();
            let mut ids = meshes.into_iter().enumerate().map(|(level, mesh)| {
                // Some readers would count on from a number at the end of a mesh's name.
                let name = format!(
                    "{}_{}",
                    node.name,
                    if level == 0 { "mesh".into() } else { format!("LOD{level}") }
                );
                Some(scene.add_mesh(Mesh::new(name, mesh?.primitives)))
            });
            (node.mesh, node.coarser_meshes) = (ids.next().flatten(), ids.collect());
            parents.entry(group.parent()).or_default().push(node);
        }
        for (parent, nodes) in parents {
            match parent {
                Some(name) => scene.nodes.push(Node::group(name, nodes)),
                None => scene.nodes.extend(nodes),
            }
        }
    }

    fn batches(&self, detail: Detail, prop_meshes: &[Mesh]) -> BTreeMap<Group, Batch> {
        /// So many tiles are held as pieces at a time.
        const TILES_AT_ONCE: usize = 64;
        let mut batches = BTreeMap::<Group, Batch>::new();
        let mut add = |group, mesh: &Mesh, world_from_mesh: DAffine3, surface_of| {
            let batch_from_world = DAffine3::from_translation(-self.groups.pivot(group));
            batches.entry(group).or_default().add(
                mesh,
                batch_from_world * world_from_mesh,
                surface_of,
            );
        };
        for keys in self.selection.keys().chunks(TILES_AT_ONCE) {
            let pieces = keys.par_iter().flat_map_iter(|&key| {
                self.selection.pieces(key, detail).into_iter().map(move |mut piece| {
                    piece.mesh.primitives.retain(|it| !it.triangles.is_empty());
                    if let Some(shared) = self.shared {
                        piece.mesh = shared.convert(&piece.mesh, Some(piece.layer));
                    }
                    piece.mesh.primitives.iter_mut().for_each(|it| it.weld());
                    (key, piece)
                })
            });
            for (key, piece) in pieces.collect::<Vec<_>>() {
                let surface_of =
                    if let Subject::Surface(id) = piece.subject { Some(id) } else { None };
                add(
                    self.groups.of_piece(&piece),
                    &piece.mesh,
                    DAffine3::from_translation(key.origin()),
                    surface_of,
                );
            }
        }
        for Prop { placement, meshes } in self.merged_props {
            if let Some(mesh) = meshes[detail as usize] {
                let group = self.groups.of_class("props", placement.translation.truncate());
                add(group, &prop_meshes[mesh.0 as usize], placement.parent_from_object(), None);
            }
        }
        batches
    }

    /// For each material's name, a list of region ids, each with its first triangle and their number.
    fn list_regions(&self, batch: &Batch, scene: &Scene) -> Value {
        let mut lists = BTreeMap::<&str, Vec<Value>>::new();
        for &(region, material, first, count) in &batch.regions {
            let list = lists.entry(&scene.materials[material.0 as usize].name).or_default();
            list.push(json!([self.selection.mesher.city()[region].key, first, count]));
        }
        json!(lists)
    }
}
