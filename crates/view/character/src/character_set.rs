//! Chooses the character, outfit and animation state with which each person is drawn.

use std::sync::Arc;

use crate::rig::{blend, smoothstep};
use crate::{Character, Kind, Motion, Pose};

/// The speed at which a walk reaches its full stride, in m/s. Below it, the stride is proportional
/// to the square root of the speed, as in real people.
const FULL_STRIDE_SPEED: f32 = 1.25;
/// The range of speeds over which a walk blends into a run, in m/s.
const RUN_SPEEDS: [f32; 2] = [2.1, 2.6];
/// The greatest relative difference between a person's height and their character's.
const HEIGHT_SPREAD: f32 = 0.045;
/// The stride assumed for a clip whose feet do not move, in metres.
const MIN_STRIDE_M: f32 = 0.05;

/// The state that drives a person's animation: speed, posture and distance covered.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Gait {
    /// The speed, in m/s.
    pub speed: f32,
    /// The posture, from 0 (standing) to 1 (seated).
    pub seated: f32,
    /// The distances walked and run, in metres. The walked distance is divided by the stride
    /// fraction, so that short steps advance the clip faster.
    distances: [f32; 2],
}

impl Gait {
    /// Advances the walk and run cycles by a distance covered at the current speed.
    pub fn advance(&mut self, metres: f32) {
        let running = self.running();
        self.distances[0] += metres * (1.0 - running) / self.stride_fraction().max(0.1);
        self.distances[1] += metres * running;
    }

    /// Interpolates between this state (at 0) and `next` (at 1).
    #[must_use]
    pub fn lerp(&self, next: &Self, fraction: f32) -> Self {
        let mix = |from: f32, to: f32| from + (to - from) * fraction;
        Self {
            speed: mix(self.speed, next.speed),
            seated: mix(self.seated, next.seated),
            distances: [0, 1].map(|it| mix(self.distances[it], next.distances[it])),
        }
    }

    fn stride_fraction(&self) -> f32 {
        (self.speed / FULL_STRIDE_SPEED).clamp(0.0, 1.0).sqrt()
    }

    fn running(&self) -> f32 {
        smoothstep(RUN_SPEEDS[0], RUN_SPEEDS[1], self.speed)
    }
}

/// The character, outfit and animation state of one person at one moment.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CharacterInstance {
    /// An index into [`CharacterSet::characters`].
    pub character: usize,
    /// The person's height divided by the character's.
    pub scale: f32,
    /// The seed of the person's colours: see [`Dye::swatch_of`](crate::Dye::swatch_of).
    pub outfit: u32,
    /// The two motions that are blended, each with its phase from 0 to 1.
    pub motions: [(Motion, f32); 2],
    /// The blend weight of the second motion, from 0 to 1.
    pub weight: f32,
}

/// The characters that a crowd is drawn with. Clones share the characters.
#[derive(Clone, Debug, Default)]
pub struct CharacterSet {
    characters: Vec<Arc<Character>>,
    /// For each [`Kind`], the indices of the characters that can represent it.
    candidates: Vec<Vec<usize>>,
    /// For each character and motion: cycles per metre for a walk or a run, and otherwise cycles
    /// per second.
    rates: Vec<[f32; 4]>,
}

impl CharacterSet {
    /// The most characters in a set. Any more are ignored.
    pub const MAX_CHARACTERS: usize = 64;

    /// Creates a set. A kind of person that has no character of its own is drawn with the adults
    /// or, if there are none, with any character.
    pub fn new(characters: impl IntoIterator<Item = Arc<Character>>) -> Self {
        let characters: Vec<_> = characters.into_iter().take(Self::MAX_CHARACTERS).collect();
        let of = |kind: Option<Kind>| -> Vec<usize> {
            let fits = |it: &usize| kind.is_none_or(|kind| characters[*it].kind == kind);
            (0..characters.len()).filter(fits).collect()
        };
        let candidates = |&(_, kind): &(&str, Kind)| {
            let choices = [Some(kind), Some(Kind::Adult), None].into_iter().map(of);
            choices.into_iter().find(|it| !it.is_empty()).unwrap_or_default()
        };
        let rates = |character: &Arc<Character>| {
            std::array::from_fn(|number| {
                let (motion, clip) = (Motion::ALL[number], character.clip(Motion::ALL[number]));
                1.0 / if motion.travels() { clip.stride.max(MIN_STRIDE_M) } else { clip.seconds }
            })
        };
        Self {
            candidates: Kind::NAMED.iter().map(candidates).collect(),
            rates: characters.iter().map(rates).collect(),
            characters,
        }
    }

