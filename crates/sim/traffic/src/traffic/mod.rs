//! All the vehicles, and the order of things in a step.

mod carry_over;
mod claim;
mod collisions;
mod entering;
mod following;
mod legs;
mod lights;
mod obstacles;
mod overtaking;
mod reading;
mod reclaim;
mod rerouting;
mod scan;
mod squeezing;
mod yielding;
mod zones;

use std::collections::BTreeMap;
use std::sync::Arc;

use flaneur_city::{City, LinkId};
use flaneur_plan::{Mode, TransitLine, Turn};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::obstacle::Obstacles;
use crate::route::{Conditions, Planner};
use crate::vehicle::{Driver, Hold, Motion};
use crate::{Kind, Network, People, Place, Service, Trip, VehicleId};
pub use carry_over::Removed;
use collisions::Collisions;

/// The length of a step, in seconds.
pub const STEP: f64 = 0.1;

/// The steps between two looks at how fast each way moves.
const SURVEY_INTERVAL: u64 = 100;

/// The steps between two of a driver's looks at their course, its limits and its bends.
const GLANCE: u64 = 5;

/// Drivers are taken so many at a time, so that their waits for memory overlap.
const BATCH: usize = 32;

/// Has the processor read a value, which brings its surroundings into the cache.
#[inline(always)]
fn touch<T>(value: T) {
    std::hint::black_box(value);
}

/// The vehicles and lights of one city.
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
    /// By slot.
    motions: Vec<Motion>,
    drivers: Vec<Option<Driver>>,
    free_slots: Vec<u32>,
    /// The slot of each vehicle that is on the road.
    slots: BTreeMap<VehicleId, u32>,
    /// By track.
    holds: Vec<Vec<Hold>>,
    conditions: Conditions,
    /// The seconds from midnight to the first step.
    start: f64,
    steps: u64,
    entered: u32,
    /// The pairs that overlap now, and how many ever began to.
    touching: Vec<[u64; 2]>,
    collisions: u64,
    /// By way, how many have driven on to it.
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
            holds: vec![Vec::new(); network.tracks.len()],
            conditions: Conditions::new(network),
            start: 0.0,
            steps: 0,
            entered: 0,
            touching: Vec::new(),
            collisions: 0,
            passes: vec![0; network.ways.len()],
            obstacles: Obstacles::default(),
        }
    }
}

/// A vehicle that has reached its end, and is gone.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Arrival {
    /// Which one.
    pub id: VehicleId,
    /// What [`Trip::tagged`] gave it.
    pub tag: u32,
    /// Whether its own end could not be reached, so that it went as near as it could.
    pub is_diverted: bool,
}

impl Traffic {
    /// Empty roads, at noon.
    pub fn new(city: Arc<City>) -> Self {
        const NOON: f64 = 12.0 * 3600.0;
        let network = Arc::new(Network::new(city));
        let state = State::new(&network);
        let mut traffic = Self { network, state, collisions: Collisions::default() };
        traffic.set_clock(NOON);
        traffic
    }

    /// Sets the seconds since midnight, which lights and access rules go by.
    pub fn set_clock(&mut self, seconds: f64) {
        self.state.start += seconds - self.clock();
        self.keep_hours();
    }

    /// The roads.
    pub fn network(&self) -> &Network {
        &self.network
    }

    /// Its state as of the last step.
    #[doc(hidden)]
    pub fn state(&self) -> &State {
        &self.state
    }

    /// Takes on a state that the traffic of the same city once had.
    #[doc(hidden)]
    pub fn restore(&mut self, state: State) {
        (self.state, self.collisions) = (state, Collisions::default());
    }

    /// The seconds since the midnight before its start.
    pub fn clock(&self) -> f64 {
        self.state.start + self.state.steps as f64 * STEP
    }

