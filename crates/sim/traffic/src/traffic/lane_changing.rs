//! Optional lane changes: strategic ones ahead of a turn, and tactical ones to overtake.
//!
//! A lane change begins where the driver's reservation ends, so it disturbs no existing
//! reservation.

use flaneur_plan::{Marking, Side};

use super::Traffic;
use super::scan::STANDING_GAP;
use super::zones::Zones;
use crate::course::Leg;
use crate::network::Role;
use crate::vehicle::{Driver, Motion};

/// The duration of a lane change, in seconds.
pub(super) const LANE_CHANGE_TIME: f64 = 2.5;
/// A leader within this distance beyond the reservation sets the speed of its lane, in metres.
const LOOK_AHEAD: f64 = 50.0;
/// The speed gain for which a driver changes lanes, in m/s.
pub(super) const MIN_SPEED_GAIN: f32 = 2.0;
/// A driver also changes to a lane whose queue is shorter by this much, in metres.
const MIN_QUEUE_GAIN: f64 = 12.0;
/// With this much of the edge left, a driver overtakes even in a lane that must be left again, in
/// metres.
const OVERTAKING_DISTANCE: f64 = 150.0;

/// The traffic in a lane, seen from the end of a driver's reservation.
struct LaneTraffic {
    /// The speed of the nearest leader, in m/s.
    speed: f32,
    /// The position that the nearest leader's tail is certain to reach.
    free_to: f64,
    /// Whether a vehicle that is not ahead has reserved the place of the lane change.
    is_taken: bool,
}

impl Traffic {
    pub(super) fn consider_lane_change(&mut self, slot: usize, driver: &mut Driver) {
        let (network, motion) = (self.network.clone(), self.state.motions[slot]);
        let index = driver.course.index_at(motion.reserved_to);
        let leg = driver.course.legs[index];
        let (track, kind) = (&network[leg.track], driver.trip.kind);
        let edge = &network[track.edge];
        let Some(own) = track.lane_index().filter(|_| edge.lanes.len() > 1) else { return };
        let length = kind.lane_change_length().max(LANE_CHANGE_TIME * f64::from(motion.speed));
        let (at, end) =
            (motion.reserved_to + 0.1, motion.reserved_to + 0.1 + length + kind.length());
        let is_changing =
            driver.course.legs.get(index + 1).is_some_and(|next| next.from <= motion.reserved_to);
        let last = (leg.start + track.length()).min(driver.finish.unwrap_or(f64::MAX));
        let has_stop = driver.visit.is_some_and(|visit| visit.at < last);
        if end > last || is_changing || has_stop || driver.committed_to > motion.reserved_to {
            return;
        }

        let (route_edge, here) =
            (driver.trip.route[leg.route_index], self.lane_traffic(slot, &motion, driver, &leg));
        let planner = self.committed_planner(driver);
        let keeps_right = network.city().plan().settings.driving_side == Side::Right;
        let sides = if keeps_right {
            [own.wrapping_sub(1), own + 1]
        } else {
            [own + 1, own.wrapping_sub(1)]
        };
        let cost =
            |lane, behind| planner.best_exit(lane, &route_edge, behind).map(|(_, cost)| cost);
        let is_beneficial = |&other: &usize| {
            let lane = edge.lanes[other];
            let Some(after) = cost(lane, end - leg.start) else { return false };
            let now = cost(leg.track, at - leg.start).unwrap_or(u8::MAX);
            let is_slow =
                here.speed < driver.free_speed - MIN_SPEED_GAIN && self.is_dashed(&leg, lane);
            if after >= now && !(is_slow && (after == now || last - end > OVERTAKING_DISTANCE)) {
                return false;
            }
            let beside = leg.beside(&network, lane, at);
            let there = self.lane_traffic(slot, &motion, driver, &beside);
            let is_better = after < now
                || there.speed > here.speed + MIN_SPEED_GAIN
                || (there.free_to > here.free_to + MIN_QUEUE_GAIN && there.speed >= here.speed);
            let zones = &network.conflicts_on(lane, network[lane].size_class(kind)).zones;
            let is_open = zones
                .iter()
                .all(|zone| beside.start + zone.to < at || beside.start + zone.from > end);
            is_better && is_open && !there.is_taken && there.free_to > end + STANDING_GAP
        };
        let open = planner.reachable(leg.track, at - leg.start);
        let has_room = here.free_to > at + length + STANDING_GAP;
        let chosen =
            sides.into_iter().filter(|it| has_room && open.contains(it)).find(is_beneficial);
        if let Some(other) = chosen
            && Zones::of(&network, driver, motion.reserved_to, end).free_until(motion.reserved_to)
                > end
        {
            self.try_change(slot, driver, |traffic, driver| {
                traffic.cut_course(slot, driver, index);
                traffic.add_lane_change(slot, driver, edge.lanes[other], at, length);
                traffic.complete_edge(slot, driver, at + length);
                true
            });
        }
    }

    fn is_dashed(&self, leg: &Leg, lane: crate::network::TrackId) -> bool {
        let [Role::Lane(a, _), Role::Lane(b, _)] =
            [leg.track, lane].map(|it| self.network[it].role)
        else {
            return false;
        };
        let marking = self.network.city()[a.link].lanes[usize::from(a.index.min(b.index))].marking;
        matches!(marking, Marking::Dashed | Marking::Unmarked)
    }

    fn lane_traffic(
        &self,
        slot: usize,
        motion: &Motion,
        driver: &Driver,
        leg: &Leg,
    ) -> LaneTraffic {
        let mut ahead =
            LaneTraffic { speed: driver.free_speed, free_to: f64::MAX, is_taken: false };
        for user in
            self.state.users[leg.track.0 as usize].iter().filter(|it| it.slot != slot as u32)
        {
            let (other, shift) = (&self.state.motions[user.slot as usize], leg.start - user.start);
            let [tail, last_tail] =
                [other.front, other.reserved_to].map(|it| it + shift - f64::from(other.length));
            if other.reserved_to <= user.from
                || other.reserved_to.min(user.to) + shift < motion.reserved_to
                || tail > user.to + shift
            {
                continue;
            }
            ahead.is_taken |= tail < motion.front + STANDING_GAP + 0.5 * f64::from(motion.speed);
            if !other.will_arrive && last_tail < ahead.free_to {
                ahead.free_to = last_tail;
                if tail < motion.reserved_to + LOOK_AHEAD {
                    ahead.speed = other.speed.min(driver.free_speed);
                }
            }
        }
        // An obstacle on the lane counts as a vehicle that stands there.
        for covered in self.state.obstacles.covering(leg.track) {
            let tail = leg.start + covered.start;
            if leg.start + covered.end > motion.reserved_to && tail < ahead.free_to {
                ahead.free_to = tail;
                if tail < motion.reserved_to + LOOK_AHEAD {
                    ahead.speed = 0.0;
                }
            }
        }
        ahead
    }
}
