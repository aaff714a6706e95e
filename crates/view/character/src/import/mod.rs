//! Characters from skinned glTF files, and clips from motion capture.

mod bvh;
mod cycle;
mod footing;
mod paints;
mod retarget;
mod skeleton;

use std::f32::consts::FRAC_PI_2;
use std::path::Path;

use flaneur_asset::{Rigged, RiggedAnimation};
use flaneur_plan::FileError;
use glam::{Quat, Vec2, Vec3};
use skeleton::Skeleton;

use crate::clip::{POSE_RATE, close, frame_count};
use crate::humanoid::Humanoid;
use crate::{Character, Clip, Dye, Kind, Motion, Turn};

const MOST_TRIANGLES: usize = 200_000;
const LONGEST_CLIP_S: f32 = 30.0;
/// A model of this height is taken to be in metres. Others get that of a person, or of a dog.
const LIKELY_HEIGHTS_M: std::ops::RangeInclusive<f32> = 0.2..=2.5;
const USUAL_HEIGHTS_M: [f32; 2] = [1.75, 0.6];
/// What the names of each motion's animations contain, the likeliest first.
const WORDS: [&[&str]; 4] =
    [&["idle", "survey", "rest", "stand"], &["walk"], &["run", "jog", "gallop"], &["sit"]];

/// How a model is read.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Import {
    /// In metres. Without it the model keeps its own, if that is likely.
    pub height: Option<f32>,
    /// The animations to use, by name, where their names do not say.
    pub clips: Vec<(Motion, String)>,
    /// Dyes for materials by name, or for values of a texture's alpha by number.
    pub regions: Vec<(String, Dye)>,
    /// Whether what `regions` does not name keeps its colour, whatever its name or alpha.
    pub keeps_colors: bool,
}

impl Character {
    /// Reads a skinned `.glb` or `.gltf` file. Returns the character, without impostors, and
    /// what its maker should be told.
    pub fn import(path: &Path, import: &Import) -> Result<(Self, Vec<String>), FileError> {
        let rigged = Rigged::read(path)?;
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        let mut warnings = Vec::new();
        let character = convert(&rigged, &name, import, &mut warnings);
        Ok((character.map_err(|cause| FileError::new(path, cause))?, warnings))
    }

    /// Turns the whole figure about the vertical, and then raises it.
    fn reframe(&mut self, angle: f32, rise: f32) {
        let turn = Turn { rotation: Quat::from_rotation_z(angle), shift: Vec3::Z * rise };
        self.joints.iter_mut().for_each(|joint| joint.pivot = turn.apply(joint.pivot));
        for vertex in self.meshes_mut().flat_map(|mesh| &mut mesh.vertices) {
            (vertex.position, vertex.normal) =
                (turn.apply(vertex.position), turn.rotation * vertex.normal);
        }
        for own in self.clips.iter_mut().flat_map(|clip| &mut clip.poses).flatten() {
            own.rotation = turn.rotation * own.rotation * turn.rotation.inverse();
            own.shift = turn.rotation * own.shift;
        }
    }
}

fn convert(
    rigged: &Rigged,
    name: &str,
    import: &Import,
    warnings: &mut Vec<String>,
) -> Result<Character, String> {
    let triangles: usize = rigged.parts.iter().map(|part| part.primitive.triangles.len()).sum();
    if triangles > MOST_TRIANGLES {
        return Err(format!(
            "{triangles} triangles are more than a character's limit of {MOST_TRIANGLES}"
        ));
    }
    let (skeleton, mut mesh) = Skeleton::of(rigged, warnings)?;
    let textures = paints::paint(rigged, &mut mesh, import, warnings)?;
    let clips = chosen_takes(rigged, import, warnings)?
        .into_iter()
        .map(|(motion, take)| sample(rigged, &skeleton, motion, take));
    let mut character = Character {
        name: name.into(),
        kind: Kind::Adult,
        height: 1.0,
        clips: clips.collect::<Result<_, _>>()?,
        joints: skeleton.joints,
        mesh,
        coarse: None,
        textures,
        impostors: None,
    };
    let has_clips = !character.clips.is_empty();
    if !has_clips {
        let rest = vec![Turn::default(); character.joints.len()];
        character.clips.push(Clip::new(Motion::Idle, "rest pose", 1.0, vec![rest]));
    }
    stand_up(&mut character)?;

    let is_human = Humanoid::find(&character.joints).is_some();
    let own = Some(character.height).filter(|it| LIKELY_HEIGHTS_M.contains(it));
    let height = import.height.or(own).unwrap_or_else(|| {
        let height = USUAL_HEIGHTS_M[usize::from(!is_human)];
        warnings
            .push(format!("it is {:.1} units tall, and is scaled to {height} m", character.height));
        height
    });
    character.scale_to(height);
    for vertex in &mut character.mesh.vertices {
        // Patterns are wrapped round the figure, since its own texture coordinates have no scale.
        vertex.weave = Vec2::new(
            vertex.position.truncate().to_angle().abs() * height * 0.09,
            vertex.position.z,
        );
    }
    for index in 0..character.clips.len() {
        character.clips[index] = character.paced(character.clips[index].clone(), warnings);
    }
    if is_human {
        character.clips.retain(|_| has_clips);
        character.borrow_missing_clips();
    } else if character.clip(Motion::Walk).motion != Motion::Walk {
        warnings.push("it has no walk, and will glide".into());
    }
    Ok(character)
}

