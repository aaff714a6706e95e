//! Scenes written to files and read back, and files as other programs write them.

use std::fs;
use std::path::{Path, PathBuf};

use flaneur_asset::{
    Format, MapKind, Material, Mesh, Node, Placement, Primitive, Scene, Texture, TextureMap, Vertex,
};
use glam::{DVec3, Quat, Vec2, Vec3};

const AWKWARD_NAME: &str = "渋谷 \"<&>\"\nf 1 1 1";

/// One textured triangle, shown twice: as it is, and turned, stretched and moved.
fn sample() -> Scene {
    let mut scene = Scene::default();
    let mut material = Material::new("red brick", [1.0; 3]);
    let red = image::RgbImage::from_pixel(2, 2, image::Rgb([200, 0, 0]));
    *material.map_mut(MapKind::Color) =
        Some(TextureMap::new(Texture::new("brick", red)).repeating_every(Vec2::splat(2.0)));
    let mut part = Primitive::new(scene.add_material(material));
    part.vertices =
        [Vec3::ZERO, Vec3::X, Vec3::Y].map(|p| Vertex::new(p, Vec3::Z, p.truncate())).into();
    part.triangles = vec![[0, 1, 2]];
    let mesh = scene.add_mesh(Mesh::new("triangle", vec![part]));
    let moved = Node::with_mesh(AWKWARD_NAME, mesh).placed(Placement {
        translation: DVec3::new(10.0, 20.0, 30.0),
        rotation: Quat::from_rotation_z(std::f32::consts::FRAC_PI_2),
        scale: Vec3::new(1.0, 3.0, 1.0),
    });
    scene.nodes = vec![Node::with_mesh("first", mesh), Node::group("group", vec![moved])];
    scene
}

fn save(scene: &Scene, path: &Path) {
    let mut main = Vec::new();
    let format = Format::of(path).expect("a mesh extension");
    for file in scene.write(format, "città nuova", &mut main).expect("writing to memory") {
        let target = path.with_file_name(&file.path);
        fs::create_dir_all(target.parent().expect("a folder")).expect("a writable folder");
        fs::write(target, file.bytes).expect("a writable folder");
    }
    fs::write(path, main).expect("a writable folder");
}

fn read_text(name: &str, content: impl AsRef<[u8]>) -> Result<Scene, String> {
    let folder = tempfile::tempdir().expect("a temporary folder");
    fs::write(folder.path().join(name), content).expect("a writable folder");
    Scene::read(&folder.path().join(name)).map_err(|error| error.to_string())
}

#[test]
fn every_format_keeps_positions_normals_and_textures() {
    let folder = tempfile::tempdir().unwrap();
    for name in ["a.glb", "a.gltf", "a.OBJ"] {
        let path = folder.path().join(name);
        save(&sample(), &path);
        let scene = Scene::read(&path).unwrap();
        let part = &scene.flatten("all").primitives[0];
        let moved = part.corners().nth(1).unwrap();
        let expected = [[10.0, 20.0, 30.0], [10.0, 21.0, 30.0], [7.0, 20.0, 30.0]];
        for (found, expected) in moved.into_iter().zip(expected) {
            assert!(found.distance(expected.into()) < 1e-4, "{name}: {found}");
        }
        assert!(part.vertices.iter().all(|vertex| vertex.normal.distance(Vec3::Z) < 1e-4));
        let material = &scene.materials[part.material.0 as usize];
        let map = material.map(MapKind::Color).unwrap();
        assert_eq!(map.texel_at(Vec2::ZERO), [200, 0, 0, 255]);
        assert_eq!(
            map.picture_from_uv().transform_point2(part.vertices[1].uv),
            Vec2::new(0.5, 0.0),
            "{name}"
        );
    }
}

#[test]
fn gltf_shares_meshes_and_keeps_names_as_text() {
    let mut file = Vec::new();
    sample().write(Format::Glb, "a", &mut file).unwrap();
    let scene = read_text("a.glb", file).unwrap();
    assert_eq!(scene.meshes.len(), 1);
    assert_eq!(scene.nodes[1].children[0].name, AWKWARD_NAME);
}

