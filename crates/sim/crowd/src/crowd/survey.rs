//! Periodic checks on the whole crowd: lack of progress, congestion, and the effect of closures.

use std::collections::BTreeMap;
use std::sync::Arc;

use flaneur_city::CrossingId;
use flaneur_nav::{Bottleneck, Congestion, Fixed, Navigation, Temperament};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Crowd, State};
use crate::journey::{Journey, RouteStatus};
use crate::passages::{PassageId, Passages};
use crate::route_queue::RouteRequest;
use crate::service::QueueStatus;
use crate::walker::Flag;
use crate::{Activity, ExitId, STEP, Walker};

/// A walker is stuck if it moves less than this many metres in [`STUCK_TIME`], and is not waiting.
const STUCK_DISTANCE: f32 = 2.0;
/// The time without progress after which a walker is stuck, in seconds.
const STUCK_TIME: f32 = 150.0;

/// A walker is circling if it keeps walking but stays within this many metres for
/// [`CIRCLING_STEPS`].
const CIRCLING_DISTANCE: f32 = 10.0;
/// The steps after which a walker counts as circling.
const CIRCLING_STEPS: u64 = 250;

/// Two past positions of a walker, each with its step. `near` is renewed once the walker is
/// [`STUCK_DISTANCE`] from it, and `far` once it is [`CIRCLING_DISTANCE`] from it.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Progress {
    pub near: (Fixed, u64),
    pub far: (Fixed, u64),
}

impl Progress {
    pub(super) fn new(at: Fixed, step: u64) -> Self {
        Self { near: (at, step), far: (at, step) }
    }
}

impl Journey {
    /// Adding the golden ratio again and again visits all lanes evenly.
    fn change_lane(&mut self) {
        /// The fractional part of the golden ratio.
        const GOLDEN: f32 = 0.618;
        self.lane = (self.lane + GOLDEN).fract();
    }

    /// Takes the most direct way to the next waypoint. To save a few steps on costly ground, a
    /// corridor can double back more tightly than a walker can turn.
    fn cut_across(&mut self, walker: &mut Walker, navigation: &Navigation) {
        self.route.skip(self.route.waypoints().take(1).filter(|waypoint| waypoint.scenic).count());
        let direct = Temperament::new(0.0, 1.0).with_body_of(self.route.temperament());
        let next = self.route.next_waypoint().spot;
        if let Some(corridor) = navigation.corridor(walker.spot, next, direct) {
            (self.corridor, walker.passed, walker.steering_timer) = (corridor, 0, 0);
        }
    }
}

/// What a walker is held up by.
#[derive(Clone, Copy)]
enum Cause {
    /// The queue at the passage by which the walker will leave.
    Exit(PassageId),
    /// A queue at a bottleneck before that, or else a jam in the open.
    OnTheWay(Option<Bottleneck>),
}

fn cause_of_hold_up(
    navigation: &Navigation,
    passages: &Passages,
    walker: &Walker,
    journey: &Journey,
) -> Cause {
    let (at, destination) = (walker.spot.at, journey.route.destination());
    let bottleneck = navigation.bottleneck(&journey.corridor, walker.passed, at);
    let is_near =
        journey.stops.is_empty() && at.distance(destination.at) < Congestion::LONGEST_QUEUE;
    let is_tighter = |&id: &PassageId| {
        let flow = passages[id].measured_flow();
        bottleneck.is_none_or(|it| flow < Bottleneck::CLEARLY_LESS * it.flow(navigation.surface()))
    };
    let way_out = is_near
        .then(|| passages.way_out(navigation.surface(), (journey.exit, destination), destination))
        .flatten();
    way_out.filter(is_tighter).map_or(Cause::OnTheWay(bottleneck), Cause::Exit)
}

impl Crowd {
    /// Updates each walker's progress. A walker who has made none for a while tries another lane,
    /// and queues for another route.
    pub(super) fn note_progress(&mut self) {
        /// The steps without progress after which a standing walker replans.
        const REPLAN_AFTER_STEPS: u64 = 150;
        /// A walker slower than this is standing, in m/s.
        const STANDING: f32 = 0.05;
        /// A walker faster than this is walking, in m/s.
        const WALKING: f32 = 0.3;
        let (now, state) = (self.state.steps, &mut self.state);
        for walker in &mut state.walkers {
            let (at, speed) = (walker.spot.at, walker.velocity.length());
            let Progress { near, far } = &mut state.progress[walker.slot()];
            let journey = &mut state.journeys[walker.slot()];
            let means_to_wait = walker.is(Flag::Resting) || walker.is(Flag::Waiting);
            if means_to_wait || near.0.distance(at) >= STUCK_DISTANCE {
                *near = (at, now);
            } else if now - near.1 >= REPLAN_AFTER_STEPS && speed < STANDING {
                journey.change_lane();
                walker.steering_timer = 0;
                let request = RouteRequest::new(walker.id, journey.party_key(walker), now);
                state.route_queue.extend([request]);
            }
            if means_to_wait
                || walker.activity == Activity::Wait
                || far.0.distance(at) >= CIRCLING_DISTANCE
            {
                *far = (at, now);
            } else if now - far.1 >= CIRCLING_STEPS
                && speed > WALKING
                && walker.activity != Activity::NearAdjustment
                && journey.has_route()
            {
                *far = (at, now);
                journey.change_lane();
                journey.cut_across(walker, &self.navigation);
            }
        }
    }

