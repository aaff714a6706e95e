//! Yielding to pedestrians, and the footprints by which pedestrians see vehicles.

use flaneur_city::{Footprint, Reach};
use flaneur_geom::{Bounds, Rectangle};
use flaneur_plan::CrossingKind;
use rayon::prelude::*;
use smallvec::SmallVec;

use super::car_following::seconds_to;
use super::scan::STANDING_GAP;
use super::{STEP, Traffic};
use crate::network::Crosswalk;
use crate::vehicle::{Driver, MIN_ADVANCE, Motion, Yielding};
use crate::{Kind, Network, Pedestrian, People, Section};

/// The steps between two of a driver's checks for pedestrians.
const CHECK_INTERVAL: u64 = 3;
/// The distance between the positions ahead at which the body is tested, in metres.
const SAMPLE_SPACING: f64 = 1.0;
/// Pedestrians are noticed within this distance of the vehicle's side, in metres.
const SIDE_RANGE: f64 = 2.5;
/// Pedestrians are noticed within this distance if there is a crossing ahead, in metres.
const CROSSING_RANGE: f64 = 6.0;
/// The clearance from a pedestrian on the pavement, in metres.
const PAVEMENT_CLEARANCE: f64 = 0.08;
/// The clearance from a pedestrian on the road, in metres.
const ROAD_CLEARANCE: f64 = 0.25;
/// The clearance from a pedestrian that is enforced in all cases, in metres.
const MIN_CLEARANCE: f64 = 0.03;
/// A pedestrian this far above or below a vehicle is on another level, in metres.
pub(super) const LEVEL_SEPARATION: f64 = 2.2;
/// The highest deceleration that a driver accepts to let a pedestrian cross, in m/s².
const YIELD_DECELERATION: f64 = 3.5;
/// After standing this long for pedestrians, a driver creeps forward, in seconds.
const PATIENCE: f32 = 12.0;
/// The distance for which the driver then creeps forward, in metres.
const CREEP_DISTANCE: f64 = 9.0;
/// The patience of a tram, and of a vehicle that already stands across a crossing, in seconds.
const SHORT_PATIENCE: f32 = 2.0;
/// Above this speed, a driver's waiting time is reset, in m/s.
const WALKING_SPEED: f64 = 1.5;
/// One driver in this many also stops for pedestrians who wait at an unmarked crossing.
const COURTESY_RATIO: u32 = 4;

/// A vehicle's first section and its rectangle, with the front at a position.
fn first_section(network: &Network, driver: &Driver, front: f64) -> (Rectangle, Section) {
    let kind = driver.trip.kind;
    let first =
        kind.sections(|at| driver.course.point(network, at), front).next().unwrap_or_default();
    (kind.ground(&first), first)
}

/// Whether a driver can still stop comfortably before a crossing, and is not creeping forward.
fn can_yield(motion: &Motion, driver: &Driver, crosswalk: &Crosswalk) -> bool {
    let braking_distance = f64::from(motion.speed).powi(2) / (2.0 * YIELD_DECELERATION);
    motion.front >= driver.yielding.creeps_until && motion.front + braking_distance < crosswalk.from
}

/// Whether moving the front from one position to another would bring the body against a pedestrian.
pub(super) fn would_touch(
    network: &Network,
    driver: &Driver,
    fronts: [f64; 2],
    people: &dyn People,
) -> bool {
    let kind = driver.trip.kind;
    let [before, after] =
        fronts.map(|front| kind.sections(|at| driver.course.point(network, at), front));
    let mut touches = false;
    for (old, new) in before.zip(after).filter(|_| fronts[1] != fronts[0]) {
        let [was, will_be] = [old, new].map(|section| kind.ground(&section));
        people.near(will_be.bounds().grown(0.5), &mut |person| {
            let at = person.position.truncate();
            let distance = will_be.distance(at);
            // Someone who is over or under the vehicle already is freed only if it drives on.
            touches |= distance < person.radius + MIN_CLEARANCE
                && was.distance(at) > distance.max(0.0)
                && new.height_of(person.position).abs() < LEVEL_SEPARATION;
        });
    }
    touches
}

