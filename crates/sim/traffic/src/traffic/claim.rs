//! Claiming the road ahead.
//!
//! A claim grows freely along open road, up to where the vehicle ahead will at the least have got.
//! It passes a zone only whole, to a place of rest beyond, and only when lights, signs and right of
//! way allow. Whoever claims over an earlier claim waits for that vehicle to go by.

use super::scan::Findings;
use super::zones::{CLEAR, Zones};
use super::{STEP, Traffic};
use crate::vehicle::{Driver, Motion, Stall, Wait};

/// The steps between two tries.
const RETRY: u64 = 3;
/// While the same thing stalls it, a driver looks at all else only after so many steps.
const FULL_RETRY: u64 = 15;
/// A claim is made this many metres longer than need be, so that it is not made too often.
const SPARE: f64 = 10.0;
/// Beyond a zone it reaches this many metres if it can, to make room for those who follow.
const RUN_OUT: f64 = 45.0;
/// Narrows longer than this many metres are booked and then claimed bit by bit.
const LONG_NARROWS: f64 = 30.0;
/// The seconds that must lie between oneself and someone with right of way. After the second
/// number of seconds of giving way, one needs none.
const SAFE_GAP: f32 = 3.0;
const PATIENCE: f32 = 60.0;
/// Someone who has stood this many seconds and has no room asks others to keep clear of their way, and
/// after the second number does so at red too. They ask for the third number in each round of the fourth.
const PLEADS_AFTER: f32 = 6.0;
const PLEADS_AT_RED: f32 = 45.0;
const PLEA: f32 = 97.0;
const ROUND: f32 = 100.0;

/// Why a claim was not made.
#[derive(Clone, Copy, PartialEq)]
enum Refusal {
    /// It is too early to decide, or the vehicle is to call at a stop.
    NotYet,
    /// The vehicle ahead is in the way. If lights are the cause, so many stand before them.
    Queue {
        at_lights: Option<u8>,
    },
    /// With the end of the zone, if there is no room beyond it either.
    Lights(Option<f64>),
    RightOfWay,
    /// There is no room beyond a zone, which ends here.
    Room(f64),
}

/// The metres that a vehicle must have claimed ahead in order to drive on undisturbed.
pub(super) fn horizon(motion: &Motion, driver: &Driver) -> f64 {
    let speed = f64::from(motion.speed);
    speed * speed / (2.0 * f64::from(driver.trip.kind.build().braking)) + 0.6 * speed + 5.0
}

/// Whether a vehicle needs more than it has.
#[inline]
pub(super) fn is_short(motion: &Motion, driver: &Driver) -> bool {
    !motion.leaves && motion.limit - motion.front < horizon(motion, driver)
}

impl Traffic {
    pub(super) fn advance_claim(&mut self, slot: usize, driver: &mut Driver) {
        let outcome = match self.same_refusal(slot, driver) {
            Some(refusal) => Err(refusal),
            None => self.try_afresh(slot, driver),
        };
        driver.next_try = self.state.steps + RETRY;
        let seconds = (RETRY as f64 * STEP) as f32;
        let motion = &mut self.state.motions[slot];
        let place = match outcome {
            Err(Refusal::Lights(_)) => Some(0),
            Err(Refusal::Queue { at_lights }) => at_lights,
            _ => None,
        };
        (motion.is_held, motion.place_in_queue) = (place.is_some(), place.unwrap_or(0));
        if motion.is_held && motion.speed == 0.0 {
            // Waiting for green is not being stuck.
            driver.milestone.1 = (driver.milestone.1 + RETRY).min(self.state.steps);
        }
        match outcome {
            Ok(()) => {
                (driver.blocked, driver.yielded) = (0.0, 0.0);
                (motion.sought, motion.urgency) = (driver.booked, 0.0);
            }
            Err(Refusal::RightOfWay) => driver.yielded += seconds,
            Err(refusal @ (Refusal::Room(_) | Refusal::Lights(_))) if motion.speed == 0.0 => {
                driver.blocked += seconds;
                request_space(motion, driver, refusal);
                if !motion.is_held {
                    self.seek_way_round(slot, driver, seconds);
                }
            }
            Err(_) => {}
        }
    }

    /// The last refusal again, if what caused it has not changed. Most tries in a queue end here.
    fn same_refusal(&self, slot: usize, driver: &mut Driver) -> Option<Refusal> {
        let (stall, _) = driver.stall.filter(|&(_, until)| self.state.steps < until)?;
        let motion = &self.state.motions[slot];
        match stall {
            Stall::Behind(other, limit) => {
                let other = &self.state.motions[other as usize];
                let at_lights = match other.is_held {
                    true => other.next_place(),
                    false => motion.is_held.then_some(motion.place_in_queue),
                };
                (other.limit == limit && !other.leaves).then_some(Refusal::Queue { at_lights })
            }
            Stall::Lights => self.waits_at_red(motion, driver).then_some(Refusal::Lights(None)),
        }
    }

