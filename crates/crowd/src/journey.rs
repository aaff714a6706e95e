//! Decisions: following a route. They run beside the kernel, every few steps, and only set its
//! inputs.

use std::sync::Arc;

use flaneur_nav::{Area, Corridor, Navigation, Route, Spot};
use glam::Vec2;

use crate::{STEP, Walker};

/// Someone about to set out.
#[derive(Clone, Debug)]
pub struct Trip {
    pub(crate) from: Spot,
    pub(crate) journey: Journey,
}

impl Trip {
    /// The mean free speed of adults, in metres a second (Weidmann).
    pub const USUAL_SPEED: f32 = 1.34;

    /// The fastest that anyone moves of their own accord, in metres a second. A step must stay
    /// well within the range at which walls are seen.
    pub const MAX_SPEED: f32 = 4.0;

    /// A trip along `route` at the usual speed; `None` if its first stage cannot be reached.
    pub fn new(navigation: &Navigation, from: Spot, route: Route) -> Option<Self> {
        let corridor =
            navigation.corridor(from, route.stages().next()?.spot, route.temperament())?;
        let journey = Journey {
            route,
            corridor,
            exit: None,
            speed: Self::USUAL_SPEED,
            lane: 0.5,
            sets_out: 0,
        };
        Some(Self { from, journey })
    }

    /// Their speed when unhindered, in metres a second, up to [`MAX_SPEED`](Self::MAX_SPEED).
    pub fn at_speed(mut self, speed: f32) -> Self {
        self.journey.speed = if speed > 0.0 { speed.min(Self::MAX_SPEED) } else { 0.0 };
        self
    }

    /// Where they keep to across a passage, from 0 (left) to 1 (right).
    pub fn in_lane(mut self, lane: f32) -> Self {
        self.journey.lane = if lane > 0.0 { lane.min(1.0) } else { 0.0 };
        self
    }

    /// They stand for so many seconds before they set out.
    pub fn after(mut self, seconds: f32) -> Self {
        self.journey.sets_out = (seconds / STEP).round() as u64;
        self
    }

    /// They arrive on touching any part of `exit`, which holds the route's destination.
    pub fn into_exit(mut self, exit: Arc<Area>) -> Self {
        self.journey.exit = Some(exit);
        self
    }

    /// They start part of the way (0 to 1) along their first leg, in their lane.
    pub fn skip(&mut self, navigation: &Navigation, along: f32) {
        self.from =
            self.journey.corridor.spot_along(navigation.surface(), self.journey.lane, along);
    }

    /// Where they start.
    pub fn start(&self) -> Spot {
        self.from
    }
}

/// What a walker knows of their way.
#[derive(Clone, Debug)]
pub(crate) struct Journey {
    pub route: Route,
    /// Leads to the route's next stage.
    corridor: Corridor,
    exit: Option<Arc<Area>>,
    speed: f32,
    lane: f32,
    /// The step at which they start to walk.
    pub sets_out: u64,
}

/// A new leg that a walker has already begun, to be written to their journey.
pub(crate) struct Leg {
    stages_passed: usize,
    corridor: Corridor,
}

/// The most steps between two looks at the route: between kerbs and walls, and in the open.
const LONGEST_GLANCE: f32 = 15.0;
const LONGEST_GLANCE_IN_THE_OPEN: f32 = 40.0;

impl Journey {
    pub(crate) fn take(&mut self, leg: Leg) {
        self.route.skip(leg.stages_passed);
        self.corridor = leg.corridor;
    }

    /// Brings what [`look`](Self::look) reads into the cache; see [`Corridor::preload`].
    pub(crate) fn preload(&self, walker: &Walker) {
        std::hint::black_box((self.sets_out, self.route.stops(), self.route.destination()));
        self.corridor.preload(walker.passed);
    }

    /// Has the walker look at their route: sets their aim, or finds that they have arrived.
    pub(crate) fn look(
        &self,
        walker: &mut Walker,
        navigation: &Navigation,
        now: u64,
    ) -> Option<Leg> {
        if now < self.sets_out {
            walker.stand((self.sets_out - now) as f32);
            return None;
        }
        let remaining = self.way_to_end(walker, navigation);
        if remaining == Some(Vec2::ZERO) {
            walker.arrived = true;
            return None;
        }

        let here = walker.spot;
        let before_last = self.route.stages().take(self.route.stops());
        let stages_passed =
            before_last.take_while(|stage| here.at.distance(stage.spot.at) < stage.slack()).count();
        if stages_passed == 0 && self.steer(walker, &self.corridor, remaining, navigation) {
            return None;
        }
        let stage = self.route.stages().nth(stages_passed)?;
        let Some(corridor) = navigation.corridor(here, stage.spot, self.route.temperament()) else {
            walker.stand(LONGEST_GLANCE);
            return None;
        };
        walker.passed = 0;
        self.steer(walker, &corridor, remaining, navigation);
        Some(Leg { stages_passed, corridor })
    }

    /// The offset to the end of the trip, zero on arrival; `None` while that is legs or storeys away.
    fn way_to_end(&self, walker: &Walker, navigation: &Navigation) -> Option<Vec2> {
        /// One has reached a point, or touches an exit, from this many metres.
        const AT_POINT: f32 = 0.5;
        const AT_EXIT: f32 = 0.14;
        let (surface, end) = (navigation.surface(), self.route.destination());
        let (offset, near_enough) = match &self.exit {
            Some(exit) => (exit.offset_from(walker.spot.at), AT_EXIT),
            None if self.route.stops() == 0 => (walker.spot.at.to(end.at), AT_POINT),
            None => return None,
        };
        (surface.level(walker.spot) == surface.level(end))
            .then(|| if offset.length() < near_enough { Vec2::ZERO } else { offset })
    }

    /// Aims the walker down a corridor; false if they have strayed too far from it.
    fn steer(
        &self,
        walker: &mut Walker,
        corridor: &Corridor,
        remaining: Option<Vec2>,
        navigation: &Navigation,
    ) -> bool {
        /// People look again after this share of the way to whatever they are making for.
        const TRUST: f32 = 0.3;
        /// The aim is at least this many metres off, so that it is not reached between two looks.
        const NEAREST_AIM: f32 = 1.5;
        let (surface, here) = (navigation.surface(), walker.spot);
        let on_last_leg = corridor.end() == self.route.destination();
        let target = match remaining {
            Some(offset) if on_last_leg && self.exit.is_some() => here.at.moved(offset),
            _ => corridor.end().at,
        };
        let Some(bearing) = corridor.bearing(surface, here, &mut walker.passed, self.lane, target)
        else {
            return false;
        };
        walker.aim = here.at.moved(bearing.direction * bearing.holds_for.max(NEAREST_AIM));
        walker.free_speed = self.speed;

        let ahead =
            remaining.map_or(bearing.holds_for, |offset| offset.length().min(bearing.holds_for));
        let stride = walker.velocity.length().max(0.5 * self.speed) * STEP;
        let longest = if bearing.in_the_open { LONGEST_GLANCE_IN_THE_OPEN } else { LONGEST_GLANCE };
        walker.next_look = (TRUST * ahead / stride).clamp(1.0, longest) as u8;
        true
    }
}

impl Walker {
    fn stand(&mut self, steps: f32) {
        (self.aim, self.free_speed) = (self.spot.at, 0.0);
        self.next_look = steps.min(LONGEST_GLANCE) as u8;
    }
}
