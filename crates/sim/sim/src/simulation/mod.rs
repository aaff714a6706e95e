//! A scenario's demand and events, and the tick in which they drive the world.

mod assignment;
mod checkpoint;
mod edits;
mod reading;
mod scripted;

use std::sync::Arc;

use flaneur_city::{City, Problem};
use flaneur_world::{Backend, ClosureArea, Settings, WanderStrategy, World};

use crate::demand::{Demand, DemandBuilder, HourOfWeek};
use crate::gazetteer::Gazetteer;
use crate::roads::Roads;
use crate::timeline::{Closures, Timeline};
use crate::{Doors, Error, Scenario, TICK, VehicleDemand};
pub use assignment::{Assignment, SampledTrip, Timing};
pub use edits::PreparedEdit;
pub use scripted::{ScriptedPerson, ScriptedSimulation};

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
    /// The seed of every random draw.
    pub seed: u64,
    /// Further demand, events and rates. Its `city`, `changes` and `seed` are not read.
    pub scenario: Arc<Scenario>,
    /// The doors of another city, to make that city's trips in this one.
    pub doors: Option<Arc<Doors>>,
    /// The vehicles' trips of a run in that other city, to make them at the same times in this one.
    pub vehicle_demand: Option<Arc<VehicleDemand>>,
    /// Whether a source's trips that have no way are counted as impossible, and not refused.
    pub counts_impossible: bool,
    /// How many people wander with no route.
    pub wanderers: usize,
    /// How the wanderers detect that their way is blocked.
    pub wander_strategy: WanderStrategy,
    /// The hardware that steps the people.
    pub backend: Backend,
    /// Whether the source zones of the plan are left out.
    pub(crate) ignores_plan_sources: bool,
    /// Ground that can be closed, after that which the scenario's events name.
    pub(crate) closure_areas: Vec<ClosureArea>,
}

impl Options {
    /// The options of a scenario, with its seed.
    pub fn of(scenario: Scenario) -> Self {
        Self { seed: scenario.seed, scenario: Arc::new(scenario), ..Self::default() }
    }

    fn world_settings(&self) -> Settings {
        let (scenario, mut settings) = (&self.scenario, Settings::default());
        (settings.start_time, settings.day) = (scenario.start_of_day(), scenario.day);
        (settings.capacity, settings.backend) = (scenario.capacity, self.backend.clone());
        settings.signal_interval = scenario.rates.lights.unwrap_or(settings.signal_interval);
        settings.congestion_interval =
            scenario.rates.queues.unwrap_or(settings.congestion_interval);
        settings
    }
}

/// A [`World`] that a scenario fills with people and vehicles. Work is shared among the threads of
/// the current rayon pool, and no result depends on how many there are.
pub struct Simulation {
    options: Options,
    world: World,
    demand: Demand,
    timeline: Timeline,
    roads: Option<Roads>,
}

impl Simulation {
    /// Makes the world, and places everyone who is there from the start.
    pub fn new(city: Arc<City>, options: &Options) -> Result<Self, Error> {
        let world = |settings| World::new(Arc::clone(&city), settings);
        let mut simulation = Self::unpopulated(&city, options, world)?;
        simulation.timeline.check_ways(&simulation.world)?;
        simulation.populate()?;
        Ok(simulation)
    }

    /// Builds a simulation that has no people or vehicles yet.
    fn unpopulated(
        city: &City,
        options: &Options,
        make_world: impl FnOnce(Settings) -> Result<World, flaneur_world::Error>,
    ) -> Result<Self, Error> {
        if let Some(Problem { source, message, .. }) = city.steep_connectors().next() {
            return Err(Error::Demand { part: source.unwrap_or_default(), cause: message });
        }
        let (scenario, mut settings) = (&*options.scenario, options.world_settings());
        let gazetteer = Gazetteer::new(city, scenario);
        let closures = Closures::new(scenario, &gazetteer)?;
        settings.closure_areas = [&closures.areas[..], &options.closure_areas].concat();
        let world = make_world(settings)?;

        let navigation = Arc::clone(world.navigation());
        let mut builder = DemandBuilder::new(&navigation, &gazetteer, options)?;
        let timeline = Timeline::new(scenario, &closures, &gazetteer, &mut builder, options.seed)?;
        let (mut demand, world) = Demand::new(builder, world, options)?;
        let mut roads = Roads::new(&world, &gazetteer, options, demand.is_default())?;
        roads.iter_mut().for_each(|roads| roads.introduce(&world, &mut demand));
        Ok(Self { options: options.clone(), world, demand, timeline, roads })
    }

