//! Who sets out, when, and where to.

mod amenities;
mod builder;
mod doors;
mod entrances;
mod floor_space;
mod flow;
mod gravity;
mod profiles;
mod purposes;
pub(crate) mod reach;
mod riders;
mod sampling;
mod saturation;
mod steady_state;
mod surroundings;
mod town;
mod trains;
mod trip_log;
mod uses;
mod wanderers;
mod zones;

use std::sync::Arc;

use flaneur_plan::Side;
use flaneur_world::walking::{Navigation, Trip};
use flaneur_world::{Events, ExitId, World};
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use crate::gazetteer::Site;
use crate::passages::DoorSize;
use crate::{Error, MAX_PEOPLE, Options, Outcome};
use amenities::Amenities;
pub(crate) use builder::DemandBuilder;
pub use doors::Doors;
use doors::Places;
use flow::Flow;
pub(crate) use flow::Ground;
pub(crate) use profiles::BUILT_IN_PROFILES;
use profiles::Profile;
pub(crate) use profiles::ProfileMix;
use town::Town;
use trip_log::TripLog;
pub(crate) use trip_log::is_free;
pub(crate) use uses::{HourOfWeek, Use};
use wanderers::Wanderers;

/// A person enters only this far from all others, in metres. It allows for another who comes a step
/// nearer meanwhile.
const ROOM_TO_ENTER: f32 = 0.55;

/// Preparing for a temperament takes about as long as this many unprepared routes.
pub(crate) const WORTH_PREPARING: usize = 200;

/// The names that the numbers in a run's results stand for.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Legend {
    /// The names of the sources.
    pub sources: Vec<String>,
    /// The names of the exits.
    pub exits: Vec<String>,
    /// The names of the profiles.
    pub profiles: Vec<String>,
}

impl Legend {
    /// The names that every list of profiles begins with.
    pub const BUILT_IN_PROFILES: &[&str] = &profiles::BUILT_IN_PROFILES;
}

pub(crate) struct Demand {
    town: Town,
    wanderers: Wanderers,
    flows: Vec<Flow>,
    trains: Vec<trains::Arrivals>,
    /// The hour that the doors are weighted for.
    hour: Option<HourOfWeek>,
    /// For each exit, the index of its name in the legend.
    name_of_exit: Vec<u32>,
    pub legend: Legend,
    pub state: State,
}

/// The part of the demand that changes during a run.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct State {
    town: town::Progress,
    flows: Vec<flow::Progress>,
    pub trip_log: TripLog,
    /// The number of people whom trains have delivered.
    pub from_trains: u64,
}

impl Demand {
    /// Builds the demand, and returns it with the empty `world`, to which its exits and doors are
    /// added.
    pub(crate) fn new(
        builder: DemandBuilder,
        mut world: World,
        options: &Options,
    ) -> Result<(Self, World), Error> {
        let (scenario, keeps_left) =
            (&options.scenario, world.city().plan().settings.driving_side == Side::Left);
        let DemandBuilder { exits, doors, name_of_exit, exit_names, source_names, flows, .. } =
            builder;
        let town = town(world.navigation(), &flows, keeps_left, options)?;
        let busy = flows.iter().map(|(flow, _)| (&*flow.profile_mix, flow.count() as usize));
        let in_town = if town.daily > 0.0 { WORTH_PREPARING } else { town.people };
        let mixes: Vec<_> =
            busy.chain([(&town.profile_mix, in_town)]).filter(|(_, people)| *people > 0).collect();
        if mixes.iter().map(|(_, people)| people).sum::<usize>() >= WORTH_PREPARING {
            for (_, temperament) in mixes.iter().flat_map(|(mix, _)| mix.temperaments()) {
                // The landmarks for strollers also serve the same temperament without strolling.
                world.prepare_routes(temperament.strolling(true));
            }
        }
        let mut seen = FxHashSet::default();
        let origins = flows.iter().map(|(flow, _)| &flow.origin);
        let origins = origins.filter(|it| seen.insert(Arc::as_ptr(it)));
        let origins = origins.flat_map(|it| it.doors.iter().copied());
        for (spot, DoorSize { kind, width }) in
            town.places.door_sizes().into_iter().chain(doors).chain(origins)
        {
            world.add_door(spot, kind, width);
        }
        let world = world.with_exits(exits);

        let (mut checked, mut known_ways) = (Vec::new(), FxHashSet::default());
        for (mut flow, leads_to) in flows {
            flow.gives_up = options.counts_impossible;
            if !flow.gives_up && known_ways.insert(flow.ways_key(&leads_to)) {
                flow.check_ways(&world, &leads_to).map_err(Error::in_part(flow.label.clone()))?;
            }
            checked.push(flow);
        }
        let profiles = Profile::all(scenario).into_iter().map(|profile| profile.name).collect();
        let demand = Self {
            state: State { flows: vec![Default::default(); checked.len()], ..State::default() },
            town,
            wanderers: Wanderers {
                count: options.wanderers,
                strategy: options.wander_strategy,
                seed: options.seed,
            },
            flows: checked,
            trains: match scenario.transit {
                Some(false) => Vec::new(),
                _ => trains::Arrivals::all(world.navigation(), scenario.start_of_day()),
            },
            hour: None,
            name_of_exit,
            legend: Legend { sources: source_names, exits: exit_names, profiles },
        };
        Ok((demand, world))
    }

