//! The insertion and removal of vehicles.

use super::scan::STANDING_GAP;
use super::zones::{CLEAR, Zones};
use super::{Arrival, Traffic, car_following};
use crate::course::Leg;
use crate::network::TrackId;
use crate::vehicle::{Driver, Motion};
use crate::{People, Removed, Trip, VehicleId};

/// No vehicle is inserted within this distance of a pedestrian, in metres.
const PEDESTRIAN_CLEARANCE: f64 = 1.5;

impl Traffic {
    /// Inserts a vehicle, or returns `None` if there is no room for it now. A vehicle from beyond
    /// the map enters at speed, and any other starts from rest.
    pub fn enter(&mut self, trip: &Trip, people: &dyn People) -> Option<VehicleId> {
        let (planner, first_edge) = (self.planner(trip.kind), &trip.route[0]);
        let behind = trip.fractions[0] * self.network[first_edge.edge].length + trip.kind.length();
        let mut lanes: Vec<(u8, usize, TrackId)> = (planner.open_lanes(first_edge.edge))
            .filter_map(|lane| {
                let (_, cost) = planner.best_exit(lane, first_edge, behind)?;
                Some((cost, self.state.users[lane.0 as usize].len(), lane))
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
        if self.try_place(slot, &mut driver, lane, people).is_none() {
            self.free_slot(slot, &driver);
            return None;
        }
        self.state.entered += 1;
        // Vehicles that are placed along their routes at the start are not part of a link's inflow.
        if self.state.steps > 0 || trip.fractions[0] == 0.0 {
            self.state.passes[trip.route[0].edge.0 as usize] += 1;
        }
        self.state.motions[slot].id = VehicleId(self.state.entered);
        self.state.slots.insert(VehicleId(self.state.entered), slot as u32);
        // The trip of a line, or one that waited to enter, may have been planned before a closure.
        self.avoid_closure(slot, &mut driver);
        if trip.fractions[0] == 0.0 {
            self.set_entry_speed(slot, &mut driver);
        }
        self.update_course(slot, &mut driver);
        let front = self.state.motions[slot].front;
        driver.free_speed = car_following::free_speed(&self.network, &driver, front);
        self.state.drivers[slot] = Some(driver);
        Some(VehicleId(self.state.entered))
    }

    /// Places a vehicle at the first position from its trip's start at which it may stop. Returns
    /// `None` if that is occupied or reserved; the caller must then release the legs.
    pub(super) fn try_place(
        &mut self,
        slot: usize,
        driver: &mut Driver,
        lane: TrackId,
        people: &dyn People,
    ) -> Option<()> {
        /// The greatest distance by which the vehicle may be placed beyond its trip's start, in
        /// metres.
        const MAX_ADVANCE: f64 = 60.0;
        let (network, kind) = (self.network.clone(), driver.trip.kind);
        let length = kind.length();
        let wanted = (driver.trip.fractions[0] * network[lane].length()).max(length);
        let leg = Leg::whole(&network, lane, 0.0, 0);
        self.add_leg(slot, driver, Leg { from: wanted - length, ..leg });
        self.complete_edge(slot, driver, wanted + 1.0);
        self.extend_course(slot, driver, wanted + 2.0 * MAX_ADVANCE);
        let mut zones = Zones::of(&network, driver, wanted, wanted + 2.0 * MAX_ADVANCE);
        let end = zones.first_stoppable(wanted);
        let is_in_narrow_stretch = end > wanted + MAX_ADVANCE;
        if is_in_narrow_stretch {
            zones.book(f64::MAX);
        }
        let front = zones.first_stoppable(wanted);
        if front > wanted + MAX_ADVANCE || driver.finish.is_some_and(|finish| front >= finish) {
            return None;
        }

        // The scan starts at the vehicle's tail, so that it finds reservations that end under the
        // body.
        let tail = (front - length - STANDING_GAP).max(-CLEAR);
        self.state.motions[slot] =
            Motion { front, reserved_to: tail, length: length as f32, ..Motion::default() };
        if let Some(first) = driver.course.legs.front_mut() {
            first.from = first.from.min(tail);
        }
        let booked_to =
            if is_in_narrow_stretch { self.end_of_zones(slot, driver, front) } else { front };
        let found = self.scan(slot, driver, booked_to + CLEAR);
        driver.course.legs[0].from = wanted - length;
        let is_blocking = |leader: &crate::vehicle::Leader| {
            leader
                .start
                .max(self.state.motions[leader.slot as usize].front + leader.offset - STANDING_GAP)
                <= front
        };
        let is_free = found.free_to >= front
            && found.obstructed_at > booked_to
            && !found.is_in_requested_space
            && !self.state.obstacles.is_under(&network, driver, front)
            && !self.delays_long_waiter(driver, front)
            && found.space_requests.iter().all(|&(_, from, _)| from > front)
            && !found.leaders.iter().any(|(_, leader)| is_blocking(leader));
        let bodies = kind.sections(|at| driver.course.point(&network, at), front);
        let mut is_clear = true;
        for ground in bodies.map(|section| kind.ground(&section)).filter(|_| is_free) {
            people.near(ground.bounds().grown(PEDESTRIAN_CLEARANCE), &mut |person| {
                is_clear &= ground.distance(person.position.truncate()) > PEDESTRIAN_CLEARANCE;
            });
        }
        (driver.booked_to, driver.last_progress.0) = (booked_to, front);
        let motion = &mut self.state.motions[slot];
        (motion.reserved_to, motion.requested_to) = (front, booked_to);
        (is_free && is_clear).then_some(())
    }

    /// Whether a vehicle that has stood for a long time is waiting to drive over a course, up to
    /// `front`.
    fn delays_long_waiter(&self, driver: &Driver, front: f64) -> bool {
        /// A long time, in steps: longer than a red phase.
        const LONG_WAIT: u64 = 600;
        let state = &self.state;
        let has_stood = |it: &Driver| state.steps - it.last_progress.1 > LONG_WAIT;
        driver.course.legs.iter().take_while(|leg| leg.from < front).any(|leg| {
            state.users[leg.track.0 as usize].iter().any(|user| {
                let other = user.slot as usize;
                state.motions[other].front - user.start < front - leg.start
                    && state.drivers[other].as_ref().is_some_and(has_stood)
            })
        })
    }

    /// The first position from `from` on that lies in no zone. Extends the course as far as
    /// necessary.
    pub(super) fn end_of_zones(&mut self, slot: usize, driver: &mut Driver, from: f64) -> f64 {
        let mut reach = 200.0;
        loop {
            self.extend_course(slot, driver, from + 2.0 * reach);
            let end =
                Zones::of(&self.network, driver, from, from + 2.0 * reach).first_stoppable(from);
            if end < from + reach {
                return end;
            }
            reach *= 2.0;
        }
    }

    fn set_entry_speed(&mut self, slot: usize, driver: &mut Driver) {
        let front = self.state.motions[slot].front;
        driver.free_speed = car_following::free_speed(&self.network, driver, front);
        self.state.motions[slot].speed = driver.free_speed;
        self.extend_reservation(slot, driver);
        let (parameters, motions) = (driver.trip.kind.parameters(), &self.state.motions);
        let mut speed =
            (2.0 * parameters.deceleration * (motions[slot].reserved_to - front) as f32).sqrt();
        for leader in &driver.leaders {
            let other = &motions[leader.slot as usize];
            let gap = (leader.start.max(other.front + leader.offset - STANDING_GAP) - front) as f32;
            speed = speed
                .min(gap / parameters.time_gap)
                .min((other.speed.powi(2) + parameters.deceleration * gap).sqrt());
        }
        self.state.motions[slot].speed = speed.min(driver.free_speed);
    }

    /// Removes the vehicles that have reached the ends of their trips.
    pub(super) fn remove_arrived(&mut self) -> Vec<Arrival> {
        let mut arrivals = Vec::new();
        for slot in 0..self.state.motions.len() {
            let motion = self.state.motions[slot];
            if motion.will_arrive
                && motion.has_reached_reservation_end()
                && let Some(driver) = self.state.drivers[slot].take()
            {
                arrivals.push(Arrival {
                    id: motion.id,
                    tag: driver.trip.tag,
                    is_diverted: driver.is_diverted,
                });
                self.count_passes(&driver, f64::MAX);
                self.free_slot(slot, &driver);
            }
        }
        arrivals
    }

    /// Takes a vehicle off the road at once, and releases its reservation. Returns `None` if it is not here.
    pub fn remove(&mut self, id: VehicleId) -> Option<Removed> {
        let slot = self.slot_of(id)?;
        let driver = self.state.drivers[slot].take()?;
        self.count_passes(&driver, self.state.motions[slot].front);
        self.free_slot(slot, &driver);
        Some(Removed { id, tag: driver.trip.tag })
    }

    /// Counts the edges that a departing vehicle has entered by `front`. The other edges of its
    /// trip were counted when the turns into them were dropped from its course.
    fn count_passes(&mut self, driver: &Driver, front: f64) {
        for leg in driver.course.legs.iter().filter(|leg| leg.to <= front) {
            let track = &self.network[leg.track];
            if track.turn().is_some() {
                self.state.passes[self.network[track.next[0]].edge.0 as usize] += 1;
            }
        }
    }

    fn free_slot(&mut self, slot: usize, driver: &Driver) {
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
