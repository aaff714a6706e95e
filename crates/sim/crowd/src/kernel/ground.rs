//! The effect of the ground on a step: slopes and stairs slow it, and connectors need a [`Ticket`].

use flaneur_nav::{Fixed, GroundType, Spot, Surface};
use glam::Vec2;

use super::STEP;
use super::model::ON_STEPS;
use crate::Walker;
use crate::walker::{Flag, Ticket};

/// The horizontal speed up steps, as a share of the free speed. For a usual walker that is 0.5 m/s,
/// in the middle of Fruin's range.
pub(crate) const UP_STEPS: f32 = 0.37;
/// The same down steps. That is 0.67 m/s, also in the middle of Fruin's range.
pub(crate) const DOWN_STEPS: f32 = 0.5;

/// Steps with a lesser grade than this have no heights in the map, so up and down are unknown.
pub(crate) const LEAST_PITCH: f32 = 0.05;

/// The share of the speed that each unit of grade takes off uphill. A rise of 10% costs 12%.
pub(crate) const UPHILL: f32 = 1.2;
/// The same downhill.
pub(crate) const DOWNHILL: f32 = 0.3;
/// The greatest share of the speed that a slope takes off.
pub(crate) const STEEPEST: f32 = 0.55;

/// A blocked step is tried again turned by this angle to each side, and then by twice that. In
/// radians.
pub(crate) const SLIDING_TURN: f32 = 0.7;

/// The speed at a spot when nobody is in the way. `grade` is that along the walker's heading.
#[inline(always)]
pub(super) fn top_speed(spot: Spot, grade: f32, free_speed: f32, surface: &Surface) -> f32 {
    match surface.ground_type(spot) {
        GroundType::Steps if grade > LEAST_PITCH => free_speed * UP_STEPS,
        GroundType::Steps if grade < -LEAST_PITCH => free_speed * DOWN_STEPS,
        GroundType::Steps => free_speed * UP_STEPS.midpoint(DOWN_STEPS),
        GroundType::Escalator => belt_speed(spot, surface),
        GroundType::Lift => free_speed,
        _ => free_speed * (1.0 - (UPHILL * grade).max(-DOWNHILL * grade).min(STEEPEST)),
    }
}

/// The factor by which the ground scales the speed that a given spacing allows.
#[inline(always)]
pub(super) fn spacing_factor(spot: Spot, surface: &Surface) -> f32 {
    if surface.ground_type(spot) == GroundType::Steps { ON_STEPS } else { 1.0 }
}

#[cold]
fn belt_speed(spot: Spot, surface: &Surface) -> f32 {
    surface.connector_at(spot).and_then(|id| surface[id].belt_speed()).unwrap_or(0.0)
}

/// Moves the walker to where `velocity` leads. A step that would cross a wall is not taken.
#[inline(never)]
pub(super) fn take_step(walker: &mut Walker, velocity: Vec2, to: Fixed, surface: &Surface) {
    match surface.advance(walker.spot, to) {
        Some(spot) if surface.ground_type(spot) == surface.ground_type(walker.spot) => {
            (walker.spot, walker.velocity) = (spot, velocity);
        }
        _ => (walker.spot, walker.velocity) = careful_step(walker, velocity, surface),
    }
    // In a lift, the car sets the walker's height.
    if surface.ground_type(walker.spot) != GroundType::Lift {
        walker.height = surface.height(walker.spot);
    }
}

/// Steps onto another ground type. If the walker may not go there or a wall is in the way, returns
/// the largest part of the step that slides past.
#[cold]
fn careful_step(walker: &Walker, velocity: Vec2, surface: &Surface) -> (Spot, Vec2) {
    /// The turns that are tried, in multiples of [`SLIDING_TURN`].
    const TURNS: [f32; 5] = [0.0, 1.0, -1.0, 2.0, -2.0];
    let attempt = |turn: f32| {
        let turn = Vec2::from_angle(turn * SLIDING_TURN);
        let velocity = turn.rotate(velocity) * turn.x;
        let spot = surface.advance(walker.spot, walker.spot.at.moved(velocity * STEP))?;
        may_step(walker, spot, surface).then_some((spot, velocity))
    };
    TURNS.into_iter().find_map(attempt).unwrap_or((walker.spot, Vec2::ZERO))
}

fn may_step(walker: &Walker, to: Spot, surface: &Surface) -> bool {
    let has_ticket = |spot| surface.connector_at(spot).map(Ticket::to) == Some(walker.ticket);
    match (surface.ground_type(walker.spot), surface.ground_type(to)) {
        (here, there) if here == there => true,
        (GroundType::Lift, _) => has_ticket(walker.spot),
        (_, GroundType::Escalator | GroundType::Lift | GroundType::Gate) => has_ticket(to),
        (_, GroundType::Steps) => !walker.is(Flag::StepFree),
        _ => true,
    }
}
