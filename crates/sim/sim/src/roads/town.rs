//! A number of vehicles that are kept driving between a town's doors and the edges of its map.
//!
//! In a calibrated scenario that states no number, trips begin at the rates of its [`Pool`].
//! Otherwise each arrival is replaced by a new trip, so the departures depend on the city. A town that is given
//! the [`Schedule`] of another run makes that run's trips instead, however many are then on the road.

use flaneur_world::driving::{Traffic, Trip};
use flaneur_world::{Kind, World};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::departures::DepartureLog;
use super::pool::Pool;
use super::replay::Schedule;
use super::{DRAWS, KEPT_UP, Terminals, VehicleDeparture, VehicleTripKey, with_driver};
use crate::rng::Rng;
use crate::scenario::usual_vehicles;
use crate::{Error, Options};

/// A driver accepts a delay of at most this many seconds plus the trip's free-flow time, and
/// otherwise makes another trip. Without that, all vehicles would end up in the queue at the worst
/// bottleneck.
const LEAST_TOLERATED: f32 = 60.0;

/// The number of the first trip that begins after the start. The trips from there on are then the
/// same in any city, however many it took to fill it.
const FIRST_WHOLE: u64 = 1 << 32;
/// The longest that a vehicle waits for room to pull out before another trip is drawn, in seconds.
const LONGEST_WAIT: f64 = 10.0;
/// A scheduled vehicle that has waited longer tries once in this many steps, so that a long backlog
/// stays cheap.
const RETRY_STEPS: u64 = 10;

pub(super) struct Town {
    pub terminals: Terminals,
    pub vehicles: usize,
    /// That number, unless it is the default.
    pub asked: Option<usize>,
    /// Whether falling short of that number is an error.
    is_required: bool,
    pub fleet: Vec<(Kind, f32)>,
    schedule: Option<Schedule>,
    pool: Option<Pool>,
    seed: u64,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Progress {
    /// The trips that were drawn, used or not.
    drawn: u64,
    /// The trips of the schedule that have come due.
    scheduled: usize,
    waiting: Vec<Waiting>,
    /// The trips that are due by the hourly rates, but have not been drawn yet.
    owed: f64,
}

/// A trip that waits for room to enter.
#[derive(Serialize, Deserialize)]
struct Waiting {
    number: u64,
    due: f64,
    /// Whether it is of the schedule or the hourly rates, and so is never replaced by another.
    is_scheduled: bool,
    /// `None` if it has yet to be planned.
    trip: Option<Trip>,
}

/// A trip as it was drawn and planned.
struct Drawn {
    number: u64,
    trip: Trip,
    /// Whether its driver accepts the delay that queues add to it now.
    is_tolerated: bool,
    rng: Rng,
}

impl Progress {
    /// Forgets the routes of the waiting trips, which refer to the roads before an edit.
    pub(super) fn forget_routes(&mut self) {
        self.waiting.iter_mut().for_each(|waiting| waiting.trip = None);
    }

    /// The number of scheduled trips that wait for room.
    pub(super) fn overdue(&self) -> u64 {
        self.waiting.iter().filter(|waiting| waiting.is_scheduled).count() as u64
    }
}

fn departure(number: u64, due: f64) -> VehicleDeparture {
    let whole = VehicleDeparture::new(VehicleTripKey::Town(number), due);
    VehicleDeparture { is_whole: number >= FIRST_WHOLE, ..whole }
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
            options.doors.as_ref().map(|doors| &doors.terminals).filter(|it| !it.is_empty());
        let terminals = given.cloned().unwrap_or_else(|| Terminals::new(network));
        let (factors, start) =
            (&options.scenario.calibration.vehicles, options.scenario.start_of_day());
        let pool = factors.as_ref().map(|it| Pool::new(&terminals, &fleet, it, start));
        let suited = || {
            pool.as_ref().map_or_else(|| usual_vehicles(network.city()), |it| it.under_way(traffic))
        };
        Self {
            terminals,
            vehicles: asked.unwrap_or_else(suited).min(super::MAX_VEHICLES),
            pool,
            asked,
            is_required: asked.is_some() && !options.counts_impossible,
            schedule: (options.vehicle_demand.as_ref())
                .and_then(|demand| demand.schedule(asked, &fleet).cloned()),
            fleet,
            seed: options.seed,
        }
    }

