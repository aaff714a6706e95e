//! Nodes that a game uses but does not draw: the navigation mesh, colliders and door markers.
//!
//! Godot's importer recognises the suffixes `-navmesh` and `-colonly`. Other programs show these
//! nodes as ordinary meshes.

use std::collections::{BTreeMap, HashMap};

use flaneur_asset::{Material, MaterialId, Mesh, Node, Placement, Primitive, Scene, Vertex};
use flaneur_city::{City, Walk};
use flaneur_mesh::{Detail, Layer, Piece, Subject, TileKey};
use glam::{DVec3, IVec3, Quat, Vec2, Vec3};
use rayon::prelude::*;
use serde_json::json;

use super::SceneOptions;
use super::groups::Groups;
use super::names::PositionNames;
use super::selection::Selection;

pub(super) fn add(
    scene: &mut Scene,
    selection: &Selection,
    groups: &Groups,
    options: &SceneOptions,
) {
    let keys = selection.keys().into_par_iter().filter(|_| options.walkable || options.collision);
    let pieces: Vec<_> = keys.flat_map_iter(|key| selection.pieces(key, Detail::Low)).collect();
    if options.walkable {
        let material = scene.add_material(Material::new("walkable", [0.1, 0.5, 0.8]));
        let surface = walkable(selection.mesher.city(), &pieces, material);
        let mesh = scene.add_mesh(Mesh::new("walkable", vec![surface]));
        scene.nodes.push(Node::with_mesh("walkable-navmesh", mesh));
    }
    if options.collision {
        let bodies = collision(scene, groups, &pieces);
        scene.nodes.push(Node::group("collision", bodies));
    }
    if options.doors {
        scene.nodes.push(doors(selection));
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
fn walkable(city: &City, pieces: &[Piece], material: MaterialId) -> Primitive {
    let mut welder = Welder::new(material);
    for piece in pieces {
        if let Subject::Surface(region) = piece.subject
            && city[region].walk != Walk::No
        {
            for triangle in triangles(piece) {
                welder.add(
                    triangle.map(|at| at.with_z(city.height(region, at.truncate())).as_vec3()),
                );
            }
        }
    }
    welder.primitive
}

/// A piece's triangles in the city's frame.
fn triangles(piece: &Piece) -> impl Iterator<Item = [DVec3; 3]> + '_ {
    let origin = TileKey::of(piece.anchor).origin();
    piece
        .mesh
        .primitives
        .iter()
        .flat_map(Primitive::corners)
        .map(move |corners| corners.map(|it| origin + it.as_dvec3()))
}

/// Returns a static body for each tile.
fn collision(scene: &mut Scene, groups: &Groups, pieces: &[Piece]) -> Vec<Node> {
    let (material, mut tiles) =
        (scene.add_material(Material::new("collision", [0.8, 0.3, 0.1])), BTreeMap::new());
    for piece in pieces.iter().filter(|it| it.layer != Layer::Markings) {
        let tile = groups.tile("collision", piece.anchor);
        let (welder, pivot) =
            (tiles.entry(tile).or_insert_with(|| Welder::new(material)), groups.pivot(tile));
        triangles(piece).for_each(|corners| welder.add(corners.map(|it| (it - pivot).as_vec3())));
    }
    let body = |(tile, welder): (_, Welder)| {
        let mut node = groups.node(tile, &mut PositionNames::default());
        node.mesh = Some(scene.add_mesh(Mesh::new(&node.name, vec![welder.primitive])));
        node.name += "-colonly";
        node
    };
    tiles.into_iter().map(body).collect()
}

/// Returns a marker for each door. Its forward axis, -Z in the file, points out of the building.
fn doors(selection: &Selection) -> Node {
    let (city, mut names) = (selection.mesher.city(), PositionNames::default());
    let markers =
        city.doors().iter().filter(|it| selection.has_building(it.building)).map(|door| {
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
