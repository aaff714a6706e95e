//! Thinking again: how fast each way moves, and ways round jams and closures.

use super::{STEP, SURVEY_INTERVAL, Traffic};
use crate::course::Course;
use crate::network::WayId;
use crate::route::{SKIPPED, Start};
use crate::vehicle::Driver;
use crate::{Place, Trip, VehicleId};

/// The seconds over which a way's speed is averaged.
const MEMORY: f32 = 120.0;
/// A way is never reckoned slower than this, in metres a second.
const CRAWL: f32 = 0.3;
/// A driver who has found no room for so many seconds, or that of a line for the second number, looks
/// for another way, and does so again after each of the third.
const PATIENCE: f32 = 20.0;
const LINE_PATIENCE: f32 = 90.0;
const SECOND_THOUGHTS: f32 = 5.0;
/// A line goes back to its route this many ways after one that it cannot take.
pub(super) const DETOUR: usize = 2;
/// A diverted trip ends at this share of its last way.
pub(super) const DIVERTED_SHARE: f64 = 0.9;

/// What a driver does who plans anew and finds no way to their end.
#[derive(Clone, Copy, PartialEq)]
enum Failing {
    KeepOn,
    GoNear,
}

impl Traffic {
    pub(super) fn keep_hours(&mut self) {
        let hour = self.clock() / 3600.0 % 24.0;
        if self.state.conditions.set_hour(&self.network, hour) {
            self.avoid_closures();
        }
    }

    /// Moves each way's speed towards the mean of its vehicles, or towards its limit if it has none.
    pub(super) fn survey_speeds(&mut self) {
        let (network, state) = (&*self.network, &mut self.state);
        let mut sums = vec![(0.0, 0.0); network.ways.len()];
        for (driver, motion) in state.drivers.iter().zip(&state.motions) {
            if let Some(driver) =
                driver.as_ref().filter(|it| it.call.is_none_or(|call| call.times.is_none()))
            {
                let leg = driver.course.legs[driver.course.place_of(motion.front)];
                let way = network[leg.track].way.0 as usize;
                // A cyclist at their own pace is no sign of a jam.
                sums[way].0 += (motion.speed / driver.free_speed).min(1.0);
                sums[way].1 += 1.0;
            }
        }
        let weight = (SURVEY_INTERVAL as f64 * STEP) as f32 / MEMORY;
        for ((speed, way), (sum, count)) in
            state.conditions.speeds.iter_mut().zip(&network.ways).zip(sums)
        {
            let now = if count > 0.0 { way.speed * sum / count } else { way.speed };
            *speed += (now.max(CRAWL) - *speed) * weight;
        }
    }

    /// Has those whose way is closed ahead go round.
    pub(super) fn avoid_closures(&mut self) {
        for slot in 0..self.state.drivers.len() {
            self.with_driver(slot, |traffic, driver| traffic.avoid_closure(slot, driver));
        }
    }

    /// Has the vehicles of lines, which put that off, do so.
    pub(super) fn divert_lines(&mut self) {
        for slot in 0..self.state.drivers.len() {
            if self.state.drivers[slot].as_ref().is_some_and(|it| !it.trip.stops.is_empty()) {
                self.with_driver(slot, |traffic, driver| traffic.avoid_closure(slot, driver));
            }
        }
    }

    /// Has a driver whose way is closed ahead go round, once the stops well before that are served.
    pub(super) fn avoid_closure(&mut self, slot: usize, driver: &mut Driver) {
        let (planner, trip) = (self.planner(driver.trip.kind), &driver.trip);
        let next = driver.course.legs[self.last_claimed(slot, driver)].step + 1;
        let mut closed = (next..trip.steps.len())
            .filter(|&step| planner.open_lanes(trip.steps[step].way).next().is_none());
        let Some(first) = closed.next() else { return };
        let last = closed.next_back().unwrap_or(first);
        let on_the_way = next..(first + 1).saturating_sub(DETOUR);
        if !trip.stops.iter().any(|stop| on_the_way.contains(&stop.0)) {
            self.reroute(slot, driver, last, &[], Failing::GoNear);
        }
    }

