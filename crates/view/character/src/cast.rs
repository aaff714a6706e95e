//! Which character plays a person, and in which pose.

use std::sync::Arc;

use crate::rig::{blend, ease};
use crate::{Character, Kind, Motion, Pose};

/// From this speed on a walk has its whole stride. Below it the stride shrinks with the square
/// root of the speed, as people's do.
const FULL_STRIDE_SPEED: f32 = 1.25;
/// Between these speeds a walk turns into a run.
const RUN_SPEEDS: [f32; 2] = [2.1, 2.6];
/// People differ from their character's height by up to this share.
const HEIGHT_SPREAD: f32 = 0.045;
/// A clip whose feet do not move is played as if it had this stride.
const LEAST_STRIDE_M: f32 = 0.05;

/// How somebody moves, and how far they have come.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Gait {
    /// Metres a second.
    pub speed: f32,
    /// 0 standing to 1 seated.
    pub seated: f32,
    /// Metres walked, each counted for more when the steps are short, and metres run.
    covered: [f32; 2],
}

impl Gait {
    /// Takes the steps that cover a distance at the present speed.
    pub fn advance(&mut self, metres: f32) {
        let running = self.running();
        self.covered[0] += metres * (1.0 - running) / self.reach().max(0.1);
        self.covered[1] += metres * running;
    }

    /// A moment between this and the next.
    #[must_use]
    pub fn lerp(&self, next: &Self, share: f32) -> Self {
        let mix = |from: f32, to: f32| from + (to - from) * share;
        Self {
            speed: mix(self.speed, next.speed),
            seated: mix(self.seated, next.seated),
            covered: [0, 1].map(|it| mix(self.covered[it], next.covered[it])),
        }
    }

    fn reach(&self) -> f32 {
        (self.speed / FULL_STRIDE_SPEED).clamp(0.0, 1.0).sqrt()
    }

    fn running(&self) -> f32 {
        ease(RUN_SPEEDS[0], RUN_SPEEDS[1], self.speed)
    }
}

/// How one person is shown at one moment.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Role {
    /// A place in the cast.
    pub character: usize,
    /// Their height against the character's.
    pub scale: f32,
    /// Chooses their colours; see [`Dye::swatch_of`](crate::Dye::swatch_of).
    pub outfit: u32,
    /// The two motions that are blended, each with its phase from 0 to 1.
    pub motions: [(Motion, f32); 2],
    /// The share of the second.
    pub share: f32,
}

/// The characters that a crowd is drawn from. Clones share them.
#[derive(Clone, Debug, Default)]
pub struct Cast {
    characters: Vec<Arc<Character>>,
    /// For each kind, those who can play it.
    players: Vec<Vec<usize>>,
    /// For each character and motion, its cycles a metre if it travels, or else a second.
    rates: Vec<[f32; 4]>,
}

impl Cast {
    /// The most characters in a cast; more are left out.
    pub const MOST: usize = 64;

    /// A kind of person that none of the characters is made for is played by the adults, or by all.
    pub fn new(characters: impl IntoIterator<Item = Arc<Character>>) -> Self {
        let characters: Vec<_> = characters.into_iter().take(Self::MOST).collect();
        let of = |kind: Option<Kind>| -> Vec<usize> {
            let fits = |it: &usize| kind.is_none_or(|kind| characters[*it].kind == kind);
            (0..characters.len()).filter(fits).collect()
        };
        let players = |&(_, kind): &(&str, Kind)| {
            let choices = [Some(kind), Some(Kind::Adult), None].into_iter().map(of);
            choices.into_iter().find(|it| !it.is_empty()).unwrap_or_default()
        };
        let rates = |character: &Arc<Character>| {
            std::array::from_fn(|number| {
                let (motion, clip) = (Motion::ALL[number], character.clip(Motion::ALL[number]));
                1.0 / if motion.travels() { clip.stride.max(LEAST_STRIDE_M) } else { clip.seconds }
            })
        };
        Self {
            players: Kind::NAMED.iter().map(players).collect(),
            rates: characters.iter().map(rates).collect(),
            characters,
        }
    }

