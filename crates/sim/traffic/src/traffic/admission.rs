//! Deadlock avoidance, in the manner of the banker's algorithm.
//!
//! Every vehicle is certain to reach the end of its reservation, so only those ends matter. The
//! **invariant** is that some sequence of moves takes every vehicle that stands in another's way to
//! open road or to the end of its trip. A reservation keeps the invariant in one of two ways:
//!
//! 1. It ends in the path of no vehicle but those that follow already.
//! 2. A [dry run](super::dry_run) finds moves that clear the vehicle away from its new place. The
//!    sequence that held before can follow these, since it then has fewer vehicles in its way.
//!
//! Any other reservation is refused. Where vehicles come to wait for each other in a cycle all the
//! same, a dry run looks for the moves again, and the first of them is made.
//!
//! Deciding whether such moves exist is NP-hard, so a dry run is a greedy search with a bounded scope
//! and length. It refuses some safe reservations, and in rare tangles it admits an unsafe one.

use fastrand::Rng;

use super::Traffic;
use super::dry_run::{DryRun, Margin, Move};
use super::reservation::FULL_RETRY;
use super::scan::ScanResult;
use super::zones::Zones;
use crate::vehicle::Driver;

impl Traffic {
    /// Decides whether a reservation may end at `at`. The error is the slot of a vehicle that must
    /// go first.
    pub(super) fn admit(
        &mut self,
        slot: usize,
        driver: &mut Driver,
        at: f64,
        found: &ScanResult,
    ) -> Result<(), u32> {
        let is_arriving = driver.finish.is_some_and(|finish| at >= finish);
        if is_arriving || !found.would_block_at(at) {
            return Ok(());
        }
        let margin = match self.state.motions[slot].is_in_cycle {
            true => Margin::None,
            false => Margin::UnlessFollowedBy(found.followers()),
        };
        DryRun::new(self, slot, driver).check(at, &margin)
    }

    /// Begins the first of the moves that clear a vehicle out of a gridlock, whatever others have
    /// requested. Returns `Some` if that move is the vehicle's own.
    pub(super) fn resolve_gridlock(&mut self, slot: usize, driver: &mut Driver) -> Option<()> {
        /// A vehicle in the queue behind a cycle makes the dry run in one of this many tries. It
        /// may find moves that the runs of the cycle's members miss.
        const QUEUE_INTERVAL: u64 = 16;
        let attempt = self.state.steps / FULL_RETRY;
        let is_due = (attempt + slot as u64).is_multiple_of(QUEUE_INTERVAL);
        (is_due || self.state.motions[slot].is_in_cycle).then_some(())?;
        let rng = Rng::with_seed(attempt << 32 | slot as u64);
        let first = DryRun::new(self, slot, driver).first_move(rng)?;
        if first.slot == slot {
            return self.begin_move(first, driver);
        }
        self.with_driver(first.slot, |traffic, driver| traffic.begin_move(first, driver));
        None
    }

    fn begin_move(&mut self, Move { slot, target }: Move, driver: &mut Driver) -> Option<()> {
        /// The length that is reserved at a time, in metres.
        const STRIDE: f64 = 10.0;
        let motion = self.state.motions[slot];
        let from = motion.reserved_to;
        let to = self.end_of_zones(slot, driver, from + STRIDE, Zones::of).min(target);
        let found = self.scan(slot, driver, to);
        let is_allowed = found.free_to >= to && self.signals_allow(&motion, driver, from..to);
        is_allowed.then(|| self.grant(slot, driver, to, &found))
    }
}
