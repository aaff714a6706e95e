//! What can be read from the traffic, and the doors of its buses and trams.

use flaneur_city::LinkId;
use glam::DVec3;

use super::{STEP, Traffic};
use crate::network::Role;
use crate::vehicle::{Call, Driver, Motion};
use crate::{Vehicle, VehicleId};

/// A vehicle that has not got 2 m in this many seconds, is stuck. Time at a stop or a red light
/// does not count.
const STUCK_TIME: f64 = 150.0;

impl Traffic {
    fn on_the_road(&self) -> impl Iterator<Item = (&Driver, &Motion)> {
        let all = self.state.drivers.iter().zip(&self.state.motions);
        all.filter_map(|(driver, motion)| Some((driver.as_ref()?, motion)))
    }

    fn find(&self, id: VehicleId) -> Option<(&Driver, &Motion)> {
        let slot = self.slot_of(id)?;
        Some((self.state.drivers[slot].as_ref()?, &self.state.motions[slot]))
    }

    fn view(&self, (driver, motion): (&Driver, &Motion)) -> Vehicle {
        let (network, kind) = (&*self.network, driver.trip.kind);
        let track = &network[driver.course.legs[driver.course.place_of(motion.front)].track];
        let lane = if track.turn().is_some() { &network[track.previous[0]] } else { track };
        Vehicle {
            id: motion.id,
            kind,
            sections: kind.sections(|at| driver.course.point(network, at), motion.front).collect(),
            speed: motion.speed,
            free_speed: driver.free_speed,
            link: Some(network[track.way].arm.link),
            lane: if let Role::Lane(id, _) = lane.role { id.index } else { 0 },
            is_calling: driver.call.is_some_and(|call| call.times.is_some()),
        }
    }

    /// One vehicle; `None` if it is not on the road.
    pub fn vehicle(&self, id: VehicleId) -> Option<Vehicle> {
        self.find(id).map(|it| self.view(it))
    }

    /// Every vehicle, in an order that changes as they come and go.
    pub fn vehicles(&self) -> impl Iterator<Item = Vehicle> + '_ {
        self.on_the_road().map(|it| self.view(it))
    }

    /// Those that have not got 2 m in 150 s, not counting time at a stop or a red light.
    pub fn stuck(&self) -> impl Iterator<Item = Vehicle> + '_ {
        let since = |driver: &Driver| (self.state.steps - driver.milestone.1) as f64 * STEP;
        self.on_the_road()
            .filter(move |(driver, _)| since(driver) >= STUCK_TIME)
            .map(|it| self.view(it))
    }

    /// How many there are.
    pub fn len(&self) -> usize {
        self.state.drivers.len() - self.state.free_slots.len()
    }

    /// Whether there is none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// How often a vehicle has begun to overlap another or a person.
    pub fn collisions(&self) -> u64 {
        self.state.collisions
    }

    /// For each link and direction, how many vehicles have driven on to it.
    pub fn passes(&self) -> impl Iterator<Item = (LinkId, u32)> + '_ {
        self.network.ways.iter().zip(&self.state.passes).map(|(way, &count)| (way.arm.link, count))
    }

    /// The rest of a vehicle's way; `None` if it is not here.
    pub fn route(&self, id: VehicleId) -> Option<Vec<DVec3>> {
        let (driver, motion) = self.find(id)?;
        let last = driver.course.last();
        let metres = (driver.finish.unwrap_or(last.to) - motion.front).max(0.0) as u32;
        let near =
            (0..=metres).map(|n| driver.course.point(&self.network, motion.front + f64::from(n)));
        let later = driver.trip.steps[last.step + 1..].iter().flat_map(|step| {
            let best =
                (0..self.network[step.way].lanes.len()).min_by_key(|&place| step.trouble[place]);
            self.network[self.network[step.way].lanes[best.unwrap_or(0)]].line.points()
        });
        Some(near.chain(later.map(|&(_, point)| point)).collect())
    }

    /// The buses and trams that stand at a stop: each with its tag, the stop's place among its
    /// service's, and the seconds for which it has stood there.
    pub fn calls(&self) -> impl Iterator<Item = (Vehicle, u32, usize, f64)> + '_ {
        self.on_the_road().filter_map(|it @ (driver, _)| {
            let Call { stop, times, .. } = driver.call?;
            let seconds = (self.state.steps - times?[0]) as f64 * STEP;
            Some((self.view(it), driver.trip.tag, stop, seconds))
        })
    }

    /// Keeps a vehicle at its stop for at least some seconds more.
    pub fn hold_doors(&mut self, id: VehicleId, seconds: f64) {
        let driver = self.slot_of(id).and_then(|slot| self.state.drivers[slot].as_mut());
        if let Some(Call { times: Some([_, leaves]), .. }) = driver.and_then(|it| it.call.as_mut())
        {
            *leaves = (*leaves).max(self.state.steps + (seconds / STEP) as u64);
        }
    }
}