    fn try_afresh(&mut self, slot: usize, driver: &mut Driver) -> Result<(), Refusal> {
        driver.stall = None;
        self.consider_lanes(slot, driver);
        // Once in some seconds is often enough for a closer look. A stalled driver gets here only
        // once in `FULL_RETRY` steps, and would miss a shorter window every time.
        let looks_closer = (self.state.steps + slot as u64) % (4 * FULL_RETRY) < FULL_RETRY + RETRY;
        driver.edges_past = looks_closer.then(|| self.passable_blocker(slot, driver)).flatten();
        let outcome = self.claim(slot, driver);
        driver.edges_past = None;
        outcome?;
        // The first may only have come up to a zone.
        if driver.stall.is_none() && is_short(&self.state.motions[slot], driver) {
            self.claim(slot, driver)?;
        }
        Ok(())
    }

    /// Someone at a red light need not look any farther, unless they have stood there long.
    fn waits_at_red(&self, motion: &Motion, driver: &mut Driver) -> bool {
        driver.blocked < PLEADS_AT_RED && !self.may_pass_lines(motion, driver, motion.limit + 1.0)
    }

    fn claim(&mut self, slot: usize, driver: &mut Driver) -> Result<(), Refusal> {
        let motion = self.state.motions[slot];
        let wanted = motion.front + horizon(&motion, driver) + SPARE;
        self.lay_course(slot, driver, wanted + RUN_OUT);
        self.find_stop(motion.front, driver);
        let stop = driver.call.map_or(f64::MAX, |call| call.at);
        if motion.limit >= stop {
            return Err(Refusal::NotYet);
        }
        let finish = driver.finish.unwrap_or(f64::MAX);
        let mut zones = Zones::of(&self.network, driver, motion.limit, wanted + RUN_OUT);
        if zones.free_until(motion.limit) > motion.limit + CLEAR {
            let reach = wanted.min(stop).min(finish).min(zones.free_until(motion.limit));
            let found = self.scan(slot, driver, reach);
            apply_space_requests(&mut zones, &found);
            let limit = reach.min(found.block).min(zones.free_until(motion.limit));
            if found.block <= limit.max(motion.limit + CLEAR)
                && let Some(blocker) = found.blocker
            {
                let behind = Stall::Behind(blocker, self.state.motions[blocker as usize].limit);
                driver.stall = Some((behind, self.state.steps + FULL_RETRY));
            }
            if limit > motion.limit + CLEAR || limit >= stop.min(finish) {
                self.grant(slot, driver, limit, &found);
                return Ok(());
            } else if found.block <= motion.limit + CLEAR {
                let ahead = found.waits.iter().map(|(_, it)| &self.state.motions[it.slot as usize]);
                return Err(Refusal::Queue {
                    at_lights: ahead.filter_map(Motion::next_place).min(),
                });
            }
        }
        if let Some(call) =
            driver.call.as_mut().filter(|_| stop - motion.limit < driver.trip.kind.length())
        {
            call.at = motion.limit;
            return Err(Refusal::NotYet);
        }
        if self.waits_at_red(&motion, driver) {
            driver.stall = Some((Stall::Lights, self.state.steps + FULL_RETRY));
            return Err(Refusal::Lights(None));
        }
        self.pass_zone(slot, driver)
    }

    /// The zones that begin at the end of the claim, the first place of rest beyond them, and who is there.
    fn survey_zone(&mut self, slot: usize, driver: &mut Driver) -> (Zones, f64, Findings) {
        let motion = self.state.motions[slot];
        let mut window = motion.limit + 2.0 * RUN_OUT;
        loop {
            self.lay_course(slot, driver, window + RUN_OUT);
            let finish = driver.finish.unwrap_or(f64::MAX);
            let mut zones = Zones::of(&self.network, driver, motion.limit, window + RUN_OUT);
            let rest = zones.first_rest(motion.limit).min(finish);
            if rest + RUN_OUT <= window {
                let found = self.scan(slot, driver, window.min(finish));
                apply_space_requests(&mut zones, &found);
                let rest = zones.first_rest(motion.limit).min(finish);
                if rest + RUN_OUT <= window {
                    return (zones, rest, found);
                }
            }
            window = motion.limit + 2.0 * (window - motion.limit);
        }
    }

    /// The step of the trip where there is no room to get past the next zone, if there is none.
    pub(super) fn first_full_step(&mut self, slot: usize, driver: &mut Driver) -> Option<usize> {
        let limit = self.state.motions[slot].limit;
        self.lay_course(slot, driver, limit + 2.0 * RUN_OUT);
        let zones = Zones::of(&self.network, driver, limit, limit + 2.0 * RUN_OUT);
        let rest = zones.first_rest(zones.free_until(limit).min(limit + RUN_OUT));
        let block = self.scan(slot, driver, rest).block;
        let leg = driver.course.legs[driver.course.place_of(block + driver.trip.kind.length())];
        (block < rest).then(|| leg.step + usize::from(self.network[leg.track].turn().is_some()))
    }

