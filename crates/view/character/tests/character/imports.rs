use std::fmt::Write;
use std::path::Path;

use flaneur_asset::{Format, Scene};
use flaneur_character::{Character, Dye, ImportOptions, Motion};
use glam::{EulerRot, Quat, Vec3};

use crate::{assert_seamless, built_in, frames};

fn reimported(scene: &Scene, import: &ImportOptions) -> (Character, Vec<String>) {
    let folder = tempfile::tempdir().expect("a folder");
    let (path, mut bytes) = (folder.path().join("model.glb"), Vec::new());
    scene.write(Format::Glb, "model", &mut bytes).expect("a scene");
    std::fs::write(&path, bytes).expect("a file");
    Character::import(&path, import).expect("a sound model")
}

#[test]
fn an_exported_character_comes_back_with_its_clips_strides_and_regions() {
    let man = built_in("man");
    let (back, warnings) = reimported(&man.to_scene(1), &ImportOptions::default());
    assert_eq!(warnings, [""; 0]);
    assert!((back.height - man.height).abs() < 0.03);
    for motion in [Motion::Walk, Motion::Run] {
        let ratio = back.clip(motion).stride / man.clip(motion).stride;
        assert!((ratio - 1.0).abs() < 0.03, "{motion:?}: {ratio}");
    }
    let count = |it: &Character, dye: Dye| {
        it.mesh
            .triangles
            .iter()
            .filter(|corners| it.mesh.vertices[corners[0] as usize].dye == dye as u8)
            .count()
    };
    assert!(
        [Dye::Top, Dye::Bottom, Dye::Shoes]
            .iter()
            .all(|&dye| count(&back, dye) == count(&man, dye))
    );
    assert_seamless(&back);
}

#[test]
fn a_model_that_walks_sideways_is_turned_and_scaled_to_a_height() {
    let mut scene = built_in("man").to_scene(1);
    let tracks = scene.animated.animations.iter_mut().flat_map(|it| &mut it.1);
    tracks.flat_map(|it| &mut it.placements).for_each(|it| it.rotation = Quat::IDENTITY);
    let mut import = ImportOptions::default();
    import.height = Some(0.89);
    let (half, _) = reimported(&scene, &import);
    let stride = built_in("man").clip(Motion::Walk).stride / 2.0;
    assert!((half.clip(Motion::Walk).stride / stride - 1.0).abs() < 0.04);
}

#[test]
fn bad_weights_are_normalised_with_a_warning() {
    let mut scene = built_in("man").to_scene(1);
    scene.animated.models[0].parts[0].joint_weights[0] = ([0, 1, 2, 0], [0.0, 0.9, 0.9, 0.0]);
    let (man, warnings) = reimported(&scene, &ImportOptions::default());
    assert!(warnings[0].contains("1 vertices add up to between 1.00 and 1.80"), "{warnings:?}");
    assert!(man.mesh.vertices.iter().all(|it| (it.weights.iter().sum::<f32>() - 1.0).abs() < 1e-5));
}

#[test]
fn a_human_model_without_animations_is_given_the_neutral_ones() {
    let mut scene = built_in("woman").to_scene(1);
    // A track without times is written as only the actor's initial transform.
    scene.animated.animations.iter_mut().flat_map(|it| &mut it.1).for_each(|it| it.times.clear());
    let (woman, _) = reimported(&scene, &ImportOptions::default());
    assert_eq!((woman.clips.len(), &*woman.clip(Motion::Walk).source), (4, "neutral walk"));
}

