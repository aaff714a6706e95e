//! Builds the scene of a small town with each option, and checks what a level designer relies on.

use std::collections::BTreeSet;

use flaneur_asset::{MapKind, Mesh, Node, Scene};
use flaneur_city::City;
use flaneur_export::{Grouping, Materials, Props, SceneOptions, city_scene};
use flaneur_geom::{Bounds, DVec2};
use flaneur_plan::Plan;
use glam::{DVec3, Vec2, Vec3};

const TOWN: &str = r#"(version: 1, elements: {
    1: Road(name: "High Street", class: Residential, points: [(-60, 0), (0, 0), (60, 0)]),
    2: Road(class: Tertiary, points: [(0, -60), (0, 0), (0, 60)]),
    3: Building(name: "Town Hall", function: Civic, height: 22, roof: Gabled, outline: (outer: [(10, 10), (30, 10), (30, 30), (10, 30)])),
    4: Building(function: Shop, height: 9, outline: (outer: [(-40, 10), (-20, 10), (-20, 30), (-40, 30)])),
    5: Object(kind: Tree, at: (30, -20)),
    6: Object(kind: Tree, at: (40, -20))})"#;

fn scene(change: impl FnOnce(&mut SceneOptions)) -> Result<Scene, String> {
    scene_of(TOWN, change)
}

fn scene_of(plan: &str, change: impl FnOnce(&mut SceneOptions)) -> Result<Scene, String> {
    let plan = Plan::from_ron(plan, "town.ron".as_ref()).expect("a valid plan");
    let mut options = SceneOptions::default();
    change(&mut options);
    city_scene(&City::build(&plan).expect("a small plan"), &options, "town.glb".as_ref())
        .map_err(|it| it.to_string())
}

fn node<'a>(scene: &'a Scene, name: &str) -> Option<(&'a Node, &'a Mesh)> {
    scene.shown().find(|it| it.0.name == name).map(|it| (it.0, it.1))
}

fn area(mesh: &Mesh) -> f32 {
    mesh.primitives
        .iter()
        .flat_map(|it| it.corners())
        .map(|[a, b, c]| (b - a).cross(c - a).length() / 2.0)
        .sum()
}

#[test]
fn each_building_road_and_junction_is_a_node_that_stands_on_its_pivot() {
    let scene = scene(|it| it.grouping = Grouping::Object).unwrap();
    let (hall, mesh) = node(&scene, "building_3").unwrap();
    assert_eq!(hall.placement.translation, DVec3::new(20.0, 20.0, 0.0));
    assert_eq!(hall.extras, serde_json::json!({ "id": "3", "name": "Town Hall", "use": "civic" }));
    assert!(
        mesh.primitives.len() <= 2
            && mesh.bounds().min.distance(Vec3::new(-10.0, -10.0, 0.0)) < 1.5
    );
    assert_eq!(node(&scene, "road_1").unwrap().0.extras["name"], "High Street");
    assert_eq!(node(&scene, "junction_e0_n0").unwrap().0.extras["use"], "junction");
    let terrain = scene.shown().filter(|it| it.0.name.starts_with("terrain_"));
    let regions: String = terrain.map(|it| it.0.extras["regions"].to_string()).collect();
    assert!(regions.contains(r#"["3","#) && !regions.contains(r#"["1/"#), "{regions}");
}

#[test]
fn shared_materials_are_few_and_look_as_the_separate_ones_do() {
    let [shared, separate] = [Materials::Shared, Materials::Separate]
        .map(|materials| scene(|it| it.materials = materials).unwrap());
    let [few, many] = [&shared, &separate].map(|it| it.flatten("all"));
    assert!(few.primitives.len() <= 10 && many.primitives.len() > 15);
    assert!((area(&few) / area(&many) - 1.0).abs() < 1e-3);
    for name in ["facades", "trim", "paving_slabs"] {
        let material = few
            .primitives
            .iter()
            .map(|it| &shared.materials[it.material.0 as usize])
            .find(|it| it.name == name);
        let normals = material.unwrap().map(MapKind::Normal).unwrap().texture.pixels();
        assert!(
            normals.pixels().any(|it| it[0] > 140) && normals.pixels().all(|it| it[2] > 128),
            "{name}"
        );
    }

    // The colour where a ray from the south or from above first hits each.
    let color = |scene: &Scene, mesh: &Mesh, from: Vec3, along: Vec3| {
        let hits = mesh
            .primitives
            .iter()
            .flat_map(|part| part.triangles.iter().map(move |it| (part, it)))
            .filter_map(|(part, triangle)| {
                let [mut a, b, c] = triangle.map(|it| part.vertices[it as usize]);
                let edges =
                    glam::Mat3::from_cols(b.position - a.position, c.position - a.position, -along);
                let Vec3 { x: s, y: t, z: distance } = edges.inverse() * (from - a.position);
                a.uv += (b.uv - a.uv) * s + (c.uv - a.uv) * t;
                (s >= 0.0 && t >= 0.0 && s + t <= 1.0 && distance > 0.0)
                    .then(|| (distance, scene.materials[part.material.0 as usize].srgb_at(&a)))
            });
        hits.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap().1
    };
    let walls = (0..100)
        .map(|it| it as f32)
        .map(|it| (Vec3::new(10.3 + it * 0.191, 9.0, 0.3 + it * 0.137), Vec3::Y));
    let tops = (0..100)
        .map(|it| it as f32)
        .map(|it| (Vec3::new(11.1 + it * 0.171, -9.1 + it * 0.373, 50.0), Vec3::NEG_Z));
    let differing = walls.chain(tops).filter(|&(from, along)| {
        let [a, b] = [color(&shared, &few, from, along), color(&separate, &many, from, along)];
        (0..3).any(|channel| a[channel].abs_diff(b[channel]) > 4)
    });
    assert_eq!(differing.count(), 0);
}

#[test]
fn a_library_replaces_the_asphalt_and_not_the_cycle_lanes_that_shared_its_material() {
    let street = "(version: 2, elements: {1: Road(class: Residential, points: [(0, 0), (60, 0)],
        lanes: [(kind: Car, width: 3, direction: Forward), (kind: Cycle, width: 2, direction: Forward)])})";
    let folder = tempfile::tempdir().unwrap();
    let library = folder.path().join("library.obj");
    std::fs::write(library.with_extension("mtl"), "newmtl asphalt\nKd 0 0 1\n").unwrap();
    let triangle = "mtllib library.mtl\nv 0 0 0\nv 1 0 0\nv 0 0 1\nusemtl asphalt\nf 1 2 3\n";
    std::fs::write(&library, triangle).unwrap();
    let asphalts = |scene: Scene| -> Vec<_> {
        let mesh = scene.flatten("all");
        let used = mesh.primitives.iter().map(|it| &scene.materials[it.material.0 as usize]);
        let named = used.filter(|it| it.name.starts_with("asphalt"));
        let mut all: Vec<_> = named.map(|it| (it.name.clone(), it.color)).collect();
        all.sort_by(|a, b| a.0.cmp(&b.0));
        all
    };
    assert_eq!(asphalts(scene_of(street, |_| {}).unwrap()), [("asphalt".into(), [1.0; 3])]);
    assert_eq!(
        asphalts(scene_of(street, |it| it.library = Some(library)).unwrap()),
        [("asphalt".into(), [0.0, 0.0, 1.0]), ("asphalt_tinted".into(), [1.0; 3])]
    );
}

