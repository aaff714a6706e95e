//! Who else has claimed, or is coming to, the stretch that a driver wants.

use smallvec::SmallVec;

use super::Traffic;
use super::zones::CLEAR;
use crate::Kind;
use crate::course::Leg;
use crate::network::{Conflict, Meeting};
use crate::vehicle::{Driver, Hold, Motion, Wait};

/// The metres between two vehicles that stand one behind the other.
pub(super) const STANDING_GAP: f64 = 2.0;
/// A claim ends this many metres before a body on another track.
const ASIDE_GAP: f64 = 0.3;
/// Someone ahead is followed from this many metres beyond one's claim.
const NOTICE: f64 = 25.0;
/// A driver looks this many metres beyond a place of rest for someone whom it would lock with. A long
/// vehicle looks through the next junction, by the second number.
const ABREAST: f64 = 14.0;
const THROUGH_JUNCTION: f64 = 60.0;

/// What a stretch holds. Places are by the odometer of the driver who looks.
pub(super) struct Findings {
    /// The farthest that they are sure to get once everyone there has gone as far as they have claimed.
    pub block: f64,
    /// The slot of the one who will rest there; `None` for an obstacle.
    pub blocker: Option<u32>,
    /// The first place at which someone will rest across their way or facing them.
    pub obstructed: f64,
    /// Those to let go first, each after the place from which that matters.
    pub waits: SmallVec<[(f64, Wait); 8]>,
    /// Where others, given by their slots, have asked them not to come to rest.
    pub sought: SmallVec<[(u32, f64, f64); 2]>,
    /// Whether their claim ends at such a place already.
    pub hinders: bool,
    /// The seconds until the last who has claimed their way has crossed it.
    pub busy_for: f32,
    /// Those with right of way and no claim yet: where they cross, and in how many seconds.
    pub comers: SmallVec<[(f64, f32); 4]>,
}

impl Findings {
    fn block_at(&mut self, at: f64, slot: u32) {
        if at < self.block {
            (self.block, self.blocker) = (at, Some(slot));
        }
    }
}

/// One look along a stretch.
struct Scan<'a> {
    motions: &'a [Motion],
    slot: u32,
    from: f64,
    to: f64,
    length: f64,
    /// The seconds that this driver has stood for want of room.
    urgency: f32,
    found: Findings,
    /// Those in whose way the claim ends already. Moving on is the only way to oblige them.
    hindered: SmallVec<[u32; 2]>,
    /// Those who will rest in the way, and for anyone, the places that are in their own way on.
    blockers: SmallVec<[u32; 4]>,
    in_way_of: SmallVec<[(u32, f64, f64); 8]>,
}

