//! One person's state in the locomotion kernel.

use flaneur_nav::{ConnectorId, Fixed, Spot};
use glam::Vec2;
use serde::{Deserialize, Serialize};

/// A walker's number. Numbers start at 1, and are never reused.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize,
)]
pub struct WalkerId(pub u32);

/// What a walker did in the last step. The numbers are those of trajectory files.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Activity {
    /// Nobody was in the walker's way.
    FreeWalk = 0,
    /// The walker turned for someone, without slowing.
    FarAdjustment = 1,
    /// Someone close by slowed or touched the walker.
    NearAdjustment = 2,
    /// The walker turned to pass someone slower.
    Overtake = 3,
    /// The walker stood, or nearly so.
    #[default]
    Wait = 4,
}

impl Activity {
    /// All activities, in the order of their numbers.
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
    /// The walker has not set out yet, or is at a stop.
    Resting,
    Seated,
    /// The walker waits for lights, a gate or a lift, or for any way to open.
    Waiting,
    /// The walker replans at its next steering update.
    ReplanRequested,
    /// The walker is in a long passage where nobody can step aside.
    InFile,
}

/// A person in the crowd. It fits one cache line, because every walker is copied twice a step.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[repr(align(64))]
pub struct Walker {
    pub(crate) spot: Spot,
    pub(crate) height: f32,
    pub(crate) velocity: Vec2,
    pub(crate) heading: Vec2,
    /// The intended speed along the heading, before pushes and walls, in m/s.
    pub(crate) pace: f32,
    /// The point to head for. Steering updates set this and the next two fields.
    pub(crate) aim: Fixed,
    /// The speed when unhindered, in m/s.
    pub(crate) free_speed: f32,
    /// The connector that the walker may step into or out of.
    pub(crate) ticket: Ticket,
    pub(crate) id: WalkerId,
    /// The index of the walker's journey.
    pub(crate) slot: u32,
    /// How many portals of the corridor are behind the walker.
    pub(crate) passed: u16,
    /// The steps until the next steering update. Zero also means the next step, and that the
    /// journey may have changed.
    pub(crate) steering_timer: u8,
    /// Counts up while the walker is wedged between walls, and down otherwise.
    pub(crate) wedged: u8,
    /// The radius less the usual radius, in centimetres.
    pub(crate) extra_radius_cm: i8,
    pub(crate) activity: Activity,
    pub(crate) flags: u8,
}

const _: () = assert!(size_of::<Walker>() == 64);

/// A ticket is the permission to use a connector. It holds one byte of the connector's id, which is
/// enough to tell it from those nearby. Zero permits none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Ticket(pub u8);

impl Ticket {
    /// The ticket for no connector.
    pub(crate) const NONE: Self = Self(0);

    pub(crate) fn to(connector: ConnectorId) -> Self {
        Self((connector.0 % 255) as u8 + 1)
    }
}

impl Walker {
    /// The radius of an adult's body, in metres: half the distance at which two touch.
    pub const USUAL_RADIUS: f32 = flaneur_nav::USUAL_RADIUS;

    /// A pass over the crowd prefetches this many walkers ahead.
    pub(crate) const PRELOAD_DISTANCE: usize = 32;

    /// The walker's id.
    pub fn id(&self) -> WalkerId {
        self.id
    }

    /// A small number for indexing tables. It is unique among the present walkers, and reused
    /// later.
    pub fn slot(&self) -> usize {
        self.slot as usize
    }

    /// Where the walker stands.
    pub fn spot(&self) -> Spot {
        self.spot
    }

    /// The body's radius, in metres.
    pub fn radius(&self) -> f32 {
        Self::USUAL_RADIUS + f32::from(self.extra_radius_cm) / 100.0
    }

    /// The height of the ground under the walker, in metres.
    pub fn height(&self) -> f32 {
        self.height
    }

    /// The unit vector that the walker faces along.
    pub fn heading(&self) -> Vec2 {
        self.heading
    }

    /// The velocity in the last step, in m/s.
    pub fn velocity(&self) -> Vec2 {
        self.velocity
    }

    /// What the walker did in the last step.
    pub fn activity(&self) -> Activity {
        self.activity
    }

    /// Whether the walker stands or sits by choice: before setting out, or at a stop on the way.
    pub fn is_resting(&self) -> bool {
        self.is(Flag::Resting)
    }

    /// Whether the walker sits on a seat, which is then just behind its spot.
    pub fn is_seated(&self) -> bool {
        self.is(Flag::Seated)
    }

    /// The unit vector towards the aim; zero while the walker waits.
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

    /// Undoes the step from the state `old`, so that the walker stands and waits.
    pub(crate) fn step_back_to(&mut self, old: &Self) {
        (self.spot, self.height, self.passed) = (old.spot, old.height, self.passed.min(old.passed));
        (self.velocity, self.activity) = (Vec2::ZERO, Activity::Wait);
    }

    /// Makes the walker replan in the next step.
    pub(crate) fn request_replan(&mut self) {
        self.set(Flag::ReplanRequested, true);
        self.steering_timer = 0;
    }
}
