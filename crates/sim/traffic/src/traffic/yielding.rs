//! Drivers among people: whom they stop for, and what people are shown of them.

use flaneur_city::{Footprint, Reach};
use flaneur_geom::{Bounds, Rectangle};
use flaneur_plan::CrossingKind;
use rayon::prelude::*;
use smallvec::SmallVec;

use super::following::seconds_to;
use super::scan::STANDING_GAP;
use super::{STEP, Traffic};
use crate::network::Crosswalk;
use crate::vehicle::{Driver, Motion, WORTH_MOVING, Yielding};
use crate::{Kind, Network, Pedestrian, People};

/// The steps between two looks at the people near by.
const GLANCE: u64 = 3;
/// The metres between two of the places ahead at which a driver pictures their vehicle.
const STRIDE: f64 = 1.0;
/// People are noticed from this many metres beside the way, and from the second at a crossing.
const BESIDE: f64 = 2.5;
const AT_CROSSING: f64 = 6.0;
/// The metres that a driver keeps from someone on the pavement, and from someone on the road.
const PAST_PAVEMENT: f64 = 0.08;
const PAST_ROAD: f64 = 0.25;
/// Whatever else happens, a vehicle comes no closer than this to anyone.
const UNTOUCHED: f64 = 0.03;
/// People this far above or below a vehicle are on another level.
pub(super) const STOREY: f64 = 2.0;
/// A driver brakes this hard to let someone cross, in metres a second squared.
const COURTEOUS_BRAKING: f64 = 3.5;
/// After standing so many seconds for people, a driver pushes gently on for so many metres.
const PATIENCE: f32 = 12.0;
const INSISTENCE: f64 = 9.0;
/// A tram, and whoever stands across a crossing already, waits only so many seconds.
const SHORT_PATIENCE: f32 = 2.0;
/// Faster than this, in metres a second, a driver is under way again.
const WALKING_PACE: f64 = 1.5;
/// One driver in so many also stops for those who wait at a crossing that has no markings.
const KINDLY: u32 = 4;

/// The ground that a vehicle's first section covers with its front at a place, and its height.
fn leading(network: &Network, driver: &Driver, front: f64) -> (Rectangle, f64) {
    let kind = driver.trip.kind;
    let first =
        kind.sections(|at| driver.course.point(network, at), front).next().unwrap_or_default();
    (kind.ground(&first), first.position.z)
}

/// Whether a driver can still stop gently before a crossing, and is not pushing on.
fn can_yield(motion: &Motion, driver: &Driver, crosswalk: &Crosswalk) -> bool {
    let braking = f64::from(motion.speed).powi(2) / (2.0 * COURTEOUS_BRAKING);
    motion.front >= driver.yielding.insists_until && motion.front + braking < crosswalk.from
}

/// Whether moving the front from one place to another would bring the body against someone.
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
    for (old, new) in before.zip(after).filter(|_| fronts[1] > fronts[0]) {
        let [was, will_be] = [old, new].map(|section| kind.ground(&section));
        people.near(will_be.bounds().grown(0.5), &mut |person| {
            let at = person.position.truncate();
            let distance = will_be.distance(at);
            touches |= distance < person.radius + UNTOUCHED
                && distance < was.distance(at)
                && (person.position.z - new.position.z).abs() < STOREY;
        });
    }
    touches
}

impl Traffic {
    /// Has those whose turn it is look for people in their way.
    pub(super) fn yield_to_people(&mut self, people: &dyn People) {
        let now = self.state.steps;
        let slots = (0..self.state.drivers.len()).into_par_iter().with_min_len(256);
        let due = slots.filter(|&slot| (now + slot as u64).is_multiple_of(GLANCE));
        let yielding = |slot: usize| {
            let driver = self.state.drivers[slot].as_ref()?;
            let is_idle = people.is_empty() && !driver.yielding.has_people_near;
            (!is_idle).then(|| (slot, self.yielding(&self.state.motions[slot], driver, people)))
        };
        for (slot, regard) in due.filter_map(yielding).collect::<Vec<_>>() {
            if let Some(driver) = &mut self.state.drivers[slot] {
                driver.yielding = regard;
            }
        }
    }

