//! Keeps a number of people walking between a city's doors: each who arrives is replaced.

use flaneur_crowd::{Crowd, Trip, WalkerId};
use flaneur_nav::{Navigation, Spot, Temperament};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::ROOM_TO_ENTER;
use super::places::Places;
use crate::chance::Chance;
use crate::{Error, MAX_PEOPLE};

/// The stream of draws that trips come from; sources use their element's id.
const STREAM: u64 = u64::MAX;

/// Each temperament and its share of a town's people. The shares are a guess.
const MIX: [(Temperament, f32); 4] = [
    (Temperament::CAUTIOUS, 0.35),
    (Temperament::ORDINARY, 0.40),
    (Temperament::ORDINARY.strolling(true), 0.13),
    (Temperament::LAZY, 0.12),
];

/// Weidmann's standard deviation of free speeds, in metres a second.
const SPEED_DEVIATION: f32 = 0.26;

pub(crate) struct DoorToDoor {
    places: Places,
    people: usize,
    walking: FxHashSet<WalkerId>,
    /// How many trips have been drawn, used or not.
    drawn: u64,
    keeps_left: bool,
    seed: u64,
}

impl DoorToDoor {
    pub(crate) fn new(
        navigation: &mut Navigation,
        people: Option<usize>,
        keeps_left: bool,
        seed: u64,
    ) -> Result<Self, Error> {
        /// Left to itself, a city has this many people out for each door, up to a number that any
        /// machine runs in real time.
        const PEOPLE_PER_PLACE: usize = 4;
        const MOST_BY_DEFAULT: usize = 20_000;
        /// Preparing for a temperament takes about as long as this many unprepared routes.
        const WORTH_PREPARING: usize = 200;

        if let Some(people) = people.filter(|&people| people > MAX_PEOPLE) {
            return Err(Error::TooManyPeople(people as u64));
        }
        let places = if people == Some(0) { Places::default() } else { Places::new(navigation) };
        let people = people.unwrap_or((PEOPLE_PER_PLACE * places.len()).min(MOST_BY_DEFAULT));
        if people > 0 && places.len() == 0 {
            return Err(Error::NowhereToGo);
        }
        if people >= WORTH_PREPARING {
            // What is prepared for strollers serves those who are otherwise like them.
            for temperament in
                [Temperament::CAUTIOUS, Temperament::ORDINARY.strolling(true), Temperament::LAZY]
            {
                navigation.prepare(temperament);
            }
        }
        Ok(Self { places, people, walking: FxHashSet::default(), drawn: 0, keeps_left, seed })
    }

    pub(crate) fn people(&self) -> usize {
        self.people
    }

    /// Places everyone somewhere along a trip, as if the day had begun long ago.
    pub(crate) fn populate(&mut self, crowd: &mut Crowd) -> Result<(), Error> {
        /// Trips are planned side by side in batches of this size, then placed in order.
        const BATCH: usize = 8192;
        /// Each tries this many places along its leg, this far from everyone else in metres.
        const TRIES: usize = 8;
        const SPACING: f32 = 0.5;
        /// The streets are full when, of this many trips, under a quarter find a place.
        const SAMPLE: usize = 2000;

        let navigation = crowd.navigation().clone();
        let (mut tried, mut placed) = (0, 0);
        while self.walking.len() < self.people {
            let count = (self.people - self.walking.len()).min(BATCH);
            for (mut trip, mut chance) in self.draw(count, crowd, true) {
                let has_room = (0..TRIES).any(|_| {
                    trip.skip(&navigation, chance.share());
                    crowd.has_room(trip.start(), SPACING)
                });
                if has_room {
                    self.walking.insert(crowd.add(trip));
                    placed += 1;
                }
            }
            tried += count;
            if tried >= SAMPLE {
                if 4 * placed < tried {
                    return Err(Error::NoRoom(self.people));
                }
                (tried, placed) = (0, 0);
            }
        }
        Ok(())
    }

    /// Replaces those who have arrived, as far as there is room at the doors.
    pub(crate) fn release(&mut self, crowd: &mut Crowd) {
        for (trip, _) in self.draw(self.people - self.walking.len(), crowd, false) {
            if crowd.has_room(trip.start(), ROOM_TO_ENTER) {
                self.walking.insert(crowd.add(trip));
            }
        }
    }

    pub(crate) fn note_arrivals(&mut self, arrived: &[WalkerId]) {
        for id in arrived {
            self.walking.remove(id);
        }
    }

    /// Up to `count` new trips, each with the rest of its draws.
    fn draw(&mut self, count: usize, crowd: &Crowd, under_way: bool) -> Vec<(Trip, Chance)> {
        let numbers = self.drawn..self.drawn + count as u64;
        self.drawn = numbers.end;
        let draw_one = |number| {
            let mut chance = Chance::new(self.seed, STREAM, number);
            let from = self.places.any(&mut chance);
            let is_free = under_way || crowd.has_room(from, ROOM_TO_ENTER);
            Some((
                is_free.then(|| self.trip(crowd.navigation(), from, under_way, &mut chance))??,
                chance,
            ))
        };
        numbers.into_par_iter().filter_map(draw_one).collect()
    }

    fn trip(
        &self,
        navigation: &Navigation,
        mut from: Spot,
        under_way: bool,
        chance: &mut Chance,
    ) -> Option<Trip> {
        let mut route =
            navigation.route(from, self.places.destination(from, chance)?, temperament(chance))?;
        if under_way {
            // Legs differ in length, and the longer one is, the more people are on it.
            let ends: Vec<_> =
                std::iter::once(from).chain(route.stages().map(|stage| stage.spot)).collect();
            let legs = || ends.windows(2).map(|leg| leg[0].at.distance(leg[1].at));
            let mut left = chance.share() * legs().sum::<f32>();
            let behind = legs().take(ends.len() - 2).take_while(|length| {
                left -= length;
                left > 0.0
            });
            let behind = behind.count();
            from = ends[behind];
            route.skip(behind);
        }
        // Most keep to the customary half of the way.
        let lane = chance.share().sqrt();
        let trip = Trip::new(navigation, from, route)?.in_lane(if self.keeps_left {
            1.0 - lane
        } else {
            lane
        });
        Some(trip.at_speed(chance.speed(Trip::USUAL_SPEED, SPEED_DEVIATION)))
    }
}

fn temperament(chance: &mut Chance) -> Temperament {
    let mut left = chance.share();
    let drawn = MIX.iter().find(|(_, share)| {
        left -= share;
        left < 0.0
    });
    drawn.map_or_else(Temperament::default, |&(temperament, _)| temperament)
}