    /// The walkers who have moved less than 2 m in 150 s, and are not waiting on purpose.
    pub fn stuck(&self) -> impl Iterator<Item = &Walker> {
        let state = &self.state;
        let since = |walker: &Walker| state.steps - state.progress[walker.slot()].near.1;
        state.walkers.iter().filter(move |walker| since(walker) as f32 * STEP >= STUCK_TIME)
    }

    /// The walkers who wait because no way to their goal is open.
    pub fn stranded(&self) -> impl Iterator<Item = &Walker> {
        let waiting = self.state.walkers.iter().filter(|walker| walker.is(Flag::Waiting));
        waiting
            .filter(|walker| self.state.journeys[walker.slot()].status == RouteStatus::Unreachable)
    }

    /// Counts the congestion for all later route planning, and asks some of the walkers who stand
    /// in it to queue for a new route and exit.
    pub fn update_congestion(&mut self) {
        /// One walker in this many asks at each update. If all did, all would switch at once.
        const TURNS: u32 = 5;
        let (navigation, passages, state) =
            (&self.navigation, &self.exits.passages, &mut self.state);
        let hold_up = |(index, walker): (usize, &Walker)| {
            let is_slow = walker.activity == Activity::Wait && !walker.is(Flag::Resting);
            let journey = is_slow.then(|| &state.journeys[walker.slot()])?;
            let is_queued = matches!(journey.queue_status, QueueStatus::Queued(..));
            (is_queued || !walker.is(Flag::Waiting)).then(|| {
                (index, walker.spot, cause_of_hold_up(navigation, passages, walker, journey))
            })
        };
        let walkers = state.walkers.par_iter().enumerate().with_min_len(4096);
        let mut held_up: Vec<_> = walkers.filter_map(hold_up).collect();
        let mut on_the_way = Vec::new();
        let mut exit_queues = BTreeMap::<_, u32>::new();
        for &(_, spot, cause) in &held_up {
            match cause {
                Cause::Exit(passage) => *exit_queues.entry(passage).or_default() += 1,
                Cause::OnTheWay(bottleneck) => on_the_way.push((spot, bottleneck)),
            }
        }
        let congestion = navigation.count_congestion(on_the_way.into_iter());
        exit_queues.retain(|_, people| *people >= Congestion::SHORTEST_QUEUE);
        held_up.retain(|&(_, spot, cause)| match cause {
            Cause::Exit(passage) => exit_queues.contains_key(&passage),
            Cause::OnTheWay(bottleneck) => congestion.includes(spot, bottleneck),
        });

        state.congestion_updates += 1;
        for (index, ..) in held_up {
            let walker = &mut state.walkers[index];
            let key = state.journeys[walker.slot()].party_key(walker);
            if key % TURNS == state.congestion_updates % TURNS {
                walker.steering_timer = 0;
                state.route_queue.extend([RouteRequest::new(walker.id, key, state.steps)]);
            }
        }
        self.exits.queues = exit_queues;
        Arc::make_mut(&mut self.navigation).set_congestion(congestion);
    }

    /// Turns a crossing's lights red for people, or green.
    pub fn set_red(&mut self, crossing: CrossingId, red: bool) {
        self.state.red[crossing.index()] = red;
    }

    /// Closes or opens ground through `change`, which returns whether it changed anything. Walkers
    /// whose current leg leads over closed ground replan in the next step, and the others when they
    /// get near.
    pub fn change_closures(&mut self, change: impl FnOnce(&mut Navigation) -> bool) {
        self.state.has_new_closures |= change(Arc::make_mut(&mut self.navigation));
    }

    /// Closes or opens an exit. Walkers who are bound for a closed exit choose again.
    pub fn set_exit_closed(&mut self, exit: ExitId, closed: bool) {
        self.exits.set_closed(exit, closed);
        self.state.has_new_closures |= closed;
    }

    /// Makes the walkers replan whom the closures since the last step affect. One pass over the
    /// crowd serves them all.
    pub(super) fn note_closures(&mut self) {
        let (State { walkers, journeys, has_new_closures, .. }, exits) =
            (&mut self.state, &self.exits);
        if !std::mem::take(has_new_closures) {
            return;
        }
        let all = walkers.par_iter_mut().chain(&mut self.newcomers).with_min_len(4096);
        all.for_each(|walker| {
            let Journey { corridor, exit, .. } = &journeys[walker.slot()];
            if exit.is_some_and(|it| exits.is_closed(it))
                || self.navigation.leads_over_closed_ground(corridor, walker.passed)
            {
                walker.request_replan();
            }
        });
    }
}
