//! The constants of the walking model, and the parts of a step that concern one walker alone.
//!
//! Units are metres and seconds. The values were fitted together to laboratory crowds;
//! `docs/walking.md` has the formulas and says what each term is for.

use flaneur_nav::{Surface, WALL_CLEARANCE, Wall};
use glam::Vec2;

use super::{STEP, ground};
use crate::walker::Flag;
use crate::{Activity, Walker};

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

/// Overtake: the turn round someone slower ahead who is within `OVERTAKE_WIDTH` of one's line. It
/// is at full strength when they are `OVERTAKE_GAIN` slower, and goes to the side that is not the
/// customary one unless they are more than `OVERTAKE_BIAS` to that side.
pub(super) const OVERTAKE: f32 = 1.2;
pub(super) const OVERTAKE_WIDTH: f32 = 0.65;
pub(super) const OVERTAKE_GAIN: f32 = 0.3;
pub(super) const OVERTAKE_BIAS: f32 = 0.25;
/// Among this many neighbours there is no room to overtake.
const THRONG: f32 = 5.0;

/// The tangent of the widest angle that avoiding people takes anyone off their course.
const WIDEST_SWERVE: f32 = 1.1;
/// The share of the wanted turn that is made in one step.
const AGILITY: f32 = 0.2;
/// Within this distance beyond the clearance, one no longer heads straight at a wall.
const WALL_APPROACH: f32 = 0.2;

/// Pace: the distance kept when standing, and the time gap kept beyond it.
pub(super) const STANDING_GAP: f32 = 0.42;
pub(super) const TIME_GAP: f32 = 0.52;
/// In single file the gap is longer, since one cannot step past the heels ahead.
const TIME_GAP_IN_FILE: f32 = 0.96;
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

/// Contact: bodies closer than `CONTACT_RANGE` part, and the one behind gives way more.
pub(super) const CONTACT: f32 = 3.5;
pub(super) const CONTACT_RANGE: f32 = 0.34;
pub(super) const CONTACT_EVEN: f32 = 0.6;
const HARDEST_PUSH: f32 = 0.8;

/// Someone who has been held for this many steps, by walls alone or where two cannot pass, turns
/// sideways. They then need only `SIDEWAYS_CLEARANCE` from walls, are slimmer by `SIDEWAYS_GIRTH`,
/// and stay so for `SIDEWAYS_STEPS`.
const WEDGED_STEPS: u8 = 20;
const SIDEWAYS_STEPS: u8 = 30;
const SIDEWAYS_CLEARANCE: f32 = 0.06;
const SIDEWAYS_GIRTH: f32 = -0.06;

/// What a walker's neighbours add up to.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Pressure {
    /// To the left of their course, as a tangent.
    pub swerve: f32,
    /// The same, for overtaking.
    pub overtake: f32,
    /// The velocity that touching others gives them.
    pub push: Vec2,
}

/// The share of the urge to overtake that is left among so many neighbours.
#[inline(always)]
pub(super) fn room_to_overtake(neighbours: usize) -> f32 {
    ((THRONG - neighbours as f32) / (THRONG / 2.0)).clamp(0.0, 1.0)
}

impl Walker {
    /// The metres by which their radius exceeds the usual one.
    #[inline]
    pub(super) fn girth(&self) -> f32 {
        if self.wedged >= WEDGED_STEPS { SIDEWAYS_GIRTH } else { f32::from(self.girth_cm) / 100.0 }
    }
}

/// Whether the walls on both sides leave no room for two to pass face to face.
#[cold]
fn is_single_file(walls: &[Wall]) -> bool {
    const TWO_ABREAST: f32 = 0.7;
    let faces =
        |a: &Wall, b: &Wall| a.normal.dot(b.normal) < -0.7 && a.distance + b.distance < TWO_ABREAST;
    walls.iter().any(|a| walls.iter().any(|b| faces(a, b)))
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
pub(super) fn turn(walker: &Walker, course: Vec2, pressure: Pressure, walls: &[Wall]) -> Vec2 {
    /// A heading this nearly opposite to the wanted one could not tell which way to turn.
    const ABOUT_FACE: f32 = -0.95;
    let swerve = pressure.swerve + pressure.overtake;
    let swerved = unit(course + course.perp() * swerve.clamp(-WIDEST_SWERVE, WIDEST_SWERVE));
    let mut wanted = along_walls(walker, swerved, walls);
    if wanted.dot(walker.heading) < ABOUT_FACE {
        wanted = walker.heading.perp() * 1f32.copysign(walker.heading.perp_dot(wanted));
    }
    unit(walker.heading.lerp(wanted, AGILITY))
}

/// Names what others made a walker do, who could have gone at `top_speed`.
#[inline(always)]
fn activity(allow: f32, top_speed: f32, pressure: Pressure) -> Activity {
    /// Below this share of their speed someone waits, and below the second they are hindered.
    const HALTED: f32 = 0.3;
    const HINDERED: f32 = 0.9;
    /// The tangent of a turn too slight to count.
    const SLIGHT: f32 = 0.02;
    if top_speed == 0.0 || allow < HALTED * top_speed {
        Activity::Wait
    } else if pressure.overtake.abs() > pressure.swerve.abs().max(SLIGHT) {
        Activity::Overtake
    } else if allow < HINDERED * top_speed || pressure.push != Vec2::ZERO {
        Activity::NearAdjustment
    } else if pressure.swerve.abs() > SLIGHT {
        Activity::FarAdjustment
    } else {
        Activity::FreeWalk
    }
}

/// Moves a walker who has turned, at no more than the speed that those ahead `allow`.
#[inline(always)]
pub(super) fn stride(
    walker: &mut Walker,
    course: Vec2,
    allow: f32,
    pressure: Pressure,
    walls: &[Wall],
    surface: &Surface,
) {
    let top_speed = ground::top_speed(walker, surface);
    let allow = if walker.is(Flag::InFile) { allow * (TIME_GAP / TIME_GAP_IN_FILE) } else { allow };
    // Without slowing for a sharp turn, one circles round whatever lies inside the turning radius.
    let turning = TURNING_SPEED + TURNING_RELIEF * walker.heading.dot(course).max(0.0);
    walker.pace =
        allow.min(turning).max(CREEP).min(top_speed).min(walker.pace + ACCELERATION * STEP);
    let mut velocity = walker.heading * walker.pace + pressure.push.clamp_length_max(HARDEST_PUSH);
    // Twice, because in a corner sliding along one wall leads into the other.
    for _ in 0..2 {
        for wall in walls {
            let allowed = (wall.distance - clearance(walker)) / STEP;
            velocity -= wall.normal * (velocity.dot(wall.normal) + allowed).min(0.0);
        }
    }
    ground::take_step(walker, velocity, surface);
    walker.activity = activity(allow, top_speed, pressure);

    let held = walker.velocity.length_squared() < (2.0 * CREEP).powi(2)
        && (walker.pace > SHUFFLE || (top_speed > 0.0 && is_single_file(walls)));
    walker.wedged = match (held, walker.wedged + 1 >= WEDGED_STEPS) {
        (true, true) => WEDGED_STEPS + SIDEWAYS_STEPS,
        (true, false) => walker.wedged + 1,
        (false, _) => walker.wedged.saturating_sub(1),
    };
}
