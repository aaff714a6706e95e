//! Extends each vehicle's course a short way along its route, registers the legs with their tracks,
//! and finds the stops on them.

use super::Traffic;
use super::dry_run::{DryRun, Margin};
use crate::course::Leg;
use crate::route::Planner;
use crate::vehicle::{Driver, StopVisit, TrackUser};

/// A course reaches this far ahead at the current speed, so that others see who is approaching, in
/// seconds.
const LOOK_AHEAD_TIME: f64 = 7.0;
/// A course reaches this much farther still, in metres.
const MIN_LOOK_AHEAD: f64 = 30.0;
/// The last lane change ends this far before the junction if there is room, in metres.
const JUNCTION_MARGIN: f64 = 25.0;

impl Traffic {
    /// Drops the legs that the tail has left, and adds those that come within the look-ahead
    /// distance.
    pub(super) fn update_course(&mut self, slot: usize, driver: &mut Driver) {
        let motion = self.state.motions[slot];
        let kind = driver.trip.kind;
        while driver.course.legs.len() > 1 && motion.front > driver.course.legs[0].to {
            let leg = driver.course.legs[0];
            if motion.front
                <= leg.to
                    + self.network[leg.track].size_class(kind).length()
                    + super::scan::STANDING_GAP
            {
                break;
            }
            self.release(slot, &leg);
            driver.course.legs.pop_front();
            let next = driver.course.legs[0];
            if self.network[leg.track].turn().is_some() {
                self.state.passes[self.network[next.track].edge.0 as usize] += 1;
            }
        }
        self.extend_course(
            slot,
            driver,
            motion.front + LOOK_AHEAD_TIME * f64::from(motion.speed) + MIN_LOOK_AHEAD,
        );
    }

    /// Extends the course to the position `wanted`, or to the end of the trip.
    pub(super) fn extend_course(&mut self, slot: usize, driver: &mut Driver, wanted: f64) {
        while driver.finish.is_none() && driver.course.last().to < wanted {
            let last = driver.course.last();
            let planner = self.committed_planner(driver);
            let crowded = |lane: crate::network::TrackId| self.state.users[lane.0 as usize].len();
            let next = &driver.trip.route[last.route_index + 1];
            let Some((turn, _)) = planner.best_turn(last.track, next, crowded) else {
                // A vehicle enters only lanes that lead on, so this is a last resort.
                (driver.finish, driver.is_diverted) = (Some(last.to), true);
                return;
            };
            let turn = Leg::whole(&self.network, turn, last.to, last.route_index);
            let lane = Leg::whole(
                &self.network,
                self.network[turn.track].next[0],
                turn.to,
                last.route_index + 1,
            );
            self.add_leg(slot, driver, turn);
            self.add_leg(slot, driver, lane);
            self.complete_edge(slot, driver, lane.from);
        }
    }

