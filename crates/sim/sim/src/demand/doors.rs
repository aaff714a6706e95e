//! The places where a town's trips begin and end, weighted for one hour.

use std::sync::Arc;

use flaneur_city::WalkingAccess;
use flaneur_geom::{Bounds, BoundsIndex};
use flaneur_plan::{Mode, Permission, TrainStop, Traveller};
use flaneur_world::Goal;
use flaneur_world::walking::{Navigation, Spot, Surface};
use glam::DVec2;
use rayon::prelude::*;

use super::entrances::{self, STATION_REACH};
use super::gravity::Gravity;
use super::uses::{DailyPatterns, HourOfWeek, Use};
use super::zones::Zones;
use super::{saturation, surroundings};
use crate::Scenario;
use crate::passages::DoorSize;
use crate::rng::Rng;
use crate::roads::Terminals;
use crate::scenario::FactorMap;

/// One use of a place where trips begin and end.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Entrance {
    pub at: DVec2,
    pub level: i8,
    pub used: Use,
    /// In hundreds of square metres; 1 for a subway entrance, a stop or a way off the map.
    pub size: f32,
    /// The people who leave by it in a day, unless the scenario states a rate for its use.
    pub usual_trips: f32,
    /// `None` if it is not a real door.
    pub door_size: Option<DoorSize>,
}

/// A city's doors, venues, stops and ways off the map, with the distances between them. A
/// simulation of another city that is given them draws the same trips.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Doors {
    pub(super) entrances: Vec<Entrance>,
    pub(super) zones: Arc<Zones>,
    /// Where vehicles' trips begin and end.
    pub(crate) terminals: Terminals,
}

impl Doors {
    pub(crate) fn points(&self) -> impl Iterator<Item = DVec2> + '_ {
        self.entrances.iter().map(|it| it.at)
    }
}

/// The doors located on a surface, and the model of the trips between them.
pub(super) struct Places {
    pub doors: Doors,
    /// For each door; `None` if this surface has no ground there.
    spots: Vec<Option<Spot>>,
    /// The zones by their centres.
    zone_index: BoundsIndex<u32>,
    patterns: DailyPatterns,
    calibration: Option<FactorMap>,
    /// Where trains deliver people by a timetable.
    train_stops: BoundsIndex<DVec2>,
    /// The places in parks that have opening hours, each by its index.
    opening_hours: Vec<(usize, Arc<WalkingAccess>)>,
    /// Whether buses or trams run, and carry the people who use the stops.
    pub has_lines: bool,
    pub gravity: Gravity,
}

impl Places {
    /// No places, for a run that needs none.
    pub(super) fn none(navigation: &Navigation, scenario: &Scenario) -> Self {
        Self::with_spots(Doors::default(), Vec::new(), navigation, scenario)
    }

    /// The places of the navigation's city.
    pub(super) fn new(navigation: &Navigation, scenario: &Scenario) -> Self {
        let (mut entrances, spots): (Vec<_>, Vec<_>) =
            entrances::find(navigation).into_iter().unzip();
        let zones = Arc::new(Zones::new(navigation, &spots));
        surroundings::adjust(&mut entrances, &zones);
        let doors = Doors { entrances, zones, terminals: Terminals::default() };
        Self::with_spots(doors, spots.into_iter().map(Some).collect(), navigation, scenario)
    }

    /// Locates the doors of another city on this one's surface, where it has ground for them.
    pub(super) fn of(doors: Doors, navigation: &Navigation, scenario: &Scenario) -> Self {
        /// A door may have moved by this many metres.
        const MOVED: f32 = 3.0;
        let locate =
            |door: &Entrance| navigation.surface().locate(door.at, Some(door.level), MOVED);
        let spots = doors.entrances.par_iter().map(locate).collect();
        Self::with_spots(doors, spots, navigation, scenario)
    }

