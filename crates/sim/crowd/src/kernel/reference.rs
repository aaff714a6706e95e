//! The step in plain scalar code, which checks every pair of walkers. The tests compare the fast
//! kernel with it.

use flaneur_nav::{NearWalls, Wall};
use glam::Vec2;

use super::model::*;
use super::{KernelInput, STEP, ground};
use crate::walker::Flag;
use crate::{Activity, Walker};

/// What a walker's neighbours add up to.
#[derive(Clone, Copy)]
struct Influence {
    /// The tangent of the turn to the left of the course that avoids neighbours.
    swerve: f32,
    /// The tangent of the turn to the left of the course that overtakes them.
    overtake: f32,
    /// The velocity from contact and pressure.
    push: Vec2,
    /// From 0 to 1.
    counterflow: f32,
    /// The density ahead of the walkers who go the same way, in persons/m².
    density_ahead: f32,
}

/// The next state of one walker.
pub(crate) fn step(input: KernelInput, walker: &Walker) -> Walker {
    let senses = |other: &&Walker| {
        let distance = walker.spot.at.distance(other.spot.at);
        distance > 0.0 && distance < SENSING_RANGE && (other.height - walker.height).abs() < STOREY
    };
    let neighbours: Vec<_> = input.walkers.iter().filter(senses).collect();
    let walls = input.surface.walls_near(walker.spot);
    let course = along_walls(walker, walker.course(), &walls);

    let influence = influence(walker, course, &neighbours, input.side);
    let mut next = *walker;
    next.heading = turn(walker, course, influence, &walls);
    let allowed =
        neighbours.iter().map(|other| speed_behind(&next, course, other)).fold(f32::MAX, f32::min);
    stride(&mut next, course, allowed, influence, &walls, input);
    next
}

fn influence(walker: &Walker, course: Vec2, neighbours: &[&Walker], side: f32) -> Influence {
    let sum = |term: &dyn Fn(&Walker) -> f32| neighbours.iter().map(|it| term(it)).sum::<f32>();
    let toward = |other: &Walker| walker.spot.at.to(other.spot.at).normalize();

    let density = PER_AREA * sum(&|other| closeness(walker, other));
    let density_ahead = PER_AREA
        * sum(&|other| {
            let ahead = 1.0 + DENSITY_AHEAD * toward(other).dot(course);
            closeness(walker, other) * ahead * (1.0 - oncoming(course, other))
        });
    let opposition = sum(&|other| {
        attention(walker, course, other) * (2.0 * oncoming(course, other) - 1.0).max(0.0)
    });

    let fan = FAN * (density - FAN_DENSITY).clamp(0.0, 1.0) * sum(&|it| fan(walker, course, it));
    let room = ((OVERTAKE_MAX_NEIGHBOURS - neighbours.len() as f32)
        / (OVERTAKE_MAX_NEIGHBOURS / 2.0))
        .clamp(0.0, 1.0);
    let lopsidedness: Vec2 =
        neighbours.iter().map(|other| toward(other) * closeness(walker, other).powi(2)).sum();
    let contacts: Vec2 = neighbours.iter().map(|other| contact(walker, course, other)).sum();
    Influence {
        swerve: -sum(&|other| turn_from(walker, course, other, side)) - fan,
        overtake: -sum(&|other| overtake(walker, course, other, side)) * room,
        push: -contacts - lopsidedness * PRESSURE * (density - PRESSURE_DENSITY).max(0.0),
        counterflow: (COUNTERFLOW_GAIN * opposition).min(1.0),
        density_ahead,
    }
}

/// A neighbour's weight in the local density. Wide bodies weigh more, but slim ones no less.
fn closeness(walker: &Walker, other: &Walker) -> f32 {
    let gap = walker.spot.at.distance(other.spot.at) - extra_radius(walker, other).max(0.0);
    (1.0 - gap / DENSITY_RANGE).max(0.0)
}