impl Traffic {
    /// Updates the reaction to pedestrians of the drivers that are due.
    pub(super) fn yield_to_people(&mut self, people: &dyn People) {
        /// A vehicle slower than this counts as standing, in m/s.
        const STANDING_SPEED: f32 = 0.7;
        let now = self.state.steps;
        let slots = (0..self.state.drivers.len()).into_par_iter().with_min_len(256);
        let due = slots.filter(|&slot| (now + slot as u64).is_multiple_of(CHECK_INTERVAL));
        let yielding = |slot: usize| {
            let driver = self.state.drivers[slot].as_deref()?;
            let is_idle = people.is_empty() && !driver.yielding.has_people_near;
            (!is_idle).then(|| (slot, self.yielding(&self.state.motions[slot], driver, people)))
        };
        for (slot, yielding) in due.filter_map(yielding).collect::<Vec<_>>() {
            if let Some(driver) = &mut self.state.drivers[slot] {
                driver.yielding = yielding;
                let motion = &mut self.state.motions[slot];
                motion.is_held_up_by_people = motion.speed < STANDING_SPEED
                    && yielding.stop.is_some()
                    && yielding.wait_time > SHORT_PATIENCE;
                if super::reversing::should_reverse(driver, now) {
                    self.with_driver(slot, |it, driver| it.reverse(slot, driver, people));
                }
            }
        }
    }

    fn yielding(&self, motion: &Motion, driver: &Driver, people: &dyn People) -> Yielding {
        let (network, speed) = (&*self.network, f64::from(motion.speed));
        let sight = super::reservation::braking_horizon(motion, driver);
        let (tail, end) = (motion.front - f64::from(motion.length), motion.front + sight);
        let positions =
            (0..=((end - tail) / 5.0) as u32 + 1).map(|n| (tail + 5.0 * f64::from(n)).min(end));
        let bounds = Bounds::of(positions.map(|at| driver.course.point(network, at).truncate()));
        let crosswalks = self.crosswalks(driver, motion.front, end);
        let beside = if crosswalks.is_empty() { SIDE_RANGE } else { CROSSING_RANGE };
        let mut near: SmallVec<[Pedestrian; 16]> = SmallVec::new();
        let width = driver.trip.kind.section_size().y;
        if let Some(bounds) = bounds {
            people.near(bounds.grown(beside + width / 2.0), &mut |person| near.push(person));
        }

        let mut stop = None;
        if !near.is_empty() && motion.reserved_to > motion.front {
            let stop_in_path = self.stop_for_pedestrian(
                motion,
                driver,
                end.min(motion.reserved_to + SAMPLE_SPACING),
                &near,
            );
            let wanted =
                crosswalks.iter().filter(|it| can_yield(motion, driver, it)).filter(|it| {
                    let yields_to_all = self.yields_to_waiting(motion, it);
                    let has_right = |person: &&Pedestrian| {
                        yields_to_all || (person.is_on_road && it.kind == CrossingKind::Unmarked)
                    };
                    near.iter()
                        .filter(has_right)
                        .any(|person| self.is_about_to_cross(person, driver, it))
                });
            stop = wanted
                .map(|it| (it.from - 1.0).max(motion.front))
                .chain(stop_in_path)
                .reduce(f64::min);
        }
        let mut yielding = Yielding { has_people_near: !near.is_empty(), stop, ..driver.yielding };
        let is_stopped =
            yielding.would_touch || stop.is_some_and(|it| it < motion.front + 2.0 * SAMPLE_SPACING);
        let seconds = (CHECK_INTERVAL as f64 * STEP) as f32;
        if speed > WALKING_SPEED {
            (yielding.wait_time, yielding.creep_time, yielding.reversed) = (0.0, 0.0, 0.0);
        } else if !self.has_room_ahead(motion, driver) {
            // Time in a queue counts as waiting too. Otherwise each vehicle of the queue would wait
            // its full time.
            let queued = if motion.is_held_at_signal { 0.0 } else { seconds };
            yielding.wait_time = (yielding.wait_time + queued).min(PATIENCE - SHORT_PATIENCE);
            yielding.creep_time = 0.0;
        } else if is_stopped {
            let is_across =
                !self.crosswalks(driver, tail, motion.front - SAMPLE_SPACING).is_empty();
            let is_urgent = is_across || yielding.would_touch || driver.trip.kind == Kind::Tram;
            yielding.wait_time += seconds;
            if yielding.wait_time > if is_urgent { SHORT_PATIENCE } else { PATIENCE } {
                yielding.creeps_until = motion.front + CREEP_DISTANCE;
                yielding.creep_time += seconds;
            }
        }
        yielding
    }

