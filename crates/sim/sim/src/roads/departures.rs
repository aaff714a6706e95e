//! The records of vehicles' departures, and the count of the trips that could not begin.

use flaneur_plan::ElementId;
use flaneur_world::driving::Trip;
use flaneur_world::{VehicleId, World};
use serde::{Deserialize, Serialize};

/// Identifies a vehicle's trip by the random draws that made it. With the same demand and seed, it
/// is the same trip in any city.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub enum VehicleTripKey {
    /// The town's trip with this number.
    Town(u64),
    /// The index of a scenario's flow, and the number of a vehicle in it.
    Flow(u64, u64),
    /// A bus or tram line, the number of its part, and the number of a departure. That is negative if
    /// it was before the start.
    Line(ElementId, u8, i64),
}

/// A vehicle's trip that has begun, or that has been found impossible before it could.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct VehicleDeparture {
    /// Names the trip.
    pub key: VehicleTripKey,
    /// The second at which the vehicle was due to enter.
    pub due: f64,
    /// Whether it is driven from its origin, and was not under way at the start.
    pub is_whole: bool,
    /// The vehicle that makes it; `None` if there was no way.
    pub vehicle: Option<VehicleId>,
}

impl VehicleDeparture {
    /// A trip from its origin that has no vehicle yet.
    pub(super) fn new(key: VehicleTripKey, due: f64) -> Self {
        Self { key, due, is_whole: true, vehicle: None }
    }
}

/// Every trip that is due passes through here once, so that the counts add up.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct DepartureLog {
    /// The departures of the last tick.
    pub recent: Vec<VehicleDeparture>,
    /// The number of trips that had no way, and so never entered.
    pub impossible: u64,
}

impl DepartureLog {
    /// Adds the vehicle of a trip to the world, and records that; `None` if there is no room now.
    pub(super) fn enter(
        &mut self,
        world: &mut World,
        trip: &Trip,
        departure: VehicleDeparture,
    ) -> Option<VehicleId> {
        let id = world.add_vehicle_trip(trip)?;
        self.recent.push(VehicleDeparture { vehicle: Some(id), ..departure });
        Some(id)
    }

    pub(super) fn note_impossible(&mut self, departure: VehicleDeparture) {
        self.impossible += 1;
        self.recent.push(departure);
    }
}
