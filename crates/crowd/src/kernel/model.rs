//! The constants of the walking model, and the parts of a step that concern one walker alone.
//!
//! Units are metres and seconds. The values were fitted together to laboratory crowds;
//! `docs/walking.md` has the formulas and says what each term is for.

use flaneur_nav::{Footing, Surface, WALL_CLEARANCE, Wall};
use glam::Vec2;

use super::STEP;
use crate::Walker;

/// People farther apart than this, or this far apart in height, do not notice each other.
pub(crate) const SENSING_RANGE: f32 = 2.0;
pub(crate) const STOREY: f32 = 1.5;

/// Spread: the turn away from someone close by, which fills the width of a passage.
pub(super) const SPREAD: f32 = 2.1;
pub(super) const SPREAD_RANGE: f32 = 0.95;

/// Dodge: the turn away from someone oncoming who would pass closer than `DODGE_MISS` within
/// `FORESIGHT` seconds. It is at full strength once they are `DODGE_SIDE` to one side.
pub(super) const DODGE: f32 = 3.0;
pub(super) const DODGE_MISS: f32 = 0.45;
pub(super) const DODGE_SIDE: f32 = 0.2;
pub(super) const FORESIGHT: f32 = 2.0;
/// Added to a squared relative speed, so that walking in step divides by no zero.
pub(super) const IN_STEP: f32 = 0.01;

/// Side: the customary turn from anyone oncoming, which breaks the tie and forms lanes.
pub(super) const SIDE: f32 = 0.25;

/// The tangent of the widest angle that avoiding people takes anyone off their course.
const WIDEST_SWERVE: f32 = 1.1;
/// The share of the wanted turn that is made in one step.
const AGILITY: f32 = 0.2;
/// Within this distance beyond the clearance, one no longer heads straight at a wall.
const WALL_APPROACH: f32 = 0.2;

/// Pace: the distance kept when standing, and the time gap kept beyond it.
pub(super) const STANDING_GAP: f32 = 0.42;
pub(super) const TIME_GAP: f32 = 0.52;
/// Oncoming people slow one to this speed, but never stop one.
pub(super) const SHUFFLE: f32 = 0.35;
/// Someone more than `SHOULDERS` aside, or more aside than ahead, hinders this much less a metre.
pub(super) const SHOULDERS: f32 = 0.33;
pub(super) const ASIDE_RELIEF: f32 = 5.0;
pub(super) const ABREAST_RELIEF: f32 = 10.0;
/// Whoever wants to move keeps creeping at this speed.
const CREEP: f32 = 0.05;
/// The speed at a right angle to one's course, and what the cosine of a lesser angle adds to it.
const TURNING_SPEED: f32 = 0.4;
const TURNING_RELIEF: f32 = 4.0;
const ACCELERATION: f32 = 1.0;
/// Steps are taken at this share of the free speed (Fruin, between up and down).
const ON_STEPS: f32 = 0.45;

/// Contact: bodies closer than `CONTACT_RANGE` part, and the one behind gives way more.
pub(super) const CONTACT: f32 = 3.5;
pub(super) const CONTACT_RANGE: f32 = 0.34;
pub(super) const CONTACT_EVEN: f32 = 0.6;
const HARDEST_PUSH: f32 = 0.8;

/// Someone whom walls alone have held for this many steps turns sideways, needs only
/// `SIDEWAYS_CLEARANCE`, and stays so for `SIDEWAYS_STEPS`.
const WEDGED_STEPS: u8 = 20;
const SIDEWAYS_STEPS: u8 = 30;
const SIDEWAYS_CLEARANCE: f32 = 0.06;

/// What a walker's neighbours add up to.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Pressure {
    /// To the left of their course, as a tangent.
    pub swerve: f32,
    /// The velocity that touching others gives them.
    pub push: Vec2,
}

#[inline]
fn clearance(walker: &Walker) -> f32 {
    if walker.wedged >= WEDGED_STEPS { SIDEWAYS_CLEARANCE } else { WALL_CLEARANCE }
}

#[inline(always)]
fn unit(vector: Vec2) -> Vec2 {
    vector / vector.length().max(1e-6)
}

/// A direction less what leads into the walls.
///
/// It is applied to the course before neighbours are judged by it. Otherwise two people who meet
/// along a wall each see the other on the open side, and both dodge into the wall.
#[inline(always)]
pub(super) fn along_walls(walker: &Walker, mut direction: Vec2, walls: &[Wall]) -> Vec2 {
    for wall in walls {
        let allowed = (wall.distance - clearance(walker)).max(0.0) / WALL_APPROACH;
        direction -= wall.normal * (direction.dot(wall.normal) + allowed).min(0.0);
    }
    if walls.is_empty() { direction } else { unit(direction) }
}

/// The walker's next heading.
#[inline(always)]
pub(super) fn turn(walker: &Walker, course: Vec2, swerve: f32, walls: &[Wall]) -> Vec2 {
    /// A heading this nearly opposite to the wanted one could not tell which way to turn.
    const ABOUT_FACE: f32 = -0.95;
    let swerved = unit(course + course.perp() * swerve.clamp(-WIDEST_SWERVE, WIDEST_SWERVE));
    let mut wanted = along_walls(walker, swerved, walls);
    if wanted.dot(walker.heading) < ABOUT_FACE {
        wanted = walker.heading.perp() * 1f32.copysign(walker.heading.perp_dot(wanted));
    }
    unit(walker.heading.lerp(wanted, AGILITY))
}

/// Moves a walker who has turned, at no more than the speed that those ahead `allow`.
#[inline(always)]
pub(super) fn stride(
    walker: &mut Walker,
    course: Vec2,
    allow: f32,
    push: Vec2,
    walls: &[Wall],
    surface: &Surface,
) {
    let effort = if surface.footing(walker.spot) == Footing::Steps { ON_STEPS } else { 1.0 };
    // Without slowing for a sharp turn, one circles round whatever lies inside the turning radius.
    let turning = TURNING_SPEED + TURNING_RELIEF * walker.heading.dot(course).max(0.0);
    walker.pace = allow
        .min(turning)
        .max(CREEP)
        .min(walker.free_speed * effort)
        .min(walker.pace + ACCELERATION * STEP);
    let mut velocity = walker.heading * walker.pace + push.clamp_length_max(HARDEST_PUSH);
    // Twice, because in a corner sliding along one wall leads into the other.
    for _ in 0..2 {
        for wall in walls {
            let allowed = (wall.distance - clearance(walker)) / STEP;
            velocity -= wall.normal * (velocity.dot(wall.normal) + allowed).min(0.0);
        }
    }
    // The surface has the last word: a step that would cross a wall is not taken.
    match surface.advance(walker.spot, walker.spot.at.moved(velocity * STEP)) {
        Some(spot) => (walker.spot, walker.velocity) = (spot, velocity),
        None => walker.velocity = Vec2::ZERO,
    }
    walker.height = surface.height(walker.spot);

    let held = walker.pace > SHUFFLE && walker.velocity.length_squared() < (2.0 * CREEP).powi(2);
    walker.wedged = match (held, walker.wedged + 1 >= WEDGED_STEPS) {
        (true, true) => WEDGED_STEPS + SIDEWAYS_STEPS,
        (true, false) => walker.wedged + 1,
        (false, _) => walker.wedged.saturating_sub(1),
    };
}
