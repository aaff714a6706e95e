//! One person, as the locomotion kernel knows them.

use flaneur_nav::{Fixed, Spot};
use glam::Vec2;

/// A walker's number: 1 for the first who was added, and never used again.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct WalkerId(pub u32);

/// A person on their way. It is one cache line, because all of them are copied twice a step.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(64))]
pub struct Walker {
    pub(crate) spot: Spot,
    pub(crate) height: f32,
    pub(crate) velocity: Vec2,
    pub(crate) heading: Vec2,
    /// The speed that they try for along their heading, before pushes and walls.
    pub(crate) pace: f32,
    /// The two inputs that decisions set: the point to make for, and the speed when unhindered.
    pub(crate) aim: Fixed,
    pub(crate) free_speed: f32,
    pub(crate) id: WalkerId,
    /// Where their journey is kept.
    pub(crate) slot: u32,
    /// How many portals of their corridor are behind them.
    pub(crate) passed: u32,
    /// Steps until they next look at their route.
    pub(crate) next_look: u8,
    /// Counts up while walls alone hold them back, and down otherwise.
    pub(crate) wedged: u8,
    pub(crate) arrived: bool,
}

impl Walker {
    /// Who they are.
    pub fn id(&self) -> WalkerId {
        self.id
    }

    /// Where they stand.
    pub fn spot(&self) -> Spot {
        self.spot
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

    /// The unit vector that their route gives; zero while they wait.
    #[inline]
    pub(crate) fn course(&self) -> Vec2 {
        let offset = self.spot.at.to(self.aim);
        offset / offset.length().max(1e-6)
    }
}
