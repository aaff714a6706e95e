//! Finds the vehicles that have reserved, or are approaching, the stretch that a driver wants to
//! reserve.

use smallvec::SmallVec;

use super::Traffic;
use super::car_following::MIN_GAP;
use super::zones::CLEAR;
use crate::Kind;
use crate::course::Leg;
use crate::network::{Conflict, Encounter, Track};
use crate::vehicle::{Driver, Leader, Motion, TrackUser};

/// The gap between two vehicles in a standing queue, in metres.
pub(super) const STANDING_GAP: f64 = 2.0;
/// A reservation ends this far before a conflict with a vehicle that stops on another track, in
/// metres.
const CONFLICT_GAP: f64 = 0.3;
/// A leader is followed if it is within this distance beyond the reservation, in metres.
const LEADER_RANGE: f64 = 25.0;
/// A request for space binds a vehicle whose priority is lower by this much, in seconds. Below that,
/// whoever comes first takes the space.
const REQUEST_DELAY: f32 = 6.0;
/// The delay grows by this much for each metre that is requested, so that vehicles pass a long narrow
/// street in groups, in seconds.
const REQUEST_DELAY_PER_METRE: f32 = 0.1;

/// Positions at which the driver would stand in the path of the vehicle in a slot.
#[derive(Clone, Copy)]
pub(super) struct Stretch {
    pub slot: u32,
    pub from: f64,
    pub to: f64,
}

/// An approaching vehicle that has right of way, but no reservation yet.
#[derive(Clone, Copy)]
pub(super) struct Approach {
    /// The position of the conflict.
    pub at: f64,
    /// The time until the vehicle reaches it.
    pub seconds: f32,
    pub speed: f32,
}

/// What a scan has found. Positions are on the odometer of the driver who scans.
pub(super) struct ScanResult {
    /// The farthest position that the driver is certain to reach, once every other vehicle has
    /// driven to the end of its reservation.
    pub free_to: f64,
    /// The slot of the vehicle that sets `free_to`; `None` for an obstacle, or if nothing does.
    pub blocker: Option<u32>,
    /// The position on the blocker's own odometer from which it is no longer in the way.
    pub blocker_clears_at: f64,
    /// The first position blocked by a crossing or oncoming vehicle that will stop there.
    pub obstructed_at: f64,
    /// The vehicles that go first, each with the position from which the driver must take it into
    /// account.
    pub leaders: SmallVec<[(f64, Leader); 8]>,
    /// The stretches that others have yet to reserve, leaving out the vehicles that already follow
    /// this one.
    paths: SmallVec<[Stretch; 8]>,
    /// The vehicles that follow this one, each with the difference between the two odometers.
    followers: SmallVec<[(u32, f64); 16]>,
    /// The stretches in which drivers of a higher priority have asked this one not to stop.
    pub requests: SmallVec<[Stretch; 2]>,
    /// Whether the reservation already ends in such a stretch.
    pub is_in_requested_space: bool,
    /// The seconds until the last vehicle that has reserved across the course has crossed it.
    pub busy_for: f32,
    pub approaching_foes: SmallVec<[Approach; 4]>,
}

impl ScanResult {
    /// Whether the driver, by stopping at `at`, would block a vehicle that does not follow it yet.
    pub fn would_block_at(&self, at: f64) -> bool {
        self.paths.iter().any(|path| (path.from..=path.to).contains(&at))
    }

    /// `free_to`, or an earlier position if the driver would there be in the path of a crossing or
    /// oncoming vehicle that it waits for.
    pub fn free_without_blocking(&self) -> f64 {
        let is_obstructed = self.obstructed_at <= self.free_to + 2.0 * CONFLICT_GAP;
        let blocked = self.paths.iter().filter(|path| {
            is_obstructed && Some(path.slot) == self.blocker && path.to >= self.free_to
        });
        blocked.map(|path| path.from - CONFLICT_GAP).fold(self.free_to, f64::min)
    }

    /// The slots of the vehicles that follow the driver.
    pub fn followers(&self) -> SmallVec<[u32; 16]> {
        self.followers.iter().map(|&(slot, _)| slot).collect()
    }

