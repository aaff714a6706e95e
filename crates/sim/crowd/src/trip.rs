//! The description of a walker to be added: its route, stops and body.

use flaneur_nav::{Navigation, Route, Spot, Temperament};
use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::exits::PlannedRoute;
use crate::journey::{Journey, RouteStatus};
use crate::{Crowd, Goal, STEP};

/// A pause on the way.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Stop {
    /// Where to stop. If others are there already, the walker stops beside them.
    pub spot: Spot,
    /// How long to stay.
    pub seconds: f32,
    /// The unit vector to face along meanwhile, if it matters.
    pub facing: Option<Vec2>,
    /// Whether the walker sits.
    pub seated: bool,
}

impl Stop {
    /// A stop at which the walker stands for some seconds.
    pub fn new(spot: Spot, seconds: f32) -> Self {
        Self { spot, seconds, facing: None, seated: false }
    }
}

/// A walker's start, route and body, ready for [`Crowd::add`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Trip {
    pub(crate) from: Spot,
    pub(crate) journey: Journey,
    pub(crate) radius: f32,
    /// The revision of the surface that it was planned on.
    pub(crate) revision: u64,
}

impl Trip {
    /// The mean free speed of adults, in m/s (Weidmann).
    pub const USUAL_SPEED: f32 = 1.34;

    /// The highest free speed, in m/s. A step must stay well within the range at which walls are
    /// seen.
    pub const MAX_SPEED: f32 = 4.0;

    /// The radii that a body can have, in metres.
    pub const RADII: std::ops::RangeInclusive<f32> = 0.1..=0.4;

    /// A trip along `route` at the usual speed; `None` if its first waypoint cannot be reached.
    pub fn new(navigation: &Navigation, from: Spot, route: Route) -> Option<Self> {
        let corridor =
            navigation.shared_corridor(from, route.next_waypoint().spot, route.temperament())?;
        let goal = Goal::Spot(route.destination());
        Some(Self::by(
            navigation,
            from,
            PlannedRoute { route, corridor, exit: None },
            goal,
            Vec::new(),
        ))
    }

    /// Plans a trip by way of `stops` to a goal, with the current closures and congestion of
    /// `crowd`. Returns `None` if there is no way to the first stop, or without stops to the goal.
    /// A later stop that cannot be reached is skipped.
    pub fn plan(
        crowd: &Crowd,
        from: Spot,
        mut stops: Vec<Stop>,
        goal: Goal,
        temperament: Temperament,
    ) -> Option<Self> {
        let first = stops.first().map_or(goal, |stop| Goal::Spot(stop.spot));
        let way = crowd.exits().way(crowd.navigation(), from, first, temperament, None)?;
        stops.reverse();
        Some(Self::by(crowd.navigation(), from, way, goal, stops))
    }

    fn by(
        navigation: &Navigation,
        from: Spot,
        way: PlannedRoute,
        goal: Goal,
        stops: Vec<Stop>,
    ) -> Self {
        let radius = way.route.temperament().radius.clamp(*Self::RADII.start(), *Self::RADII.end());
        Self {
            from,
            journey: Journey::new(way, goal, stops),
            radius,
            revision: navigation.surface().revision(),
        }
    }

    /// Makes a stop at the route's destination, and goes on from there to `goal`.
    pub fn by_way_of(mut self, stop: Stop, goal: Goal) -> Self {
        (self.journey.stops, self.journey.goal) = (vec![stop], goal);
        self
    }

    /// Sets the free speed in m/s, clamped to [`MAX_SPEED`](Self::MAX_SPEED).
    pub fn at_speed(mut self, speed: f32) -> Self {
        self.journey.speed = if speed > 0.0 { speed.min(Self::MAX_SPEED) } else { 0.0 };
        self
    }

    /// Sets the body's radius in metres, clamped to [`RADII`](Self::RADII). If the route was
    /// planned for a narrower body, the walker replans as it sets out.
    pub fn with_radius(mut self, radius: f32) -> Self {
        self.radius = radius.max(*Self::RADII.start()).min(*Self::RADII.end());
        if !self.journey.route.fit_to(self.radius) {
            self.journey.status = RouteStatus::Outdated;
        }
        self
    }

    /// Sets the walker's lateral position in a passage, from 0 (left) to 1 (right).
    pub fn in_lane(mut self, lane: f32) -> Self {
        self.journey.lane = if lane > 0.0 { lane.min(1.0) } else { 0.0 };
        self
    }

    /// Makes the walker keep together with the others that have this party number.
    pub fn in_party(mut self, party: u32) -> Self {
        self.journey.party = Some(party);
        self
    }

    /// Makes the walker stand for some seconds before it sets out.
    pub fn after(mut self, seconds: f32) -> Self {
        self.journey.rests_until = (seconds / STEP).round() as u64;
        self
    }

    /// Moves the start to `spot`, which must be near where the trip was planned from.
    pub fn starting_at(mut self, spot: Spot) -> Self {
        self.from = spot;
        self
    }

    /// Moves the start part of the way (0 to 1) along the first leg, in the walker's lane.
    pub fn skip(&mut self, navigation: &Navigation, along: f32) {
        self.from =
            self.journey.corridor.spot_along(navigation.surface(), self.journey.lane, along);
    }

    /// The body's radius, in metres.
    pub fn radius(&self) -> f32 {
        self.radius
    }

    /// The route to the first stop or, with none, to the goal.
    pub fn route(&self) -> &Route {
        &self.journey.route
    }

    /// Where the walker starts.
    pub fn start(&self) -> Spot {
        self.from
    }
}
