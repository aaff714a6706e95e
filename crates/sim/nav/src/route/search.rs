//! The open list and the working memory that the coarse and the fine search share.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// A priority queue of numbers, cheapest first. Ties go to the lower number, so that a search is
/// repeatable.
#[derive(Default)]
pub(super) struct OpenList(BinaryHeap<Reverse<u64>>);

impl OpenList {
    pub(super) fn with_capacity(capacity: usize) -> Self {
        Self(BinaryHeap::with_capacity(capacity))
    }

    /// `cost` is not negative, so its bits sort as it does.
    #[inline]
    pub(super) fn push(&mut self, cost: f32, item: u32) {
        self.0.push(Reverse(u64::from(cost.to_bits()) << 32 | u64::from(item)));
    }

    /// The next item, and the two of which one follows it.
    #[inline]
    pub(super) fn first_few(&self) -> [Option<u32>; 3] {
        std::array::from_fn(|n| self.0.as_slice().get(n).map(|Reverse(entry)| *entry as u32))
    }

    #[inline]
    pub(super) fn pop(&mut self) -> Option<(f32, u32)> {
        let Reverse(entry) = self.0.pop()?;
        Some((f32::from_bits((entry >> 32) as u32), entry as u32))
    }
}

/// The cost of squeezing through a portal `width` metres wide, in metres of detour. It makes people
/// pass a tree on its roomy side.
#[inline]
pub(super) fn squeeze(width: f32) -> f32 {
    /// The width in which two people pass each other, in metres.
    const COMFORTABLE: f32 = 0.9;
    /// The cost of each metre by which a portal is narrower than that.
    const DETOUR_PER_METRE_MISSING: f32 = 6.0;
    /// Below this width in metres, two people have to turn sideways to pass.
    const TIGHT: f32 = 0.55;
    /// The further cost of each metre by which a portal is narrower than that.
    const DETOUR_PER_METRE_TOO_TIGHT: f32 = 100.0;
    (COMFORTABLE - width).max(0.0) * DETOUR_PER_METRE_MISSING
        + (TIGHT - width).clamp(0.0, 0.2) * DETOUR_PER_METRE_TOO_TIGHT
}

/// Numbers the nodes of one search from zero, in the order in which it meets them.
///
/// It is a small open-addressing hash table, which stays in the cache where an array over all nodes
/// would not. Clearing it only advances a counter.
#[derive(Default)]
pub(super) struct Numbering {
    /// Pairs of a node and its running number. Numbers below `first` belong to earlier searches.
    slots: Vec<[u32; 2]>,
    first: u32,
    next: u32,
}

impl Numbering {
    /// The size of the table at the start of a search. It must be a power of two.
    const USUAL_SLOTS: usize = 4096;

    pub(super) fn clear(&mut self) {
        if self.slots.len() != Self::USUAL_SLOTS || self.next > u32::MAX / 2 {
            (self.slots, self.next) = (vec![[0; 2]; Self::USUAL_SLOTS], 1);
        }
        self.first = self.next;
    }

    /// The number of a node. A new node gets the next free one.
    #[inline(always)]
    pub(super) fn of(&mut self, node: u32) -> u32 {
        let slot = self.slot(node);
        if self.slots[slot][1] >= self.first {
            return self.slots[slot][1] - self.first;
        }
        let number = self.next - self.first;
        (self.slots[slot], self.next) = ([node, self.next], self.next + 1);
        if 2 * number as usize > self.slots.len() {
            self.grow();
        }
        number
    }

    /// Nodes are hashed in runs of eight, since nodes that are met together have similar ids.
    #[inline(always)]
    fn slot(&self, node: u32) -> usize {
        /// The multiplier of Fibonacci hashing: 2⁶⁴ over the golden ratio.
        const GOLDEN: u64 = 0x9E37_79B9_7F4A_7C15;
        let mask = self.slots.len() - 1;
        let run = (u64::from(node >> 3).wrapping_mul(GOLDEN) >> 32) as usize;
        let mut slot = (run + node as usize % 8) & mask;
        while self.slots[slot][1] >= self.first && self.slots[slot][0] != node {
            slot = (slot + 9) & mask;
        }
        slot
    }

    #[cold]
    fn grow(&mut self) {
        let larger = vec![[0; 2]; 4 * self.slots.len()];
        for entry in std::mem::replace(&mut self.slots, larger) {
            if entry[1] >= self.first {
                let slot = self.slot(entry[0]);
                self.slots[slot] = entry;
            }
        }
    }
}

/// The working memory of a search, which each thread keeps.
pub(super) struct Scratch<Visit> {
    pub visits: Vec<Visit>,
    pub numbers: Numbering,
    pub open_list: OpenList,
}

impl<Visit> Default for Scratch<Visit> {
    fn default() -> Self {
        Self { visits: Vec::new(), numbers: Numbering::default(), open_list: OpenList::default() }
    }
}

impl<Visit> Scratch<Visit> {
    pub(super) fn clear(&mut self) {
        self.visits.clear();
        self.numbers.clear();
        self.open_list.0.clear();
    }
}
