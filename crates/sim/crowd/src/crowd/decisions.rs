//! The phase of a step in which the walkers whose timer has expired update their steering.

use std::borrow::Cow;

use super::{Arrival, Crowd, Outcome, State};
use crate::Walker;
use crate::route_queue::RouteRequest;
use crate::walker::Flag;

/// The data of this many updates is prefetched at once, so that the misses overlap.
const PRELOAD_BATCH: usize = 12;

impl Crowd {
    /// Counts `steps` off each walker's timer, and updates the steering of those whose timer has
    /// expired. The first walker has index `first` in the sorted crowd.
    pub(super) fn decide(
        &self,
        first: usize,
        walkers: &mut [Walker],
        steps: u8,
        outcome: &mut Outcome,
    ) {
        let mut requests = self.passages_entered(first, walkers);
        let (mut due, mut count) = (vec![0; walkers.len()], 0);
        for (n, walker) in (0_u32..).zip(&mut *walkers) {
            walker.steering_timer = walker.steering_timer.saturating_sub(steps);
            due[count] = n;
            count += usize::from(walker.steering_timer == 0);
        }
        due.truncate(count);

        for (turn, n) in due.iter().map(|&n| n as usize).enumerate() {
            if turn.is_multiple_of(PRELOAD_BATCH) {
                self.preload_steering(walkers, &due[turn..], turn == 0);
            }
            let walker = &mut walkers[n];
            let (id, slot, journey) = (walker.id, walker.slot, &self.state.journeys[walker.slot()]);
            let party_key = journey.party_key(walker);
            let update = journey.update_steering(walker, self.context());
            let (exit, destination) = (update.journey.exit, update.journey.route.destination());
            if update.wants_route {
                outcome.route_requests.push(RouteRequest::new(id, party_key, self.state.steps));
            }
            outcome.service_requests.extend(update.service_request);
            if let Cow::Owned(journey) = update.journey {
                outcome.journeys.push((slot, journey));
            }
            if walker.is(Flag::Arrived)
                && self.leaves_at_once(first + n, walker, (exit, destination), &mut requests)
            {
                outcome.arrivals.push(Arrival { walker: *walker, exit });
            }
        }
        requests.sort_unstable_by_key(|it| it.index);
        outcome.requests = requests;
    }

    /// Prefetches for the next three batches of the walkers who are `due`: the journeys of the last,
    /// the corridors of the one before it, and the triangles of the first. Each follows the indices
    /// that an earlier call has loaded, unless this call `is_first`.
    #[inline(always)]
    fn preload_steering(&self, walkers: &[Walker], due: &[u32], is_first: bool) {
        let (State { journeys, parties, .. }, surface) = (&self.state, self.navigation.surface());
        let batch = |number: usize| {
            let skipped = if is_first { 0 } else { number * PRELOAD_BATCH };
            due.iter()
                .take((number + 1) * PRELOAD_BATCH)
                .skip(skipped)
                .map(|&n| &walkers[n as usize])
        };
        for walker in batch(2) {
            flaneur_nav::preload(&journeys[walker.slot()]);
            parties.preload(walker, 0);
        }
        for walker in batch(1) {
            journeys[walker.slot()].corridor.preload(surface, walker.spot, walker.passed);
            parties.preload(walker, 1);
        }
        for walker in batch(0) {
            journeys[walker.slot()].corridor.preload_ground(surface, walker.spot, walker.passed);
        }
    }

    /// Lets the walkers at the head of the route queue replan at their next steering update.
    pub(super) fn grant_route_searches(&mut self) {
        for id in self.state.route_queue.serve(self.state.steps) {
            if let Some(&slot) = self.slots.get(&id) {
                self.state.journeys[slot as usize].may_replan = true;
                self.send_to_device(slot);
            }
        }
    }
}