    /// The seconds that a trip takes at the speed limits, and those that queues add to them now.
    pub fn travel_time(&self, trip: &Trip) -> [f32; 2] {
        let ways = trip.steps.iter().map(|step| self.seconds_on(step.way));
        ways.fold([0.0; 2], |sum, way| [sum[0] + way[0], sum[1] + way[1]])
    }

    fn seconds_on(&self, id: WayId) -> [f32; 2] {
        let (way, speed) = (&self.network[id], self.state.conditions.speeds[id.0 as usize]);
        let free = way.length as f32 / way.speed;
        [free, way.length as f32 / speed - free]
    }

    /// Has some of those who have a jam ahead look for a quicker way.
    pub(super) fn avoid_jams(&mut self) {
        /// Each thinks of it in one of so many surveys, or fewer if more than the second number would.
        const TURNS: usize = 3;
        const MOST: usize = 300;
        /// A jam costs more than so many seconds within so many ways.
        const DELAY: f32 = 60.0;
        const AHEAD: usize = 20;
        let slots = self.state.drivers.len();
        let turns = TURNS.max(slots / MOST);
        let first = (self.state.steps / SURVEY_INTERVAL) as usize % turns;
        for slot in (first..slots).step_by(turns) {
            self.with_driver(slot, |traffic, driver| {
                let next = driver.course.legs[traffic.last_claimed(slot, driver)].step + 1;
                let ahead = driver.trip.steps.iter().skip(next).take(AHEAD);
                let lost: f32 = ahead.map(|step| traffic.seconds_on(step.way)[1]).sum();
                // Those who lack room have their place in the turns to lose.
                if lost > DELAY && !driver.trip.is_fixed && driver.blocked == 0.0 {
                    traffic.reroute(slot, driver, next, &[], Failing::KeepOn);
                }
            });
        }
    }

    /// Now and then has a driver who finds no room take another turn, if one has room. That also
    /// undoes a ring of full streets.
    pub(super) fn seek_way_round(&mut self, slot: usize, driver: &mut Driver, since_last: f32) {
        /// So many other turns are tried.
        const TRIES: usize = 3;
        let patience = if driver.trip.is_fixed { LINE_PATIENCE } else { PATIENCE };
        if driver.blocked < patience || driver.blocked % SECOND_THOUGHTS >= since_last {
            return;
        }
        let (before, motion) = (driver.clone(), self.state.motions[slot]);
        let place = self.last_claimed(slot, driver);
        let own = driver.course.legs[place].step;
        let mut tried = Vec::new();
        loop {
            let Some(full) = self.first_full_step(slot, driver) else { return };
            let full = full.max(own + 1);
            let Some(step) = driver.trip.steps.get(full).filter(|_| tried.len() < TRIES) else {
                break;
            };
            tried.push((full - own, step.way));
            if !self.reroute(slot, driver, full, &tried, Failing::KeepOn) {
                break;
            }
        }
        driver.course.legs.iter().for_each(|leg| self.release(slot, leg));
        *driver = Driver { course: Course::default(), ..before.clone() };
        before.course.legs.into_iter().for_each(|leg| self.add_leg(slot, driver, leg));
        self.state.motions[slot] = motion;
    }

    /// Sends a vehicle to another destination, by the quickest route from the end of the road that it
    /// has already claimed. A bus or tram leaves its line, after the stop that it stands at.
    ///
    /// Returns `false`, and changes nothing, if the vehicle is unknown or there is no route.
    pub fn set_goal(&mut self, id: VehicleId, to: Place) -> bool {
        let Some(slot) = self.slot_of(id) else { return false };
        let was_leaving = self.state.motions[slot].leaves;
        let mut is_routed = false;
        self.with_driver(slot, |traffic, driver| is_routed = traffic.redirect(slot, driver, to));
        // Others may have claimed the road on the assumption that the vehicle would be gone.
        if is_routed && was_leaving {
            let revoked = self.revoke_claims(&self.with_dependants(vec![slot]));
            self.restore_claims(&revoked);
            self.extend_claims(&revoked);
        }
        is_routed
    }

