//! Lets people into the world, and keeps the itinerary of each.

use std::collections::BTreeMap;

use flaneur_world::walking::{GroundType, Spot, Surface, Trip, WALL_CLEARANCE, wall_clearance};
use flaneur_world::{PersonId, World};
use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::ROOM_TO_ENTER;
use super::profiles::Party;
use crate::{FinishedTrip, Itinerary, Outcome, TripKey};

/// A person who is ready to enter.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Departure {
    pub trip: Trip,
    pub itinerary: Itinerary,
}

/// The itinerary of each person, and the queue of people who wait for room to enter.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct TripLog {
    itineraries: BTreeMap<PersonId, Itinerary>,
    waiting: Vec<Departure>,
    parties: u32,
    /// The number of people, walking or waiting, who count towards the constant population.
    pub(super) kept_up: usize,
    pub impossible: u64,
    /// The trips that ended in the last tick.
    pub finished_trips: Vec<FinishedTrip>,
}

impl Party {
    /// The itinerary of each member, given that of the first.
    pub(super) fn itineraries(&self, first: Itinerary) -> impl Iterator<Item = Itinerary> + '_ {
        (0..).zip(&self.members).map(move |(member, it)| Itinerary {
            key: TripKey { member, ..first.key },
            profile: it.profile,
            free_speed: self.speed,
            ..first
        })
    }
}

impl TripLog {
    /// Gives each member of a party their own copy of its trip.
    pub(super) fn departures(
        &mut self,
        party: &Party,
        trip: Trip,
        first: Itinerary,
    ) -> Vec<Departure> {
        let mut trip = trip.at_speed(party.speed);
        if party.members.len() > 1 {
            self.parties += 1;
            trip = trip.in_party(self.parties);
        }
        let trips = std::iter::repeat_n(trip, party.members.len());
        let all = trips.zip(&party.members).zip(party.itineraries(first));
        all.map(|((trip, it), itinerary)| Departure {
            trip: trip.in_lane(it.lane).with_radius(it.radius),
            itinerary,
        })
        .collect()
    }

    /// Lets a party in. The first member enters at the trip's start, where there must be room. The
    /// others enter beside it or, if `in_file`, at the same spot once that is free.
    pub(super) fn enter(&mut self, world: &mut World, departures: Vec<Departure>, in_file: bool) {
        for (member, mut departure) in departures.into_iter().enumerate() {
            self.kept_up += usize::from(departure.itinerary.is_kept_up());
            let start = departure.trip.start();
            let spot = if member == 0 {
                Some(start)
            } else {
                (!in_file).then(|| room_beside(world, start, departure.trip.radius())).flatten()
            };
            departure.trip = departure.trip.starting_at(spot.unwrap_or(start));
            match spot {
                Some(_) => self.add(world, departure),
                None => self.waiting.push(departure),
            }
        }
    }

    /// Queues a party to enter one by one as soon as there is room.
    pub(super) fn line_up(&mut self, departures: Vec<Departure>) {
        self.kept_up += departures.iter().filter(|it| it.itinerary.is_kept_up()).count();
        self.waiting.extend(departures);
    }

    /// Lets in the waiting people who have room now, in their order.
    pub(super) fn let_in(&mut self, world: &mut World) {
        for departure in std::mem::take(&mut self.waiting) {
            if world.has_room(departure.trip.start(), ROOM_TO_ENTER) {
                self.add(world, departure);
            } else {
                self.waiting.push(departure);
            }
        }
    }

    fn add(&mut self, world: &mut World, Departure { trip, itinerary }: Departure) {
        match world.add_trip(trip, itinerary.profile) {
            Some(id) => _ = self.itineraries.insert(id, itinerary),
            None => self.drop_departure(itinerary),
        }
    }

    /// Counts a trip as impossible because its start has no ground any more.
    fn drop_departure(&mut self, itinerary: Itinerary) {
        self.kept_up -= usize::from(itinerary.is_kept_up());
        self.note_impossible([itinerary]);
    }

    /// Carries the trips of the waiting people into an edited city.
    pub(super) fn transfer(&mut self, transfer: impl Fn(Trip) -> Option<Trip>) {
        for Departure { trip, itinerary } in std::mem::take(&mut self.waiting) {
            match transfer(trip) {
                Some(trip) => self.waiting.push(Departure { trip, itinerary }),
                None => self.drop_departure(itinerary),
            }
        }
    }

    pub(crate) fn waiting(&self) -> usize {
        self.waiting.len()
    }

    /// A person's itinerary; `None` for a person whom the demand did not add.
    pub(crate) fn of(&self, id: PersonId) -> Option<&Itinerary> {
        self.itineraries.get(&id)
    }

    /// Marks a person's trip as diverted from its original goal.
    pub(crate) fn divert(&mut self, id: PersonId) {
        self.itineraries.entry(id).and_modify(|itinerary| itinerary.is_whole = false);
    }

    pub(super) fn note_impossible(&mut self, itineraries: impl IntoIterator<Item = Itinerary>) {
        for itinerary in itineraries {
            self.impossible += 1;
            self.finished_trips.push(FinishedTrip { itinerary, outcome: Outcome::Impossible });
        }
    }

    /// Ends the trip of a person who has left the world.
    pub(super) fn finish(&mut self, id: PersonId, outcome: Outcome) {
        if let Some(itinerary) = self.itineraries.remove(&id) {
            self.kept_up -= usize::from(itinerary.is_kept_up());
            self.finished_trips.push(FinishedTrip { itinerary, outcome });
        }
    }
}

/// Whether a body of a `radius` may be put down at a spot, `spacing` metres from all others.
pub(crate) fn is_free(world: &World, spot: Spot, spacing: f32, radius: f32) -> bool {
    world.has_room(spot, spacing) && is_clear_of_walls(world.navigation().surface(), spot, radius)
}

/// Whether a body of a `radius` at a spot has its clearance from all walls.
pub(super) fn is_clear_of_walls(surface: &Surface, spot: Spot, radius: f32) -> bool {
    // Where two levels meet, a sliver of ground may have walls that `walls_near` does not list.
    let can_step =
        |way: Vec2| surface.advance(spot, spot.at.moved(way * WALL_CLEARANCE / 2.0)).is_some();
    surface.walls_near(spot).iter().all(|wall| wall.distance >= wall_clearance(radius))
        && [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y].into_iter().all(can_step)
}

/// A free spot a few steps from `start`, on the same kind of ground.
fn room_beside(world: &World, start: Spot, radius: f32) -> Option<Spot> {
    /// The golden angle, in radians: a spiral with it covers a disc evenly.
    const TURN: f32 = 2.4;
    /// The number of points on the spiral that are tried.
    const TRIES: u8 = 48;
    let surface = world.navigation().surface();
    let offset = |n: u8| Vec2::from_angle(TURN * f32::from(n)) * (0.6 + 0.07 * f32::from(n));
    let mut spots = (0..TRIES).filter_map(|n| surface.advance(start, start.at.moved(offset(n))));
    spots.find(|&spot| {
        [surface.ground_type(start), GroundType::Pavement].contains(&surface.ground_type(spot))
            && is_free(world, spot, ROOM_TO_ENTER, radius)
    })
}
