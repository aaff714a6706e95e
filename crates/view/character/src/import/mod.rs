//! Imports characters from skinned glTF files, and clips from motion capture.

mod bvh;
mod cycle;
mod foot_contacts;
mod regions;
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
use crate::{Character, Clip, Dye, Kind, Motion, RigidTransform};

/// The most triangles in a character.
const MAX_TRIANGLES: usize = 200_000;
/// The greatest duration of a clip, in seconds.
const MAX_CLIP_S: f32 = 30.0;
/// A model whose height is in this range is assumed to be in metres.
const LIKELY_HEIGHTS_M: std::ops::RangeInclusive<f32> = 0.2..=2.5;
/// The heights that any other model is scaled to, in metres: if it is humanoid, and if it is not.
const DEFAULT_HEIGHTS_M: [f32; 2] = [1.75, 0.6];
/// For each motion, the words that identify its animation by name, the most likely first.
const KEYWORDS: [&[&str]; 4] =
    [&["idle", "survey", "rest", "stand"], &["walk"], &["run", "jog", "gallop"], &["sit"]];

/// Options for importing a model.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ImportOptions {
    /// The height to scale the model to, in metres. If `None`, a plausible height is kept.
    pub height: Option<f32>,
    /// The names of the animations to use for some motions. The others are guessed from their
    /// names.
    pub clips: Vec<(Motion, String)>,
    /// The dyes of materials, by name, or of a texture's alpha values, by number.
    pub regions: Vec<(String, Dye)>,
    /// Whether to guess no dyes, so that everything not in `regions` keeps its own colour.
    pub keeps_colors: bool,
}

impl Character {
    /// Reads a skinned `.glb` or `.gltf` file. Returns the character, without impostors, and
    /// warnings for the user. Fails if the file is unreadable, has no skinned mesh or exceeds a
    /// limit.
    pub fn import(path: &Path, import: &ImportOptions) -> Result<(Self, Vec<String>), FileError> {
        let rigged = Rigged::read(path)?;
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        let mut warnings = Vec::new();
        let character = convert(&rigged, &name, import, &mut warnings);
        Ok((character.map_err(|cause| FileError::new(path, cause))?, warnings))
    }

    /// Rotates the whole figure about the vertical axis, and then raises it.
    fn reframe(&mut self, angle: f32, rise: f32) {
        let transform =
            RigidTransform { rotation: Quat::from_rotation_z(angle), translation: Vec3::Z * rise };
        self.joints.iter_mut().for_each(|joint| joint.pivot = transform.apply(joint.pivot));
        for vertex in self.meshes_mut().flat_map(|mesh| &mut mesh.vertices) {
            (vertex.position, vertex.normal) =
                (transform.apply(vertex.position), transform.rotation * vertex.normal);
        }
        for own in self.clips.iter_mut().flat_map(|clip| &mut clip.poses).flatten() {
            own.rotation = transform.rotation * own.rotation * transform.rotation.inverse();
            own.translation = transform.rotation * own.translation;
        }
    }
}

fn convert(
    rigged: &Rigged,
    name: &str,
    import: &ImportOptions,
    warnings: &mut Vec<String>,
) -> Result<Character, String> {
    let triangles: usize = rigged.parts.iter().map(|part| part.primitive.triangles.len()).sum();
    if triangles > MAX_TRIANGLES {
        return Err(format!(
            "{triangles} triangles are more than a character's limit of {MAX_TRIANGLES}"
        ));
    }
    let (skeleton, mut mesh) = Skeleton::of(rigged, warnings)?;
    let textures = regions::paint(rigged, &mut mesh, import, warnings)?;
    let clips = choose_animations(rigged, import, warnings)?
        .into_iter()
        .map(|(motion, animation)| sample(rigged, &skeleton, motion, animation));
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
        let rest = vec![RigidTransform::default(); character.joints.len()];
        character.clips.push(Clip::new(Motion::Idle, "rest pose", 1.0, vec![rest]));
    }
    stand_up(&mut character)?;

    let is_human = Humanoid::find(&character.joints).is_some();
    let own = Some(character.height).filter(|it| LIKELY_HEIGHTS_M.contains(it));
    let height = import.height.or(own).unwrap_or_else(|| {
        let height = DEFAULT_HEIGHTS_M[usize::from(!is_human)];
        warnings
            .push(format!("it is {:.1} units tall, and is scaled to {height} m", character.height));
        height
    });
    character.scale_to(height);
    for vertex in &mut character.mesh.vertices {
        // Wrap patterns round the figure, because its own texture coordinates have no physical
        // scale.
        vertex.fabric_uv = Vec2::new(
            vertex.position.truncate().to_angle().abs() * height * 0.09,
            vertex.position.z,
        );
    }
    for index in 0..character.clips.len() {
        character.clips[index] = character.with_stride(character.clips[index].clone(), warnings);
    }
    if is_human {
        character.clips.retain(|_| has_clips);
        character.add_missing_clips();
    } else if character.clip(Motion::Walk).motion != Motion::Walk {
        warnings.push("it has no walk, and will glide".into());
    }
    Ok(character)
}

