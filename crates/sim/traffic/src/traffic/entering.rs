//! How vehicles come on to the road and leave it.

use super::scan::STANDING_GAP;
use super::zones::{CLEAR, Zones};
use super::{Arrival, Traffic, following};
use crate::course::Leg;
use crate::network::TrackId;
use crate::vehicle::{Driver, Motion};
use crate::{People, Trip, VehicleId};

/// Nobody pulls out within this many metres of a person.
const ELBOW_ROOM: f64 = 1.5;

impl Traffic {
    /// Puts a vehicle on the road, if there is room for it now. One from beyond the map comes in
    /// at speed, and any other pulls out from rest.
    pub fn enter(&mut self, trip: &Trip, people: &dyn People) -> Option<VehicleId> {
        let (planner, step) = (self.planner(trip.kind), &trip.steps[0]);
        let behind = trip.shares[0] * self.network[step.way].length + trip.kind.length();
        let mut lanes: Vec<(u8, usize, TrackId)> = (planner.open_lanes(step.way))
            .filter_map(|lane| {
                let (_, trouble) = planner.best_exit(lane, step, behind)?;
                Some((trouble, self.state.holds[lane.0 as usize].len(), lane))
            })
            .collect();
        lanes.sort_unstable();
        lanes.into_iter().find_map(|(.., lane)| self.enter_lane(trip, lane, people))
    }

    fn enter_lane(&mut self, trip: &Trip, lane: TrackId, people: &dyn People) -> Option<VehicleId> {
        let slot =
            self.state.free_slots.pop().map_or(self.state.drivers.len(), |slot| slot as usize);
        if slot == self.state.drivers.len() {
            self.state.drivers.push(None);
            self.state.motions.push(Motion::default());
        }
        let mut driver = Driver::new(trip.clone(), self.state.steps, people);
        if self.take_place(slot, &mut driver, lane, people).is_none() {
            self.vacate(slot, &driver);
            return None;
        }
        self.state.entered += 1;
        // Those who are placed on their way at the start are no part of the flow into a link.
        if self.state.steps > 0 || trip.shares[0] == 0.0 {
            self.state.passes[trip.steps[0].way.0 as usize] += 1;
        }
        self.state.motions[slot].id = VehicleId(self.state.entered);
        self.state.slots.insert(VehicleId(self.state.entered), slot as u32);
        // A line's trip, or one that waited to enter, may be older than a closure.
        self.avoid_closure(slot, &mut driver);
        if trip.shares[0] == 0.0 {
            self.come_in_at_speed(slot, &mut driver);
        }
        self.keep_course(slot, &mut driver);
        let front = self.state.motions[slot].front;
        driver.free_speed = following::free_speed(&self.network, &driver, front);
        self.state.drivers[slot] = Some(driver);
        Some(VehicleId(self.state.entered))
    }

    /// Stands a vehicle at the first place of rest from its start, if nobody is or will be there.
    pub(super) fn take_place(
        &mut self,
        slot: usize,
        driver: &mut Driver,
        lane: TrackId,
        people: &dyn People,
    ) -> Option<()> {
        /// It may be this many metres farther on than was asked for.
        const LEEWAY: f64 = 60.0;
        let (network, kind) = (self.network.clone(), driver.trip.kind);
        let length = kind.length();
        let wanted = (driver.trip.shares[0] * network[lane].length()).max(length);
        let leg = Leg::whole(&network, lane, 0.0, 0);
        self.add_leg(slot, driver, Leg { from: wanted - length, ..leg });
        self.finish_way(slot, driver, wanted + 1.0);
        self.lay_course(slot, driver, wanted + 2.0 * LEEWAY);
        let mut zones = Zones::of(&network, driver, wanted, wanted + 2.0 * LEEWAY);
        let end = zones.first_rest(wanted);
        let is_in_narrows = end > wanted + LEEWAY;
        if is_in_narrows {
            zones.book(f64::MAX);
        }
        let front = zones.first_rest(wanted);
        if front > wanted + LEEWAY || driver.finish.is_some_and(|finish| front >= finish) {
            return None;
        }

        // It looks from where its tail will be, so that whoever has claimed that far counts.
        let tail = (front - length - STANDING_GAP).max(-CLEAR);
        self.state.motions[slot] =
            Motion { front, limit: tail, length: length as f32, ..Motion::default() };
        if let Some(first) = driver.course.legs.front_mut() {
            first.from = first.from.min(tail);
        }
        let booked = if is_in_narrows { self.end_of_narrows(slot, driver, front) } else { front };
        let found = self.scan(slot, driver, booked + CLEAR);
        driver.course.legs[0].from = wanted - length;
        let is_in_the_way = |wait: &crate::vehicle::Wait| {
            wait.start
                .max(self.state.motions[wait.slot as usize].front + wait.offset - STANDING_GAP)
                <= front
        };
        let is_free = found.block >= front
            && found.obstructed > booked
            && !found.hinders
            && !self.state.obstacles.is_under(&network, driver, front)
            && !self.is_long_awaited(driver, front)
            && found.sought.iter().all(|&(_, from, _)| from > front)
            && !found.waits.iter().any(|(_, wait)| is_in_the_way(wait));
        let bodies = kind.sections(|at| driver.course.point(&network, at), front);
        let mut is_clear = true;
        for ground in bodies.map(|section| kind.ground(&section)).filter(|_| is_free) {
            people.near(ground.bounds().grown(ELBOW_ROOM), &mut |person| {
                is_clear &= ground.distance(person.position.truncate()) > ELBOW_ROOM;
            });
        }
        (driver.booked, driver.milestone.0) = (booked, front);
        let motion = &mut self.state.motions[slot];
        (motion.limit, motion.sought) = (front, booked);
        (is_free && is_clear).then_some(())
    }

