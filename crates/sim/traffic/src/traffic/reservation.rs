//! Reserving the road ahead.
//!
//! On open road, a reservation grows up to the position that the leader is certain to have cleared.
//! It crosses a zone only as a whole, to a position beyond it where the vehicle may stop, and only
//! when signals, signs and right of way allow. A vehicle that reserves over an earlier reservation
//! waits for that vehicle to pass.

use super::scan::ScanResult;
use super::zones::{CLEAR, Zones};
use super::{STEP, Traffic};
use crate::vehicle::{Driver, Leader, Motion, RefusalCause};

/// The steps between two tries to extend a reservation.
const RETRY_INTERVAL: u64 = 3;
/// The steps between two full tries, while the cause of the last refusal is unchanged.
const FULL_RETRY: u64 = 15;
/// A reservation is made this much longer than necessary, so that it is extended less often, in
/// metres.
const EXTRA_LENGTH: f64 = 10.0;
/// A reservation reaches this far beyond a zone if it can, to make room for followers, in metres.
const EXIT_LENGTH: f64 = 45.0;
/// A narrow stretch longer than this is booked as a whole and then reserved piece by piece, in
/// metres.
const MIN_BOOKED_LENGTH: f64 = 30.0;
/// The time gap that a driver needs ahead of a vehicle with right of way, in seconds.
const ACCEPTED_GAP: f32 = 3.0;
/// The accepted gap shrinks to zero over this time spent yielding, in seconds.
const PATIENCE: f32 = 60.0;
/// A driver who has been blocked for this long requests space, in seconds.
const REQUEST_DELAY: f32 = 6.0;
/// A driver who has been blocked for this long requests space at a red signal too, in seconds.
const REQUEST_DELAY_AT_RED: f32 = 45.0;
/// The part of each [`REQUEST_PERIOD`] during which a request is in force, in seconds.
const REQUEST_DURATION: f32 = 97.0;
/// The period with which an unsuccessful request lapses, in seconds.
const REQUEST_PERIOD: f32 = 100.0;

/// Why a reservation was not extended.
#[derive(Clone, Copy, PartialEq)]
enum Refusal {
    /// It is too early to decide, or the vehicle must first serve a stop.
    NotYet,
    /// The leader is in the way. If a signal holds the queue, this has the vehicle's position in
    /// it.
    Queue {
        queue_position: Option<u8>,
    },
    /// A signal or a stop sign. This has the end of the zone, if there is no room beyond it either.
    Signal(Option<f64>),
    RightOfWay,
    /// There is no room beyond a zone, which ends at this position.
    NoRoom(f64),
}

/// The distance that a vehicle must have reserved ahead in order not to brake, in metres.
pub(super) fn braking_horizon(motion: &Motion, driver: &Driver) -> f64 {
    let speed = f64::from(motion.speed);
    speed * speed / (2.0 * f64::from(driver.trip.kind.parameters().deceleration))
        + 0.6 * speed
        + 5.0
}

/// Whether a vehicle needs a longer reservation.
#[inline]
pub(super) fn needs_reservation(motion: &Motion, driver: &Driver) -> bool {
    !motion.will_arrive && motion.reserved_to - motion.front < braking_horizon(motion, driver)
}

impl Traffic {
    pub(super) fn extend_reservation(&mut self, slot: usize, driver: &mut Driver) {
        let outcome = match self.same_refusal(slot, driver) {
            Some(refusal) => Err(refusal),
            None => self.full_try(slot, driver),
        };
        driver.next_try = self.state.steps + RETRY_INTERVAL;
        let seconds = (RETRY_INTERVAL as f64 * STEP) as f32;
        let motion = &mut self.state.motions[slot];
        let queue_position = match outcome {
            Err(Refusal::Signal(_)) => Some(0),
            Err(Refusal::Queue { queue_position }) => queue_position,
            _ => None,
        };
        (motion.is_held_at_signal, motion.queue_position) =
            (queue_position.is_some(), queue_position.unwrap_or(0));
        if motion.is_held_at_signal && motion.speed == 0.0 {
            // Waiting for green does not count as being stuck.
            driver.last_progress.1 =
                (driver.last_progress.1 + RETRY_INTERVAL).min(self.state.steps);
        }
        match outcome {
            Ok(()) => {
                (driver.blocked_time, driver.yield_time) = (0.0, 0.0);
                (motion.requested_to, motion.request_priority) = (driver.booked_to, 0.0);
            }
            Err(Refusal::RightOfWay) => driver.yield_time += seconds,
            Err(refusal @ (Refusal::NoRoom(_) | Refusal::Signal(_))) if motion.speed == 0.0 => {
                driver.blocked_time += seconds;
                request_space(motion, driver, refusal);
                if !motion.is_held_at_signal {
                    self.reroute_if_blocked(slot, driver, seconds);
                }
            }
            Err(_) => {}
        }
    }

