//! Ground types, and what a metre of each costs a person.

use std::num::NonZeroU16;

use serde::{Deserialize, Serialize};

use crate::{Clearance, USUAL_RADIUS};

/// What is underfoot, as far as it matters to the choice of a route.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum GroundType {
    /// Sidewalks, footways, squares and floors.
    Pavement,
    /// A pedestrian crossing.
    Crossing,
    /// A flight of steps.
    Steps,
    /// Parks, verges and other planted ground.
    Grass,
    /// Yards and forecourts: land that the map says nothing about.
    Yard,
    /// Open ground that is too steep for a wheelchair.
    Bank,
    /// Among traffic.
    Roadway,
    /// A moving staircase or walkway.
    Escalator,
    /// The car of a lift.
    Lift,
    /// A turnstile or ticket gate.
    Gate,
}

impl GroundType {
    /// The number of ground types.
    const COUNT: usize = Self::Gate as usize + 1;

    /// Whether vehicles drive there.
    #[inline]
    pub fn is_road(self) -> bool {
        matches!(self, Self::Roadway | Self::Crossing)
    }

    /// Whether a wheelchair can use it.
    #[inline]
    pub fn is_step_free(self) -> bool {
        !matches!(self, Self::Steps | Self::Escalator | Self::Bank)
    }

    /// Whether a connector can have it. This is quicker to ask than for the connector itself.
    #[inline]
    pub(crate) fn may_be_connector(self) -> bool {
        matches!(self, Self::Steps | Self::Escalator | Self::Lift | Self::Gate)
    }

    /// Whether it was laid for people to walk on.
    pub(crate) fn is_paved(self) -> bool {
        !matches!(self, Self::Grass | Self::Yard | Self::Bank | Self::Roadway)
    }

    /// Whether people keep back from the line between the two, as they do from a kerb.
    pub(crate) fn contrasts_with(self, other: GroundType) -> bool {
        self != other && !(self.is_paved() && other.is_paved())
    }
}

/// How a person weighs danger against distance.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Temperament {
    /// From 0 to 1: how long a detour the person makes to stay out of traffic.
    pub caution: f32,
    /// From 0 to 1: how readily the person cuts across a road or a lawn.
    pub laziness: f32,
    /// Whether the person crosses squares and parks down the middle of the open space, and goes
    /// once round a statue or fountain on the way, instead of taking the shortest way.
    pub strolls: bool,
    /// Whether the person avoids steps, escalators, and gates or lifts too narrow for a wheelchair.
    pub step_free: bool,
    /// The radius of the body, in metres. Routes avoid the gaps that it does not fit through.
    pub radius: f32,
    /// With a seed, the person prefers lively streets and few turns, and the seed decides among
    /// routes that are nearly as good. With none, the person takes the cheapest route.
    pub taste: Option<NonZeroU16>,
}

impl Temperament {
    /// Goes a long way round for a crossing.
    pub const CAUTIOUS: Self = Self::new(0.9, 0.2);
    /// Uses a crossing that is near.
    pub const ORDINARY: Self = Self::new(0.6, 0.4);
    /// Crosses the road wherever that is shortest, or nearly so.
    pub const LAZY: Self = Self::new(0.3, 0.8);

    /// The temperament of an adult who does not stroll. Both values are clamped to between 0 and 1.
    pub const fn new(caution: f32, laziness: f32) -> Self {
        Self {
            caution: caution.clamp(0.0, 1.0),
            laziness: laziness.clamp(0.0, 1.0),
            strolls: false,
            step_free: false,
            radius: USUAL_RADIUS,
            taste: None,
        }
    }

    /// The same person, strolling or not.
    pub const fn strolling(mut self, strolls: bool) -> Self {
        self.strolls = strolls;
        self
    }

    /// The same person, in a wheelchair or not.
    pub const fn without_steps(mut self, step_free: bool) -> Self {
        self.step_free = step_free;
        self
    }

    /// The same person, with a body of another radius in metres.
    pub const fn with_radius(mut self, radius: f32) -> Self {
        self.radius = radius;
        self
    }

    /// The same person, with a [`taste`](Self::taste) in routes. A seed of zero gives none.
    pub const fn with_taste(mut self, seed: u16) -> Self {
        self.taste = NonZeroU16::new(seed);
        self
    }

    /// The same attitude, with the radius and the `step_free` of `other`.
    pub const fn with_body_of(self, other: Self) -> Self {
        self.without_steps(other.step_free).with_radius(other.radius)
    }

    /// The narrowest gap that the person's routes lead through.
    #[inline]
    pub fn clearance(self) -> Clearance {
        Clearance::for_body(self.radius)
    }

    pub(crate) fn costs(self) -> Costs {
        /// The most cautious walk this many metres of sidewalk to spare one of roadway.
        const MAX_ROADWAY_COST: f32 = 40.0;
        let diligence = 1.0 - self.laziness;
        let roadway = MAX_ROADWAY_COST.powf((self.caution + diligence) / 2.0);
        let mut costs = [1.0; GroundType::COUNT];
        costs[GroundType::Crossing as usize] = roadway.min(1.2);
        costs[GroundType::Steps as usize] = 1.5 + self.laziness;
        costs[GroundType::Escalator as usize] = 1.2;
        costs[GroundType::Grass as usize] = if self.strolls { 1.0 } else { 1.0 + 3.0 * diligence };
        costs[GroundType::Yard as usize] = 4.0 + 4.0 * diligence;
        costs[GroundType::Bank as usize] = 6.0 + 6.0 * diligence;
        costs[GroundType::Roadway as usize] = roadway;
        Costs(costs)
    }
}

impl Default for Temperament {
    fn default() -> Self {
        Self::ORDINARY
    }
}

/// The cost of a metre of each ground type, in metres of pavement; never less than one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Costs([f32; GroundType::COUNT]);

impl Costs {
    #[inline]
    pub(crate) fn of(&self, ground_type: GroundType) -> f32 {
        self.0[ground_type as usize]
    }

    /// Whether no ground type costs more here than in `other`.
    pub(crate) fn bounds(&self, other: &Costs) -> bool {
        self.0.iter().zip(other.0).all(|(own, theirs)| *own <= theirs)
    }
}