/// Returns a BVH file of a character walking for 2.6 cycles on a slightly curved path, in
/// centimetres with y up.
fn capture(walker: &Character) -> String {
    let in_file = |it: Vec3| Vec3::new(it.y, it.z, it.x);
    let (mut text, mut order, mut open) = ("HIERARCHY\r\n".to_owned(), Vec::new(), vec![Some(1)]);
    while let Some(next) = open.pop() {
        let Some(index) = next else {
            text += "}\n";
            continue;
        };
        let joint = &walker.joints[index];
        let offset =
            in_file(joint.pivot - walker.joints[joint.parent.map_or(0, usize::from)].pivot) * 100.0;
        let (word, channels) =
            if index == 1 { ("ROOT", "6 Xposition Yposition Zposition") } else { ("JOINT", "3") };
        _ = writeln!(
            text,
            "{word} bone {index}\n{{\nOFFSET {} {} {}\nCHANNELS {channels} Zrotation Xrotation Yrotation",
            offset.x, offset.y, offset.z
        );
        order.push(index);
        open.push(None);
        open.extend(
            (0..walker.joints.len())
                .filter(|&it| walker.joints[it].parent == Some(index as u8))
                .map(Some),
        );
    }
    text += "MOTION\nFrames: 156\nFrame Time: .0166667\n";
    let walk = walker.clip(Motion::Walk);
    for cycles in (0..156_u8).map(|frame| f32::from(frame) / 60.0) {
        let (mut pose, bend) = (walk.pose(cycles), Quat::from_rotation_z(0.7 + cycles * 0.03));
        let hips = in_file(
            bend * (walker.joints[1].pivot + pose[1].translation + Vec3::X * walk.stride * cycles),
        ) * 100.0;
        pose[1].rotation = bend * pose[1].rotation;
        _ = write!(text, "{} {} {}", hips.x, hips.y, hips.z);
        for rotation in order.iter().map(|&it| pose[it].rotation) {
            let (z, x, y) =
                Quat::from_vec4(in_file(rotation.xyz()).extend(rotation.w)).to_euler(EulerRot::ZXY);
            _ = write!(text, " {} {} {}", z.to_degrees(), x.to_degrees(), y.to_degrees());
        }
        text += "\r\n";
    }
    text
}

fn with_mocap(text: &str, folder: &Path) -> Result<Character, String> {
    let (mut child, path) = (built_in("child"), folder.join("walk.bvh"));
    std::fs::write(&path, text).expect("a file");
    child.import_mocap(&path, None).map(|_| child).map_err(|error| error.to_string())
}

#[test]
fn a_capture_gives_one_closed_cycle_whose_stride_suits_the_shorter_legs() {
    let (man, folder) = (built_in("man"), tempfile::tempdir().unwrap());
    let child = with_mocap(&capture(&man), folder.path()).unwrap();
    let (walk, knee) = (child.clip(Motion::Walk), |it: &Character| it.joints[10].pivot.z);
    assert!(
        walk.source.starts_with("walk.bvh") && (walk.seconds - 1.0).abs() < 0.02,
        "{}",
        walk.seconds
    );
    let stride = man.clip(Motion::Walk).stride * knee(&child) / knee(&man);
    assert!((walk.stride / stride - 1.0).abs() < 0.04, "{} {stride}", walk.stride);
    assert!(
        frames(&child, walk)
            .iter()
            .all(|it| it.iter().map(|it| it.z).fold(9.0, f32::min).abs() < 0.02)
    );
    assert_seamless(&child);
}

#[test]
fn a_faulty_capture_is_refused_with_its_line() {
    let (text, folder) = (capture(&built_in("man")), tempfile::tempdir().unwrap());
    for (text, message) in [
        (text.replace("Frames: 156", "Frames: 157"), "the file ends where a number should be"),
        (text.replace("Frames: 156", "Frames: 155"), "more frames than the 155"),
        (text.replacen("Xrotation", "Wrotation", 1), "line 5: `Wrotation` is not a channel"),
        (text.replace(".0166667\n", ".0166667\n1 "), "more numbers than there are channels"),
        (text.replace(".0166667", ".001"), "no whole cycle"),
    ] {
        let error = with_mocap(&text, folder.path()).unwrap_err();
        assert!(error.contains(message), "{error}");
    }
}
