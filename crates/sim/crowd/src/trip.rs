//! Someone about to set out, and what they mean to do on the way.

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
    /// Where. If others are there already, one stops beside them.
    pub spot: Spot,
    /// For how long.
    pub seconds: f32,
    /// The unit vector that they face along meanwhile, if it matters.
    pub facing: Option<Vec2>,
    /// Whether they sit.
    pub seated: bool,
}

impl Stop {
    /// Standing for some seconds.
    pub fn new(spot: Spot, seconds: f32) -> Self {
        Self { spot, seconds, facing: None, seated: false }
    }
}

/// Someone about to set out.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Trip {
    pub(crate) from: Spot,
    pub(crate) journey: Journey,
    pub(crate) radius: f32,
    /// The revision of the surface that it was planned on.
    pub(crate) revision: u64,
}

impl Trip {
    /// The mean free speed of adults, in metres a second (Weidmann).
    pub const USUAL_SPEED: f32 = 1.34;

    /// The fastest that anyone moves of their own accord, in metres a second. A step must stay
    /// well within the range at which walls are seen.
    pub const MAX_SPEED: f32 = 4.0;

    /// The radii that a body can have, in metres.
    pub const RADII: std::ops::RangeInclusive<f32> = 0.1..=0.4;

    /// A trip along `route` at the usual speed; `None` if its first stage cannot be reached.
    pub fn new(navigation: &Navigation, from: Spot, route: Route) -> Option<Self> {
        let corridor =
            navigation.corridor(from, route.waypoints().next()?.spot, route.temperament())?;
        let end = Goal::Spot(route.destination());
        Some(Self::by(
            navigation,
            from,
            PlannedRoute { route, corridor, exit: None },
            end,
            Vec::new(),
        ))
    }

    /// A trip by some stops to an end, as things stand in `crowd`; `None` if there is no way to the
    /// first of them. A later stop that cannot be reached is left out.
    pub fn plan(
        crowd: &Crowd,
        from: Spot,
        mut stops: Vec<Stop>,
        end: Goal,
        temperament: Temperament,
    ) -> Option<Self> {
        let first = stops.first().map_or(end, |stop| Goal::Spot(stop.spot));
        let way = crowd.exits().way(crowd.navigation(), from, first, temperament, None)?;
        stops.reverse();
        Some(Self::by(crowd.navigation(), from, way, end, stops))
    }

    fn by(
        navigation: &Navigation,
        from: Spot,
        way: PlannedRoute,
        end: Goal,
        stops: Vec<Stop>,
    ) -> Self {
        let radius = way.route.temperament().radius.clamp(*Self::RADII.start(), *Self::RADII.end());
        Self {
            from,
            journey: Journey::new(way, end, stops),
            radius,
            revision: navigation.surface().revision(),
        }
    }

    /// Their speed when unhindered, in metres a second, up to [`MAX_SPEED`](Self::MAX_SPEED).
    pub fn at_speed(mut self, speed: f32) -> Self {
        self.journey.speed = if speed > 0.0 { speed.min(Self::MAX_SPEED) } else { 0.0 };
        self
    }

    /// The radius of their body, held to [`RADII`](Self::RADII). If their route was planned for a
    /// narrower one, they plan again as they set out.
    pub fn with_radius(mut self, radius: f32) -> Self {
        self.radius = radius.max(*Self::RADII.start()).min(*Self::RADII.end());
        if !self.journey.route.fit_to(self.radius) {
            self.journey.status = RouteStatus::Outdated;
        }
        self
    }

    /// Where they keep to across a passage, from 0 (left) to 1 (right).
    pub fn in_lane(mut self, lane: f32) -> Self {
        self.journey.lane = if lane > 0.0 { lane.min(1.0) } else { 0.0 };
        self
    }

    /// They keep together with the others whose party has this number.
    pub fn in_party(mut self, party: u32) -> Self {
        self.journey.party = Some(party);
        self
    }

    /// They stand for so many seconds before they set out.
    pub fn after(mut self, seconds: f32) -> Self {
        self.journey.rests_until = (seconds / STEP).round() as u64;
        self
    }

    /// They start at `spot`, which is near where the trip was planned from.
    pub fn starting_at(mut self, spot: Spot) -> Self {
        self.from = spot;
        self
    }

    /// They start part of the way (0 to 1) along their first leg, in their lane.
    pub fn skip(&mut self, navigation: &Navigation, along: f32) {
        self.from =
            self.journey.corridor.spot_along(navigation.surface(), self.journey.lane, along);
    }

    /// The radius of their body, in metres.
    pub fn radius(&self) -> f32 {
        self.radius
    }

    /// Where they start.
    pub fn start(&self) -> Spot {
        self.from
    }
}