    /// The pool, if the trips begin at its rates.
    fn rates(&self) -> Option<&Pool> {
        self.pool.as_ref().filter(|_| self.asked.is_none())
    }

    /// Whether it has any vehicles, which then keep coming.
    pub(super) fn is_endless(&self) -> bool {
        self.vehicles > 0 || self.rates().is_some()
    }

    /// The trip with a number, which is due at a second; `None` if it has no way.
    fn plan(&self, number: u64, due: f64, traffic: &Traffic) -> Option<Drawn> {
        let mut rng = Rng::new(self.seed, DRAWS, number);
        let trip = match &self.pool {
            Some(pool) => pool.draw(traffic, due, &mut rng)?,
            None => {
                let kind = *rng.pick(&self.fleet);
                let [from, to] = self.terminals.draw(traffic.network(), kind, &mut rng)?;
                traffic.plan(kind, from, to)?
            }
        };
        let trip = with_driver(trip, &mut rng).tagged(KEPT_UP);
        let [free, lost] = traffic.travel_time(&trip);
        let is_tolerated = lost < (LEAST_TOLERATED + free) * (0.25 + 0.75 * rng.share());
        Some(Drawn { number, trip, is_tolerated, rng })
    }

    /// Draws the next `count` trips, and drops those that have no way or that queues make too slow.
    fn draw(&self, progress: &mut Progress, count: usize, world: &World) -> Vec<Drawn> {
        let (traffic, time) = (world.traffic(), world.time());
        let numbers = progress.drawn..progress.drawn + count as u64;
        progress.drawn = numbers.end;
        let planned = numbers.into_par_iter().filter_map(|number| self.plan(number, time, traffic));
        let drawn: Vec<Drawn> = planned.filter(|it| it.is_tolerated).collect();
        traffic.prepare(drawn.iter().map(|it| &it.trip));
        drawn
    }

    /// Places each vehicle somewhere along a trip, as if the day had begun long ago.
    pub(super) fn populate(
        &self,
        progress: &mut Progress,
        world: &mut World,
        log: &mut DepartureLog,
    ) -> Result<(), Error> {
        let Some(Schedule { trips, .. }) = &self.schedule else {
            self.fill(progress, world, log)?;
            progress.drawn = FIRST_WHOLE;
            return Ok(());
        };
        progress.scheduled = trips.partition_point(|&(number, _)| number < FIRST_WHOLE);
        progress.drawn = trips.last().map_or(0, |&(number, _)| number + 1).max(FIRST_WHOLE);
        for &(number, due) in &trips[..progress.scheduled] {
            if !self.plan(number, due, world.traffic()).is_some_and(|it| it.place(world, log)) {
                progress.waiting.push(Waiting { number, due, is_scheduled: true, trip: None });
            }
        }
        Ok(())
    }

    /// Draws and places trips until enough vehicles are on the road.
    fn fill(
        &self,
        progress: &mut Progress,
        world: &mut World,
        log: &mut DepartureLog,
    ) -> Result<(), Error> {
        /// The roads are full, or lead nowhere, when under one in twenty of this many trips is
        /// placed.
        const SAMPLE: usize = 1000;
        let (mut tried, mut planned, mut placed) = (0, 0, 0);
        while world.traffic().len() < self.vehicles {
            let count = (self.vehicles - world.traffic().len()).min(SAMPLE);
            let trips = self.draw(progress, count, world);
            (tried, planned) = (tried + count, planned + trips.len());
            for drawn in trips {
                placed += usize::from(drawn.place(world, log));
            }
            if tried >= SAMPLE {
                match (20 * placed < tried, self.is_required) {
                    (true, true) if planned == 0 => return Err(Error::NowhereToDrive),
                    (true, true) => return Err(Error::NoRoomToDrive(self.vehicles)),
                    (true, false) => break,
                    _ => (tried, planned, placed) = (0, 0, 0),
                }
            }
        }
        Ok(())
    }

