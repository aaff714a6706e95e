//! Queries about vehicles, and control of the dwell times of buses and trams.

use flaneur_city::LinkId;
use glam::DVec3;

use super::{STEP, Traffic};
use crate::network::Role;
use crate::vehicle::{Driver, Motion, StopVisit};
use crate::{Vehicle, VehicleId};

/// A vehicle that has not advanced 2 m in this time is stuck, in seconds. Time at a stop or a red
/// signal does not count.
const STUCK_TIME: f64 = 150.0;

impl Traffic {
    pub(super) fn active(&self) -> impl Iterator<Item = (&Driver, &Motion)> {
        let all = self.state.drivers.iter().zip(&self.state.motions);
        all.filter_map(|(driver, motion)| Some((driver.as_deref()?, motion)))
    }

    fn find(&self, id: VehicleId) -> Option<(&Driver, &Motion)> {
        let slot = self.slot_of(id)?;
        Some((self.state.drivers[slot].as_deref()?, &self.state.motions[slot]))
    }

    fn view(&self, (driver, motion): (&Driver, &Motion)) -> Vehicle {
        let (network, kind) = (&*self.network, driver.trip.kind);
        let track = &network[driver.course.legs[driver.course.index_at(motion.front)].track];
        let lane = if track.turn().is_some() { &network[track.previous[0]] } else { track };
        Vehicle {
            id: motion.id,
            kind,
            sections: kind.sections(|at| driver.course.point(network, at), motion.front).collect(),
            speed: motion.speed,
            free_speed: driver.free_speed,
            link: Some(network[track.edge].arm.link),
            lane: if let Role::Lane(id, _) | Role::Passing(id) = lane.role { id.index } else { 0 },
            is_calling: driver.visit.is_some_and(|visit| visit.times.is_some()),
        }
    }

    /// One vehicle; `None` if it is not on the road.
    pub fn vehicle(&self, id: VehicleId) -> Option<Vehicle> {
        self.find(id).map(|it| self.view(it))
    }

    /// Every vehicle. The order changes as vehicles enter and leave.
    pub fn vehicles(&self) -> impl Iterator<Item = Vehicle> + '_ {
        self.active().map(|it| self.view(it))
    }

    /// The vehicles that have not advanced 2 m in 150 s, not counting time at a stop or a red
    /// signal.
    pub fn stuck(&self) -> impl Iterator<Item = Vehicle> + '_ {
        let since = |driver: &Driver| (self.state.steps - driver.last_progress.1) as f64 * STEP;
        self.active().filter(move |(driver, _)| since(driver) >= STUCK_TIME).map(|it| self.view(it))
    }

    /// The number of vehicles on the road.
    pub fn len(&self) -> usize {
        self.state.drivers.len() - self.state.free_slots.len()
    }

    /// Whether no vehicle is on the road.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The number of times that a vehicle has begun to overlap another vehicle or a pedestrian.
    pub fn collisions(&self) -> u64 {
        self.state.collisions
    }

    /// For each link and direction, the number of vehicles that have entered its busiest part.
    pub fn passes(&self) -> impl Iterator<Item = (LinkId, u32)> + '_ {
        let mut counts = self.state.passes.iter().copied();
        self.network.edges.chunk_by(|a, b| a.arm == b.arm).map(move |parts| {
            (parts[0].arm.link, counts.by_ref().take(parts.len()).max().unwrap_or(0))
        })
    }

    /// The rest of a vehicle's route, as a polyline; `None` if the vehicle is not on the road.
    pub fn route(&self, id: VehicleId) -> Option<Vec<DVec3>> {
        let (driver, motion) = self.find(id)?;
        let last = driver.course.last();
        let metres = (driver.finish.unwrap_or(last.to) - motion.front).max(0.0) as u32;
        let near =
            (0..=metres).map(|n| driver.course.point(&self.network, motion.front + f64::from(n)));
        let later = driver.trip.route[last.route_index + 1..].iter();
        Some(near.chain(later.flat_map(|it| it.best_line(&self.network))).collect())
    }

    /// The buses and trams that stand at a stop. Each comes with its tag, the index of the stop in
    /// [`Service::stops`](crate::Service::stops), and the seconds for which it has stood there.
    pub fn calls(&self) -> impl Iterator<Item = (Vehicle, u32, usize, f64)> + '_ {
        self.active().filter_map(|it @ (driver, _)| {
            let StopVisit { stop, times, .. } = driver.visit?;
            let seconds = (self.state.steps - times?[0]) as f64 * STEP;
            Some((self.view(it), driver.trip.tag, stop, seconds))
        })
    }

    /// Keeps a vehicle at its stop for at least `seconds` more. Does nothing if it is not at a
    /// stop.
    pub fn hold_doors(&mut self, id: VehicleId, seconds: f64) {
        let driver = self.slot_of(id).and_then(|slot| self.state.drivers[slot].as_deref_mut());
        if let Some(StopVisit { times: Some([_, departs]), .. }) =
            driver.and_then(|it| it.visit.as_mut())
        {
            *departs = (*departs).max(self.state.steps + (seconds / STEP) as u64);
        }
    }
}
