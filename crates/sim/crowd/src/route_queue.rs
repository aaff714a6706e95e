//! The queue for route searches that can wait, like Detour's `dtPathQueue`.
//!
//! A walker who meets a jam or makes no progress still has a route, and follows it while it waits.
//! So only a fixed number of these searches are granted in a step, however large the crowd is. A
//! walker whose way is barred, or who has a new goal, does not queue.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::WalkerId;

/// The searches that are granted in one step, or a few more to complete a party.
const BUDGET: usize = 12;
/// Unused budget is saved up to this, so that in a small crowd all who ask at once are served at once.
const MOST_SAVED: usize = 20 * BUDGET;
/// The most requests that wait. More could not be granted within 5 s, and would then be outdated.
const CAPACITY: usize = 50 * BUDGET;
/// Priorities are drawn anew after this many steps, so that nobody is always last. A walker in a jam
/// asks about that often.
const PRIORITY_PERIOD: u64 = 100;

/// A walker's request for a route search. The lowest is granted first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct RouteRequest {
    /// Pseudo-random, so that no part of the town is preferred, and equal within a party.
    priority: u32,
    walker: WalkerId,
    /// The step at which it is dropped.
    expires: u64,
}

impl RouteRequest {
    pub(crate) fn new(walker: WalkerId, party_key: u32, step: u64) -> Self {
        let priority = xxh3_64_with_seed(&party_key.to_le_bytes(), step / PRIORITY_PERIOD) as u32;
        Self { priority, walker, expires: step + (CAPACITY / BUDGET) as u64 }
    }
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct RouteQueue {
    waiting: Vec<RouteRequest>,
    /// The budget that earlier steps have left unused.
    saved: usize,
}

impl RouteQueue {
    pub(crate) fn extend(&mut self, requests: impl IntoIterator<Item = RouteRequest>) {
        self.waiting.extend(requests);
    }

    /// Takes out the walkers who may search in this `step`.
    pub(crate) fn serve(&mut self, step: u64) -> Vec<WalkerId> {
        let (waiting, budget) = (&mut self.waiting, BUDGET + self.saved);
        waiting.retain(|request| step < request.expires);
        waiting.sort();
        waiting.dedup_by_key(|request| request.walker);
        waiting.truncate(CAPACITY);
        let last = waiting.get(budget - 1).map_or(u32::MAX, |request| request.priority);
        let count = waiting.partition_point(|request| request.priority <= last);
        self.saved = budget.saturating_sub(count).min(MOST_SAVED);
        waiting.drain(..count).map(|request| request.walker).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn requests(ids: impl Iterator<Item = u32>) -> Vec<RouteRequest> {
        ids.map(|id| RouteRequest::new(WalkerId(id), id / 5, 0)).collect()
    }

    #[test]
    fn a_burst_is_spread_over_steps_by_whole_parties_and_each_walker_is_served_once() {
        let mut queue = RouteQueue::default();
        queue.extend(requests((0..100).chain(0..100)));
        let steps: Vec<_> = (0..20).map(|step| queue.serve(step)).collect();
        // Twelve searches take in three parties of five.
        assert!(steps.iter().all(|granted| granted.len() <= 15 && granted.len() % 5 == 0));
        let mut served = steps.concat();
        served.sort();
        assert_eq!(served, (0..100).map(WalkerId).collect::<Vec<_>>());
    }

    #[test]
    fn a_burst_after_a_quiet_time_is_served_at_once_up_to_a_limit() {
        let served_at_once = |people| {
            let mut queue = RouteQueue::default();
            (0..1000).for_each(|_| drop(queue.serve(0)));
            queue.extend(requests(0..people));
            queue.serve(0).len()
        };
        assert_eq!(served_at_once(200), 200);
        assert!(served_at_once(5000) < MOST_SAVED + BUDGET + 5);
    }

    #[test]
    fn the_order_of_asking_does_not_matter() {
        let serve = |requests| RouteQueue { waiting: requests, saved: 0 }.serve(0);
        assert_eq!(serve(requests(0..5000)), serve(requests((0..5000).rev())));
    }
}
