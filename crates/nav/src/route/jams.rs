//! Where people are held up, and what that costs those who plan.
//!
//! Indoors a jam is a queue before a door, stairs or a gate, and is worth the time that it takes to
//! clear. In a town a crowd also jams in the open, so there the people on the ground count too.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::conditions::Outlook;
use super::{Corridor, Navigation};
use crate::surface::{Portal, next};
use crate::{Fixed, Footing, Spot, Surface, TriangleId};

/// A wider opening than this many metres is nobody's bottleneck.
const WIDEST_BOTTLENECK: f32 = 4.0;

/// Fewer people than this who are held up are no jam: before a portal or in a triangle, and in a patch.
const SHORTEST_QUEUE: u32 = 3;
const SMALLEST_JAM: u32 = 12;

/// The narrowest place on someone's way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Bottleneck(Portal);

/// How many people are held up where.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Jams {
    queues: FxHashMap<Portal, u32>,
    triangles: FxHashMap<TriangleId, u32>,
    patches: FxHashMap<u32, u32>,
    /// A bit for each triangle that has a count or a queue, and for each such patch.
    marks: [Vec<u64>; 2],
}

fn mark(bits: &mut Vec<u64>, number: u32) {
    let word = number as usize / 64;
    bits.resize(bits.len().max(word + 1), 0);
    bits[word] |= 1 << (number % 64);
}

#[inline]
fn is_marked(bits: &[u64], number: u32) -> bool {
    bits.get(number as usize / 64).is_some_and(|word| word >> (number % 64) & 1 == 1)
}

impl Jams {
    /// Whether someone who is held up at a spot, perhaps by a bottleneck, is one of many.
    pub fn include(&self, spot: Spot, bottleneck: Option<Bottleneck>) -> bool {
        self.triangles.contains_key(&spot.triangle)
            || bottleneck.is_some_and(|it| self.queues.contains_key(&it.0))
    }
}

impl Navigation {
    /// The jams that some people make who are held up, each perhaps by a bottleneck.
    pub fn count_jams(&self, held_up: impl Iterator<Item = (Spot, Option<Bottleneck>)>) -> Jams {
        let mut jams = Jams::default();
        for (spot, bottleneck) in held_up {
            if let Some(Bottleneck(portal)) = bottleneck {
                *jams.queues.entry(portal).or_default() += 1;
            }
            if !self.surface.is_small() {
                *jams.triangles.entry(spot.triangle).or_default() += 1;
                *jams.patches.entry(self.gates().patch_at(spot)).or_default() += 1;
            }
        }
        jams.queues.retain(|_, people| *people >= SHORTEST_QUEUE);
        jams.triangles.retain(|_, people| *people >= SHORTEST_QUEUE);
        jams.patches.retain(|_, people| *people >= SMALLEST_JAM);
        let [triangles, patches] = &mut jams.marks;
        let queued = jams.queues.keys().map(|portal| portal.triangle());
        queued.chain(jams.triangles.keys().copied()).for_each(|id| mark(triangles, id.0));
        jams.patches.keys().for_each(|&patch| mark(patches, patch));
        jams
    }

    /// Has all later planning weigh these jams.
    pub fn set_jams(&mut self, jams: Jams) {
        self.jams = jams;
    }

    /// Whether there is a jam on the stretch of street that a spot lies in.
    pub fn is_jammed(&self, spot: Spot) -> bool {
        !self.jams.patches.is_empty()
            && self.jams.patches.contains_key(&self.gates().patch_at(spot))
    }

    /// What someone who is held up at `at` is most likely waiting for, in the rest of a corridor.
    pub fn bottleneck(&self, corridor: &Corridor, passed: u16, at: Fixed) -> Option<Bottleneck> {
        /// A queue reaches back at most this many metres.
        const LONGEST_QUEUE: f32 = 30.0;
        /// A later opening takes the blame if it passes less than this share of an earlier one.
        const CLEARLY_LESS: f32 = 0.8;
        let surface = &*self.surface;
        let mut narrowest: Option<(f32, Portal)> = None;
        for &portal in corridor.ahead(passed) {
            let [a, b] = surface.ends(portal);
            if at.to_segment(a, b).length() > LONGEST_QUEUE {
                break;
            }
            let is_between_walls = || {
                let corners = [portal.edge(), next(portal.edge())];
                corners.into_iter().all(|corner| surface.is_on_wall(portal.triangle(), corner))
            };
            if a.distance(b) < WIDEST_BOTTLENECK
                && let flow = flow_through(surface, portal)
                && narrowest.is_none_or(|(least, _)| flow < CLEARLY_LESS * least)
                && is_between_walls()
            {
                narrowest = Some((flow, portal));
            }
        }
        narrowest.map(|(_, portal)| Bottleneck(portal))
    }
}

/// The people that a portal passes in a second.
fn flow_through(surface: &Surface, portal: Portal) -> f32 {
    /// In people a metre a second, on the level and on steps.
    const LEVEL: f32 = 2.0;
    const STEPS: f32 = 1.1;
    let [a, b] = surface.ends(portal);
    let beyond = surface.twin(portal).unwrap_or(portal).triangle();
    let set = surface.sheet(beyond).conveyance().and_then(|id| surface[id].flow());
    let is_steps = matches!(surface.triangle(beyond).footing, Footing::Steps | Footing::Escalator);
    set.unwrap_or(a.distance(b) * if is_steps { STEPS } else { LEVEL })
}

impl Outlook<'_> {
    /// Whether [`wait`](Self::wait) can be more than zero for a portal of this triangle.
    #[inline]
    pub(super) fn may_wait_in(&self, triangle: TriangleId) -> bool {
        is_marked(&self.navigation.jams.marks[0], triangle.0)
    }

    /// The metres that the wait before a portal is worth.
    #[inline]
    pub(super) fn wait(&self, portal: Portal) -> f32 {
        /// A second in a queue is worth this many metres. It is less than a second's walk, because
        /// people stay with the way that they know.
        const WORTH_OF_A_SECOND: f32 = 0.6;
        /// Half a disc of this radius squared, at four people a square metre, holds so many times
        /// that: those who are ahead of someone at that distance.
        const AHEAD: f32 = 6.0;
        /// In a town, each who is held up on the ground before a portal is worth this many metres,
        /// and no portal more than the second, which keeps the search near.
        const EACH_IN_THE_WAY: f32 = 1.5;
        const MOST_IN_A_TOWN: f32 = 120.0;
        let Navigation { jams, surface, .. } = self.navigation;
        let in_queue = jams.queues.get(&portal).map_or(0.0, |&people| {
            let [a, b] = surface.ends(portal);
            let ahead = (people as f32).min(AHEAD * self.from.to_segment(a, b).length_squared());
            WORTH_OF_A_SECOND * ahead / flow_through(surface, portal)
        });
        if surface.is_small() {
            return in_queue;
        }
        let in_the_way =
            jams.triangles.get(&portal.triangle()).map_or(0.0, |&people| people as f32);
        (in_queue + EACH_IN_THE_WAY * in_the_way).min(MOST_IN_A_TOWN)
    }

    /// The metres that the jam in a patch is worth, to someone who chooses streets.
    #[inline]
    pub(super) fn wait_in(&self, patch: u32) -> f32 {
        const EACH: f32 = 3.0;
        const MOST: f32 = 900.0;
        let Jams { patches, marks, .. } = &self.navigation.jams;
        let people = is_marked(&marks[1], patch).then(|| patches.get(&patch)).flatten();
        people.map_or(0.0, |&people| (EACH * people as f32).min(MOST))
    }
}