    /// Claims through the zone that begins at the end of the claim.
    fn pass_zone(&mut self, slot: usize, driver: &mut Driver) -> Result<(), Refusal> {
        let motion = self.state.motions[slot];
        let stop = driver.call.map_or(f64::MAX, |call| call.at);
        let (mut zones, mut rest, found) = self.survey_zone(slot, driver);
        let finish = driver.finish.unwrap_or(f64::MAX);
        if found.block != driver.room.0 || driver.blocked < driver.room.1 {
            driver.room = (found.block, driver.blocked);
        }
        let mut booked = driver.booked;
        if zones.narrows(motion.limit, rest) > LONG_NARROWS {
            if found.obstructed <= rest {
                return Err(Refusal::Room(rest));
            }
            booked = rest;
            zones.book(if rest >= finish { f64::MAX } else { booked });
            rest = zones.first_rest(motion.limit).max(motion.limit + 1.0).min(finish);
        }
        if !self.may_pass_lines(&motion, driver, rest) {
            let is_short = found.block < rest && driver.blocked >= PLEADS_AT_RED;
            return Err(Refusal::Lights(is_short.then_some(rest)));
        } else if found.block < rest {
            return Err(Refusal::Room(rest));
        } else if self.would_stand_within(driver, &found, rest)
            || must_give_way(&motion, driver, &found, rest)
        {
            return Err(Refusal::RightOfWay);
        }
        driver.booked = if booked >= finish { booked + RUN_OUT } else { booked };
        let limit =
            (rest + RUN_OUT).min(zones.free_until(rest)).min(found.block).min(stop.max(rest));
        self.grant(slot, driver, limit.min(finish), &found);
        Ok(())
    }

    /// Whether someone who must be let go first has stalled, as for people, short of `rest`. A driver
    /// who has waited long takes their place behind them all the same.
    fn would_stand_within(&self, driver: &Driver, found: &Findings, rest: f64) -> bool {
        /// In steps: longer than it takes to pull away.
        const STALLED: u8 = 30;
        let is_stalled = |(_, wait): &(f64, Wait)| {
            let other = &self.state.motions[wait.slot as usize];
            other.stalled > STALLED && wait.start.max(other.front + wait.offset) < rest
        };
        driver.blocked + driver.yielded < PATIENCE / 4.0 && found.waits.iter().any(is_stalled)
    }

    pub(super) fn grant(&mut self, slot: usize, driver: &mut Driver, limit: f64, found: &Findings) {
        let motion = &mut self.state.motions[slot];
        motion.limit = limit.max(motion.limit);
        motion.leaves = driver.finish.is_some_and(|finish| limit >= finish);
        for &(_, wait) in found.waits.iter().filter(|(matters, _)| *matters <= limit) {
            let is_same =
                |old: &&mut Wait| old.id == wait.id && (old.offset - wait.offset).abs() < 0.01;
            match driver.waits.iter_mut().find(is_same) {
                Some(old) => {
                    (old.start, old.until) = (old.start.min(wait.start), old.until.max(wait.until))
                }
                None => driver.waits.push(wait),
            }
        }
    }
}

/// Has a driver who has long lacked room ask others to leave some. While nothing comes of it, the plea
/// lapses now and then, in case it holds back the very one who would make room.
fn request_space(motion: &mut Motion, driver: &Driver, refusal: Refusal) {
    let end = match refusal {
        _ if driver.blocked < PLEADS_AFTER || (driver.blocked - driver.room.1) % ROUND > PLEA => {
            None
        }
        Refusal::Room(end) | Refusal::Lights(Some(end)) => Some(end),
        _ => (motion.urgency > 0.0).then_some(motion.sought),
    };
    motion.sought = end.map_or(driver.booked, |end| end.max(driver.booked));
    motion.urgency = if end.is_some() { driver.blocked } else { 0.0 };
}

/// Adds what others have asked to be kept clear.
fn apply_space_requests(zones: &mut Zones, found: &Findings) {
    if !found.sought.is_empty() {
        found.sought.iter().for_each(|&(_, from, to)| zones.forbid(from, to));
        zones.sort();
    }
}

/// Whether someone with right of way would have to slow for this vehicle.
fn must_give_way(motion: &Motion, driver: &Driver, found: &Findings, rest: f64) -> bool {
    let gap = SAFE_GAP * (1.0 - driver.yielded / PATIENCE);
    let is_too_close = |&(at, seconds): &(f64, f32)| {
        let own = super::following::seconds_to(motion, driver, at);
        at <= rest && seconds < own.max(found.busy_for) + gap
    };
    gap > 0.0 && found.comers.iter().any(is_too_close)
}
