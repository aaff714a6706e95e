//! Decisions: following a route, stopping, waiting and replanning. They are made in a steering
//! update every few steps, and only set the kernel's inputs.
//!
//! Many walkers are updated in parallel, so an update borrows its journey and returns a changed
//! copy, if any.

mod following;
pub(crate) mod timing;
mod waiting;
mod wandering;

use std::borrow::Cow;
use std::f32::consts::SQRT_2;

use flaneur_nav::{Corridor, Navigation, Route, wall_clearance};
use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::exits::PlannedRoute;
use crate::parties::Parties;
use crate::service::{self, QueueStatus, ServiceRequest, Services};
use crate::walker::Flag;
use crate::{Activity, ExitId, Exits, Goal, STEP, Stop, Trip, Walker};
use timing::MAX_STEERING_INTERVAL;
pub use wandering::WanderStrategy;

/// A walker's goal, route and preferences.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[repr(align(64))]
pub(crate) struct Journey {
    /// Leads to the next stop, or else to the goal.
    pub route: Route,
    /// Leads to the route's next waypoint.
    pub corridor: Corridor,
    pub goal: Goal,
    /// The exit that the route leads to.
    pub exit: Option<ExitId>,
    /// The stops still to make, the last first.
    pub stops: Vec<Stop>,
    pub speed: f32,
    pub lane: f32,
    pub party: Option<u32>,
    /// The step at which the walker sets out, or leaves a stop.
    pub rests_until: u64,
    pub status: RouteStatus,
    /// The walker's status at the gate or lift that it has come to.
    pub queue_status: QueueStatus,
    /// The last red light that the walker came to, and at which step. It is cleared when the walker
    /// sees green.
    at_red: Option<(flaneur_city::CrossingId, u32)>,
    /// The velocity that the caller has set, which overrides the route.
    pub steered: Option<Vec2>,
    /// Whether the route queue has granted the walker a search, which it has yet to make.
    pub may_replan: bool,
}

/// Whether a journey's route is still the one to follow.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum RouteStatus {
    Valid,
    /// The route is used up or out of date. Another is planned once the walker has stopped resting.
    Outdated,
    /// The last attempt to plan found no way.
    Unreachable,
}

/// What a steering update may read besides the walker's own journey.
#[derive(Clone, Copy)]
pub(crate) struct SteeringContext<'a> {
    pub navigation: &'a Navigation,
    pub exits: &'a Exits,
    pub services: &'a Services,
    pub parties: &'a Parties,
    /// By crossing: whether its lights are red for people.
    pub red: &'a [bool],
    /// 1 where people keep right, -1 where they keep left.
    pub side: f32,
    pub now: u64,
}

/// One steering update of one walker.
pub(crate) struct SteeringUpdate<'a> {
    pub journey: Cow<'a, Journey>,
    /// The walker's request to a gate or lift.
    pub service_request: Option<ServiceRequest>,
    /// Whether the walker joins the route queue.
    pub wants_route: bool,
    walker: &'a mut Walker,
    context: SteeringContext<'a>,
}

impl Journey {
    pub(crate) fn new(way: PlannedRoute, goal: Goal, stops: Vec<Stop>) -> Self {
        Self {
            route: way.route,
            corridor: way.corridor,
            exit: way.exit,
            goal,
            stops,
            speed: Trip::USUAL_SPEED,
            lane: 0.5,
            party: None,
            rests_until: 0,
            status: RouteStatus::Valid,
            queue_status: QueueStatus::None,
            at_red: None,
            steered: None,
            may_replan: false,
        }
    }

    /// Whether it leads anywhere: to a stop, or to a goal that is a place.
    pub(crate) fn has_route(&self) -> bool {
        !self.stops.is_empty() || !matches!(self.goal, Goal::Wander(_) | Goal::Stay)
    }

    /// A number that the members of a party share, so that they all decide alike.
    pub(crate) fn party_key(&self, walker: &Walker) -> u32 {
        self.party.unwrap_or(walker.id.0)
    }

