//! Trips between a town's doors: a constant population, or a number that follows the hourly rates.

use flaneur_world::walking::{Route, Spot, Stop, Trip};
use flaneur_world::{Goal, PersonId, World};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::ROOM_TO_ENTER;
use super::amenities::Amenities;
use super::doors::Places;
use super::profiles::{Party, ProfileMix};
use super::trip_log::TripLog;
use super::uses::Use;
use crate::gazetteer::Site;
use crate::rng::Rng;
use crate::{Itinerary, TripKey};

/// The people who are kept walking stay in a park for this share of the usual time.
const SHORT_STAY: f32 = 0.2;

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
    pub(super) kept_up: u32,
    /// The trips that were drawn for the hourly rates, used or not.
    daily: u32,
    /// The people who are due by the hourly rates, but have no trip yet.
    owed: f64,
    /// The number of people who have stepped off a bus or tram.
    pub alighted: u32,
}

/// A party with its trip, unless it has no way.
pub(super) struct Drawn {
    pub party: Party,
    pub trip: Option<Trip>,
    pub first: Itinerary,
    pub rng: Rng,
}

/// A party and where it goes, before its route is planned.
pub(super) struct Outing {
    pub party: Party,
    /// The doors at its two ends.
    pub doors: [usize; 2],
    /// Their spots; `None` if one has no ground in this city.
    pub ends: Option<[Spot; 2]>,
    /// For a visit to a park: the stay there, after which the party walks back.
    pub stay: Option<Stop>,
    pub rng: Rng,
}

impl Town {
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
        progress.owed += self.daily * self.places.gravity.trips_an_hour() * seconds / 3600.0;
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
    pub(super) fn parties(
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

    /// Draws who goes where; `None` if the draw gives no trip, or one at an evacuated site.
    pub(super) fn outing(&self, (key, size): (TripKey, usize), world: &World) -> Option<Outing> {
        let mut rng = key.rng(self.seed);
        self.profile_mix.party_size(&mut rng);
        let shares = Rng::evenly_spread(self.seed, key.stream.into(), key.number.into());
        let doors = self.places.gravity.draw(&self.places.doors, shares)?;
        let mut outing = self.outing_between(doors, size, world, rng)?;
        if Itinerary::new(key, None, 0.0).is_kept_up() {
            outing.stay.iter_mut().for_each(|stay| stay.seconds *= SHORT_STAY);
        }
        Some(outing)
    }

    pub(super) fn outing_between(
        &self,
        doors: [usize; 2],
        size: usize,
        world: &World,
        mut rng: Rng,
    ) -> Option<Outing> {
        let navigation = world.navigation();
        let [(origin, from), (destination, to)] =
            doors.map(|door| self.places.get(door, navigation.surface()));
        let is_evacuated = |at| self.evacuated.iter().any(|it| it.contains(at, 0));
        if is_evacuated(origin.at) || is_evacuated(destination.at) {
            return None;
        }
        let party = self.profile_mix.party_with_taste(size, &mut rng);
        let park = to.filter(|_| destination.used == Use::Park);
        let stay = park.map(|spot| self.amenities.stay_near(navigation, spot, &mut rng));
        let ends = from.zip(stay.map(|it| it.spot).or(to)).map(<[Spot; 2]>::from);
        Some(Outing { party, doors, ends, stay, rng })
    }

    fn draw(&self, parties: Vec<(TripKey, usize)>, world: &World, time: f64) -> Vec<Drawn> {
        let draw_one = |(key, size): (TripKey, usize)| {
            let Outing { party, ends, stay, mut rng, .. } = self.outing((key, size), world)?;
            // Queueing behind a busy door would leave the population short, so another trip is
            // drawn.
            let is_busy = |[door, _]: [Spot; 2]| !world.has_room(door, ROOM_TO_ENTER);
            if key.stream == TripKey::KEPT_UP && ends.is_some_and(is_busy) {
                return None;
            }
            let mut first = Itinerary::new(key, None, time);
            let trip = ends.and_then(|[from, to]| {
                if let Some(stay) = stay {
                    return world.plan_trip(from, vec![stay], Goal::Spot(from), party.temperament);
                }
                if let Some((trip, platform)) = self.to_a_stop(world, [from, to], &party, &mut rng)
                {
                    (first.platform, first.is_whole) = (Some(platform), false);
                    return Some(trip);
                }
                let route = world.navigation().route(from, to, party.temperament)?;
                self.with_pause(world, from, route, &party, &mut rng)
            });
            Some(Drawn { party, trip, first, rng })
        };
        parties.into_par_iter().with_max_len(1).filter_map(draw_one).collect()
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
