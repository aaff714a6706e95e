//! Passing a vehicle that stands alongside.
//!
//! Conflicts are computed per metre and for the largest vehicle of a size class. So two long
//! vehicles abreast on a bend can each appear to block the other. Their exact bodies then decide.

use super::scan::STANDING_GAP;
use super::{STEP, Traffic};
use crate::VehicleId;
use crate::vehicle::Driver;

/// The time for which both vehicles must have stood, in seconds.
const PATIENCE: f64 = 20.0;
/// The length of the course that is tested, in metres.
const LOOK_AHEAD: f64 = 40.0;
/// The distance between the positions at which the body is tested, in metres.
const SAMPLE_SPACING: f64 = 0.25;
/// The clearance between the two bodies, in metres.
const CLEARANCE: f64 = 0.15;

impl Traffic {
    /// The vehicle that blocks a driver, if both have stood for long and there is room to pass it.
    pub(super) fn passable_blocker(&self, slot: usize, driver: &Driver) -> Option<VehicleId> {
        let (network, state) = (&*self.network, &self.state);
        let has_stood = |slot: usize, driver: &Driver| {
            let motion = &state.motions[slot];
            (state.steps - driver.last_progress.1) as f64 * STEP > PATIENCE
                && motion.reserved_to - motion.front < STANDING_GAP / 2.0
                && !motion.is_held_at_signal
        };
        let front = has_stood(slot, driver).then_some(state.motions[slot].front)?;
        let end = (front + LOOK_AHEAD).min(driver.course.last().to);
        let found = self.scan(slot, driver, end);
        let blocker = found.blocker.filter(|_| found.free_to < front + LOOK_AHEAD / 2.0)? as usize;
        let other = state.drivers[blocker].as_ref().filter(|it| has_stood(blocker, it))?;

        let bodies = |driver: &Driver, front: f64| {
            let kind = driver.trip.kind;
            let sections = kind.sections(|at| driver.course.point(network, at), front);
            sections.map(|it| kind.ground(&it)).collect::<Vec<_>>()
        };
        // The blocker may still roll to the end of the cell in which its reservation ends.
        let motion = &state.motions[blocker];
        let mut blocker_bodies =
            [motion.front, motion.reserved_to + 1.0].map(|at| bodies(other, at)).concat();
        blocker_bodies.iter_mut().for_each(|body| body.half += CLEARANCE);
        let positions =
            (0..).map(|n| front + SAMPLE_SPACING * f64::from(n)).take_while(|&at| at <= end);
        let mut own = positions.flat_map(|at| bodies(driver, at));
        own.all(|body| blocker_bodies.iter().all(|it| !it.overlaps(&body))).then_some(motion.id)
    }
}
