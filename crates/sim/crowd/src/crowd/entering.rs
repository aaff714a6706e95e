//! How people join the crowd.

use std::borrow::Cow;

use flaneur_nav::{Fixed, Spot};
use glam::Vec2;

use super::Crowd;
use super::survey::Progress;
use crate::rows::row_of;
use crate::walker::Flag;
use crate::{Trip, Walker, WalkerId, kernel};

impl Crowd {
    /// Makes room for `more` walkers, so that adding them does not copy the crowd again and again.
    pub fn reserve(&mut self, more: usize) {
        self.state.journeys.reserve(more);
        self.state.progress.reserve(more);
        self.newcomers.reserve(more);
        self.slots.reserve(more);
        self.claimed.reserve(more);
    }

    /// Adds a walker, who joins the others with the next [`step`](Self::step) or
    /// [`admit`](Self::admit). See [`has_room`](Self::has_room) first.
    pub fn add(&mut self, trip: Trip) -> Walker {
        let Trip { from, mut journey, radius, .. } = trip;
        self.state.added += 1;
        let slot = self.state.free_slots.pop().unwrap_or(self.state.journeys.len() as u32);
        let mut walker = Walker {
            id: WalkerId(self.state.added),
            slot,
            spot: from,
            aim: from.at,
            height: self.navigation.surface().height(from),
            extra_radius_cm: ((radius - Walker::USUAL_RADIUS) * 100.0).round() as i8,
            ..Walker::default()
        };
        walker.set(Flag::StepFree, journey.route.temperament().step_free);
        if let Some(party) = journey.party {
            walker.set(Flag::InParty, true);
            self.state.parties.join(party, &walker);
        }

        // The walker faces the way that it will go, also while it waits.
        let delay = std::mem::take(&mut journey.rests_until);
        if let Cow::Owned(changed) = journey.update_steering(&mut walker, self.context()).journey {
            journey = changed;
        }
        walker.heading = walker.course().normalize_or(Vec2::X);
        walker.set(Flag::Arrived, false);
        // Staggering the first steering updates keeps the work of later steps even.
        walker.steering_timer = 1 + (walker.id.0 % u32::from(walker.steering_timer.max(1))) as u8;
        if delay > 0 {
            journey.rests_until = journey.rests_until.max(self.state.steps).saturating_add(delay);
            journey.update_steering(&mut walker, self.context());
        }

        let state = &mut self.state;
        let progress = Progress::new(from.at, state.steps);
        if walker.slot() == state.journeys.len() {
            state.journeys.push(journey);
            state.progress.push(progress);
        } else {
            (state.journeys[walker.slot()], state.progress[walker.slot()]) = (journey, progress);
        }
        if let Some(door) = self.exits.passages.door_at(self.navigation.surface(), from) {
            self.pass(door, &walker);
        }
        self.add_newcomer(walker);
        walker
    }

    pub(super) fn add_newcomer(&mut self, walker: Walker) {
        self.claimed
            .entry(square_of(walker.spot.at))
            .or_default()
            .push(self.newcomers.len() as u32);
        self.slots.insert(walker.id, walker.slot);
        self.newcomers.push(walker);
    }

    /// Whether a walker can be added at `spot`: no walker or newcomer is within `distance` metres
    /// (at most 1), no vehicle is on it, and any door there is free.
    pub fn has_room(&self, spot: Spot, distance: f32) -> bool {
        self.is_vacant(spot, distance) && self.is_door_free(spot)
    }

    /// Like [`has_room`](Self::has_room), whether or not a door there is free.
    pub fn is_vacant(&self, spot: Spot, distance: f32) -> bool {
        let height = self.navigation.surface().height(spot);
        let is_clear = |other: &Walker| {
            spot.at.distance(other.spot.at) >= distance
                || (other.height - height).abs() >= kernel::model::STOREY
        };
        let [low, high] = [-distance, distance].map(|reach| spot.at.moved(Vec2::splat(reach)));
        let ([west, south], [east, north]) = (square_of(low), square_of(high));
        let squares = (west..=east).flat_map(|x| (south..=north).map(move |y| [x, y]));
        let mut claims = squares.filter_map(|square| self.claimed.get(&square)).flatten();
        claims.all(|&index| is_clear(&self.newcomers[index as usize]))
            && (row_of(low)..=row_of(high)).all(|row| {
                let row = &self.state.walkers[self.state.rows.span(row..row + 1)];
                let from_west = &row[row.partition_point(|other| other.spot.at.x < low.x)..];
                from_west.iter().take_while(|other| other.spot.at.x <= high.x).all(is_clear)
            })
            && self.is_clear_of_vehicles(spot)
    }

    /// Merges the newcomers into the crowd without taking a step.
    pub fn admit(&mut self) {
        if !self.newcomers.is_empty() {
            self.replace_walkers(Vec::new());
        }
    }
}

fn square_of(at: Fixed) -> [i32; 2] {
    [at.x, at.y].map(|units| units.div_euclid(Fixed::PER_METRE))
}
