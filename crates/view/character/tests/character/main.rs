//! Tests of building, importing, baking and storing characters.

mod bodies;
mod cloth;
mod corpus;
mod imports;
mod impostors;

use std::sync::LazyLock;

use flaneur_character::{Character, CharacterSet, Clip};
use glam::Vec3;

/// All built-in characters, dressed once for all tests.
static CHARACTERS: LazyLock<CharacterSet> =
    LazyLock::new(|| CharacterSet::unbaked().expect("garments that fit"));

fn built_in(name: &str) -> Character {
    let found = CHARACTERS.characters().iter().find(|it| it.name == name);
    Character::clone(found.expect("a built-in name"))
}

/// Returns the fine mesh's vertex positions in each frame of a clip.
fn frames(character: &Character, clip: &Clip) -> Vec<Vec<Vec3>> {
    let count = clip.poses.len();
    let at = |frame: usize| character.posed(&character.mesh, clip, frame as f32 / count as f32);
    (0..count).map(|frame| at(frame).iter().map(|it| it.position).collect()).collect()
}

/// Returns the mean displacement of the points from a loop's last frame to its first, and the
/// largest such displacement between any other consecutive frames.
fn seam_and_largest_step(frames: &[Vec<Vec3>]) -> (f32, f32) {
    let step = |a: &[Vec3], b: &[Vec3]| {
        a.iter().zip(b).map(|(a, b)| a.distance(*b)).sum::<f32>() / a.len() as f32
    };
    let largest = frames.windows(2).map(|pair| step(&pair[0], &pair[1])).fold(0.0, f32::max);
    (step(&frames[frames.len() - 1], &frames[0]), largest)
}

/// A tolerance for rounding, in metres. In a symmetric gait, the step at the seam equals the one
/// half a cycle later.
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