impl Traffic {
    /// Looks along a driver's course from the end of their claim to `to`.
    pub(super) fn scan(&self, slot: usize, driver: &Driver, to: f64) -> Findings {
        let (network, state) = (&*self.network, &self.state);
        let found = Findings {
            block: f64::MAX,
            blocker: None,
            obstructed: f64::MAX,
            waits: SmallVec::new(),
            sought: SmallVec::new(),
            hinders: false,
            busy_for: 0.0,
            comers: SmallVec::new(),
        };
        let from = state.motions[slot].limit;
        let to = to
            + if matches!(driver.trip.kind, Kind::Bus | Kind::Truck) {
                THROUGH_JUNCTION
            } else {
                ABREAST
            };
        let mut scan = Scan {
            motions: &state.motions,
            slot: slot as u32,
            from,
            to,
            length: driver.trip.kind.length(),
            urgency: driver.blocked,
            found,
            hindered: SmallVec::new(),
            blockers: SmallVec::new(),
            in_way_of: SmallVec::new(),
        };
        for leg in driver.course.legs.iter().take_while(|leg| leg.from <= to + NOTICE) {
            let track = &network[leg.track];
            let gauge = track.gauge(driver.trip.kind);
            let end = if track.turn().is_some() {
                leg.start + network.span(leg.track, gauge)
            } else {
                leg.to
            };
            if leg.to + STANDING_GAP >= from {
                state.holds[leg.track.0 as usize].iter().for_each(|hold| scan.along(leg, hold));
            }
            if end < from || leg.from > to {
                continue;
            }
            // The cell that their claim ends in is theirs already.
            let first = match from > leg.from {
                true => (from - leg.start) as u32 + 1,
                false => (leg.from - leg.start) as u32,
            };
            let cells = first..(to.min(end) - leg.start) as u32 + 1;
            for conflict in &network.room(leg.track, gauge).conflicts {
                if conflict.cell >= cells.end
                    || conflict.cell + (conflict.rows.len() as u32) < cells.start
                {
                    continue;
                }
                let holds = &state.holds[conflict.track.0 as usize];
                let matters = |hold: &&Hold| {
                    hold.slot != slot as u32
                        && driver
                            .edges_past
                            .is_none_or(|id| id != state.motions[hold.slot as usize].id)
                };
                for hold in holds.iter().filter(matters) {
                    let other = &network[conflict.track];
                    if other.gauge(hold.kind) == conflict.gauge {
                        let span =
                            other.turn().map(|_| network.span(conflict.track, conflict.gauge));
                        let is_left_early = hold.to < hold.start + other.length() - 1e-6;
                        let theirs = Theirs::new(
                            &state.motions[hold.slot as usize],
                            hold,
                            span,
                            is_left_early,
                        );
                        scan.across(
                            leg,
                            cells.clone(),
                            conflict,
                            &theirs,
                            other.priority > track.priority,
                        );
                    }
                }
            }
        }
        let front = state.motions[slot].front;
        if let Some(stop) = state.obstacles.stopping_position(network, driver, front, to) {
            scan.found.obstructed = scan.found.obstructed.min(stop);
            if stop < scan.found.block {
                (scan.found.block, scan.found.blocker) = (stop, None);
            }
        }
        // Resting in the way of someone who is in one's own would lock both.
        let locking = scan.in_way_of.iter().filter(|(other, ..)| scan.blockers.contains(other));
        scan.found.sought.retain(|it| !scan.hindered.contains(&it.0));
        scan.found.hinders = !scan.hindered.is_empty();
        scan.found.sought.extend(locking.copied());
        scan.found
    }
}

/// Another's part of a track, in metres from that track's start.
struct Theirs<'a> {
    motion: &'a Motion,
    hold: &'a Hold,
    /// The places that its front has still to pass.
    next: f64,
    end: f64,
    /// How far past the end its front must be before its body is gone from there. That is its length
    /// where it changes lanes; elsewhere the cells of the next track take over.
    lingers: f64,
}

impl<'a> Theirs<'a> {
    fn new(motion: &'a Motion, hold: &'a Hold, span: Option<f64>, is_left_early: bool) -> Self {
        Self {
            motion,
            hold,
            next: motion.front.max(hold.from) - hold.start,
            end: span.unwrap_or(hold.to - hold.start),
            lingers: if is_left_early { motion.length.into() } else { 0.0 },
        }
    }
}

