//! Finds, steers, redirects and removes single walkers by their ids.

use glam::Vec2;

use super::Crowd;
use crate::journey::{Journey, RouteStatus};
use crate::rows::{Moves, row_of};
use crate::walker::Flag;
use crate::{Goal, STEP, Trip, Walker, WalkerId};

impl Crowd {
    /// The walker with an id, who may be a newcomer; `None` if they are not here.
    pub fn walker(&self, id: WalkerId) -> Option<&Walker> {
        let place = self.place_of(id)?;
        self.state
            .walkers
            .get(place)
            .or_else(|| self.newcomers.get(place - self.state.walkers.len()))
    }

    /// Whether the walker with an id is here.
    pub fn contains(&self, id: WalkerId) -> bool {
        self.slots.contains_key(&id)
    }

    /// A walker's place among the sorted walkers, followed by the newcomers. The first call after a
    /// step indexes the crowd, and the others take constant time.
    pub(super) fn place_of(&self, id: WalkerId) -> Option<usize> {
        let (slot, walkers) = (*self.slots.get(&id)?, &self.state.walkers);
        if let Ok(place) = self.newcomers.binary_search_by_key(&id, |it| it.id) {
            return Some(walkers.len() + place);
        }
        let places = self.places.get_or_init(|| {
            let mut places = vec![0; self.state.journeys.len()];
            (0..).zip(walkers).for_each(|(place, walker)| places[walker.slot()] = place);
            places
        });
        Some(places[slot as usize] as usize)
    }

    /// The goal of the walker with an id; `None` if they are not here.
    pub fn goal_of(&self, id: WalkerId) -> Option<Goal> {
        Some(self.state.journeys[*self.slots.get(&id)? as usize].goal)
    }

    /// The journey of a walker, who will update their steering in the next step.
    fn journey_to_steer(&mut self, id: WalkerId) -> Option<&mut Journey> {
        let (place, sorted) = (self.place_of(id)?, self.state.walkers.len());
        let walker = match place.checked_sub(sorted) {
            Some(newcomer) => &mut self.newcomers[newcomer],
            None => &mut self.state.walkers[place],
        };
        walker.steering_timer = 0;
        Some(&mut self.state.journeys[walker.slot()])
    }

    /// The journey of a walker, who will also plan anew in the next step.
    fn journey_to_change(&mut self, id: WalkerId) -> Option<&mut Journey> {
        let journey = self.journey_to_steer(id)?;
        (journey.status, journey.rests_until) = (RouteStatus::Outdated, 0);
        Some(journey)
    }

    /// Sets a walker's free speed in m/s, which must be above 0 and at most [`Trip::MAX_SPEED`]. It
    /// does nothing if they are not here.
    pub fn set_speed(&mut self, id: WalkerId, speed: f32) {
        if let Some(journey) = self.journey_to_steer(id) {
            journey.speed = speed;
        }
    }

    /// Has a walker try for a velocity in m/s or, with `None`, make for their goal again. It does
    /// nothing if they are not here.
    pub fn steer(&mut self, id: WalkerId, velocity: Option<Vec2>) {
        let limited = |it: Vec2| {
            if it.is_finite() { it.clamp_length_max(Trip::MAX_SPEED) } else { Vec2::ZERO }
        };
        if let Some(journey) = self.journey_to_change(id) {
            journey.steered = velocity.map(limited);
        }
    }

    /// Gives a walker a new goal, for which they set out after standing for `delay` seconds. Their
    /// stops are dropped. It does nothing if they are not here.
    pub fn set_goal(&mut self, id: WalkerId, goal: Goal, delay: f32) {
        let start = self.state.steps.saturating_add((delay / STEP) as u64);
        if let Some(journey) = self.journey_to_change(id) {
            (journey.goal, journey.exit, journey.rests_until) = (goal, None, start);
            journey.stops.clear();
        }
    }

    /// Takes walkers out of the crowd, and returns those who were in it. This copies the crowd once,
    /// so remove many in one call.
    pub fn remove(&mut self, ids: impl IntoIterator<Item = WalkerId>) -> Vec<Walker> {
        self.admit();
        let mut places: Vec<usize> = ids.into_iter().filter_map(|id| self.place_of(id)).collect();
        places.sort_unstable();
        places.dedup();
        if places.is_empty() {
            return Vec::new();
        }
        self.replace_walkers(places.into_iter().map(|place| (place, None)).collect())
    }

    /// Replaces the walkers at some places of the sorted crowd, or with `None` removes them. Then it
    /// sorts the crowd again, with the newcomers. Returns those who were removed.
    pub(super) fn replace_walkers(&mut self, changes: Vec<(usize, Option<Walker>)>) -> Vec<Walker> {
        self.moved.clone_from(&self.state.walkers);
        let (mut moves, mut removed) = (Moves::default(), Vec::new());
        for (place, new) in changes {
            let old = self.moved[place];
            match new {
                Some(walker) => self.moved[place] = walker,
                None => {
                    self.moved[place].set(Flag::Arrived, true);
                    self.vacate(&old);
                    removed.push(old);
                }
            }
            moves.note(Some(row_of(old.spot.at)), &self.moved[place], place);
        }
        self.sort(moves);
        removed
    }
}