    /// The last refusal again, if its cause has not changed. Most tries in a queue end here.
    fn same_refusal(&self, slot: usize, driver: &mut Driver) -> Option<Refusal> {
        let (last_refusal, _) =
            driver.last_refusal.filter(|&(_, until)| self.state.steps < until)?;
        let motion = &self.state.motions[slot];
        match last_refusal {
            RefusalCause::Behind(other, reserved_to) => {
                let other = &self.state.motions[other as usize];
                let queue_position = match other.is_held_at_signal {
                    true => other.follower_queue_position(),
                    false => motion.is_held_at_signal.then_some(motion.queue_position),
                };
                (other.reserved_to == reserved_to && !other.will_arrive)
                    .then_some(Refusal::Queue { queue_position })
            }
            RefusalCause::Signal => {
                self.waits_at_red(motion, driver).then_some(Refusal::Signal(None))
            }
        }
    }

    fn full_try(&mut self, slot: usize, driver: &mut Driver) -> Result<(), Refusal> {
        driver.last_refusal = None;
        self.consider_lane_change(slot, driver);
        // The exact test for passing a blocker is needed only every few seconds. A blocked driver
        // gets here once in `FULL_RETRY` steps, and could miss a shorter window every time.
        let tests_bodies =
            (self.state.steps + slot as u64) % (4 * FULL_RETRY) < FULL_RETRY + RETRY_INTERVAL;
        driver.ignored_foe = tests_bodies.then(|| self.passable_blocker(slot, driver)).flatten();
        let outcome = self.reserve(slot, driver);
        driver.ignored_foe = None;
        outcome?;
        // The first extension may only have reached the start of a zone.
        if driver.last_refusal.is_none() && needs_reservation(&self.state.motions[slot], driver) {
            self.reserve(slot, driver)?;
        }
        Ok(())
    }

    /// Whether a driver is held at a red signal, and has not waited long enough to request space
    /// beyond it.
    fn waits_at_red(&self, motion: &Motion, driver: &mut Driver) -> bool {
        driver.blocked_time < REQUEST_DELAY_AT_RED
            && !self.signals_allow(motion, driver, motion.reserved_to + 1.0)
    }

    fn reserve(&mut self, slot: usize, driver: &mut Driver) -> Result<(), Refusal> {
        let motion = self.state.motions[slot];
        let wanted = motion.front + braking_horizon(&motion, driver) + EXTRA_LENGTH;
        self.extend_course(slot, driver, wanted + EXIT_LENGTH);
        self.find_stop(motion.front, driver);
        let stop = driver.visit.map_or(f64::MAX, |visit| visit.at);
        if motion.reserved_to >= stop {
            return Err(Refusal::NotYet);
        }
        let finish = driver.finish.unwrap_or(f64::MAX);
        let mut zones = Zones::of(&self.network, driver, motion.reserved_to, wanted + EXIT_LENGTH);
        if zones.free_until(motion.reserved_to) > motion.reserved_to + CLEAR {
            let reach = wanted.min(stop).min(finish).min(zones.free_until(motion.reserved_to));
            let found = self.scan(slot, driver, reach);
            apply_space_requests(&mut zones, &found);
            let reserved_to = reach.min(found.free_to).min(zones.free_until(motion.reserved_to));
            if found.free_to <= reserved_to.max(motion.reserved_to + CLEAR)
                && let Some(blocker) = found.blocker
            {
                let behind =
                    RefusalCause::Behind(blocker, self.state.motions[blocker as usize].reserved_to);
                driver.last_refusal = Some((behind, self.state.steps + FULL_RETRY));
            }
            if reserved_to > motion.reserved_to + CLEAR || reserved_to >= stop.min(finish) {
                self.grant(slot, driver, reserved_to, &found);
                return Ok(());
            } else if found.free_to <= motion.reserved_to + CLEAR {
                let ahead =
                    found.leaders.iter().map(|(_, it)| &self.state.motions[it.slot as usize]);
                return Err(Refusal::Queue {
                    queue_position: ahead.filter_map(Motion::follower_queue_position).min(),
                });
            }
        }
        if let Some(visit) =
            driver.visit.as_mut().filter(|_| stop - motion.reserved_to < driver.trip.kind.length())
        {
            visit.at = motion.reserved_to;
            return Err(Refusal::NotYet);
        }
        if self.waits_at_red(&motion, driver) {
            driver.last_refusal = Some((RefusalCause::Signal, self.state.steps + FULL_RETRY));
            return Err(Refusal::Signal(None));
        }
        self.reserve_through_zone(slot, driver)
    }

