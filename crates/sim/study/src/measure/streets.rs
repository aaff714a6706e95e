//! Vehicle measurements: each link's flow, delay and longest queue.

use std::collections::BTreeMap;

use flaneur_city::{City, LinkId};
use flaneur_sim::Simulation;
use serde::{Deserialize, Serialize};

use super::VehicleTrips;

/// A vehicle slower than this, in m/s, is in a queue.
const QUEUE_SPEED: f32 = 1.0;

/// The traffic of one link, both ways together.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct LinkLoad {
    pub vehicles: f64,
    /// The total delay relative to free flow, in seconds, excluding calls at stops.
    pub delay: f64,
    /// The most vehicles that queued in one lane at once.
    pub queue: u32,
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Streets {
    /// Each link's load. The simulation keeps the count of vehicles.
    loads: BTreeMap<LinkId, LinkLoad>,
    /// At each sample: the time, the vehicles on the road, and the vehicles in a queue.
    pub history: Vec<[f64; 3]>,
    /// The distance driven by all vehicles. `seconds` is their total time.
    pub metres: f64,
    pub seconds: f64,
}

/// All links with the same name.
pub(crate) struct Street<'a> {
    pub name: &'a str,
    /// Vehicles per hour on the busiest link.
    pub hourly: f64,
    /// The mean delay per vehicle in seconds, summed over the links.
    pub delay: f64,
    pub queue: u32,
}

impl Streets {
    /// Measurements that leave out the vehicles that have passed so far.
    pub(super) fn from_now_on(simulation: &Simulation) -> Self {
        let mut loads = Self::default().loads(simulation);
        loads.values_mut().for_each(|load| load.vehicles = -load.vehicles);
        Self { loads, ..Self::default() }
    }

    /// Records one sample, which covers the `seconds` since the last.
    pub(super) fn sample(
        &mut self,
        simulation: &Simulation,
        seconds: f64,
        trips: &mut VehicleTrips,
    ) {
        let (mut queuing, mut driving) = (Vec::new(), 0.0);
        for vehicle in simulation.vehicles() {
            driving += 1.0;
            self.metres += f64::from(vehicle.speed) * seconds;
            self.seconds += seconds;
            let slowness = (1.0 - vehicle.speed / vehicle.free_speed).max(0.0);
            let delay = if vehicle.is_calling { 0.0 } else { f64::from(slowness) * seconds };
            trips.sample(&vehicle, seconds, delay);
            if let Some(link) = vehicle.link.filter(|_| !vehicle.is_calling) {
                self.loads.entry(link).or_default().delay += delay;
                queuing.extend((vehicle.speed < QUEUE_SPEED).then_some((link, vehicle.lane)));
            }
        }
        queuing.sort_unstable();
        for lane in queuing.chunk_by(|a, b| a == b) {
            let load = self.loads.entry(lane[0].0).or_default();
            load.queue = load.queue.max(lane.len() as u32);
        }
        self.history.push([simulation.time(), driving, queuing.len() as f64]);
    }

    /// The load of each link that was driven on.
    pub(crate) fn loads(&self, simulation: &Simulation) -> BTreeMap<LinkId, LinkLoad> {
        let mut loads = self.loads.clone();
        for (link, count) in simulation.passes().filter(|&(_, count)| count > 0) {
            loads.entry(link).or_default().vehicles += f64::from(count);
        }
        loads.retain(|_, load| load.vehicles > 0.0 || load.delay > 0.0 || load.queue > 0);
        loads
    }
}

/// The named streets, busiest first, for a run of `seconds`.
pub(crate) fn by_street<'a>(
    city: &'a City,
    loads: &BTreeMap<LinkId, LinkLoad>,
    seconds: f64,
) -> Vec<Street<'a>> {
    let mut streets: BTreeMap<&str, Street> = BTreeMap::new();
    for (&link, load) in loads {
        let Some(name) = city[link].name.as_deref() else { continue };
        let street =
            streets.entry(name).or_insert(Street { name, hourly: 0.0, delay: 0.0, queue: 0 });
        street.hourly = street.hourly.max(load.vehicles * 3600.0 / seconds);
        street.delay += load.delay / load.vehicles.max(1.0);
        street.queue = street.queue.max(load.queue);
    }
    let mut streets: Vec<Street> = streets.into_values().collect();
    streets.sort_by(|a, b| b.hourly.total_cmp(&a.hourly));
    streets
}