    /// Places the initial people and vehicles. The sources are filled before any event closes a
    /// way, so that their people can wait for a gate to open.
    fn populate(&mut self) -> Result<(), Error> {
        let Self { options, world, demand, timeline, roads } = self;
        demand.set_hour(HourOfWeek::of(&options.scenario, world.time()));
        demand.populate_sources(world)?;
        world.admit();
        world.update_signals();
        timeline.advance(timeline.due_before_people(), world, demand);
        roads.iter_mut().try_for_each(|roads| roads.populate(world))?;
        world.admit();
        demand.populate_town(world)?;
        world.admit();
        Ok(())
    }

    /// Advances by [`TICK`] seconds: plays the events that are due, lets in the people and vehicles
    /// that are due, and steps the world.
    pub fn tick(&mut self) {
        let time = self.time();
        self.demand.state.trip_log.finished_trips.clear();
        self.play_timeline(time);

        let Self { options, world, demand, roads, .. } = self;
        demand.set_hour(HourOfWeek::of(&options.scenario, world.time()));
        if world.steps().is_multiple_of(ticks_in(world.settings().congestion_interval)) {
            demand.divert_stranded(world);
        }
        let period = ticks_in(options.scenario.rates.demand.unwrap_or(TICK));
        if world.steps().is_multiple_of(period) {
            demand.release(time, period as f64 * TICK, world);
        }
        roads.iter_mut().for_each(|roads| roads.release(time, world, demand));

        let events = world.step();
        demand.note_events(events);
        roads.iter_mut().for_each(|roads| roads.note_events(events));
    }

    fn play_timeline(&mut self, time: f64) {
        self.timeline.advance(self.timeline.due_by(time), &mut self.world, &mut self.demand);
    }

    /// The world that it drives.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// The world, to add, remove and redirect people, vehicles and obstacles of your own. Step it
    /// only by [`tick`](Self::tick), and change its city only by [`apply_edit`](Self::apply_edit).
    pub fn world_mut(&mut self) -> &mut World {
        &mut self.world
    }

    /// Sets the velocity that a person tries for, in m/s. With `None` the person heads for their
    /// goal again. It does nothing if the person has left.
    pub fn steer(&mut self, id: u32, velocity: Option<glam::Vec2>) {
        let _ = self.world.steer(id, velocity);
    }

    /// Simulated seconds since the start.
    pub fn time(&self) -> f64 {
        self.world.time()
    }

    /// Whether everyone has left and nobody more will come.
    pub fn is_finished(&self) -> bool {
        self.world.population() == 0
            && !self.is_endless()
            && self.demand.still_to_come() == 0
            && self.roads.iter().all(|roads| roads.is_finished(&self.world))
    }

    /// Whether people or vehicles keep coming, so that it never finishes.
    pub fn is_endless(&self) -> bool {
        self.demand.is_endless()
            || self.options.wanderers > 0
            || self.roads.iter().any(Roads::is_endless)
    }

    /// Whether all people will have left at some time, even if the traffic goes on.
    pub fn empties(&self) -> bool {
        let people_end = if self.demand.is_endless() || self.options.wanderers > 0 {
            self.timeline.evacuates_everywhere
        } else {
            self.demand.has_sources()
        };
        !self.is_endless() || people_end
    }

    /// Whether it is finished, or [empties](Self::empties) and has only its endless traffic left.
    pub fn has_emptied(&self) -> bool {
        let are_all_gone = || {
            self.world.population() == 0
                && self.time() > self.last_due()
                && self.demand.still_to_come() == 0
        };
        if self.is_endless() { self.empties() && are_all_gone() } else { self.is_finished() }
    }

    /// The second by which all of its sources' people are due and all its events have happened.
    pub fn last_due(&self) -> f64 {
        self.demand
            .last_due()
            .max(self.timeline.last_due())
            .max(self.roads.as_ref().map_or(0.0, Roads::last_due))
    }

    /// The city.
    pub fn city(&self) -> &Arc<City> {
        self.world.city()
    }

    /// The options that it was made with.
    pub fn options(&self) -> &Options {
        &self.options
    }
}

/// The whole ticks, at least one, in an interval of some seconds.
fn ticks_in(seconds: f64) -> u64 {
    ((seconds / TICK).round() as u64).max(1)
}