    /// All of them.
    pub fn characters(&self) -> &[Arc<Character>] {
        &self.characters
    }

    /// How the person with an id looks at a time in seconds. `None` if the cast is empty.
    pub fn role(&self, id: u64, kind: Kind, gait: &Gait, time: f64) -> Option<Role> {
        let dice = scramble(id);
        let roll = |shift: u32| f32::from((dice >> shift) as u8) / 256.0;
        let players = self.players.get(kind as usize)?;
        let character = *players.get((roll(32) * players.len() as f32) as usize)?;
        let scale = 1.0 + (roll(40) * 2.0 - 1.0) * HEIGHT_SPREAD;
        let [idle, walk, run, sit] = self.rates[character];

        // Each starts at a moment of their own, so that a crowd does not march.
        let step = ((gait.covered[0] * walk + gait.covered[1] * run) / scale + roll(48)).fract();
        let rest = |rate: f32| (phase(time, rate) + roll(56)).fract();
        let (motions, share) = if gait.seated > 0.0 {
            ([(Motion::Idle, rest(idle)), (Motion::Sit, rest(sit))], ease(0.0, 1.0, gait.seated))
        } else if gait.running() > 0.0 {
            ([(Motion::Walk, step), (Motion::Run, step)], gait.running())
        } else {
            ([(Motion::Idle, rest(idle)), (Motion::Walk, step)], gait.reach())
        };
        Some(Role { character, scale, outfit: dice as u32, motions, share })
    }

    /// WGSL with `Gait`, its `advanced` and `mix_gaits`, and `role_of(id, kind, gait)`. Whoever uses it
    /// binds a [`table`](Self::table) as `cast_table`.
    pub fn shader() -> String {
        let [idle, walk, run, sit] =
            [Motion::Idle, Motion::Walk, Motion::Run, Motion::Sit].map(|it| it as u32);
        format!(
            "const IDLE = {idle}u;\nconst WALK = {walk}u;\nconst RUN = {run}u;\nconst SIT = {sit}u;\n\
             const KINDS = {}u;\nconst MOST_CHARACTERS = {}u;\n\
             const FULL_STRIDE_SPEED = {FULL_STRIDE_SPEED:?};\nconst HEIGHT_SPREAD = {HEIGHT_SPREAD:?};\n\
             const RUN_SPEEDS = vec2f{:?};\n{}",
            Kind::NAMED.len(),
            Self::MOST,
            <(f32, f32)>::from(RUN_SPEEDS),
            include_str!("cast.wgsl")
        )
    }

    /// What the [`shader`](Self::shader) needs to know of this cast at a time in seconds.
    pub fn table(&self, time: f64) -> Vec<f32> {
        let mut table = Vec::new();
        for players in &self.players {
            table.push(players.len() as f32);
            table.extend((0..Self::MOST).map(|it| players.get(it).map_or(0.0, |&it| it as f32)));
        }
        for &[idle, walk, run, sit] in &self.rates {
            table.extend([phase(time, idle), walk, run, phase(time, sit)]);
        }
        table
    }
}

impl Character {
    /// The pose of a role.
    pub fn pose(&self, role: &Role) -> Pose {
        let [from, to] = role.motions.map(|(motion, phase)| self.clip(motion).pose(phase));
        blend(&from, &to, role.share)
    }
}

/// How far a loop of so many cycles a second has got.
fn phase(time: f64, rate: f32) -> f32 {
    (time * f64::from(rate)).fract().abs() as f32
}

/// The finaliser of SplitMix64.
fn scramble(id: u64) -> u64 {
    let mut bits = id.wrapping_add(0x9e37_79b9_7f4a_7c15);
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ (bits >> 31)
}