    fn yielding(&self, motion: &Motion, driver: &Driver, people: &dyn People) -> Yielding {
        let (network, speed) = (&*self.network, f64::from(motion.speed));
        let sight = super::claim::horizon(motion, driver);
        let (tail, end) = (motion.front - f64::from(motion.length), motion.front + sight);
        let places =
            (0..=((end - tail) / 5.0) as u32 + 1).map(|n| (tail + 5.0 * f64::from(n)).min(end));
        let bounds = Bounds::of(places.map(|at| driver.course.point(network, at).truncate()));
        let crosswalks = self.crosswalks(driver, motion.front, end);
        let beside = if crosswalks.is_empty() { BESIDE } else { AT_CROSSING };
        let mut near: SmallVec<[Pedestrian; 16]> = SmallVec::new();
        let width = driver.trip.kind.section_size().y;
        if let Some(bounds) = bounds {
            people.near(bounds.grown(beside + width / 2.0), &mut |person| near.push(person));
        }

        let mut stop = None;
        if !near.is_empty() && motion.limit > motion.front {
            let in_the_way =
                self.first_in_the_way(motion, driver, end.min(motion.limit + STRIDE), &near);
            let wanted =
                crosswalks.iter().filter(|it| can_yield(motion, driver, it)).filter(|it| {
                    let is_theirs = self.is_for_people(motion, it);
                    let has_right = |person: &&Pedestrian| {
                        is_theirs || (person.is_on_road && it.kind == CrossingKind::Unmarked)
                    };
                    near.iter().filter(has_right).any(|person| self.wants(person, driver, it))
                });
            stop = wanted
                .map(|it| (it.from - 1.0).max(motion.front))
                .chain(in_the_way)
                .reduce(f64::min);
        }
        let mut yielding = Yielding { has_people_near: !near.is_empty(), stop, ..driver.yielding };
        let is_held =
            yielding.would_touch || stop.is_some_and(|it| it < motion.front + 2.0 * STRIDE);
        let seconds = (GLANCE as f64 * STEP) as f32;
        if speed > WALKING_PACE {
            (yielding.waited, yielding.insisted) = (0.0, 0.0);
        } else if !self.has_room_ahead(motion, driver) {
            // Time in a queue wears patience too, or each of its vehicles would wait afresh.
            let queued = if motion.is_held { 0.0 } else { seconds };
            yielding.waited = (yielding.waited + queued).min(PATIENCE - SHORT_PATIENCE);
            yielding.insisted = 0.0;
        } else if is_held {
            let is_across = !self.crosswalks(driver, tail, motion.front - STRIDE).is_empty();
            let is_urgent = is_across || yielding.would_touch || driver.trip.kind == Kind::Tram;
            yielding.waited += seconds;
            if yielding.waited > if is_urgent { SHORT_PATIENCE } else { PATIENCE } {
                yielding.insists_until = motion.front + INSISTENCE;
                yielding.insisted += seconds;
            }
        }
        yielding
    }

    /// Whether it could drive on but for people.
    fn has_room_ahead(&self, motion: &Motion, driver: &Driver) -> bool {
        let behind_others = driver.waits.iter().filter_map(|wait| {
            let other = &self.state.motions[wait.slot as usize];
            (other.id == wait.id).then(|| wait.start.max(other.front + wait.offset - STANDING_GAP))
        });
        behind_others.chain(driver.obstacle_stop).fold(motion.limit, f64::min)
            > motion.front + WORTH_MOVING
    }

    /// Where to stop for the first person who is, or is about to be, on the ground ahead.
    fn first_in_the_way(
        &self,
        motion: &Motion,
        driver: &Driver,
        end: f64,
        near: &[Pedestrian],
    ) -> Option<f64> {
        /// People on the road are expected to walk on for this many seconds.
        const FORESIGHT: f64 = 1.0;
        let (now, _) = leading(&self.network, driver, motion.front);
        let insists = motion.front < driver.yielding.insists_until;
        let places =
            (1..).map(|n| motion.front + STRIDE * f64::from(n) - if insists { 0.7 } else { 0.0 });
        let is_taken = |&front: &f64| {
            let (ground, height) = leading(&self.network, driver, front);
            near.iter().any(|person| {
                let at = person.position.truncate();
                let is_wary = person.is_on_road && !insists;
                let margin = person.radius + if is_wary { PAST_ROAD } else { PAST_PAVEMENT };
                let soon =
                    at + person.heading * person.speed * if is_wary { FORESIGHT } else { 0.0 };
                let nears = |at| ground.distance(at) < margin.min(now.distance(at) - 0.01);
                (nears(at) || nears(soon)) && (person.position.z - height).abs() < STOREY
            })
        };
        let first = places.take_while(|&front| front <= end).find(is_taken)?;
        Some((first - if insists { 1.0 } else { 1.5 } * STRIDE).max(motion.front))
    }

    /// The crossings that the front has still to leave and that begin before `end`, by the odometer.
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

    /// Whether a driver holds that those who wait at a crossing go first.
    fn is_for_people(&self, motion: &Motion, crosswalk: &Crosswalk) -> bool {
        match crosswalk.kind {
            CrossingKind::Unmarked => motion.id.0.is_multiple_of(KINDLY),
            CrossingKind::Signalled => self.is_green_for_people(crosswalk.id),
            _ => true,
        }
    }