    fn limit_to(&mut self, at: f64, slot: u32, clears_at: f64) {
        if at < self.free_to {
            (self.free_to, self.blocker, self.blocker_clears_at) = (at, Some(slot), clears_at);
        } else if self.blocker == Some(slot) {
            self.blocker_clears_at = self.blocker_clears_at.max(clears_at);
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
    found: ScanResult,
    /// The vehicles in whose requested space the reservation already ends. Only driving on can
    /// satisfy them.
    obstructed_requesters: SmallVec<[u32; 2]>,
}

impl Traffic {
    /// Scans a driver's course for vehicles and obstacles, from the end of the reservation to the
    /// position `to`.
    pub(super) fn scan(&self, slot: usize, driver: &Driver, to: f64) -> ScanResult {
        let (mut found, front) =
            (self.scan_vehicles(slot, driver, to, false), self.state.motions[slot].front);
        let stop = self.state.obstacles.stopping_position(&self.network, driver, front, to);
        if let Some(stop) = stop.filter(|&stop| stop < found.free_to) {
            (found.free_to, found.blocker) = (stop, None);
        }
        found
    }

    /// The slots of the vehicles for which a vehicle would have had to wait before its position.
    pub(super) fn reserved_conflicts(&mut self, slot: usize, driver: &Driver) -> Vec<usize> {
        let motion = self.state.motions[slot];
        // A scan skips the cell in which the reservation ends, so the reservation is set back by
        // one cell.
        self.state.motions[slot].reserved_to = motion.front - 1.0;
        let found = self.scan(slot, driver, motion.front);
        self.state.motions[slot] = motion;
        let is_passed =
            |&&(applies_from, Leader { slot: other, start, offset, .. }): &&(f64, Leader)| {
                let bound = start.max(self.state.motions[other as usize].front + offset - MIN_GAP);
                applies_from.max(bound) + 1e-3 < motion.front
            };
        found.leaders.iter().filter(is_passed).map(|(_, leader)| leader.slot as usize).collect()
    }

    /// A quicker scan that finds only the vehicles that will stand in the way.
    pub(super) fn scan_for_blockers(&self, slot: usize, driver: &Driver, to: f64) -> ScanResult {
        self.scan_vehicles(slot, driver, to, true)
    }

    #[inline(always)]
    fn scan_vehicles(
        &self,
        slot: usize,
        driver: &Driver,
        to: f64,
        blockers_only: bool,
    ) -> ScanResult {
        let (network, state) = (&*self.network, &self.state);
        let found = ScanResult {
            free_to: f64::MAX,
            blocker: None,
            blocker_clears_at: f64::MIN,
            obstructed_at: f64::MAX,
            leaders: SmallVec::new(),
            paths: SmallVec::new(),
            followers: SmallVec::new(),
            requests: SmallVec::new(),
            is_in_requested_space: false,
            busy_for: 0.0,
            approaching_foes: SmallVec::new(),
        };
        let (from, to) = (state.motions[slot].reserved_to, to + CONFLICT_GAP);
        let mut scan = Scan {
            motions: &state.motions,
            slot: slot as u32,
            from,
            to,
            length: driver.trip.kind.length(),
            found,
            obstructed_requesters: SmallVec::new(),
        };
        let last = to + if blockers_only { STANDING_GAP } else { LEADER_RANGE };
        // Whether a user of a track may stand between two positions on it.
        let is_relevant = |user: &TrackUser, [first, last]: [f64; 2]| {
            let other = &state.motions[user.slot as usize];
            let stands = || {
                (first..=last + f64::from(other.length)).contains(&(other.reserved_to - user.start))
            };
            user.slot != slot as u32 && (!blockers_only || (!other.will_arrive && stands()))
        };
        let legs = driver.course.legs.iter().skip_while(|leg| leg.to + Kind::Tram.length() < from);
        for leg in legs.take_while(|leg| leg.from <= last) {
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
                    .filter(|user| {
                        is_relevant(
                            user,
                            [from - leg.start, leg.to.min(to) + 2.0 * STANDING_GAP - leg.start],
                        )
                    })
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
                let [first, last] = conflict.foe_span.map(f64::from);
                for user in users.iter().filter(|user| is_relevant(user, [first, last + 1.0])) {
                    let other = &network[conflict.track];
                    if other.size_class(user.kind) == conflict.size_class {
                        let span = other
                            .turn()
                            .map(|_| network.swept_length(conflict.track, conflict.size_class));
                        let is_left_early = user.to < user.start + other.length() - 1e-6;
                        let foe =
                            Foe::new(&state.motions[user.slot as usize], user, span, is_left_early);
                        scan.add_foe(leg, cells.clone(), conflict, &foe, [track, other]);
                    }
                }
            }
        }
        scan.found.requests.retain(|it| !scan.obstructed_requesters.contains(&it.slot));
        scan.found.is_in_requested_space = !scan.obstructed_requesters.is_empty();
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
    /// Whether another driver's request for space binds this driver.
    fn outranks(&self, other: &Motion) -> bool {
        let metres = (other.requested_to - other.reserved_to) as f32;
        let delay = REQUEST_DELAY + REQUEST_DELAY_PER_METRE * metres;
        metres > 0.0 && other.priority > self.motions[self.slot as usize].priority + delay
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
        let from = other.reserved_to.max(user.from) + shift;
        let stretch = |end: f64| Stretch {
            slot: user.slot,
            from: from.max(leg.from),
            to: end.min(user.to) + shift + STANDING_GAP + self.length,
        };
        if self.outranks(other) && other.requested_to > user.from {
            let request = stretch(other.requested_to);
            if from > self.from.max(leg.from - CLEAR) || (!has_reserved && leg.from >= self.from) {
                self.found.requests.push(request);
            } else if request.to > self.from {
                self.obstructed_requesters.push(user.slot);
            }
        }
        if !has_reserved || !is_ahead {
            let follows = |it: &(u32, f64)| it.0 == user.slot && (it.1 - shift).abs() < CLEAR;
            if (leg.from.max(from)..=leg.to.min(user.to + shift)).contains(&self.from) {
                self.found.followers.push((user.slot, shift));
            } else if !self.found.followers.iter().any(follows) {
                self.found.paths.push(stretch(f64::MAX));
            }
            return;
        } else if tail > end.min(self.to + LEADER_RANGE) {
            return;
        }
        if !other.will_arrive && other.reserved_to + offset < end {
            let clears_at = end.min(self.to + STANDING_GAP) - offset;
            self.found.limit_to(other.reserved_to + offset - STANDING_GAP, user.slot, clears_at);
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
        [track, foe_track]: [&Track; 2],
    ) {
        /// A slower vehicle is expected to speed up to this, in m/s.
        const MIN_SPEED: f32 = 4.5;
        let Foe { motion: other, user, next, end, clearing_distance } = *foe;
        let has_reserved = other.reserved_to > user.from || other.front >= user.from;
        let (reserved_to, requested_to) =
            (other.reserved_to - user.start, other.requested_to - user.start);
        let speed = other.speed.min(foe_track.bend_speeds[0]).max(MIN_SPEED);
        let seconds_to = |position: f64| (position + user.start - other.front) as f32 / speed;
        let mut is_approaching = foe_track.priority > track.priority
            && !other.is_held_at_signal
            && other.blocked_time < REQUEST_DELAY;
        let is_binding = self.outranks(other);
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
            let is_requested = is_binding && enters <= requested_to;
            if cell < cells.start {
                self.obstructed_requesters.extend(is_requested.then_some(user.slot));
                continue;
            } else if is_requested {
                requested = Some((requested.map_or(at, |it| it.0), at + 1.0));
            }
            if !has_reserved || enters > reserved_to {
                blocking = Some((blocking.map_or(at, |it| it.0), at + 1.0));
                if is_approaching && (is_crossing || track.merges_with(foe_track)) {
                    is_approaching = false;
                    self.found.approaching_foes.push(Approach {
                        at,
                        seconds: seconds_to(enters),
                        speed,
                    });
                }
                continue;
            }
            if !other.will_arrive && reserved_to <= clears {
                self.found.limit_to(at - CONFLICT_GAP, user.slot, user.start + clears);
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
        let stretch = |(from, to)| Stretch { slot: user.slot, from, to };
        self.found.requests.extend(requested.map(stretch));
        self.found.paths.extend(blocking.map(stretch));
    }
}