    /// Replaces a trip's route beyond the claim by one to `goal`. Returns whether there is one.
    fn redirect(&mut self, slot: usize, driver: &mut Driver, goal: Place) -> bool {
        if goal != driver.trip.destination() {
            let (place, limit) = (self.last_claimed(slot, driver), self.state.motions[slot].limit);
            let (leg, planner) = (driver.course.legs[place], self.planner(driver.trip.kind));
            let earliest = Course::first_free_position(driver.course.legs.range(..=place), limit);
            let behind = earliest - leg.start;
            let ways = planner.search(Start::In(leg.track, behind), goal, &[]).unwrap_or_default();
            let steps = planner.steps(&ways, &[]);
            if !planner.leads_on(leg.track, &steps, behind) {
                return false;
            }
            driver.trip.steps.truncate(leg.step);
            driver.trip.steps.extend(steps);
            driver.trip.shares[1] = goal.share;
            // Narrows were checked for oncoming traffic only up to the old end.
            driver.booked = driver.booked.min(driver.finish.unwrap_or(f64::MAX));
            self.cut_course(slot, driver, place);
            self.finish_way(slot, driver, earliest);
            let motion = &mut self.state.motions[slot];
            (motion.sought, motion.urgency) = (driver.booked, 0.0);
        }
        driver.call = driver.call.filter(|call| call.times.is_some());
        driver.trip.stops.iter_mut().for_each(|stop| stop.0 = SKIPPED);
        (driver.trip.is_fixed, driver.trip.is_line, driver.is_diverted) = (false, false, false);
        true
    }

    /// The place among a course's legs of the last lane that the driver is bound to.
    fn last_claimed(&self, slot: usize, driver: &Driver) -> usize {
        let bound = self.state.motions[slot].limit.max(driver.booked);
        driver.course.last_lane_before(&self.network, bound)
    }

    /// Plans anew from the end of the claim, past the step that `fails`, and says whether it could.
    fn reroute(
        &mut self,
        slot: usize,
        driver: &mut Driver,
        fails: usize,
        avoided: &[(usize, WayId)],
        failing: Failing,
    ) -> bool {
        let motion = self.state.motions[slot];
        let place = self.last_claimed(slot, driver);
        let (leg, trip) = (driver.course.legs[place], &driver.trip);
        let rejoins =
            if trip.is_fixed { fails + DETOUR } else { usize::MAX }.min(trip.steps.len() - 1);
        let is_last = rejoins + 1 == trip.steps.len();
        let goal = if is_last {
            trip.destination()
        } else {
            Place { way: trip.steps[rejoins].way, share: 0.0 }
        };
        let earliest =
            Course::first_free_position(driver.course.legs.range(..=place), motion.limit);
        let planner = self.planner(trip.kind);
        let (detour, is_reached) =
            match planner.search(Start::In(leg.track, earliest - leg.start), goal, avoided) {
                Ok(ways) => (ways, true),
                Err(nearest) if failing == Failing::GoNear => (nearest, false),
                Err(_) => return false,
            };
        let after = trip.steps[rejoins + 1..].iter().filter(|_| is_reached).map(|step| step.way);
        let ways: Vec<WayId> = detour.iter().copied().chain(after).collect();
        let steps = planner.steps(&ways, &[]);
        if motion.leaves || !planner.leads_on(leg.track, &steps, earliest - leg.start) {
            return false;
        }

        // The stops that the detour passes by are left out.
        let (trip, rejoined) = (&mut driver.trip, leg.step + detour.len() - 1);
        for stop in
            trip.stops.iter_mut().filter(|stop| (leg.step + 1..usize::MAX / 2).contains(&stop.0))
        {
            stop.0 =
                if is_reached && stop.0 >= rejoins { stop.0 - rejoins + rejoined } else { SKIPPED };
        }
        if let Some(call) = driver.call.take_if(|call| trip.stops[call.stop].0 > leg.step) {
            driver.next_stop = call.stop;
        }
        trip.steps.truncate(leg.step);
        trip.steps.extend(steps);
        if !is_reached {
            (trip.shares[1], driver.is_diverted) = (DIVERTED_SHARE, true);
        }
        self.cut_course(slot, driver, place);
        self.finish_way(slot, driver, earliest);
        let motion = &mut self.state.motions[slot];
        (motion.sought, motion.urgency) = (driver.booked, 0.0);
        true
    }
}