    /// Whether someone is heading over the vehicle's way at a crossing, and is nearly there or
    /// waits as far off as the other kerb.
    fn wants(&self, person: &Pedestrian, driver: &Driver, crosswalk: &Crosswalk) -> bool {
        /// In metres, and metres a second.
        const NEARLY_THERE: f64 = 3.5;
        const STANDING: f64 = 0.3;
        let [a, b] =
            [crosswalk.from, crosswalk.to].map(|at| driver.course.point(&self.network, at));
        let (axis, length) = (b - a).truncate().normalize_and_length();
        let half = glam::DVec2::new(length / 2.0 + 0.5, driver.trip.kind.section_size().y / 2.0);
        let ground = Rectangle { centre: a.midpoint(b).truncate(), axis, half };
        let reach = if person.speed < STANDING { AT_CROSSING - 0.5 } else { NEARLY_THERE };
        let across = axis.perp_dot(person.heading);
        let leads_over = |way| {
            (ground.crossed_by(person.position.truncate(), way, PAST_ROAD))
                .is_some_and(|[enters, _]| enters < reach)
        };
        // Someone who waits at a corner of the crossing may well face a little past it.
        across.abs() > 0.5
            && (person.position.z - a.z).abs() < STOREY
            && (leads_over(person.heading) || leads_over(axis.perp() * across.signum()))
    }

    /// Each vehicle as people see it. Finding the ground ahead costs more than the rest, so it is
    /// left out unless asked for.
    #[doc(hidden)]
    pub fn footprints(&self, with_ground_ahead: bool) -> Vec<Footprint> {
        let all = self.state.drivers.par_iter().zip(&self.state.motions).with_min_len(256);
        let footprint = |(driver, motion): (&Option<Driver>, &Motion)| {
            let (driver, kind) = driver.as_ref().map(|it| (it, it.trip.kind))?;
            let sections = kind.sections(|at| driver.course.point(&self.network, at), motion.front);
            let (heights, bodies): (SmallVec<[f64; 4]>, _) =
                sections.map(|it| (it.position.z, kind.ground(&it))).unzip();
            Some(Footprint {
                bodies,
                height: heights.iter().sum::<f64>() / heights.len() as f64,
                speed: motion.speed,
                ahead: if with_ground_ahead {
                    self.ground_ahead(motion, driver)
                } else {
                    Vec::new()
                },
                insists_for: (motion.front < driver.yielding.insists_until
                    && self.has_room_ahead(motion, driver))
                .then_some(driver.yielding.insisted),
            })
        };
        all.filter_map(footprint).collect()
    }

    fn ground_ahead(&self, motion: &Motion, driver: &Driver) -> Vec<Reach> {
        /// People look this many seconds down the road. Beyond its claim a vehicle is expected to go
        /// on only if it is rolling and nothing holds it.
        const SECONDS: f64 = 8.0;
        const ROLLING: f32 = 2.0;
        let is_free = motion.speed > ROLLING && !motion.is_held;
        let end = (motion.front + SECONDS * f64::from(motion.speed) + 6.0).min(if is_free {
            driver.course.last().to
        } else {
            motion.limit
        });
        // Nobody waits for the second in a queue.
        let behind_queue = driver.waits.iter().filter_map(|wait| {
            let other = &self.state.motions[wait.slot as usize];
            let stands = other.id == wait.id && other.speed < ROLLING;
            stands.then(|| wait.start.max(other.front + wait.offset))
        });
        let end = behind_queue.chain(driver.obstacle_stop).fold(end, f64::min);
        let crosswalks = self.crosswalks(driver, motion.front, end);
        let insists = motion.front < driver.yielding.insists_until;
        let is_waiting = motion.speed < 1.0 && driver.yielding.stop.is_some() && !insists;
        let stride = driver.trip.kind.section_size().x.min(4.0);
        let mut ahead = Vec::new();
        let mut from = motion.front;
        while from < end - 0.1 {
            // The nearest pieces are the shortest, since there the very shape of a turn matters.
            let to = (from + if ahead.len() < 2 { stride / 2.0 } else { stride }).min(end);
            let stops_before = |it: &Crosswalk| {
                it.from - 1.5 < to
                    && can_yield(motion, driver, it)
                    && self.is_for_people(motion, it)
            };
            let yields = is_waiting
                || crosswalks.iter().any(|it| stops_before(it) && it.to + 1.5 > from - stride);
            let (ground, _) = leading(&self.network, driver, to);
            ahead.push(Reach { ground, seconds: seconds_to(motion, driver, from), yields });
            from = to;
        }
        ahead
    }
}
