//! Reserving the road ahead.
//!
//! On open road, a reservation grows up to the position that the leader is certain to have cleared.
//! It crosses a zone only as a whole, to a position beyond it where the vehicle may stop, and only
//! when signals, signs and right of way allow. A vehicle that reserves over an earlier reservation
//! waits for that vehicle to pass. Every new end of a reservation needs [admission](super::admission).

use super::car_following::{free_speed, seconds_to};
use super::scan::{Approach, STANDING_GAP, ScanResult};
use super::wait_for::Wait;
use super::zones::{CLEAR, Selection, Zones};
use super::{STEP, Traffic};
use crate::vehicle::{Driver, Leader, Motion};

/// The steps between two tries to extend a reservation.
const RETRY_INTERVAL: u64 = 3;
/// The steps between two full tries, while the cause of the last refusal is unchanged.
pub(super) const FULL_RETRY: u64 = 15;
/// A reservation is made this much longer than necessary, so that it is extended less often, in
/// metres.
const EXTRA_LENGTH: f64 = 10.0;
/// A reservation reaches this far beyond a zone if it can, to make room for followers, in metres.
const EXIT_LENGTH: f64 = 45.0;
/// The time that a driver wants to spare ahead of a vehicle with right of way, in seconds.
const ACCEPTED_GAP: f32 = 3.0;
/// That time grows from zero between these speeds of the faster of the two vehicles, in m/s. The
/// speeds are fitted to the entry capacity of roundabouts.
const GAP_SPEEDS: [f32; 2] = [6.0, 12.0];
/// The accepted gap shrinks to zero over this time spent yielding, in seconds.
const PATIENCE: f32 = 60.0;

/// Why a reservation was not extended.
#[derive(Clone, Copy)]
enum Refusal {
    /// The vehicle must first serve a stop.
    Stop,
    /// A signal or a stop sign.
    Signal,
    RightOfWay,
    /// The vehicle needs the road up to `needed_to`. The blocker, a slot, is in the way or has
    /// requested that road; without one, an obstacle is in the way.
    NoRoom {
        blocker: Option<u32>,
        needed_to: f64,
    },
    /// At `needed_to` the vehicle would be in a deadlock with the one in a slot.
    NotAdmitted {
        slot: u32,
        needed_to: f64,
    },
}

