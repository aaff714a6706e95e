//! The step in plain scalar code, with every pair of walkers looked at. The tests hold the fast
//! kernel to it.

use glam::Vec2;

use super::Scene;
use super::model::*;
use crate::Walker;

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
    let pressure = Pressure { swerve, overtake: -urge * room_to_overtake(neighbours.len()), push };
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
