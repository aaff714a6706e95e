//! The queue that both scales of route search use.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// Numbers, cheapest first; ties go to the lower number, so that a search is repeatable.
#[derive(Default)]
pub(super) struct Frontier(BinaryHeap<Reverse<u64>>);

impl Frontier {
    pub(super) fn with_capacity(capacity: usize) -> Self {
        Self(BinaryHeap::with_capacity(capacity))
    }

    /// `cost` is not negative, so its bits sort as it does.
    #[inline]
    pub(super) fn push(&mut self, cost: f32, item: u32) {
        self.0.push(Reverse(u64::from(cost.to_bits()) << 32 | u64::from(item)));
    }

    #[inline]
    pub(super) fn pop(&mut self) -> Option<(f32, u32)> {
        let Reverse(entry) = self.0.pop()?;
        Some((f32::from_bits((entry >> 32) as u32), entry as u32))
    }
}

/// What squeezing through a portal `width` metres wide is worth in metres of detour. It makes
/// people pass a tree on its roomy side.
#[inline]
pub(super) fn squeeze(width: f32) -> f32 {
    /// Two people pass each other in this many metres.
    const COMFORTABLE: f32 = 0.9;
    const DETOUR_PER_METRE_MISSING: f32 = 6.0;
    /// In less than this they have to turn sideways to pass.
    const TIGHT: f32 = 0.55;
    const DETOUR_PER_METRE_TOO_TIGHT: f32 = 100.0;
    (COMFORTABLE - width).max(0.0) * DETOUR_PER_METRE_MISSING
        + (TIGHT - width).clamp(0.0, 0.2) * DETOUR_PER_METRE_TOO_TIGHT
}
