//! The places where a town's trips begin and end, and the choice of origins and destinations.

use std::collections::BTreeMap;

use flaneur_city::Door;
use flaneur_plan::{Building, ObjectKind};
use flaneur_world::Goal;
use flaneur_world::walking::{Fixed, Navigation, Spot, Surface};
use glam::{DVec2, IVec2};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::hourly_rates::{HourlyRates, Use};
use crate::gazetteer::DOORSTEP;
use crate::passages::DoorSize;
use crate::rng::Rng;
use crate::roads::Terminals;

/// The median straight-line length of a trip, in metres. With the detours of streets that is some
/// seven minutes' walk.
const MEDIAN_TRIP: f32 = 450.0;
/// The standard deviation of the logarithm of that length, which is log-normal.
const TRIP_SPREAD: f32 = 0.45;

/// The side of the squares that destinations are looked up in, in metres.
const SQUARE: f64 = 100.0;

#[derive(Clone, Copy, Debug, PartialEq)]
struct Entrance {
    at: DVec2,
    level: i8,
    leads_into: Use,
    /// In hundreds of square metres of floor; 1 for a subway entrance or a way off the map.
    size: f32,
    /// `None` for a way off the map.
    door_size: Option<DoorSize>,
}

/// A city's doors, subway entrances and ways off the map. A simulation of another city that is
/// given them draws the same trips.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Doors(Vec<Entrance>, Terminals);

impl Doors {
    /// Where vehicles' trips begin and end.
    pub(crate) fn terminals(&self) -> &Terminals {
        &self.1
    }

    pub(super) fn set_terminals(&mut self, terminals: Terminals) {
        self.1 = terminals;
    }
}

/// The doors located on a surface, and weighted for one hour of the day.
#[derive(Default)]
pub(super) struct Places {
    pub doors: Doors,
    /// For each door; `None` if this surface has no ground there.
    spots: Vec<Option<Spot>>,
    /// The cumulative rate at which people leave by the doors, in persons/h.
    leaving: Vec<f64>,
    /// The doors of each grid cell, each with its rate of arrivals in persons/h.
    squares: FxHashMap<IVec2, Vec<(u32, f32)>>,
}

fn square_of(at: DVec2) -> IVec2 {
    (at / SQUARE).floor().as_ivec2()
}

/// The first of the spots in each square of `side` metres of each level.
fn thinned(
    surface: &Surface,
    spots: impl Iterator<Item = Spot>,
    side: i32,
) -> impl Iterator<Item = Spot> {
    let mut taken = FxHashSet::default();
    spots.filter(move |spot| {
        let square = [spot.at.x, spot.at.y].map(|units| units / (side * Fixed::PER_METRE));
        taken.insert((square, surface.level(*spot)))
    })
}

impl Places {
    /// The places on the island that has the most of them; none if that has fewer than two.
    pub(super) fn new(navigation: &Navigation) -> Self {
        /// With fewer places than this, everyone would queue at the same few doors.
        const ENOUGH: usize = 40;
        /// One place stands for the paths that leave the map within this many metres.
        const EDGE_SPACING: i32 = 10;
        let (city, surface) = (navigation.city(), navigation.surface());
        let edge = |spot: Spot| {
            let (at, level) = (surface.point(spot.at), surface.level(spot));
            (Entrance { at, level, leads_into: Use::Edge, size: 1.0, door_size: None }, spot)
        };
        let mut all = entrances(navigation);
        all.extend(thinned(surface, surface.paved_spots_at(city.extent()), EDGE_SPACING).map(edge));
        if largest_island(navigation, &all).len() < ENOUGH {
            // The map has no buildings to speak of, so people come and go where they might stand.
            let side = (city.extent().size().max_element() / 20.0).ceil().max(1.0) as i32;
            all.extend(thinned(surface, surface.paved_spots(), side).map(edge));
        }
        let all = Some(largest_island(navigation, &all)).filter(|all| all.len() >= 2);
        let (doors, spots) =
            all.into_iter().flatten().map(|(door, spot)| (door, Some(spot))).unzip();
        Self { doors: Doors(doors, Terminals::default()), spots, ..Self::default() }
    }

    /// Locates the doors of another city on this one's surface, where it has ground for them.
    pub(super) fn of(doors: Doors, navigation: &Navigation) -> Self {
        /// A door may have moved by this many metres.
        const MOVED: f32 = 3.0;
        let locate =
            |door: &Entrance| navigation.surface().locate(door.at, Some(door.level), MOVED);
        Self { spots: doors.0.par_iter().map(locate).collect(), doors, ..Self::default() }
    }

    /// Weights the doors by how busy they are in an hour of the day.
    pub(super) fn weigh(&mut self, hourly_rates: &HourlyRates, hour: usize) {
        self.leaving.clear();
        self.squares.clear();
        let mut total = 0.0;
        for (number, door) in (0..).zip(&self.doors.0) {
            let [leaving, arriving] =
                hourly_rates.at(door.leads_into, hour).map(|trips| trips * door.size);
            total += f64::from(leaving);
            self.leaving.push(total);
            if arriving > 0.0 {
                self.squares.entry(square_of(door.at)).or_default().push((number, arriving));
            }
        }
    }

