//! The tick.

mod checkpoint;
mod reading;
mod succession;
mod wandering;

use std::sync::Arc;

use flaneur_city::{City, Problem};
use flaneur_crowd::{Backend, Crowd};
use flaneur_heightmap::{Wanderers, Wandering};
use flaneur_nav::{Navigation, Obstacle};

use crate::demand::{Demand, DemandBuilder};
use crate::gazetteer::Gazetteer;
use crate::lights::Lights;
use crate::roads::Roads;
use crate::timeline::{Closables, Timeline};
use crate::{Doors, Error, Scenario};
pub use succession::Successor;

const TICKS_PER_SECOND: f64 = 10.0;

/// The simulated seconds of one tick.
pub const TICK: f64 = 1.0 / TICKS_PER_SECOND;
const _: () = assert!(TICK as f32 == flaneur_crowd::STEP);

/// The most people that can be asked for. They take about 5 GiB.
pub const MAX_PEOPLE: usize = 10_000_000;

/// The longest that a run can be, in seconds: a month.
pub const LONGEST_RUN: f64 = 31.0 * 24.0 * 3600.0;

/// What to simulate in a city, besides the sources that its plan holds.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Options {
    /// How many people are kept walking from door to door. If `None`: as many as the scenario
    /// says, or else none if there is other demand, or else as many as suit the city's size.
    pub people: Option<usize>,
    /// How many vehicles are kept driving. If `None`: as many as the scenario says, or else none if
    /// the run names any demand, or else as many as suit the city's size.
    pub vehicles: Option<usize>,
    /// Decides every random draw.
    pub seed: u64,
    /// Further demand, events and rates. Its `city` and `seed` are not read.
    pub scenario: Arc<Scenario>,
    /// The doors of another city, to make that city's trips in this one.
    pub doors: Option<Arc<Doors>>,
    /// Whether a source's trips that have no way are counted as impossible, and not refused.
    pub counts_impossible: bool,
    /// How many people wander with no route; they need [`Simulation::on_map`].
    pub wanderers: usize,
    /// How they do so. Its `seed` is not read.
    pub wandering: Wandering,
    /// What steps the people who have routes.
    pub backend: Backend,
}

impl Options {
    /// The options of a scenario, with its seed.
    pub fn of(scenario: Scenario) -> Self {
        Self { seed: scenario.seed, scenario: Arc::new(scenario), ..Self::default() }
    }
}

/// How many ticks lie between two runs of a part.
#[derive(Clone, Copy)]
struct Period(u64);

impl Period {
    fn of(seconds: f64) -> Self {
        Self(((seconds * TICKS_PER_SECOND).round() as u64).max(1))
    }

    fn is_due(self, tick: u64) -> bool {
        tick.is_multiple_of(self.0)
    }
}

/// A city with people and vehicles in it. Work is shared among the threads of the current rayon pool, and no
/// result depends on how many there are.
pub struct Simulation {
    options: Options,
    crowd: Crowd,
    demand: Demand,
    events: Timeline,
    lights: Lights,
    roads: Option<Roads>,
    wanderers: Option<Wanderers>,
    demand_period: Period,
    lights_period: Period,
    queues_period: Period,
    ticks: u64,
    /// How many successors it has adopted.
    generation: u64,
}

impl Simulation {
    /// Makes the walkable surface and places everyone who is there from the start.
    pub fn new(city: Arc<City>, options: &Options) -> Result<Self, Error> {
        if options.wanderers > 0 {
            return Err(Error::NoHeightMap);
        }
        let mut simulation = Self::staged(city, options, &[])?;
        simulation.events.check_ways(&simulation.crowd)?;
        simulation.populate()?;
        Ok(simulation)
    }

    /// All of a simulation but those who move in it.
    fn staged(city: Arc<City>, options: &Options, obstacles: &[Obstacle]) -> Result<Self, Error> {
        if let Some(Problem { source, message, .. }) = city.steep_connectors().next() {
            return Err(Error::Demand { part: source.unwrap_or_default(), cause: message });
        }
        let scenario = &*options.scenario;
        let gazetteer = Gazetteer::new(&city, scenario);
        let closables = Closables::new(scenario, &gazetteer)?;
        let navigation = Navigation::obstructed(city.clone(), closables.ground.clone(), obstacles)?;
        let mut builder = DemandBuilder::new(&navigation, &gazetteer, scenario, options.seed)?;
        let events = Timeline::new(scenario, &closables, &gazetteer, &mut builder, options.seed)?;
        let (mut demand, crowd) = Demand::new(builder, navigation.clone(), options)?;
        let mut roads = Roads::new(&city, &gazetteer, options, demand.is_default())?;
        if let Some(roads) = &mut roads {
            roads.introduce(&crowd, &mut demand);
            roads.obstruct(obstacles);
        }

        let rates = &scenario.rates;
        Ok(Self {
            options: options.clone(),
            crowd: crowd.on(&options.backend),
            demand,
            events,
            lights: Lights::new(&city),
            roads,
            wanderers: None,
            demand_period: Period::of(rates.demand.unwrap_or(TICK)),
            lights_period: Period::of(rates.lights.unwrap_or(1.0)),
            queues_period: Period::of(rates.queues.unwrap_or(2.0)),
            ticks: 0,
            generation: 0,
        })
    }