#[test]
fn quantised_attributes_are_whole_numbers_or_shares_of_their_range() {
    use base64::Engine;

    // Each vertex has three 16-bit numbers and padding, then three bytes of a normal and padding.
    let vertex = |[x, y, z]: [i16; 3]| [x, y, z, 0].map(i16::to_le_bytes).concat();
    let corners = [[0, 0, 0], [i16::MAX, 0, 0], [0, 0, i16::MIN]];
    let bytes = corners.map(|it| [vertex(it), vec![0, 0x81, 0, 0]].concat()).concat();
    let data = base64::engine::general_purpose::STANDARD.encode(bytes);
    for (is_normalised, size) in [(true, [1.0, 1.0]), (false, [32767.0, 32768.0])] {
        let file = serde_json::json!({
            "asset": { "version": "2.0" },
            "extensionsRequired": ["KHR_mesh_quantization"],
            "buffers": [{ "byteLength": 36, "uri": format!("data:;base64,{data}") }],
            "bufferViews": [{ "buffer": 0, "byteLength": 36, "byteStride": 12 }],
            "accessors": [
                { "bufferView": 0, "componentType": 5122, "normalized": is_normalised, "count": 3,
                  "type": "VEC3", "min": [0, 0, -32768], "max": [32767, 0, 0] },
                { "bufferView": 0, "byteOffset": 8, "componentType": 5120, "normalized": true,
                  "count": 3, "type": "VEC3" },
                { "bufferView": 0, "componentType": 5122, "normalized": is_normalised, "count": 3,
                  "type": "VEC2" },
            ],
            "scenes": [{ "nodes": [0] }],
            "nodes": [{ "mesh": 0 }],
            "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0, "NORMAL": 1, "TEXCOORD_0": 2 } }] }],
        });
        let scene = read_text("small.gltf", file.to_string()).unwrap();
        let [_, east, north] = scene.meshes[0].primitives[0].vertices[..] else { panic!("three") };
        assert_eq!([east.position, north.position], [Vec3::X * size[0], Vec3::Y * size[1]]);
        assert_eq!((east.normal, east.uv), (Vec3::NEG_Z, Vec2::X * size[0]));
    }
}

/// Writes a scene as a GLB and reads it back.
fn reread(scene: &Scene) -> Scene {
    let mut file = Vec::new();
    scene.write(Format::Glb, "a", &mut file).expect("writing to memory");
    read_text("a.glb", file).expect("a file that was just written")
}

#[test]
fn a_compressed_scene_has_the_same_triangles() {
    let mut scene = sample();
    scene.is_compressed = true;
    assert_eq!(reread(&scene).flatten("all"), reread(&sample()).flatten("all"));
}

#[test]
fn a_draco_primitive_is_expanded() {
    use base64::Engine;
    use draco_core::{
        DataType, EncoderBuffer, EncoderOptions, FaceIndex, GeometryAttributeType, MeshEncoder,
        PointAttribute, PointIndex,
    };

    let (mut mesh, mut positions) = (draco_core::Mesh::new(), PointAttribute::new());
    positions.init(GeometryAttributeType::Position, 3, DataType::Float32, false, 3);
    let numbers = [0.0, 0.0, 0.0, 3.0, 0.0, 0.0, 0.0, 0.0, -4.0_f32];
    positions.buffer_mut().write(0, numbers.map(f32::to_le_bytes).as_flattened());
    mesh.add_attribute(positions);
    mesh.set_num_faces(1);
    mesh.set_face(FaceIndex(0), [0, 1, 2].map(PointIndex));
    let (mut encoder, mut bytes) = (MeshEncoder::new(), EncoderBuffer::new());
    encoder.set_mesh(mesh);
    encoder.encode(&EncoderOptions::new(), &mut bytes).unwrap();
    let (length, data) =
        (bytes.data().len(), base64::engine::general_purpose::STANDARD.encode(bytes.data()));
    let extension = serde_json::json!({ "KHR_draco_mesh_compression": { "bufferView": 0, "attributes": { "POSITION": 0 } } });
    let file = serde_json::json!({
        "asset": { "version": "2.0" },
        "extensionsRequired": ["KHR_draco_mesh_compression"],
        "buffers": [{ "byteLength": length, "uri": format!("data:;base64,{data}") }],
        "bufferViews": [{ "buffer": 0, "byteLength": length }],
        "accessors": [{ "componentType": 5126, "count": 3, "type": "VEC3", "min": [0, 0, -4], "max": [3, 0, 0] }],
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "extensions": extension }] }],
    });
    let whole = read_text("a.gltf", file.to_string()).unwrap().flatten("all");
    let [a, b, c] = whole.primitives[0].corners().next().unwrap();
    assert!((b - a).cross(c - a).distance(Vec3::Z * 12.0) < 0.01);
}

