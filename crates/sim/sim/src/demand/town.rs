//! Trips between a town's doors: a constant population, or a number that follows the hourly rates.

use flaneur_world::walking::{Navigation, Route, Spot, Trip};
use flaneur_world::{Goal, PersonId, World};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::ROOM_TO_ENTER;
use super::amenities::Amenities;
use super::doors::Places;
use super::profiles::{Party, ProfileMix};
use super::trip_log::{TripLog, is_free};
use crate::gazetteer::Site;
use crate::rng::Rng;
use crate::{Error, Itinerary, TripKey};

/// What a town's trips are drawn from.
pub(super) struct Town {
    pub places: Places,
    pub amenities: Amenities,
    pub profile_mix: ProfileMix,
    /// The constant population: each person who arrives is replaced.
    pub people: usize,
    /// The factor on the doors' hourly rates; zero if the run has no daily demand.
    pub daily: f64,
    /// The evacuated sites, in which no trip begins or ends.
    pub evacuated: Vec<Site>,
    /// Where buses and trams stop.
    pub platforms: Vec<crate::roads::Platform>,
    /// The share of the people near a platform who ride.
    pub riders: f32,
    /// Whether the population is the default, and was not asked for.
    pub is_default: bool,
    pub seed: u64,
}

/// How far a town's demand has got.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Progress {
    /// The trips that were drawn for the constant population, used or not.
    kept_up: u32,
    /// The trips that were drawn for the hourly rates, used or not.
    daily: u32,
    /// The people who are due by the hourly rates, but have no trip yet.
    owed: f64,
    /// The number of people who have stepped off a bus or tram.
    pub alighted: u32,
}

/// A party with its trip, unless it has no way.
struct Drawn {
    party: Party,
    trip: Option<Trip>,
    first: Itinerary,
    rng: Rng,
}

impl Town {
    /// Places everyone somewhere along a trip, as if the day had begun long ago.
    pub(super) fn populate(
        &self,
        progress: &mut Progress,
        world: &mut World,
        trip_log: &mut TripLog,
    ) -> Result<(), Error> {
        /// Trips are planned in parallel in batches of this many people, then placed in order.
        const BATCH: usize = 8192;
        /// The number of spots along its leg that are tried for a party.
        const TRIES: usize = 8;
        /// The distance that a spot must have from all other people, in metres.
        const SPACING: f32 = 0.5;
        /// The streets are full when, of this many trips, under a quarter find a place.
        const SAMPLE: usize = 2000;

        let navigation = world.navigation().clone();
        let (mut tried, mut placed) = (0, 0);
        while trip_log.kept_up < self.people {
            let wanted = (self.people - trip_log.kept_up).min(BATCH);
            let parties = self.parties(TripKey::UNDER_WAY, &mut progress.kept_up, wanted, wanted);
            tried += parties.len();
            for Drawn { party, trip, first, mut rng } in self.draw(parties, world, 0.0) {
                let Some(mut trip) = trip.map(|trip| trip.in_lane(party.members[0].lane)) else {
                    continue;
                };
                let has_room = (0..TRIES).any(|_| {
                    trip.skip(&navigation, rng.share());
                    navigation.surface().connector_at(trip.start()).is_none()
                        && is_free(world, trip.start(), SPACING, trip.radius())
                });
                if has_room {
                    let departures = trip_log.departures(&party, trip, first);
                    trip_log.enter(world, departures, false);
                    placed += 1;
                }
            }
            if tried >= SAMPLE {
                if 4 * placed < tried {
                    return Err(Error::NoRoom(self.people));
                }
                (tried, placed) = (0, 0);
            }
        }
        progress.kept_up = 0;
        Ok(())
    }

    /// Replaces the people who have arrived, and adds those who are due in the next `seconds`.
    pub(super) fn release(
        &self,
        progress: &mut Progress,
        [time, seconds]: [f64; 2],
        world: &mut World,
        trip_log: &mut TripLog,
    ) {
        let missing = self.people.saturating_sub(trip_log.kept_up);
        let mut parties =
            self.parties(TripKey::KEPT_UP, &mut progress.kept_up, missing, self.people);
        progress.owed += self.daily * self.places.trips_an_hour() * seconds / 3600.0;
        let daily =
            self.parties(TripKey::DAILY, &mut progress.daily, progress.owed as usize, usize::MAX);
        progress.owed -= daily.iter().map(|&(_, size)| size as f64).sum::<f64>();
        parties.extend(daily);

        for Drawn { party, trip, first, .. } in self.draw(parties, world, time) {
            let Some(trip) = trip else {
                trip_log.note_impossible(party.itineraries(first));
                continue;
            };
            let departures = trip_log.departures(&party, trip, first);
            trip_log.line_up(departures);
        }
    }

