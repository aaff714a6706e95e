//! Fills the streets at the start with people who are on their way, as if the day had begun long ago.

use flaneur_world::walking::{Navigation, Route, Spot, Stop, Trip};
use flaneur_world::{Goal, World};
use rayon::prelude::*;

use super::town::{Drawn, Outing, Progress, Town};
use super::trip_log::{TripLog, is_free};
use crate::rng::Rng;
use crate::{Error, Itinerary, MAX_PEOPLE, TripKey};

/// Trips are planned in parallel in batches of this many people, then placed in order.
const BATCH: usize = 8192;
/// The daily trips that began up to this many seconds before the start may still be under way.
const LOOK_BACK: f32 = 3600.0;
/// The time that a trip takes, over that of walking straight between its waypoints at free speed.
/// It allows for bends, crowds and red lights.
const DELAY_FACTOR: f32 = 1.2;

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
        let (mut tried, mut placed) = (0, 0);
        while trip_log.kept_up < self.people {
            let wanted = (self.people - trip_log.kept_up).min(BATCH);
            let parties = self.parties(TripKey::UNDER_WAY, &mut progress.kept_up, wanted, wanted);
            tried += parties.len();
            placed += self.place(parties, world, trip_log);
            if tried >= SAMPLE {
                if 4 * placed < tried {
                    return Err(Error::NoRoom(self.people));
                }
                (tried, placed) = (0, 0);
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
            self.place(parties, world, trip_log);
        }
        Ok(())
    }

    /// Places each party somewhere along its trip, and returns how many found room.
    fn place(&self, parties: Vec<(TripKey, usize)>, world: &mut World, log: &mut TripLog) -> usize {
        /// The number of spots along its leg that are tried for a party.
        const TRIES: usize = 8;
        /// The distance that a spot must have from all other people, in metres.
        const SPACING: f32 = 0.5;
        let (navigation, mut placed) = (world.navigation().clone(), 0);
        let drawn: Vec<Drawn> =
            parties.into_par_iter().filter_map(|party| self.under_way(party, world)).collect();
        for Drawn { party, trip, first, mut rng } in drawn {
            let Some(mut trip) = trip.map(|trip| trip.in_lane(party.members[0].lane)) else {
                continue;
            };
            let has_room = (0..TRIES).any(|_| {
                trip.skip(&navigation, rng.share());
                navigation.surface().connector_at(trip.start()).is_none()
                    && is_free(world, trip.start(), SPACING, trip.radius())
            });
            if has_room {
                let departures = log.departures(&party, trip, first);
                log.enter(world, departures, false);
                placed += 1;
            }
        }
        placed
    }

    /// The rest of a trip that began earlier; `None` if it has ended by now.
    fn under_way(&self, (key, size): (TripKey, usize), world: &World) -> Option<Drawn> {
        /// No route is longer than this many times the distance between its zones, plus `SLACK`.
        const LONGEST_DETOUR: f32 = 1.5;
        /// In metres.
        const SLACK: f32 = 200.0;
        let Outing { party, doors, ends, stay, mut rng } = self.outing((key, size), world)?;
        let (navigation, [from, to], zones) = (world.navigation(), ends?, &self.places.doors.zones);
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
        let age = stated_age.unwrap_or_else(|| duration(walk) * rng.share());
        let via =
            |start, stay| world.plan_trip(start, vec![stay], Goal::Spot(from), party.temperament);
        let trip = match stay {
            _ if age > duration(walk) => return None,
            None => from_any_leg(navigation, from, route, &mut rng),
            Some(stay) if age < walk => via(rng.pick(&legs(from, &route)).1, stay),
            Some(mut stay @ Stop { seconds, .. }) if age < walk + seconds => {
                stay.seconds -= age - walk;
                via(to, stay)
            }
            Some(_) => {
                let back = navigation.route(to, from, party.temperament)?;
                from_any_leg(navigation, to, back, &mut rng)
            }
        };
        Some(Drawn { party, trip, first: Itinerary::new(key, None, 0.0), rng })
    }
}

/// The legs of a route: the number and the start of each, with its straight length in metres.
fn legs(from: Spot, route: &Route) -> Vec<((usize, Spot), f32)> {
    let ends: Vec<_> = std::iter::once(from).chain(route.waypoints().map(|it| it.spot)).collect();
    let leg = |(number, leg): (usize, &[Spot])| ((number, leg[0]), leg[0].at.distance(leg[1].at));
    ends.windows(2).enumerate().map(leg).collect()
}

/// The trip from the start of one of a route's legs. The longer a leg, the more people are on it.
fn from_any_leg(
    navigation: &Navigation,
    from: Spot,
    mut route: Route,
    rng: &mut Rng,
) -> Option<Trip> {
    let (behind, start) = *rng.pick(&legs(from, &route));
    route.skip(behind);
    Trip::new(navigation, start, route)
}