    /// The zones from the end of the reservation on, the first position beyond them at which the
    /// vehicle may stop, and the vehicles on that stretch.
    fn scan_zone(&mut self, slot: usize, driver: &mut Driver) -> (Zones, f64, ScanResult) {
        let motion = self.state.motions[slot];
        let mut window = motion.reserved_to + 2.0 * EXIT_LENGTH;
        loop {
            self.extend_course(slot, driver, window + EXIT_LENGTH);
            let finish = driver.finish.unwrap_or(f64::MAX);
            let mut zones =
                Zones::of(&self.network, driver, motion.reserved_to, window + EXIT_LENGTH);
            let exit = zones.first_stoppable(motion.reserved_to).min(finish);
            if exit + EXIT_LENGTH <= window {
                let found = self.scan(slot, driver, window.min(finish));
                apply_space_requests(&mut zones, &found);
                let exit = zones.first_stoppable(motion.reserved_to).min(finish);
                if exit + EXIT_LENGTH <= window {
                    return (zones, exit, found);
                }
            }
            window = motion.reserved_to + 2.0 * (window - motion.reserved_to);
        }
    }

    /// If there is no room beyond the next zone, the route index of the edge that is full.
    pub(super) fn first_full_edge(&mut self, slot: usize, driver: &mut Driver) -> Option<usize> {
        let reserved_to = self.state.motions[slot].reserved_to;
        self.extend_course(slot, driver, reserved_to + 2.0 * EXIT_LENGTH);
        let zones = Zones::of(&self.network, driver, reserved_to, reserved_to + 2.0 * EXIT_LENGTH);
        let exit =
            zones.first_stoppable(zones.free_until(reserved_to).min(reserved_to + EXIT_LENGTH));
        let free_to = self.scan(slot, driver, exit).free_to;
        let leg = driver.course.legs[driver.course.index_at(free_to + driver.trip.kind.length())];
        (free_to < exit)
            .then(|| leg.route_index + usize::from(self.network[leg.track].turn().is_some()))
    }

    /// Reserves through the zone that begins at the end of the reservation.
    fn reserve_through_zone(&mut self, slot: usize, driver: &mut Driver) -> Result<(), Refusal> {
        let motion = self.state.motions[slot];
        let stop = driver.visit.map_or(f64::MAX, |visit| visit.at);
        let (mut zones, mut exit, found) = self.scan_zone(slot, driver);
        let finish = driver.finish.unwrap_or(f64::MAX);
        if found.free_to != driver.last_free_to.0 || driver.blocked_time < driver.last_free_to.1 {
            driver.last_free_to = (found.free_to, driver.blocked_time);
        }
        let mut booked_to = driver.booked_to;
        if zones.narrow_length(motion.reserved_to, exit) > MIN_BOOKED_LENGTH {
            if found.obstructed_at <= exit {
                return Err(Refusal::NoRoom(exit));
            }
            booked_to = exit;
            zones.book(if exit >= finish { f64::MAX } else { booked_to });
            exit =
                zones.first_stoppable(motion.reserved_to).max(motion.reserved_to + 1.0).min(finish);
        }
        if !self.signals_allow(&motion, driver, exit) {
            let is_full = found.free_to < exit && driver.blocked_time >= REQUEST_DELAY_AT_RED;
            return Err(Refusal::Signal(is_full.then_some(exit)));
        } else if found.free_to < exit {
            return Err(Refusal::NoRoom(exit));
        } else if self.would_stand_within(driver, &found, exit)
            || must_yield(&motion, driver, &found, exit)
        {
            return Err(Refusal::RightOfWay);
        }
        driver.booked_to = if booked_to >= finish { booked_to + EXIT_LENGTH } else { booked_to };
        let reserved_to =
            (exit + EXIT_LENGTH).min(zones.free_until(exit)).min(found.free_to).min(stop.max(exit));
        self.grant(slot, driver, reserved_to.min(finish), &found);
        Ok(())
    }