    /// Whether the vehicle could advance if there were no pedestrians.
    fn has_room_ahead(&self, motion: &Motion, driver: &Driver) -> bool {
        let behind_others = driver.leaders.iter().filter_map(|leader| {
            let other = &self.state.motions[leader.slot as usize];
            (other.id == leader.id)
                .then(|| leader.start.max(other.front + leader.offset - STANDING_GAP))
        });
        behind_others.chain(driver.obstacle_stop).fold(motion.reserved_to, f64::min)
            > motion.front + MIN_ADVANCE
    }

    /// The position at which to stop for the first pedestrian who is in the vehicle's path, or is
    /// about to be.
    fn stop_for_pedestrian(
        &self,
        motion: &Motion,
        driver: &Driver,
        end: f64,
        near: &[Pedestrian],
    ) -> Option<f64> {
        /// The time for which a pedestrian on the road is expected to keep walking, in seconds.
        const PREDICTION_TIME: f64 = 1.0;
        let (now, _) = first_section(&self.network, driver, motion.front);
        let is_creeping = motion.front < driver.yielding.creeps_until;
        // Even a creeping vehicle stays a body's width from people, or it could trap one at a wall.
        let positions = (1..).map(|n| motion.front + SAMPLE_SPACING * f64::from(n));
        let is_taken = |&front: &f64| {
            let (ground, section) = first_section(&self.network, driver, front);
            near.iter().any(|person| {
                let at = person.position.truncate();
                let anticipates = person.is_on_road && !is_creeping;
                let margin =
                    person.radius + if anticipates { ROAD_CLEARANCE } else { PAVEMENT_CLEARANCE };
                let soon = at
                    + person.heading
                        * person.speed
                        * if anticipates { PREDICTION_TIME } else { 0.0 };
                let nears = |at| ground.distance(at) < margin.min(now.distance(at) - 0.01);
                (nears(at) || nears(soon))
                    && now.distance(at) > 0.0
                    && section.height_of(person.position).abs() < LEVEL_SEPARATION
            })
        };
        let first = positions.take_while(|&front| front <= end).find(is_taken)?;
        Some((first - 1.5 * SAMPLE_SPACING).max(motion.front))
    }

    /// The crossings on a course that end after `front` and begin before `end`, in odometer
    /// positions.
    fn crosswalks(&self, driver: &Driver, front: f64, end: f64) -> SmallVec<[Crosswalk; 2]> {
        let legs = driver.course.legs.iter().take_while(|leg| leg.from < end + 3.0);
        let all = legs.flat_map(|leg| {
            let moved = |it: &Crosswalk| Crosswalk {
                from: leg.start + it.from,
                to: leg.start + it.to,
                ..*it
            };
            self.network[leg.track]
                .crosswalks
                .iter()
                .map(moved)
                .filter(|it| it.to > leg.from && it.from < leg.to)
        });
        all.filter(|it| it.to > front && it.from < end).collect()
    }

    /// Whether a driver yields to pedestrians who wait at a crossing.
    fn yields_to_waiting(&self, motion: &Motion, crosswalk: &Crosswalk) -> bool {
        match crosswalk.kind {
            CrossingKind::Unmarked => motion.id.0.is_multiple_of(COURTESY_RATIO),
            CrossingKind::Signalled => self.is_green_for_pedestrians(crosswalk.id),
            _ => true,
        }
    }

