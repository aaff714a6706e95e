//! Steering with no route, by the two strategies of Tecchia and Chrysanthou.
//!
//! A wanderer walks straight on, and turns by small angles where the way is blocked. Locomotion is
//! the same as for everyone else, so wanderers and people with routes avoid each other.

use flaneur_nav::{Clearance, Control, GroundType, Spot};
use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::SteeringUpdate;
use crate::walker::Flag;
use crate::{Activity, STEP};

/// The angle of one turn: 12°, in radians.
const TURN: f32 = std::f32::consts::TAU / TURNS_IN_A_CIRCLE as f32;
const TURNS_IN_A_CIRCLE: u8 = 30;
/// How many steps ahead [`WanderStrategy::LookAhead`] tests.
const STEPS_AHEAD: f32 = 10.0;
/// Every test reaches this much farther, in metres, since a body has a width and needs time to turn.
const MARGIN: f32 = 0.5;
/// A wanderer whose way is clear for this many more steps skips their tests.
const SKIPPED_STEPS: u8 = 6;
/// The aim lies this many metres ahead, so that a push sideways hardly changes the direction.
const AIM_DISTANCE: f32 = 50.0;

/// How a wanderer finds that their way is blocked.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum WanderStrategy {
    /// They test their next position, and turn by 12° until that is free.
    NextStep,
    /// They also test the position ten steps ahead, and turn 12° a step while that is blocked.
    #[default]
    LookAhead,
}

impl SteeringUpdate<'_> {
    pub(super) fn wander(&mut self, strategy: WanderStrategy) {
        let (walker, speed) = (&*self.walker, self.journey.speed);
        let facing = walker.course().try_normalize().or(walker.heading.try_normalize());
        let mut direction =
            facing.unwrap_or(Vec2::from_angle(self.journey.lane * std::f32::consts::TAU));
        let (surface, needs) =
            (self.context.navigation.surface(), Clearance::for_body(walker.radius()));
        let is_clear = |direction: Vec2, steps: f32| {
            let to = walker.spot.at.moved(direction * (steps * speed * STEP + MARGIN));
            surface.is_way_clear(walker.spot, to, needs, |spot| self.may_wander_onto(spot))
        };
        let steps_ahead = if strategy == WanderStrategy::LookAhead { STEPS_AHEAD } else { 1.0 };
        let is_held_up = walker.activity == Activity::Wait && walker.free_speed > 0.0;

        let mut timer = SKIPPED_STEPS;
        if let Some(back) = self.way_off_roadway(direction) {
            (direction, timer) = (back, 1);
        } else if is_held_up || !is_clear(direction, steps_ahead + f32::from(SKIPPED_STEPS)) {
            // Each keeps to one way of turning, and so gets out of any corner.
            let turn = Vec2::from_angle(if walker.id.0.is_multiple_of(2) { TURN } else { -TURN });
            if is_held_up || !is_clear(direction, steps_ahead) {
                direction = turn.rotate(direction);
            }
            let turned = std::iter::successors(Some(direction), |&it| Some(turn.rotate(it)));
            let Some(free) = turned.take(TURNS_IN_A_CIRCLE.into()).find(|&it| is_clear(it, 1.0))
            else {
                self.walker.set(Flag::Waiting, true);
                return self.stand(SKIPPED_STEPS.into());
            };
            (direction, timer) = (free, 1);
        }
        let walker = &mut *self.walker;
        (walker.aim, walker.free_speed) = (walker.spot.at.moved(direction * AIM_DISTANCE), speed);
        walker.steering_timer = timer;
    }

    /// For a wanderer who has been pushed onto the roadway, the direction nearest to their own that
    /// leads off it again within a few steps.
    fn way_off_roadway(&self, direction: Vec2) -> Option<Vec2> {
        /// In metres.
        const REACH: f32 = 1.5;
        let (surface, here) = (self.context.navigation.surface(), self.walker.spot);
        if surface.ground_type(here) != GroundType::Roadway {
            return None;
        }
        let angles =
            (0..=TURNS_IN_A_CIRCLE / 2).flat_map(|n| [TURN, -TURN].map(|it| it * f32::from(n)));
        angles.map(|angle| Vec2::from_angle(angle).rotate(direction)).find(|&way| {
            let end = surface.advance(here, here.at.moved(way * REACH));
            end.is_some_and(|it| !surface.ground_type(it).is_road() && self.may_wander_onto(it))
        })
    }

    /// A wanderer keeps off the roadway, closed ground and crossings at red, unless they are there
    /// already. Of the connectors, they take only stairs.
    fn may_wander_onto(&self, spot: Spot) -> bool {
        let (navigation, here) = (self.context.navigation, self.walker.spot);
        let surface = navigation.surface();
        let ground_type = surface.ground_type(spot);
        let is_walkable = match ground_type {
            _ if ground_type == surface.ground_type(here) => true,
            GroundType::Steps | GroundType::Bank => !self.walker.is(Flag::StepFree),
            GroundType::Roadway | GroundType::Escalator | GroundType::Lift | GroundType::Gate => {
                false
            }
            GroundType::Crossing => match surface.control_at(spot) {
                Some(Control::Lights(crossing)) => {
                    self.context.red.get(crossing.index()) != Some(&true)
                }
                _ => true,
            },
            _ => true,
        };
        is_walkable
            && (!navigation.is_closed(spot) || navigation.is_closed(here))
            && !navigation.is_off_limits(spot, here, self.walker.is(Flag::StepFree))
    }
}
