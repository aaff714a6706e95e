//! Transit riders: their walk to a stop, and from a vehicle to their destination.

use flaneur_world::walking::{Spot, Stop, Trip};
use flaneur_world::{Goal, PersonId, World};
use glam::Vec2;

use super::Demand;
use super::profiles::Party;
use super::town::Town;
use crate::rng::Rng;
use crate::roads::{Platform, Terminals};
use crate::{Itinerary, TripKey};

/// People walk up to this many metres, as the crow flies, to a stop.
const CATCHMENT: f64 = 250.0;
/// Nobody goes to a stop whose headway is longer than this, in seconds.
const RAREST: f64 = 900.0;
/// Waiting people spread over this many metres of pavement on each side of a stop.
const SPREAD: f32 = 4.0;

impl Town {
    /// Decides whether a party rides, and if so returns its trip and platform. If no vehicle comes
    /// for twice the headway, the party walks to `to` after all.
    pub(super) fn to_a_stop(
        &self,
        world: &World,
        [from, to]: [Spot; 2],
        party: &Party,
        rng: &mut Rng,
    ) -> Option<(Trip, u32)> {
        if self.platforms.is_empty() || rng.share() >= self.riders {
            return None;
        }
        let surface = world.navigation().surface();
        let near = (0..)
            .zip(&self.platforms)
            .filter(|(_, it)| it.headway <= RAREST)
            .filter(|(_, it)| it.at.distance(surface.point(from.at)) < CATCHMENT);
        let (number, platform) = *rng.choose(&near.collect::<Vec<_>>())?;
        let facing: Vec2 = platform.facing.as_vec2();
        let middle = surface.refresh(platform.spot)?;
        let aside = middle.at.moved(facing.perp() * SPREAD * (2.0 * rng.share() - 1.0));
        let spot = surface.advance(middle, aside).filter(|&it| !surface.ground_type(it).is_road());
        let mut stop = Stop::new(spot.unwrap_or(middle), 2.0 * platform.headway as f32);
        stop.facing = Some(facing);
        Some((world.plan_trip(from, vec![stop], Goal::Spot(to), party.temperament)?, number))
    }
}

impl Demand {
    pub(crate) fn learn_of_vehicles(&mut self, terminals: Terminals, platforms: Vec<Platform>) {
        self.town.places.doors.terminals = terminals;
        self.town.places.has_lines = !platforms.is_empty();
        self.town.platforms = platforms;
    }

    /// Queues up to `count` people to step out at a spot one by one, and returns their number. In a
    /// run with no town people, that is zero.
    pub(crate) fn alight(&mut self, door: Spot, count: u32, time: f64, world: &World) -> usize {
        let (town, state) = (&self.town, &mut self.state);
        let surface = world.navigation().surface();
        let at = surface.point(door.at);
        let mut alighted = 0;
        let is_evacuated = town.evacuated.iter().any(|it| it.contains(at, 0));
        for _ in (0..count).filter(|_| !is_evacuated && (town.people > 0 || town.daily > 0.0)) {
            let key =
                TripKey { stream: TripKey::ALIGHTING, number: state.town.alighted, member: 0 };
            state.town.alighted = state.town.alighted.wrapping_add(1);
            let mut rng = key.rng(town.seed);
            let party = town.profile_mix.party_with_taste(1, &mut rng);
            let goal = town.places.goal_from(at, surface, &mut rng);
            if let Some(trip) =
                goal.and_then(|it| world.plan_trip(door, Vec::new(), it, party.temperament))
            {
                let departures =
                    state.trip_log.departures(&party, trip, Itinerary::new(key, None, time));
                state.trip_log.line_up(departures);
                alighted += 1;
            }
        }
        alighted
    }

    /// Sends the people whom a vehicle has left behind to a door on foot.
    pub(crate) fn send_on_foot(&self, ids: &[PersonId], world: &mut World) {
        for &id in ids {
            let mut rng = Rng::new(self.town.seed, TripKey::ALIGHTING.into(), u64::from(id) << 32);
            self.town.send_to_a_door(id, world, &mut rng);
        }
    }
}
