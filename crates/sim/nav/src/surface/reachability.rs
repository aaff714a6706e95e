//! What can be reached from a place, and where the way breaks to what cannot.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::fmt;

use flaneur_geom::{Bounds, BoundsIndex};
use glam::DVec3;

use super::{Portal, Spot, Surface, TriangleId};
use crate::{GroundType, Temperament};

/// In the search for a break, an obstacle counts as a detour of this length, in metres.
const OBSTACLE_M: f64 = 100.0;
/// In that search, a metre of unpaved ground counts as this many.
const UNPAVED_FACTOR: f64 = 5.0;

/// Where a way that someone needs is broken.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Break {
    /// The last place that can be reached.
    pub at: DVec3,
    /// The level of that place.
    pub level: i8,
    /// What is in the way there.
    pub cause: BreakCause,
}

/// What breaks a way.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum BreakCause {
    /// Steps, an escalator or a steep bank, for a wheelchair.
    Steps,
    /// An escalator or a gate that runs the other way.
    OneWay,
    /// A gap that is too narrow for the body.
    Narrow,
    /// A wall, a drop or the lack of any ground. The ground beyond is this many metres away.
    Gap(f64),
}

impl fmt::Display for Break {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the nearest break is at {:.1},{:.1}", self.at.x, self.at.y)?;
        if self.level != 0 {
            write!(f, " on level {}", self.level)?;
        }
        match self.cause {
            BreakCause::Steps => write!(f, ", where there are steps or a steep slope"),
            BreakCause::OneWay => write!(f, ", where the way is one-way"),
            BreakCause::Narrow => write!(f, ", where the way is too narrow"),
            BreakCause::Gap(metres) if metres < 0.05 => write!(f, ", where there is a barrier"),
            BreakCause::Gap(metres) => write!(f, ", where {metres:.1} m are not joined"),
        }
    }
}

/// The triangles that someone can reach from some places, or from which they can reach those. Access
/// rules and closures do not count.
pub(crate) struct Reach<'a> {
    surface: &'a Surface,
    temperament: Temperament,
    is_inward: bool,
    is_reached: Vec<bool>,
}

impl Surface {
    /// The break on the way from a spot to the nearest of some others. Returns `None` if there is a
    /// way, apart from access rules and closures.
    pub fn nearest_break(
        &self,
        from: Spot,
        to: &[Spot],
        temperament: Temperament,
    ) -> Option<Break> {
        let goals = Reach::new(self, to.iter().map(|it| it.triangle), temperament, true);
        goals.nearest_break(&[from.triangle])
    }
}

impl<'a> Reach<'a> {
    /// The ground that leads to the `seeds` if `is_inward`, and otherwise that to which they lead.
    pub fn new(
        surface: &'a Surface,
        seeds: impl Iterator<Item = TriangleId>,
        temperament: Temperament,
        is_inward: bool,
    ) -> Self {
        let mut reach = Self {
            surface,
            temperament,
            is_inward,
            is_reached: vec![false; surface.triangles.len()],
        };
        let mut pending: Vec<TriangleId> = seeds.collect();
        while let Some(id) = pending.pop() {
            if !std::mem::replace(&mut reach.is_reached[id.0 as usize], true) {
                let open = reach.portals(id).filter(|&it| reach.spreads(it));
                pending.extend(open.map(|(_, twin)| twin.triangle()));
            }
        }
        reach
    }

    pub fn has(&self, id: TriangleId) -> bool {
        self.is_reached[id.0 as usize]
    }

