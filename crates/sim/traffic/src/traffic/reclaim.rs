//! Revoking claims and making them again.
//!
//! Drivers rely on each other's claims, so a claim cannot simply be shortened. It is revoked
//! together with the claims of all the vehicles that wait for it. The claims are then made again in
//! their old order, each as far as the road now allows.

use std::collections::BTreeSet;

use super::Traffic;
use super::scan::STANDING_GAP;
use super::zones::Zones;
use crate::vehicle::{Driver, Motion};

/// A revoked claim ends this far behind the vehicle's front, in metres. A vehicle that waits exactly
/// at the start of a conflict then has no claim on the conflict.
const EPSILON: f64 = 1e-6;

/// A claim that was revoked.
pub(super) struct Revoked {
    pub slot: usize,
    /// Where it ended.
    limit: f64,
    /// The slots of the vehicles that were to go first.
    leaders: Vec<usize>,
}

impl Traffic {
    /// The given slots, and those of all the vehicles that wait for one of them, directly or not.
    pub(super) fn with_dependants(&self, mut open: Vec<usize>) -> BTreeSet<usize> {
        let (network, state) = (&*self.network, &self.state);
        let mut found: BTreeSet<usize> = open.iter().copied().collect();
        while let Some(slot) = open.pop() {
            let (Some(driver), motion) = (&state.drivers[slot], &state.motions[slot]) else {
                continue;
            };
            let claimed = driver.course.legs.iter().filter(|leg| leg.from <= motion.limit + 1.0);
            let tracks = claimed.flat_map(|leg| {
                let room = network.room(leg.track, network[leg.track].gauge(driver.trip.kind));
                room.conflicts.iter().map(|conflict| conflict.track).chain([leg.track])
            });
            let waits_for_it = |other: &Driver| other.waits.iter().any(|wait| wait.id == motion.id);
            for hold in tracks.flat_map(|track| &state.holds[track.0 as usize]) {
                let other = hold.slot as usize;
                if state.drivers[other].as_ref().is_some_and(waits_for_it) && found.insert(other) {
                    open.push(other);
                }
            }
        }
        found
    }

    /// Reduces claims to the ground that the vehicles stand on. The slots must include their own
    /// dependants. Returns the claims in the order in which they are to be made again.
    pub(super) fn revoke_claims(&mut self, slots: &BTreeSet<usize>) -> Vec<Revoked> {
        let revoke = |&slot: &usize| {
            let (driver, motion) =
                (self.state.drivers[slot].as_mut()?, &mut self.state.motions[slot]);
            let leaders = driver.waits.drain(..).map(|wait| wait.slot as usize).collect();
            let revoked = Revoked { slot, limit: motion.limit, leaders };
            (driver.stall, driver.next_try) = (None, 0);
            let limit = motion.front - EPSILON;
            *motion =
                Motion { limit, sought: driver.booked, urgency: 0.0, leaves: false, ..*motion };
            Some(revoked)
        };
        leaders_first(slots.iter().filter_map(revoke).collect())
    }

    /// Makes revoked claims again, up to their old ends. Signals and right of way are not consulted,
    /// since the drivers have had their permission already.
    pub(super) fn restore_claims(&mut self, revoked: &[Revoked]) {
        /// A second round serves the vehicles that have a new leader, which came later in the first.
        const ROUNDS: usize = 2;
        for &Revoked { slot, limit, .. } in (0..ROUNDS).flat_map(|_| revoked) {
            self.with_driver(slot, |traffic, driver| traffic.restore_claim(slot, driver, limit));
        }
    }

    /// Lets restored claims grow by the usual rules, leaders first, so that no follower has to brake.
    pub(super) fn extend_claims(&mut self, revoked: &[Revoked]) {
        for &Revoked { slot, .. } in revoked {
            self.with_driver(slot, |traffic, driver| {
                if super::claim::is_short(&traffic.state.motions[slot], driver) {
                    traffic.advance_claim(slot, driver);
                }
                traffic.update_obstacle_stop(slot, driver);
            });
        }
    }

    /// Claims up to the last place of rest before `old_limit` that is free. A vehicle that is inside
    /// a zone claims to the end of the zone, even if that lies beyond `old_limit`.
    fn restore_claim(&mut self, slot: usize, driver: &mut Driver, old_limit: f64) {
        /// Zones are read this far beyond the claim, so that the end of the last is known, in metres.
        const MARGIN: f64 = 100.0;
        let from = self.state.motions[slot].limit;
        let end = old_limit.max(from) + MARGIN;
        self.lay_course(slot, driver, end + MARGIN);
        let finish = driver.finish.unwrap_or(f64::MAX);
        let zones = Zones::of(&self.network, driver, from, end + MARGIN);
        let stop = driver.call.map_or(f64::MAX, |call| call.at);
        let wanted = old_limit.min(stop).max(zones.first_rest(from)).min(finish);
        if wanted <= from || wanted > end {
            return;
        }
        let mut found = self.scan(slot, driver, wanted);
        // A driver normally waits at the old end of the claim for a vehicle that merges ahead. Here that
        // is under its own front, so it may drive on until the other vehicle matters.
        for (applies_from, wait) in &mut found.waits {
            wait.start = wait.start.max(*applies_from - STANDING_GAP);
        }
        let reach = wanted.min(found.block);
        let limit = if reach >= finish { Some(finish) } else { zones.last_rest(from, reach) };
        if let Some(limit) = limit {
            self.grant(slot, driver, limit, &found);
        }
    }
}

/// Sorts claims so that each comes after those that it waited for. Two vehicles can each wait for
/// the other at a different conflict; the lowest slot that is left then goes first.
fn leaders_first(mut pending: Vec<Revoked>) -> Vec<Revoked> {
    let mut unsorted: BTreeSet<usize> = pending.iter().map(|it| it.slot).collect();
    let mut sorted = Vec::with_capacity(pending.len());
    while !pending.is_empty() {
        let count = sorted.len();
        sorted.extend(pending.extract_if(.., |it| {
            it.leaders.iter().all(|slot| !unsorted.contains(slot)) && unsorted.remove(&it.slot)
        }));
        if sorted.len() == count {
            unsorted.remove(&pending[0].slot);
            sorted.push(pending.remove(0));
        }
    }
    sorted
}
