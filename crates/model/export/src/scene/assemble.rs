//! Arranges tiles and props into scene nodes. Nodes are named by position, so an edit elsewhere
//! does not rename them.

use std::collections::{BTreeMap, HashMap};

use flaneur_asset::{Mesh, Node, Placement, Scene};
use flaneur_city::City;
use flaneur_mesh::{Layer, Mesher, PlacedProp, Tile, TileKey};
use glam::{Affine3A, DVec3};
use rayon::prelude::*;
use serde_json::{Value, json};

use super::{Grouping, SceneOptions};

pub(super) fn add_city(scene: &mut Scene, mesher: &Mesher<&City>, options: &SceneOptions) {
    let keys: Vec<_> = mesher.keys().collect();
    let tiles: Vec<_> = keys.into_par_iter().map(|key| mesher.tile(key, options.detail)).collect();
    let props = prop_nodes(scene, tiles.iter().flat_map(|tile| &tile.props));

    let mut batches = BTreeMap::<(Layer, String), Batch>::new();
    for mut tile in tiles {
        for &layer in Layer::ALL {
            let (class, name, origin) = match options.grouping {
                Grouping::Merged => (Layer::Ground, "city".to_owned(), DVec3::ZERO),
                Grouping::Class => (layer, layer.name().to_owned(), DVec3::ZERO),
                Grouping::Tile => (layer, tile_name(layer.name(), tile.key), tile.key.origin()),
            };
            if tile.layer(layer).triangle_count() > 0 {
                let batch = batches
                    .entry((class, name))
                    .or_insert_with(|| Batch { origin, ..Batch::default() });
                batch.append(&mut tile, layer, scene, mesher.city());
            }
        }
    }
    let mut classes = BTreeMap::<Layer, Vec<Node>>::new();
    for ((class, name), batch) in batches {
        classes.entry(class).or_default().push(batch.into_node(name, scene));
    }
    for (class, nodes) in classes {
        match options.grouping {
            Grouping::Tile => scene.nodes.push(Node::group(class.name(), nodes)),
            _ => scene.nodes.extend(nodes),
        }
    }
    scene.nodes.extend(props);
}

/// Returns a name such as `ground_e3_s1`. It has no hyphen, because Godot reads a suffix after a
/// hyphen as an import hint.
pub(super) fn tile_name(prefix: &str, key: TileKey) -> String {
    position_name(prefix, [key.column.into(), key.row.into()])
}

fn position_name(prefix: &str, [east, north]: [i64; 2]) -> String {
    let (x, y) = (if east < 0 { 'w' } else { 'e' }, if north < 0 { 's' } else { 'n' });
    format!("{prefix}_{x}{}_{y}{}", east.abs(), north.abs())
}

/// Names nodes by their position in decimetres. A counter is appended where two share a position.
#[derive(Default)]
pub(super) struct PositionNames(HashMap<String, usize>);

impl PositionNames {
    pub fn name(&mut self, prefix: &str, at: DVec3) -> String {
        let name = position_name(prefix, (at.truncate() * 10.0).round().as_i64vec2().to_array());
        let uses = self.0.entry(name.clone()).or_default();
        *uses += 1;
        if *uses == 1 { name } else { format!("{name}_{uses}") }
    }
}

/// The geometry of one node.
#[derive(Default)]
struct Batch {
    origin: DVec3,
    mesh: Mesh,
    /// For each material name, a list of (region id, first triangle, triangle count).
    regions: BTreeMap<String, Vec<Value>>,
}

impl Batch {
    fn append(&mut self, tile: &mut Tile, layer: Layer, scene: &Scene, city: &City) {
        for faces in tile
            .regions
            .iter()
            .filter(|faces| layer == Layer::Ground && !faces.triangles.is_empty())
        {
            let before = self.mesh.primitive_mut(faces.material).triangles.len();
            let list = self
                .regions
                .entry(scene.materials[faces.material.0 as usize].name.clone())
                .or_default();
            list.push(json!([
                city[faces.region].key,
                before + faces.triangles.start,
                faces.triangles.len()
            ]));
        }
        let shift = (tile.key.origin() - self.origin).as_vec3();
        self.mesh.append(&tile.take_layer(layer), Affine3A::from_translation(shift));
    }

    fn into_node(mut self, name: String, scene: &mut Scene) -> Node {
        self.mesh.name.clone_from(&name);
        let mut node =
            Node::with_mesh(name, scene.add_mesh(self.mesh)).placed(Placement::at(self.origin));
        if !self.regions.is_empty() {
            node.extras = json!({ "regions": self.regions });
        }
        node
    }
}

/// Returns a node called `props`, with one group for each kind of prop.
fn prop_nodes<'a>(scene: &Scene, props: impl Iterator<Item = &'a PlacedProp>) -> Option<Node> {
    let mut names = PositionNames::default();
    let mut kinds = BTreeMap::<&str, Vec<Node>>::new();
    for prop in props {
        let kind = &scene.meshes[prop.mesh.0 as usize].name;
        let name = names.name(kind, prop.placement.translation);
        kinds
            .entry(kind)
            .or_default()
            .push(Node::with_mesh(name, prop.mesh).placed(prop.placement));
    }
    let groups: Vec<_> = kinds
        .into_iter()
        .map(|(kind, nodes)| Node::group(format!("{kind}_instances"), nodes))
        .collect();
    (!groups.is_empty()).then(|| Node::group("props", groups))
}