    /// The next parties of a stream that fit into `room` people, none larger than `largest`.
    fn parties(
        &self,
        stream: u32,
        drawn: &mut u32,
        mut room: usize,
        largest: usize,
    ) -> Vec<(TripKey, usize)> {
        let mut parties = Vec::new();
        while room > 0 {
            let key = TripKey { stream, number: *drawn, member: 0 };
            let size = self.profile_mix.party_size(&mut key.rng(self.seed)).min(largest);
            if size > room {
                break;
            }
            parties.push((key, size));
            (room, *drawn) = (room - size, drawn.wrapping_add(1));
        }
        parties
    }

    fn draw(&self, parties: Vec<(TripKey, usize)>, world: &World, time: f64) -> Vec<Drawn> {
        let surface = world.navigation().surface();
        let draw_one = |(key, size): (TripKey, usize)| {
            let mut rng = key.rng(self.seed);
            self.profile_mix.party_size(&mut rng);
            let (origin, from) = self.places.get(self.places.origin(&mut rng), surface);
            let (destination, to) =
                self.places.get(self.places.destination(origin, &mut rng)?, surface);
            if [origin, destination]
                .iter()
                .any(|&at| self.evacuated.iter().any(|it| it.contains(at, 0)))
            {
                return None;
            }
            // Queueing behind a busy door would leave the population short, so another trip is
            // drawn.
            let is_busy = |door| !world.has_room(door, ROOM_TO_ENTER);
            if key.stream == TripKey::KEPT_UP && from.is_some_and(is_busy) {
                return None;
            }
            let party = self.profile_mix.party(size, &mut rng);
            let is_under_way = key.stream == TripKey::UNDER_WAY;
            let mut first = Itinerary::new(key, None, time);
            let trip = from.zip(to).and_then(|(from, to)| {
                if !is_under_way
                    && let Some((trip, platform)) =
                        self.to_a_stop(world, [from, to], &party, &mut rng)
                {
                    (first.platform, first.is_whole) = (Some(platform), false);
                    return Some(trip);
                }
                let route = world.navigation().route(from, to, party.temperament)?;
                if is_under_way {
                    under_way(world.navigation(), from, route, &mut rng)
                } else {
                    self.with_pause(world, from, route, &party, &mut rng)
                }
            });
            Some(Drawn { party, trip, first, rng })
        };
        parties.into_par_iter().filter_map(draw_one).collect()
    }

    fn with_pause(
        &self,
        world: &World,
        from: Spot,
        route: Route,
        party: &Party,
        rng: &mut Rng,
    ) -> Option<Trip> {
        let (navigation, goal) = (world.navigation(), Goal::Spot(route.destination()));
        let stop = party.pauses.then(|| self.amenities.along(navigation, &route, rng)).flatten();
        stop.and_then(|stop| world.plan_trip(from, vec![stop], goal, party.temperament))
            .or_else(|| Trip::new(navigation, from, route))
    }

    /// Sends people whose door can no longer be reached to another, and counts their trips as
    /// impossible.
    pub(super) fn divert_stranded(&self, world: &mut World, trip_log: &mut TripLog) {
        for id in world.stranded_people().map(|person| person.id).collect::<Vec<_>>() {
            let Some(&itinerary) = trip_log.of(id).filter(|it| it.source.is_none()) else {
                continue;
            };
            trip_log.note_impossible(itinerary.is_whole.then_some(itinerary));
            trip_log.divert(id);
            self.send_to_a_door(id, world, &mut Rng::new(self.seed, id.into(), world.steps()));
        }
    }

    /// Sends a person to a door that is a likely walk away, if they are still here and there is one.
    pub(super) fn send_to_a_door(
        &self,
        id: PersonId,
        world: &mut World,
        rng: &mut Rng,
    ) -> Option<()> {
        let from = world.person(id)?.position.truncate();
        let goal = self.places.goal_from(from, world.navigation().surface(), rng)?;
        world.set_goal(&[id], goal).ok()
    }
}

/// The trip of someone who is on one of a route's legs already.
fn under_way(navigation: &Navigation, from: Spot, mut route: Route, rng: &mut Rng) -> Option<Trip> {
    // Legs differ in length, and the longer one is, the more people are on it.
    let ends: Vec<_> =
        std::iter::once(from).chain(route.waypoints().map(|waypoint| waypoint.spot)).collect();
    let legs: Vec<_> =
        ends.windows(2).map(|leg| leg[0].at.distance(leg[1].at)).enumerate().collect();
    let behind = *rng.pick(&legs);
    route.skip(behind);
    Trip::new(navigation, ends[behind], route)
}
