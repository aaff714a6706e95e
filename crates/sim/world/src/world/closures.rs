//! Closes and opens ground, to people and to vehicles.

use flaneur_city::City;
use flaneur_traffic::Traffic;
use serde::{Deserialize, Serialize};

use super::World;
use crate::{ClosureArea, Error};

/// Whom a closure is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RoadUsers {
    /// People and vehicles.
    All,
    /// People on foot.
    People,
    /// Vehicles.
    Vehicles,
}

/// To whom one closure area is closed.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Closed {
    to_people: bool,
    to_vehicles: bool,
}

pub(super) fn validate(city: &City, areas: &[ClosureArea]) -> Result<(), Error> {
    let is_foreign =
        |area: &ClosureArea| area.regions.iter().any(|it| it.index() >= city.regions().len());
    match areas.iter().position(is_foreign) {
        Some(number) => {
            Err(Error::Invalid(format!("closure area {number} has a region of another city")))
        }
        None => Ok(()),
    }
}

impl World {
    /// Closes or opens one of [`Settings::closure_areas`](crate::Settings::closure_areas). Nobody
    /// walks or drives onto closed ground, and whoever is on it may leave it.
    pub fn set_closed(&mut self, area: usize, users: RoadUsers, closed: bool) -> Result<(), Error> {
        let mut state = *self.state.closed.get(area).ok_or(Error::UnknownClosureArea(area))?;
        if users != RoadUsers::Vehicles {
            state.to_people = closed;
        }
        if users != RoadUsers::People {
            state.to_vehicles = closed;
        }
        self.apply_closure(area, state);
        Ok(())
    }

    /// Closes its closure areas as the ones with their numbers are in a list.
    pub(super) fn close_like(&mut self, closed: &[Closed]) {
        for (area, &state) in closed.iter().enumerate().take(self.state.closed.len()) {
            self.apply_closure(area, state);
        }
    }

    fn apply_closure(&mut self, area: usize, new: Closed) {
        let old = std::mem::replace(&mut self.state.closed[area], new);
        if new.to_people != old.to_people {
            self.crowd.change_closures(|navigation| {
                navigation.set_closed(area, new.to_people);
                true
            });
        }
        if let Some(traffic) = self.traffic.get_mut().filter(|_| new.to_vehicles != old.to_vehicles)
        {
            set_links_closed(traffic, &self.settings.closure_areas[area], new.to_vehicles);
        }
    }

    /// Makes the present closures in a traffic that has none yet.
    pub(super) fn close_roads_in(&self, traffic: &mut Traffic) {
        let areas = self.settings.closure_areas.iter().zip(&self.state.closed);
        for (area, _) in areas.filter(|(_, closed)| closed.to_vehicles) {
            set_links_closed(traffic, area, true);
        }
    }
}

fn set_links_closed(traffic: &mut Traffic, area: &ClosureArea, closed: bool) {
    let links = traffic.network().city().roadway_links(&area.regions);
    traffic.set_closed(&links, closed);
}
