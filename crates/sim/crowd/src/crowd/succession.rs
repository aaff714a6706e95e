//! Moves a walking crowd onto changed ground.

use flaneur_nav::{Relocation, Spot};
use rayon::prelude::*;

use super::survey::Progress;
use super::{Arrival, Crowd};
use crate::journey::{Journey, RouteStatus};
use crate::service::QueueStatus;
use crate::walker::Ticket;
use crate::{Goal, Trip, Walker};

/// Everybody has looked at their way again within this many steps, and not all in one.
const LOOKS_SPREAD: u32 = 4;

impl Crowd {
    /// Whether a trip's choice of exits means the same in both.
    pub fn has_exits_of(&self, other: &Self) -> bool {
        self.exits.is_like(&other.exits)
    }

    /// Takes on the walkers of a crowd that has the same exits on other ground. It must have had
    /// none of its own. Those for whom there is no ground any more leave, and are returned.
    pub fn take_over(&mut self, mut old: Self, relocation: &Relocation) -> Vec<Arrival> {
        old.admit();
        let surface = self.navigation.surface();
        let elements = |it: &flaneur_nav::NavConnector| it.element;
        let has_same_services = (surface.connectors().iter().map(elements)).eq(old
            .navigation
            .surface()
            .connectors()
            .iter()
            .map(elements));
        let journeys = &old.state.journeys;
        let moved = |walker: &Walker| {
            let spot = relocation.spot(walker.spot)?;
            let mut journey = journeys[walker.slot()].relocated(relocation, spot, walker.passed);
            let is_in_place = spot.at == relocation.fixed(walker.spot.at);
            let steering_timer = walker.steering_timer.min(1 + (walker.id.0 % LOOKS_SPREAD) as u8);
            let mut walker = Walker {
                spot,
                aim: relocation.fixed(walker.aim),
                passed: 0,
                steering_timer,
                ..*walker
            };
            if !(is_in_place && has_same_services) {
                (journey.queue_status, walker.ticket, walker.height) =
                    (QueueStatus::None, Ticket::NONE, surface.height(spot));
            }
            Some((walker, journey))
        };
        let all: Vec<_> = old.state.walkers.par_iter().map(moved).collect();

        let (state, mut gone) = (&mut self.state, Vec::new());
        (state.journeys, state.progress, state.free_slots) =
            (old.state.journeys, old.state.progress, old.state.free_slots);
        (state.added, state.steps, state.parties) =
            (old.state.added, old.state.steps, old.state.parties);
        if has_same_services {
            state.services = old.state.services;
        }
        for (before, after) in old.state.walkers.into_iter().zip(all) {
            let Some((walker, journey)) = after else {
                state.vacate(before.slot);
                gone.push(Arrival { walker: before, exit: None });
                continue;
            };
            state.journeys[walker.slot()] = journey;
            state.progress[walker.slot()].relocate(relocation);
            self.newcomers.push(walker);
        }
        self.admit();
        gone
    }
}

impl Progress {
    fn relocate(&mut self, relocation: &Relocation) {
        [&mut self.near.0, &mut self.far.0].into_iter().for_each(|at| *at = relocation.fixed(*at));
    }
}

impl Journey {
    /// An end that has no ground any more is where they stand.
    fn relocated(&self, relocation: &Relocation, from: Spot, passed: u16) -> Self {
        let mut journey = self.clone();
        journey.route = relocation.route(&self.route, from).unwrap_or_else(|nowhere| {
            journey.status = RouteStatus::Outdated;
            nowhere
        });
        journey.corridor = relocation.corridor(&self.corridor, passed, &journey.route);
        if let Goal::Spot(end) = &mut journey.goal {
            *end = relocation.spot(*end).unwrap_or(from);
        }
        journey
            .stops
            .retain_mut(|stop| relocation.spot(stop.spot).map(|spot| stop.spot = spot).is_some());
        // The way that they wait for may have opened.
        if journey.status == RouteStatus::Unreachable {
            journey.rests_until = 0;
        }
        journey
    }
}

impl Trip {
    /// The same trip on changed ground; `None` if it has nowhere to start from.
    pub fn relocated(&self, relocation: &Relocation) -> Option<Self> {
        let from = relocation.spot(self.from)?;
        Some(Self { from, journey: self.journey.relocated(relocation, from, 0), ..*self })
    }
}
