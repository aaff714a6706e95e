//! Nodes that a game uses but does not draw: the navigation mesh, colliders and door markers.
//!
//! Godot's importer recognises the suffixes `-navmesh` and `-colonly`. Other programs show these
//! nodes as ordinary meshes.

use std::collections::HashMap;

use flaneur_asset::{Material, MaterialId, Mesh, Node, Placement, Primitive, Scene, Vertex};
use flaneur_city::{City, Walk};
use flaneur_mesh::{Detail, Layer, Mesher, Tile};
use glam::{IVec3, Quat, Vec2, Vec3};
use rayon::prelude::*;
use serde_json::json;

use super::SceneOptions;
use super::assemble::{PositionNames, tile_name};

pub(super) fn add(scene: &mut Scene, mesher: &Mesher<&City>, options: &SceneOptions) {
    let keys: Vec<_> = mesher.keys().filter(|_| options.walkable || options.collision).collect();
    let tiles: Vec<_> = keys.into_par_iter().map(|key| mesher.tile(key, Detail::Low)).collect();
    if options.walkable {
        let material = scene.add_material(Material::new("walkable", [0.1, 0.5, 0.8]));
        let mesh =
            scene.add_mesh(Mesh::new("walkable", vec![walkable(mesher.city(), &tiles, material)]));
        scene.nodes.push(Node::with_mesh("walkable-navmesh", mesh));
    }
    if options.collision {
        let material = scene.add_material(Material::new("collision", [0.8, 0.3, 0.1]));
        let bodies = tiles.iter().map(|tile| collision(scene, tile, material)).collect();
        scene.nodes.push(Node::group("collision", bodies));
    }
    if options.doors {
        scene.nodes.push(doors(mesher.city()));
    }
}

/// Builds an indexed mesh by merging vertices that round to the same millimetre.
struct Welder {
    primitive: Primitive,
    corners: HashMap<IVec3, u32>,
}

impl Welder {
    fn new(material: MaterialId) -> Self {
        Self { primitive: Primitive::new(material), corners: HashMap::new() }
    }

    fn add(&mut self, triangle: [Vec3; 3]) {
        let vertices = &mut self.primitive.vertices;
        let [a, b, c] = triangle.map(|corner| {
            *self.corners.entry((corner * 1000.0).round().as_ivec3()).or_insert_with(|| {
                vertices.push(Vertex::new(corner, Vec3::Z, Vec2::ZERO));
                vertices.len() as u32 - 1
            })
        });
        if a != b && b != c && c != a {
            self.primitive.triangles.push([a, b, c]);
        }
    }
}

/// Returns the walkable surface. It ignores kerb heights, so that a sidewalk and the roadway share
/// an edge.
fn walkable(city: &City, tiles: &[Tile], material: MaterialId) -> Primitive {
    let mut welder = Welder::new(material);
    for tile in tiles {
        for faces in tile.regions.iter().filter(|faces| city[faces.region].walk != Walk::No) {
            let Some(part) = tile
                .layer(Layer::Ground)
                .primitives
                .iter()
                .find(|part| part.material == faces.material)
            else {
                continue;
            };
            for triangle in &part.triangles[faces.triangles.clone()] {
                welder.add(triangle.map(|index| {
                    let at = (tile.key.origin()
                        + part.vertices[index as usize].position.as_dvec3())
                    .truncate();
                    at.extend(city.height(faces.region, at)).as_vec3()
                }));
            }
        }
    }
    welder.primitive
}

fn collision(scene: &mut Scene, tile: &Tile, material: MaterialId) -> Node {
    let mut welder = Welder::new(material);
    for layer in [Layer::Ground, Layer::Buildings, Layer::Structures] {
        tile.layer(layer)
            .primitives
            .iter()
            .flat_map(Primitive::corners)
            .for_each(|triangle| welder.add(triangle));
    }
    let name = tile_name("collision", tile.key);
    let mesh = scene.add_mesh(Mesh::new(&name, vec![welder.primitive]));
    Node::with_mesh(format!("{name}-colonly"), mesh).placed(Placement::at(tile.key.origin()))
}

/// Returns a marker for each door. Its forward axis, -Z in the file, points out of the building.
fn doors(city: &City) -> Node {
    let mut names = PositionNames::default();
    let markers = city.doors().iter().map(|door| {
        let at = door.at.extend(city.height(door.outside, door.at));
        let rotation = Quat::from_rotation_z(glam::DVec2::Y.angle_to(door.outward) as f32);
        let mut node = Node::group(names.name("door", at), Vec::new())
            .placed(Placement { rotation, ..Placement::at(at) });
        let building = &city[door.building].building;
        node.extras = json!({
            "width": door.width,
            "building": building.name,
            "source": building.provenance.source,
            "outside": city[door.outside].key,
        });
        node
    });
    Node::group("doors", markers.collect())
}
