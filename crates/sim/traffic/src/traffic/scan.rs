//! Finds the vehicles that have reserved, or are approaching, the stretch that a driver wants to
//! reserve.

use smallvec::SmallVec;

use super::Traffic;
use super::zones::CLEAR;
use crate::Kind;
use crate::course::Leg;
use crate::network::{Conflict, Encounter};
use crate::vehicle::{Driver, Leader, Motion, TrackUser};

/// The gap between two vehicles in a standing queue, in metres.
pub(super) const STANDING_GAP: f64 = 2.0;
/// A reservation ends this far before a conflict with a vehicle that stops on another track, in
/// metres.
const CONFLICT_GAP: f64 = 0.3;
/// A leader is followed if it is within this distance beyond the reservation, in metres.
const LEADER_RANGE: f64 = 25.0;
/// A driver looks this far beyond a stopping position for a vehicle that it would deadlock with, in
/// metres.
const DEADLOCK_RANGE: f64 = 14.0;
/// The same distance for a bus or a truck, which must look through the next junction, in metres.
const LONG_DEADLOCK_RANGE: f64 = 60.0;

/// What a scan has found. Positions are on the odometer of the driver who scans.
pub(super) struct ScanResult {
    /// The farthest position that the driver is certain to reach, once every other vehicle has
    /// driven to the end of its reservation.
    pub free_to: f64,
    /// The slot of the vehicle that sets `free_to`; `None` for an obstacle, or if nothing does.
    pub blocker: Option<u32>,
    /// The first position blocked by an obstacle, or by a crossing or oncoming vehicle that will
    /// stop there.
    pub obstructed_at: f64,
    /// The vehicles that go first, each with the position from which the driver must take it into
    /// account.
    pub leaders: SmallVec<[(f64, Leader); 8]>,
    /// The stretches in which other drivers have asked this one not to stop, each with the asker's
    /// slot.
    pub space_requests: SmallVec<[(u32, f64, f64); 2]>,
    /// Whether the reservation already ends in such a stretch.
    pub is_in_requested_space: bool,
    /// The seconds until the last vehicle that has reserved across the course has crossed it.
    pub busy_for: f32,
    /// The approaching vehicles that have right of way but no reservation yet: the position of each
    /// conflict, and the seconds until the vehicle reaches it.
    pub approaching_foes: SmallVec<[(f64, f32); 4]>,
}

impl ScanResult {
    fn limit_to(&mut self, at: f64, slot: u32) {
        if at < self.free_to {
            (self.free_to, self.blocker) = (at, Some(slot));
        }
    }
}

/// The working state of one scan.
struct Scan<'a> {
    motions: &'a [Motion],
    slot: u32,
    from: f64,
    to: f64,
    length: f64,
    /// The seconds for which this driver has been blocked.
    request_priority: f32,
    found: ScanResult,
    /// The vehicles in whose requested space the reservation already ends. Only driving on can
    /// satisfy them.
    obstructed_requesters: SmallVec<[u32; 2]>,
    /// The vehicles that will stop in this driver's path.
    blockers: SmallVec<[u32; 4]>,
    /// For each vehicle with a conflict ahead, the stretch in which this driver would block it.
    blocking_stretches: SmallVec<[(u32, f64, f64); 8]>,
}