    /// Whether a pedestrian is about to cross the vehicle's path at a crossing: walking and nearly
    /// there, or waiting as far off as the opposite kerb.
    fn is_about_to_cross(
        &self,
        person: &Pedestrian,
        driver: &Driver,
        crosswalk: &Crosswalk,
    ) -> bool {
        /// A walking pedestrian within this distance of the vehicle's path is about to cross, in
        /// metres.
        const APPROACH_DISTANCE: f64 = 3.5;
        /// A pedestrian slower than this is waiting, in m/s.
        const STANDING_SPEED: f64 = 0.3;
        let [a, b] =
            [crosswalk.from, crosswalk.to].map(|at| driver.course.point(&self.network, at));
        let (axis, length) = (b - a).truncate().normalize_and_length();
        let half = glam::DVec2::new(length / 2.0 + 0.5, driver.trip.kind.section_size().y / 2.0);
        let ground = Rectangle { centre: a.midpoint(b).truncate(), axis, half };
        let reach =
            if person.speed < STANDING_SPEED { CROSSING_RANGE - 0.5 } else { APPROACH_DISTANCE };
        let across = axis.perp_dot(person.heading);
        let leads_over = |direction| {
            (ground.crossed_by(person.position.truncate(), direction, ROAD_CLEARANCE))
                .is_some_and(|[enters, _]| enters < reach)
        };
        // A pedestrian who waits at a corner of the crossing may face slightly past it.
        across.abs() > 0.5
            && (person.position.z - a.z).abs() < LEVEL_SEPARATION
            && (leads_over(person.heading) || leads_over(axis.perp() * across.signum()))
    }

    /// Each vehicle as pedestrians see it. The ground ahead of a vehicle costs more to compute than
    /// the rest, so it is included only on request.
    #[doc(hidden)]
    pub fn footprints(&self, with_ground_ahead: bool) -> Vec<Footprint> {
        let all = self.state.drivers.par_iter().zip(&self.state.motions).with_min_len(256);
        let footprint = |(driver, motion): (&Option<Box<Driver>>, &Motion)| {
            let (driver, kind) = driver.as_deref().map(|it| (it, it.trip.kind))?;
            let path = |at| driver.course.point(&self.network, at);
            Some(Footprint {
                bodies: driver.bodies(&self.network, motion.front).collect(),
                ends: [motion.front - kind.length(), motion.front].map(path),
                speed: motion.speed,
                ahead: if with_ground_ahead {
                    self.ground_ahead(motion, driver)
                } else {
                    Vec::new()
                },
                insists_for: (motion.front < driver.yielding.creeps_until
                    && self.has_room_ahead(motion, driver))
                .then_some(driver.yielding.creep_time),
            })
        };
        all.filter_map(footprint).collect()
    }

    fn ground_ahead(&self, motion: &Motion, driver: &Driver) -> Vec<Reach> {
        /// How far ahead pedestrians predict a vehicle's path, in seconds.
        const PREDICTION_HORIZON: f64 = 8.0;
        /// A vehicle faster than this is expected to drive on beyond its reservation, unless a
        /// signal holds it, in m/s.
        const MOVING_SPEED: f32 = 2.0;
        let is_free = motion.speed > MOVING_SPEED && !motion.is_held_at_signal;
        let end = (motion.front + PREDICTION_HORIZON * f64::from(motion.speed) + 6.0)
            .min(if is_free { driver.course.last().to } else { motion.reserved_to });
        // Pedestrians do not wait for a vehicle that is behind a standing leader.
        let behind_queue = driver.leaders.iter().filter_map(|leader| {
            let other = &self.state.motions[leader.slot as usize];
            let stands = other.id == leader.id && other.speed < MOVING_SPEED;
            stands.then(|| leader.start.max(other.front + leader.offset))
        });
        let end = behind_queue.chain(driver.obstacle_stop).fold(end, f64::min);
        let crosswalks = self.crosswalks(driver, motion.front, end);
        let is_creeping = motion.front < driver.yielding.creeps_until;
        let is_waiting = motion.speed < 1.0 && driver.yielding.stop.is_some() && !is_creeping;
        let stride = driver.trip.kind.section_size().x.min(4.0);
        let mut ahead = Vec::new();
        let mut from = motion.front;
        while from < end - 0.1 {
            // The nearest pieces are the shortest, since the exact shape of a turn matters most
            // there.
            let to = (from + if ahead.len() < 2 { stride / 2.0 } else { stride }).min(end);
            let stops_before = |it: &Crosswalk| {
                it.from - 1.5 < to
                    && can_yield(motion, driver, it)
                    && self.yields_to_waiting(motion, it)
            };
            let yields = is_waiting
                || crosswalks.iter().any(|it| stops_before(it) && it.to + 1.5 > from - stride);
            let (ground, _) = first_section(&self.network, driver, to);
            ahead.push(Reach { ground, seconds: seconds_to(motion, driver, from), yields });
            from = to;
        }
        ahead
    }
}
