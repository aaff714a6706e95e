//! Car following: the intelligent driver model (IDM), limited by the vehicle's reservation.
//!
//! The variant is IDM+ (Schakel, van Arem and Netten, 2010). It takes the minimum of the free-road
//! term and the interaction term where the original adds them, so that a platoon keeps its time gap
//! near the speed limit.

use rayon::prelude::*;

use super::scan::STANDING_GAP;
use super::{BATCH, COURSE_UPDATE_INTERVAL, STEP, Traffic, prefetch_value};
use crate::obstacle::MAX_OVERSHOOT;
use crate::vehicle::{Driver, Motion};
use crate::{Network, People};

/// The emergency deceleration, in m/s². A vehicle stops faster only to avoid a collision.
pub(super) const EMERGENCY_DECELERATION: f32 = 7.0;
/// The deceleration before a lower speed limit or a bend, in m/s².
const GENTLE_DECELERATION: f32 = 1.5;
/// A driver aims to reach a lower speed limit this far before it, in metres, since the model lags
/// behind its desired speed.
const SETTLING_DISTANCE: f64 = 8.0;
/// The gap to the leader that is enforced whatever the model says, in metres.
pub(super) const MIN_GAP: f64 = 0.5;
/// A slow vehicle within this distance of its stopping position is moved on to it, in metres.
const STOP_TOLERANCE: f64 = 0.03;

/// The driver's desired speed at a position, given the speed limits and bends ahead, in m/s.
pub(super) fn free_speed(network: &Network, driver: &Driver, front: f64) -> f32 {
    let (parameters, speed_factor) = (driver.trip.kind.parameters(), driver.trip.speed_factor);
    let mut speed = parameters.max_speed * speed_factor.min(1.1);
    for leg in driver.course.legs.iter().filter(|leg| leg.to >= front) {
        if 2.0 * GENTLE_DECELERATION * (leg.from - front - SETTLING_DISTANCE) as f32 > speed * speed
        {
            break;
        }
        let braked = |speed: f32, metres: f64| {
            (speed * speed + 2.0 * GENTLE_DECELERATION * metres.max(0.0) as f32).sqrt()
        };
        speed = speed.min(braked(leg.speed * speed_factor, leg.from - front - SETTLING_DISTANCE));
        if braked(leg.bend_speed * parameters.cornering, leg.from - front) < speed {
            let track = &network[leg.track];
            let along = front.max(leg.from) - leg.start;
            let next = track.line.passed(along).min(track.bend_speeds.len() - 1);
            let to_bend = leg.start + track.line.points()[next].0 - front;
            speed = speed.min(braked(track.bend_speeds[next] * parameters.cornering, to_bend));
        }
    }
    speed
}

/// An estimate of the seconds until the front reaches a position on an empty road.
pub(super) fn seconds_to(motion: &Motion, driver: &Driver, at: f64) -> f32 {
    /// A vehicle's mean acceleration, as a fraction of its maximum.
    const MEAN_ACCELERATION: f32 = 0.75;
    let (metres, speed) = ((at - motion.front).max(0.0) as f32, motion.speed);
    let rate = MEAN_ACCELERATION * driver.trip.kind.parameters().acceleration;
    let speeding_up = ((speed * speed + 2.0 * rate * metres).sqrt() - speed) / rate;
    speeding_up.max(metres / driver.free_speed.max(speed).max(1.0))
}

/// The highest speed for the next step from which a vehicle can still stop within `metres`.
fn stopping_speed(metres: f64, deceleration: f32) -> f32 {
    let step = deceleration * STEP as f32;
    (step * step + 2.0 * deceleration * metres.max(0.0) as f32).sqrt() - step
}