    /// Whether someone who has stood long is waiting to drive over a course, up to `front`.
    fn is_long_awaited(&self, driver: &Driver, front: f64) -> bool {
        /// In steps: longer than a red light.
        const LONG: u64 = 600;
        let state = &self.state;
        let has_stood = |it: &Driver| state.steps - it.milestone.1 > LONG;
        driver.course.legs.iter().take_while(|leg| leg.from < front).any(|leg| {
            state.holds[leg.track.0 as usize].iter().any(|hold| {
                let other = hold.slot as usize;
                state.motions[other].front - hold.start < front - leg.start
                    && state.drivers[other].as_ref().is_some_and(has_stood)
            })
        })
    }

    /// The first place after `from` at which anyone may rest, or the end of the trip.
    pub(super) fn end_of_narrows(&mut self, slot: usize, driver: &mut Driver, from: f64) -> f64 {
        let mut reach = 200.0;
        loop {
            self.lay_course(slot, driver, from + 2.0 * reach);
            let end = Zones::of(&self.network, driver, from, from + 2.0 * reach).first_rest(from);
            if end < from + reach {
                return end;
            }
            reach *= 2.0;
        }
    }

    fn come_in_at_speed(&mut self, slot: usize, driver: &mut Driver) {
        let front = self.state.motions[slot].front;
        driver.free_speed = following::free_speed(&self.network, driver, front);
        self.state.motions[slot].speed = driver.free_speed;
        self.advance_claim(slot, driver);
        let (build, motions) = (driver.trip.kind.build(), &self.state.motions);
        let mut speed = (2.0 * build.braking * (motions[slot].limit - front) as f32).sqrt();
        for wait in &driver.waits {
            let other = &motions[wait.slot as usize];
            let gap = (wait.start.max(other.front + wait.offset - STANDING_GAP) - front) as f32;
            speed = speed
                .min(gap / build.time_gap)
                .min((other.speed.powi(2) + build.braking * gap).sqrt());
        }
        self.state.motions[slot].speed = speed.min(driver.free_speed);
    }

    /// Takes those that have reached their ends off the road.
    pub(super) fn leave(&mut self) -> Vec<Arrival> {
        let mut arrivals = Vec::new();
        for slot in 0..self.state.motions.len() {
            let motion = self.state.motions[slot];
            if motion.leaves
                && motion.has_reached_limit()
                && let Some(driver) = self.state.drivers[slot].take()
            {
                arrivals.push(Arrival {
                    id: motion.id,
                    tag: driver.trip.tag,
                    is_diverted: driver.is_diverted,
                });
                self.count_passes(&driver, f64::MAX);
                self.vacate(slot, &driver);
            }
        }
        arrivals
    }

    /// Takes a vehicle off the road at once, and releases its claim. Returns whether it was there.
    pub fn remove(&mut self, id: VehicleId) -> bool {
        let Some(slot) = self.slot_of(id) else { return false };
        if let Some(driver) = self.state.drivers[slot].take() {
            self.count_passes(&driver, self.state.motions[slot].front);
            self.vacate(slot, &driver);
        }
        true
    }

    /// Counts the ways that a departing vehicle has entered by `front`. The other ways of its trip
    /// were counted when the turns into them were dropped from its course.
    fn count_passes(&mut self, driver: &Driver, front: f64) {
        for leg in driver.course.legs.iter().filter(|leg| leg.to <= front) {
            let track = &self.network[leg.track];
            if track.turn().is_some() {
                self.state.passes[self.network[track.next[0]].way.0 as usize] += 1;
            }
        }
    }

    fn vacate(&mut self, slot: usize, driver: &Driver) {
        self.state.slots.remove(&self.state.motions[slot].id);
        self.clear_slot(slot, driver);
        self.state.free_slots.push(slot as u32);
    }

    /// Releases a vehicle's legs and clears its motion, but does not free its slot.
    pub(super) fn clear_slot(&mut self, slot: usize, driver: &Driver) {
        driver.course.legs.iter().for_each(|leg| self.release(slot, leg));
        self.state.motions[slot] = Motion::default();
    }
}
