//! The scope of a dry run: the traffic that may come to wait for a vehicle.
//!
//! A wait is passed on only by a queue, to the lanes behind it and across it. So the scope is found
//! by a search against the direction of travel, which ends where the lanes on the way have
//! [`OPEN_ROAD_ROOM`] between them. It follows every turn, whatever the routes are, every planned
//! lane change, and every conflict at which a vehicle stands or may come to stand. Traffic outside
//! the scope is assumed to drive on regardless of the vehicle, however long its own queue is.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Traffic;
use super::scan::STANDING_GAP;
use crate::Network;
use crate::kind::SizeClass;
use crate::network::{EdgeId, TrackId};
use crate::vehicle::{Driver, TrackUser};

/// Road with this much room to spare does not pass a wait on, in metres.
const OPEN_ROAD_ROOM: f64 = 40.0;

/// The head of a queue is rounded up to a multiple of this, so that fewer are followed, in metres.
const HEAD_SPACING: u32 = 8;
/// The position of a queue's head that is at the end of its edge, or in the junction beyond.
const END: u32 = u32::MAX;

/// The head of a queue: an edge, and the position on its lanes at which they are blocked.
type QueueHead = (EdgeId, u32);

#[derive(Default)]
pub(super) struct Scope {
    /// The length of the queue that must leave a narrow stretch ahead of the vehicle, in metres. It
    /// takes room from the oncoming traffic that waits meanwhile.
    queue_ahead: f64,
    /// Whether any vehicle in the scope is held up before a narrow stretch.
    has_oncoming: bool,
    /// For each edge, the farthest position at which its traffic may be held up.
    edges: FxHashMap<EdgeId, u32>,
    /// The least room that must fill before each queue forms, in metres.
    room_before: FxHashMap<QueueHead, u32>,
    /// The queues that are still to be followed upstream, the one with the least room first.
    frontier: BinaryHeap<Reverse<(u32, QueueHead)>>,
}

impl Scope {
    /// Whether a vehicle at a position may be held up, on the leg of its front or on a turn that its
    /// tail is still in.
    pub fn contains(&self, network: &Network, driver: &Driver, at: f64) -> bool {
        let legs = driver.course.legs.range(..=driver.course.index_at(at)).rev();
        let mut covered = legs.take_while(|leg| {
            leg.to + network[leg.track].size_class(driver.trip.kind).length() >= at
        });
        covered.any(|leg| {
            let last = self.edges.get(&network[leg.track].edge);
            last.is_some_and(|&last| at - leg.start <= f64::from(last))
                && (at <= leg.to || network[leg.track].turn().is_some())
        })
    }

    /// The room that counts as open road, in metres.
    pub fn open_road_room(&self) -> f64 {
        OPEN_ROAD_ROOM + self.queue_ahead
    }

    fn add(&mut self, head: QueueHead, room: f64) {
        if room < self.open_road_room()
            && self.room_before.get(&head).is_none_or(|&it| (room as u32) < it)
        {
            self.room_before.insert(head, room as u32);
            self.frontier.push(Reverse((room as u32, head)));
        }
    }
}

impl Traffic {
    /// Adds to a scope the traffic that a vehicle may hold up while its front is on a stretch of its
    /// course.
    pub(super) fn extend_scope(&self, scope: &mut Scope, driver: &Driver, stretch: Range<f64>) {
        let network = &*self.network;
        let tail = stretch.start - driver.trip.kind.length() - STANDING_GAP;
        let legs = driver.course.legs.iter().filter(|it| it.to >= tail && it.from <= stretch.end);
        let is_first = scope.edges.is_empty();
        let mut queues = 0.0_f64;
        for leg in legs {
            let [start, end] = [stretch.start, stretch.end].map(|at| at - leg.start);
            let queue = self.queue_on(leg.track);
            let behind = queue + stretch.start - tail;
            self.add_queues(scope, leg.track, start - behind..end, Some(start..end), 0.0);
            queues += queue;
        }
        if is_first && scope.has_oncoming {
            scope.queue_ahead = queues.min(stretch.end - stretch.start);
        }
        while let Some(Reverse((room, head @ (edge, position)))) = scope.frontier.pop() {
            let last = scope.edges.entry(edge).or_default();
            *last = position.max(*last);
            let is_current = scope.room_before[&head] == room;
            for &lane in network[edge].lanes.iter().filter(|_| is_current) {
                let turns = match position {
                    0 => &network[lane].previous[..],
                    END => &network[lane].next,
                    _ => &[],
                };
                for &turn in turns.iter().filter(|&&it| position == 0 || self.is_stood_on(it)) {
                    self.add_queues(scope, turn, 0.0..f64::MAX, None, room.into());
                }
                if position > 0 {
                    let head = network[lane].length().min(position.into());
                    let queue = head - self.queue_on(lane)..head;
                    self.add_queues(scope, lane, queue, None, room.into());
                }
            }
        }
    }