/// From 0 to 1: how near a neighbour is, and how straight ahead.
fn attention(walker: &Walker, course: Vec2, other: &Walker) -> f32 {
    let (toward, distance) = walker.spot.at.to(other.spot.at).normalize_and_length();
    toward.dot(course).max(0.0) * (1.0 - distance / SENSING_RANGE)
}

fn fan(walker: &Walker, course: Vec2, other: &Walker) -> f32 {
    let (toward, distance) = walker.spot.at.to(other.spot.at).normalize_and_length();
    let ahead = 1.0 - FAN_AHEAD + FAN_AHEAD * toward.dot(course);
    let same_way = 1.0 - oncoming(course, other);
    same_way * (1.0 - distance / SENSING_RANGE) * ahead * toward.dot(course.perp())
}

fn oncoming(course: Vec2, other: &Walker) -> f32 {
    (1.0 - course.dot(other.course())) / 2.0
}

fn turn_from(walker: &Walker, course: Vec2, other: &Walker, side: f32) -> f32 {
    let left = course.perp();
    let offset = walker.spot.at.to(other.spot.at);
    let distance = offset.length();
    let cosine = offset.dot(course) / distance;
    let oncoming = oncoming(course, other);
    let closing = course * walker.free_speed - other.velocity;
    let miss = offset
        - closing
            * (offset.dot(closing) / (closing.length_squared() + IN_STEP)).clamp(0.0, FORESIGHT);

    let spread = SPREAD * (1.0 - distance / SPREAD_RANGE).max(0.0).powi(2) * offset.dot(left)
        / distance
        * (1.0 + cosine)
        / 2.0;
    let dodge = DODGE
        * oncoming
        * (miss.dot(left) / DODGE_SIDE).clamp(-1.0, 1.0)
        * (1.0 - (miss.length() - extra_radius(walker, other)) / DODGE_MISS).max(0.0);
    let custom = SIDE * side * oncoming * oncoming;
    spread + attention(walker, course, other) * (dodge + custom)
}

fn overtake(walker: &Walker, course: Vec2, other: &Walker, side: f32) -> f32 {
    let offset = walker.spot.at.to(other.spot.at);
    let left = offset.dot(course.perp());
    let alike = (1.0 - 1.5 * oncoming(course, other)).max(0.0);
    let in_the_way = (1.0 - left.abs() / OVERTAKE_WIDTH).max(0.0);
    let slower = ((walker.free_speed - other.velocity.dot(course)) / OVERTAKE_GAIN).clamp(0.0, 1.0);
    let away = ((left - OVERTAKE_BIAS * side) / DODGE_SIDE).clamp(-1.0, 1.0);
    OVERTAKE * attention(walker, course, other) * alike * in_the_way * slower * away
}

fn extra_radius(walker: &Walker, other: &Walker) -> f32 {
    walker.extra_radius() + other.extra_radius()
}

fn contact(walker: &Walker, course: Vec2, other: &Walker) -> Vec2 {
    let (toward, distance) = walker.spot.at.to(other.spot.at).normalize_and_length();
    let share = CONTACT_EVEN + (1.0 - CONTACT_EVEN) * toward.dot(course);
    toward * CONTACT * (CONTACT_RANGE + extra_radius(walker, other) - distance).max(0.0) * share
}

fn speed_behind(walker: &Walker, course: Vec2, other: &Walker) -> f32 {
    let offset = walker.spot.at.to(other.spot.at);
    let (ahead, aside) = (offset.dot(walker.heading), offset.perp_dot(walker.heading).abs());
    if ahead <= 0.0 {
        return f32::MAX;
    }
    let in_line = ((offset.length() - extra_radius(walker, other) - STANDING_GAP).max(0.0)
        / TIME_GAP)
        .max(SHUFFLE * oncoming(course, other));
    in_line
        + ASIDE_RELIEF * (aside - extra_radius(walker, other) - SHOULDERS).max(0.0)
        + ABREAST_RELIEF * (aside - ahead).max(0.0)
}

