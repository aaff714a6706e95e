//! The people and vehicles that a city has if its scenario names no demand.

use flaneur_city::City;
use flaneur_plan::{RoadClass, Zone, ZoneRole};

use super::{Daily, Scenario};

/// The default population of a town that is no real place: four for each door, and no more than any
/// machine runs in real time.
pub(crate) fn usual_people(doors: usize) -> usize {
    const PEOPLE_PER_DOOR: usize = 4;
    const MOST: usize = 20_000;
    (PEOPLE_PER_DOOR * doors).min(MOST)
}

/// The default number of vehicles, which grows with the length of a city's streets.
pub(crate) fn usual_vehicles(city: &City) -> usize {
    const METRES_EACH: f64 = 110.0;
    const MOST: usize = 2000;
    let streets = city.links().iter().filter(|link| link.class <= RoadClass::Residential);
    let metres: f64 = streets.map(|link| link.skeleton.length()).sum();
    ((metres / METRES_EACH) as usize).min(MOST)
}

impl Scenario {
    /// If the scenario names no demand, states the people and vehicles that the city has by default.
    /// More can then be added without taking their place.
    pub fn state_usual_demand(&mut self, city: &City) {
        let has_source_zone =
            city.plan().all::<Zone>().any(|(_, it)| matches!(it.role, ZoneRole::Source(_)));
        let has_flows = !(self.sources.is_empty() && self.traffic.is_empty())
            || self.table.is_some()
            || self.events.iter().any(|it| it.empty.is_some());
        let has_numbers = self.people.or(self.vehicles).is_some()
            || self.daily.is_some()
            || self.calibration.vehicles.is_some();
        if has_source_zone || has_flows || has_numbers {
            return;
        }
        self.vehicles = Some(usual_vehicles(city)).filter(|&it| it > 0);
        match city.doors().len() {
            0 => {}
            _ if city.projection().is_some() => self.daily = Some(Daily::default()),
            doors => self.people = Some(usual_people(doors)),
        }
    }
}
