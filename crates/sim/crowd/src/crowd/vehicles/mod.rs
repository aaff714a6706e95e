//! Walkers among vehicles. Their reactions keep them out of a vehicle's path, and a final check on
//! each step keeps them out of its body.

mod judgement;
mod making_way;

use std::ops::Range;

use flaneur_city::Footprint;
use flaneur_geom::{Bounds, Rectangle};
use flaneur_nav::{Fixed, GroundType, Spot};
use glam::Vec2;
use rayon::prelude::*;

use super::Crowd;
use crate::rows::row_of;
use crate::walker::Flag;
use crate::{STEP, Walker};
use judgement::{Encounter, NearbyVehicles, Response};

/// The least gap between a walker and a vehicle, in metres.
const UNTOUCHED: f64 = 0.02;
/// A walker this many metres above or below a vehicle is on another level.
const STOREY: f64 = 2.5;
/// A body's radius and a step are together less than this, in metres.
const STEP_AWAY: f64 = 1.0;

impl Crowd {
    /// The number of steps for which the effect of [`react_to_vehicles`](Self::react_to_vehicles)
    /// lasts.
    pub const VEHICLE_REACTION_STEPS: u64 = 3;

    /// Sets the current positions of the vehicles. No walker steps into one, or is given room
    /// inside one.
    #[doc(hidden)]
    pub fn set_vehicles(&mut self, vehicles: Vec<Footprint>) {
        self.vehicles = vehicles;
    }

    /// The walkers within `bounds`, newcomers included.
    pub fn walkers_in(&self, bounds: Bounds) -> impl Iterator<Item = &Walker> {
        let corners @ [low, high] = self.corners(bounds);
        let is_inside = move |it: &&Walker| {
            (low.x..=high.x).contains(&it.spot.at.x) && (low.y..=high.y).contains(&it.spot.at.y)
        };
        let sorted = self.indices(corners, 0..usize::MAX).map(|index| &self.state.walkers[index]);
        sorted.chain(&self.newcomers).filter(is_inside)
    }

    fn corners(&self, bounds: Bounds) -> [Fixed; 2] {
        [bounds.min, bounds.max].map(|corner| self.navigation.surface().fixed(corner))
    }

    /// The indices in the sorted crowd of the walkers in `rows` that are roughly within a box.
    fn indices(&self, [low, high]: [Fixed; 2], rows: Range<usize>) -> impl Iterator<Item = usize> {
        (row_of(low).max(rows.start)..(row_of(high) + 1).min(rows.end)).flat_map(move |row| {
            let span = self.state.rows.span(row..row + 1);
            let walkers = &self.state.walkers[span.clone()];
            let first = walkers.partition_point(|it| it.spot.at.x < low.x);
            let within = walkers[first..].iter().take_while(|it| it.spot.at.x <= high.x);
            span.start + first..span.start + first + within.count()
        })
    }

    pub(super) fn is_clear_of_vehicles(&self, spot: Spot) -> bool {
        /// The distance that leaves room for any body, in metres.
        const ROOM: f64 = 0.5;
        let at = self.navigation.surface().position(spot);
        let on_level = self.vehicles.iter().filter(|it| (it.height - at.z).abs() < STOREY);
        on_level.flat_map(|it| &it.bodies).all(|body| body.distance(at.truncate()) > ROOM)
    }

    /// Makes the walkers near a vehicle wait for it, step out of its way or go round it. The
    /// footprints that were set must include the ground ahead of each vehicle.
    pub fn react_to_vehicles(&mut self) {
        let responses = |vehicle: &Footprint| {
            let grounds = vehicle.bodies.iter().chain(vehicle.ahead.iter().map(|it| &it.ground));
            let reach = match (vehicle.ahead.is_empty(), vehicle.insists_for) {
                (true, None) => judgement::DETOUR_LOOK_AHEAD,
                (true, Some(_)) => making_way::REACH,
                (false, _) => judgement::KERB_LOOK_AHEAD,
            };
            let nearby = NearbyVehicles::of(vehicle, &self.vehicles);
            let bounds =
                grounds.map(Rectangle::bounds).reduce(Bounds::union).map(|it| it.grown(reach));
            let near =
                bounds.into_iter().flat_map(|it| self.indices(self.corners(it), 0..usize::MAX));
            let response = |index: usize| {
                let walker = &self.state.walkers[index];
                let journey = &self.state.journeys[walker.slot()];
                let is_level = (f64::from(walker.height) - vehicle.height).abs() < STOREY + 1.0;
                let encounter =
                    is_level.then(|| Encounter::new(&self.navigation, walker, journey, &nearby));
                Some((index, encounter?.response()?))
            };
            near.filter_map(response).collect::<Vec<_>>()
        };
        let mut all: Vec<_> =
            self.vehicles.par_iter().with_min_len(32).flat_map_iter(responses).collect();
        all.sort_by_key(|(index, response)| (*index, response.rank()));
        all.dedup_by_key(|(index, _)| *index);
        for (index, response) in all {
            let walker = &mut self.state.walkers[index];
            let journey = &self.state.journeys[walker.slot()];
            if journey.steered.is_some() {
                continue;
            }
            walker.steering_timer = Self::VEHICLE_REACTION_STEPS as u8;
            match response {
                Response::Aside(aim) | Response::Round(aim) => {
                    (walker.aim, walker.free_speed) = (aim, journey.speed);
                    walker.set(Flag::Seated, false);
                }
                Response::Hurry => walker.free_speed = judgement::HURRY_FACTOR * journey.speed,
                Response::Hold => {
                    walker.heading = walker.course().normalize_or(walker.heading);
                    walker.free_speed = 0.0;
                    walker.set(Flag::Waiting, true);
                }
            }
        }
    }

    /// Undoes or deflects the steps that would bring a walker in `band` against a vehicle.
    pub(super) fn keep_out_of_vehicles(&self, band: Range<usize>, next: &mut [Walker]) {
        let (surface, first) =
            (self.navigation.surface(), self.state.rows.span(band.clone()).start);
        let mut near = Vec::new();
        for vehicle in &self.vehicles {
            for body in &vehicle.bodies {
                let corners = self.corners(body.bounds().grown(STEP_AWAY));
                let is_level = |&index: &usize| {
                    (f64::from(self.state.walkers[index].height) - vehicle.height).abs()
                        < STOREY + 1.0
                };
                near.extend(
                    self.indices(corners, band.clone()).filter(is_level).map(|index| (index, body)),
                );
            }
        }
        // Sliding along one vehicle may lead against another, so the second pass only stops
        // walkers.
        for may_slide in [true, false] {
            for &(index, body) in &near {
                let (old, new) = (&self.state.walkers[index], &mut next[index - first]);
                let distance = |spot: Spot| body.distance(surface.point(spot.at));
                let least = distance(old.spot).min(f64::from(old.radius()) + UNTOUCHED);
                if distance(new.spot) >= least {
                    continue;
                }
                let outward = body.outward(surface.point(old.spot.at)).as_vec2();
                let along = new.velocity - outward * (new.velocity.dot(outward) - 0.01).min(0.0);
                let slid = surface.advance(old.spot, old.spot.at.moved(along * STEP));
                let is_plain = |spot| {
                    surface.connector_at(spot).is_none()
                        && surface.ground_type(spot) != GroundType::Steps
                };
                (new.spot, new.velocity, new.height) = match slid {
                    Some(spot) if may_slide && is_plain(spot) && distance(spot) >= least => {
                        (spot, along, surface.height(spot))
                    }
                    _ => (old.spot, Vec2::ZERO, old.height),
                };
            }
        }
    }
}
