//! The insertion and removal of vehicles.

use flaneur_geom::Rectangle;

use super::dry_run::{DryRun, Margin};
use super::scan::STANDING_GAP;
use super::zones::{CLEAR, Zones};
use super::{Arrival, Traffic, car_following};
use crate::course::Leg;
use crate::network::TrackId;
use crate::vehicle::{Driver, Leader, Motion};
use crate::{People, Removed, Trip, VehicleId};

/// No vehicle is inserted within this distance of a pedestrian, in metres.
const PEDESTRIAN_CLEARANCE: f64 = 1.5;

impl Traffic {
    /// Inserts a vehicle, or returns `None` if there is no room for it now. A vehicle from beyond
    /// the map enters at speed, and any other starts from rest.
    pub fn enter(&mut self, trip: &Trip, people: &dyn People) -> Option<VehicleId> {
        let (planner, first_edge) = (self.planner(trip.kind), &trip.route[0]);
        let mut lanes: Vec<(u8, usize, TrackId)> = (planner.open_lanes(first_edge.edge))
            .filter_map(|lane| {
                let (_, cost) =
                    planner.best_exit(lane, first_edge, self.start_on(lane, trip) + 1.0)?;
                Some((cost, self.state.users[lane.0 as usize].len(), lane))
            })
            .collect();
        lanes.sort_unstable();
        lanes.into_iter().find_map(|(.., lane)| self.enter_lane(trip, lane, people))
    }

    /// The position of a vehicle's front on the first lane of its trip.
    fn start_on(&self, lane: TrackId, trip: &Trip) -> f64 {
        // Another vehicle may stand just before the lane.
        let gap = if self.network[lane].previous.is_empty() { 0.0 } else { STANDING_GAP };
        (trip.fractions[0] * self.network[lane].length()).max(trip.kind.length() + gap)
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
        self.state.drivers[slot] = Some(Box::new(driver));
        Some(VehicleId(self.state.entered))
    }

    /// Places a vehicle at the first position from its trip's start at which it may stop. If there
    /// is none near by, it starts inside a zone, with a reservation through it. Returns `None` if
    /// there is no room now; the caller must then release the legs.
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
        let wanted = self.start_on(lane, &driver.trip);
        let leg = Leg::whole(&network, lane, 0.0, 0);
        self.add_leg(slot, driver, Leg { from: wanted - length, ..leg });
        self.complete_edge(slot, driver, wanted + 1.0);
        let reserved_to = self.end_of_zones(slot, driver, wanted, Zones::of);
        let is_arriving = driver.finish.is_some_and(|finish| reserved_to >= finish);
        let front = if is_arriving || reserved_to > wanted + MAX_ADVANCE {
            wanted.min(reserved_to)
        } else {
            reserved_to
        };

        // The scan starts at the vehicle's tail, so that it finds reservations that end under the
        // body.
        let tail = (front - length - STANDING_GAP).max(-CLEAR);
        let motion =
            Motion { front, reserved_to: front, length: length as f32, ..Motion::default() };
        self.state.motions[slot] = Motion { reserved_to: tail, ..motion };
        driver.course.legs[0].from = tail.min(wanted - length);
        let found = self.scan(slot, driver, reserved_to + CLEAR);
        driver.course.legs[0].from = wanted - length;
        self.state.motions[slot] = motion;
        let is_blocking = |(_, leader): &(f64, Leader)| {
            let other = &self.state.motions[leader.slot as usize];
            leader.start.max(other.front + leader.offset - STANDING_GAP) <= front
        };
        let is_free = found.free_to >= reserved_to
            && !found.leaders.iter().any(is_blocking)
            && !found.is_in_requested_space
            && found.requests.iter().all(|request| request.from > reserved_to)
            && !self.state.obstacles.is_under(&network, driver, front)
            && self.signals_allow(&motion, driver, front..reserved_to);
        let is_clear = |ground: Rectangle| {
            let mut is_clear = true;
            people.near(ground.bounds().grown(PEDESTRIAN_CLEARANCE), &mut |person| {
                is_clear &= ground.distance(person.position.truncate()) > PEDESTRIAN_CLEARANCE;
            });
            is_clear
        };
        if !is_free
            || !driver.bodies(&network, front).all(is_clear)
            || DryRun::new(self, slot, driver).check(reserved_to, &Margin::ALWAYS).is_err()
        {
            return None;
        }
        driver.last_progress.0 = front;
        self.grant(slot, driver, reserved_to, &found);
        Some(())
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
