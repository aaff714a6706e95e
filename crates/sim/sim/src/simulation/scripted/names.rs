//! Exits and closures by the names that a scenario would use.

use std::sync::Arc;

use flaneur_geom::Polygon;
use flaneur_world::{ClosureArea, ExitId, Goal, RoadUsers};

use super::ScriptedSimulation;
use crate::Error;
use crate::demand::Ground;
use crate::gazetteer::{Gazetteer, Site};

fn key(name: &str) -> String {
    name.trim().to_lowercase()
}

fn invalid(cause: String) -> Error {
    flaneur_world::Error::Invalid(cause).into()
}

impl ScriptedSimulation {
    pub(super) fn register(&mut self, exit: ExitId, name: &str) {
        self.exits.entry(key(name)).or_default().push(exit);
        self.exit_names.insert(exit, name.to_owned());
    }

    /// Adds an exit with one or more parts, and returns its name. Without a `name` it gets one that
    /// is free. Fails if an exit has the name already, or a part covers no walkable ground.
    pub fn add_exit(
        &mut self,
        parts: &[Polygon],
        level: i8,
        name: Option<&str>,
    ) -> Result<String, Error> {
        let is_free = |name: &String| !self.exits.contains_key(&key(name));
        let numbered = || (self.exits.len() + 1..).map(|n| format!("exit {n}")).find(is_free);
        let name = name.map(str::to_owned).or_else(numbered).unwrap_or_default();
        if !is_free(&name) {
            return Err(invalid(format!("there is an exit named {name:?} already")));
        } else if parts.is_empty() {
            return Err(invalid("the exit's outline encloses no area".into()));
        }
        let exits = parts.iter().map(|part| self.simulation.world.add_exit(part, level));
        let exits: Vec<_> = exits.collect::<Result<_, _>>()?;
        exits.into_iter().for_each(|exit| self.register(exit, &name));
        Ok(name)
    }

    /// The name of an exit.
    pub fn name_of_exit(&self, exit: ExitId) -> Option<&str> {
        self.exit_names.get(&exit).map(String::as_str)
    }

    /// The goal of leaving at any of some exits or named places, as by a source's `to`.
    pub fn goal_named(&mut self, names: &[String]) -> Result<Goal, Error> {
        let mut exits = Vec::new();
        for name in names {
            if !self.exits.contains_key(&key(name)) {
                self.add_exits_of(name)?;
            }
            exits.extend(&self.exits[&key(name)]);
        }
        let goal = match self.goals.get(&exits) {
            Some(&known) => known,
            None => self.simulation.world.goal_among(&exits)?,
        };
        self.goals.insert(exits, goal);
        Ok(goal)
    }

    /// Makes exits of the ground and the doors of a named place.
    fn add_exits_of(&mut self, name: &str) -> Result<(), Error> {
        let (site, world) = (self.site(name)?, &mut self.simulation.world);
        let ground = Ground::of(&site, world.navigation().surface());
        let Ground { areas, doors } = ground.map_err(Error::in_part(format!("{name:?}")))?;
        let mut exits: Vec<_> =
            areas.into_iter().map(|(area, _)| world.add_area_exit(area)).collect();
        exits.extend(
            doors.into_iter().map(|(spot, it)| world.add_door_exit(spot, it.kind, it.width)),
        );
        for exit in exits {
            self.simulation.world.set_exit_closed(exit, self.closed.contains(&key(name)))?;
            self.register(exit, name);
        }
        Ok(())
    }

    fn site(&self, name: &str) -> Result<Site, Error> {
        let (city, scenario) = (self.simulation.city(), &self.simulation.options.scenario);
        Gazetteer::new(city, scenario).find(name).map_err(invalid)
    }

    /// Closes or opens an exit or a named place, as an event of a scenario does. Closing some ground
    /// for the first time takes as long as an edit of the city.
    pub fn set_closed(&mut self, name: &str, users: RoadUsers, closed: bool) -> Result<(), Error> {
        let exits = self.exits.get(&key(name)).cloned().unwrap_or_default();
        let site = self
            .site(name)
            .or_else(|error| (!exits.is_empty()).then(Site::default).ok_or(error))?;
        if users == RoadUsers::Vehicles
            && self.simulation.city().roadway_links(&site.regions).is_empty()
        {
            return Err(invalid(format!("{name:?} has no lane that vehicles drive on")));
        }
        if !site.regions.is_empty() {
            let area = self.closure_area(ClosureArea::new(site.regions))?;
            self.simulation.world.set_closed(area, users, closed)?;
        }
        if users != RoadUsers::Vehicles {
            exits
                .into_iter()
                .try_for_each(|it| self.simulation.world.set_exit_closed(it, closed))?;
            self.closed.remove(&key(name));
            self.closed.extend(closed.then(|| key(name)));
        }
        Ok(())
    }

    /// The number of a closure area in the world, to which it is added if it is new.
    fn closure_area(&mut self, area: ClosureArea) -> Result<usize, Error> {
        let simulation = &mut self.simulation;
        let known = &simulation.world.settings().closure_areas;
        let (found, count) = (known.iter().position(|it| *it == area), known.len());
        if found.is_none() {
            simulation.options.closure_areas.push(area);
            let edit = simulation.prepare_edit(Arc::clone(simulation.city()));
            simulation.options.closure_areas.pop();
            simulation.apply_edit(edit()?)?;
        }
        Ok(found.unwrap_or(count))
    }
}