    /// Whether a leader has stalled before `exit`, for example for pedestrians, so that the vehicle
    /// would stand inside the zone. A driver who has waited long ignores this.
    fn would_stand_within(&self, driver: &Driver, found: &ScanResult, exit: f64) -> bool {
        /// A leader has stalled after standing for this many steps, which is longer than pulling
        /// away takes.
        const STALL_STEPS: u8 = 30;
        let is_stalled = |(_, leader): &(f64, Leader)| {
            let other = &self.state.motions[leader.slot as usize];
            other.stalled_steps > STALL_STEPS
                && leader.start.max(other.front + leader.offset) < exit
        };
        driver.blocked_time + driver.yield_time < PATIENCE / 4.0
            && found.leaders.iter().any(is_stalled)
    }

    pub(super) fn grant(
        &mut self,
        slot: usize,
        driver: &mut Driver,
        reserved_to: f64,
        found: &ScanResult,
    ) {
        let motion = &mut self.state.motions[slot];
        motion.reserved_to = reserved_to.max(motion.reserved_to);
        motion.will_arrive = driver.finish.is_some_and(|finish| reserved_to >= finish);
        for &(_, leader) in
            found.leaders.iter().filter(|(applies_from, _)| *applies_from <= reserved_to)
        {
            let is_same = |old: &&mut Leader| {
                old.id == leader.id && (old.offset - leader.offset).abs() < 0.01
            };
            match driver.leaders.iter_mut().find(is_same) {
                Some(old) => {
                    (old.start, old.until) =
                        (old.start.min(leader.start), old.until.max(leader.until))
                }
                None => driver.leaders.push(leader),
            }
        }
    }
}

/// Makes a driver who has long been blocked ask others to leave space. A request that has no effect
/// lapses periodically, in case it holds back the very vehicle that would make room.
fn request_space(motion: &mut Motion, driver: &Driver, refusal: Refusal) {
    let end = match refusal {
        _ if driver.blocked_time < REQUEST_DELAY
            || (driver.blocked_time - driver.last_free_to.1) % REQUEST_PERIOD
                > REQUEST_DURATION =>
        {
            None
        }
        Refusal::NoRoom(end) | Refusal::Signal(Some(end)) => Some(end),
        _ => (motion.request_priority > 0.0).then_some(motion.requested_to),
    };
    motion.requested_to = end.map_or(driver.booked_to, |end| end.max(driver.booked_to));
    motion.request_priority = if end.is_some() { driver.blocked_time } else { 0.0 };
}

/// Adds a zone for each stretch that other drivers have asked to be kept clear.
fn apply_space_requests(zones: &mut Zones, found: &ScanResult) {
    if !found.space_requests.is_empty() {
        found.space_requests.iter().for_each(|&(_, from, to)| zones.forbid(from, to));
        zones.sort();
    }
}

/// Gap acceptance: whether a vehicle with right of way would have to slow down for this one.
fn must_yield(motion: &Motion, driver: &Driver, found: &ScanResult, exit: f64) -> bool {
    let gap = ACCEPTED_GAP * (1.0 - driver.yield_time / PATIENCE);
    let is_too_close = |&(at, seconds): &(f64, f32)| {
        let own = super::car_following::seconds_to(motion, driver, at);
        at <= exit && seconds < own.max(found.busy_for) + gap
    };
    gap > 0.0 && found.approaching_foes.iter().any(is_too_close)
}