impl Traffic {
    /// Scans a driver's course from the end of the reservation to the position `to`.
    pub(super) fn scan(&self, slot: usize, driver: &Driver, to: f64) -> ScanResult {
        let (network, state) = (&*self.network, &self.state);
        let found = ScanResult {
            free_to: f64::MAX,
            blocker: None,
            obstructed_at: f64::MAX,
            leaders: SmallVec::new(),
            space_requests: SmallVec::new(),
            is_in_requested_space: false,
            busy_for: 0.0,
            approaching_foes: SmallVec::new(),
        };
        let from = state.motions[slot].reserved_to;
        let to = to
            + if matches!(driver.trip.kind, Kind::Bus | Kind::Truck) {
                LONG_DEADLOCK_RANGE
            } else {
                DEADLOCK_RANGE
            };
        let mut scan = Scan {
            motions: &state.motions,
            slot: slot as u32,
            from,
            to,
            length: driver.trip.kind.length(),
            request_priority: driver.blocked_time,
            found,
            obstructed_requesters: SmallVec::new(),
            blockers: SmallVec::new(),
            blocking_stretches: SmallVec::new(),
        };
        for leg in driver.course.legs.iter().take_while(|leg| leg.from <= to + LEADER_RANGE) {
            let track = &network[leg.track];
            let size_class = track.size_class(driver.trip.kind);
            let end = if track.turn().is_some() {
                leg.start + network.swept_length(leg.track, size_class)
            } else {
                leg.to
            };
            if leg.to + STANDING_GAP >= from {
                state.users[leg.track.0 as usize]
                    .iter()
                    .for_each(|user| scan.add_same_track(leg, user));
            }
            if end < from || leg.from > to {
                continue;
            }
            // The cell in which the reservation ends is reserved already.
            let first = match from > leg.from {
                true => (from - leg.start) as u32 + 1,
                false => (leg.from - leg.start) as u32,
            };
            let cells = first..(to.min(end) - leg.start) as u32 + 1;
            for conflict in &network.conflicts_on(leg.track, size_class).conflicts {
                if conflict.cell >= cells.end
                    || conflict.cell + (conflict.foe_cells.len() as u32) < cells.start
                {
                    continue;
                }
                let users = &state.users[conflict.track.0 as usize];
                let is_relevant = |user: &&TrackUser| {
                    user.slot != slot as u32
                        && driver
                            .ignored_foe
                            .is_none_or(|id| id != state.motions[user.slot as usize].id)
                };
                for user in users.iter().filter(is_relevant) {
                    let other = &network[conflict.track];
                    if other.size_class(user.kind) == conflict.size_class {
                        let span = other
                            .turn()
                            .map(|_| network.swept_length(conflict.track, conflict.size_class));
                        let is_left_early = user.to < user.start + other.length() - 1e-6;
                        let foe =
                            Foe::new(&state.motions[user.slot as usize], user, span, is_left_early);
                        scan.add_foe(
                            leg,
                            cells.clone(),
                            conflict,
                            &foe,
                            other.priority > track.priority,
                        );
                    }
                }
            }
        }
        let front = state.motions[slot].front;
        if let Some(stop) = state.obstacles.stopping_position(network, driver, front, to) {
            scan.found.obstructed_at = scan.found.obstructed_at.min(stop);
            if stop < scan.found.free_to {
                (scan.found.free_to, scan.found.blocker) = (stop, None);
            }
        }
        // Stopping in the path of a vehicle that blocks one's own path would deadlock both.
        let deadlocking =
            scan.blocking_stretches.iter().filter(|(other, ..)| scan.blockers.contains(other));
        scan.found.space_requests.retain(|it| !scan.obstructed_requesters.contains(&it.0));
        scan.found.is_in_requested_space = !scan.obstructed_requesters.is_empty();
        scan.found.space_requests.extend(deadlocking.copied());
        scan.found
    }
}

/// A vehicle on a conflicting track. Positions are in metres from that track's start.
struct Foe<'a> {
    motion: &'a Motion,
    user: &'a TrackUser,
    /// The first position that its front has still to pass.
    next: f64,
    /// The last position that its front will pass.
    end: f64,
    /// How far beyond `end` its front must be before its body has left the track. That is its
    /// length if it changes lanes. Otherwise it is zero, since the next track's cells take over.
    clearing_distance: f64,
}

impl<'a> Foe<'a> {
    fn new(
        motion: &'a Motion,
        user: &'a TrackUser,
        span: Option<f64>,
        is_left_early: bool,
    ) -> Self {
        Self {
            motion,
            user,
            next: motion.front.max(user.from) - user.start,
            end: span.unwrap_or(user.to - user.start),
            clearing_distance: if is_left_early { motion.length.into() } else { 0.0 },
        }
    }
}

