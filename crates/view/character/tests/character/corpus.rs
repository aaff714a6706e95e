//! Real models and captures, from the folder that `FLANEUR_CORPUS` names.

use std::path::PathBuf;

use flaneur_character::{Character, ImportOptions, Motion};

use crate::{assert_seamless, built_in, frames};

fn files(folder: &str) -> Vec<PathBuf> {
    let corpus = PathBuf::from(std::env::var_os("FLANEUR_CORPUS").expect("FLANEUR_CORPUS"));
    let files: Vec<_> =
        corpus.join(folder).read_dir().expect("a folder").flatten().map(|it| it.path()).collect();
    assert!(!files.is_empty());
    files
}

fn assert_walks(character: &Character) {
    let walk = character.clip(Motion::Walk);
    assert!(
        (0.5..1.6).contains(&(walk.stride / character.height)),
        "{}: {}",
        character.name,
        walk.stride
    );
    for points in frames(character, walk) {
        let lowest = points.iter().map(|it| it.z).fold(9.0, f32::min);
        assert!(lowest.abs() < 0.06 * character.height, "{}: {lowest}", character.name);
    }
}

#[test]
#[ignore = "needs FLANEUR_CORPUS"]
fn every_model_walks_on_the_floor_and_only_bad_weights_are_reported_as_such() {
    for path in files("characters") {
        let (character, warnings) = Character::import(&path, &ImportOptions::default()).unwrap();
        assert_walks(&character);
        assert_eq!(
            warnings.iter().any(|it| it.contains("normalised")),
            character.name == "bad_weights"
        );
    }
}

#[test]
#[ignore = "needs FLANEUR_CORPUS"]
fn every_capture_gives_a_seamless_walk() {
    for path in files("mocap") {
        let mut woman = built_in("woman");
        woman.import_mocap(&path, None).unwrap();
        assert!(woman.clip(Motion::Walk).source.contains(".bvh"));
        assert_walks(&woman);
        assert_seamless(&woman);
    }
}
