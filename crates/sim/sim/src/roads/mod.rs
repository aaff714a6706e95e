//! The vehicles of a run: who drives when and where.

mod departures;
mod edits;
mod pool;
mod replay;
mod streams;
mod terminals;
mod town;
mod transit;

use flaneur_world::driving::Trip;
use flaneur_world::{Events, Kind, World};
use serde::{Deserialize, Serialize};

use crate::demand::Demand;
use crate::gazetteer::Gazetteer;
use crate::rng::Rng;
use crate::scenario::Mix;
use crate::{Error, Options};
use departures::DepartureLog;
pub use departures::{VehicleDeparture, VehicleTripKey};
pub(crate) use pool::sample_trips;
pub use replay::VehicleDemand;
use streams::Stream;
pub(crate) use streams::TURNS;
pub(crate) use terminals::Terminals;
use town::Town;
pub(crate) use transit::Platform;
use transit::Transit;

/// The most vehicles that can be asked for.
pub const MAX_VEHICLES: usize = 1_000_000;

/// The kinds of vehicle in a town, by weight. They are guesses.
const TOWN_FLEET: [(Kind, f32); 3] = [(Kind::Car, 85.0), (Kind::Truck, 4.0), (Kind::Bike, 11.0)];

/// The first random stream for vehicles, far from the streams of people's trips.
const DRAWS: u64 = 1 << 40;

/// The tag of the vehicles that keep the town's number constant. A line's vehicles have the line's
/// number.
const KEPT_UP: u32 = u32::MAX;
/// The tag of the vehicles of the scenario's flows.
const FLOWING: u32 = u32::MAX - 1;

pub(crate) struct Roads {
    town: Town,
    streams: Vec<Stream>,
    transit: Transit,
    pub state: State,
}

/// The part of the vehicles' demand that changes during a run.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct State {
    town: town::Progress,
    streams: Vec<streams::Progress>,
    pub transit: transit::Progress,
    /// The number of vehicles on the road that belong to the scenario's flows.
    flowing: usize,
    pub log: DepartureLog,
}

/// Kinds with their weights, or `usual` if a scenario names none.
fn fleet(mix: &Mix, usual: &[(Kind, f32)]) -> Vec<(Kind, f32)> {
    let named = Kind::ALL.iter().filter_map(|&kind| Some((kind, *mix.get(kind.name())? as f32)));
    if mix.is_empty() { usual.to_vec() } else { named.filter(|it| it.1 > 0.0).collect() }
}

/// Draws a trip's speed factor. Most drivers keep near the limit, and a few well below or a little
/// above it.
fn with_driver(trip: Trip, rng: &mut Rng) -> Trip {
    let spread = if trip.kind() == Kind::Bike { 0.14 } else { 0.07 };
    trip.with_speed_factor((0.97 + spread * rng.normal()).clamp(0.7, 1.15))
}

impl Roads {
    /// The vehicles' demand; `None` if the run has no vehicles. `is_default` says that the run
    /// names no demand at all.
    pub(crate) fn new(
        world: &World,
        gazetteer: &Gazetteer,
        options: &Options,
        is_default: bool,
    ) -> Result<Option<Self>, Error> {
        let scenario = &*options.scenario;
        let has_own_number = is_default || scenario.calibration.vehicles.is_some();
        let asked = options.vehicles.or(scenario.vehicles).or((!has_own_number).then_some(0));
        let has_lines = scenario.transit.unwrap_or(asked != Some(0));
        if let Some(vehicles) = asked.filter(|&vehicles| vehicles > MAX_VEHICLES) {
            return Err(Error::TooManyVehicles(vehicles as u64));
        } else if asked == Some(0) && scenario.traffic.is_empty() && !has_lines {
            return Ok(None);
        }
        let traffic = world.traffic();
        let usual = fleet(&scenario.fleet, &TOWN_FLEET);
        let streams = (0..).zip(&scenario.traffic).map(|(number, flow)| {
            let fault = Error::in_part(format!("traffic {}", number + 1));
            Stream::new(number, flow, traffic, gazetteer, options).map_err(fault)
        });
        let streams = streams.collect::<Result<Vec<_>, _>>()?;
        let town = Town::new(traffic, asked, usual, options);
        let transit = if has_lines {
            Transit::new(traffic, options.seed, scenario.start_of_day())
        } else {
            Transit::default()
        };
        let state = State {
            streams: streams.iter().map(Stream::start).collect(),
            transit: transit.start(),
            ..State::default()
        };
        let is_used = town.is_endless() || !streams.is_empty() || !transit.is_empty();
        Ok(is_used.then_some(Self { town, streams, transit, state }))
    }

    /// Tells the people's demand where the vehicles' trips begin and where lines stop.
    pub(crate) fn introduce(&mut self, world: &World, demand: &mut Demand) {
        demand.learn_of_vehicles(self.town.terminals.clone(), self.transit.find_platforms(world));
    }

    /// Places the town's vehicles and the lines' vehicles along their routes.
    pub(crate) fn populate(&mut self, world: &mut World) -> Result<(), Error> {
        let State { town, transit, log, .. } = &mut self.state;
        self.transit.populate(transit, world, log);
        self.town.populate(town, world, log)
    }

    /// Lets in the vehicles that are due, as far as there is room, and has people board and alight.
    pub(crate) fn release(&mut self, time: f64, world: &mut World, demand: &mut Demand) {
        let State { town, streams, transit, flowing, log } = &mut self.state;
        log.recent.clear();
        self.transit.exchange(transit, time, world, demand);
        self.transit.dispatch(transit, time, world, log);
        for (stream, progress) in self.streams.iter().zip(streams) {
            *flowing += stream.release(progress, time, world, log);
        }
        self.town.release(town, time, world.traffic().len() - *flowing, world, log);
    }

    /// Takes note of the vehicles that have left, and of the people who have boarded one.
    pub(crate) fn note_events(&mut self, events: &Events) {
        let State { transit, flowing, .. } = &mut self.state;
        let arrived = events.vehicle_arrivals.iter().map(|it| (it.id, it.tag));
        for (id, tag) in arrived.chain(events.removed_vehicles.iter().map(|it| (it.id, it.tag))) {
            *flowing -= usize::from(tag == FLOWING);
            transit.forget(id);
        }
        events.arrivals.iter().for_each(|arrival| transit.note_departure(arrival.id, true));
        events.removed_people.iter().for_each(|&id| transit.note_departure(id, false));
    }

    /// Whether vehicles keep coming for ever.
    pub(crate) fn is_endless(&self) -> bool {
        self.town.is_endless()
            || !self.transit.is_empty()
            || self.streams.iter().any(|it| it.until.is_none())
    }

    /// The second at which the last finite flow ends.
    pub(crate) fn last_due(&self) -> f64 {
        self.streams.iter().filter_map(|stream| stream.until).fold(0.0, f64::max)
    }

    /// How many vehicles are overdue at `time`, for want of room to enter.
    pub(crate) fn overdue(&self, time: f64) -> u64 {
        let State { town, streams, transit, .. } = &self.state;
        let flows =
            self.streams.iter().zip(streams).map(|(it, progress)| it.overdue(progress, time));
        flows.sum::<u64>() + self.transit.overdue(transit, time) + town.overdue()
    }

    /// Whether all vehicles have left, and no more will come.
    pub(crate) fn is_finished(&self, world: &World) -> bool {
        let time = world.time();
        world.traffic().is_empty()
            && !self.is_endless()
            && time >= self.last_due()
            && self.overdue(time) == 0
    }
}
