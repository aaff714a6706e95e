//! Fills the streets at the start with people who are on their way, as if the day had begun long ago.
//!
//! A route search costs a hundred times as much as placing a person. So in a very large population
//! several parties start on each route, at different points of it.

use std::cell::OnceCell;

use flaneur_world::walking::{Fixed, Navigation, Route, Spot, Stop, Trip};
use flaneur_world::{Goal, World};
use rayon::prelude::*;

use super::profiles::Party;
use super::town::{Drawn, Outing, Progress, Town};
use super::trip_log::{TripLog, is_clear_of_walls};
use crate::rng::Rng;
use crate::{Error, Itinerary, MAX_PEOPLE, TripKey};

/// The people of the first round of the constant population, and of each round of the daily trips.
const BATCH: usize = 8192;
/// The daily trips that began up to this many seconds before the start may still be under way.
const LOOK_BACK: f32 = 3600.0;
/// The time that a trip takes, over that of walking straight between its waypoints at free speed.
/// It allows for bends, crowds and red lights.
const DELAY_FACTOR: f32 = 1.2;
/// A constant population above this many people shares about this many routes at the start.
const MOST_ROUTES: usize = 20_000;
/// The usual duration of a trip, in seconds. It only sets how closely `MOST_ROUTES` is met.
const USUAL_DURATION: f32 = 600.0;
/// The most parties that start on one route.
const MOST_ON_A_ROUTE: u32 = 4096;
/// The number of spots along its leg that are tried for a party.
const TRIES: usize = 8;

/// A trip that began before the start: its route, and the stay at the end of that, if any.
struct EarlierTrip<'a> {
    navigation: &'a Navigation,
    from: Spot,
    route: Route,
    /// The time that the route takes, in seconds.
    walk: f32,
    stay: Option<Stop>,
    /// The route back from the stay.
    back: OnceCell<Option<Route>>,
}

/// How many parties were tried, and how many of them found room or were not needed.
#[derive(Default)]
struct Tally {
    tried: usize,
    placed: usize,
}

impl Town {
    /// Places the constant population, and the people of the daily trips that are under way.
    pub(super) fn populate(
        &self,
        progress: &mut Progress,
        world: &mut World,
        trip_log: &mut TripLog,
    ) -> Result<(), Error> {
        /// The streets are full when, of this many trips, under a quarter find a place.
        const SAMPLE: usize = 2000;
        /// A round adds at most this many times the people so far, so that little is wasted if the
        /// streets fill up.
        const GROWTH: usize = 8;
        /// A round aims at this share of the missing people. It must not overshoot, since it fills
        /// one district after another.
        const AIM: f32 = 0.9;
        let (mut tally, mut first_on_routes) = (Tally::default(), 0);
        let mut on_a_route = self.people.div_ceil(MOST_ROUTES) as f32;
        while trip_log.kept_up < self.people {
            let missing = self.people - trip_log.kept_up;
            let most = BATCH + GROWTH * trip_log.kept_up;
            world.reserve_people(missing.min(2 * most));
            let aim = AIM * missing.min(most) as f32;
            let wanted = ((aim / on_a_route) as usize).max(missing.min(Party::LARGEST));
            let parties = self.parties(TripKey::UNDER_WAY, &mut progress.kept_up, wanted, wanted);
            first_on_routes += parties.iter().map(|it| it.1).sum::<usize>();
            self.place_all(parties, world, trip_log, &mut tally);
            on_a_route = (trip_log.kept_up as f32 / first_on_routes as f32).max(1.0);
            if tally.tried >= SAMPLE {
                if 4 * tally.placed < tally.tried {
                    return Err(Error::NoRoom(self.people));
                }
                tally = Tally::default();
            }
        }
        progress.kept_up = 0;

        let hourly = self.daily * self.places.gravity.trips_an_hour();
        let (earlier, mut drawn) = ((hourly * f64::from(LOOK_BACK) / 3600.0) as usize, 0);
        if earlier > 10 * MAX_PEOPLE {
            return Err(Error::TooManyPeople(earlier as u64 / 10));
        }
        for batch in (0..earlier).step_by(BATCH) {
            let people = (earlier - batch).min(BATCH);
            let parties = self.parties(TripKey::DAILY_UNDER_WAY, &mut drawn, people, usize::MAX);
            self.place_all(parties, world, trip_log, &mut tally);
        }
        Ok(())
    }

