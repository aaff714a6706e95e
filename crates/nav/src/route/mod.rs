//! Route planning, from coarse to fine.
//!
//! 1. A search over the gates between patches of ground chooses the streets. What is kept of it is
//!    a [`Route`]: a stage every few dozen metres.
//! 2. A search over triangles finds the [`Corridor`] to the next stage, when it is needed.
//! 3. Inside a square, park or floor the visibility graph straightens that corridor, and the Voronoi
//!    skeleton gives the stages of a stroll.
//! 4. A funnel through the corridor gives the direction of the moment.

mod coarse;
mod fine;
mod free;
mod funnel;
mod gates;
mod path;
mod search;
mod taut;

use std::sync::{Arc, OnceLock};

use flaneur_city::City;

use crate::surface::Portal;
use crate::temperament::Costs;
use crate::{Error, Spot, Surface, Temperament};
use coarse::Landmarks;
pub use funnel::{Bearing, Corridor, WALL_CLEARANCE};
use gates::Gates;
pub use path::Path;

/// The metres between two stages: long enough for the fine search to smooth out where the gates
/// happen to lie, short enough for it to stay cheap.
const LEG: f32 = 50.0;

/// A place on the way.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Stage {
    /// Where it is.
    pub spot: Spot,
    /// It is worth passing for its own sake, and not only a sign of the right direction.
    pub scenic: bool,
}

impl Stage {
    /// From within this many metres, one heads for the next stage.
    #[inline]
    pub fn slack(&self) -> f32 {
        if self.scenic { 2.5 } else { 14.0 }
    }
}

/// A way to a destination, in outline.
#[derive(Clone, Debug)]
pub struct Route {
    /// The next stage. It is read far more often than the others, so it is kept at hand.
    next: Stage,
    /// The stages after it, the destination first.
    later: Vec<Stage>,
    destination: Spot,
    temperament: Temperament,
}

impl Route {
    /// The stages still to come, in order; the last is the destination.
    #[inline]
    pub fn stages(&self) -> impl Iterator<Item = Stage> + '_ {
        std::iter::once(self.next).chain(self.later.iter().rev().copied())
    }

    /// How many of those stages come before the destination.
    #[inline]
    pub fn stops(&self) -> usize {
        self.later.len()
    }

    /// Where it ends.
    #[inline]
    pub fn destination(&self) -> Spot {
        self.destination
    }

    /// Whose it is.
    pub fn temperament(&self) -> Temperament {
        self.temperament
    }

    /// Forgets the next `count` stages, but never the destination.
    pub fn skip(&mut self, count: usize) {
        for _ in 0..count.min(self.later.len()) {
            self.next = self.later.pop().unwrap_or(self.next);
        }
    }
}

/// A city's walkable surface and the planner on it.
pub struct Navigation {
    city: Arc<City>,
    surface: Surface,
    radius: f32,
    gates: OnceLock<Gates>,
    landmarks: Vec<(Costs, Landmarks)>,
}

impl Navigation {
    /// Half the width of the narrowest gap that people plan to pass, in metres.
    pub const BODY_RADIUS: f32 = 0.18;

    /// The widest body that can be planned for, as a radius in metres.
    pub const MAX_RADIUS: f32 = 5.0;

    /// For people.
    pub fn new(city: Arc<City>) -> Result<Self, Error> {
        Self::with_radius(city, Self::BODY_RADIUS)
    }

    /// For a body of `radius` metres, from 0 to [`MAX_RADIUS`](Self::MAX_RADIUS).
    pub fn with_radius(city: Arc<City>, radius: f32) -> Result<Self, Error> {
        if !(0.0..=Self::MAX_RADIUS).contains(&radius) {
            return Err(Error::Radius(radius));
        }
        let surface = Surface::new(&city, radius)?;
        Ok(Self { city, surface, radius, gates: OnceLock::new(), landmarks: Vec::new() })
    }