#[test]
fn props_are_merged_into_tiles_unless_instances_are_asked_for() {
    let [merged, apart] =
        [Props::Auto, Props::Instances].map(|props| scene(|it| it.props = props).unwrap());
    let is_tree = |it: &(&Node, _, _)| it.0.name.ends_with("_e300_s200");
    assert!(node(&merged, "props_e0_s1").is_some() && !merged.shown().any(|it| is_tree(&it)));
    assert!(apart.shown().any(|it| is_tree(&it)));
    assert_eq!(merged.flatten("all").triangle_count(), apart.flatten("all").triangle_count());
}

#[test]
fn a_box_cuts_the_ground_and_keeps_buildings_whole() {
    let within = Bounds::new(DVec2::new(-5.0, -10.0), DVec2::new(25.0, 40.0));
    let scene = scene(|it| (it.within, it.grouping) = (Some(within), Grouping::Class)).unwrap();
    let ground = node(&scene, "ground").unwrap().1.primitives.iter().flat_map(|it| it.corners());
    let plan_area: f32 = ground.map(|[a, b, c]| (b - a).cross(c - a).z / 2.0).sum();
    assert!((plan_area - 1500.0).abs() < 0.1, "{plan_area}");
    let buildings = node(&scene, "buildings").unwrap().1.bounds();
    assert!(buildings.min.x > 8.0 && buildings.max.x >= 30.0);
}

#[test]
fn a_part_is_chosen_by_its_name_and_an_unknown_name_is_refused() {
    let only =
        |name: &str| scene(|it| (it.only, it.grouping) = (vec![name.into()], Grouping::Object));
    let objects = |scene: Scene| {
        BTreeSet::from_iter(
            scene.shown().filter_map(|it| it.0.extras["name"].as_str().map(String::from)),
        )
    };
    assert_eq!(objects(only("town hall").unwrap()), ["Town Hall".into()].into());
    assert_eq!(objects(only("High Street").unwrap()), ["High Street".into()].into());
    assert!(only("Low Street").unwrap_err().contains("Low Street"));
}

#[test]
fn each_level_of_detail_has_fewer_triangles() {
    let scene = scene(|it| {
        (it.lods, it.detail, it.grouping) = (true, flaneur_mesh::Detail::High, Grouping::Object)
    })
    .unwrap();
    let (hall, finest) = node(&scene, "building_3").unwrap();
    let coarser =
        hall.coarser_meshes.iter().map(|it| scene.meshes[it.unwrap().0 as usize].triangle_count());
    let counts = Vec::from_iter([finest.triangle_count()].into_iter().chain(coarser));
    assert!(counts.len() == 3 && counts.is_sorted_by(|a, b| a > b), "{counts:?}");
}

#[test]
fn no_two_triangles_of_a_building_share_a_point_of_its_lightmap() {
    let scene = scene(|it| (it.lightmap_uvs, it.grouping) = (true, Grouping::Object)).unwrap();
    let parts = &node(&scene, "building_3").unwrap().1.primitives;
    let triangles = Vec::from_iter(parts.iter().flat_map(|part| {
        part.triangles.iter().map(|it| it.map(|it| part.second_uvs[it as usize]))
    }));
    assert!(
        triangles
            .as_flattened()
            .iter()
            .all(|uv| uv.min_element() >= 0.0 && uv.max_element() <= 1.0)
    );
    let covering = |at: Vec2| {
        let sides = |&[a, b, c]: &[Vec2; 3]| {
            [(a, b), (b, c), (c, a)].map(|(p, q)| (q - p).perp_dot(at - p) > 0.0)
        };
        triangles.iter().map(sides).filter(|it| it[0] == it[1] && it[1] == it[2]).count()
    };
    let counts =
        Vec::from_iter((0..10_000).map(|it| {
            covering(Vec2::new((it % 100) as f32 + 0.37, (it / 100) as f32 + 0.61) / 100.0)
        }));
    assert!(counts.iter().all(|&it| it <= 1) && counts.iter().sum::<usize>() > 3000);
}