/// Rotates a figure to face its walking direction, puts it on the floor and measures its height.
fn stand_up(character: &mut Character) -> Result<(), String> {
    // A glTF model faces its own +Z, which is -y here, unless its feet show otherwise.
    character.reframe(FRAC_PI_2, 0.0);
    let standing = character.posed(&character.mesh, character.clip(Motion::Idle), 0.0);
    let bounds: flaneur_asset::Bounds = standing.iter().map(|it| it.position).collect();
    character.height = bounds.max.z - bounds.min.z;
    if !character.height.is_normal() || !standing.iter().all(|it| it.position.is_finite()) {
        return Err("the model has no height, or a transform that cannot be inverted".into());
    }
    let steps = character.foot_contacts(character.clip(Motion::Walk));
    let is_walking = character.clip(Motion::Walk).motion.travels()
        && steps.travel.length() > character.height * 0.1;
    let quarters = if is_walking { (steps.travel.to_angle() / FRAC_PI_2).round() } else { 0.0 };
    character.reframe(-quarters * FRAC_PI_2, -steps.floor);
    Ok(())
}

fn choose_animations<'a>(
    rigged: &'a Rigged,
    import: &ImportOptions,
    warnings: &mut Vec<String>,
) -> Result<Vec<(Motion, &'a RiggedAnimation)>, String> {
    // Prefer the shortest matching name: `Run` rather than `RunningJump`.
    let containing = |word: &str| {
        let matching = rigged
            .animations
            .iter()
            .filter(|it| it.name.to_lowercase().contains(&word.to_lowercase()));
        matching.min_by_key(|it| it.name.len())
    };
    let mut chosen = Vec::new();
    for (&motion, words) in Motion::ALL.iter().zip(KEYWORDS) {
        let animation = match import.clips.iter().rfind(|it| it.0 == motion) {
            Some((_, name)) => Some(containing(name).ok_or_else(|| {
                let names: Vec<_> = rigged.animations.iter().map(|it| &it.name).collect();
                format!("no animation is named \"{name}\"; there are {names:?}")
            })?),
            None => words.iter().find_map(|word| containing(word)),
        };
        chosen.extend(animation.map(|animation| (motion, animation)));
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
    animation: &RiggedAnimation,
) -> Result<Clip, String> {
    /// If some joint differs by more than this between the first and the last pose, in radians, the
    /// animation is not a loop.
    const MAX_LOOP_GAP: f32 = 0.6;
    let (start, seconds) =
        (animation.span[0], (animation.span[1] - animation.span[0]).max(1.0 / POSE_RATE));
    if seconds > MAX_CLIP_S {
        return Err(format!(
            "animation \"{}\" lasts {seconds:.0} s, and the limit is {MAX_CLIP_S}",
            animation.name
        ));
    }
    let count = frame_count(seconds, POSE_RATE);
    let at = |frame: usize| {
        skeleton.pose(
            &rigged.transforms(Some((animation, start + seconds * frame as f32 / count as f32))),
        )
    };
    let is_open = at(0)
        .iter()
        .zip(at(count))
        .any(|(first, last)| first.rotation.angle_between(last.rotation) > MAX_LOOP_GAP);
    // An animation of sitting down is not a loop of sitting, so use only its last pose.
    let poses = if is_open && !motion.travels() {
        vec![at(count)]
    } else {
        close((0..=count).map(at).collect())
    };
    Ok(Clip::new(motion, &animation.name, seconds, poses))
}