#[test]
fn a_material_keeps_its_maps_their_transforms_and_its_alpha_mode() {
    use flaneur_asset::{Alpha, Wrap};
    let mut scene = sample();
    let second_uvs = vec![Vec2::ONE, Vec2::Y, Vec2::X];
    scene.meshes[0].primitives[0].second_uvs.clone_from(&second_uvs);
    let material = &mut scene.materials[0];
    (material.alpha, material.two_sided, material.metallic) = (Alpha::Mask(0.25), true, 0.75);
    for (number, kind) in (0..).zip(MapKind::ALL) {
        let mut map = TextureMap::new(Texture::new(
            "map",
            image::RgbaImage::from_pixel(1, 1, [number; 4].into()),
        ));
        (map.rotation, map.offset, map.uses_second_uvs) =
            (0.5, Vec2::new(number.into(), 0.25), true);
        map.wrap = [Wrap::Mirror, Wrap::Clamp];
        *material.map_mut(kind) = Some(map);
    }
    let read = reread(&scene);
    assert_eq!(read.meshes[0].primitives[0].second_uvs, second_uvs);
    let material = &read.materials[read.meshes[0].primitives[0].material.0 as usize];
    assert_eq!(
        (material.alpha, material.two_sided, material.metallic),
        (Alpha::Mask(0.25), true, 0.75)
    );
    for kind in MapKind::ALL {
        let facts = |it: &TextureMap| {
            (it.picture_from_uv(), it.uses_second_uvs, it.wrap, it.texel_at(Vec2::ZERO))
        };
        assert_eq!(material.map(kind).map(facts), scene.materials[0].map(kind).map(facts));
    }
}

#[test]
fn a_concave_face_keeps_its_area_and_y_becomes_z() {
    let corners = "v 2 5 -1\nv 1 5 -1\nv 1 5 -2\nv 0 5 -2\nv 0 5 0\nv 2 5 0\n";
    let scene = read_text(
        "l.obj",
        format!("\u{feff}mtllib gone.mtl\r\n{corners}usemtl gone\nf 1 2 3 4 5 6\n"),
    )
    .unwrap();
    let part = &scene.flatten("l").primitives[0];
    let area: f32 = part.corners().map(|[a, b, c]| (b - a).cross(c - a).length() / 2.0).sum();
    assert_eq!(area, 3.0);
    assert!(
        part.vertices.iter().all(|vertex| vertex.position.z == 5.0 && vertex.normal == Vec3::Z)
    );
}

#[test]
fn an_obj_is_the_same_however_its_maker_spells_it() {
    let corners = |text: &[u8]| -> Vec<_> {
        read_text("a.obj", text).unwrap().flatten("a").primitives[0].corners().collect()
    };
    let clean = "v 0 0 0\nv 1.5 0 0\nv 0 0 -2.25\nf 1 2 3\n";
    let expected = [[Vec3::ZERO, Vec3::X * 1.5, Vec3::Y * 2.25]];
    for text in [
        clean.into(),
        clean.replace('\n', "\r").to_uppercase().into_bytes(),
        clean.replace('.', ",").replace('-', "\u{2212}").into(),
        clean.replace('\n', " # a corner\n\t").into(),
        clean.replace("f 1 2", "f 1 \\\r\n2").into(),
        clean.replace("v 1.5 0 0", "v 1.5, 0, 0, 255, 128, 0, 255\nvt 0.5\nusemtl").into(),
        clean.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        [b"o \xc3\xa9 \xe9\n", clean.as_bytes(), b"\0"].concat(),
    ] {
        assert_eq!(corners(&text), expected, "{}", String::from_utf8_lossy(&text));
    }
}

