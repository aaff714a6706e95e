//! Characters from their making to their files.

mod bodies;
mod cloth;
mod corpus;
mod imports;
mod impostors;

use std::sync::LazyLock;

use flaneur_character::{Cast, Character, Clip};
use glam::Vec3;

/// All the built-in people, dressed once for all tests.
static CAST: LazyLock<Cast> = LazyLock::new(|| Cast::unbaked().expect("garments that fit"));

fn built_in(name: &str) -> Character {
    let found = CAST.characters().iter().find(|it| it.name == name);
    Character::clone(found.expect("a built-in name"))
}

/// The fine mesh's points in each frame of a clip.
fn frames(character: &Character, clip: &Clip) -> Vec<Vec<Vec3>> {
    let count = clip.poses.len();
    let at = |frame: usize| character.posed(&character.mesh, clip, frame as f32 / count as f32);
    (0..count).map(|frame| at(frame).iter().map(|it| it.position).collect()).collect()
}

/// The mean move of some points from the last frame of a loop to its first, and the largest
/// between any other two frames.
fn seam_and_largest_step(frames: &[Vec<Vec3>]) -> (f32, f32) {
    let step = |a: &[Vec3], b: &[Vec3]| {
        a.iter().zip(b).map(|(a, b)| a.distance(*b)).sum::<f32>() / a.len() as f32
    };
    let largest = frames.windows(2).map(|pair| step(&pair[0], &pair[1])).fold(0.0, f32::max);
    (step(&frames[frames.len() - 1], &frames[0]), largest)
}

/// A symmetric gait repeats its seam's step exactly, half a cycle later, but for rounding.
const ROUNDING_M: f32 = 1e-4;

fn assert_seamless(character: &Character) {
    for clip in &character.clips {
        let (seam, largest) = seam_and_largest_step(&frames(character, clip));
        assert!(
            seam <= largest + ROUNDING_M,
            "{} {}: {seam} > {largest}",
            character.name,
            clip.source
        );
    }
}