impl Refusal {
    fn not_admitted(needed_to: f64) -> impl Fn(u32) -> Self {
        move |slot| Self::NotAdmitted { slot, needed_to }
    }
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
        let (now, seconds) = (self.state.steps, (RETRY_INTERVAL as f64 * STEP) as f32);
        driver.next_try = now + RETRY_INTERVAL;
        if !self.is_refusal_unchanged(slot, driver) {
            let refusal = self.full_try(slot, driver).err();
            self.note_refusal(slot, driver, refusal);
            match refusal {
                None | Some(Refusal::Stop) => return,
                Some(Refusal::RightOfWay) => driver.yield_time += seconds,
                Some(_) => {}
            }
        }
        let motion = &mut self.state.motions[slot];
        if motion.speed == 0.0 {
            motion.blocked_time += seconds;
            match motion.is_held_at_signal {
                // Waiting for green does not count as being stuck.
                true => driver.last_progress.1 = (driver.last_progress.1 + RETRY_INTERVAL).min(now),
                false => self.reroute_if_blocked(slot, driver, seconds),
            }
        }
    }

    /// Whether what the vehicle waits for is as it was at the last try. Most tries in a queue end
    /// here.
    fn is_refusal_unchanged(&self, slot: usize, driver: &mut Driver) -> bool {
        let motion = &self.state.motions[slot];
        self.state.steps < driver.next_full_try
            && match motion.waits_for {
                Wait::Vehicle(other) => {
                    self.state.motions[other as usize].reserved_to == driver.blocker_reserved_to
                }
                Wait::Signal => !self.signals_allow(
                    motion,
                    driver,
                    motion.reserved_to..motion.reserved_to + 1.0,
                ),
                Wait::Nothing | Wait::Obstacle => false,
            }
    }

    /// Sets the vehicle's edge in the wait-for graph, and the road that it asks others to leave free.
    fn note_refusal(&mut self, slot: usize, driver: &mut Driver, refusal: Option<Refusal>) {
        let waits_for = match refusal {
            Some(Refusal::NoRoom { blocker, needed_to }) => {
                self.request(slot, driver, needed_to, Zones::of);
                blocker.map_or(Wait::Obstacle, Wait::Vehicle)
            }
            // The other vehicle may be oncoming, anywhere in the narrow stretch ahead.
            Some(Refusal::NotAdmitted { slot: other, needed_to }) => {
                self.request(slot, driver, needed_to, Zones::with_narrow);
                Wait::Vehicle(other)
            }
            Some(Refusal::Signal) => Wait::Signal,
            _ => Wait::Nothing,
        };
        let is_held_at_signal = match waits_for {
            Wait::Vehicle(other) => {
                let other = &self.state.motions[other as usize];
                driver.blocker_reserved_to = other.reserved_to;
                other.is_held_at_signal
            }
            _ => waits_for == Wait::Signal,
        };
        driver.next_full_try = self.state.steps + FULL_RETRY;
        let motion = &mut self.state.motions[slot];
        (motion.waits_for, motion.is_held_at_signal) = (waits_for, is_held_at_signal);
    }

    /// Requests the road to the end of the zones at a position. A request only grows until the
    /// vehicle gets its turn.
    fn request(&mut self, slot: usize, driver: &mut Driver, at: f64, zones: Selection) {
        let end = self.end_of_zones(slot, driver, at, zones);
        let requested_to = &mut self.state.motions[slot].requested_to;
        *requested_to = end.max(*requested_to);
    }

    fn full_try(&mut self, slot: usize, driver: &mut Driver) -> Result<(), Refusal> {
        self.consider_lane_change(slot, driver);
        if self.consider_overtaking(slot, driver).is_some() {
            return Ok(());
        }
        match self.reserve(slot, driver) {
            Err(refusal @ (Refusal::NoRoom { .. } | Refusal::NotAdmitted { .. }))
                if self.state.motions[slot].is_gridlocked =>
            {
                self.resolve_gridlock(slot, driver).ok_or(refusal)
            }
            // The first extension may only have reached the start of a zone.
            Ok(()) if needs_reservation(&self.state.motions[slot], driver) => {
                self.reserve(slot, driver)
            }
            outcome => outcome,
        }
    }

    fn reserve(&mut self, slot: usize, driver: &mut Driver) -> Result<(), Refusal> {
        let motion = self.state.motions[slot];
        let from = motion.reserved_to;
        let wanted = motion.front + braking_horizon(&motion, driver) + EXTRA_LENGTH;
        self.extend_course(slot, driver, wanted + EXIT_LENGTH);
        self.find_stop(motion.front, driver);
        let stop = driver.visit.map_or(f64::MAX, |visit| visit.at);
        if from >= stop {
            return Err(Refusal::Stop);
        }
        let end = stop.min(driver.finish.unwrap_or(f64::MAX));
        let mut zones = Zones::of(&self.network, driver, from, wanted + EXIT_LENGTH);
        if zones.free_until(from) > from + CLEAR {
            let reach = wanted.min(end).min(zones.free_until(from));
            let found = self.scan(slot, driver, reach);
            zones.forbid_requested(&found);
            let reserved_to = reach.min(found.free_to).min(zones.free_until(from));
            if reserved_to > from + CLEAR || reserved_to >= end {
                self.admit(slot, driver, reserved_to, &found)
                    .map_err(Refusal::not_admitted(reserved_to))?;
                self.grant(slot, driver, reserved_to, &found);
                return Ok(());
            } else if found.free_to <= from + CLEAR {
                let needed_to = from + driver.trip.kind.length();
                return Err(Refusal::NoRoom { blocker: found.blocker, needed_to });
            }
        }
        if let Some(visit) =
            driver.visit.as_mut().filter(|_| stop - from < driver.trip.kind.length())
        {
            visit.at = from;
            return Err(Refusal::Stop);
        }
        self.reserve_through_zone(slot, driver)
    }

    /// Reserves through the zone, or the requested stretch, that begins at the end of the
    /// reservation.
    fn reserve_through_zone(&mut self, slot: usize, driver: &mut Driver) -> Result<(), Refusal> {
        let motion = self.state.motions[slot];
        let from = motion.reserved_to;
        let needed_to = self.end_of_zones(slot, driver, from, Zones::of);
        // A vehicle that has lacked room at green keeps its edge in the wait-for graph during red.
        let is_red = !self.signals_allow(&motion, driver, from..needed_to);
        if is_red && motion.requested_to < from {
            return Err(Refusal::Signal);
        }
        self.extend_course(slot, driver, needed_to + 2.0 * EXIT_LENGTH);
        let finish = driver.finish.unwrap_or(f64::MAX);
        let reach = finish.min(needed_to + EXIT_LENGTH);
        let found = self.scan(slot, driver, reach);
        if found.free_to < needed_to {
            return Err(Refusal::NoRoom { blocker: found.blocker, needed_to });
        }

        // A vehicle may drive through the road that another has requested, but not stop on it.
        let mut zones = Zones::of(&self.network, driver, from, reach + EXIT_LENGTH);
        zones.forbid_requested(&found);
        let exit = zones.first_stoppable(from).min(finish);
        if let Some(request) = found.requests.iter().find(|it| it.from <= exit)
            && (exit > reach.min(found.free_to)
                || !self.signals_allow(&motion, driver, needed_to..exit))
        {
            return Err(Refusal::NoRoom { blocker: Some(request.slot), needed_to });
        } else if !is_red && self.must_yield(&motion, driver, &found, exit) {
            return Err(Refusal::RightOfWay);
        }
        let stop = driver.visit.map_or(f64::MAX, |visit| visit.at);
        let reserved_to = reach.min(zones.free_until(exit)).min(found.free_to).min(stop.max(exit));
        self.admit(slot, driver, reserved_to, &found)
            .map_err(Refusal::not_admitted(reserved_to))?;
        if is_red {
            return Err(Refusal::Signal);
        }
        self.grant(slot, driver, reserved_to, &found);
        Ok(())
    }

    /// Gap acceptance: whether a vehicle with right of way would have to slow down for this one, or
    /// this one would stand inside the zone behind a leader that pedestrians hold up.
    fn must_yield(&self, motion: &Motion, driver: &Driver, found: &ScanResult, exit: f64) -> bool {
        let patience = 1.0 - driver.yield_time / PATIENCE;
        let is_too_close = |foe: &Approach| {
            // A driver who has to slow down for the turn arrives later.
            let last_speed = free_speed(&self.network, driver, foe.at);
            let mean_speed = last_speed.midpoint(motion.speed.max(last_speed));
            let own =
                seconds_to(motion, driver, foe.at).max((foe.at - motion.front) as f32 / mean_speed);
            let [slow, fast] = GAP_SPEEDS;
            let share = (foe.speed.max(motion.speed) - slow) / (fast - slow);
            let gap = ACCEPTED_GAP * share.clamp(0.0, 1.0);
            foe.at <= exit && foe.seconds < own.max(found.busy_for) + patience * gap
        };
        let is_held_up = |(_, leader): &(f64, Leader)| {
            let other = &self.state.motions[leader.slot as usize];
            other.is_held_up_by_people && leader.start.max(other.front + leader.offset) < exit
        };
        patience > 0.0
            && (found.approaching_foes.iter().any(is_too_close)
                || found.leaders.iter().any(is_held_up))
    }

    pub(super) fn grant(
        &mut self,
        slot: usize,
        driver: &mut Driver,
        reserved_to: f64,
        found: &ScanResult,
    ) {
        // The course then reaches through a narrow stretch, where oncoming drivers see it.
        driver.committed_to = self.end_of_narrow_stretch(slot, driver, reserved_to);
        driver.yield_time = 0.0;
        let motion = &mut self.state.motions[slot];
        motion.reserved_to = reserved_to.max(motion.reserved_to);
        motion.will_arrive = driver.finish.is_some_and(|finish| reserved_to >= finish);
        (motion.blocked_time, motion.requested_to) = (0.0, f64::MIN);
        (motion.is_gridlocked, motion.is_in_cycle) = (false, false);
        for &(_, leader) in
            found.leaders.iter().filter(|(applies_from, _)| *applies_from <= reserved_to)
        {
            // Two constraints are joined only if the old reservation then depends on nothing new.
            // Otherwise an earlier reservation could wait for a later one.
            let is_same = |old: &&mut Leader| {
                old.id == leader.id
                    && (old.offset - leader.offset).abs() < 0.01
                    && (old.until >= leader.until
                        || old.until + old.offset - STANDING_GAP > leader.start - 1e-6)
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