    /// The characters in the set.
    pub fn characters(&self) -> &[Arc<Character>] {
        &self.characters
    }

    /// Returns how the person with an id is drawn at `time`, in seconds. Returns `None` if the set
    /// is empty.
    pub fn instance(
        &self,
        id: u64,
        kind: Kind,
        gait: &Gait,
        time: f64,
    ) -> Option<CharacterInstance> {
        let hash = splitmix64(id);
        let random = |shift: u32| f32::from((hash >> shift) as u8) / 256.0;
        let candidates = self.candidates.get(kind as usize)?;
        let character = *candidates.get((random(32) * candidates.len() as f32) as usize)?;
        let scale = 1.0 + (random(40) * 2.0 - 1.0) * HEIGHT_SPREAD;
        let [idle, walk, run, sit] = self.rates[character];

        // Give each person a random phase offset, so that a crowd does not march in step.
        let step =
            ((gait.distances[0] * walk + gait.distances[1] * run) / scale + random(48)).fract();
        let rest = |rate: f32| (phase(time, rate) + random(56)).fract();
        let (motions, weight) = if gait.seated > 0.0 {
            (
                [(Motion::Idle, rest(idle)), (Motion::Sit, rest(sit))],
                smoothstep(0.0, 1.0, gait.seated),
            )
        } else if gait.running() > 0.0 {
            ([(Motion::Walk, step), (Motion::Run, step)], gait.running())
        } else {
            ([(Motion::Idle, rest(idle)), (Motion::Walk, step)], gait.stride_fraction())
        };
        Some(CharacterInstance { character, scale, outfit: hash as u32, motions, weight })
    }

    /// WGSL that defines `Gait`, `advanced`, `mix_gaits` and `instance_of(id, kind, gait)`. The shader
    /// that includes it must bind a [`table`](Self::table) as `character_table`.
    pub fn shader() -> String {
        let [idle, walk, run, sit] =
            [Motion::Idle, Motion::Walk, Motion::Run, Motion::Sit].map(|it| it as u32);
        format!(
            "const IDLE = {idle}u;\nconst WALK = {walk}u;\nconst RUN = {run}u;\nconst SIT = {sit}u;\n\
             const KINDS = {}u;\nconst MAX_CHARACTERS = {}u;\n\
             const FULL_STRIDE_SPEED = {FULL_STRIDE_SPEED:?};\nconst HEIGHT_SPREAD = {HEIGHT_SPREAD:?};\n\
             const RUN_SPEEDS = vec2f{:?};\n{}",
            Kind::NAMED.len(),
            Self::MAX_CHARACTERS,
            <(f32, f32)>::from(RUN_SPEEDS),
            include_str!("character_set.wgsl")
        )
    }

    /// The data about this set that the [`shader`](Self::shader) needs at `time`, in seconds.
    pub fn table(&self, time: f64) -> Vec<f32> {
        let mut table = Vec::new();
        for candidates in &self.candidates {
            table.push(candidates.len() as f32);
            table.extend(
                (0..Self::MAX_CHARACTERS).map(|it| candidates.get(it).map_or(0.0, |&it| it as f32)),
            );
        }
        for &[idle, walk, run, sit] in &self.rates {
            table.extend([phase(time, idle), walk, run, phase(time, sit)]);
        }
        table
    }
}

impl Character {
    /// Returns the blended pose of an instance of this character.
    pub fn pose(&self, instance: &CharacterInstance) -> Pose {
        let [from, to] = instance.motions.map(|(motion, phase)| self.clip(motion).pose(phase));
        blend(&from, &to, instance.weight)
    }
}

/// Returns the phase, from 0 to 1, of a loop with `rate` cycles per second.
fn phase(time: f64, rate: f32) -> f32 {
    (time * f64::from(rate)).fract().abs() as f32
}

/// Hashes an id with SplitMix64.
fn splitmix64(id: u64) -> u64 {
    let mut bits = id.wrapping_add(0x9e37_79b9_7f4a_7c15);
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ (bits >> 31)
}
