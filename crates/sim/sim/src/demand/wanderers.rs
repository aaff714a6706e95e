//! Places the people who wander with no route.

use flaneur_world::walking::{GroundType, USUAL_RADIUS};
use flaneur_world::{Goal, Temperament, WanderStrategy, World};

use super::trip_log::{Departure, TripLog, is_free};
use crate::{Error, Itinerary, TripKey};

/// The range of the wanderers' free speeds, in m/s.
const SPEEDS: [f32; 2] = [1.0, 1.7];
/// The least distance of a new wanderer from all other people, in metres.
const SPACING: f32 = 0.4;
/// The ground counts as full when this many spots in a row are taken.
const MOST_MISSES: u32 = 1000;

pub(super) struct Wanderers {
    pub count: usize,
    pub strategy: WanderStrategy,
    pub seed: u64,
}

impl Wanderers {
    /// Spreads the wanderers evenly over the ground that is neither road nor steps, on every level.
    pub(super) fn populate(&self, world: &mut World, trip_log: &mut TripLog) -> Result<(), Error> {
        if self.count == 0 {
            return Ok(());
        }
        let navigation = world.navigation().clone();
        let sample = navigation.surface().sampler(|it| !it.is_road() && it != GroundType::Steps);
        for number in 0..self.count as u32 {
            let key = TripKey { stream: TripKey::WANDERING, number, member: 0 };
            let mut rng = key.rng(self.seed);
            let (speed, direction) =
                (SPEEDS[0] + (SPEEDS[1] - SPEEDS[0]) * rng.share(), rng.share());
            let spots = (0..MOST_MISSES).filter_map(|_| sample([(); 3].map(|()| rng.share())));
            let mut free = spots.filter(|&spot| {
                !navigation.is_closed(spot) && is_free(world, spot, SPACING, USUAL_RADIUS)
            });
            let goal = Goal::Wander(self.strategy);
            let trip = free
                .next()
                .and_then(|it| world.plan_trip(it, Vec::new(), goal, Temperament::ORDINARY));
            let trip =
                trip.ok_or(Error::NoRoomToWander { wanted: self.count, placed: number as usize })?;
            // A wanderer's lane gives its initial direction.
            let trip = trip.at_speed(speed).in_lane(direction);
            let itinerary = Itinerary { free_speed: speed, ..Itinerary::new(key, None, 0.0) };
            trip_log.enter(world, vec![Departure { trip, itinerary }], false);
        }
        Ok(())
    }
}
