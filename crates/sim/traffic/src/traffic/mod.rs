//! The state of all vehicles, and the stages of a step.

mod admission;
mod car_following;
mod carry_over;
mod collisions;
mod dry_run;
mod insertion;
mod lane_changing;
mod look_ahead;
mod obstacles;
mod overtaking;
mod queries;
mod rerouting;
mod reservation;
mod reversing;
mod revocation;
mod scan;
mod scope;
mod signals;
mod trip_queries;
mod wait_for;
mod yielding;
mod zones;

use std::collections::BTreeMap;
use std::sync::Arc;

use flaneur_city::{City, LinkId};
use flaneur_plan::{Mode, TransitLine, Turn, Weekday};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::obstacle::Obstacles;
use crate::route::{Conditions, Planner};
use crate::vehicle::{Driver, Motion, TrackUser};
use crate::{Kind, Network, People, Place, Service, Trip, VehicleId};
pub use carry_over::Removed;
use collisions::Collisions;
pub(crate) use wait_for::Wait;

/// The length of a step, in seconds.
pub const STEP: f64 = 0.1;

/// The steps between two updates of the edges' mean speeds.
const SPEED_UPDATE_INTERVAL: u64 = 100;

/// The steps between two updates of a driver's course and free speed, and of the facts that are read
/// from the wait-for graph.
const COURSE_UPDATE_INTERVAL: u64 = 5;

/// The number of drivers whose data is prefetched together, so that their cache misses overlap.
const BATCH: usize = 32;

/// Forces a read of a value, which brings its cache line in.
#[inline(always)]
fn prefetch_value<T>(value: T) {
    std::hint::black_box(value);
}

/// The vehicles and signals of one city.
pub struct Traffic {
    network: Arc<Network>,
    state: State,
    collisions: Collisions,
}

/// All that a [`Traffic`] carries from one step to the next, to be saved and restored. Equal states
/// serialise to equal bytes.
#[derive(Clone, Serialize, Deserialize)]
#[doc(hidden)]
pub struct State {
    /// By slot. A vehicle keeps its slot while it is on the road.
    motions: Vec<Motion>,
    drivers: Vec<Option<Box<Driver>>>,
    free_slots: Vec<u32>,
    /// The slot of each vehicle that is on the road.
    slots: BTreeMap<VehicleId, u32>,
    /// By track, the vehicles whose courses include it.
    users: Vec<Vec<TrackUser>>,
    conditions: Conditions,
    /// The seconds from midnight to the first step.
    start: f64,
    /// The day that begins at that midnight.
    day: Weekday,
    steps: u64,
    /// The number of vehicles that have entered, which is also the last id given.
    entered: u32,
    /// The pairs of bodies that overlap now, sorted.
    touching: Vec<[u64; 2]>,
    /// The number of times that a pair has begun to overlap.
    collisions: u64,
    /// By edge, the number of vehicles that have entered it.
    passes: Vec<u32>,
    obstacles: Obstacles,
}

impl State {
    /// Empty roads, at midnight.
    fn new(network: &Network) -> Self {
        Self {
            motions: Vec::new(),
            drivers: Vec::new(),
            free_slots: Vec::new(),
            slots: BTreeMap::new(),
            users: vec![Vec::new(); network.tracks.len()],
            conditions: Conditions::new(network),
            start: 0.0,
            day: Weekday::default(),
            steps: 0,
            entered: 0,
            touching: Vec::new(),
            collisions: 0,
            passes: vec![0; network.edges.len()],
            obstacles: Obstacles::default(),
        }
    }
}

/// A vehicle that has reached the end of its trip and left the road.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Arrival {
    /// The vehicle.
    pub id: VehicleId,
    /// The tag of its trip: see [`Trip::tagged`].
    pub tag: u32,
    /// Whether its destination could not be reached, so that it went as near as it could.
    pub is_diverted: bool,
}