impl Scan<'_> {
    /// Whether another driver's space request has priority over this driver's.
    fn outranks(&self, other: &Motion) -> bool {
        other.request_priority > self.request_priority
    }

    /// Takes a vehicle on the same track into account.
    fn add_same_track(&mut self, leg: &Leg, user: &TrackUser) {
        let other = &self.motions[user.slot as usize];
        let shift = leg.start - user.start;
        let (offset, end) =
            (shift - f64::from(other.length), leg.to.min(user.to + shift) + STANDING_GAP);
        let is_ahead =
            other.reserved_to.min(user.to + STANDING_GAP) + shift >= self.from.max(leg.from);
        let has_reserved = other.reserved_to > user.from || other.front >= user.from;
        let tail = other.front.max(user.from) + offset;
        if user.slot != self.slot && self.outranks(other) && other.requested_to > user.from {
            let from = other.reserved_to.max(user.from) + shift;
            let to = (other.requested_to + STANDING_GAP).min(user.to) + shift + self.length;
            if from > self.from.max(leg.from - CLEAR) || (!has_reserved && leg.from >= self.from) {
                self.found.space_requests.push((user.slot, from.max(leg.from), to));
            } else if to > self.from {
                self.obstructed_requesters.push(user.slot);
            }
        }
        if user.slot == self.slot
            || !has_reserved
            || !is_ahead
            || tail > end.min(self.to + LEADER_RANGE)
        {
            return;
        }
        if !other.will_arrive && other.reserved_to + offset < end {
            self.found.limit_to(other.reserved_to + offset - STANDING_GAP, user.slot);
        }
        let until =
            (end - offset).min(if other.will_arrive { f64::MAX } else { other.reserved_to });
        let leader = Leader { slot: user.slot, id: other.id, start: self.from, offset, until };
        let applies_from = if other.front + offset > self.from {
            tail - LEADER_RANGE
        } else {
            tail.min(leg.from.max(self.from))
        };
        self.found.leaders.push((applies_from, leader));
    }

    /// Takes a vehicle into account whose track conflicts with some of `cells`.
    fn add_foe(
        &mut self,
        leg: &Leg,
        cells: std::ops::Range<u32>,
        conflict: &Conflict,
        foe: &Foe,
        has_priority: bool,
    ) {
        /// A vehicle slower than this is not approaching, in m/s.
        const MOVING_SPEED: f32 = 0.5;
        let Foe { motion: other, user, next, end, clearing_distance } = *foe;
        let has_reserved = other.reserved_to > user.from || other.front >= user.from;
        let (reserved_to, requested_to) =
            (other.reserved_to - user.start, other.requested_to - user.start);
        let seconds_to =
            |position: f64| (position + user.start - other.front) as f32 / other.speed.max(3.0);
        let mut is_approaching =
            has_priority && !other.is_held_at_signal && other.speed > MOVING_SPEED;
        let mut leader: Option<Leader> = None;
        let [mut requested, mut blocking]: [Option<(f64, f64)>; 2] = [None; 2];
        let foe_cells = (conflict.cell..).zip(&conflict.foe_cells);
        let owned = u32::from(self.from > leg.from);
        for (cell, foe_range) in
            foe_cells.skip(cells.start.saturating_sub(conflict.cell + owned) as usize)
        {
            let at = (leg.start + f64::from(cell)).max(self.from);
            let (enters, clears) = (f64::from(foe_range.first), f64::from(foe_range.last + 1));
            let clears = if clears > end { end + clearing_distance } else { clears };
            if cell >= cells.end {
                break;
            } else if enters > end || clears < next {
                continue;
            }
            let is_crossing = foe_range.encounter != Encounter::SameDirection;
            let is_binding = self.outranks(other) || (is_crossing && other.request_priority == 0.0);
            let is_requested = is_binding && requested_to > reserved_to && enters <= requested_to;
            if cell < cells.start {
                self.obstructed_requesters.extend(is_requested.then_some(user.slot));
                continue;
            } else if is_requested {
                requested = Some((requested.map_or(at, |it| it.0), at + 1.0));
            }
            if !has_reserved || enters > reserved_to {
                blocking = Some((blocking.map_or(at, |it| it.0), at + 1.0));
                if is_crossing && std::mem::take(&mut is_approaching) {
                    self.found.approaching_foes.push((at, seconds_to(enters)));
                }
                continue;
            }
            if !other.will_arrive && reserved_to <= clears {
                self.found.limit_to(at - CONFLICT_GAP, user.slot);
                if !self.blockers.contains(&user.slot) {
                    self.blockers.push(user.slot);
                }
                if is_crossing {
                    self.found.obstructed_at = self.found.obstructed_at.min(at);
                }
            }
            if is_crossing {
                self.found.busy_for = self.found.busy_for.max(seconds_to(clears));
            }
            let until =
                user.start + if other.will_arrive { clears } else { clears.min(reserved_to) };
            let offset = at - (user.start + clears);
            let first = Leader { slot: user.slot, id: other.id, start: at, offset, until };
            let leader = leader.get_or_insert(first);
            (leader.offset, leader.until) = (leader.offset.min(offset), leader.until.max(until));
        }
        self.found.leaders.extend(leader.map(|leader| (leader.start, leader)));
        self.found.space_requests.extend(requested.map(|(from, to)| (user.slot, from, to)));
        self.blocking_stretches.extend(blocking.map(|(from, to)| (user.slot, from, to)));
    }
}
