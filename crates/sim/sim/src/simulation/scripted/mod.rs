//! A simulation that a script takes part in, with the profiles and the names of a scenario.

mod names;
mod scatter;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use flaneur_city::City;
use flaneur_world::{ExitId, Goal, Journeys, NewPerson, PersonId, Stage, World};
use glam::DVec2;

use crate::demand::{ProfileMix, WORTH_PREPARING};
use crate::rng::Rng;
use crate::scenario::{Mix, Source};
use crate::{Error, Options, Scenario, Simulation, TripKey};

/// A person to add, whose body and habits are drawn from a profile.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ScriptedPerson {
    /// Where they stand, in the city's metres.
    pub position: DVec2,
    /// The level that they stand on.
    pub level: i8,
    /// What they make for.
    pub goal: Goal,
    /// Their profile: see [`ScriptedSimulation::profile_named`].
    pub profile: u8,
    /// Their free speed in m/s, in place of the profile's.
    pub speed: Option<f32>,
    /// The radius of their body in metres, in place of the profile's.
    pub radius: Option<f32>,
}

impl ScriptedPerson {
    /// An adult on level 0.
    pub fn new(position: DVec2, goal: Goal) -> Self {
        Self { position, level: 0, goal, profile: 0, speed: None, radius: None }
    }
}

/// A [`Simulation`] to which a script adds people by profile, sends them through waypoints and
/// queues, and closes and opens places by name.
pub struct ScriptedSimulation {
    simulation: Simulation,
    journeys: Journeys,
    /// The exits that each name, in lower case, stands for.
    exits: BTreeMap<String, Vec<ExitId>>,
    exit_names: BTreeMap<ExitId, String>,
    /// The names, in lower case, that the script has closed to people.
    closed: BTreeSet<String>,
    /// The goal of reaching any exit of a set.
    goals: BTreeMap<Vec<ExitId>, Goal>,
    /// The number of people that the script has added.
    added: u64,
    /// The number of times that it has drawn positions.
    scatterings: u64,
}

impl ScriptedSimulation {
    /// Starts a simulation with the demand of `options`.
    pub fn new(city: Arc<City>, options: &Options) -> Result<Self, Error> {
        let mut scripted = Self {
            simulation: Simulation::new(city, options)?,
            journeys: Journeys::default(),
            exits: BTreeMap::new(),
            exit_names: BTreeMap::new(),
            closed: BTreeSet::new(),
            goals: BTreeMap::new(),
            added: 0,
            scatterings: 0,
        };
        let exits = scripted.simulation.demand.exits().map(|(id, name)| (id, name.to_owned()));
        exits.collect::<Vec<_>>().into_iter().for_each(|(id, name)| scripted.register(id, &name));
        Ok(scripted)
    }

    /// Starts a simulation with no people and no vehicles, not even those of the plan's sources.
    pub fn empty(city: Arc<City>, seed: u64) -> Result<Self, Error> {
        let (none, transit) = (Some(0), Some(false));
        let scenario =
            Scenario { seed, people: none, vehicles: none, transit, ..Scenario::default() };
        Self::new(city, &Options { ignores_plan_sources: true, ..Options::of(scenario) })
    }

    /// The simulation.
    pub fn simulation(&self) -> &Simulation {
        &self.simulation
    }

    /// The world: see [`Simulation::world_mut`].
    pub fn world_mut(&mut self) -> &mut World {
        &mut self.simulation.world
    }

    /// The waypoints and queues, with the world that their calls take.
    pub fn journeys_mut(&mut self) -> (&mut Journeys, &mut World) {
        (&mut self.journeys, &mut self.simulation.world)
    }

    /// Advances by one tick.
    pub fn tick(&mut self) {
        self.simulation.tick();
        self.journeys.update(&mut self.simulation.world);
    }

    /// The number of a built-in profile or of one of the scenario's. Fails if none has this name.
    pub fn profile_named(&self, name: &str) -> Result<u8, Error> {
        let names = &self.simulation.legend().profiles;
        let number = (0..=u8::MAX).zip(names).find(|(_, it)| *it == name).map(|it| it.0);
        let cause = || format!("there is none of this name, only {}", names.join(", "));
        number.ok_or_else(|| Error::in_part(format!("profile {name:?}"))(cause()))
    }

    /// Adds people who go through `stages` to their goals, and returns their ids. If one of them
    /// cannot be added, none is.
    pub fn add_people(
        &mut self,
        people: &[ScriptedPerson],
        stages: &[Stage],
    ) -> Result<Vec<PersonId>, Error> {
        let Simulation { options, world, demand, .. } = &mut self.simulation;
        let mut mixes = BTreeMap::new();
        for profile in people.iter().map(|it| it.profile).collect::<BTreeSet<_>>() {
            let unknown = || Error::in_part(format!("profile {profile}"))("there is none".into());
            let name = demand.legend.profiles.get(usize::from(profile)).ok_or_else(unknown)?;
            let source = Source { mix: Mix::from([(name.clone(), 1.0)]), ..Source::default() };
            mixes.insert(profile, ProfileMix::of_source(&options.scenario, &source, None));
        }
        if self.added as usize + people.len() >= WORTH_PREPARING {
            let temperaments = mixes.values().flat_map(ProfileMix::temperaments);
            temperaments.for_each(|(_, it)| world.prepare_routes(it.strolling(true)));
        }
        let draw = |(number, person): (u64, &ScriptedPerson)| {
            let mut rng = Rng::new(options.seed, TripKey::SCRIPTED.into(), number);
            let drawn = mixes[&person.profile].party(1, &mut rng);
            let mut new = NewPerson::new(person.position, person.goal);
            (new.level, new.profile) = (person.level, person.profile);
            (new.speed, new.temperament) = (person.speed.unwrap_or(drawn.speed), drawn.temperament);
            new.temperament.radius = person.radius.unwrap_or(new.temperament.radius);
            new
        };
        let drawn: Vec<_> = (self.added..).zip(people).map(draw).collect();
        let ids = self.journeys.add_people(world, &drawn, stages)?;
        self.added += ids.len() as u64;
        Ok(ids)
    }
}
