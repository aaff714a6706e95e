//! A number of vehicles that are kept driving between a town's doors and the edges of its map.

use flaneur_world::driving::{Traffic, Trip};
use flaneur_world::{Kind, World};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{DRAWS, KEPT_UP, Terminals, with_driver};
use crate::rng::Rng;
use crate::{Error, Options};

/// The default length of street for each vehicle, in metres.
const METRES_EACH: f64 = 110.0;
/// The limit on the default number of vehicles, which any machine runs in real time.
const MOST_BY_DEFAULT: usize = 2000;

/// A driver accepts a delay of at most this many seconds plus the trip's free-flow time, and
/// otherwise makes another trip. Without that, all vehicles would end up in the queue at the worst
/// bottleneck.
const LEAST_TOLERATED: f32 = 60.0;

pub(super) struct Town {
    pub terminals: Terminals,
    pub vehicles: usize,
    /// Whether that number was asked for, so that falling short of it is an error.
    is_asked: bool,
    fleet: Vec<(Kind, f32)>,
    seed: u64,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Progress {
    /// The trips that were drawn, used or not.
    drawn: u64,
    /// The trips that wait for room, each with the second at which it is replaced.
    pub waiting: Vec<(Trip, f64)>,
}

impl Town {
    pub(super) fn new(
        traffic: &Traffic,
        asked: Option<usize>,
        fleet: Vec<(Kind, f32)>,
        options: &Options,
    ) -> Self {
        let network = traffic.network();
        let given =
            options.doors.as_ref().map(|doors| doors.terminals()).filter(|it| !it.is_empty());
        let streets = network
            .city()
            .links()
            .iter()
            .filter(|link| link.class <= flaneur_plan::RoadClass::Residential);
        let metres: f64 = streets.map(|link| link.skeleton.length()).sum();
        let suited = ((metres / METRES_EACH) as usize).min(MOST_BY_DEFAULT);
        Self {
            terminals: given.cloned().unwrap_or_else(|| Terminals::new(network)),
            vehicles: asked.unwrap_or(suited),
            is_asked: asked.is_some() && !options.counts_impossible,
            fleet,
            seed: options.seed,
        }
    }

    /// Draws the next `count` trips, and drops those that have no way or that queues make too slow.
    fn draw(&self, progress: &mut Progress, count: usize, traffic: &Traffic) -> Vec<(Trip, Rng)> {
        let numbers = progress.drawn..progress.drawn + count as u64;
        progress.drawn = numbers.end;
        let draw_one = |number| {
            let mut rng = Rng::new(self.seed, DRAWS, number);
            let kind = *rng.pick(&self.fleet);
            let [from, to] = self.terminals.draw(traffic.network(), kind, &mut rng)?;
            let trip = with_driver(traffic.plan(kind, from, to)?, &mut rng);
            let [free, lost] = traffic.travel_time(&trip);
            let is_worth_it = lost < (LEAST_TOLERATED + free) * (0.25 + 0.75 * rng.share());
            is_worth_it.then(|| (trip.tagged(KEPT_UP), rng))
        };
        numbers.into_par_iter().filter_map(draw_one).collect()
    }

    /// Places each vehicle somewhere along a trip, as if the day had begun long ago.
    pub(super) fn populate(&self, progress: &mut Progress, world: &mut World) -> Result<(), Error> {
        /// The number of places along its route that are tried for a vehicle.
        const TRIES: usize = 4;
        /// The roads are full, or lead nowhere, when under one in twenty of this many trips is
        /// placed.
        const SAMPLE: usize = 1000;
        let (mut tried, mut planned, mut placed) = (0, 0, 0);
        while world.traffic().len() < self.vehicles {
            let count = (self.vehicles - world.traffic().len()).min(SAMPLE);
            let trips = self.draw(progress, count, world.traffic());
            world.traffic().prepare(trips.iter().map(|(trip, _)| trip));
            (tried, planned) = (tried + count, planned + trips.len());
            for (trip, mut rng) in trips {
                let mut starts = (0..TRIES).map(|_| rng.share().into());
                let enter = |share| {
                    world.add_vehicle_trip(&trip.clone().begun(world.traffic().network(), share))
                };
                placed += usize::from(starts.find_map(enter).is_some());
            }
            if tried >= SAMPLE {
                match (20 * placed < tried, self.is_asked) {
                    (true, true) if planned == 0 => return Err(Error::NowhereToDrive),
                    (true, true) => return Err(Error::NoRoomToDrive(self.vehicles)),
                    (true, false) => break,
                    _ => (tried, planned, placed) = (0, 0, 0),
                }
            }
        }
        // The trips that follow are then the same in any city, however many it took to fill it.
        progress.drawn = 1 << 32;
        Ok(())
    }

    /// Replaces the vehicles that have arrived. `driving` is the number still on the road.
    pub(super) fn release(
        &self,
        progress: &mut Progress,
        time: f64,
        driving: usize,
        world: &mut World,
    ) {
        /// The longest that a vehicle waits for room to pull out, in seconds.
        const LONGEST_WAIT: f64 = 10.0;
        let missing = self.vehicles.saturating_sub(driving);
        let trips =
            self.draw(progress, missing.saturating_sub(progress.waiting.len()), world.traffic());
        world.traffic().prepare(trips.iter().map(|(trip, _)| trip));
        progress.waiting.extend(trips.into_iter().map(|(trip, _)| (trip, time + LONGEST_WAIT)));
        progress.waiting.truncate(missing);
        progress
            .waiting
            .retain(|(trip, until)| world.add_vehicle_trip(trip).is_none() && time < *until);
    }
}
