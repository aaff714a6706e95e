//! Where each party of companions is, so that its members can keep together.

use std::collections::BTreeMap;

use flaneur_nav::Fixed;
use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::walker::Flag;
use crate::{STEP, Walker};

/// The position and velocity of a party member.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Motion {
    at: Fixed,
    velocity: Vec2,
}

impl Motion {
    #[inline]
    pub(crate) fn of(walker: &Walker) -> Self {
        Self { at: walker.spot.at, velocity: walker.velocity }
    }
}

/// The parties, as they were at one step.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Parties {
    step: u64,
    /// By slot: a member's motion, and the slot of the next member. Each party is a circular list.
    members: Vec<(Motion, u32)>,
    /// For each party, the slot of one member.
    leaders: BTreeMap<u32, u32>,
}

impl Parties {
    pub(crate) fn join(&mut self, party: u32, walker: &Walker) {
        self.members.resize(self.members.len().max(walker.slot() + 1), Default::default());
        self.members[walker.slot()] = (Motion::of(walker), walker.slot);
        let leader = *self.leaders.entry(party).or_insert(walker.slot);
        self.members[walker.slot()].1 =
            std::mem::replace(&mut self.members[leader as usize].1, walker.slot);
    }

    pub(crate) fn leave(&mut self, party: u32, slot: u32) {
        let (before, after) =
            (self.ring(slot).last().unwrap_or(slot), self.members[slot as usize].1);
        self.members[before as usize].1 = after;
        if before == slot {
            self.leaders.remove(&party);
        } else {
            self.leaders.insert(party, after);
        }
    }

    /// A member's slot, and then the slots of its companions.
    #[inline]
    fn ring(&self, slot: u32) -> impl Iterator<Item = u32> + '_ {
        let after = move |&it: &u32| Some(self.members[it as usize].1).filter(|&next| next != slot);
        std::iter::successors(Some(slot), after)
    }

    /// Records the motion of all party members, each given by its slot.
    pub(crate) fn survey(&mut self, step: u64, members: impl Iterator<Item = (u32, Motion)>) {
        self.step = step;
        members.for_each(|(slot, motion)| self.members[slot as usize].0 = motion);
    }

    /// Prefetches the member who comes `place` after a walker in its party, if it has one.
    #[inline(always)]
    pub(crate) fn preload(&self, walker: &Walker, place: usize) {
        if walker.is(Flag::InParty) {
            let slot = (0..place).fold(walker.slot, |slot, _| self.members[slot as usize].1);
            flaneur_nav::preload(&self.members[slot as usize]);
        }
    }

    /// The offset from a member to the predicted middle of its party at `step`; `None` if the
    /// member is alone.
    #[inline]
    pub(crate) fn offset_to_middle(&self, walker: &Walker, step: u64) -> Option<Vec2> {
        let seconds = (step - self.step) as f32 * STEP;
        let (mut sum, mut count) = (Vec2::ZERO, 0.0);
        for slot in self.ring(walker.slot) {
            let Motion { at, velocity } = self.members[slot as usize].0;
            (sum, count) = (sum + walker.spot.at.to(at) + velocity * seconds, count + 1.0);
        }
        (count > 1.0).then(|| sum / count)
    }
}
