//! Edging past someone who stands alongside.
//!
//! Conflicts are reckoned by the metre and for the largest vehicle of a gauge. So two long vehicles
//! abreast on a bend can each seem to be in the other's way. Their real bodies then decide.

use super::scan::STANDING_GAP;
use super::{STEP, Traffic};
use crate::VehicleId;
use crate::vehicle::Driver;

/// A driver thinks of it after standing for so many seconds.
const PATIENCE: f64 = 20.0;
/// In metres: how far they look, the steps in which they picture themselves, and the gap that they keep.
const AHEAD: f64 = 40.0;
const STRIDE: f64 = 0.25;
const GAP: f64 = 0.15;

impl Traffic {
    /// The vehicle that keeps a driver from going on, if both have stood long and there is room to pass it.
    pub(super) fn passable_blocker(&self, slot: usize, driver: &Driver) -> Option<VehicleId> {
        let (network, state) = (&*self.network, &self.state);
        let has_stood = |slot: usize, driver: &Driver| {
            let motion = &state.motions[slot];
            (state.steps - driver.milestone.1) as f64 * STEP > PATIENCE
                && motion.limit - motion.front < STANDING_GAP / 2.0
                && !motion.is_held
        };
        let front = has_stood(slot, driver).then_some(state.motions[slot].front)?;
        let end = (front + AHEAD).min(driver.course.last().to);
        let found = self.scan(slot, driver, end);
        let blocker = found.blocker.filter(|_| found.block < front + AHEAD / 2.0)? as usize;
        let other = state.drivers[blocker].as_ref().filter(|it| has_stood(blocker, it))?;

        let bodies = |driver: &Driver, front: f64| {
            let kind = driver.trip.kind;
            let sections = kind.sections(|at| driver.course.point(network, at), front);
            sections.map(|it| kind.ground(&it)).collect::<Vec<_>>()
        };
        // It may still roll to the end of the metre that its claim ends in.
        let motion = &state.motions[blocker];
        let mut theirs = [motion.front, motion.limit + 1.0].map(|at| bodies(other, at)).concat();
        theirs.iter_mut().for_each(|body| body.half += GAP);
        let places = (0..).map(|n| front + STRIDE * f64::from(n)).take_while(|&at| at <= end);
        let mut own = places.flat_map(|at| bodies(driver, at));
        own.all(|body| theirs.iter().all(|it| !it.overlaps(&body))).then_some(motion.id)
    }
}