    /// Lets in the scheduled trips that are due or, beyond the schedule, replaces the vehicles that
    /// have arrived. `driving` is the number still on the road.
    pub(super) fn release(
        &self,
        progress: &mut Progress,
        time: f64,
        driving: usize,
        world: &mut World,
        log: &mut DepartureLog,
    ) {
        if let Some(Schedule { trips, .. }) = self.schedule.as_ref().filter(|it| time < it.until) {
            let due = trips[progress.scheduled..].iter().take_while(|&&(_, due)| due <= time);
            for &(number, due) in due {
                progress.waiting.push(Waiting { number, due, is_scheduled: true, trip: None });
                progress.scheduled += 1;
            }
        } else if let Some(pool) = self.rates() {
            progress.owed += pool.hourly(time) * crate::TICK / 3600.0;
            let count = progress.owed as usize;
            progress.owed -= count as f64;
            for Drawn { number, trip, .. } in self.draw(progress, count, world) {
                let trip = Some(trip);
                progress.waiting.push(Waiting { number, due: time, is_scheduled: true, trip });
            }
        } else {
            let missing = self.vehicles.saturating_sub(driving);
            let count = missing.saturating_sub(progress.waiting.len());
            for Drawn { number, trip, .. } in self.draw(progress, count, world) {
                let trip = Some(trip);
                progress.waiting.push(Waiting { number, due: time, is_scheduled: false, trip });
            }
            progress.waiting.truncate(missing.max(progress.overdue() as usize));
        }
        progress.waiting.retain_mut(|waiting| self.keeps_waiting(waiting, time, world, log));
    }

    /// Tries to let in a trip. Returns whether it is to be tried again.
    fn keeps_waiting(
        &self,
        waiting: &mut Waiting,
        time: f64,
        world: &mut World,
        log: &mut DepartureLog,
    ) -> bool {
        let (number, is_late) = (waiting.number, time >= waiting.due + LONGEST_WAIT);
        let is_retried =
            waiting.is_scheduled && (world.steps() + number).is_multiple_of(RETRY_STEPS);
        if is_late && !is_retried {
            return waiting.is_scheduled;
        }
        let (traffic, departure) = (world.traffic(), departure(number, waiting.due));
        let kept = waiting.trip.take().filter(|trip| traffic.is_open(trip));
        waiting.trip = kept.or_else(|| {
            let mut drawn = self.plan(number, waiting.due, traffic)?;
            Some(if departure.is_whole { drawn.trip } else { drawn.under_way(traffic) })
        });
        match &waiting.trip {
            Some(trip) => log.enter(world, trip, departure).is_none(),
            None if waiting.is_scheduled => {
                log.note_impossible(departure);
                false
            }
            None => false,
        }
    }
}

impl Drawn {
    /// The rest of the trip, from a random place along it.
    fn under_way(&mut self, traffic: &Traffic) -> Trip {
        self.trip.clone().begun(traffic.network(), self.rng.share().into())
    }

    /// Places the vehicle somewhere along its trip. Returns whether it found room.
    fn place(mut self, world: &mut World, log: &mut DepartureLog) -> bool {
        /// The number of places along its route that are tried for a vehicle.
        const TRIES: usize = 4;
        (0..TRIES).any(|_| {
            let trip = self.under_way(world.traffic());
            log.enter(world, &trip, departure(self.number, 0.0)).is_some()
        })
    }
}