    /// Each portal of a triangle, with its twin.
    fn portals(&self, id: TriangleId) -> impl Iterator<Item = (Portal, Portal)> + use<'a> {
        let surface = self.surface;
        (0..3).filter_map(move |edge| {
            Some((Portal::new(id, edge), surface.triangle(id).beyond(edge)?))
        })
    }

    /// Whether the reach spreads through a portal into the triangle of its twin.
    fn spreads(&self, (portal, twin): (Portal, Portal)) -> bool {
        let is_step_free = self.surface.triangle(twin.triangle()).ground_type.is_step_free();
        (is_step_free || !self.temperament.step_free) && self.barrier(portal).is_none()
    }

    /// What keeps the reach from spreading through a portal, apart from steps.
    fn barrier(&self, portal: Portal) -> Option<BreakCause> {
        let (surface, twin) = (self.surface, self.surface.twin(portal)?);
        let [from, to] = if self.is_inward { [twin, portal] } else { [portal, twin] };
        match surface.pass(from, self.temperament.clearance()) {
            None => Some(BreakCause::Narrow),
            Some(_) => {
                surface.is_against_one_way(from, to.triangle()).then_some(BreakCause::OneWay)
            }
        }
    }

    /// The break between some triangles and the reach; `None` if one of them is in it.
    pub fn nearest_break(&self, starts: &[TriangleId]) -> Option<Break> {
        if starts.iter().any(|&it| self.has(it)) {
            return None;
        }
        // The shortest way if obstacles could be passed, and the first obstacle on it.
        let (surface, mut seen) = (self.surface, rustc_hash::FxHashSet::default());
        let mut visits: Vec<(TriangleId, Option<Break>)> =
            starts.iter().map(|&it| (it, None)).collect();
        let mut queue: BinaryHeap<_> = (0..visits.len()).map(|it| Reverse((0, it))).collect();
        while let Some(Reverse((cost, visit))) = queue.pop() {
            let (id, first) = visits[visit];
            if self.has(id) {
                return first;
            }
            if !seen.insert(id) {
                continue;
            }
            for (own, twin) in self.portals(id).filter(|it| !seen.contains(&it.1.triangle())) {
                // A flight of steps counts once, where it is entered.
                let is_stepped = |id: TriangleId| {
                    self.temperament.step_free && !surface.triangle(id).ground_type.is_step_free()
                };
                let enters_steps =
                    is_stepped(twin.triangle()) && (first.is_none() || !is_stepped(id));
                let cause = enters_steps.then_some(BreakCause::Steps).or(self.barrier(twin));
                let [here, next] = [id, twin.triangle()].map(|it| surface.triangle(it));
                let metres = surface.point(here.centre()).distance(surface.point(next.centre()))
                    * if next.ground_type.is_paved() { 1.0 } else { UNPAVED_FACTOR }
                    + if cause.is_some() { OBSTACLE_M } else { 0.0 };
                let found = cause.map(|cause| self.at(surface.spot_on(own, 0.5), cause));
                queue.push(Reverse((cost + (1e3 * metres) as u64, visits.len())));
                visits.push((twin.triangle(), first.or(found)));
            }
        }
        let mut island: Vec<TriangleId> = seen.into_iter().collect();
        island.sort_unstable();
        self.narrowest_gap(&island)
    }

    fn at(&self, spot: Spot, cause: BreakCause) -> Break {
        Break { at: self.surface.position(spot), level: self.surface.level(spot), cause }
    }

    /// The place of an island that is nearest to the reach, in three dimensions.
    fn narrowest_gap(&self, island: &[TriangleId]) -> Option<Break> {
        /// The distances within which the reach is looked for, in metres.
        const RADII: [f32; 4] = [2.0, 15.0, 120.0, 1000.0];
        let surface = self.surface;
        let corners = |&triangle: &TriangleId| {
            surface.triangle(triangle).corners.map(|at| Spot { at, triangle })
        };
        let is_floor = |it: &&TriangleId| surface.triangle(**it).ground_type != GroundType::Lift;
        // People would look for the missing link between paved ground, not across a lawn.
        let is_paved = |it: TriangleId| surface.triangle(it).ground_type.is_paved();
        let has_paving = island.iter().filter(is_floor).any(|&it| is_paved(it));
        let own = island.iter().filter(is_floor).filter(|&&it| is_paved(it) || !has_paving);
        let own: Vec<Spot> = own.flat_map(corners).collect();
        let index: BoundsIndex<Spot> =
            own.iter().map(|&it| (Bounds::around(surface.point(it.at), 0.0), it)).collect();
        let bounds = super::bounds(own.iter().map(|it| it.at));
        RADII.into_iter().find_map(|radius| {
            let near = surface.triangles_near(bounds, radius, None).filter(|&it| self.has(it));
            let pairs = near.flat_map(|triangle| {
                let outline =
                    Bounds::of(surface.triangle(triangle).corners.map(|it| surface.point(it)));
                let own = outline
                    .into_iter()
                    .flat_map(|it| index.nearest(it.centre()).take(3).map(|it| *it.0));
                own.map(move |own| {
                    let beyond = Spot { at: surface.triangle(triangle).nearest(own.at), triangle };
                    let gap = surface.position(own).distance(surface.position(beyond));
                    (gap * if is_paved(triangle) { 1.0 } else { UNPAVED_FACTOR }, own, gap)
                })
            });
            let (_, spot, gap) = pairs.min_by(|a, b| {
                a.0.total_cmp(&b.0).then((a.1.at, a.1.triangle).cmp(&(b.1.at, b.1.triangle)))
            })?;
            (gap <= radius.into()).then(|| self.at(spot, BreakCause::Gap(gap)))
        })
    }
}
