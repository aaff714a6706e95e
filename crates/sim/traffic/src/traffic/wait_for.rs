//! The wait-for graph: each vehicle whose reservation cannot grow names what it waits for.
//!
//! A vehicle has at most one edge, so the graph consists of chains that end at a vehicle that can
//! move, at a signal, at an obstacle, or in a cycle. Three facts are read from it:
//!
//! - **Priority.** A vehicle's priority is the longest that it, or any vehicle that waits for it,
//!   has waited (priority inheritance). A vehicle gives space only to a higher priority, so never to
//!   one that waits for it, and the vehicle that has waited longest is certain to get its turn.
//! - **Whether a signal holds a queue,** however long the queue is.
//! - **Gridlock:** whether a chain ends in a cycle. Its vehicles then look for a
//!   [move that resolves it](super::admission).

use serde::{Deserialize, Serialize};

use crate::vehicle::Motion;

/// What keeps a reservation from growing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) enum Wait {
    /// Nothing that lasts: at most a gap in the traffic, or the end of a dwell at a stop.
    #[default]
    Nothing,
    /// A signal or a stop sign.
    Signal,
    Obstacle,
    /// The vehicle in a slot.
    Vehicle(u32),
}

/// Sets each vehicle's `priority`, `is_held_at_signal`, `is_gridlocked` and `is_in_cycle` from the
/// graph's edges.
pub(super) fn propagate(motions: &mut [Motion]) {
    let awaited = |motion: &Motion| match motion.waits_for {
        Wait::Vehicle(slot) => Some(slot as usize),
        _ => None,
    };
    let mut waiters = vec![0_u32; motions.len()];
    for motion in motions.iter_mut() {
        motion.priority = motion.blocked_time;
        awaited(motion).into_iter().for_each(|slot| waiters[slot] += 1);
    }

    // A topological sort, from the tails of the queues to their heads. It leaves out the cycles.
    let mut order: Vec<usize> = (0..motions.len()).filter(|&slot| waiters[slot] == 0).collect();
    let mut sorted = 0;
    while let Some(&slot) = order.get(sorted) {
        if let Some(next) = awaited(&motions[slot]) {
            motions[next].priority = motions[next].priority.max(motions[slot].priority);
            waiters[next] -= 1;
            order.extend((waiters[next] == 0).then_some(next));
        }
        sorted += 1;
    }

    for first in 0..motions.len() {
        let unvisited = |slot: usize| (std::mem::take(&mut waiters[slot]) > 0).then_some(slot);
        let cycle = std::iter::successors(Some(first), |&slot| awaited(&motions[slot]));
        let cycle: Vec<usize> = cycle.map_while(unvisited).collect();
        let priority = cycle.iter().map(|&slot| motions[slot].priority).fold(0.0, f32::max);
        let stands = cycle.iter().all(|&slot| motions[slot].blocked_time > 0.0);
        for slot in cycle {
            motions[slot] = Motion {
                priority,
                is_gridlocked: stands,
                is_in_cycle: stands,
                is_held_at_signal: false,
                ..motions[slot]
            };
        }
    }

    // By slot, what the head of the vehicle's chain waits for.
    let mut causes = vec![Wait::Nothing; motions.len()];
    for &slot in order.iter().rev() {
        let is_gridlocked = awaited(&motions[slot]).is_some_and(|next| motions[next].is_gridlocked);
        let motion = &mut motions[slot];
        motion.is_in_cycle = false;
        causes[slot] = awaited(motion).map_or(motion.waits_for, |next| causes[next]);
        (motion.is_held_at_signal, motion.is_gridlocked) =
            (causes[slot] == Wait::Signal, is_gridlocked);
        // No vehicle can help those that an obstacle holds up.
        if causes[slot] == Wait::Obstacle {
            motion.priority = 0.0;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Wait::{Nothing, Signal, Vehicle};
    use super::*;

    fn propagated(vehicles: &[(Wait, f32)]) -> Vec<Motion> {
        let motion = |&(waits_for, blocked_time): &(Wait, f32)| Motion {
            waits_for,
            blocked_time,
            ..Motion::default()
        };
        let mut motions: Vec<Motion> = vehicles.iter().map(motion).collect();
        propagate(&mut motions);
        motions
    }

    #[test]
    fn the_head_of_a_queue_inherits_the_longest_wait_behind_it() {
        let motions =
            propagated(&[(Vehicle(1), 9.0), (Signal, 1.0), (Vehicle(0), 4.0), (Nothing, 2.0)]);
        let facts: Vec<_> = motions.iter().map(|it| (it.priority, it.is_held_at_signal)).collect();
        assert_eq!(facts, [(9.0, true), (9.0, true), (4.0, true), (2.0, false)]);
    }

    #[test]
    fn a_cycle_shares_one_priority_and_gridlocks_its_queue() {
        let motions =
            propagated(&[(Vehicle(2), 2.0), (Vehicle(2), 1.0), (Vehicle(1), 7.0), (Signal, 3.0)]);
        let facts: Vec<_> = motions.iter().map(|it| (it.priority, it.is_gridlocked)).collect();
        assert_eq!(facts, [(2.0, true), (7.0, true), (7.0, true), (3.0, false)]);
    }
}