/// A vehicle's front position and speed after one step. Drops the leaders that have passed.
fn drive(
    motion: &Motion,
    driver: &mut Driver,
    motions: &[Motion],
    is_at_boundary: bool,
) -> (f64, f32) {
    let (parameters, speed, step) = (driver.trip.kind.parameters(), motion.speed, STEP as f32);
    // A vehicle that drives off the map does not brake for the boundary.
    let mut stop = if motion.will_arrive && is_at_boundary { f64::MAX } else { motion.reserved_to };
    let (mut bound, mut gap_ratio) = (stop, 0.0_f32);
    if let Some(at) = driver.obstacle_stop {
        (stop, bound) = (stop.min(at), bound.min(at + MAX_OVERSHOOT));
    }
    driver.leaders.retain(|leader| {
        let other = &motions[leader.slot as usize];
        if other.id != leader.id || other.front >= leader.until - 1e-6 {
            return false;
        }
        let tail = other.front + leader.offset;
        bound = bound.min(leader.start.max(tail - MIN_GAP));
        if tail - STANDING_GAP < leader.start {
            stop = stop.min(leader.start);
        } else {
            let closing = speed * (speed - other.speed)
                / (2.0 * (parameters.acceleration * parameters.deceleration).sqrt());
            let wanted = STANDING_GAP as f32 + (speed * parameters.time_gap + closing).max(0.0);
            gap_ratio = gap_ratio.max(wanted / (tail - motion.front).max(0.1) as f32);
        }
        true
    });
    let free = (1.0 - (speed / driver.free_speed).powi(4)) * parameters.acceleration;
    let following = (1.0 - gap_ratio * gap_ratio) * parameters.acceleration;
    let acceleration = free.max(-parameters.deceleration).min(following);

    let stop = stop.min(driver.yielding.stop.unwrap_or(f64::MAX));
    let wanted = (speed + acceleration * step)
        .min(stopping_speed(stop - motion.front, parameters.deceleration));
    let next = wanted.max(speed - EMERGENCY_DECELERATION * step).max(0.0);
    let front = motion.front + f64::from(next) * STEP;
    if (stop - STOP_TOLERANCE..=stop).contains(&motion.front) && next < 0.5 {
        (stop.min(bound).max(motion.front), 0.0)
    } else if front > bound {
        let front = bound.max(motion.front);
        (front, ((front - motion.front) / STEP) as f32)
    } else {
        (front, next)
    }
}

impl Traffic {
    /// Moves every vehicle in parallel. Each reacts to the state of the others before the step.
    pub(super) fn follow(&mut self, people: &dyn People) {
        /// The least distance that counts as progress, in metres.
        const MIN_PROGRESS: f64 = 2.0;
        let (network, state) = (&*self.network, &mut self.state);
        let (motions, now) = (&state.motions, state.steps);
        let step = |slot: usize, driver: &mut Driver| {
            let motion = &motions[slot];
            if motion.speed > 0.0 && (now + slot as u64).is_multiple_of(COURSE_UPDATE_INTERVAL) {
                driver.free_speed = free_speed(network, driver, motion.front);
            }
            let is_at_boundary = motion.will_arrive && driver.trip.fractions[1] >= 1.0;
            let (front, speed) = drive(motion, driver, motions, is_at_boundary);
            driver.yielding.would_touch = driver.yielding.has_people_near
                && super::yielding::would_touch(network, driver, [motion.front, front], people);
            if driver.yielding.would_touch {
                return (motion.front, 0.0);
            }
            if front - driver.last_progress.0 >= MIN_PROGRESS {
                driver.last_progress = (front, now);
            }
            (front, speed)
        };
        let mut next = vec![(0.0, 0.0); motions.len()];
        let batches = state.drivers.par_chunks_mut(BATCH).zip(next.par_chunks_mut(BATCH));
        batches.enumerate().with_min_len(8).for_each(|(number, (drivers, next))| {
            for driver in drivers.iter().flatten() {
                prefetch_value((
                    driver.leaders.first().map(|it| it.slot),
                    driver.last_progress.1,
                    driver.trip.kind,
                ));
            }
            for ((slot, driver), next) in (number * BATCH..).zip(drivers).zip(next) {
                *next = driver.as_deref_mut().map_or(*next, |driver| step(slot, driver));
            }
        });
        for (motion, next) in state.motions.iter_mut().zip(next) {
            (motion.front, motion.speed) = next;
        }
    }
}
