//! Making way for a driver who pushes on through a crowd.
//!
//! Walkers next to the vehicle can only get clear if the walkers behind them move too. So the
//! longer the vehicle is held up, the wider the ring in which people back away.

use flaneur_city::Footprint;
use flaneur_geom::Rectangle;
use glam::DVec2;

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
        if apart < self.margin + 0.15 || (apart < ring && (nears || is_held_up)) {
            Some(Response::Aside(self.fixed(self.way_out((apart + 0.4).max(self.margin + 0.2)))))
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
        let (bodies, others) = (&self.vehicle.bodies, self.nearby.others());
        let every_body = || bodies.iter().chain(others.iter().flat_map(|it| &it.bodies));
        let taken = || {
            let pushing = others.iter().filter(|it| it.insists_for.is_some());
            pushing.flat_map(|it| way(it)).chain(others.iter().flat_map(|it| it.bodies.clone()))
        };
        let turn = std::f64::consts::TAU / f64::from(DIRECTIONS);
        let places = |metres: f64| {
            let directions = (0..DIRECTIONS).map(|n| DVec2::from_angle(turn * f64::from(n)));
            let is_open = move |&direction: &DVec2| {
                let hits = every_body().filter_map(|it| it.crossed_by(self.at, direction, 0.1));
                hits.into_iter().all(|[enters, leaves]| enters > metres || leaves < 0.1)
                    && self.reachable(self.at + metres * direction).is_some()
            };
            directions.filter(is_open).map(move |direction| {
                let place = self.at + metres * direction;
                let own = distance(way(self.vehicle).chain(bodies.iter().copied()), place);
                let spare = (own - clear).min(distance(taken(), place) - self.margin);
                (place, spare, spare.min(0.5) + 0.05 * own + 0.1 * direction.dot(self.course))
            })
        };
        let by_merit = |a: &(DVec2, f64, f64), b: &(DVec2, f64, f64)| a.2.total_cmp(&b.2);
        let clear_at = |metres| places(metres).filter(|it| it.1 >= 0.0).max_by(by_merit);
        let best = DISTANCES.into_iter().find_map(clear_at);
        best.or_else(|| places(DISTANCES[0]).max_by(by_merit)).map_or(self.at, |it| it.0)
    }
}
