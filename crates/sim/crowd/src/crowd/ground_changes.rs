//! Carries a walking crowd over a change of the ground: obstacles, or an edited city.

use std::sync::Arc;

use flaneur_nav::{Corridor, Navigation, ObstacleChanges, ObstacleId, Relocation, Route, Spot};
use rayon::prelude::*;

use super::Crowd;
use super::survey::Progress;
use crate::journey::{Journey, RouteStatus};
use crate::service::QueueStatus;
use crate::walker::{Flag, Ticket};
use crate::{Goal, Trip, Walker};

/// Those whom a change affects update their steering within this many steps, and not all in one.
const UPDATE_SPREAD: u32 = 4;

#[doc(hidden)]
impl Crowd {
    /// Adds, replaces or removes obstacles. A walker under one is put beside it, and a walker whose
    /// corridor it crosses replans. Returns the walkers who had no ground left and were removed,
    /// and the obstacles that could not be cut out.
    pub fn set_obstacles(&mut self, changes: ObstacleChanges) -> (Vec<Walker>, Vec<ObstacleId>) {
        let change = Arc::make_mut(&mut self.navigation).set_obstacles(changes);
        if change.is_empty() {
            return (Vec::new(), change.left_out().to_vec());
        }
        self.admit();
        self.exits.follow(&self.navigation, &change);
        self.clear_device();

        let (relocation, state) = (Relocation::within(&self.navigation), &mut self.state);
        let relocate = |(place, walker): (usize, &Walker)| {
            let journey = &state.journeys[walker.slot()];
            // The way that a stranded walker waits for may have opened anywhere.
            let is_affected = journey.status == RouteStatus::Unreachable
                || change.affects(walker.spot, &journey.route, &journey.corridor);
            is_affected.then(|| (place, relocated(relocation, walker, journey, true)))
        };
        let walkers = state.walkers.par_iter().enumerate().with_min_len(1024);
        let affected: Vec<_> = walkers.filter_map(relocate).collect();
        let (mut changes, mut displaced) = (Vec::new(), Vec::new());
        for (place, after) in affected {
            let Some((walker, journey)) = after else {
                changes.push((place, None));
                continue;
            };
            state.journeys[walker.slot()] = journey;
            if walker.spot.at == state.walkers[place].spot.at {
                state.walkers[place] = walker;
            } else {
                changes.push((place, Some(walker)));
                displaced.push(walker.id);
            }
        }
        let mut removed =
            if changes.is_empty() { Vec::new() } else { self.replace_walkers(changes) };
        removed.extend(self.spread_out(&displaced));
        (removed, change.left_out().to_vec())
    }

    /// Takes on the doors of a crowd in the same city before an edit.
    pub fn copy_doors(&mut self, old: &Self) {
        let navigation = Arc::clone(&self.navigation);
        let relocation = Relocation::between(&old.navigation, &navigation);
        for door in old.exits.passages.doors() {
            if let Some(spot) = relocation.spot(door.spot) {
                self.add_door(spot, door.kind, door.width);
            }
        }
    }

    /// Whether its exits are the first ones of `old`, so that it can [take over](Self::take_over).
    pub fn can_take_over(&self, old: &Self) -> bool {
        self.exits.is_start_of(&old.exits)
    }

    /// Takes on the walkers of a crowd in the same city before an edit, and the exits that it lacks.
    /// It must have had no walkers of its own. Returns those for whom there is no ground any more.
    pub fn take_over(&mut self, mut old: Self) -> Vec<Walker> {
        old.admit();
        let navigation = Arc::clone(&self.navigation);
        let relocation = Relocation::between(&old.navigation, &navigation);
        let elements = |it: &Navigation| -> Vec<_> {
            it.surface().connectors().iter().map(|connector| connector.element).collect()
        };
        let has_same_connectors = elements(&navigation) == elements(&old.navigation);
        let relocate = |walker: &Walker| {
            let journey = old.state.journeys[walker.slot()].with_goals_relocated(relocation);
            relocated(relocation, walker, &journey, has_same_connectors)
        };
        let all: Vec<_> = old.state.walkers.par_iter().map(relocate).collect();

        let (state, mut removed) = (&mut self.state, Vec::new());
        (state.journeys, state.progress, state.free_slots) =
            (old.state.journeys, old.state.progress, old.state.free_slots);
        (state.added, state.steps, state.parties) =
            (old.state.added, old.state.steps, old.state.parties);
        if has_same_connectors {
            state.services = old.state.services;
        }
        self.slots = old.slots;
        self.exits.extend_from(&old.exits, relocation);
        let mut displaced = Vec::new();
        for (before, after) in old.state.walkers.into_iter().zip(all) {
            let Some((walker, journey)) = after else {
                self.vacate(&before);
                removed.push(before);
                continue;
            };
            self.state.journeys[walker.slot()] = journey;
            let Progress { near, far } = &mut self.state.progress[walker.slot()];
            (near.0, far.0) = (relocation.fixed(near.0), relocation.fixed(far.0));
            displaced
                .extend((walker.spot.at != relocation.fixed(before.spot.at)).then_some(walker.id));
            self.newcomers.push(walker);
        }
        self.admit();
        removed.extend(self.spread_out(&displaced));
        if old.state.passages.log.is_some() {
            self.count_passages();
        }
        removed
    }
}

