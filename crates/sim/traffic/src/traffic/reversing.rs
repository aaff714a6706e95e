//! Reversing away from a pedestrian who cannot make way.
//!
//! A vehicle may close the only way out for someone between it, a wall and other vehicles. Then each
//! would wait for the other for ever.

use flaneur_geom::Rectangle;

use super::yielding::would_touch;
use super::{STEP, Traffic};
use crate::People;
use crate::vehicle::Driver;

/// A driver reverses after creeping for this long with no progress, in seconds.
const PATIENCE: f32 = 25.0;
/// The most that a vehicle reverses, in metres. It is less than the gap to a follower.
const MAX_DISTANCE: f64 = 1.2;
/// The distance that it reverses at a time, in metres.
const STRIDE: f64 = 0.05;
/// The clearance that it keeps from other vehicles, in metres.
const CLEARANCE: f64 = 0.1;

/// Whether a driver has been held up by pedestrians for long enough to reverse.
pub(super) fn should_reverse(driver: &Driver, now: u64) -> bool {
    let seconds_without_progress = (now - driver.last_progress.1) as f64 * STEP;
    driver.yielding.creep_time.min(seconds_without_progress as f32) > PATIENCE
        && driver.yielding.reversed + STRIDE <= MAX_DISTANCE
}

impl Traffic {
    /// Moves a standing vehicle back by one stride, if the ground behind it is free and stays so.
    pub(super) fn reverse(&mut self, slot: usize, driver: &mut Driver, people: &dyn People) {
        let motion = self.state.motions[slot];
        let front = motion.front - STRIDE;
        if motion.speed > 0.0
            || front - f64::from(motion.length) < driver.course.legs[0].from
            || would_touch(&self.network, driver, [motion.front, front], people)
            || self.is_near_vehicle(driver, front)
        {
            return;
        }
        self.state.motions[slot].front = front;
        let waits = |other: &Driver| other.leaders.iter().any(|it| it.id == motion.id);
        let foes = self.reserved_conflicts(slot, driver);
        match foes.iter().all(|&foe| self.state.drivers[foe].as_deref().is_some_and(waits)) {
            true => {
                driver.yielding.reversed += STRIDE;
                driver.yielding.stop = Some(front);
            }
            false => self.state.motions[slot] = motion,
        }
    }

    /// Whether a vehicle with its front at a position would all but touch another.
    fn is_near_vehicle(&self, driver: &Driver, front: f64) -> bool {
        let grown = |it: Rectangle| Rectangle { half: it.half + CLEARANCE, ..it };
        let own: Vec<Rectangle> = driver.bodies(&self.network, front).map(grown).collect();
        let mut others =
            self.active().flat_map(|(other, motion)| other.bodies(&self.network, motion.front));
        others.any(|other| own.iter().any(|it| it.overlaps(&other)))
    }
}