    fn planner(&self, kind: Kind) -> Planner<'_> {
        Planner {
            network: &self.network,
            conditions: &self.state.conditions,
            kind,
            is_heedless: false,
        }
    }

    /// The quickest trip as traffic is now; `None` if there is no way.
    pub fn plan(&self, kind: Kind, from: Place, to: Place) -> Option<Trip> {
        self.planner(kind).plan(from, to)
    }

    /// A trip that goes on until it leaves the map. At each junction `choose` is given the turns
    /// that are open, and answers with the place of one.
    pub fn wander(
        &self,
        kind: Kind,
        from: Place,
        choose: impl FnMut(&[Turn]) -> usize,
    ) -> Option<Trip> {
        self.planner(kind).wander(from, choose)
    }

    /// A line, laid on the roads that are open now; `None` if no part of it can be driven.
    pub fn service(&self, line: &TransitLine) -> Option<Service> {
        self.planner(if line.mode == Mode::Tram { Kind::Tram } else { Kind::Bus }).service(line)
    }

    /// Works out on all threads what some trips will need to know of the road. Otherwise that is
    /// done, by one thread, when a vehicle first comes there.
    pub fn prepare<'a>(&self, trips: impl IntoIterator<Item = &'a Trip>) {
        let network = &*self.network;
        let mut tracks = Vec::new();
        for trip in trips {
            for (number, step) in trip.steps.iter().enumerate() {
                let next = trip.steps.get(number + 1).map(|next| next.way);
                for &lane in &network[step.way].lanes {
                    let turns =
                        network.onward(lane).filter(|&(_, to)| Some(network[to].way) == next);
                    let all = turns.map(|(turn, _)| turn).chain([lane]);
                    tracks.extend(
                        all.filter(|&id| network.lacks_room(id, trip.kind))
                            .map(|id| (id, trip.kind)),
                    );
                }
            }
        }
        tracks.sort_unstable();
        tracks.dedup();
        tracks.into_par_iter().for_each(|(id, kind)| _ = network.room(id, network[id].gauge(kind)));
    }

    /// Adds a closure to some links, or takes one off. Those on them drive out, and the others
    /// go round.
    pub fn set_closed(&mut self, links: &[LinkId], closed: bool) {
        let mut links = links.to_vec();
        links.sort_unstable();
        self.state.conditions.set_closed(&self.network, &links, closed);
        self.avoid_closures();
    }

    /// Moves every vehicle on by [`STEP`] seconds. Returns those that arrived.
    pub fn step(&mut self, people: &dyn People) -> Vec<Arrival> {
        self.state.steps += 1;
        if self.state.steps.is_multiple_of(SURVEY_INTERVAL) {
            self.keep_hours();
            self.divert_lines();
            self.survey_speeds();
            self.avoid_jams();
        }
        self.decide();
        self.yield_to_people(people);
        self.follow(people);
        let arrivals = self.leave();
        self.count_collisions(people);
        arrivals
    }

    /// Has each driver whose turn it is look ahead and claim more road. They do so one after
    /// another, since each claim depends on those before it.
    fn decide(&mut self) {
        let now = self.state.steps;
        let turn = |(slot, (driver, motion)): (usize, (&Option<Driver>, &Motion))| {
            let driver = driver.as_ref()?;
            let glances = (now + slot as u64).is_multiple_of(GLANCE);
            let claims = now >= driver.next_try && claim::is_short(motion, driver);
            (glances || claims).then_some((slot, glances, claims))
        };
        let all = self.state.drivers.iter().zip(&self.state.motions).enumerate();
        let due: Vec<_> = all.filter_map(turn).collect();
        for batch in due.chunks(BATCH) {
            self.preload(batch);
            for &(slot, glances, claims) in batch {
                self.with_driver(slot, |traffic, driver| {
                    if glances {
                        traffic.keep_course(slot, driver);
                        traffic.attend_stop(slot, driver);
                    }
                    if claims {
                        traffic.advance_claim(slot, driver);
                    }
                });
            }
        }
    }

    /// Reads what some drivers will, in rounds: each follows what the one before has brought.
    fn preload(&self, due: &[(usize, bool, bool)]) {
        let (network, state) = (&*self.network, &self.state);
        let mut tracks = smallvec::SmallVec::<[_; 4 * BATCH]>::new();
        for (driver, claims) in
            due.iter().filter_map(|it| Some((state.drivers[it.0].as_ref()?, it.2)))
        {
            touch((driver.course.legs[0].to, driver.course.last().to));
            if claims && driver.stall.is_none_or(|(_, until)| until <= state.steps) {
                tracks.extend(driver.course.legs.iter().map(|leg| (leg.track, driver.trip.kind)));
            }
        }
        let rooms =
            tracks.iter().map(|&(id, kind)| (id, network.room(id, network[id].gauge(kind))));
        for (id, room) in rooms {
            touch(room.zones.first().map(|it| it.to));
            touch(room.conflicts.first().map(|it| it.cell));
            touch(state.holds[id.0 as usize].first().map(|it| it.slot));
        }
    }

    fn slot_of(&self, id: VehicleId) -> Option<usize> {
        self.state.slots.get(&id).map(|&slot| slot as usize)
    }

    /// Lends a driver out of its slot, so that it can change while the rest is read.
    fn with_driver(&mut self, slot: usize, act: impl FnOnce(&mut Self, &mut Driver)) {
        if let Some(mut driver) = self.state.drivers[slot].take() {
            act(self, &mut driver);
            self.state.drivers[slot] = Some(driver);
        }
    }
}
