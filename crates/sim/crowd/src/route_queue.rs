//! The queue for route searches that can wait, like Detour's `dtPathQueue`.
//!
//! A walker who meets a jam or makes no progress still has a route, and follows it while it waits.
//! So only a fixed number of these searches are granted in a step, however large the crowd is. A
//! walker whose way is barred, or who has a new goal, does not queue.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::WalkerId;

/// The searches that are granted in one step.
const BUDGET: usize = 12;
/// The most requests that wait. More could not be granted within 5 s, and would then be outdated.
const CAPACITY: usize = 50 * BUDGET;
/// Priorities are drawn anew after this many steps, so that nobody is always last.
const PRIORITY_PERIOD: u64 = 600;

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

/// The requests that wait, in order.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct RouteQueue(Vec<RouteRequest>);

impl RouteQueue {
    /// Adds some requests, and returns the walkers who may search in this `step`.
    pub(crate) fn serve(&mut self, step: u64, mut new: Vec<RouteRequest>) -> Vec<WalkerId> {
        self.0.retain(|request| step < request.expires);
        self.0.append(&mut new);
        self.0.sort();
        self.0.dedup_by_key(|request| request.walker);
        self.0.truncate(CAPACITY);
        self.0.drain(..BUDGET.min(self.0.len())).map(|request| request.walker).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn requests(ids: impl Iterator<Item = u32>) -> Vec<RouteRequest> {
        ids.map(|id| RouteRequest::new(WalkerId(id), id / 2, 0)).collect()
    }

    #[test]
    fn a_burst_is_spread_over_steps_and_each_walker_is_served_once() {
        let mut queue = RouteQueue::default();
        let mut steps = vec![queue.serve(0, requests((0..100).chain(0..100)))];
        steps.extend((1..20).map(|step| queue.serve(step, Vec::new())));
        assert!(steps.iter().all(|granted| granted.len() <= BUDGET));
        let mut served = steps.concat();
        assert!(served.chunks(2).all(|pair| pair[0].0 / 2 == pair[1].0 / 2), "a party was parted");
        served.sort();
        assert_eq!(served, (0..100).map(WalkerId).collect::<Vec<_>>());
    }

    #[test]
    fn the_order_of_asking_does_not_matter() {
        let serve = |requests| RouteQueue::default().serve(0, requests);
        assert_eq!(serve(requests(0..5000)), serve(requests((0..5000).rev())));
    }
}