    /// Places some parties, and those who share their routes.
    ///
    /// It goes from district to district, since searches near one another find their ground in the
    /// processor's cache. One batch is planned while the one before it is placed.
    fn place_all(
        &self,
        parties: Vec<(TripKey, usize)>,
        world: &mut World,
        log: &mut TripLog,
        tally: &mut Tally,
    ) {
        /// The side of a district, in metres.
        const DISTRICT: i32 = 400;
        /// The routes in a batch.
        const ROUTES: usize = 512;
        tally.tried += parties.len();
        let draw = |party: (TripKey, usize)| Some((party.0, self.outing(party, world)?));
        let mut outings: Vec<_> = parties.into_par_iter().filter_map(draw).collect();
        outings.sort_by_key(|(_, outing)| {
            let middle = outing.ends.map(|[from, to]| from.at.toward(to.at, 0.5));
            middle.map(|it| [it.y, it.x].map(|units| units / (DISTRICT * Fixed::PER_METRE)))
        });
        let (navigation, mut planned) = (world.navigation().clone(), Vec::new());
        while !(outings.is_empty() && planned.is_empty()) {
            let batch = outings.split_off(outings.len().saturating_sub(ROUTES));
            let batch = batch.into_par_iter().with_max_len(4);
            let plan = || batch.filter_map(|it| self.on_one_route(it, &navigation)).collect();
            let place = || planned.into_iter().for_each(|it| self.place(it, world, log, tally));
            ((), planned) = rayon::join(place, plan);
        }
    }

    /// Puts each party of one route where its trip starts or, if someone is there, elsewhere on
    /// that leg.
    fn place(&self, drawn: Vec<Drawn>, world: &mut World, log: &mut TripLog, tally: &mut Tally) {
        /// The distance that a spot must have from all other people, in metres.
        const SPACING: f32 = 0.5;
        tally.tried += drawn.len() - 1;
        for Drawn { party, trip, first, mut rng } in drawn {
            if first.is_kept_up() && log.kept_up + party.members.len() > self.people {
                tally.placed += 1;
                continue;
            }
            let Some(mut trip) = trip else { continue };
            let is_vacant = |trip: &Trip| world.has_room(trip.start(), SPACING);
            if is_vacant(&trip)
                || (1..TRIES).any(|_| {
                    move_along(&mut trip, world.navigation(), &mut rng) && is_vacant(&trip)
                })
            {
                let departures = log.departures(&party, trip, first);
                log.enter(world, departures, false);
                tally.placed += 1;
            }
        }
    }

    /// The rest of one party's trip, and the other parties on its route; `None` if the trip has no
    /// way or has ended by now.
    fn on_one_route(
        &self,
        (key, outing): (TripKey, Outing),
        navigation: &Navigation,
    ) -> Option<Vec<Drawn>> {
        /// No route is longer than this many times the distance between its zones, plus `SLACK`.
        const LONGEST_DETOUR: f32 = 1.5;
        /// In metres.
        const SLACK: f32 = 200.0;
        let Outing { party, doors, ends, stay, mut rng } = outing;
        let ([from, to], zones) = (ends?, &self.places.doors.zones);
        let walk_seconds = |metres: f32| DELAY_FACTOR * metres / party.speed;
        let duration = |walk: f32| stay.map_or(walk, |it| 2.0 * walk + it.seconds);
        let stated_age = (key.stream == TripKey::DAILY_UNDER_WAY).then(|| LOOK_BACK * rng.share());
        if let Some(age) = stated_age
            && let Some(metres) = zones.distance(zones.of_door[doors[0]], zones.of_door[doors[1]])
            && age > duration(walk_seconds(LONGEST_DETOUR * f32::from(metres) + SLACK))
        {
            return None;
        }

        let route = navigation.route(from, to, party.temperament)?;
        let walk = walk_seconds(legs(from, &route).iter().map(|it| it.1).sum());
        let (duration, back) = (duration(walk), OnceCell::new());
        let age = stated_age.unwrap_or_else(|| duration * rng.share());
        if age > duration {
            return None;
        }
        let earlier = EarlierTrip { navigation, from, route, walk, stay, back };
        let others = self.others_on_route(key, duration).map(|key| {
            let mut rng = key.rng(self.seed);
            let party = self.profile_mix.party_like(&party, &mut rng);
            earlier.joined_by(party, key, duration * rng.share(), rng)
        });
        let mut all: Vec<Drawn> = others.collect();
        all.push(earlier.joined_by(party, key, age, rng));
        Some(all)
    }

