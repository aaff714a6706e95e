//! Changing lanes by choice: early for a turn, or to pass someone slower.
//!
//! A change begins where the driver's claim ends, so it disturbs no claim that has been made.

use flaneur_plan::{Marking, Side};

use super::Traffic;
use super::scan::STANDING_GAP;
use super::zones::Zones;
use crate::course::Leg;
use crate::network::Role;
use crate::vehicle::{Driver, Motion};

/// A change takes this many seconds.
const DURATION: f64 = 2.5;
/// Someone within this many metres beyond one's claim sets the pace of their lane.
const SIGHT: f64 = 50.0;
/// A lane must be faster by this many metres a second, or its queue shorter by this many metres.
const GAIN: f32 = 2.0;
const SHORTER: f64 = 12.0;
/// With this many metres of the way left, one also passes in a lane that must be left again.
const AMPLE: f64 = 150.0;

/// How a lane looks from the end of a driver's claim.
struct Outlook {
    /// The speed of the nearest ahead, and the least place that their tail will get to.
    pace: f32,
    room: f64,
    /// Whether someone who is not ahead has claimed the place of the change.
    is_taken: bool,
}

impl Traffic {
    pub(super) fn consider_lanes(&mut self, slot: usize, driver: &mut Driver) {
        let (network, motion) = (self.network.clone(), self.state.motions[slot]);
        let place = driver.course.place_of(motion.limit);
        let leg = driver.course.legs[place];
        let (track, kind) = (&network[leg.track], driver.trip.kind);
        let way = &network[track.way];
        let Some(own) = track.place().filter(|_| way.lanes.len() > 1) else { return };
        let length = kind.shift_length().max(DURATION * f64::from(motion.speed));
        let (at, end) = (motion.limit + 0.1, motion.limit + 0.1 + length + kind.length());
        let is_changing =
            driver.course.legs.get(place + 1).is_some_and(|next| next.from <= motion.limit);
        let last = (leg.start + track.length()).min(driver.finish.unwrap_or(f64::MAX));
        let has_call = driver.call.is_some_and(|call| call.at < last);
        if end > last || is_changing || has_call || driver.booked > motion.limit {
            return;
        }

        let (step, here) = (driver.trip.steps[leg.step], self.outlook(slot, &motion, driver, &leg));
        let planner = self.follower(driver);
        let keeps_right = network.city().plan().settings.driving_side == Side::Right;
        let sides = if keeps_right {
            [own.wrapping_sub(1), own + 1]
        } else {
            [own + 1, own.wrapping_sub(1)]
        };
        let trouble =
            |lane, behind| planner.best_exit(lane, &step, behind).map(|(_, trouble)| trouble);
        let is_worth_it = |&other: &usize| {
            let lane = way.lanes[other];
            let Some(after) = trouble(lane, end - leg.start) else { return false };
            let now = trouble(leg.track, at - leg.start).unwrap_or(u8::MAX);
            let is_slow = here.pace < driver.free_speed - GAIN && self.is_dashed(&leg, lane);
            if after >= now && !(is_slow && (after == now || last - end > AMPLE)) {
                return false;
            }
            let beside = leg.beside(&network, lane, at);
            let there = self.outlook(slot, &motion, driver, &beside);
            let is_better = after < now
                || there.pace > here.pace + GAIN
                || (there.room > here.room + SHORTER && there.pace >= here.pace);
            let zones = &network.room(lane, network[lane].gauge(kind)).zones;
            let is_open = zones
                .iter()
                .all(|zone| beside.start + zone.to < at || beside.start + zone.from > end);
            is_better && is_open && !there.is_taken && there.room > end + STANDING_GAP
        };
        let open = planner.reachable(leg.track, at - leg.start);
        let has_room = here.room > at + length + STANDING_GAP;
        let chosen = sides.into_iter().filter(|it| has_room && open.contains(it)).find(is_worth_it);
        if let Some(other) = chosen
            && Zones::of(&network, driver, motion.limit, end).free_until(motion.limit) > end
        {
            self.cut_course(slot, driver, place);
            self.add_shift(slot, driver, way.lanes[other], at, length);
            self.finish_way(slot, driver, at + length);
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

    fn outlook(&self, slot: usize, motion: &Motion, driver: &Driver, leg: &Leg) -> Outlook {
        let mut outlook = Outlook { pace: driver.free_speed, room: f64::MAX, is_taken: false };
        for hold in
            self.state.holds[leg.track.0 as usize].iter().filter(|it| it.slot != slot as u32)
        {
            let (other, shift) = (&self.state.motions[hold.slot as usize], leg.start - hold.start);
            let [tail, last_tail] =
                [other.front, other.limit].map(|it| it + shift - f64::from(other.length));
            if other.limit <= hold.from
                || other.limit.min(hold.to) + shift < motion.limit
                || tail > hold.to + shift
            {
                continue;
            }
            outlook.is_taken |= tail < motion.front + STANDING_GAP + 0.5 * f64::from(motion.speed);
            if !other.leaves && last_tail < outlook.room {
                outlook.room = last_tail;
                if tail < motion.limit + SIGHT {
                    outlook.pace = other.speed.min(driver.free_speed);
                }
            }
        }
        // An obstacle on the lane counts as a vehicle that stands there.
        for covered in self.state.obstacles.covering(leg.track) {
            let tail = leg.start + covered.start;
            if leg.start + covered.end > motion.limit && tail < outlook.room {
                outlook.room = tail;
                if tail < motion.limit + SIGHT {
                    outlook.pace = 0.0;
                }
            }
        }
        outlook
    }
}
