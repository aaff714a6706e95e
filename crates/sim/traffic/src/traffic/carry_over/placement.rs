//! Finds the vehicles that cannot stay where they are, and new places for them.

use std::collections::BTreeSet;

use glam::DVec3;

use super::Transfer;
use super::itinerary::{Replanning, resume_stops};
use crate::course::Leg;
use crate::network::{MAX_LANES, Matching, TrackId};
use crate::route::RouteEdge;
use crate::traffic::Traffic;
use crate::traffic::car_following::free_speed;
use crate::traffic::dry_run::{DryRun, Margin};
use crate::traffic::revocation::Revoked;
use crate::traffic::yielding::LEVEL_SEPARATION;
use crate::vehicle::Driver;
use crate::{People, Trip};

/// Positions that differ by less than this are the same, in metres.
const TOLERANCE: f64 = 1e-3;
/// The distance between the places that are tried for a relocated vehicle, in metres.
const CANDIDATE_SPACING: f64 = 2.0;

impl Traffic {
    /// Lifts the vehicles of `changed` that are in conflict with another vehicle or have moved on
    /// to a person or an obstacle. Of two, the one that has moved more goes.
    pub(super) fn lift_overlapping(&mut self, changed: &[&Transfer], people: &dyn People) {
        let mut placed: Vec<(f64, usize)> = (changed.iter())
            .filter_map(|it| Some((it.continuation.as_ref()?.displacement, it.slot)))
            .collect();
        placed.sort_by(|a, b| b.0.total_cmp(&a.0));
        for (displacement, slot) in placed {
            let mut is_free = true;
            self.with_driver(slot, |traffic, driver| {
                let front = traffic.state.motions[slot].front;
                is_free = !traffic.shares_track(slot, driver)
                    && traffic.reserved_conflicts(slot, driver).is_empty()
                    && (displacement < TOLERANCE || traffic.is_ground_free(driver, front, people));
            });
            if !is_free {
                self.lift(slot);
            }
        }
    }

    /// Whether another vehicle occupies or has reserved a stretch of track under a vehicle.
    fn shares_track(&self, slot: usize, driver: &Driver) -> bool {
        let front = self.state.motions[slot].front;
        driver.course.legs.iter().any(|leg| {
            let (from, to) = ((front - driver.trip.kind.length()).max(leg.from), front.min(leg.to));
            let users = self.state.users[leg.track.0 as usize].iter();
            users.filter(|user| user.slot as usize != slot).any(|user| {
                let (other, shift) =
                    (&self.state.motions[user.slot as usize], leg.start - user.start);
                let tail = (other.front - f64::from(other.length)).max(user.from) + shift;
                tail.max(from) + TOLERANCE < (other.reserved_to.min(user.to) + shift).min(to)
            })
        })
    }

    /// Whether no person and no obstacle is under a vehicle.
    fn is_ground_free(&self, driver: &Driver, front: f64, people: &dyn People) -> bool {
        /// More than any person's radius, in metres.
        const SEARCH_MARGIN: f64 = 0.5;
        let (network, kind) = (&*self.network, driver.trip.kind);
        let mut is_free = !self.state.obstacles.is_under(network, driver, front);
        for section in kind.sections(|at| driver.course.point(network, at), front) {
            let body = kind.ground(&section);
            people.near(body.bounds().grown(SEARCH_MARGIN), &mut |person| {
                is_free &= body.distance(person.position.truncate()) > person.radius
                    || section.height_of(person.position).abs() > LEVEL_SEPARATION;
            });
        }
        is_free
    }

    /// Lifts the vehicles that are in a deadlock where they are. Each lift may clear the road for
    /// other reservations.
    pub(super) fn lift_deadlocked(&mut self, revoked: &[Revoked]) {
        for reservation @ &Revoked { slot, .. } in revoked {
            self.restore_reservations(std::slice::from_ref(reservation));
            // A long dry run can steer distant vehicles into a deadlock that they are not in. So the
            // vehicle that it names is tried again by itself.
            while let Some(deadlocked) =
                self.find_deadlock(slot).and_then(|it| self.find_deadlock(it))
            {
                self.lift(deadlocked);
            }
        }
    }

    /// The slot of a vehicle in the deadlock that a dry run for this one meets, if it meets any.
    fn find_deadlock(&mut self, slot: usize) -> Option<usize> {
        let at = self.state.motions[slot].reserved_to;
        let outcome = self
            .with_driver(slot, |it, driver| DryRun::new(it, slot, driver).check(at, &Margin::None));
        outcome?.err().map(|slot| slot as usize)
    }