    /// The keys of the further parties on the route of a trip that takes `duration` seconds. In a
    /// steady state their number is in proportion to that.
    fn others_on_route(&self, first: TripKey, duration: f32) -> impl Iterator<Item = TripKey> {
        let usual = match first.stream {
            TripKey::UNDER_WAY => (self.people as f32 / MOST_ROUTES as f32 - 1.0).max(0.0),
            _ => 0.0,
        };
        let key = move |place: u32| {
            let number = first.number.wrapping_mul(MOST_ON_A_ROUTE) + place;
            TripKey { stream: TripKey::ON_A_SHARED_ROUTE, number, member: 0 }
        };
        let count = usual * duration / USUAL_DURATION + key(0).rng(self.seed).share();
        (1..=(count as u32).min(MOST_ON_A_ROUTE - 1)).map(key)
    }
}

impl EarlierTrip<'_> {
    /// A party that set out `age` seconds ago. Its trip starts clear of the walls.
    fn joined_by(&self, party: Party, key: TripKey, age: f32, mut rng: Rng) -> Drawn {
        let trip = self.rest(age, &mut rng).and_then(|trip| {
            let mut trip = trip.in_lane(party.members[0].lane);
            (0..TRIES).any(|_| move_along(&mut trip, self.navigation, &mut rng)).then_some(trip)
        });
        Drawn { party, trip, first: Itinerary::new(key, None, 0.0), rng }
    }

    /// What is left of it after `age` seconds, from the start of a leg.
    fn rest(&self, age: f32, rng: &mut Rng) -> Option<Trip> {
        let Self { navigation, from, ref route, walk, .. } = *self;
        let (to, home) = (route.destination(), Goal::Spot(from));
        match self.stay {
            None => from_any_leg(navigation, from, route, rng),
            Some(stay) if age < walk => {
                Some(from_any_leg(navigation, from, route, rng)?.by_way_of(stay, home))
            }
            Some(mut stay @ Stop { seconds, .. }) if age < walk + seconds => {
                stay.seconds -= age - walk;
                let there = Route::ending_at(to, route.temperament());
                Some(Trip::new(navigation, to, there)?.by_way_of(stay, home))
            }
            Some(_) => {
                let back =
                    self.back.get_or_init(|| navigation.route(to, from, route.temperament()));
                from_any_leg(navigation, to, back.as_ref()?, rng)
            }
        }
    }
}

/// Moves a trip's start to a random point of its first leg. Returns whether one may stand there.
fn move_along(trip: &mut Trip, navigation: &Navigation, rng: &mut Rng) -> bool {
    trip.skip(navigation, rng.share());
    let (surface, spot) = (navigation.surface(), trip.start());
    surface.connector_at(spot).is_none() && is_clear_of_walls(surface, spot, trip.radius())
}

/// The legs of a route: the number and the start of each, with its straight length in metres.
fn legs(from: Spot, route: &Route) -> Vec<((usize, Spot), f32)> {
    let ends = || route.waypoints().map(|it| it.spot);
    let starts = std::iter::once(from).chain(ends()).enumerate();
    starts.zip(ends()).map(|(start, end)| (start, start.1.at.distance(end.at))).collect()
}

/// The trip from the start of one of a route's legs. The longer a leg, the more people are on it.
fn from_any_leg(navigation: &Navigation, from: Spot, route: &Route, rng: &mut Rng) -> Option<Trip> {
    let ((behind, start), mut route) = (*rng.pick(&legs(from, route)), route.clone());
    route.skip(behind);
    Trip::new(navigation, start, route)
}