    /// Whether two demands have the same exits and flows, so that one can continue the other's
    /// progress.
    pub(crate) fn is_like(&self, other: &Self) -> bool {
        let counts = |flow: &Flow| (flow.source, flow.count());
        (&self.legend.exits, &self.name_of_exit) == (&other.legend.exits, &other.name_of_exit)
            && self.flows.iter().map(counts).eq(other.flows.iter().map(counts))
    }

    /// Takes over the progress of a matching demand from before an edit. `transfer` carries a trip
    /// over.
    pub(crate) fn take_over(&mut self, old: &mut Self, transfer: impl Fn(Trip) -> Option<Trip>) {
        self.state = std::mem::take(&mut old.state);
        self.state.trip_log.transfer(transfer);
    }

    /// Weights the doors for an hour.
    pub(crate) fn set_hour(&mut self, hour: HourOfWeek) {
        if self.hour.replace(hour) != Some(hour) {
            self.town.places.gravity = self.town.places.model(hour, self.town.people);
        }
    }

    /// Places the people who stand in the sources from the start.
    pub(crate) fn populate_sources(&mut self, world: &mut World) -> Result<(), Error> {
        let State { flows, trip_log, .. } = &mut self.state;
        let mut all = self.flows.iter().zip(flows);
        all.try_for_each(|(flow, progress)| {
            flow.populate(progress, &self.town.places, world, trip_log)
        })
    }

    /// Places the town's constant population, and then the wanderers.
    pub(crate) fn populate_town(&mut self, world: &mut World) -> Result<(), Error> {
        self.town.populate(&mut self.state.town, world, &mut self.state.trip_log)?;
        self.wanderers.populate(world, &mut self.state.trip_log)
    }

    /// Lets in the people who are due, as far as there is room. The next call comes `seconds`
    /// later.
    pub(crate) fn release(&mut self, time: f64, seconds: f64, world: &mut World) {
        self.deliver_from_trains(time, seconds, world);
        let State { town, flows, trip_log, .. } = &mut self.state;
        self.town.release(town, [time, seconds], world, trip_log);
        trip_log.let_in(world);
        for (flow, progress) in self.flows.iter().zip(flows) {
            flow.release(progress, time, &self.town.places, world, trip_log);
        }
    }

    /// Ends the trips of the people who have left the world.
    pub(crate) fn note_events(&mut self, events: &Events) {
        for arrival in &events.arrivals {
            let exit = arrival.exit.and_then(|exit| self.name_of_exit(exit));
            self.state.trip_log.finish(arrival.id, Outcome::Arrived { id: arrival.id, exit });
        }
        events
            .removed_people
            .iter()
            .for_each(|&id| self.state.trip_log.finish(id, Outcome::Removed { id }));
    }

    /// The index of an exit's name in the legend; `None` for an exit that the demand did not add.
    pub(crate) fn name_of_exit(&self, exit: ExitId) -> Option<u32> {
        self.name_of_exit.get(exit.0 as usize).copied()
    }

