//! The step in plain scalar code, with every pair of walkers looked at. The tests hold the fast
//! kernel to it.

use flaneur_nav::{Surface, Wall};
use glam::Vec2;

use super::model::*;
use super::{STEP, Scene, ground};
use crate::walker::Flag;
use crate::{Activity, Walker};

/// What a walker's neighbours add up to.
#[derive(Clone, Copy)]
struct Pressure {
    swerve: f32,
    overtake: f32,
    push: Vec2,
}

/// The next state of one walker.
pub(crate) fn step(scene: Scene, walker: &Walker) -> Walker {
    let senses = |other: &&Walker| {
        let distance = walker.spot.at.distance(other.spot.at);
        distance > 0.0 && distance < SENSING_RANGE && (other.height - walker.height).abs() < STOREY
    };
    let neighbours: Vec<_> = scene.walkers.iter().filter(senses).collect();
    let walls = scene.surface.walls_near(walker.spot);
    let course = along_walls(walker, walker.course(), &walls);

    let swerve =
        -neighbours.iter().map(|other| turn_from(walker, course, other, scene.side)).sum::<f32>();
    let push = -neighbours.iter().map(|other| contact(walker, course, other)).sum::<Vec2>();
    let urge: f32 =
        neighbours.iter().map(|other| overtake(walker, course, other, scene.side)).sum();
    let room = ((THRONG - neighbours.len() as f32) / (THRONG / 2.0)).clamp(0.0, 1.0);
    let pressure = Pressure { swerve, overtake: -urge * room, push };
    let mut next = *walker;
    next.heading = turn(walker, course, pressure, &walls);
    let allowed =
        neighbours.iter().map(|other| speed_behind(&next, course, other)).fold(f32::MAX, f32::min);
    stride(&mut next, course, allowed, pressure, &walls, scene.surface);
    next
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
        * (1.0 - (miss.length() - girth(walker, other)) / DODGE_MISS).max(0.0);
    let custom = SIDE * side * oncoming * oncoming;
    spread + cosine.max(0.0) * (1.0 - distance / SENSING_RANGE) * (dodge + custom)
}

fn overtake(walker: &Walker, course: Vec2, other: &Walker, side: f32) -> f32 {
    let offset = walker.spot.at.to(other.spot.at);
    let left = offset.dot(course.perp());
    let attention =
        offset.normalize().dot(course).max(0.0) * (1.0 - offset.length() / SENSING_RANGE);
    let alike = (1.0 - 1.5 * oncoming(course, other)).max(0.0);
    let in_the_way = (1.0 - left.abs() / OVERTAKE_WIDTH).max(0.0);
    let slower = ((walker.free_speed - other.velocity.dot(course)) / OVERTAKE_GAIN).clamp(0.0, 1.0);
    let away = ((left - OVERTAKE_BIAS * side) / DODGE_SIDE).clamp(-1.0, 1.0);
    OVERTAKE * attention * alike * in_the_way * slower * away
}

fn girth(walker: &Walker, other: &Walker) -> f32 {
    walker.girth() + other.girth()
}

fn contact(walker: &Walker, course: Vec2, other: &Walker) -> Vec2 {
    let (toward, distance) = walker.spot.at.to(other.spot.at).normalize_and_length();
    let share = CONTACT_EVEN + (1.0 - CONTACT_EVEN) * toward.dot(course);
    toward * CONTACT * (CONTACT_RANGE + girth(walker, other) - distance).max(0.0) * share
}

fn speed_behind(walker: &Walker, course: Vec2, other: &Walker) -> f32 {
    let offset = walker.spot.at.to(other.spot.at);
    let (ahead, aside) = (offset.dot(walker.heading), offset.perp_dot(walker.heading).abs());
    if ahead <= 0.0 {
        return f32::MAX;
    }
    let in_line = ((offset.length() - girth(walker, other) - STANDING_GAP).max(0.0) / TIME_GAP)
        .max(SHUFFLE * oncoming(course, other));
    in_line
        + ASIDE_RELIEF * (aside - girth(walker, other) - SHOULDERS).max(0.0)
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

fn turn(walker: &Walker, course: Vec2, pressure: Pressure, walls: &[Wall]) -> Vec2 {
    let swerve = pressure.swerve + pressure.overtake;
    let swerved = unit(course + course.perp() * swerve.clamp(-WIDEST_SWERVE, WIDEST_SWERVE));
    let mut wanted = along_walls(walker, swerved, walls);
    if wanted.dot(walker.heading) < ABOUT_FACE {
        wanted = walker.heading.perp() * 1f32.copysign(walker.heading.perp_dot(wanted));
    }
    unit(walker.heading.lerp(wanted, AGILITY))
}

fn activity(allow: f32, top_speed: f32, pressure: Pressure) -> Activity {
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

fn stride(
    walker: &mut Walker,
    course: Vec2,
    allow: f32,
    pressure: Pressure,
    walls: &[Wall],
    surface: &Surface,
) {
    let top_speed = ground::top_speed(walker, surface);
    let allow = if walker.is(Flag::InFile) { allow * IN_FILE } else { allow };
    let turning = TURNING_SPEED + TURNING_RELIEF * walker.heading.dot(course).max(0.0);
    walker.pace =
        allow.min(turning).max(CREEP).min(top_speed).min(walker.pace + ACCELERATION * STEP);
    let mut velocity = walker.heading * walker.pace + pressure.push.clamp_length_max(HARDEST_PUSH);
    for wall in walls.iter().chain(walls) {
        let allowed = (wall.distance - walker.clearance()) / STEP;
        velocity -= wall.normal * (velocity.dot(wall.normal) + allowed).min(0.0);
    }
    ground::take_step(walker, velocity, walker.spot.at.moved(velocity * STEP), surface);
    walker.activity = activity(allow, top_speed, pressure);
    walker.note_wedging(top_speed, walls.iter().copied());
}
