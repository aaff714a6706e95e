//! Revoking reservations and making them again.
//!
//! Drivers rely on each other's reservations, so a reservation cannot simply be shortened. It is
//! revoked together with the reservations of all the vehicles that wait for it. The reservations
//! are then made again in their old order, each as far as the road now allows.

use std::collections::BTreeSet;

use super::Traffic;
use super::scan::STANDING_GAP;
use super::zones::Zones;
use crate::vehicle::Driver;

/// A revoked reservation ends this far behind the vehicle's front, in metres. A vehicle that waits
/// exactly at the start of a conflict then has no reservation on the conflict.
const EPSILON: f64 = 1e-6;

/// A reservation that was revoked.
pub(super) struct Revoked {
    pub slot: usize,
    /// Where it ended.
    reserved_to: f64,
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
            let reserved =
                driver.course.legs.iter().filter(|leg| leg.from <= motion.reserved_to + 1.0);
            let tracks = reserved.flat_map(|leg| {
                let on_track = network
                    .conflicts_on(leg.track, network[leg.track].size_class(driver.trip.kind));
                on_track.conflicts.iter().map(|conflict| conflict.track).chain([leg.track])
            });
            let waits_for_it =
                |other: &Driver| other.leaders.iter().any(|leader| leader.id == motion.id);
            for user in tracks.flat_map(|track| &state.users[track.0 as usize]) {
                let other = user.slot as usize;
                if state.drivers[other].as_deref().is_some_and(waits_for_it) && found.insert(other)
                {
                    open.push(other);
                }
            }
        }
        found
    }

    /// Reduces reservations to the ground that the vehicles stand on. The slots must include their
    /// own dependants. Returns the reservations in the order in which they are to be made again.
    pub(super) fn revoke_reservations(&mut self, slots: &BTreeSet<usize>) -> Vec<Revoked> {
        let revoke = |&slot: &usize| {
            let (driver, motion) =
                (self.state.drivers[slot].as_deref_mut()?, &mut self.state.motions[slot]);
            let leaders = driver.leaders.drain(..).map(|leader| leader.slot as usize).collect();
            let revoked = Revoked { slot, reserved_to: motion.reserved_to, leaders };
            (driver.next_full_try, driver.next_try) = (0, 0);
            (motion.reserved_to, motion.requested_to) = (motion.front - EPSILON, f64::MIN);
            motion.will_arrive = false;
            Some(revoked)
        };
        leaders_first(slots.iter().filter_map(revoke).collect())
    }

    /// Makes revoked reservations again, up to their old ends. Signals and right of way are not
    /// consulted, since the drivers have had their permission already.
    pub(super) fn restore_reservations(&mut self, revoked: &[Revoked]) {
        /// A second round serves the vehicles that have a new leader, which came later in the
        /// first.
        const ROUNDS: usize = 2;
        for &Revoked { slot, reserved_to, .. } in (0..ROUNDS).flat_map(|_| revoked) {
            self.with_driver(slot, |traffic, driver| {
                traffic.restore_reservation(slot, driver, reserved_to);
            });
        }
    }

    /// Lets restored reservations grow by the usual rules, leaders first, so that no follower has
    /// to brake.
    pub(super) fn extend_reservations(&mut self, revoked: &[Revoked]) {
        for &Revoked { slot, .. } in revoked {
            self.with_driver(slot, |traffic, driver| {
                if super::reservation::needs_reservation(&traffic.state.motions[slot], driver) {
                    traffic.extend_reservation(slot, driver);
                }
                traffic.update_obstacle_stop(slot, driver);
            });
        }
    }

    /// Reserves up to the last stopping position before `old_end` that is free. A vehicle that is
    /// inside a zone reserves to the end of the zone, even if that lies beyond `old_end`.
    fn restore_reservation(&mut self, slot: usize, driver: &mut Driver, old_end: f64) {
        /// Zones are read this far beyond the reservation, so that the end of the last is known, in
        /// metres.
        const MARGIN: f64 = 100.0;
        let from = self.state.motions[slot].reserved_to;
        let end = old_end.max(from) + MARGIN;
        self.extend_course(slot, driver, end + MARGIN);
        let finish = driver.finish.unwrap_or(f64::MAX);
        let zones = Zones::of(&self.network, driver, from, end + MARGIN);
        let stop = driver.visit.map_or(f64::MAX, |visit| visit.at);
        let wanted = old_end.min(stop).max(zones.first_stoppable(from)).min(finish);
        if wanted <= from || wanted > end {
            return;
        }
        let mut found = self.scan(slot, driver, wanted);
        // A driver normally waits at the old end of the reservation for a vehicle that merges
        // ahead. Here that is under its own front, so it may drive on until the other vehicle
        // matters.
        for (applies_from, leader) in &mut found.leaders {
            leader.start = leader.start.max(*applies_from - STANDING_GAP);
        }
        let reach = wanted.min(found.free_to);
        let reserved_to =
            if reach >= finish { Some(finish) } else { zones.last_stoppable(from, reach) };
        if let Some(reserved_to) = reserved_to {
            self.grant(slot, driver, reserved_to, &found);
        }
    }
}

/// Sorts reservations so that each comes after those that it waited for. Two vehicles can each wait
/// for the other at a different conflict; the lowest slot that is left then goes first.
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