    /// Puts a lifted vehicle at the nearest free place, if it has a road near by. If that road is
    /// full, the search widens.
    pub(super) fn relocate(
        &mut self,
        transfer: &Transfer,
        matching: &Matching,
        people: &dyn People,
    ) {
        /// A road is near by within this many vehicle lengths.
        const NEAR_LENGTHS: f64 = 3.0;
        /// A road is near by within this distance, however short the vehicle is, in metres.
        const MIN_NEAR: f64 = 15.0;
        /// The search ends once it has covered this radius, in metres.
        const MAX_RADIUS: f64 = 1000.0;
        let (front, kind) = (transfer.motion.front, transfer.driver.trip.kind);
        let path = |at: f64| transfer.driver.course.point(matching.old, at);
        let near = (NEAR_LENGTHS * kind.length()).max(MIN_NEAR);
        let centre = path(front - kind.length() / 2.0);
        if self.network.tracks_near(centre, kind, near).next().is_none() {
            return;
        }
        let heading = (path(front) - path(front - 1.0)).normalize_or_zero();
        let mut radii = 0.0..near;
        while radii.start < MAX_RADIUS {
            let candidates = self.candidate_places(transfer, centre, heading, &radii);
            // A lane that leads to the destination is preferred to a nearer one that does not.
            for replanning in [Replanning::Exact, Replanning::AsNearAsPossible] {
                let mut dead_ends = BTreeSet::new();
                for &(lane, along) in &candidates {
                    if dead_ends.contains(&lane) || !self.has_room(transfer, lane, along, people) {
                        continue;
                    }
                    match self.start_at(transfer, matching, (lane, along), replanning, people) {
                        Some(true) => return,
                        Some(false) => {}
                        None => _ = dead_ends.insert(lane),
                    }
                }
            }
            radii = radii.end..2.0 * radii.end;
        }
    }

    /// The front positions on open lanes that put a vehicle's centre at a distance in `radii` from
    /// `centre`. The nearest come first; turning round counts as half the outer radius.
    fn candidate_places(
        &self,
        transfer: &Transfer,
        centre: DVec3,
        heading: DVec3,
        radii: &std::ops::Range<f64>,
    ) -> Vec<(TrackId, f64)> {
        let (network, planner) = (&*self.network, self.planner(transfer.driver.trip.kind));
        let (length, mut ranked) = (planner.kind.length(), Vec::new());
        for (lane, ..) in network.lanes_near(centre.truncate(), planner.kind, radii.end) {
            let line = &network[lane].line;
            let fronts = (0..).map(|n| length + CANDIDATE_SPACING * f64::from(n));
            for along in fronts.take_while(|&along| along < line.length() && planner.may_use(lane))
            {
                let distance = line.point(along - length / 2.0).distance(centre);
                if radii.contains(&distance) {
                    let reversal = (1.0 - line.heading(along, 1.0).dot(heading.truncate())) / 2.0;
                    ranked.push((distance + reversal * radii.end / 2.0, lane, along));
                }
            }
        }
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        ranked.into_iter().map(|(_, lane, along)| (lane, along)).collect()
    }

    /// Whether a vehicle could stand at a position, whatever its route. This saves a route search
    /// for each position that is taken.
    fn has_room(
        &mut self,
        transfer: &Transfer,
        lane: TrackId,
        along: f64,
        people: &dyn People,
    ) -> bool {
        let track = &self.network[lane];
        let trip = Trip {
            route: vec![RouteEdge { edge: track.edge, lane_costs: [0; MAX_LANES] }],
            fractions: [along / track.length(), 1.0],
            stops: Vec::new(),
            ..transfer.driver.trip
        };
        let mut driver = Driver::new(trip, self.state.steps, people);
        let has_room = self.try_place(transfer.slot, &mut driver, lane, people).is_some()
            && self.state.motions[transfer.slot].front < along + CANDIDATE_SPACING;
        self.clear_slot(transfer.slot, &driver);
        has_room
    }

    /// Tries to start a vehicle from rest at a position on a lane. Returns whether there was room,
    /// or `None` if there is no route.
    fn start_at(
        &mut self,
        transfer: &Transfer,
        matching: &Matching,
        (lane, along): (TrackId, f64),
        replanning: Replanning,
        people: &dyn People,
    ) -> Option<bool> {
        let &Transfer { slot, driver: old, motion, .. } = transfer;
        let (network, planner) = (matching.new, self.planner(old.trip.kind));
        let old_index = old.course.legs[old.course.index_at(motion.front)].route_index;
        let legs = [Leg::whole(network, lane, 0.0, 0)];
        let mut route =
            transfer.itinerary.route(planner, &legs, along + 1.0, old_index, replanning)?;
        route.trip.fractions[0] = along / network[lane].length();
        let mut driver = Driver::new(route.trip, self.state.steps, people);
        if self.try_place(slot, &mut driver, lane, people).is_none() {
            self.clear_slot(slot, &driver);
            return Some(false);
        }
        self.state.motions[slot].id = motion.id;
        resume_stops(matching, old, &mut driver);
        (driver.visit, driver.is_diverted) = (None, route.is_diverted);
        driver.free_speed = free_speed(network, &driver, self.state.motions[slot].front);
        self.state.drivers[slot] = Some(Box::new(driver));
        Some(true)
    }
}