impl Scan<'_> {
    /// Whether another's wish for room counts for more than this driver's own.
    fn outranks(&self, other: &Motion) -> bool {
        other.urgency > self.urgency
    }

    /// Minds someone on the same track.
    fn along(&mut self, leg: &Leg, hold: &Hold) {
        let other = &self.motions[hold.slot as usize];
        let shift = leg.start - hold.start;
        let (offset, end) =
            (shift - f64::from(other.length), leg.to.min(hold.to + shift) + STANDING_GAP);
        let is_ahead = other.limit.min(hold.to + STANDING_GAP) + shift >= self.from.max(leg.from);
        let has_claimed = other.limit > hold.from || other.front >= hold.from;
        let tail = other.front.max(hold.from) + offset;
        if hold.slot != self.slot && self.outranks(other) && other.sought > hold.from {
            let from = other.limit.max(hold.from) + shift;
            let to = (other.sought + STANDING_GAP).min(hold.to) + shift + self.length;
            if from > self.from.max(leg.from - CLEAR) || (!has_claimed && leg.from >= self.from) {
                self.found.sought.push((hold.slot, from.max(leg.from), to));
            } else if to > self.from {
                self.hindered.push(hold.slot);
            }
        }
        if hold.slot == self.slot || !has_claimed || !is_ahead || tail > end.min(self.to + NOTICE) {
            return;
        }
        if !other.leaves && other.limit + offset < end {
            self.found.block_at(other.limit + offset - STANDING_GAP, hold.slot);
        }
        let until = (end - offset).min(if other.leaves { f64::MAX } else { other.limit });
        let wait = Wait { slot: hold.slot, id: other.id, start: self.from, offset, until };
        let matters = if other.front + offset > self.from {
            tail - NOTICE
        } else {
            tail.min(leg.from.max(self.from))
        };
        self.found.waits.push((matters, wait));
    }

    /// Minds someone on a track that conflicts with some of `cells`.
    fn across(
        &mut self,
        leg: &Leg,
        cells: std::ops::Range<u32>,
        conflict: &Conflict,
        theirs: &Theirs,
        has_priority: bool,
    ) {
        /// Someone slower than this, in metres a second, is not coming.
        const ROLLING: f32 = 0.5;
        let Theirs { motion: other, hold, next, end, lingers } = *theirs;
        let has_claimed = other.limit > hold.from || other.front >= hold.from;
        let (limit, sought) = (other.limit - hold.start, other.sought - hold.start);
        let seconds_to =
            |place: f64| (place + hold.start - other.front) as f32 / other.speed.max(3.0);
        let mut is_coming = has_priority && !other.is_held && other.speed > ROLLING;
        let mut wait: Option<Wait> = None;
        let [mut asked, mut in_way]: [Option<(f64, f64)>; 2] = [None; 2];
        let rows = (conflict.cell..).zip(&conflict.rows);
        let owned = u32::from(self.from > leg.from);
        for (cell, row) in rows.skip(cells.start.saturating_sub(conflict.cell + owned) as usize) {
            let at = (leg.start + f64::from(cell)).max(self.from);
            let (enters, leaves) = (f64::from(row.first), f64::from(row.last + 1));
            let leaves = if leaves > end { end + lingers } else { leaves };
            if cell >= cells.end {
                break;
            } else if enters > end || leaves < next {
                continue;
            }
            let is_crossing = row.meeting != Meeting::InFile;
            let is_heard = self.outranks(other) || (is_crossing && other.urgency == 0.0);
            let is_asked = is_heard && sought > limit && enters <= sought;
            if cell < cells.start {
                self.hindered.extend(is_asked.then_some(hold.slot));
                continue;
            } else if is_asked {
                asked = Some((asked.map_or(at, |it| it.0), at + 1.0));
            }
            if !has_claimed || enters > limit {
                in_way = Some((in_way.map_or(at, |it| it.0), at + 1.0));
                if is_crossing && std::mem::take(&mut is_coming) {
                    self.found.comers.push((at, seconds_to(enters)));
                }
                continue;
            }
            if !other.leaves && limit <= leaves {
                self.found.block_at(at - ASIDE_GAP, hold.slot);
                if !self.blockers.contains(&hold.slot) {
                    self.blockers.push(hold.slot);
                }
                if is_crossing {
                    self.found.obstructed = self.found.obstructed.min(at);
                }
            }
            if is_crossing {
                self.found.busy_for = self.found.busy_for.max(seconds_to(leaves));
            }
            let until = hold.start + if other.leaves { leaves } else { leaves.min(limit) };
            let offset = at - (hold.start + leaves);
            let first = Wait { slot: hold.slot, id: other.id, start: at, offset, until };
            let wait = wait.get_or_insert(first);
            (wait.offset, wait.until) = (wait.offset.min(offset), wait.until.max(until));
        }
        self.found.waits.extend(wait.map(|wait| (wait.start, wait)));
        self.found.sought.extend(asked.map(|(from, to)| (hold.slot, from, to)));
        self.in_way_of.extend(in_way.map(|(from, to)| (hold.slot, from, to)));
    }
}
