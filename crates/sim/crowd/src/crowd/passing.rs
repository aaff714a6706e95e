//! The phase of a step in which walkers take turns at doors, exits, openings and stairs.

use std::collections::BTreeMap;

use flaneur_nav::Spot;
use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::{Arrival, Crowd};
use crate::passages::{FlowLimiter, PassageId, PassageLog};
use crate::rows::{Moves, row_of};
use crate::walker::Flag;
use crate::{Capacity, ExitId, Passage, PassageKind, STEP, Walker};

/// The state of the passages that changes during a run.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct PassageState {
    /// The limiters of the passages that were used recently.
    pub limiters: BTreeMap<PassageId, FlowLimiter>,
    /// `None` unless the passages are counted.
    pub log: Option<BTreeMap<PassageId, PassageLog>>,
}

/// A walker's step through a passage, which is taken back if the passage is not free.
#[derive(Clone, Copy)]
pub(super) struct Request {
    pub passage: PassageId,
    /// The walker's index in the sorted crowd.
    pub index: usize,
}

impl Crowd {
    /// Sets what limits the flow through doors, exits and stairs.
    pub fn with_capacity(mut self, capacity: Capacity) -> Self {
        self.capacity = capacity;
        if capacity == Capacity::Design {
            self.exits.passages.find_openings(self.navigation.surface());
        }
        self
    }

    /// Adds a door `width` metres wide at a spot, unless there is one already. Walkers who start or
    /// end a trip at exactly that spot take turns.
    pub fn add_door(&mut self, spot: Spot, kind: PassageKind, width: f32) {
        self.exits.passages.add_door(self.navigation.surface(), spot, kind, width);
    }

    /// Starts to record when people go through each passage. It does not change their behaviour.
    pub fn count_passages(&mut self) {
        self.exits.passages.find_openings(self.navigation.surface());
        self.state.passages.log.get_or_insert_default();
    }

    /// The passages that were used since [`count_passages`](Self::count_passages), each with the
    /// seconds at which people went through.
    pub fn used_passages(&self) -> impl Iterator<Item = (&Passage, &[f32])> {
        let log = self.state.passages.log.iter().flatten();
        let used = log.filter(|(_, log)| !log.times().is_empty());
        used.map(|(&id, log)| (&self.exits.passages[id], log.times()))
    }

    fn time(&self) -> f64 {
        self.state.steps as f64 * f64::from(STEP)
    }

    /// Whether the door at a spot, if there is one, lets a walker out now.
    pub(super) fn is_door_free(&self, spot: Spot) -> bool {
        let door = self.exits.passages.door_at(self.navigation.surface(), spot);
        let limiter = door.and_then(|id| self.state.passages.limiters.get(&id));
        limiter.is_none_or(|it| it.is_free(self.time()))
    }

    /// Lets a walker through a passage, which must be free.
    pub(super) fn pass(&mut self, id: PassageId, walker: &Walker) {
        let (time, speed) = (self.time(), self.state.journeys[walker.slot()].speed);
        let headway = self.exits.passages[id].headway(self.capacity, walker, speed);
        self.limiter(id).pass(walker.id, time, headway);
        self.count(id, walker);
    }

    fn count(&mut self, id: PassageId, walker: &Walker) {
        let (time, Passage { kind, is_counted, .. }) =
            (self.time() as f32, self.exits.passages[id]);
        if is_counted && let Some(log) = &mut self.state.passages.log {
            log.entry(id).or_default().note(kind, walker.id, time);
        }
    }

    /// The requests of the walkers who have stepped into an opening, or onto or off stairs. The
    /// first of the `moved` walkers has index `first` in the sorted crowd.
    pub(super) fn passages_entered(&self, first: usize, moved: &[Walker]) -> Vec<Request> {
        let (passages, surface) = (&self.exits.passages, self.navigation.surface());
        if !passages.has_any_on_the_way() {
            return Vec::new();
        }
        let mut requests = Vec::new();
        for (index, (old, new)) in (first..).zip(self.state.walkers[first..].iter().zip(moved)) {
            if let Some(passage) = passages.entered(surface, old, new) {
                requests.push(Request { passage, index });
            }
        }
        requests
    }

    /// Whether a walker who has reached the `destination` of its route can leave without taking a
    /// turn. If not, `requests` holds a request of the walker afterwards.
    pub(super) fn leaves_at_once(
        &self,
        index: usize,
        walker: &mut Walker,
        (exit, destination): (Option<ExitId>, Spot),
        requests: &mut Vec<Request>,
    ) -> bool {
        let (passages, at) = (&self.exits.passages, walker.spot.at);
        if let Some(place) = requests.iter().position(|it| it.index == index) {
            // A walker has one request in a step. A request that only counts the walker must not
            // delay it.
            if passages[requests[place].passage].is_limited(self.capacity) {
                walker.set(Flag::Arrived, false);
                return false;
            }
            requests.swap_remove(place);
        }
        let has_started_inside = exit.is_some_and(|exit| {
            self.exits.offset_to_area(exit, at) == Some(Vec2::ZERO)
                && passages.is_far_from_mouths(exit, at)
        });
        let way_out = passages.way_out(self.navigation.surface(), (exit, destination), walker.spot);
        let way_out = way_out.filter(|_| !has_started_inside);
        requests.extend(way_out.map(|passage| Request { passage, index }));
        way_out.is_none()
    }

    /// Grants or refuses the requests of a step, and notes where their walkers end up.
    pub(super) fn take_turns(
        &mut self,
        mut requests: Vec<Request>,
        moves: &mut Moves,
        arrivals: &mut Vec<Arrival>,
    ) {
        let time = self.time();
        requests.sort_unstable_by_key(|it| (it.passage, it.index));
        for requests in requests.chunk_by_mut(|a, b| a.passage == b.passage) {
            let passage = requests[0].passage;
            let waiting = std::mem::take(&mut self.limiter(passage).waiting);
            requests.sort_by_cached_key(|it| {
                let id = self.moved[it.index].id;
                waiting.iter().position(|&other| other == id).unwrap_or(usize::MAX)
            });
            for &mut Request { index, .. } in requests {
                let walker = self.moved[index];
                let (is_leaving, limiter) = (walker.is(Flag::Arrived), self.limiter(passage));
                if !is_leaving && limiter.has_just_passed(walker.id, time) {
                    self.count(passage, &walker);
                } else if limiter.is_free(time) {
                    self.pass(passage, &walker);
                    let exit = self.state.journeys[walker.slot()].exit;
                    arrivals.extend(is_leaving.then_some(Arrival { walker, exit }));
                } else {
                    limiter.waiting.push(walker.id);
                    self.hold_back(index);
                }
                let row = row_of(self.state.walkers[index].spot.at);
                moves.note(Some(row), &self.moved[index], index);
            }
        }
    }

    fn limiter(&mut self, id: PassageId) -> &mut FlowLimiter {
        self.state.passages.limiters.entry(id).or_default()
    }

    /// Holds back a refused walker: it stands at the exit that it has reached, or else its step is
    /// undone.
    fn hold_back(&mut self, index: usize) {
        let (old, walker) = (&self.state.walkers[index], &mut self.moved[index]);
        if walker.is(Flag::Arrived) {
            walker.set(Flag::Arrived, false);
            (walker.free_speed, walker.steering_timer) = (0.0, 1);
        } else {
            walker.step_back_to(old);
        }
    }

    pub(super) fn drop_idle_limiters(&mut self) {
        let time = self.time();
        self.state.passages.limiters.retain(|_, limiter| !limiter.is_idle(time));
    }
}