fn unit(vector: Vec2) -> Vec2 {
    vector / vector.length().max(1e-6)
}

fn along_walls(walker: &Walker, mut direction: Vec2, walls: &[Wall]) -> Vec2 {
    for wall in walls {
        let allowed = (wall.distance - walker.clearance()).max(0.0) / WALL_APPROACH;
        direction -= wall.normal * (direction.dot(wall.normal) + allowed).min(0.0);
    }
    unit(direction)
}

fn turn(walker: &Walker, course: Vec2, influence: Influence, walls: &[Wall]) -> Vec2 {
    let swerve = influence.swerve + influence.overtake;
    let swerved = unit(course + course.perp() * swerve.clamp(-WIDEST_SWERVE, WIDEST_SWERVE));
    let mut wanted = along_walls(walker, swerved, walls);
    if wanted.dot(walker.heading) < ABOUT_FACE {
        wanted = walker.heading.perp() * 1f32.copysign(walker.heading.perp_dot(wanted));
    }
    unit(walker.heading.lerp(wanted, AGILITY))
}

fn activity(allow: f32, top_speed: f32, influence: Influence) -> Activity {
    if top_speed == 0.0 || allow < HALTED * top_speed {
        Activity::Wait
    } else if influence.overtake.abs() > influence.swerve.abs().max(SLIGHT) {
        Activity::Overtake
    } else if allow < HINDERED * top_speed || influence.push != Vec2::ZERO {
        Activity::NearAdjustment
    } else if influence.swerve.abs() > SLIGHT {
        Activity::FarAdjustment
    } else {
        Activity::FreeWalk
    }
}

fn stride(
    walker: &mut Walker,
    course: Vec2,
    allow: f32,
    influence: Influence,
    walls: &[Wall],
    KernelInput { surface, side, .. }: KernelInput,
) {
    let grade = surface.grade(walker.spot, walker.heading);
    let top_speed = ground::top_speed(walker.spot, grade, walker.free_speed, surface);
    let on_ground = ground::spacing_factor(walker.spot, surface);
    let nearest_wall = walls.iter().map(|wall| wall.distance).fold(NearWalls::REACH, f32::min);
    let friction = 1.0 + WALL_FRICTION * (1.0 - nearest_wall / NearWalls::REACH);
    let allow =
        allow * on_ground.min(if walker.is(Flag::InFile) { IN_FILE } else { 1.0 }) / friction;
    // Two streams share the floor, so each jams at half the density.
    let density = (influence.density_ahead * (1.0 + influence.counterflow)).max(TINY);
    let in_crowd = JAM_SPEED * (on_ground * JAM_DENSITY / density - 1.0).max(0.0);
    let turning = TURNING_SPEED + TURNING_RELIEF * walker.heading.dot(course).max(0.0);
    let fastest = in_crowd.min(top_speed).min(walker.pace + ACCELERATION * STEP);
    walker.pace = allow.min(turning).max(CREEP).min(fastest);
    let hindrance = (top_speed - walker.pace) / top_speed.max(TINY);
    let sidestep = course.perp() * (-side * SIDESTEP * influence.counterflow * hindrance);
    let mut velocity =
        walker.heading * walker.pace + influence.push.clamp_length_max(HARDEST_PUSH) + sidestep;
    for wall in walls.iter().chain(walls) {
        let allowed = (wall.distance - walker.clearance()).max(-walker.rebound()) / STEP;
        velocity -= wall.normal * (velocity.dot(wall.normal) + allowed).min(0.0);
    }
    ground::take_step(walker, velocity, walker.spot.at.moved(velocity * STEP), surface);
    walker.activity = activity(allow.min(in_crowd), top_speed, influence);
    walker.note_wedging(top_speed, walls.iter().copied());
}
