//! Route following: from leg to leg, along each corridor, and together with a party.

use flaneur_nav::{SteeringParams, Temperament};
use glam::Vec2;

use super::timing::*;
use super::{Journey, SteeringUpdate};
use crate::walker::Flag;
use crate::{Activity, STEP};

impl SteeringUpdate<'_> {
    /// Aims the walker along its route. Returns false if the next waypoint cannot be reached. If a
    /// new one lies in congestion, the walker asks for another route, unless `is_fresh` says that
    /// this one was just planned.
    pub(super) fn follow_route(&mut self, remaining: Option<Vec2>, is_fresh: bool) -> bool {
        let (here, route) = (self.walker.spot, &self.journey.route);
        let before_last = route.waypoints().take(route.waypoints_before_destination());
        let near = before_last.take_while(|it| here.at.distance(it.spot.at) < it.passing_radius());
        let passed = (1..).zip(near).last();
        if passed.is_none() && self.steer(remaining) {
            return true;
        }
        let (navigation, temperament) = (self.context.navigation, self.cost_profile());
        let Journey { route, corridor: old, .. } = self.journey.to_mut();
        route.skip(passed.map_or(0, |(count, _)| count));
        let next = route.next_waypoint().spot;
        let corridor = match passed {
            Some((_, passed)) => {
                self.wants_route = !is_fresh && navigation.is_congested(next);
                navigation.next_corridor((here, old), (passed, next), temperament)
            }
            None => navigation.corridor(here, next, temperament),
        };
        let Some(corridor) = corridor
            .filter(|it| navigation.is_closed(here) || !navigation.leads_over_closed_ground(it, 0))
        else {
            return false;
        };
        (self.journey.to_mut().corridor, self.walker.passed) = (corridor, 0);
        self.steer(remaining)
    }

    /// The temperament for the next leg. Now and then a lazy walker takes a leg as an ordinary one
    /// would.
    fn cost_profile(&self) -> Temperament {
        /// That happens on one leg in this many.
        const ORDINARY_LEG_PERIOD: u32 = 4;
        let usual = self.journey.route.temperament();
        let key = self.journey.party_key(self.walker);
        let leg = key.wrapping_add(self.journey.route.waypoints_before_destination() as u32);
        if usual.laziness > usual.caution && leg.is_multiple_of(ORDINARY_LEG_PERIOD) {
            Temperament::ORDINARY.with_body_of(usual)
        } else {
            usual
        }
    }

    /// Aims the walker along its lane or corridor. Returns false if it has strayed too far from the
    /// corridor.
    fn steer(&mut self, remaining: Option<Vec2>) -> bool {
        let (walker, journey) = (&mut *self.walker, &*self.journey);
        let (surface, here, corridor) =
            (self.context.navigation.surface(), walker.spot, &journey.corridor);
        let stride = walker.velocity.length().max(0.5 * journey.speed) * STEP;
        let longest_clear = if journey.party.is_none() {
            MAX_STEERING_INTERVAL_IN_THE_OPEN
        } else {
            MAX_STEERING_INTERVAL
        };
        let course = walker.course();
        let is_free = walker.activity == Activity::FreeWalk || walker.free_speed == 0.0;
        let hindrance = if is_free { 0.0 } else { (1.0 - walker.pace / journey.speed).max(0.0) };
        let params = SteeringParams {
            lane: journey.lane,
            hindrance,
            radius: walker.radius(),
            step_free: walker.is(Flag::StepFree),
        };
        let place = corridor.place_of(here.triangle, walker.passed.into());
        if let Some(place) = place
            && let Some(aim) = corridor.aim_in_lane(surface, here, place, course, params)
        {
            walker.passed = place.try_into().unwrap_or(u16::MAX);
            (walker.aim, walker.free_speed) = (aim, journey.speed);
            walker.set(Flag::InFile, false);
            let steps = UPDATE_SHARE_IN_LANE * here.at.distance(aim) / stride;
            walker.steering_timer = steps.clamp(1.0, longest_clear) as u8;
            return true;
        }

        let on_last_leg = corridor.end() == journey.route.destination();
        let target = match remaining {
            Some(offset) if on_last_leg && journey.exit.is_some() => here.at.moved(offset),
            _ => corridor.end().at,
        };
        let Some(bearing) =
            corridor.bearing(surface, here, (place, &mut walker.passed), params, target)
        else {
            return false;
        };
        walker.aim = here.at.moved(bearing.direction * bearing.holds_for.max(NEAREST_AIM));
        walker.free_speed = journey.speed;
        let is_in_file =
            !bearing.in_the_open && corridor.is_single_file(surface, here.at, walker.passed);
        walker.set(Flag::InFile, is_in_file);

        let to_goal = remaining.map_or(f32::MAX, |offset| UPDATE_SHARE * offset.length() / stride);
        let longest = if bearing.in_the_open { longest_clear } else { MAX_STEERING_INTERVAL };
        let mut steps = (UPDATE_SHARE * bearing.holds_for / stride).min(longest);
        if !matches!(walker.activity, Activity::NearAdjustment | Activity::Wait) {
            steps = (UNDISTURBED_FACTOR * steps).max(MIN_STEERING_INTERVAL);
        }
        walker.steering_timer = steps.min(to_goal).max(1.0) as u8;
        true
    }

    /// Slows a walker who is ahead of its party, and speeds up one who is behind.
    pub(super) fn keep_with_party(&mut self) {
        /// The share of its speed that a walker gives up for each metre that it is ahead.
        const PER_METRE: f32 = 0.2;
        /// The lowest speed factor.
        const SLOWEST: f32 = 0.5;
        /// The highest speed factor.
        const FASTEST: f32 = 1.2;
        /// A walker farther than this from the middle of its party ignores the party, in metres.
        const LOST: f32 = 12.0;
        let (walker, context) = (&mut *self.walker, self.context);
        if walker.is(Flag::InParty)
            && let Some(offset) = context.parties.offset_to_middle(walker, context.now)
            && offset.length() < LOST
        {
            let lead = -offset.dot(walker.course());
            walker.free_speed *= (1.0 - PER_METRE * lead).clamp(SLOWEST, FASTEST);
        }
    }
}