    /// The real doors and subway entrances, each with its spot.
    pub(super) fn door_sizes(&self) -> impl Iterator<Item = (Spot, DoorSize)> {
        self.spots.iter().zip(&self.doors.0).filter_map(|(spot, door)| spot.zip(door.door_size))
    }

    pub(super) fn len(&self) -> usize {
        self.spots.len()
    }

    /// The rate at which people leave by all doors together, in persons/h.
    pub(super) fn trips_an_hour(&self) -> f64 {
        self.leaving.last().copied().unwrap_or(0.0)
    }

    /// Where a door is, and its spot if it has one.
    pub(super) fn get(&self, door: usize, surface: &Surface) -> (DVec2, Option<Spot>) {
        (self.doors.0[door].at, self.spots[door].and_then(|spot| surface.refresh(spot)))
    }

    /// The goal of walking to a door that is a likely walk away from a point.
    pub(super) fn goal_from(&self, from: DVec2, surface: &Surface, rng: &mut Rng) -> Option<Goal> {
        self.get(self.destination(from, rng)?, surface).1.map(Goal::Spot)
    }

    /// Draws a door for a trip to start at. There must be at least one door.
    pub(super) fn origin(&self, rng: &mut Rng) -> usize {
        let drawn = rng.fine_share() * self.trips_an_hour();
        self.leaving.partition_point(|&total| total <= drawn).min(self.len() - 1)
    }

    /// Draws a door at a likely walking distance from a point.
    pub(super) fn destination(&self, from: DVec2, rng: &mut Rng) -> Option<usize> {
        /// The number of random directions whose doors become candidates.
        const DIRECTIONS: usize = 6;
        let wanted = f64::from(MEDIAN_TRIP * (TRIP_SPREAD * rng.normal()).exp());
        let mut candidates = Vec::new();
        let mut reach = wanted;
        // The town may be smaller than the trip, or thinly built.
        while candidates.is_empty() && reach > SQUARE / 10.0 {
            for _ in 0..DIRECTIONS {
                let there =
                    from + DVec2::from_angle(std::f64::consts::TAU * rng.fine_share()) * reach;
                let doors = self.squares.get(&square_of(there)).into_iter().flatten();
                candidates
                    .extend(doors.filter(|(door, _)| self.doors.0[*door as usize].at != from));
            }
            reach *= 0.7;
        }
        if candidates.is_empty() {
            return Some(self.origin(rng)).filter(|&door| self.doors.0[door].at != from);
        }
        Some(*rng.pick(&candidates) as usize)
    }
}

/// The doors and subway entrances, each with the spot in front of it.
fn entrances(navigation: &Navigation) -> Vec<(Entrance, Spot)> {
    /// People appear within this many metres of a subway's stairs.
    const BY_THE_STAIRS: f32 = 5.0;
    /// The most floor that one door serves, in hundreds of square metres. A map may lack a
    /// building's other doors.
    const LARGEST: f64 = 30.0;
    let (city, surface) = (navigation.city(), navigation.surface());
    let door = |door: &Door| {
        let site = &city[door.building];
        let storeys =
            site.building.storeys.map_or(site.building.height / Building::STOREY_HEIGHT, f64::from);
        let floor = site.footprint.iter().map(|it| it.area()).sum::<f64>() * storeys.max(1.0);
        let size = (floor / 100.0 / site.doors.len().max(1) as f64).min(LARGEST) as f32;
        let (at, level) = (door.at + door.outward * DOORSTEP, city[door.outside].level);
        Some((
            Entrance {
                at,
                level,
                leads_into: Use::of(site.building.function)?,
                size,
                door_size: Some(DoorSize::of(door)),
            },
            0.0,
        ))
    };
    let subways = city.objects().iter().filter(|object| object.kind == ObjectKind::SubwayEntrance);
    let subways = subways.map(|it| {
        (
            Entrance {
                at: it.at,
                level: it.level,
                leads_into: Use::Subway,
                size: 1.0,
                door_size: Some(DoorSize::of_object(it.kind)),
            },
            BY_THE_STAIRS,
        )
    });
    let all: Vec<_> = city.doors().iter().filter_map(door).chain(subways).collect();
    let locate = |(entrance, reach): (Entrance, f32)| {
        let spot = surface.locate(entrance.at, Some(entrance.level), reach)?;
        Some((Entrance { at: surface.point(spot.at), ..entrance }, spot))
    };
    all.into_par_iter().filter_map(locate).collect()
}

fn largest_island(navigation: &Navigation, all: &[(Entrance, Spot)]) -> Vec<(Entrance, Spot)> {
    let mut islands: BTreeMap<u32, Vec<_>> = BTreeMap::new();
    for &(entrance, spot) in all {
        islands.entry(navigation.surface().island(spot)).or_default().push((entrance, spot));
    }
    islands.into_values().max_by_key(Vec::len).unwrap_or_default()
}