/// Turns a figure to face the way that it walks, puts it on the floor, and measures it.
fn stand_up(character: &mut Character) -> Result<(), String> {
    // A glTF faces along its own +Z, which is the local -y, unless its feet say otherwise.
    character.reframe(FRAC_PI_2, 0.0);
    let standing = character.posed(&character.mesh, character.clip(Motion::Idle), 0.0);
    let bounds: flaneur_asset::Bounds = standing.iter().map(|it| it.position).collect();
    character.height = bounds.max.z - bounds.min.z;
    if !character.height.is_normal() || !standing.iter().all(|it| it.position.is_finite()) {
        return Err("the model has no height, or a transform that cannot be inverted".into());
    }
    let steps = character.footing(character.clip(Motion::Walk));
    let is_walking = character.clip(Motion::Walk).motion.travels()
        && steps.travel.length() > character.height * 0.1;
    let quarters = if is_walking { (steps.travel.to_angle() / FRAC_PI_2).round() } else { 0.0 };
    character.reframe(-quarters * FRAC_PI_2, -steps.floor);
    Ok(())
}

fn chosen_takes<'a>(
    rigged: &'a Rigged,
    import: &Import,
    warnings: &mut Vec<String>,
) -> Result<Vec<(Motion, &'a RiggedAnimation)>, String> {
    // Of `Run` and `RunningJump` the shorter name is meant.
    let containing = |word: &str| {
        let matching = rigged
            .animations
            .iter()
            .filter(|it| it.name.to_lowercase().contains(&word.to_lowercase()));
        matching.min_by_key(|it| it.name.len())
    };
    let mut chosen = Vec::new();
    for (&motion, words) in Motion::ALL.iter().zip(WORDS) {
        let take = match import.clips.iter().rfind(|it| it.0 == motion) {
            Some((_, name)) => Some(containing(name).ok_or_else(|| {
                let names: Vec<_> = rigged.animations.iter().map(|it| &it.name).collect();
                format!("no animation is named \"{name}\"; there are {names:?}")
            })?),
            None => words.iter().find_map(|word| containing(word)),
        };
        chosen.extend(take.map(|take| (motion, take)));
    }
    if let ([], Some(first)) = (&chosen[..], rigged.animations.first()) {
        warnings.push(format!(
            "no animation's name says what it is, so \"{}\" is taken as the walk",
            first.name
        ));
        chosen.push((Motion::Walk, first));
    }
    Ok(chosen)
}

fn sample(
    rigged: &Rigged,
    skeleton: &Skeleton,
    motion: Motion,
    take: &RiggedAnimation,
) -> Result<Clip, String> {
    /// Ends that differ by this many radians at some joint are not those of a loop.
    const OPEN: f32 = 0.6;
    let (start, seconds) = (take.span[0], (take.span[1] - take.span[0]).max(1.0 / POSE_RATE));
    if seconds > LONGEST_CLIP_S {
        return Err(format!(
            "animation \"{}\" lasts {seconds:.0} s, and the limit is {LONGEST_CLIP_S}",
            take.name
        ));
    }
    let count = frame_count(seconds, POSE_RATE);
    let at = |frame: usize| {
        skeleton
            .pose(&rigged.transforms(Some((take, start + seconds * frame as f32 / count as f32))))
    };
    let is_open = at(0)
        .iter()
        .zip(at(count))
        .any(|(first, last)| first.rotation.angle_between(last.rotation) > OPEN);
    // Sitting down is not sitting: what is wanted is how it ends.
    let poses = if is_open && !motion.travels() {
        vec![at(count)]
    } else {
        close((0..=count).map(at).collect())
    };
    Ok(Clip::new(motion, &take.name, seconds, poses))
}