    /// The planner for following a chosen route, even into a street that has just been closed.
    pub(super) fn committed_planner(&self, driver: &Driver) -> Planner<'_> {
        Planner { ignores_closures: true, ..self.planner(driver.trip.kind) }
    }

    /// Completes the edge of the last leg from the position `earliest` on. Adds the lane changes
    /// that the route or a stop requires, or sets the end of the trip.
    pub(super) fn complete_edge(&mut self, slot: usize, driver: &mut Driver, earliest: f64) {
        let (network, leg) = (self.network.clone(), driver.course.last());
        let at_fraction =
            |fraction: f64| (leg.start + fraction * network[leg.track].length()).max(earliest);
        if leg.route_index + 1 == driver.trip.route.len() {
            driver.finish = Some(at_fraction(driver.trip.fractions[1]).min(leg.to));
            return;
        }
        let (track, route_edge) = (&network[leg.track], driver.trip.route[leg.route_index]);
        let exit =
            self.committed_planner(driver).best_exit(leg.track, &route_edge, earliest - leg.start);
        let (Some(mut index), Some((exit, _))) = (track.lane_index(), exit) else { return };

        // Changes to the left come after changes to the right, or two vehicles could each wait for
        // the other's place. If there is no room for that, all change as they leave the junction.
        let length = driver.trip.kind.lane_change_length();
        let needed = length * index.abs_diff(exit) as f64;
        let latest =
            leg.to - JUNCTION_MARGIN - if exit > index { 2.0 * JUNCTION_MARGIN } else { 0.0 };
        let must_change = route_edge.lane_costs[index] == crate::route::DEAD_END;
        let has_stop = driver.trip.stops.iter().any(|stop| stop.0 == leg.route_index);
        if !must_change && !has_stop {
            return;
        }
        let has_room = latest - needed > earliest + JUNCTION_MARGIN;
        let mut at = if must_change && has_room { latest - needed } else { earliest };
        while index != exit {
            index = if exit > index { index + 1 } else { index - 1 };
            self.add_lane_change(slot, driver, network[track.edge].lanes[index], at, length);
            at += length;
        }
    }

    /// Adds a change from the last leg to an adjacent lane, over `length` metres from the position
    /// `at`.
    pub(super) fn add_lane_change(
        &mut self,
        slot: usize,
        driver: &mut Driver,
        lane: crate::network::TrackId,
        at: f64,
        length: f64,
    ) {
        let own = driver.course.last();
        let beside = own.beside(&self.network, lane, at);
        self.set_end(slot, driver, (at + length).min(own.to).min(beside.to));
        self.add_leg(slot, driver, beside);
    }

    pub(super) fn add_leg(&mut self, slot: usize, driver: &mut Driver, leg: Leg) {
        let Leg { track, start, from, to, .. } = leg;
        let user = TrackUser { slot: slot as u32, kind: driver.trip.kind, start, from, to };
        self.state.users[track.0 as usize].push(user);
        driver.course.legs.push_back(leg);
    }

    pub(super) fn release(&mut self, slot: usize, leg: &Leg) {
        let is_this_leg = |user: &TrackUser| user.slot == slot as u32 && user.from == leg.from;
        self.state.users[leg.track.0 as usize].retain(|user| !is_this_leg(user));
    }

    fn set_end(&mut self, slot: usize, driver: &mut Driver, to: f64) {
        if let Some(leg) = driver.course.legs.pop_back() {
            self.release(slot, &leg);
            self.add_leg(slot, driver, Leg { to, ..leg });
        }
    }

    /// Drops the legs after the lane at `index`, and extends that leg to the end of its lane.
    pub(super) fn cut_course(&mut self, slot: usize, driver: &mut Driver, index: usize) {
        for leg in driver.course.legs.split_off(index + 1) {
            self.release(slot, &leg);
        }
        let last = driver.course.last();
        self.set_end(slot, driver, last.start + self.network[last.track].length());
        driver.finish = None;
        driver.committed_to = driver.committed_to.min(driver.course.last().to);
        driver.next_full_try = 0;
        // An empty request remains, so that a red light does not hide what the vehicle waits for.
        let motion = &mut self.state.motions[slot];
        motion.requested_to = motion.requested_to.min(motion.reserved_to);
    }

    /// Lets `change` alter a driver's route or course beyond the reservation. Keeps the change if
    /// `change` returns `true` and the vehicle would not be in a deadlock on its new course.
    pub(super) fn try_change(
        &mut self,
        slot: usize,
        driver: &mut Driver,
        change: impl FnOnce(&mut Self, &mut Driver) -> bool,
    ) -> bool {
        let (before, motion) = (driver.clone(), self.state.motions[slot]);
        let margin = if motion.is_gridlocked { Margin::None } else { Margin::ALWAYS };
        if change(self, driver)
            && DryRun::new(self, slot, driver).check(motion.reserved_to, &margin).is_ok()
        {
            driver.committed_to = self.end_of_narrow_stretch(slot, driver, motion.reserved_to);
            return true;
        }
        driver.course.legs.iter().for_each(|leg| self.release(slot, leg));
        *driver = before;
        let legs = std::mem::take(&mut driver.course.legs);
        legs.into_iter().for_each(|leg| self.add_leg(slot, driver, leg));
        self.state.motions[slot] = motion;
        false
    }

    /// Begins and ends the dwell at the current stop, and looks for the next stop.
    pub(super) fn update_stop_visit(&mut self, slot: usize, driver: &mut Driver) {
        /// The minimum dwell time, in steps.
        const MIN_DWELL: u64 = 100;
        let (motion, now) = (self.state.motions[slot], self.state.steps);
        match &mut driver.visit {
            Some(StopVisit { times: Some([_, departs]), .. }) if now >= *departs => {
                driver.visit = None
            }
            Some(StopVisit { times: Some(_), .. }) => driver.last_progress = (motion.front, now),
            Some(visit)
                if motion.has_reached_reservation_end() && motion.reserved_to >= visit.at =>
            {
                visit.times = Some([now, now + MIN_DWELL]);
            }
            _ => {}
        }
        self.find_stop(motion.front, driver);
    }

    /// Sets the position of the next stop, once the course reaches its edge.
    pub(super) fn find_stop(&self, front: f64, driver: &mut Driver) {
        while driver.visit.is_none()
            && let Some(&(route_index, fraction)) = driver.trip.stops.get(driver.next_stop)
        {
            let is_on_edge = |leg: &&Leg| {
                leg.route_index == route_index && self.network[leg.track].lane_index().is_some()
            };
            let Some(leg) = driver.course.legs.iter().find(is_on_edge) else {
                let is_ahead = (driver.course.last().route_index..driver.trip.route.len())
                    .contains(&route_index);
                if is_ahead {
                    return;
                }
                driver.next_stop += 1;
                continue;
            };
            // The vehicle's centre stands at the stop.
            let length = driver.trip.kind.length();
            let at = leg.start + fraction * self.network[leg.track].length() + length / 2.0;
            let at = driver.finish.map_or(at, |finish| at.min(finish - 1.0));
            if at > front - length {
                driver.visit = Some(StopVisit { stop: driver.next_stop, at, times: None });
            }
            driver.next_stop += 1;
        }
    }
}