    /// Gets ready to plan many routes for `temperament`, and for any that finds no ground cheaper.
    ///
    /// They are then found many times faster, and may cost a little more than the best.
    pub fn prepare(&mut self, temperament: Temperament) {
        let costs = temperament.costs();
        let landmarks = Landmarks::new(&self.surface, self.gates(), costs);
        self.landmarks.push((costs, landmarks));
    }

    /// The city that it was made from.
    pub fn city(&self) -> &Arc<City> {
        &self.city
    }

    /// The ground that people walk on.
    #[inline]
    pub fn surface(&self) -> &Surface {
        &self.surface
    }

    /// Plans a route; `None` if there is no way.
    pub fn route(&self, from: Spot, to: Spot, temperament: Temperament) -> Option<Route> {
        if self.surface.island(from) != self.surface.island(to) {
            return None;
        }
        let region = |spot: Spot| self.surface.free_region(spot.triangle);
        let mut way = vec![from];
        if region(from).is_none() || region(from) != region(to) {
            let (gates, costs) = (self.gates(), temperament.costs());
            let usable = self.landmarks.iter().filter(|(prepared, _)| prepared.bounds(&costs));
            let tightest =
                usable.max_by_key(|(prepared, _)| prepared.of(crate::Footing::Roadway).to_bits());
            let passed = coarse::search(
                &self.surface,
                gates,
                tightest.map(|(_, landmarks)| landmarks),
                costs,
                [from, to],
            )?;
            way.extend(
                passed
                    .into_iter()
                    .flat_map(|(gate, patch)| gates.both_sides(&self.surface, gate, patch)),
            );
        }
        way.push(to);

        let mut stages = Vec::new();
        let (mut previous, mut since_stage) = (from, 0.0);
        for stretch in way.chunk_by(|a, b| region(*a).is_some() && region(*a) == region(*b)) {
            let (first, last) = (stretch[0], stretch[stretch.len() - 1]);
            since_stage += previous.at.distance(first.at) + first.at.distance(last.at);
            previous = last;
            if let Some(free) = region(first) {
                // Gates in open space lie anywhere, so one leg spans it all.
                if temperament.strolls {
                    stages.extend(
                        self.stroll(free, first, last)
                            .into_iter()
                            .map(|spot| Stage { spot, scenic: true }),
                    );
                }
            } else if since_stage > LEG && last.at.distance(to.at) > LEG / 2.0 {
                stages.push(Stage { spot: last, scenic: false });
                since_stage = 0.0;
            }
        }
        stages.push(Stage { spot: to, scenic: false });
        stages.reverse();
        let next = stages.pop()?;
        stages.shrink_to_fit();
        Some(Route { next, later: stages, destination: to, temperament })
    }

    /// Finds the corridor of one leg; `None` if walls part its ends.
    pub fn corridor(&self, from: Spot, to: Spot, temperament: Temperament) -> Option<Corridor> {
        let portals = self.leg(from, to, temperament.costs())?;
        Some(Corridor { portals: portals.into(), end: to })
    }

    fn leg(&self, from: Spot, to: Spot, costs: Costs) -> Option<Vec<Portal>> {
        let region = self
            .surface
            .free_region(from.triangle)
            .filter(|_| costs.of(self.surface.footing(from)) <= 1.0);
        if let Some(region) = region
            && let Some(portals) = self.follow(region, from, &[], to)
        {
            return Some(portals);
        }
        let portals = fine::search(&self.surface, costs, from, to)?;
        Some(self.straighten(portals, from, to))
    }

    fn gates(&self) -> &Gates {
        // Built outside the cell's lock: rayon may run another route on this thread meanwhile, and
        // that one would wait for the lock for ever.
        self.gates.get().unwrap_or_else(|| {
            let gates = Gates::new(&self.surface);
            self.gates.get_or_init(|| gates)
        })
    }
}

/// Adds a portal to a corridor, or takes the last one off if this only goes back through it.
fn extend(surface: &Surface, portals: &mut Vec<Portal>, portal: Portal) {
    if portals.pop_if(|last| surface.twin(*last) == Some(portal)).is_none() {
        portals.push(portal);
    }
}
