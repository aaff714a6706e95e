//! The length, travel time and delay of each vehicle's trip.

use flaneur_sim::{Simulation, Vehicle, VehicleDeparture, VehicleId, VehicleTripKey};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

/// A vehicle's trip from its origin, complete or so far.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct DrivenTrip {
    pub key: VehicleTripKey,
    /// The second at which it was due to begin.
    due: f64,
    /// The seconds from then to the arrival.
    pub travel_time: f64,
    /// The distance driven, in metres.
    pub metres: f64,
    /// The seconds lost against free flow, including the wait for room to enter.
    pub delay: f64,
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct VehicleTrips {
    /// Every departure so far.
    pub departures: Vec<VehicleDeparture>,
    active: FxHashMap<VehicleId, DrivenTrip>,
    /// The trips that were driven from their origin to their own destination.
    pub completed: Vec<DrivenTrip>,
    /// The trips that had no way, or lost it.
    pub impossible: Vec<VehicleTripKey>,
}

impl VehicleTrips {
    /// Forgets the trips that have begun so far, except for their departures.
    pub(super) fn restart(&mut self) {
        *self = Self { departures: std::mem::take(&mut self.departures), ..Self::default() };
    }

    /// Notes the trips that began or ended in the last tick.
    pub(super) fn record(&mut self, simulation: &Simulation) {
        let (time, events) = (simulation.time(), simulation.world().events());
        self.departures.extend(simulation.vehicle_departures());
        for departure in simulation.vehicle_departures().iter().filter(|it| it.is_whole) {
            let (key, due) = (departure.key, departure.due);
            let trip = DrivenTrip { key, due, travel_time: 0.0, metres: 0.0, delay: time - due };
            match departure.vehicle {
                Some(id) => _ = self.active.insert(id, trip),
                None => self.impossible.push(key),
            }
        }
        for arrival in &events.vehicle_arrivals {
            match self.active.remove(&arrival.id) {
                Some(trip) if arrival.is_diverted => self.impossible.push(trip.key),
                Some(trip) => {
                    self.completed.push(DrivenTrip { travel_time: time - trip.due, ..trip })
                }
                None => {}
            }
        }
        events.removed_vehicles.iter().for_each(|removed| _ = self.active.remove(&removed.id));
    }

    /// Records a vehicle in one sample, which covers `seconds`. It lost `delay` seconds of them.
    pub(super) fn sample(&mut self, vehicle: &Vehicle, seconds: f64, delay: f64) {
        if let Some(trip) = self.active.get_mut(&vehicle.id) {
            trip.metres += f64::from(vehicle.speed) * seconds;
            trip.delay += delay;
        }
    }
}
