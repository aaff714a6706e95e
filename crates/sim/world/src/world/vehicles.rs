//! Adds, removes and redirects vehicles.

use std::collections::BTreeSet;
use std::sync::Arc;

use flaneur_crowd::Crowd;
use flaneur_traffic::{Place, Traffic, Trip};
use glam::DVec2;

use super::World;
use crate::pedestrians::Pedestrians;
use crate::{Error, Kind, VehicleId};

/// A point stands for the nearest kerb within this many metres.
const KERB_REACH: f64 = 30.0;

impl World {
    /// Adds a vehicle that drives from the kerb nearest one point to the kerb nearest another. It
    /// fails if there is no room at this moment.
    pub fn add_vehicle(&mut self, kind: Kind, from: DVec2, to: DVec2) -> Result<VehicleId, Error> {
        self.traffic_mut();
        let (start, end) = (self.kerb_near(from, kind)?, self.kerb_near(to, kind)?);
        let trip = self.traffic().plan(kind, start, end).ok_or(Error::NoWay(from))?;
        self.add_vehicle_trip(&trip).ok_or(Error::RoadTaken(from))
    }

    /// Sends a vehicle to the kerb nearest a point.
    pub fn set_vehicle_goal(&mut self, id: VehicleId, to: DVec2) -> Result<(), Error> {
        let vehicle = self.vehicle(id).ok_or(Error::UnknownVehicle(id))?;
        let end = self.kerb_near(to, vehicle.kind)?;
        let has_way = self.traffic_mut().0.set_goal(id, end);
        has_way.then_some(()).ok_or(Error::NoWay(vehicle.sections[0].position.truncate()))
    }

    fn kerb_near(&self, point: DVec2, kind: Kind) -> Result<Place, Error> {
        let network = Some(self.traffic().network()).filter(|_| point.is_finite());
        network
            .and_then(|it| it.kerb_near(point, kind, KERB_REACH))
            .ok_or(Error::NoRoad(point, kind))
    }

    /// Removes vehicles at the start of the next step. If one of them is not here, none is removed.
    pub fn remove_vehicles(&mut self, ids: &[VehicleId]) -> Result<(), Error> {
        if let Some(&unknown) = ids.iter().find(|&&id| self.vehicle(id).is_none()) {
            return Err(Error::UnknownVehicle(unknown));
        }
        self.commands.vehicles_to_remove.extend(ids);
        Ok(())
    }

    pub(super) fn take_out_vehicles(&mut self, ids: BTreeSet<VehicleId>) {
        let Some(traffic) = self.traffic.get_mut() else { return };
        let removed: Vec<_> = ids.into_iter().filter_map(|id| traffic.remove(id)).collect();
        self.state.vehicles.removed += removed.len() as u64;
        self.events.removed_vehicles.extend(removed);
    }

    /// The roads, with their planner and their vehicles. The first call builds the road network.
    pub fn traffic(&self) -> &Traffic {
        // It is built outside the cell's lock: rayon may run another caller on this thread
        // meanwhile, and that one would wait for the lock for ever.
        self.traffic.get().unwrap_or_else(|| {
            let mut traffic = Traffic::new(Arc::clone(self.city()));
            traffic.set_clock(self.time_of_day());
            self.close_roads_in(&mut traffic);
            self.traffic.get_or_init(|| traffic)
        })
    }

    /// The traffic, ready to drive in, and the crowd that its drivers see.
    pub(super) fn traffic_mut(&mut self) -> (&mut Traffic, &Crowd) {
        self.traffic();
        let traffic = self.traffic.get_mut().expect("it has just been built");
        if !std::mem::replace(&mut self.traffic_knows_obstacles, true) {
            for (id, obstacle) in self.crowd.navigation().surface().obstacles() {
                traffic.add_obstacle(id.0, &obstacle.outline, obstacle.level);
            }
        }
        (traffic, &self.crowd)
    }

    /// Adds the vehicle of a trip that [`traffic`](Self::traffic) has planned; `None` if there is no
    /// room at this moment.
    pub fn add_vehicle_trip(&mut self, trip: &Trip) -> Option<VehicleId> {
        let (traffic, crowd) = self.traffic_mut();
        traffic.enter(trip, &Pedestrians(crowd))
    }

    /// Keeps a bus or tram at its stop for at least some seconds more.
    pub fn hold_doors(&mut self, id: VehicleId, seconds: f64) {
        self.traffic.get_mut().into_iter().for_each(|traffic| traffic.hold_doors(id, seconds));
    }
}