impl Traffic {
    /// Empty roads, at noon.
    pub fn new(city: Arc<City>) -> Self {
        /// In seconds since midnight.
        const NOON: f64 = 12.0 * 3600.0;
        let network = Arc::new(Network::new(city));
        let state = State::new(&network);
        let mut traffic = Self { network, state, collisions: Collisions::default() };
        traffic.set_clock(NOON);
        traffic
    }

    /// Sets the time of day that signals and access rules follow, in seconds since midnight.
    pub fn set_clock(&mut self, seconds: f64) {
        self.state.start += seconds - self.clock();
        self.apply_access_hours();
    }

    /// Sets the day of the week from whose midnight the clock counts. The default is Wednesday.
    pub fn set_day(&mut self, day: Weekday) {
        self.state.day = day;
        self.apply_access_hours();
    }

    /// The road network.
    pub fn network(&self) -> &Network {
        &self.network
    }

    /// The state after the last step.
    #[doc(hidden)]
    pub fn state(&self) -> &State {
        &self.state
    }

    /// Replaces the state by one that was saved from a `Traffic` of the same city.
    #[doc(hidden)]
    pub fn restore(&mut self, state: State) {
        (self.state, self.collisions) = (state, Collisions::default());
    }

    /// The time in seconds since the midnight before the start. It keeps growing after a day.
    pub fn clock(&self) -> f64 {
        self.state.start + self.state.steps as f64 * STEP
    }

