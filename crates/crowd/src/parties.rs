//! Where each party of companions is, so that its members can keep together.

use flaneur_nav::Fixed;
use glam::Vec2;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::{STEP, Walker};

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Party {
    /// Where its first member was.
    anchor: Fixed,
    /// Sums over its members: of their offsets from there, and of their velocities.
    offsets: Vec2,
    velocities: Vec2,
    members: f32,
}

/// The parties, as they were at one step.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Parties {
    step: u64,
    all: FxHashMap<u32, Party>,
}

impl Parties {
    /// Takes stock of those who are in a party, each given with its number.
    pub(crate) fn survey<'a>(
        &mut self,
        step: u64,
        members: impl Iterator<Item = (u32, &'a Walker)>,
    ) {
        self.step = step;
        self.all.clear();
        for (number, walker) in members {
            let anchor = walker.spot.at;
            let empty = Party { anchor, offsets: Vec2::ZERO, velocities: Vec2::ZERO, members: 0.0 };
            let party = self.all.entry(number).or_insert(empty);
            party.offsets += party.anchor.to(walker.spot.at);
            party.velocities += walker.velocity;
            party.members += 1.0;
        }
    }

    /// Where the middle of a party will have got to by a step.
    pub(crate) fn middle(&self, party: u32, step: u64) -> Option<Fixed> {
        let party = self.all.get(&party).filter(|party| party.members > 1.0)?;
        let seconds = (step - self.step) as f32 * STEP;
        Some(party.anchor.moved((party.offsets + party.velocities * seconds) / party.members))
    }
}