    /// Whether a reservation ends with some of the vehicle's body on a track.
    fn is_stood_on(&self, track: TrackId) -> bool {
        self.state.users[track.0 as usize].iter().any(|user| {
            let other = &self.state.motions[user.slot as usize];
            let covering = user.from..=user.to + f64::from(other.length);
            !other.will_arrive && covering.contains(&other.reserved_to)
        })
    }

    /// Adds the queues that form behind and across a queue on a track. That one covers a stretch of
    /// the track once `room` has filled, and grows backwards from there. It leaves the zones free,
    /// except where a vehicle stands already, or will do so within `occupied`.
    fn add_queues(
        &self,
        scope: &mut Scope,
        id: TrackId,
        queue: Range<f64>,
        occupied: Option<Range<f64>>,
        room: f64,
    ) {
        let (network, track) = (&*self.network, &self.network[id]);
        let room_to = |position: f64| room + (queue.start - position).max(0.0);
        scope.add((track.edge, if track.turn().is_some() { END } else { 0 }), room_to(0.0));

        let mut size_classes = SmallVec::<[_; SizeClass::COUNT]>::new();
        let mut occupied: SmallVec<[_; 16]> = occupied.into_iter().collect();
        for user in &self.state.users[id.0 as usize] {
            let (size_class, other) =
                (track.size_class(user.kind), &self.state.motions[user.slot as usize]);
            if !size_classes.contains(&size_class) {
                size_classes.push(size_class);
            }
            let at = other.reserved_to - user.start;
            occupied.extend((at >= 0.0 && !other.will_arrive).then_some(at..at));
            // A vehicle that has yet to change into this lane waits in the lane beside it.
            let joins_at = user.from - user.start;
            if joins_at > 0.0 && at <= joins_at && joins_at <= queue.end + STANDING_GAP {
                let head = (joins_at as u32 + 1).next_multiple_of(HEAD_SPACING);
                let needed = user.kind.lane_change_length() + user.kind.length();
                scope.add((track.edge, head), room_to(joins_at + needed));
            }
        }
        let conflicts = size_classes.iter().flat_map(|&it| &network.conflicts_on(id, it).conflicts);
        for conflict in conflicts {
            let Range { start, end } = conflict.positions();
            let is_occupied = || occupied.iter().any(|it| it.start <= end && it.end >= start);
            let room = room_to(end);
            if start > queue.end
                || room >= scope.open_road_room()
                || (conflict.is_within_zones && !is_occupied())
            {
                continue;
            }
            let [first, last] = conflict.foe_span;
            let last = (last + 1).next_multiple_of(HEAD_SPACING);
            scope.add((conflict.edge, if conflict.reaches_end { END } else { last }), room);
            // Oncoming traffic waits before a narrow stretch, which therefore offers it no room.
            let is_foe = |user: &TrackUser| {
                network[conflict.track].size_class(user.kind) == conflict.size_class
            };
            if conflict.is_head_on && self.state.users[conflict.track.0 as usize].iter().any(is_foe)
            {
                scope.has_oncoming = true;
                scope.add((conflict.edge, first - first % HEAD_SPACING), room);
            }
        }
    }

    /// The length of the queue that is formed on a lane by the vehicles whose reservations end there,
    /// and by the longest that is bound for it, in metres.
    pub(super) fn queue_on(&self, lane: TrackId) -> f64 {
        let (mut queue, mut longest_to_come) = (0.0, 0.0_f64);
        for user in &self.state.users[lane.0 as usize] {
            let other = &self.state.motions[user.slot as usize];
            let length = f64::from(other.length);
            if other.will_arrive || other.reserved_to - length > user.to {
                continue;
            } else if other.reserved_to > user.from {
                queue += length + STANDING_GAP;
            } else {
                longest_to_come = longest_to_come.max(length + STANDING_GAP);
            }
        }
        queue + longest_to_come
    }
}