#[test]
fn a_material_library_from_windows_keeps_its_colours_and_pictures() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name);
    image::RgbImage::from_pixel(1, 1, image::Rgb([9, 8, 7])).save(path("brique.png")).unwrap();
    let library =
        "\u{feff}newmtl façade\rKa spectral a.rfl\rKD 0,25\rmap_Kd C:\\Mes images\\brique.png\r";
    fs::write(path("café noir.mtl"), library).unwrap();
    let mesh = b"mtllib caf\xe9 noir.mtl\nusemtl\tfa\xe7ade\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3";
    fs::write(path("a.obj"), mesh).unwrap();
    let scene = Scene::read(&path("a.obj")).unwrap();
    let material = &scene.materials[scene.meshes[0].primitives[0].material.0 as usize];
    assert_eq!(material.color, [0.25; 3]);
    assert_eq!(material.map(MapKind::Color).unwrap().texel_at(Vec2::ZERO), [9, 8, 7, 255]);
}

#[test]
fn bad_files_are_refused_with_the_place_and_the_cause() {
    let header = r#""asset":{"version":"2.0"}"#;
    let unknown = format!(r#"{{{header},"extensionsRequired":["EXT_voxels"]}}"#);
    let cycle = format!(r#"{{{header},"scenes":[{{"nodes":[0]}}],"nodes":[{{"children":[0]}}]}}"#);
    let dangling =
        format!(r#"{{{header},"meshes":[{{"primitives":[{{"attributes":{{"POSITION":4}}}}]}}]}}"#);
    for (name, content, expected) in [
        ("a.gltf", unknown.as_str(), "EXT_voxels"),
        ("a.gltf", &cycle, "node 0"),
        ("a.gltf", &dangling, "mesh 0"),
        ("a.glb", "", "empty"),
        ("a.obj", "v 0 0 0\nv 1 x 0\n", "line 2"),
        ("a.obj", "a shopping list\n", "no triangles"),
        ("a.obj", "v 0 0 nan\nv 1 0 0\nv 0 1 0\nf 1 2 3\n", "not finite"),
    ] {
        let message = read_text(name, content).unwrap_err();
        assert!(message.contains(name) && message.contains(expected), "{message}");
    }
}

#[test]
fn a_cut_glb_is_refused_and_a_damaged_one_never_panics() {
    let mut file = Vec::new();
    sample().write(Format::Glb, "a", &mut file).unwrap();
    for place in (0..file.len()).step_by(7) {
        assert!(read_text("a.glb", &file[..place]).is_err());
    }
    for place in (0..file.len()).filter(|&place| file[place].is_ascii_digit()) {
        for digit in *b"09" {
            let mut damaged = file.clone();
            damaged[place] = digit;
            if let Ok(scene) = read_text("a.glb", damaged) {
                assert!(scene.flatten("all").triangle_count() > 0);
            }
        }
    }
}

#[test]
#[ignore = "needs FLANEUR_CORPUS"]
fn meshes_from_other_programs_are_read() {
    let corpus = PathBuf::from(std::env::var_os("FLANEUR_CORPUS").unwrap());
    let count =
        |name: &str| Scene::read(&corpus.join(name)).unwrap().flatten("all").triangle_count();
    assert_eq!(count("vehicles/CesiumMilkTruck.glb"), 3624);
    assert_eq!(count("vehicles/Quaternius_NormalCar1.glb"), 2954);
    for name in ["meshes/nav_test.obj", "meshes/undulating.obj", "characters/Fox.glb"] {
        assert!(count(name) > 100, "{name}");
    }
}
