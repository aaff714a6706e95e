//! What the lights show, and whether a driver may pass the lines ahead.

use flaneur_city::{Aspect, CrossingId};

use super::Traffic;
use super::following::seconds_to;
use crate::vehicle::{Driver, Motion};

/// A driver comes to a stop within this many metres of a stop sign's line, or of their limit.
const AT_THE_LINE: f64 = 0.5;
/// Someone who would reach the lights later than this many seconds from now goes by what they show now.
const TOO_FAR_TO_JUDGE: f32 = 7.0;

impl Traffic {
    /// Whether the stop signs and lights between the end of a claim and `to` let it grow.
    ///
    /// Only the first lights count. Those after them with no place of rest between are part of the
    /// same junction to a driver, who would otherwise wait for ever if they are never green together.
    pub(super) fn may_pass_lines(&self, motion: &Motion, driver: &mut Driver, to: f64) -> bool {
        let network = &*self.network;
        let mut first: Option<(f64, &crate::network::Light)> = None;
        for (place, leg) in
            driver.course.legs.iter().enumerate().filter(|(_, leg)| leg.to >= motion.limit)
        {
            let track = &network[leg.track];
            let is_ahead = |along: f64| {
                let at = leg.start + along;
                at >= motion.limit.max(leg.from) && at <= to.min(leg.to + 1e-6)
            };
            let has_sign =
                track.stop_line.is_some_and(|(line, must_halt)| must_halt && is_ahead(line));
            if has_sign && driver.halted_on != Some(leg.track) {
                if motion.speed > 0.0 || motion.limit - motion.front > AT_THE_LINE {
                    return false;
                }
                driver.halted_on = Some(leg.track);
            }
            let turn =
                driver.course.legs.get(place + 1).and_then(|next| network[next.track].turn());
            let lights = track.lights.iter().filter(|light| is_ahead(light.along));
            for light in lights.filter(|it| {
                it.turns.is_empty() || turn.is_some_and(|turn| it.turns.contains(&turn))
            }) {
                if first.is_none_or(|(at, _)| leg.start + light.along < at) {
                    first = Some((leg.start + light.along, light));
                }
            }
        }
        first.is_none_or(|(at, light)| {
            let controller = &network.city().controllers()[light.controller];
            let seconds = seconds_to(motion, driver, at);
            let then = || controller.aspect(light.group, self.clock() + f64::from(seconds));
            controller.aspect(light.group, self.clock()) == Aspect::Green
                && (seconds > TOO_FAR_TO_JUDGE || then() != Aspect::Red)
        })
    }

    /// Whether people have green at a crossing with lights.
    pub(super) fn is_green_for_people(&self, crossing: CrossingId) -> bool {
        self.network.walk_light(crossing).is_some_and(|(controller, group)| {
            self.network.city().controllers()[controller].aspect(group, self.clock())
                == Aspect::Green
        })
    }
}