    /// Sets the walker's aim and free speed, or flags it as arrived.
    pub(crate) fn update_steering<'a>(
        &'a self,
        walker: &'a mut Walker,
        context: SteeringContext<'a>,
    ) -> SteeringUpdate<'a> {
        let mut update = SteeringUpdate {
            journey: Cow::Borrowed(self),
            service_request: None,
            wants_route: false,
            walker,
            context,
        };
        update.decide();
        if update.service_request.is_some() {
            update.walker.steering_timer =
                (service::INTERVAL - context.now % service::INTERVAL) as u8;
        }
        update
    }
}

impl SteeringUpdate<'_> {
    fn decide(&mut self) {
        if (self.journey.steered.is_some() || !self.journey.has_route())
            && self.clear_lift_or_gate()
        {
            return;
        }
        if let Some(velocity) = self.journey.steered {
            return self.obey(velocity);
        }
        if self.context.now < self.journey.rests_until {
            return self.rest();
        }
        for flag in [Flag::Resting, Flag::Seated, Flag::Waiting] {
            self.walker.set(flag, false);
        }
        if self.ride_lift() {
            return;
        }
        if self.has_reason_to_plan() && !self.plan() {
            return self.rest();
        }
        match self.journey.goal {
            _ if self.journey.has_route() => {}
            Goal::Wander(strategy) => return self.wander(strategy),
            _ => {
                self.walker.set(Flag::Resting, true);
                return self.stand(MAX_STEERING_INTERVAL);
            }
        }
        let remaining = self.offset_to_destination();
        if matches!(self.journey.goal, Goal::Stand(_)) && self.stand_at_goal(remaining) {
            return;
        }
        if remaining == Some(Vec2::ZERO) {
            return self.arrive();
        }
        let has_aim =
            self.follow_route(remaining, false) || (self.plan() && self.follow_route(None, true));
        if !has_aim {
            return self.give_up();
        }
        self.keep_with_party();
        self.react_to_threshold();
    }

    fn obey(&mut self, velocity: Vec2) {
        let walker = &mut *self.walker;
        (walker.aim, walker.free_speed) = (walker.spot.at.moved(velocity), velocity.length());
        walker.steering_timer = 1;
        [Flag::Resting, Flag::Seated].into_iter().for_each(|flag| walker.set(flag, false));
        walker.set(Flag::Waiting, true);
    }

    fn rest(&mut self) {
        let is_stranded = self.journey.status == RouteStatus::Unreachable;
        self.walker.set(if is_stranded { Flag::Waiting } else { Flag::Resting }, true);
        self.stand(self.journey.rests_until.saturating_sub(self.context.now) as f32);
    }

    /// Stands for some steps, or for as many as the timer holds.
    fn stand(&mut self, steps: f32) {
        self.walker.free_speed = 0.0;
        self.walker.steering_timer = steps as u8;
    }

    fn has_reason_to_plan(&self) -> bool {
        // A request to replan waits until the walker has left the connector.
        let is_free = || self.context.navigation.surface().connector_at(self.walker.spot).is_none();
        let is_requested = self.walker.is(Flag::ReplanRequested) || self.journey.may_replan;
        self.journey.status != RouteStatus::Valid || (is_requested && is_free())
    }

    /// Plans a route from the walker's position. If there is none, strands the walker and returns
    /// false.
    fn plan(&mut self) -> bool {
        let SteeringContext { navigation, exits, .. } = self.context;
        self.walker.set(Flag::ReplanRequested, false);
        let journey = self.journey.to_mut();
        journey.may_replan = false;
        let (here, temperament, chosen) =
            (self.walker.spot, journey.route.temperament(), journey.exit);
        let here = navigation.surface().out_of_gap(here, journey.route.destination());
        let way = loop {
            let next = journey.stops.last().map_or(journey.goal, |stop| Goal::Spot(stop.spot));
            let way = exits.way(navigation, here, next, temperament, chosen);
            if way.is_some() || journey.stops.pop().is_none() {
                break way;
            }
        };
        let Some(PlannedRoute { route, corridor, exit }) = way else {
            self.give_up();
            return false;
        };
        (journey.route, journey.corridor, journey.exit) = (route, corridor, exit);
        (journey.status, self.walker.passed) = (RouteStatus::Valid, 0);
        true
    }

    fn give_up(&mut self) {
        /// The steps after which a stranded walker tries again.
        const RETRY: u64 = 100;
        let journey = self.journey.to_mut();
        (journey.status, journey.rests_until) =
            (RouteStatus::Unreachable, self.context.now + RETRY);
        self.rest();
    }

    /// The offset to the route's destination, zero on arrival; `None` while that is on a later leg
    /// or another level.
    fn offset_to_destination(&self) -> Option<Vec2> {
        /// A goal that is a point is reached within this distance, in metres.
        const AT_POINT: f32 = 0.5;
        /// An exit is reached within the walker's wall clearance plus this distance, in metres.
        const TOUCH: f32 = 0.01;
        /// A stop is reached within this distance, in metres.
        const AT_STOP: f32 = 0.2;
        /// That distance if others are in the way, or have pushed the walker past the stop.
        const BY_STOP: f32 = 2.0;
        let (walker, journey) = (&*self.walker, &*self.journey);
        let (surface, destination) =
            (self.context.navigation.surface(), journey.route.destination());
        let to_area =
            journey.exit.and_then(|exit| self.context.exits.offset_to_area(exit, walker.spot.at));
        let has_missed = walker.heading.dot(walker.spot.at.to(destination.at)) < 0.0;
        let is_hindered =
            (walker.activity == Activity::Wait || has_missed) && walker.free_speed > 0.0;
        // A wide body cannot get as near to a point in a corner.
        let at_point = AT_POINT.max(SQRT_2 * wall_clearance(walker.radius()) + TOUCH);
        let is_point = matches!(journey.goal, Goal::Point(_) | Goal::Stand(_))
            && journey.stops.is_empty()
            && walker.spot.at.distance(destination.at) < at_point;
        let (offset, near_enough) = match to_area {
            Some(offset) => (offset, wall_clearance(walker.radius()) + TOUCH),
            None if journey.route.waypoints_before_destination() > 0 => return None,
            None if is_point && surface.advance(walker.spot, destination.at).is_none() => {
                // A wall is in between, however near the point is.
                (walker.spot.at.to(destination.at), 0.0)
            }
            None if journey.stops.is_empty() => (walker.spot.at.to(destination.at), at_point),
            None => {
                (walker.spot.at.to(destination.at), if is_hindered { BY_STOP } else { AT_STOP })
            }
        };
        let is_level = || (walker.height - surface.height(destination)).abs() < 1.0;
        let is_there = offset.length() < near_enough;
        (surface.level(walker.spot) == surface.level(destination)
            && (surface.connector_at(walker.spot).is_none() || is_level()))
        .then_some(if is_there { Vec2::ZERO } else { offset })
    }

    fn arrive(&mut self) {
        /// A walker who stops farther than this from its seat stays standing, since the seat is
        /// taken. In metres.
        const ON_SEAT: f32 = 0.5;
        let Some(&stop) = self.journey.stops.last() else {
            return self.walker.set(Flag::Arrived, true);
        };
        let journey = self.journey.to_mut();
        journey.stops.pop();
        journey.rests_until = self.context.now + (stop.seconds / STEP) as u64;
        journey.status = RouteStatus::Outdated;
        self.walker.heading = stop.facing.unwrap_or(self.walker.heading);
        self.walker
            .set(Flag::Seated, stop.seated && self.walker.spot.at.distance(stop.spot.at) < ON_SEAT);
        self.rest();
    }
}