    /// Those in a source are placed while all is open, so that they can wait for a gate to open.
    fn populate(&mut self) -> Result<(), Error> {
        self.demand.set_hour(self.hour_at(0));
        self.demand.populate_sources(&mut self.crowd)?;
        self.crowd.admit();
        self.keep_time(0);
        let due = self.events.due_before_people();
        self.events.advance(due, &mut self.crowd, &mut self.demand, &mut self.roads);
        self.roads.iter_mut().try_for_each(|roads| roads.populate(&mut self.crowd))?;
        self.demand.populate_town(&mut self.crowd)?;
        self.crowd.admit();
        Ok(())
    }

    /// Advances by [`TICK`] seconds.
    pub fn tick(&mut self) {
        let (tick, time) = (self.ticks, self.time());
        self.demand.state.trip_log.finished_trips.clear();
        self.hold_events(time);
        if self.lights_period.is_due(tick) {
            self.keep_time(tick);
        }
        if self.queues_period.is_due(tick) {
            self.crowd.update_congestion();
            self.demand.divert_stranded(tick, &mut self.crowd);
        }
        if self.demand_period.is_due(tick) {
            self.demand.release(time, self.demand_period.0 as f64 * TICK, &mut self.crowd);
        }
        if let Some(roads) = &mut self.roads {
            roads.release(time, &mut self.crowd, &mut self.demand);
            roads.step(tick, &mut self.crowd);
        }
        let arrivals = self.crowd.step();
        self.roads.iter_mut().for_each(|roads| roads.note_boarding(&arrivals));
        self.demand.note_arrivals(&arrivals);
        self.step_wanderers();
        self.ticks += 1;
    }

    fn hold_events(&mut self, time: f64) {
        let due = self.events.due_by(time);
        self.events.advance(due, &mut self.crowd, &mut self.demand, &mut self.roads);
    }

    /// Sets all that goes by the clock: the lights, the ways that close by the hour, and the doors.
    fn keep_time(&mut self, tick: u64) {
        let hour = self.hour_at(tick);
        self.lights.switch(self.clock_at(tick), &mut self.crowd);
        self.crowd.change_closures(|navigation| navigation.set_hour(hour));
        self.demand.set_hour(hour);
    }

    fn hour_at(&self, tick: u64) -> f64 {
        self.clock_at(tick) / 3600.0 % 24.0
    }

    /// The seconds since the midnight before the start.
    fn clock_at(&self, tick: u64) -> f64 {
        self.options.scenario.start_of_day() + tick as f64 / TICKS_PER_SECOND
    }

    /// Has a person try for a velocity, in metres a second, or with `None` go on to their end again.
    pub fn steer(&mut self, id: u32, velocity: Option<glam::Vec2>) {
        self.crowd.steer(flaneur_crowd::WalkerId(id), velocity);
    }

    /// A level of detail for viewers: those who are more than so many metres from a point notice others
    /// only at arm's length, until this is called with `None` or a successor is adopted. Such a run is no
    /// ground for a study.
    pub fn simplify_beyond(&mut self, circle: Option<(glam::DVec2, f32)>) {
        self.crowd.simplify_beyond(circle);
    }

    /// Simulated seconds since the start.
    pub fn time(&self) -> f64 {
        self.ticks as f64 / TICKS_PER_SECOND
    }

    /// Whether everyone has left and nobody more will come.
    pub fn is_finished(&self) -> bool {
        self.crowd.is_empty()
            && !self.is_endless()
            && self.demand.still_to_come() == 0
            && self.roads.iter().all(|roads| roads.is_finished(self.time()))
    }

    /// Whether people or vehicles keep coming, so that it never finishes.
    pub fn is_endless(&self) -> bool {
        self.demand.is_endless()
            || self.wanderers.is_some()
            || self.roads.iter().any(Roads::is_endless)
    }

    /// Whether it has a time by which all its people have left, whatever the vehicles do.
    pub fn empties(&self) -> bool {
        let people_end = if self.demand.is_endless() {
            self.events.evacuates_everywhere
        } else {
            self.demand.has_sources()
        };
        !self.is_endless() || (people_end && self.wanderers.is_none())
    }

    /// Whether it is finished, or [empties](Self::empties) and has only its endless traffic left.
    pub fn has_emptied(&self) -> bool {
        let are_all_gone = || {
            self.crowd.is_empty()
                && self.time() > self.last_due()
                && self.demand.still_to_come() == 0
        };
        if self.is_endless() { self.empties() && are_all_gone() } else { self.is_finished() }
    }

    /// The second by which all of its sources' people are due and all its events have happened.
    pub fn last_due(&self) -> f64 {
        self.demand
            .last_due()
            .max(self.events.last_due())
            .max(self.roads.as_ref().map_or(0.0, Roads::last_due))
    }

    /// The city.
    pub fn city(&self) -> &Arc<City> {
        self.crowd.navigation().city()
    }

    /// What it was made with.
    pub fn options(&self) -> &Options {
        &self.options
    }
}
