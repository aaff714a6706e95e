//! One person, as the locomotion kernel knows them.

use flaneur_nav::{ConnectorId, Fixed, Spot};
use glam::Vec2;
use serde::{Deserialize, Serialize};

/// A walker's number: 1 for the first who was added, and never used again.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize,
)]
pub struct WalkerId(pub u32);

/// What a walker did in the last step. The numbers are those of trajectory files.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Activity {
    /// Nobody was in their way.
    FreeWalk = 0,
    /// They turned for someone, without slowing.
    FarAdjustment = 1,
    /// Someone close by slowed or touched them.
    NearAdjustment = 2,
    /// They turned to pass someone slower.
    Overtake = 3,
    /// They stood, or all but stood.
    #[default]
    Wait = 4,
}

impl Activity {
    /// All of them, in the order of their numbers.
    pub const ALL: &[Self] =
        &[Self::FreeWalk, Self::FarAdjustment, Self::NearAdjustment, Self::Overtake, Self::Wait];

    /// Its name in tables.
    pub fn name(self) -> &'static str {
        match self {
            Self::FreeWalk => "free_walk",
            Self::FarAdjustment => "far_adjustment",
            Self::NearAdjustment => "near_adjustment",
            Self::Overtake => "overtake",
            Self::Wait => "wait",
        }
    }
}

/// One yes-or-no fact about a walker.
#[derive(Clone, Copy)]
pub(crate) enum Flag {
    Arrived,
    StepFree,
    InParty,
    /// They have not set out yet, or are at a stop.
    Resting,
    Seated,
    /// They wait for lights, a gate or a lift, or for any way to open.
    Waiting,
    /// They plan anew at their next look.
    ReplanRequested,
    /// They are in a long passage where nobody can step aside.
    InFile,
}

/// A person on their way. It is one cache line, because all of them are copied twice a step.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[repr(align(64))]
pub struct Walker {
    pub(crate) spot: Spot,
    pub(crate) height: f32,
    pub(crate) velocity: Vec2,
    pub(crate) heading: Vec2,
    /// The speed that they try for along their heading, before pushes and walls.
    pub(crate) pace: f32,
    /// The inputs that decisions set: the point to make for, the speed when unhindered, and the
    /// conveyance that they may step into or out of.
    pub(crate) aim: Fixed,
    pub(crate) free_speed: f32,
    pub(crate) ticket: Ticket,
    pub(crate) id: WalkerId,
    /// Where their journey is kept.
    pub(crate) slot: u32,
    /// How many portals of their corridor are behind them.
    pub(crate) passed: u16,
    /// Steps until they next look at their route. Zero also means the next step, and that their journey
    /// may have changed.
    pub(crate) steering_timer: u8,
    /// Counts up while they are wedged between walls, and down otherwise.
    pub(crate) wedged: u8,
    /// The centimetres by which their radius exceeds the usual one.
    pub(crate) girth_cm: i8,
    pub(crate) activity: Activity,
    pub(crate) flags: u8,
}

const _: () = assert!(size_of::<Walker>() == 64);

/// Names a conveyance in one byte, which tells it from those near it; zero names none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Ticket(pub u8);

impl Ticket {
    pub(crate) const NONE: Self = Self(0);

    pub(crate) fn to(conveyance: ConnectorId) -> Self {
        Self((conveyance.0 % 255) as u8 + 1)
    }
}

impl Walker {
    /// The radius of an adult's body, in metres: half the distance at which two touch.
    pub const USUAL_RADIUS: f32 = flaneur_nav::USUAL_RADIUS;

    /// Who they are.
    pub fn id(&self) -> WalkerId {
        self.id
    }

    /// A small number that nobody else has while they are here, to index a table by.
    pub fn slot(&self) -> usize {
        self.slot as usize
    }

    /// Where they stand.
    pub fn spot(&self) -> Spot {
        self.spot
    }

    /// The radius of their body, in metres.
    pub fn radius(&self) -> f32 {
        Self::USUAL_RADIUS + f32::from(self.girth_cm) / 100.0
    }

    /// The height of the ground under them, in metres.
    pub fn height(&self) -> f32 {
        self.height
    }

    /// The unit vector that they face along.
    pub fn heading(&self) -> Vec2 {
        self.heading
    }

    /// How they moved in the last step, in metres a second.
    pub fn velocity(&self) -> Vec2 {
        self.velocity
    }

    /// What they did in the last step.
    pub fn activity(&self) -> Activity {
        self.activity
    }

    /// Whether they stand or sit by choice: before setting out, or at a stop on the way.
    pub fn is_resting(&self) -> bool {
        self.is(Flag::Resting)
    }

    /// Whether they sit on a seat, which is just behind them.
    pub fn is_seated(&self) -> bool {
        self.is(Flag::Seated)
    }

    /// The unit vector that their route gives; zero while they wait.
    #[inline]
    pub(crate) fn course(&self) -> Vec2 {
        let offset = self.spot.at.to(self.aim);
        if self.free_speed > 0.0 { offset / offset.length().max(1e-6) } else { Vec2::ZERO }
    }

    #[inline]
    pub(crate) fn is(&self, flag: Flag) -> bool {
        self.flags >> flag as u8 & 1 == 1
    }

    #[inline]
    pub(crate) fn set(&mut self, flag: Flag, holds: bool) {
        self.flags = self.flags & !(1 << flag as u8) | u8::from(holds) << flag as u8;
    }

    /// Undoes the step that they took from the state `old`, so that they stand and wait.
    pub(crate) fn step_back_to(&mut self, old: &Self) {
        (self.spot, self.height, self.passed) = (old.spot, old.height, self.passed.min(old.passed));
        (self.velocity, self.activity) = (Vec2::ZERO, Activity::Wait);
    }

    /// Has them plan anew in the next step.
    pub(crate) fn request_replan(&mut self) {
        self.set(Flag::ReplanRequested, true);
        self.steering_timer = 0;
    }
}