    /// The exits that the demand added, each with its name.
    pub(crate) fn exits(&self) -> impl Iterator<Item = (ExitId, &str)> {
        let names = self.name_of_exit.iter().map(|&name| self.legend.exits[name as usize].as_str());
        (0..).map(ExitId).zip(names)
    }

    pub(crate) fn divert_stranded(&mut self, world: &mut World) {
        if self.is_endless() {
            self.town.divert_stranded(world, &mut self.state.trip_log);
        }
    }

    /// Stops door-to-door trips to and from a place.
    pub(crate) fn avoid(&mut self, site: Site) {
        self.town.evacuated.push(site);
    }

    /// Whether the run names no demand, and so has a default that suits the city's size.
    pub(crate) fn is_default(&self) -> bool {
        self.town.is_default
    }

    pub(crate) fn has_sources(&self) -> bool {
        !self.flows.is_empty()
    }

    /// Whether people keep coming for ever.
    pub(crate) fn is_endless(&self) -> bool {
        self.town.people > 0 || self.town.daily > 0.0
    }

    /// The number of people who have not entered yet, from the sources or waiting at a door.
    pub(crate) fn still_to_come(&self) -> u64 {
        let left = self
            .flows
            .iter()
            .zip(&self.state.flows)
            .map(|(flow, progress)| u64::from(flow.left(progress)));
        left.sum::<u64>() + self.state.trip_log.waiting() as u64
    }

    /// When the last of the sources' people is due, in seconds.
    pub(crate) fn last_due(&self) -> f64 {
        let last = |flow: &Flow| flow.due.last().copied().unwrap_or(flow.delay.middle());
        self.flows.iter().map(last).fold(0.0, f64::max)
    }

    pub(crate) fn doors(&self) -> &Doors {
        &self.town.places.doors
    }
}

fn town(
    navigation: &Navigation,
    flows: &[(Flow, String)],
    keeps_left: bool,
    options: &Options,
) -> Result<Town, Error> {
    /// The share of the trips from near a stop that are made by bus or tram. It is a guess.
    const RIDERS: f64 = 0.08;
    let scenario = &options.scenario;
    let has_vehicles = options.vehicles.or(scenario.vehicles).is_some()
        || !scenario.traffic.is_empty()
        || scenario.calibration.vehicles.is_some();
    let has_other_demand = !flows.is_empty() || scenario.daily.is_some() || has_vehicles;
    let people = options.people.or(scenario.people).or(has_other_demand.then_some(0));
    let in_all = people.unwrap_or(0).saturating_add(options.wanderers);
    if in_all > MAX_PEOPLE {
        return Err(Error::TooManyPeople(in_all as u64));
    }
    let daily = scenario.daily.as_ref().map_or(0.0, |daily| daily.scale.unwrap_or(1.0));
    let needs_doors = people.is_some_and(|people| people > 0)
        || daily > 0.0
        || flows.iter().any(|(flow, _)| flow.goal.is_none());
    let is_default = people.is_none();
    let (places, amenities) = match &options.doors {
        _ if !is_default && !needs_doors => {
            (Places::none(navigation, scenario), Amenities::default())
        }
        Some(doors) => {
            (Places::of(Doors::clone(doors), navigation, scenario), Amenities::new(navigation))
        }
        None => (Places::new(navigation, scenario), Amenities::new(navigation)),
    };
    if needs_doors && places.len() == 0 {
        return Err(Error::NowhereToGo);
    }
    let is_real_place = navigation.city().projection().is_some() && places.len() > 0;
    let (people, daily) = match people {
        Some(people) => (people, daily),
        None if is_real_place => (0, 1.0),
        None => (crate::scenario::usual_people(places.len()), 0.0),
    };
    let profile_mix = ProfileMix::of_town(scenario, keeps_left);
    let (evacuated, platforms) = (Vec::new(), Vec::new());
    let (riders, seed) = (scenario.riders.unwrap_or(RIDERS) as f32, options.seed);
    Ok(Town {
        places,
        amenities,
        profile_mix,
        people,
        daily,
        evacuated,
        platforms,
        riders,
        is_default,
        seed,
    })
}