    fn with_spots(
        doors: Doors,
        spots: Vec<Option<Spot>>,
        navigation: &Navigation,
        scenario: &Scenario,
    ) -> Self {
        let centres = doors.zones.centres.iter().map(|&at| Bounds::around(at, 0.0));
        let trains = navigation.city().plan().all::<TrainStop>().map(|(_, stop)| stop.at);
        let running = trains.filter(|_| scenario.transit != Some(false));
        let city = navigation.city();
        let hours_of = |(number, door): (usize, &Entrance)| {
            let park = (door.used == Use::Park).then(|| city.region_at(door.at, door.level))??;
            Some((number, city[park].access.clone()?))
        };
        Self {
            opening_hours: doors.entrances.iter().enumerate().filter_map(hours_of).collect(),
            zone_index: centres.zip(0..).collect(),
            doors,
            spots,
            patterns: DailyPatterns::new(scenario),
            calibration: scenario.calibration.people.as_ref().map(FactorMap::new),
            train_stops: running.map(|at| (Bounds::around(at, STATION_REACH), at)).collect(),
            has_lines: false,
            gravity: Gravity::default(),
        }
    }

    /// The model of an hour's trips. `population` is the number of people who are kept walking.
    pub(super) fn model(&self, hour: HourOfWeek, population: usize) -> Gravity {
        let rates = |door: &Entrance| {
            let [leaving, arriving] = self.patterns.rates(door, hour);
            let has_trains = || {
                let mut stops = self.train_stops.touching(Bounds::around(door.at, 0.0));
                stops.any(|stop| stop.distance(door.at) < STATION_REACH)
            };
            match door.used {
                Use::Stop if self.has_lines => [0.0; 2],
                used if used.is_rail() && has_trains() => [0.0, arriving],
                _ => [leaving, arriving],
            }
        };
        let mut rates: Vec<_> = self.doors.entrances.iter().map(rates).collect();
        for (door, access) in &self.opening_hours {
            let is_open =
                |time| access.permission(Traveller::new(Mode::Foot, time)) == Permission::Open;
            if !hour.ends().into_iter().all(is_open) {
                rates[*door] = [0.0; 2];
            }
        }
        saturation::spread(&mut rates, &self.doors.zones, population);
        let factors = self.calibration.as_ref().map(|map| {
            let of_hour = map.of_hour(hour.of_day).sqrt();
            let factor = |door: &Entrance| (of_hour * map.at(door.at, hour.of_day)) as f32;
            self.doors.entrances.iter().map(factor).collect::<Vec<_>>()
        });
        Gravity::new(&self.doors, rates, factors.as_deref())
    }

    /// The real doors and subway entrances, each with its spot.
    pub(super) fn door_sizes(&self) -> Vec<(Spot, DoorSize)> {
        let all = self.spots.iter().zip(&self.doors.entrances);
        let mut doors: Vec<_> = all.filter_map(|(spot, door)| spot.zip(door.door_size)).collect();
        doors.dedup();
        doors
    }

    /// The number of different places.
    pub(super) fn len(&self) -> usize {
        entrances::count_places(self.doors.entrances.iter())
    }

    /// A door, and its spot if it has one.
    pub(super) fn get(&self, door: usize, surface: &Surface) -> (&Entrance, Option<Spot>) {
        (&self.doors.entrances[door], self.spots[door].and_then(|spot| surface.refresh(spot)))
    }

    /// The goal of walking to a likely door from a point.
    pub(super) fn goal_from(&self, from: DVec2, surface: &Surface, rng: &mut Rng) -> Option<Goal> {
        self.destination_from(&self.gravity, from, surface, rng).map(Goal::Spot)
    }

    /// The spot of a door that a model makes a likely destination from a point.
    pub(super) fn destination_from(
        &self,
        model: &Gravity,
        from: DVec2,
        surface: &Surface,
        rng: &mut Rng,
    ) -> Option<Spot> {
        /// The number of doors that are drawn before any other door is taken.
        const TRIES: usize = 16;
        let (&zone, _) = self.zone_index.nearest(from).next()?;
        let likely = (0..TRIES).filter_map(|_| model.draw_destination(&self.doors, zone, rng));
        let mut doors = likely.chain(0..self.spots.len()).map(|door| self.get(door, surface));
        doors.find(|(door, _)| door.used != Use::Park && door.at != from)?.1
    }
}