    fn planner(&self, kind: Kind) -> Planner<'_> {
        Planner {
            network: &self.network,
            conditions: &self.state.conditions,
            kind,
            ignores_closures: false,
        }
    }

    /// The fastest trip in the current traffic; `None` if there is no route.
    pub fn plan(&self, kind: Kind, from: Place, to: Place) -> Option<Trip> {
        self.planner(kind).plan(from, to)
    }

    /// A trip that continues until it leaves the map. At each junction, `choose` is given the open
    /// turns and returns the index of one. Returns `None` if `from` has no open lane for the kind.
    pub fn wander(
        &self,
        kind: Kind,
        from: Place,
        choose: impl FnMut(&[Turn]) -> usize,
    ) -> Option<Trip> {
        self.planner(kind).wander(from, choose)
    }

    /// Matches a line to the roads that are open now. A line that they break has several parts, the
    /// best first; one that cannot be driven at all has none.
    pub fn services(&self, line: &TransitLine) -> Vec<Service> {
        self.planner(if line.mode == Mode::Tram { Kind::Tram } else { Kind::Bus }).services(line)
    }

    /// Computes the conflicts along some trips in parallel. Otherwise one thread computes them when
    /// a vehicle first needs them. The results are the same either way.
    pub fn prepare<'a>(&self, trips: impl IntoIterator<Item = &'a Trip>) {
        let network = &*self.network;
        let mut tracks = Vec::new();
        for trip in trips {
            for (number, route_edge) in trip.route.iter().enumerate() {
                let next = trip.route.get(number + 1).map(|next| next.edge);
                for &lane in &network[route_edge.edge].lanes {
                    let turns =
                        network.successors(lane).filter(|&(_, to)| Some(network[to].edge) == next);
                    let all = turns.map(|(turn, _)| turn).chain([lane]);
                    tracks.extend(
                        all.filter(|&id| network.lacks_conflicts(id, trip.kind))
                            .map(|id| (id, trip.kind)),
                    );
                }
            }
        }
        tracks.sort_unstable();
        tracks.dedup();
        tracks
            .into_par_iter()
            .for_each(|(id, kind)| _ = network.conflicts_on(id, network[id].size_class(kind)));
    }

    /// Adds one closure to each of some links, or removes one. Vehicles on a closed link drive out
    /// of it, and the others take a detour.
    pub fn set_closed(&mut self, links: &[LinkId], closed: bool) {
        let mut links = links.to_vec();
        links.sort_unstable();
        self.state.conditions.set_closed(&self.network, &links, closed);
        self.avoid_closures();
    }

    /// Advances every vehicle by [`STEP`] seconds. Returns the vehicles that arrived.
    pub fn step(&mut self, people: &dyn People) -> Vec<Arrival> {
        self.state.steps += 1;
        if self.state.steps.is_multiple_of(SPEED_UPDATE_INTERVAL) {
            self.apply_access_hours();
            self.divert_lines();
            self.update_edge_speeds();
            self.avoid_jams();
        }
        if self.state.steps.is_multiple_of(COURSE_UPDATE_INTERVAL) {
            wait_for::propagate(&mut self.state.motions);
        }
        self.update_reservations();
        self.yield_to_people(people);
        self.follow(people);
        let arrivals = self.remove_arrived();
        self.count_collisions(people);
        arrivals
    }

    /// Updates the courses and extends the reservations of the drivers that are due. This is
    /// sequential, since each reservation depends on the earlier ones.
    fn update_reservations(&mut self) {
        let now = self.state.steps;
        let if_due = |(slot, (driver, motion)): (usize, (&Option<Box<Driver>>, &Motion))| {
            let driver = driver.as_deref()?;
            let updates_course = (now + slot as u64).is_multiple_of(COURSE_UPDATE_INTERVAL);
            let reserves = now >= driver.next_try && reservation::needs_reservation(motion, driver);
            (updates_course || reserves).then_some((slot, updates_course, reserves))
        };
        let all =
            self.state.drivers.par_iter().zip(&self.state.motions).enumerate().with_min_len(1024);
        let due: Vec<_> = all.filter_map(if_due).collect();
        for batch in due.chunks(BATCH) {
            self.prefetch(batch);
            for &(slot, updates_course, reserves) in batch {
                self.with_driver(slot, |traffic, driver| {
                    if updates_course {
                        traffic.update_course(slot, driver);
                        traffic.update_stop_visit(slot, driver);
                    }
                    if reserves {
                        traffic.extend_reservation(slot, driver);
                    }
                });
            }
        }
    }

    /// Prefetches what some drivers will read, in two rounds: the second follows the pointers that
    /// the first has loaded.
    fn prefetch(&self, due: &[(usize, bool, bool)]) {
        let (network, state) = (&*self.network, &self.state);
        let mut tracks = smallvec::SmallVec::<[_; 4 * BATCH]>::new();
        for (driver, reserves) in
            due.iter().filter_map(|it| Some((state.drivers[it.0].as_deref()?, it.2)))
        {
            prefetch_value((driver.course.legs[0].to, driver.course.last().to));
            if reserves && driver.next_full_try <= state.steps {
                tracks.extend(driver.course.legs.iter().map(|leg| (leg.track, driver.trip.kind)));
            }
        }
        let conflicts = tracks
            .iter()
            .map(|&(id, kind)| (id, network.conflicts_on(id, network[id].size_class(kind))));
        for (id, on_track) in conflicts {
            prefetch_value(on_track.zones.first().map(|it| it.to));
            prefetch_value(on_track.conflicts.first().map(|it| it.cell));
            prefetch_value(state.users[id.0 as usize].first().map(|it| it.slot));
        }
    }

    fn slot_of(&self, id: VehicleId) -> Option<usize> {
        self.state.slots.get(&id).map(|&slot| slot as usize)
    }

    /// Takes a driver out of its slot while `act` changes it, so that `act` can use the rest of the
    /// state. Returns `None` if the slot is empty.
    fn with_driver<T>(
        &mut self,
        slot: usize,
        act: impl FnOnce(&mut Self, &mut Driver) -> T,
    ) -> Option<T> {
        let mut driver = self.state.drivers[slot].take()?;
        let result = act(self, &mut driver);
        self.state.drivers[slot] = Some(driver);
        Some(result)
    }
}
