//! Making way for a driver who pushes on through a crowd.
//!
//! Walkers next to the vehicle can only get clear if the walkers behind them move too. So the
//! longer the vehicle is held up, the wider the ring in which people back away.

use std::collections::VecDeque;

use flaneur_city::Footprint;
use flaneur_geom::Rectangle;
use flaneur_nav::Spot;
use glam::{DVec2, IVec2};
use rustc_hash::FxHashSet;

use super::judgement::{Encounter, Response};
use crate::Activity;

/// The rate at which the ring widens, in m/s.
const WIDENING: f64 = 0.12;
/// The most that the ring widens, in metres.
const WIDEST: f64 = 2.5;
/// People stop this many metres before they would be in the way.
const SHORT_OF: f64 = 1.0;
/// For this many seconds, walkers who are already crossing may still pass in front of the vehicle.
const GRACE: f32 = 4.0;
/// A walker who is still in the way after this many seconds has no straight way out.
const CORNERED: f32 = 10.0;
/// The distance from a vehicle within which a walker may have to make way, in metres.
pub(super) const REACH: f64 = WIDEST + SHORT_OF + 1.0;

/// The ground that a vehicle covers, and needs in order to get going.
fn needed(vehicle: &Footprint) -> impl Iterator<Item = &Rectangle> {
    vehicle.bodies.iter().chain(vehicle.ahead.iter().take(2).map(|reach| &reach.ground))
}

/// The ground ahead of a vehicle, lengthened so that no walker is herded along in front of it.
fn way(vehicle: &Footprint) -> impl Iterator<Item = Rectangle> {
    let drawn_out = |ground: Rectangle| Rectangle {
        centre: ground.at(2.0 * DVec2::X),
        half: ground.half + 2.0 * DVec2::X,
        ..ground
    };
    vehicle.ahead.iter().take(2).map(move |reach| drawn_out(reach.ground))
}

fn distance(grounds: impl Iterator<Item = Rectangle>, point: DVec2) -> f64 {
    grounds.map(|ground| ground.distance(point)).fold(f64::MAX, f64::min)
}

