//! One step of driving: the intelligent driver model, within the vehicle's claim.
//!
//! The form is IDM+, which takes the lesser of the free-road and the following term where the
//! original adds them, so that a platoon keeps its time gap near the speed limit.

use rayon::prelude::*;

use super::scan::STANDING_GAP;
use super::{BATCH, GLANCE, STEP, Traffic, touch};
use crate::obstacle::MAX_OVERSHOOT;
use crate::vehicle::{Driver, Motion};
use crate::{Network, People};

/// The hardest that anyone brakes, in metres a second squared, short of a standstill for safety.
pub(super) const EMERGENCY: f32 = 7.0;
/// How hard drivers brake for a lower limit or a bend.
const EASING: f32 = 1.5;
/// They aim to be down to a limit this many metres before it, since the model lags behind its aim.
const SETTLING: f64 = 8.0;
/// Whatever the model says, bodies stay this many metres apart.
pub(super) const BUMPER: f64 = 0.5;
/// Someone who is this many metres from where they stop is there.
const THERE: f64 = 0.03;

/// The speed that a driver would have here with the road to themselves.
pub(super) fn free_speed(network: &Network, driver: &Driver, front: f64) -> f32 {
    let (build, speed_factor) = (driver.trip.kind.build(), driver.trip.speed_factor);
    let mut speed = build.top_speed * speed_factor.min(1.1);
    for leg in driver.course.legs.iter().filter(|leg| leg.to >= front) {
        if 2.0 * EASING * (leg.from - front - SETTLING) as f32 > speed * speed {
            break;
        }
        let braked = |speed: f32, metres: f64| {
            (speed * speed + 2.0 * EASING * metres.max(0.0) as f32).sqrt()
        };
        speed = speed.min(braked(leg.speed * speed_factor, leg.from - front - SETTLING));
        if braked(leg.bend_speed * build.cornering, leg.from - front) < speed {
            let track = &network[leg.track];
            let along = front.max(leg.from) - leg.start;
            let next = track.line.passed(along).min(track.bend_speeds.len() - 1);
            let to_bend = leg.start + track.line.points()[next].0 - front;
            speed = speed.min(braked(track.bend_speeds[next] * build.cornering, to_bend));
        }
    }
    speed
}

/// The seconds until the front is at a place, if nothing is in the way.
pub(super) fn seconds_to(motion: &Motion, driver: &Driver, at: f64) -> f32 {
    /// The share of its best acceleration that a vehicle has on the mean.
    const MEAN: f32 = 0.75;
    let (metres, speed) = ((at - motion.front).max(0.0) as f32, motion.speed);
    let rate = MEAN * driver.trip.kind.build().acceleration;
    let speeding_up = ((speed * speed + 2.0 * rate * metres).sqrt() - speed) / rate;
    speeding_up.max(metres / driver.free_speed.max(speed).max(1.0))
}

/// The most that one can do in the next step and still stop within `metres`.
fn stopping_speed(metres: f64, braking: f32) -> f32 {
    let step = braking * STEP as f32;
    (step * step + 2.0 * braking * metres.max(0.0) as f32).sqrt() - step
}

/// A vehicle's next front and speed.
fn drive(motion: &Motion, driver: &mut Driver, motions: &[Motion], is_at_edge: bool) -> (f64, f32) {
    let (build, speed, step) = (driver.trip.kind.build(), motion.speed, STEP as f32);
    // Someone who drives off the map does not stop at its edge.
    let mut stop = if motion.leaves && is_at_edge { f64::MAX } else { motion.limit };
    let (mut bound, mut crowding) = (stop, 0.0_f32);
    if let Some(at) = driver.obstacle_stop {
        (stop, bound) = (stop.min(at), bound.min(at + MAX_OVERSHOOT));
    }
    driver.waits.retain(|wait| {
        let other = &motions[wait.slot as usize];
        if other.id != wait.id || other.front >= wait.until - 1e-6 {
            return false;
        }
        let tail = other.front + wait.offset;
        bound = bound.min(wait.start.max(tail - BUMPER));
        if tail - STANDING_GAP < wait.start {
            stop = stop.min(wait.start);
        } else {
            let closing =
                speed * (speed - other.speed) / (2.0 * (build.acceleration * build.braking).sqrt());
            let wanted = STANDING_GAP as f32 + (speed * build.time_gap + closing).max(0.0);
            crowding = crowding.max(wanted / (tail - motion.front).max(0.1) as f32);
        }
        true
    });
    let free = (1.0 - (speed / driver.free_speed).powi(4)) * build.acceleration;
    let following = (1.0 - crowding * crowding) * build.acceleration;
    let acceleration = free.max(-build.braking).min(following);

    let stop = stop.min(driver.yielding.stop.unwrap_or(f64::MAX));
    let wanted =
        (speed + acceleration * step).min(stopping_speed(stop - motion.front, build.braking));
    let next = wanted.max(speed - EMERGENCY * step).max(0.0);
    let front = motion.front + f64::from(next) * STEP;
    if (stop - THERE..=stop).contains(&motion.front) && next < 0.5 {
        (stop.min(bound).max(motion.front), 0.0)
    } else if front > bound {
        let front = bound.max(motion.front);
        (front, ((front - motion.front) / STEP) as f32)
    } else {
        (front, next)
    }
}

impl Traffic {
    /// Moves everyone, each by what the others were doing before the step.
    pub(super) fn follow(&mut self, people: &dyn People) {
        /// Someone who has not got this many metres has got nowhere.
        const PROGRESS: f64 = 2.0;
        /// In metres a second.
        const CRAWL: f32 = 0.7;
        let (network, state) = (&*self.network, &mut self.state);
        let (motions, now) = (&state.motions, state.steps);
        let step = |slot: usize, driver: &mut Driver| {
            let motion = &motions[slot];
            if motion.speed > 0.0 && (now + slot as u64).is_multiple_of(GLANCE) {
                driver.free_speed = free_speed(network, driver, motion.front);
            }
            let is_at_edge = motion.leaves && driver.trip.shares[1] >= 1.0;
            let (front, speed) = drive(motion, driver, motions, is_at_edge);
            driver.yielding.would_touch = driver.yielding.has_people_near
                && super::yielding::would_touch(network, driver, [motion.front, front], people);
            if driver.yielding.would_touch {
                return (motion.front, 0.0);
            }
            if front - driver.milestone.0 >= PROGRESS {
                driver.milestone = (front, now);
            }
            (front, speed)
        };
        let mut next = vec![(0.0, 0.0); motions.len()];
        let batches = state.drivers.par_chunks_mut(BATCH).zip(next.par_chunks_mut(BATCH));
        batches.enumerate().with_min_len(8).for_each(|(number, (drivers, next))| {
            for driver in drivers.iter().flatten() {
                touch((
                    driver.waits.first().map(|it| it.slot),
                    driver.milestone.1,
                    driver.trip.kind,
                ));
            }
            for ((slot, driver), next) in (number * BATCH..).zip(drivers).zip(next) {
                *next = driver.as_mut().map_or(*next, |driver| step(slot, driver));
            }
        });
        for (motion, next) in state.motions.iter_mut().zip(next) {
            (motion.front, motion.speed) = next;
            let is_stalled = motion.speed < CRAWL && motion.limit - motion.front > PROGRESS;
            motion.stalled = if is_stalled { motion.stalled.saturating_add(1) } else { 0 };
        }
    }
}