/// A walker and their journey on the changed ground; `None` if there is no ground near them.
fn relocated(
    relocation: Relocation,
    walker: &Walker,
    journey: &Journey,
    has_same_connectors: bool,
) -> Option<(Walker, Journey)> {
    let spot = relocation.standpoint(walker.spot)?;
    let (mut journey, is_way_intact) = journey.relocated(relocation, spot, walker.passed);
    let is_in_place = spot.at == relocation.fixed(walker.spot.at);
    let steering_timer = walker.steering_timer.min(1 + (walker.id.0 % UPDATE_SPREAD) as u8);
    let mut walker =
        Walker { spot, aim: relocation.fixed(walker.aim), passed: 0, steering_timer, ..*walker };
    if !is_way_intact {
        walker.set(Flag::ReplanRequested, true);
    }
    if !(is_in_place && has_same_connectors) {
        (journey.queue_status, walker.ticket) = (QueueStatus::None, Ticket::NONE);
        walker.height = relocation.surface().height(spot);
    }
    Some((walker, journey))
}

impl Journey {
    /// The journey of someone who now stands at `from`, and whether their corridor is still whole.
    fn relocated(&self, relocation: Relocation, from: Spot, passed: u16) -> (Self, bool) {
        let mut journey = self.clone();
        let route = self.has_route().then(|| relocation.route(&self.route, from)).flatten();
        let corridor =
            route.as_ref().and_then(|it| relocation.corridor(&self.corridor, passed, it));
        let is_intact = corridor.is_some();
        match self.status {
            RouteStatus::Unreachable => journey.rests_until = 0,
            _ if route.is_none() => journey.status = RouteStatus::Outdated,
            _ => {}
        }
        journey.route = route.unwrap_or_else(|| Route::ending_at(from, self.route.temperament()));
        let next = journey.route.next_waypoint().spot;
        journey.corridor = corridor.unwrap_or_else(|| Corridor::ending_at(next));
        (journey, is_intact)
    }

    /// The journey with its goal and stops on another surface. Obstacles need none of this, since
    /// planning refreshes those spots.
    fn with_goals_relocated(&self, relocation: Relocation) -> Self {
        let mut journey = self.clone();
        if let Goal::Spot(goal) = self.goal {
            let (point, level) = relocation.place(goal);
            journey.goal = relocation.spot(goal).map_or(Goal::point(point, level), Goal::Spot);
        }
        journey
            .stops
            .retain_mut(|stop| relocation.spot(stop.spot).map(|it| stop.spot = it).is_some());
        if journey.stops.len() < self.stops.len() {
            journey.status = RouteStatus::Outdated;
        }
        journey
    }
}

#[doc(hidden)]
impl Trip {
    /// The same trip in an edited city; `None` if its start has no ground there.
    pub fn transferred(mut self, old: &Navigation, new: &Navigation) -> Option<Self> {
        let relocation = Relocation::between(old, new);
        self.journey = self.journey.with_goals_relocated(relocation);
        self.relocated(relocation)
    }

    /// The same trip among the obstacles that have come and gone since it was planned; `None` if its
    /// start has no ground.
    pub fn refreshed(self, navigation: &Navigation) -> Option<Self> {
        let is_current = self.revision == navigation.surface().revision();
        if is_current { Some(self) } else { self.relocated(Relocation::within(navigation)) }
    }

    fn relocated(self, relocation: Relocation) -> Option<Self> {
        let from = relocation.spot(self.from)?;
        let (journey, _) = self.journey.relocated(relocation, from, 0);
        Some(Self { from, journey, revision: relocation.surface().revision(), ..self })
    }
}