impl Encounter<'_> {
    /// The response to a driver who has been pushing on for `seconds`.
    pub(super) fn make_way(&self, seconds: f32) -> Option<Response> {
        let apart = distance(needed(self.vehicle).copied(), self.at);
        let ring = self.margin + 0.15 + (WIDENING * f64::from(seconds)).min(WIDEST);
        if apart > ring + SHORT_OF {
            return None;
        }
        let leads_into = |ground: &Rectangle, margin: f64, within: f64| {
            self.course != DVec2::ZERO
                && ground.distance(self.at + 0.1 * self.course) < ground.distance(self.at)
                && (ground.crossed_by(self.at, self.course, margin))
                    .is_some_and(|[enters, _]| enters < within)
        };
        let radius = f64::from(self.walker.radius());
        let is_barred = self.vehicle.bodies.iter().any(|body| leads_into(body, radius, REACH));
        let is_held_up = self.walker.activity == Activity::Wait;
        if seconds < GRACE && self.goes_first() && !is_barred && !is_held_up {
            return Some(Response::Hurry);
        }
        let nears = needed(self.vehicle).any(|ground| leads_into(ground, self.margin, REACH));
        let is_in_way = apart < self.margin + 0.15;
        if is_in_way || (apart < ring && (nears || is_held_up)) {
            let clear = (apart + 0.4).max(self.margin + 0.2);
            let searched = (is_in_way && seconds > CORNERED)
                .then(|| self.way_out_by_flood_fill(clear, seconds));
            Some(Response::Aside(
                self.fixed(searched.flatten().unwrap_or_else(|| self.way_out(clear))),
            ))
        } else {
            nears.then_some(Response::Hold)
        }
    }

    /// The nearest directly reachable point that is `clear` metres from this vehicle's path, and
    /// out of the path of any other that pushes on. Failing that, the clearest point a step away.
    fn way_out(&self, clear: f64) -> DVec2 {
        /// The number of directions that are tried.
        const DIRECTIONS: u32 = 12;
        /// The distances that are tried, in metres.
        const DISTANCES: [f64; 5] = [0.6, 1.3, 2.2, 3.5, 5.0];
        let turn = std::f64::consts::TAU / f64::from(DIRECTIONS);
        let places = |metres: f64| {
            let directions = (0..DIRECTIONS).map(|n| DVec2::from_angle(turn * f64::from(n)));
            let is_open = move |&direction: &DVec2| {
                let hits = self.bodies().filter_map(|it| it.crossed_by(self.at, direction, 0.1));
                hits.into_iter().all(|[enters, leaves]| enters > metres || leaves < 0.1)
                    && self.reachable(self.at + metres * direction).is_some()
            };
            directions.filter(is_open).map(move |direction| {
                let place = self.at + metres * direction;
                let [own, others] = self.room_at(place);
                let spare = (own - clear).min(others - self.margin);
                (place, spare, spare.min(0.5) + 0.05 * own + 0.1 * direction.dot(self.course))
            })
        };
        let by_merit = |a: &(DVec2, f64, f64), b: &(DVec2, f64, f64)| a.2.total_cmp(&b.2);
        let clear_at = |metres| places(metres).filter(|it| it.1 >= 0.0).max_by(by_merit);
        let best = DISTANCES.into_iter().find_map(clear_at);
        best.or_else(|| places(DISTANCES[0]).max_by(by_merit)).map_or(self.at, |it| it.0)
    }

    /// The next point to head for on the shortest path to such a place, round corners and through
    /// the gaps between vehicles and walls that the body fits. It is found by a flood fill. If the
    /// nearest way does not work, the walker tries each side of the vehicle by turns.
    fn way_out_by_flood_fill(&self, clear: f64, seconds: f32) -> Option<DVec2> {
        /// The size of the flood's cells, in metres.
        const CELL: f64 = 0.1;
        /// The most cells of a path.
        const MAX_LENGTH: u32 = 60;
        /// The walker heads for the cell this far along the path.
        const LOOK_AHEAD: u32 = 4;
        let (surface, start) = (self.navigation.surface(), self.walker.spot);
        let clearance = |spot: Spot| {
            let walls = surface.walls_near(spot);
            let to_walls = walls.iter().map(|wall| f64::from(wall.distance));
            to_walls.fold(distance(self.bodies().copied(), surface.point(spot.at)), f64::min)
        };
        let needed = clearance(start).min(self.walker.radius().into());
        let side = match (seconds / CORNERED) as u32 {
            0 | 1 => 0.0,
            turn => f64::from(turn % 2) - 0.5,
        };
        let mut seen = FxHashSet::from_iter([IVec2::ZERO]);
        let mut open = VecDeque::from([(IVec2::ZERO, start, 0, self.at)]);
        while let Some((cell, spot, length, aim)) = open.pop_front().filter(|it| it.2 < MAX_LENGTH)
        {
            let place = surface.point(spot.at);
            let [own, others] = self.room_at(place);
            if own >= clear
                && others >= self.margin
                && side * self.vehicle.bodies[0].local(place).y >= 0.0
            {
                return Some(aim);
            }
            let neighbours = (0..9).map(|n| cell + IVec2::new(n % 3 - 1, n / 3 - 1));
            for next in neighbours.filter(|&it| seen.insert(it)) {
                let point = self.at + CELL * next.as_dvec2();
                let reached = surface.advance(spot, self.fixed(point));
                let aim = if length < LOOK_AHEAD { point } else { aim };
                let fits = |&it: &Spot| clearance(it) >= needed && self.may_step_on(it);
                open.extend(reached.filter(fits).map(|it| (next, it, length + 1, aim)));
            }
        }
        None
    }

    /// The bodies of this vehicle and of those near it.
    fn bodies(&self) -> impl Iterator<Item = &Rectangle> {
        self.vehicle.bodies.iter().chain(self.nearby.others().iter().flat_map(|it| &it.bodies))
    }

    /// The distances from a point to this vehicle and its path, and to the other vehicles and the
    /// paths of those that push on.
    fn room_at(&self, point: DVec2) -> [f64; 2] {
        let others = self.nearby.others().iter();
        let paths = others.clone().filter(|it| it.insists_for.is_some()).flat_map(|it| way(it));
        [
            distance(way(self.vehicle).chain(self.vehicle.bodies.iter().copied()), point),
            distance(paths.chain(others.flat_map(|it| it.bodies.iter().copied())), point),
        ]
    }
}
