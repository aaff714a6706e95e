//! Lays a vehicle's course a little way ahead along its trip, and lists it with the tracks.

use super::Traffic;
use crate::course::Leg;
use crate::route::Planner;
use crate::vehicle::{Call, Driver, Hold};

/// A course reaches this many seconds and metres ahead, so that others see who is coming.
const FORESIGHT: f64 = 7.0;
const LEAST_AHEAD: f64 = 30.0;
/// The last change of lane ends this many metres before the junction, if there is room.
const BEFORE_JUNCTION: f64 = 25.0;

impl Traffic {
    /// Drops the legs that the tail has left, and adds those that come into view.
    pub(super) fn keep_course(&mut self, slot: usize, driver: &mut Driver) {
        let motion = self.state.motions[slot];
        let kind = driver.trip.kind;
        while driver.course.legs.len() > 1 && motion.front > driver.course.legs[0].to {
            let leg = driver.course.legs[0];
            if motion.front
                <= leg.to + self.network[leg.track].gauge(kind).length() + super::scan::STANDING_GAP
            {
                break;
            }
            self.release(slot, &leg);
            driver.course.legs.pop_front();
            let next = driver.course.legs[0];
            if self.network[leg.track].turn().is_some() {
                self.state.passes[self.network[next.track].way.0 as usize] += 1;
            }
        }
        self.lay_course(
            slot,
            driver,
            motion.front + FORESIGHT * f64::from(motion.speed) + LEAST_AHEAD,
        );
    }

    /// Makes the course reach to `wanted`, or to the end of the trip.
    pub(super) fn lay_course(&mut self, slot: usize, driver: &mut Driver, wanted: f64) {
        while driver.finish.is_none() && driver.course.last().to < wanted {
            let last = driver.course.last();
            let planner = self.follower(driver);
            let crowded = |lane: crate::network::TrackId| self.state.holds[lane.0 as usize].len();
            let next = &driver.trip.steps[last.step + 1];
            let Some((turn, _)) = planner.best_turn(last.track, next, crowded) else {
                // Only a lane that was sure to lead on is entered, so this is a last resort.
                (driver.finish, driver.is_diverted) = (Some(last.to), true);
                return;
            };
            let turn = Leg::whole(&self.network, turn, last.to, last.step);
            let lane =
                Leg::whole(&self.network, self.network[turn.track].next[0], turn.to, last.step + 1);
            self.add_leg(slot, driver, turn);
            self.add_leg(slot, driver, lane);
            self.finish_way(slot, driver, lane.from);
        }
    }

    /// A driver who has a route follows it, also into a street that has just been closed.
    pub(super) fn follower(&self, driver: &Driver) -> Planner<'_> {
        Planner { is_heedless: true, ..self.planner(driver.trip.kind) }
    }

    /// Completes the way of the last leg, from `earliest` on: the changes of lane that the trip
    /// needs, its stop, its end.
    pub(super) fn finish_way(&mut self, slot: usize, driver: &mut Driver, earliest: f64) {
        let (network, leg) = (self.network.clone(), driver.course.last());
        let at_share = |share: f64| (leg.start + share * network[leg.track].length()).max(earliest);
        if leg.step + 1 == driver.trip.steps.len() {
            driver.finish = Some(at_share(driver.trip.shares[1]));
            return;
        }
        let (track, step) = (&network[leg.track], driver.trip.steps[leg.step]);
        let exit = self.follower(driver).best_exit(leg.track, &step, earliest - leg.start);
        let (Some(mut place), Some((exit, _))) = (track.place(), exit) else { return };

        // Those who move left do so after those who move right, or two could each wait for the
        // other's place. With no room for that, all change as they come out of the junction.
        let length = driver.trip.kind.shift_length();
        let needed = length * place.abs_diff(exit) as f64;
        let latest =
            leg.to - BEFORE_JUNCTION - if exit > place { 2.0 * BEFORE_JUNCTION } else { 0.0 };
        let is_pressed = step.trouble[place] == crate::route::DEAD_END;
        let has_stop = driver.trip.stops.iter().any(|stop| stop.0 == leg.step);
        if !is_pressed && !has_stop {
            return;
        }
        let has_room = latest - needed > earliest + BEFORE_JUNCTION;
        let mut at = if is_pressed && has_room { latest - needed } else { earliest };
        while place != exit {
            place = if exit > place { place + 1 } else { place - 1 };
            self.add_shift(slot, driver, network[track.way].lanes[place], at, length);
            at += length;
        }
    }

    /// Has the last leg give way to the lane beside it, over `length` metres from `at`.
    pub(super) fn add_shift(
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
        let hold = Hold { slot: slot as u32, kind: driver.trip.kind, start, from, to };
        self.state.holds[track.0 as usize].push(hold);
        driver.course.legs.push_back(leg);
    }

    pub(super) fn release(&mut self, slot: usize, leg: &Leg) {
        let is_it = |hold: &Hold| hold.slot == slot as u32 && hold.from == leg.from;
        self.state.holds[leg.track.0 as usize].retain(|hold| !is_it(hold));
    }

    fn set_end(&mut self, slot: usize, driver: &mut Driver, to: f64) {
        if let Some(leg) = driver.course.legs.pop_back() {
            self.release(slot, &leg);
            self.add_leg(slot, driver, Leg { to, ..leg });
        }
    }

    /// Drops the legs after the lane at `place`, which runs to its end again.
    pub(super) fn cut_course(&mut self, slot: usize, driver: &mut Driver, place: usize) {
        for leg in driver.course.legs.split_off(place + 1) {
            self.release(slot, &leg);
        }
        let last = driver.course.last();
        self.set_end(slot, driver, last.start + self.network[last.track].length());
        driver.finish = None;
        driver.booked = driver.booked.min(driver.course.last().to);
    }

    /// Finds where the next stop lies, once the course gets there, and keeps to its times.
    pub(super) fn attend_stop(&mut self, slot: usize, driver: &mut Driver) {
        /// The steps that the doors stay open for at least.
        const DWELL: u64 = 100;
        let (motion, now) = (self.state.motions[slot], self.state.steps);
        match &mut driver.call {
            Some(Call { times: Some([_, leaves]), .. }) if now >= *leaves => driver.call = None,
            Some(Call { times: Some(_), .. }) => driver.milestone = (motion.front, now),
            Some(call) if motion.has_reached_limit() && motion.limit >= call.at => {
                call.times = Some([now, now + DWELL]);
            }
            _ => {}
        }
        self.find_stop(motion.front, driver);
    }

    pub(super) fn find_stop(&self, front: f64, driver: &mut Driver) {
        while driver.call.is_none()
            && let Some(&(step, share)) = driver.trip.stops.get(driver.next_stop)
        {
            let is_there =
                |leg: &&Leg| leg.step == step && self.network[leg.track].place().is_some();
            let Some(leg) = driver.course.legs.iter().find(is_there) else {
                let is_to_come =
                    (driver.course.last().step..driver.trip.steps.len()).contains(&step);
                if is_to_come {
                    return;
                }
                driver.next_stop += 1;
                continue;
            };
            // Its middle stands at the stop.
            let length = driver.trip.kind.length();
            let at = leg.start + share * self.network[leg.track].length() + length / 2.0;
            let at = driver.finish.map_or(at, |finish| at.min(finish - 1.0));
            if at > front - length {
                driver.call = Some(Call { stop: driver.next_stop, at, times: None });
            }
            driver.next_stop += 1;
        }
    }
}
